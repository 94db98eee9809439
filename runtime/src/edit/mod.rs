//! The changes of `edit_resource`. The model names a change, and the server, which sees all of the
//! resource, makes it.
//!
//! `resolve` finds each edit's place, `guard` refuses what would harm or reveal something, and
//! `body` words the outcome as the API takes it. Nothing here sends or stores anything.

mod body;
mod guard;
mod resolve;
mod show;
mod text;

use std::mem::discriminant;

use serde::Deserialize;
use serde_json::{Value, json};

pub(crate) use guard::other_shape;

use crate::contract::{Definition, Merge, SummaryField, Update};
use crate::outcome::Failure;
use crate::response::Seen;
use crate::vocabulary::field_path::{self, Step};
use crate::vocabulary::words;
use crate::wording::shortened;

const MAX_EDITS: usize = 100;
const MAX_PATH_STEPS: usize = 64;

/// The last words of members that any write changes.
#[rustfmt::skip]
const STAMPS: &[&str] = &[
    "etag", "generation", "modified", "modified at", "modified by", "revision", "update time",
    "updated", "updated at", "updated by", "version",
];

const FORMS: &str = "Each edit is {path, set: V}, {path, remove: true}, {path, append: V} or \
                     {path, replace: {old, new}}. A path is as in read_result: `spec.env.0.value`, \
                     with a name that has a dot in quotes.";

#[derive(Debug, Clone)]
pub(crate) struct Edit {
    /// As the model wrote it, and later by the API's names and the kinds of the values on the way.
    path: Vec<Step>,
    change: Change,
    /// The model means to replace even what it has not seen.
    overwrite: bool,
}

#[derive(Debug, Clone, Deserialize)]
#[serde(rename_all = "snake_case", deny_unknown_fields)]
enum Change {
    Set(Value),
    Remove(bool),
    Append(Value),
    Replace { old: String, new: String },
}

/// A resource as it has just been read.
pub(crate) struct Resource<'a> {
    pub raw: &'a Value,
    /// What the model may see of it, after the summary, redaction and hooks.
    pub visible: &'a Value,
    /// The summary behind `visible`, which may have renamed fields.
    pub summary: &'a [SummaryField],
    /// Hides the secrets in a resource.
    pub redact: &'a (dyn Fn(&Value) -> Value + Sync),
    /// What the caller saw of it before, if that matters.
    pub seen: Option<&'a Seen>,
}

/// The outcome of some edits.
#[derive(Debug)]
pub(crate) struct Plan {
    pub after: Value,
    /// What the API is sent.
    pub body: Value,
    pub steps: Vec<Applied>,
    /// The writable members that the body trusts the API to keep, and whether the model may see all
    /// of each.
    pub left_out: Vec<(String, bool)>,
}

/// One edit, as it was made.
#[derive(Debug)]
pub(crate) struct Applied {
    edit: Edit,
    /// Its path once later removals have moved the items of lists. `None` if its item is gone.
    place: Option<Vec<Step>>,
    /// What stood at its path, as far as the model may see that.
    old: Option<Value>,
    /// What stands there now, with secrets hidden.
    redacted: Option<Value>,
    /// The one operation of a JSON Patch that makes it.
    operation: Value,
}

impl Edit {
    pub(crate) fn parse_all(edits: &[Value]) -> Result<Vec<Self>, Failure> {
        if !(1..=MAX_EDITS).contains(&edits.len()) {
            return Err(refusal(&format!(
                "Give from 1 to {MAX_EDITS} edits. {FORMS}"
            )));
        }
        let parse = |(at, edit)| {
            Self::parse(edit).ok_or_else(|| refusal(&format!("`edits.{at}` is no edit. {FORMS}")))
        };
        edits.iter().enumerate().map(parse).collect()
    }

    fn parse(edit: &Value) -> Option<Self> {
        let mut members = edit.as_object()?.clone();
        let path = field_path::parse(members.remove("path")?.as_str()?);
        let overwrite = members.remove("overwrite") == Some(true.into());
        let change = Change::deserialize(&Value::from(members)).ok()?;
        let is_valid = path.len() <= MAX_PATH_STEPS && !matches!(change, Change::Remove(false));
        is_valid.then_some(Self {
            path,
            change,
            overwrite,
        })
    }

    /// The list from which it removes an item, and that item's number.
    fn removed_item(&self) -> Option<(&[Step], usize)> {
        match (&self.change, self.path.split_last()?) {
            (Change::Remove(_), (Step::Index(index), list)) => Some((list, *index)),
            _ => None,
        }
    }

    /// The value that the model gave.
    fn given(&self) -> Option<Value> {
        match &self.change {
            Change::Set(value) | Change::Append(value) => Some(value.clone()),
            Change::Replace { new, .. } => Some(new.as_str().into()),
            Change::Remove(_) => None,
        }
    }
}

impl Applied {
    fn close_gap(&mut self, list: &[Step], removed: usize) {
        let place = self.place.as_mut().filter(|it| it.starts_with(list));
        match place.and_then(|it| it.get_mut(list.len())) {
            Some(Step::Index(index)) if *index > removed => *index -= 1,
            Some(Step::Index(index)) if *index == removed => self.place = None,
            _ => {}
        }
    }

