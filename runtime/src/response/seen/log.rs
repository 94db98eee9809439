//! Keeps what callers have seen in the store, where every process and replica finds it.

use std::sync::Arc;
use std::time::Duration;

use foldhash::HashSet;
use serde_json::Value;

use super::subject::Sighting;
use super::{Cuts, Digest, Seen, Subject};
use crate::caller::Caller;
use crate::fingerprint::store_key;
use crate::response::result_cache::{LIFETIME, LONG_LIFETIME};
use crate::store::{Change, Snapshot, Store, StoreError, encode};
use crate::vocabulary::field_path::Step;

#[derive(Debug)]
pub(in crate::response) struct Log(pub Arc<dyn Store>);

/// A record opens with the minute in which it was written, so that one that says the same need not
/// be written again within that minute.
const MINUTE: Duration = Duration::from_secs(60);

/// Of one caller. The oldest go first.
const MAX_CUTS: usize = 2048;

impl Log {
    /// A read does not fail for this. While the store is down, no write is sent either.
    pub(in crate::response) async fn record(&self, sightings: Vec<Sighting>) {
        if sightings.is_empty() {
            return;
        }
        let keys: Vec<_> = sightings.iter().map(|it| it.key.clone()).collect();
        let plan = || async {
            let mut change = Change::default();
            for (stored, sighting) in self.0.snapshot_all(&keys).await?.iter().zip(&sightings) {
                if stored.value.is_none() && !sighting.seen.matters() {
                    continue;
                }
                let mut record = self.encode(&sighting.seen)?;
                if stored.value.as_ref() != Some(&record)
                    && let Some(earlier) = decode(stored)
                {
                    record =
                        self.encode(&sighting.seen.clone().after(earlier, sighting.reading))?;
                }
                if stored.value.as_ref() != Some(&record) {
                    change = change.replace(stored, record, LIFETIME + MINUTE);
                }
            }
            Ok::<_, StoreError>((change, ()))
        };
        if let Err(error) = Box::pin(self.0.update(plan)).await {
            tracing::warn!(%error, "cannot record what a result left out");
        }
    }

    pub(in crate::response) async fn find(
        &self,
        subject: &Subject,
    ) -> Result<Option<Seen>, StoreError> {
        let Some(key) = subject.key() else {
            return Ok(None);
        };
        let [stored] = self.0.snapshot([&key]).await?;
        Ok(decode(&stored))
    }

    /// Notes values that the caller has set, and so knows.
    pub(in crate::response) async fn learn(
        &self,
        subject: &Subject,
        values: &[(Vec<Step>, Value)],
    ) {
        let Some(key) = subject.key() else { return };
        let plan = || async {
            let [stored] = self.0.snapshot([&key]).await?;
            let Some(mut seen) = decode(&stored) else {
                return Ok((Change::default(), ()));
            };
            for (path, value) in values {
                // What is hidden stays so in the next reply, whoever set it.
                if let Some(part) = seen.at_mut(path).filter(|it| **it != Seen::Withheld) {
                    *part = Seen::of_own(value);
                }
            }
            let change = Change::default().replace(&stored, self.encode(&seen)?, LIFETIME + MINUTE);
            Ok::<_, StoreError>((change, ()))
        };
        if let Err(error) = self.0.update(plan).await {
            tracing::warn!(%error, "cannot record what an edit has set");
        }
    }

    pub(in crate::response) async fn record_cuts(&self, caller: &Caller, Cuts(cuts): Cuts) {
        if cuts.is_empty() {
            return;
        }
        let plan = || async {
            let [stored] = self.0.snapshot([&cuts_key(caller)]).await?;
            let mut all = stored.value.clone().unwrap_or_default();
            let mut new = HashSet::from_iter(cuts.iter().map(|it| it.to_le_bytes()));
            for known in all.as_chunks().0 {
                new.remove(known);
            }
            if new.is_empty() {
                return Ok((Change::default(), ()));
            }
            all.extend(new.into_iter().flatten());
            let newest = all.split_off(all.len().saturating_sub(MAX_CUTS * size_of::<Digest>()));
            Ok::<_, StoreError>((
                Change::default().replace(&stored, newest, LONG_LIFETIME),
                (),
            ))
        };
        if let Err(error) = Box::pin(self.0.update(plan)).await {
            tracing::warn!(%error, "cannot record where texts were cut");
        }
    }

    pub(in crate::response) async fn has_any(
        &self,
        caller: &Caller,
        Cuts(cuts): Cuts,
    ) -> Result<bool, StoreError> {
        if cuts.is_empty() {
            return Ok(false);
        }
        let stored = self.0.get(&cuts_key(caller)).await?.unwrap_or_default();
        let suspects = HashSet::from_iter(cuts.into_iter().map(Digest::to_le_bytes));
        Ok(stored.as_chunks().0.iter().any(|it| suspects.contains(it)))
    }

    fn encode(&self, seen: &Seen) -> Result<Vec<u8>, StoreError> {
        encode(&(self.0.now().as_secs() / MINUTE.as_secs(), seen))
    }
}

fn cuts_key(caller: &Caller) -> String {
    store_key("cuts:1", &[caller.id()])
}

/// A record that cannot be read is taken for a resource that was seen in part.
fn decode(stored: &Snapshot) -> Option<Seen> {
    let record = serde_json::from_slice::<(u64, Seen)>(stored.value.as_ref()?);
    Some(record.map_or(Seen::Altered, |(_, seen)| seen))
}
