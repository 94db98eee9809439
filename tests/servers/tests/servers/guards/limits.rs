use std::time::Duration;

use futures_util::future::join_all;

use super::*;
use crate::support::Reply;

#[tokio::test]
async fn a_limit_outlives_its_process_and_spares_calls_that_sent_nothing() {
    let site = shop("limits: {writes: 2/day}").await;
    for (tool, number, end) in [
        ("create_ticket", 1, "ok"),
        ("create_ticket", 1, "replayed"),
        ("create_refund", 1, "CONFIRMATION_REQUIRED"),
        ("create_ticket", 2, "ok"),
        ("create_ticket", 3, "RATE_LIMITED"),
    ] {
        assert_eq!(end_of(&client(&site).await, tool, job(number)).await, end);
    }
    assert_eq!(site.api.count(), 2);
}

#[tokio::test]
async fn the_budget_counts_costs_and_says_when_to_come_back() {
    let site = shop("limits: {budget: 11/day}\ntools: {createTicket: {cost: 10}}").await;
    let client = client(&site).await;
    client.call("create_ticket", job(1)).await.data();
    let refusal = client.call("create_ticket", job(2)).await;
    assert_eq!(refusal.code(), Some("BUDGET_EXCEEDED"));
    assert!((80_000..=86_400).contains(&refusal["retry_after_seconds"].as_u64().unwrap()));
    client.call("get_ticket", json!({"id": 1})).await.data();
}

#[tokio::test]
async fn two_hundred_calls_at_once_are_served_under_the_default_limits() {
    let site = shop("").await;
    site.api
        .reply([Reply::ok().after(Duration::from_millis(500))]);
    let client = client(&site).await;
    let calls = (0..200).map(|id| end_of(&client, "get_ticket", json!({ "id": id })));
    assert_eq!(join_all(calls).await, ["ok"; 200]);
}

#[tokio::test]
async fn a_call_that_keeps_failing_is_stopped_and_others_are_not() {
    let site = shop("").await;
    site.api.reply([Reply::ok().status(404)]);
    let client = client(&site).await;
    for (id, end) in [
        [(1, "NOT_FOUND"); 5].as_slice(),
        &[(1, "LOOP_DETECTED"), (2, "NOT_FOUND")],
    ]
    .concat()
    {
        assert_eq!(
            end_of(&client, "get_ticket", json!({ "id": id })).await,
            end
        );
    }
    assert_eq!(site.api.count(), 6);
}

#[tokio::test]
async fn huge_arguments_are_refused_and_the_server_goes_on() {
    let site = shop("").await;
    let client = client(&site).await;
    let deep = (0..80).fold(json!(1), |inner, _| json!([inner]));
    for note in [json!("x".repeat(5 << 20)), deep] {
        assert_eq!(
            end_of(&client, "create_ticket", json!({ "note": note })).await,
            "TOO_LARGE"
        );
    }
    assert_eq!(end_of(&client, "create_ticket", job(1)).await, "ok");
    assert_eq!(site.audit_lines().len(), 3);
}
