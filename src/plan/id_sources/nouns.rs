//! The things that the names of paths and arguments speak of.

use crate::vocabulary::{ids, words};

/// What an argument may end in, beside the words for ids, and still has to be looked up.
const REFERENCES: [&str; 3] = ["arn", "identifier", "uri"];

/// In a path these end ids as well. Elsewhere there are phone numbers and API keys.
const PATH_ID_WORDS: [&str; 4] = ["index", "key", "number", "slug"];

/// Unlike `userid` and `vmid`, these only happen to end in "id".
const NO_IDS: [&str; 7] = ["droid", "grid", "hybrid", "liquid", "paid", "valid", "void"];

/// The words of a name in any style, in lower case and in the singular.
pub(super) fn singulars(name: &str) -> Vec<String> {
    words::lowercase(name).map(|word| singular(&word)).collect()
}

/// The same for every spelling of a thing in either number, though not always a real word.
pub(super) fn noun(name: &str) -> String {
    singulars(name).concat()
}

fn singular(word: &str) -> String {
    let without = |ending: &str| word.strip_suffix(ending).filter(|stem| stem.len() > 1);
    if word == "people" {
        return "person".to_owned();
    }
    if let Some(stem) = without("ies").or_else(|| without("ie")) {
        return format!("{stem}y");
    }
    let hisses = |stem: &&str| {
        ["ch", "sh", "ss", "us", "x"]
            .iter()
            .any(|it| stem.ends_with(it))
    };
    let stem = without("es").or_else(|| without("e")).filter(hisses);
    let stem = stem.or_else(|| without("s").filter(|stem| !stem.ends_with(['s', 'u'])));
    stem.unwrap_or(word).to_owned()
}

pub(super) fn is_id_word(word: &str) -> bool {
    ids::is_id(word) || REFERENCES.contains(&word)
}

/// Whether a path's placeholder or a reply's field with this word may identify something.
pub(super) fn may_identify(word: &str) -> bool {
    let is_joined = word.ends_with("id") && !NO_IDS.iter().any(|it| word.ends_with(it));
    is_joined || PATH_ID_WORDS.contains(&word) || is_id_word(word)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_word_that_happens_to_end_in_id_identifies_nothing() {
        assert!(
            ["id", "userid", "iid", "slug"]
                .into_iter()
                .all(may_identify)
        );
        assert!(
            !["paid", "unpaid", "valid", "android"]
                .into_iter()
                .any(may_identify)
        );
    }

    #[test]
    fn both_numbers_meet() {
        for (one, many) in [
            ("address", "addresses"),
            ("cache", "caches"),
            ("city", "cities"),
            ("movie", "movies"),
            ("person", "people"),
            ("status", "statuses"),
            ("taskGroup", "task-groups"),
        ] {
            assert_eq!(noun(one), noun(many));
        }
        assert_ne!(noun("plan"), noun("planes"));
    }
}
