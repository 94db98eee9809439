//! The read tools that list or search things, and what each of them finds.

use std::collections::HashMap;

use super::needs::Need;
use super::nouns::{self, noun};
use super::route::{PLACEHOLDER, Route, segments, split_scope};
use crate::contract::Access;
use crate::plan::lists::{self, Holds};
use crate::plan::{FieldType, Tool, search};
use crate::spec::model::Api;
use crate::vocabulary::verbs::{self, Action};
use crate::vocabulary::{operations, words};

/// Only so many sources of one noun in one scope are kept, which keeps the work linear.
const MAX_CANDIDATES: usize = 12;

/// Words of a path that say how things are listed, and not which.
const NOISE: [&str; 9] = [
    "all", "api", "by", "filter", "index", "json", "paginate", "rest", "v",
];

/// From the most to the least direct way to an id.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Kind {
    List,
    Search,
    /// It lists the caller's own things.
    OwnList,
    /// It reads the caller's own account.
    Identity,
}

#[derive(Debug, Clone)]
pub(super) struct Source<'a> {
    pub tool: &'a str,
    pub template: &'a str,
    pub kind: Kind,
    /// The words before its subject, such as `admin`. They make it a list of only some of those
    /// things, or of other things of the same name.
    qualifiers: Vec<String>,
}

/// Sources by a scope, which is a path up to a placeholder, and by what they find.
#[derive(Debug, Default)]
pub(super) struct SourceIndex<'a>(HashMap<(&'a str, String), Vec<Source<'a>>>);

#[derive(Debug, Default)]
pub(super) struct Sources<'a> {
    /// Under the scope of the last id that they need.
    pub direct: SourceIndex<'a>,
    /// Under the scope around that: `/farms/{}/goats` also leads to the goats of `/goats/{}`.
    pub nested: SourceIndex<'a>,
}

impl<'a> Sources<'a> {
    pub(super) fn add(&mut self, api: &Api, tool: &'a Tool, route: &'a Route, needs: &[Need]) {
        let is_read = tool.access == Access::Read && tool.method() != "HEAD";
        if !is_read || !tool.summary.as_ref().is_none_or(has_id) {
            return;
        }
        let (scope, tail) = split_scope(&route.template);
        let (source, mut found) = read_path(tool, route, tail);
        match (source.kind, &found[..]) {
            (Kind::Search, []) => found = searched_kinds(api, tool),
            (Kind::Identity, _) => found = vec!["user".to_owned()],
            _ if !tool.search.lists => return,
            _ => found.extend(listed_by_procedure(api, tool)),
        }
        // Reading several things by their ids is no way to learn them.
        let mut given = needs.iter().filter(|need| need.collection.is_none());
        if given.any(|need| need.noun.is_empty() || found.contains(&need.noun)) {
            return;
        }
        for noun in &found {
            self.direct.add(scope, noun, &source);
            if let Some(owners) = scope.strip_suffix(PLACEHOLDER) {
                self.nested.add(split_scope(owners).0, noun, &source);
            }
        }
    }
}

impl<'a> SourceIndex<'a> {
    fn add(&mut self, scope: &'a str, noun: &str, source: &Source<'a>) {
        let known = self.0.entry((scope, noun.to_owned())).or_default();
        if known.len() < MAX_CANDIDATES && known.iter().all(|it| it.tool != source.tool) {
            known.push(source.clone());
        }
    }

    /// The sources of `noun` in `scope`, but for those in a part of the API that `route` is not in.
    pub(super) fn of(&self, noun: &str, scope: &'a str, route: &Route) -> Vec<&Source<'a>> {
        let known = self.0.get(&(scope, noun.to_owned())).into_iter().flatten();
        let fits = |source: &&Source| source.qualifiers.iter().all(|word| route.mentions(word));
        let mut sources: Vec<_> = known.filter(fits).collect();
        // A list that shares more of the route is the more particular one.
        sources.sort_by_key(|source| (source.kind, std::cmp::Reverse(source.qualifiers.len())));
        sources
    }
}

/// A source as the fixed end of its path describes it, and the subject of that, if it has one.
fn read_path<'a>(tool: &'a Tool, route: &'a Route, tail: &str) -> (Source<'a>, Vec<String>) {
    let (mut searches, mut is_own, mut subjects) = (false, false, Vec::new());
    for (place, segment) in segments(tail).enumerate() {
        if operations::is_caller(segment) || segment == "user" && place == 0 {
            is_own = true;
            subjects.pop_if(|words: &mut Vec<String>| *words == ["user"]);
            continue;
        }
        let action = |word: &str| verbs::lookup(word).map(|verb| verb.action);
        searches |= words::lowercase(segment).any(|word| action(&word) == Some(Action::Search));
        let names_thing = |word: &String| {
            !action(word).is_some_and(Action::reads)
                && !NOISE.contains(&word.as_str())
                && !word.starts_with(char::is_numeric)
        };
        let words = words::lowercase(segment).filter(names_thing);
        let words = nouns::singulars(&Vec::from_iter(words).join(" "));
        subjects.extend((!words.is_empty()).then_some(words));
    }
    let subject = subjects.pop().map(|words| words.concat());
    let kind = match (is_own, &subject) {
        (true, None) if !searches && tail == route.template => Kind::Identity,
        (true, _) => Kind::OwnList,
        _ if searches => Kind::Search,
        _ => Kind::List,
    };
    let source = Source {
        tool: &tool.name,
        template: &route.template,
        kind,
        qualifiers: subjects.concat(),
    };
    (source, Vec::from_iter(subject))
}

/// What the reply calls its list, where `chats.list` answers with `rooms`.
fn listed_by_procedure(api: &Api, tool: &Tool) -> Option<String> {
    let signature = api.signature(tool.operation);
    let signature =
        signature.filter(|_| words::ends_with(&tool.definition.request.path, "list"))?;
    match lists::holds(signature, &api.schemas) {
        Holds::List(name, _) => name.map(noun),
        _ => None,
    }
}

/// The kinds of things that a general search offers in its `type` argument, or has in its reply.
fn searched_kinds(api: &Api, tool: &Tool) -> Vec<String> {
    let Some(signature) = api.signature(tool.operation) else {
        return Vec::new();
    };
    let parameters = signature.parameters.iter();
    let choosers = parameters.filter(|it| noun(&it.name).ends_with("type"));
    let offered = choosers.flat_map(|it| search::choices(&it.schema, &api.schemas));
    let members = (lists::reply(signature).into_iter())
        .flat_map(|reply| crate::spec::schema::properties(reply, &api.schemas));
    let plurals = members.map(|it| it.0).filter(|name| name.ends_with('s'));
    offered.chain(plurals).map(noun).collect()
}

/// False if a summary keeps ids from the model.
fn has_id(kind: &FieldType) -> bool {
    let is_id = |name: &str| {
        nouns::singulars(name)
            .iter()
            .any(|it| nouns::may_identify(it))
    };
    match kind {
        FieldType::List(item) => has_id(item),
        FieldType::Object(fields) => fields.iter().any(|it| is_id(&it.name) || has_id(&it.kind)),
        other => *other == FieldType::Json,
    }
}
