//! What the store holds of each job, so that a handle outlives the process that gave it out.

use std::sync::Arc;
use std::time::Duration;

use jiff::Timestamp;
use serde::{Deserialize, Serialize};
use uuid::Uuid;

use super::slots::Slots;
use crate::caller::Caller;
use crate::fingerprint::Fingerprint;
use crate::idempotency::REPEAT_WINDOW;
use crate::outcome::{Arguments, ErrorCode, Failure, Outcome};
use crate::response::LONG_LIFETIME;
use crate::store::{Change, Store, StoreError, encode};

/// How long a handle stays valid after the job's last sign of life.
pub(crate) const HANDLE_LIFETIME: Duration = LONG_LIFETIME;

/// A job that ends this soon has given out no handle, so its record is soon of no use.
const QUICK: Duration = Duration::from_secs(2);
const QUICK_LIFETIME: Duration = Duration::from_secs(30);

/// A job whose process has been silent for this long is unattended.
const LEASE: Duration = Duration::from_secs(5);

#[derive(Debug, Clone, Serialize, Deserialize)]
pub(crate) struct Record {
    caller: String,
    pub tool: String,
    pub created_ms: i64,
    pub updated_ms: i64,
    /// It has outlived its process, and with that its claim in the ledger.
    adopted: bool,
    pub state: State,
}

impl Record {
    /// From the job's start to its latest change of state.
    pub(crate) fn duration(&self) -> Duration {
        between(self.created_ms, self.updated_ms)
    }
}

/// What tells a repeat of a call.
#[derive(Debug)]
pub(super) struct DedupKey {
    /// The key under which the store holds the [`Latest`] job of such calls.
    slot: String,
    chosen: Option<String>,
}

impl DedupKey {
    pub(super) fn of(call: &Fingerprint, idempotency_key: Option<&str>) -> Self {
        Self {
            slot: format!("task-of:{}", call.as_str()),
            chosen: idempotency_key.map(|key| call.with_key(key)),
        }
    }
}

/// A job's id, and the digest of the key that it was started with.
type Latest = (String, Option<String>);

pub(super) enum Created {
    New(String),
    /// An identical call has just started this one.
    Duplicate(String),
}

#[derive(Debug, Clone, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub(crate) enum State {
    Sending,
    Polling(Watch),
    Ended(Outcome),
    Cancelled,
}

/// Where, and until when, to ask about a job that the API has accepted.
#[derive(Debug, Clone, Serialize, Deserialize)]
pub(crate) struct Watch {
    pub target: Target,
    pub deadline_ms: i64,
    /// Where the result is, if `target` only tells the state.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub result: Option<String>,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub(crate) enum Target {
    Location(String),
    /// The arguments for the status tool of the `poll` rule.
    Status(Arguments),
}

impl Watch {
    pub(super) fn time_left(&self) -> Duration {
        between(now_ms(), self.deadline_ms)
    }
}

impl State {
    pub(crate) fn is_final(&self) -> bool {
        matches!(self, Self::Ended(_) | Self::Cancelled)
    }
}

pub(super) fn now_ms() -> i64 {
    Timestamp::now().as_millisecond()
}

/// Zero if the moments are out of order, as those of two replicas' clocks may be.
fn between(earlier_ms: i64, later_ms: i64) -> Duration {
    let span_ms = later_ms.saturating_sub(earlier_ms);
    Duration::from_millis(span_ms.try_into().unwrap_or(0))
}

#[derive(Debug)]
pub(crate) struct Jobs {
    store: Arc<dyn Store>,
    pub(super) slots: Slots,
}

/// A job as it was read.
pub(super) struct Found {
    pub record: Record,
    /// Some process is working on it.
    pub attended: bool,
    stored: Vec<u8>,
}

impl Jobs {
    pub(crate) fn new(store: Arc<dyn Store>) -> Self {
        Self {
            store,
            slots: Slots::default(),
        }
    }

    /// Records a new job, attended by this process.
    pub(super) async fn create(
        &self,
        caller: &Caller,
        tool: &str,
        key: Option<&DedupKey>,
    ) -> Result<Created, Failure> {
        let (id, now) = (Uuid::new_v4().simple().to_string(), now_ms());
        let record = Record {
            caller: caller.id().to_owned(),
            tool: tool.to_owned(),
            created_ms: now,
            updated_ms: now,
            adopted: false,
            state: State::Sending,
        };
        let plan = || async {
            let change = leased(written(&id, &record)?, &id);
            let Some(key) = key else {
                return Ok((change, Created::New(id.clone())));
            };
            let latest = self.latest(key).await?;
            if let Some(duplicate) = self.joinable(caller, key, latest.as_deref()).await {
                return Ok((Change::default(), Created::Duplicate(duplicate)));
            }
            let ours = serde_json::json!([id, key.chosen]).to_string().into_bytes();
            let change = change.expecting(&key.slot, latest);
            let change = change.write(&key.slot, ours, HANDLE_LIFETIME);
            Ok((change, Created::New(id.clone())))
        };
        self.store.update(plan).await
    }

