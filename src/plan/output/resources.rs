//! Connects the tools that show a resource with those that change it.

use std::collections::{BTreeSet, HashMap};

use rayon::prelude::*;

use super::update;
use crate::contract::{
    Access, IdSource, Merge, Parameter, Place, Reader, Request, ResourceKey, Shows,
};
use crate::http::{picks_one, without_placeholders};
use crate::plan::Tool;
use crate::spec::model::Api;
use crate::vocabulary::{ids, template, words};

/// Parameters that make a read give less than the resource.
const NARROWING_WORDS: [&str; 4] = ["fields", "select", "exclude", "view"];
/// Those that make it give more, or in another form.
const VIEW_WORDS: [&str; 4] = ["expand", "include", "format", "pretty"];

/// Segments that say what the next one is, as in `/things/name/{name}`.
const LOOK_UP_WORDS: [&str; 6] = ["id", "name", "slug", "key", "email", "code"];

/// A resource that some tool updates.
struct Resource<'t> {
    route: String,
    /// The parameters that identify it: those of the path, then required ones of the query.
    ids: Vec<&'t Parameter>,
    /// That tool erases what its body leaves out.
    is_replaced: bool,
}

pub(crate) fn link(api: &Api, tools: &mut [Tool]) {
    let routes: Vec<_> = (tools.iter().map(|it| route(&it.definition.request))).collect();
    let read = (tools.iter().zip(&routes)).filter(|(tool, _)| tool.method() == "GET");
    let read: BTreeSet<_> = read.map(|(_, route)| route).collect();
    for (tool, route) in tools.iter_mut().zip(&routes) {
        // Without a GET, a POST's path is no resource.
        if tool.method() == "POST" && !read.contains(route) {
            tool.definition.update = None;
        }
    }
    let routed = || tools.iter().zip(&routes);
    let gets = routed().filter(|(tool, _)| tool.method() == "GET" && tool.access == Access::Read);
    let gets: HashMap<_, _> = gets.rev().map(|(tool, route)| (route, tool)).collect();
    let mut resources = HashMap::<_, Vec<_>>::new();
    for (tool, route) in routed().filter(|(tool, _)| tool.definition.update.is_some()) {
        let resource = Resource::of(tool, route, gets.get(route).copied());
        resources
            .entry(collection(route))
            .or_default()
            .push(resource);
    }
    let guarded = routed().filter(|(tool, _)| takes_if_match(&tool.definition.request));
    let guarded: BTreeSet<_> = guarded.map(|(_, route)| route).collect();

    let links = tools.par_iter().zip(&routes).map(|(tool, route)| {
        let get = gets.get(route).filter(|_| tool.access > Access::Read);
        // An action on a resource takes the resource's ETag, and a new one has its first.
        let next = guarded.range::<&String, _>(route..).next();
        let is_one = picks_one(route) || tool.access > Access::Read;
        let is_guarded = |it: &&&String| **it == route || (is_one && it.starts_with(route));
        let retyped = |get: &&Tool| {
            let style = tool.definition.update.as_ref()?.edit.as_ref()?;
            let (write, read) = (
                api.signature(tool.operation)?,
                api.signature(get.operation)?,
            );
            let sends_back = matches!(style.merge, Merge::Replace | Merge::Members);
            sends_back.then(|| update::retyped(write, read, &api.schemas))?
        };
        (
            get.and_then(|get| reader(tool, get)),
            get.is_some_and(|get| reads_a_part(get)),
            get.and_then(retyped),
            shows(tool, route, &resources),
            next.filter(is_guarded).is_some(),
        )
    });
    let links: Vec<_> = links.collect();
    for (tool, (reader, is_part, retyped, shows, shows_etag)) in tools.iter_mut().zip(links) {
        let definition = &mut tool.definition;
        if let Some(update) = &mut definition.update {
            update.edit.take_if(|_| reader.is_none() || is_part);
            update.retyped = retyped;
        }
        (definition.reader, definition.shows) = (reader, shows);
        definition.shape.shows_etag = shows_etag;
    }
}

