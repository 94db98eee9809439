//! Which operations are served, and which annotations apply to each.

use super::findings::Findings;
use super::tool::Draft;
use super::{SkipReason, Skipped, Tool, classify, groups};
use crate::annotations::{Annotations, Index, List, Located, Rules, Scope, Selector};
use crate::contract::Access;
use crate::diagnostic::Location;
use crate::spec::model::{Api, Operation};

const READ_ONLY_HELP: &str = "`read_only` says that an operation changes nothing, so give it to \
    single operations. To serve only reads, write `allow: [\"GET /**\"]`.";

/// What the annotations say about one operation.
pub(super) struct Choice<'a> {
    pub(super) position: usize,
    pub(super) operation: &'a Operation,
    pub(super) excluded: Option<SkipReason>,
    /// The prefix of the first group that matches it.
    pub(super) group: Option<String>,
    /// Those of every group that matches it.
    group_scopes: Vec<&'a List<Scope>>,
    /// The defaults and the entries of `tools` that match it, in order.
    entries: Vec<&'a Rules>,
    /// Where an exact selector asks for it.
    named_at: Option<&'a Location>,
}

impl Choice<'_> {
    pub(super) fn rules(&self) -> Rules {
        let scopes = self.group_scopes.iter().flat_map(|scopes| scopes.iter());
        let mut merged = Rules {
            scopes: Some(List(scopes.cloned().collect())),
            ..Rules::default()
        };
        for rules in &self.entries {
            merged.merge(rules);
        }
        merged
    }

    pub(super) fn route(&self) -> String {
        self.operation.route()
    }

    /// Leaves the operation out, which is a mistake if it is broken and was asked for by name.
    pub(super) fn skip(&self, reason: SkipReason, findings: &mut Findings) -> Skipped {
        let cause = match (&reason, &self.operation.signature) {
            (SkipReason::Denied, _) => None,
            (SkipReason::Broken(cause), _) | (_, Err(cause)) => Some(cause),
            _ => None,
        };
        if let Some((cause, location)) = cause.zip(self.named_at) {
            let cause = format!("`{}` cannot be served: {cause}", self.route());
            let help = "Mend the spec, or take the operation out of the annotations.";
            findings.report(location.mistake(cause).help(help));
        }
        Skipped {
            operation_id: self.operation.id.clone(),
            method: self.operation.method.clone(),
            path: self.operation.path.clone(),
            reason,
        }
    }
}

struct Chooser<'a, 'b> {
    choices: Vec<Choice<'a>>,
    index: &'b Index<'a>,
    findings: &'b mut Findings,
}

/// One choice for each operation, in the spec's order.
pub(super) fn choose<'a>(
    api: &'a Api,
    annotations: &'a Annotations,
    index: &Index<'a>,
    findings: &mut Findings,
) -> Vec<Choice<'a>> {
    let unselected = |(position, operation): (usize, &'a Operation)| Choice {
        position,
        operation,
        excluded: match annotations.allow {
            Some(_) => Some(SkipReason::NotAllowed),
            None => operation.deprecated.then_some(SkipReason::Deprecated),
        },
        group: None,
        group_scopes: Vec::new(),
        entries: annotations.defaults.iter().collect(),
        named_at: None,
    };
    let mut chooser = Chooser {
        choices: api.operations.iter().enumerate().map(unselected).collect(),
        index,
        findings,
    };
    chooser.each_of(&annotations.allow, |choice| choice.excluded = None);
    chooser.each_of(&annotations.deny, |choice| {
        choice.excluded = Some(SkipReason::Denied)
    });
    chooser.apply_groups(annotations);
    chooser.apply_tools(annotations);
    if let Some(defaults) = &annotations.defaults {
        check_defaults(defaults, chooser.findings);
    }
    chooser.choices
}

