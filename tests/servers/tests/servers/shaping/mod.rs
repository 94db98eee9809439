//! What a model gets of a reply, through a running server.

mod editing;
mod losses;

use serde_json::{Value, json};

use crate::support::{Client, Hello, Reply, Site};

const SPEC: &str = r##"
openapi: 3.0.3
info: {title: Shop, version: "1"}
security: [{bearer: []}]
paths:
  /orders:
    get:
      operationId: listOrders
      responses: &page
        "200":
          description: A page
          content:
            application/json:
              schema:
                type: object
                properties:
                  orders: {type: array, items: {$ref: "#/components/schemas/Order"}}
    post:
      operationId: importOrders
      responses: *page
  /anything:
    get:
      operationId: getAnything
      responses: {"200": {description: Anything}}
components:
  securitySchemes:
    bearer: {type: http, scheme: bearer}
  schemas:
    Order:
      type: object
      properties:
        id: {type: integer}
        amt: {type: integer}
        created: {type: integer, format: unix-time}
        pin: {type: string, format: password}
        notes: {type: string}
        buyer:
          type: object
          properties: {email: {type: string}, phone: {type: string}}
"##;

const ANNOTATIONS: &str = "
version: 1
tools:
  '* /orders':
    max_items: 2
    summary:
      - orders.id
      - {path: orders.amt, name: amount, unit: cents}
      - orders.created
      - orders.pin
      - orders.buyer.email
";

const TOKEN: &str = "token-of-the-server";

async fn shop() -> (Site, Client) {
    let site = Site::new(SPEC, ANNOTATIONS).await;
    let launch = site.server().set("BEARER", TOKEN);
    let client = launch.stdio(Hello::default()).await;
    (site, client)
}

fn page() -> Value {
    let buyer = json!({"email": "ada@example.com", "phone": "private"});
    let order = |id| {
        json!({
            "id": id, "amt": 5, "created": 86_400,
            "pin": "private", "notes": "private", "buyer": buyer,
        })
    };
    json!({"orders": [order(1), order(2), order(3)], "next_cursor": "c2"})
}

fn summarised(id: u32) -> Value {
    json!({
        "id": id,
        "amount": 5,
        "created": 86_400,
        "created_iso": "1970-01-02T00:00:00Z",
        "pin": "[REDACTED]",
        "buyer": {"email": "ada@example.com"},
    })
}

#[tokio::test]
async fn reads_writes_and_replays_are_summarised_and_lose_nothing() {
    let (site, client) = shop().await;
    site.api.reply([Reply::json(page())]);
    for tool in ["list_orders", "import_orders", "import_orders"] {
        let answer = client.call(tool, json!({})).await;
        assert_eq!(
            *answer.data(),
            json!({"orders": [summarised(1), summarised(2)]})
        );
        assert_eq!(answer["omitted"], json!({"orders": 1}));
        assert_eq!(answer["paging"], json!({"next_cursor": "c2"}));
        assert_eq!(answer["units"], json!({"orders.amount": "cents"}));

        let rest = json!({"result_id": answer["result_id"], "path": "orders", "offset": 2});
        let rest = client.call("read_result", rest).await;
        assert_eq!(*rest.data(), json!([summarised(3)]));
    }
    assert_eq!(site.api.count(), 2);
    client.close().await;
    assert!(!json!(site.audit_lines()).to_string().contains("private"));
}

#[tokio::test]
async fn every_result_fits_the_output_schema() {
    let (site, client) = shop().await;
    let schema = &client.tools().await["list_orders"]["outputSchema"];
    let validator = jsonschema::validator_for(schema).unwrap();
    for reply in [
        Reply::json(page()).header("link", "</orders?page=2>; rel=next"),
        Reply::json(json!({"orders": [{"id": {"v": 1}, "amt": "5", "buyer": "private"}, null]})),
        Reply::json(json!({"orders": {"id": 1, "buyer": [{"email": 7}]}})),
        Reply::json(json!([{"other": "private"}])),
        Reply::json(json!("private")),
        Reply::bytes("text/html", "<p>private</p>"),
        Reply::bytes("image/png", "private"),
        Reply::bytes("text/plain", "").status(204),
        Reply::json(json!({"message": "stale", "current": page()})).status(409),
    ] {
        site.api.reply([reply]);
        let answer = client.call("list_orders", json!({})).await;
        let result = &answer.result()["structuredContent"];
        assert!(validator.is_valid(result), "{result}");
        assert_eq!(answer.text(), result.to_string());
        assert!(!answer.message.to_string().contains("private"), "{result}");
    }
}

#[tokio::test]
async fn a_huge_reply_fits_a_host_and_hides_the_credential() {
    let (site, client) = shop().await;
    let row = |id| json!({"id": id, "body": format!("{TOKEN} said: {}", "word ".repeat(200))});
    site.api.reply([Reply::json((0..1000).map(row).collect())]);
    let answer = client.call("get_anything", json!({})).await;
    assert!(answer.text().len() <= 10_000 && !answer.text().contains(TOKEN));
    assert_eq!(answer["omitted"]["items"], 980);

    let last = json!({"result_id": answer["result_id"], "path": "items.999.body"});
    let last = client.call("read_result", last).await;
    assert_eq!(
        *last.data(),
        format!("[REDACTED] said: {}", "word ".repeat(200))
    );
}

#[tokio::test]
async fn files_become_content_of_their_kind() {
    let (site, client) = shop().await;
    let (jpeg, other) = ((&b"\xff\xd8\xff"[..], "/9j/"), (&b"\0\x01\x02"[..], "AAEC"));
    for (media_type, (bytes, base64), kind, base64_at) in [
        ("image/jpeg", jpeg, "image", "/data"),
        ("image/tiff", other, "resource", "/resource/blob"),
        ("audio/wav", other, "audio", "/data"),
        ("application/pdf", other, "resource", "/resource/blob"),
    ] {
        site.api.reply([Reply::bytes(media_type, bytes)]);
        let answer = client.call("get_anything", json!({})).await;
        let result: serde_json::Value = serde_json::from_str(answer.text()).unwrap();
        assert_eq!(
            result["data"],
            json!({"media_type": media_type, "bytes": 3})
        );
        let is_structured = answer.result().get("structuredContent").is_some();
        assert_eq!(is_structured, kind != "image");
        let block = &answer.result()["content"][1];
        assert_eq!(block["type"], kind);
        assert_eq!(block.pointer(base64_at), Some(&json!(base64)));
    }
}
