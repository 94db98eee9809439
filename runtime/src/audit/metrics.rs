//! The figures of `stats` for this process, in Prometheus's text format.
//!
//! Callers and traces are never labels, and the other labels have few values.

use std::collections::{BTreeMap, HashSet};
use std::fmt::{self, Write};
use std::hash::BuildHasher;

use parking_lot::Mutex;

use super::{Confirmation, Entry};
use crate::contract::MAX_TOOL_NAME_LEN;

const BUCKET_SECONDS: [f64; 12] = [
    0.001, 0.005, 0.025, 0.05, 0.1, 0.25, 0.5, 1.0, 2.5, 5.0, 10.0, 30.0,
];
/// Tools that are first called after this many others are counted together.
const MAX_TOOLS: usize = 500;
const OTHER_TOOLS: &str = "(other)";
/// A trace counts again if it goes on after so many others have begun.
const MAX_TRACES: usize = 16_384;

#[derive(Debug, Default)]
pub(crate) struct Metrics(Mutex<Counts>);

#[derive(Debug, Default)]
struct Counts {
    tools: BTreeMap<String, ToolCounts>,
    /// Hashes of the pairs of a tool and a trace that were seen lately.
    traces: HashSet<u64>,
}

#[derive(Debug, Default)]
struct ToolCounts {
    calls: u64,
    outcomes: BTreeMap<String, u64>,
    confirmations: BTreeMap<&'static str, u64>,
    replays: u64,
    traces: u64,
    buckets: [u64; BUCKET_SECONDS.len()],
    seconds: f64,
}

impl Metrics {
    pub(crate) fn record(&self, entry: &Entry<'_>) {
        let Counts { tools, traces } = &mut *self.0.lock();
        let own_series = is_plain_name(entry.tool)
            && (tools.len() < MAX_TOOLS || tools.contains_key(entry.tool));
        let tool = if own_series { entry.tool } else { OTHER_TOOLS };
        if traces.len() >= MAX_TRACES {
            traces.clear();
        }
        let new_trace = traces.insert(traces.hasher().hash_one((tool, entry.trace_id)));
        tools
            .entry(tool.to_owned())
            .or_default()
            .count(entry, new_trace);
    }

    pub(crate) fn render(&self) -> String {
        self.0.lock().to_string()
    }
}

/// Such a name needs no escaping in a label.
fn is_plain_name(tool: &str) -> bool {
    let is_plain = |byte: u8| byte.is_ascii_alphanumeric() || b"_-.".contains(&byte);
    tool.len() <= MAX_TOOL_NAME_LEN && tool.bytes().all(is_plain)
}

impl ToolCounts {
    fn count(&mut self, entry: &Entry<'_>, new_trace: bool) {
        let outcome = match entry.outcome {
            Ok(_) => "SUCCESS".to_owned(),
            Err(failure) => failure.code.to_string(),
        };
        *self.outcomes.entry(outcome).or_default() += 1;
        if let Some(confirmation) = entry.confirmation {
            let state = match confirmation {
                Confirmation::Asked => "asked",
                Confirmation::Accepted => "accepted",
                Confirmation::Declined => "declined",
            };
            *self.confirmations.entry(state).or_default() += 1;
        }
        self.calls += 1;
        self.replays += u64::from(entry.is_replay());
        self.traces += u64::from(new_trace);
        let seconds = entry.duration.as_secs_f64();
        self.seconds += seconds;
        for (count, bound) in self.buckets.iter_mut().zip(BUCKET_SECONDS) {
            *count += u64::from(seconds <= bound);
        }
    }
}

impl fmt::Display for Counts {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        let tools = &self.tools;
        let help = "Calls, by SUCCESS or error code.";
        let name = family(out, "mcp_tool_calls_total", "counter", help)?;
        for (tool, counts) in tools {
            for (outcome, count) in &counts.outcomes {
                writeln!(
                    out,
                    r#"{name}{{tool="{tool}",outcome="{outcome}"}} {count}"#
                )?;
            }
        }
        let help = "Calls, by the state in which they left a confirmation.";
        let name = family(out, "mcp_tool_confirmations_total", "counter", help)?;
        for (tool, counts) in tools {
            for (state, count) in &counts.confirmations {
                writeln!(out, r#"{name}{{tool="{tool}",state="{state}"}} {count}"#)?;
            }
        }
        let help = "Calls that were answered from the ledger.";
        let name = family(out, "mcp_tool_replays_total", "counter", help)?;
        for (tool, counts) in tools {
            writeln!(out, r#"{name}{{tool="{tool}"}} {}"#, counts.replays)?;
        }
        let help = "Traces in which the tool was called.";
        let name = family(out, "mcp_tool_traces_total", "counter", help)?;
        for (tool, counts) in tools {
            writeln!(out, r#"{name}{{tool="{tool}"}} {}"#, counts.traces)?;
        }
        let help = "The time from a call to its result.";
        let name = family(out, "mcp_tool_duration_seconds", "histogram", help)?;
        for (tool, counts) in tools {
            for (bound, count) in BUCKET_SECONDS.iter().zip(counts.buckets) {
                writeln!(
                    out,
                    r#"{name}_bucket{{tool="{tool}",le="{bound}"}} {count}"#
                )?;
            }
            let ToolCounts { calls, seconds, .. } = counts;
            writeln!(out, r#"{name}_bucket{{tool="{tool}",le="+Inf"}} {calls}"#)?;
            writeln!(out, r#"{name}_sum{{tool="{tool}"}} {seconds}"#)?;
            writeln!(out, r#"{name}_count{{tool="{tool}"}} {calls}"#)?;
        }
        Ok(())
    }
}

/// Opens a family of samples, and gives its name back for them.
fn family<'a>(
    out: &mut impl Write,
    name: &'a str,
    kind: &str,
    help: &str,
) -> Result<&'a str, fmt::Error> {
    writeln!(out, "# HELP {name} {help}\n# TYPE {name} {kind}")?;
    Ok(name)
}
