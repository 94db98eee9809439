//! Keeps secrets out of results, errors, previews, logs and the store.
//!
//! `known` hides the texts that the server knows to be secret, such as its own credentials. `rules`
//! judges all else: a field by its name, its `siblings` and its `legend`, and a text by its
//! `notation`, `columns` and `patterns`. Searches in text go through `escapes` and `encoded`, so
//! they hold at any depth of quoting and in base64. The `names` of members are searched as text.

mod columns;
mod encoded;
mod escapes;
mod known;
pub(crate) mod legend;
pub(crate) mod names;
pub(crate) mod node;
mod notation;
mod patterns;
mod rules;
mod siblings;
mod spans;
mod table;
mod walk;

use std::fmt;

pub(crate) use encoded::{file_in, holds_marker, is_searched_file};
pub(crate) use known::{Scrubber, Secrets};
pub(crate) use rules::{Rules, Secrecy};
pub(crate) use siblings::Siblings;
pub(crate) use walk::{redact_arguments, redact_for_preview};

use crate::contract::REDACTED;

/// Text that `Debug` does not show.
#[derive(Clone, PartialEq, Eq)]
pub(crate) struct Secret(String);

impl Secret {
    pub(crate) fn new(text: impl Into<String>) -> Self {
        Self(text.into())
    }

    /// 64 hexadecimal digits that nobody can guess.
    pub(crate) fn random() -> Self {
        let [first, second] = [(); 2].map(|()| uuid::Uuid::new_v4().simple());
        Self(format!("{first}{second}"))
    }

    pub(crate) fn expose(&self) -> &str {
        &self.0
    }
}

impl fmt::Debug for Secret {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.write_str(REDACTED)
    }
}

#[cfg(test)]
mod tests;
