//! Gathers the mistakes in annotations, which may only show once every tool is planned.

use std::collections::{BTreeMap, BTreeSet};

use super::Tool;
use crate::diagnostic::{Diagnostic, Location};
use crate::text;

/// A suggestion may compare every operation, so a file full of stale names gets only so many.
const MAX_SUGGESTIONS: usize = 50;

const MAX_CHOICES: usize = 12;

/// A name in the annotations. Under a YAML alias, several share a location.
type Mention = (Option<Location>, String);

#[derive(Debug, Default)]
pub(super) struct Findings {
    mistakes: Vec<Diagnostic>,
    found: BTreeSet<Mention>,
    missed: BTreeMap<Mention, Miss>,
}

/// What to report if no tool has a name.
#[derive(Debug)]
struct Miss {
    mistake: Diagnostic,
    /// The names that tools do have.
    known: BTreeSet<String>,
    /// What those are, if the help is to list them.
    kind: Option<&'static str>,
}

impl Findings {
    pub(super) fn report(&mut self, mistake: Diagnostic) {
        self.mistakes.push(mistake);
    }

    pub(super) fn accept<T>(&mut self, result: Result<T, Diagnostic>) -> Option<T> {
        result.map_err(|mistake| self.report(mistake)).ok()
    }

    pub(super) fn wants_suggestions(&self) -> bool {
        self.mistakes.len() < MAX_SUGGESTIONS
    }

    /// One of the tools that a rule covers has what the rule names, which is enough.
    pub(super) fn found(&mut self, location: &Location, name: &str) {
        self.found.insert((Some(location.clone()), name.to_owned()));
    }

    pub(super) fn has_found(&self, location: &Location, name: &str) -> bool {
        self.found
            .contains(&(Some(location.clone()), name.to_owned()))
    }

    /// This tool lacks what a rule names, which is a `mistake` if all of the rule's tools do.
    pub(super) fn missed(
        &mut self,
        mistake: Diagnostic,
        name: &str,
        known: impl IntoIterator<Item = String>,
    ) {
        self.miss(mistake, name, None).known.extend(known);
    }

    /// The same, with a help that lists the names of this `kind` in all of the rule's tools.
    pub(super) fn missed_among(
        &mut self,
        mistake: Diagnostic,
        name: &str,
        kind: &'static str,
        known: impl IntoIterator<Item = String>,
    ) {
        self.miss(mistake, name, Some(kind)).known.extend(known);
    }

    fn miss(&mut self, mistake: Diagnostic, name: &str, kind: Option<&'static str>) -> &mut Miss {
        let mention = (mistake.location.clone(), name.to_owned());
        self.missed.entry(mention).or_insert(Miss {
            mistake,
            known: BTreeSet::new(),
            kind,
        })
    }

    pub(super) fn extend(&mut self, other: Self) {
        self.mistakes.extend(other.mistakes);
        self.found.extend(other.found);
        for ((_, name), miss) in other.missed {
            (self.miss(miss.mistake, &name, miss.kind).known).extend(miss.known);
        }
    }

    /// The mistakes in the file's order. Of those at one location, as under a wildcard, the first.
    pub(super) fn conclude(mut self) -> Result<(), Vec<Diagnostic>> {
        for (mention, miss) in self.missed {
            if !self.found.contains(&mention) {
                let known = miss.known.iter().map(String::as_str);
                let mistake = match miss.kind {
                    Some(kind) => miss.mistake.help(choices(kind, known.clone())),
                    None => miss.mistake,
                };
                self.mistakes.push(mistake.suggest(&mention.1, known));
            }
        }
        self.mistakes.sort_by(|a, b| a.location.cmp(&b.location));
        self.mistakes.dedup_by(|a, b| a.location == b.location);
        if self.mistakes.is_empty() {
            Ok(())
        } else {
            Err(self.mistakes)
        }
    }
}

/// A help that lists a few of the names that would do.
pub(super) fn choices<'a>(kind: &str, names: impl IntoIterator<Item = &'a str>) -> String {
    let quoted = names.into_iter().map(|name| format!("`{name}`"));
    match text::abridged(quoted, MAX_CHOICES).join(", ").as_str() {
        "" => format!("There are no {kind}."),
        shown => format!("The {kind} are {shown}."),
    }
}

/// Checks that `tool` has the argument `name`, which annotations mention at `location`.
pub(super) fn check_argument(
    tool: &Tool,
    name: &str,
    location: &Location,
) -> Result<(), Diagnostic> {
    let names = || tool.input.iter().map(|field| field.name.as_str());
    if names().any(|known| known == name) {
        return Ok(());
    }
    let mistake = location.mistake(format!("`{}` has no argument `{name}`", tool.name));
    let mistake = mistake.help(choices("arguments", names()));
    Err(mistake.suggest(name, names()))
}
