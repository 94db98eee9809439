//! Texts of which redaction hides a part.

use base64::prelude::{BASE64_STANDARD, Engine};

use super::Resource;
use crate::contract::REDACTED;
use crate::secrets::is_searched_file;
use crate::vocabulary::template::unquoted;

const MIN_FILE_BYTES: usize = 12;

/// Both texts with `old` replaced, if it stands exactly once in what `shown` has of `raw`. What is
/// hidden has no say in that, so a model cannot test guesses against it.
pub(super) fn replace_once(
    raw: &str,
    shown: &str,
    old: &str,
    new: &str,
) -> Option<(String, String)> {
    let parts: Vec<_> = shown.split(REDACTED).collect();
    let mut holders = parts
        .iter()
        .enumerate()
        .filter(|(_, part)| part.contains(old));
    let (place, part) = holders.next().filter(|_| !old.is_empty())?;
    let offset = part.find(old).filter(|at| part.rfind(old) == Some(*at))?;
    if holders.next().is_some() {
        return None;
    }
    let in_raw = if place + 1 == parts.len() {
        raw.strip_suffix(part)?.len()
    } else {
        end_of(raw, parts.iter().copied().take(place + 1))? - part.len()
    };
    let in_shown = parts
        .iter()
        .take(place)
        .map(|it| it.len() + REDACTED.len())
        .sum::<usize>();
    let replaced = |text: &str, start: usize| {
        let (before, rest) = text.split_at_checked(start + offset)?;
        Some([before, new, rest.strip_prefix(old)?].concat())
    };
    replaced(raw, in_raw).zip(replaced(shown, in_shown))
}

/// The text that a value is the base64 of. To replace among its symbols would corrupt it.
pub(super) fn file_of(raw: &str) -> Option<String> {
    let bytes = BASE64_STANDARD.decode(raw.replace(['\r', '\n'], "")).ok()?;
    // A short word may decode by chance.
    let is_text = |file: &String| {
        file.len() >= MIN_FILE_BYTES
            || !file.contains(|it: char| it.is_control() && !it.is_whitespace())
    };
    String::from_utf8(bytes).ok().filter(is_text)
}

/// As [`replace_once`], within a `file` whose base64 is `shown` so. Both texts are base64 again.
pub(super) fn replace_in_file(
    file: &str,
    shown: &str,
    (old, new): (&str, &str),
    resource: &Resource<'_>,
) -> Option<(String, String)> {
    let redact = |text: &str| unquoted(&(resource.redact)(&text.into()));
    let file = Some(file).filter(|_| shown != REDACTED)?;
    let (edited, expected) = replace_once(file, &redact(file), old, new)?;
    let encoded = BASE64_STANDARD.encode(&edited);
    if !shown.contains(REDACTED) && !expected.contains(REDACTED) {
        return Some((encoded.clone(), encoded));
    }
    let stays_hidden = is_searched_file(&encoded) && shows_no_more(&redact(&edited), &expected);
    let shown = stays_hidden.then(|| redact(&encoded))?;
    Some((encoded, shown))
}

/// Whether `shown` has nothing but what `expected` has, in the same order.
pub(super) fn shows_no_more(shown: &str, expected: &str) -> bool {
    end_of(expected, shown.split(REDACTED)).is_some()
}

/// Where the last of `parts` ends, if `text` has them all in turn.
fn end_of<'p>(text: &str, mut parts: impl Iterator<Item = &'p str>) -> Option<usize> {
    parts.try_fold(0, |end, part| {
        Some(end + text.get(end..)?.find(part)? + part.len())
    })
}
