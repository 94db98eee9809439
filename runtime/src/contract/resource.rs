//! How tools relate to the resources that they show and change.

use serde::{Deserialize, Serialize};

use super::{FieldPath, is_default};

/// A resource that some tool updates, and where a call gets the values that identify it.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct ResourceKey {
    /// Its path, with `{}` for each parameter.
    pub route: String,
    pub ids: Vec<IdSource>,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum IdSource {
    Argument(String),
    /// The field of the reply that stands for the parameter of this name.
    Reply(String),
}

/// The resource that a tool's reply shows.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Shows {
    /// One for each route by which it is updated. The tool's own comes first.
    pub keys: Vec<ResourceKey>,
    /// Each item of the reply's list is one.
    #[serde(default, skip_serializing_if = "is_default")]
    pub is_list: bool,
    /// The arguments, such as `fields`, with which the API leaves members out.
    #[serde(default, skip_serializing_if = "is_default")]
    pub narrowed_by: Vec<String>,
}

/// The served GET of a write's own path.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Reader {
    pub tool: String,
    /// Pairs of that tool's argument and the write's.
    pub arguments: Vec<(String, String)>,
}

/// How a PUT or a PATCH changes its resource, which is the one that it [`Shows`].
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Update {
    #[serde(skip_serializing_if = "is_default")]
    pub merge: Merge,
    /// How `edit_resource` writes, if it can.
    #[serde(skip_serializing_if = "is_default")]
    pub edit: Option<EditBody>,
    /// The members of the body that the spec says cannot be written.
    #[serde(skip_serializing_if = "is_default")]
    pub read_only: Vec<FieldPath>,
    /// The members of the body that a read never gives.
    #[serde(skip_serializing_if = "is_default")]
    pub write_only: Vec<FieldPath>,
    /// The top-level members of the body that annotations hide or bind.
    #[serde(skip_serializing_if = "is_default")]
    pub locked: Vec<String>,
    /// The members that the spec types otherwise in a read than in the body. `None` if it does not
    /// say. Where it types both alike, a read that does not fit only shows that it is wrong.
    #[serde(skip_serializing_if = "is_default")]
    pub retyped: Option<Vec<String>>,
    /// The body takes no members but those that it names.
    #[serde(skip_serializing_if = "is_default")]
    pub is_closed: bool,
}

/// What becomes of the parts of a resource that a body leaves out.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Merge {
    /// They are erased.
    #[default]
    Replace,
    /// Top-level members stay, and each that is sent is replaced whole.
    Members,
    /// RFC 7396: members stay at any depth, and a list is replaced whole.
    MergePatch,
    /// Kubernetes' merge patch, in which some lists merge by a key.
    Strategic,
    /// RFC 6902: the body is a list of operations.
    JsonPatch,
}

impl Merge {
    /// What a model must know of a patch before it sends one.
    pub(super) fn explanation(self) -> Option<&'static str> {
        match self {
            Self::Replace | Self::Members => None,
            Self::MergePatch => Some(
                "Objects in the body are merged, a list replaces the whole list, and null removes.",
            ),
            Self::Strategic => Some(
                "Objects in the body are merged, and so are lists with a merge key, such as containers \
             and env. Any other list replaces the whole list.",
            ),
            Self::JsonPatch => {
                Some("The body is a JSON Patch, which changes only the paths it names.")
            }
        }
    }
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct EditBody {
    pub merge: Merge,
    pub media_type: String,
}
