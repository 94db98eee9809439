//! What no argument may hold, whatever its schema says.

use serde_json::Value;

use super::number::{MAX_DIGITS, is_moderate};
use super::violation::Violation;
use crate::contract::REDACTED;
use crate::vocabulary::field_path::child_pointer;

const MAX_DEPTH: usize = 64;

pub(super) fn violation(arguments: &Value) -> Option<Violation> {
    violation_at(arguments, 0)
}

/// The pointer is put together on the way back, so that valid arguments cost no allocation.
fn violation_at(value: &Value, depth: usize) -> Option<Violation> {
    let below = |step: &dyn ToString, child| {
        let violation = violation_at(child, depth + 1)?;
        Some(violation.under(&child_pointer("", &step.to_string())))
    };
    let message = match value {
        _ if depth > MAX_DEPTH => format!("is nested more than {MAX_DEPTH} levels deep"),
        _ if holds_marker(value) => format!(
            "holds the marker {REDACTED}, which only stands in for a hidden value. \
             To keep that value, change only what is beside it, with edit_resource if it is \
             offered. Else ask the user for it"
        ),
        Value::Number(number) if !is_moderate(number) => {
            format!("must be a number of at most {MAX_DIGITS} digits, written out")
        }
        Value::Object(members) => return members.iter().find_map(|(name, it)| below(name, it)),
        Value::Array(items) => return (0..).zip(items).find_map(|(index, it)| below(&index, it)),
        _ => return None,
    };
    Some(Violation::new("", message))
}

fn holds_marker(value: &Value) -> bool {
    match value {
        Value::String(text) => crate::secrets::holds_marker(text),
        Value::Object(members) => members.keys().any(|name| name.contains(REDACTED)),
        _ => false,
    }
}
