//! The routes, and what a request must pass before rmcp sees it.

use std::net::{IpAddr, SocketAddr};
use std::sync::Arc;

use http::header::{ACCESS_CONTROL_REQUEST_HEADERS, AUTHORIZATION, ORIGIN};
use http::{Method, Request, StatusCode};
use http_body_util::{BodyExt, Full};
use hyper::body::Incoming;
use indexmap::IndexSet;
use rmcp::transport::streamable_http_server::session::local::LocalSessionManager;
use rmcp::transport::{StreamableHttpServerConfig, StreamableHttpService};
use serde_json::json;
use tokio::sync::{OwnedSemaphorePermit, Semaphore};
use tokio_util::task::TaskTracker;
use url::Url;

use super::auth::{Auth, METADATA_PATH};
use super::body::{self, MAX_BODY_BYTES};
use super::connections::Connection;
use super::host_policy::{HostPolicy, share_with};
use super::sessions::{SESSION_ID, Sessions, trim_initialize};
use super::{Refusal, Response, accept, respond};
use crate::caller::Caller;
use crate::config::HttpSettings;
use crate::outcome::{Arguments, Failure};
use crate::pipeline::engine::Engine;
use crate::pipeline::{Origin, Trace};
use crate::registry::Entry;
use crate::serve::mcp::{self, Handler};

/// Each holds a connection for good, and a client can do without, so they leave room for calls.
const MAX_STREAMS: usize = 400;

pub(super) struct Router {
    engine: Arc<Engine>,
    public_url: Url,
    host_policy: HostPolicy,
    auth: Auth,
    sessions: Sessions,
    mcp: StreamableHttpService<Handler, LocalSessionManager>,
    /// The POSTs whose answers have not been sent in full.
    answering: TaskTracker,
    streams: Arc<Semaphore>,
}

impl Router {
    pub(super) fn new(engine: &Arc<Engine>, address: SocketAddr) -> Result<Self, Failure> {
        let settings = &engine.config.http;
        let public_url = public_url(settings, address)?;
        let sessions = Sessions::new();
        // The host policy checks `Host` and `Origin` for every route, and before the token.
        let config = StreamableHttpServerConfig::default()
            .disable_allowed_hosts()
            .with_json_response(true)
            .with_max_request_body_bytes(MAX_BODY_BYTES);
        let handler = Handler(Arc::clone(engine));
        Ok(Self {
            engine: Arc::clone(engine),
            host_policy: HostPolicy::new(settings, &public_url),
            auth: Auth::new(engine, address, &public_url)?,
            public_url,
            mcp: StreamableHttpService::new(
                move || Ok(handler.clone()),
                Arc::clone(&sessions.manager),
                config,
            ),
            sessions,
            answering: TaskTracker::new(),
            streams: Arc::new(Semaphore::new(MAX_STREAMS)),
        })
    }

    /// Waits for the answers that are owed, then ends the streams that would stay open for good.
    pub(super) async fn drain(&self) {
        self.answering.close();
        self.answering.wait().await;
        self.mcp.config.cancellation_token.cancel();
    }

    pub(super) async fn respond(
        &self,
        request: Request<Incoming>,
        connection: &Arc<Connection>,
        local: IpAddr,
    ) -> Response {
        // A load balancer's probe has no token, and a `Host` of its own choosing.
        if request.uri().path() == "/healthz" {
            return respond(StatusCode::OK, "text/plain", "ok\n".to_owned());
        }
        let headers = request.headers();
        if let Err(refusal) = self.host_policy.check(headers, local) {
            return refusal.into_response();
        }
        let origin = headers.get(ORIGIN).cloned();
        let asked_headers = headers.get(ACCESS_CONTROL_REQUEST_HEADERS).cloned();
        let mut response = self
            .route(request, connection)
            .await
            .unwrap_or_else(Refusal::into_response);
        if let Some(origin) = origin {
            share_with(origin, asked_headers, response.headers_mut());
        }
        response
    }

    async fn route(
        &self,
        request: Request<Incoming>,
        connection: &Arc<Connection>,
    ) -> Result<Response, Refusal> {
        let ok = |media_type, body| Ok(respond(StatusCode::OK, media_type, body));
        match (request.method(), request.uri().path(), self.auth.issuer()) {
            (&Method::OPTIONS, ..) => ok("text/plain", String::new()),
            (_, "/mcp" | "/mcp/", _) => self.serve_mcp(request, connection).await,
            (&Method::GET, "/metrics", _) => {
                if !self.auth.has_fixed_token(request.headers()) {
                    self.auth.caller(request.headers()).await?;
                }
                ok("text/plain; version=0.0.4", self.engine.metrics.render())
            }
            (&Method::GET, path, Some(issuer)) if path.starts_with(METADATA_PATH) => {
                ok("application/json", self.describe(issuer))
            }
            _ => Err(Refusal::new(
                StatusCode::NOT_FOUND,
                "MCP is served at /mcp.",
            )),
        }
    }

