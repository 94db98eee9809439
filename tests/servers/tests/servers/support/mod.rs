//! A mock API, servers in front of it, and clients of those.

mod client;
mod mock;
mod site;
mod transport;

use std::time::Duration;

pub use client::{Answer, Client, HANDSHAKE, Hello, STATELESS, YES};
pub use mock::{MockApi, Reply, Request};
pub use site::{HttpServer, Launch, Site};
pub use transport::http_client;

/// Long enough for a loaded machine. Only a test that is failing waits this long.
pub const PATIENCE: Duration = Duration::from_secs(90);

/// Waits until something has become true.
pub async fn until(what: &str, mut holds: impl AsyncFnMut() -> bool) {
    let waiting = async {
        while !holds().await {
            tokio::time::sleep(Duration::from_millis(20)).await;
        }
    };
    let waited = tokio::time::timeout(PATIENCE, waiting).await;
    assert!(waited.is_ok(), "gave up waiting until {what}");
}
