//! How a login's redirect gets back: from the browser to a loopback port, or pasted by hand.

use std::collections::HashMap;
use std::io;

use tokio::io::{AsyncBufReadExt, AsyncReadExt, AsyncWriteExt, BufReader};
use tokio::net::{TcpListener, TcpStream};
use tokio::sync::mpsc::{UnboundedSender, unbounded_channel};
use url::form_urlencoded;

use crate::config::SecureUrl;
use crate::outcome::{ErrorCode, Failure};
use crate::serve::stderr::tell;
use crate::upstream::error_words;

const MAX_HEAD_BYTES: u64 = 64 * 1024;

/// The code that a redirect brought, or why there is none.
type Outcome = Result<String, Failure>;

#[derive(Debug)]
pub(super) struct Redirects {
    /// As the provider must be told it.
    pub url: String,
    /// `None` for a URL that is not ours to serve.
    listener: Option<TcpListener>,
}

impl Redirects {
    /// A loopback URL without a port gets a free one (RFC 8252).
    pub(super) async fn listen(chosen: Option<&SecureUrl>) -> Result<Self, Failure> {
        let (host, port, rest) = match chosen {
            None => ("127.0.0.1", None, "/callback"),
            Some(SecureUrl { url, .. }) if url.scheme() == "http" => {
                let host = url.host_str().unwrap_or_default();
                (host, url.port(), &url[url::Position::BeforePath..])
            }
            Some(chosen) => {
                let (url, listener) = (chosen.text.clone(), None);
                return Ok(Self { url, listener });
            }
        };
        let address = format!("{host}:{}", port.unwrap_or(0));
        let unusable = |cause| {
            Failure::not_configured(format!(
                "The redirect cannot be received on {address}: {cause}."
            ))
        };
        let listener = TcpListener::bind(&address).await.map_err(unusable)?;
        let free_port = listener.local_addr().map_err(unusable)?.port();
        let url = match chosen.filter(|_| port.is_some()) {
            // Providers compare it letter by letter.
            Some(chosen) => chosen.text.clone(),
            None => format!("http://{host}:{free_port}{rest}"),
        };
        let listener = Some(listener);
        Ok(Self { url, listener })
    }

    /// Waits for the redirect that carries `state`. Any other is not ours, and is ignored.
    pub(super) async fn code(self, state: &str) -> Outcome {
        let (sender, mut outcomes) = unbounded_channel();
        let (pasted, own_state) = (sender.clone(), state.to_owned());
        std::thread::spawn(move || read_pasted(&own_state, &pasted));
        let serving = async move {
            while let Some(listener) = &self.listener
                && let Ok((stream, _)) = listener.accept().await
            {
                // Browsers open connections that they never use.
                tokio::spawn(answer(stream, state.to_owned(), sender.clone()));
            }
            drop(sender);
            std::future::pending().await
        };
        let outcome = tokio::select! {
            outcome = outcomes.recv() => outcome,
            never = serving => never,
        };
        outcome.unwrap_or_else(|| Err(Failure::rejected("No redirect was pasted.")))
    }
}

fn read_pasted(state: &str, outcomes: &UnboundedSender<Outcome>) {
    for line in io::stdin().lines().map_while(Result::ok) {
        if let Some(outcome) = outcome(line.trim().trim_matches(['"', '\'']), state) {
            let _ = outcomes.send(outcome);
            return;
        }
        tell("That is not the address of this login's redirect. Paste all of it.");
    }
}

async fn answer(
    stream: TcpStream,
    state: String,
    outcomes: UnboundedSender<Outcome>,
) -> io::Result<()> {
    let (reader, mut writer) = stream.into_split();
    let mut lines = BufReader::new(reader.take(MAX_HEAD_BYTES)).lines();
    let first = lines.next_line().await?.unwrap_or_default();
    while lines
        .next_line()
        .await?
        .is_some_and(|line| !line.is_empty())
    {}
    let outcome = outcome(first.split(' ').nth(1).unwrap_or_default(), &state);
    let (status, page) = match outcome {
        Some(_) => (
            "200 OK",
            "You can close this page and return to the terminal.",
        ),
        None => (
            "400 Bad Request",
            "This is not the redirect that `login` waits for.",
        ),
    };
    let length = page.len();
    let response = format!(
        "HTTP/1.1 {status}\r\ncontent-type: text/plain\r\ncontent-length: {length}\r\n\
         connection: close\r\n\r\n{page}"
    );
    let written = writer.write_all(response.as_bytes()).await;
    if let Some(outcome) = outcome {
        let _ = outcomes.send(outcome);
    }
    written
}

/// `None` unless `address` is the redirect for `state`.
fn outcome(address: &str, state: &str) -> Option<Outcome> {
    let query = address.split('#').next()?.split_once('?')?.1;
    let fields: HashMap<_, _> = form_urlencoded::parse(query.as_bytes()).collect();
    if fields.get("state")? != state {
        return None;
    }
    let refusal = || {
        let words = error_words(|name| fields.get(name).map(|it| &**it));
        let message = format!("The provider refused the login{words}.");
        Failure::new(ErrorCode::Unauthorized, message)
    };
    Some(
        fields
            .get("code")
            .map(|it| it.to_string())
            .ok_or_else(refusal),
    )
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_a_redirect_with_our_state_counts() {
        let of = |address| outcome(address, "s").map(|it| it.map_err(|failure| failure.message));
        assert_eq!(
            of("https://a.test/cb?state=s&code=a%2Fb#_=_"),
            Some(Ok("a/b".into()))
        );
        assert_eq!(
            of("/cb?error=access_denied&state=s"),
            Some(Err("The provider refused the login: access_denied.".into()))
        );
        for stranger in [
            "/cb?code=a&state=t",
            "/cb?code=a",
            "/favicon.ico",
            "/cb?error=e",
        ] {
            assert_eq!(of(stranger), None);
        }
    }
}
