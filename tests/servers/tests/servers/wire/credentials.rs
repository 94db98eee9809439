//! Credentials reach the API and nobody else.

use std::fs;

use serde_json::json;

use super::{assert_fails, call, redirect, site};
use crate::support::{Hello, Launch, Reply, Site};

const BASIC: &str = "YWRhOnBhc3MtczNjcjN0";

fn keyed(site: &Site) -> Launch {
    site.server()
        .set("KEY", "key/s3cr3t")
        .set("BASIC", "ada:pass-s3cr3t")
}

#[tokio::test]
async fn credentials_follow_a_redirect_within_the_origin_once_each() {
    let site = site().await;
    site.api
        .reply([redirect(302, "/next?key=stale&page=2"), Reply::ok()]);
    call(&keyed(&site).stdio(Hello::default()).await, "get_keyed")
        .await
        .data();
    assert_eq!(
        site.api.routes(),
        [
            "GET /keyed?key=key%2Fs3cr3t",
            "GET /next?page=2&key=key%2Fs3cr3t"
        ]
    );
    assert_eq!(
        site.api.requests()[1].header("authorization"),
        Some(&*format!("Basic {BASIC}"))
    );
}

#[tokio::test]
async fn a_password_in_a_header_is_hidden_as_a_schemes_is() {
    let encoded = "dXNlcjpodW50ZXIyMg";
    for header in [
        "X-Api-Key: user:hunter22",
        "X-Api-Key: Token user:hunter22",
        "Cookie: theme=dark; session=user:hunter22",
        "Authorization: Basic dXNlcjpodW50ZXIyMg==",
    ] {
        let site = Site::helpdesk().await;
        let echo = json!({"message": format!("saw hunter22 and {encoded}")});
        site.api.reply([Reply::json(echo).status(400)]);
        let server = site.server().set("HEADERS", header);
        let said = String::from_utf8(server.run(&["call", "ticket_list"]).await.stdout).unwrap();
        assert!(
            said.contains("saw [REDACTED] and [REDACTED]"),
            "{header}: {said}"
        );
    }
}

#[tokio::test]
async fn no_spelling_of_a_credential_comes_back() {
    let site = site().await;
    let server = keyed(&site)
        .set("HEADERS", "X-Gateway-Token: Token gate-s3cr3t")
        .set("DEBUG", true)
        .set("LOG", "debug");
    let client = server.stdio(Hello::default()).await;
    let echo = format!("key%2Fs3cr3t, pass-s3cr3t, {BASIC}, gate-s3cr3t");
    let mut said = String::new();
    for reply in [
        Reply::json(json!({"message": echo})).status(400),
        Reply::hang_up(),
    ] {
        site.api.reply([reply]);
        said += &call(&client, "get_keyed").await.message.to_string();
    }
    client.close().await;
    said += &format!("{}{:?}", site.stderr(), site.audit_lines());
    assert!(
        said.contains("[REDACTED], [REDACTED], [REDACTED], [REDACTED]"),
        "{said}"
    );
    assert!(!said.contains("s3cr3t") && !said.contains(BASIC), "{said}");
}

#[tokio::test]
async fn a_file_is_read_for_each_call() {
    let site = site().await;
    let server = keyed(&site)
        .set("KEY", "")
        .set("KEY_FILE", site.path("key").display());
    let client = server.stdio(Hello::default()).await;
    assert_fails(
        &call(&client, "get_keyed").await,
        "NOT_CONFIGURED",
        "TEST_MCP_KEY_FILE",
    );
    for key in ["\u{feff}first\r\n", "second"] {
        fs::write(site.path("key"), key).unwrap();
        call(&client, "get_keyed").await.data();
    }
    assert_eq!(
        site.api.routes(),
        ["GET /keyed?key=first", "GET /keyed?key=second"]
    );
}

#[tokio::test]
async fn a_callers_own_credential_replaces_the_servers_and_is_hidden_too() {
    let site = Site::new(super::SPEC, "version: 1\ncaller_credential_header: X-Own").await;
    site.api.reply([Reply::json(json!({"seen": "own-s3cr3t"}))]);
    let server = site
        .server()
        .set("OAUTH", "the-servers")
        .set("NO_AUTH", true)
        .http()
        .await;
    let hello = Hello {
        headers: vec![("x-own", "own-s3cr3t".to_owned())],
        ..Hello::default()
    };
    let answer = call(&server.client(hello).await, "get_private").await;
    assert_eq!(answer.data(), &json!({"seen": "[REDACTED]"}));
    assert_eq!(
        site.api.requests()[0].header("authorization"),
        Some("Bearer own-s3cr3t")
    );
}
