//! What no argument may hold, whatever its schema says.

use serde_json::Value;

use super::fault::{Fault, child_pointer};
use super::number::{MOST_DIGITS, is_moderate};
use crate::contract::REDACTED;

const DEEPEST: usize = 64;

pub(super) fn faults(arguments: &Value) -> Vec<Fault> {
    faults_at(arguments, 0)
}

/// Pointers are put together on the way back, so that sound arguments cost no allocation.
fn faults_at(value: &Value, depth: usize) -> Vec<Fault> {
    let here = |complaint: String| vec![Fault::new("", complaint)];
    let marked = || {
        here(format!(
            "holds the marker {REDACTED}, which only stands in for a hidden value. \
             Leave it out, or ask the user for the real value"
        ))
    };
    match value {
        _ if depth > DEEPEST => here(format!("is nested more than {DEEPEST} levels deep")),
        Value::String(text) if text.contains(REDACTED) => marked(),
        Value::Number(number) if !is_moderate(number) => here(format!(
            "must be a number of at most {MOST_DIGITS} digits, written out"
        )),
        Value::Object(members) if members.keys().any(|name| name.contains(REDACTED)) => marked(),
        Value::Object(members) => below(members.iter(), depth),
        Value::Array(items) => below(items.iter().enumerate(), depth),
        _ => Vec::new(),
    }
}

fn below<'a>(
    children: impl Iterator<Item = (impl ToString, &'a Value)>,
    depth: usize,
) -> Vec<Fault> {
    let mut faults = Vec::new();
    for (name, child) in children {
        for fault in faults_at(child, depth + 1) {
            faults.push(fault.under(&child_pointer("", &name.to_string())));
        }
    }
    faults
}
