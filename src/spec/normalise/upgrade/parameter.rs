//! Parameters in the path, query, headers and cookies.

use serde_json::{Value, json};

use super::{ALLOW_RESERVED, MULTI_SEGMENT, STYLE, Upgrader, if_true, stated, swagger};
use crate::contract::Style;
use crate::http::{self, FORM};
use crate::spec::normalise::fault::Fault;
use crate::spec::normalise::lenient;
use crate::spec::normalise::resolve::Object;
use crate::spec::normalise::schemas::Source;

/// The value of `in`, in lower case.
pub(super) fn location(parameter: &Object<'_>) -> String {
    parameter.prose("in").trim().to_ascii_lowercase()
}

pub(super) fn fault(parameter: &Object<'_>, cause: String) -> Fault {
    let name = parameter.prose("name");
    let fault = parameter.fault(cause);
    fault.within(format_args!("the parameter `{name}`"))
}

impl<'a> Upgrader<'a> {
    pub(super) fn parameter(&mut self, parameter: &Object<'a>) -> Result<Value, Fault> {
        let name = parameter.text("name");
        let name = name.ok_or_else(|| parameter.fault("a parameter has no name"))?;
        let location = location(parameter);
        let content = lenient::members(parameter.get("content")).next();
        let [style, explode, own_style, reserved, segments] = spelling(parameter, &location);
        let mut upgraded = stated([
            style,
            explode,
            own_style,
            reserved,
            segments,
            ("name", name.into()),
            ("in", location.as_str().into()),
            ("description", parameter.text("description").into()),
            ("required", if_true(parameter.says("required"))),
            ("deprecated", if_true(parameter.says("deprecated"))),
        ]);
        if location == "querystring" {
            if let Some((other, _)) = content.filter(|(it, _)| http::essence(it) != FORM) {
                let cause = format!("a whole query in {other} is not supported");
                return Err(fault(parameter, cause));
            }
            upgraded["in"] = "query".into();
            upgraded[STYLE] = json!(Style::WholeQuery);
        }
        let schema = match content {
            Some((_, media)) => self.resolver.follow(media).ok().map(|it| it.get("schema")),
            None if parameter.has("schema") => Some(parameter.get("schema")),
            // Swagger writes the schema's keywords into the parameter itself.
            None => (parameter.target).filter(|_| parameter.has("type") || parameter.has("enum")),
        };
        let schema = schema.filter(|schema| !schema.is_null());
        let schema = self.set_aside(schema.map_or(Source::Text, Source::Schema));
        match content {
            Some((media_type, _)) => upgraded["content"] = json!({media_type: {"schema": schema}}),
            None => upgraded["schema"] = schema,
        }
        Ok(upgraded)
    }
}

/// The Encoding Object of a field of a form.
pub(super) fn field(field: &Object<'_>) -> Value {
    let is_stated = ["style", "explode", "allowReserved"].map(|key| field.has(key));
    let mut upgraded = json!({});
    if is_stated.contains(&true) || swagger::is_list(field) {
        upgraded = stated(spelling(field, "query"));
        // Only a parameter is worth losing its operation over.
        if serde_json::from_value::<openapiv3::QueryStyle>(upgraded["style"].clone()).is_err() {
            upgraded["style"] = "form".into();
        }
    }
    upgraded["contentType"] = field.text("contentType").into();
    upgraded
}

/// `style`, `explode` and `allowReserved`. Real specs name styles that a place does not have, where
/// its one style is the only reading.
fn spelling(parameter: &Object<'_>, location: &str) -> [(&'static str, Value); 5] {
    let given = parameter.get("style").as_str();
    let style = match (location, given) {
        ("query", Some("simple" | "commaDelimited" | "tabDelimited")) => "form",
        ("query", Some(style)) | ("path", Some(style @ ("label" | "matrix"))) => style,
        ("path" | "header", _) => "simple",
        _ => "form",
    };
    let (delimited, explodes) = match parameter.get("collectionFormat").as_str().or(given) {
        Some("ssv") => (Some(Style::SpaceDelimited), false),
        Some("pipes") => (Some(Style::PipeDelimited), false),
        Some("tsv" | "tabDelimited") => (Some(Style::TabDelimited), false),
        Some("csv" | "simple" | "commaDelimited") => (None, false),
        None if swagger::is_list(parameter) => (None, false),
        _ => (None, matches!(style, "form" | "deepObject")),
    };
    let is_reserved = parameter.says("allowReserved") || parameter.says("x-ms-skip-url-encoding");
    [
        ("style", style.into()),
        (
            "explode",
            parameter.flag("explode").unwrap_or(explodes).into(),
        ),
        (STYLE, json!(delimited)),
        (ALLOW_RESERVED, if_true(is_reserved)),
        (
            MULTI_SEGMENT,
            if_true(location == "path" && parameter.says(MULTI_SEGMENT)),
        ),
    ]
}
