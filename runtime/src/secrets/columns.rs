//! Finds the secret columns of CSV and its kin, by the names in the first row.

use super::spans::{Span, Text};
use super::{Rules, Secrecy};

const DELIMITERS: &[u8] = b",;\t";
const MAX_HEADER_LEN: usize = 8 << 10;
/// A longer heading is a part of a sentence.
const MAX_WORDS: usize = 4;
/// Prose has a space after its commas, so a table with one needs this many rows.
const MIN_SPACED_ROWS: usize = 3;

pub(super) fn search(text: Text<'_>, rules: Rules<'_>) -> Vec<Span> {
    let Some(delimiter) = delimiter(text) else {
        return Vec::new();
    };
    let mut rows = rows(text, delimiter);
    let header = rows.next().unwrap_or_default();
    let names = header.iter().map(|cell| text.get(cell.clone()));
    let columns = Vec::from_iter(names.clone().map(|name| judge_heading(rules, name)));
    if !columns.iter().any(|secrecy| secrecy.is_secret()) {
        return Vec::new();
    }
    let (mut spans, mut fitting, mut ragged) = (Vec::new(), 0, 0);
    for row in rows.filter(|row| row.iter().any(|cell| !cell.is_empty())) {
        if row.len() == header.len() {
            fitting += 1;
        } else {
            ragged += 1;
        }
        let is_hidden = |(cell, secrecy): &(Span, &Secrecy)| {
            let value = text.get(cell.clone());
            secrecy.hides_text(value) && !matches!(value, "true" | "false")
        };
        spans.extend(
            row.into_iter()
                .zip(&columns)
                .filter(is_hidden)
                .map(|it| it.0),
        );
    }
    let is_spaced = names.clone().any(|name| name.starts_with(' '));
    let is_table = fitting >= ragged && (!is_spaced || fitting >= MIN_SPACED_ROWS + ragged);
    if is_table { spans } else { Vec::new() }
}

/// The first one in the first line, if there is a second line.
fn delimiter(text: Text<'_>) -> Option<u8> {
    let start = text.0.get(..MAX_HEADER_LEN).unwrap_or(text.0);
    let line = start.get(..Text(start).skip(0, |byte| byte != b'\n') + 1)?;
    line.iter().copied().find(|byte| DELIMITERS.contains(byte))
}

/// What a cell of a first row says of its column, if it can be a heading at all.
pub(super) fn judge_heading(rules: Rules<'_>, name: &str) -> Secrecy {
    match name.split_whitespace().count() <= MAX_WORDS && !name.contains(['=', ':', '{', '<']) {
        true => rules.judge_in_text(name.trim()),
        false => Secrecy::Open,
    }
}

/// The cells of each row, without their quotes.
fn rows(text: Text<'_>, delimiter: u8) -> impl Iterator<Item = Vec<Span>> {
    let mut next = 0;
    std::iter::from_fn(move || {
        text.at(next)?;
        let mut row = Vec::new();
        loop {
            // A quote counts only in a cell that opens with one, where a doubled one cancels out.
            let (has_quotes, mut is_quoted) = (text.has(next, "\""), false);
            let end = text.until(next, |&at| {
                is_quoted ^= has_quotes && text.has(at, "\"");
                !is_quoted && (text.at(at) == Some(delimiter) || text.has(at, "\n"))
            });
            let last = text.skip_back(end, |byte| byte == b'\r').max(next);
            let is_closed = has_quotes && last > next + 1 && text.has(last - 1, "\"");
            row.push(next + usize::from(has_quotes)..last - usize::from(is_closed));
            next = end + 1;
            if text.at(end) != Some(delimiter) {
                return Some(row);
            }
        }
    })
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::contract::Shape;
    use crate::secrets::Scrubber;

    #[test]
    fn hides_a_secret_column_and_nothing_else() {
        for (text, expected) in [
            (
                "user,password,note\r\nann,\"a,\"\"b\",5\" tall\r\nbo,,\"x\ny\"\ncy,pw,z",
                "user,password,note\r\nann,\"[REDACTED]\",5\" tall\r\nbo,,\"x\ny\"\ncy,[REDACTED],z",
            ),
            (
                "\u{feff}\"API Key\";id\nabc;1\n",
                "\u{feff}\"API Key\";id\n[REDACTED];1\n",
            ),
            ("id\tsecret\n1\tabc\r\n", "id\tsecret\n1\t[REDACTED]\r\n"),
            (
                "password,Date of the last login\n\npw,today",
                "password,Date of the last login\n\n[REDACTED],today",
            ),
        ] {
            let shown =
                Rules::of(&Shape::default()).redact_text("", text.into(), &Scrubber::Nothing);
            assert_eq!(shown, expected);
        }
    }

    #[test]
    fn prose_code_coins_and_cursors_stay() {
        for text in [
            "id,next_token\n1,abc",
            "token,pass\nUSDC,true",
            "Forgot my password, please help\nThanks, Bo\nSent from my phone",
            "import os, secrets\nimport sys, json\n",
            "import os,secrets\nf(a,b)\nmain()\nexit()",
        ] {
            let shown =
                Rules::of(&Shape::default()).redact_text("", text.into(), &Scrubber::Nothing);
            assert_eq!(shown, text);
        }
    }
}
