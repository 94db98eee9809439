//! Knows a text that was cut, wherever a write sends it. A search, a query or a raw file shows text
//! that no route ties to the resource which it is then written to.

use serde_json::Value;

use super::{Digest, digest};
use crate::response::truncate::ELLIPSIS;
use crate::secrets::file_in;

/// So many characters before the mark tell a cut from any other ellipsis.
const MARKED_LEN: usize = 24;

/// Without the mark it takes more, and they must end the text.
const UNMARKED_LEN: usize = 128;

/// Digests of the ends of cut texts.
#[derive(Debug, Default)]
pub(crate) struct Cuts(pub(super) Vec<Digest>);

impl Cuts {
    /// Adds the `start` that is shown of a text. An end that `all` of it would match too is left out.
    pub(in crate::response) fn add(&mut self, start: &str, all: &str) {
        let is_in_all = |end: &&str| all.contains(&[end, ELLIPSIS].concat());
        let marked = end_of(start, MARKED_LEN).filter(|it| !is_in_all(it));
        let unmarked = last_words(start).filter(|it| last_words(all) != Some(it));
        self.0
            .extend(marked.into_iter().chain(unmarked).map(digest));
    }

    /// All that would be cuts, if these arguments held any.
    pub(crate) fn suspected_in<'a>(values: impl IntoIterator<Item = &'a Value>) -> Self {
        let mut cuts = Self::default();
        values.into_iter().for_each(|value| cuts.suspect(value));
        cuts
    }

    fn suspect(&mut self, value: &Value) {
        match value {
            Value::String(text) => {
                for text in [text].into_iter().chain(&file_in(text)) {
                    let marks = text.match_indices(ELLIPSIS);
                    let marked = marks.filter_map(|(at, _)| end_of(text.get(..at)?, MARKED_LEN));
                    self.0.extend(marked.chain(last_words(text)).map(digest));
                }
            }
            Value::Array(items) => items.iter().for_each(|it| self.suspect(it)),
            Value::Object(members) => members.values().for_each(|it| self.suspect(it)),
            _ => {}
        }
    }
}

fn end_of(text: &str, len: usize) -> Option<&str> {
    let (start, _) = text.char_indices().nth_back(len - 1)?;
    text.get(start..)
}

/// A run of one character, or of one word, ends many texts alike.
fn last_words(text: &str) -> Option<&str> {
    let end = end_of(text.trim_end(), UNMARKED_LEN)?;
    let half = end_of(end, UNMARKED_LEN / 2)?;
    Some(end).filter(|_| end.find(half) == end.rfind(half))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn all_of_a_text_is_never_taken_for_its_cut() {
        let log = String::from_iter(
            (0..40).map(|it| format!("{it} Waiting for the database to start…\n")),
        );
        for all in [log, "word ".repeat(300)] {
            let Cuts(suspects) = Cuts::suspected_in([&all.as_str().into()]);
            for (at, _) in all.char_indices() {
                let mut cuts = Cuts::default();
                cuts.add(&all[..at], &all);
                assert!(cuts.0.iter().all(|it| !suspects.contains(it)), "{at}");
            }
        }
    }
}
