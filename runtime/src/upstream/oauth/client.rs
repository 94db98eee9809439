//! Requests to an authorization server, as one OAuth client.

use std::sync::atomic::{AtomicBool, Ordering};
use std::time::Duration;

use base64::Engine;
use base64::prelude::BASE64_STANDARD;
use http::header::{ACCEPT, CONTENT_TYPE, HeaderMap, HeaderValue, USER_AGENT};
use http::{Method, StatusCode};
use serde_json::Value;
use url::Url;

use crate::contract::{DEFAULT_CONNECT_TIMEOUT, REDACTED};
use crate::outcome::{ErrorCode, Failure};
use crate::secrets::Secret;
use crate::upstream::credentials::{Context, EncodedSecret};
use crate::upstream::encode::{Pair, joined};
use crate::upstream::timeouts::Timeouts;
use crate::upstream::transport::Outgoing;
use crate::vocabulary::template::text;
use crate::wording::{start_of, status_line};

const MAX_REASON_LEN: usize = 200;

/// The fields of a form that an error must not echo.
const SECRET_FIELDS: [&str; 4] = ["assertion", "refresh_token", "subject_token", "token"];

/// Errors that show that the client itself was accepted.
const GRANT_ERRORS: [&str; 6] = [
    "access_denied",
    "authorization_pending",
    "expired_token",
    "invalid_grant",
    "invalid_scope",
    "slow_down",
];

pub(crate) type Form<'a> = [(&'a str, &'a str)];

#[derive(Debug)]
pub(crate) struct Client {
    pub(super) id: Option<String>,
    pub(super) secret: Option<Secret>,
    timeout: Duration,
    /// The server has shown that it wants the secret in the form, not in a header.
    prefers_form: AtomicBool,
    pub(super) context: Context,
}

#[derive(Debug)]
pub(crate) struct Answer {
    status: StatusCode,
    /// Null unless it is JSON.
    pub body: Value,
    /// The status and the server's words, without secrets.
    pub reason: String,
}

impl Answer {
    pub(super) fn text(&self, member: &str) -> Option<&str> {
        self.body[member].as_str().filter(|text| !text.is_empty())
    }

    /// Some servers give a time as a string, and some give zero for none.
    pub(super) fn seconds(&self, member: &str) -> Option<Duration> {
        let seconds = text(self.body.get(member)?).parse().ok()?;
        let time = Duration::try_from_secs_f64(seconds).ok();
        time.filter(|time| !time.is_zero())
    }

    /// GitHub and Slack report errors with a 200.
    pub(crate) fn is_success(&self) -> bool {
        self.status.is_success() && self.text("error").is_none()
    }

    pub(super) fn is_transient(&self) -> bool {
        self.status.is_server_error() || self.status == StatusCode::TOO_MANY_REQUESTS
    }

    fn may_refuse_client(&self) -> bool {
        let is_about_grant = self
            .text("error")
            .is_some_and(|it| GRANT_ERRORS.contains(&it));
        !self.is_success() && !self.is_transient() && !is_about_grant
    }
}

impl Client {
    pub(in crate::upstream) fn new(
        id: Option<String>,
        secret: Option<Secret>,
        timeout: Duration,
        context: Context,
    ) -> Self {
        if let Some(secret) = &secret {
            context.secrets.remember(secret.expose());
        }
        Self {
            id,
            secret,
            timeout,
            prefers_form: AtomicBool::new(false),
            context,
        }
    }

    /// The standard allows two places for a client's secret, and servers insist on either.
    pub(crate) async fn post(&self, url: &Url, form: &Form<'_>) -> Result<Answer, Failure> {
        let in_form = self.secret.is_none() || self.prefers_form.load(Ordering::Relaxed);
        let first = self.send(self.request(url, form, in_form), form).await?;
        if in_form || !first.may_refuse_client() {
            return Ok(first);
        }
        let second = self.send(self.request(url, form, true), form).await?;
        let is_accepted = !second.may_refuse_client() && !second.is_transient();
        self.prefers_form.store(is_accepted, Ordering::Relaxed);
        // A server that insists on the header has named the real cause in its first answer.
        Ok(match (first.text("error"), second.text("error")) {
            (Some(_), Some("invalid_client")) => first,
            _ => second,
        })
    }

