//! The conversions that lose nothing.

use jsonschema::error::{TypeKind, ValidationErrorKind};
use jsonschema::{JsonType, ValidationError};
use serde_json::Value;

use super::formats::PLAIN_INTEGER;
use super::number::respelled_as_integer;
use super::violation::Violation;
use crate::vocabulary::field_path::unescape;

/// Those that apply a schema to a member or an item.
const DESCENDING_KEYWORDS: [&str; 7] = [
    "additionalProperties",
    "items",
    "patternProperties",
    "prefixItems",
    "properties",
    "unevaluatedItems",
    "unevaluatedProperties",
];

#[derive(Debug)]
pub(super) enum Conversion {
    Replace(Value),
    Remove,
}

/// What would make a value acceptable to the keyword that refused it.
pub(super) fn conversion(error: &ValidationError<'_>) -> Option<Conversion> {
    let value = error.instance().as_ref();
    if value.is_null() {
        return is_declared_property(error).then_some(Conversion::Remove);
    }
    let replacement = match error.kind() {
        ValidationErrorKind::Type { kind } => {
            reading(value).filter(|other| types(kind).iter().any(|&kind| is_of(kind, other)))
        }
        ValidationErrorKind::Enum { options } => {
            let options = options.as_array()?;
            reading(value).filter(|other| options.contains(other))
        }
        ValidationErrorKind::Constant { expected_value } => {
            reading(value).filter(|other| other == expected_value.as_ref())
        }
        ValidationErrorKind::Custom { keyword, .. } if keyword == PLAIN_INTEGER => {
            respelled_as_integer(value.as_number()?).map(Value::Number)
        }
        _ => None,
    };
    replacement.map(Conversion::Replace)
}

/// Models fill unused properties with null. In a map, a null is there on purpose.
fn is_declared_property(error: &ValidationError<'_>) -> bool {
    let route = error.evaluation_path().to_string();
    // It opens with `/properties/N`, the way to the schema's part.
    let mut steps = route.split('/').skip(3);
    let mut last_descent = None;
    while let Some(keyword) = steps.next() {
        if let "properties" | "patternProperties" | "dependentSchemas" | "dependencies" = keyword {
            // A name follows, which may look like a keyword.
            steps.next();
        }
        if DESCENDING_KEYWORDS.contains(&keyword) {
            last_descent = Some(keyword);
        }
    }
    last_descent == Some("properties")
}

/// The same value as another type: what JSON text holds, or the text of a number or a boolean.
fn reading(value: &Value) -> Option<Value> {
    match value {
        Value::String(text) if text.eq_ignore_ascii_case("true") => Some(true.into()),
        Value::String(text) if text.eq_ignore_ascii_case("false") => Some(false.into()),
        Value::String(text) => {
            let held = serde_json::from_str(text).ok();
            held.filter(|held| !matches!(held, Value::Null | Value::String(_)))
        }
        Value::Number(_) | Value::Bool(_) => Some(value.to_string().into()),
        Value::Null | Value::Array(_) | Value::Object(_) => None,
    }
}

pub(super) fn types(kind: &TypeKind) -> Vec<JsonType> {
    match kind {
        TypeKind::Single(kind) => vec![*kind],
        TypeKind::Multiple(kinds) => kinds.iter().collect(),
    }
}

fn is_of(kind: JsonType, value: &Value) -> bool {
    match (kind, value) {
        (JsonType::Integer, Value::Number(number)) => {
            !number.as_str().contains(['.', 'e', 'E']) || respelled_as_integer(number).is_some()
        }
        _ => kind == JsonType::from(value),
    }
}

/// Carries out the violations' conversions, and says whether there were any.
pub(super) fn apply(violations: &mut [Violation], arguments: &mut Value) -> bool {
    let mut changed = false;
    for violation in violations {
        match violation.conversion.take() {
            Some(Conversion::Remove) => changed |= remove(arguments, &violation.pointer),
            Some(Conversion::Replace(replacement)) => {
                if let Some(value) = arguments.pointer_mut(&violation.pointer) {
                    *value = replacement;
                    changed = true;
                }
            }
            None => {}
        }
    }
    changed
}

/// Removes each argument that is empty text and may not be, which is how models leave one unset.
/// Says whether there were any.
pub(super) fn drop_empty(violations: &[Violation], arguments: &mut Value) -> bool {
    let mut changed = false;
    for Violation { pointer, .. } in violations {
        let is_empty = arguments.pointer(pointer).is_some_and(|value| value == "");
        changed |= is_empty && pointer.rfind('/') == Some(0) && remove(arguments, pointer);
    }
    changed
}

/// Removes a member of an object, and says whether there was one.
pub(super) fn remove(root: &mut Value, pointer: &str) -> bool {
    let removed = pointer.rsplit_once('/').and_then(|(parent, name)| {
        let members = root.pointer_mut(parent)?.as_object_mut()?;
        members.shift_remove(&*unescape(name))
    });
    removed.is_some()
}
