//! What holds for a whole server.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

use super::{Credential, Rate, Redaction, Source, is_default};

/// The most tools, built-in ones included, that [`Listing::Auto`] lists one by one.
pub const MAX_LISTED_TOOLS: usize = 40;

#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Service {
    pub title: String,
    #[serde(skip_serializing_if = "is_default")]
    pub instructions: Option<String>,
    /// The spec's server, with its variables filled in. If it is relative or empty, the operator
    /// has to give a base URL.
    pub base_url: String,
    /// The servers of single operations, by the variable that overrides each.
    #[serde(skip_serializing_if = "is_default")]
    pub servers: BTreeMap<String, String>,
    /// By the full name of the variable that holds each.
    #[serde(skip_serializing_if = "is_default")]
    pub credentials: BTreeMap<String, Credential>,
    /// What the spec says about each credential, which often names a prefix.
    #[serde(skip_serializing_if = "is_default")]
    pub credential_notes: BTreeMap<String, String>,
    /// What an operator has to set before the tools work.
    #[serde(skip_serializing_if = "is_default")]
    pub variables: Vec<Variable>,
    /// Sent with every request.
    #[serde(skip_serializing_if = "is_default")]
    pub headers: BTreeMap<String, Source>,
    /// The header of an MCP request in which a caller may bring an API credential of their own.
    #[serde(skip_serializing_if = "is_default")]
    pub caller_credential_header: Option<String>,
    #[serde(skip_serializing_if = "is_default")]
    pub listing: Listing,
    /// `edit_resource` can change something.
    #[serde(skip_serializing_if = "is_default")]
    pub has_edits: bool,
    pub limits: Limits,
    #[serde(skip_serializing_if = "is_default")]
    pub redaction: Redaction,
    #[serde(skip_serializing_if = "is_default")]
    pub resources: Vec<Resource>,
    #[serde(skip_serializing_if = "is_default")]
    pub prompts: Vec<Prompt>,
}

/// An environment variable, as documents and host entries show it.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Variable {
    pub name: String,
    /// One sentence.
    pub purpose: String,
    pub secret: bool,
    /// Some tool cannot work without it. Not so for one of several alternatives.
    pub required: bool,
}

#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Listing {
    #[default]
    Auto,
    All,
    Search,
}

/// For each caller. `None` is no limit.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
pub struct Limits {
    pub calls: Option<Rate>,
    pub writes: Option<Rate>,
    pub budget: Option<Rate>,
}

impl Default for Limits {
    fn default() -> Self {
        let per_minute = |amount| Rate {
            amount,
            period_ms: 60_000,
        };
        Self {
            calls: Some(per_minute(600)),
            writes: Some(per_minute(60)),
            budget: None,
        }
    }
}

/// A read tool, published as a resource.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Resource {
    pub name: String,
    /// With `{argument}` placeholders, it is a template.
    pub uri: String,
    pub description: String,
    pub tool: String,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Prompt {
    pub name: String,
    pub description: Option<String>,
    pub arguments: Vec<PromptArgument>,
    /// With `{argument}` placeholders.
    pub text: String,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct PromptArgument {
    pub name: String,
    pub description: Option<String>,
    pub required: bool,
}
