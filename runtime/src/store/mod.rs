//! The state that outlives a call: values with an expiry, changed by compare-and-swap.
//!
//! The ledger, confirmations, limits, cached results and jobs are all built on [`Store`].

mod database;
mod executor;
mod files;
mod memory;
#[cfg(feature = "redis")]
mod redis;
mod sqlite;
mod update;

use std::fmt;
use std::sync::Arc;
use std::time::{Duration, SystemTime};

use futures_util::future::BoxFuture;
use serde::Serialize;
use tokio::runtime::Handle;

pub(crate) use files::private_file;
pub(crate) use memory::Memory;
pub(crate) use update::Snapshot;

use crate::config::Config;
use crate::outcome::Failure;

/// The version of the layout of the stores and of the values in them.
const FORMAT: u32 = 1;

/// The store that the settings name. It is first reached when it is first used.
pub(crate) fn open(config: &Config) -> Result<Arc<dyn Store>, Failure> {
    let server_name = &config.server_name;
    match &config.settings.redis_url {
        None => {
            let file = config
                .state_folder()?
                .join(format!("{server_name}.sqlite3"));
            Ok(Arc::new(sqlite::Sqlite::new(file)))
        }
        #[cfg(feature = "redis")]
        Some(url) => Ok(Arc::new(redis::Redis::new(url, config)?)),
        #[cfg(not(feature = "redis"))]
        Some(_) => Err(Failure::not_configured(format!(
            "{} is set, but this server was built without Redis. \
             Build it with `--features redis`, or unset the variable.",
            config.environment.setting_given_as("REDIS_URL")
        ))),
    }
}

pub(crate) trait Store: fmt::Debug + Send + Sync {
    /// The values of these keys at one moment. An expired value is absent.
    fn read<'a>(&'a self, keys: &'a [&'a str]) -> Pending<'a, Vec<Option<Vec<u8>>>>;

    /// The value of one key.
    fn get<'a>(&'a self, key: &'a str) -> Pending<'a, Option<Vec<u8>>> {
        Box::pin(async move { Ok(self.read(&[key]).await?.pop().flatten()) })
    }

    /// Makes all of a change or, if an expectation fails, none of it. Says which.
    ///
    /// After an error, or if the future is dropped, the change may or may not have been made.
    fn commit(&self, change: Change) -> Pending<'_, bool>;

    /// Brings the store into the state in which it is to be left when the process ends.
    fn flush(&self) -> Pending<'_, ()> {
        Box::pin(async { Ok(()) })
    }

    /// How the store is set up to forget what it has acknowledged, if it is, and the remedy.
    fn weakness(&self) -> Pending<'_, Option<String>> {
        Box::pin(async { Ok(None) })
    }

    /// Where to run the renewal of a lease, so that no call's work can hold it up.
    fn executor(&self) -> Handle {
        executor::handle()
    }

    /// The time since 1970, for the moments that values hold.
    fn now(&self) -> Duration {
        wall_clock()
    }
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

    /// Makes the change depend on a key being as it was read.
    #[must_use]
    pub(crate) fn unless_changed(self, snapshot: &Snapshot) -> Self {
        self.expecting(&snapshot.key, snapshot.value.clone())
    }

    /// Writes a key, provided that it is as it was read.
    #[must_use]
    pub(crate) fn replace(self, snapshot: &Snapshot, value: Vec<u8>, lifetime: Duration) -> Self {
        (self.unless_changed(snapshot)).write(&snapshot.key, value, lifetime)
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

    fn is_empty(&self) -> bool {
        self.written.is_empty() && self.removed.is_empty()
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

impl From<StoreError> for Failure {
    fn from(error: StoreError) -> Self {
        tracing::error!("{error}");
        Self::not_configured(format!(
            "This call was not sent, because the server cannot keep a record of it. Reads still \
             work. Tell the user this, and try again once it is mended: {error}"
        ))
        .retryable()
    }
}

pub(crate) fn encode(value: &impl Serialize) -> Result<Vec<u8>, StoreError> {
    serde_json::to_vec(value)
        .map_err(|cause| StoreError(format!("A record cannot be stored: {cause}.")))
}

fn wall_clock() -> Duration {
    SystemTime::UNIX_EPOCH.elapsed().unwrap_or_default()
}

/// Whole milliseconds, few enough for the signed integers of either store.
fn milliseconds(time: Duration) -> i64 {
    i64::try_from(time.as_millis()).map_or(i64::MAX / 2, |count| count.min(i64::MAX / 2))
}

#[cfg(test)]
pub(crate) mod testing;
#[cfg(test)]
mod tests;
