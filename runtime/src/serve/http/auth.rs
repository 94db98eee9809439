//! Who a request is from. The server holds the API's credentials, so it is closed by default.

use std::collections::BTreeSet;
use std::net::SocketAddr;
use std::sync::{Arc, OnceLock};

use http::header::AUTHORIZATION;
use http::{HeaderMap, StatusCode};
use ring::digest::{Digest, SHA256, digest};
use url::Url;

use super::Refusal;
use super::issuer::{Issuer, Rejection};
use super::token::own_token;
use crate::caller::Caller;
use crate::config::Exchange;
use crate::contract::Access;
use crate::outcome::Failure;
use crate::pipeline::engine::Engine;
use crate::secrets::Secret;

pub(super) const METADATA_PATH: &str = "/.well-known/oauth-protected-resource";
const MIN_TOKEN_LEN: usize = 16;

#[derive(Debug)]
pub(super) struct Auth {
    scheme: Scheme,
    /// The digest of the fixed token. Beside an issuer, it opens only the metrics.
    token: Option<Digest>,
    metadata_url: String,
    engine: Arc<Engine>,
    advertised_scopes: OnceLock<Vec<String>>,
}

#[derive(Debug)]
enum Scheme {
    Open,
    Token,
    Oauth(Arc<Issuer>),
}

impl Scheme {
    fn configured(
        engine: &Arc<Engine>,
        address: SocketAddr,
        public_url: &Url,
    ) -> Result<Self, Failure> {
        let settings = &engine.config.http;
        let refused = |message| Err(Failure::not_configured(message));
        let applications = engine.upstream.oauth_applications().unwrap_or_default();
        let needs_issuer = settings.oauth_jwks_url.is_some()
            || settings.oauth_audience.is_some()
            || settings.introspection_client_id.is_some()
            || settings.introspection_url.is_some()
            || applications
                .iter()
                .any(|it| it.settings.exchange != Exchange::Off);
        let issuer = Issuer::configured(engine, public_url.as_str());
        match (settings.no_auth, issuer) {
            (_, None) if needs_issuer => {
                refused("OAuth and token exchange need --oauth-issuer too.")
            }
            (true, _) if !address.ip().is_loopback() => {
                refused("--no-auth is accepted only on a loopback address.")
            }
            (true, None) if settings.http_token.is_none() => Ok(Self::Open),
            (true, _) => refused("--no-auth contradicts the token or the issuer that is set."),
            (false, Some(issuer)) => Ok(Self::Oauth(Arc::new(issuer))),
            (false, None) => Ok(Self::Token),
        }
    }
}

impl Auth {
    pub(super) fn new(
        engine: &Arc<Engine>,
        address: SocketAddr,
        public_url: &Url,
    ) -> Result<Self, Failure> {
        let variable = engine.config.environment.setting_given_as("HTTP_TOKEN");
        let mut token = engine.config.http.http_token.clone();
        let scheme = Scheme::configured(engine, address, public_url)?;
        if matches!(scheme, Scheme::Token) && token.is_none() {
            token = Some(own_token(engine)?);
        }
        if let Some(token) = &token {
            if token.expose().len() < MIN_TOKEN_LEN {
                return Err(Failure::not_configured(format!(
                    "{variable} must have at least {MIN_TOKEN_LEN} characters."
                )));
            }
            engine.secrets.remember(token.expose());
        }
        let origin = public_url.origin().ascii_serialization();
        Ok(Self {
            scheme,
            token: token.map(|token| digest(&SHA256, token.expose().as_bytes())),
            metadata_url: format!(
                "{origin}{METADATA_PATH}{}",
                public_url.path().trim_end_matches('/')
            ),
            engine: Arc::clone(engine),
            advertised_scopes: OnceLock::new(),
        })
    }

    pub(super) fn issuer(&self) -> Option<&str> {
        match &self.scheme {
            Scheme::Oauth(issuer) => Some(&issuer.name),
            Scheme::Open | Scheme::Token => None,
        }
    }

    /// Digests are compared, so the time taken tells nothing of the token.
    pub(super) fn has_fixed_token(&self, headers: &HeaderMap) -> bool {
        let shown = bearer(headers).map(|token| digest(&SHA256, token.as_bytes()));
        shown
            .zip(self.token)
            .is_some_and(|(shown, ours)| shown.as_ref() == ours.as_ref())
    }

