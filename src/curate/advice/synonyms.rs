//! Tools whose names differ only in a verb that means the same.

use std::collections::HashSet;

use indexmap::IndexMap;

use super::descriptions::own_text;
use crate::plan::Tool;

#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
enum Meaning {
    Get,
    Search,
    Create,
    Update,
    Delete,
}

/// Sets of two or more tools, in the plan's order.
pub(super) fn sets(tools: &[Tool]) -> Vec<Vec<&Tool>> {
    let mut by_sense = IndexMap::<_, Vec<&Tool>>::with_capacity(tools.len());
    for tool in tools {
        let Some((meanings, object)) = sense(&tool.name) else {
            continue;
        };
        for meaning in meanings {
            by_sense
                .entry((meaning, object.clone()))
                .or_default()
                .push(tool);
        }
    }
    // `find` and `query` meet under two meanings.
    let mut reported = HashSet::new();
    let sets = by_sense
        .into_values()
        .filter(|set| set.len() > 1 && !is_explained(set));
    sets.filter(|set| reported.insert(set.first().map(|tool| &tool.name)))
        .collect()
}

/// What the first verb of a name may mean, and the other words.
fn sense(name: &str) -> Option<(&'static [Meaning], String)> {
    let mut words: Vec<_> = name.split('_').collect();
    let is_plural = name.ends_with('s') && !name.ends_with("ss") && !name.ends_with("us");
    let verb = |(at, word): (usize, &&str)| Some((at, meanings(word, at == 0 && is_plural)?));
    let (position, meanings) = words.iter().enumerate().find_map(verb)?;
    words.remove(position);
    Some((meanings, words.join("_")))
}

fn meanings(word: &str, opens_a_plural: bool) -> Option<&'static [Meaning]> {
    Some(match word {
        "describe" | "fetch" | "get" | "load" | "read" | "retrieve" | "show" => &[Meaning::Get],
        // `list_users` is `get_users`, but `list_user` is not `get_user`.
        "list" if opens_a_plural => &[Meaning::Get],
        "list" => &[],
        "find" | "lookup" | "query" => &[Meaning::Get, Meaning::Search],
        "search" => &[Meaning::Search],
        "add" | "create" | "insert" | "make" => &[Meaning::Create],
        "change" | "edit" | "modify" | "update" => &[Meaning::Update],
        "delete" | "destroy" | "erase" | "remove" => &[Meaning::Delete],
        _ => return None,
    })
}

/// One of the descriptions names another of the tools, presumably to say how they differ.
fn is_explained(set: &[&Tool]) -> bool {
    let names: HashSet<_> = set.iter().map(|tool| tool.name.as_str()).collect();
    set.iter().any(|tool| {
        let mut words = own_text(tool).split(|c: char| !c.is_ascii_alphanumeric() && c != '_');
        words.any(|word| word != tool.name && names.contains(word))
    })
}
