//! The plan: every decision about a server, as plain data.

use std::collections::{BTreeMap, BTreeSet};
use std::fmt;

use indexmap::IndexMap;
use serde::{Deserialize, Serialize};
use serde_json::Value;

use super::Guess;
use crate::contract::{Access, Definition, Merge, Place, SearchEntry, Service};
use crate::http::route;
use crate::text;
use crate::vocabulary::template;

/// The most characters of a description that every host accepts.
pub const MAX_DESCRIPTION_LEN: usize = 1024;
pub(super) const MAX_FIELD_DESCRIPTION_LEN: usize = 160;

/// What the command line and the previous run add to the spec and its annotations.
#[derive(Debug, Clone, Default)]
pub struct Options {
    /// The package's name, in place of the annotated or derived one.
    pub name: Option<String>,
    /// The previous run's tool names, by [`Tool::route`].
    pub former_names: BTreeMap<String, String>,
    /// The names of their arguments, likewise.
    pub former_arguments: BTreeMap<String, BTreeSet<String>>,
}

#[derive(Debug, Clone, Default, PartialEq)]
pub struct Plan {
    /// The package and the binary.
    pub name: String,
    /// The version that the spec states.
    pub version: String,
    pub service: Service,
    /// The annotations' groups in their order, then the derived ones by name. None is empty.
    pub groups: Vec<Group>,
    /// In the order of the spec.
    pub tools: Vec<Tool>,
    /// In the order of the spec.
    pub skipped: Vec<Skipped>,
    /// The schemas that the tools' full schemas refer to, by the name after `#/$defs/`.
    pub schemas: BTreeMap<String, Value>,
    /// Each path template of the spec, served or not, without query or fragment. Sorted.
    pub paths: Vec<String>,
    /// The names of the tools that need a credential of a kind that the server cannot present,
    /// by the reason why.
    pub without_credential: IndexMap<String, Vec<String>>,
    pub annotated: bool,
}

#[derive(Debug, Clone, Default, PartialEq, Eq)]
pub struct Group {
    /// Unique, and of `[a-z0-9_]`. It may open with a digit or be a Rust keyword.
    pub name: String,
    /// One line of plain text, which may be empty.
    pub description: String,
    /// It comes from the annotations, and its name is the prefix of its tools' names.
    pub annotated: bool,
}

#[derive(Debug, Clone, PartialEq)]
pub struct Tool {
    /// The position of its operation among the API's operations.
    pub operation: usize,
    pub operation_id: Option<String>,
    /// The key under the spec's `paths`, as it is written there.
    pub path: String,
    /// Unique, and of `[a-z0-9_]`. It may open with a digit or be a Rust keyword.
    pub name: String,
    /// The name of one of [`Plan::groups`].
    pub group: String,
    pub access: Access,
    /// The annotation that decides its access, as in `danger: human`. Without one, the guess does.
    pub access_rule: Option<&'static str>,
    pub guess: Guess,
    /// All that a model reads about it.
    pub description: String,
    /// What the annotations or the spec say about it, without its group and the sources of its ids.
    pub own_description: Option<String>,
    pub pinned: bool,
    pub keywords: Vec<String>,
    pub search: SearchEntry,
    pub definition: Definition,
    /// The arguments that annotations narrow or hide.
    pub restricted: BTreeSet<String>,
    /// The arguments that the model gives, without the control arguments.
    pub input: Vec<TypedField>,
    /// The type of `data`, for a tool with a summary.
    pub summary: Option<FieldType>,
}

impl Tool {
    /// In upper case.
    pub fn method(&self) -> &str {
        &self.definition.request.method
    }

    /// As in `GET /tickets/{id}`.
    pub fn route(&self) -> String {
        route(self.method(), &self.path)
    }

    /// The path arguments whose slashes stay.
    pub fn segments(&self) -> impl Iterator<Item = &str> {
        let parameters = self.definition.request.parameters.iter();
        let spanning =
            parameters.filter(|it| it.place == Place::Path && it.encoding.allow_reserved);
        spanning.map(|it| it.argument.as_str())
    }

    /// Whether it is a PUT that keeps the members which it leaves out.
    pub fn merges(&self) -> bool {
        let update = self.definition.update.as_ref();
        self.method() == "PUT" && update.is_some_and(|it| it.merge != Merge::Replace)
    }

    /// The name and the full schema of each argument that is no placeholder of the path.
    pub fn arguments_beside_the_path(&self) -> impl Iterator<Item = (&str, &Value)> {
        let path = &self.definition.request.path;
        let all = self.definition.full_schema.get("properties");
        let all = all.and_then(Value::as_object).into_iter().flatten();
        let all = all.map(|(name, schema)| (name.as_str(), schema));
        all.filter(|(name, _)| template::names(path).all(|it| it != *name))
    }

    pub fn required_arguments(&self) -> impl Iterator<Item = &str> {
        let required = self.input.iter().filter(|field| field.required);
        required.map(|field| field.name.as_str())
    }
}

/// A member of an input or of a summary.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct TypedField {
    /// Its key in the JSON, which in a summary may be any text.
    pub name: String,
    pub kind: FieldType,
    /// Never so in a summary.
    pub required: bool,
    /// What the spec says of it. In a summary, only texts and integers have one.
    pub schema: Value,
    /// As the spec wrote it.
    pub description: String,
}

impl TypedField {
    /// One short line of plain text, which may be empty.
    pub fn plain_description(&self) -> String {
        text::plain(&self.description, MAX_FIELD_DESCRIPTION_LEN)
    }
}

/// As much of a schema as a Rust type states.
#[derive(Debug, Clone, PartialEq, Eq)]
pub enum FieldType {
    String,
    Integer,
    Number,
    Boolean,
    List(Box<FieldType>),
    /// Only in a summary, where a path passes through an object.
    Object(Vec<TypedField>),
    /// Any other or unknown shape.
    Json,
}

/// An operation that does not become a tool.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Skipped {
    pub operation_id: Option<String>,
    pub method: String,
    pub path: String,
    pub reason: SkipReason,
}

impl Skipped {
    pub fn route(&self) -> String {
        route(&self.method, &self.path)
    }
}

/// The aliases are how a `tools.json` of format 1 has them.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum SkipReason {
    Deprecated,
    #[serde(alias = "listed in `deny`")]
    Denied,
    #[serde(alias = "not listed in `allow`")]
    NotAllowed,
    /// It cannot be served correctly, for this cause.
    #[serde(untagged)]
    Broken(String),
}

impl SkipReason {
    /// Whether it is the annotations that leave the operation out.
    pub fn is_deliberate(&self) -> bool {
        matches!(self, Self::Denied | Self::NotAllowed)
    }
}

impl fmt::Display for SkipReason {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.write_str(match self {
            Self::Deprecated => "deprecated",
            Self::Denied => "listed in `deny`",
            Self::NotAllowed => "not listed in `allow`",
            Self::Broken(cause) => cause,
        })
    }
}
