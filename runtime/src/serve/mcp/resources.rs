//! Resources: the read tools that the annotations publish, and a page on each group.

use std::sync::Arc;

use percent_encoding::{NON_ALPHANUMERIC, percent_decode_str, utf8_percent_encode};
use rmcp::ErrorData;
use rmcp::model::{self, CacheScope, ReadResourceResult, ResourceContents, ResourceTemplate};
use serde_json::Value;

use super::{LIST_LIFETIME_MS, tools};
use crate::caller::Caller;
use crate::contract::Resource;
use crate::declaration::{Declaration, Group};
use crate::outcome::{Arguments, ErrorCode};
use crate::pipeline::Origin;
use crate::pipeline::engine::Engine;
use crate::validation::required_arguments;
use crate::vocabulary::{markdown, template};
use crate::wording::headline;

const JSON: &str = "application/json";
const MARKDOWN: &str = "text/markdown";
/// A group with more tools than this gets one line for each.
const MAX_DETAILED_TOOLS: usize = 25;

pub(super) fn list(engine: &Engine, caller: &Caller) -> Vec<model::Resource> {
    let fixed = published(engine, caller).filter(|resource| !is_template(resource));
    let fixed = fixed.map(|resource| {
        model::Resource::new(&resource.uri, &resource.name)
            .with_description(&resource.description)
            .with_mime_type(JSON)
    });
    let groups = engine.registry.groups();
    let pages = groups.filter(|group| open_tools(engine, caller, group).next().is_some());
    let pages = pages.map(|group| {
        model::Resource::new(page_uri(group), format!("{}-tools", group.name))
            .with_description(format!("The tools of the group {}", group.name))
            .with_mime_type(MARKDOWN)
    });
    fixed.chain(pages).collect()
}

pub(super) fn templates(engine: &Engine, caller: &Caller) -> Vec<ResourceTemplate> {
    let templates = published(engine, caller).filter(|resource| is_template(resource));
    let listed = |resource: &Resource| {
        ResourceTemplate::new(&resource.uri, &resource.name)
            .with_description(&resource.description)
            .with_mime_type(JSON)
    };
    templates.map(listed).collect()
}

pub(super) async fn read(
    engine: &Arc<Engine>,
    uri: &str,
    origin: Origin,
) -> Result<ReadResourceResult, ErrorData> {
    if let Some(group) = engine
        .registry
        .groups()
        .find(|group| page_uri(group) == uri)
    {
        let page = ResourceContents::text(page(engine, &origin.caller, group), uri);
        let result = ReadResourceResult::new(vec![page.with_mime_type(MARKDOWN)]);
        return Ok(result
            .with_ttl_ms(LIST_LIFETIME_MS)
            .with_cache_scope(CacheScope::Private));
    }
    let (resource, arguments) = matching(engine, uri).ok_or_else(|| {
        ErrorData::resource_not_found(
            "There is no such resource.",
            Some(serde_json::json!({"uri": uri})),
        )
    })?;
    let answer = engine.call(&resource.tool, arguments, origin).await?;
    let envelope = Value::Object(answer.envelope);
    if let Some(code) = answer.error_code {
        return Err(refusal(code, envelope));
    }
    let text = ResourceContents::text(envelope.to_string(), uri).with_mime_type(JSON);
    let blob = answer.media.map(|media| tools::blob(media, uri));
    Ok(ReadResourceResult::new(
        [text].into_iter().chain(blob).collect(),
    ))
}

/// The resource that a URI names, with its arguments. `desk://open` wins over `desk://{id}`.
pub(super) fn matching<'a>(engine: &'a Engine, uri: &str) -> Option<(&'a Resource, Arguments)> {
    let resources = engine.catalog.service.resources.iter();
    resources
        .filter_map(|resource| Some((resource, arguments_in(uri, &resource.uri)?)))
        .min_by_key(|(_, arguments)| arguments.len())
}

fn refusal(code: ErrorCode, envelope: Value) -> ErrorData {
    let message = envelope["message"].as_str().unwrap_or_default().to_owned();
    match code {
        ErrorCode::NotFound => ErrorData::resource_not_found(message, Some(envelope)),
        ErrorCode::InvalidArguments => ErrorData::invalid_params(message, Some(envelope)),
        _ => ErrorData::internal_error(message, Some(envelope)),
    }
}

