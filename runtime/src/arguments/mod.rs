//! Checks what a model sent, after converting what can be converted without loss.
//!
//! The validator decides what fits. Conversions are driven by its faults, so they follow every
//! keyword that it knows and never touch a value that fits already.

mod binary;
mod bind;
mod convert;
mod fault;
mod formats;
mod number;
mod patterns;
mod schema;
mod screen;
mod unions;

use serde_json::{Map, Value};

pub(crate) use binary::Binary;
pub(crate) use bind::{bind, sourced};
use fault::Fault;
use schema::Schema;

use crate::catalog::Catalog;
use crate::contract::Definition;
use crate::outcome::{Arguments, Failure};

/// One conversion can uncover the need for another, as with JSON text that holds `"42"`.
const MOST_ROUNDS: usize = 8;

#[derive(Debug)]
pub(crate) struct Checker {
    names: Vec<String>,
    schema: Schema,
}

impl Checker {
    pub(crate) fn new(definition: &Definition, catalog: &Catalog) -> Result<Self, Failure> {
        Self::of(definition.full_schema.clone(), &|name| {
            catalog.shared_schema(name).ok()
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
            schema: Schema::compile(root, shared)?,
        })
    }

    /// The arguments as they are to be sent, or everything that is wrong with them.
    pub(crate) fn check(&self, mut arguments: Arguments) -> Result<Arguments, Failure> {
        let mut faults = self.take_unknown(&mut arguments);
        let mut value = Value::Object(arguments);
        faults.extend(self.convert(&mut value));
        match value {
            Value::Object(arguments) if faults.is_empty() => Ok(arguments),
            _ => Err(fault::refusal(&faults)),
        }
    }

    fn take_unknown(&self, arguments: &mut Arguments) -> Vec<Fault> {
        let mut faults = Vec::new();
        arguments.retain(|name, _| {
            let known = self.names.contains(name);
            if !known && faults.len() < fault::MOST_FAULTS_SOUGHT {
                faults.push(Fault::unknown_argument(name, &self.names));
            }
            known
        });
        faults
    }

    /// Returns the faults that no conversion removes.
    fn convert(&self, value: &mut Value) -> Vec<Fault> {
        let too_slow = "holds text that takes too long to match against its pattern";
        patterns::within_budget(|| self.convert_in_rounds(value))
            .unwrap_or_else(|| vec![Fault::new("", too_slow.to_owned())])
    }

    fn convert_in_rounds(&self, value: &mut Value) -> Vec<Fault> {
        let mut round = 0;
        loop {
            let unsafe_to_validate = screen::faults(value);
            if !unsafe_to_validate.is_empty() {
                return unsafe_to_validate;
            }
            let mut faults = unions::faults(&self.schema, value);
            round += 1;
            if round > MOST_ROUNDS || !convert::apply(&mut faults, value) {
                return faults;
            }
        }
    }
}

#[cfg(test)]
mod tests;
