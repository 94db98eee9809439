//! Works out which tool supplies each id that a tool needs.
//!
//! A wrong hint costs a model more than a missing one, so a supplier must be backed by the paths
//! or the names, and must not be contradicted by the reply schemas.

mod directory;
mod needs;
mod nouns;
mod replies;
mod route;
mod sources;

use self::directory::Directory;
use self::route::Route;
use self::sources::{Kind, Source};
use crate::api::Api;
use crate::plan::{LONGEST_DESCRIPTION, Tool};

/// The most ids of one tool that get a supplier, and the most suppliers of one id.
const MOST_IDS: usize = 3;
const MOST_ALTERNATIVES: usize = 3;

/// Fills each tool's `suppliers`, and names the likeliest for each id in its description.
pub fn link(api: &Api, tools: &mut [Tool]) {
    let paths = api.operations.iter().map(|operation| &operation.path);
    let routes: Vec<_> = paths.map(|path| Route::parse(path)).collect();
    let directory = Directory::new(api, &routes, tools);
    let links = |tool: &Tool| Some(links(api, tool, routes.get(tool.operation)?, &directory));
    let all: Vec<_> = tools
        .iter()
        .map(|tool| links(tool).unwrap_or_default())
        .collect();
    for (tool, links) in tools.iter_mut().zip(all) {
        tool.suppliers = likeliest_first(&links);
        explain(&mut tool.description, &links);
    }
}

/// The suppliers of one id.
#[derive(Debug)]
struct Link {
    /// As in `issue_number from list_issues`.
    hint: String,
    suppliers: Vec<String>,
}

fn links(api: &Api, tool: &Tool, route: &Route, directory: &Directory) -> Vec<Link> {
    let needs = needs::of(api, tool, route).into_iter();
    let links =
        needs.filter_map(|need| link_to(need.argument, &directory.suppliers(tool, route, &need)));
    links.take(MOST_IDS).collect()
}

fn link_to(argument: &str, sources: &[&Source]) -> Option<Link> {
    let likeliest = sources.first()?;
    let whose = if likeliest.kind == Kind::Identity {
        "your own "
    } else {
        ""
    };
    let names = sources.iter().map(|source| source.tool.name.clone());
    Some(Link {
        hint: format!("{whose}{argument} from {}", likeliest.tool.name),
        suppliers: names.take(MOST_ALTERNATIVES).collect(),
    })
}

/// The best supplier of each id, then the second best of each, and so on.
fn likeliest_first(links: &[Link]) -> Vec<String> {
    let ranks = 0..MOST_ALTERNATIVES;
    let names = ranks.flat_map(|rank| {
        links
            .iter()
            .filter_map(move |link| link.suppliers.get(rank))
    });
    let distinct: indexmap::IndexSet<_> = names.collect();
    distinct.into_iter().cloned().collect()
}

/// Ends the description with the hints, and shortens it if they would not fit otherwise.
fn explain(description: &mut String, links: &[Link]) {
    let hints: Vec<_> = links.iter().map(|link| link.hint.as_str()).collect();
    if hints.is_empty() {
        return;
    }
    let sentence = format!("Get {}.", hints.join(", "));
    let room = LONGEST_DESCRIPTION.saturating_sub(sentence.chars().count() + ". ".len());
    let own = crate::text::cut(description, room);
    let is_closed = own.is_empty() || own.ends_with(['.', '!', '?', '…', '。']);
    let stop = if is_closed { "" } else { "." };
    *description = format!("{own}{stop} {sentence}").trim_start().to_owned();
}
