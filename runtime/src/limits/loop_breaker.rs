//! Stops a model that keeps making a call that keeps failing.

use std::collections::HashMap;
use std::time::Duration;

use parking_lot::Mutex;
use tokio::time::Instant;

use crate::fingerprint::Fingerprint;
use crate::outcome::{ErrorCode, Failure, whole_seconds};

const MAX_FAILURES: usize = 5;
const WINDOW: Duration = Duration::from_secs(60);
const PAUSE: Duration = Duration::from_secs(30);
const MAX_CALLS: usize = 4096;

#[derive(Debug, Default)]
pub(crate) struct LoopBreaker {
    streaks: Mutex<HashMap<Fingerprint, Streak>>,
}

#[derive(Debug)]
struct Streak {
    failures: Vec<Instant>,
    latest: ErrorCode,
}

impl Streak {
    /// Refused calls do not prolong the pause, so a client that keeps trying gets through again.
    fn pause_left(&self) -> Option<Duration> {
        let began = self.failures.get(MAX_FAILURES - 1)?;
        Some(PAUSE.saturating_sub(began.elapsed()))
    }
}

impl LoopBreaker {
    pub(crate) fn check(&self, call: &Fingerprint) -> Result<(), Failure> {
        let mut streaks = self.streaks.lock();
        let Some(streak) = streaks.get(call) else {
            return Ok(());
        };
        match streak.pause_left() {
            None => Ok(()),
            Some(Duration::ZERO) => {
                streaks.remove(call);
                Ok(())
            }
            Some(wait) => Err(refusal(streak.latest, wait)),
        }
    }

    /// Notes how a call ended: with the code of its failure, or `None` for a success.
    pub(crate) fn record(&self, call: &Fingerprint, code: Option<ErrorCode>) {
        let mut streaks = self.streaks.lock();
        let Some(code) = code else {
            streaks.remove(call);
            return;
        };
        if is_from_a_guard(code) {
            return;
        }
        if streaks.len() >= MAX_CALLS {
            // A call that fails only once is no loop. Forgetting a loop merely lets it run longer.
            streaks.retain(|_, streak| streak.failures.len() > 1);
            if streaks.len() > MAX_CALLS / 2 {
                streaks.clear();
            }
        }
        let failures = Vec::new();
        let streak = streaks.entry(call.clone()).or_insert(Streak {
            failures,
            latest: code,
        });
        if streak.pause_left().is_none() {
            streak.failures.retain(|failure| failure.elapsed() < WINDOW);
            streak.failures.push(Instant::now());
            streak.latest = code;
        }
    }
}

/// Such an answer says what to do next, which `LOOP_DETECTED` would hide.
fn is_from_a_guard(code: ErrorCode) -> bool {
    matches!(
        code,
        ErrorCode::ConfirmationRequired
            | ErrorCode::ConfirmationDeclined
            | ErrorCode::ConfirmationUnavailable
            | ErrorCode::RateLimited
            | ErrorCode::BudgetExceeded
            | ErrorCode::LoopDetected
            | ErrorCode::PossibleDuplicate
            | ErrorCode::IdempotencyConflict
            | ErrorCode::OutcomeUnknown
            | ErrorCode::NotConfigured
    )
}

fn refusal(latest: ErrorCode, wait: Duration) -> Failure {
    let message = format!(
        "This same call failed {MAX_FAILURES} times in a row, last with {latest}, so it was not \
         sent again. Change the arguments, use another tool or ask the user. It will be accepted \
         again in {} s.",
        whole_seconds(wait)
    );
    Failure::new(ErrorCode::LoopDetected, message).retry_after(wait)
}

#[cfg(test)]
mod tests {
    use tokio::time::advance;

    use super::ErrorCode::{ConfirmationRequired, NotFound, OutcomeUnknown, RateLimited};
    use super::*;
    use crate::fingerprint::testing::titled;

    #[tokio::test(start_paused = true)]
    async fn five_failures_in_a_row_within_a_minute_trip_it() {
        let failed = Some(NotFound);
        for (ends, seconds_apart, tripped) in [
            (vec![failed; 4], 0, false),
            (vec![failed; 5], 14, true),
            (vec![failed; 9], 16, false),
            (vec![failed, failed, failed, None, failed, failed], 0, false),
            (
                vec![failed, failed, failed, Some(RateLimited), failed, failed],
                0,
                true,
            ),
            (vec![Some(ConfirmationRequired); 9], 0, false),
            (vec![Some(OutcomeUnknown); 9], 0, false),
        ] {
            let breaker = LoopBreaker::default();
            for &end in &ends {
                advance(Duration::from_secs(seconds_apart)).await;
                breaker.record(&titled("a"), end);
            }
            assert_eq!(breaker.check(&titled("a")).is_err(), tripped, "{ends:?}");
            assert_eq!(breaker.check(&titled("b")), Ok(()));
        }
    }

    #[tokio::test(start_paused = true)]
    async fn a_client_that_keeps_trying_gets_through_after_the_stated_wait() {
        let (breaker, call) = (LoopBreaker::default(), titled("a"));
        (0..5).for_each(|_| breaker.record(&call, Some(NotFound)));
        for left in (1..=30).rev() {
            let refusal = breaker.check(&call).unwrap_err();
            assert_eq!(refusal.details["retry_after_seconds"], left);
            breaker.record(&call, Some(refusal.code));
            advance(Duration::from_secs(1)).await;
        }
        assert_eq!(breaker.check(&call), Ok(()));
    }

    #[tokio::test(start_paused = true)]
    async fn many_single_failures_neither_fill_memory_nor_hide_a_loop() {
        let breaker = LoopBreaker::default();
        (0..5).for_each(|_| breaker.record(&titled("loop"), Some(NotFound)));
        (0..2 * MAX_CALLS).for_each(|n| breaker.record(&titled(&n.to_string()), Some(NotFound)));
        assert!(breaker.streaks.lock().len() <= MAX_CALLS);
        assert!(breaker.check(&titled("loop")).is_err());
    }
}
