//! The pages that walks have gathered, so that a second query fetches nothing again.

use std::collections::{HashMap, VecDeque};
use std::sync::Arc;

use parking_lot::Mutex;
use tokio::sync::OwnedMutexGuard;
use tokio::time::Instant;

use crate::caller::Caller;
use crate::response::collection::{Collection, LIFETIME};

/// For all callers together. What is dropped is only fetched again.
const MAX_ENTRIES: usize = 100;
const MAX_BYTES: usize = 64 << 20;

/// A collection, with the digest of its caller's last write before it was fetched.
pub(super) type Gathered = Arc<tokio::sync::Mutex<Option<(u64, Collection)>>>;

#[derive(Debug, Default)]
pub(crate) struct Collections {
    /// The oldest first.
    entries: Mutex<VecDeque<Entry>>,
    /// For each caller with a query under way.
    turns: Mutex<HashMap<String, Arc<tokio::sync::Mutex<()>>>>,
}

#[derive(Debug)]
struct Entry {
    key: [String; 3],
    expires: Instant,
    bytes: usize,
    gathered: Gathered,
}

impl Collections {
    pub(super) fn entry(&self, caller: &Caller, result_id: &str, path: Option<&str>) -> Gathered {
        let key = [caller.id(), result_id, path.unwrap_or_default()].map(str::to_owned);
        let (mut entries, now) = (self.entries.lock(), Instant::now());
        entries.retain(|entry| entry.expires > now);
        if let Some(entry) = entries.iter().find(|entry| entry.key == key) {
            return Arc::clone(&entry.gathered);
        }
        if entries.len() >= MAX_ENTRIES {
            entries.pop_front();
        }
        let gathered = Gathered::default();
        entries.push_back(Entry {
            key,
            expires: now + LIFETIME,
            bytes: 0,
            gathered: Arc::clone(&gathered),
        });
        gathered
    }

    /// Notes what an entry has grown to, and drops the oldest to make room.
    pub(super) fn weigh(&self, gathered: &Gathered, bytes: usize) {
        let mut entries = self.entries.lock();
        if let Some(entry) = entries
            .iter_mut()
            .find(|it| Arc::ptr_eq(&it.gathered, gathered))
        {
            entry.bytes = bytes;
        }
        while entries.len() > 1 && entries.iter().map(|it| it.bytes).sum::<usize>() > MAX_BYTES {
            entries.pop_front();
        }
    }

    /// A caller runs one query at a time, so that its slow ones leave a thread for the others.
    pub(super) async fn turn(&self, caller: &Caller) -> OwnedMutexGuard<()> {
        let turn = {
            let mut turns = self.turns.lock();
            turns.retain(|_, turn| Arc::strong_count(turn) > 1);
            Arc::clone(turns.entry(caller.id().to_owned()).or_default())
        };
        turn.lock_owned().await
    }
}

#[cfg(test)]
mod tests {
    use futures_util::FutureExt;

    use super::*;

    #[tokio::test]
    async fn a_caller_waits_only_for_its_own_queries() {
        let (all, [ada, bob]) = (Collections::default(), ["ada", "bob"].map(Caller::named));
        let running = all.turn(&ada).await;
        assert!(all.turn(&ada).now_or_never().is_none());
        assert!(all.turn(&bob).now_or_never().is_some());
        drop(running);
        assert!(all.turn(&ada).now_or_never().is_some());
    }
}
