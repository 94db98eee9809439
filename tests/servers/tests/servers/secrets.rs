//! Secrets that a model sends, and text that only looks like one.

use serde_json::json;

use crate::support::{Hello, Reply, Site};

const SPEC: &str = "
openapi: 3.0.3
info: {title: Accounts, version: '1'}
paths:
  /users:
    get:
      operationId: findUsers
      parameters: [{name: password, in: query, schema: {type: string}}]
    post:
      operationId: createUser
      requestBody:
        content:
          application/json:
            schema: {properties: {user: {type: object}, age: {type: integer}}}
  /transfers:
    post:
      operationId: createTransfer
      requestBody:
        content:
          application/json:
            schema: {properties: {name: {type: string}, value: {type: string}}}
";

#[tokio::test]
async fn a_secret_inside_json_text_stays_out_of_the_log() {
    let site = Site::new(SPEC, "").await;
    let client = site.client().await;
    for arguments in [
        json!({"user": r#"{"password": "typed-s3cr3t"}"#}),
        json!({"user": r#"{"password": "typed-s3cr3t"}"#, "age": "old"}),
        json!({"user": r#"{"password": "typed-s3cr3t""#}),
    ] {
        client.call("create_user", arguments).await;
    }
    assert_eq!(
        site.api.requests()[0].json()["user"]["password"],
        "typed-s3cr3t"
    );
    let log = json!(site.audit_lines()).to_string();
    assert!(log.contains("password") && !log.contains("s3cr3t"), "{log}");
}

#[tokio::test]
async fn an_echoed_secret_is_hidden_in_what_was_cut_too() {
    let site = Site::new(SPEC, "").await;
    site.api.reply([Reply::json(json!(vec![
        json!({"note": "pw typed-s3cr3t"});
        25
    ]))]);
    let client = site.client().await;
    let first = client
        .call("find_users", json!({"password": "typed-s3cr3t"}))
        .await;
    let rest = client
        .call(
            "read_result",
            json!({"result_id": first["result_id"], "offset": 20}),
        )
        .await;
    assert_eq!(rest.data()[0]["note"], "pw [REDACTED]");
}

#[tokio::test]
async fn a_label_hides_no_value_from_the_person() {
    let site = Site::new(SPEC, "").await;
    let client = site
        .server()
        .stdio(Hello::default().answering("decline"))
        .await;
    client
        .call(
            "create_transfer",
            json!({"name": "secret", "value": "1000000"}),
        )
        .await;
    assert!(client.questions()[0].contains("1000000"));
}
