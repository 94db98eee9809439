//! What one caller has, no other can see or use.

use serde_json::{Value, json};

use super::issuer::Issuer;
use super::knock;
use crate::jobs;
use crate::support::{Client, Hello, HttpServer, Reply, STATELESS, Site};

struct Team {
    site: Site,
    issuer: Issuer,
    server: HttpServer,
}

impl Team {
    async fn at(site: Site) -> Self {
        let issuer = Issuer::start().await;
        let server = issuer
            .trusted_by(site.server())
            .set("TOKEN", "the-servers-own")
            .http()
            .await;
        Self {
            site,
            issuer,
            server,
        }
    }

    fn hello(&self, claims: Value) -> Hello {
        Hello::speaking(STATELESS).bearer(&self.issuer.token(claims))
    }

    async fn pair(&self) -> (Client, Client) {
        let client = |name| self.server.client(self.hello(json!({"sub": name})));
        (client("first").await, client("second").await)
    }
}

#[tokio::test]
async fn writes_confirmations_results_and_limits_belong_to_their_caller() {
    let team = Team::at(
        Site::helpdesk_with("    name: get\n", "    name: get\n    rate_limit: 1/hour\n").await,
    )
    .await;
    let (first, second) = team.pair().await;
    for client in [&first, &second] {
        assert_eq!(
            client
                .call(
                    "ticket_create",
                    json!({"title": "Same", "idempotency_key": "k"})
                )
                .await["replayed"],
            Value::Null
        );
        client.call("ticket_get", json!({"id": 1})).await.data();
    }
    assert_eq!(
        first.call("ticket_get", json!({"id": 1})).await.code(),
        Some("RATE_LIMITED")
    );

    let token = &first.call("ticket_delete", json!({"id": 1})).await["confirmation_token"];
    let stolen = second
        .call(
            "ticket_delete",
            json!({"id": 1, "confirmation_token": token}),
        )
        .await;
    assert_eq!(
        (stolen.code(), team.site.api.count()),
        (Some("CONFIRMATION_REQUIRED"), 4)
    );

    team.site
        .api
        .reply([Reply::json(json!({"items": vec![json!({"id": 1}); 30]}))]);
    let kept = json!({"result_id": first.call("ticket_list", json!({})).await["result_id"]});
    assert_eq!(
        second.call("read_result", kept.clone()).await.code(),
        Some("NOT_FOUND")
    );
    first.call("read_result", kept).await.data();
    assert_eq!(team.site.audit_lines()[2]["caller"], "second");
}

#[tokio::test]
async fn a_task_belongs_to_its_caller() {
    let team = Team::at(Site::new(jobs::SPEC, "").await).await;
    let finished = jobs::slow_export(&team.site.api);
    let (first, second) = team.pair().await;
    let handle = first.call("start_export", json!({})).await;
    let id = &handle["task_id"];
    for cancel in [false, true] {
        let peeked = second
            .call("check_task", json!({"task_id": id, "cancel": cancel}))
            .await;
        assert_eq!(peeked.code(), Some("NOT_FOUND"));
    }
    let with_tasks = team
        .server
        .client(Hello {
            tasks: true,
            ..team.hello(json!({"sub": "second"}))
        })
        .await;
    for method in ["tasks/get", "tasks/cancel"] {
        assert_eq!(
            with_tasks.request(method, json!({"taskId": id})).await["error"]["code"],
            -32602
        );
    }
    finished.store(true, std::sync::atomic::Ordering::Relaxed);
    assert_eq!(jobs::end_of(&first, handle).await.data()["rows"], 3);
}

#[tokio::test]
async fn a_session_belongs_to_its_caller() {
    let team = Team::at(Site::helpdesk().await).await;
    let bearer = |name| format!("Bearer {}", team.issuer.token(json!({"sub": name})));
    let opened = knock(&team.server, &[("authorization", &bearer("first"))]).await;
    let session = opened.headers()["mcp-session-id"].to_str().unwrap();
    let mut statuses = Vec::new();
    for name in ["second", "first"] {
        let request = crate::support::http_client().delete(format!("{}/mcp", team.server.origin));
        let request = request
            .header("authorization", bearer(name))
            .header("mcp-session-id", session);
        statuses.push(request.send().await.unwrap().status().is_success());
    }
    assert_eq!(statuses, [false, true]);
}

