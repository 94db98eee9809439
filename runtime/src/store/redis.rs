//! The store of several replicas: Redis or Valkey.

use std::fmt;
use std::time::Duration;

use redis::aio::MultiplexedConnection;
use redis::{AsyncConnectionConfig, Client, Cmd, FromRedisValue, RedisResult};
use tokio::sync::Mutex;
use tokio::time::timeout;
use tokio_util::task::AbortOnDropHandle;
use uuid::Uuid;

use super::{Change, FORMAT, Pending, Store, StoreError, milliseconds};
use crate::config::Config;
use crate::outcome::Failure;
use crate::secrets::Secret;

/// For one attempt, with connecting.
const TIMEOUT: Duration = Duration::from_secs(3);

/// Answers 1 if the change was made, 0 if not, and the negated format if that is too new.
///
/// A change leaves a receipt for a minute, so that it can be sent again when its answer is lost.
const COMMIT: &str = "
    local format, expected, written = tonumber(ARGV[1]), tonumber(ARGV[2]), tonumber(ARGV[3])
    local found = tonumber(redis.call('GET', KEYS[1]) or 0)
    if found > format then return -found end
    if redis.call('EXISTS', KEYS[2]) == 1 then return 1 end
    local key, argument = 3, 4
    for _ = 1, expected do
        local wanted = ARGV[argument] == '1' and ARGV[argument + 1]
        if redis.call('GET', KEYS[key]) ~= wanted then return 0 end
        key, argument = key + 1, argument + 2
    end
    redis.call('SET', KEYS[2], '', 'EX', 60)
    if found < format then redis.call('SET', KEYS[1], format) end
    for _ = 1, written do
        redis.call('SET', KEYS[key], ARGV[argument], 'PX', ARGV[argument + 1])
        key, argument = key + 1, argument + 2
    end
    for removed = key, #KEYS do redis.call('DEL', KEYS[removed]) end
    return 1";

pub(super) struct Redis {
    client: Client,
    /// With the id by which a request that failed on it can tell it from its successor.
    connection: Mutex<Option<(Uuid, MultiplexedConnection)>>,
    server_name: String,
    variable: String,
}

impl Redis {
    pub(super) fn new(url: &Secret, config: &Config) -> Result<Self, Failure> {
        let environment = &config.environment;
        let variable = environment.variable("REDIS_URL");
        // The library's message is left out, since it may quote the URL.
        let client = Client::open(url.expose()).map_err(|_| {
            let advice = "write redis://[USER:PASSWORD@]HOST[:PORT][/DATABASE], \
                          or rediss:// for TLS, with the password percent-encoded";
            environment.wrong(&variable, advice)
        })?;
        Ok(Self {
            client,
            connection: Mutex::default(),
            server_name: config.server_name.clone(),
            variable: environment.given_as(&variable),
        })
    }

    fn key(&self, name: &str) -> String {
        format!("{{{}}}:{name}", self.server_name)
    }

    /// Tries twice, since a connection may have died while it was idle.
    async fn send<T: FromRedisValue>(&self, command: &Cmd) -> Result<T, StoreError> {
        let answer = match self.attempt(command).await {
            Err(_) => self.attempt(command).await,
            answer => answer,
        };
        answer.map_err(|cause| {
            StoreError(format!(
                "The Redis server that {} names cannot be used: {cause}. \
                 See that it is running, can be reached and accepts writes.",
                self.variable
            ))
        })
    }

    async fn attempt<T: FromRedisValue>(&self, command: &Cmd) -> RedisResult<T> {
        let mut used = None;
        let exchange = async {
            let (id, mut connection) = self.connect().await?;
            used = Some(id);
            command.query_async(&mut connection).await
        };
        let answer = timeout(TIMEOUT, exchange).await;
        let answer = answer.unwrap_or_else(|late| Err(std::io::Error::from(late).into()));
        // Any fault ends the connection: one that is silent, or leads to a demoted primary,
        // looks healthy and would never recover.
        if let (Err(_), Some(used)) = (&answer, used) {
            self.connection.lock().await.take_if(|(id, _)| *id == used);
        }
        answer
    }

