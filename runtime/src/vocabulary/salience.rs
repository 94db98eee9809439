//! Which fields say the most about an item, for briefs and for suggested summaries.
//!
//! Short values that tell items apart come first, at any depth. Each further value of a sort
//! counts for less, so that a brief has one timestamp and not five. A dozen names break the ties.

use std::collections::{HashMap, HashSet};

use super::{ids, words};

/// What items are known by in any API.
const LABELS: [&str; 9] = [
    "id", "name", "title", "number", "login", "sha", "hash", "status", "state",
];

/// The last words of fields that tend to be what an item is about.
#[rustfmt::skip]
const SUBJECTS: &[&str] = &[
    "id", "name", "title", "status", "state", "phase", "type", "amount", "price", "total", "value",
    "currency", "description", "summary", "text", "message", "body", "content",
];

/// Lists that hold a page's items, even if the page has an id.
#[rustfmt::skip]
const PAGES: &[&str] = &[
    "data", "entries", "entry", "hits", "items", "records", "results", "value",
];

/// A longer value is shown by its start, and so costs no more.
const MAX_SIZE: usize = 80;

/// Whether a field marks an object as an item, and not as an envelope.
pub fn names_an_identity(name: &str) -> bool {
    ids::is_id(name) || words::is_any(name, &["name", "title", "login", "email"])
}

pub fn names_a_page(name: &str) -> bool {
    words::is_any(name, PAGES)
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub enum Kind {
    Text,
    Number,
    Flag,
    Time,
    Link,
    /// Base64, or another long run of letters and digits.
    Encoded,
    Nested,
    /// Null, or nothing in it.
    Blank,
}

impl Kind {
    /// Judges a value by its JSON.
    pub fn of(json: &str) -> Self {
        match json.as_bytes() {
            b"null" | b"\"\"" | b"[]" | b"{}" => Self::Blank,
            b"true" | b"false" => Self::Flag,
            [b'[' | b'{', ..] => Self::Nested,
            [b'"', text @ .., b'"'] => Self::of_text(text),
            [b'"'] => Self::Text,
            _ => Self::Number,
        }
    }

    fn of_text(text: &[u8]) -> Self {
        let start = text.get(..MAX_SIZE).unwrap_or(text);
        let is_link = |scheme: &&str| text.starts_with(scheme.as_bytes());
        let is_long_word = start.len() >= MAX_SIZE && start.iter().all(u8::is_ascii_alphanumeric);
        match text {
            [b'1' | b'2', _, _, _, b'-', _, _, b'-', ..] => Self::Time,
            _ if start.contains(&b' ') => Self::Text,
            _ if ["http:", "https:"].iter().any(is_link) => Self::Link,
            _ if is_long_word || text.ends_with(b"=") => Self::Encoded,
            _ => Self::Text,
        }
    }
}

/// One field across all items.
#[derive(Debug)]
pub struct Field<'a> {
    /// The names from an item to the field.
    pub path: Vec<&'a str>,
    pub kind: Kind,
    /// The usual bytes of its value.
    pub size: usize,
    /// It is the same in each of several items.
    pub is_constant: bool,
    /// A digest of its values, if another field would not have the same by chance.
    pub digest: Option<u64>,
}

impl Field<'_> {
    fn name(&self) -> &str {
        self.path.last().unwrap_or(&"")
    }

    fn parents(&self) -> &[&str] {
        self.path.split_last().map_or(&[], |(_, parents)| parents)
    }

    /// How little it says, whatever else is shown.
    fn penalty(&self, last_word: &str) -> f32 {
        let name = self.name();
        let is_label = LABELS.iter().any(|it| name.eq_ignore_ascii_case(it));
        let by_name = match last_word {
            // A related object is better known by its name.
            "id" if !self.parents().is_empty() => -2.0,
            _ if is_label => -4.0,
            _ if SUBJECTS.contains(&last_word) => -3.0,
            _ => 0.0,
        };
        let by_kind = match self.kind {
            Kind::Blank => 8.0,
            Kind::Link | Kind::Encoded if !is_label => 5.0,
            Kind::Flag => 1.0,
            _ => 0.0,
        };
        let by_variety = if self.is_constant { 4.0 } else { 0.0 };
        let cost = self.size.min(MAX_SIZE) + name.len() + 4;
        by_name + by_kind + by_variety + 3.0 * log(self.path.len()) + 0.5 * log(cost)
    }
}

/// What several fields can have in common.
#[derive(PartialEq, Eq, Hash)]
enum Sort<'a> {
    Kind(Kind),
    Parent(&'a [&'a str]),
    LastWord(&'a str),
}

/// The positions of `fields`, the most telling first.
pub fn rank(fields: &[Field<'_>]) -> Vec<usize> {
    let last_word = |field: &Field<'_>| {
        let word = words::split(field.name()).last();
        word.unwrap_or_default().to_lowercase()
    };
    let last_words: Vec<_> = fields.iter().map(last_word).collect();
    let mut order: Vec<_> = (fields.iter().zip(&last_words).enumerate())
        .map(|(position, (field, word))| (field.penalty(word), position, field, word))
        .collect();
    order.sort_by(|a, b| a.0.total_cmp(&b.0));

    let (mut counts, mut digests) = (HashMap::new(), HashSet::new());
    let mut repeats = |sort| log(*counts.entry(sort).and_modify(|it| *it += 1).or_insert(1));
    for (penalty, _, field, word) in &mut order {
        *penalty += repeats(Sort::Kind(field.kind));
        if !field.parents().is_empty() {
            *penalty += 0.5 * repeats(Sort::Parent(field.parents()));
            *penalty += repeats(Sort::LastWord(word.as_str()));
        }
        if field.digest.is_some_and(|digest| !digests.insert(digest)) {
            *penalty += 5.0;
        }
    }
    order.sort_by(|a, b| a.0.total_cmp(&b.0));
    order.iter().map(|(_, position, ..)| *position).collect()
}

fn log(count: usize) -> f32 {
    f32::from(u16::try_from(count.max(1)).unwrap_or(u16::MAX)).log2()
}

#[cfg(test)]
mod tests {
    use super::*;

    fn field(path: &'static str, json: &str) -> Field<'static> {
        Field {
            path: path.split(' ').collect(),
            kind: Kind::of(json),
            size: json.len(),
            is_constant: false,
            digest: None,
        }
    }

    #[test]
    fn what_tells_items_apart_comes_before_constants_duplicates_links_and_blanks() {
        let time = |path| Field {
            digest: Some(1),
            ..field(path, "\"2026-01-01T00:00:00Z\"")
        };
        let constant = Field {
            is_constant: true,
            ..field("zone", "\"eu\"")
        };
        let fields = [
            field("note", "null"),
            field("page", "\"https://shop.test/1\""),
            time("seen"),
            time("listed"),
            constant,
            field("rooms", "3"),
        ];
        assert_eq!(rank(&fields), [5, 2, 4, 1, 3, 0]);
    }
}
