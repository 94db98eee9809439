//! Connections: how many there may be, how slow they may be, and how they end.

use std::convert::Infallible;
use std::pin::Pin;
use std::sync::Arc;
use std::time::Duration;
use std::{io, net};

use hyper::server::conn::http1;
use hyper::service::service_fn;
use hyper_util::rt::{TokioIo, TokioTimer};
use hyper_util::server::graceful::{GracefulShutdown, Watcher};
use tokio::io::AsyncWrite;
use tokio::net::{TcpListener, TcpStream};
use tokio::runtime::Handle;
use tokio_io_timeout::TimeoutWriter;
use tokio_util::sync::CancellationToken;

use super::Router;
use super::connections::{Connection, Connections};

const MAX_HEAD_BYTES: usize = 64 * 1024;
const MAX_IDLE_TIMEOUT: Duration = Duration::from_secs(24 * 60 * 60);
const WRITE_TIMEOUT: Duration = Duration::from_secs(30);
const TIME_TO_CLOSE: Duration = Duration::from_secs(5);
const PAUSE_AFTER_FAULT: Duration = Duration::from_millis(100);

pub(super) async fn serve(
    listener: TcpListener,
    router: Arc<Router>,
    workers: &[Handle],
    idle_timeout: Duration,
    closing: &CancellationToken,
) {
    let (connections, shutdown) = (Connections::new(), GracefulShutdown::new());
    let mut http = http1::Builder::new();
    // hyper's wait for a request's head begins when the last response ends.
    http.timer(TokioTimer::new())
        .header_read_timeout(idle_timeout.min(MAX_IDLE_TIMEOUT))
        .max_buf_size(MAX_HEAD_BYTES);
    for worker in workers.iter().cycle() {
        let Some(accepted) = closing.run_until_cancelled(listener.accept()).await else {
            break;
        };
        match accepted.and_then(|(stream, _)| stream.into_std()) {
            Ok(stream) => match connections.admit().await {
                Some(connection) => {
                    let (http, router) = (http.clone(), Arc::clone(&router));
                    worker.spawn(serve_connection(
                        stream,
                        connection,
                        http,
                        router,
                        shutdown.watcher(),
                    ));
                }
                None => turn_away(stream),
            },
            Err(cause) => {
                tracing::warn!("a connection was not accepted: {cause}");
                // The usual cause is a limit on open files that is lower than ours on connections.
                connections.shed();
                tokio::time::sleep(PAUSE_AFTER_FAULT).await;
            }
        }
    }
    drop(listener);
    tokio::select! {
        () = shutdown.shutdown() => {}
        () = async { router.drain().await; tokio::time::sleep(TIME_TO_CLOSE).await } => {}
    }
}

async fn serve_connection(
    stream: net::TcpStream,
    connection: Arc<Connection>,
    http: http1::Builder,
    router: Arc<Router>,
    watcher: Watcher,
) -> io::Result<()> {
    let stream = TcpStream::from_std(stream)?;
    stream.set_nodelay(true)?;
    let local = stream.local_addr()?.ip();
    let evicted = connection.evicted.clone();
    let service = service_fn(move |request| {
        let (router, connection) = (Arc::clone(&router), Arc::clone(&connection));
        async move { Ok::<_, Infallible>(router.respond(request, &connection, local).await) }
    });
    let stream = TokioIo::new(with_write_timeout(stream));
    let serving = watcher.watch(http.serve_connection(stream, service));
    let served = evicted.run_until_cancelled(serving).await;
    served.unwrap_or(Ok(())).map_err(io::Error::other)
}

fn turn_away(mut stream: net::TcpStream) {
    const BUSY: &[u8] = b"HTTP/1.1 503 Service Unavailable\r\nretry-after: 1\r\n\
        content-length: 0\r\nconnection: close\r\n\r\n";
    // A new socket has room for this, so one write that does not wait is enough.
    let _ = io::Write::write(&mut stream, BUSY);
}

/// Gives up on a client that has stopped reading.
fn with_write_timeout<S: AsyncWrite>(stream: S) -> Pin<Box<TimeoutWriter<S>>> {
    let mut stream = TimeoutWriter::new(stream);
    stream.set_timeout(Some(WRITE_TIMEOUT));
    Box::pin(stream)
}

#[cfg(test)]
mod tests {
    use tokio::io::AsyncWriteExt;

    use super::*;

    #[tokio::test(start_paused = true)]
    async fn a_client_that_does_not_read_is_given_up() {
        let (stream, _client) = tokio::io::duplex(4);
        let written = with_write_timeout(stream)
            .write_all(b"more than four")
            .await;
        assert_eq!(written.unwrap_err().kind(), io::ErrorKind::TimedOut);
    }
}
