//! Which redirects are followed, and with what.

use serde_json::json;

use super::{assert_fails, call, redirect, site};
use crate::support::{MockApi, Reply};

#[tokio::test]
async fn a_read_follows_redirects_but_not_for_ever() {
    let site = site().await;
    let client = site.client().await;
    site.api
        .reply([redirect(301, "/a"), redirect(302, "b?c=1"), Reply::ok()]);
    call(&client, "list_items").await.data();
    assert_eq!(site.api.routes(), ["GET /items", "GET /a", "GET /b?c=1"]);

    site.api.reply([redirect(302, "/items")]);
    assert_fails(
        &call(&client, "list_items").await,
        "UPSTREAM_ERROR",
        "more than 10 times",
    );
    assert_eq!(site.api.count(), 11);
}

#[tokio::test]
async fn a_write_keeps_its_body_for_a_307_and_drops_it_for_a_303() {
    let site = site().await;
    site.api.reply([
        redirect(307, "/new"),
        redirect(303, "/items/7"),
        Reply::json(json!({"id": 7})),
    ]);
    let answer = site
        .client()
        .await
        .call("create_item", json!({"count": 1}))
        .await;
    assert_eq!(answer.data(), &json!({"id": 7}));
    assert_eq!(
        site.api.routes(),
        ["POST /items", "POST /new", "GET /items/7"]
    );
    let requests = site.api.requests();
    assert_eq!(requests[1].json(), json!({"count": 1}));
    assert_eq!(
        (requests[2].body.len(), requests[2].header("content-type")),
        (0, None)
    );
}

#[tokio::test]
async fn a_write_is_done_even_if_its_result_cannot_be_fetched() {
    let site = site().await;
    let client = site.client().await;
    for (name, fetched) in [
        ("lost", Reply::hang_up()),
        ("failed", Reply::ok().status(500)),
    ] {
        site.api.reply([redirect(303, "/items/7"), fetched]);
        let answer = client.call("create_item", json!({"name": name})).await;
        assert!(
            answer["success"] == true && answer.text().contains("/items/7"),
            "{}",
            answer.message
        );
        assert_eq!(site.api.routes(), ["POST /items", "GET /items/7"]);
    }
}

#[tokio::test]
async fn a_write_that_is_redirected_to_a_401_has_an_unknown_outcome() {
    let site = site().await;
    site.api
        .reply([redirect(303, "/gate"), Reply::ok().status(401)]);
    let answer = site
        .client()
        .await
        .call("create_item", json!({"count": 1}))
        .await;
    assert_fails(&answer, "OUTCOME_UNKNOWN", "sign in");
    assert_eq!(site.api.routes(), ["POST /items", "GET /gate"]);
}

#[tokio::test]
async fn other_redirects_are_reported_with_their_location() {
    let (site, elsewhere) = (site().await, MockApi::start().await);
    let client = site.client().await;
    let (abroad, at_home) = (
        format!("{}/file", elsewhere.url),
        format!("{}/moved", site.api.url),
    );
    let cases = [
        ("list_items", 302, &abroad, true),
        ("create_item", 307, &abroad, false),
        ("create_item", 301, &at_home, false),
        ("create_item", 302, &at_home, false),
    ];
    for (tool, status, location, is_read) in cases {
        site.api.reply([redirect(status, location)]);
        let answer = call(&client, tool).await;
        assert!(answer.text().contains(location), "{}", answer.message);
        assert!(is_read || answer["success"] == false, "{}", answer.message);
        assert_eq!((site.api.count(), elsewhere.count()), (1, 0));
    }
}
