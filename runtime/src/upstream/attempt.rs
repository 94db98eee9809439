//! One attempt at a request: its credentials, the user's hook, and the redirects that follow.

use std::borrow::Cow;
use std::sync::Arc;

use bytes::Bytes;
use http::header::{CONTENT_TYPE, HeaderName, HeaderValue, LOCATION};
use http::{Method, StatusCode};
use tokio::time::timeout_at;
use url::Url;

use super::credentials::{EncodedSecret, RequestCredential, remember, set_parameter};
use super::oauth::Token;
use super::prepared::Prepared;
use super::timeouts::Timeouts;
use super::transport::{Fault, Outgoing, Stage, Transport};
use super::{RequestHook, Sending};
use crate::contract::{Access, KeyPlace};
use crate::outcome::{ErrorCode, Failure};
use crate::reply::Reply;
use crate::secrets::Secrets;

const MAX_REDIRECTS: usize = 10;
const TRACEPARENT: HeaderName = HeaderName::from_static("traceparent");
const TRACESTATE: HeaderName = HeaderName::from_static("tracestate");

/// Sends a prepared request, with the same key and trace on every attempt.
pub(super) struct Sender<'a> {
    transport: &'a Transport,
    credentials: &'a [RequestCredential],
    /// Without credentials.
    request: Outgoing,
    timeouts: Timeouts,
    sending: Sending<'a>,
}

impl<'a> Sender<'a> {
    pub(super) fn new(
        transport: &'a Transport,
        prepared: &'a Prepared,
        sending: Sending<'a>,
        timeouts: Timeouts,
    ) -> Result<Self, Failure> {
        let mut request = Outgoing {
            method: prepared.method.clone(),
            url: prepared.url.clone(),
            headers: prepared.headers.clone(),
            body: Bytes::new(),
        };
        let mut payload = prepared.payload.clone();
        if let Some((place, key)) = sending.policy.repetition.key().zip(sending.key) {
            match (place, &prepared.content) {
                (KeyPlace::Header(name), _) => set_header(&mut request, name, key)?,
                (KeyPlace::Query(name), _) => set_parameter(&mut request.url, name, Some(key)),
                (KeyPlace::Body(name), Some(content)) => {
                    payload = Some(content.encode_with(name, key)?)
                }
                (KeyPlace::Body(_), None) => {}
            }
        }
        if let Some(payload) = payload {
            let content_type = payload.content_type;
            // A type that an argument names stands, unless that would lose a multipart boundary.
            if content_type.starts_with("multipart/") || !request.headers.contains_key(CONTENT_TYPE)
            {
                set_header(&mut request, CONTENT_TYPE.as_str(), &content_type)?;
            }
            request.body = payload.bytes;
        }
        for (name, value) in [
            (TRACEPARENT, sending.traceparent),
            (TRACESTATE, sending.tracestate),
        ] {
            if !value.is_empty()
                && let Ok(value) = HeaderValue::try_from(value)
            {
                request.headers.insert(name, value);
            }
        }
        Ok(Self {
            transport,
            credentials: &prepared.credentials,
            request,
            timeouts,
            sending,
        })
    }

    /// A 401 to an OAuth token has changed nothing, so the request goes once more with a new one.
    pub(super) async fn attempt(&self) -> Result<Reply, Fault> {
        let mut tokens = self.tokens(&[]).await?;
        let mut reply = self.follow(&tokens).await?;
        if reply.status == StatusCode::UNAUTHORIZED && !tokens.is_empty() {
            tokens = self.tokens(&tokens).await?;
            reply = self.follow(&tokens).await?;
        }
        self.hide_callers_credential(&mut reply, &tokens);
        Ok(reply)
    }

    async fn tokens(&self, refused: &[Arc<Token>]) -> Result<Vec<Arc<Token>>, Failure> {
        let mut tokens = Vec::new();
        for credential in self.credentials {
            if let RequestCredential::Oauth(oauth) = credential {
                let renewal = self.in_time(oauth.token(refused.get(tokens.len())));
                let token = self.sending.cancel.run_until_cancelled(renewal).await;
                tokens.push(token.unwrap_or_else(|| Err(Failure::cancelled()))?);
            }
        }
        Ok(tokens)
    }

    /// The token's own request has a timeout, but may have to wait for others to run out first.
    async fn in_time(
        &self,
        renewal: impl Future<Output = Result<Arc<Token>, Failure>>,
    ) -> Result<Arc<Token>, Failure> {
        let Some(end) = self.timeouts.end else {
            return renewal.await;
        };
        timeout_at(end, renewal).await.unwrap_or_else(|_| {
            Err(Failure::new(ErrorCode::Timeout, "No access token arrived in time.").retryable())
        })
    }

