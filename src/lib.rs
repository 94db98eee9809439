//! Generates a Rust MCP server from an OpenAPI spec and its annotations.
//!
//! A pipeline with I/O only at its ends: [`spec`] reads a spec into an
//! [`spec::model::Api`], [`plan`] applies the [`annotations`], [`render`] gives a crate's files as
//! text, and [`mod@write`] brings a folder in line with them.

pub use openapi2mcp_runtime::{config, contract, vocabulary};

pub mod annotations;
pub mod cli;
pub mod curate;
pub mod diagnostic;
pub mod manifest;
pub mod plan;
pub mod render;
pub mod spec;
pub mod text;
pub mod write;

mod digest;
mod http;

#[cfg(test)]
mod testing;
