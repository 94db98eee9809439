//! From an `openapiv3::Operation` to the [`Operation`] that the planner reads.

use std::mem;

use indexmap::IndexMap;
use openapiv3::{self as v3, ParameterSchemaOrContent, PathStyle, QueryStyle, ReferenceOr};
use serde::Deserialize;
use serde_json::Value;

use super::upgrade::{ALLOW_RESERVED, LONG_RUNNING, MULTI_SEGMENT, STYLE};
use crate::contract::{Encoding, Place, Style};
use crate::http;
use crate::spec::model::{Body, Content, Field, Operation, Parameter, Reply, Signature};

/// In place of each schema it has that schema's index in the upgraded operation.
pub(super) fn operation(method: &str, path: &str, mut operation: v3::Operation) -> Operation {
    let parameters = operation.parameters.drain(..);
    let parameters = parameters.filter_map(ReferenceOr::into_item);
    let body = operation.request_body.take();
    let signature = Signature {
        path: None,
        parameters: parameters.map(parameter).collect(),
        body: body.and_then(ReferenceOr::into_item).map(|body| Body {
            description: body.description.unwrap_or_default(),
            required: body.required,
            content: content(body.content),
        }),
        replies: replies(mem::take(&mut operation.responses)),
        is_long_running: operation.extensions.get(LONG_RUNNING) == Some(&Value::Bool(true)),
        servers: operation.servers.drain(..).map(|it| it.url).collect(),
        security: operation.security.take().unwrap_or_default(),
    };
    described(method, path, operation, Ok(signature))
}

pub(super) fn described(
    method: &str,
    path: &str,
    operation: v3::Operation,
    signature: Result<Signature, String>,
) -> Operation {
    Operation {
        method: method.to_ascii_uppercase(),
        path: path.to_owned(),
        id: operation.operation_id,
        tags: operation.tags,
        summary: operation.summary.unwrap_or_default(),
        description: operation.description.unwrap_or_default(),
        deprecated: operation.deprecated,
        signature,
    }
}

fn index(schema: ReferenceOr<v3::Schema>) -> Option<Value> {
    let ReferenceOr::Reference { reference } = schema else {
        return None;
    };
    reference.parse().ok()
}

fn parameter(parameter: v3::Parameter) -> Parameter {
    let (place, style) = match &parameter {
        v3::Parameter::Query { style, .. } => (Place::Query, query_style(style)),
        v3::Parameter::Path { style, .. } => (Place::Path, path_style(style)),
        v3::Parameter::Header { .. } => (Place::Header, Style::Simple),
        v3::Parameter::Cookie { .. } => (Place::Cookie, Style::Form),
    };
    let data = parameter.parameter_data();
    let mut encoding = encoding(style, data.explode == Some(true), &data.extensions);
    let schema = match data.format {
        ParameterSchemaOrContent::Schema(schema) => Some(schema),
        ParameterSchemaOrContent::Content(content) => {
            if content.keys().any(|media_type| http::is_json(media_type)) {
                encoding.style = Style::Json;
            }
            content.into_values().find_map(|media| media.schema)
        }
    };
    Parameter {
        name: data.name,
        place,
        description: data.description.unwrap_or_default(),
        required: data.required,
        deprecated: data.deprecated == Some(true),
        encoding,
        schema: schema.and_then(index).unwrap_or_default(),
    }
}

fn content(content: v3::Content) -> Vec<Content> {
    let lower = |(media_type, media): (String, v3::MediaType)| Content {
        media_type,
        schema: media.schema.and_then(index),
        fields: media.encoding.into_iter().map(field).collect(),
    };
    content.into_iter().map(lower).collect()
}

fn replies(responses: v3::Responses) -> Vec<Reply> {
    let by_status = responses.responses.into_iter();
    let by_status = by_status.map(|(status, reply)| (status.to_string(), reply));
    let default = responses.default.map(|reply| ("default".to_owned(), reply));
    let lower = |(status, reply): (String, ReferenceOr<v3::Response>)| {
        let reply = reply.into_item()?;
        Some(Reply {
            status,
            headers: reply.headers.into_keys().collect(),
            content: content(reply.content),
        })
    };
    by_status.chain(default).filter_map(lower).collect()
}

fn field((name, field): (String, v3::Encoding)) -> (String, Field) {
    let style = field.style.as_ref().map(query_style);
    let field = Field {
        content_type: field.content_type,
        encoding: style.map(|style| encoding(style, field.explode, &field.extensions)),
    };
    (name, field)
}

fn encoding(style: Style, explode: bool, extensions: &IndexMap<String, Value>) -> Encoding {
    let stated = extensions.get(STYLE).map(Style::deserialize);
    let says = |key| extensions.get(key) == Some(&Value::Bool(true));
    Encoding {
        style: stated.and_then(Result::ok).unwrap_or(style),
        explode,
        allow_reserved: says(ALLOW_RESERVED) || says(MULTI_SEGMENT),
        keep_escapes: says(ALLOW_RESERVED),
        allow_empty: false,
    }
}

fn query_style(style: &QueryStyle) -> Style {
    match style {
        QueryStyle::Form => Style::Form,
        QueryStyle::SpaceDelimited => Style::SpaceDelimited,
        QueryStyle::PipeDelimited => Style::PipeDelimited,
        QueryStyle::DeepObject => Style::DeepObject,
    }
}

fn path_style(style: &PathStyle) -> Style {
    match style {
        PathStyle::Simple => Style::Simple,
        PathStyle::Label => Style::Label,
        PathStyle::Matrix => Style::Matrix,
    }
}
