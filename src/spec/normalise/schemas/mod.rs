//! Turns the schemas of every OpenAPI version into JSON Schema 2020-12 that always compiles.
//!
//! Where a schema says something that its author cannot have meant, the result is looser, never
//! stricter: the API has the last word, but only on requests that reach it.

mod compose;
mod graph;
mod keywords;
mod names;
mod subtypes;
mod values;

use std::cell::OnceCell;
use std::collections::{BTreeMap, HashMap, HashSet, VecDeque};

use serde_json::{Value, json};

use super::fault::{Address, Fault};
use super::resolve::{MAX_HOPS, Resolver};
use crate::contract::SHARED_SCHEMA_PREFIX;
use crate::spec::model::{Operation, Schemas};
use compose::Context;
use names::Names;
use subtypes::Family;

/// What a shared schema is used as. One schema of the spec may be needed in each role.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
enum Role {
    /// All that is said about a value, which may be of one of the schema's subtypes.
    Whole,
    /// One of several parts, so it must let the properties of the others through.
    Base,
    /// The base of one of the branches of its own union, so it must leave that union out.
    Parent,
}

/// What the spec says about a parameter, a body or a reply.
pub(super) enum Source<'a> {
    Schema(&'a Value),
    /// Nothing, about a parameter.
    Text,
    /// Swagger's form fields, each of which is a parameter.
    Form {
        properties: Vec<(String, &'a Value)>,
        required: Vec<String>,
    },
}

/// Converts schemas one by one, and collects those that they refer to.
pub(super) struct Converter<'a> {
    resolver: &'a Resolver<'a>,
    /// Built when the first discriminator needs it.
    family: OnceCell<Family<'a>>,
    names: Names,
    shared: HashMap<(Address, Role), String>,
    /// Shared schemas are converted from this queue, so that no chain of them deepens the stack.
    waiting: VecDeque<(String, &'a Value, Role)>,
    /// The schemas that each union refers to.
    branches: HashMap<Address, HashSet<Address>>,
    /// What stands in for each reference that leads nowhere, by that reference.
    stand_ins: HashMap<&'a str, String>,
    faults: BTreeMap<String, Fault>,
}

impl<'a> Converter<'a> {
    pub(super) fn new(resolver: &'a Resolver<'a>) -> Self {
        Self {
            resolver,
            family: OnceCell::new(),
            names: Names::default(),
            shared: HashMap::new(),
            waiting: VecDeque::new(),
            branches: HashMap::new(),
            stand_ins: HashMap::new(),
            faults: BTreeMap::new(),
        }
    }

    pub(super) fn convert(&mut self, schema: &'a Value) -> Value {
        self.schema(schema, Context::root(schema, Role::Whole))
    }

    pub(super) fn convert_source(&mut self, source: Source<'a>) -> Value {
        match source {
            Source::Schema(schema) => self.convert(schema),
            Source::Text => json!({"type": "string"}),
            Source::Form {
                properties,
                required,
            } => {
                let properties = properties
                    .into_iter()
                    .map(|(name, it)| (name, self.convert(it)));
                let properties = Value::from_iter(properties);
                json!({"type": "object", "properties": properties, "required": required})
            }
        }
    }

    /// The shared schemas. Each of `operations` that needs one that is missing becomes broken.
    pub(super) fn finish(mut self, operations: &mut [(Operation, Option<Fault>)]) -> Schemas {
        let mut schemas = Schemas::new();
        while let Some((name, schema, role)) = self.waiting.pop_front() {
            let union = (role == Role::Whole).then(|| self.with_subtypes(&name, schema));
            let converted = union
                .flatten()
                .unwrap_or_else(|| self.schema(schema, Context::root(schema, role)));
            schemas.insert(name, converted);
        }
        let anything = |name: &String| (name.clone(), Value::Object(Default::default()));
        schemas.extend(self.faults.keys().map(anything));
        graph::cut_loops(&mut schemas, &mut self.faults);
        graph::break_dependants(operations, &schemas, &self.faults);
        schemas
    }

    /// What the value of a `$ref` becomes.
    fn refer(&mut self, value: &'a Value, context: Context<'a>) -> Value {
        let reference = value.as_str().unwrap_or_default();
        match target(self.resolver, reference) {
            Ok(target) => {
                let role = self.role_of(target, context);
                self.share(target, names::hint(reference), role)
            }
            Err(fault) => {
                let name = self.stand_ins.entry(reference).or_insert_with(|| {
                    let name = self.names.unique(&names::hint(reference));
                    self.faults.insert(name.clone(), fault.at(value));
                    name
                });
                format!("{SHARED_SCHEMA_PREFIX}{name}").into()
            }
        }
    }

    fn role_of(&mut self, schema: &'a Value, context: Context<'a>) -> Role {
        if context.is_inherited && self.is_branch_of(schema, context.owner) {
            Role::Parent
        } else if context.role == Role::Whole {
            Role::Whole
        } else {
            compose::role_as_base(schema)
        }
    }

    fn is_branch_of(&mut self, union: &'a Value, schema: &'a Value) -> bool {
        let branches = self.branches.entry(Address::of(union)).or_insert_with(|| {
            let targets = compose::branches(union).filter_map(|b| referred_to(b, self.resolver));
            targets.map(Address::of).collect()
        });
        branches.contains(&Address::of(schema))
    }

    /// The `$ref` of `schema` in `role`, which is converted later unless it was shared before.
    fn share(&mut self, schema: &'a Value, hint: String, role: Role) -> Value {
        let name = self
            .shared
            .entry((Address::of(schema), role))
            .or_insert_with(|| {
                let name = match role {
                    Role::Whole => self.names.unique(&hint),
                    Role::Base | Role::Parent => self.names.unique(&(hint + ".base")),
                };
                self.waiting.push_back((name.clone(), schema, role));
                name
            });
        format!("{SHARED_SCHEMA_PREFIX}{name}").into()
    }
}

fn referred_to<'a>(schema: &Value, resolver: &Resolver<'a>) -> Option<&'a Value> {
    target(resolver, schema["$ref"].as_str()?).ok()
}

/// The schema that `reference` leads to, past those that are nothing but another `$ref`.
fn target<'a>(resolver: &Resolver<'a>, reference: &str) -> Result<&'a Value, Fault> {
    let mut target = resolver.target(reference)?;
    for _ in 0..MAX_HOPS {
        let alias = target.as_object().filter(|keywords| keywords.len() == 1);
        match alias.and_then(|alias| alias.get("$ref")?.as_str()) {
            Some(next) => target = resolver.target(next)?,
            None => break,
        }
    }
    Ok(target)
}

#[cfg(test)]
mod tests;
