//! The record of every call, and the figures that are drawn from it.

mod file;
mod line;
#[cfg(feature = "http")]
mod metrics;
mod report;
mod tally;

use std::collections::HashMap;
use std::path::{Path, PathBuf};
use std::time::{Duration, Instant};

use parking_lot::Mutex;
use serde::{Deserialize, Serialize};
use serde_json::Value;

use file::RotatingFile;
#[cfg(feature = "http")]
pub(crate) use metrics::Metrics;
pub(crate) use report::stats;

use crate::caller::Caller;
use crate::config::Config;
use crate::outcome::{Arguments, Failure, Outcome};

const FILE_SIZE: u64 = 16 << 20;
/// A caller that is over its limit gets one line in this time, or it could flush out the others'.
const OVER_LIMIT_INTERVAL: Duration = Duration::from_secs(10);

/// One call. Whatever it holds is free of secrets already, unless `result_is_secret`.
#[derive(Debug, Clone, Copy)]
pub(crate) struct Entry<'a> {
    pub trace_id: &'a str,
    pub caller: &'a Caller,
    pub tool: &'a str,
    pub arguments: &'a Arguments,
    /// The request, if one was sent.
    pub request: Option<&'a Value>,
    pub status: Option<u16>,
    pub outcome: &'a Outcome,
    /// The data of a success must stay out of the log.
    pub result_is_secret: bool,
    /// The caller is over its limit of calls, so there is no bound on how many of these come.
    pub over_limit: bool,
    pub attempts: u32,
    pub duration: Duration,
    pub confirmation: Option<Confirmation>,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub(crate) enum Confirmation {
    /// The call ended with the question open.
    Asked,
    Accepted,
    Declined,
}

impl Entry<'_> {
    fn is_replay(&self) -> bool {
        match self.outcome {
            Ok(success) => success.is_replayed(),
            Err(failure) => failure.details.contains_key("replayed"),
        }
    }
}

#[derive(Debug)]
pub(crate) struct AuditLog {
    path: PathBuf,
    writer: Mutex<Writer>,
}

#[derive(Debug)]
struct Writer {
    file: RotatingFile,
    failing: bool,
    /// When each caller last got a line for being over its limit.
    over_limit: HashMap<String, Instant>,
}

impl Writer {
    fn is_due(&mut self, caller: &Caller) -> bool {
        let lines = &mut self.over_limit;
        lines.retain(|_, written| written.elapsed() < OVER_LIMIT_INTERVAL);
        let is_due = !lines.contains_key(caller.id());
        if is_due {
            lines.insert(caller.id().to_owned(), Instant::now());
        }
        is_due
    }
}

impl AuditLog {
    pub(crate) fn new(config: &Config) -> Result<Self, Failure> {
        let path = match &config.settings.audit_log {
            Some(path) => path.clone(),
            None => config.state_folder()?.join("audit.jsonl"),
        };
        let file = RotatingFile::new(path.clone(), FILE_SIZE);
        let writer = Mutex::new(Writer {
            file,
            failing: false,
            over_limit: HashMap::new(),
        });
        Ok(Self { path, writer })
    }

    pub(crate) fn path(&self) -> &Path {
        &self.path
    }

    /// Whether lines can be written, and if not, why.
    pub(crate) fn check(&self) -> Result<(), String> {
        let opened = self.writer.lock().file.append(b"");
        opened.map_err(|cause| self.complaint(&cause))
    }

    /// The call has happened whether or not this succeeds, so a fault goes to the operator alone.
    pub(crate) fn record(&self, entry: &Entry<'_>) {
        if entry.over_limit && !self.writer.lock().is_due(entry.caller) {
            return;
        }
        let line = line::of(entry);
        let mut writer = self.writer.lock();
        let written = line.and_then(|line| writer.file.append(&line));
        if let Err(cause) = &written
            && !writer.failing
        {
            tracing::error!("{} Until then, calls go unrecorded.", self.complaint(cause));
        }
        writer.failing = written.is_err();
    }

    fn complaint(&self, cause: &std::io::Error) -> String {
        format!(
            "The audit log {} cannot be written: {cause}. See that its disk has space and that \
             the server's user may write to its folder.",
            self.path.display()
        )
    }
}

#[cfg(test)]
mod tests;
