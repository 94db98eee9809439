//! The sessions of the handshake versions: whose each is, and which ends when there are too many.

use std::collections::HashMap;
use std::sync::Arc;
use std::time::{Duration, Instant};

use bytes::Bytes;
use http::{HeaderMap, HeaderValue, StatusCode};
use parking_lot::Mutex;
use rmcp::transport::streamable_http_server::SessionManager;
use rmcp::transport::streamable_http_server::session::local::LocalSessionManager;
use serde::Deserialize;
use serde_json::json;
use serde_json::value::RawValue;

use super::Refusal;
use crate::caller::Caller;

pub(super) const SESSION_ID: &str = "mcp-session-id";
const MAX_SESSIONS: usize = 10_000;
const SESSION_IDLE_TIME: Duration = Duration::from_secs(30 * 60);
/// How long an answer is held for a client that lost its stream.
const TIME_TO_RESUME: Duration = Duration::from_secs(5);
/// A session keeps its `initialize` for as long as it lasts.
const MAX_INITIALIZE_BYTES: usize = 4096;

/// For each caller, when each of their sessions was last used.
type Owners = HashMap<String, HashMap<Arc<str>, Instant>>;

#[derive(Debug)]
pub(super) struct Sessions {
    pub manager: Arc<LocalSessionManager>,
    owners: Mutex<Owners>,
}

impl Sessions {
    pub(super) fn new() -> Self {
        let mut manager = LocalSessionManager::default();
        manager.session_config.keep_alive = Some(SESSION_IDLE_TIME);
        manager.session_config.completed_cache_ttl = TIME_TO_RESUME;
        Self {
            manager: Arc::new(manager),
            owners: Mutex::default(),
        }
    }

    /// Another caller's session is as absent as one that has ended.
    pub(super) fn check(&self, request: &HeaderMap, caller: &Caller) -> Result<(), Refusal> {
        let mut ids = request.get_all(SESSION_ID).iter();
        ids.try_for_each(|id| {
            let mut owners = self.owners.lock();
            *owners.get_mut(caller.id())?.get_mut(id.to_str().ok()?)? = Instant::now();
            Some(())
        })
        .ok_or_else(|| Refusal::new(StatusCode::NOT_FOUND, "There is no such session."))
    }

    /// Notes the session that a response opens, and ends another if that makes too many.
    pub(super) async fn note(&self, response: &HeaderMap, caller: &Caller) {
        let Some(id) = response.get(SESSION_ID).and_then(|id| id.to_str().ok()) else {
            return;
        };
        let live = self.manager.sessions.read().await;
        let surplus = {
            let mut owners = self.owners.lock();
            let own = owners.entry(caller.id().to_owned()).or_default();
            own.insert(id.into(), Instant::now());
            // rmcp does not say when a session ends, so the ended ones are swept now and then.
            if owners.values().map(HashMap::len).sum::<usize>() > live.len() * 2 {
                owners.retain(|_, own| {
                    own.retain(|id, _| live.contains_key(id));
                    !own.is_empty()
                });
            }
            (live.len() > MAX_SESSIONS).then(|| evict(&mut owners, |id| live.contains_key(id)))
        };
        drop(live);
        if let Some(id) = surplus.flatten() {
            let _ = self.manager.close_session(&id).await;
        }
    }

    /// Drops an answer that needs no holding. rmcp goes through all that it holds at each message.
    pub(super) async fn release(&self, session: &HeaderValue, stream: u64) {
        let id = session.to_str().unwrap_or_default();
        let handle = self.manager.sessions.read().await.get(id).cloned();
        if let Some(handle) = handle {
            let _ = handle.close_request_wise_channel(stream).await;
        }
    }
}

/// Takes out the least recently used session of the caller who has the most.
fn evict(owners: &mut Owners, is_live: impl Fn(&str) -> bool) -> Option<Arc<str>> {
    loop {
        let own = owners.values_mut().max_by_key(|own| own.len())?;
        let id = Arc::clone(own.iter().min_by_key(|(_, used)| **used)?.0);
        own.remove(&id);
        if is_live(&id) {
            return Some(id);
        }
        own.retain(|id, _| is_live(id));
    }
}

#[derive(Deserialize)]
struct Message<'a> {
    method: String,
    #[serde(borrow)]
    id: &'a RawValue,
    #[serde(borrow)]
    params: &'a RawValue,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct InitializeParams<'a> {
    #[serde(borrow)]
    protocol_version: &'a RawValue,
    #[serde(borrow)]
    capabilities: Capabilities<'a>,
}

#[derive(Deserialize)]
struct Capabilities<'a> {
    #[serde(borrow)]
    elicitation: Option<&'a RawValue>,
}

/// Cuts a large `initialize`, as one with icons, down to what this server uses.
pub(super) fn trim_initialize(body: Bytes) -> Result<Bytes, Refusal> {
    if body.len() <= MAX_INITIALIZE_BYTES {
        return Ok(body);
    }
    let message = serde_json::from_slice::<Message<'_>>(&body).ok();
    let Some(Message { id, params, .. }) = message.filter(|it| it.method == "initialize") else {
        return Ok(body);
    };
    let initialize = serde_json::from_str::<InitializeParams<'_>>(params.get())
        .ok()
        .filter(|initialize| {
            let kept = [
                Some(id),
                Some(initialize.protocol_version),
                initialize.capabilities.elicitation,
            ];
            kept.iter()
                .flatten()
                .all(|part| part.get().len() <= MAX_INITIALIZE_BYTES / 4)
        });
    let too_large = || {
        Refusal::new(
            StatusCode::PAYLOAD_TOO_LARGE,
            "This `initialize` is too large.",
        )
    };
    let initialize = initialize.ok_or_else(too_large)?;
    let params = json!({
        "protocolVersion": initialize.protocol_version,
        "capabilities": {"elicitation": initialize.capabilities.elicitation},
        "clientInfo": {"name": "", "version": ""},
    });
    let message = json!({"jsonrpc": "2.0", "id": id, "method": "initialize", "params": params});
    Ok(message.to_string().into())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_caller_with_the_most_sessions_loses_their_oldest() {
        let start = Instant::now();
        let own = |ids: &[&str]| {
            let times = (0..).map(|seconds| start + Duration::from_secs(seconds));
            ids.iter().map(|&id| id.into()).zip(times).collect()
        };
        let mut owners = Owners::from([
            ("ada".into(), own(&["a1", "a2", "a3"])),
            (
                "bob".into(),
                own(&["ended", "ended too", "ended as well", "b1"]),
            ),
        ]);
        let evicted = evict(&mut owners, |id| !id.starts_with("ended"));
        assert_eq!(evicted.as_deref(), Some("a1"));
    }

    #[test]
    fn a_large_initialize_keeps_only_what_is_used() {
        let large = "x".repeat(100_000);
        let body = |method, id: &str| {
            let params = json!({
                "protocolVersion": "2025-11-25",
                "capabilities": {"elicitation": {"form": {}}},
                "clientInfo": {"name": large, "version": "1"},
            });
            Bytes::from(json!({"id": id, "method": method, "params": params}).to_string())
        };
        let trimmed = trim_initialize(body("initialize", "1")).unwrap();
        assert!(trimmed.len() < 300 && str::from_utf8(&trimmed).unwrap().contains("form"));
        assert!(trim_initialize(body("initialize", &large)).is_err());
        assert_eq!(
            trim_initialize(body("other", "1")).unwrap(),
            body("other", "1")
        );
    }
}