    async fn connect(&self) -> RedisResult<(Uuid, MultiplexedConnection)> {
        let mut current = self.connection.lock().await;
        if let Some(connection) = &*current {
            return Ok(connection.clone());
        }
        let config = AsyncConnectionConfig::new()
            .set_connection_timeout(None)
            .set_response_timeout(None);
        // A connection is driven where it was made, and leases depend on it.
        let client = self.client.clone();
        let connecting = self.executor().spawn(async move {
            (client.get_multiplexed_async_connection_with_config(&config)).await
        });
        let connection = AbortOnDropHandle::new(connecting).await;
        let connection = connection.map_err(std::io::Error::from)??;
        Ok(current.insert((Uuid::new_v4(), connection)).clone())
    }

    fn script_for(&self, change: &Change) -> Cmd {
        let receipt = format!("receipt:{}", Uuid::new_v4().simple());
        let names = (["format", &receipt].into_iter())
            .chain(change.expected.iter().map(|(key, _)| key.as_str()))
            .chain(change.written.iter().map(|(key, ..)| key.as_str()))
            .chain(change.removed.iter().map(String::as_str));
        let keys: Vec<_> = names.map(|name| self.key(name)).collect();
        let mut command = redis::cmd("EVAL");
        command.arg(COMMIT).arg(keys.len()).arg(keys).arg(FORMAT);
        command.arg(change.expected.len()).arg(change.written.len());
        for (_, value) in &change.expected {
            command
                .arg(value.is_some())
                .arg(value.as_deref().unwrap_or_default());
        }
        for (_, value, lifetime) in &change.written {
            command
                .arg(value.as_slice())
                .arg(milliseconds(*lifetime).max(1));
        }
        command
    }

    fn too_new(&self, format: u64) -> StoreError {
        StoreError(format!(
            "The data in the Redis server that {} names has format {format}, and this server \
             knows {FORMAT}. Run the newer version of the server that wrote it.",
            self.variable
        ))
    }
}

impl Store for Redis {
    fn read<'a>(&'a self, keys: &'a [&'a str]) -> Pending<'a, Vec<Option<Vec<u8>>>> {
        Box::pin(async move {
            let mut command = redis::cmd("MGET");
            for key in keys.iter().chain(&["format"]) {
                command.arg(self.key(key));
            }
            let mut values: Vec<Option<Vec<u8>>> = self.send(&command).await?;
            let format = values.pop().flatten();
            match format.and_then(|text| serde_json::from_slice(&text).ok()) {
                Some(format) if format > u64::from(FORMAT) => Err(self.too_new(format)),
                _ => Ok(values),
            }
        })
    }

    fn commit(&self, change: Change) -> Pending<'_, bool> {
        Box::pin(async move {
            match self.send::<i64>(&self.script_for(&change)).await? {
                negated @ ..0 => Err(self.too_new(negated.unsigned_abs())),
                made => Ok(made == 1),
            }
        })
    }

    /// Hosted servers often forbid `CONFIG`, and answer `INFO`.
    fn weakness(&self) -> Pending<'_, Option<String>> {
        Box::pin(async { Ok(weakness(&self.send::<String>(&redis::cmd("INFO")).await?)) })
    }
}

pub(super) fn weakness(info: &str) -> Option<String> {
    let value = |name| info.lines().find_map(|line| line.strip_prefix(name));
    let evicts = value("maxmemory:").is_some_and(|bytes| bytes != "0")
        && value("maxmemory_policy:").is_some_and(|policy| policy != "noeviction");
    let causes = [
        (value("aof_enabled:") == Some("0")).then_some("when it restarts: set `appendonly yes`"),
        evicts.then_some("when it is full: set `maxmemory-policy noeviction`"),
    ];
    let sentence = |cause| format!("Redis forgets recorded writes {cause}.");
    let sentences: Vec<_> = causes.into_iter().flatten().map(sentence).collect();
    (!sentences.is_empty()).then(|| sentences.join(" "))
}

/// The client would show the URL.
impl fmt::Debug for Redis {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.debug_struct("Redis").finish_non_exhaustive()
    }
}
