//! A request as lines: its route, then each field.

use serde_json::{Map, Value};

use super::text::{quoted, visible};

/// Arrays are cut to stay near this. The fields of an object get a line each in any case.
const LINES: usize = 40;
/// Only a map that the model can fill at will gets this far.
const MAX_LINES: usize = 300;
pub(super) const MAX_VALUE_LEN: usize = 200;
const MAX_NAME_LEN: usize = 64;
/// Lines longer than this go to the end.
const SHORT_LINE: usize = 120;
/// It fits the smallest result.
const MAX_ROUTE_LEN: usize = 1000;

#[derive(Default)]
pub(super) struct Lines {
    pub shown: Vec<String>,
    /// They leave out a part of what will be sent.
    pub is_cut: bool,
}

impl Lines {
    /// The short fields come first.
    pub(super) fn of(request: &Value, value_len: usize) -> Self {
        let room = |value_len| Room {
            wanted: LINES,
            most: MAX_LINES,
            value_len,
        };
        let mut lines = Self::default();
        if let Some(target) = request.get("target") {
            lines.list("target", target, room(value_len.min(MAX_NAME_LEN)));
            // Its name is not sent.
            lines.is_cut = false;
        }
        let (url, query) = lines.address(request["url"].as_str().unwrap_or_default());
        for (name, part) in [
            ("query", query.as_ref()),
            ("parameter", request.get("parameters")),
            ("header", request.get("headers")),
            ("body", request.get("body")),
        ] {
            if let Some(part) = part {
                lines.list(name, part, room(value_len));
            }
        }
        lines.shown.sort_by_key(|line| line.len() > SHORT_LINE);
        if let Some(method) = request["method"].as_str() {
            lines.shown.insert(0, format!("{} {url}", visible(method)));
        }
        lines
    }

    pub(super) fn leave_out(&mut self, path: &str, count: usize, things: &str) {
        let colon = if path.is_empty() { "" } else { ": " };
        self.shown
            .push(format!("{path}{colon}({count} {things} not shown)"));
        self.is_cut = true;
    }

    fn quoted(&mut self, text: &str, most: usize) -> String {
        self.is_cut |= text.chars().count() > most;
        quoted(text, most)
    }

    /// A short URL is shown as it is. Of a long one, the query comes apart, to be listed as fields.
    fn address(&mut self, url: &str) -> (String, Option<Value>) {
        if url.len() <= MAX_VALUE_LEN {
            return (visible(url), None);
        }
        let (path, query) = url.split_once('?').unwrap_or((url, ""));
        let segments = path.split('/').map(|segment| match segment.len() {
            ..=MAX_VALUE_LEN => visible(segment),
            _ => self.quoted(segment, MAX_VALUE_LEN),
        });
        let mut fields = Map::new();
        for (name, value) in url::form_urlencoded::parse(query.as_bytes()) {
            match fields.entry(name).or_insert(Value::Null) {
                Value::Array(values) => values.push(value.into()),
                first @ Value::Null => *first = value.into(),
                first => *first = vec![first.take(), value.into()].into(),
            }
        }
        let query = (!fields.is_empty()).then(|| fields.into());
        let shown = segments.collect::<Vec<_>>().join("/");
        match shown.len() {
            ..=MAX_ROUTE_LEN => (shown, query),
            _ => (self.quoted(path, MAX_VALUE_LEN), query),
        }
    }

    fn list(&mut self, path: &str, value: &Value, room: Room) {
        let shown = match value {
            Value::Array(_) | Value::Object(_) if path.len() > MAX_VALUE_LEN => {
                return self.leave_out(path, leaves(value), "nested values");
            }
            Value::Array(items) if !items.is_empty() => return self.list_items(path, items, room),
            Value::Object(fields) if !fields.is_empty() => {
                return self.list_fields(path, fields, room);
            }
            Value::String(text) => self.quoted(text, room.value_len),
            Value::Number(number) if number.as_str().len() > MAX_VALUE_LEN => {
                format!("the number {}", self.quoted(number.as_str(), MAX_VALUE_LEN))
            }
            _ => value.to_string(),
        };
        self.shown.push(format!("{path}: {shown}"));
    }

    /// Each item may take all the room that those before it have left.
    fn list_items(&mut self, path: &str, items: &[Value], room: Room) {
        let start = self.shown.len();
        for (index, item) in items.iter().enumerate() {
            let used = self.shown.len() - start;
            if used >= room.wanted {
                return self.leave_out(path, items.len() - index, "more items");
            }
            self.list(&format!("{path}[{index}]"), item, room.share(used, 1));
        }
    }

    /// The smallest fields go first, and leave what they do not need to the larger ones.
    fn list_fields(&mut self, path: &str, fields: &Map<String, Value>, room: Room) {
        let mut by_size: Vec<_> = fields.iter().collect();
        by_size.sort_by_cached_key(|(_, field)| leaves(field));
        let start = self.shown.len();
        for (done, (name, field)) in by_size.into_iter().enumerate() {
            let (used, rest) = (self.shown.len() - start, fields.len() - done);
            if used >= room.most {
                return self.leave_out(path, rest, "more fields");
            }
            let path = format!("{path}.{}", self.field_name(name));
            self.list(&path, field, room.share(used, rest));
        }
    }

    fn field_name(&mut self, name: &str) -> String {
        let plain = |letter: char| letter.is_ascii_alphanumeric() || "_-".contains(letter);
        if (1..=MAX_NAME_LEN).contains(&name.len()) && name.chars().all(plain) {
            name.to_owned()
        } else {
            self.quoted(name, MAX_NAME_LEN)
        }
    }
}

/// The lines that a value should take, and those that it may take.
#[derive(Clone, Copy)]
struct Room {
    wanted: usize,
    most: usize,
    /// The characters of one value.
    value_len: usize,
}

impl Room {
    /// An even share, among `parts`, of what `used` lines leave.
    fn share(self, used: usize, parts: usize) -> Self {
        let share = |lines: usize| (lines.saturating_sub(used) / parts.max(1)).max(1);
        Self {
            wanted: share(self.wanted),
            most: share(self.most),
            ..self
        }
    }
}

fn leaves(value: &Value) -> usize {
    match value {
        Value::Array(items) => items.iter().map(leaves).sum(),
        Value::Object(fields) => fields.values().map(leaves).sum(),
        _ => 1,
    }
}
