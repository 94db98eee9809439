//! Chooses among the sources those that supply one id.

use std::collections::{HashMap, HashSet};

use super::needs::Need;
use super::nouns;
use super::replies;
use super::route::{PLACEHOLDER, Route, scopes, segments, split_scope};
use super::sources::{Kind, Source};
use crate::api::{Api, Operation};
use crate::plan::Tool;

/// Only so many sources of one noun are looked at, which keeps the work linear.
const MOST_CANDIDATES: usize = 8;

#[derive(Debug)]
pub(super) struct Directory<'a> {
    api: &'a Api,
    /// The spec's GET operations by template, served or not.
    readers: HashMap<&'a str, &'a Operation>,
    sources: Vec<Source<'a>>,
    by_template: HashMap<&'a str, usize>,
    by_scope: HashMap<&'a str, HashMap<String, Vec<usize>>>,
    /// Those with a single placeholder, by noun.
    one_step_away: HashMap<String, Vec<usize>>,
}

impl<'a> Directory<'a> {
    /// `routes` are those of the API's operations, in their order.
    pub(super) fn new(api: &'a Api, routes: &'a [Route], tools: &'a [Tool]) -> Self {
        let templates = routes.iter().map(|route| route.template.as_str());
        let collections: HashSet<_> = templates
            .clone()
            .filter_map(|template| template.strip_suffix(PLACEHOLDER))
            .collect();
        let source = |tool: &'a Tool| {
            let route = routes.get(tool.operation)?;
            Source::of(
                api,
                tool,
                route,
                collections.contains(route.template.as_str()),
            )
        };
        let mut sources: Vec<_> = tools.iter().filter_map(source).collect();
        sources.sort_by_key(|source| (source.qualifiers.len(), source.kind));
        let operations = templates.zip(&api.operations);
        let mut directory = Self {
            api,
            readers: operations
                .filter(|(_, operation)| operation.method == "GET")
                .collect(),
            sources: Vec::new(),
            by_template: HashMap::new(),
            by_scope: HashMap::new(),
            one_step_away: HashMap::new(),
        };
        sources.into_iter().for_each(|source| directory.add(source));
        directory
    }

    fn add(&mut self, source: Source<'a>) {
        let position = self.sources.len();
        let (scope, _) = split_scope(source.template);
        self.by_template.entry(source.template).or_insert(position);
        for noun in &source.nouns {
            let in_scope = self.by_scope.entry(scope).or_default();
            in_scope.entry(noun.clone()).or_default().push(position);
            if scope.matches(PLACEHOLDER).count() == 1 && owner(scope) != *noun {
                self.one_step_away
                    .entry(noun.clone())
                    .or_default()
                    .push(position);
            }
        }
        self.sources.push(source);
    }

    /// The sources of `need`, the likeliest first.
    pub(super) fn suppliers(&self, tool: &Tool, route: &Route, need: &Need) -> Vec<&Source<'a>> {
        let by_name = |within| {
            let mut found = need
                .nouns
                .iter()
                .map(|noun| self.of_noun(noun, within, route));
            found.find(|sources| !sources.is_empty())
        };
        let mut found = match need.collection {
            None => by_name(&route.template).unwrap_or_default(),
            Some(collection) => {
                let noun = last_noun(collection);
                let is_foreign = !need
                    .nouns
                    .iter()
                    .any(|named| named.contains(&noun) || noun.contains(named));
                let is_added = is_added_by(tool, route, collection);
                let members = if is_added && is_foreign {
                    Vec::new()
                } else {
                    self.of_collection(collection, &noun, route)
                };
                let is_nested = collection.contains(PLACEHOLDER);
                match is_foreign && (members.is_empty() || !is_nested) {
                    true => by_name(collection).unwrap_or(members),
                    false => members,
                }
            }
        };
        found.retain(|source| source.tool.name != tool.name);
        found
    }

    /// The sources of `noun` in the narrowest scope of the path `within` that has any.
    fn of_noun(&self, noun: &str, within: &str, route: &Route) -> Vec<&Source<'a>> {
        let mut found = scopes(within).map(|scope| self.in_scope(scope, noun, route));
        found
            .find(|sources| !sources.is_empty())
            .unwrap_or_default()
    }

    fn in_scope(&self, scope: &str, noun: &str, route: &Route) -> Vec<&Source<'a>> {
        let positions = self
            .by_scope
            .get(scope)
            .and_then(|by_noun| by_noun.get(noun));
        let mut sources: Vec<_> = self.fitting(positions, route).collect();
        // A list that shares more of the tool's path is the more particular one.
        sources.sort_by_key(|source| (source.kind, std::cmp::Reverse(source.qualifiers.len())));
        sources
    }

    /// Those of `positions` that are not about a part of the API that `route` is not in.
    fn fitting(
        &self,
        positions: Option<&Vec<usize>>,
        route: &Route,
    ) -> impl Iterator<Item = &Source<'a>> {
        let positions = positions.into_iter().flatten().take(MOST_CANDIDATES);
        let sources = positions.filter_map(|&position| self.sources.get(position));
        sources.filter(|source| source.qualifiers.iter().all(|word| route.mentions(word)))
    }

    /// The sources of the members of `collection`: its own list, and what finds the same things.
    fn of_collection(&self, collection: &str, noun: &str, route: &Route) -> Vec<&Source<'a>> {
        let (scope, _) = split_scope(collection);
        let own = self
            .by_template
            .get(collection)
            .and_then(|&position| self.sources.get(position));
        let member = self
            .readers
            .get(format!("{collection}{PLACEHOLDER}").as_str());
        let likeness = |source: &Source| replies::are_alike(self.api, member?, source.tool);
        let has_list = self.readers.contains_key(collection);
        let mut others = self.in_scope(scope, noun, route);
        others.retain(|source| {
            source.template != collection && !(has_list && source.kind == Kind::List)
        });
        if !scope.is_empty() {
            let global = self.in_scope("", noun, route).into_iter();
            others
                .extend(global.filter(|source| {
                    source.kind == Kind::Search && likeness(source) == Some(true)
                }));
        } else if !has_list && others.is_empty() {
            others.extend(self.fitting(self.one_step_away.get(noun), route));
        }
        others
            .retain(|source| source.kind == Kind::GeneralSearch || likeness(source) != Some(false));
        own.into_iter().chain(others).collect()
    }
}

fn last_noun(template: &str) -> String {
    nouns::words(segments(template).next_back().unwrap_or_default()).concat()
}

/// What the placeholder that ends `scope` picks.
fn owner(scope: &str) -> String {
    last_noun(scope.strip_suffix(PLACEHOLDER).unwrap_or(scope))
}

/// Whether `tool` puts a member into `collection`, whose list therefore does not have it yet.
fn is_added_by(tool: &Tool, route: &Route, collection: &str) -> bool {
    const VERBS: [&str; 5] = ["add", "assign", "follow", "like", "save"];
    let is_verb = |word: &String| VERBS.contains(&word.as_str());
    let opening = tool.description.split(' ').next().unwrap_or_default();
    matches!(tool.method.as_str(), "POST" | "PUT")
        && route.template.strip_suffix(PLACEHOLDER) == Some(collection)
        && nouns::words(opening)
            .iter()
            .chain(&nouns::words(&tool.name))
            .any(is_verb)
}
