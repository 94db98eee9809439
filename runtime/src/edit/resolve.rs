//! Finds the place of an edit, and makes it there.

use serde_json::{Map, Value, json};

use super::{Change, Edit, Resource, at, quoted, refusal, text};
use crate::contract::{REDACTED, SummaryField};
use crate::outcome::Failure;
use crate::vocabulary::field_path::{self, ROOT_LIST, Step, pointer};
use crate::wording::shortened;

/// The edit with the exact path that it has in `current`, and what the model may see there.
pub(super) fn resolve<'r>(
    edit: &Edit,
    current: &Value,
    resource: &Resource<'r>,
) -> Result<(Edit, Option<&'r Value>), Failure> {
    let mut rest = match edit.path.split_first() {
        Some((first, rest)) if current.is_array() && first.name() == ROOT_LIST => rest,
        _ => &edit.path,
    };
    let (mut path, mut visible) = (Vec::new(), Some(resource.visible));
    while let Some((step, further)) = rest.split_first() {
        let (value, original) = (at(current, &path), at(resource.raw, &path));
        let is_hidden = original.is_some_and(|raw| !is_shown_alike(raw, visible));
        match (value, step) {
            _ if is_hidden => {
                return Err(refusal(&format!(
                    "{} cannot be edited in part, as it is not shown as it is.",
                    quoted(&path)
                )));
            }
            (Some(Value::Array(items)), Step::Index(index)) if *index < items.len() => {
                path.push(step.clone());
                (visible, rest) = (visible.and_then(|it| it.get(index)), further);
            }
            (Some(Value::Array(items)), _) => {
                let (place, count) = (quoted(&path), items.len());
                return Err(refusal(&format!(
                    "{place} is a list of {count} items: name one by its number, from 0, or use `append`."
                )));
            }
            (None | Some(Value::Null | Value::Object(_)), Step::Name(_) | Step::Index(_)) => {
                let (shown_name, further) =
                    member(value, visible, rest).unwrap_or((step.name().into_owned(), further));
                (visible, rest) = (visible.and_then(|it| it.get(&shown_name)), further);
                path.push(Step::Name(api_name(shown_name, &path, resource.summary)));
            }
            _ => {
                return Err(refusal(&format!(
                    "{} has no `{}`.",
                    quoted(&path),
                    shortened(&step.name(), 100)
                )));
            }
        }
    }
    if let (Change::Append(_), Some(Value::Array(items))) = (&edit.change, at(current, &path)) {
        path.push(Step::Index(items.len()));
        visible = None;
    }
    Ok((
        Edit {
            path,
            ..edit.clone()
        },
        visible,
    ))
}

/// Whether a path into `visible` leads to the same place in `raw`. A hook may have reordered a list.
fn is_shown_alike(raw: &Value, visible: Option<&Value>) -> bool {
    let agrees = |(raw, shown): (&Value, &Value)| {
        let is_masked =
            |it: &Value| it.is_null() || it.as_str().is_some_and(|it| it.contains(REDACTED));
        let is_same = |raw: &Value, shown: &Value| {
            raw == shown || is_masked(shown) || shown.is_object() || shown.is_array()
        };
        match shown {
            Value::Object(members) => {
                (members.iter()).all(|(name, it)| raw.get(name).is_none_or(|raw| is_same(raw, it)))
            }
            _ => is_same(raw, shown),
        }
    };
    match (raw, visible) {
        (Value::Array(raw), Some(Value::Array(shown))) => {
            raw.len() == shown.len() && raw.iter().zip(shown).all(agrees)
        }
        (Value::Object(_), Some(Value::Object(_))) | (Value::Null, _) => true,
        (_, shown) => !raw.is_object() && !raw.is_array() && shown.is_some(),
    }
}

/// The member that `steps` lead into, and the steps that remain. Where a name with dots and a way
/// through several members both fit, the latter wins.
fn member<'s>(
    value: Option<&Value>,
    visible: Option<&Value>,
    steps: &'s [Step],
) -> Option<(String, &'s [Step])> {
    let members = [visible, value]
        .into_iter()
        .flatten()
        .filter_map(Value::as_object)
        .flatten();
    let ways = members.filter_map(|(name, member)| {
        let rest = field_path::follow(steps, name)?;
        (rest.is_empty() || member.is_object() || member.is_array()).then_some((name, rest))
    });
    let (name, rest) = ways.max_by_key(|(_, rest)| rest.len())?;
    Some((name.clone(), rest))
}

