//! Measures the value of a field in text.

use super::field::{Field, Notation, is_blank, is_quote};
use crate::contract::REDACTED;
use crate::secrets::spans::{Span, Text, is_in_word};
use crate::vocabulary::words;

/// In a sentence, a shorter word or one with no digit is taken for prose.
const MIN_WORD_LEN: usize = 6;

/// A text is XML if it has a tag this near to its start.
const MAX_INDENT: usize = 4;

const NO_VALUES: [&str; 7] = [
    "null",
    "nil",
    "none",
    "undefined",
    "true",
    "false",
    "redacted",
];
const SCHEMES: [&str; 3] = ["Basic ", "Bearer ", "token "];

pub(super) fn extent(text: Text<'_>, field: Field<'_>) -> Span {
    let start = field.start;
    let after_brackets = || bracketed(text, start);
    let end = match field.notation {
        Notation::Element => return content(text, field),
        _ if text.at(start).is_some_and(is_quote) => return quoted(text, start),
        Notation::Json => text.skip(after_brackets(), |byte| !b",}] \t\r\n".contains(&byte)),
        Notation::Block(column) if !is_only_line(text, field) => {
            let end = block_end(text, after_brackets(), column);
            return text.skip(start, |byte| byte.is_ascii_whitespace())..end;
        }
        Notation::Block(_) | Notation::Sentence => return word_in_sentence(text, start),
        Notation::Line => text.until(after_brackets(), |&at| ends_pair(text, at)),
        Notation::Inline => text.until(after_brackets(), |&at| {
            ends_pair(text, at) || ends_word(text, at)
        }),
    };
    start..end
}

/// Whether a value says that there is no secret, or where the secret is kept.
pub(super) fn is_placeholder(value: &str, field: Field<'_>) -> bool {
    let is_variable = |name: &str| name.bytes().all(|it| it.is_ascii_uppercase() || it == b'_');
    let after_name =
        value.trim_start_matches(|it: char| it.is_ascii_alphabetic() || "_.".contains(it));
    let is_code = matches!(field.notation, Notation::Line | Notation::Inline)
        && after_name.len() < value.len()
        && after_name.starts_with(['(', '['])
        && (after_name.ends_with([')', ']', '(', '[', ',', ';'])
            || after_name
                .get(1..)
                .and_then(|it| it.strip_prefix('"'))
                .is_some_and(is_variable));
    is_code
        || value == REDACTED
        || value.bytes().all(|byte| b"*[]{}".contains(&byte))
        || NO_VALUES.iter().any(|word| words::same(value, word))
        || value.strip_prefix('$').is_some_and(is_variable)
        || [("${", "}"), ("{{", "}}")]
            .iter()
            .any(|(open, close)| value.starts_with(open) && value.ends_with(close))
}

fn quoted(text: Text<'_>, open: usize) -> Span {
    let triple = ["\"\"\"", "'''"].into_iter().find(|it| text.has(open, it));
    let quote = triple.unwrap_or(text.get(open..open + 1));
    let mut is_escaped = false;
    let end = text.until(open + quote.len(), |&at| {
        let closes = !is_escaped && text.has(at, quote);
        is_escaped = !is_escaped && text.has(at, "\\");
        closes
    });
    open + quote.len()..end
}

/// The position after the list or object that starts here, if one does.
fn bracketed(text: Text<'_>, mut at: usize) -> usize {
    let mut depth = 0_usize;
    while let Some(byte) = text.at(at) {
        match byte {
            b'[' | b'{' => depth += 1,
            _ if depth == 0 => break,
            b']' | b'}' if depth == 1 => return at + 1,
            b']' | b'}' => depth -= 1,
            b'"' => at = quoted(text, at).end,
            _ => {}
        }
        at += 1;
    }
    at.min(text.0.len())
}

/// All up to the closing tag. Without one right after its text, `<token>` is only a placeholder.
fn content(text: Text<'_>, field: Field<'_>) -> Span {
    let Field { name, start, .. } = field;
    if text.has(start, "<![CDATA[") {
        let start = start + "<![CDATA[".len();
        return start..text.until(start, |&at| text.has(at, "]]>"));
    }
    let closes = |&at: &usize| {
        let tag = || text.get(at + 2..text.skip(at + 2, |it| is_in_word(it) || it == b':'));
        text.has(at, "</") && tag().rsplit(':').next() == Some(name)
    };
    let next_tag = text.skip(start, |byte| byte != b'<');
    let has_children = (0..MAX_INDENT).any(|at| text.has(at, "<"))
        && !field.is_empty_element(text)
        && text.skip(start, |byte| byte.is_ascii_whitespace()) == next_tag;
    if has_children || closes(&next_tag) {
        start..text.until(next_tag, closes)
    } else {
        Span::default()
    }
}

/// A message such as `password: is too short` is no line of a file.
fn is_only_line(text: Text<'_>, field: Field<'_>) -> bool {
    let line_start = text.skip_back(field.start, |byte| byte != b'\n');
    let line_end = text.skip(field.start, |byte| byte != b'\n');
    line_start == 0
        && text.rest(line_end).trim_ascii().is_empty()
        && text.get(field.start..line_end).trim().contains(' ')
}

/// The end of this line, or of the last line below it that belongs to the name in `column`.
fn block_end(text: Text<'_>, start: usize, column: usize) -> usize {
    let line_end = |from| text.until(from, |&at| ends_line(text, at));
    let mut end = line_end(start);
    loop {
        let next = text.skip(end, |byte| byte.is_ascii_whitespace());
        let indent = next - text.skip_back(next, is_blank);
        let is_item = indent == column && text.has(next, "- ");
        if next == end || next == text.0.len() || (indent <= column && !is_item) {
            return end;
        }
        end = line_end(next);
    }
}

fn word_in_sentence(text: Text<'_>, start: usize) -> Span {
    let scheme = SCHEMES.iter().find(|scheme| text.has(start, scheme));
    let start = start + scheme.map_or(0, |scheme| scheme.len());
    let after_brackets = bracketed(text, start);
    let word = start..text.until(after_brackets, |&at| ends_word(text, at));
    let has_digit = text
        .get(word.clone())
        .contains(|it: char| it.is_ascii_digit());
    if after_brackets > start || (has_digit && word.len() >= MIN_WORD_LEN) {
        word
    } else {
        word.end..word.end
    }
}

/// Also where a JSON string ends, since this may be the last line within one.
fn ends_line(text: Text<'_>, at: usize) -> bool {
    matches!(
        text.rest(at),
        [b'\r' | b'\n', ..] | [b'"', b',' | b'}' | b']', ..]
    )
}

/// A password may hold `&` or a space, so only the next `name=` ends it early.
fn ends_pair(text: Text<'_>, at: usize) -> bool {
    let starts_pair = || {
        let name = at + 1 + usize::from(matches!(text.at(at + 1), Some(b'$' | b' ')));
        let end = text.skip(name, |byte| is_in_word(byte) || b"[]".contains(&byte));
        end > name && text.has(end, "=")
    };
    ends_line(text, at) || (matches!(text.at(at), Some(b'&' | b';' | b',' | b' ')) && starts_pair())
}

fn ends_word(text: Text<'_>, at: usize) -> bool {
    match text.rest(at) {
        [b'"' | b'\'' | b'<' | b'>', ..] | [b'\\', b'n' | b'"', ..] => true,
        rest => rest.first().is_some_and(u8::is_ascii_whitespace),
    }
}
