//! What came of each item of a batch.

use serde_json::{Value, json};

use crate::contract::IDEMPOTENCY_KEY;
use crate::outcome::{ErrorCode, Failure, Outcome, Success};
use crate::pipeline::Call;
use crate::pipeline::editing::{ALSO_CHANGED, RESTORE};
use crate::response::abridge;
use crate::wording::shortened;

/// An item's result is kept up to this size, for `read_result`.
const MAX_ITEM_BYTES: usize = 32 << 10;
const MAX_CAUSES: usize = 3;
const MAX_CAUSE_LEN: usize = 600;

#[derive(Debug, Default)]
pub(super) struct Report {
    doubt: Option<&'static str>,
    /// The result of each item so far, or null.
    results: Vec<Value>,
    done: Vec<usize>,
    skipped: Vec<usize>,
    not_sent: Vec<usize>,
    /// Each way of failing, with the items that did so.
    failed: Vec<(Failure, Vec<usize>)>,
    /// What an edit changed beside its own paths. The next would do the same, so the batch stops.
    pub also_changed: Option<Value>,
}

impl Report {
    pub(super) fn new(doubt: Option<&'static str>) -> Self {
        Self {
            doubt,
            ..Self::default()
        }
    }

    /// Takes the next item, which has no outcome if the batch stopped before it.
    pub(super) fn add(&mut self, outcome: Option<Outcome>) {
        let (index, mut result) = (self.results.len(), Value::Null);
        match outcome {
            None => self.not_sent.push(index),
            Some(Ok(success)) => {
                result = abridge(&success.data, MAX_ITEM_BYTES).into_owned();
                if let Some(note) = success.notes.get(ALSO_CHANGED) {
                    self.also_changed = Some(note.clone());
                }
                if success.is_replayed() {
                    self.skipped.push(index);
                } else {
                    self.done.push(index);
                }
            }
            Some(Err(failure)) => {
                let mut known = self.failed.iter_mut();
                match known.find(|(known, _)| known.code == failure.code) {
                    Some((_, items)) => items.push(index),
                    None => self.failed.push((failure, vec![index])),
                }
            }
        }
        self.results.push(result);
    }

    pub(super) async fn into_outcome(self, call: &Call) -> Outcome {
        let (code, message) = self.verdict();
        let mut success = Success::new(self.results.into());
        let failed: Vec<_> = self.failed.iter().enumerate().map(cause).collect();
        for (name, items) in [
            ("done", json!(self.done)),
            ("skipped", json!(self.skipped)),
            ("failed", json!(failed)),
            ("not_sent", json!(self.not_sent)),
        ] {
            if items != json!([]) {
                success = success.with(name, items);
            }
        }
        if let Some(note) = self.also_changed {
            success = success.with(ALSO_CHANGED, note);
        }
        let Some(code) = code else {
            return Ok(call.fitted(success.telling(&message)).await);
        };
        let mut success = call.fit(success).await;
        let mut failure = Failure::new(code, message).with("data", success.data);
        success.notes.shift_remove("message");
        failure.details.extend(success.notes);
        Err(failure)
    }

    /// The code of the batch, unless it succeeded, and what the model is told.
    fn verdict(&self) -> (Option<ErrorCode>, String) {
        let codes = || self.failed.iter().map(|(failure, _)| failure.code);
        let unknown = codes().find(|&code| code == ErrorCode::OutcomeUnknown);
        let stopped = (!self.not_sent.is_empty()).then_some(match self.also_changed {
            Some(_) => ErrorCode::WouldLoseData,
            None => ErrorCode::Timeout,
        });
        let mut code = unknown.or(codes().next()).or(stopped);
        let (done, all) = (self.done.len() + self.skipped.len(), self.results.len());
        let mut message = format!("{done} of {all} are done, counted from 0 in the order given.");
        if code.is_some() {
            message += " A retry within five minutes skips those.";
        }
        if self.also_changed.is_some() {
            message += &format!(" This is about the last one done: {RESTORE}");
        }
        if !self.skipped.is_empty() {
            message += " Those under `skipped` were done by an earlier call, and not sent now.";
            if let Some(doubt) = self.doubt {
                code = code.or(Some(ErrorCode::PossibleDuplicate));
                message += &format!(" {doubt} If this was a retry, that is all.");
            }
            message += &format!(" To do them again, pass them with a new `{IDEMPOTENCY_KEY}`.");
        }
        (code, message)
    }
}

fn cause((rank, (failure, items)): (usize, &(Failure, Vec<usize>))) -> Value {
    let mut cause = json!({"items": items, "error_code": failure.code});
    if rank < MAX_CAUSES {
        cause["first_message"] = shortened(&failure.message, MAX_CAUSE_LEN).into();
        if let Some(details) = failure.details.get("details") {
            cause["first_details"] = abridge(details, MAX_CAUSE_LEN).into_owned();
        }
    }
    cause
}
