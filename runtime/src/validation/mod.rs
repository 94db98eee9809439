//! Checks what a model sent, after converting what can be converted without loss.
//!
//! The validator decides what fits. Conversions are driven by its violations, so they follow every
//! keyword that it knows and never touch a value that fits already.

mod binary;
mod bind;
mod convert;
mod edits;
mod formats;
mod merge_patch;
mod number;
mod patterns;
mod precheck;
mod schema;
mod unions;
mod violation;

use indexmap::IndexSet;
use serde_json::{Map, Value};

pub(crate) use binary::Binary;
pub(crate) use bind::{bind, sourced};
use merge_patch::{MergePatch, RemovedKeys};
use schema::Schema;
use violation::{Cutoff, Violation};

use crate::catalog::Catalog;
use crate::contract::Definition;
use crate::outcome::{Arguments, Failure};

/// One conversion can uncover the need for another, as with JSON text that holds `"42"`.
const MAX_ROUNDS: usize = 8;

#[derive(Debug)]
pub(crate) struct Validator {
    names: IndexSet<String>,
    /// For a tool with an open body, the only names that it refuses.
    withheld: Option<Vec<String>>,
    /// The tool only reads, so leaving a filter out cannot widen a change.
    drops_empty_filters: bool,
    merge_patch: Option<MergePatch>,
    schema: Schema,
}

impl Validator {
    pub(crate) fn new(definition: &Definition, catalog: &Catalog) -> Result<Self, Failure> {
        let Definition {
            request, policy, ..
        } = definition;
        let is_open = request.body.as_ref().is_some_and(|body| body.open);
        let may_change = matches!(request.method.as_str(), "" | "PUT" | "PATCH" | "DELETE");
        let shared = |name: &str| catalog.shared_schema(name).ok();
        Ok(Self {
            withheld: is_open.then(|| request.bound.keys().cloned().collect()),
            drops_empty_filters: !may_change && !policy.repetition.is_effectful(),
            merge_patch: MergePatch::of(definition),
            ..Self::of(definition.full_schema.clone(), &shared)?
        })
    }

    fn of(root: Map<String, Value>, shared: schema::Shared<'_>) -> Result<Self, Failure> {
        let properties = root.get("properties").and_then(Value::as_object);
        Ok(Self {
            names: properties
                .into_iter()
                .flat_map(Map::keys)
                .cloned()
                .collect(),
            withheld: None,
            drops_empty_filters: false,
            merge_patch: None,
            schema: Schema::compile(root, shared)?,
        })
    }

    /// The arguments as they are to be sent, or everything that is wrong with them.
    pub(crate) fn check(&self, mut arguments: Arguments) -> Result<Arguments, Failure> {
        let mut violations = self.take_unknown(&mut arguments);
        let mut value = Value::Object(arguments);
        let mut misfits = self.convert(&mut value);
        if self.drops_empty_filters && convert::drop_empty(&misfits, &mut value) {
            misfits = self.convert(&mut value);
        }
        if self.merge_patch.is_some()
            && let Some(removed) = RemovedKeys::take(&misfits, &mut value)
        {
            misfits = self.convert(&mut value);
            removed.put_back(&mut value);
        }
        violations.extend(misfits);
        match value {
            Value::Object(arguments) if violations.is_empty() => Ok(arguments),
            _ => Err(violation::refusal(&violations)),
        }
    }

    fn take_unknown(&self, arguments: &mut Arguments) -> Vec<Violation> {
        let mut violations = Vec::new();
        arguments.retain(|name, _| {
            let is_further = self.withheld.as_ref().is_some_and(|it| !it.contains(name));
            let known = is_further || self.names.contains(name);
            if !known && violations.len() < violation::MAX_VIOLATIONS_COLLECTED {
                let names = Vec::from_iter(self.names.iter().cloned());
                violations.push(Violation::unknown_argument(name, &names));
            }
            known
        });
        violations
    }

    /// Returns the violations that no conversion removes.
    fn convert(&self, value: &mut Value) -> Vec<Violation> {
        let too_slow = "holds text that takes too long to match against its pattern";
        patterns::within_budget(|| self.convert_in_rounds(value))
            .unwrap_or_else(|| vec![Violation::new("", too_slow.to_owned())])
    }

    fn convert_in_rounds(&self, value: &mut Value) -> Vec<Violation> {
        let mut round = 0;
        loop {
            if let Some(violation) = precheck::violation(value) {
                return vec![violation];
            }
            let mut violations = unions::violations(&self.schema, value, Cutoff::PLENTY);
            if let Some(patch) = &self.merge_patch {
                patch.refuse_null_properties(&mut violations);
            }
            round += 1;
            if round > MAX_ROUNDS || !convert::apply(&mut violations, value) {
                return violations;
            }
        }
    }
}

pub(crate) fn required_arguments(definition: &Definition) -> impl Iterator<Item = &str> {
    let names = definition
        .full_schema
        .get("required")
        .and_then(Value::as_array);
    names.into_iter().flatten().filter_map(Value::as_str)
}

#[cfg(test)]
mod tests;
