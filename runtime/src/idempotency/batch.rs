//! Keeps the writes of a batch known for as long as it runs, so that its retry can skip them.

use std::collections::{BTreeMap, HashSet};
use std::sync::Arc;
use std::time::Duration;

use parking_lot::Mutex;
use tokio_util::task::AbortOnDropHandle;

use super::record::WriteRecord;
use super::repeat::renew_window;
use crate::store::{Store, StoreError};

const RENEWAL_INTERVAL: Duration = Duration::from_secs(10);

/// Its items name it in their [`Intent`](super::Intent). One that is done is replayed even if the
/// caller has written since, for the batch's later items are such writes.
#[derive(Debug)]
pub(crate) struct Batch {
    shared: Arc<Shared>,
    _renewal: AbortOnDropHandle<()>,
}

#[derive(Debug)]
struct Shared {
    store: Arc<dyn Store>,
    items: Mutex<Items>,
}

#[derive(Debug, Default)]
struct Items {
    /// By the key of their record.
    writes: BTreeMap<String, Link>,
    last_write: Option<String>,
}

/// Where a write stands among its caller's.
#[derive(Debug)]
struct Link {
    /// Of its first claim and its latest.
    ids: [String; 2],
    follows: Option<String>,
}

impl Batch {
    pub(super) fn new(store: Arc<dyn Store>) -> Self {
        let (executor, items) = (store.executor(), Mutex::default());
        let shared = Arc::new(Shared { store, items });
        let renewed = Arc::clone(&shared);
        let renewal = executor.spawn(async move {
            loop {
                tokio::time::sleep(RENEWAL_INTERVAL).await;
                renewed.renew().await;
            }
        });
        Self {
            shared,
            _renewal: AbortOnDropHandle::new(renewal),
        }
    }

    pub(super) fn keep(&self, slot_key: &str, record: &WriteRecord, last_write: Option<String>) {
        let link = Link {
            ids: [record.key.clone(), record.claim.clone()],
            follows: record.follows.clone(),
        };
        let mut items = self.shared.items.lock();
        items.writes.insert(slot_key.to_owned(), link);
        items.last_write = last_write;
    }

    /// Whether the caller has written anything else since the first of the items that were found.
    /// Only the model then knows whether it is retrying or changing something back.
    pub(crate) fn is_superseded(&self) -> bool {
        let items = self.shared.items.lock();
        let ids: HashSet<_> = items.writes.values().flat_map(|write| &write.ids).collect();
        let is_foreign = |id: &Option<String>| !id.as_ref().is_some_and(|id| ids.contains(id));
        // Only the first of an unbroken run follows a write outside it.
        let breaks = items.writes.values().filter(|it| is_foreign(&it.follows));
        breaks.count() > 1 || is_foreign(&items.last_write)
    }

    /// Starts the five minutes of all items anew.
    pub(crate) async fn end(&self) {
        self.shared.renew().await;
    }
}

impl Shared {
    async fn renew(&self) {
        let keys: Vec<_> = self.items.lock().writes.keys().cloned().collect();
        if let Err(error) = renew_all(&*self.store, &keys).await {
            tracing::warn!("The records of a batch were not renewed. {error}");
        }
    }
}

async fn renew_all(store: &dyn Store, keys: &[String]) -> Result<(), StoreError> {
    for slot in store.snapshot_all(keys).await? {
        if let Some(record) = slot.decode::<WriteRecord>()? {
            renew_window(store, &slot, &record).await?;
        }
    }
    Ok(())
}
