//! Knows a text that was cut, wherever a write sends it. A search, a query or a raw file shows text
//! that no route ties to the resource which it is then written to.

use serde_json::Value;

use super::{Digest, digest};
use crate::response::truncate::ELLIPSIS;
use crate::secrets::file_in;

/// So many characters before the mark tell a cut from any other ellipsis.
const END_LEN: usize = 24;

/// A shorter text may well equal the start of another.
const MIN_UNMARKED_BYTES: usize = 256;

/// Digests of cut texts: of each one's end with the mark, and of all of it without.
#[derive(Debug, Default)]
pub(crate) struct Cuts(pub(super) Vec<Digest>);

impl Cuts {
    /// Adds the start of a text, as it is shown without its mark.
    pub(in crate::response) fn add(&mut self, start: &str) {
        self.0
            .extend(of_end(start).into_iter().chain(of_all(start)));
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
                    self.0
                        .extend(marks.filter_map(|(at, _)| of_end(text.get(..at)?)));
                    self.0.extend(of_all(text));
                }
            }
            Value::Array(items) => items.iter().for_each(|it| self.suspect(it)),
            Value::Object(members) => members.values().for_each(|it| self.suspect(it)),
            _ => {}
        }
    }
}

fn of_end(text: &str) -> Option<Digest> {
    let (start, _) = text.char_indices().nth_back(END_LEN - 1)?;
    Some(digest(text.get(start..)?))
}

fn of_all(text: &str) -> Option<Digest> {
    (text.len() >= MIN_UNMARKED_BYTES).then(|| digest(text))
}