    async fn follow(&self, tokens: &[Arc<Token>]) -> Result<Reply, Fault> {
        let deadline = self.timeouts.deadline();
        let mut request = Cow::Borrowed(&self.request);
        // A write's 303 says that it is done, whatever becomes of fetching the result.
        let mut done: Option<Reply> = None;
        for _ in 0..=MAX_REDIRECTS {
            let sent = match self.authorised(&request, tokens) {
                Ok(request) => self.transport.send(request, self.timeouts, deadline).await,
                Err(refusal) => Err(refusal.into()),
            };
            let reply = match sent {
                Ok(reply) => Reply {
                    url: request.url.clone(),
                    follows_write: done.is_some(),
                    ..reply
                },
                Err(fault) => return done.ok_or(fault),
            };
            if done.is_some() && reply.status == StatusCode::UNAUTHORIZED {
                // A gateway may have answered in the API's place.
                let message = "The request was redirected to a place that asks to sign in.";
                return Err(Fault {
                    failure: Failure::new(ErrorCode::Unauthorized, message),
                    stage: Stage::Unanswered,
                });
            }
            let Some(next) = self.redirected(&request, &reply, done.is_some()) else {
                return Ok(done.filter(|_| !reply.status.is_success()).unwrap_or(reply));
            };
            if reply.status == StatusCode::SEE_OTHER && self.sending.access != Access::Read {
                done.get_or_insert(reply);
            }
            request = Cow::Owned(next);
        }
        let message = format!("The API redirected the request more than {MAX_REDIRECTS} times.");
        done.ok_or_else(|| Failure::new(ErrorCode::UpstreamError, message).into())
    }

    /// The request that a reply asks for, if it is safe to make.
    fn redirected(&self, request: &Outgoing, reply: &Reply, is_done: bool) -> Option<Outgoing> {
        let only_fetches =
            (is_done || self.sending.access == Access::Read) && request.method.is_safe();
        let becomes_fetch = match reply.status.as_u16() {
            307 | 308 => false,
            301 | 302 if only_fetches => false,
            303 => request.method != Method::HEAD,
            _ => return None,
        };
        let mut url = location(reply).filter(|url| url.origin() == request.url.origin())?;
        for credential in self.credentials {
            if let RequestCredential::Fixed {
                encoded: EncodedSecret::Query(name, _),
                ..
            } = credential
            {
                set_parameter(&mut url, name, None);
            }
        }
        let mut next = Outgoing {
            url,
            ..request.clone()
        };
        if becomes_fetch {
            (next.method, next.body) = (Method::GET, Bytes::new());
            next.headers.remove(CONTENT_TYPE);
            if let Some(KeyPlace::Header(name)) = self.sending.policy.repetition.key() {
                next.headers.remove(name);
            }
        }
        Some(next)
    }

    fn authorised(&self, request: &Outgoing, tokens: &[Arc<Token>]) -> Result<Outgoing, Failure> {
        let mut request = request.clone();
        let fixed = self.credentials.iter().filter_map(|it| match it {
            RequestCredential::Fixed { encoded, .. } => Some(encoded),
            RequestCredential::Oauth(_) => None,
        });
        for encoded in fixed.chain(tokens.iter().map(|token| &token.encoded)) {
            encoded.apply(&mut request.url, &mut request.headers);
        }
        match self.sending.request_hook {
            Some(hook) => hooked(request, hook),
            None => Ok(request),
        }
    }

    /// A caller's credential is kept out of the server's secrets, or one caller could guess at
    /// another's by watching what gets redacted.
    fn hide_callers_credential(&self, reply: &mut Reply, tokens: &[Arc<Token>]) {
        let brought = self.credentials.iter().filter_map(|it| match it {
            RequestCredential::Fixed {
                secret,
                variable: None,
                ..
            } => Some(secret),
            _ => None,
        });
        let exchanged = tokens.iter().filter(|token| token.is_callers);
        for secret in brought.chain(exchanged.map(|token| &token.secret)) {
            let secrets = Secrets::default();
            remember(secret.expose(), &secrets);
            let scrubbed = |bytes: &[u8]| match secrets.scrub(str::from_utf8(bytes).ok()?) {
                Cow::Owned(text) => Some(text),
                Cow::Borrowed(_) => None,
            };
            if let Some(body) = scrubbed(&reply.body) {
                reply.body = body.into();
            }
            for value in reply.headers.values_mut() {
                if let Some(text) = scrubbed(value.as_bytes())
                    && let Ok(scrubbed) = HeaderValue::from_bytes(text.as_bytes())
                {
                    *value = scrubbed;
                }
            }
        }
    }
}

pub(super) fn location(reply: &Reply) -> Option<Url> {
    let location = str::from_utf8(reply.headers.get(LOCATION)?.as_bytes()).ok()?;
    reply.url.join(location).ok()
}

fn set_header(request: &mut Outgoing, name: &str, value: &str) -> Result<(), Failure> {
    let (Ok(header), Ok(value)) = (HeaderName::try_from(name), HeaderValue::try_from(value)) else {
        return Err(Failure::invalid_arguments(format!(
            "The header {name} would hold characters that a header cannot carry. Nothing was sent."
        )));
    };
    request.headers.insert(header, value);
    Ok(())
}

fn hooked(outgoing: Outgoing, hook: &RequestHook) -> Result<Outgoing, Failure> {
    let invalid = || Failure::rejected("The request hook was left with an invalid URL.");
    let mut request = http::Request::new(outgoing.body);
    *request.uri_mut() = outgoing.url.as_str().parse().map_err(|_| invalid())?;
    *request.method_mut() = outgoing.method;
    *request.headers_mut() = outgoing.headers;
    hook(&mut request)?;
    let (parts, body) = request.into_parts();
    let url = Url::parse(&parts.uri.to_string()).map_err(|_| invalid())?;
    Ok(Outgoing {
        method: parts.method,
        url,
        headers: parts.headers,
        body,
    })
}
