//! Follows `$ref`.

use std::collections::HashMap;
use std::sync::OnceLock;

use indexmap::IndexMap;
use percent_encoding::percent_decode_str;
use serde_json::{Map, Value};

use super::fault::{Address, Fault};
use super::lenient;
use crate::spec::load::Spec;
use crate::vocabulary::field_path::at_pointer;

/// How many references may follow one another without anything between them.
pub(super) const MAX_HOPS: usize = 64;

pub(super) struct Resolver<'a> {
    pub(super) spec: &'a Spec,
    /// What JSON Schema can name other than by a pointer from the root. `None` if it is ambiguous.
    aliases: OnceLock<HashMap<String, Option<&'a Value>>>,
}

/// A mapping with its references followed. What stands beside a `$ref` overrides its target.
#[derive(Default)]
pub(super) struct Object<'a> {
    layers: Vec<&'a Map<String, Value>>,
    /// The last target, which holds no `$ref`.
    pub(super) target: Option<&'a Value>,
}

impl<'a> Resolver<'a> {
    pub(super) fn new(spec: &'a Spec) -> Self {
        Self {
            spec,
            aliases: OnceLock::new(),
        }
    }

    pub(super) fn target(&self, reference: &str) -> Result<&'a Value, Fault> {
        self.by_pointer(reference).or_else(|fault| {
            let aliases = self.aliases.get_or_init(|| aliases(self.spec));
            let alias = |name: &str| aliases.get(name).copied().flatten();
            let within_id = || {
                let (id, fragment) = reference.split_once('#')?;
                at(alias(id)?, fragment)
            };
            alias(reference).or_else(within_id).ok_or(fault)
        })
    }

    fn by_pointer(&self, reference: &str) -> Result<&'a Value, Fault> {
        let dangling = || Fault::new(format!("`$ref: {reference}` points at nothing"));
        let (file, fragment) = reference.split_once('#').ok_or_else(dangling)?;
        let document = match self.spec.others.get(file) {
            Some(Ok(document)) => document,
            Some(Err(reason)) => {
                return Err(Fault {
                    is_unreadable: true,
                    ..Fault::new(reason)
                });
            }
            None if file.is_empty() => &self.spec.root,
            None => return Err(dangling()),
        };
        at(document, fragment).ok_or_else(dangling)
    }

    /// The mapping that `value` is or refers to.
    pub(super) fn follow(&self, mut value: &'a Value) -> Result<Object<'a>, Fault> {
        let mut layers = Vec::new();
        while layers.len() <= MAX_HOPS {
            let Value::Object(layer) = value else {
                return Err(Fault::new("it is not a mapping").at(value));
            };
            layers.push(layer);
            let Some(member @ Value::String(reference)) = layer.get("$ref") else {
                let target = Some(value);
                return Ok(Object { layers, target });
            };
            value = self.target(reference).map_err(|fault| fault.at(member))?;
        }
        let cause =
            format!("its `$ref` goes round in a circle, or through more than {MAX_HOPS} others");
        Err(Fault::new(cause).at(value))
    }

    /// The members of a mapping that may be absent.
    pub(super) fn members(&self, value: &'a Value) -> Result<IndexMap<&'a str, &'a Value>, Fault> {
        match value {
            Value::Null => Ok(IndexMap::new()),
            _ => self.follow(value).map(|object| object.members()),
        }
    }

    /// The items of a list that may be absent, or kept elsewhere as a whole.
    pub(super) fn items(&self, value: &'a Value) -> &'a [Value] {
        let target = value["$ref"]
            .as_str()
            .and_then(|reference| self.target(reference).ok());
        lenient::list(target.filter(|target| target.is_array()).unwrap_or(value))
    }
}

fn at<'a>(document: &'a Value, fragment: &str) -> Option<&'a Value> {
    let decoded = percent_decode_str(fragment).decode_utf8_lossy();
    at_pointer(document, &decoded).or_else(|| at_pointer(document, fragment))
}

/// Indexes `$id` and `$anchor`, and `$defs` as if they stood at the root: tools that paste a JSON
/// Schema into a spec leave its references as they were.
fn aliases(spec: &Spec) -> HashMap<String, Option<&Value>> {
    let mut waiting: Vec<_> = spec.documents().collect();
    let mut aliases = HashMap::new();
    let mut add = |alias: String, value| {
        let known: &mut Option<&Value> = aliases.entry(alias).or_insert(Some(value));
        known.take_if(|known| *known != value);
    };
    while let Some((file, value)) = waiting.pop() {
        waiting.extend(
            value
                .as_array()
                .into_iter()
                .flatten()
                .map(|item| (file, item)),
        );
        for (key, member) in lenient::members(value) {
            match (key, member) {
                ("$id", Value::String(id)) => add(id.trim_end_matches('#').to_owned(), value),
                ("$anchor" | "$dynamicAnchor", Value::String(anchor)) => {
                    add(format!("{file}#{anchor}"), value);
                }
                ("$defs" | "definitions", _) => lenient::members(member)
                    .for_each(|(name, schema)| add(format!("{file}#/{key}/{name}"), schema)),
                _ => {}
            }
            waiting.push((file, member));
        }
    }
    aliases
}

impl<'a> Object<'a> {
    /// Null if it is absent.
    pub(super) fn get(&self, key: &str) -> &'a Value {
        let found = self.layers.iter().find_map(|layer| layer.get(key));
        found.unwrap_or(&Value::Null)
    }

    pub(super) fn fault(&self, cause: impl Into<String>) -> Fault {
        let at = self.target.map(Address::of);
        Fault {
            at,
            ..Fault::new(cause)
        }
    }

    pub(super) fn has(&self, key: &str) -> bool {
        !self.get(key).is_null()
    }

    pub(super) fn members(&self) -> IndexMap<&'a str, &'a Value> {
        let members = self.layers.iter().rev().copied().flatten();
        let members = members.filter(|(key, _)| *key != "$ref");
        members.map(|(key, value)| (key.as_str(), value)).collect()
    }

    /// Text that is not blank.
    pub(super) fn text(&self, key: &str) -> Option<String> {
        lenient::text(self.get(key)).filter(|text| !text.trim().is_empty())
    }

    pub(super) fn prose(&self, key: &str) -> String {
        self.text(key).unwrap_or_default()
    }

    pub(super) fn flag(&self, key: &str) -> Option<bool> {
        lenient::flag(self.get(key))
    }

    pub(super) fn says(&self, key: &str) -> bool {
        self.flag(key) == Some(true)
    }

    pub(super) fn list(&self, key: &str) -> &'a [Value] {
        lenient::list(self.get(key))
    }
}
