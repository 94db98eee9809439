//! Replicas on Redis. The ledger and confirmations have the fault test.

use std::sync::atomic::Ordering;

use serde_json::json;

use super::issuer::Issuer;
use crate::jobs;
use crate::support::{Hello, Reply, STATELESS, Site, redis_url, until};

#[tokio::test]
async fn any_replica_takes_a_task_a_kept_result_and_a_limit() {
    let Some(url) = redis_url("the test of replicas") else {
        return;
    };
    let site = Site::new(jobs::SPEC, "tools: {getBuild: {rate_limit: 1/hour}}").await;
    let issuer = Issuer::start().await;
    let launch = issuer.trusted_by(site.server()).set("REDIS_URL", url);
    let (mut doomed, survivor) = (launch.http().await, launch.http().await);
    // A caller of its own keeps this run apart from the others on the same Redis.
    let token = issuer.token(json!({"sub": fastrand::u64(..).to_string()}));
    let hello = Hello::speaking(STATELESS).bearer(&token);
    let (first, second) = (
        doomed.client(hello.clone()).await,
        survivor.client(hello).await,
    );

    site.api.reply([Reply::json((0..21).collect())]);
    let page = first.call("get_build", json!({"id": "1"})).await;
    let finished = jobs::slow_export(&site.api);
    let handle = first.call("start_export", json!({})).await;
    until("polling has begun", async || site.api.count() > 1).await;
    doomed.kill().await;
    finished.store(true, Ordering::Relaxed);

    let rest = json!({"result_id": page["result_id"], "offset": 20});
    assert_eq!(second.call("read_result", rest).await.data(), &json!([20]));
    assert_eq!(
        second.call("get_build", json!({"id": "1"})).await.code(),
        Some("RATE_LIMITED")
    );
    assert_eq!(jobs::end_of(&second, handle).await.data()["rows"], 3);
    assert_eq!(
        second.call("start_export", json!({})).await["replayed"],
        true
    );
}

#[tokio::test]
async fn while_redis_is_down_writes_are_refused_and_reads_go_on() {
    let site = Site::helpdesk().await;
    let not_redis = crate::support::MockApi::start().await;
    let url = not_redis
        .url
        .replace("http://", "redis://:s3cr3t-of-redis@");
    let client = site
        .server()
        .set("REDIS_URL", url)
        .stdio(Hello::default())
        .await;
    let refused = client.call("ticket_create", json!({"title": "Lost"})).await;
    assert_eq!(refused.code(), Some("NOT_CONFIGURED"));
    assert!(refused.text().contains("Redis"), "{}", refused.text());
    client.call("ticket_get", json!({"id": 1})).await.data();
    assert_eq!(site.api.routes(), ["GET /tickets/1"]);
    assert!(!format!("{}{}", refused.text(), site.stderr()).contains("s3cr3t"));
}
