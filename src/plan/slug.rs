//! Names made from any text.

use heck::ToSnakeCase;
use sha2::{Digest, Sha256};

/// The longest name of a tool or an argument that every host accepts.
pub(super) use crate::contract::MAX_TOOL_NAME_LEN as MAX_NAME_LEN;

/// Words of `[a-z0-9]`, joined by `_`. Other scripts are transliterated.
pub(crate) fn snake(text: &str) -> String {
    if text.is_ascii() {
        return text.to_snake_case();
    }
    let is_accent = |c: &char| ('\u{300}'..='\u{36f}').contains(c);
    let letters = text.chars().filter(|c| !is_accent(c));
    let letters: String = letters
        .map(|c| if c.is_alphanumeric() { c } else { ' ' })
        .collect();
    deunicode::deunicode_with_tofu(&letters, " ").to_snake_case()
}

/// As many whole words from the start of an ASCII `name` as fit.
pub(crate) fn head(name: &str, max: usize) -> &str {
    match (name.get(..max), name.get(..=max)) {
        (Some(cut), Some(longer)) => longer.rsplit_once('_').map_or(cut, |(words, _)| words),
        _ => name,
    }
}

fn tail(name: &str, max: usize) -> &str {
    let longer = name
        .get(name.len().saturating_sub(max + 1)..)
        .unwrap_or_default();
    let words = longer.split_once('_').map(|(_, words)| words);
    words.or(longer.get(1..)).unwrap_or_default()
}

/// `name` if it fits. What stands in for a longer one depends on nothing but that name.
pub(super) fn shortened(name: &str) -> String {
    if name.len() <= MAX_NAME_LEN {
        name.to_owned()
    } else {
        marked(name, name)
    }
}

/// A long name loses its middle, since the start says what it belongs to and the end what it does.
pub(super) fn elided(name: &str, room: usize) -> String {
    if name.len() <= room {
        return name.to_owned();
    }
    let head = head(name, room * 2 / 5);
    format!("{head}_{}", tail(name, room - head.len() - 1))
}

/// `name` and a digest of `identity`.
pub(super) fn marked(name: &str, identity: &str) -> String {
    const ROOM: usize = MAX_NAME_LEN - "_123456".len();
    let digest = Sha256::digest(identity);
    let mark: String = digest
        .iter()
        .take(3)
        .map(|byte| format!("{byte:02x}"))
        .collect();
    format!("{}_{mark}", elided(name, ROOM))
}

/// `name`, then `name_2`, `name_3` and so on.
pub(super) fn numbered(name: &str) -> impl Iterator<Item = String> + use<> {
    let name = name.to_owned();
    std::iter::once(name.clone()).chain((2_u64..).map(move |number| format!("{name}_{number}")))
}
