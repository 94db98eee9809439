//! OAuth 2 and OpenID Connect: which account a call acts as, and how it gets that account's token.
//!
//! Every grant is one form posted by [`Client`]. The `oauth2` crate has no token exchange, and
//! refuses answers that large providers give, such as an error with status 200.

mod client;
mod grant;
mod login;
mod provider;
mod session;
mod token_file;

use std::collections::HashMap;
use std::fmt;
use std::sync::Arc;

use parking_lot::Mutex;
use serde_json::{Value, json};
use url::Url;

pub(crate) use client::{Client, error_words};
use grant::Grant;
use provider::Provider;
#[cfg(feature = "http")]
pub(crate) use provider::discovered;
pub(super) use session::{Session, Token};

use super::credentials::Context;
use super::servers::{Server, Servers};
use crate::caller::Caller;
use crate::config::{Config, Exchange, OauthSettings, Settings};
use crate::contract::{self, DEFAULT_TIMEOUT};
use crate::outcome::Failure;

/// Beyond this many callers' tokens, all are forgotten and exchanged anew.
const MAX_SESSIONS: usize = 2048;

/// This server as a client of one scheme's provider.
#[derive(Debug)]
pub(crate) struct Application {
    /// The scheme's variable.
    pub variable: String,
    pub settings: OauthSettings,
    client: Client,
    provider: Provider,
    /// The operator's, or else the least that the tools in use need.
    scopes: Vec<String>,
    base_url: Option<Url>,
}

impl Application {
    fn config(&self) -> &Config {
        &self.client.context.config
    }

    /// A stored login is one person's.
    fn may_use_login(&self) -> bool {
        #[cfg(feature = "http")]
        return self.config().settings.http.is_none() || self.config().http.share_login;
        #[cfg(not(feature = "http"))]
        return true;
    }

    fn how_to_sign_in(&self) -> String {
        let (variable, command) = (&self.variable, &self.config().command);
        let client = match self.client.id {
            Some(_) => String::new(),
            None => format!(", and with {variable}_CLIENT_ID set"),
        };
        let sharing = match self.may_use_login() {
            true => "",
            false => " Over HTTP, a login serves callers only with --share-login.",
        };
        format!(
            "To act as a user, run `{command} login` with this server's settings{client}.{sharing}"
        )
    }
}

/// The accounts that one scheme can act as.
pub(super) struct Oauth {
    pub application: Arc<Application>,
    /// With the operator's refresh token, or as the client itself.
    configured: Option<Arc<Session>>,
    /// By a login's id, or by the caller's token that is exchanged.
    sessions: Mutex<HashMap<String, Arc<Session>>>,
}

impl Oauth {
    pub(super) fn new(
        variable: &str,
        spec: &contract::Oauth,
        servers: &Servers,
        context: &Context,
    ) -> Result<Self, Failure> {
        let config = &context.config;
        let settings = config.oauth(variable)?;
        if let Some(token) = &settings.refresh_token {
            context.secrets.remember(token.expose());
        }
        let (id, secret) = (settings.client_id.clone(), settings.client_secret.clone());
        let application = Arc::new(Application {
            variable: variable.to_owned(),
            client: Client::new(id, secret, DEFAULT_TIMEOUT, context.clone()),
            provider: Provider::new(variable, spec, &settings, config, servers),
            scopes: match &settings.scopes {
                Some(scopes) => scopes.0.clone(),
                None => scopes_in_use(spec, &config.settings),
            },
            base_url: servers.base().ok().map(|server| server.url),
            settings,
        });
        Ok(Self {
            configured: configured(&application)?,
            application,
            sessions: Mutex::default(),
        })
    }

    /// `None` if no token can be fetched for this caller.
    pub(super) fn session(&self, caller: &Caller) -> Result<Option<Arc<Session>>, Failure> {
        let application = &self.application;
        let exchanges = application.settings.exchange != Exchange::Off;
        if let Some(token) = caller.token.as_ref().filter(|_| exchanges) {
            let account = json!([application.provider.identity()?.as_str(), caller.id()]);
            let grant = || Grant::Exchange(token.clone());
            return Ok(Some(self.cached(token.expose(), grant, &account)));
        }
        // The file is read for each call, so that `login` and `logout` reach a running server.
        if application.takes_login()
            && application.may_use_login()
            && application.overriding_variable().is_none()
            && let Some(login) = application.stored_login()?
        {
            let grant = || Grant::Login(login.id.clone());
            return Ok(Some(self.cached(&login.id, grant, &json!(login.id))));
        }
        if exchanges {
            return Err(Failure::forbidden(
                "This server acts for its callers, so it needs one with a token of its issuer.",
            ));
        }
        Ok(self.configured.clone())
    }

    /// What to tell someone who lacks a token, if they could sign in.
    pub(super) fn login_advice(&self) -> Option<String> {
        let application = &self.application;
        application
            .provider
            .has_login
            .then(|| application.how_to_sign_in())
    }

    pub(super) fn endpoints(&self) -> impl Iterator<Item = &Server> {
        self.application.provider.stated()
    }

    fn cached(&self, key: &str, grant: impl FnOnce() -> Grant, account: &Value) -> Arc<Session> {
        let mut sessions = self.sessions.lock();
        if let Some(session) = sessions.get(key) {
            return Arc::clone(session);
        }
        if sessions.len() >= MAX_SESSIONS {
            sessions.clear();
        }
        let session = Session::new(&self.application, grant(), account, None);
        sessions.insert(key.to_owned(), Arc::clone(&session));
        session
    }
}

impl Application {
    /// The variable with a token that the operator gave, which wins over a login.
    pub(crate) fn overriding_variable(&self) -> Option<String> {
        let (config, variable) = (self.config(), &self.variable);
        let tokens = [variable, &config.oauth_variable(variable, "REFRESH_TOKEN")];
        let set = tokens.into_iter().find(|it| config.environment.is_set(it));
        set.map(|it| config.environment.given_as(it))
    }
}

impl fmt::Debug for Oauth {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.debug_struct("Oauth").finish_non_exhaustive()
    }
}

fn configured(application: &Arc<Application>) -> Result<Option<Arc<Session>>, Failure> {
    let Application {
        variable, settings, ..
    } = &**application;
    let grant = match (
        &settings.refresh_token,
        &settings.client_id,
        &settings.client_secret,
    ) {
        (Some(_), ..) => Grant::RefreshToken(Mutex::default()),
        (None, Some(_), Some(_)) => Grant::ClientCredentials,
        _ => return Ok(None),
    };
    let environment = &application.config().environment;
    // A file stands for its user, since the token in it may be replaced.
    let user = ["REFRESH_TOKEN", "REFRESH_TOKEN_FILE"]
        .map(|suffix| environment.get(&format!("{variable}_{suffix}")));
    let account = json!([
        application.provider.identity()?.as_str(),
        settings.client_id,
        user
    ]);
    let given = environment.secret(variable)?;
    Ok(Some(Session::new(application, grant, &account, given)))
}

fn scopes_in_use(spec: &contract::Oauth, settings: &Settings) -> Vec<String> {
    let groups = spec.scopes_by_group.iter();
    let groups =
        groups.filter(|(name, _)| settings.groups.is_empty() || settings.groups.contains(name));
    let is_needed = |scope: &&String| {
        let mut groups = groups.clone();
        spec.scopes_by_group.is_empty()
            || groups.any(|(_, needs)| {
                needs.read.contains(*scope) || (!settings.read_only && needs.write.contains(*scope))
            })
    };
    spec.scopes.iter().filter(is_needed).cloned().collect()
}
