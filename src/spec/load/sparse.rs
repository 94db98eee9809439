//! Reads of a JSON spec only the shared schemas that its operations can reach.
//!
//! Webhooks, their schemas and shared examples can be half of a spec, and give no tools.

use std::collections::{HashMap, HashSet};

use rayon::prelude::*;
use serde_json::Value;

use super::json::{self, Timing};
use super::repeats::Repeats;
use crate::vocabulary::field_path::at_pointer;

const EXAMPLES: &str = "/components/examples";

/// Gives nothing if the text has a fault, which a reading of all of it can then explain.
pub(super) fn parse(text: &str) -> Option<Value> {
    let (mut root, deferred) = json::parse_some("", text, Repeats::InProse, timing).ok()?;
    let count = deferred.len();
    let mut unread: HashMap<_, _> = deferred.into_iter().collect();
    if unread.len() < count {
        return None;
    }
    // Nothing follows a reference to an example.
    unread.remove(EXAMPLES);
    let (mut needs, mut known) = (Needs::of(&root), HashSet::new());
    while needs.has_more() && !unread.is_empty() {
        let mut wanted = Vec::new();
        for reference in needs.references.drain() {
            let pointer = reference.strip_prefix('#').unwrap_or_default();
            match deferred_part(pointer) {
                Some(part) if part == EXAMPLES || known.contains(part) => {}
                Some(part) if unread.contains_key(part) && !part.contains('%') => {
                    wanted.extend(unread.remove_entry(part));
                    known.insert(part.to_owned());
                }
                None if timing(pointer) == Timing::Now && at_pointer(&root, pointer).is_some() => {}
                // It may name a schema by an `$id` or an `$anchor`, or from another file.
                _ => needs.all = true,
            }
        }
        if needs.all {
            wanted.extend(unread.drain());
        }
        let parts = wanted.into_par_iter().map(|(pointer, text)| {
            let value = json::parse("", text.get(), Repeats::InProse).ok()?;
            Some((pointer, Needs::of(&value), value))
        });
        for (pointer, its, value) in parts.collect::<Option<Vec<_>>>()? {
            needs.references.extend(its.references);
            needs.all |= its.all;
            *root.pointer_mut(&pointer)? = value;
        }
    }
    Some(root)
}

fn timing(pointer: &str) -> Timing {
    match pointer {
        "" | "/components" | "/components/schemas" | "/definitions" => Timing::Mixed,
        "/webhooks" | "/x-webhooks" | EXAMPLES => Timing::Later,
        _ => match pointer.rsplit_once('/') {
            Some(("/components/schemas" | "/definitions", _)) => Timing::Later,
            _ => Timing::Now,
        },
    }
}

/// The start of `pointer` that leads to a value which is passed over at first.
fn deferred_part(pointer: &str) -> Option<&str> {
    let starts = pointer
        .match_indices('/')
        .filter_map(|(end, _)| pointer.get(..end));
    (starts.chain([pointer])).find(|start| timing(start) == Timing::Later)
}

/// What else must be read for a value to make sense.
#[derive(Default)]
struct Needs {
    references: HashSet<String>,
    all: bool,
}

impl Needs {
    fn of(value: &Value) -> Self {
        let mut needs = Self::default();
        needs.add(value);
        needs
    }

    fn has_more(&self) -> bool {
        self.all || !self.references.is_empty()
    }

    fn add(&mut self, value: &Value) {
        match value {
            Value::Array(items) => items.iter().for_each(|item| self.add(item)),
            Value::Object(members) => {
                for (key, member) in members {
                    match (key.as_str(), member) {
                        ("$ref", Value::String(target)) if !self.references.contains(target) => {
                            self.references.insert(target.clone());
                        }
                        // Without branches, it stands for any schema that extends its own.
                        ("discriminator", _) => {
                            self.all |= value["oneOf"].get(0).or(value["anyOf"].get(0)).is_none();
                        }
                        _ => {}
                    }
                    self.add(member);
                }
            }
            _ => {}
        }
    }
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    fn spec(used: &Value) -> Value {
        json!({
            "paths": {"/a": {"get": {"schema": used}}},
            "webhooks": {"ping": {"$ref": "#/components/schemas/Ping"}},
            "components": {"schemas": {
                "Pet": {"items": {"$ref": "#/components/schemas/a~1b/items"}},
                "a/b": {"items": {"$ref": "#/components/schemas/Pet"}},
                "Ping": {"$id": "ping"},
                "Base": {"discriminator": {"propertyName": "kind"}},
            }},
        })
    }

    #[test]
    fn what_no_operation_reaches_stays_empty() {
        let mut expected = spec(&json!({"$ref": "#/components/schemas/Pet"}));
        let read = parse(&expected.to_string());
        for pointer in [
            "/webhooks",
            "/components/schemas/Ping",
            "/components/schemas/Base",
        ] {
            *expected.pointer_mut(pointer).unwrap() = json!({});
        }
        assert_eq!(read, Some(expected));
    }

    #[test]
    fn all_is_read_if_a_schema_may_be_reached_in_another_way() {
        for target in [
            "ping",
            "other.json#/components/schemas/Pet",
            "#/$defs/Ping",
            "#/components/schemas",
            "#/components/schemas/P%69ng",
            "#/components/schemas/Base",
        ] {
            let spec = spec(&json!({"$ref": target}));
            assert_eq!(parse(&spec.to_string()), Some(spec), "{target}");
        }
    }

    #[test]
    fn a_schema_that_is_given_twice_is_left_to_a_whole_reading() {
        assert_eq!(parse(r#"{"definitions": {"A": 1, "A": 2}}"#), None);
    }
}
