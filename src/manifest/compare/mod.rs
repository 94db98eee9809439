//! What changed from one record to the next, and whom each change concerns.

mod arguments;
mod form;
mod rules;
mod server;
mod tool;

use std::cmp::Reverse;
use std::collections::{BTreeMap, BTreeSet};
use std::fmt::Display;

use rayon::prelude::*;
use serde_json::Value;

use super::{Manifest, ToolRecord};
use crate::contract::{Access, Rate};
use crate::http::without_placeholders;
use crate::spec::model::Schemas;
use crate::spec::schema::{Users, walk};
use crate::text::abridged;

/// The subject of the findings that concern no single tool.
const SERVER: &str = "the server";

/// The most items that one finding names.
const MAX_NAMED: usize = 5;

#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Effect {
    /// A call that worked may now fail, or get less.
    Breaks,
    /// A caller can now do or see more, or a guard is weaker.
    Widens,
    Neutral,
}

#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Finding {
    pub effect: Effect,
    pub text: String,
}

#[derive(Debug, Clone, Default, PartialEq, Eq)]
pub struct Changes {
    /// Each with the name of its tool.
    pub findings: Vec<(String, Finding)>,
    /// The operations that have been left out since the previous run, each with its reason.
    pub left_out: Vec<(String, String)>,
    pub added: usize,
    pub removed: usize,
    pub changed: usize,
    /// The tools of which only descriptions changed.
    pub reworded: usize,
}

/// One tool, before and after.
#[derive(Debug, Clone, Copy)]
struct Pair<'a> {
    name: &'a str,
    former_name: &'a str,
    old: &'a ToolRecord,
    new: &'a ToolRecord,
}

/// The two records, for what their tools share.
#[derive(Debug, Clone, Copy)]
struct Records<'a> {
    old: &'a Manifest,
    new: &'a Manifest,
    /// The shared schemas that changed, or refer to one that did.
    changed_schemas: &'a BTreeSet<&'a str>,
}

impl Records<'_> {
    /// Whether any of `schemas` refers to a shared schema that changed.
    fn touch<'v>(&self, schemas: impl IntoIterator<Item = &'v Value>) -> bool {
        let mut touched = false;
        for schema in schemas {
            walk::references(schema, &mut |name| {
                touched |= self.changed_schemas.contains(name)
            });
        }
        touched
    }

    /// Whether the old record says what came with this format.
    fn have_format(&self, format: u32) -> bool {
        self.old.format >= format
    }
}

fn changed_schemas<'a>(old: &Schemas, new: &'a Schemas) -> BTreeSet<&'a str> {
    let differing = new.iter().filter(|(name, it)| old.get(*name) != Some(it));
    let changed = Users::new(new).reaching(differing.map(|(name, _)| name.as_str()));
    changed.into_keys().collect()
}

impl Changes {
    /// A new crate has no changes, but what it leaves out unasked is news.
    pub fn between(old: Option<&Manifest>, new: &Manifest) -> Self {
        let mut changes = Self::default();
        let known = old.map(Manifest::names).unwrap_or_default();
        for (route, reason) in &new.left_out {
            let was_mentioned = old.is_some_and(|old| old.left_out.contains_key(route));
            let is_news = old.is_some() || !reason.is_deliberate();
            if is_news && !was_mentioned && !known.contains_key(route) {
                let id = new.left_out_ids.get(route);
                let operation = id.map_or_else(|| route.clone(), |id| format!("{id} ({route})"));
                changes.left_out.push((operation, reason.to_string()));
            }
        }
        if let Some(old) = old {
            changes.note(SERVER, server::compare(&old.server, &new.server));
            if new.is_searched() && !old.is_searched() {
                let text = "now offers its tools by search, short of `listing: all`";
                changes.note(SERVER, [Effect::Breaks.saying(text)]);
            }
            let pairs = changes.pair_up(old, new);
            let records = Records {
                old,
                new,
                changed_schemas: &changed_schemas(&old.schemas, &new.schemas),
            };
            changes.compare(records, &pairs);
        }
        changes
    }