    pub(super) async fn caller(&self, headers: &HeaderMap) -> Result<Caller, Refusal> {
        let invalid =
            || self.unauthorized("The token is not valid here.", r#"error="invalid_token""#);
        let mut caller = match (&self.scheme, bearer(headers)) {
            (Scheme::Open, _) => Caller::local(),
            (_, None) => return Err(self.unauthorized("Send a bearer token.", r#"realm="mcp""#)),
            (Scheme::Token, _) if self.has_fixed_token(headers) => Caller::named("token"),
            (Scheme::Token, _) => return Err(invalid()),
            (Scheme::Oauth(issuer), Some(token)) => match issuer.caller(token).await {
                Ok(caller) => caller,
                Err(Rejection::Invalid) => return Err(invalid()),
                Err(Rejection::Unavailable) => {
                    let message = "The token's issuer cannot be reached.";
                    return Err(Refusal::new(StatusCode::SERVICE_UNAVAILABLE, message));
                }
            },
        };
        caller.credential = self.own_credential(headers)?;
        Ok(caller)
    }

    fn own_credential(&self, headers: &HeaderMap) -> Result<Option<Secret>, Refusal> {
        let name = self
            .engine
            .catalog
            .service
            .caller_credential_header
            .as_ref();
        let Some(value) = name.and_then(|name| headers.get(name)) else {
            return Ok(None);
        };
        let is_ours = |value: &&str| bearer(headers).is_some_and(|token| value.contains(token));
        // A bad value is refused: ignoring it would make the call with the server's credential.
        let value = value
            .to_str()
            .ok()
            .map(str::trim)
            .filter(|value| !value.is_empty() && !is_ours(value));
        let message = "The API credential must be text, and not the token for this server.";
        let value = value.ok_or_else(|| Refusal::new(StatusCode::BAD_REQUEST, message))?;
        Ok(Some(Secret::new(value)))
    }

    /// What a client should ask for at first: the operator's choice, or else what all but the
    /// dangerous tools need, or else what those need.
    pub(super) fn advertised_scopes(&self) -> &[String] {
        self.advertised_scopes.get_or_init(|| {
            if let Some(scopes) = &self.engine.config.http.advertised_scopes {
                return scopes.0.clone();
            }
            let registry = &self.engine.registry;
            let needed = |by_dangerous| {
                let tools = registry.switched_on().map(|(_, tool)| tool);
                let tools = tools.filter(|tool| (tool.access == Access::Danger) == by_dangerous);
                let tools = tools.filter_map(|tool| registry.entry(tool.name).ok());
                BTreeSet::from_iter(tools.flat_map(|it| it.definition.policy.scopes.clone()))
            };
            let scopes = Some(needed(false)).filter(|scopes| !scopes.is_empty());
            Vec::from_iter(scopes.unwrap_or_else(|| needed(true)))
        })
    }

    pub(super) fn lacking(&self, scopes: &[String]) -> Refusal {
        let message = "The token lacks a scope that this needs.";
        self.challenge(
            StatusCode::FORBIDDEN,
            message,
            r#"error="insufficient_scope""#,
            scopes,
        )
    }

    fn unauthorized(&self, message: &'static str, cause: &str) -> Refusal {
        let scopes = self.issuer().map(|_| self.advertised_scopes());
        self.challenge(
            StatusCode::UNAUTHORIZED,
            message,
            cause,
            scopes.unwrap_or_default(),
        )
    }

    fn challenge(
        &self,
        status: StatusCode,
        message: &'static str,
        cause: &str,
        scopes: &[String],
    ) -> Refusal {
        let parameters = match scopes.join(" ").replace(['"', '\\'], "") {
            scopes if scopes.is_empty() => cause.to_owned(),
            scopes => format!(r#"{cause}, scope="{scopes}""#),
        };
        let challenge = match self.issuer() {
            Some(_) => format!(
                r#"Bearer {parameters}, resource_metadata="{}""#,
                self.metadata_url
            ),
            None => format!("Bearer {parameters}"),
        };
        Refusal {
            status,
            message,
            challenge: Some(challenge),
        }
    }
}

fn bearer(headers: &HeaderMap) -> Option<&str> {
    let (scheme, token) = headers.get(AUTHORIZATION)?.to_str().ok()?.split_once(' ')?;
    Some(token.trim()).filter(|token| scheme.eq_ignore_ascii_case("bearer") && !token.is_empty())
}
