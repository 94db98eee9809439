//! Changing a resource of which a model has seen only a part.

use serde_json::{Value, json};

use crate::support::{Client, Hello, Reply, Site};

const SPEC: &str = r##"
openapi: 3.0.3
info: {title: Apps, version: "1"}
paths:
  /apps:
    get: {operationId: listApps, responses: {"200": {description: Apps}}}
  /apps/{id}:
    parameters: [{name: id, in: path, required: true, schema: {type: string}}]
    get:
      operationId: getApp
      responses:
        "200":
          description: An app
          content: {application/json: {schema: {properties: {cells: {type: string}}}}}
    put:
      operationId: updateApp
      responses: {"204": {description: Done}}
      requestBody: &app
        content:
          application/json:
            schema:
              properties:
                size: {type: integer, maximum: 9}
                notes: {type: string, maxLength: 5}
                owner: {type: integer}
                db: {type: object}
                cells: {type: string}
                ports: {type: array, items: {type: integer, maximum: 99}}
  /apps/name/{name}:
    parameters: [{name: name, in: path, required: true, schema: {type: string}}]
    patch: {operationId: updateAppByName, responses: {}, requestBody: *app}
"##;

const ASKS: &str = "tools: {updateApp: {danger: true}}";

/// Its `notes` and `cells` do not fit the spec, and its `notes` do not fit a result.
fn app() -> Value {
    json!({
        "id": 7, "name": "shop", "cells": [], "size": 1, "notes": "word ".repeat(3000),
        "db": {"host": "a", "password": "hunter2-of-the-db"}, "ports": [1, 2],
    })
}

fn with(name: &str, value: Value) -> Value {
    let mut app = app();
    app[name] = value;
    app
}

fn edits(edits: Value) -> Value {
    json!({"name": "update_app", "arguments": {"id": "7"}, "edits": edits})
}

async fn apps(annotations: &str, hello: Hello) -> (Site, Client) {
    let site = Site::new(SPEC, annotations).await;
    site.api.reply([Reply::json(app()).header("etag", "\"4\"")]);
    let client = site.server().stdio(hello).await;
    (site, client)
}

#[tokio::test]
async fn what_one_process_showed_in_part_no_other_writes_back() {
    let (site, client) = apps("", Hello::default()).await;
    site.api.reply([Reply::json(json!([app()]))]);
    site.server().run(&["call", "list_apps"]).await;
    for (tool, mut arguments) in [
        ("update_app", json!({"id": "7"})),
        ("update_app_by_name", json!({"name": "shop"})),
    ] {
        arguments["db"] = json!({"host": "b"});
        let answer = client.call(tool, arguments).await;
        assert_eq!(answer.code(), Some("WOULD_LOSE_DATA"));
        assert!(answer.text().contains("db.password"));
    }
    assert_eq!(site.api.count(), 1);
}

#[tokio::test]
async fn an_edit_sends_all_the_rest_back_once_and_logs_none_of_it() {
    let (site, client) = apps("", Hello::default()).await;
    let call = edits(json!([{"path": "ports", "append": 3}, {"path": "ports.0", "remove": true}]));
    assert_eq!(
        client.call("edit_resource", call.clone()).await.code(),
        None
    );
    assert_eq!(client.call("edit_resource", call).await["replayed"], true);
    assert_eq!(site.api.routes(), ["GET /apps/7", "PUT /apps/7"]);
    let sent = &site.api.requests()[1];
    assert_eq!(
        (sent.json(), sent.header("if-match")),
        (with("ports", json!([2, 3])), Some("\"4\""))
    );
    client.close().await;
    let lines = site.audit_lines();
    assert_eq!(lines[1]["request"]["body"]["ports.2"], json!({"new": 3}));
    assert!(!json!(lines).to_string().contains("hunter2"));
}

#[tokio::test]
async fn an_edit_is_validated_and_the_read_must_have_the_shape_of_the_body() {
    let (site, client) = apps("", Hello::default()).await;
    for (read, edit, reason) in [
        (
            app(),
            json!([{"path": "size", "set": 10}]),
            "`size` must be",
        ),
        (
            app(),
            json!([{"path": "ports.1", "set": 100}, {"path": "ports.0", "remove": true}]),
            "99",
        ),
        (
            with("owner", json!({"id": 3})),
            json!([{"path": "size", "set": 2}]),
            "cannot be written back",
        ),
    ] {
        site.api.reply([Reply::json(read)]);
        let answer = client.call("edit_resource", edits(edit)).await;
        assert!(answer.text().contains(reason), "{}", answer.text());
    }
    assert_eq!(site.api.writes(), [""; 0]);
}