    /// Whether the model chose all that stands at `path`.
    fn covers(&self, path: &[Step]) -> bool {
        let is_whole = !matches!(self.edit.change, Change::Replace { .. });
        is_whole && self.place.as_ref().is_some_and(|it| path.starts_with(it))
    }
}

/// Applies `edits`, in order, for a write by `tool`.
pub(crate) fn plan(
    edits: &[Edit],
    resource: &Resource<'_>,
    tool: &Definition,
) -> Result<Plan, Failure> {
    let Some(
        update @ Update {
            edit: Some(style), ..
        },
    ) = &tool.update
    else {
        return Err(refusal("This tool cannot edit."));
    };
    guard::same_shape(resource.raw, tool)?;
    let redacted_before = (resource.redact)(resource.raw);
    let (mut after, mut expected) = (resource.raw.clone(), redacted_before.clone());
    let mut steps: Vec<Applied> = Vec::new();
    for edit in edits {
        let (edit, old) = resolve::resolve(edit, &after, resource)?;
        guard::may_change(&edit, &after, &steps, resource, tool)?;
        let is_visible = at(&redacted_before, &edit.path) == old;
        let operation = resolve::apply(&edit, &mut after, &mut expected, is_visible, resource)?;
        steps.push(Applied {
            place: Some(edit.path.clone()),
            edit: edit.clone(),
            old: old.cloned(),
            redacted: None,
            operation,
        });
        if let Some((list, removed)) = edit.removed_item() {
            steps
                .iter_mut()
                .for_each(|step| step.close_gap(list, removed));
        }
    }
    let redacted_after = (resource.redact)(&after);
    guard::uncovers_nothing(&expected, &redacted_after)?;
    for step in &mut steps {
        step.redacted = (step.place.as_ref())
            .and_then(|it| at(&redacted_after, it))
            .cloned();
    }
    let body = body::of(style.merge, resource.raw, &after, &steps, tool);
    if style.merge != Merge::JsonPatch {
        guard::is_complete(&body, &steps, update)?;
    }
    let writable = tool
        .writable_members()
        .filter(|_| style.merge == Merge::Members);
    let left_out = writable
        .into_iter()
        .flatten()
        .filter(|name| body.get(name).is_none());
    let is_visible = |name: &str| resource.visible.get(name) == resource.raw.get(name);
    let left_out = left_out.map(|name| (name.to_owned(), is_visible(name)));
    Ok(Plan {
        left_out: left_out.collect(),
        after,
        body,
        steps,
    })
}

impl Plan {
    /// The top-level members that the edits change, as they are in `resource`. All of it, if it is
    /// no object.
    pub(crate) fn changed_in(&self, resource: &Value) -> Value {
        body::changed_members(resource, &self.steps)
    }

    /// The members that were left out, and that differ all the same in the API's `reply`.
    pub(crate) fn side_effects(&self, reply: &Value) -> impl Iterator<Item = &(String, bool)> {
        let has_changed = |name: &str| match (&self.after[name], reply.get(name)) {
            (old, _) if is_blank(old) || words::ends_in_any(name, STAMPS) => false,
            // A reply may give in short what a read gives in full.
            (old, Some(new)) => {
                old != new && (is_blank(new) || discriminant(old) == discriminant(new))
            }
            (_, None) => false,
        };
        self.left_out
            .iter()
            .filter(move |(name, _)| has_changed(name))
    }

    /// The edits as a JSON Patch.
    pub(crate) fn operations(&self) -> Value {
        self.steps.iter().map(|it| it.operation.clone()).collect()
    }

    /// The places that hold what the model gave, or lack a member that it removed.
    pub(crate) fn edited_paths(&self) -> impl Iterator<Item = &[Step]> {
        self.steps.iter().filter_map(|it| it.place.as_deref())
    }

    /// What the caller knows whole once the edits are made.
    pub(crate) fn known_values(&self) -> Vec<(Vec<Step>, Value)> {
        let known = self.steps.iter().filter_map(|step| {
            let value = at(&self.after, step.place.as_ref()?)?;
            let is_known = match step.edit.change {
                Change::Set(_) => step.redacted.as_ref() == Some(value),
                _ => false,
            };
            is_known.then(|| (step.edit.path.clone(), value.clone()))
        });
        known.collect()
    }

    /// The values that the edits replace or remove, which a person agrees to lose.
    pub(crate) fn old_values(&self) -> Value {
        self.steps.iter().map(|it| json!(it.old)).collect()
    }
}

/// The value at a resolved path.
pub(crate) fn at<'v>(value: &'v Value, path: &[Step]) -> Option<&'v Value> {
    path.iter().try_fold(value, |value, step| match step {
        Step::Index(at) => value.get(at),
        _ => value.get(&*step.name()),
    })
}

fn is_blank(value: &Value) -> bool {
    [Value::Null, json!(""), json!([]), json!({})].contains(value)
}

fn quoted(path: &[Step]) -> String {
    match path {
        [] => "The resource".to_owned(),
        _ => format!("`{}`", shortened(&field_path::print(path), 200)),
    }
}

fn refusal(reason: &str) -> Failure {
    Failure::invalid_arguments(format!("{reason} Nothing was sent."))
}

#[cfg(test)]
mod tests;
