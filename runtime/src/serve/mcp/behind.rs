//! The tools that a JSON-RPC message would run, for a transport that must know before it is run.

use std::sync::Arc;

use serde_json::Value;

use super::resources;
use crate::caller::Caller;
use crate::contract::BuiltIn;
use crate::pipeline::engine::Engine;
use crate::registry::{Entry, Kind};

/// The tool at the end of all relays and, for an edit, the one that reads its resource.
pub(crate) fn tools_behind(
    engine: &Engine,
    caller: &Caller,
    message: &Value,
) -> Option<Vec<Arc<Entry>>> {
    let params = &message["params"];
    let mut name = match message["method"].as_str()? {
        "tools/call" => params["name"].as_str()?,
        "resources/read" => &resources::matching(engine, params["uri"].as_str()?)?.0.tool,
        _ => return None,
    };
    // In a batch, an item's arguments lie over the shared ones.
    let mut layers = vec![&params["arguments"]];
    let mut is_edit = false;
    loop {
        let tool = engine.registry.offered(name, caller).ok()?;
        let Kind::BuiltIn(
            relay @ (BuiltIn::CallRead | BuiltIn::CallWrite | BuiltIn::Edit | BuiltIn::CallEach),
        ) = tool.kind
        else {
            let reader = is_edit.then(|| engine.registry.reader_for_edits(&tool));
            return Some([tool].into_iter().chain(reader.flatten()).collect());
        };
        is_edit |= relay == BuiltIn::Edit;
        name = layers.iter().find_map(|layer| layer["name"].as_str())?;
        // All items must be for one tool, so the first stands for all.
        let item = layers.iter().find_map(|layer| layer["each"].get(0));
        let shared = layers.iter().filter_map(|layer| layer.get("arguments"));
        layers = item.into_iter().chain(shared).collect();
    }
}
