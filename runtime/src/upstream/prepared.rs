//! A request that is ready to be sent.

use base64::Engine;
use base64::prelude::BASE64_URL_SAFE_NO_PAD;
use http::header::ACCEPT;
use http::{HeaderMap, HeaderValue, Method};
use ring::digest::{Context, SHA256};
use url::Url;

use super::credentials::RequestCredential;
use super::encode::{Content, Payload};

#[derive(Debug, Clone)]
pub(crate) struct Prepared {
    pub(super) method: Method,
    /// Without credentials.
    pub(super) url: Url,
    pub(super) headers: HeaderMap,
    pub(super) payload: Option<Payload>,
    /// Kept only for a body that has yet to take the idempotency key.
    pub(super) content: Option<Content>,
    pub(super) credentials: Vec<RequestCredential>,
    pub(super) identity: String,
}

impl Prepared {
    pub(crate) fn with_query(mut self, pairs: &[(String, String)]) -> Self {
        if !pairs.is_empty() {
            self.url.query_pairs_mut().extend_pairs(pairs);
        }
        self
    }

    /// The method and the URL, without the query.
    pub(crate) fn route(&self) -> String {
        format!("{} {}", self.method, &self.url[..url::Position::AfterPath])
    }

    pub(crate) fn accepts_pages(&self) -> bool {
        let accepted = self.headers.get(ACCEPT).and_then(|it| it.to_str().ok());
        accepted.is_some_and(|types| types.contains("text/"))
    }

    pub(crate) fn has_credentials(&self) -> bool {
        !self.credentials.is_empty() || self.headers.values().any(HeaderValue::is_sensitive)
    }

    pub(crate) fn without_credentials(&self) -> Self {
        let headers = self.headers.iter().filter(|(_, it)| !it.is_sensitive());
        Self {
            headers: headers
                .map(|(name, it)| (name.clone(), it.clone()))
                .collect(),
            credentials: Vec::new(),
            ..self.clone()
        }
    }

    /// Tells apart the APIs, and the accounts there, that the same arguments could reach.
    pub(crate) fn identity(&self) -> &str {
        &self.identity
    }
}

/// Fixed headers count, since they often name a tenant.
pub(super) fn identity(
    base: &Url,
    credentials: &[RequestCredential],
    fixed_headers: &HeaderMap,
) -> String {
    let accounts = credentials.iter().map(|it| it.account().as_bytes());
    let headers = fixed_headers.values().map(HeaderValue::as_bytes);
    let mut digest = Context::new(&SHA256);
    for part in accounts.chain(headers) {
        digest.update(part);
        digest.update(b"\n");
    }
    let base = base.as_str().trim_end_matches('/');
    format!("{base} {}", BASE64_URL_SAFE_NO_PAD.encode(digest.finish()))
}
