//! Starts the help-desk API where its spec says that it is, or at the address given.

use tokio::net::TcpListener;

#[tokio::main(flavor = "current_thread")]
async fn main() -> std::io::Result<()> {
    let address = std::env::args().nth(1);
    let listener = TcpListener::bind(address.as_deref().unwrap_or("127.0.0.1:8750")).await?;
    println!("The help-desk API is at http://{}", listener.local_addr()?);
    axum::serve(listener, helpdesk_api::router()).await
}
