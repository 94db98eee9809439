//! The read tools that list or search things, and what each of them finds.

use serde_json::Value;

use super::nouns;
use super::replies::{self, Items};
use super::route::{Route, segments, split_scope};
use crate::api::Api;
use crate::contract::Access;
use crate::plan::Tool;

const SEARCH_VERBS: [&str; 5] = ["autocomplete", "find", "query", "search", "typeahead"];
const LIST_VERBS: [&str; 4] = ["all", "get", "index", "list"];
const THE_CALLER: [&str; 7] = ["current", "me", "mine", "my", "myself", "self", "whoami"];

/// From the most to the least direct way to an id.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Kind {
    List,
    Search,
    /// It searches several kinds of things.
    GeneralSearch,
    /// It lists the caller's own things.
    OwnList,
    /// It reads the caller's own account.
    Identity,
}

#[derive(Debug)]
pub(super) struct Source<'a> {
    pub tool: &'a Tool,
    pub template: &'a str,
    pub kind: Kind,
    /// The things whose ids it gives.
    pub nouns: Vec<String>,
    /// Its path's other words after the last placeholder, such as `admin` or `archived`, which
    /// make it a list of only some of those things, or of other things of the same name.
    pub qualifiers: Vec<String>,
}

impl<'a> Source<'a> {
    /// `has_members` says that the spec has this path with a placeholder after it.
    pub(super) fn of(
        api: &Api,
        tool: &'a Tool,
        route: &'a Route,
        has_members: bool,
    ) -> Option<Self> {
        let (scope, tail) = split_scope(&route.template);
        if tool.access != Access::Read || tool.method == "HEAD" || tail.is_empty() {
            return None;
        }
        let ending = Ending::read(tail);
        let source = |kind, nouns, qualifiers| Self {
            tool,
            template: &route.template,
            kind,
            nouns,
            qualifiers,
        };
        if scope.is_empty() && ending.is_identity {
            let nouns = vec!["user".to_owned()];
            return replies::shows_an_id(tool)
                .then(|| source(Kind::Identity, nouns, ending.qualifiers));
        }
        let kinds = if ending.searches {
            searched_kinds(api, tool)
        } else {
            Vec::new()
        };
        if kinds.len() > 1 && ending.subject_is_service {
            return Some(source(Kind::GeneralSearch, kinds, ending.qualifiers));
        }
        let mut nouns = vec![ending.subject];
        match replies::items(api, tool) {
            Items::Named(name) if ending.has_verb => nouns.push(nouns::words(name).concat()),
            Items::Bare => {}
            _ if ending.has_verb => {}
            Items::Named(_) | Items::Unknown if ending.is_plural || has_members => {}
            _ => return None,
        }
        nouns.dedup();
        let kind = match (ending.is_own, ending.searches) {
            (true, _) => Kind::OwnList,
            (false, true) => Kind::Search,
            (false, false) => Kind::List,
        };
        replies::shows_an_id(tool).then(|| source(kind, nouns, ending.qualifiers))
    }
}

/// What the fixed end of a path says.
#[derive(Debug, Default)]
struct Ending {
    /// The last segment that is more than a verb, in the singular and without its verbs.
    subject: String,
    is_plural: bool,
    /// There is no subject, or only something like `api` or `v2`.
    subject_is_service: bool,
    qualifiers: Vec<String>,
    has_verb: bool,
    searches: bool,
    is_own: bool,
    is_identity: bool,
}

impl Ending {
    fn read(tail: &str) -> Self {
        let mut ending = Self::default();
        let mut named = Vec::new();
        for segment in segments(tail) {
            let mut words = nouns::words(segment);
            let length = words.len();
            ending.searches |= words
                .iter()
                .any(|word| SEARCH_VERBS.contains(&word.as_str()));
            let is_noun = |word: &&str| {
                segment.ends_with('s') && segment.to_lowercase().ends_with(&format!("{word}s"))
            };
            words.retain(|word| {
                !SEARCH_VERBS
                    .iter()
                    .chain(&LIST_VERBS)
                    .any(|verb| verb == word && !is_noun(verb))
            });
            ending.has_verb |= words.len() < length;
            if THE_CALLER.contains(&segment) || segment == "user" && !ending.has_verb {
                ending.is_own = true;
                named.pop_if(|(_, words)| *words == ["user"]);
            } else if !words.is_empty() {
                named.push((segment, words));
            }
        }
        let last = segments(tail).next_back().unwrap_or_default();
        let ends_with_caller = THE_CALLER.contains(&last) || last == "user";
        let is_service = |(segment, _): &(&str, _)| is_service(segment);
        ending.subject_is_service = named.last().is_none_or(is_service);
        ending.is_identity = ending.is_own && ends_with_caller && ending.subject_is_service;
        if let Some((segment, words)) = named.pop() {
            ending.is_plural = segment.ends_with('s') || segment == "people";
            ending.subject = words.concat();
        }
        ending.qualifiers = named.into_iter().flat_map(|(_, words)| words).collect();
        ending
    }
}

fn is_service(segment: &str) -> bool {
    let version = segment.trim_start_matches('v');
    ["api", "rest"].contains(&segment) || version.starts_with(|c: char| c.is_ascii_digit())
}

/// The kinds of things that a search tool's `type` argument offers.
fn searched_kinds(api: &Api, tool: &Tool) -> Vec<String> {
    let parameters = replies::signature(api, tool)
        .into_iter()
        .flat_map(|signature| &signature.parameters);
    let chooses_kind = |name: &str| {
        let words = nouns::words(name);
        words
            .last()
            .is_some_and(|word| ["entity", "kind", "type"].contains(&word.as_str()))
    };
    let choices = parameters.filter(|parameter| chooses_kind(&parameter.name));
    let kinds = choices.flat_map(|parameter| replies::choices(&parameter.schema, &api.schemas));
    let kinds = kinds.filter_map(Value::as_str);
    kinds.map(|kind| nouns::words(kind).concat()).collect()
}
