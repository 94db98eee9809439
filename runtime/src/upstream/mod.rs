//! Builds requests and sends them to the API.
//!
//! A call is first *prepared*, which raises every refusal that needs no reply, and later *sent*.
//! Confirmation and the ledger come in between.

mod attempt;
mod credentials;
mod encode;
mod headers;
mod oauth;
mod prepared;
mod probe;
mod retry;
mod servers;
mod timeouts;
mod transport;

use std::sync::Arc;
use std::time::Duration;

use bytes::Bytes;
use http::header::{HeaderName, USER_AGENT};
use http::{HeaderMap, HeaderValue, Method};
use serde_json::{Map, Value};
use tokio_util::sync::CancellationToken;
use url::Url;

use attempt::Sender;
use credentials::{Context, Credentials};
use encode::{Encoder, Head};
use headers::FixedHeaders;
pub(crate) use oauth::{Application, error_words};
#[cfg(feature = "http")]
pub(crate) use oauth::{Client as OauthClient, discovered};
pub(crate) use prepared::Prepared;
pub(crate) use probe::{Readiness, Sample};
use retry::RetryRules;
pub(crate) use retry::retry_after;
use servers::{Server, Servers};
use transport::Transport;

use crate::caller::Caller;
use crate::catalog::Catalog;
use crate::config::Config;
use crate::contract::{Access, Definition, KeyPlace, Policy};
use crate::outcome::{Arguments, Effect, Failure};
use crate::reply::Reply;
use crate::secrets::Secrets;

/// Sees each request last, with its credentials in place, and may change or refuse it.
pub(crate) type RequestHook =
    dyn Fn(&mut http::Request<Bytes>) -> Result<(), Failure> + Send + Sync;

/// How one prepared request is to be sent.
#[derive(Clone, Copy)]
pub(crate) struct Sending<'a> {
    pub policy: &'a Policy,
    pub access: Access,
    /// The idempotency key, the same on every attempt.
    pub key: Option<&'a str>,
    pub traceparent: &'a str,
    pub tracestate: &'a str,
    /// What the earlier requests of the same call have taken.
    pub spent: Duration,
    pub cancel: &'a CancellationToken,
    pub request_hook: Option<&'a RequestHook>,
}

/// What came of all attempts at one request.
#[derive(Debug)]
pub(crate) struct Exchange {
    /// `Ok` for a final reply of any status, unless it leaves an effectful call's outcome unknown.
    pub result: Result<Reply, Failure>,
    pub effect: Effect,
    /// The effect if the last reply, though a success by its status, turns out to be a refusal.
    pub effect_if_refused: Effect,
    pub attempts: u32,
    /// Of the last attempt.
    pub status: Option<u16>,
    /// The last reply, where `OUTCOME_UNKNOWN` took its place. It may say what went wrong.
    pub unsettled: Option<Reply>,
}

#[derive(Debug)]
pub(crate) struct Upstream {
    catalog: Arc<Catalog>,
    servers: Servers,
    credentials: Credentials,
    fixed_headers: FixedHeaders,
    user_agent: HeaderValue,
}

impl Upstream {
    pub(crate) fn new(
        catalog: Arc<Catalog>,
        config: Arc<Config>,
        secrets: Arc<Secrets>,
    ) -> Result<Self, Failure> {
        let service = &catalog.service;
        let servers = Servers::new(service, &config)?;
        for server in servers.all() {
            secrets.remember_keys_in(&server.url);
        }
        let context = Context {
            transport: Arc::new(Transport::new(Arc::clone(&config))),
            config,
            secrets,
            renewals: Default::default(),
        };
        let user_agent = format!("{} (openapi2mcp)", catalog.api.name);
        Ok(Self {
            fixed_headers: FixedHeaders::new(&context),
            credentials: Credentials::new(service, &servers, context),
            user_agent: HeaderValue::try_from(user_agent)
                .unwrap_or(HeaderValue::from_static("openapi2mcp")),
            catalog,
            servers,
        })
    }

