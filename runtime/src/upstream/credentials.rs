//! Chooses the credentials for a request, and puts each in its place.

use std::collections::BTreeMap;
use std::sync::Arc;

use base64::Engine;
use base64::prelude::BASE64_STANDARD;
use http::header::{AUTHORIZATION, HeaderMap, HeaderName, HeaderValue};
use tokio_util::task::TaskTracker;
use url::Url;

use super::encode::Pair;
use super::headers::add_cookies;
use super::oauth::{Oauth, Session};
use super::servers::Servers;
use super::transport::Transport;
use crate::caller::Caller;
use crate::config::{Config, Exchange};
use crate::contract::{Credential, Place, Service};
use crate::outcome::{ErrorCode, Failure};
use crate::secrets::{Secret, Secrets};

/// One credential of a request.
#[derive(Debug, Clone)]
pub(super) enum RequestCredential {
    Fixed {
        encoded: EncodedSecret,
        secret: Secret,
        /// The scheme's variable, unless the secret is the caller's own.
        variable: Option<String>,
    },
    Oauth(Arc<Session>),
}

impl RequestCredential {
    pub(super) fn variable(&self) -> Option<&str> {
        match self {
            Self::Fixed { variable, .. } => variable.as_deref(),
            Self::Oauth(_) => None,
        }
    }

    /// Stays the same for as long as the credential speaks for the same account.
    pub(super) fn account(&self) -> &str {
        match self {
            Self::Fixed { secret, .. } => secret.expose(),
            Self::Oauth(session) => session.account(),
        }
    }
}

/// A secret as it travels.
#[derive(Debug, Clone)]
pub(super) enum EncodedSecret {
    Header(HeaderName, HeaderValue),
    Cookie(HeaderValue),
    Query(String, Secret),
}

impl EncodedSecret {
    /// The error completes a sentence that opens with where the secret came from.
    fn new(credential: &Credential, secret: &str) -> Result<Self, &'static str> {
        match credential {
            Credential::Authorization { scheme } => Self::authorization(scheme, secret),
            Credential::Oauth2(_) => Self::authorization("Bearer", secret),
            Credential::Basic if secret.contains(':') => {
                Self::authorization("Basic", &BASE64_STANDARD.encode(secret))
            }
            Credential::Basic => Err("must have the form `user:password`"),
            Credential::ApiKey { place, name } => match place {
                Place::Header => match HeaderName::try_from(name) {
                    Ok(name) => Ok(Self::Header(name, sensitive(secret)?)),
                    Err(_) => Err("cannot be sent, since the spec gives it no valid header name"),
                },
                Place::Cookie if secret.contains(';') => {
                    Err("must be one cookie's value, without `;`")
                }
                Place::Cookie => Ok(Self::Cookie(sensitive(&format!("{name}={secret}"))?)),
                Place::Query => Ok(Self::Query(name.clone(), Secret::new(secret))),
                Place::Path => Err("cannot be sent in the path"),
            },
        }
    }

    pub(super) fn authorization(scheme: &str, secret: &str) -> Result<Self, &'static str> {
        let value = format!("{scheme} {}", without_scheme(scheme, secret));
        Ok(Self::Header(AUTHORIZATION, sensitive(value.trim_start())?))
    }

    pub(super) fn apply(&self, url: &mut Url, headers: &mut HeaderMap) {
        match self {
            Self::Header(name, value) => {
                headers.insert(name, value.clone());
            }
            Self::Cookie(cookie) => add_cookies(headers, cookie),
            Self::Query(name, secret) => set_parameter(url, name, Some(secret.expose())),
        }
    }
}

/// Replaces or removes one parameter of the query, and leaves the spelling of the others alone.
pub(super) fn set_parameter(url: &mut Url, name: &str, value: Option<&str>) {
    let is_other = |spelled: &&str| {
        let mut decoded = url::form_urlencoded::parse(spelled.as_bytes());
        decoded.next().is_some_and(|(other, _)| other != name)
    };
    let new = value.map(|value| Pair::encoded(name, value).spelled());
    let others = url.query().unwrap_or_default().split('&').filter(is_other);
    let query = others.chain(new.as_deref()).collect::<Vec<_>>().join("&");
    url.set_query(Some(query.as_str()).filter(|query| !query.is_empty()));
}

