//! `describe_tool`: a tool as hosts would list it, or one of its arguments in full.

use std::iter::successors;

use serde::Deserialize;
use serde_json::{Map, Value, json};

use super::brief;
use crate::catalog::Catalog;
use crate::declaration::Declaration;
use crate::outcome::{Failure, Outcome, Success};
use crate::pipeline::Call;
use crate::registry::Entry;
use crate::vocabulary::field_path;
use crate::vocabulary::schema::{self, Schemas, View, walk};
use crate::wording::unknown;

/// No argument can have this name.
const EVERYTHING: &str = "*";
const MAX_SCHEMA_BYTES: usize = 8_000;
const MAX_SCHEMA_DEPTH: usize = 12;
/// In a recursive schema, a path could otherwise lead on for as long as an argument may be.
const MAX_PATH_LEN: usize = 1_000;
/// More subschemas than this cannot fit a result, so no walk visits more.
const MAX_NODES: usize = MAX_SCHEMA_BYTES;

#[derive(Deserialize)]
pub(super) struct Subject {
    name: String,
    /// A dotted path, which passes through arrays and unions.
    argument: Option<String>,
}

pub(super) fn describe(call: &Call, subject: &Subject) -> Outcome {
    let (engine, caller) = (&call.engine, &call.origin.caller);
    let tool = engine.registry.offered(&subject.name, caller)?;
    if !engine.registry.is_open_to(caller, &tool.declaration) {
        return Err(Failure::forbidden(
            "The user's access token does not cover that tool.",
        ));
    }
    match subject.argument.as_deref().unwrap_or_default() {
        "" => Ok(overview(&engine.catalog, &tool, true)),
        EVERYTHING => Ok(overview(&engine.catalog, &tool, false)),
        path => argument(&engine.catalog, &tool, path),
    }
}

fn overview(catalog: &Catalog, tool: &Entry, may_shorten: bool) -> Success {
    let Declaration { name, access, .. } = tool.declaration;
    let mut description = tool.declaration.description.to_owned();
    let mut schema = Value::Object(tool.definition.input_schema.clone());
    let notes = catalog
        .search_entry(&tool.declaration)
        .notes(&tool.definition);
    let shortened = may_shorten && brief::shorten(&mut description, &mut schema, notes.as_deref());
    let overview = Success::new(
        json!({"name": name, "access": access, "description": description, "inputSchema": schema}),
    );
    if shortened {
        overview.telling(&format!(
            "Shortened. `argument: {EVERYTHING}` has all text."
        ))
    } else {
        overview
    }
}

fn argument(catalog: &Catalog, tool: &Entry, path: &str) -> Outcome {
    let root = Value::Object(tool.definition.full_schema.clone());
    // A hand-written tool brings its own.
    let own = |name: &str| root["$defs"].get(name).cloned();
    let shared = |name: &str| own(name).or_else(|| catalog.shared_schema(name).ok());
    let shared = walk::reachable([&root], shared);
    let (schema, whole) = expand_to_fit(find(&root, path, &shared)?, &shared);
    let described = Success::new(json!({"argument": path, "schema": schema}));
    Ok(if whole {
        described
    } else {
        described.telling("Deeper parts are left out. Ask for one with a longer dotted `argument`.")
    })
}

fn find<'a>(mut schema: &'a Value, path: &str, shared: &'a Schemas) -> Result<&'a Value, Failure> {
    if path.len() > MAX_PATH_LEN {
        return Err(Failure::invalid_arguments(format!(
            "`argument` must be a path of at most {MAX_PATH_LEN} bytes."
        )));
    }
    let steps = field_path::parse(path);
    let mut rest = steps.as_slice();
    while let Some(step) = rest.first() {
        let properties = View::of_elements([schema], shared).properties();
        let ways = (properties.iter())
            .filter_map(|(name, said)| Some((*said.first()?, field_path::follow(rest, name)?)));
        // As in an edit, a way through several members wins over a name with dots.
        let has_members = |it| !View::of_elements([it], shared).properties().is_empty();
        let ways = ways.filter(|(member, deeper)| deeper.is_empty() || has_members(member));
        (schema, rest) = ways.max_by_key(|(_, deeper)| deeper.len()).ok_or_else(|| {
            let known = properties.keys().copied();
            Failure::invalid_arguments(unknown("argument", &step.name(), known))
        })?;
    }
    Ok(schema)
}