    /// Builds the request for checked and bound arguments, without using the network.
    pub(crate) fn prepare(
        &self,
        definition: &Definition,
        arguments: &Arguments,
        caller: &Caller,
    ) -> Result<Prepared, Failure> {
        let request = &definition.request;
        let server = self.servers.of(request)?;
        let encoder = self.encoder(definition, arguments);
        let method = Method::try_from(request.method.as_str())
            .map_err(|_| Failure::not_configured("The spec gives this tool no valid method."))?;
        let mut head = encoder.head(&server.url)?;
        let defaults = request
            .default_headers
            .iter()
            .map(|(name, it)| (name.as_str(), it));
        for (name, value) in defaults.chain(request.accept.iter().map(|it| ("accept", it))) {
            if let (Ok(name), Ok(value)) = (HeaderName::try_from(name), value.try_into()) {
                head.headers.entry(name).or_insert(value);
            }
        }
        let content = encoder.content();
        let payload = content
            .as_ref()
            .map(|content| encoder.payload(content))
            .transpose()?;
        let key_in_body = matches!(definition.policy.repetition.key(), Some(KeyPlace::Body(_)));
        Ok(Prepared {
            payload,
            content: content.filter(|_| key_in_body),
            ..self.authorised(method, head, definition, &server, caller)?
        })
    }

    pub(crate) fn base_url(&self, definition: &Definition) -> Result<String, Failure> {
        Ok(self.servers.of(&definition.request)?.url.to_string())
    }

    /// A GET of a URL that a reply to this tool named.
    pub(crate) fn prepare_fetch(
        &self,
        definition: &Definition,
        url: &Url,
        caller: &Caller,
    ) -> Result<Prepared, Failure> {
        let server = self.servers.of(&definition.request)?;
        if url.origin() != server.url.origin() {
            return Err(Failure::rejected(
                "The API named a location outside its own origin, which is not followed.",
            ));
        }
        let head = Head {
            url: url.clone(),
            headers: HeaderMap::new(),
        };
        self.authorised(Method::GET, head, definition, &server, caller)
    }

    /// The request for people to read: no credentials, and no binary content.
    pub(crate) fn show(&self, definition: &Definition, arguments: &Arguments) -> Value {
        let request = &definition.request;
        let encoder = self.encoder(definition, arguments);
        let server = self.servers.of(request);
        let mut shown = Map::from_iter([("method".to_owned(), request.method.as_str().into())]);
        match server.and_then(|server| encoder.head(&server.url)) {
            Ok(Head { url, headers }) => {
                shown.insert(
                    "url".to_owned(),
                    self.context().secrets.scrub(url.as_str()).into(),
                );
                if !headers.is_empty() {
                    shown.insert("headers".to_owned(), headers::shown(&headers));
                }
            }
            // Redaction can change a value's type, and a preview must still show all that it can.
            Err(_) => {
                shown.insert("url".to_owned(), request.path.as_str().into());
                let parameters = request.parameters.iter().filter_map(|parameter| {
                    Some((&parameter.name, arguments.get(&parameter.argument)?.clone()))
                });
                shown.insert("parameters".to_owned(), parameters.collect());
            }
        }
        if let Some(content) = encoder.content() {
            shown.insert("body".to_owned(), content.shown());
        }
        shown.into()
    }

    pub(crate) async fn send(&self, prepared: &Prepared, sending: Sending<'_>) -> Exchange {
        let rules = RetryRules::new(
            &sending,
            &prepared.method,
            self.context().config.settings.timeout,
        );
        match Sender::new(&self.context().transport, prepared, sending, rules.timeouts) {
            Ok(sender) => retry::run(&rules, sending.cancel, || sender.attempt()).await,
            Err(failure) => Exchange {
                result: Err(failure),
                effect: Effect::Nothing,
                effect_if_refused: Effect::Nothing,
                attempts: 0,
                status: None,
                unsettled: None,
            },
        }
    }

