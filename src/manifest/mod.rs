//! `generated/tools.json`: what a server lets its callers do, in a form that a person can review
//! and the next run can compare with.

mod build;
mod compare;
mod layout;
mod report;

use std::collections::{BTreeMap, BTreeSet};

use indexmap::IndexMap;
use serde::{Deserialize, Serialize};
use serde_json::{Map, Value};

use crate::contract::{Access, Listing, MAX_LISTED_TOOLS, Policy, Service, Source};
use crate::diagnostic::Diagnostic;
use crate::plan::SkipReason;
use crate::spec::model::Schemas;

pub use compare::{Changes, Effect, Finding};
pub use layout::escape_invisible;
pub use report::{Detail, Section};

/// The version of the file's format.
const FORMAT: u32 = 3;

#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Manifest {
    pub format: u32,
    pub generator: String,
    pub name: String,
    pub api_version: String,
    pub annotated: bool,
    pub server: Service,
    /// A model finds its tools by search. Format 1 does not say.
    pub searched: Option<bool>,
    pub tools: BTreeMap<String, ToolRecord>,
    /// The routes that are no tools, each with its reason.
    pub left_out: BTreeMap<String, SkipReason>,
    /// Their operationIds, by which the report names them too.
    #[serde(skip)]
    pub left_out_ids: BTreeMap<String, String>,
    /// The schemas that arguments refer to, without their prose.
    pub schemas: Schemas,
    /// The fields of the replies that have a name in the spec.
    pub replies: BTreeMap<String, Vec<String>>,
}

/// One tool.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct ToolRecord {
    pub route: String,
    pub access: Access,
    pub group: String,
    #[serde(default, skip_serializing_if = "is_default")]
    pub policy: Policy,
    /// The variable of its own server, if it has one.
    #[serde(default, skip_serializing_if = "is_default")]
    pub server: Option<String>,
    #[serde(default, skip_serializing_if = "is_default")]
    pub credentials: Vec<Vec<String>>,
    #[serde(default, skip_serializing_if = "is_default")]
    pub bound: BTreeMap<String, Source>,
    /// The arguments that annotations narrow or hide. Formats 1 and 2 have their keys in `params`.
    #[serde(default, skip_serializing_if = "is_default")]
    pub restricted: BTreeSet<String>,
    /// The names that no member of an argument may take. Formats 1 and 2 lack them.
    #[serde(default, skip_serializing_if = "is_default")]
    pub reserved: BTreeSet<String>,
    /// Each argument's schema, without its prose.
    #[serde(default, skip_serializing_if = "is_default")]
    pub arguments: Map<String, Value>,
    #[serde(default, skip_serializing_if = "is_default")]
    pub required: Vec<String>,
    /// The rules that tie its arguments together, as a schema. Format 1 lacks them.
    #[serde(default, skip_serializing_if = "is_default")]
    pub conditions: Value,
    /// Each field's dotted path, with its type and its new name.
    #[serde(default, skip_serializing_if = "is_default")]
    pub summary: Option<IndexMap<String, String>>,
    /// What a tool without a summary returns.
    #[serde(default, skip_serializing_if = "is_default")]
    pub reply: Option<Reply>,
    #[serde(default, skip_serializing_if = "is_default")]
    pub redact: Vec<String>,
    #[serde(default, skip_serializing_if = "is_default")]
    pub reveal: Vec<String>,
    #[serde(default, skip_serializing_if = "is_default")]
    pub omit: Vec<String>,
    /// The path arguments whose slashes stay.
    #[serde(default, skip_serializing_if = "is_default")]
    pub segments: Vec<String>,
    /// It is a PUT that keeps the members which it leaves out.
    #[serde(default, skip_serializing_if = "is_default")]
    pub merges: bool,
    #[serde(default, skip_serializing_if = "is_default")]
    pub max_items: Option<usize>,
    #[serde(default, skip_serializing_if = "is_default")]
    pub pinned: bool,
    /// All else that is planned for it, by the contract's names. Format 1 lacks them.
    #[serde(default, skip_serializing_if = "is_default")]
    pub settings: Map<String, Value>,
    /// A digest of how its request is encoded.
    pub encoding: String,
    /// A digest of all that the model reads about it.
    pub wording: String,
}

