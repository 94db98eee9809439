//! The request that a person is asked to agree to.
//!
//! Each field has a line of its own in a code block, where a host renders no Markdown. Short fields
//! come first, and long ones share the room that is left, so that padding hides nothing but itself.

mod text;

use serde_json::Value;

use crate::contract::REDACTED;

use self::text::{quoted, visible};

/// Arrays are cut to stay near this. The fields of an object get a line each in any case.
const LINES: usize = 40;
/// Only a map that the model can fill at will gets this far.
const MOST_LINES: usize = 300;
const LONGEST_VALUE: usize = 200;
const LONGEST_NAME: usize = 64;
/// Lines longer than this go to the end.
const SHORT_LINE: usize = 120;

/// `request` is `{method, url, headers?, body?}`, without secrets. A hand-written tool has no
/// request to show, and gives its arguments as `body` alone.
pub(crate) fn preview(tool: &str, description: &str, request: &Value) -> String {
    let text = |name| {
        request
            .get(name)
            .and_then(Value::as_str)
            .unwrap_or_default()
    };
    let (target, query) = target(text("url"));
    let (action, route) = match visible(text("method")).as_str() {
        "" => ("run with this input", None),
        method => ("send this request", Some(format!("{method} {target}"))),
    };
    let mut lines = Vec::new();
    let parts = [
        ("query", query.as_ref()),
        ("parameter", request.get("parameters")),
        ("header", request.get("headers")),
        ("body", request.get("body")),
    ];
    for (name, part) in parts {
        if let Some(part) = part {
            list(
                name,
                part,
                Room {
                    wanted: LINES,
                    most: MOST_LINES,
                },
                &mut lines,
            );
        }
    }
    lines.sort_by_key(|line| line.len() > SHORT_LINE);
    let lines = route
        .into_iter()
        .chain(lines)
        .collect::<Vec<_>>()
        .join("\n");
    let purpose = purpose(description);
    let warning = if lines.contains(" not shown)") {
        ", parts of which are too long to show"
    } else {
        ""
    };
    let hidden = if lines.contains(REDACTED) {
        " Values that are named like secrets are hidden here, but will be sent."
    } else {
        ""
    };
    format!("Allow {tool}?{purpose}{hidden}\n\nIt will {action}{warning}:\n\n```\n{lines}\n```")
}

/// The first sentence of the tool's description.
fn purpose(description: &str) -> String {
    let line = description.lines().next().unwrap_or_default();
    match line.split_inclusive(". ").next().map(str::trim) {
        None | Some("") => String::new(),
        Some(sentence) => format!(" {}", quoted(sentence, LONGEST_VALUE)),
    }
}

/// A short URL is shown as it is. Of a long one, the query comes apart, to be listed as fields.
fn target(url: &str) -> (String, Option<Value>) {
    if url.len() <= LONGEST_VALUE {
        return (visible(url), None);
    }
    let (path, query) = url.split_once('?').unwrap_or((url, ""));
    let segments = path.split('/').map(|segment| match segment.len() {
        ..=LONGEST_VALUE => visible(segment),
        _ => quoted(segment, LONGEST_VALUE),
    });
    let mut fields = serde_json::Map::new();
    for (name, value) in url::form_urlencoded::parse(query.as_bytes()) {
        match fields.entry(name).or_insert(Value::Null) {
            Value::Array(values) => values.push(value.into()),
            first @ Value::Null => *first = value.into(),
            first => *first = vec![first.take(), value.into()].into(),
        }
    }
    let query = (!fields.is_empty()).then(|| fields.into());
    (segments.collect::<Vec<_>>().join("/"), query)
}

/// The lines that a value should take, and those that it may take.
#[derive(Clone, Copy)]
struct Room {
    wanted: usize,
    most: usize,
}

impl Room {
    /// An even share, among `parts`, of what `used` lines leave.
    fn share(self, used: usize, parts: usize) -> Self {
        let share = |lines: usize| (lines.saturating_sub(used) / parts.max(1)).max(1);
        Self {
            wanted: share(self.wanted),
            most: share(self.most),
        }
    }
}

fn list(path: &str, value: &Value, room: Room, lines: &mut Vec<String>) {
    if path.len() > LONGEST_VALUE && (value.is_array() || value.is_object()) {
        return lines.push(format!(
            "{path}: ({} nested values not shown)",
            leaves(value)
        ));
    }
    let (mut parts, noun, total): (Vec<_>, _, _) = match value {
        Value::String(text) => {
            return lines.push(format!("{path}: {}", quoted(text, LONGEST_VALUE)));
        }
        Value::Array(items) if !items.is_empty() => {
            let first = items.iter().enumerate().take(room.wanted);
            (
                first
                    .map(|(index, item)| (format!("{path}[{index}]"), item))
                    .collect(),
                "items",
                items.len(),
            )
        }
        Value::Object(fields) if !fields.is_empty() => {
            let named = fields
                .iter()
                .map(|(name, field)| (format!("{path}.{}", field_name(name)), field));
            (named.collect(), "fields", fields.len())
        }
        Value::Number(number) if number.as_str().len() > LONGEST_VALUE => {
            return lines.push(format!(
                "{path}: the number {}",
                quoted(number.as_str(), LONGEST_VALUE)
            ));
        }
        _ => return lines.push(format!("{path}: {value}")),
    };
    if value.is_object() {
        parts.sort_by_cached_key(|(_, part)| leaves(part));
    }
    let (start, mut listed) = (lines.len(), 0);
    for (path, part) in &parts {
        let used = lines.len() - start;
        let share = match value {
            Value::Array(_) if used < room.wanted => room.share(used, 1),
            Value::Object(_) if used < room.most => room.share(used, parts.len() - listed),
            _ => break,
        };
        list(path, part, share, lines);
        listed += 1;
    }
    if listed < total {
        lines.push(format!(
            "{path}: ({} more {noun} not shown)",
            total - listed
        ));
    }
}

fn field_name(name: &str) -> String {
    let plain = |letter: char| letter.is_ascii_alphanumeric() || "_-".contains(letter);
    if (1..=LONGEST_NAME).contains(&name.len()) && name.chars().all(plain) {
        name.to_owned()
    } else {
        quoted(name, LONGEST_NAME)
    }
}

fn leaves(value: &Value) -> usize {
    match value {
        Value::Array(items) => items.iter().map(leaves).sum(),
        Value::Object(fields) => fields.values().map(leaves).sum(),
        _ => 1,
    }
}

#[cfg(test)]
mod tests;
