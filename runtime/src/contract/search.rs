//! What finds a tool, and what leads from it to the tools that it depends on.

use serde::{Deserialize, Serialize};

use super::{Definition, is_default};

/// What search knows of a tool beside its declaration. The texts are words between spaces.
#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default)]
pub struct SearchEntry {
    /// It returns many things.
    #[serde(skip_serializing_if = "is_default")]
    pub lists: bool,
    /// What its own description says after the first sentence.
    #[serde(skip_serializing_if = "is_default")]
    pub details: String,
    /// The names of its arguments, and of the fields that it reads or updates.
    #[serde(skip_serializing_if = "is_default")]
    pub fields: String,
    /// The values that its arguments enumerate.
    #[serde(skip_serializing_if = "is_default")]
    pub choices: String,
    /// For each id that it needs, the least likely to be known first.
    #[serde(skip_serializing_if = "is_default")]
    pub id_sources: Vec<IdLookup>,
}

/// Where the value of one argument can be looked up.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct IdLookup {
    pub argument: String,
    /// Read tools, the likeliest first.
    pub tools: Vec<String>,
    /// The likeliest gives only the caller's own id.
    #[serde(default, skip_serializing_if = "is_default")]
    pub own: bool,
}

impl SearchEntry {
    /// What ends the tool's description, and is never cut: how a patch merges, and where ids come from.
    pub fn notes(&self, tool: &Definition) -> Option<String> {
        let merging = tool.update.as_ref().and_then(|it| it.merge.explanation());
        let id_hint = self.id_hint();
        let notes = Vec::from_iter(merging.into_iter().chain(id_hint.as_deref()));
        (!notes.is_empty()).then(|| notes.join(" "))
    }

    /// As in `Get issue_number from list_issues.`
    fn id_hint(&self) -> Option<String> {
        let hint = |source: &IdLookup| {
            let whose = if source.own { "your own " } else { "" };
            let tool = source.tools.first()?;
            Some(format!("{whose}{} from {tool}", source.argument))
        };
        let hints: Vec<_> = self.id_sources.iter().filter_map(hint).collect();
        (!hints.is_empty()).then(|| format!("Get {}.", hints.join(", ")))
    }
}