    async fn serve_mcp(
        &self,
        request: Request<Incoming>,
        connection: &Arc<Connection>,
    ) -> Result<Response, Refusal> {
        let (mut head, body) = request.into_parts();
        let owed = (head.method == Method::POST).then(|| self.answering.token());
        let caller = Arc::new(self.auth.caller(&head.headers).await?);
        head.headers.remove(AUTHORIZATION);
        let mut busy = connection.serve(caller.id())?;
        self.sessions.check(&head.headers, &caller)?;
        let takes_events = (head.method == Method::POST).then(|| accept::widen(&mut head.headers));
        let stream = (head.method == Method::GET).then(|| self.stream_place());
        let stream = stream.transpose()?;
        let body = trim_initialize(body::read(body, &mut busy).await?)?;
        self.check_scopes(&caller, &body).await?;

        let session = head.headers.get(SESSION_ID).cloned();
        head.extensions.insert(Arc::clone(&caller));
        let request = Request::from_parts(head, Full::new(body));
        let mut response = Box::pin(self.mcp.handle(request)).await;
        self.sessions.note(response.headers(), &caller).await;
        if let Some(takes_events) = takes_events {
            let replaced;
            (response, replaced) = accept::prefer_json(response, takes_events).await;
            if let Some((session, stream)) = session.zip(replaced) {
                self.sessions.release(&session, stream).await;
            }
        }
        Ok(response.map(|body| {
            // The closure owns the guards, so they last until the body has been sent.
            let guards = (owed, stream, busy);
            body.map_err(move |never| {
                let _guards = &guards;
                never
            })
            .boxed()
        }))
    }

    fn stream_place(&self) -> Result<OwnedSemaphorePermit, Refusal> {
        let place = Arc::clone(&self.streams).try_acquire_owned();
        place.map_err(|_| Refusal::new(StatusCode::METHOD_NOT_ALLOWED, "No stream is offered now."))
    }

    /// The engine refuses such a call too, but only a 403 makes a client ask for the scope.
    async fn check_scopes(&self, caller: &Arc<Caller>, body: &[u8]) -> Result<(), Refusal> {
        if caller.scopes.is_none() {
            return Ok(());
        }
        let message = serde_json::from_slice(body).unwrap_or_default();
        let tools = mcp::tools_behind(&self.engine, caller, &message).unwrap_or_default();
        let is_closed =
            |tool: &&Arc<Entry>| !self.engine.registry.is_open_to(caller, &tool.declaration);
        let Some(tool) = tools.iter().find(is_closed) else {
            return Ok(());
        };
        // The engine's refusal is what puts the attempt in the audit log.
        let origin = Origin::new(Arc::clone(caller), Trace::start());
        let refusal = (self.engine).call(tool.declaration.name, Arguments::new(), origin);
        let _ = Box::pin(refusal).await;
        let needed = tools.iter().flat_map(|tool| &tool.definition.policy.scopes);
        let needed: IndexSet<_> = needed.cloned().collect();
        Err(self.auth.lacking(&Vec::from_iter(needed)))
    }

    /// The protected resource's metadata, as RFC 9728 has it.
    fn describe(&self, issuer: &str) -> String {
        let mut metadata = json!({
            "resource": self.public_url.as_str(),
            "resource_name": self.engine.catalog.api.name,
            "authorization_servers": [issuer],
            "bearer_methods_supported": ["header"],
        });
        // Some clients take an empty list to mean that they should ask for an empty scope.
        if let scopes @ [_, ..] = self.auth.advertised_scopes() {
            metadata["scopes_supported"] = scopes.into();
        }
        metadata.to_string()
    }
}

/// A bare origin stands for its `/mcp`.
fn public_url(settings: &HttpSettings, address: SocketAddr) -> Result<Url, Failure> {
    let mut url = match &settings.public_url {
        Some(url) => url.clone(),
        None => Url::parse(&format!("http://{address}"))
            .map_err(|_| Failure::not_configured("This address needs --public-url."))?,
    };
    if url.path() == "/" {
        url.set_path("/mcp");
    }
    Ok(url)
}
