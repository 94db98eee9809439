//! Tells whether a reply is a failure, whatever its status, and words that for the model.
//!
//! An error `status` says so plainly. Under a good status, an `envelope` may say so, or a
//! `web_page` stand where the API's answer should.

mod envelope;
mod error_body;
mod status;
mod web_page;

use http::StatusCode;

use super::body::Body;
use super::json::Json;
use super::paging;
use super::projection::Projection;
use super::view::View;
use crate::contract::{Definition, FailureRule};
use crate::outcome::{Effect, ErrorCode, Failure};
use crate::reply::Reply;
use crate::secrets::Scrubber;
use crate::vocabulary::sentences;
use crate::wording::{shortened, status_line};

const MAX_LOCATION_LEN: usize = 500;

/// The member of a failed result that holds the API's reply.
pub(crate) const DETAILS: &str = "details";

/// A reply that has a good status, and is none the less a failure.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
enum FalseSuccess {
    /// Its envelope says so. `code` is the HTTP status that it gives in place of the real one.
    Envelope {
        is_certain: bool,
        code: Option<StatusCode>,
    },
    SignIn,
    WebPage,
}

/// Fails if the reply does. `json` is its body, if that is text.
pub(super) fn check(
    reply: &Reply,
    json: Option<&Json<'_>>,
    definition: &Definition,
    projection: &Projection<'_>,
) -> Result<(), Failure> {
    let failure = if reply.status.is_success() || reply.status.is_redirection() {
        match false_success(reply, json, definition) {
            Some(found) => found.failure(reply, definition),
            None => return Ok(()),
        }
    } else {
        status::failure(reply.status, reply)
    };
    let said = json.and_then(|json| error_body::message(json, projection));
    let details = json.and_then(|json| error_body::details(json, said.as_deref(), projection));
    let opening = match said {
        Some(said) => quoting(&said),
        None => format!("The API answered {}.", status_line(reply.status)),
    };
    let message = format!("{opening} {failure}");
    let mut failure = Failure { message, ..failure };
    failure
        .details
        .extend(details.map(|details| (DETAILS.to_owned(), details)));
    if let Some(location) = paging::location(reply) {
        let location = projection.redact_field("location", &location);
        failure = failure.with("location", shortened(&location, MAX_LOCATION_LEN));
    }
    Err(failure)
}

/// What a request did, if its reply is a failure under a good status. After a failure that is only
/// guessed, it counts as done, so that a repeat is not sent in silence.
pub(crate) fn effect_of(reply: &Reply, definition: &Definition) -> Option<Effect> {
    Some(
        match with_json(reply, |json| false_success(reply, json, definition))? {
            FalseSuccess::Envelope {
                is_certain: true, ..
            } => Effect::Nothing,
            FalseSuccess::Envelope { .. } => Effect::Done,
            FalseSuccess::SignIn | FalseSuccess::WebPage => Effect::Unknown,
        },
    )
}

/// Whether the report of a job that has ended holds an error, whatever else it holds.
pub(crate) fn reports_error(reply: &Reply, definition: &Definition) -> bool {
    let projection = Projection::clear(Scrubber::Nothing);
    let reports = |json: &Json<'_>| envelope::has_error(&View::root(json.clone(), &projection));
    definition.shape.failure != FailureRule::Never
        && with_json(reply, |json| json.is_some_and(reports))
}

pub(super) fn message(reply: &Reply, projection: &Projection<'_>) -> Option<String> {
    with_json(reply, |json| error_body::message(json?, projection)).map(|said| quoting(&said))
}

fn quoting(said: &str) -> String {
    format!("The API says: {}", sentences::with_stop(said))
}

pub(super) fn with_json<T>(reply: &Reply, judge: impl FnOnce(Option<&Json<'_>>) -> T) -> T {
    match Body::of(reply) {
        Body::Text(body) => judge(Some(&body.parse().0)),
        Body::Empty | Body::Binary(_) => judge(None),
    }
}

/// What a file holds says nothing about the call. Some frameworks name their JSON replies too.
fn is_file(reply: &Reply) -> bool {
    let header = |name| status::header(reply, name);
    header("content-disposition").is_some_and(|it| it.contains("filename"))
        && !header("content-type").is_some_and(|it| it.contains("json"))
}

fn false_success(
    reply: &Reply,
    json: Option<&Json<'_>>,
    definition: &Definition,
) -> Option<FalseSuccess> {
    match (&definition.shape.failure, json) {
        (FailureRule::Never, _) => None,
        _ if reply.status.is_redirection() => {
            web_page::leads_to_sign_in(reply).then_some(FalseSuccess::SignIn)
        }
        _ if !reply.status.is_success() => None,
        (FailureRule::Guess, Some(Json::Prose(text))) if envelope::is_xml_error(text) => {
            Some(FalseSuccess::Envelope {
                is_certain: false,
                code: None,
            })
        }
        (_, Some(Json::Prose(text))) => web_page::judge(reply, text, definition),
        (FailureRule::Guess, _) if is_file(reply) => None,
        (_, json) => {
            let projection = Projection::clear(Scrubber::Nothing);
            let mut found = envelope::judge(&View::root(json?.clone(), &projection), definition)?;
            if let FalseSuccess::Envelope { is_certain, .. } = &mut found {
                // Either says that something was made, whatever the body says.
                *is_certain &= !reply.follows_write && paging::location(reply).is_none();
            }
            Some(found)
        }
    }
}

impl FalseSuccess {
    /// Its message is only the advice.
    fn failure(self, reply: &Reply, definition: &Definition) -> Failure {
        const CHECK: &str = "Check with a read tool whether it took effect before you try again.";
        let (code, advice) = match (self, is_write(definition)) {
            (
                Self::Envelope {
                    is_certain: false, ..
                },
                true,
            ) => (
                ErrorCode::Rejected,
                format!("This looks like a failure. {CHECK}"),
            ),
            (
                Self::Envelope {
                    code: Some(code), ..
                },
                _,
            ) => return status::failure(code, reply),
            (Self::Envelope { .. }, _) => (
                ErrorCode::Rejected,
                "Deal with the cause before you try again.".to_owned(),
            ),
            (Self::SignIn, true) => (
                ErrorCode::OutcomeUnknown,
                format!("It asks to sign in, so tell the user to check the credentials. {CHECK}"),
            ),
            (Self::SignIn, false) => (
                ErrorCode::Unauthorized,
                "It asks to sign in, so tell the user to check the credentials.".to_owned(),
            ),
            (Self::WebPage, true) => (
                ErrorCode::OutcomeUnknown,
                format!("That is a web page, so the base URL may be wrong. {CHECK}"),
            ),
            (Self::WebPage, false) => (
                ErrorCode::UpstreamError,
                "That is a web page, so the base URL may be wrong. Tell the user.".to_owned(),
            ),
        };
        Failure::new(code, advice)
    }
}

fn is_write(definition: &Definition) -> bool {
    definition.policy.repetition.is_effectful()
        || matches!(
            definition.request.method.as_str(),
            "PUT" | "PATCH" | "DELETE"
        )
}
