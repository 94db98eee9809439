//! What follows from the reply to an edit.

use std::sync::Arc;

use serde_json::{Value, json};

use crate::edit::Plan;
use crate::outcome::{Outcome, Success};
use crate::pipeline::{Call, hooks};
use crate::reply::Reply;
use crate::response::{DETAILS, Subject, json_of};

/// The note of a result on members that no edit named.
pub(in crate::pipeline) const ALSO_CHANGED: &str = "also_changed";

pub(in crate::pipeline) const RESTORE: &str = "The API also changed members that no edit named. \
    Tell the user. Unless that is right, get the old values of `also_changed.kept` with read_result, \
    and set them with `overwrite: true` in one edit together with your change. Only the user can \
    restore those under `hidden`.";

/// Notes what a successful edit has set. Of a failure, drops what could repeat a part of the body
/// that only the read knows to leave out.
pub(in crate::pipeline) async fn conclude(
    call: &Call,
    outcome: Outcome,
    plan: &Plan,
    subject: Option<&Subject>,
    reply: Option<&Reply>,
) -> Outcome {
    let Some(editing) = &call.editing else {
        return outcome;
    };
    let success = outcome.map_err(|mut failure| {
        let reader = Call::new(
            &call.engine,
            call.origin.clone(),
            Arc::clone(&editing.reader),
        );
        if reader.tool.definition.shape.summary.is_some() || hooks::has_after(&reader) {
            failure.details.shift_remove(DETAILS);
        }
        failure
    })?;
    if let Some(subject) = subject {
        call.engine
            .shaper
            .learn(subject, &plan.known_values())
            .await;
    }
    Ok(with_side_effects(call, success, plan, reply).await)
}

/// That a PATCH keeps what it leaves out is only a guess. Where the reply shows otherwise, the old
/// values are kept, so that they can be put back.
async fn with_side_effects(
    call: &Call,
    success: Success,
    plan: &Plan,
    reply: Option<&Reply>,
) -> Success {
    if plan.left_out.is_empty() {
        return success;
    }
    let reply = reply.and_then(json_of).unwrap_or_default();
    let (kept, hidden): (Vec<_>, Vec<_>) = plan.side_effects(&reply).partition(|it| it.1);
    if kept.is_empty() && hidden.is_empty() {
        return success;
    }
    let old = Value::from_iter(
        kept.iter()
            .map(|(name, _)| (name, plan.after[name].clone())),
    );
    let id = call
        .engine
        .shaper
        .keep_value(&old, &call.origin.caller)
        .await;
    let [kept, hidden] =
        [kept, hidden].map(|it| Value::from_iter(it.iter().map(|it| it.0.as_str())));
    let note = json!({"kept": kept, "hidden": hidden, "result_id": id});
    success.with(ALSO_CHANGED, note).telling(RESTORE)
}
