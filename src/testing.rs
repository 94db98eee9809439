//! What the unit tests of several modules share.

use proptest::test_runner::{Config, RngSeed};
use serde_json::{Value, json};

use crate::spec::load::File;
use crate::spec::model::{Api, Schemas};
use crate::spec::{normalise, schema};

/// Settings that make a property test the same on every run.
pub(crate) fn seeded() -> Config {
    Config {
        rng_seed: RngSeed::Fixed(1),
        failure_persistence: None,
        ..Config::default()
    }
}

pub(crate) fn yaml(text: &str) -> Value {
    File::parse("test.yaml", text).unwrap().value
}

/// An API whose one operation takes `body`. A schema refers to one of `shared` as `#/NAME`.
pub(crate) fn api_taking(body: &Value, shared: &Value) -> Api {
    let content = json!({"application/json": {"schema": body}});
    let spec = json!({
        "openapi": "3.0.3",
        "paths": {"/": {"post": {"requestBody": {"content": content}}}},
        "components": {"schemas": shared},
    });
    normalise::from_text(&spec.to_string().replace("\"#/", "\"#/components/schemas/")).unwrap()
}

/// What [`api_taking`] makes of `body` and `shared`.
pub(crate) fn normalised(body: &Value, shared: &Value) -> (Value, Schemas) {
    let mut api = api_taking(body, shared);
    let mut body = api.operations.remove(0).signature.unwrap().body.unwrap();
    (
        body.content.remove(0).schema.unwrap_or(json!({})),
        api.schemas,
    )
}

/// Compiles a normalised schema as a server would.
pub(crate) fn validator(schema: &Value, schemas: &Schemas) -> jsonschema::Validator {
    schema::validator(schema, schemas).unwrap_or_else(|error| panic!("{error} in {schema}"))
}
