//! Validates arguments that are the API's own data, but for some edited places.

use std::collections::HashSet;

use serde_json::Value;

use super::violation::{self, Cutoff, Problem, Violation};
use super::{Validator, patterns, unions};
use crate::outcome::{Arguments, Failure};
use crate::vocabulary::field_path::child_pointer;

impl Validator {
    /// Refuses what is wrong at the `edited` JSON pointers, or is newly wrong because of them.
    pub(crate) fn check_edit(
        &self,
        before: Arguments,
        after: Arguments,
        edited: &[String],
    ) -> Result<(), Failure> {
        // A removal moves items, so a violation is known without their numbers.
        let identity = |it: &Violation| {
            (
                it.pointer.replace(|c: char| c.is_ascii_digit(), ""),
                it.problem.to_string(),
            )
        };
        let old = self.violations(&mut before.into(), &[]);
        let old: HashSet<_> = old.iter().map(identity).collect();
        let mut violations = self.violations(&mut after.into(), edited);
        violations.retain(|it| {
            let may_hide_one = matches!(it.problem, Problem::Union(_)) || it.pointer.is_empty();
            let holds_edit = || edited.iter().any(|edit| is_within(edit, &it.pointer));
            is_edited(&it.pointer, edited)
                || !old.contains(&identity(it))
                || (may_hide_one && holds_edit())
        });
        match violations.as_slice() {
            [] => Ok(()),
            violations => Err(violation::refusal(violations)),
        }
    }

    /// The first place where the API gave a nested value for a plain one, or the other way round.
    pub(crate) fn other_shape(&self, arguments: Arguments, edited: &[String]) -> Option<String> {
        let mut value = arguments.into();
        let violations = self.violations(&mut value, edited);
        let misfit = violations.iter().find(|it| {
            let (Problem::Mismatch { takes_scalar, .. }, Some(given)) =
                (&it.problem, value.pointer(&it.pointer))
            else {
                return false;
            };
            (given.is_object() || given.is_array() || !takes_scalar)
                && !is_edited(&it.pointer, edited)
        });
        misfit.map(Violation::to_string)
    }

    fn violations(&self, value: &mut Value, edited: &[String]) -> Vec<Violation> {
        drop_given_nulls(value, "", edited);
        let too_slow = || vec![Violation::new("", "takes too long to validate".to_owned())];
        // The edits' own may come after any number of the API's.
        let all = || unions::violations(&self.schema, value, Cutoff::NEVER);
        patterns::within_budget(all).unwrap_or_else(too_slow)
    }
}

/// APIs give null for much that their specs do not call nullable.
fn drop_given_nulls(value: &mut Value, pointer: &str, edited: &[String]) {
    let is_near = |edit: &String| is_within(edit, pointer) || is_within(pointer, edit);
    match value {
        _ if !edited.iter().any(is_near) => drop_nulls(value),
        _ if is_edited(pointer, edited) => {}
        Value::Object(members) => members.retain(|name, member| {
            let pointer = child_pointer(pointer, name);
            drop_given_nulls(member, &pointer, edited);
            !member.is_null() || is_edited(&pointer, edited)
        }),
        Value::Array(items) => {
            for (index, item) in items.iter_mut().enumerate() {
                drop_given_nulls(item, &format!("{pointer}/{index}"), edited);
            }
        }
        _ => {}
    }
}

fn drop_nulls(value: &mut Value) {
    match value {
        Value::Object(members) => members.retain(|_, member| {
            drop_nulls(member);
            !member.is_null()
        }),
        Value::Array(items) => items.iter_mut().for_each(drop_nulls),
        _ => {}
    }
}

fn is_edited(pointer: &str, edited: &[String]) -> bool {
    edited.iter().any(|edit| is_within(pointer, edit))
}

fn is_within(pointer: &str, outer: &str) -> bool {
    (pointer.strip_prefix(outer)).is_some_and(|rest| rest.is_empty() || rest.starts_with('/'))
}
