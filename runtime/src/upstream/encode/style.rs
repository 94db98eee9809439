//! OpenAPI's parameter styles.

use percent_encoding::{AsciiSet, CONTROLS, NON_ALPHANUMERIC, utf8_percent_encode};
use serde_json::Value;

use crate::contract::{Encoding, Style};
use crate::vocabulary::template::text;

/// Everything but the characters that mean nothing in a URL.
pub(super) const COMPONENT: &AsciiSet = &NON_ALPHANUMERIC
    .remove(b'-')
    .remove(b'.')
    .remove(b'_')
    .remove(b'~');

const PATH_WITH_SLASHES: &AsciiSet = &COMPONENT.remove(b'/');

/// Even `allowReserved` does not let a value end its parameter or change its meaning.
const QUERY_WITH_RESERVED: &AsciiSet = &PATH_WITH_SLASHES
    .remove(b':')
    .remove(b'?')
    .remove(b'[')
    .remove(b']')
    .remove(b'@')
    .remove(b'!')
    .remove(b'$')
    .remove(b'(')
    .remove(b')')
    .remove(b'*')
    .remove(b',')
    .remove(b'=');

const COOKIE: &AsciiSet = &CONTROLS
    .add(b' ')
    .add(b'"')
    .add(b'%')
    .add(b',')
    .add(b';')
    .add(b'\\');

/// Completes a sentence that opens with the argument's name.
pub(super) type Complaint = &'static str;

const AMBIGUOUS_ITEM: Complaint =
    "has an item with the character that separates its items, so the API would read two";

/// Where a value goes, which decides what in it is percent-encoded.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(super) enum Target {
    Path,
    Query,
    /// Like a query, except that null and emptiness are sent, as the way to clear a field.
    Form,
    Cookie,
    Header,
    Part,
}

/// A name as the API reads it, and a value that is encoded already.
#[derive(Debug, Clone, PartialEq, Eq)]
pub(in crate::upstream) struct Pair {
    pub name: String,
    pub value: String,
}

impl Pair {
    pub(super) fn new(name: &str, value: String) -> Self {
        let name = name.to_owned();
        Self { name, value }
    }

    pub(in crate::upstream) fn encoded(name: &str, value: &str) -> Self {
        Self::new(name, utf8_percent_encode(value, COMPONENT).to_string())
    }

    pub(in crate::upstream) fn spelled(&self) -> String {
        // `$filter` is common, and `$` is as legal in a query as it is in a cookie's name.
        const NAME: &AsciiSet = &COMPONENT.remove(b'$');
        format!("{}={}", utf8_percent_encode(&self.name, NAME), self.value)
    }
}

pub(in crate::upstream) fn joined(pairs: &[Pair], separator: &str) -> String {
    let spelled: Vec<String> = pairs.iter().map(Pair::spelled).collect();
    spelled.join(separator)
}

#[derive(Debug, Clone, Copy)]
pub(super) struct StyleSerializer {
    pub encoding: Encoding,
    pub target: Target,
}

impl StyleSerializer {
    /// The value as one piece of text, for a path or a header.
    pub(super) fn inline(self, name: &str, value: &Value) -> Result<String, Complaint> {
        let Encoding { style, explode, .. } = self.encoding;
        Ok(match style {
            Style::Json => self.escape(&value.to_string()),
            Style::Label => format!(".{}", self.list(value, if explode { "." } else { "," })?),
            Style::Matrix => format!(";{}", joined(&self.pairs(name, value)?, ";")),
            _ => self.list(value, self.delimiter())?,
        })
    }

    /// The value as names and values, for a query, a form or cookies.
    pub(super) fn pairs(self, name: &str, value: &Value) -> Result<Vec<Pair>, Complaint> {
        let Encoding { style, explode, .. } = self.encoding;
        let pair = |value| vec![Pair::new(name, value)];
        let is_body = matches!(self.target, Target::Form | Target::Part);
        Ok(match value {
            Value::Null if !is_body => Vec::new(),
            _ if style == Style::Json => pair(self.escape(&value.to_string())),
            _ if is_hollow(value) && !is_body => Vec::new(),
            Value::Object(_) if style == Style::WholeQuery => {
                let encoding = Encoding {
                    style: Style::Form,
                    explode: true,
                    ..self.encoding
                };
                Self { encoding, ..self }.pairs(name, value)?
            }
            _ if style == Style::WholeQuery => return Err("must be an object of query parameters"),
            _ if style == Style::DeepObject => self.bracketed(name, value),
            Value::Array(items) if explode && items.iter().any(is_nested) => {
                self.bracketed(name, value)
            }
            Value::Array(items) if explode && !items.is_empty() => items
                .iter()
                .flat_map(|item| pair(self.escape(&text(item))))
                .collect(),
            Value::Object(members) if explode => {
                let mut pairs = Vec::new();
                for (name, member) in members {
                    pairs.extend(self.member(name, member)?);
                }
                pairs
            }
            _ => pair(self.list(value, self.delimiter())?),
        })
    }

    /// Only the outermost object loses its name when it is exploded.
    fn member(self, name: &str, value: &Value) -> Result<Vec<Pair>, Complaint> {
        match value {
            Value::Object(_) => Ok(self.bracketed(name, value)),
            _ => self.pairs(name, value),
        }
    }

