//! Where a call comes from, and what its client can do.

use std::fmt;
use std::sync::Arc;
use std::time::{Duration, Instant};

use futures_util::future::BoxFuture;
use parking_lot::{Mutex, MutexGuard};
use tokio_util::sync::CancellationToken;

use super::{Consent, Trace};
use crate::caller::Caller;

#[derive(Debug, Clone)]
pub(crate) struct Origin {
    pub caller: Arc<Caller>,
    pub trace: Trace,
    pub consent: Consent,
    /// Stops a read or a wait. A write that was sent runs on.
    pub cancel: CancellationToken,
    /// The client can come back for a long job's result. Others wait for it.
    pub takes_handles: bool,
    pub progress: Option<Arc<dyn Progress>>,
    /// How many calls of the server's own code lie between the client and this one.
    pub depth: u8,
    pub api_time: ApiTime,
}

impl Origin {
    /// A client that waits for its answer, and cannot be asked or told anything meanwhile.
    pub(crate) fn new(caller: Arc<Caller>, trace: Trace) -> Self {
        Self {
            caller,
            trace,
            consent: Consent::Token,
            cancel: CancellationToken::new(),
            takes_handles: false,
            progress: None,
            depth: 0,
            api_time: ApiTime::Counted(Arc::default()),
        }
    }
}

/// How long a client has waited for the API, over all steps of its call. The next must fit the rest.
#[derive(Debug, Clone)]
pub(crate) enum ApiTime {
    Counted(Arc<Mutex<Waited>>),
    /// No client waits for a job.
    Uncounted,
}

#[derive(Debug, Default)]
pub(crate) struct Waited {
    total: Duration,
    until: Option<Instant>,
}

impl ApiTime {
    /// Requests that overlap count once.
    pub(super) fn add(&self, started: Instant, ended: Instant) {
        if let Some(mut waited) = self.waited() {
            let from = waited.until.map_or(started, |until| until.max(started));
            waited.total += ended.saturating_duration_since(from);
            waited.until = Some(ended.max(from));
        }
    }

    pub(super) fn spent(&self) -> Duration {
        self.waited().map_or(Duration::ZERO, |waited| waited.total)
    }

    fn waited(&self) -> Option<MutexGuard<'_, Waited>> {
        match self {
            Self::Counted(waited) => Some(waited.lock()),
            Self::Uncounted => None,
        }
    }
}

/// A client that asked to hear how its call is getting on.
pub(crate) trait Progress: fmt::Debug + Send + Sync {
    fn report<'a>(&'a self, message: &'a str) -> BoxFuture<'a, ()>;
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn parallel_requests_count_once_and_pauses_not_at_all() {
        let (time, start) = (ApiTime::Counted(Arc::default()), Instant::now());
        let at = |seconds| start + Duration::from_secs(seconds);
        for (started, ended) in [(0, 3), (0, 4), (1, 4), (60, 62)] {
            time.add(at(started), at(ended));
        }
        assert_eq!(time.spent(), Duration::from_secs(6));
    }
}
