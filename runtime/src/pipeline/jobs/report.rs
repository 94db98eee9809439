//! Answering for a handle: the job's state, its result, or its cancellation.

use std::sync::Arc;
use std::time::Duration;

use serde::Deserialize;

use super::record::{Record, State};
use super::worker::Worker;
use super::{POLL_INTERVAL, follow, interrupted, left_running, report_progress, working};
use crate::outcome::{Failure, Outcome, Success};
use crate::pipeline::engine::Engine;
use crate::pipeline::{Call, Origin, Status, Trail, hooks};

const DEFAULT_WAIT_SECONDS: u64 = 3;
const MAX_WAIT_SECONDS: u64 = 25;

/// The arguments of `check_task`.
#[derive(Debug, Deserialize)]
pub(crate) struct Inquiry {
    task_id: String,
    wait_seconds: Option<u64>,
    #[serde(default)]
    cancel: bool,
}

pub(in crate::pipeline) async fn check(call: &Call, inquiry: Inquiry) -> Outcome {
    let (engine, id) = (&call.engine, &inquiry.task_id);
    let seconds = inquiry.wait_seconds.unwrap_or(DEFAULT_WAIT_SECONDS);
    let record = if inquiry.cancel {
        cancel(engine, &call.origin, id).await?
    } else {
        let timeout = Duration::from_secs(seconds.min(MAX_WAIT_SECONDS));
        tokio::select! {
            record = wait_for(call, id, timeout) => record?,
            never = report_progress(call) => match never {},
        }
    };
    match record.state {
        State::Sending | State::Polling(_) => Ok(working(call, id)),
        State::Cancelled => Ok(Success::default().with("status", "cancelled").telling(
            "The server has stopped this job. What it had sent stands, and may still go on.",
        )),
        State::Ended(outcome) => {
            let success = fitted(engine, &call.origin, &record.tool, outcome).await?;
            Ok(success.with("status", "completed"))
        }
    }
}

/// Cuts a job's result to size, as the tool that began it would have.
pub(crate) async fn fitted(
    engine: &Arc<Engine>,
    origin: &Origin,
    tool: &str,
    outcome: Outcome,
) -> Outcome {
    let call = Call::new(engine, origin.clone(), engine.registry.entry(tool)?);
    Ok(call.fit(outcome?).await)
}

pub(crate) async fn cancel(engine: &Engine, origin: &Origin, id: &str) -> Result<Record, Failure> {
    engine
        .jobs
        .advance(&origin.caller, id, State::Cancelled)
        .await
}

/// The job's record. If its process is gone, polling resumes here, with this caller's credentials.
pub(crate) async fn look_at(
    engine: &Arc<Engine>,
    origin: &Origin,
    id: &str,
) -> Result<Record, Failure> {
    let found = engine.jobs.find(&origin.caller, id).await?;
    let mut record = found.record.clone();
    match &record.state {
        _ if found.attended => {}
        State::Sending => {
            let access = engine.registry.entry(&record.tool)?.declaration.access;
            record.state = State::Ended(Err(interrupted(access)));
        }
        State::Polling(watch) if engine.jobs.adopt(id, &found).await? => {
            let origin = Origin::new(origin.caller.clone(), origin.trace.clone());
            let call = Call::new(engine, origin, engine.registry.entry(&record.tool)?);
            let watch = watch.clone();
            let worker = Worker::spawn(&call, id, Trail::default(), |job, _| {
                Box::pin(async move {
                    match follow::follow(job, watch, None, None).await {
                        Some(ended) => hooks::after(job, ended.outcome?).await.map(Status::Done),
                        None => left_running(job),
                    }
                })
            });
            worker.record_end();
        }
        _ => {}
    }
    Ok(record)
}

/// The job's record once it has ended, or at the timeout.
pub(super) async fn wait_for(call: &Call, id: &str, timeout: Duration) -> Result<Record, Failure> {
    let mut timed_out = std::pin::pin!(tokio::time::sleep(timeout));
    loop {
        let record = look_at(&call.engine, &call.origin, id).await?;
        if record.state.is_final() {
            return Ok(record);
        }
        tokio::select! {
            () = tokio::time::sleep(POLL_INTERVAL) => {}
            () = &mut timed_out => return Ok(record),
            () = call.origin.cancel.cancelled() => return Ok(record),
            () = call.engine.closing.cancelled() => return Ok(record),
        }
    }
}
