//! Telling from a reply how a job is getting on.

use serde_json::Value;

use crate::contract::Poll;
use crate::vocabulary::outcomes::{self, JobState};
use crate::vocabulary::{field_path, words};

const STATES: &[&str] = &["status", "state", "job status", "task status"];
const END_FLAGS: &[&str] = &["done", "finished", "complete", "completed", "is complete"];
/// Members that hold the job's record. `data` may do so too, or else hold its result.
const HOLDERS: &[&str] = &["job", "task", "operation", "status"];

#[derive(Debug, PartialEq, Eq)]
pub(super) enum Verdict {
    Unfinished,
    Done,
    Failed,
    /// It has a state, but not one that we know.
    Unclear,
}

pub(super) fn by_rule(rule: &Poll, body: &Value) -> Verdict {
    match field_path::get(body, &rule.status) {
        Some(state) if rule.done.contains(state) => Verdict::Done,
        Some(state) if rule.failed.contains(state) => Verdict::Failed,
        _ => Verdict::Unfinished,
    }
}

pub(super) fn by_convention(tool: &str, body: &Value) -> Verdict {
    if members(body, END_FLAGS).any(|flag| flag == false) {
        return Verdict::Unfinished;
    }
    let state = |record| members(record, STATES).find_map(Value::as_str);
    let judged = |names| {
        members(body, names)
            .filter_map(state)
            .map(|it| by_state(tool, it))
    };
    match state(body) {
        // An envelope's good `status` may be only that of the poll.
        Some(own) if !words::is_any(own, &["ok", "success"]) => by_state(tool, own),
        _ => (judged(HOLDERS).chain(judged(&["data"])))
            .find(|it| *it != Verdict::Unclear)
            .or_else(|| judged(HOLDERS).next())
            .unwrap_or(Verdict::Done),
    }
}

fn by_state(tool: &str, state: &str) -> Verdict {
    match outcomes::job_state(state) {
        Some(JobState::Unfinished) => Verdict::Unfinished,
        Some(JobState::Done) => Verdict::Done,
        Some(JobState::Cancelled) if words::contains(tool, "cancel") => Verdict::Done,
        Some(JobState::Cancelled | JobState::Failed) => Verdict::Failed,
        None => Verdict::Unclear,
    }
}

/// The members that have these names, in any case style.
fn members<'a>(object: &'a Value, names: &'a [&str]) -> impl Iterator<Item = &'a Value> {
    names.iter().filter_map(|wanted| {
        let mut members = object.as_object()?.iter();
        members.find_map(|(name, value)| words::same(name, wanted).then_some(value))
    })
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    #[test]
    fn common_states_are_understood_and_others_are_not_guessed() {
        for (tool, body, expected) in [
            ("export", json!({"rows": 3}), Verdict::Done),
            ("export", json!({"done": false}), Verdict::Unfinished),
            ("export", json!({"status": "IN_QUEUE"}), Verdict::Unfinished),
            ("export", json!({"state": "Succeeded"}), Verdict::Done),
            ("export", json!({"status": "cancelled"}), Verdict::Failed),
            (
                "cancel_order",
                json!({"status": "cancelled"}),
                Verdict::Done,
            ),
            ("export", json!({"status": "brewing"}), Verdict::Unclear),
            ("export", json!({"Status": "Running"}), Verdict::Unfinished),
            (
                "export",
                json!({"status": "Success", "data": {"state": "running"}}),
                Verdict::Unfinished,
            ),
            (
                "export",
                json!({"job": {"status": "brewing"}}),
                Verdict::Unclear,
            ),
            (
                "export",
                json!({"id": 1, "status": "fail"}),
                Verdict::Failed,
            ),
            (
                "report_cancellations",
                json!({"status": "cancelled"}),
                Verdict::Failed,
            ),
            ("export", json!({"finished": false}), Verdict::Unfinished),
            (
                "export",
                json!({"status": {"state": "RUNNING"}}),
                Verdict::Unfinished,
            ),
            (
                "export",
                json!({"status": "ok", "job": {"state": "failed"}}),
                Verdict::Failed,
            ),
            (
                "export",
                json!({"status": "done", "data": {"state": "Ohio"}}),
                Verdict::Done,
            ),
        ] {
            assert_eq!(by_convention(tool, &body), expected, "{tool} {body}");
        }
    }
}
