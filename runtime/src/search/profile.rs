//! What a tool's declaration reveals about it.

use super::action::Action;
use super::lexicon::{LEXICON, Role};
use super::words;
use crate::contract::Access;
use crate::declaration::{Declaration, Group};

/// Path segments that stand for the caller.
const THE_CALLER: [&str; 6] = ["me", "mine", "my", "myself", "self", "whoami"];

/// How a summary says that a tool is about the caller.
const ABOUT_THE_CALLER: [&str; 4] = [
    "authenticated user",
    "current user",
    "logged in user",
    "logged-in user",
];

#[derive(Debug)]
pub(super) struct Profile {
    pub group: &'static Group,
    pub tool: &'static Declaration,
    pub action: Action,
    /// The first sentence of the description.
    pub summary: &'static str,
    /// The rest of the description, without the sentences that name suppliers.
    pub details: &'static str,
    /// It concerns the caller's own things.
    pub is_personal: bool,
    pub is_search: bool,
}

impl Profile {
    pub(super) fn of(group: &'static Group, tool: &'static Declaration) -> Self {
        let (summary, details) = split_description(group, tool);
        let lower_summary = summary.to_lowercase();
        let mut label = words::split(tool.name).chain(lower_summary.split(' ').take(1));
        Self {
            group,
            tool,
            action: action(tool, &lower_summary),
            summary,
            details,
            is_personal: fixed_segments(tool).any(|segment| THE_CALLER.contains(&segment))
                || fixed_segments(tool).eq(["user"]) && placeholders(tool) == 0
                || ABOUT_THE_CALLER.iter().any(|s| lower_summary.contains(s)),
            is_search: tool.access == Access::Read && label.any(|word| word.starts_with("search")),
        }
    }

    /// It reads the caller's own account.
    pub(super) fn is_identity(&self) -> bool {
        let is_caller = |segment| segment == "user" || THE_CALLER.contains(&segment);
        self.is_personal && self.tool.route.rsplit('/').next().is_some_and(is_caller)
    }

    /// It creates or deletes its subject as a whole, and does not add to it or take from it.
    pub(super) fn makes_or_unmakes(&self) -> bool {
        matches!(self.action, Action::Create | Action::Delete)
            && !words::split(self.summary).any(|word| words::DIRECTIONS.contains(&word))
    }

    /// The stem of [`Self::subject`].
    pub(super) fn subject_stem(&self) -> Option<String> {
        Some(words::stem(&self.subject()?.to_lowercase()))
    }

    pub(super) fn takes_id(&self) -> bool {
        placeholders(self.tool) > 0 || !self.tool.suppliers.is_empty()
    }

    /// It reads one thing by its id.
    pub(super) fn is_detail(&self) -> bool {
        self.action == Action::Read
            && self.tool.route.ends_with('}')
            && placeholders(self.tool) == 1
    }

    /// The last word of the path that is no verb of reading: what the tool is about.
    pub(super) fn subject(&self) -> Option<&'static str> {
        if self.is_identity() {
            return Some("user");
        }
        let is_reading = |word: &str| {
            let role = LEXICON.role(&word.to_lowercase());
            matches!(role, Some(Role::Search | Role::Verb(Action::Read)))
        };
        let words = fixed_segments(self.tool).flat_map(words::split);
        let words: Vec<_> = words.collect();
        words.into_iter().rfind(|word| !is_reading(word))
    }
}

/// The path's segments that hold no placeholder, and what follows a placeholder's `:`.
pub(super) fn fixed_segments(tool: &Declaration) -> impl Iterator<Item = &'static str> + use<> {
    let segments = tool.route.split(['/', ':']).skip(1);
    segments.filter(|segment| !segment.is_empty() && !segment.contains('{'))
}

/// The words of the name. One made from a route opens with `post` or `put`, which is left out,
/// since those mean something else in a request.
pub(super) fn name_words(tool: &Declaration) -> impl Iterator<Item = &'static str> + use<> {
    let method = method(tool);
    let is_method = move |word: &&str| method.starts_with('P') && word.eq_ignore_ascii_case(method);
    words::split(tool.name).skip_while(is_method)
}

fn method(tool: &Declaration) -> &'static str {
    tool.route.split(' ').next().unwrap_or_default()
}

fn placeholders(tool: &Declaration) -> usize {
    tool.route.matches('{').count()
}

fn split_description(group: &Group, tool: &Declaration) -> (&'static str, &'static str) {
    let after_group = tool.description.strip_prefix(group.name);
    let own = after_group.and_then(|rest| rest.strip_prefix(": "));
    let text = own.unwrap_or(tool.description);
    let is_hint = |tail: &str| tool.suppliers.iter().any(|name| tail.contains(name));
    let has_hint = !tool.suppliers.is_empty();
    let text = match has_hint.then(|| text.rsplit_once("Get ")).flatten() {
        Some((own, tail)) if is_hint(tail) => own,
        _ => text,
    };
    let marks = text.match_indices(['.', '\n', '。']);
    let mut halves = marks.filter_map(|(at, _)| text.split_at_checked(at));
    let first = halves.find(|(_, rest)| rest.starts_with(". ") || !rest.starts_with('.'));
    first.unwrap_or((text, ""))
}

fn action(tool: &Declaration, lower_summary: &str) -> Action {
    if tool.access == Access::Read {
        return Action::Read;
    }
    if method(tool) == "DELETE" {
        return Action::Delete;
    }
    let opening = words::split(lower_summary).next().unwrap_or_default();
    let translated = LEXICON.word_opening(opening).and_then(|word| word.english);
    let verbs = [translated.unwrap_or(opening), opening.trim_end_matches('s')];
    let change = |word: &str| match LEXICON.role(word) {
        Some(Role::Verb(action)) if action != Action::Read => Some(action),
        _ => None,
    };
    let stated = verbs
        .into_iter()
        .find_map(change)
        .or_else(|| name_words(tool).find_map(change));
    stated.unwrap_or(match method(tool) {
        "PUT" | "PATCH" => Action::Update,
        _ => Action::Other,
    })
}
