//! The data that the generator writes and the runtime reads.

mod built_in;
mod credential;
mod paging;
mod policy;
mod request;
mod resource;
mod search;
mod service;
mod shape;

use serde::{Deserialize, Serialize};
use serde_json::{Map, Value, json};

pub use built_in::*;
pub use credential::*;
pub use paging::*;
pub use policy::*;
pub use request::*;
pub use resource::*;
pub use search::*;
pub use service::*;
pub use shape::*;

/// What a secret reads as, wherever it would have been shown.
pub const REDACTED: &str = "[REDACTED]";

/// How a full schema refers to one of the schemas that all tools share.
pub const SHARED_SCHEMA_PREFIX: &str = "#/$defs/";

/// The argument by which a model repeats a write on purpose.
pub const IDEMPOTENCY_KEY: &str = "idempotency_key";

/// The argument by which a model says that the user agreed.
pub const CONFIRMATION_TOKEN: &str = "confirmation_token";

/// How hosts see [`IDEMPOTENCY_KEY`].
pub fn idempotency_key_schema() -> Value {
    let description = "Leave out, unless you mean to repeat an action: then a new value.";
    json!({"type": "string", "description": description})
}

/// How hosts see [`CONFIRMATION_TOKEN`].
pub fn confirmation_token_schema() -> Value {
    let description = "Leave out, unless a result gave you one and the user has agreed.";
    json!({"type": "string", "description": description})
}

/// Everything about one tool that is not needed until it is listed or called.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Definition {
    /// The JSON Schema (2020-12) that validates the model's arguments.
    ///
    /// Its root is an object with `properties` and `required`. Neither bound parameters nor
    /// [`IDEMPOTENCY_KEY`] and [`CONFIRMATION_TOKEN`] are among them. Binary input is the object
    /// `{base64 | text, filename, content_type}` marked `x-binary: true`.
    pub full_schema: Map<String, Value>,
    /// The small, portable input schema that hosts see, with the two control arguments.
    pub input_schema: Map<String, Value>,
    /// The schema of the whole result, for a tool with a summary.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub output_schema: Option<Map<String, Value>>,
    pub request: Request,
    #[serde(skip_serializing_if = "is_default")]
    pub policy: Policy,
    #[serde(skip_serializing_if = "is_default")]
    pub shape: Shape,
    #[serde(skip_serializing_if = "is_default")]
    pub paging: Paging,
    #[serde(skip_serializing_if = "is_default")]
    pub shows: Option<Shows>,
    #[serde(skip_serializing_if = "is_default")]
    pub reader: Option<Reader>,
    #[serde(skip_serializing_if = "is_default")]
    pub update: Option<Update>,
}

impl Definition {
    /// The API's names of the members that the body can have, unless the spec leaves that open.
    pub fn writable_members(&self) -> Option<Vec<&str>> {
        let BodyArguments::Properties(names) = &self.request.body.as_ref()?.arguments else {
            return None;
        };
        let locked = self.update.iter().flat_map(|update| &update.locked);
        let names = names.iter().map(|(_, name)| name).chain(locked);
        Some(names.map(String::as_str).collect())
    }
}

/// What a tool can do to the API's data, from the least to the most.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Access {
    Read,
    Write,
    Danger,
}

impl Access {
    pub const fn as_str(self) -> &'static str {
        match self {
            Self::Read => "read",
            Self::Write => "write",
            Self::Danger => "danger",
        }
    }
}

/// Where a value comes from when the model does not choose it.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Source {
    Value(Value),
    /// An environment variable, by its full name.
    Env(String),
    /// A claim of the caller's token.
    Claim(String),
}

/// The start of the names of a server's variables: `HELPDESK_MCP` for `helpdesk-mcp`.
pub fn variable_prefix(server_name: &str) -> String {
    server_name.to_ascii_uppercase().replace('-', "_")
}

fn is_default<T: Default + PartialEq>(value: &T) -> bool {
    *value == T::default()
}