/// The same for all requests to one resource, however its parameters are named. An ending other
/// than `.json` gives another form of it, which is no ground for an edit.
fn route(request: &Request) -> String {
    let path = without_placeholders(&request.path);
    let path = path.trim_end_matches('/').trim_end_matches(".json");
    match request.fixed_query.as_str() {
        "" => path.to_owned(),
        query => format!("{path}?{query}"),
    }
}

/// The path of the collection: `/things` for `/things/{id}` and for `/things/name/{name}`.
fn home(route: &str) -> &str {
    let literal = route.trim_end_matches(['/', '{', '}']);
    let is_look_up =
        |last: &str| words::starts_with(last, "by") || words::ends_in_any(last, &LOOK_UP_WORDS);
    match literal.rsplit_once('/') {
        Some((start, last))
            if literal != route && start.ends_with(char::is_alphanumeric) && is_look_up(last) =>
        {
            start
        }
        _ => literal,
    }
}

fn collection(route: &str) -> &str {
    home(route).rsplit('/').next().unwrap_or_default()
}

fn takes_if_match(request: &Request) -> bool {
    let mut headers = (request.parameters.iter()).filter(|it| it.place == Place::Header);
    headers.any(|it| it.name.eq_ignore_ascii_case("if-match"))
}

/// In the order of the path.
fn path_parameters(request: &Request) -> impl Iterator<Item = &Parameter> {
    template::names(&request.path).filter_map(|name| parameter(request, Place::Path, name))
}

fn parameter<'r>(request: &'r Request, place: Place, name: &str) -> Option<&'r Parameter> {
    (request.parameters.iter()).find(|it| it.place == place && it.name == name)
}

fn is_required(tool: &Tool, parameter: &Parameter) -> bool {
    tool.required_arguments().any(|it| it == parameter.argument)
}

fn is_always_sent(tool: &Tool, parameter: &Parameter) -> bool {
    let bound = &tool.definition.request.bound;
    bound.contains_key(&parameter.argument) || is_required(tool, parameter)
}

fn narrows(parameter: &Parameter) -> bool {
    let is_named = |word: &&str| words::contains(&parameter.name, word);
    let identifies = parameter.place == Place::Path || ids::owner(&parameter.name).is_some();
    !identifies && NARROWING_WORDS.iter().any(is_named)
}

/// Whether each call of `get` asks for only some fields. An edit would erase the others.
fn reads_a_part(get: &Tool) -> bool {
    let mut parameters = get.definition.request.parameters.iter();
    parameters.any(|it| narrows(it) && is_always_sent(get, it))
}

/// `None` if the GET needs an argument that the write does not have, or may be bound to read
/// another resource.
fn reader(write: &Tool, get: &Tool) -> Option<Reader> {
    let (writing, reading) = (&write.definition.request, &get.definition.request);
    let mut pairs: Vec<_> = (path_parameters(reading).zip(path_parameters(writing))).collect();
    for own in reading
        .parameters
        .iter()
        .filter(|it| it.place != Place::Path)
    {
        let is_view = narrows(own) || VIEW_WORDS.iter().any(|it| words::contains(&own.name, it));
        let is_condition = own.place == Place::Header && words::starts_with(&own.name, "if");
        match parameter(writing, own.place, &own.name) {
            None if is_required(get, own) => return None,
            Some(twin) if is_required(get, own) || !(is_view || is_condition) => {
                pairs.push((own, twin));
            }
            _ => {}
        }
    }
    let is_bound_otherwise = |(own, twin): &(&Parameter, &Parameter)| {
        let source = |request: &Request, it: &Parameter| {
            Some(request.bound.get(&it.argument)?.source.clone())
        };
        source(reading, own).is_some_and(|it| Some(it) != source(writing, twin))
    };
    if pairs.iter().any(is_bound_otherwise) {
        return None;
    }
    pairs.retain(|(own, _)| !reading.bound.contains_key(&own.argument));
    let names =
        |(own, twin): (&Parameter, &Parameter)| (own.argument.clone(), twin.argument.clone());
    Some(Reader {
        tool: get.name.clone(),
        arguments: pairs.into_iter().map(names).collect(),
    })
}

