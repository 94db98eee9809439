//! The calls that a hook, a hand-written tool or a built-in makes on behalf of its own.

mod progress;

use std::pin::pin;
use std::sync::Arc;
use std::time::Duration;

use futures_util::future::BoxFuture;
use tokio::time::{Instant, timeout_at};

pub(super) use progress::Steps;

use super::{Call, Origin, Status, Trail};
use crate::fingerprint::Fingerprint;
use crate::outcome::{Arguments, ErrorCode, Failure, Outcome, Success};
use crate::registry::Entry;
use crate::reply::Reply;

/// Hooks that call each other's tools would otherwise never end.
const MAX_DEPTH: u8 = 8;
/// A step waits out a limit by the minute, but not one by the hour.
const MAX_PAUSE: Duration = Duration::from_secs(2 * 60);
const MAX_PAUSES: usize = 10;

impl Call {
    /// A call of `tool` for the same client. Its result is not truncated.
    pub(super) fn step(&self, tool: Arc<Entry>) -> Result<Self, Failure> {
        if self.origin.depth >= MAX_DEPTH {
            return Err(Failure::not_configured(
                "This server's hooks call each other without end. Its author must mend them.",
            ));
        }
        let origin = Origin {
            takes_handles: false,
            progress: None,
            depth: self.origin.depth + 1,
            ..self.origin.clone()
        };
        Ok(Self::new(&self.engine, origin, tool))
    }

    /// Runs a step. The future is boxed because calls nest.
    pub(super) fn run_nested<'a>(
        &'a self,
        arguments: Arguments,
        trail: &'a mut Trail,
    ) -> BoxFuture<'a, Result<Status, Failure>> {
        Box::pin(self.run(arguments, trail))
    }

    /// Runs a step that reads. Gives its whole result, and the raw reply if it made a request.
    pub(super) async fn read(
        &self,
        arguments: Arguments,
    ) -> Result<(Success, Option<Reply>), Failure> {
        let mut trail = Trail::default();
        let status = self.run_nested(arguments, &mut trail).await?;
        Ok((status.into_outcome()?, trail.reply))
    }

    /// At the deadline the step is cancelled rather than dropped, so that it leaves its audit line.
    pub(super) async fn read_until(
        mut self,
        arguments: Arguments,
        deadline: Instant,
    ) -> Result<(Success, Option<Reply>), Failure> {
        self.origin.cancel = self.origin.cancel.child_token();
        let mut read = pin!(self.read(arguments));
        if let Ok(read) = timeout_at(deadline, &mut read).await {
            return read;
        }
        self.origin.cancel.cancel();
        read.await
    }

    /// Runs one of many steps, and waits whenever a limit says when it would let the step through.
    pub(super) async fn run_paced(&self, arguments: Arguments) -> Outcome {
        let mut pauses = 0;
        loop {
            let status = self
                .run_nested(arguments.clone(), &mut Trail::default())
                .await;
            let outcome = status.and_then(Status::into_outcome);
            let pause = outcome.as_ref().err().and_then(pause_after);
            let Some(pause) = pause.filter(|_| pauses < MAX_PAUSES) else {
                return outcome;
            };
            pauses += 1;
            tokio::select! {
                () = tokio::time::sleep(pause) => {}
                () = self.origin.cancel.cancelled() => return outcome,
                () = self.engine.closing.cancelled() => return outcome,
            }
        }
    }

    /// This step's share of the key that was chosen for the whole.
    pub(super) fn key_within(&self, key: &str, arguments: &Arguments) -> String {
        Fingerprint::of(&self.origin.caller, self.name(), "", arguments).with_key(key)
    }
}

fn pause_after(failure: &Failure) -> Option<Duration> {
    let pause = failure.wait().filter(|&pause| pause <= MAX_PAUSE);
    pause.filter(|_| failure.code == ErrorCode::RateLimited)
}
