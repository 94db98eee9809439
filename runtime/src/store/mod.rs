//! The state that outlives a call: values with an expiry, changed by compare-and-swap.
//!
//! The ledger, confirmations, limits, kept results and tasks are written once, on top of this.

use std::fmt;
use std::time::Duration;

use futures_util::future::BoxFuture;

pub(crate) trait Store: fmt::Debug + Send + Sync {
    /// The values of these keys at one moment. An expired value is absent.
    fn read<'a>(&'a self, keys: &'a [&'a str]) -> Pending<'a, Vec<Option<Vec<u8>>>>;

    /// Makes all of a change or, if an expectation fails, none of it. Says which.
    fn commit(&self, change: Change) -> Pending<'_, bool>;
}

pub(crate) type Pending<'a, T> = BoxFuture<'a, Result<T, StoreError>>;

#[derive(Debug, Clone, Default)]
pub(crate) struct Change {
    pub expected: Vec<(String, Option<Vec<u8>>)>,
    pub written: Vec<(String, Vec<u8>, Duration)>,
    pub removed: Vec<String>,
    /// The change must survive a power cut, not just the end of the process.
    pub durable: bool,
}

impl Change {
    #[must_use]
    pub(crate) fn expecting(mut self, key: &str, value: Option<Vec<u8>>) -> Self {
        self.expected.push((key.to_owned(), value));
        self
    }

    #[must_use]
    pub(crate) fn write(mut self, key: &str, value: Vec<u8>, lifetime: Duration) -> Self {
        self.written.push((key.to_owned(), value, lifetime));
        self
    }

    #[must_use]
    pub(crate) fn remove(mut self, key: &str) -> Self {
        self.removed.push(key.to_owned());
        self
    }

    #[must_use]
    pub(crate) fn durable(mut self) -> Self {
        self.durable = true;
        self
    }
}

/// Why the store cannot be used, in words for its operator.
#[derive(Debug, Clone)]
pub(crate) struct StoreError(pub String);

impl fmt::Display for StoreError {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.write_str(&self.0)
    }
}

impl std::error::Error for StoreError {}
