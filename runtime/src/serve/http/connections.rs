//! Which connection gives way when there are too many: the one that has been idle longest.
//!
//! A connection is idle unless it carries a request of a known caller, so strangers cannot keep
//! their places. Each caller's requests and their bytes are bounded too, so neither can one caller.

use std::collections::{BTreeMap, HashMap};
use std::sync::Arc;

use http::StatusCode;
use parking_lot::Mutex;
use tokio::sync::{OwnedSemaphorePermit, Semaphore};
use tokio_util::sync::CancellationToken;

use super::Refusal;

const MAX_CONNECTIONS: usize = 900;
const MAX_REQUESTS_PER_CALLER: usize = 600;
const MAX_BYTES_PER_CALLER: usize = 64 << 20;

#[derive(Debug)]
pub(super) struct Connections {
    places: Arc<Semaphore>,
    state: Mutex<State>,
}

#[derive(Debug, Default)]
struct State {
    /// By their tickets, which are given out in order.
    idle: BTreeMap<u64, CancellationToken>,
    last_ticket: u64,
    load_by_caller: HashMap<String, Load>,
}

/// What a caller has under way.
#[derive(Debug, Default)]
struct Load {
    requests: usize,
    bytes: usize,
}

#[derive(Debug)]
pub(super) struct Connection {
    /// Fires when it has to give way.
    pub evicted: CancellationToken,
    ticket: Mutex<Option<u64>>,
    all: Arc<Connections>,
    _place: OwnedSemaphorePermit,
}

/// Keeps a connection from being evicted, and counts as one of its caller's requests.
#[derive(Debug)]
pub(super) struct Busy {
    connection: Arc<Connection>,
    caller: String,
    bytes: usize,
}

impl Connections {
    pub(super) fn new() -> Arc<Self> {
        Arc::new(Self {
            places: Arc::new(Semaphore::new(MAX_CONNECTIONS)),
            state: Mutex::default(),
        })
    }

    /// `None` if every connection is busy.
    pub(super) async fn admit(self: &Arc<Self>) -> Option<Arc<Connection>> {
        if self.places.available_permits() == 0 {
            self.state.lock().idle.pop_first()?.1.cancel();
        }
        let connection = Arc::new(Connection {
            _place: Arc::clone(&self.places).acquire_owned().await.ok()?,
            evicted: CancellationToken::new(),
            ticket: Mutex::default(),
            all: Arc::clone(self),
        });
        connection.set_idle(&mut self.state.lock(), true);
        Some(connection)
    }

    /// Closes the older half of the idle connections, which leaves open files for calls too.
    pub(super) fn shed(&self) {
        let idle = &self.state.lock().idle;
        let older = idle.values().take(idle.len().div_ceil(2));
        older.for_each(CancellationToken::cancel);
    }
}

impl Connection {
    pub(super) fn serve(self: &Arc<Self>, caller: &str) -> Result<Busy, Refusal> {
        let mut state = self.all.state.lock();
        let load = state.load_by_caller.entry(caller.to_owned()).or_default();
        if load.requests >= MAX_REQUESTS_PER_CALLER {
            return Err(overloaded());
        }
        load.requests += 1;
        self.set_idle(&mut state, false);
        Ok(Busy {
            connection: Arc::clone(self),
            caller: caller.to_owned(),
            bytes: 0,
        })
    }

    fn set_idle(&self, state: &mut State, is_idle: bool) {
        let mut ticket = self.ticket.lock();
        if let Some(old) = ticket.take() {
            state.idle.remove(&old);
        }
        if is_idle {
            state.last_ticket += 1;
            state.idle.insert(state.last_ticket, self.evicted.clone());
            *ticket = Some(state.last_ticket);
        }
    }
}

impl Busy {
    /// Counts a part of the request's body against its caller.
    pub(super) fn hold(&mut self, bytes: usize) -> Result<(), Refusal> {
        let mut state = self.connection.all.state.lock();
        let load = state.load_by_caller.get_mut(&self.caller);
        let load = load.filter(|load| load.bytes + bytes <= MAX_BYTES_PER_CALLER);
        load.ok_or_else(overloaded)?.bytes += bytes;
        self.bytes += bytes;
        Ok(())
    }
}

fn overloaded() -> Refusal {
    let message = "This caller has too many requests, or too large ones, under way.";
    Refusal::new(StatusCode::TOO_MANY_REQUESTS, message)
}

impl Drop for Connection {
    fn drop(&mut self) {
        self.set_idle(&mut self.all.state.lock(), false);
    }
}

impl Drop for Busy {
    fn drop(&mut self) {
        let mut state = self.connection.all.state.lock();
        match state.load_by_caller.get_mut(&self.caller) {
            Some(load) if load.requests > 1 => {
                load.requests -= 1;
                load.bytes -= self.bytes;
            }
            _ => drop(state.load_by_caller.remove(&self.caller)),
        }
        self.connection.set_idle(&mut state, true);
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[tokio::test]
    async fn the_longest_idle_gives_way_and_no_caller_takes_all() {
        let all = Connections::new();
        let mut open = Vec::new();
        for _ in 0..MAX_CONNECTIONS {
            open.push(all.admit().await.unwrap());
        }
        let mut busy: Vec<_> = open.iter().map_while(|it| it.serve("ada").ok()).collect();
        assert_eq!(busy.len(), MAX_REQUESTS_PER_CALLER);

        let longest_idle = open.remove(busy.len());
        let leaving = async move {
            longest_idle.evicted.cancelled().await;
            drop(longest_idle)
        };
        let (newcomer, ()) = tokio::join!(all.admit(), leaving);
        open.push(newcomer.unwrap());
        assert!(open.iter().all(|it| !it.evicted.is_cancelled()));

        let idle = &open[MAX_REQUESTS_PER_CALLER..];
        busy.extend(idle.iter().map(|it| it.serve("bob").unwrap()));
        assert!(all.admit().await.is_none());
    }

    #[tokio::test]
    async fn a_callers_bodies_share_one_allowance() {
        let connection = Connections::new().admit().await.unwrap();
        let [mut first, mut second, mut other] =
            ["ada", "ada", "bob"].map(|caller| connection.serve(caller).unwrap());
        first.hold(MAX_BYTES_PER_CALLER).unwrap();
        assert!(second.hold(1).is_err());
        other.hold(MAX_BYTES_PER_CALLER).unwrap();
        drop(first);
        second.hold(MAX_BYTES_PER_CALLER).unwrap();
    }

    #[tokio::test]
    async fn shedding_spares_the_busy_and_the_new() {
        let all = Connections::new();
        let open = [all.admit().await, all.admit().await, all.admit().await].map(Option::unwrap);
        let _busy = open[0].serve("ada").unwrap();
        all.shed();
        let evicted = open.map(|it| it.evicted.is_cancelled());
        assert_eq!(evicted, [false, true, false]);
    }
}
