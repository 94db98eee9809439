//! How the test client's messages travel.

use std::collections::HashMap;
use std::sync::{Arc, Mutex, OnceLock};

use serde_json::Value;
use tokio::io::{AsyncBufReadExt, AsyncWriteExt, BufReader};
use tokio::process::{Child, ChildStdin};
use tokio::sync::{Mutex as AsyncMutex, oneshot};

use super::STATELESS;
use super::client::Ear;

pub(super) enum Transport {
    Stdio(Box<Pipes>),
    Http(Http),
}

impl Transport {
    /// Gives the answer, if the message is a request and the server lives to answer it.
    pub async fn send(&self, message: Value) -> Option<Value> {
        match self {
            Self::Stdio(pipes) => pipes.send(message).await,
            Self::Http(http) => http.send(message).await,
        }
    }
}

type Input = AsyncMutex<Option<ChildStdin>>;
/// Nothing, once the server has closed its output.
type Waiting = Mutex<Option<HashMap<u64, oneshot::Sender<Value>>>>;

pub(super) struct Pipes {
    pub process: AsyncMutex<Child>,
    pub input: Arc<Input>,
    waiting: Arc<Waiting>,
}

impl Pipes {
    pub fn new(mut process: Child, ear: Arc<Ear>) -> Self {
        let mut lines = BufReader::new(process.stdout.take().unwrap()).lines();
        let pipes = Self {
            input: Arc::new(AsyncMutex::new(process.stdin.take())),
            process: AsyncMutex::new(process),
            waiting: Arc::new(Mutex::new(Some(HashMap::new()))),
        };
        let (input, waiting) = (Arc::clone(&pipes.input), Arc::clone(&pipes.waiting));
        tokio::spawn(async move {
            // A line that is not JSON ends the conversation, so no test can pass with one.
            while let Ok(Some(line)) = lines.next_line().await
                && let Ok(message) = serde_json::from_str::<Value>(&line)
            {
                if message.get("method").is_none() {
                    deliver(&waiting, message);
                } else if let Some(answer) = ear.hear(message) {
                    write(&input, &answer).await;
                }
            }
            waiting.lock().unwrap().take();
        });
        pipes
    }

    async fn send(&self, message: Value) -> Option<Value> {
        let (sender, answer) = oneshot::channel();
        match message["id"].as_u64() {
            Some(id) => drop(self.waiting.lock().unwrap().as_mut()?.insert(id, sender)),
            None => drop(sender),
        }
        write(&self.input, &message).await?;
        answer.await.ok()
    }
}

fn deliver(waiting: &Waiting, answer: Value) -> Option<()> {
    let sender = waiting
        .lock()
        .unwrap()
        .as_mut()?
        .remove(&answer["id"].as_u64()?)?;
    sender.send(answer).ok()
}

async fn write(input: &Input, message: &Value) -> Option<()> {
    let line = format!("{message}\n");
    input
        .lock()
        .await
        .as_mut()?
        .write_all(line.as_bytes())
        .await
        .ok()
}

pub fn http_client() -> reqwest::Client {
    #[allow(deprecated, reason = "it is the provider that the servers use")]
    let _ = rustls::crypto::ring::default_provider().install_default();
    reqwest::Client::builder()
        .no_proxy()
        .tls_certs_only([])
        .build()
        .unwrap()
}

pub(super) struct Http {
    url: String,
    client: reqwest::Client,
    ear: Arc<Ear>,
    session: OnceLock<String>,
}

impl Http {
    pub fn new(url: String, ear: Arc<Ear>) -> Self {
        Self {
            url,
            client: http_client(),
            ear,
            session: OnceLock::new(),
        }
    }

    async fn post(&self, message: &Value) -> Option<reqwest::Response> {
        let hello = &self.ear.hello;
        let params = &message["params"];
        let name = ["name", "uri", "taskId"]
            .iter()
            .find_map(|member| params[member].as_str());
        let stateless = |value: Option<_>| value.filter(|_| hello.version == STATELESS);
        let headers = [
            ("accept", Some("application/json, text/event-stream")),
            ("content-type", Some("application/json")),
            ("mcp-protocol-version", Some(hello.version)),
            ("mcp-session-id", self.session.get().map(String::as_str)),
            ("mcp-method", stateless(message["method"].as_str())),
            ("mcp-name", stateless(name)),
        ];
        let headers = headers
            .into_iter()
            .filter_map(|(name, value)| Some((name, value?)));
        let headers = headers.chain(
            hello
                .headers
                .iter()
                .map(|(name, value)| (*name, value.as_str())),
        );
        let request = headers.fold(self.client.post(&self.url), |request, (name, value)| {
            request.header(name, value)
        });
        request.body(message.to_string()).send().await.ok()
    }

    /// An answer that is an HTTP error also has the members `status` and `challenge`.
    async fn send(&self, message: Value) -> Option<Value> {
        let mut response = self.post(&message).await?;
        let header = |name| Some(response.headers().get(name)?.to_str().ok()?.to_owned());
        header("mcp-session-id").map(|id| self.session.set(id));
        if !header("content-type")?.starts_with("text/event-stream") {
            let (status, challenge) = (response.status(), header("www-authenticate"));
            let mut answer: Value = serde_json::from_slice(&response.bytes().await.ok()?).ok()?;
            if !status.is_success() {
                (answer["status"], answer["challenge"]) =
                    (status.as_u16().into(), challenge.into());
            }
            return Some(answer);
        }
        let mut unread = Vec::new();
        loop {
            unread.extend(response.chunk().await.ok()??);
            while let Some(end) = unread.iter().position(|&byte| byte == b'\n') {
                let line: Vec<_> = unread.drain(..=end).collect();
                let Some(Ok(event)) = line
                    .strip_prefix(b"data:")
                    .map(serde_json::from_slice::<Value>)
                else {
                    continue;
                };
                if event.get("method").is_none() {
                    return Some(event);
                } else if let Some(answer) = self.ear.hear(event) {
                    self.post(&answer).await;
                }
            }
        }
    }
}
