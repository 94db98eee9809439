//! What one raw reply says about the list that it is a page of.

use std::borrow::Cow;
use std::hash::{BuildHasher, Hash};

use foldhash::fast::FixedState;
use http::HeaderMap;
use http::header::{CONTENT_RANGE, LINK};
use serde_json::Value;

use crate::contract::{Advance, FieldPath, Paging};
use crate::response::json::Json;
use crate::response::paging::links;
use crate::vocabulary::paging::{self, MAX_DEPTH, Sign};
use crate::vocabulary::{field_path, ids, words};

/// A longer value is no cursor or URL, and a wider object no envelope.
const MAX_SIGN_BYTES: usize = 16 << 10;
const MAX_MEMBERS: usize = 64;

#[derive(Default)]
pub(super) struct Page<'a> {
    pub items: Vec<Json<'a>>,
    /// The URL of the next page.
    pub link: Option<String>,
    /// The cursor or number of the next page, with the name of its field.
    pub cursor: Option<(String, Value)>,
    /// A field for one of those two is there, and empty.
    pub has_empty_next: bool,
    pub has_more: Option<bool>,
    /// The API says that it has left items out.
    pub is_partial: bool,
    pub total: Option<u64>,
    /// The total may only count the items of this page.
    pub is_total_doubtful: bool,
    pub total_pages: Option<u64>,
}

impl<'a> Page<'a> {
    /// `list` leads from `root` to the items. What it does not find is an empty page.
    pub(super) fn new(
        headers: &HeaderMap,
        root: &Json<'a>,
        list: &[String],
        plan: &Paging,
    ) -> Self {
        let mut signs = in_headers(headers);
        let namesake = match &plan.by {
            Advance::Cursor { argument } => argument.last(),
            _ => None,
        };
        in_envelope(
            root,
            "",
            Some(list),
            namesake,
            MAX_DEPTH + list.len(),
            &mut signs,
        );
        signs.sort_by_key(|(sign, ..)| *sign);
        // What the plan names goes first, and what an annotation names is all that counts.
        for (sign, path) in [(Sign::Total, &plan.total), (Sign::Next, &plan.next)] {
            let Some(path) = path else { continue };
            let rivals = |other: Sign| other == sign || (sign, other) == (Sign::Next, Sign::Cursor);
            signs.retain(|(other, ..)| !plan.stated || !rivals(*other));
            let value = at(root, path).as_ref().and_then(small_value);
            match value {
                Some(value) => signs.insert(0, (sign, path.join("."), value)),
                None if sign == Sign::Next => {
                    signs.push((Sign::Cursor, String::new(), Value::Null))
                }
                None => {}
            }
        }
        if plan.stated && plan.by == Advance::None {
            signs.clear();
        }
        let mut page = Self::default();
        if let Some(Json::List(items, _)) = at(root, list).map(|list| list.opened(0)) {
            page.items = items.to_vec();
        }
        // Beside a field for the next page, even an empty one, a mere cursor is the request's own.
        let has_next = (signs.iter())
            .any(|(sign, _, value)| *sign == Sign::Next && !is_url(value) && !value.is_boolean());
        for (sign, name, value) in signs {
            if sign != Sign::Cursor || !has_next {
                page.note(sign, name, value);
            }
        }
        page
    }

    fn note(&mut self, sign: Sign, name: String, value: Value) {
        let number = || value.as_u64().or_else(|| value.as_str()?.parse().ok());
        let flag = || value.as_bool().or_else(|| value.as_str()?.parse().ok());
        match sign {
            Sign::Next if value.is_boolean() => self.has_more = self.has_more.or(flag()),
            Sign::Next | Sign::Cursor if is_empty(&value) => self.has_empty_next = true,
            Sign::Next | Sign::Cursor if is_url(&value) => {
                self.link = self.link.take().or(value.as_str().map(str::to_owned));
            }
            Sign::Next | Sign::Cursor => self.cursor = self.cursor.take().or(Some((name, value))),
            Sign::HasMore => self.has_more = self.has_more.or(flag()).or(number().map(|it| it > 0)),
            Sign::IsLast => self.has_more = self.has_more.or(flag().map(|is_last| !is_last)),
            Sign::IsPartial => self.is_partial |= flag() == Some(true),
            Sign::Total => {
                // Elasticsearch has it in an object.
                let total = number().or_else(|| value.get("value")?.as_u64());
                let is_doubtful =
                    total == Some(self.items.len() as u64) && !words::contains(&name, "total");
                if total > self.total || total == self.total && !is_doubtful {
                    (self.total, self.is_total_doubtful) = (total, is_doubtful);
                }
            }
            Sign::TotalPages => self.total_pages = self.total_pages.max(number()),
        }
    }

    /// Whether the reply itself says that there is more than `seen` items.
    pub(super) fn announces_more(&self, seen: usize) -> bool {
        let leads_on = self.link.is_some() || self.cursor.is_some();
        self.has_more.unwrap_or(leads_on) || self.is_partial || self.total > Some(seen as u64)
    }

    /// For each item, a hash of its id or else of all of it.
    pub(super) fn identities(&self) -> Vec<u64> {
        let id = |item: &Json<'_>| {
            let Json::Object(members, _) = item.opened(0) else {
                return None;
            };
            let (_, id) = members.iter().find(|(name, _)| ids::is_id(name))?;
            Some(hash(text_of(id)))
        };
        let ids: Option<Vec<_>> = self.items.iter().map(id).collect();
        let wholes = || self.items.iter().map(text_of).map(hash).collect();
        ids.filter(|ids| are_distinct(ids)).unwrap_or_else(wholes)
    }

    pub(super) fn of_last_item(&self, path: &FieldPath) -> Option<Value> {
        let item = serde_json::from_str(&text_of(self.items.last()?)).ok()?;
        field_path::get(&item, path)
            .filter(|it| !it.is_null())
            .cloned()
    }
}

