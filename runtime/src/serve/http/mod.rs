//! Serving a team over Streamable HTTP.

mod accept;
mod auth;
mod body;
mod claims;
mod connections;
mod host_policy;
mod introspection;
mod issuer;
mod jwt;
mod listener;
mod ring_provider;
mod router;
mod sessions;
mod token;
mod workers;

use std::convert::Infallible;
use std::sync::Arc;

use bytes::Bytes;
use http::header::CONTENT_TYPE;
use http::{HeaderValue, StatusCode};
use http_body_util::combinators::BoxBody;
use http_body_util::{BodyExt, Full};
use serde_json::json;
use tokio::net::TcpListener;

pub(crate) use issuer::check_issuer;
use router::Router;

use crate::outcome::Failure;
use crate::pipeline::engine::Engine;
use crate::serve::stderr::tell;

type Response = http::Response<BoxBody<Bytes, Infallible>>;

pub(crate) async fn serve(engine: &Arc<Engine>, address: &str) -> Result<(), Failure> {
    let unusable = |cause| {
        Failure::not_configured(format!(
            "The server cannot listen on {address:?}: {cause}. An address looks like \
             127.0.0.1:8080."
        ))
    };
    let listener = TcpListener::bind(address).await.map_err(unusable)?;
    let address = listener.local_addr().map_err(unusable)?;
    let router = Arc::new(Router::new(engine, address)?);
    let workers = workers::start()
        .map_err(|cause| Failure::not_configured(format!("The server cannot start: {cause}.")))?;
    tell(&format!("Listening on http://{address}/mcp"));
    let idle_timeout = engine.config.http.idle_timeout;
    listener::serve(listener, router, &workers, idle_timeout, &engine.closing).await;
    Ok(())
}

fn respond(status: StatusCode, media_type: &'static str, body: String) -> Response {
    let mut response = Response::new(Full::from(body).boxed());
    *response.status_mut() = status;
    let media_type = HeaderValue::from_static(media_type);
    response.headers_mut().insert(CONTENT_TYPE, media_type);
    response
}

/// A request that does not get through.
#[derive(Debug)]
struct Refusal {
    status: StatusCode,
    message: &'static str,
    /// The value of `WWW-Authenticate`.
    challenge: Option<String>,
}

impl Refusal {
    fn new(status: StatusCode, message: &'static str) -> Self {
        Self {
            status,
            message,
            challenge: None,
        }
    }

    fn into_response(self) -> Response {
        let body =
            json!({"error": self.status.canonical_reason(), "error_description": self.message});
        let mut response = respond(self.status, "application/json", body.to_string());
        if let Some(challenge) = self.challenge.and_then(|text| text.try_into().ok()) {
            response
                .headers_mut()
                .insert(http::header::WWW_AUTHENTICATE, challenge);
        }
        response
    }
}