fn published<'a>(engine: &'a Engine, caller: &Caller) -> impl Iterator<Item = &'a Resource> {
    let registry = &engine.registry;
    let is_open = move |resource: &&Resource| {
        let tool = registry.offered(&resource.tool, caller);
        tool.is_ok_and(|tool| registry.is_open_to(caller, &tool.declaration))
    };
    engine.catalog.service.resources.iter().filter(is_open)
}

fn is_template(resource: &Resource) -> bool {
    template::split(&resource.uri).is_some()
}

/// The values that a URI gives a template's placeholders. None of them spans a delimiter.
fn arguments_in(uri: &str, mut pattern: &str) -> Option<Arguments> {
    let mut rest = uri;
    let mut arguments = Arguments::new();
    while let Some((before, name, after)) = template::split(pattern) {
        rest = rest.strip_prefix(before)?;
        pattern = after;
        let literal = template::split(after).map_or(after, |(literal, ..)| literal);
        let segment = rest.find(['/', '?', '#', '&']).unwrap_or(rest.len());
        let mut ends = (1..=segment).rev();
        let end = ends.find(|&end| {
            rest.get(end..)
                .is_some_and(|after| after.starts_with(literal))
        })?;
        let (value, after) = rest.split_at(end);
        arguments.insert(
            name.to_owned(),
            percent_decode_str(value).decode_utf8().ok()?.into(),
        );
        rest = after;
    }
    (rest == pattern).then_some(arguments)
}

fn page_uri(group: &Group) -> String {
    const UNSAFE: &percent_encoding::AsciiSet = &NON_ALPHANUMERIC.remove(b'_').remove(b'-');
    format!("docs://groups/{}", utf8_percent_encode(group.name, UNSAFE))
}

fn open_tools(
    engine: &Engine,
    caller: &Caller,
    group: &'static Group,
) -> impl Iterator<Item = &'static Declaration> {
    let tools = engine.registry.switched_on_in(group);
    tools.filter(|tool| engine.registry.is_open_to(caller, tool))
}

fn page(engine: &Engine, caller: &Caller, group: &'static Group) -> String {
    let tools: Vec<_> = open_tools(engine, caller, group).collect();
    let mut page = format!("# {}\n\n", markdown::escape(group.name));
    if !group.description.is_empty() {
        page += &format!("{}\n\n", markdown::escape(group.description));
    }
    let detailed = tools.len() <= MAX_DETAILED_TOOLS;
    for tool in tools {
        let description = if detailed {
            tool.description
        } else {
            headline(tool.description)
        };
        page += &format!(
            "- `{}` ({}): {}\n",
            tool.name,
            tool.access.as_str(),
            markdown::escape(description)
        );
        if detailed && let Some(arguments) = argument_names(engine, tool) {
            page += &format!("  Arguments: {arguments}\n");
        }
    }
    page
}

fn argument_names(engine: &Engine, tool: &Declaration) -> Option<String> {
    let entry = engine.registry.entry(tool.name).ok()?;
    let schema = &entry.definition.full_schema;
    let names = schema.get("properties")?.as_object()?.keys().map(|name| {
        let is_required = required_arguments(&entry.definition).any(|other| other == name);
        format!("`{name}`{}", if is_required { " (required)" } else { "" })
    });
    Some(names.collect::<Vec<_>>().join(", ")).filter(|names| !names.is_empty())
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    #[test]
    fn a_uri_fills_its_template_or_does_not_match() {
        for (uri, template, expected) in [
            ("desk://open", "desk://open", json!({})),
            ("desk://t/a%2Fb", "desk://t/{id}", json!({"id": "a/b"})),
            (
                "desk://a/b.c.json",
                "desk://{x}/{y}.json",
                json!({"x": "a", "y": "b.c"}),
            ),
            ("desk://t?q=é", "desk://t?q={q}", json!({"q": "é"})),
            ("desk://t/7/notes", "desk://t/{id}", Value::Null),
            ("desk://t/", "desk://t/{id}", Value::Null),
            ("desk://opener", "desk://open", Value::Null),
        ] {
            assert_eq!(json!(arguments_in(uri, template)), expected, "{uri}");
        }
    }
}
