//! Long jobs: calls that go on after their client has been given a handle.
//!
//! A job holds its claim in the ledger until it ends, so to the ledger it is one slow write.

mod follow;
mod record;
mod report;
mod shape;
mod slots;
mod verdict;
mod watch;
mod worker;

use std::convert::Infallible;
use std::time::Duration;

pub(super) use follow::{Ended, outcome_of};
use record::{Created, DedupKey};
pub(crate) use record::{HANDLE_LIFETIME, Jobs, Record, State};
pub(super) use report::check;
pub(crate) use report::{cancel, fitted, look_at};
use slots::Slot;
use worker::Worker;

use super::{Call, Status, Task, Trail};
use crate::contract::Access;
use crate::outcome::{ErrorCode, Failure, Success};

/// How long a client waits for a job before it gets a handle.
const HANDLE_AFTER: Duration = Duration::from_secs(3);
/// Steps are mostly done in seconds, so their client waits almost as long as a host lets it.
const HANDLE_AFTER_STEPS: Duration = Duration::from_secs(45);
const PROGRESS_INTERVAL: Duration = Duration::from_secs(1);
const POLL_INTERVAL: Duration = Duration::from_millis(200);

/// A job that is still running.
#[derive(Debug)]
pub(super) struct Handle {
    pub id: String,
    /// What a model is told of it.
    pub notice: Success,
}

fn is_long(call: &Call, task: &Task) -> bool {
    call.tool.definition.policy.background.is_some() || task.has_steps(call)
}

/// Takes one of the caller's slots, if the task is to run as a job.
pub(super) fn reserve(call: &Call, task: &Task) -> Result<Option<Slot>, Failure> {
    let take = || call.engine.jobs.slots.take(&call.origin.caller);
    is_long(call, task).then(take).transpose()
}

/// Performs the task as a job, and answers with its outcome or with its handle.
pub(super) async fn run(
    call: &Call,
    task: Task,
    slot: Slot,
    trail: &mut Trail,
) -> Result<Status, Failure> {
    let (jobs, caller) = (&call.engine.jobs, &call.origin.caller);
    let (key, has_steps) = (dedup_key(call, &task), task.has_steps(call));
    let handle_after = if has_steps {
        HANDLE_AFTER_STEPS
    } else {
        HANDLE_AFTER
    };
    let id = match jobs.create(caller, call.name(), key.as_ref()).await {
        Ok(Created::New(id)) => id,
        Ok(Created::Duplicate(id)) => return join(call, &id).await,
        // Without a store there can be no handle, but a read can still be made.
        Err(_) => return task.perform(call, trail).await,
    };
    let mut worker = {
        let trail = trail.clone();
        Worker::spawn(call, &id, trail, |job, trail| {
            Box::pin(async move {
                let _slot = slot;
                task.perform(job, trail).await
            })
        })
    };
    tokio::select! {
        biased;
        (outcome, its_trail) = worker.end() => {
            *trail = its_trail;
            let Some(outcome) = outcome else {
                return handle(call, &id);
            };
            if let Some(progress) = &call.origin.progress {
                progress.report("The job has ended.").await;
            }
            return Ok(Status::Done(call.fitted(outcome?).await));
        }
        // One write runs on, so that a client whose connection broke can join it again.
        () = call.origin.cancel.cancelled() => if call.access() == Access::Read || has_steps {
            worker.cancel().await;
        },
        () = tokio::time::sleep(handle_after), if call.origin.takes_handles => {}
        never = report_progress(call) => match never {},
    }
    trail.acted = true;
    worker.record_end();
    handle(call, &id)
}

/// Joins the job of an identical call. If there is none, fails with what `recorded` gives.
///
/// `recorded` waits for an identical call that is running, which may yet prove to be a job.
pub(super) async fn join_or<T>(
    call: &Call,
    task: &Task,
    recorded: impl Future<Output = T>,
) -> Result<Result<Status, Failure>, T> {
    let Some(key) = dedup_key(call, task).filter(|_| is_long(call, task)) else {
        return Err(recorded.await);
    };
    let running = async || {
        let found = call.engine.jobs.duplicate(&call.origin.caller, &key).await;
        found.ok().flatten()
    };
    let appeared = async {
        loop {
            tokio::time::sleep(POLL_INTERVAL).await;
            if let Some(id) = running().await {
                return id;
            }
        }
    };
    let id = tokio::select! {
        id = appeared => id,
        // The ledger knows nothing of a job that has outlived its process.
        recorded = recorded => running().await.ok_or(recorded)?,
    };
    Ok(join(call, &id).await)
}

fn dedup_key(call: &Call, task: &Task) -> Option<DedupKey> {
    let is_recorded = call.is_recorded() || task.has_steps(call);
    let chosen_key = task.controls.idempotency_key.as_deref();
    is_recorded.then(|| DedupKey::of(&task.fingerprint, chosen_key))
}

async fn join(call: &Call, id: &str) -> Result<Status, Failure> {
    const JOINED: &str = "An identical call started this job, and nothing was sent now. To start \
                          a second one on purpose, pass a new `idempotency_key`.";
    let joined = |success: Success| success.replayed().telling(JOINED);
    let timeout = if call.origin.takes_handles {
        HANDLE_AFTER
    } else {
        Duration::MAX
    };
    match report::wait_for(call, id, timeout).await?.state {
        State::Ended(outcome) => Ok(Status::Done(call.fitted(joined(outcome?)).await)),
        State::Sending | State::Polling(_) if call.origin.takes_handles => {
            Ok(Status::Job(Handle {
                id: id.to_owned(),
                notice: joined(working(call, id)),
            }))
        }
        _ => Err(interrupted(call.access())),
    }
}

async fn report_progress(call: &Call) -> Infallible {
    loop {
        tokio::time::sleep(PROGRESS_INTERVAL).await;
        if let Some(progress) = &call.origin.progress {
            progress.report("The job is running.").await;
        }
    }
}

fn handle(call: &Call, id: &str) -> Result<Status, Failure> {
    if !call.origin.takes_handles {
        return Err(interrupted(call.access()));
    }
    Ok(Status::Job(Handle {
        id: id.to_owned(),
        notice: working(call, id),
    }))
}

/// The status of a job that this process has stopped following. Another may take it up.
pub(super) fn left_running(call: &Call) -> Result<Status, Failure> {
    let id = call.job.clone().ok_or_else(|| interrupted(call.access()))?;
    let notice = working(call, &id);
    Ok(Status::Job(Handle { id, notice }))
}

fn working(call: &Call, id: &str) -> Success {
    let route = if call.engine.registry.is_searched() {
        ", through call_read_tool"
    } else {
        ""
    };
    let working = Success::default()
        .with("task_id", id)
        .with("status", "working");
    working.telling(&format!(
        "The job is still running: do not start it again. For its result, call check_task with \
         this task_id{route}."
    ))
}

pub(super) fn interrupted(access: Access) -> Failure {
    let advice = match access {
        Access::Read => "Make the call again.",
        _ => "The API's work may go on: check on it before you start it again.",
    };
    let message = format!("The server stopped following this job before its end. {advice}");
    Failure::new(ErrorCode::OutcomeUnknown, message)
}