impl<'t> Resource<'t> {
    fn of(tool: &'t Tool, route: &str, get: Option<&Tool>) -> Self {
        let request = &tool.definition.request;
        let identifies = |it: &&Parameter| {
            let is_read =
                |get: &Tool| parameter(&get.definition.request, it.place, &it.name).is_some();
            it.place == Place::Query && is_required(tool, it) && get.is_some_and(is_read)
        };
        let in_query = request.parameters.iter().filter(identifies);
        Self {
            route: route.to_owned(),
            is_replaced: tool
                .definition
                .update
                .iter()
                .any(|it| it.merge == Merge::Replace),
            ids: path_parameters(request).chain(in_query).collect(),
        }
    }

    /// How much of the start of `route` is its own, in whole segments.
    fn shared_start<'r>(&self, route: &'r str) -> impl Iterator<Item = &'r str> {
        let pairs = route.split('/').zip(self.route.split('/'));
        pairs.map_while(|(own, other)| (own == other).then_some(own))
    }

    /// Where a call of `request` gets each id.
    fn key(&self, request: &Request, route: &str) -> ResourceKey {
        let shared = self.shared_start(route).map(|it| it.matches('{').count());
        let mut by_position = path_parameters(request).take(shared.sum());
        let source = |id: &&Parameter| {
            let by_name = || parameter(request, id.place, &id.name);
            // `id` in another path is another thing's.
            let by_name = by_name().filter(|_| id.place != Place::Path || id.name != "id");
            match by_position.next().or(by_name) {
                Some(own) => IdSource::Argument(own.argument.clone()),
                None => IdSource::Reply(id.name.clone()),
            }
        };
        ResourceKey {
            route: self.route.clone(),
            ids: self.ids.iter().map(source).collect(),
        }
    }
}

/// A resource is shown at its own route and by a list, a search or a look-up of its collection.
fn shows(tool: &Tool, route: &str, resources: &HashMap<&str, Vec<Resource<'_>>>) -> Option<Shows> {
    let (request, is_read) = (&tool.definition.request, tool.access == Access::Read);
    let named = |collection| resources.get(collection).into_iter().flatten();
    let items = |collection| named(collection).filter(|it| picks_one(&it.route));
    let own = named(collection(route)).find(|it| it.route == route);
    let is_shown = match own {
        Some(_) => tool.method() == "GET" || tool.definition.update.is_some(),
        None => is_read || (tool.method() == "POST" && !picks_one(route)),
    };
    // As in `/things/search`.
    let before = route
        .rsplit('/')
        .nth(1)
        .filter(|_| is_read && !picks_one(route));
    let candidates = items(collection(route)).chain(before.into_iter().flat_map(items));
    let nearest = own.or_else(|| candidates.max_by_key(|it| it.shared_start(route).count()));
    let nearest = nearest.filter(|_| is_shown)?;

    let is_alias = |it: &&Resource<'_>| {
        it.route != route && picks_one(&nearest.route) && home(&it.route) == home(&nearest.route)
    };
    let mut others: Vec<_> = items(collection(&nearest.route)).filter(is_alias).collect();
    others.sort_by_key(|it| &it.route);
    others.dedup_by_key(|it| it.route.clone());
    let own_key = own.map(|own| own.key(request, route));
    let other_keys = others.into_iter().filter_map(|other| {
        let mut key = other.key(request, route);
        // The call's own parameters do not name this item.
        let last = other.route.matches('{').count().checked_sub(1)?;
        *key.ids.get_mut(last)? = IdSource::Reply(other.ids.get(last)?.name.clone());
        Some(key)
    });
    // Where no read can be whole, a patch could never pass. It erases nothing that it leaves out.
    let is_replaced =
        named(collection(&nearest.route)).any(|it| it.route == nearest.route && it.is_replaced);
    let is_guarded = |it: &&Parameter| is_replaced || !is_always_sent(tool, it);
    let narrowing = request
        .parameters
        .iter()
        .filter(|it| narrows(it))
        .filter(is_guarded);
    Some(Shows {
        narrowed_by: narrowing.map(|it| it.argument.clone()).collect(),
        keys: own_key.into_iter().chain(other_keys).collect(),
        is_list: own.is_none() && is_read && !picks_one(route),
    })
}