#[tokio::test]
async fn a_set_over_what_was_seen_in_part_must_say_so() {
    let (site, client) = apps("", Hello::default()).await;
    client.call("get_app", json!({"id": "7"})).await;
    for (overwrite, code) in [(false, Some("WOULD_LOSE_DATA")), (true, None)] {
        let edit = json!([{"path": "notes", "set": "none", "overwrite": overwrite}]);
        assert_eq!(client.call("edit_resource", edits(edit)).await.code(), code);
    }
    assert_eq!(site.api.writes().len(), 1);
}

#[tokio::test]
async fn a_confirmed_value_must_be_the_same_and_the_rest_is_read_anew() {
    let call = edits(json!([{"path": "size", "set": 2}]));
    for hello in [Hello::default(), Hello::default().answering("accept")] {
        for (changed, code) in [
            (with("size", json!(5)), Some("CONFLICT")),
            (with("owner", json!(5)), None),
        ] {
            let (site, client) = apps(ASKS, hello.clone()).await;
            site.api.reply([Reply::json(app()), Reply::json(changed)]);
            let mut answer = client.call("edit_resource", call.clone()).await;
            if answer.code() == Some("CONFIRMATION_REQUIRED") {
                let mut agreed = call.clone();
                agreed["confirmation_token"] = answer["confirmation_token"].clone();
                answer = client.call("edit_resource", agreed).await;
            }
            assert_eq!(answer.code(), code, "{}", answer.text());
            let sent = site
                .api
                .requests()
                .into_iter()
                .find(|it| it.method == "PUT");
            assert_eq!(
                sent.map(|it| it.json()["owner"].take()),
                code.is_none().then(|| json!(5))
            );
        }
    }
}

#[tokio::test]
async fn a_read_that_runs_as_a_job_guards_what_it_cut() {
    let accepted = Reply::ok().status(202).header("location", "/ready");
    let large = with("notes", "word ".repeat(30_000).into());
    for replies in [
        vec![Reply::json(app())],
        vec![Reply::json(large.clone())],
        vec![accepted.clone(), Reply::json(app())],
        vec![
            accepted.clone(),
            Reply::json(with("status", "active".into())),
        ],
        vec![accepted, Reply::json(large)],
    ] {
        let (site, client) = apps("tools: {getApp: {background: true}}", Hello::default()).await;
        site.api.reply(replies);
        client.call("get_app", json!({"id": "7"})).await.data();
        let update = json!({"id": "7", "notes": "word"});
        let answer = client.call("update_app", update).await;
        assert_eq!(answer.code(), Some("WOULD_LOSE_DATA"));
    }
}

#[tokio::test]
async fn search_lists_edits_whatever_the_paths_call_their_ids() {
    let other = "  /apps/{key}:\n    parameters: [{name: key, in: path, required: true}]\n    put:";
    let site = Site::new(&SPEC.replace("    put:", other), "listing: search").await;
    let listed = site.client().await.tools().await;
    assert!(listed.contains_key("edit_resource"));
}

#[tokio::test]
async fn a_short_reply_to_a_write_does_not_count_as_the_whole_resource() {
    for done in [
        json!({}),
        json!({"ok": true}),
        json!({"db": "main", "notes": "Updated"}),
        json!([{"ok": true}]),
    ] {
        let (site, client) = apps("", Hello::default()).await;
        client.call("get_app", json!({"id": "7"})).await;
        site.api.reply([Reply::json(app()), Reply::json(done)]);
        let resize = edits(json!([{"path": "size", "set": 2}]));
        assert_eq!(client.call("edit_resource", resize).await.code(), None);
        for update in [
            json!({"id": "7", "db": {"host": "b"}}),
            json!({"id": "7", "notes": "word"}),
        ] {
            let answer = client.call("update_app", update).await;
            assert_eq!(answer.code(), Some("WOULD_LOSE_DATA"));
        }
    }
}
