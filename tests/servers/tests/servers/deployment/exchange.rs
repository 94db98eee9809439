//! Each caller reaches the API as themselves, and opaque tokens get in.

use futures_util::future::join_all;
use serde_json::json;

use super::issuer::{AUDIENCE, Issuer, now};
use super::status_for;
use crate::support::{Hello, Launch, MockApi, Reply, Site};

async fn set_up(mode: &str) -> (Site, Issuer, MockApi, Launch) {
    let site = Site::helpdesk_with("tools:", "auth: {token_url: /token}\ntools:").await;
    let (issuer, provider) = (Issuer::start().await, MockApi::start().await);
    let server = (issuer.trusted_by(site.server()))
        .set("TOKEN_TOKEN_URL", &provider.url)
        .set("TOKEN_CLIENT_ID", "app")
        .set("TOKEN_CLIENT_SECRET", "s3cr3t")
        .set("TOKEN_EXCHANGE", mode);
    (site, issuer, provider, server)
}

#[tokio::test]
async fn two_callers_reach_the_api_with_their_own_tokens_and_no_other() {
    for (mode, field) in [("true", "subject_token"), ("on-behalf-of", "assertion")] {
        let (site, issuer, provider, server) = set_up(mode).await;
        let tokens = [1, 2].map(|id| issuer.token(json!({"sub": format!("user-{id}")})));
        let known = tokens.clone();
        provider.answer_with(move |request| {
            let id = known
                .iter()
                .position(|it| *it == request.form()[field])
                .unwrap()
                + 1;
            Reply::json(json!({"access_token": format!("api-token-{id}"), "expires_in": 3600}))
        });
        site.api
            .answer_with(|request| Reply::json(json!({"title": request.header("authorization")})));
        let server = server.http().await;
        let calls = [1, 2, 1, 2, 2, 1].map(async |id: usize| {
            let client = server
                .client(Hello::default().bearer(&tokens[id - 1]))
                .await;
            let answer = client.call("ticket_get", json!({"id": id})).await;
            assert!(!answer.data().to_string().contains("api-token"));
        });
        join_all(calls).await;

        assert_eq!((site.api.count(), provider.count()), (6, 2));
        for request in site.api.requests() {
            let own = request.target.replace("/tickets/", "Bearer api-token-");
            assert_eq!(request.header("authorization"), Some(&*own));
            assert!(
                tokens
                    .iter()
                    .all(|token| !format!("{request:?}").contains(token))
            );
        }
    }
}

#[tokio::test]
async fn the_servers_own_key_does_not_stand_in_for_a_caller() {
    let spec = "
openapi: 3.0.3
info: {title: Test, version: '1'}
paths: {/me: {get: {operationId: getMe, security: [{key: []}, {user: []}]}}}
components:
  securitySchemes:
    key: {type: apiKey, in: header, name: X-Key}
    user: {type: oauth2, flows: {clientCredentials: {tokenUrl: /token, scopes: {}}}}
";
    let (site, issuer) = (Site::new(spec, "").await, Issuer::start().await);
    site.api
        .reply([Reply::json(json!({"access_token": "adas"})), Reply::ok()]);
    let launch = issuer.trusted_by(site.server()).set("KEY", "the-servers");
    let server = launch.set("USER_EXCHANGE", true).http().await;
    let hello = Hello::default().bearer(&issuer.token(json!({})));
    let client = server.client(hello).await;
    client.call("get_me", json!({})).await.data();
    let request = site.api.requests().pop().unwrap();
    assert_eq!(request.header("authorization"), Some("Bearer adas"));
    assert_eq!(request.header("x-key"), None);
}

#[tokio::test]
async fn a_renewed_token_makes_no_new_write() {
    let (site, issuer, provider, server) = set_up("true").await;
    let server = server.http().await;
    for (serial, replayed) in [(1, json!(null)), (2, json!(true))] {
        provider.reply([Reply::json(
            json!({"access_token": format!("api-token-{serial}")}),
        )]);
        let client = server
            .client(Hello::default().bearer(&issuer.token(json!({"jti": serial}))))
            .await;
        let answer = client.call("ticket_create", json!({"title": "Once"})).await;
        assert_eq!(answer["replayed"], replayed);
    }
    assert_eq!(site.api.count(), 1);
}

#[tokio::test]
async fn without_an_exchanged_token_nothing_is_sent() {
    let (site, issuer, provider, launch) = set_up("true").await;
    let (server, token) = (launch.http().await, issuer.token(json!({})));
    let client = server.client(Hello::default().bearer(&token)).await;
    for reply in [
        json!({"error": "invalid_grant", "error_description": token}),
        json!({"access_token": token}),
    ] {
        provider.reply([Reply::json(reply)]);
        let answer = client.call("ticket_get", json!({"id": 1})).await;
        assert!(answer.code().is_some() && !answer.text().contains(&token[..40]));
    }
    let output = launch.run(&["call", "ticket_get", r#"{"id": 1}"#]).await;
    assert!(!output.status.success());
    assert_eq!(site.api.count(), 0);
}

#[tokio::test]
async fn the_issuer_is_asked_about_an_opaque_token_once() {
    let (site, issuer) = (Site::helpdesk().await, Issuer::start().await);
    let active = |changes| {
        let mut claims = issuer.claims(&changes);
        claims["active"] = true.into();
        claims
    };
    let answers = json!({
        "good": active(json!({})),
        "revoked": issuer.claims(&json!({"active": false})),
        "expired": active(json!({"exp": now() - 1})),
        "foreign": active(json!({"aud": format!("{AUDIENCE}/other")})),
        "unaimed": active(json!({"aud": null})),
    });
    issuer
        .site
        .answer_with(move |request| match answers.get(&request.form()["token"]) {
            Some(answer) => Reply::json(answer.clone()),
            None => Reply::ok().status(500),
        });
    let server = issuer
        .trusted_by(site.server())
        .set("INTROSPECTION_URL", &issuer.site.url);
    let server = server.set("INTROSPECTION_CLIENT_ID", "mcp").http().await;
    let tokens = [
        "good", "good", "revoked", "expired", "foreign", "unaimed", "outage",
    ];
    for (token, status) in tokens.into_iter().zip([200, 200, 401, 401, 401, 401, 503]) {
        assert_eq!(status_for(&server, token).await, status, "{token}");
    }
    assert_eq!(issuer.site.count(), tokens.len() - 1);
}
