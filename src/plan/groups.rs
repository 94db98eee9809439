//! Puts each tool into a group: one of the annotations, or else one made from its tag or path.

use std::collections::{BTreeMap, BTreeSet, HashSet};

use super::findings::Findings;
use super::tool::Draft;
use super::{Group, slug};
use crate::annotations::Annotations;
use crate::http::template;
use crate::spec::model::{Api, Operation};
use crate::text;
use crate::vocabulary::sentences;

/// Leaves a tool half of its name.
pub(crate) const MAX_PREFIX_LEN: usize = 32;
const MAX_DERIVED_LEN: usize = 48;
const MAX_DESCRIPTION_LEN: usize = 200;

pub(super) fn prefix(key: &str) -> String {
    slug::snake(key)
}

pub(super) fn assign(
    api: &Api,
    annotations: &Annotations,
    drafts: &mut [Draft],
    findings: &mut Findings,
) -> Vec<Group> {
    let mut groups = annotated(annotations, findings);
    let prefixes: HashSet<String> = groups.iter().map(|group| group.name.clone()).collect();
    // Switching an annotated group on must not bring other tools along.
    let apart = |mut name: String| {
        while prefixes.contains(&name) {
            name.push_str("_other");
        }
        name
    };
    for draft in drafts.iter_mut() {
        let derived = || {
            api.operations
                .get(draft.tool.operation)
                .map(derived_name)
                .map(apart)
        };
        draft.tool.group = draft.group.clone().or_else(derived).unwrap_or_default();
    }

    let used: BTreeSet<&str> = drafts
        .iter()
        .map(|draft| draft.tool.group.as_str())
        .collect();
    groups.retain(|group| used.contains(group.name.as_str()));
    let tags = api
        .tags
        .iter()
        .rev()
        .map(|tag| (apart(name_of(&tag.name)), &tag.description));
    let tags: BTreeMap<_, _> = tags.collect();
    let derived = used.into_iter().filter(|name| !prefixes.contains(*name));
    groups.extend(derived.map(|name| {
        let about = tags
            .get(name)
            .map(|about| text::plain(about, MAX_DESCRIPTION_LEN));
        Group {
            name: name.to_owned(),
            description: sentences::first(&about.unwrap_or_default()).to_owned(),
            annotated: false,
        }
    }));
    groups
}

fn annotated(annotations: &Annotations, findings: &mut Findings) -> Vec<Group> {
    let mut names = HashSet::new();
    let mut groups = Vec::new();
    for (key, group) in annotations.groups.iter() {
        let name = prefix(&key.value);
        if name.is_empty() || name.len() > MAX_PREFIX_LEN {
            let cause = format!("`{}` cannot be the prefix of tool names", key.value);
            let help = format!("Use at most {MAX_PREFIX_LEN} of a-z, 0-9 and `_`.");
            findings.report(key.mistake(cause).help(help));
        } else if !names.insert(name.clone()) {
            let cause = format!("two groups have the prefix `{name}`");
            findings.report(key.mistake(cause).help("Join them, or rename one."));
        }
        groups.push(Group {
            name,
            description: text::one_line(group.description.as_deref().unwrap_or_default()),
            annotated: true,
        });
    }
    groups
}

fn name_of(text: &str) -> String {
    slug::head(&slug::snake(text), MAX_DERIVED_LEN).to_owned()
}

fn derived_name(operation: &Operation) -> String {
    let segments = template(&operation.path)
        .split('/')
        .filter(|it| is_meaningful(it));
    let sources = operation.tags.iter().map(String::as_str).chain(segments);
    let name = sources.map(name_of).find(|name| !name.is_empty());
    name.unwrap_or_else(|| "general".to_owned())
}

/// Not so a placeholder, a version, or a word that many APIs open all of their paths with.
pub(crate) fn is_meaningful(segment: &str) -> bool {
    let segment = segment.to_ascii_lowercase();
    let number = segment.strip_prefix('v').unwrap_or(&segment);
    !segment.contains('{')
        && !number.starts_with(|c: char| c.is_ascii_digit())
        && !["api", "apis", "rest"].contains(&segment.as_str())
}
