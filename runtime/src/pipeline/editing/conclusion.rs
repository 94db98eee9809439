//! What follows from the reply to an edit.

use std::sync::Arc;

use serde_json::json;

use crate::edit::Plan;
use crate::outcome::{Outcome, Success};
use crate::pipeline::{Call, hooks};
use crate::reply::Reply;
use crate::response::{DETAILS, Subject, json_of};

const ERASED: &str = "The API also emptied or shortened `erased.members`, which no edit named. \
    Unless that is right, get their old values with read_result and `erased.result_id`, and set \
    them again in one edit together with your change. Tell the user.";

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
    Ok(with_erased(call, success, plan, reply).await)
}

/// That a PATCH keeps what it leaves out is only a guess. Where the reply shows otherwise, the old
/// values are kept, so that they can be put back.
async fn with_erased(call: &Call, success: Success, plan: &Plan, reply: Option<&Reply>) -> Success {
    if plan.left_out.is_empty() {
        return success;
    }
    let erased = plan.erased_in(&reply.and_then(json_of).unwrap_or_default());
    if erased.is_empty() {
        return success;
    }
    let members = Vec::from_iter(erased.keys().cloned());
    let id = call
        .engine
        .shaper
        .keep_value(&erased.into(), &call.origin.caller)
        .await;
    let erased = json!({"members": members, "result_id": id});
    success.with("erased", erased).telling(ERASED)
}
