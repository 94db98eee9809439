//! Following a job that the API has accepted, to its end.

use std::time::Duration;

use http::StatusCode;
use http::header::LOCATION;
use serde_json::Value;
use url::Url;

use super::record::{Target, Watch, now_ms};
use crate::arguments;
use crate::call::Call;
use crate::contract::{Background, DEFAULT_JOB_DEADLINE, Definition, Poll};
use crate::outcome::{ErrorCode, Failure, Outcome};
use crate::reply::Reply;
use crate::shape::json_of;
use crate::upstream;

const FIRST_PAUSE: Duration = Duration::from_millis(250);
const LONGEST_PAUSE: Duration = Duration::from_secs(5);
const LONGEST_ASKED_PAUSE: Duration = Duration::from_secs(5 * 60);

/// Without a `poll` rule, these values of `status` or `state` say how a job is getting on.
const UNFINISHED: [&str; 10] = [
    "accepted",
    "inprogress",
    "notstarted",
    "pending",
    "processing",
    "queued",
    "running",
    "started",
    "waiting",
    "working",
];
const FAILED: [&str; 6] = [
    "aborted",
    "canceled",
    "cancelled",
    "error",
    "failed",
    "failure",
];

enum Progress {
    Unfinished,
    Done,
    Failed,
}

/// What to watch, if the first reply says that the work goes on.
pub(super) fn watch_for(call: &Call, reply: &Reply) -> Option<Watch> {
    let background = background(call)?;
    let by_rule = |rule| {
        reply
            .status
            .is_success()
            .then(|| status_target(rule, reply))?
    };
    let by_location = || (reply.status == StatusCode::ACCEPTED).then(|| location(call, reply))?;
    let target = background
        .poll
        .as_ref()
        .and_then(by_rule)
        .or_else(by_location)?;
    let allowed = (background.deadline_ms).map_or(DEFAULT_JOB_DEADLINE, Duration::from_millis);
    let allowed_ms = allowed.as_millis().try_into().unwrap_or(i64::MAX);
    Some(Watch {
        target,
        deadline_ms: now_ms().saturating_add(allowed_ms),
    })
}

/// Polls until the job ends. Gives nothing if it is cancelled or the server closes first.
pub(super) async fn follow(
    call: &Call,
    mut watch: Watch,
    first: Option<&Reply>,
) -> Option<Outcome> {
    let interval = rule(call)
        .and_then(|rule| rule.interval_ms)
        .map(Duration::from_millis);
    let mut backoff = FIRST_PAUSE;
    let mut asked_pause = first.map_or(Some(Duration::ZERO), retry_after);
    loop {
        let left = watch.deadline_ms.saturating_sub(now_ms());
        let left = Duration::from_millis(left.try_into().unwrap_or(0));
        let pause = asked_pause.take().or(interval).unwrap_or(backoff).min(left);
        backoff = (backoff * 2).min(LONGEST_PAUSE);
        let polled = tokio::select! {
            polled = async { tokio::time::sleep(pause).await; poll(call, &watch.target).await } => polled,
            () = call.cancel().cancelled() => return None,
            () = call.engine.closing.cancelled() => return None,
        };
        match polled {
            Ok((reply, outcome)) => {
                asked_pause = retry_after(&reply);
                if let Some(end) = judge(call, &reply, outcome, &mut watch.target).await {
                    return Some(end);
                }
            }
            Err(failure) if failure.retryable => {}
            Err(failure) => return Some(Err(lost_track(&failure))),
        }
        if pause == left {
            return Some(Err(Failure::new(
                ErrorCode::Timeout,
                "The API accepted the job, but it did not end within the deadline. It may still \
                 finish: check on it before you start it again.",
            )));
        }
    }
}

/// The job's end, if this reply tells of it.
async fn judge(
    call: &Call,
    reply: &Reply,
    outcome: Outcome,
    target: &mut Target,
) -> Option<Outcome> {
    let success = match outcome {
        Ok(success) => success,
        Err(failure) => return (!failure.retryable).then(|| Err(lost_track(&failure))),
    };
    let progress = match (rule(call), &*target) {
        (Some(rule), Target::Status(_)) => progress_by_rule(rule, reply),
        _ if reply.status == StatusCode::ACCEPTED => {
            if let Some(moved) = location(call, reply) {
                *target = moved;
            }
            Progress::Unfinished
        }
        _ => progress_by_custom(reply),
    };
    match progress {
        Progress::Unfinished => None,
        Progress::Done => Some(Ok(success)),
        Progress::Failed => Some(Err(Failure::new(
            ErrorCode::UpstreamError,
            "The API accepted the job, and reports that it failed. Tell the user.",
        )
        .with("job", call.fitted(success).await.data))),
    }
}

