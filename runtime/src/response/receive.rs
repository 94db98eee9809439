//! The first look at a reply: whether it failed, what its headers say, and the view of its body.

use super::body::{self, Body, Text};
use super::json::Syntax;
use super::projection::Projection;
use super::view::View;
use super::{failure, headers, paging};
use crate::contract::Definition;
use crate::outcome::{Failure, Success};
use crate::reply::Reply;
use crate::wording::status_line;

const NOT_JSON: &str =
    "The reply is not the JSON that this tool's summary applies to, so it is left out.";

/// All of a result that the status and the headers give, and the body if it is text.
pub(super) fn receive<'r>(
    reply: &'r Reply,
    definition: &Definition,
    projection: &Projection<'_>,
) -> Result<(Success, Option<Text<'r>>), Failure> {
    if !reply.status.is_success() {
        failure::with_json(reply, |json| {
            failure::check(reply, json, definition, projection)
        })?;
    }
    let location = paging::location(reply);
    let (mut success, text) = match Body::of(reply) {
        _ if location.is_some() && reply.status.is_redirection() => {
            let sentence = "The API redirects to `location`, which this server did not follow.";
            (Success::default().telling(sentence), None)
        }
        Body::Empty if reply.status.is_redirection() => {
            let status = status_line(reply.status);
            let sentence = format!("The API answered {status}, with no content.");
            (Success::default().telling(&sentence), None)
        }
        Body::Empty => (Success::default(), None),
        Body::Binary(_) if projection.summary.is_some() => {
            (Success::default().telling(NOT_JSON), None)
        }
        Body::Binary(label) => (
            body::attach(&reply.body, &label, &projection.scrubber),
            None,
        ),
        Body::Text(text) if text.is_lossy => {
            let sentence = "Each \u{fffd} stands for bytes that are not valid text. Writing it back would lose them.";
            (Success::default().telling(sentence), Some(text))
        }
        Body::Text(text) => (Success::default(), Some(text)),
    };
    if !reply.complete {
        let sentence = "The stream was still open at the timeout. This is what had arrived.";
        success = success.with("complete", false).telling(sentence);
    }
    if let Some(location) = location {
        success = success.with("location", projection.redact_field("location", &location));
    }
    if let Some(headers) = headers::shown(reply, &definition.shape, projection) {
        success = success.with("headers", headers);
    }
    let in_headers = paging::in_headers(reply, projection);
    paging::note(&mut success, in_headers, &projection.scrubber);
    Ok((success, text))
}

/// The view of a body, unless the summary bars it. Adds to `success` what the model should know.
pub(super) fn open<'a>(
    reply: &Reply,
    body: &'a Text<'_>,
    definition: &Definition,
    projection: &'a Projection<'a>,
    success: &mut Success,
) -> Result<Option<(View<'a>, Syntax)>, Failure> {
    let (json, syntax) = body.parse();
    failure::check(reply, Some(&json), definition, projection)?;
    match (syntax, projection.summary) {
        (Syntax::Prose, Some(_)) => {
            success.tell(NOT_JSON);
            return Ok(None);
        }
        (Syntax::Prose, None) if body.claims_json() => {
            success.tell("The reply is not valid JSON, so it comes as text.");
        }
        (_, None) => {}
        (_, Some(_)) => {
            let open_projection = projection.without_summary();
            let all = View::root(json.clone(), &open_projection);
            let found = paging::outside_summary(&all, &View::root(json.clone(), projection));
            paging::note(success, found, &projection.scrubber);
            let units = projection.units();
            if !units.is_empty() {
                success.notes.insert("units".to_owned(), units.into());
            }
        }
    }
    Ok(Some((View::root(json, projection), syntax)))
}