    /// `items[0][price]=…`, to any depth.
    fn bracketed(self, name: &str, value: &Value) -> Vec<Pair> {
        let below =
            |key: &dyn std::fmt::Display, inner| self.bracketed(&format!("{name}[{key}]"), inner);
        let leaf = |value| vec![Pair::new(name, value)];
        match value {
            _ if value.is_null() || is_hollow(value) => match self.target {
                Target::Form | Target::Part => leaf(String::new()),
                _ => Vec::new(),
            },
            Value::Object(members) => members
                .iter()
                .flat_map(|(key, inner)| below(key, inner))
                .collect(),
            Value::Array(items) => items
                .iter()
                .enumerate()
                .flat_map(|(index, inner)| below(&index, inner))
                .collect(),
            _ => leaf(self.escape(&text(value))),
        }
    }

    fn list(self, value: &Value, delimiter: &str) -> Result<String, Complaint> {
        let escaped = |value| self.escape(&text(value));
        let items: Vec<String> = match value {
            Value::Array(items) => items.iter().map(escaped).collect(),
            Value::Object(members) if self.encoding.explode => {
                let assigned = |(name, member): (&String, _)| {
                    format!("{}={}", self.escape(name), escaped(member))
                };
                members.iter().map(assigned).collect()
            }
            Value::Object(members) => members
                .iter()
                .flat_map(|(name, member)| [self.escape(name), escaped(member)])
                .collect(),
            _ => return Ok(escaped(value)),
        };
        if items.iter().any(|item| item.contains(delimiter)) {
            return Err(AMBIGUOUS_ITEM);
        }
        Ok(items.join(delimiter))
    }

    fn delimiter(self) -> &'static str {
        let (plain, encoded) = match self.encoding.style {
            Style::SpaceDelimited => (" ", "%20"),
            Style::PipeDelimited if self.target == Target::Cookie => ("|", "|"),
            Style::PipeDelimited => ("|", "%7C"),
            Style::TabDelimited => ("\t", "%09"),
            _ => (",", ","),
        };
        if self.unsafe_characters().is_some() {
            encoded
        } else {
            plain
        }
    }

    fn escape(self, text: &str) -> String {
        match self.unsafe_characters() {
            Some(set) if self.encoding.keep_escapes => self.escape_once(text, set),
            Some(set) => utf8_percent_encode(text, set).to_string(),
            None => text.to_owned(),
        }
    }

    /// Text with a character that any encoder escapes was not encoded, so its `%` is data. Only
    /// `allowReserved` lets the two be mixed.
    fn escape_once(self, text: &str, set: &'static AsciiSet) -> String {
        let is_escape = |rest: &str| {
            let digits = rest.as_bytes().get(..2);
            digits.is_some_and(|digits| digits.iter().all(u8::is_ascii_hexdigit))
        };
        let is_raw = |it: char| !it.is_ascii_graphic() || "/?#&=".contains(it);
        let is_encoded = !text.contains(is_raw) && text.split('%').skip(1).all(is_escape);
        let mut pieces = text.split('%');
        let mut escaped =
            String::from_iter(utf8_percent_encode(pieces.next().unwrap_or_default(), set));
        for piece in pieces {
            let stays = is_encoded || (self.encoding.allow_reserved && is_escape(piece));
            escaped.push_str(if stays { "%" } else { "%25" });
            escaped.extend(utf8_percent_encode(piece, set));
        }
        escaped
    }

    fn unsafe_characters(self) -> Option<&'static AsciiSet> {
        match (self.target, self.encoding.allow_reserved) {
            (Target::Header | Target::Part, _) => None,
            (Target::Cookie, _) => Some(COOKIE),
            (Target::Path, true) => Some(PATH_WITH_SLASHES),
            (Target::Query | Target::Form, true) => Some(QUERY_WITH_RESERVED),
            (Target::Path | Target::Query | Target::Form, false) => Some(COMPONENT),
        }
    }
}

/// Each value repeats the names above it, so a small argument could spell out to gigabytes.
pub(super) fn check_size(name: &str, value: &Value) -> Result<(), Complaint> {
    const MAX_NAME_BYTES: usize = 8 << 20;
    /// What a pair or a part costs beside its name.
    const OVERHEAD: usize = 48;

    fn size(above: usize, value: &Value) -> usize {
        match value {
            Value::Array(items) if !items.is_empty() => items
                .iter()
                .map(|item| size(above + "[0]".len(), item))
                .fold(0, usize::saturating_add),
            Value::Object(members) if !members.is_empty() => {
                let sizes = members
                    .iter()
                    .map(|(key, member)| size(above + key.len(), member));
                sizes.fold(0, usize::saturating_add)
            }
            _ => above + OVERHEAD,
        }
    }
    match size(name.len(), value) <= MAX_NAME_BYTES {
        true => Ok(()),
        false => Err("holds too many values under too long names to be sent as fields"),
    }
}

pub(super) fn is_nested(value: &Value) -> bool {
    value.is_array() || value.is_object()
}

pub(super) fn is_hollow(value: &Value) -> bool {
    value.as_array().is_some_and(Vec::is_empty)
        || value.as_object().is_some_and(serde_json::Map::is_empty)
}
