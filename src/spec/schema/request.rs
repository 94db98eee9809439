//! The schemas that validate arguments.

use std::cell::OnceCell;

use indexmap::IndexMap;
use serde_json::{Map, Value, json};

use super::walk::{Holds, holds, reachable};
use super::{Argument, OWN_WORDS};
use super::{View, is_read_only};
use crate::spec::model::Schemas;

/// The schema that a tool's arguments must fit.
pub fn full(arguments: &[Argument<'_>], schemas: &Schemas) -> Map<String, Value> {
    let properties = arguments.iter().map(|a| for_request(a.schema, schemas));
    root(arguments, properties)
}

/// An object of `arguments`, with one of `properties` for each.
pub(super) fn root(
    arguments: &[Argument<'_>],
    properties: impl IntoIterator<Item = Value>,
) -> Map<String, Value> {
    let names = arguments.iter().map(|argument| argument.name.to_owned());
    let mut root = Map::new();
    root.insert("type".into(), "object".into());
    root.insert("properties".into(), names.zip(properties).collect());
    let required = arguments.iter().filter(|argument| argument.required);
    let required: Vec<_> = required.map(|argument| argument.name).collect();
    if !required.is_empty() {
        root.insert("required".into(), required.into());
    }
    root
}

/// Validates as a server would, if the schema compiles.
pub fn validator(schema: &Value, schemas: &Schemas) -> Result<jsonschema::Validator, String> {
    let mut root = json!({"allOf": [for_request(schema, schemas)]});
    root["$defs"] = json!(shared([&root], schemas));
    let options = jsonschema::draft202012::options().should_validate_formats(true);
    options.build(&root).map_err(|error| error.to_string())
}

/// The shared schemas that `roots` need, directly or not, each as [`for_request`] gives it.
pub fn shared<'a>(roots: impl IntoIterator<Item = &'a Value>, schemas: &Schemas) -> Schemas {
    reachable(roots, |name| Some(for_request(schemas.get(name)?, schemas)))
}

/// `schema` with only what validates a request: no prose, and nothing about read-only properties.
pub fn for_request(schema: &Value, schemas: &Schemas) -> Value {
    strip(schema, &Whole::new(schema), schemas)
}

/// The outermost schema of a value. One of its parts may require a property that another makes
/// read-only.
struct Whole<'a> {
    schema: &'a Value,
    properties: OnceCell<IndexMap<&'a str, Vec<&'a Value>>>,
}

impl<'a> Whole<'a> {
    fn new(schema: &'a Value) -> Self {
        let properties = OnceCell::new();
        Self { schema, properties }
    }

    fn property(&self, name: &str, schemas: &'a Schemas) -> impl Iterator<Item = &'a Value> {
        let all = || View::of([self.schema], schemas).properties();
        self.properties
            .get_or_init(all)
            .get(name)
            .into_iter()
            .flatten()
            .copied()
    }
}

fn strip<'a>(schema: &'a Value, whole: &Whole<'a>, schemas: &'a Schemas) -> Value {
    let Value::Object(keywords) = schema else {
        return schema.clone();
    };
    let mut stripped = Map::new();
    for (keyword, value) in keywords {
        let kept = match (keyword.as_str(), value) {
            ("description" | "default" | "deprecated" | "readOnly" | "writeOnly", _)
            | ("contentMediaType" | "contentEncoding" | OWN_WORDS, _) => None,
            ("required", Value::Array(names)) => writable(names, schema, whole, schemas),
            ("allOf" | "anyOf", Value::Array(parts)) => Some(
                parts
                    .iter()
                    .map(|part| strip(part, whole, schemas))
                    .collect(),
            ),
            _ => Some(strip_inner(keyword, value, schemas)),
        };
        stripped.extend(kept.map(|value| (keyword.clone(), value)));
    }
    Value::Object(stripped)
}

fn strip_inner(keyword: &str, value: &Value, schemas: &Schemas) -> Value {
    // A read-only property may be sent back as it was read, so it is let through unchecked.
    let property = |schema| match is_read_only([schema], schemas) {
        true => json!({}),
        false => for_request(schema, schemas),
    };
    match (holds(keyword), value) {
        (Some(Holds::One), _) => for_request(value, schemas),
        (Some(Holds::List), Value::Array(list)) => {
            list.iter().map(|item| for_request(item, schemas)).collect()
        }
        (Some(Holds::Named), Value::Object(named)) => named
            .iter()
            .map(|(name, schema)| (name, property(schema)))
            .collect(),
        _ => value.clone(),
    }
}

/// The `names` that are not read-only, if there are any.
fn writable<'a>(
    names: &[Value],
    owner: &'a Value,
    whole: &Whole<'a>,
    schemas: &'a Schemas,
) -> Option<Value> {
    let own = Whole::new(owner);
    let names = names.iter().filter_map(Value::as_str);
    let names: Vec<_> = names
        .filter(|name| {
            !is_read_only(
                own.property(name, schemas)
                    .chain(whole.property(name, schemas)),
                schemas,
            )
        })
        .collect();
    (!names.is_empty()).then(|| names.into())
}