/// People paste a token together with its scheme as often as without.
fn without_scheme<'a>(scheme: &str, secret: &'a str) -> &'a str {
    match secret.split_once(' ') {
        Some((first, token)) if first.eq_ignore_ascii_case(scheme) => token.trim_start(),
        _ => secret,
    }
}

fn sensitive(text: &str) -> Result<HeaderValue, &'static str> {
    let mut value = HeaderValue::try_from(text)
        .map_err(|_| "holds a line break or another character that is not plain ASCII")?;
    value.set_sensitive(true);
    Ok(value)
}

/// Remembers each form in which an API might echo a secret.
pub(super) fn remember(secret: &str, secrets: &Secrets) {
    // A space after a colon is a password's own, and ends no scheme.
    let head = secret.split_once(':').map_or(secret, |(head, _)| head);
    let spaces = [head.find(' '), head.rfind(' ')].into_iter().flatten();
    let tokens = spaces
        .filter_map(|at| secret.get(at..))
        .map(str::trim_start);
    let decoded = decoded_basic(secret);
    for form in tokens.chain([secret]).chain(decoded.as_deref()) {
        secrets.remember(form);
        if let Some((user, password)) = form.split_once(':') {
            secrets.remember(BASE64_STANDARD.encode(form).trim_end_matches('='));
            secrets.remember(if password.is_empty() { user } else { password });
        }
    }
}

/// The `user:password` in `Basic …`.
fn decoded_basic(secret: &str) -> Option<String> {
    let encoded = Some(without_scheme("Basic", secret)).filter(|&rest| rest != secret)?;
    String::from_utf8(BASE64_STANDARD.decode(encoded).ok()?).ok()
}

/// What it takes to read credentials, fetch tokens, and keep both out of sight.
#[derive(Debug, Clone)]
pub(super) struct Context {
    pub config: Arc<Config>,
    pub secrets: Arc<Secrets>,
    pub transport: Arc<Transport>,
    /// The token requests that are under way.
    pub renewals: TaskTracker,
}

#[derive(Debug)]
struct Scheme {
    credential: Credential,
    /// A wrong setting fails only the calls that need this scheme.
    oauth: Option<Result<Oauth, Failure>>,
}

#[derive(Debug)]
pub(super) struct Credentials {
    /// By variable.
    schemes: BTreeMap<String, Scheme>,
    pub context: Context,
}

impl Credentials {
    pub(super) fn new(service: &Service, servers: &Servers, context: Context) -> Self {
        let scheme = |(variable, credential): (&String, &Credential)| {
            if let Ok(Some(secret)) = context.config.environment.secret(variable) {
                remember(secret.expose(), &context.secrets);
            }
            let oauth = match credential {
                Credential::Oauth2(spec) => Some(Oauth::new(variable, spec, servers, &context)),
                _ => None,
            };
            let credential = credential.clone();
            (variable.clone(), Scheme { credential, oauth })
        };
        Self {
            schemes: service.credentials.iter().map(scheme).collect(),
            context,
        }
    }

    pub(super) fn oauth(&self) -> impl Iterator<Item = Result<&Oauth, &Failure>> {
        let schemes = self.schemes.values();
        schemes.filter_map(|scheme| scheme.oauth.as_ref().map(Result::as_ref))
    }

    /// The first of the alternatives that is complete. One that acts as the caller comes before
    /// those that act as the server.
    pub(super) fn choose(
        &self,
        alternatives: &[Vec<String>],
        caller: &Caller,
    ) -> Result<Vec<RequestCredential>, Failure> {
        let mut wanted = Vec::new();
        let as_caller = alternatives.iter().find(|it| self.exchanges(it, caller));
        let in_order = as_caller.into_iter().chain(alternatives);
        for variables in in_order.filter(|it| !it.is_empty()) {
            let own = caller.credential.as_ref();
            let own = own.and_then(|secret| Some((secret, self.callers_place(variables, caller)?)));
            let (mut credentials, mut missing) = (Vec::new(), Vec::new());
            for variable in variables {
                let credential = match own {
                    Some((secret, place)) if place == variable => {
                        Some(self.of_caller(variable, secret)?)
                    }
                    _ => self.of_server(variable, caller)?,
                };
                match credential {
                    Some(credential) => credentials.push(credential),
                    None => missing.push(self.wanted(variable)),
                }
            }
            if missing.is_empty() {
                return Ok(credentials);
            }
            let missing = missing.join(" and ");
            if !wanted.contains(&missing) {
                wanted.push(missing);
            }
        }
        if wanted.is_empty() || alternatives.iter().any(Vec::is_empty) {
            return Ok(Vec::new());
        }
        let schemes = alternatives
            .iter()
            .flatten()
            .filter_map(|it| self.schemes.get(it));
        let mut logins = schemes.filter_map(|it| it.oauth.as_ref()?.as_ref().ok()?.login_advice());
        Err(Failure::not_configured(format!(
            "A credential is missing. The server's operator must set {}.{}",
            wanted.join(", or "),
            logins.next().map(|it| format!(" {it}")).unwrap_or_default(),
        )))
    }

