//! What the fields and headers of a reply say about further pages.

use super::words::{self, ends_in_any, is_any};

/// How many objects may stand around such a field.
pub const MAX_DEPTH: usize = 3;

/// From the surest way to the next page to the least sure, then the rest.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Sign {
    /// The URL, cursor or number of the next page.
    Next,
    /// A cursor, which may also be an echo of the request's.
    Cursor,
    /// True if there are further pages, and false if there are none.
    HasMore,
    /// The opposite.
    IsLast,
    /// True if the API has left items out.
    IsPartial,
    Total,
    /// How many pages there are.
    TotalPages,
}

#[rustfmt::skip]
const BACKWARDS: &[&str] = &[
    "back", "backward", "before", "current", "first", "prev", "previous", "self", "sync",
];

/// The words that may stand beside "next" in the name of the way to the next page.
#[rustfmt::skip]
const WAY: &[&str] = &[
    "after", "amz", "batch", "continuation", "cursor", "data", "forward", "href", "id", "index",
    "key", "link", "marker", "max", "next", "num", "number", "odata", "offset", "page",
    "pagination", "paging", "position", "record", "records", "result", "results", "skip", "start",
    "token", "uri", "url", "x",
];

#[rustfmt::skip]
const CURSORS: &[&str] = &[
    "bookmark", "continuation", "continuation token", "continue", "cursor", "marker", "page token",
    "pagination token", "paging token", "scroll id", "skip token",
];

#[rustfmt::skip]
const HAS_MORE: &[&str] = &[
    "has more", "has more data", "has more items", "has more pages", "has more results", "has next",
    "has next page", "is truncated", "more", "more available", "more items in collection",
    "more records", "more results",
];

#[rustfmt::skip]
const TOTALS: &[&str] = &[
    "count", "nb hits", "num found", "num results", "odata count", "result count", "total",
    "total count", "total matches", "total elements", "total entries", "total hits",
    "total item count", "total items", "total record count", "total records", "total results",
    "total rows", "total size", "x pagination total count", "x total", "x total count",
    "x wp total",
];

#[rustfmt::skip]
const TOTAL_PAGES: &[&str] = &[
    "nb pages", "num pages", "total pages", "x total pages", "x wp total pages",
];

#[rustfmt::skip]
const POSITIONS: &[&str] = &[
    "after", "before", "exclusive start key", "limit", "offset", "page", "pages", "prev",
    "previous", "start at", "start key",
];

/// Objects that are about nothing but paging, so that a `token` in one is a cursor.
#[rustfmt::skip]
const PAGERS: &[&str] = &[
    "cursor", "cursors", "next", "next page", "page", "page info", "pager", "pagination", "paging",
];

/// Objects that hold such fields.
const HOLDERS: &[&str] = &["links", "meta", "metadata", "pages", "response metadata"];

pub fn is_pager(name: &str) -> bool {
    is_any(name, PAGERS)
}

/// Whether it may say where a page stands, or lead to another.
pub fn is_position(name: &str) -> bool {
    is_any(name, POSITIONS) || sign("", name).is_some()
}

pub fn is_holder(name: &str) -> bool {
    is_pager(name) || is_any(name, HOLDERS)
}

pub fn is_backwards(name: &str) -> bool {
    words::split(name).any(|word| is_any(word, BACKWARDS))
}

/// Whether it counts the items or the pages.
pub fn is_total(name: &str) -> bool {
    is_any(name, TOTALS) || is_any(name, TOTAL_PAGES)
}

pub fn is_cursor(name: &str) -> bool {
    ends_in_any(name, CURSORS) || words::contains(name, "next") && is_way(name)
}

/// What a field or header means, given the name of the object around it.
pub fn sign(parent: &str, name: &str) -> Option<Sign> {
    let says_next = |name| words::contains(name, "next");
    let leads_on = || {
        is_way(name) && (says_next(name) || says_next(parent) && is_way(parent))
            || is_any(
                name,
                &[
                    "after cursor",
                    "end cursor",
                    "last evaluated key",
                    "nextlink",
                ],
            )
            || is_holder(parent) && words::same(name, "after")
    };
    if is_backwards(name) || is_backwards(parent) || words::starts_with(name, "start cursor") {
        None
    } else if is_any(name, HAS_MORE) {
        Some(Sign::HasMore)
    } else if leads_on() {
        Some(Sign::Next)
    } else if ends_in_any(name, CURSORS) || words::same(name, "token") && is_pager(parent) {
        Some(Sign::Cursor)
    } else if is_any(name, &["is last", "is last page", "last", "last page"]) {
        Some(Sign::IsLast)
    } else if is_any(name, &["incomplete results", "timed out", "truncated"]) {
        Some(Sign::IsPartial)
    } else if is_any(name, TOTAL_PAGES) {
        Some(Sign::TotalPages)
    } else {
        is_any(name, TOTALS).then_some(Sign::Total)
    }
}

/// Unlike `next_run_at`.
fn is_way(name: &str) -> bool {
    words::split(name).all(|word| is_any(word, WAY))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn tells_the_way_on_from_the_way_back_and_from_data() {
        for (parent, name, expected) in [
            ("", "nextPageToken", Some(Sign::Next)),
            ("", "@odata.nextLink", Some(Sign::Next)),
            ("next", "href", Some(Sign::Next)),
            ("cursors", "after", Some(Sign::Next)),
            ("metadata", "continue", Some(Sign::Cursor)),
            ("pageInfo", "hasNextPage", Some(Sign::HasMore)),
            ("", "X-Total-Count", Some(Sign::Total)),
            ("", "previous_cursor", None),
            ("", "nextSyncToken", None),
            ("", "next_run_at", None),
            ("", "precursor", None),
        ] {
            assert_eq!(sign(parent, name), expected, "{name}");
        }
    }
}
