//! Long jobs: calls that go on after their client has been given a handle.

mod attend;
mod follow;
mod record;
mod report;

use std::sync::Arc;
use std::time::Duration;

use futures_util::future::BoxFuture;
use serde_json::Value;
use tokio::task::JoinHandle;

pub(crate) use record::{HANDLE_LIFETIME, Jobs, Record, State};
pub(crate) use report::{cancel, check, fitted, look_at};

use crate::call::{Call, Clearance, Pending};
use crate::contract::Access;
use crate::outcome::{ErrorCode, Failure, Outcome, Success};

/// How long a client waits for a job before it gets a handle.
const PATIENCE: Duration = Duration::from_secs(3);
const PROGRESS_INTERVAL: Duration = Duration::from_secs(1);
const TASK_ID: &str = "task_id";

/// Sends the request as a job, and answers with its outcome or with its handle.
pub(crate) async fn start(call: &Arc<Call>, pending: Pending, clearance: Clearance) -> Outcome {
    let job = Arc::clone(call);
    let work = move |id| -> BoxFuture<'static, _> {
        Box::pin(async move { send_and_follow(&job, id, pending, clearance).await })
    };
    launch(call, PATIENCE, work).await
}

/// Gives the request back if it repeats no other, or else the answer: the handle of a job that
/// waits for the first call, if that takes long.
pub(crate) async fn await_twin(call: &Arc<Call>, pending: Pending) -> Result<Pending, Outcome> {
    let job = Arc::clone(call);
    let mut lookup = Box::pin(async move { job.look_up(&pending).await.ok_or(pending) });
    match tokio::time::timeout(PATIENCE, &mut lookup).await {
        Ok(Err(pending)) => return Ok(pending),
        Ok(Ok(earlier)) => return Err(replay(call, earlier).await),
        Err(_) => {}
    }
    let job = Arc::clone(call);
    let work = move |_| -> BoxFuture<'static, _> {
        Box::pin(async move {
            let refused = Failure::rejected("The same call, made earlier, did not go through.");
            let earlier = lookup.await.unwrap_or_else(|_| Err(refused.retryable()));
            replayed(&job, earlier, Duration::MAX).await.ok()
        })
    };
    Err(launch(call, Duration::ZERO, work).await)
}

/// The answer to a call that the ledger knows. If that call became a job, this joins it.
pub(crate) async fn replay(call: &Arc<Call>, earlier: Outcome) -> Outcome {
    let patience = if call.origin.takes_handles {
        PATIENCE
    } else {
        Duration::MAX
    };
    let joined = replayed(call, earlier, patience).await;
    joined.unwrap_or_else(|id| handle(call, &id).map(|handle| handle.with("replayed", true)))
}

/// The outcome of the earlier call, or the id of its job if that has not ended in time.
async fn replayed(
    call: &Arc<Call>,
    earlier: Outcome,
    patience: Duration,
) -> Result<Outcome, String> {
    let Ok(mut earlier) = earlier else {
        return Ok(earlier);
    };
    let Some(Value::String(id)) = earlier.notes.shift_remove(TASK_ID) else {
        return Ok(call.after_hooks(earlier).await);
    };
    let advice = earlier
        .notes
        .get("message")
        .and_then(Value::as_str)
        .unwrap_or_default();
    Ok(
        match report::wait_for(call, &id, patience)
            .await
            .map(|record| record.state)
        {
            Ok(State::Sending | State::Polling(_)) => return Err(id),
            Ok(State::Ended(Ok(success))) => Ok(success.with("replayed", true).telling(advice)),
            Ok(State::Cancelled) => Err(Failure::rejected(format!(
                "This job was started a moment ago, and then cancelled. {advice}"
            ))),
            Ok(State::Ended(Err(mut failure))) | Err(mut failure) => {
                failure.message = format!("{failure} {advice}");
                Err(failure)
            }
        },
    )
}

