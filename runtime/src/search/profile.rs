//! What kind of tool each is.

use crate::contract::{Access, SearchEntry};
use crate::declaration::{Declaration, Group};
use crate::vocabulary::verbs::Action;
use crate::vocabulary::{operations, sentences};

#[derive(Debug)]
pub(super) struct Profile {
    pub group: &'static Group,
    pub tool: &'static Declaration,
    pub entry: SearchEntry,
    pub action: Action,
    /// It concerns the caller's own things.
    pub is_personal: bool,
}

impl Profile {
    pub(super) fn new(
        group: &'static Group,
        tool: &'static Declaration,
        entry: SearchEntry,
    ) -> Self {
        // Unlike `/user/{id}`, `/user` and `/user/repos` are the caller's.
        let is_under_user = tool.route.split_once("/user").is_some_and(|(_, rest)| {
            rest.is_empty() || rest.starts_with('/') && !rest.starts_with("/{")
        });
        Self {
            group,
            tool,
            entry,
            action: action(tool),
            is_personal: is_under_user || fixed_segments(tool).any(operations::is_caller),
        }
    }

    pub(super) fn summary(&self) -> &'static str {
        sentences::first(self.tool.description)
    }

    /// A name that was made from a route opens with the method, which means something else in a
    /// query: "post a status".
    pub(super) fn name(&self) -> &'static str {
        let name = self.tool.name;
        let bare = name.strip_prefix("post_").or(name.strip_prefix("put_"));
        bare.unwrap_or(name)
    }

    /// The tools that supply its ids: the likeliest for each id, then the second best, and so on.
    pub(super) fn id_sources(&self) -> impl Iterator<Item = &str> {
        let sources = &self.entry.id_sources;
        let ranks = 0..sources.iter().map(|it| it.tools.len()).max().unwrap_or(0);
        ranks.flat_map(move |rank| {
            (sources.iter()).filter_map(move |source| source.tools.get(rank).map(String::as_str))
        })
    }
}

/// The segments of the path that hold no placeholder, and what follows a placeholder's `:`.
pub(super) fn fixed_segments(tool: &Declaration) -> impl Iterator<Item = &str> {
    let segments = tool.route.split(['/', ':']).skip(1);
    segments.filter(|segment| !segment.contains('{'))
}

fn action(tool: &Declaration) -> Action {
    let method = tool.route.split(' ').next().unwrap_or_default();
    let stated = || operations::stated_action(method, tool.name, tool.description);
    match method {
        "DELETE" => Action::Delete,
        _ if tool.access == Access::Read => {
            stated().filter(|it| it.reads()).unwrap_or(Action::Read)
        }
        "PUT" | "PATCH" => stated().filter(|it| !it.reads()).unwrap_or(Action::Update),
        _ => stated().unwrap_or(Action::Other),
    }
}
