use serde_json::{Value, json};

use super::read;
use crate::spec::schema::{self, Argument, PORTABLE_BUDGET};
use crate::testing::yaml;

/// The portable schema for the properties of `body` as arguments.
fn portable(body: &str, shared: &str, budget: usize) -> Value {
    let (schema, schemas) = read(body, shared);
    let object = schema::object(&schema, &schemas).unwrap();
    let arguments = object.iter().map(|(name, property)| Argument {
        name,
        description: "",
        required: property.required,
        schema: &property.schema,
    });
    schema::portable(&arguments.collect::<Vec<_>>(), &schemas, budget).into()
}

#[test]
fn an_argument_keeps_to_what_hosts_accept() {
    let shared =
        "Node: {properties: {id: {readOnly: true}, next: {$ref: '#/Node'}}, required: [id]}";
    for (written, shown) in [
        (
            "oneOf: [type: string, {type: integer, description: An id.}]",
            "{type: [string, integer], description: An id.}",
        ),
        (
            "properties: {a/~b: {type: string, maxLength: 3}}",
            "{type: object, properties: {a/~b: {type: string, maxLength: 3}}}",
        ),
        (
            "allOf: [{enum: [a, b, '']}, {enum: [a, c]}]",
            "{type: string, enum: [a]}",
        ),
        (
            "{enum: [a, b], anyOf: [{enum: [a]}, {enum: [c]}]}",
            "{type: string, enum: [a]}",
        ),
        ("type: array", "{type: array, items: {}}"),
        (
            "{}",
            "{type: [string, number, boolean, object, array, 'null'], items: {}}",
        ),
        (
            "{type: string, enum: [a], nullable: true}",
            "{type: [string, 'null'], enum: [a, null]}",
        ),
        (
            "oneOf: [const: a, const: b]",
            "{type: string, enum: [a, b]}",
        ),
        (
            "{enum: [1, 2], description: <b>Level</b>}",
            "{type: integer, description: 'Level. One of 1, 2.'}",
        ),
        (
            "{type: integer, format: int64, minimum: 1, maximum: 2147483647, default: 30}",
            "{type: integer, minimum: 1, default: 30}",
        ),
        (
            "{type: string, format: date, pattern: '^\\d+'}",
            "{type: string, format: date, pattern: '^\\d+'}",
        ),
        (
            "{type: string, format: iri, pattern: '^(?!a)'}",
            "{type: string}",
        ),
        (
            "{type: string, pattern: '\\p{L}', \
             description: 'A name. For more information, see [x](y).'}",
            "{type: string, description: A name.}",
        ),
        (
            "$ref: '#/Node'",
            "{type: object, properties: {next: {type: object}}}",
        ),
        (
            "additionalProperties: {type: string}",
            "{type: object, additionalProperties: {type: string}}",
        ),
        (
            "oneOf: [type: string, type: integer]",
            "{type: [string, integer]}",
        ),
        (
            "oneOf: [required: [a], {properties: {b: {type: string}}, required: [b]}]\n    \
             type: object",
            "{type: object, anyOf: [{type: object}, \
             {type: object, properties: {b: {type: string}}, required: [b]}]}",
        ),
    ] {
        let schema = portable(
            &format!("properties:\n  a:\n    {written}"),
            shared,
            PORTABLE_BUDGET,
        );
        assert_eq!(schema["properties"]["a"], yaml(shown), "{written}");
    }
}

#[test]
fn our_own_description_is_never_cut() {
    let text = "Use <b> or *. ".repeat(40);
    let schema = &schema::described(&json!({"type": "string"}), &text);
    let argument = Argument {
        name: "a",
        description: "The spec's.",
        required: false,
        schema,
    };
    for budget in [0, PORTABLE_BUDGET] {
        let shown = schema::portable(&[argument], &Default::default(), budget);
        assert_eq!(
            shown["properties"]["a"],
            json!({"type": "string", "description": text})
        );
    }
}

#[test]
fn the_budget_goes_to_required_and_top_level_arguments_first() {
    let body = "
        required: [b]
        properties:
          a:
            description: The optional one.
            properties: {x: {type: string, description: The inner one.}}
          b: {description: The required one., type: string}";
    let details = [
        "/b/description",
        "/a/description",
        "/a/properties/x",
        "/a/properties/x/description",
    ];
    let mut seen = Vec::new();
    for budget in 0..300 {
        let schema = portable(body, "{}", budget);
        let shown = details.map(|at| schema["properties"].pointer(at).is_some());
        assert_eq!(schema["required"], json!(["b"]));
        assert!(schema.to_string().len() <= budget || shown == [false; 4]);
        seen.push(shown.iter().take_while(|shown| **shown).count());
        assert!(shown.is_sorted_by(|a, b| a >= b), "{schema}");
    }
    seen.dedup();
    assert_eq!(seen, [0, 1, 2, 3, 4]);
}
