//! What of a reply reaches the model.

use serde::{Deserialize, Serialize};
use serde_json::Value;

use super::is_default;

/// Some hosts cut a result off at 10 KiB.
pub const DEFAULT_MAX_BYTES: usize = 10_000;
/// A smaller result would have no room for data beside what it says of a cut.
pub const MIN_MAX_BYTES: usize = 2500;

/// The API's names of the fields from a reply's root to a value. It passes through arrays.
pub type FieldPath = Vec<String>;

#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Shape {
    /// The only fields that leave the server.
    #[serde(skip_serializing_if = "is_default")]
    pub summary: Option<Vec<SummaryField>>,
    /// The most items of the page's list that a result shows.
    #[serde(skip_serializing_if = "is_default")]
    pub max_items: Option<usize>,
    /// The most bytes of a result as compact JSON.
    #[serde(skip_serializing_if = "is_default")]
    pub max_bytes: Option<usize>,
    /// Fields that only `read_result` gives. Each path matches at any depth.
    #[serde(skip_serializing_if = "is_default")]
    pub omit: Vec<FieldPath>,
    /// The headers that stand in for the body of an empty reply.
    #[serde(skip_serializing_if = "is_default")]
    pub headers: Vec<String>,
    /// Some tool takes the reply's `ETag` as `If-Match`.
    #[serde(skip_serializing_if = "is_default")]
    pub shows_etag: bool,
    /// Secrets beyond those with well-known names, in replies and in arguments. Each path matches
    /// at any depth.
    #[serde(skip_serializing_if = "is_default")]
    pub redact: Vec<FieldPath>,
    /// Fields that are shown although they look like secrets. Each path matches at any depth.
    #[serde(skip_serializing_if = "is_default")]
    pub reveal: Vec<FieldPath>,
    /// The tool is about resources that are themselves secrets.
    #[serde(skip_serializing_if = "is_default")]
    pub secret_resource: bool,
    /// Its payload may be a secret, which logs then hide. A person who confirms it must still see it.
    #[serde(skip_serializing_if = "is_default")]
    pub may_send_secrets: bool,
    /// The arguments that are bound from a secret variable.
    #[serde(skip_serializing_if = "is_default")]
    pub secret_arguments: Vec<String>,
    /// The spec marks too many of the tool's fields to list them for each tool, so `redact` is
    /// extended by [`Redaction::marked`].
    #[serde(skip_serializing_if = "is_default")]
    pub redacts_all_marked: bool,
    /// A copy of [`Redaction::id_tokens`], made when the definition is loaded.
    #[serde(skip)]
    pub id_tokens: Vec<String>,
    #[serde(skip_serializing_if = "is_default")]
    pub failure: FailureRule,
    /// Each also comes as ISO 8601, in a sibling whose name ends in `_iso`.
    #[serde(skip_serializing_if = "is_default")]
    pub unix_times: Vec<UnixTime>,
}

#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct SummaryField {
    pub path: FieldPath,
    /// Replaces the last name of the path.
    #[serde(skip_serializing_if = "is_default")]
    pub rename: Option<String>,
    /// Stated in `units`, beside `data`.
    #[serde(skip_serializing_if = "is_default")]
    pub unit: Option<String>,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct UnixTime {
    pub path: FieldPath,
    #[serde(default, skip_serializing_if = "is_default")]
    pub milliseconds: bool,
}

/// When a reply with a good status is a failure.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum FailureRule {
    /// When its envelope seems to say so.
    #[default]
    Guess,
    Never,
    /// When it has this field with a value that is not listed, or, with none listed, not empty.
    Field {
        path: FieldPath,
        unless: Vec<Value>,
    },
}

/// The rules for secrets that all tools share.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Redaction {
    /// Names such as `file_token`, which are no secrets since a tool takes them as ids or cursors.
    #[serde(skip_serializing_if = "is_default")]
    pub id_tokens: Vec<String>,
    /// Every field that the spec marks as secret, if a tool has [`Shape::redacts_all_marked`].
    #[serde(skip_serializing_if = "is_default")]
    pub marked: Vec<FieldPath>,
}

impl Redaction {
    pub fn apply_to(&self, shape: &mut Shape) {
        shape.id_tokens.clone_from(&self.id_tokens);
        if shape.redacts_all_marked {
            shape.redact.extend_from_slice(&self.marked);
        }
    }
}
