//! Finds out from an operation's arguments and reply how its list is paged.
//!
//! Page numbers and offsets go before cursors: if the API ignores them, a page repeats and the walk
//! says so, while a cursor that never comes looks like the end.

use super::arguments::{Argument, Role, arguments, role, withheld};
use crate::contract::{Access, Advance, FieldPath, Paging};
use crate::plan::Tool;
use crate::plan::lists::{self, Holds};
use crate::spec::model::{Api, Schemas, Signature};
use crate::vocabulary::paging::{self, MAX_DEPTH, Sign};
use crate::vocabulary::schema::View;
use crate::vocabulary::words::{self, ends_in_any};

pub(super) fn guess(api: &Api, tool: &Tool) -> Paging {
    let Some(signature) = api.signature(tool.operation) else {
        return Paging::default();
    };
    let (holds, schemas) = (lists::holds(signature, &api.schemas), &api.schemas);
    if tool.access != Access::Read && (tool.method() != "POST" || matches!(holds, Holds::One)) {
        return Paging::default();
    }
    let arguments = arguments(api, tool);
    let has_size = (arguments.iter()).any(|it| role(it, schemas, false) == Some(Role::Size));
    let with_role = |argument| Some((role(argument, schemas, has_size)?, argument));
    let mut found: Vec<_> = arguments.iter().filter_map(with_role).collect();
    found.sort_by_key(|&(role, _)| role);
    let is_withheld = withheld(tool, signature, schemas);
    if found.is_empty() && !is_withheld && !matches!(holds, Holds::List(..)) {
        return Paging::default();
    }
    let leading = found.first().filter(|(role, _)| *role < Role::Skip);
    let next = next_in_reply(signature, schemas, leading.map(|(_, argument)| *argument));
    let by = match leading {
        Some(&(role, argument)) => advance(role, argument, next.is_some(), schemas),
        None if next.as_ref().is_some_and(|path| names_url(path)) || has_link(signature) => {
            Advance::Link
        }
        None if is_withheld => Advance::Withheld,
        None => Advance::None,
    };
    let size = found.iter().find(|(role, _)| *role == Role::Size);
    let others = found.iter().filter(|(role, _)| *role != Role::Size);
    let skips = others.map(|(_, argument)| argument.path.clone());
    Paging {
        skips: skips.filter(|path| Some(path) != by.argument()).collect(),
        size: size.map(|(_, argument)| argument.path.clone()),
        default_size: size.and_then(|(_, argument)| number(argument, "default", schemas)),
        next: next.filter(|_| matches!(by, Advance::Cursor { .. } | Advance::Link)),
        by,
        ..Paging::default()
    }
}

fn advance(role: Role, argument: &Argument, has_cursor: bool, schemas: &Schemas) -> Advance {
    let stated = |keyword| number(argument, keyword, schemas).filter(|&first| first <= 1);
    // A minimum of 0 may only mean that the number is unsigned.
    let first = stated("default").or(stated("minimum").filter(|&first| first == 1));
    let argument = argument.path.clone();
    match role {
        Role::Page => Advance::Page { argument, first },
        Role::Offset => Advance::Offset {
            argument,
            first: first.unwrap_or(0),
        },
        Role::LastId if !has_cursor => Advance::LastId {
            argument,
            id: vec!["id".to_owned()],
        },
        _ => Advance::Cursor { argument },
    }
}

fn number(argument: &Argument, keyword: &str, schemas: &Schemas) -> Option<u64> {
    let value = View::of_any([argument.schema], schemas).first(keyword)?;
    value.as_u64().or_else(|| value.as_str()?.parse().ok())
}

/// The likeliest field of the reply to hold the way on. It may be named as `argument` is.
fn next_in_reply(
    signature: &Signature,
    schemas: &Schemas,
    argument: Option<&Argument>,
) -> Option<FieldPath> {
    let mut level = vec![(FieldPath::new(), lists::reply(signature)?)];
    let mut found = Vec::new();
    for _ in 0..MAX_DEPTH {
        for (around, object) in std::mem::take(&mut level) {
            let parent = around.last().map_or("", String::as_str);
            for (name, said) in View::of_any([object], schemas).properties() {
                let path = || [around.as_slice(), &[name.to_owned()]].concat();
                let view = View::of_any(said.iter().copied(), schemas);
                let is_namesake = argument.is_some_and(|it| words::same(name, &it.name));
                if view.first("properties").is_some() {
                    let leads_on = paging::is_holder(name) || lists::is_envelope(name);
                    level.extend(said.first().filter(|_| leads_on).map(|&it| (path(), it)));
                } else if let Some(sign) = paging::sign(parent, name)
                    .or(is_namesake.then_some(Sign::Cursor))
                    .filter(|&sign| sign <= Sign::Cursor)
                {
                    found.push((sign, names_url(&path()) == argument.is_some(), path()));
                }
            }
        }
    }
    found
        .into_iter()
        .min_by_key(|it| (it.0, it.1))
        .map(|it| it.2)
}

fn names_url(path: &[String]) -> bool {
    let is_url =
        |name: &String| ends_in_any(name, &["href", "link", "links", "next", "uri", "url"]);
    path.iter().any(is_url)
}

fn has_link(signature: &Signature) -> bool {
    let mut headers = signature.successes().flat_map(|reply| &reply.headers);
    headers.any(|name| name.eq_ignore_ascii_case("link"))
}