/// The deepest expansion that fits a result, and whether that is all of the schema.
fn expand_to_fit(schema: &Value, shared: &Schemas) -> (Value, bool) {
    let mut fitting = Value::Null;
    for depth in 0..=MAX_SCHEMA_DEPTH {
        let mut expansion = Expansion {
            shared,
            nodes: 0,
            cut: false,
        };
        let deeper = expansion.expand(schema, depth);
        if depth > 0 && deeper.to_string().len() > MAX_SCHEMA_BYTES {
            break;
        }
        if !expansion.cut {
            return (deeper, true);
        }
        fitting = deeper;
    }
    (fitting, false)
}

/// Writes shared schemas out in place of the references to them.
struct Expansion<'a> {
    shared: &'a Schemas,
    nodes: usize,
    cut: bool,
}

impl Expansion<'_> {
    fn expand(&mut self, schema: &Value, depth: usize) -> Value {
        self.nodes += 1;
        if !schema.is_object() || self.nodes > MAX_NODES {
            return schema.clone();
        }
        let target = |it: &&Value| self.shared.get(schema::name(it)?);
        let chain: Vec<_> = successors(Some(schema), target)
            .take(MAX_SCHEMA_DEPTH)
            .collect();
        let farthest_first = chain.into_iter().rev().filter_map(Value::as_object);
        let mut keywords: Map<_, _> = farthest_first.flat_map(Map::clone).collect();
        keywords.shift_remove("$ref");
        let Some(depth) = depth.checked_sub(1) else {
            let before = keywords.len();
            keywords.retain(|_, value| !value.is_object() && !value.is_array());
            self.cut |= keywords.len() < before;
            return Value::Object(keywords);
        };
        for (keyword, value) in &mut keywords {
            for child in walk::children_mut(keyword, value) {
                *child = self.expand(child, depth);
            }
        }
        Value::Object(keywords)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn describe(path: &str) -> Result<(Value, bool), Failure> {
        let children = json!({"type": "array", "items": {"$ref": "#/$defs/Node"}});
        let kind = json!({"type": "string", "enum": ["leaf", "branch"]});
        let node = json!({"properties": {"kind": kind, "children": children}});
        let shared = Schemas::from([("Node".to_owned(), node)]);
        let root = json!({"properties": {"tree": {"anyOf": [{"$ref": "#/$defs/Node"}]}}});
        Ok(expand_to_fit(find(&root, path, &shared)?, &shared))
    }

    #[test]
    fn a_path_passes_through_references_unions_and_arrays() {
        let kind = json!({"type": "string", "enum": ["leaf", "branch"]});
        assert_eq!(describe("tree.children.kind"), Ok((kind, true)));
        assert!(
            describe("tree.kinds")
                .unwrap_err()
                .message
                .contains("\"kind\"?")
        );
    }

    #[test]
    fn an_endless_path_is_refused() {
        let refusal = describe(&format!("tree{}", ".children".repeat(200))).unwrap_err();
        assert!(refusal.message.contains("at most 1000 bytes"), "{refusal}");
    }

    #[test]
    fn a_recursive_schema_is_cut_and_says_so() {
        let (schema, whole) = describe("tree").unwrap();
        assert!(!whole);
        assert!(!schema.to_string().contains("$ref"));
        assert_eq!(schema["anyOf"][0]["properties"]["kind"]["enum"][0], "leaf");
    }
}