    fn exchanges(&self, variables: &[String], caller: &Caller) -> bool {
        let config = &self.context.config;
        let exchanges = |variable: &String| match self.schemes.get(variable).map(|it| &it.oauth) {
            Some(Some(Ok(oauth))) => oauth.application.settings.exchange != Exchange::Off,
            // A wrong setting must fail the call, not leave it to the server's account.
            Some(Some(Err(_))) => {
                let setting = config.oauth_variable(variable, "EXCHANGE");
                !matches!(config.environment.read(&setting, ""), Ok(Exchange::Off))
            }
            _ => false,
        };
        caller.token.is_some() && caller.credential.is_none() && variables.iter().any(exchanges)
    }

    /// Of credentials that go together, a caller's own stands in for the one that speaks for a
    /// user, since an API key beside it usually speaks for the application.
    fn callers_place<'a>(&self, variables: &'a [String], caller: &Caller) -> Option<&'a String> {
        variables.iter().min_by_key(|&variable| {
            let credential = self.schemes.get(variable).map(|scheme| &scheme.credential);
            let is_key = matches!(credential, Some(Credential::ApiKey { .. }));
            (
                is_key,
                matches!(self.of_server(variable, caller), Ok(Some(_))),
            )
        })
    }

    fn of_caller(&self, variable: &str, secret: &Secret) -> Result<RequestCredential, Failure> {
        let credential = &self.scheme(variable)?.credential;
        let encoded = EncodedSecret::new(credential, secret.expose()).map_err(|complaint| {
            let message = format!("The caller's API credential {complaint}.");
            Failure::new(ErrorCode::Unauthorized, message)
        })?;
        Ok(RequestCredential::Fixed {
            encoded,
            secret: secret.clone(),
            variable: None,
        })
    }

    /// A file is read for each call, so that a secret can be replaced while the server runs.
    fn of_server(
        &self,
        variable: &str,
        caller: &Caller,
    ) -> Result<Option<RequestCredential>, Failure> {
        let scheme = self.scheme(variable)?;
        if let Some(oauth) = &scheme.oauth
            && let Some(session) = oauth.as_ref().map_err(Failure::clone)?.session(caller)?
        {
            return Ok(Some(RequestCredential::Oauth(session)));
        }
        let environment = &self.context.config.environment;
        let Some(secret) = environment.secret(variable)? else {
            return Ok(None);
        };
        if environment.get(variable).is_none() {
            remember(secret.expose(), &self.context.secrets);
        }
        let encoded =
            EncodedSecret::new(&scheme.credential, secret.expose()).map_err(|complaint| {
                Failure::not_configured(format!("{} {complaint}.", environment.given_as(variable)))
            })?;
        Ok(Some(RequestCredential::Fixed {
            encoded,
            secret,
            variable: Some(variable.to_owned()),
        }))
    }

    fn scheme(&self, variable: &str) -> Result<&Scheme, Failure> {
        self.schemes.get(variable).ok_or_else(|| {
            Failure::not_configured(format!("The server has no security scheme for {variable}."))
        })
    }

    fn wanted(&self, variable: &str) -> String {
        match self.schemes.get(variable).map(|scheme| &scheme.credential) {
            Some(Credential::Oauth2(_)) => {
                format!("{variable} (or {variable}_CLIENT_ID with {variable}_CLIENT_SECRET)")
            }
            _ => variable.to_owned(),
        }
    }
}
