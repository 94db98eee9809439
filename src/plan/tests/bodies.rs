use super::*;
use crate::contract::{BodyFormat, Definition};

const OBJECT: &str = "{schema: {properties: {a: {type: string}}}}";
const UPLOAD: &str = "{schema: {properties: {a: {type: string, format: binary}}}}";
const FILE: &str = "{schema: {type: string, format: binary}}";
const FORM: &str = "application/x-www-form-urlencoded";
const PARTS: &str = "multipart/form-data";
const JSON: &str = "application/json";

fn with_body(content: &[(&str, &str)], rules: &str) -> Definition {
    let content: Vec<_> = content
        .iter()
        .map(|(media, rest)| format!("'{media}': {rest}"))
        .collect();
    let operation = format!("requestBody: {{content: {{{}}}}}", content.join(", "));
    only_tool("PUT /a", &operation, rules).definition
}

#[test]
fn chooses_a_media_type_and_its_arguments() {
    use BodyFormat::{Binary, Form, Json, Multipart, Text};
    let check = |content: &[_], media_type, format, argument| {
        let definition = with_body(content, "");
        let body = definition.request.body.unwrap();
        assert_eq!(
            (body.media_type.as_str(), body.format),
            (media_type, format),
            "{content:?}"
        );
        assert_eq!(keys_of(&definition.full_schema), [argument], "{content:?}");
    };
    let merge_patch = "application/merge-patch+json";
    check(
        &[("application/xml", OBJECT), (FORM, OBJECT), (JSON, OBJECT)],
        JSON,
        Json,
        "a",
    );
    check(
        &[
            ("application/json-patch+json", OBJECT),
            (merge_patch, OBJECT),
        ],
        merge_patch,
        Json,
        "a",
    );
    check(&[("application/*+json", OBJECT)], JSON, Json, "a");
    check(&[("*/*", OBJECT)], JSON, Json, "a");
    check(&[(JSON, "{schema: {type: array}}")], JSON, Json, "body");
    check(&[(JSON, "{}")], JSON, Json, "body");
    check(&[(PARTS, OBJECT), (FORM, OBJECT)], FORM, Form, "a");
    check(&[(FORM, UPLOAD), (PARTS, UPLOAD)], PARTS, Multipart, "a");
    check(&[(JSON, UPLOAD), (PARTS, UPLOAD)], PARTS, Multipart, "a");
    check(
        &[("application/xml", OBJECT)],
        "application/xml",
        Text,
        "body",
    );
    check(
        &[("application/x-ndjson", OBJECT)],
        "application/x-ndjson",
        Text,
        "body",
    );
    check(&[("image/png", "{}")], "image/png", Binary, "body");
    check(&[("*/*", FILE)], "application/octet-stream", Binary, "body");
}

#[test]
fn keeps_every_field_of_a_body_that_is_no_plain_object() {
    let schemas = [
        "{properties: {a: {}}, additionalProperties: {type: string}}",
        "{properties: {a: {}}, oneOf: [{properties: {b: {}}}, {properties: {c: {}}}]}",
    ];
    for schema in schemas {
        let definition = with_body(&[(JSON, &format!("{{schema: {schema}}}"))], "");
        assert_eq!(keys_of(&definition.full_schema), ["body"], "{schema}");
    }
}

#[test]
fn marks_files_and_keeps_encodings() {
    let content = "{schema: {properties: {file: {type: string, format: binary}, meta: {}}}, \
                   encoding: {meta: {contentType: application/json}}}";
    let definition = with_body(&[(PARTS, content)], "");
    assert_eq!(
        definition.full_schema["properties"]["file"]["x-binary"],
        true
    );
    let fields = yaml("{file: {binary: true}, meta: {content_type: application/json}}");
    assert_eq!(as_json(definition.request.body.unwrap().fields), fields);
}

#[test]
fn a_file_in_a_union_of_parts_can_still_be_sent() {
    let content = "{schema: {oneOf: [{properties: {file: {type: string, format: binary}}}, \
        {properties: {url: {}}}]}}";
    let definition = with_body(&[(PARTS, content)], "");
    let properties = &definition.full_schema["properties"]["body"]["properties"];
    assert_eq!(properties["file"]["x-binary"], true);
    assert!(properties.get("url").is_some());
    assert!(definition.request.body.unwrap().fields["file"].binary);
}

#[test]
fn an_optional_body_needs_its_required_properties_only_when_it_is_sent() {
    let content = [(
        JSON,
        "{schema: {required: [a, b], properties: {a: {}, b: {}, c: {}}}}",
    )];
    let schema = with_body(&content, "").full_schema;
    assert_eq!(schema.get("required"), None);
    assert_eq!(
        schema["dependentRequired"],
        yaml("{a: [b], b: [a], c: [a, b]}")
    );
    let always_sent = with_body(&content, "params: {c: {value: 1}}").full_schema;
    assert_eq!(always_sent["required"], json!(["a", "b"]));
}

#[test]
fn asks_for_json_where_the_api_offers_it() {
    let cases = [
        ("{application/xml: {}, application/json: {}}", Some(JSON)),
        (
            "{application/vnd.api+json: {}}",
            Some("application/vnd.api+json"),
        ),
        (
            "{image/png: {}, image/gif: {}}",
            Some("image/png, image/gif"),
        ),
        ("{'*/*': {}}", None),
    ];
    for (content, wanted) in cases {
        let tool = only_tool(
            "GET /a",
            &format!("responses: {{200: {{content: {content}}}}}"),
            "",
        );
        assert_eq!(tool.definition.request.accept.as_deref(), wanted);
    }
}
