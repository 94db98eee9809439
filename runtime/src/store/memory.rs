//! A store that ends with its process.

use std::collections::HashMap;
use std::future::ready;
use std::time::Duration;

use parking_lot::Mutex;
use tokio::runtime::Handle;
use tokio::time::Instant;

use super::{Change, Pending, Store, StoreError, wall_clock};

const MAX_ENTRIES: usize = 100_000;

/// Its clock is tokio's, which tests can pause and advance.
#[derive(Debug)]
pub(crate) struct Memory {
    started: (Duration, Instant),
    entries: Mutex<Entries>,
}

/// Each value with the moment at which it expires.
type Entries = HashMap<String, (Vec<u8>, Duration)>;

impl Default for Memory {
    fn default() -> Self {
        Self {
            started: (wall_clock(), Instant::now()),
            entries: Mutex::default(),
        }
    }
}

impl Memory {
    fn apply(&self, change: Change) -> Result<bool, StoreError> {
        let (now, mut entries) = (self.now(), self.entries.lock());
        let holds = |(key, value): &(String, Option<_>)| live(&entries, key, now) == value.as_ref();
        if !change.expected.iter().all(holds) {
            return Ok(false);
        }
        if entries.len() >= entries.capacity().min(MAX_ENTRIES) {
            entries.retain(|_, (_, expiry)| *expiry > now);
        }
        if entries.len() >= MAX_ENTRIES {
            return Err(StoreError("The store in memory is full.".to_owned()));
        }
        for (key, value, lifetime) in change.written {
            entries.insert(key, (value, now.saturating_add(lifetime)));
        }
        for key in &change.removed {
            entries.remove(key);
        }
        Ok(true)
    }
}

fn live<'a>(entries: &'a Entries, key: &str, now: Duration) -> Option<&'a Vec<u8>> {
    let (value, expiry) = entries.get(key)?;
    (*expiry > now).then_some(value)
}

impl Store for Memory {
    fn read<'a>(&'a self, keys: &'a [&'a str]) -> Pending<'a, Vec<Option<Vec<u8>>>> {
        let (now, entries) = (self.now(), self.entries.lock());
        let values = keys.iter().map(|key| live(&entries, key, now).cloned());
        Box::pin(ready(Ok(values.collect())))
    }

    fn commit(&self, change: Change) -> Pending<'_, bool> {
        Box::pin(ready(self.apply(change)))
    }

    fn executor(&self) -> Handle {
        Handle::current()
    }

    fn now(&self) -> Duration {
        let (wall, instant) = self.started;
        wall.saturating_add(instant.elapsed())
    }
}
