//! What a write could lose or reveal beside its own resource and paths.

use base64::prelude::{BASE64_STANDARD, Engine};
use serde_json::{Value, json};

use crate::support::{Reply, Site};

const NOTES: &str = r#"
openapi: 3.0.3
info: {title: Notes, version: "1"}
paths:
  /search:
    get: {operationId: find, responses: {"200": {description: Notes}}}
  /notes/{id}:
    parameters: [{name: id, in: path, required: true, schema: {type: string}}]
    get: {operationId: getNote, responses: {"200": {description: A note}}}
    patch:
      operationId: updateNote
      responses: {"200": {description: The note}}
      requestBody:
        content:
          application/json:
            schema: {properties: {title: {type: string}, text: {type: string}, keys: {type: object}}}
"#;

fn edit_of_note(edit: Value) -> Value {
    json!({"name": "update_note", "arguments": {"id": "1"}, "edits": [edit]})
}

#[tokio::test]
async fn a_cut_text_is_not_written_by_any_route() {
    let site = Site::new(NOTES, "").await;
    let whole = String::from_iter((0..5000).map(|it| format!("line {it}\n")));
    site.api.reply([Reply::json(
        json!({"found": whole, "joke": "Wait for it, and wait for it…"}),
    )]);
    let found = site.client().await.call("find", json!({})).await;
    let shown = found.data()["found"].as_str().unwrap();
    let client = site.client().await;
    for (text, code) in [
        (format!("{shown}\nmore"), Some("WOULD_LOSE_DATA")),
        (
            shown.replace('…', "").replace("line 1\n", ""),
            Some("WOULD_LOSE_DATA"),
        ),
        (BASE64_STANDARD.encode(shown), Some("WOULD_LOSE_DATA")),
        ("Wait for it, and wait for it…".to_owned(), None),
        (whole, None),
    ] {
        let answer = client
            .call("update_note", json!({"id": "2", "text": text}))
            .await;
        assert_eq!(answer.code(), code);
    }
}

#[tokio::test]
async fn what_a_patch_erases_beside_an_edit_can_be_restored() {
    let site = Site::new(NOTES, "").await;
    let note = |title, text| Reply::json(json!({"title": title, "text": text}));
    site.api.reply([note("a", "Keep me"), note("b", "")]);
    let client = site.client().await;
    let edited = client
        .call(
            "edit_resource",
            edit_of_note(json!({"path": "title", "set": "b"})),
        )
        .await;
    assert_eq!(edited["also_changed"]["kept"], json!(["text"]));
    let before = json!({"result_id": edited["also_changed"]["result_id"], "path": "text"});
    assert_eq!(client.call("read_result", before).await.data(), "Keep me");
}

#[tokio::test]
async fn a_batch_stops_at_an_edit_that_changes_more_than_it_names() {
    let site = Site::new(NOTES, "tools: {updateNote: {batch: true}}").await;
    let note = |keys| Reply::json(json!({"title": "a", "keys": keys}));
    let [read, written] = [json!({"password": "hunter22"}), json!({"a": 1})].map(note);
    site.api.reply([read.clone(), read.clone(), read, written]);
    let each = ["1", "2"].map(|id| json!({"arguments": {"id": id}}));
    let shared = json!({"name": "update_note", "edits": [{"path": "title", "set": "b"}]});
    let order = json!({"name": "edit_resource", "arguments": shared, "each": each});
    let report = site.client().await.call("call_each", order).await;
    assert_eq!(
        (report.code(), site.api.writes().len()),
        (Some("WOULD_LOSE_DATA"), 1)
    );
    assert_eq!(report["also_changed"]["hidden"], json!(["keys"]));
}

#[tokio::test]
async fn a_file_in_base64_is_edited_as_text_and_keeps_its_secret() {
    let site = Site::new(NOTES, "").await;
    let file = |port| BASE64_STANDARD.encode(format!("PORT={port}\nDB_PASSWORD=hunter22\n"));
    site.api.reply([Reply::json(json!({"text": file(1)}))]);
    let client = site.client().await;
    for (old, new, is_sent) in [
        ("hunter22", "x", false),
        ("DB_PASSWORD", "OTHER", false),
        ("UE9S", "AAAAUE9S", false),
        ("PORT", "\u{1}", false),
        ("PORT=1", "PORT=22", true),
    ] {
        let edit = edit_of_note(json!({"path": "text", "replace": {"old": old, "new": new}}));
        assert_eq!(
            client.call("edit_resource", edit).await.code().is_none(),
            is_sent,
            "{old}"
        );
    }
    assert_eq!(
        site.api.requests().last().unwrap().json(),
        json!({"text": file(22)})
    );
}

#[tokio::test]
async fn the_refusal_of_an_edit_names_no_secret_member() {
    let site = Site::new(NOTES, "").await;
    let key = "ghp_Zq9x7Lm2Np4Rs6Tu8Vw0Xy1Zq9x7Lm2Np4Rs6";
    site.api
        .reply([Reply::json(json!({"keys": {key: {"hint": "****abcd"}}}))]);
    let edit = edit_of_note(json!({"path": "keys.other", "set": 1}));
    let refused = site.client().await.call("edit_resource", edit).await;
    assert!(
        refused.text().contains("masked") && !refused.text().contains("Zq9x"),
        "{}",
        refused.text()
    );
}
