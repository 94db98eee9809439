//! Files as arguments.

use serde_json::{Value, json};

use super::view::View;
use crate::api::Schemas;

/// How a model passes the content of a file.
pub fn binary_input() -> Value {
    json!({
        "type": "object",
        "description": "A file: its content as either base64 or text.",
        "properties": {
            "base64": {"type": "string"},
            "text": {"type": "string"},
            "filename": {"type": "string"},
            "content_type": {"type": "string"},
        },
        "additionalProperties": false,
        "x-binary": true,
    })
}

/// If `schema` is that of a file or of a list of files, the schema of the argument for it.
pub fn binary(schema: &Value, schemas: &Schemas) -> Option<Value> {
    let view = View::of_any([schema], schemas);
    if !is_file(&View::of_any(view.all("items"), schemas)) {
        return is_file(&view).then(|| with_description(binary_input(), view.description()));
    }
    let mut files = json!({"type": "array", "items": binary_input()});
    for keyword in ["minItems", "maxItems", "description"] {
        if let Some(value) = view.first(keyword) {
            files[keyword] = value.clone();
        }
    }
    Some(files)
}

fn is_file(view: &View<'_>) -> bool {
    let media_type = view.first("contentMediaType").and_then(Value::as_str);
    let is_raw = media_type.is_some_and(|media_type| !media_type.ends_with("json"))
        && view.first("contentEncoding").is_none();
    is_raw || view.has_format(&["binary", "file"])
}

fn with_description(mut schema: Value, description: &str) -> Value {
    if !description.is_empty() {
        schema["description"] = description.into();
    }
    schema
}
