//! The HTTP transport: both generations, its limits, and shutting down.

use std::time::Duration;

use serde_json::json;
use tokio::io::{AsyncReadExt, AsyncWriteExt};
use tokio::net::TcpStream;

use super::knock;
use crate::support::{HANDSHAKE, Hello, HttpServer, PATIENCE, Reply, STATELESS, Site, YES, until};

async fn open_server(site: &Site) -> HttpServer {
    site.server().set("NO_AUTH", "true").http().await
}

/// Sends these bytes and no more, and reads until the server hangs up.
async fn answer_to(server: &HttpServer, bytes: &str) -> String {
    let mut stream = TcpStream::connect(server.origin.trim_start_matches("http://"))
        .await
        .unwrap();
    stream.write_all(bytes.as_bytes()).await.unwrap();
    let mut answer = String::new();
    tokio::time::timeout(PATIENCE, stream.read_to_string(&mut answer))
        .await
        .unwrap()
        .unwrap();
    answer
}

#[tokio::test]
async fn both_generations_call_and_confirm() {
    let site = Site::helpdesk().await;
    let server = open_server(&site).await;
    for (id, version) in [(1, HANDSHAKE), (2, STATELESS)] {
        let client = server.client(Hello::speaking(version).answering(YES)).await;
        client.call("ticket_delete", json!({"id": id})).await.data();
        assert_eq!(client.questions().len(), 1);
    }
    assert_eq!(
        site.api.writes(),
        ["DELETE /tickets/1", "DELETE /tickets/2"]
    );
}

#[tokio::test]
async fn foreign_hosts_and_origins_are_forbidden() {
    let site = Site::helpdesk().await;
    let launch = site.server().set("NO_AUTH", "true");
    let server = launch
        .set("ALLOWED_ORIGINS", "https://app.example")
        .http()
        .await;
    for foreign in [
        ("host", "rebound.example"),
        ("origin", "https://rebound.example"),
    ] {
        assert_eq!(knock(&server, &[foreign]).await.status(), 403);
    }
    let allowed = knock(&server, &[("origin", "https://app.example")]).await;
    assert_eq!(allowed.status(), 200);
    assert_eq!(
        allowed.headers()["access-control-allow-origin"],
        "https://app.example"
    );
}

#[tokio::test]
async fn a_client_that_names_no_event_stream_gets_json() {
    let site = Site::helpdesk().await;
    let server = open_server(&site).await;
    for accept in ["*/*", "application/json"] {
        let answer = knock(&server, &[("accept", accept)]).await.bytes().await;
        let answer: serde_json::Value = serde_json::from_slice(&answer.unwrap()).unwrap();
        assert_eq!(answer["result"]["protocolVersion"], HANDSHAKE);
    }
}

#[tokio::test]
async fn large_and_slow_requests_are_cut_short() {
    let site = Site::helpdesk().await;
    let server = site
        .server()
        .set("NO_AUTH", "true")
        .set("IDLE_TIMEOUT", "2s")
        .http()
        .await;
    let head = "POST /mcp HTTP/1.1\r\nhost: localhost\r\nconnection: close\r\n";
    let large = answer_to(&server, &format!("{head}content-length: 20000000\r\n\r\n")).await;
    assert!(large.starts_with("HTTP/1.1 413"), "{large}");
    assert_eq!(answer_to(&server, head).await, "");
}

#[tokio::test]
async fn a_write_is_recorded_although_its_client_hangs_up() {
    let site = Site::helpdesk().await;
    site.api.reply([Reply::ok().after(Duration::from_secs(1))]);
    let server = open_server(&site).await;
    let (client, ticket) = (
        server.client(Hello::speaking(STATELESS)).await,
        json!({"title": "Once"}),
    );
    tokio::select! {
        _ = client.call("ticket_create", ticket.clone()) => {}
        () = until("the write is out", async || site.api.count() == 1) => {}
    }
    assert_eq!(client.call("ticket_create", ticket).await["replayed"], true);
    assert_eq!(site.api.count(), 1);
}

#[cfg(unix)]
#[tokio::test]
async fn calls_in_flight_are_answered_after_sigterm() {
    let site = Site::helpdesk().await;
    site.api.reply([Reply::ok().after(Duration::from_secs(7))]);
    let mut server = open_server(&site).await;
    let old = server.client(Hello::default()).await;
    let new = server.client(Hello::speaking(STATELESS)).await;
    let (first, second, status) = tokio::join!(
        old.call("ticket_create", json!({"title": "First"})),
        new.call("ticket_create", json!({"title": "Second"})),
        async {
            until("both calls are out", async || site.api.count() == 2).await;
            server.terminate().await
        },
    );
    assert_eq!([&first.data()["id"], &second.data()["id"]], [1, 1]);
    assert!(status.success());
}
