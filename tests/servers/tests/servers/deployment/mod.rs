//! One server for many callers, over HTTP.

mod callers;
mod exchange;
mod issuer;
mod replicas;
mod tokens;
mod transport;

use serde_json::json;

use crate::support::{HANDSHAKE, HttpServer, http_client};

/// Sends an `initialize` with these further headers.
async fn knock(server: &HttpServer, headers: &[(&str, &str)]) -> reqwest::Response {
    let info = json!({"name": "tests", "version": "1"});
    let params = json!({"protocolVersion": HANDSHAKE, "capabilities": {}, "clientInfo": info});
    let body = json!({"jsonrpc": "2.0", "id": 1, "method": "initialize", "params": params});
    let request = (http_client().post(format!("{}/mcp", server.origin)))
        .header("content-type", "application/json");
    let request = headers.iter().fold(request, |request, (name, value)| {
        request.header(*name, *value)
    });
    request.body(body.to_string()).send().await.unwrap()
}

async fn status_for(server: &HttpServer, token: &str) -> u16 {
    let response = knock(server, &[("authorization", &format!("Bearer {token}"))]).await;
    response.status().as_u16()
}

async fn get(server: &HttpServer, path: &str, token: &str) -> reqwest::Response {
    let request = http_client().get(format!("{}{path}", server.origin));
    request.bearer_auth(token).send().await.unwrap()
}
