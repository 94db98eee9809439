//! `groups`: one for each first tag or, where operations have none, for each part of the paths.

use indexmap::{IndexMap, IndexSet};

use super::yaml::{self, Yaml};
use crate::annotations::{Index, Selector};
use crate::http::template;
use crate::plan::{MAX_PREFIX_LEN, is_meaningful, slug};
use crate::spec::model::{Api, Operation};
use crate::text;
use crate::vocabulary::sentences;

const MAX_DESCRIPTION_LEN: usize = 100;

/// The selectors of each group, by its name.
type Groups = IndexMap<String, IndexSet<String>>;

pub(super) fn section(api: &Api, index: &Index<'_>) -> Yaml {
    let served = api
        .operations
        .iter()
        .filter(|it| !it.deprecated && it.signature.is_ok());
    let (mut groups, mut untagged) = (Groups::new(), Vec::new());
    for operation in served {
        let mut tags = operation.tags.iter();
        if let Some((name, tag)) = tags.find_map(|tag| Some((name_of(tag)?, tag.trim()))) {
            let selector = format!("tag:{}", Selector::escape(tag));
            groups.entry(name).or_default().insert(selector);
        } else {
            untagged.push(operation);
        }
    }
    for (name, selectors) in by_path(&untagged) {
        groups.entry(name).or_default().extend(selectors);
    }
    groups.retain(|_, selectors| {
        selectors
            .retain(|text| yaml::can_write(text) && !index.select(&Selector::new(text)).is_empty());
        !selectors.is_empty()
    });
    write(api, &groups)
}

fn name_of(text: &str) -> Option<String> {
    let name = slug::head(&slug::snake(text), MAX_PREFIX_LEN).to_owned();
    Some(name).filter(|name| !name.is_empty())
}

/// A segment that only one operation has would just repeat that tool's name, and makes no group.
fn by_path(operations: &[&Operation]) -> Groups {
    let paths: Vec<Vec<_>> = operations
        .iter()
        .map(|operation| topics(&operation.path).collect())
        .collect();
    let depth = shared_depth(&paths);
    let mut members = IndexMap::<_, Vec<_>>::new();
    for (name, opening) in paths.iter().filter_map(|topics| topics.get(depth)) {
        members
            .entry(name.clone())
            .or_default()
            .push(format!("{}/**", Selector::escape(opening)));
    }
    members.retain(|_, selectors| selectors.len() > 1);
    members
        .into_iter()
        .map(|(name, selectors)| (name, selectors.into_iter().collect()))
        .collect()
}

/// The name of each segment that says what a path is about, and the path up to its end.
fn topics(key: &str) -> impl Iterator<Item = (String, &str)> {
    /// Further segments are too particular to name a group.
    const MAX_SEGMENTS: usize = 4;
    let path = template(key);
    let ends = path
        .match_indices('/')
        .map(|(at, _)| at)
        .chain([path.len()]);
    let topics = ends.filter_map(|end| {
        let opening = path.get(..end)?;
        let (_, segment) = opening
            .rsplit_once('/')
            .filter(|(_, it)| is_meaningful(it))?;
        Some((name_of(segment)?, opening))
    });
    topics.take(MAX_SEGMENTS)
}

/// How many topics all paths open with and go on from, such as the product's name.
fn shared_depth(paths: &[Vec<(String, &str)>]) -> usize {
    let is_shared = |depth: &usize| {
        let first = paths.first().and_then(|topics| topics.get(*depth));
        first.is_some()
            && paths
                .iter()
                .all(|topics| topics.get(*depth) == first && topics.len() > depth + 1)
    };
    (0..).take_while(is_shared).count()
}

fn write(api: &Api, groups: &Groups) -> Yaml {
    let tags = api
        .tags
        .iter()
        .rev()
        .filter_map(|tag| Some((name_of(&tag.name)?, &tag.description)));
    let descriptions: IndexMap<_, _> = tags.collect();
    let mut yaml = Yaml::default();
    if !groups.is_empty() {
        yaml.note(
            0,
            "A group's key opens the names of its tools, so keep it short.",
        );
        yaml.line(0, "groups:");
    }
    for (name, selectors) in groups {
        let about = descriptions
            .get(name)
            .map(|about| text::plain(about, MAX_DESCRIPTION_LEN))
            .unwrap_or_default();
        let about = match sentences::first(&about).trim() {
            about if about.is_empty() || about.ends_with('…') => String::new(),
            about => format!(", description: {}", yaml::scalar(about)),
        };
        let (name, selectors) = (yaml::scalar(name), yaml::list(selectors));
        yaml.line(1, format!("{name}: {{match: {selectors}{about}}}"));
    }
    yaml
}
