//! Makes every decision about a server, from an API and its annotations.

mod model;

pub use model::*;