    /// A public JSON document.
    pub(crate) async fn get(&self, url: &Url) -> Result<Value, Failure> {
        let answer = self.send(outgoing(Method::GET, url), &[]).await?;
        if answer.is_success() && answer.body.is_object() {
            return Ok(answer.body);
        }
        let message = format!("{url} gave no JSON object ({}).", answer.reason);
        Err(Failure::new(ErrorCode::UpstreamError, message))
    }

    /// An issuer's metadata, by OpenID Connect or RFC 8414. `issuer` may be the metadata's own URL.
    pub(crate) async fn discover(&self, issuer: &Url) -> Result<Value, Failure> {
        let path = issuer.path().trim_end_matches('/');
        let at = |path: String| {
            let mut url = issuer.clone();
            url.set_path(&path);
            url
        };
        if path.contains("/.well-known/") {
            return self.get(issuer).await;
        }
        let openid = at(format!("{path}/.well-known/openid-configuration"));
        let oauth = at(format!("/.well-known/oauth-authorization-server{path}"));
        match self.get(&openid).await {
            Err(first) => self.get(&oauth).await.map_err(|_| first),
            found => found,
        }
    }

    fn request(&self, url: &Url, form: &Form<'_>, in_form: bool) -> Outgoing {
        let mut request = outgoing(Method::POST, url);
        let media_type = HeaderValue::from_static("application/x-www-form-urlencoded");
        request.headers.insert(CONTENT_TYPE, media_type);
        let given = form.iter().filter(|(_, value)| !value.is_empty());
        let mut fields: Vec<_> = given.map(|(name, it)| Pair::encoded(name, it)).collect();
        let id = self.id.as_ref().map(|id| Pair::encoded("client_id", id));
        let secret = self.secret.as_ref();
        match (
            id,
            secret.map(|it| Pair::encoded("client_secret", it.expose())),
        ) {
            (Some(id), Some(secret)) if !in_form => {
                let both = BASE64_STANDARD.encode(format!("{}:{}", id.value, secret.value));
                self.context.secrets.remember(&both);
                if let Ok(encoded) = EncodedSecret::authorization("Basic", &both) {
                    encoded.apply(&mut request.url, &mut request.headers);
                }
            }
            (id, secret) => fields.extend(id.into_iter().chain(secret)),
        }
        request.body = joined(&fields, "&").into();
        request
    }

    async fn send(&self, request: Outgoing, form: &Form<'_>) -> Result<Answer, Failure> {
        let timeouts = Timeouts::new(DEFAULT_CONNECT_TIMEOUT, self.timeout);
        let transport = &self.context.transport;
        let reply = transport.send(request, timeouts, timeouts.deadline()).await;
        let reply = reply.map_err(|fault| fault.failure)?;
        let body: Value = serde_json::from_slice(&reply.body).unwrap_or_default();
        let mut words = error_words(|name| body[name].as_str());
        for (name, value) in form {
            if SECRET_FIELDS.contains(name) && !value.is_empty() {
                words = words.replace(value, REDACTED);
            }
        }
        let words = self.context.secrets.scrub(&words);
        let words = start_of(&words, MAX_REASON_LEN);
        Ok(Answer {
            status: reply.status,
            reason: format!("{}{words}", status_line(reply.status)),
            body,
        })
    }
}

/// A provider's error and its description on one line, each after a colon.
pub(crate) fn error_words<'a>(field: impl Fn(&str) -> Option<&'a str>) -> String {
    let words = ["error", "error_description"].into_iter().filter_map(field);
    let words: String = words.flat_map(|it| [": ", it]).collect();
    words.replace(char::is_control, " ")
}

fn outgoing(method: Method, url: &Url) -> Outgoing {
    Outgoing {
        method,
        url: url.clone(),
        headers: HeaderMap::from_iter([
            (ACCEPT, HeaderValue::from_static("application/json")),
            (USER_AGENT, HeaderValue::from_static("openapi2mcp")),
        ]),
        body: Default::default(),
    }
}