    /// The job that a repeat of its call belongs to.
    pub(super) async fn duplicate(
        &self,
        caller: &Caller,
        key: &DedupKey,
    ) -> Result<Option<String>, Failure> {
        let latest = self.latest(key).await?;
        Ok(self.joinable(caller, key, latest.as_deref()).await)
    }

    async fn latest(&self, key: &DedupKey) -> Result<Option<Vec<u8>>, Failure> {
        self.store.get(&key.slot).await.map_err(unavailable)
    }

    /// A job that has ended, or whose request was cut off, is for the ledger to answer.
    async fn joinable(
        &self,
        caller: &Caller,
        key: &DedupKey,
        latest: Option<&[u8]>,
    ) -> Option<String> {
        let (id, chosen): Latest = serde_json::from_slice(latest?).ok()?;
        let Found {
            record, attended, ..
        } = self.find(caller, &id).await.ok()?;
        let is_open = match record.state {
            State::Sending => attended,
            State::Polling(_) => true,
            State::Ended(_) => {
                record.adopted && between(record.updated_ms, now_ms()) < REPEAT_WINDOW
            }
            State::Cancelled => false,
        };
        (is_open && (key.chosen.is_none() || key.chosen == chosen)).then_some(id)
    }

    /// Another caller's job is as absent as one that never was.
    pub(super) async fn find(&self, caller: &Caller, id: &str) -> Result<Found, Failure> {
        let keys = [record_key(id), lease_key(id)];
        let read = self.store.snapshot(keys.each_ref().map(String::as_str));
        let [record, lease] = read.await.map_err(unavailable)?;
        let found = record.value.and_then(|stored| {
            Some(Found {
                record: serde_json::from_slice(&stored).ok()?,
                attended: lease.value.is_some(),
                stored,
            })
        });
        let found = found.filter(|found| found.record.caller == caller.id());
        found.ok_or_else(|| {
            let message = "There is no such task. A task is kept for 24 hours.";
            Failure::new(ErrorCode::NotFound, message)
        })
    }

    /// Moves a job on, unless it has ended, and gives the record that then holds.
    pub(super) async fn advance(
        &self,
        caller: &Caller,
        id: &str,
        state: State,
    ) -> Result<Record, Failure> {
        let plan = || async {
            let Found {
                mut record, stored, ..
            } = self.find(caller, id).await?;
            if record.state.is_final() {
                return Ok((Change::default(), record));
            }
            record.state = state.clone();
            record.updated_ms = now_ms();
            let change = written(id, &record)?.expecting(&record_key(id), Some(stored));
            Ok((change, record))
        };
        self.store.update(plan).await
    }

    /// Takes over a job that nobody attends. Of several who try, one succeeds.
    pub(super) async fn adopt(&self, id: &str, found: &Found) -> Result<bool, Failure> {
        let record = Record {
            adopted: true,
            ..found.record.clone()
        };
        let unattended = written(id, &record)?
            .expecting(&record_key(id), Some(found.stored.clone()))
            .expecting(&lease_key(id), None);
        self.commit(leased(unattended, id)).await
    }

    pub(super) async fn renew(&self, id: &str) -> Result<(), Failure> {
        self.commit(leased(Change::default(), id)).await.map(drop)
    }

    pub(super) async fn release(&self, id: &str) -> Result<(), Failure> {
        self.commit(Change::default().remove(&lease_key(id)))
            .await
            .map(drop)
    }

    async fn commit(&self, change: Change) -> Result<bool, Failure> {
        self.store.commit(change).await.map_err(unavailable)
    }
}

fn record_key(id: &str) -> String {
    format!("task:{id}")
}

fn lease_key(id: &str) -> String {
    format!("task-lease:{id}")
}

fn leased(change: Change, id: &str) -> Change {
    change.write(&lease_key(id), b"attended".to_vec(), LEASE)
}

fn written(id: &str, record: &Record) -> Result<Change, Failure> {
    let bytes = encode(record).map_err(unavailable)?;
    let was_quick = !record.adopted && record.duration() < QUICK;
    let lifetime = match &record.state {
        State::Polling(watch) => HANDLE_LIFETIME.saturating_add(watch.time_left()),
        State::Ended(_) if was_quick => QUICK_LIFETIME,
        _ => HANDLE_LIFETIME,
    };
    Ok(Change::default().write(&record_key(id), bytes, lifetime))
}

fn unavailable(cause: StoreError) -> Failure {
    Failure::not_configured(format!(
        "The server cannot reach its record of tasks: {cause}"
    ))
    .retryable()
}