pub(super) fn hash(value: impl Hash) -> u64 {
    FixedState::default().hash_one(value)
}

pub(super) fn are_distinct(identities: &[u64]) -> bool {
    foldhash::HashSet::from_iter(identities).len() == identities.len()
}

pub(super) fn at<'a>(root: &Json<'a>, path: &[String]) -> Option<Json<'a>> {
    path.iter().try_fold(root.clone(), |json, name| {
        let Json::Object(members, _) = json.opened(0) else {
            return None;
        };
        Some(members.iter().find(|(it, _)| it == name)?.1.clone())
    })
}

type Signs = Vec<(Sign, String, Value)>;

fn in_headers(headers: &HeaderMap) -> Signs {
    let mut signs = Signs::new();
    for (name, value) in headers {
        let text = String::from_utf8_lossy(value.as_bytes());
        if name == LINK {
            let next = links(&text).filter(|(relation, _)| relation == "next");
            // Without a query it is no URL to us, but still a sign of more.
            signs.extend(next.map(|(relation, target)| (Sign::Next, relation, target.into())));
        } else if name == CONTENT_RANGE && !text.starts_with("bytes") {
            let total = text.rsplit('/').next().unwrap_or_default();
            signs.push((Sign::Total, "total".to_owned(), total.into()));
        } else if let Some(sign) = paging::sign("", name.as_str()) {
            signs.push((sign, name.to_string(), text.into()));
        }
    }
    signs
}

/// Looks in the objects on the way to the list, and in those that hold such fields.
fn in_envelope(
    json: &Json<'_>,
    parent: &str,
    to_list: Option<&[String]>,
    namesake: Option<&String>,
    depth: usize,
    signs: &mut Signs,
) {
    let (Some(depth), true) = (
        depth.checked_sub(1),
        to_list.is_none_or(|it| !it.is_empty()),
    ) else {
        return;
    };
    let members = match json.opened(0) {
        Json::Object(members, _) => members,
        Json::List(..) => return signs.extend(next_among_links(json)),
        _ => return,
    };
    for (name, member) in members.iter().take(MAX_MEMBERS) {
        let on_way = to_list.and_then(|path| path.split_first());
        let on_way = on_way.filter(|(first, _)| *first == name).map(|it| it.1);
        let is_namesake = namesake.is_some_and(|it| words::same(it, name));
        let sign = paging::sign(parent, name).or(is_namesake.then_some(Sign::Cursor));
        let counts_list = matches!(to_list, Some([list]) if is_total_of(name, list));
        let sign = sign.or(counts_list.then_some(Sign::Total));
        let is_holder = paging::is_holder(name) || words::same(name, "link");
        let value = sign.and_then(|_| small_value(member));
        match sign.zip(value) {
            Some((sign, value)) if !(value.is_array() || value.is_object() && is_holder) => {
                signs.push((sign, name.to_string(), value));
            }
            _ if on_way.is_some() || is_holder => {
                in_envelope(member, name, on_way, namesake, depth, signs);
            }
            _ => {}
        }
    }
}

/// Such as `total_jobs` or `jobsCount` beside `jobs`.
fn is_total_of(name: &str, list: &str) -> bool {
    let says_total = || words::contains(name, "total") || words::ends_with(name, "count");
    name.len() > list.len() && words::contains(name, list) && says_total()
}

/// In a list such as `[{"rel": "next", "href": "…"}]`.
fn next_among_links(links: &Json<'_>) -> Option<(Sign, String, Value)> {
    let links = small_value(links)?;
    let is_next = |link: &&Value| link["rel"] == "next" || link["relation"] == "next";
    let next = links.as_array()?.iter().find(is_next)?;
    let target = next.get("href").or(next.get("url"))?;
    Some((Sign::Next, "next".to_owned(), target.clone()))
}

fn is_url(value: &Value) -> bool {
    let query = value.as_str().and_then(|text| text.split_once('?'));
    query.is_some_and(|(_, query)| query.contains('='))
}

fn is_empty(value: &Value) -> bool {
    match value {
        Value::Null => true,
        Value::String(text) => text.is_empty() || text == "0",
        Value::Object(members) => members.is_empty(),
        other => other.as_i64().is_some_and(|number| number <= 0),
    }
}

fn small_value(json: &Json<'_>) -> Option<Value> {
    let text = (json.weight() <= MAX_SIGN_BYTES).then(|| text_of(json))?;
    serde_json::from_str(&text).ok()
}

fn text_of<'a>(json: &Json<'a>) -> Cow<'a, str> {
    let joined = |parts: Vec<Cow<str>>| parts.join(",");
    match json {
        Json::Closed(text) | Json::Prose(text) => Cow::Borrowed(text),
        Json::List(items, _) => format!("[{}]", joined(items.iter().map(text_of).collect())).into(),
        Json::Object(members, _) => {
            let member = |(name, value): &(Cow<str>, Json<'a>)| {
                format!("{}:{}", Value::from(&**name), text_of(value)).into()
            };
            format!("{{{}}}", joined(members.iter().map(member).collect())).into()
        }
    }
}
