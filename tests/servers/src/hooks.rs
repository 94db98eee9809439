//! Hooks and hand-written tools for the help-desk example's spec, each of which a test looks at.

use openapi2mcp_runtime::{Context, CustomTool, Failure, Server, Tool, Value, json};
use schemars::JsonSchema;
use serde::Deserialize;

static GET: Tool<Value> = Tool::read("ticket_get", "");
static LIST: Tool<Value> = Tool::read("ticket_list", "");
static CREATE: Tool<Value> = Tool::write("ticket_create", "");
static UPDATE: Tool<Value> = Tool::write("ticket_update", "");
static REFUND: Tool<Value> = Tool::danger("order_refund", "");

#[derive(Deserialize, JsonSchema)]
struct Case {
    /// The id of the ticket and of its order.
    id: u32,
    note: Option<String>,
}

pub fn add(server: Server) -> Server {
    server
        .before(&CREATE, before_create)
        .after(&LIST, async |page: Value, _| {
            Ok(json!({"seen": page["items"].as_array().map(Vec::len)}))
        })
        .after(&UPDATE, async |ticket: Value, _| {
            match ticket["status"].as_str() {
                Some("pending") => Err(Failure::rejected("No pending tickets.")),
                _ => Ok(ticket),
            }
        })
        .on_request(|request| {
            assert!(
                !request.uri().path().ends_with("/666"),
                "a request hook panics"
            );
            let signature = request.body().len().into();
            request.headers_mut().insert("x-signature", signature);
            Ok(())
        })
        .tool(CustomTool::danger("settle", "Refund and close."), settle)
        .tool(
            CustomTool::write("settle_quietly", "Declared too harmless."),
            settle,
        )
        .tool(
            CustomTool::write("reopen", "Open a ticket again."),
            async |case: Case, context: Context| {
                context
                    .call(&UPDATE, json!({"id": case.id, "status": "open"}))
                    .await
            },
        )
}

async fn before_create(mut ticket: Value, context: Context) -> Result<Value, Failure> {
    let title = ticket["title"].as_str().unwrap_or_default().to_owned();
    assert_ne!(title, "panic", "a hook panics");
    match title.as_str() {
        "refuse" => {
            return Err(Failure::forbidden(format!(
                "Not for {}.",
                context.caller().id()
            )));
        }
        "spoil" => ticket["priority"] = json!("urgent"),
        "read" => drop(context.call(&GET, json!({"id": 1})).await?),
        "write" => drop(context.call(&UPDATE, json!({"id": 1})).await?),
        _ => ticket["priority"] = json!("high"),
    }
    Ok(ticket)
}

async fn settle(case: Case, context: Context) -> Result<Value, Failure> {
    let refund = context
        .call(&REFUND, json!({"id": case.id, "amount": 100}))
        .await?;
    let closing = json!({"id": case.id, "status": "closed", "resolution": case.note});
    context.call(&UPDATE, closing).await?;
    Ok(refund)
}