/// The work of a job. It gives nothing if it stopped before the end.
async fn send_and_follow(
    call: &Arc<Call>,
    id: Option<String>,
    pending: Pending,
    clearance: Clearance,
) -> Option<Outcome> {
    let exchange = call.send(pending, &clearance).await;
    let reply = exchange.result.as_ref();
    let watch = reply.ok().and_then(|reply| follow::watch_for(call, reply));
    let mut first = reply
        .map_err(Failure::clone)
        .and_then(|reply| call.whole(reply));
    if let (Some(watch), Some(id)) = (&watch, &id) {
        attend::note(call, id, State::Polling(watch.clone())).await;
        // The ledger keeps the handle, so that a repeat of the call joins this job.
        first = Ok(Success::default().with(TASK_ID, id.as_str()));
    }
    let first = call.settle(clearance, exchange.effect, first).await;
    let outcome = match watch {
        Some(watch) => follow::follow(call, watch, reply.ok()).await?,
        None => first,
    };
    Some(concluded(call, outcome).await)
}

async fn concluded(call: &Arc<Call>, outcome: Outcome) -> Outcome {
    call.after_hooks(outcome?).await
}

async fn launch(
    call: &Arc<Call>,
    patience: Duration,
    work: impl FnOnce(Option<String>) -> BoxFuture<'static, Option<Outcome>>,
) -> Outcome {
    let Ok(id) = call
        .engine
        .jobs
        .create(&call.origin.caller, call.name())
        .await
    else {
        // Without a store there can be no handle, but the work can still be done.
        return work(None).await.unwrap_or_else(|| Err(interrupted(call)));
    };
    let mut running = attend::spawn(call, &id, work(Some(id.clone())));
    match wait_briefly(call, &mut running, patience).await {
        Waited::Ended(outcome) => outcome,
        Waited::Stopped => handle(call, &id),
        Waited::TooLong => {
            attend::record_end(call, running);
            handle(call, &id)
        }
        Waited::Cancelled => {
            attend::note(call, &id, State::Cancelled).await;
            call.cancel().cancel();
            running
                .await
                .ok()
                .flatten()
                .unwrap_or_else(|| Err(interrupted(call)))
        }
    }
}

enum Waited {
    Ended(Outcome),
    Stopped,
    TooLong,
    Cancelled,
}

async fn wait_briefly(
    call: &Call,
    running: &mut JoinHandle<Option<Outcome>>,
    patience: Duration,
) -> Waited {
    let waited = tokio::select! {
        biased;
        ended = running => ended.ok().flatten().map_or(Waited::Stopped, Waited::Ended),
        () = call.origin.cancel.cancelled() => Waited::Cancelled,
        () = tokio::time::sleep(patience), if call.origin.takes_handles => Waited::TooLong,
        never = report_progress(call) => match never {},
    };
    if let (Waited::Ended(_), Some(progress)) = (&waited, &call.origin.progress) {
        progress.report("The job has ended.").await;
    }
    waited
}

async fn report_progress(call: &Call) -> std::convert::Infallible {
    loop {
        tokio::time::sleep(PROGRESS_INTERVAL).await;
        if let Some(progress) = &call.origin.progress {
            progress.report("The job is running.").await;
        }
    }
}

fn handle(call: &Call, id: &str) -> Outcome {
    if !call.origin.takes_handles {
        return Err(interrupted(call));
    }
    call.note_job(id);
    Ok(working(call, id))
}

fn working(call: &Call, id: &str) -> Success {
    let route = if call.engine.toolbox.is_searched() {
        ", through call_read_tool"
    } else {
        ""
    };
    (Success::default().with(TASK_ID, id).with("status", "working")).telling(&format!(
        "The job is still running: do not start it again. For its result, call check_task with this task_id{route}."
    ))
}

fn interrupted(call: &Call) -> Failure {
    unknown_outcome(call.tool.declaration.access)
}

fn unknown_outcome(access: Access) -> Failure {
    let advice = match access {
        Access::Read => "Make the call again.",
        _ => "Check whether it took effect before you start it again.",
    };
    let message = format!("The server stopped following this job before its end. {advice}");
    Failure::new(ErrorCode::OutcomeUnknown, message)
}
