//! The server's own secrets, and keeping them out of what it says.

use std::borrow::Cow;
use std::fmt;
use std::sync::{PoisonError, RwLock};

use percent_encoding::{NON_ALPHANUMERIC, utf8_percent_encode};
use serde_json::Value;

use crate::contract::REDACTED;

/// Shorter text turns up by chance, and hiding it would garble results.
const SHORTEST_SECRET: usize = 6;

/// Text that `Debug` does not show.
#[derive(Clone, PartialEq, Eq)]
pub(crate) struct Secret(String);

impl Secret {
    pub(crate) fn new(text: impl Into<String>) -> Self {
        Self(text.into())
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

/// Texts to hide wherever they turn up, as when an API echoes a credential.
#[derive(Debug, Default)]
pub(crate) struct Secrets {
    /// Longest first, so that a secret which holds another is hidden whole.
    spellings: RwLock<Vec<Secret>>,
}

impl Secrets {
    pub(crate) fn remember(&self, secret: &str) {
        if secret.len() < SHORTEST_SECRET {
            return;
        }
        let encoded = utf8_percent_encode(secret, NON_ALPHANUMERIC).to_string();
        let form_encoded = url::form_urlencoded::byte_serialize(secret.as_bytes()).collect();
        let mut spellings = self
            .spellings
            .write()
            .unwrap_or_else(PoisonError::into_inner);
        for spelling in [secret.to_owned(), encoded, form_encoded].map(Secret) {
            if !spellings.contains(&spelling) {
                spellings.push(spelling);
            }
        }
        spellings.sort_by_key(|spelling| std::cmp::Reverse(spelling.0.len()));
    }

    pub(crate) fn scrub<'a>(&self, text: &'a str) -> Cow<'a, str> {
        let spellings = self
            .spellings
            .read()
            .unwrap_or_else(PoisonError::into_inner);
        spellings.iter().fold(text.into(), |text, secret| {
            if text.contains(secret.expose()) {
                text.replace(secret.expose(), REDACTED).into()
            } else {
                text
            }
        })
    }

    pub(crate) fn scrub_value(&self, value: &mut Value) {
        match value {
            Value::String(text) => {
                if let Cow::Owned(scrubbed) = self.scrub(text) {
                    *text = scrubbed;
                }
            }
            Value::Array(items) => items.iter_mut().for_each(|item| self.scrub_value(item)),
            Value::Object(members) => members.values_mut().for_each(|v| self.scrub_value(v)),
            Value::Null | Value::Bool(_) | Value::Number(_) => {}
        }
    }
}
