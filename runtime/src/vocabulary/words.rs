//! Names as whole words, in any case style.
//!
//! A phrase matches only whole words, however they are joined: `api key` is the end of `X-Api-Key`,
//! `userAPIKey` and `apikey`, but `etag` is not the end of `image_tag`.

/// The words of a name, as they are spelled there. Digits are words of their own.
pub fn split(name: &str) -> impl Iterator<Item = &str> + Clone {
    starts(name).map(|start| {
        let rest = &name[start..];
        let mut letters = rest.char_indices().skip(1);
        let end = letters.find(|&(offset, _)| is_boundary(name, start + offset));
        &rest[..end.map_or(rest.len(), |(offset, _)| offset)]
    })
}

/// The words of a name, in lower case.
pub fn lowercase(name: &str) -> impl Iterator<Item = String> + Clone {
    split(name).map(str::to_lowercase)
}

/// Whether the two differ only in case and separators.
pub fn same(name: &str, phrase: &str) -> bool {
    letters(name).eq(letters(phrase))
}

pub fn starts_with(name: &str, phrase: &str) -> bool {
    matches_at(name, 0, phrase)
}

pub fn contains(name: &str, phrase: &str) -> bool {
    starts(name).any(|start| matches_at(name, start, phrase))
}

pub fn ends_with(name: &str, phrase: &str) -> bool {
    strip_suffix(name, phrase).is_some()
}

/// What stands before `phrase`, if the name ends in it.
pub fn strip_suffix<'a>(name: &'a str, phrase: &str) -> Option<&'a str> {
    let mut found = name.char_indices().rev().filter(is_letter);
    let mut start = name.len();
    for wanted in letters(phrase).rev() {
        (start, _) = found
            .next()
            .filter(|&(_, letter)| folded(letter) == wanted)?;
    }
    is_boundary(name, start).then(|| &name[..start])
}

/// Whether the name is one of the `phrases`, which are in lower case.
pub fn is_any(name: &str, phrases: &[&str]) -> bool {
    ending_alike(name, phrases).any(|phrase| same(name, phrase))
}

pub fn ends_in_any(name: &str, phrases: &[&str]) -> bool {
    strip_any(name, phrases).is_some()
}

/// What stands before the first of the `phrases` that the name ends in.
pub fn strip_any<'a>(name: &'a str, phrases: &[&str]) -> Option<&'a str> {
    ending_alike(name, phrases).find_map(|phrase| strip_suffix(name, phrase))
}

/// The last letter rules out most phrases at once, which counts where every field is looked up.
pub(super) fn ending_alike<'a>(name: &str, phrases: &'a [&str]) -> impl Iterator<Item = &'a str> {
    let last = letters(name).next_back();
    (phrases.iter().copied()).filter(move |phrase| phrase.chars().next_back() == last)
}

fn matches_at(name: &str, start: usize, phrase: &str) -> bool {
    let mut found = name[start..].char_indices().filter(is_letter);
    letters(phrase).all(|wanted| found.next().is_some_and(|(_, it)| folded(it) == wanted))
        && (found.next()).is_none_or(|(offset, _)| is_boundary(name, start + offset))
}

fn starts(name: &str) -> impl Iterator<Item = usize> + Clone {
    let letters = name.char_indices().filter(is_letter);
    letters.filter_map(|(index, _)| is_boundary(name, index).then_some(index))
}

/// Whether no word runs across this position.
fn is_boundary(name: &str, index: usize) -> bool {
    let (before, after) = name.split_at(index);
    let mut after = after.chars();
    let (Some(last), Some(next)) = (before.chars().next_back(), after.next()) else {
        return true;
    };
    if !last.is_alphanumeric() || !next.is_alphanumeric() {
        return true;
    }
    // An acronym gives up its last letter in `APIKey`, but not to the plural of `userIDs`.
    let mut opens_word = || match (after.next(), after.next()) {
        (Some('s'), following) => following.is_some_and(char::is_lowercase),
        (second, _) => second.is_some_and(char::is_lowercase),
    };
    let kind = |letter: char| {
        (
            letter.is_numeric(),
            letter.is_lowercase() || letter.is_uppercase(),
        )
    };
    kind(last) != kind(next) || (next.is_uppercase() && (last.is_lowercase() || opens_word()))
}

fn letters(text: &str) -> impl DoubleEndedIterator<Item = char> {
    text.chars().filter(|it| it.is_alphanumeric()).map(folded)
}

fn is_letter(&(_, character): &(usize, char)) -> bool {
    character.is_alphanumeric()
}

fn folded(letter: char) -> char {
    letter.to_ascii_lowercase()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn splits_every_case_style() {
        for (name, expected) in [
            ("X-Api-Key", "x api key"),
            ("userAPIKey", "user api key"),
            ("listUserIDs", "list user ids"),
            ("__sha256_sum", "sha 256 sum"),
            ("删除User", "删除 user"),
            ("", ""),
        ] {
            assert_eq!(Vec::from_iter(lowercase(name)).join(" "), expected);
        }
    }

    #[test]
    fn a_phrase_matches_whole_words_however_they_are_joined() {
        for name in ["X-Api-Key", "userAPIKey", "apikey"] {
            assert!(
                ends_with(name, "api key") && contains(name, "apikey"),
                "{name}"
            );
        }
        assert!(same("ETag", "etag") && starts_with("getUser", "get"));
        assert!(!ends_with("image_tag", "etag") && !contains("precursor", "cursor"));
        assert!(!starts_with("settings", "set"));
        assert_eq!(strip_suffix("nextPageToken", "token"), Some("nextPage"));
    }

    #[test]
    fn a_list_of_phrases_matches_as_each_of_them_does() {
        for name in ["_error", "Error!", "@has_more", "登录。"] {
            assert!(is_any(name, &["error", "has more", "登录"]), "{name}");
        }
        assert!(!is_any("", &["error"]) && !ends_in_any("terror", &["error"]));
    }
}