    /// Adds what may explain a 401 to this tool.
    pub(crate) fn explain_refusal(
        &self,
        failure: &mut Failure,
        tool: &Definition,
        caller: &Caller,
    ) {
        let server = self.servers.of(&tool.request);
        let prepared = server.and_then(|server| self.prepare_fetch(tool, &server.url, caller));
        if let Some(hint) = prepared.ok().and_then(|it| self.hint_for_refusal(&it)) {
            failure.message = format!("{failure} {hint}");
        }
    }

    /// What may explain a 401 to this request.
    pub(crate) fn hint_for_refusal(&self, prepared: &Prepared) -> Option<String> {
        if !prepared.has_credentials() {
            let variable = self.context().config.environment.variable("HEADERS");
            return Some(format!(
                "No credential was sent. The operator must set the scheme's variable, or for one \
                 that the spec leaves out, {variable}."
            ));
        }
        let notes = &self.catalog.service.credential_notes;
        let mut variables = prepared
            .credentials
            .iter()
            .filter_map(|credential| credential.variable());
        let (variable, note) = variables.find_map(|it| notes.get_key_value(it))?;
        Some(format!("About {variable}, the spec says: {note}"))
    }

    pub(crate) fn oauth_applications(&self) -> Result<Vec<&Application>, Failure> {
        let all = self.credentials.oauth();
        all.map(|it| Ok(&*it.map_err(Failure::clone)?.application))
            .collect()
    }

    /// A client of another provider than the API's, with the operator's certificates and proxy.
    #[cfg(feature = "http")]
    pub(crate) fn oauth_client(
        &self,
        id: Option<String>,
        secret: Option<crate::secrets::Secret>,
        timeout: std::time::Duration,
    ) -> OauthClient {
        OauthClient::new(id, secret, timeout, self.context().clone())
    }

    /// Waits for token requests, whose answers may hold the only valid refresh token.
    pub(crate) async fn finish(&self) {
        let renewals = &self.context().renewals;
        renewals.close();
        renewals.wait().await;
    }

    /// Where credentials go, by the variable that sets each URL. `None` for one that the operator
    /// has to choose, since setting it would accept a lack of encryption.
    pub(crate) fn destinations(&self) -> Vec<(String, Option<Url>)> {
        let service = &self.catalog.service;
        let is_public = service.credentials.is_empty()
            && service.headers.is_empty()
            && self.context().config.settings.headers.is_none();
        let endpoints = self
            .credentials
            .oauth()
            .flatten()
            .flat_map(|it| it.endpoints());
        let servers = self.servers.all().chain(endpoints);
        let destination = |server: &Server| {
            let is_fit = is_public || server.check_fit_for_secrets().is_ok();
            (server.variable.clone(), is_fit.then(|| server.url.clone()))
        };
        servers.map(destination).collect()
    }

    fn context(&self) -> &Context {
        &self.credentials.context
    }

    fn encoder<'a>(&'a self, definition: &'a Definition, arguments: &'a Arguments) -> Encoder<'a> {
        Encoder {
            catalog: &self.catalog,
            definition,
            arguments,
        }
    }

    /// Adds what the server sets, over whatever the arguments set.
    fn authorised(
        &self,
        method: Method,
        Head { url, mut headers }: Head,
        definition: &Definition,
        server: &Server,
        caller: &Caller,
    ) -> Result<Prepared, Failure> {
        let fixed = self
            .fixed_headers
            .resolve(&self.catalog.service, self.context(), caller)?;
        let credentials = self
            .credentials
            .choose(&definition.request.security, caller)?;
        if !credentials.is_empty() || fixed.values().any(HeaderValue::is_sensitive) {
            server.check_fit_for_secrets()?;
        }
        let identity = prepared::identity(&server.url, &credentials, &fixed);
        headers
            .entry(USER_AGENT)
            .or_insert_with(|| self.user_agent.clone());
        headers::overlay(&mut headers, &fixed);
        Ok(Prepared {
            method,
            url,
            headers,
            payload: None,
            content: None,
            credentials,
            identity,
        })
    }
}

#[cfg(test)]
mod testing;
#[cfg(test)]
mod tests;
