//! Changes to a tool's arguments, at any depth.

use std::collections::HashMap;
use std::ptr;

use indexmap::IndexSet;
use serde_json::{Value, json};

use super::Effect::{Breaks, Neutral, Widens};
use super::form::{Form, admits, forms};
use super::{Finding, Records, only_in, rules};
use crate::manifest::ToolRecord;
use crate::vocabulary::schema::{View, walk};
use crate::vocabulary::words;

/// The pairs of forms that are compared for one tool. Schemas can nest and branch without end.
const MAX_STEPS: usize = 50_000;
const MAX_DEPTH: usize = 48;

/// The most differences that are kept from within one value, those that break callers first.
const MAX_DIFFERENCES: usize = 32;

/// Each keyword for items or members at large, the one that exempts some from it, and their path.
const OTHERS: [(&str, &str, &str); 2] = [
    ("items", "prefixItems", "[]"),
    ("additionalProperties", "patternProperties", ".*"),
];

const PLACES: [&str; 5] = ["path_", "query_", "header_", "cookie_", "body_"];

/// A finding about the value at the end of a path.
#[derive(Debug, Clone, PartialEq)]
struct Difference {
    path: String,
    finding: Finding,
}

type Address = Vec<*const Value>;

struct Walk<'a> {
    records: Records<'a>,
    /// What has been compared, so that shared schemas are walked once and cycles end.
    known: HashMap<(Address, Address), Vec<Difference>>,
    steps: usize,
    depth: usize,
    gave_up: bool,
}

pub(super) fn compare(records: Records<'_>, old: &ToolRecord, new: &ToolRecord) -> Vec<Finding> {
    // Format 1 has no conditions, which does not mean that its tools had none.
    let had = if records.have_format(2) {
        &old.conditions
    } else {
        &new.conditions
    };
    let before = (&old.arguments, &old.required, had);
    if before == (&new.arguments, &new.required, &new.conditions)
        && !records.touch(new.arguments.values().chain([had]))
    {
        return Vec::new();
    }
    let [before, after] = [(old, had), (new, &new.conditions)].map(|(tool, conditions)| {
        json!({
            "properties": tool.arguments,
            "required": tool.required,
            "dependentRequired": conditions["dependentRequired"],
            "additionalProperties": conditions.get("additionalProperties").is_some(),
        })
    });
    let mut walk = Walk {
        records,
        known: HashMap::new(),
        steps: 0,
        depth: 0,
        gave_up: false,
    };
    let mut differences = walk.forms(&root(&before), &root(&after));
    let [before, after] = [had, &new.conditions].map(|it| Vec::from_iter(walk::list(it, "allOf")));
    differences.extend(walk.value("", &before, &after));
    let is_restricted = |name: &&String| match records.have_format(3) {
        true => old.restricted.contains(*name),
        false => old.restricted.iter().any(|key| may_mean(key, name)),
    };
    let restricted = Vec::from_iter(new.arguments.keys().filter(is_restricted));
    let findings = differences.into_iter().map(|Difference { path, finding }| {
        let path = path.strip_prefix('.').unwrap_or(&path);
        // Each neutral difference lets more through.
        let effect = match finding.effect {
            Neutral if restricted.iter().any(|name| is_within(path, name)) => Widens,
            effect => effect,
        };
        match path {
            "" => effect.saying(finding.text),
            path => effect.saying(format!("`{path}` {}", finding.text)),
        }
    });
    let unsure = Breaks.saying("has changed arguments that nest too far to be compared in full");
    findings.chain(walk.gave_up.then_some(unsure)).collect()
}

/// Formats 1 and 2 have only the key of `params`, which may be spelled as in the spec or name a place.
fn may_mean(key: &str, argument: &str) -> bool {
    fn unplaced(name: &str) -> &str {
        let rest = PLACES.iter().find_map(|place| name.strip_prefix(place));
        rest.unwrap_or(name)
    }
    words::same(unplaced(key), unplaced(argument))
}

fn is_within(path: &str, argument: &str) -> bool {
    let rest = path.strip_prefix(argument);
    rest.is_some_and(|rest| rest.is_empty() || rest.starts_with(['.', '[']))
}

fn root(schema: &Value) -> Form<'_> {
    let parts = vec![schema];
    Form {
        view: View { parts },
        ..Form::default()
    }
}

