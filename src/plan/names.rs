//! Tool names: valid, unique, and kept when other operations come or go.

use std::collections::{BTreeMap, HashMap};

use rayon::prelude::*;

use super::findings::Findings;
use super::readable::{self, Source};
use super::slug::{self, MAX_NAME_LEN};
use super::tool::Draft;
use crate::contract::BuiltIn;
use crate::http::without_placeholders;
use crate::spec::model::Operation;

/// An operation's name before prefix, shortening and clashes.
pub(super) fn own_name(operation: &Operation) -> String {
    own(operation.id.as_deref(), &operation.method, &operation.path)
}

/// A model reads a route more easily than an operationId that is all transliteration.
fn own(id: Option<&str>, method: &str, path: &str) -> String {
    let readable = id.filter(|id| id.contains(|c: char| c.is_ascii_alphabetic()));
    readable.map_or_else(|| slug::snake(&format!("{method} {path}")), slug::snake)
}

fn prefixed(group: Option<&str>, name: &str) -> String {
    let opens_with = |prefix: &&str| {
        let rest = name.strip_prefix(prefix);
        rest.is_some_and(|rest| rest.is_empty() || rest.starts_with('_'))
    };
    match group.filter(|prefix| !opens_with(prefix)) {
        Some(prefix) => format!("{prefix}_{name}"),
        None => name.to_owned(),
    }
}

fn source(draft: &Draft) -> Source<'_> {
    let tool = &draft.tool;
    let id = tool.operation_id.as_deref();
    Source {
        name: own(id, tool.method(), &tool.path),
        opens_with_class: id
            .is_some_and(|id| id.contains("Controller_") || id.contains("Controller.")),
        method: tool.method(),
        path: &tool.path,
    }
}

fn in_group(draft: &Draft, name: &str) -> String {
    slug::shortened(&prefixed(draft.group.as_deref(), name))
}

/// The names that a tool may get if it has no readable one, the best first, without end. None
/// depends on another operation.
fn candidates(draft: &Draft) -> impl Iterator<Item = String> + use<> {
    let (tool, group) = (&draft.tool, draft.group.as_deref());
    let own_name = prefixed(
        group,
        &own(tool.operation_id.as_deref(), tool.method(), &tool.path),
    );
    let (route, group) = (tool.route(), draft.group.clone());
    (0_u64..).map(move |round| match round {
        0 => slug::shortened(&own_name),
        1 => slug::shortened(&prefixed(group.as_deref(), &slug::snake(&route))),
        _ => slug::marked(&own_name, &format!("{route} {round}")),
    })
}

/// How many candidates a former name is looked for among. Any other was chosen by annotations or
/// by an operationId that are gone.
const FORMER_CANDIDATES: usize = 4;

/// Explicit names go first, then former ones, then readable ones, then each tool's best candidate
/// that is free.
pub(super) fn assign(
    drafts: &mut [Draft],
    former: &BTreeMap<String, String>,
    findings: &mut Findings,
) {
    let mut owners: HashMap<String, String> = HashMap::with_capacity(drafts.len());
    owners.extend(
        BuiltIn::reserved_names().map(|name| (name.to_owned(), "a built-in tool".to_owned())),
    );
    for draft in drafts.iter_mut() {
        take_explicit(draft, &mut owners, findings);
    }
    let readable = readable::choose(&Vec::from_par_iter(drafts.par_iter().map(source)));
    let operations = drafts.iter().map(|draft| draft.tool.operation);
    let readable: HashMap<_, _> = operations.zip(readable).collect();
    let mut waiting: Vec<_> = drafts
        .iter_mut()
        .filter(|it| it.tool.name.is_empty())
        .collect();
    // The spec's order must not decide a clash.
    waiting.sort_by_cached_key(|draft| (draft.tool.path.len(), draft.tool.route()));
    take_former(&mut waiting, former, str::to_owned, &mut owners);
    take_former(&mut waiting, former, without_placeholders, &mut owners);
    waiting.retain_mut(|draft| match &readable[&draft.tool.operation] {
        Some(name) => !take(draft, in_group(draft, name), &mut owners),
        None => true,
    });
    let mut waiting: Vec<_> = waiting.into_iter().map(|it| (candidates(it), it)).collect();
    while !waiting.is_empty() {
        waiting.retain_mut(|(candidates, draft)| {
            candidates
                .next()
                .is_some_and(|name| !take(draft, name, &mut owners))
        });
    }
}

/// Gives each waiting tool a name that a route with the same `identity` had.
fn take_former(
    waiting: &mut Vec<&mut Draft>,
    former: &BTreeMap<String, String>,
    identity: fn(&str) -> String,
    owners: &mut HashMap<String, String>,
) {
    let mut names: HashMap<String, Vec<&String>> = HashMap::new();
    for (route, name) in former {
        if !owners.contains_key(name) {
            names.entry(identity(route)).or_default().push(name);
        }
    }
    waiting.retain_mut(|draft| {
        let Some(names) = names.get(&identity(&draft.tool.route())) else {
            return true;
        };
        let variants = [false, true].map(|is_twin| source(draft).variants(is_twin));
        let variants = Vec::from_iter(variants.iter().flatten().map(|it| in_group(draft, it)));
        !candidates(draft)
            .take(FORMER_CANDIDATES)
            .chain(variants)
            .any(|name| names.contains(&&name) && take(draft, name, owners))
    });
}

fn take(draft: &mut Draft, name: String, owners: &mut HashMap<String, String>) -> bool {
    let is_free = !name.is_empty() && !owners.contains_key(&name);
    if is_free {
        owners.insert(name.clone(), format!("`{}`", draft.tool.route()));
        draft.tool.name = name;
    }
    is_free
}

fn take_explicit(draft: &mut Draft, owners: &mut HashMap<String, String>, findings: &mut Findings) {
    let Some(given) = &draft.rules.name else {
        return;
    };
    let own_name = slug::snake(&given.value);
    let name = prefixed(draft.group.as_deref(), &own_name);
    if own_name.is_empty() || name.len() > MAX_NAME_LEN {
        let help = format!("Use a-z, 0-9 and `_`, at most {MAX_NAME_LEN} with the group's prefix.");
        findings.report(
            given
                .mistake(format!("`{}` cannot name a tool", given.value))
                .help(help),
        );
    } else if let Some(owner) = owners.get(&name) {
        let cause = format!(
            "`{name}` would name both {owner} and `{}`",
            draft.tool.route()
        );
        let help = "Give each tool a name of its own.";
        findings.report(given.mistake(cause).help(help));
    } else {
        take(draft, name, owners);
    }
}