async fn poll(call: &Call, target: &Target) -> Result<(Reply, Outcome), Failure> {
    let (engine, caller) = (&call.engine, &call.origin.caller);
    match (target, rule(call)) {
        (Target::Location(location), _) => {
            let url = Url::parse(location).map_err(|_| changed())?;
            let prepared = engine
                .upstream
                .prepare_fetch(&call.tool.definition, &url, caller)?;
            let reply = call.fetch(&call.tool, &prepared).await?;
            let outcome = call.whole(&reply);
            Ok((reply, outcome))
        }
        (Target::Status(arguments), Some(rule)) => {
            let tool = engine.toolbox.entry(&rule.tool)?;
            let mut arguments = tool.check(arguments.clone(), &engine.catalog)?;
            arguments::bind(
                &tool.definition,
                &mut arguments,
                &engine.environment,
                caller,
            )?;
            let prepared = engine
                .upstream
                .prepare(&tool.definition, &arguments, caller)?;
            let reply = call.fetch(&tool, &prepared).await?;
            let shaping = shaped_by_both(&tool.definition, &call.tool.definition);
            let outcome = engine.shaper.whole(&reply, &shaping);
            Ok((reply, outcome))
        }
        (Target::Status(_), None) => Err(changed()),
    }
}

/// A status reply is the starting tool's result, so what either tool hides stays hidden.
fn shaped_by_both(status: &Definition, starter: &Definition) -> Definition {
    let mut shape = status.shape.clone();
    shape.summary = shape.summary.or_else(|| starter.shape.summary.clone());
    shape.redact.extend(starter.shape.redact.iter().cloned());
    Definition {
        shape,
        ..Definition::default()
    }
}

fn background(call: &Call) -> Option<&Background> {
    call.tool.definition.policy.background.as_ref()
}

fn rule(call: &Call) -> Option<&Poll> {
    background(call)?.poll.as_ref()
}

fn status_target(rule: &Poll, reply: &Reply) -> Option<Target> {
    let body = json_of(reply)?;
    let arguments = rule.arguments.iter();
    let arguments = arguments.map(|(name, path)| Some((name.clone(), at(&body, path)?.clone())));
    arguments.collect::<Option<_>>().map(Target::Status)
}

/// The reply's `Location`, if it is on the API's origin.
fn location(call: &Call, reply: &Reply) -> Option<Target> {
    let headers = &reply.headers;
    let header = headers
        .get("operation-location")
        .or(headers.get(LOCATION))?;
    let mut url = reply.url.join(header.to_str().ok()?).ok()?;
    // It is going to be stored, and an API may have put our key back into it.
    let is_clean = |pair: &&str| call.engine.secrets.scrub(pair) == *pair;
    let query = url.query().map(|query| {
        query
            .split('&')
            .filter(is_clean)
            .collect::<Vec<_>>()
            .join("&")
    });
    url.set_query(query.as_deref().filter(|query| !query.is_empty()));
    (url.origin() == reply.url.origin()).then(|| Target::Location(url.into()))
}

fn retry_after(reply: &Reply) -> Option<Duration> {
    let asked = upstream::retry_after(&reply.headers)?;
    Some(asked.clamp(FIRST_PAUSE, LONGEST_ASKED_PAUSE))
}

fn at<'a>(value: &'a Value, path: &str) -> Option<&'a Value> {
    path.split('.').try_fold(value, |value, name| match value {
        Value::Array(items) => items.first()?.get(name),
        _ => value.get(name),
    })
}

fn progress_by_rule(rule: &Poll, reply: &Reply) -> Progress {
    let body = json_of(reply).unwrap_or_default();
    match at(&body, &rule.status) {
        Some(state) if rule.done.contains(state) => Progress::Done,
        Some(state) if rule.failed.contains(state) => Progress::Failed,
        _ => Progress::Unfinished,
    }
}

fn progress_by_custom(reply: &Reply) -> Progress {
    let body = json_of(reply).unwrap_or_default();
    let state = ["status", "state"]
        .iter()
        .find_map(|name| body.get(name)?.as_str());
    let letters = state
        .unwrap_or_default()
        .chars()
        .filter(char::is_ascii_alphabetic);
    let state = letters.collect::<String>().to_ascii_lowercase();
    if UNFINISHED.contains(&state.as_str()) || body.get("done") == Some(&Value::Bool(false)) {
        Progress::Unfinished
    } else if FAILED.contains(&state.as_str()) {
        Progress::Failed
    } else {
        Progress::Done
    }
}

fn changed() -> Failure {
    Failure::not_configured("This server has changed since the job began.")
}

fn lost_track(cause: &Failure) -> Failure {
    Failure::new(
        ErrorCode::OutcomeUnknown,
        format!(
            "The API accepted the job, but asking about it failed, so check on it before you start it again. The failure: {cause}"
        ),
    )
}
