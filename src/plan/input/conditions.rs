//! The rules that tie a body's properties together, once each is an argument of its own.

use std::borrow::Cow;

use serde_json::{Map, Value, json};

use super::arguments::{Slot, Target};
use super::body::Chosen;
use crate::annotations::{Named, Param};
use crate::plan::MAX_DESCRIPTION_LEN;
use crate::spec::model::Schemas;
use crate::spec::schema;
use crate::text;

/// The most properties that one of an optional body makes required, but for the first.
const MAX_DEPENDENCIES: usize = 16;

impl Chosen<'_> {
    /// The rules that tie properties together, where the model gives each under its own name.
    pub(crate) fn conditions(
        &self,
        slots: &[Slot<'_>],
        params: &Named<Param>,
        schemas: &Schemas,
    ) -> Vec<Value> {
        let Some(declared) = self.declared().filter(|_| !self.is_whole) else {
            return Vec::new();
        };
        let given = slots
            .iter()
            .filter(|it| it.location == Target::Property && it.source.is_none());
        let is_file = |name| self.fields.get(name).is_some_and(|field| field.binary);
        // What a rule says of a replaced property is as wrong as its schema was.
        let is_replaced = |slot: &Slot<'_>| {
            let mut replacing = params.iter().filter(|(_, it)| it.replace_schema.is_some());
            replacing.any(|(key, _)| slot.answers_to(&key.value))
        };
        let plain = given
            .clone()
            .filter(|it| it.argument == it.name && !is_file(&it.name) && !is_replaced(it));
        let names = plain.map(|slot| slot.name.as_str()).collect();
        let conditions = schema::conditions(declared, &names, schemas);
        if self.body.required || conditions.is_empty() {
            return conditions;
        }
        let any_given: Vec<_> = given.map(|it| json!({"required": [it.argument]})).collect();
        vec![json!({"if": {"anyOf": any_given}, "then": {"allOf": conditions}})]
    }

    /// An optional body may be left out whole, so its required properties become required only
    /// beside another. Gives the `dependentRequired` that says so.
    pub(crate) fn relax(&self, slots: &mut [Slot<'_>], schemas: &Schemas) -> Map<String, Value> {
        let mut properties: Vec<_> = slots
            .iter_mut()
            .filter(|it| it.location == Target::Property)
            .collect();
        if self.body.required || properties.iter().any(|slot| slot.source.is_some()) {
            return Map::new();
        }
        let mut needed = Vec::new();
        let has_others = properties.len() > 1;
        for slot in properties.iter_mut().filter(|slot| slot.required) {
            slot.required = false;
            if has_others {
                let about = text::plain(slot.raw_description(schemas), MAX_DESCRIPTION_LEN);
                let about = text::sentence(&about);
                slot.description = Cow::Owned(format!("Required if a body is sent. {about}"));
                needed.push(slot.argument.clone());
            }
        }
        // Only the first lists them all, or a large body would give a quadratic schema.
        let Some(first) = needed.first() else {
            return Map::new();
        };
        let dependencies = properties.iter().map(|slot| {
            let max = if slot.argument == *first {
                needed.len()
            } else {
                MAX_DEPENDENCIES
            };
            let others = needed
                .iter()
                .take(max)
                .filter(|name| **name != slot.argument);
            (slot.argument.clone(), others.cloned().collect())
        });
        dependencies.collect()
    }
}
