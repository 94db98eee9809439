//! What `stats` prints.

use std::cmp::Reverse;
use std::time::SystemTime;

use serde::Serialize;

use super::AuditLog;
use super::tally::{Groups, Tally, ToolTally};
use crate::catalog::Catalog;
use crate::outcome::Failure;

/// A description is blamed for what happens this often, and in this share of a tool's calls.
const SUSPICIOUS_COUNT: u64 = 3;
const SUSPICIOUS_RATE: f64 = 0.2;

const HEADINGS: [&str; 10] = [
    "tool",
    "calls",
    "p50 ms",
    "p95 ms",
    "invalid",
    "errors",
    "replays",
    "asked",
    "declined",
    "per trace",
];

#[derive(Debug, Serialize)]
struct Report {
    from: Option<String>,
    to: Option<String>,
    calls: usize,
    calls_per_trace: f64,
    damaged_lines: u64,
    tools: Vec<Row>,
    needs_work: Vec<Advice>,
}

#[derive(Debug, Serialize)]
struct Row {
    tool: String,
    calls: usize,
    p50_ms: f64,
    p95_ms: f64,
    invalid_arguments_rate: f64,
    error_rate: f64,
    replay_rate: f64,
    confirmation_asked_rate: f64,
    confirmation_declined_rate: f64,
    calls_per_trace: f64,
}

#[derive(Debug, Serialize)]
struct Advice {
    tool: String,
    reason: String,
}

pub(crate) fn stats(log: &AuditLog, catalog: &Catalog, json: bool) -> Result<String, Failure> {
    let groups: Groups<'_> = catalog
        .tools()
        .map(|(group, tool)| (tool.name, group.name))
        .collect();
    let report = Report::new(Tally::read(log.path(), &groups)?);
    if json {
        return Ok(format!("{:#}\n", serde_json::json!(report)));
    }
    Ok(report.text(&log.path().display().to_string()))
}

impl Report {
    fn new(tally: Tally) -> Self {
        let needs_work = tally
            .tools
            .iter()
            .flat_map(|(tool, tally)| advice(tool, tally))
            .collect();
        let mut tools: Vec<_> = tally
            .tools
            .into_iter()
            .map(|(tool, tally)| Row::new(tool, tally))
            .collect();
        tools.sort_by_key(|row| Reverse(row.calls));
        let calls = tools.iter().map(|row| row.calls).sum();
        let time = |time: SystemTime| humantime::format_rfc3339_seconds(time).to_string();
        Self {
            from: tally.period.map(|(first, _)| time(first)),
            to: tally.period.map(|(_, last)| time(last)),
            calls,
            calls_per_trace: ratio(calls as u64, tally.traces.len()),
            damaged_lines: tally.damaged_lines,
            tools,
            needs_work,
        }
    }

    fn text(&self, log: &str) -> String {
        let mut parts = match self.from.as_ref().zip(self.to.as_ref()) {
            None => vec![format!("No calls are recorded in {log}.")],
            Some((from, to)) => vec![
                format!(
                    "Calls from {from} to {to}: {}, or {:.1} per trace.",
                    self.calls, self.calls_per_trace
                ),
                table(&self.tools),
            ],
        };
        if !self.needs_work.is_empty() {
            let line =
                |advice: &Advice| format!("\n  {}: {}", advice.tool.escape_debug(), advice.reason);
            let lines: String = self.needs_work.iter().map(line).collect();
            parts.push(format!("These descriptions probably need work:{lines}"));
        }
        if self.damaged_lines > 0 {
            parts.push(format!(
                "Damaged lines that were skipped: {}.",
                self.damaged_lines
            ));
        }
        parts.join("\n\n") + "\n"
    }
}

impl Row {
    fn new(tool: String, mut tally: ToolTally) -> Self {
        tally.durations_ms.sort_by(f64::total_cmp);
        let calls = tally.durations_ms.len();
        let percentile = |percent: usize| {
            let rank = (calls * percent).div_ceil(100).saturating_sub(1);
            tally.durations_ms.get(rank).copied().unwrap_or_default()
        };
        Self {
            tool,
            calls,
            p50_ms: percentile(50),
            p95_ms: percentile(95),
            invalid_arguments_rate: ratio(tally.invalid, calls),
            error_rate: ratio(tally.errors, calls),
            replay_rate: ratio(tally.replays, calls),
            confirmation_asked_rate: ratio(tally.asked, calls),
            confirmation_declined_rate: ratio(tally.declined, calls),
            calls_per_trace: ratio(calls as u64, tally.traces.len()),
        }
    }

    fn cells(&self) -> [String; HEADINGS.len()] {
        let percent = |rate: f64| format!("{:.1}%", rate * 100.0);
        [
            // A client can ask for a tool by any name, and the log has it as it came.
            self.tool.escape_debug().to_string(),
            self.calls.to_string(),
            format!("{:.1}", self.p50_ms),
            format!("{:.1}", self.p95_ms),
            percent(self.invalid_arguments_rate),
            percent(self.error_rate),
            percent(self.replay_rate),
            percent(self.confirmation_asked_rate),
            percent(self.confirmation_declined_rate),
            format!("{:.1}", self.calls_per_trace),
        ]
    }
}

fn table(rows: &[Row]) -> String {
    let lines: Vec<_> = [HEADINGS.map(str::to_owned)]
        .into_iter()
        .chain(rows.iter().map(Row::cells))
        .collect();
    let mut widths = [0; HEADINGS.len()];
    for cells in &lines {
        for (width, cell) in widths.iter_mut().zip(cells) {
            *width = cell.chars().count().max(*width);
        }
    }
    let align = |(column, (cell, width)): (usize, (&String, usize))| match column {
        0 => format!("{cell:<width$}"),
        _ => format!("  {cell:>width$}"),
    };
    let line = |cells: &[String; HEADINGS.len()]| {
        cells.iter().zip(widths).enumerate().map(align).collect()
    };
    lines.iter().map(line).collect::<Vec<String>>().join("\n")
}

fn advice(tool: &str, tally: &ToolTally) -> Vec<Advice> {
    let calls = tally.durations_ms.len();
    let suspicious = |count| count >= SUSPICIOUS_COUNT && ratio(count, calls) >= SUSPICIOUS_RATE;
    let invalid = suspicious(tally.invalid).then(|| {
        format!(
            "{} of {calls} calls had invalid arguments. Describe its arguments better.",
            tally.invalid
        )
    });
    let siblings = tally
        .successors
        .iter()
        .filter(|&(_, &count)| suspicious(count));
    let siblings = siblings.map(|(sibling, count)| {
        format!(
            "{count} of {calls} calls failed and were followed at once by {sibling}. \
             Say when to use which."
        )
    });
    let advice = |reason| Advice {
        tool: tool.to_owned(),
        reason,
    };
    invalid.into_iter().chain(siblings).map(advice).collect()
}

/// To four decimal places.
fn ratio(part: u64, whole: usize) -> f64 {
    (part as f64 / whole.max(1) as f64 * 1e4).round() / 1e4
}
