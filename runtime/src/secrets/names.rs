//! Members whose name is itself a secret, as in a map from each key to its owner.

use std::borrow::Cow;

use foldhash::{HashMap, HashSet};

use super::patterns::{KEY_PREFIXES, MIN_KEY_LEN, MIN_RANDOM_LEN};
use super::spans::is_in_word;
use crate::contract::REDACTED;

/// Whether a name is too short for a key, or is made of words and numbers. Nearly all are, so they
/// are not searched, and neither `github_pat_expiry` nor a long id is taken for a secret.
pub(crate) fn is_plain(name: &str) -> bool {
    let is_plain_part = |part: &str| {
        let part = part.as_bytes();
        let is_words = part.len() < MIN_RANDOM_LEN
            && part.iter().all(u8::is_ascii_alphabetic)
            && !part
                .windows(2)
                .any(|pair| pair.iter().all(u8::is_ascii_uppercase));
        is_words || part.iter().all(u8::is_ascii_digit)
    };
    let is_numbered_key = || {
        name.contains(|it: char| it.is_ascii_digit())
            && KEY_PREFIXES.iter().any(|it| name.starts_with(it))
    };
    (name.len() < MIN_KEY_LEN && name.bytes().all(is_in_word))
        || (name.split(['_', '-', '.']).all(is_plain_part) && !is_numbered_key())
}

pub(crate) fn is_hidden(name: &str) -> bool {
    name.contains(REDACTED)
}

/// Numbers the names that hiding has made alike, so that no member takes another's place.
pub(crate) fn keep_distinct<T>(members: &mut [(Cow<'_, str>, T)]) {
    let hidden = members.iter().filter(|(name, _)| is_hidden(name));
    let given: HashSet<_> = hidden.map(|(name, _)| name.to_string()).collect();
    let mut counts = HashMap::<String, usize>::default();
    for (name, _) in members.iter_mut().filter(|it| given.contains(&*it.0)) {
        let count = counts.entry(name.to_string()).or_default();
        *count += 1;
        while *count > 1 {
            let numbered = format!("{name} ({count})");
            if !given.contains(&numbered) {
                *name = numbered.into();
                break;
            }
            *count += 1;
        }
    }
}