fn api_name(shown_name: String, parents: &[Step], summary: &[SummaryField]) -> String {
    let renamed = summary.iter().find_map(|field| {
        let (name, own_parents) = field.path.split_last()?;
        let is_here = field_path::names(parents).eq(own_parents);
        (is_here && field.rename.as_ref() == Some(&shown_name)).then_some(name)
    });
    renamed.cloned().unwrap_or(shown_name)
}

/// Makes a resolved edit in a resource and in its `redacted` form, and gives it as an operation of
/// a JSON Patch. `is_visible` says that nothing but redaction hides the value at its path.
pub(super) fn apply(
    edit: &Edit,
    raw: &mut Value,
    redacted: &mut Value,
    is_visible: bool,
    resource: &Resource<'_>,
) -> Result<Value, Failure> {
    let (path, place) = (&edit.path[..], quoted(&edit.path));
    let is_past_end = matches!(path.last(), Some(Step::Index(_))) && at(raw, path).is_none();
    let (new, new_redacted) = match (&edit.change, at(raw, path)) {
        (Change::Set(value), _) => (value.clone(), value.clone()),
        (Change::Append(value), _) if is_past_end => (value.clone(), value.clone()),
        (Change::Append(value), None | Some(Value::Null)) => (json!([value]), json!([value])),
        (Change::Append(_), _) => return Err(refusal(&format!("{place} is no list."))),
        (Change::Replace { old, new }, text) => {
            let texts = text
                .and_then(Value::as_str)
                .zip(at(redacted, path).and_then(Value::as_str));
            let replaced =
                texts
                    .filter(|_| is_visible)
                    .and_then(|(raw, shown)| match text::file_of(raw) {
                        Some(file) => text::replace_in_file(&file, shown, (old, new), resource),
                        None => text::replace_once(raw, shown, old, new),
                    });
            let reason = format!(
                "`old` must stand exactly once in the text that is shown of {place}, and leave what is hidden so."
            );
            let (raw, shown) = replaced.ok_or_else(|| refusal(&reason))?;
            (raw.into(), shown.into())
        }
        (Change::Remove(_), _) => {
            remove(redacted, path);
            remove(raw, path)
                .ok_or_else(|| refusal(&format!("{place} is not there to remove.")))?;
            return Ok(json!({"op": "remove", "path": pointer(path)}));
        }
    };
    // A patch cannot add below a member that is missing, so it adds that member.
    let is_open = |length: &usize| {
        path.get(..*length)
            .and_then(|it| at(raw, it))
            .is_some_and(|it| !it.is_null())
    };
    let added = (0..path.len()).find(|length| !is_open(length));
    let target = added.and_then(|length| path.get(..length)).unwrap_or(path);
    let operation = if at(raw, target).is_some() {
        "replace"
    } else {
        "add"
    };
    put(redacted, path, new_redacted);
    put(raw, path, new);
    let pointer = match target.split_last() {
        Some((_, list)) if is_past_end => pointer(list) + "/-",
        _ => pointer(target),
    };
    Ok(json!({"op": operation, "path": pointer, "value": at(raw, target)}))
}

fn put(root: &mut Value, path: &[Step], value: Value) {
    let Some((step, rest)) = path.split_first() else {
        *root = value;
        return;
    };
    if root.is_null() {
        *root = Map::new().into();
    }
    match (root, step) {
        (Value::Array(items), Step::Index(index)) => match items.get_mut(*index) {
            Some(item) => put(item, rest, value),
            None => items.push(value),
        },
        (Value::Object(members), _) => put(
            members.entry(step.name()).or_insert(Value::Null),
            rest,
            value,
        ),
        _ => {}
    }
}

fn remove(root: &mut Value, path: &[Step]) -> Option<Value> {
    let (last, parents) = path.split_last()?;
    match (root.pointer_mut(&pointer(parents))?, last) {
        (Value::Array(items), Step::Index(index)) => {
            (*index < items.len()).then(|| items.remove(*index))
        }
        (Value::Object(members), _) => members.shift_remove(&*last.name()),
        _ => None,
    }
}
