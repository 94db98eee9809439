//! Resources and prompts.

use serde_json::{Value, json};

use crate::support::{Client, Reply, Site};

async fn read(client: &Client, uri: &str) -> Value {
    client.request("resources/read", json!({"uri": uri})).await
}

#[tokio::test]
async fn a_resource_has_the_guards_and_the_trimming_of_its_tool() {
    let site = Site::helpdesk().await;
    site.api.reply([
        Reply::json(json!({"id": 7, "internal_notes": "private"})),
        Reply::ok().status(404),
    ]);
    let client = site.client().await;
    let templates = client.request("resources/templates/list", json!({})).await;
    assert_eq!(
        templates["result"]["resourceTemplates"][0]["uriTemplate"],
        "helpdesk://tickets/{id}"
    );

    let found = read(&client, "helpdesk://tickets/7").await;
    assert_eq!(
        found["result"]["contents"][0]["text"],
        r#"{"success":true,"data":{"id":7}}"#
    );
    for (uri, code) in [
        ("helpdesk://tickets/8", -32002),
        ("helpdesk://tickets/seven", -32602),
        ("helpdesk://orders/1", -32002),
    ] {
        assert_eq!(read(&client, uri).await["error"]["code"], code, "{uri}");
    }
    assert_eq!(site.api.routes(), ["GET /tickets/7", "GET /tickets/8"]);
    assert_eq!(site.audit_lines().len(), 3);
}

#[tokio::test]
async fn each_group_has_a_page() {
    let site = Site::helpdesk().await;
    let client = site.client().await;
    let listed = client.request("resources/list", json!({})).await;
    let page = read(
        &client,
        listed["result"]["resources"][1]["uri"].as_str().unwrap(),
    )
    .await;
    let page = page["result"]["contents"][0]["text"].as_str().unwrap();
    assert!(
        page.starts_with("# order\n") && !page.contains("ticket_get"),
        "{page}"
    );
    assert!(
        page.contains("`order_refund` (danger)") && page.contains("`amount` (required)"),
        "{page}"
    );
}

#[tokio::test]
async fn a_prompt_is_listed_and_filled() {
    let site = Site::helpdesk().await;
    let client = site.client().await;
    let listed = client.request("prompts/list", json!({})).await;
    assert_eq!(
        listed["result"]["prompts"][0]["arguments"][0]["required"],
        true
    );
    let filled = client
        .request(
            "prompts/get",
            json!({"name": "triage", "arguments": {"id": "7"}}),
        )
        .await;
    let text = filled["result"]["messages"][0]["content"]["text"]
        .as_str()
        .unwrap();
    assert!(text.starts_with("Read ticket 7 and"), "{text}");
}
