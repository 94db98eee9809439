//! Draws up the record of a plan.

use std::collections::{BTreeMap, BTreeSet};

use indexmap::IndexMap;
use rayon::prelude::*;
use serde::Serialize;
use serde_json::{Map, Value};

use super::view::{alternatives, reference};
use super::{Entry, FORMAT, Record, Reply, digest};
use crate::api::{Api, Schemas};
use crate::contract::{Definition, FieldPath, SummaryField};
use crate::plan::{FieldType, Plan, Skipped, Tool};

const DIGEST_LENGTH: usize = 8;

/// The keywords that say nothing about which values fit.
const PROSE: [&str; 8] = [
    "$comment",
    "default",
    "deprecated",
    "description",
    "example",
    "examples",
    "externalDocs",
    "title",
];

impl Record {
    pub fn new(api: &Api, plan: &Plan) -> Self {
        let tools = plan.tools.par_iter();
        let tools: BTreeMap<_, _> = tools
            .map(|tool| (tool.name.clone(), entry(api, tool)))
            .collect();
        let id_by_route = |it: &Skipped| Some((it.route(), it.operation_id.clone()?));
        let left_out = plan.skipped.iter();
        let schemas = plan.schemas.par_iter();
        Self {
            format: FORMAT,
            generator: env!("CARGO_PKG_VERSION").to_owned(),
            name: plan.name.clone(),
            api_version: plan.version.clone(),
            annotated: plan.annotated,
            server: plan.service.clone(),
            left_out: left_out
                .map(|skipped| (skipped.route(), skipped.reason.to_string()))
                .collect(),
            left_out_ids: plan.skipped.iter().filter_map(id_by_route).collect(),
            schemas: schemas
                .map(|(name, schema)| (name.clone(), without_prose(schema)))
                .collect(),
            replies: named_replies(&tools, &api.schemas),
            tools,
        }
    }
}

fn entry(api: &Api, tool: &Tool) -> Entry {
    let Definition {
        full_schema,
        input_schema,
        request,
        policy,
        shape,
        ..
    } = &tool.definition;
    let required = full_schema.get("required").and_then(Value::as_array);
    let required = required.into_iter().flatten().filter_map(Value::as_str);
    let arguments = full_schema.get("properties").and_then(Value::as_object);
    let bound = request.bound.iter();
    let summary = shape.summary.as_ref();
    let dotted = |paths: &[FieldPath]| paths.iter().map(|path| path.join(".")).collect();
    Entry {
        route: tool.route(),
        access: tool.access,
        group: tool.group.clone(),
        policy: policy.clone(),
        server: request.server.clone(),
        credentials: request.security.clone(),
        bound: bound
            .map(|(name, bound)| (name.clone(), bound.source.clone()))
            .collect(),
        restricted: BTreeSet::new(),
        arguments: arguments.map(each_without_prose).unwrap_or_default(),
        required: required.map(str::to_owned).collect(),
        summary: summary.map(|fields| summary_types(fields, tool.summary.as_ref())),
        reply: summary.is_none().then(|| reply(api, tool)).flatten(),
        redact: dotted(&shape.redact),
        reveal: dotted(&shape.reveal),
        max_items: shape.max_items,
        pinned: tool.pinned,
        encoding: digest_of(&(&request.parameters, &request.body, &request.accept)),
        wording: digest_of(&(&tool.description, &tool.keywords, input_schema, summary)),
    }
}

fn digest_of(value: &impl Serialize) -> String {
    let text = serde_json::to_string(value).unwrap_or_default();
    digest(&[&text], DIGEST_LENGTH)
}

