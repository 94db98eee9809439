//! The values that the model does not choose.

use std::collections::BTreeMap;
use std::sync::Arc;

use parking_lot::Mutex;
use serde_json::{Map, Value, json};

use super::Validator;
use crate::caller::Caller;
use crate::config::Environment;
use crate::contract::{Bound, Definition, Source};
use crate::outcome::{Arguments, Failure};

const VALUE: &str = "value";

/// Adds a tool's bound values to its checked arguments.
pub(crate) fn bind(
    definition: &Definition,
    arguments: &mut Arguments,
    environment: &Environment,
    caller: &Caller,
) -> Result<(), Failure> {
    for (name, bound) in &definition.request.bound {
        let value = sourced(&bound.source, environment, caller)?;
        arguments.insert(name.clone(), fitted(name, bound, value)?);
    }
    Ok(())
}

pub(crate) fn sourced(
    source: &Source,
    environment: &Environment,
    caller: &Caller,
) -> Result<Value, Failure> {
    match source {
        Source::Value(value) => Ok(value.clone()),
        Source::Env(variable) => match environment.secret(variable)? {
            Some(value) => Ok(value.expose().into()),
            None => Err(Failure::not_configured(format!(
                "The server's operator must set {variable}."
            ))),
        },
        // An empty value would lift the very filter that the claim is bound to.
        Source::Claim(claim) => match caller.claim(claim) {
            Some(value) if !is_empty(value) => Ok(value.clone()),
            _ => Err(Failure::forbidden(format!(
                "This tool needs a caller whose token has the claim `{claim}`."
            ))),
        },
    }
}

fn is_empty(value: &Value) -> bool {
    match value {
        Value::Null => true,
        Value::String(text) => text.trim().is_empty(),
        Value::Array(items) => items.is_empty(),
        Value::Object(members) => members.is_empty(),
        Value::Bool(_) | Value::Number(_) => false,
    }
}

fn fitted(name: &str, bound: &Bound, value: Value) -> Result<Value, Failure> {
    let (origin, failure): (String, fn(String) -> Failure) = match &bound.source {
        Source::Value(_) => ("The annotations' value".to_owned(), Failure::not_configured),
        Source::Env(variable) => (variable.clone(), Failure::not_configured),
        Source::Claim(claim) => (format!("The caller's claim `{claim}`"), Failure::forbidden),
    };
    let mut holder = Value::Object(Map::from_iter([(VALUE.to_owned(), value)]));
    match validator(&bound.schema)?.convert(&mut holder).first() {
        None => Ok(holder.get_mut(VALUE).map(Value::take).unwrap_or_default()),
        Some(violation) => Err(failure(format!(
            "{origin} does not fit `{name}`: it {}.",
            violation.problem
        ))),
    }
}

/// Compiles each schema once. There are only as many as the annotations bind.
fn validator(schema: &Value) -> Result<Arc<Validator>, Failure> {
    static COMPILED: Mutex<BTreeMap<String, Arc<Validator>>> = Mutex::new(BTreeMap::new());

    let key = schema.to_string();
    let mut compiled = COMPILED.lock();
    if let Some(validator) = compiled.get(&key) {
        return Ok(Arc::clone(validator));
    }
    let root = Map::from_iter([("properties".to_owned(), json!({ VALUE: schema }))]);
    let validator = Arc::new(Validator::of(root, &|_| None)?);
    compiled.insert(key, Arc::clone(&validator));
    Ok(validator)
}
