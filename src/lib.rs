//! Generates a Rust MCP server from an OpenAPI spec and its annotations.

#[path = "../runtime/src/contract/mod.rs"]
pub mod contract;

pub mod annotations;
pub mod api;
pub mod curate;
pub mod diagnostic;
pub mod load;
pub mod normalise;
pub mod plan;
pub mod record;
pub mod render;
pub mod schema;
pub mod suppliers;
pub mod text;
pub mod write;

#[cfg(test)]
mod testing;