fn without_prose(schema: &Value) -> Value {
    let strip = |(keyword, value): (&String, &Value)| {
        let value = match (keyword.as_str(), value) {
            ("const" | "enum" | "dependentRequired", _) => value.clone(),
            ("properties" | "patternProperties" | "dependentSchemas", Value::Object(schemas)) => {
                each_without_prose(schemas).into()
            }
            _ => without_prose(value),
        };
        (keyword.clone(), value)
    };
    match schema {
        Value::Object(keywords) => {
            let keywords = keywords.iter();
            let rules = keywords.filter(|(keyword, _)| !PROSE.contains(&keyword.as_str()));
            rules.map(strip).collect()
        }
        Value::Array(schemas) => schemas.iter().map(without_prose).collect(),
        other => other.clone(),
    }
}

fn each_without_prose(schemas: &Map<String, Value>) -> Map<String, Value> {
    let schemas = schemas.iter();
    let stripped = schemas.map(|(name, schema)| (name.clone(), without_prose(schema)));
    stripped.collect()
}

fn summary_types(fields: &[SummaryField], root: Option<&FieldType>) -> IndexMap<String, String> {
    let describe = |field: &SummaryField| {
        let (last, parents) = field.path.split_last()?;
        let shown = parents
            .iter()
            .chain([field.rename.as_ref().unwrap_or(last)]);
        let kind = root.and_then(|root| {
            shown
                .into_iter()
                .try_fold(root, |kind, name| member(kind, name))
        });
        let kind = kind.map_or_else(|| "any".to_owned(), type_name);
        let text = match &field.rename {
            Some(rename) => format!("{kind} as {rename}"),
            None => kind,
        };
        Some((field.path.join("."), text))
    };
    fields.iter().filter_map(describe).collect()
}

fn member<'a>(kind: &'a FieldType, name: &str) -> Option<&'a FieldType> {
    match kind {
        FieldType::List(item) => member(item, name),
        FieldType::Object(fields) => Some(&fields.iter().find(|field| field.name == name)?.kind),
        _ => None,
    }
}

fn type_name(kind: &FieldType) -> String {
    let name = match kind {
        FieldType::String => "string",
        FieldType::Integer => "integer",
        FieldType::Number => "number",
        FieldType::Boolean => "boolean",
        FieldType::Object(_) => "object",
        FieldType::Json => "any",
        FieldType::List(item) => return format!("list of {}", type_name(item)),
    };
    name.to_owned()
}

fn reply(api: &Api, tool: &Tool) -> Option<Reply> {
    let signature = api
        .operations
        .get(tool.operation)?
        .signature
        .as_ref()
        .ok()?;
    let contents = signature.successes().flat_map(|reply| &reply.content);
    let mut json = contents.filter(|content| content.is_json());
    let schema = json.find_map(|content| content.schema.as_ref())?;
    let schema = schema.get("items").unwrap_or(schema);
    match reference(schema) {
        Some(name) => Some(Reply::Named(name.to_owned())),
        None => Some(field_names(schema, &api.schemas))
            .filter(|fields| !fields.is_empty())
            .map(Reply::Fields),
    }
}

fn named_replies(
    tools: &BTreeMap<String, Entry>,
    shared: &Schemas,
) -> BTreeMap<String, Vec<String>> {
    let named = tools.values().filter_map(|entry| match &entry.reply {
        Some(Reply::Named(name)) => Some(name),
        _ => None,
    });
    let named: BTreeSet<&String> = named.collect();
    let describe = |name: &String| Some((name.clone(), field_names(shared.get(name)?, shared)));
    named.into_par_iter().filter_map(describe).collect()
}

/// The fields that any alternative of `schema`, or of its items, may have.
fn field_names(schema: &Value, shared: &Schemas) -> Vec<String> {
    let views = alternatives(&[schema], shared);
    let items = views.iter().filter_map(|view| view.keyword("items"));
    let items: Vec<_> = items
        .flat_map(|item| alternatives(&[item], shared))
        .collect();
    let properties = views.iter().chain(&items).map(|view| &view.properties);
    let names: BTreeSet<&str> = properties.flat_map(IndexMap::keys).copied().collect();
    names.into_iter().map(str::to_owned).collect()
}
