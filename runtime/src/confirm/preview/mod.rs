//! The request that a person is asked to agree to.
//!
//! Each field has a line of its own in a code block, where a host renders no Markdown. Short fields
//! come first, and long ones share the room that is left, so that padding hides nothing but itself.

mod each;
mod lines;
mod text;

use serde_json::Value;

pub(crate) use each::preview_each;
use lines::{Lines, MAX_VALUE_LEN};
use text::quoted;

use crate::contract::REDACTED;
use crate::vocabulary::sentences;

/// Of all lines as JSON text.
pub(crate) const MAX_PREVIEW_BYTES: usize = 8000;
/// Values shrink through these lengths before any line is left out.
const VALUE_LENS: [usize; 3] = [MAX_VALUE_LEN, 80, 24];

/// `request` is `{method, url, target?, headers?, body?}`, without secrets. A hand-written tool has
/// no request to show, and gives its arguments as `body` alone. The lines take at most `room` bytes.
pub(crate) fn preview(tool: &str, description: &str, request: &Value, room: usize) -> String {
    let action = match request.get("method") {
        Some(_) => "send this request",
        None => "run with this input",
    };
    let mut lines = Lines::default();
    for value_len in VALUE_LENS {
        lines = Lines::of(request, value_len);
        if json_len(&lines.shown) <= room {
            break;
        }
    }
    let all = lines.shown.len();
    while json_len(&lines.shown) > room {
        lines.shown.pop();
    }
    if lines.shown.len() < all {
        lines.leave_out("", all - lines.shown.len(), "more fields");
    }
    framed(tool, description, action, &lines)
}

fn json_len(lines: &[String]) -> usize {
    lines
        .iter()
        .map(|line| Value::from(line.as_str()).to_string().len())
        .sum()
}

fn framed(subject: &str, description: &str, action: &str, lines: &Lines) -> String {
    let warning = if lines.is_cut {
        ", parts of which are too long to show"
    } else {
        ""
    };
    let (purpose, lines) = (purpose(description), lines.shown.join("\n"));
    let hidden = if lines.contains(REDACTED) {
        " Values that are named like secrets are hidden here, but will be sent."
    } else {
        ""
    };
    format!("Allow {subject}?{purpose}{hidden}\n\nIt will {action}{warning}:\n\n```\n{lines}\n```")
}

/// The first sentence of the tool's description.
fn purpose(description: &str) -> String {
    let line = description.lines().next().unwrap_or_default();
    match sentences::first(line).trim() {
        "" => String::new(),
        sentence => format!(" {}", quoted(sentence, MAX_VALUE_LEN)),
    }
}

#[cfg(test)]
mod tests;
