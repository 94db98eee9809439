//! What the store holds of each job, so that a handle outlives the process that gave it out.

use std::sync::Arc;
use std::time::Duration;

use jiff::Timestamp;
use serde::{Deserialize, Serialize};
use uuid::Uuid;

use crate::caller::Caller;
use crate::outcome::{Arguments, ErrorCode, Failure, Outcome};
use crate::store::{Change, Store, StoreError};

/// How long a handle stays valid after the job's last sign of life.
pub(crate) const HANDLE_LIFETIME: Duration = Duration::from_secs(24 * 60 * 60);

/// A job whose process has been silent for this long has none.
const LEASE: Duration = Duration::from_secs(5);

#[derive(Debug, Clone, Serialize, Deserialize)]
pub(crate) struct Record {
    caller: String,
    pub tool: String,
    pub created_ms: i64,
    pub updated_ms: i64,
    pub state: State,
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
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub(crate) enum Target {
    Location(String),
    /// The arguments for the status tool of the `poll` rule.
    Status(Arguments),
}

impl State {
    pub(crate) fn is_final(&self) -> bool {
        matches!(self, Self::Ended(_) | Self::Cancelled)
    }
}

pub(super) fn now_ms() -> i64 {
    Timestamp::now().as_millisecond()
}

#[derive(Debug)]
pub(crate) struct Jobs {
    store: Arc<dyn Store>,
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
        Self { store }
    }

    /// Records a new job, attended by this process, and gives its id.
    pub(super) async fn create(&self, caller: &Caller, tool: &str) -> Result<String, Failure> {
        let (id, now) = (Uuid::new_v4().simple().to_string(), now_ms());
        let record = Record {
            caller: caller.id().to_owned(),
            tool: tool.to_owned(),
            created_ms: now,
            updated_ms: now,
            state: State::Sending,
        };
        self.commit(leased(written(&id, &record)?, &id)).await?;
        Ok(id)
    }

    /// Another caller's job is as absent as one that never was.
    pub(super) async fn find(&self, caller: &Caller, id: &str) -> Result<Found, Failure> {
        let keys = [record_key(id), lease_key(id)];
        let keys = keys.each_ref().map(String::as_str);
        let mut values = self
            .store
            .read(&keys)
            .await
            .map_err(unavailable)?
            .into_iter();
        let found = values.next().flatten().and_then(|stored| {
            Some(Found {
                record: serde_json::from_slice(&stored).ok()?,
                attended: values.next().flatten().is_some(),
                stored,
            })
        });
        (found.filter(|found| found.record.caller == caller.id())).ok_or_else(|| {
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
        loop {
            let Found {
                mut record, stored, ..
            } = self.find(caller, id).await?;
            if record.state.is_final() {
                return Ok(record);
            }
            (record.state, record.updated_ms) = (state.clone(), now_ms());
            let change = written(id, &record)?.expecting(&record_key(id), Some(stored));
            if self.commit(change).await? {
                return Ok(record);
            }
        }
    }

    /// Takes over a job that nobody attends. Of several who try, one succeeds.
    pub(super) async fn adopt(&self, id: &str) -> Result<bool, Failure> {
        let unattended = Change::default().expecting(&lease_key(id), None);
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
    let bytes =
        serde_json::to_vec(record).map_err(|cause| unavailable(StoreError(cause.to_string())))?;
    let left_ms = match &record.state {
        State::Polling(watch) => watch.deadline_ms.saturating_sub(now_ms()),
        _ => 0,
    };
    let left = Duration::from_millis(left_ms.try_into().unwrap_or(0));
    Ok(Change::default().write(&record_key(id), bytes, HANDLE_LIFETIME.saturating_add(left)))
}

fn unavailable(cause: StoreError) -> Failure {
    Failure::not_configured(format!(
        "The server cannot reach its record of tasks: {cause}"
    ))
    .retryable()
}
