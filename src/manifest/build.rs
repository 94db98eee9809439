//! Draws up the record of a plan.

use std::collections::{BTreeMap, BTreeSet};

use indexmap::IndexMap;
use rayon::prelude::*;
use serde::Serialize;
use serde_json::{Map, Value};

use super::{FORMAT, Manifest, Reply, ToolRecord};
use crate::contract::{Definition, FieldPath, Request, SummaryField};
use crate::digest::digest;
use crate::http::JSON;
use crate::plan::{FieldType, Listed, Plan, Skipped, Tool};
use crate::spec::model::{Api, Schemas};
use crate::spec::schema;

const DIGEST_LENGTH: usize = 8;

impl Manifest {
    pub fn new(api: &Api, plan: &Plan) -> Self {
        let tools = plan.tools.par_iter();
        let tools: BTreeMap<_, _> = tools
            .map(|tool| (tool.name.clone(), record(api, tool)))
            .collect();
        let id_by_route = |it: &Skipped| Some((it.route(), it.operation_id.clone()?));
        let left_out = plan.skipped.iter();
        Self {
            format: FORMAT,
            generator: env!("CARGO_PKG_VERSION").to_owned(),
            name: plan.name.clone(),
            api_version: plan.version.clone(),
            annotated: plan.annotated,
            server: plan.service.clone(),
            searched: Some(Listed::of(plan).searched),
            left_out: left_out
                .map(|skipped| (skipped.route(), skipped.reason.clone()))
                .collect(),
            left_out_ids: plan.skipped.iter().filter_map(id_by_route).collect(),
            schemas: plan.schemas.clone(),
            replies: named_replies(&tools, &api.schemas),
            tools,
        }
    }
}

fn record(api: &Api, tool: &Tool) -> ToolRecord {
    let Definition {
        full_schema,
        input_schema,
        request,
        policy,
        shape,
        ..
    } = &tool.definition;
    // Each member is named, so that a new one cannot go unrecorded.
    let Request {
        method: _,
        path: _,
        fixed_query: _,
        default_headers: _,
        server,
        parameters,
        body,
        bound,
        reserved,
        accept,
        security,
    } = request;
    let required = full_schema.get("required").and_then(Value::as_array);
    let required = required.into_iter().flatten().filter_map(Value::as_str);
    let arguments = full_schema.get("properties").and_then(Value::as_object);
    let summary = shape.summary.as_ref();
    let dotted = |paths: &[FieldPath]| paths.iter().map(|path| path.join(".")).collect();
    ToolRecord {
        route: tool.route(),
        access: tool.access,
        group: tool.group.clone(),
        policy: policy.clone(),
        server: server.clone(),
        credentials: security.clone(),
        bound: bound
            .iter()
            .map(|(name, bound)| (name.clone(), bound.source.clone()))
            .collect(),
        restricted: tool.restricted.clone(),
        reserved: reserved.clone(),
        arguments: arguments.cloned().unwrap_or_default(),
        required: required.map(str::to_owned).collect(),
        conditions: conditions(full_schema),
        summary: summary.map(|fields| summary_types(fields, tool.summary.as_ref())),
        reply: summary.is_none().then(|| reply(api, tool)).flatten(),
        redact: dotted(&shape.redact),
        reveal: dotted(&shape.reveal),
        omit: dotted(&shape.omit),
        segments: tool.segments().map(str::to_owned).collect(),
        merges: tool.merges(),
        max_items: shape.max_items,
        pinned: tool.pinned,
        settings: settings(&tool.definition),
        encoding: digest_of(&(parameters, body, accept)),
        wording: digest_of(&(&tool.description, &tool.keywords, input_schema, summary)),
    }
}

fn conditions(full_schema: &Map<String, Value>) -> Value {
    let is_recorded = |keyword| ["type", "properties", "required"].contains(&keyword);
    let others = full_schema
        .iter()
        .filter(|(it, _)| !is_recorded(it.as_str()));
    let others = Map::from_iter(others.map(|(keyword, value)| (keyword.clone(), value.clone())));
    if others.is_empty() {
        Value::Null
    } else {
        others.into()
    }
}

/// Taken from the contract as it is, so that nothing new in it can go unreported.
fn settings(definition: &Definition) -> Map<String, Value> {
    let mut settings = super::members(&definition.shape);
    for recorded in ["summary", "redact", "reveal", "omit", "max_items"] {
        settings.shift_remove(recorded);
    }
    let paging = super::members(&definition.paging);
    let headers = super::members(&definition.request.default_headers);
    for (name, members) in [("paging", paging), ("default_headers", headers)] {
        settings.extend((!members.is_empty()).then(|| (name.to_owned(), members.into())));
    }
    let media_type = definition.request.body.as_ref().map(|it| &it.media_type);
    let media_type = media_type.filter(|it| *it != JSON);
    settings.extend(media_type.map(|it| ("media_type".to_owned(), it.as_str().into())));
    settings
}

fn digest_of(value: &impl Serialize) -> String {
    let text = serde_json::to_string(value).unwrap_or_default();
    digest(&[&text], DIGEST_LENGTH)
}

fn summary_types(fields: &[SummaryField], root: Option<&FieldType>) -> IndexMap<String, String> {
    let describe = |field: &SummaryField| {
        let (last, parents) = field.path.split_last()?;
        let mut shown = parents
            .iter()
            .chain([field.rename.as_ref().unwrap_or(last)]);
        let kind = root.and_then(|root| shown.try_fold(root, |kind, name| member(kind, name)));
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
    let reply = api.signature(tool.operation)?.json_reply()?;
    let item = reply.get("items").unwrap_or(reply);
    match schema::name(item) {
        Some(name) => Some(Reply::Named(name.to_owned())),
        None => Some(field_names(item, &api.schemas))
            .filter(|fields| !fields.is_empty())
            .map(Reply::Fields),
    }
}

fn named_replies(
    tools: &BTreeMap<String, ToolRecord>,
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

/// Sorted, so that the record does not change with the spec's order.
fn field_names(reply: &Value, shared: &Schemas) -> Vec<String> {
    let mut names = schema::field_names(reply, shared);
    names.sort_unstable();
    names
}
