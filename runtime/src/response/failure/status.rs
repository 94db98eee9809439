//! The code and the advice for an error status.

use std::time::Duration;

use http::StatusCode;
use jiff::Timestamp;

use crate::outcome::{ErrorCode, Failure};
use crate::reply::Reply;
use crate::upstream::retry_after;

/// The failure that `status` stands for. Its message is only the advice.
pub(super) fn failure(status: StatusCode, reply: &Reply) -> Failure {
    let is_exhausted = header(reply, "x-ratelimit-remaining") == Some("0");
    let wait = retry_after(&reply.headers).or_else(|| limit_reset(reply).filter(|_| is_exhausted));
    // Some APIs, GitHub among them, answer 403 when a rate limit is used up.
    let is_limited = status == StatusCode::FORBIDDEN && (is_exhausted || wait.is_some());
    let (code, retryable, advice) = meaning(if is_limited {
        StatusCode::TOO_MANY_REQUESTS
    } else {
        status
    });
    let failure = Failure::new(code, advice);
    match wait {
        Some(wait) if retryable => failure.retry_after(wait),
        _ if retryable => failure.retryable(),
        _ => failure,
    }
}

/// The code, whether the same call may succeed later, and what the model should do.
fn meaning(status: StatusCode) -> (ErrorCode, bool, &'static str) {
    use ErrorCode::{
        Conflict, Forbidden, NotFound, RateLimited, Rejected, Timeout, TooLarge, Unauthorized,
        UpstreamError,
    };

    match status.as_u16() {
        401 | 407 => (
            Unauthorized,
            false,
            "The credentials were not accepted. Tell the user; other arguments will not help.",
        ),
        402 => (
            Rejected,
            false,
            "A payment failed or is needed. Tell the user.",
        ),
        403 | 451 => (
            Forbidden,
            false,
            "This is not permitted. Tell the user, and do not try to work around it.",
        ),
        404 | 410 => (
            NotFound,
            false,
            "Check the id or name: look it up, or ask the user.",
        ),
        408 => (Timeout, true, "Try again."),
        409 | 412 | 423 | 428 => (
            Conflict,
            false,
            "Read the current state before you decide whether to try again.",
        ),
        413 | 414 | 431 => (TooLarge, false, "Send less in one call."),
        425 | 429 => (RateLimited, true, "Wait before you try again."),
        400..=499 => (Rejected, false, "Correct the call before you try again."),
        501 | 505 => (
            UpstreamError,
            false,
            "The API does not support this. Tell the user.",
        ),
        _ => (
            UpstreamError,
            true,
            "The fault is the API's. Try again later, or tell the user.",
        ),
    }
}

pub(super) fn header<'a>(reply: &'a Reply, name: &str) -> Option<&'a str> {
    Some(reply.headers.get(name)?.to_str().ok()?.trim())
}

/// `X-RateLimit-Reset` is a Unix time in some APIs and a number of seconds in others.
fn limit_reset(reply: &Reply) -> Option<Duration> {
    const YEAR: u32 = 365 * 24 * 60 * 60;
    match header(reply, "x-ratelimit-reset")?.parse::<u32>().ok()? {
        seconds @ ..YEAR => Some(Duration::from_secs(seconds.into())),
        time => Some(until(Timestamp::from_second(time.into()).ok()?)),
    }
}

fn until(time: Timestamp) -> Duration {
    time.duration_since(Timestamp::now())
        .try_into()
        .unwrap_or_default()
}