/// The top-level fields of a reply, or of its items.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(untagged)]
pub enum Reply {
    /// A key of [`Manifest::replies`].
    Named(String),
    Fields(Vec<String>),
}

#[derive(Debug)]
pub enum Unreadable {
    /// A later openapi2mcp wrote it, in this format.
    Newer(u32),
    Damaged(serde_json::Error),
}

impl Unreadable {
    pub fn explain(&self) -> Diagnostic {
        match self {
            Self::Newer(format) => Diagnostic::new(format!(
                "this record has format {format}, and this version reads up to {FORMAT}"
            ))
            .help("Upgrade openapi2mcp."),
            Self::Damaged(error) => Diagnostic::new(format!("this record cannot be read: {error}"))
                .help(
                    "Restore it, from either side if this is a merge. \
                     --force writes it anew, but cannot report changes or keep names.",
                ),
        }
    }
}

impl Manifest {
    pub fn from_text(text: &str) -> Result<Self, Unreadable> {
        #[derive(Deserialize)]
        struct Versioned {
            format: u32,
        }

        let text = text.trim_start_matches('\u{feff}');
        let Versioned { format } = serde_json::from_str(text).map_err(Unreadable::Damaged)?;
        if format > FORMAT {
            return Err(Unreadable::Newer(format));
        }
        let manifest = match format {
            2.. => serde_json::from_str(text),
            _ => serde_json::from_str(text)
                .map(split_poll_paths)
                .and_then(serde_json::from_value),
        };
        manifest.map_err(Unreadable::Damaged)
    }

    pub fn to_text(&self) -> String {
        layout::to_text(self)
    }

    /// The tools' names by their routes, so that the next plan can keep them.
    pub fn names(&self) -> BTreeMap<String, String> {
        let tools = self.tools.iter();
        let by_route = tools.map(|(name, entry)| (entry.route.clone(), name.clone()));
        by_route.collect()
    }

    /// The names of each tool's arguments, likewise.
    pub fn argument_names(&self) -> BTreeMap<String, BTreeSet<String>> {
        let tools = self.tools.values();
        let names = tools.map(|it| (&it.route, it.arguments.keys().chain(it.bound.keys())));
        names
            .map(|(route, names)| (route.clone(), names.cloned().collect()))
            .collect()
    }

    fn is_searched(&self) -> bool {
        self.searched.unwrap_or_else(|| {
            let has_jobs = self.tools.values().any(|it| it.policy.background.is_some());
            let built_ins = 1 + usize::from(has_jobs);
            match self.server.listing {
                Listing::Auto => self.tools.len() + built_ins > MAX_LISTED_TOOLS,
                listing => listing == Listing::Search,
            }
        })
    }

    fn reply_fields<'a>(&'a self, entry: &'a ToolRecord) -> Option<&'a [String]> {
        match entry.reply.as_ref()? {
            Reply::Named(name) => self.replies.get(name).map(Vec::as_slice),
            Reply::Fields(fields) => Some(fields),
        }
    }
}

/// Format 1 has the paths of a poll as dotted text.
fn split_poll_paths(mut manifest: Value) -> Value {
    let split = |path: Option<&mut Value>| {
        if let Some(path) = path
            && let Some(text) = path.as_str()
        {
            *path = text.split('.').collect();
        }
    };
    let tools = manifest.get_mut("tools").and_then(Value::as_object_mut);
    let tools = tools.into_iter().flat_map(Map::values_mut);
    for poll in tools.filter_map(|tool| tool.pointer_mut("/policy/background/poll")) {
        split(poll.get_mut("status"));
        let arguments = poll.get_mut("arguments").and_then(Value::as_array_mut);
        arguments
            .into_iter()
            .flatten()
            .for_each(|pair| split(pair.get_mut(1)));
    }
    manifest
}

fn members(value: &impl Serialize) -> Map<String, Value> {
    match serde_json::to_value(value) {
        Ok(Value::Object(members)) => members,
        _ => Map::new(),
    }
}

fn is_default<T: Default + PartialEq>(value: &T) -> bool {
    *value == T::default()
}

#[cfg(test)]
mod tests;