impl<'a> Chooser<'a, '_> {
    fn apply_groups(&mut self, annotations: &'a Annotations) {
        for (key, group) in annotations.groups.iter() {
            for selector in group.r#match.iter() {
                self.each(&selector.value, &selector.location, |choice| {
                    choice
                        .group
                        .get_or_insert_with(|| groups::prefix(&key.value));
                    choice.group_scopes.extend(&group.scopes);
                });
            }
        }
    }

    fn apply_tools(&mut self, annotations: &'a Annotations) {
        for (key, rules) in annotations.tools.iter() {
            let selector = Selector::new(&key.value);
            let read_only = rules
                .read_only
                .as_ref()
                .filter(|it| it.value && !selector.is_exact());
            let mut a_change = None;
            self.each(&selector, &key.location, |choice| {
                choice.entries.push(rules);
                let is_lifted = read_only.is_some() && choice.excluded.is_none();
                if is_lifted && classify::seems_to_change(choice.operation) {
                    a_change.get_or_insert_with(|| choice.route());
                }
            });
            if let Some((read_only, route)) = read_only.zip(a_change) {
                let cause = format!("`read_only` would lift the guards of `{route}`");
                self.findings
                    .report(read_only.mistake(cause).help(READ_ONLY_HELP));
            }
        }
    }

    fn each_of(
        &mut self,
        selectors: &'a Option<List<Located<Selector>>>,
        act: fn(&mut Choice<'a>),
    ) {
        for selector in selectors.iter().flat_map(|list| list.iter()) {
            self.each(&selector.value, &selector.location, act);
        }
    }

    fn each(
        &mut self,
        selector: &Selector,
        location: &'a Location,
        mut act: impl FnMut(&mut Choice<'a>),
    ) {
        let named_at = selector.is_exact().then_some(location);
        for position in select(self.index, selector, location, self.findings) {
            if let Some(choice) = self.choices.get_mut(position) {
                choice.named_at = choice.named_at.or(named_at);
                act(choice);
            }
        }
    }
}

/// The positions of the operations that `selector` picks. Picking none is a mistake.
fn select(
    index: &Index<'_>,
    selector: &Selector,
    location: &Location,
    findings: &mut Findings,
) -> Vec<usize> {
    let positions = index.select(selector);
    if positions.is_empty() {
        let nearest = findings
            .wants_suggestions()
            .then(|| index.nearest(selector));
        let help = match nearest.flatten() {
            Some(nearest) => format!("Did you mean `{nearest}`?"),
            None => "Write an operationId, `tag:NAME` or `METHOD /path` as the spec has it, each \
                     as an item of its own."
                .to_owned(),
        };
        let cause = format!("`{selector}` matches no operation");
        findings.report(location.mistake(cause).help(help));
    }
    positions
}

/// The one tool that `selector` picks, which must be served and must only read.
pub(super) fn read_tool<'a>(
    index: &Index<'_>,
    selector: &Located<Selector>,
    drafts: &'a [Draft],
    findings: &mut Findings,
) -> Option<&'a Tool> {
    let served = |position| {
        let found = drafts.binary_search_by_key(position, |draft| draft.tool.operation);
        Some(&drafts.get(found.ok()?)?.tool)
    };
    let positions = select(index, &selector.value, &selector.location, findings);
    let (fault, help) = match positions.as_slice() {
        [] => return None,
        [only] => match served(only) {
            Some(tool) if tool.access == Access::Read => return Some(tool),
            Some(_) => (
                "is not a read",
                "If it changes nothing, give it `read_only: true`.",
            ),
            None => (
                "is not served",
                "Add it to `allow`, and keep it out of `deny`.",
            ),
        },
        _ => ("matches several operations", "Name one."),
    };
    let cause = format!("`{}` {fault}", selector.value);
    findings.report(selector.mistake(cause).help(help));
    None
}

fn check_defaults(defaults: &Rules, findings: &mut Findings) {
    const MOVE_IT: &str = "Move it to an entry under `tools`.";
    let particular = [
        (
            "name",
            defaults.name.as_ref().map(|it| &it.location),
            MOVE_IT,
        ),
        (
            "description",
            defaults.description.as_ref().map(|it| &it.location),
            MOVE_IT,
        ),
        (
            "poll",
            defaults.poll.as_ref().map(|it| &it.location),
            MOVE_IT,
        ),
        (
            "read_only",
            defaults.read_only.as_ref().map(|it| &it.location),
            READ_ONLY_HELP,
        ),
    ];
    for (key, location, help) in particular {
        if let Some(location) = location {
            let cause = format!("`{key}` cannot hold for all tools");
            findings.report(location.mistake(cause).help(help));
        }
    }
}