#[tokio::test]
async fn scopes_hide_and_guard_tools_on_every_route() {
    let site = Site::helpdesk_with("description: Support tickets}", "scopes: [tickets]}").await;
    let team = Team::at(site).await;
    let lacking = team
        .server
        .client(team.hello(json!({"scope": "orders"})))
        .await;
    assert!(!lacking.tools().await.contains_key("ticket_get"));
    assert!(
        !lacking
            .call("search_tools", json!({"query": "get a ticket"}))
            .await
            .text()
            .contains("ticket_get")
    );
    for (method, params) in [
        (
            "tools/call",
            json!({"name": "ticket_get", "arguments": {"id": 1}}),
        ),
        (
            "tools/call",
            json!({
                "name": "call_read_tool",
                "arguments": {"name": "ticket_get", "arguments": {"id": 1}},
            }),
        ),
        ("resources/read", json!({"uri": "helpdesk://tickets/1"})),
    ] {
        let refused = lacking.request(method, params).await;
        assert_eq!(refused["status"], 403);
        assert!(
            refused["challenge"]
                .as_str()
                .unwrap()
                .contains(r#"error="insufficient_scope", scope="tickets""#)
        );
    }
    assert_eq!(team.site.api.count(), 0);
    for granted in [
        json!({"scope": "orders tickets"}),
        json!({"scp": ["tickets"]}),
    ] {
        let client = team.server.client(team.hello(granted)).await;
        client.call("ticket_get", json!({"id": 1})).await.data();
    }
}

#[tokio::test]
async fn an_edit_or_a_batch_asks_for_the_scopes_of_the_tools_behind_it() {
    let rules = "name: update\n    batch: true\n    scopes: [write]";
    let annotations = include_str!("../../../../../examples/helpdesk/openapi.mcp.yaml")
        .replacen("name: update", rules, 1)
        .replacen("name: get", "name: get\n    scopes: [read]", 1);
    let spec = include_str!("../../../../../examples/helpdesk/openapi.yaml");
    let team = Team::at(Site::new(spec, &annotations).await).await;
    let call = |name, arguments| json!({"name": name, "arguments": arguments});
    let batch = |name, shared, item| {
        call(
            "call_each",
            json!({"name": name, "arguments": shared, "each": [item]}),
        )
    };
    let id = json!({"id": 1});
    let edit = json!({"name": "ticket_update", "arguments": id, "edits": []});
    let direct = call("edit_resource", edit.clone());
    for (granted, params, wanted) in [
        ("read", batch("ticket_update", json!({}), id), "write"),
        ("read", direct.clone(), "write read"),
        ("write", direct.clone(), "write read"),
        ("read", call("call_write_tool", direct), "write read"),
        (
            "read",
            batch("edit_resource", edit.clone(), json!({})),
            "write read",
        ),
        (
            "read",
            batch("edit_resource", json!({}), edit),
            "write read",
        ),
    ] {
        let hello = team.hello(json!({"scope": granted}));
        let client = team.server.client(hello).await;
        let refused = client.request("tools/call", params).await;
        assert_eq!(refused["status"], 403, "{refused}");
        let challenge = refused["challenge"].as_str().unwrap();
        assert!(
            challenge.contains(&format!(r#"scope="{wanted}""#)),
            "{challenge}"
        );
    }
    assert_eq!(team.site.api.count(), 0);
}

#[tokio::test]
async fn a_claim_is_bound_into_the_request() {
    let team =
        Team::at(Site::helpdesk_with("{value: assistant}", r#"{from: "claim:sub"}"#).await).await;
    let (_, second) = team.pair().await;
    second
        .call("ticket_create", json!({"title": "Mine"}))
        .await
        .data();
    assert_eq!(team.site.api.requests()[0].json()["source"], "second");
}

#[tokio::test]
async fn the_api_gets_a_callers_own_credential_and_never_the_mcp_token() {
    let settings = "auth: bearer\ncaller_credential_header: X-Api-Token\ntools:";
    let team = Team::at(Site::helpdesk_with("tools:", settings).await).await;
    let token = team.issuer.token(json!({}));
    let mut hello = Hello::speaking(STATELESS).bearer(&token);
    team.server
        .client(hello.clone())
        .await
        .call("ticket_get", json!({"id": 1}))
        .await
        .data();
    hello
        .headers
        .push(("x-api-token", "the-callers-own".to_owned()));
    team.server
        .client(hello)
        .await
        .call("ticket_get", json!({"id": 1}))
        .await
        .data();
    let requests = team.site.api.requests();
    let sent: Vec<_> = requests
        .iter()
        .map(|request| request.header("authorization").unwrap())
        .collect();
    assert_eq!(sent, ["Bearer the-servers-own", "Bearer the-callers-own"]);

    let passed_on = knock(
        &team.server,
        &[
            ("authorization", &format!("Bearer {token}")),
            ("x-api-token", &token),
        ],
    )
    .await;
    assert_eq!(passed_on.status(), 400);
}
