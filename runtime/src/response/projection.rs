//! What one tool lets through of a reply.

use std::borrow::Cow;
use std::cell::RefCell;

use serde_json::{Map, Value};

use super::truncate::shorten;
use crate::contract::{FieldPath, Shape, SummaryField, UnixTime};
use crate::outcome::Success;
use crate::secrets::{Rules, Scrubber, Secrecy, names};
use crate::vocabulary::field_path::print_names;

/// The most characters of field names in one sentence to the model.
const MAX_NAME_CHARACTERS: usize = 400;

/// How far a document has come.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(super) enum Stage {
    /// As the API sent it.
    Raw,
    /// Summarised, but a hook may have added to it since.
    Summarised,
    /// Summarised and redacted.
    Final,
}

pub(super) struct Projection<'a> {
    pub summary: Option<&'a [SummaryField]>,
    pub unix_times: &'a [UnixTime],
    pub scrubber: Scrubber,
    /// `None` where fields are not judged.
    pub rules: Option<Rules<'a>>,
    /// The new names of renamed fields that were judged open under their old ones.
    renamed_open: Vec<FieldPath>,
    pub drift: RefCell<Drift>,
}

/// How a reply differed from its summary, as far as it was looked at.
#[derive(Default)]
pub(super) struct Drift {
    pub found_a_field: bool,
    /// The fields of the first object that had none of those expected in it.
    pub strangers: Option<String>,
    /// The first place that held a plain value where the summary expects an object.
    pub flattened: Option<String>,
}

impl<'a> Projection<'a> {
    pub(super) fn new(shape: &'a Shape, stage: Stage, scrubber: Scrubber) -> Self {
        let mut projection = Self::clear(scrubber);
        match stage {
            Stage::Raw => {
                projection.summary = shape.summary.as_deref();
                projection.unix_times = &shape.unix_times;
            }
            Stage::Summarised => projection.renamed_open = renamed_open(shape),
            Stage::Final => return projection,
        }
        projection.rules = Some(Rules::of(shape));
        projection
    }

    /// Hides nothing but the server's credentials.
    pub(super) fn clear(scrubber: Scrubber) -> Self {
        Self {
            summary: None,
            unix_times: &[],
            scrubber,
            rules: None,
            renamed_open: Vec::new(),
            drift: RefCell::default(),
        }
    }

    /// Hides secrets as this projection does, but has no summary.
    pub(super) fn without_summary(&self) -> Self {
        Self {
            rules: self.rules,
            ..Self::clear(self.scrubber.clone())
        }
    }

    pub(super) fn judge(&self, parents: &[Cow<'_, str>], name: &str, around: Secrecy) -> Secrecy {
        let is_here = |path: &FieldPath| name_under(path, parents) == Some((name, true));
        match self.rules {
            Some(rules) if !self.renamed_open.iter().any(is_here) => {
                rules.judge(parents, name, around)
            }
            _ => Secrecy::Open,
        }
    }

    /// A text less the secrets within it. `name` is that of its field, if it has one.
    pub(super) fn redact_text<'t>(&self, name: &str, text: Cow<'t, str>) -> Cow<'t, str> {
        match self.rules {
            Some(rules) => rules.redact_text(name, text, &self.scrubber),
            None => self.scrubber.scrub(text),
        }
    }

    /// The name of a member, in an object of this secrecy, less the secrets within it.
    pub(super) fn redact_name<'t>(&self, name: Cow<'t, str>, object: Secrecy) -> Cow<'t, str> {
        if object == Secrecy::Revealed || names::is_plain(&name) {
            self.scrubber.scrub(name)
        } else {
            self.redact_text("", name)
        }
    }

    /// A text that comes beside the body, as if it were a field of this name.
    pub(super) fn redact_field<'t>(&self, name: &str, text: &'t str) -> Cow<'t, str> {
        match self.judge(&[], name, Secrecy::Open) {
            Secrecy::Revealed => self.scrubber.scrub(text.into()),
            _ => self.redact_text(name, text.into()),
        }
    }

    /// The summary's units, by the paths that results show.
    pub(super) fn units(&self) -> Map<String, Value> {
        let summary = self.summary.unwrap_or_default();
        let unit = |field: &SummaryField| {
            let unit = field.unit.as_deref()?;
            Some((print_names(&shown_path(field, summary)), unit.into()))
        };
        summary.iter().filter_map(unit).collect()
    }

    /// Tells the model where the reply did not fit the summary.
    pub(super) fn tell_drift(&self, mut success: Success) -> Success {
        let drift = self.drift.take();
        if let Some(names) = drift.strangers.filter(|_| !drift.found_a_field) {
            success = success.telling(&format!(
                "The reply has none of the fields in this tool's summary. It has: {names}."
            ));
        }
        if let Some(place) = drift.flattened {
            success = success.telling(&format!(
                "This tool's summary expects fields in {place}, which is a plain value and so is \
                 left out."
            ));
        }
        success
    }
}

/// The name that `path` has in the object that `parents` leads to, and whether it ends there.
pub(super) fn name_under<'p>(
    path: &'p [String],
    parents: &[Cow<'_, str>],
) -> Option<(&'p str, bool)> {
    let (start, rest) = path.split_at_checked(parents.len())?;
    let (name, below) = rest.split_first()?;
    (start == parents).then_some((name, below.is_empty()))
}

/// Names for a sentence, as many as keep it short.
pub(super) fn list_names<'n>(names: impl Iterator<Item = &'n str>) -> String {
    let names: Vec<_> = names.take(MAX_NAME_CHARACTERS).collect();
    shorten(&names.join(", "), MAX_NAME_CHARACTERS).into_owned()
}

fn shown_path(field: &SummaryField, summary: &[SummaryField]) -> FieldPath {
    let shown = |(depth, name): (usize, &String)| {
        let is_this = |it: &&SummaryField| field.path.get(..=depth) == Some(&it.path);
        let rename = summary
            .iter()
            .find(is_this)
            .and_then(|it| it.rename.as_ref());
        rename.unwrap_or(name).clone()
    };
    field.path.iter().enumerate().map(shown).collect()
}

fn renamed_open(shape: &Shape) -> Vec<FieldPath> {
    let summary = shape.summary.as_deref().unwrap_or_default();
    let is_open = |field: &&SummaryField| {
        field.rename.is_some()
            && field.path.split_last().is_some_and(|(name, parents)| {
                !Rules::of(shape)
                    .judge(parents, name, Secrecy::Open)
                    .is_secret()
            })
    };
    let open = summary.iter().filter(is_open);
    open.map(|field| shown_path(field, summary)).collect()
}