impl<'a> Walk<'a> {
    /// Compares what all of `old` allow with what all of `new` allow, at `step` from here.
    fn value(&mut self, step: &str, old: &[&'a Value], new: &[&'a Value]) -> Vec<Difference> {
        let address = |schemas: &[&Value]| schemas.iter().copied().map(ptr::from_ref).collect();
        let key: (Address, Address) = (address(old), address(new));
        let mut differences = match self.known.get(&key) {
            Some(known) => known.clone(),
            None if old == new && !self.records.touch(new.iter().copied()) => Vec::new(),
            None if self.steps >= MAX_STEPS || self.depth >= MAX_DEPTH => {
                self.gave_up = true;
                Vec::new()
            }
            None => {
                self.known.insert(key.clone(), Vec::new());
                self.depth += 1;
                let found = self.unions(old, new);
                self.depth -= 1;
                self.known.insert(key, found.clone());
                found
            }
        };
        for difference in &mut differences {
            difference.path.insert_str(0, step);
        }
        differences
    }

    fn unions(&mut self, old: &[&'a Value], new: &[&'a Value]) -> Vec<Difference> {
        let old = forms(old, &self.records.old.schemas);
        let Some((old, new)) = old.zip(forms(new, &self.records.new.schemas)) else {
            self.gave_up = true;
            return Vec::new();
        };
        let mut differences = Vec::new();
        for (position, shape) in old.iter().enumerate() {
            let mut comparisons = self.against_each(shape, position, &new);
            let was_alone = old.iter().filter(|other| other.kind == shape.kind).count() == 1;
            comparisons.sort_by_key(|differences| distance(differences));
            for difference in verdict(&comparisons, was_alone) {
                if !differences.contains(&difference) {
                    differences.push(difference);
                }
            }
        }
        differences.extend(types(&old, &new).map(here));
        if differences.is_empty() && new.len() > old.len() {
            differences.push(here(Neutral.saying("also takes another form")));
        }
        differences.sort_by_key(|difference| difference.finding.effect);
        differences.truncate(MAX_DIFFERENCES);
        differences
    }

    /// Compares `old` with the alternatives of its type, from its own place on, until one is equal.
    fn against_each(
        &mut self,
        old: &Form<'a>,
        position: usize,
        new: &[Form<'a>],
    ) -> Vec<Vec<Difference>> {
        let candidates = new.iter().cycle().skip(position).take(new.len());
        let mut comparisons = Vec::new();
        // What took any type and now takes only some is compared with each of those.
        let is_split = old.kind.is_none() && new.iter().all(|new| new.kind.is_some());
        for candidate in candidates.filter(|new| is_split || admits(new.kind, old.kind)) {
            match self.forms(old, candidate) {
                none if none.is_empty() => return Vec::new(),
                differences => comparisons.push(differences),
            }
        }
        comparisons
    }

    fn forms(&mut self, old: &Form<'a>, new: &Form<'a>) -> Vec<Difference> {
        if self.steps >= MAX_STEPS {
            self.gave_up = true;
            return Vec::new();
        }
        self.steps += 1;
        let rules = rules::compare(self.records, old, new).into_iter();
        let mut differences: Vec<_> = rules.map(here).collect();
        differences.extend(self.members(old, new));
        for (keyword, exemption, step) in OTHERS {
            let is_exempt = old.view.first(exemption).is_some();
            let [mut old, new] = [old, new].map(|form| Vec::from_iter(form.view.all(keyword)));
            if is_exempt && old != new {
                old.clear();
            }
            let finding = match (is_closed(&old), is_closed(&new)) {
                (false, true) => Breaks.saying("no longer accepts other members"),
                (true, false) => Neutral.saying("also accepts other members"),
                (true, true) => continue,
                (false, false) => {
                    differences.extend(self.value(step, &old, &new));
                    continue;
                }
            };
            differences.push(here(finding));
        }
        differences
    }

    fn members(&mut self, old: &Form<'a>, new: &Form<'a>) -> Vec<Difference> {
        let mut differences = Vec::new();
        let [had, has] = [old, new].map(|form| form.view.properties());
        let [needed, needs] = [old, new].map(|form| form.view.required());
        let names = had.keys().chain(&needed).chain(has.keys()).chain(&needs);
        for name in names.copied().collect::<IndexSet<_>>() {
            let path = format!(".{name}");
            let (before, after) = (old.member(name), new.member(name));
            let was_there = had.contains_key(name) && !is_closed(&before);
            let is_there = has.contains_key(name) && !is_closed(&after);
            let finding = match (
                was_there,
                is_there,
                needed.contains(name),
                needs.contains(name),
            ) {
                (true, false, ..) => Some(Breaks.saying("is gone")),
                (false, true, false, true) => Some(Breaks.saying("is new and required")),
                (false, true, ..) => Some(Neutral.saying("is new")),
                (.., false, true) => Some(Breaks.saying("is now required")),
                (.., true, false) => Some(Neutral.saying("is now optional")),
                _ => None,
            };
            // A map took any name, while no caller had reason to send a member that is new.
            let was_sent =
                was_there || needed.contains(name) || before.iter().any(|it| it.is_object());
            if is_there && was_sent && !is_closed(&before) {
                differences.extend(self.value(&path, &before, &after));
            }
            differences.extend(finding.map(|finding| Difference { path, finding }));
        }
        let known = dependencies(old);
        for (given, name) in dependencies(new).difference(&known) {
            if had.contains_key(given) && !needed.contains(name) {
                let finding = Breaks.saying(format!("is now required beside `{given}`"));
                let path = format!(".{name}");
                if differences
                    .iter()
                    .all(|it| it.path != path || it.finding.effect != Breaks)
                {
                    differences.push(Difference { path, finding });
                }
            }
        }
        differences
    }
}

fn is_closed(schemas: &[&Value]) -> bool {
    schemas.contains(&&Value::Bool(false))
}

/// Pairs of a member and one that must come with it.
fn dependencies<'a>(form: &Form<'a>) -> IndexSet<(&'a str, &'a str)> {
    let rules = form
        .view
        .all("dependentRequired")
        .filter_map(Value::as_object);
    let pairs = rules.flatten().flat_map(|(given, names)| {
        let names = names.as_array().into_iter().flatten();
        names.filter_map(move |name| Some((given.as_str(), name.as_str()?)))
    });
    pairs.collect()
}

