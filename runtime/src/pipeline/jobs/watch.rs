//! Telling from a first reply where to ask about its job.

use std::time::Duration;

use http::StatusCode;

use super::record::{Target, Watch, now_ms};
use crate::contract::{ASYNC_OPERATION, Background, DEFAULT_JOB_DEADLINE, Poll};
use crate::outcome::Arguments;
use crate::pipeline::Call;
use crate::reply::Reply;
use crate::response::json_of;
use crate::vocabulary::field_path::get;

fn background(call: &Call) -> Option<&Background> {
    call.tool.definition.policy.background.as_ref()
}

pub(super) fn rule(call: &Call) -> Option<&Poll> {
    background(call)?.poll.as_ref()
}

/// What to watch, if the reply says that the work goes on.
pub(super) fn watch_for(call: &Call, reply: &Reply) -> Option<Watch> {
    let background = background(call).filter(|_| reply.status.is_success())?;
    let by_rule = rule(call).and_then(|rule| status_target(rule, reply));
    let (target, result) = match (by_rule, url_in(call, reply, ASYNC_OPERATION)) {
        (Some(target), _) => (target, None),
        (None, Some(status)) => (Target::Location(status), result_of_operation(call, reply)),
        (None, None) if reply.status == StatusCode::ACCEPTED => (location(call, reply)?, None),
        (None, None) => return None,
    };
    let allowed = background
        .deadline_ms
        .map_or(DEFAULT_JOB_DEADLINE, Duration::from_millis);
    let allowed_ms = allowed.as_millis().try_into().unwrap_or(i64::MAX);
    Some(Watch {
        target,
        deadline_ms: now_ms().saturating_add(allowed_ms),
        result,
    })
}

fn status_target(rule: &Poll, reply: &Reply) -> Option<Target> {
    let body = json_of(reply)?;
    let arguments = rule.arguments.iter();
    let arguments = arguments.map(|(name, path)| Some((name.clone(), get(&body, path)?.clone())));
    arguments.collect::<Option<_>>().map(Target::Status)
}

pub(super) fn location(call: &Call, reply: &Reply) -> Option<Target> {
    let mut headers = ["operation-location", "location"].into_iter();
    let url = headers.find_map(|header| url_in(call, reply, header));
    url.map(Target::Location)
}

/// By Azure's convention, an update ends in its own resource, and an action at its `Location`.
fn result_of_operation(call: &Call, reply: &Reply) -> Option<String> {
    match call.tool.definition.request.method.as_str() {
        "PUT" | "PATCH" => Some(reply.url.to_string()),
        _ => url_in(call, reply, "location"),
    }
}

/// The URL in a header, if it is on the API's origin.
fn url_in(call: &Call, reply: &Reply, header: &str) -> Option<String> {
    let header = reply.headers.get(header)?;
    let mut url = reply.url.join(header.to_str().ok()?).ok()?;
    // An API may have put our key back into it. Each poll adds that anew.
    let is_clean = |pair: &&str| call.engine.secrets.scrub(pair) == *pair;
    let query = url.query().unwrap_or_default().split('&').filter(is_clean);
    let query = query.collect::<Vec<_>>().join("&");
    url.set_query(Some(query.as_str()).filter(|query| !query.is_empty()));
    (url.origin() == reply.url.origin()).then(|| url.into())
}

impl Watch {
    /// Whether polling takes a secret, which neither the store nor the model may see.
    pub(super) fn is_secret(&self, call: &Call) -> bool {
        let mut values = Arguments::from_iter([("result".to_owned(), self.result.clone().into())]);
        let mut poller = call.clone();
        match &self.target {
            Target::Location(url) => drop(values.insert("url".to_owned(), url.as_str().into())),
            Target::Status(arguments) => {
                values.extend(arguments.clone());
                let status =
                    rule(call).and_then(|rule| call.engine.registry.entry(&rule.tool).ok());
                poller.tool = status.unwrap_or(poller.tool);
            }
        }
        poller.redacted(&values) != values
    }
}