    /// Matches tools by name, then by route, and notes those that have no match.
    fn pair_up<'a>(&mut self, old: &'a Manifest, new: &'a Manifest) -> Vec<Pair<'a>> {
        let gone = old.tools.iter();
        let gone = gone.filter(|(name, _)| !new.tools.contains_key(*name));
        let mut gone: BTreeMap<_, _> = gone.map(|tool| (&tool.1.route, tool)).collect();
        let (mut pairs, mut added) = (Vec::new(), Vec::new());
        for (name, new) in &new.tools {
            let former = old.tools.get_key_value(name);
            match former.or_else(|| gone.remove(&new.route)) {
                Some((former_name, old)) => pairs.push(Pair {
                    name,
                    former_name,
                    old,
                    new,
                }),
                None => added.push((name, new)),
            }
        }

        (self.added, self.removed) = (added.len(), gone.len());
        for (route, (name, _)) in gone {
            let reason = new.left_out.get(route);
            let reason = reason.map_or("no longer in the spec".to_owned(), ToString::to_string);
            self.note(name, [Effect::Breaks.saying(format!("removed ({reason})"))]);
        }
        self.note_added(old, added);
        pairs
    }

    fn note_added(&mut self, old: &Manifest, mut added: Vec<(&String, &ToolRecord)>) {
        let kept_out = old.left_out.iter().filter(|(_, why)| why.is_deliberate());
        let kept_out: BTreeMap<_, _> = kept_out
            .map(|(it, why)| (without_placeholders(it), why))
            .collect();
        added.sort_by_key(|(_, entry)| Reverse(entry.access));
        for (name, entry) in added {
            let text = format!("new {} tool", entry.access.as_str());
            let finding = match (
                kept_out.get(&without_placeholders(&entry.route)),
                entry.access,
            ) {
                (Some(reason), _) => Effect::Widens.saying(format!("{text} (was {reason})")),
                (None, Access::Read) => Effect::Neutral.saying(text),
                (None, _) => Effect::Widens.saying(text),
            };
            self.note(name, [finding]);
        }
    }

    fn compare(&mut self, records: Records<'_>, pairs: &[Pair<'_>]) {
        let compared = pairs.par_iter().map(|&pair| tool::compare(records, pair));
        for (pair, findings) in pairs.iter().zip(compared.collect::<Vec<_>>()) {
            if !findings.is_empty() {
                self.changed += 1;
            } else if pair.old.wording != pair.new.wording {
                self.reworded += 1;
            }
            self.note(pair.name, findings);
        }
    }

    fn note(&mut self, subject: &str, findings: impl IntoIterator<Item = Finding>) {
        let findings = findings.into_iter();
        let named = findings.map(|finding| (subject.to_owned(), finding));
        self.findings.extend(named);
    }
}

impl Effect {
    fn saying(self, text: impl Into<String>) -> Finding {
        Finding {
            effect: self,
            text: text.into(),
        }
    }

    /// A finding that names `items` after `lead`, unless there are none.
    fn naming(self, lead: &str, items: impl IntoIterator<Item = impl Display>) -> Option<Finding> {
        let items: Vec<String> = items.into_iter().map(|item| format!("`{item}`")).collect();
        let list = abridged(&items, MAX_NAMED).join(", ");
        (!items.is_empty()).then(|| self.saying(format!("{lead} {list}")))
    }
}

/// The items of `these` that `others` lacks.
fn only_in<'a, T: Ord + ?Sized + 'a>(
    these: impl IntoIterator<Item = &'a T>,
    others: impl IntoIterator<Item = &'a T>,
) -> impl Iterator<Item = &'a T> {
    let others: BTreeSet<&T> = others.into_iter().collect();
    these.into_iter().filter(move |item| !others.contains(item))
}

fn compare_limit(limit: &str, old: Option<Rate>, new: Option<Rate>) -> Option<Finding> {
    let is_looser = match (old, new) {
        _ if old == new => return None,
        (_, None) => return Some(Effect::Widens.saying(format!("no longer has a {limit}"))),
        (None, Some(_)) => false,
        (Some(old), Some(new)) => {
            let scaled = |a: Rate, b: Rate| u128::from(a.amount) * u128::from(b.period_ms);
            new.amount > old.amount || scaled(new, old) > scaled(old, new)
        }
    };
    Some(if is_looser {
        Effect::Widens.saying(format!("has a looser {limit}"))
    } else {
        Effect::Neutral.saying(format!("has a tighter {limit}"))
    })
}

#[cfg(test)]
mod properties;
#[cfg(test)]
mod tests;
