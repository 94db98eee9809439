//! One request and its reply over pooled connections, with no retry and no redirect.

mod clients;
mod stream;

use std::error::Error;

use bytes::Bytes;
use http::header::{CONTENT_LENGTH, HeaderMap, HeaderValue};
use http::{Method, StatusCode};
use reqwest::Response;
use tokio::time::{Instant, timeout_at};
use url::Url;

pub(super) use clients::Transport;

use super::timeouts::Timeouts;
use crate::outcome::{ErrorCode, Failure};
use crate::reply::Reply;

/// After decompression.
const MAX_REPLY_MIB: usize = 32;
const MAX_REPLY_BYTES: usize = MAX_REPLY_MIB << 20;

#[derive(Debug, Clone)]
pub(super) struct Outgoing {
    pub method: Method,
    pub url: Url,
    pub headers: HeaderMap,
    pub body: Bytes,
}

/// A request that got no whole reply. Its failure is retryable if the cause may pass.
#[derive(Debug)]
pub(super) struct Fault {
    pub failure: Failure,
    pub stage: Stage,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(super) enum Stage {
    NeverLeft,
    Unanswered,
    /// The API reported success, and then its reply broke off or grew too large.
    Answered(StatusCode),
}

impl From<Failure> for Fault {
    fn from(failure: Failure) -> Self {
        Self {
            failure,
            stage: Stage::NeverLeft,
        }
    }
}

impl Transport {
    pub(super) async fn send(
        &self,
        outgoing: Outgoing,
        timeouts: Timeouts,
        deadline: Instant,
    ) -> Result<Reply, Fault> {
        let url = outgoing.url.clone();
        // Loading the system's certificates is not the API's time.
        let before = Instant::now();
        let client = self.client(&url, timeouts.connect)?;
        let deadline = deadline + before.elapsed();
        let timed_out = || {
            let limit = humantime::format_duration(timeouts.attempt);
            let message = format!("{} did not finish answering within {limit}.", origin(&url));
            Failure::new(ErrorCode::Timeout, message).retryable()
        };
        let mut response = match timeout_at(deadline, client.execute(request(outgoing))).await {
            Ok(response) => response.map_err(|error| fault(&url, error))?,
            Err(_) => {
                return Err(Fault {
                    failure: timed_out(),
                    stage: Stage::Unanswered,
                });
            }
        };
        let (status, headers) = (response.status(), std::mem::take(response.headers_mut()));
        let mut body = Vec::new();
        let ended = timeout_at(deadline, read(response, &mut body)).await;
        let answered = |failure| Fault {
            failure,
            stage: Stage::Answered(status),
        };
        let complete = match ended {
            Ok(Ok(())) => true,
            // The status of a refusal says enough.
            _ if !status.is_success() => {
                body.clear();
                true
            }
            Ok(Err(failure)) => return Err(answered(failure)),
            Err(_) => {
                let length = stream::usable_length(&headers, &body);
                body.truncate(length.ok_or_else(|| answered(timed_out()))?);
                false
            }
        };
        Ok(Reply {
            status,
            headers,
            body: body.into(),
            complete,
            follows_write: false,
            url,
        })
    }
}

fn request(outgoing: Outgoing) -> reqwest::Request {
    let is_write = [Method::POST, Method::PUT, Method::PATCH].contains(&outgoing.method);
    let mut request = reqwest::Request::new(outgoing.method, outgoing.url);
    *request.headers_mut() = outgoing.headers;
    if !outgoing.body.is_empty() {
        *request.body_mut() = Some(outgoing.body.into());
    } else if is_write {
        // Some servers answer 411 to a write that does not say that it has no body.
        let length = HeaderValue::from_static("0");
        request.headers_mut().insert(CONTENT_LENGTH, length);
    }
    request
}

async fn read(mut response: Response, body: &mut Vec<u8>) -> Result<(), Failure> {
    let too_large = || {
        Failure::new(
            ErrorCode::TooLarge,
            format!("The API's reply is larger than {MAX_REPLY_MIB} MiB."),
        )
    };
    let announced = usize::try_from(response.content_length().unwrap_or(0)).unwrap_or(usize::MAX);
    if announced > MAX_REPLY_BYTES {
        return Err(too_large());
    }
    let broken = |error: reqwest::Error| {
        let message = format!(
            "The API's reply could not be read ({}).",
            root_cause(&error.without_url())
        );
        Failure::new(ErrorCode::UpstreamError, message).retryable()
    };
    body.reserve(announced);
    while let Some(chunk) = response.chunk().await.map_err(broken)? {
        if body.len() + chunk.len() > MAX_REPLY_BYTES {
            return Err(too_large());
        }
        body.extend_from_slice(&chunk);
    }
    Ok(())
}

/// reqwest's own words hold the URL, and with it any credential in the query.
fn fault(url: &Url, error: reqwest::Error) -> Fault {
    let error = error.without_url();
    let (origin, cause) = (origin(url), root_cause(&error));
    let unreachable = |message| Failure::new(ErrorCode::Unreachable, message);
    if error.is_builder() {
        unreachable(format!("The request could not be made ({cause}).")).into()
    } else if causes(&error).any(refuses_certificate) {
        // Under TLS 1.3 this arrives after the request is written, but before the API reads any.
        unreachable(format!(
            "{origin} wants a client certificate that it trusts ({cause}). The server's operator \
             must check the setting CLIENT_CERT."
        ))
        .into()
    } else if !error.is_connect() {
        let failure = unreachable(format!("The connection to {origin} broke off ({cause})."));
        Fault {
            failure: failure.retryable(),
            stage: Stage::Unanswered,
        }
    } else if causes(&error).any(<dyn Error>::is::<rustls::Error>) {
        unreachable(format!(
            "No secure connection to {origin} could be made ({cause}). The server's operator must \
             check the URL, and the settings CA_CERT and CLIENT_CERT."
        ))
        .into()
    } else {
        unreachable(format!("{origin} could not be reached ({cause})."))
            .retryable()
            .into()
    }
}

fn refuses_certificate(error: &(dyn Error + 'static)) -> bool {
    use rustls::AlertDescription as Alert;
    matches!(
        error.downcast_ref(),
        Some(rustls::Error::AlertReceived(
            Alert::CertificateRequired
                | Alert::BadCertificate
                | Alert::CertificateExpired
                | Alert::CertificateRevoked
                | Alert::CertificateUnknown
                | Alert::UnsupportedCertificate
                | Alert::UnknownCA
        ))
    )
}

fn origin(url: &Url) -> String {
    url.origin().ascii_serialization()
}

fn root_cause(error: &reqwest::Error) -> String {
    causes(error)
        .last()
        .map(ToString::to_string)
        .unwrap_or_default()
}

/// An `io::Error` skips the error that it wraps when it is asked for its source.
fn causes(error: &reqwest::Error) -> impl Iterator<Item = &(dyn Error + 'static)> {
    let first: &(dyn Error + 'static) = error;
    std::iter::successors(Some(first), |&error| {
        match error.downcast_ref::<std::io::Error>() {
            Some(error) => error.get_ref().map(|inner| inner as &(dyn Error + 'static)),
            None => error.source(),
        }
    })
}
