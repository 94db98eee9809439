//! What only Swagger 2.0 has: bodies as parameters, and media types apart from their schemas.

use serde_json::{Map, Value, json};

use super::content::request_body;
use super::{Upgrader, parameter};
use crate::http::{self, FORM, JSON, MULTIPART};
use crate::spec::normalise::fault::Fault;
use crate::spec::normalise::lenient;
use crate::spec::normalise::resolve::Object;
use crate::spec::normalise::schemas::{Converter, Source};

/// Whether a parameter describes the body, or a field of it.
pub(super) fn is_payload(parameter: &Object<'_>) -> bool {
    matches!(parameter::location(parameter).as_str(), "body" | "formdata")
}

pub(super) fn is_list(parameter: &Object<'_>) -> bool {
    parameter.get("type") == "array" && !parameter.has("schema")
}

/// Leaves out lists of lists, as no style has a second separator.
pub(super) fn sendable(mut parameters: Vec<Object<'_>>) -> Result<Vec<Object<'_>>, Fault> {
    let is_nested = |it: &Object<'_>| {
        is_list(it) && it.get("items")["type"] == "array" && parameter::location(it) != "body"
    };
    let is_needed = |it: &Object<'_>| it.says("required") || parameter::location(it) == "path";
    if let Some(needed) = parameters.iter().find(|it| is_nested(it) && is_needed(it)) {
        let name = needed.prose("name");
        let cause = format!("the parameter `{name}` is a list of lists, which is not supported");
        return Err(needed.fault(cause));
    }
    parameters.retain(|it| !is_nested(it));
    Ok(parameters)
}

impl<'a> Upgrader<'a> {
    /// `schema` under each of `consumes` or `produces`, or as JSON if none is listed.
    pub(super) fn swagger_content(
        &mut self,
        schema: Option<&'a Value>,
        media_types: &Value,
    ) -> Map<String, Value> {
        let mut listed = lenient::texts(media_types);
        listed.extend(listed.is_empty().then(|| JSON.to_owned()));
        let mut media =
            || json!({"schema": schema.map(|schema| self.set_aside(Source::Schema(schema)))});
        listed.into_iter().map(|it| (it, media())).collect()
    }

    /// Null if there is no `payload`.
    pub(super) fn swagger_body(
        &mut self,
        payload: &[Object<'a>],
        consumes: &Value,
    ) -> Result<Value, Fault> {
        let is_body = |it: &&Object<'_>| parameter::location(it) == "body";
        let (bodies, fields): (Vec<_>, Vec<_>) = payload.iter().partition(is_body);
        let listed = lenient::texts(consumes);
        let takes = |wanted| listed.iter().any(|it| http::essence(it) == wanted);
        match bodies.first() {
            None if fields.is_empty() => Ok(Value::Null),
            Some(body) if fields.is_empty() => {
                let schema = Some(body.get("schema")).filter(|schema| !schema.is_null());
                let content = self.swagger_content(schema.or(body.target), consumes);
                Ok(request_body(body, content))
            }
            Some(body) if !(takes(FORM) || takes(MULTIPART)) || body.says("required") => {
                Err(body
                    .fault("it has both a body and form fields, and a request cannot carry both"))
            }
            _ => Ok(self.form(&fields, takes(MULTIPART) && !takes(FORM))),
        }
    }

    fn form(&mut self, fields: &[&Object<'a>], mut is_multipart: bool) -> Value {
        let (mut properties, mut encodings, mut required) = (Vec::new(), Map::new(), Vec::new());
        for field in fields {
            let Some((name, keywords)) = field.text("name").zip(field.target) else {
                continue;
            };
            let schema = keywords.get("schema").unwrap_or(keywords);
            let plain = Converter::new(self.resolver).convert(schema);
            let is_file = plain["format"] == "binary" || plain["items"]["format"] == "binary";
            let encoding = parameter::field(field);
            if !is_file && encoding != json!({"contentType": null}) {
                encodings.insert(name.clone(), encoding);
            }
            is_multipart |= is_file;
            required.extend(field.says("required").then(|| name.clone()));
            properties.push((name, schema));
        }
        let media_type = if is_multipart { MULTIPART } else { FORM };
        let is_required = !required.is_empty();
        let schema = self.set_aside(Source::Form {
            properties,
            required,
        });
        json!({"required": is_required, "content": {media_type: {"schema": schema, "encoding": encodings}}})
    }
}