fn breaks(differences: &[Difference]) -> bool {
    differences.iter().any(|it| it.finding.effect == Breaks)
}

/// A form that breaks nothing is nearest. Next, forms are told apart by their own members, however
/// much has changed further in.
fn distance(differences: &[Difference]) -> (bool, usize, usize) {
    let is_near_the_top = |it: &&Difference| it.path.matches(['.', '[']).count() <= 1;
    let near_the_top = differences.iter().filter(is_near_the_top).count();
    (breaks(differences), near_the_top, differences.len())
}

/// What became of one form, given its comparisons with the new ones, the nearest first.
fn verdict(comparisons: &[Vec<Difference>], was_alone: bool) -> Vec<Difference> {
    match comparisons {
        [] => Vec::new(),
        // What one of the new forms lacks, another may have.
        [nearest, others @ ..] if was_alone && !others.is_empty() && breaks(nearest) => {
            let split = format!("must now fit one of {} narrower forms", comparisons.len());
            let in_all = nearest
                .iter()
                .filter(|it| others.iter().all(|other| other.contains(it)));
            in_all
                .cloned()
                .chain([here(Breaks.saying(split))])
                .collect()
        }
        [nearest, ..] => nearest.clone(),
    }
}

fn here(finding: Finding) -> Difference {
    let path = String::new();
    Difference { path, finding }
}

fn types(old: &[Form<'_>], new: &[Form<'_>]) -> Option<Finding> {
    let covers = |wider: &[Form<'_>], narrower: &[Form<'_>]| {
        let is_covered = |it: &Form<'_>| wider.iter().any(|wider| admits(wider.kind, it.kind));
        narrower.iter().all(is_covered)
    };
    let [before, after] = [old, new].map(|shapes| {
        let kinds = shapes.iter().map(|shape| shape.kind.unwrap_or("any type"));
        Vec::from_iter(kinds.collect::<IndexSet<_>>())
    });
    if !covers(new, old) {
        let (before, after) = (before.join(" or "), after.join(" or "));
        let after = if after.is_empty() { "nothing" } else { &after };
        Some(Breaks.saying(format!("now takes {after}, no longer {before}")))
    } else if !covers(old, new) {
        let gained: Vec<&str> = only_in(after, before).collect();
        Some(Neutral.saying(format!("also takes {}", gained.join(" or "))))
    } else {
        None
    }
}
