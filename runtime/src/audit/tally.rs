//! Counts, for each tool, what the audit log says of it.

use std::collections::{BTreeMap, HashMap, HashSet};
use std::fs::File;
use std::io::{self, BufRead, BufReader};
use std::path::Path;
use std::time::{Duration, SystemTime};

use super::line::{LoggedCall, VERSION, Versioned};
use super::{Confirmation, file};
use crate::outcome::{ErrorCode, Failure};

/// A call that comes this soon after a failure is taken for the model's second choice.
const AT_ONCE: Duration = Duration::from_secs(30);

/// The group of each of the API's tools.
pub(super) type Groups<'a> = HashMap<&'a str, &'a str>;

#[derive(Debug, Default)]
pub(super) struct Tally {
    pub tools: BTreeMap<String, ToolTally>,
    pub traces: HashSet<String>,
    pub period: Option<(SystemTime, SystemTime)>,
    pub damaged_lines: u64,
    /// For each caller whose latest call failed, its tool and its time.
    failures: HashMap<String, (String, SystemTime)>,
}

#[derive(Debug, Default)]
pub(super) struct ToolTally {
    pub durations_ms: Vec<f64>,
    pub traces: HashSet<String>,
    pub invalid: u64,
    pub errors: u64,
    pub replays: u64,
    pub asked: u64,
    pub declined: u64,
    /// How often each sibling was called right after this tool had failed.
    pub successors: BTreeMap<String, u64>,
    /// By caller, the questions that a later call may answer.
    open_questions: HashMap<String, u64>,
}

impl Tally {
    pub(super) fn read(log: &Path, groups: &Groups<'_>) -> Result<Self, Failure> {
        let mut tally = Self::default();
        for path in file::generations(log).iter().filter(|path| path.is_file()) {
            tally.read_file(path, groups).map_err(|cause| {
                Failure::not_configured(format!(
                    "The audit log {} cannot be read: {cause}.",
                    path.display()
                ))
            })?;
        }
        Ok(tally)
    }

    fn read_file(&mut self, path: &Path, groups: &Groups<'_>) -> io::Result<()> {
        for line in BufReader::new(File::open(path)?).split(b'\n') {
            let line = line?;
            if let Ok(Versioned { version }) = serde_json::from_slice(&line)
                && version > VERSION
            {
                return Err(io::Error::other(format!(
                    "its format is {version}, and this server knows {VERSION}. \
                     Run the newer version of the server that wrote it"
                )));
            }
            let call = serde_json::from_slice::<LoggedCall>(&line).ok();
            match call.and_then(|call| Some((humantime::parse_rfc3339(&call.time).ok()?, call))) {
                Some((time, call)) => self.count(call, time, groups),
                None => self.damaged_lines += u64::from(!line.trim_ascii().is_empty()),
            }
        }
        Ok(())
    }

    fn count(&mut self, call: LoggedCall, time: SystemTime, groups: &Groups<'_>) {
        let (first, last) = self.period.unwrap_or((time, time));
        self.period = Some((first.min(time), last.max(time)));
        self.traces.insert(call.trace_id.clone());
        self.note_successor(&call, time, groups);
        self.tools.entry(call.tool.clone()).or_default().count(call);
    }

    /// Built-in tools are passed over, since a search may come between the two choices.
    fn note_successor(&mut self, call: &LoggedCall, time: SystemTime, groups: &Groups<'_>) {
        let Some(group) = groups.get(call.tool.as_str()) else {
            return;
        };
        if let Some((failed, then)) = self.failures.remove(&call.caller)
            && failed != call.tool
            && groups.get(failed.as_str()) == Some(group)
            && time.duration_since(then).unwrap_or_default() <= AT_ONCE
        {
            let successors = &mut self.tools.entry(failed).or_default().successors;
            *successors.entry(call.tool.clone()).or_default() += 1;
        }
        // Other failures say nothing about the model's choice of tool.
        if let Some(
            ErrorCode::InvalidArguments
            | ErrorCode::NotFound
            | ErrorCode::Rejected
            | ErrorCode::Conflict,
        ) = call.error_code
        {
            self.failures
                .insert(call.caller.clone(), (call.tool.clone(), time));
        }
    }
}

impl ToolTally {
    fn count(&mut self, call: LoggedCall) {
        self.durations_ms.push(call.duration_ms);
        self.traces.insert(call.trace_id);
        self.invalid += u64::from(call.error_code == Some(ErrorCode::InvalidArguments));
        self.errors += u64::from(call.error_code.is_some_and(is_error));
        self.replays += u64::from(call.replayed);
        self.declined += u64::from(call.confirmation == Some(Confirmation::Declined));
        if let Some(confirmation) = call.confirmation {
            // A question and its answer are one call or two, depending on the client.
            let open = self.open_questions.entry(call.caller).or_default();
            match confirmation {
                Confirmation::Asked => {
                    *open += 1;
                    self.asked += 1;
                }
                _ if *open > 0 => *open -= 1,
                _ => self.asked += 1,
            }
        }
    }
}

/// Asking for consent, and being refused it, is the server working as it should.
fn is_error(code: ErrorCode) -> bool {
    !matches!(
        code,
        ErrorCode::ConfirmationRequired | ErrorCode::ConfirmationDeclined
    )
}
