//! Generates a Rust MCP server from an OpenAPI spec and its annotations.
//!
//! A pipeline with I/O only at its ends: [`load`] reads a spec, [`normalise`] makes an
//! [`api::Api`] of it, [`plan`] applies the [`annotations`], [`render`] gives a crate's files as
//! text, and [`mod@write`] brings a folder in line with them.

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
pub mod text;
pub mod write;

mod digest;
mod http;
mod json;
mod schema;
mod suppliers;

#[cfg(test)]
mod testing;
