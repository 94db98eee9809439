//! The server's own command line.

use std::process::Output;

use serde_json::{Value, json};

use crate::support::{Reply, Site};

fn printed(output: &Output) -> Value {
    serde_json::from_slice(&output.stdout).unwrap()
}

#[tokio::test]
async fn list_shows_each_tool_on_a_line() {
    let site = Site::helpdesk().await;
    let output = site.server().run(&["list", "--groups", "order"]).await;
    let text = String::from_utf8(output.stdout).unwrap();
    let rows: Vec<Vec<_>> = text
        .lines()
        .map(|line| line.split_whitespace().take(2).collect())
        .collect();
    assert_eq!(rows, [["order_get", "read"], ["order_refund", "danger"]]);
    assert!(
        !site.state_folder().exists(),
        "listing opened the state folder"
    );
}

#[tokio::test]
async fn call_confirms_and_reads_on_across_processes() {
    let site = Site::helpdesk().await;
    let call = async |tool, arguments: Value| {
        site.server()
            .run(&["call", tool, &arguments.to_string()])
            .await
    };

    let asked = call("ticket_delete", json!({"id": 7})).await;
    assert_eq!((asked.status.code(), site.api.writes().len()), (Some(1), 0));
    let confirmed = json!({"id": 7, "confirmation_token": printed(&asked)["confirmation_token"]});
    assert!(call("ticket_delete", confirmed).await.status.success());
    assert_eq!(site.api.writes(), ["DELETE /tickets/7"]);

    let items = Value::from_iter((0..25).map(|id| json!({"id": id})));
    site.api.reply([Reply::json(json!({"items": items}))]);
    let page = printed(&call("ticket_list", json!({})).await);
    let rest = call(
        "read_result",
        json!({"result_id": page["result_id"], "path": "items", "offset": 24}),
    )
    .await;
    assert_eq!(printed(&rest)["data"], json!([{"id": 24}]));
}

#[tokio::test]
async fn mistakes_end_with_status_2_and_their_cause() {
    let site = Site::helpdesk().await;
    for (arguments, cause) in [
        (["call", "ticket_get", "{id: 7}"], "JSON object"),
        (["call", "tiket_get", "{}"], "ticket_get"),
        (["list", "--groups", "tickets"], "\"ticket\"?"),
        (["list", "--listing", "some"], "--listing is wrong"),
    ] {
        let output = site.server().run(&arguments).await;
        let said = String::from_utf8(output.stderr).unwrap();
        assert!(
            output.status.code() == Some(2) && said.contains(cause),
            "{said}"
        );
    }
}

#[tokio::test]
async fn config_has_the_flags_given_and_no_secret() {
    let site = Site::helpdesk_with("tools:", "auth: bearer\ntools:").await;
    let launch = site.server().set("TOKEN", "s3cr3t-value");
    let output = launch
        .run(&["config", "claude-desktop", "--read-only"])
        .await;
    let variables = &printed(&output)["mcpServers"]["test-mcp"]["env"];
    assert_eq!(variables["TEST_MCP_READ_ONLY"], "true");
    assert_eq!(variables["TEST_MCP_TOKEN"], "<TEST_MCP_TOKEN>");
    assert!(variables["TEST_MCP_BASE_URL"].is_string());
}

#[tokio::test]
async fn config_pins_the_urls_of_a_fetched_spec() {
    let site = Site::helpdesk().await;
    let flows = json!({"clientCredentials": {"tokenUrl": "http://127.0.0.1:9/token"}});
    site.api.reply([Reply::json(json!({
        "openapi": "3.1.0",
        "servers": [{"url": "http://127.0.0.1:9/v1"}],
        "paths": {"/a": {"get": {"security": [{"id": []}]}}},
        "components": {"securitySchemes": {"id": {"type": "oauth2", "flows": flows}}},
    }))]);
    let mut command = tokio::process::Command::new(crate::support::OPENAPI2MCP);
    command.args(["run", &site.api.url, "--name", "t", "config", "cursor"]);
    let entry = printed(&command.output().await.unwrap());
    let variables = &entry["mcpServers"]["t"]["env"];
    assert_eq!(variables["T_BASE_URL"], "http://127.0.0.1:9/v1");
    assert_eq!(variables["T_ID_TOKEN_URL"], "http://127.0.0.1:9/token");
}

#[tokio::test]
async fn config_prints_no_key_in_a_base_url() {
    let site = Site::helpdesk().await;
    let server = site
        .server()
        .set("BASE_URL", format!("{}?api_key=s3cr3t-value", site.api.url));
    let entry = printed(&server.run(&["config", "claude-desktop"]).await);
    assert_eq!(
        entry["mcpServers"]["test-mcp"]["env"]["TEST_MCP_BASE_URL"],
        "<TEST_MCP_BASE_URL>"
    );
}

#[tokio::test]
async fn a_missing_certificate_is_blamed_on_its_flag() {
    let site = Site::helpdesk().await;
    let url = site.api.url.replace("http:", "https:");
    let server = site.server().set("BASE_URL", url);
    for flag in ["--ca-cert", "--client-cert", "--client-key"] {
        let output = server
            .run(&["call", "ticket_list", flag, "missing.pem"])
            .await;
        let message = printed(&output)["message"].to_string();
        assert!(
            message.contains(&format!("{flag} is wrong: its file")),
            "{message}"
        );
    }
}

#[tokio::test]
async fn a_setting_that_stands_in_the_way_is_named() {
    let site = Site::helpdesk().await;
    for (arguments, cause) in [
        (["--http", "127.0.0.1:0", "config", "cursor"], "`--http`"),
        (
            ["--read-only", "call", "ticket_create", "{}"],
            "`--read-only`",
        ),
    ] {
        let output = site.server().run(&arguments).await;
        let said = String::from_utf8(output.stderr).unwrap();
        assert_eq!(output.status.code(), Some(2), "{said}");
        assert!(said.contains(cause), "{said}");
    }
}

#[tokio::test]
async fn doctor_names_all_missing_variables_at_once() {
    let rules = "auth: bearer
headers:
  X-User: {from: 'claim:sub'}
  X-Tenant: {from: 'env:DESK_TENANT'}
  X-Region: {from: 'env:DESK_REGION'}
tools:";
    let site = Site::helpdesk_with("tools:", rules).await;
    let report = String::from_utf8(site.server().run(&["doctor"]).await.stdout).unwrap();
    for variable in ["DESK_TENANT", "DESK_REGION", "TEST_MCP_TOKEN"] {
        assert_eq!(report.matches(variable).count(), 1, "{report}");
    }
}
