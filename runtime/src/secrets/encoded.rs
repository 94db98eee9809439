//! Searches a text that is all base64, as the content of a file often is.
//!
//! Only the groups of four that hold a secret are hidden, so the rest can still be decoded.

use base64::prelude::{BASE64_STANDARD_NO_PAD, Engine};

use super::spans::{Span, merged};
use crate::contract::REDACTED;

/// This many symbols tell text from ids, hashes and images, which are then not decoded further.
const HEAD_LEN: usize = 16;

/// The symbols of a file's first 256 KiB. Keys and settings are smaller, and a large reply stays quick.
const MAX_LEN: usize = (256 << 10) / 3 * 4;

/// Where the text holds what `search` finds in its decoded form. `search` gives merged spans.
pub(super) fn search(text: &[u8], search: impl FnOnce(&[u8]) -> Vec<Span>) -> Vec<Span> {
    let found = decoded(text).map(|it| search(&it)).unwrap_or_default();
    let groups = found
        .iter()
        .map(|it| it.start / 3 * 4..it.end.div_ceil(3) * 4);
    let places = text.iter().enumerate().filter(|(_, it)| !is_break(**it));
    let mut places = places.map(|(place, _)| place);
    let mut done = 0;
    let locate = |symbols: Span| {
        let start = places.nth(symbols.start - done)?;
        let last = places.by_ref().take(symbols.len() - 1).last();
        done = symbols.end;
        Some(start..last.unwrap_or(start) + 1)
    };
    merged(groups.collect())
        .into_iter()
        .map_while(locate)
        .collect()
}

/// Whether a text has the marker, even in a file that a model has decoded and encoded again.
pub(crate) fn holds_marker(text: &str) -> bool {
    text.contains(REDACTED) || file_in(text).is_some_and(|file| file.contains(REDACTED))
}

/// As much as is searched of the file that a text is the base64 of.
pub(crate) fn file_in(text: &str) -> Option<String> {
    decoded(text.as_bytes()).map(|file| String::from_utf8_lossy(&file).into_owned())
}

/// Whether the secrets in all of this base64 would be found.
pub(crate) fn is_searched_file(text: &str) -> bool {
    text.len() <= MAX_LEN && starts_as_text(text.as_bytes())
}

fn starts_as_text(text: &[u8]) -> bool {
    let mut plain = [0; HEAD_LEN / 4 * 3];
    let head = text.first_chunk::<HEAD_LEN>().map(|it| it.map(standard));
    let len = head.and_then(|head| {
        BASE64_STANDARD_NO_PAD
            .decode_slice(without_padding(&head), &mut plain)
            .ok()
    });
    let Some(plain) = len.and_then(|len| plain.get(..len)) else {
        return false;
    };
    // The head may end within a character.
    !str::from_utf8(plain).is_err_and(|it| it.error_len().is_some())
        && (plain.iter()).all(|it| !it.is_ascii_control() || it.is_ascii_whitespace())
}

fn decoded(text: &[u8]) -> Option<Vec<u8>> {
    if !starts_as_text(text) {
        return None;
    }
    let symbols = text.iter().copied().filter(|&it| !is_break(it));
    let symbols = Vec::from_iter(symbols.map(standard).take(MAX_LEN));
    BASE64_STANDARD_NO_PAD
        .decode(without_padding(&symbols))
        .ok()
}

fn without_padding(symbols: &[u8]) -> &[u8] {
    let unpadded = symbols.strip_suffix(b"==").or(symbols.strip_suffix(b"="));
    unpadded.unwrap_or(symbols)
}

/// URLs have two symbols of their own.
fn standard(symbol: u8) -> u8 {
    match symbol {
        b'-' => b'+',
        b'_' => b'/',
        other => other,
    }
}

fn is_break(byte: u8) -> bool {
    byte == b'\n' || byte == b'\r'
}
