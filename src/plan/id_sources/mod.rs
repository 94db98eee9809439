//! Works out which tool supplies each id that a tool needs.
//!
//! A wrong hint costs a model more than a missing one, so the paths and names must back it.

mod needs;
mod nouns;
mod route;
mod sources;

use rayon::prelude::*;

use self::needs::Need;
use self::nouns::noun;
use self::route::{PLACEHOLDER, Route, last_segment, scopes, split_scope};
use self::sources::{Kind, Source, Sources};
use crate::contract::IdLookup;
use crate::plan::Tool;
use crate::spec::model::Api;
use crate::vocabulary::verbs::{self, Action};
use crate::vocabulary::{operations, words};

/// The most ids of one tool that get a source, and the most sources of one id.
const MAX_IDS: usize = 3;
const MAX_ALTERNATIVES: usize = 3;

/// Fills each tool's id sources.
pub fn link(api: &Api, tools: &mut [Tool]) {
    let found = find(api, tools);
    for (tool, id_sources) in tools.iter_mut().zip(found) {
        tool.search.id_sources = id_sources;
    }
}

fn find(api: &Api, tools: &[Tool]) -> Vec<Vec<IdLookup>> {
    let routes: Vec<_> = tools
        .par_iter()
        .map(|tool| Route::parse(&tool.definition.request.path))
        .collect();
    let with_routes = tools.par_iter().zip(&routes);
    let with_needs = with_routes.map(|(tool, route)| (tool, route, needs::of(api, tool, route)));
    let with_needs: Vec<_> = with_needs.collect();
    let mut sources = Sources::default();
    for (tool, route, needs) in &with_needs {
        sources.add(api, tool, route, needs);
    }
    let of_tool = |(tool, route, needs): &(&Tool, &Route, Vec<Need>)| {
        let id_source = |need: &Need| {
            let mut found = sources_of(&sources, tool, route, need);
            found.retain(|source| source.tool != tool.name);
            let names = found.iter().map(|source| source.tool.to_owned());
            Some(IdLookup {
                argument: need.argument.to_owned(),
                own: found.first()?.kind == Kind::Identity,
                tools: names.take(MAX_ALTERNATIVES).collect(),
            })
        };
        needs.iter().filter_map(id_source).take(MAX_IDS).collect()
    };
    with_needs.par_iter().map(of_tool).collect()
}

/// The sources of one id, the likeliest first.
fn sources_of<'a>(
    sources: &'a Sources<'a>,
    tool: &Tool,
    route: &'a Route,
    need: &Need<'a>,
) -> Vec<&'a Source<'a>> {
    let within = need.collection.unwrap_or(&route.template);
    let (scope, member) = (split_scope(within).0, noun(last_segment(within)));
    let by_name = |noun: &str| {
        let mut each = scopes(within).map(|scope| sources.direct.of(noun, scope, route));
        each.find(|found| !found.is_empty()).unwrap_or_default()
    };
    let is_member = need.noun.is_empty() || need.noun == member;
    if inserts_into(tool, route, within) && (is_member || need.collection.is_some()) {
        // What is put into a collection is not in it yet. It may exist outside, unless it is new.
        let thing = if is_member { &member } else { &need.noun };
        let mut found = sources.direct.of(thing, "", route);
        found.retain(|it| it.template != within);
        let may_exist = !is_member || !scope.is_empty();
        return if may_exist && !(is_member && creates(tool)) {
            found
        } else {
            Vec::new()
        };
    }
    if need.collection.is_none() {
        // A bare `id` is that of the operation's own resource, as in `/videos/rate`.
        let resource = route::segments(within).rfind(|segment| segment.ends_with('s'));
        let resource = noun(resource.unwrap_or_default());
        let thing = if need.noun.is_empty() {
            &resource
        } else {
            &need.noun
        };
        let is_new = *thing == resource && words::ends_with(within, "create");
        return if is_new { Vec::new() } else { by_name(thing) };
    }
    let mut found = sources.direct.of(&member, scope, route);
    // `/keys` lists other keys than those of `/vault/keys/{}`.
    found.retain(|source| source.kind != Kind::List || depth(source.template) >= depth(within));
    found.sort_by_key(|source| source.template != within);
    // `/reviews/{book_id}` takes a book, but `/books/{}/notes/{comment_id}` a note.
    let named = if is_member {
        Vec::new()
    } else {
        by_name(&need.noun)
    };
    let is_related = member.contains(&need.noun) || need.noun.contains(&member);
    if !named.is_empty() && (found.is_empty() || scope.is_empty() && !is_related) {
        return named;
    }
    if found.is_empty() {
        let mut nested = sources.nested.of(&member, scope, route);
        nested.sort_by_key(|source| depth(source.template));
        found.extend(nested.first());
    }
    found
}

fn depth(template: &str) -> usize {
    route::segments(template).count()
}

fn summary(tool: &Tool) -> &str {
    tool.own_description.as_deref().unwrap_or_default()
}

fn stated_action(tool: &Tool) -> Option<Action> {
    operations::stated_action(tool.method(), &tool.name, summary(tool))
}

/// Whether the tool's path ends with `collection`, or one of its members, and the tool adds to it.
fn inserts_into(tool: &Tool, route: &Route, collection: &str) -> bool {
    let rest = route.template.strip_prefix(collection);
    match (tool.method(), rest, stated_action(tool)) {
        ("POST" | "PUT", Some("" | PLACEHOLDER), Some(Action::Create)) => true,
        ("POST", Some(""), None) => last_segment(collection).ends_with('s'),
        // To follow, join or subscribe.
        ("PUT", Some(PLACEHOLDER), Some(Action::Other)) => true,
        _ => false,
    }
}

/// Whether it makes a new thing, and does not add one that exists.
fn creates(tool: &Tool) -> bool {
    let opening = words::lowercase(summary(tool)).take(1);
    (opening.chain(words::lowercase(&tool.name))).any(|word| verbs::makes_new(&word))
}

#[cfg(test)]
mod tests;
