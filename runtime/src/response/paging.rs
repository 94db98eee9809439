//! Cursors, totals and locations: what a model needs to go on, whatever else is cut.

use http::StatusCode;
use http::header::{LINK, LOCATION};
use serde_json::{Map, Value};

use super::lookup;
use super::projection::Projection;
use super::view::{Member, View};
use crate::outcome::Success;
use crate::reply::Reply;
use crate::secrets::Scrubber;
use crate::vocabulary::words::{self, ends_in_any, is_any};
use crate::vocabulary::{headers, ids, paging};

/// Names that mean paging wherever they stand.
#[rustfmt::skip]
const CURSOR_ENDINGS: &[&str] = &[
    "continuation", "continuation token", "cursor", "delta link", "has more", "has next",
    "has next page", "has previous page", "incomplete results", "is truncated",
    "last evaluated key", "more available", "next forward token", "next link", "next marker",
    "next offset", "next page", "next page link", "next page uri", "next page url",
    "next records url", "next token", "next url", "odata count", "page token", "pagination token",
    "paging token", "remaining item count", "scroll id", "sync token",
];

/// Names that mean paging wherever there is a list.
#[rustfmt::skip]
const LIST_FIELDS: &[&str] = &[
    "current page", "is last", "last page", "max results", "page number", "page size", "per page",
    "result count", "start index", "total count", "total elements", "total entries", "total hits",
    "total records", "total results",
];

/// How deep in an envelope cursors are looked for.
const MAX_LEVELS: usize = 4;

/// More than this many are not the fields of one page.
const MAX_FIELDS: usize = 16;

/// Adds to the result's `paging`.
pub(super) fn note(success: &mut Success, found: Map<String, Value>, scrubber: &Scrubber) {
    if found.is_empty() {
        return;
    }
    let paging = success
        .notes
        .entry("paging")
        .or_insert_with(|| Map::new().into());
    if let Value::Object(known) = paging {
        known.extend(found);
    }
    scrubber.scrub_value(paging);
}

/// Where a redirect leads, or where a new resource or job is.
pub(super) fn location(reply: &Reply) -> Option<String> {
    let points_on = matches!(reply.status, StatusCode::CREATED | StatusCode::ACCEPTED);
    let header = reply.headers.get(LOCATION);
    let header = header.filter(|_| points_on || reply.status.is_redirection())?;
    Some(resolve(reply, &String::from_utf8_lossy(header.as_bytes())))
}

fn resolve(reply: &Reply, target: &str) -> String {
    // Parsing an absolute URL could respell a credential in it, which would then go unrecognised.
    let is_absolute = target.starts_with("http://") || target.starts_with("https://");
    if !is_absolute && let Ok(joined) = reply.url.join(target) {
        return joined.into();
    }
    target.to_owned()
}

pub(super) fn in_headers(reply: &Reply, projection: &Projection<'_>) -> Map<String, Value> {
    let mut found = Map::new();
    let sent = reply.headers.iter();
    for (name, value) in sent.filter(|(name, _)| !headers::is_own(name.as_str())) {
        let text = || String::from_utf8_lossy(value.as_bytes());
        if name == LINK {
            for (relation, target) in links(&text()) {
                let url = resolve(reply, target);
                let shown = projection.redact_field(&relation, &url).into();
                found.insert(relation, shown);
            }
        } else if ends_in_any(name.as_str(), CURSOR_ENDINGS) || paging::is_total(name.as_str()) {
            found.extend((!value.is_empty()).then(|| (name.to_string(), text().into())));
        }
    }
    found
}

/// The relations and targets of a `Link` header that lead to other pages.
pub(super) fn links(header: &str) -> impl Iterator<Item = (String, &str)> {
    let links = header.split('<').filter_map(|link| link.split_once('>'));
    links.flat_map(|(target, parameters)| {
        let pairs = parameters.split(';').filter_map(|it| it.split_once('='));
        pairs
            .filter(|(name, _)| name.trim().eq_ignore_ascii_case("rel"))
            .flat_map(|(_, relations)| relations.split([' ', '"', '\'', ',']))
            .map(str::to_ascii_lowercase)
            .filter(|relation| matches!(&**relation, "next" | "prev" | "previous" | "last"))
            .map(move |relation| (relation, target))
    })
}

/// The cursors and totals that the summary leaves out. `all` is the same value without the summary.
pub(super) fn outside_summary(all: &View<'_>, summarised: &View<'_>) -> Map<String, Value> {
    let mut search = Search::default();
    if summarised.is_object() {
        let root = Place {
            has_list: leads_to_list(summarised, MAX_LEVELS),
            ..Place::default()
        };
        search.envelope(all, &summarised.fields(), root);
    }
    search.found
}

fn leads_to_list(view: &View<'_>, levels: usize) -> bool {
    let leads_on = |(_, field): &Member<'_>| leads_to_list(field, levels - 1);
    view.is_list() || (levels > 0 && view.fields().iter().any(leads_on))
}

#[derive(Default)]
struct Search {
    found: Map<String, Value>,
}

#[derive(Clone, Default)]
struct Place {
    prefix: String,
    level: usize,
    has_list: bool,
    /// An object with an id or a name is a resource, and its `total` or `next` is its own data.
    in_resource: bool,
    in_holder: bool,
    in_next: bool,
}

impl Search {
    fn envelope(&mut self, all: &View<'_>, shown: &[Member<'_>], mut place: Place) {
        let fields = all.fields();
        place.in_resource |= !place.in_holder && fields.iter().any(marks_resource);
        for (name, field) in &fields {
            let shown = shown.iter().find(|(it, _)| it == name).map(|(_, it)| it);
            if self.found.len() >= MAX_FIELDS || shown.is_some_and(|it| !it.is_narrowed()) {
                continue;
            }
            let path = || format!("{}{name}", place.prefix);
            if place.takes(name, field) {
                self.found.insert(path(), field.to_value());
            } else if place.level < MAX_LEVELS && (shown.is_some() || paging::is_holder(name)) {
                let below = Place {
                    prefix: path() + ".",
                    level: place.level + 1,
                    in_holder: shown.is_none(),
                    in_next: words::same(name, "next"),
                    ..place
                };
                self.envelope(field, &shown.map(View::fields).unwrap_or_default(), below);
            }
        }
    }
}

impl Place {
    fn takes(&self, name: &str, field: &View<'_>) -> bool {
        if field.is_nested() {
            return words::same(name, "last evaluated key");
        }
        let leads_on = self.in_next && is_any(name, &["href", "link", "start", "uri", "url"]);
        let is_page_field =
            paging::is_position(name) || (self.in_holder && words::same(name, "token"));
        let is_on_page = !self.in_resource && (leads_on || is_page_field);
        ends_in_any(name, CURSOR_ENDINGS)
            || (self.has_list && (is_on_page || is_any(name, LIST_FIELDS)))
    }
}

fn marks_resource(member: &Member<'_>) -> bool {
    lookup::identifies(member) || (!member.1.is_list() && ids::is_record_id(&member.0))
}
