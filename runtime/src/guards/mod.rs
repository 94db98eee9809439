//! What stands between a valid call and the API: limits, confirmation and the ledger of writes.

mod confirmations;
mod fingerprint;
mod ledger;
mod limits;
mod loop_breaker;
mod preview;
mod size;

use std::time::Duration;

use tokio::time::{Instant, sleep};

pub(crate) use confirmations::{Channel, Confirmations};
pub(crate) use fingerprint::Fingerprint;
pub(crate) use ledger::{Claim, Intent, Ledger, NotedWrite};
pub(crate) use limits::Limits;
pub(crate) use loop_breaker::LoopBreaker;
pub(crate) use preview::preview;
pub(crate) use size::{abridge, abridge_members, check_size};

use crate::outcome::Failure;
use crate::store::StoreError;

/// How long an identical call is taken for a repeat.
pub(crate) const REPEAT_WINDOW: Duration = Duration::from_secs(5 * 60);

impl From<StoreError> for Failure {
    fn from(error: StoreError) -> Self {
        tracing::error!("{error}");
        Self::not_configured(format!(
            "This call was not sent, because the server cannot keep a record of it. Reads still \
             work. Tell the user this, and try again once it is mended: {error}"
        ))
        .retryable()
    }
}

/// Paces the rounds of a compare-and-swap that other processes keep winning.
#[derive(Debug, Default)]
struct Contention {
    since: Option<Instant>,
    rounds: u64,
}

impl Contention {
    const PATIENCE: Duration = Duration::from_secs(20);
    const LONGEST_PAUSE_MS: u64 = 50;

    async fn pause(&mut self) -> Result<(), StoreError> {
        if self.since.get_or_insert_with(Instant::now).elapsed() > Self::PATIENCE {
            let cause = "The store is too busy with this caller's other calls.";
            return Err(StoreError(cause.to_owned()));
        }
        if self.rounds > 0 {
            let longest = self.rounds.min(Self::LONGEST_PAUSE_MS);
            sleep(Duration::from_millis(fastrand::u64(..=longest))).await;
        }
        self.rounds += 1;
        Ok(())
    }
}

#[cfg(test)]
mod testing;
