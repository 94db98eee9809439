//! The guards, in their order. Every way to a tool leads through [`execute`]: a direct call, a
//! relayed one, a resource, a long job, and each step of a hook, a hand-written tool or a built-in.
//! A job's polls are part of the call that began it.

use super::controls::Controls;
use super::jobs::{self, Handle};
use super::{Call, Question, Task, Trail, consent, hooks, repeats};
use crate::fingerprint::Fingerprint;
use crate::idempotency::Lookup;
use crate::outcome::{Arguments, ErrorCode, Failure, Outcome, Success};
use crate::registry::Kind;
use crate::size::check_size;

/// Where a call stands when its client is answered.
#[derive(Debug)]
pub(super) enum Status {
    Done(Success),
    /// Nothing was sent. The answer to the question comes with a later call.
    NeedsInput(Question),
    /// It goes on as a long job.
    Job(Handle),
}

async fn execute(call: &Call, arguments: Arguments, trail: &mut Trail) -> Result<Status, Failure> {
    let (engine, caller) = (&call.engine, &call.origin.caller);

    // These guards see a call whether or not it is valid.
    let mut permit = engine.enter(caller, call.access(), trail).await?;
    check_size(&arguments)?;
    let (arguments, controls) = Controls::split(call, arguments)?;
    trail.arguments = call.logged(&arguments);
    call.check_scopes()?;
    let attempt = Fingerprint::of(caller, call.name(), "", &call.with_edits(&arguments));
    engine.loop_breaker.check(trail.attempt.insert(attempt))?;

    let arguments = call.validate(arguments)?;
    let arguments = hooks::before(call, arguments).await?;
    let mut task = Task::prepare(call, arguments, controls).await?;

    // A repeat is answered before a limit can refuse it, or "try later" would invite a second write.
    let is_new = match repeats::look_up(call, &mut task).await {
        Lookup::Answer(earlier) => return earlier,
        Lookup::Resend => false,
        Lookup::New => true,
    };
    // A built-in costs nothing itself. Its steps do.
    if is_new && !matches!(call.tool.kind, Kind::BuiltIn(_)) {
        let policy = &call.tool.definition.policy;
        permit.charge(call.name(), call.access(), policy).await?;
    }
    let status = async {
        let slot = jobs::reserve(call, &task)?;
        task.check_update(call).await?;
        if let Some(question) = consent::obtain(call, &mut task, trail).await? {
            return Ok(Status::NeedsInput(question));
        }
        // For a request: claim it in the ledger, send, settle, run the after hooks, truncate.
        match slot {
            Some(slot) => Box::pin(jobs::run(call, task, slot, trail)).await,
            None => task.perform(call, trail).await,
        }
    };
    let status = status.await;
    if !trail.acted {
        permit.refund().await;
    }
    status
}

impl Call {
    /// Executes the call. However it ends, its secrets are hidden and it leaves one audit line.
    pub(super) async fn run(
        &self,
        arguments: Arguments,
        trail: &mut Trail,
    ) -> Result<Status, Failure> {
        let status = self.scrubbed_status(execute(self, arguments, trail).await);
        if let Some(attempt) = &trail.attempt {
            let code = match &status {
                Ok(Status::Done(_) | Status::Job(_)) => None,
                Ok(Status::NeedsInput(_)) => Some(ErrorCode::ConfirmationRequired),
                // The ledger's own answers are no loop, but requests that keep failing are.
                Err(failure) if failure.code == ErrorCode::OutcomeUnknown && trail.attempts > 0 => {
                    Some(ErrorCode::UpstreamError)
                }
                Err(failure) => Some(failure.code),
            };
            self.engine.loop_breaker.record(attempt, code);
        }
        trail.record(self, self.name(), status)
    }

    pub(super) fn scrubbed_status(
        &self,
        status: Result<Status, Failure>,
    ) -> Result<Status, Failure> {
        match status {
            Ok(Status::Done(success)) => self.scrubbed(Ok(success)).map(Status::Done),
            Err(failure) => self.scrubbed(Err(failure)).map(Status::Done),
            open => open,
        }
    }
}

impl Status {
    /// What a model is told, if its client has no better way to put a question or follow a job.
    pub(super) fn into_outcome(self) -> Outcome {
        match self {
            Self::Done(success) => Ok(success),
            Self::NeedsInput(question) => Err(question.refusal()),
            Self::Job(handle) => Ok(handle.notice),
        }
    }
}
