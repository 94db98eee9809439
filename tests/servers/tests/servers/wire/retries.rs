//! Faults on a real connection. The runtime's unit tests have the full table of rules.

use serde_json::json;
use tokio::net::TcpSocket;

use super::{assert_fails, call, site};
use crate::support::{Hello, Reply, Request};

fn busy(status: u16, seconds: &str) -> Reply {
    Reply::ok().status(status).header("retry-after", seconds)
}

#[tokio::test]
async fn a_read_is_retried_until_it_succeeds() {
    let site = site().await;
    site.api
        .reply([Reply::hang_up(), busy(503, "0"), Reply::ok()]);
    call(&site.client().await, "list_items").await.data();
    assert_eq!(site.api.count(), 3);
}

#[tokio::test]
async fn a_long_wait_is_left_to_the_model() {
    let site = site().await;
    site.api.reply([busy(429, "600")]);
    let answer = call(&site.client().await, "create_item").await;
    assert_eq!(
        (answer.code(), &answer["retry_after_seconds"]),
        (Some("RATE_LIMITED"), &json!(600))
    );
    assert_eq!(site.api.count(), 1);
}

#[tokio::test]
async fn the_timeout_covers_the_body() {
    let site = site().await;
    let client = site.client().await;
    site.api.reply([Reply::stall()]);
    assert_fails(&call(&client, "get_impatient").await, "TIMEOUT", "300ms");
    assert_fails(
        &call(&client, "create_impatient").await,
        "OUTCOME_UNKNOWN",
        "Check",
    );
}

#[tokio::test]
async fn a_write_that_may_have_arrived_is_not_sent_again() {
    let site = site().await;
    site.api
        .reply([busy(429, "0"), Reply::hang_up(), Reply::ok()]);
    assert_fails(
        &call(&site.client().await, "create_item").await,
        "OUTCOME_UNKNOWN",
        "Check",
    );
    assert_eq!(site.api.count(), 2);
}

#[tokio::test]
async fn an_unknown_outcome_passes_on_what_the_api_said() {
    let site = site().await;
    site.api
        .reply([Reply::json(json!({"message": "the disk is full"})).status(500)]);
    assert_fails(
        &call(&site.client().await, "create_item").await,
        "OUTCOME_UNKNOWN",
        "the disk is full",
    );
}

#[tokio::test]
async fn a_write_that_never_left_changed_nothing() {
    // Bound but not listening, so the port refuses connections and nobody else can take it.
    let closed = TcpSocket::new_v4().unwrap();
    closed.bind("127.0.0.1:0".parse().unwrap()).unwrap();
    let site = site().await;
    let server = site.server().set(
        "BASE_URL",
        format!("http://{}", closed.local_addr().unwrap()),
    );
    let answer = call(&server.stdio(Hello::default()).await, "create_impatient").await;
    assert_fails(&answer, "UNREACHABLE", "Nothing was changed");
    assert_eq!(answer["retryable"], true);
}

#[tokio::test]
async fn an_honoured_key_is_the_same_on_each_attempt() {
    type FindKey = fn(&Request) -> Option<&str>;
    let places: [(_, FindKey); 3] = [
        ("create_by_header", |request| request.header("x-request-id")),
        ("create_by_query", |request| {
            request.target.strip_prefix("/by-query?request_id=")
        }),
        ("create_by_body", |request| {
            str::from_utf8(&request.body)
                .ok()?
                .strip_prefix("request_id=")
        }),
    ];
    let site = site().await;
    let client = site.client().await;
    for (tool, key) in places {
        site.api.reply([busy(503, "0"), Reply::ok()]);
        call(&client, tool).await.data();
        let requests = site.api.requests();
        assert_eq!(key(&requests[0]).map(str::len), Some(36), "{tool}");
        assert_eq!(key(&requests[0]), key(&requests[1]), "{tool}");
    }
}

#[tokio::test]
async fn a_retried_delete_explains_its_404() {
    let site = site().await;
    site.api.reply([busy(502, "0"), Reply::ok().status(404)]);
    assert_fails(
        &call(&site.client().await, "delete_item").await,
        "NOT_FOUND",
        "probably deleted",
    );
}
