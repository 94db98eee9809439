//! The default store: a SQLite file that the processes of one machine share.
//!
//! What needs no waiting takes microseconds, less than a change of threads, and is done inline.
//! The rest goes to a worker thread, which commits all that has queued up with a single sync.

use std::path::PathBuf;
use std::sync::atomic::{AtomicU32, Ordering};
use std::sync::{Arc, OnceLock, mpsc};
use std::time::Duration;
use std::{io, iter, slice, thread};

use parking_lot::Mutex;
use tokio::sync::oneshot;

use super::database::{Database, DatabaseError};
use super::{Change, Pending, Store, StoreError, files};

/// One commit in this many goes to the worker in any case, which sweeps and checkpoints.
const COMMITS_PER_SWEEP: u32 = 128;
/// Several times the rows that so many commits can add, so that sweeping keeps up.
const ROWS_PER_SWEEP: u32 = 1024;
const MAX_BATCH: usize = 256;
/// After so long without work the log is folded into the file, so that a copy of it is whole.
const CHECKPOINT_DELAY: Duration = Duration::from_secs(1);

#[derive(Debug)]
pub(super) struct Sqlite {
    shared: Arc<Shared>,
    commands: OnceLock<io::Result<mpsc::Sender<Command>>>,
    commits: AtomicU32,
}

#[derive(Debug)]
struct Shared {
    path: PathBuf,
    /// The worker puts it here once it has found the file in order.
    nonblocking: Mutex<Option<Database>>,
}

type Responder<T> = oneshot::Sender<Result<T, StoreError>>;

#[derive(Debug)]
enum Command {
    Read(Vec<String>, Responder<Vec<Option<Vec<u8>>>>),
    Commit {
        change: Change,
        sweep: bool,
        answer: Responder<bool>,
    },
    Checkpoint(Responder<()>),
}

impl Sqlite {
    pub(super) fn new(path: PathBuf) -> Self {
        let nonblocking = Mutex::default();
        Self {
            shared: Arc::new(Shared { path, nonblocking }),
            commands: OnceLock::new(),
            commits: AtomicU32::new(0),
        }
    }

    /// `None` if anything stands in the way. The worker then waits for it, or reports it.
    fn inline<T>(&self, work: impl FnOnce(&mut Database) -> Result<T, DatabaseError>) -> Option<T> {
        work(self.shared.nonblocking.try_lock()?.as_mut()?).ok()
    }

    async fn on_worker<T>(
        &self,
        command: impl FnOnce(Responder<T>) -> Command,
    ) -> Result<T, StoreError> {
        let (answer, answered) = oneshot::channel();
        self.queue(command(answer));
        answered.await.unwrap_or_else(|_| {
            let cause = "The thread for the state file is not running. Restart the server.";
            Err(StoreError(cause.to_owned()))
        })
    }

    /// A command that cannot be queued is dropped, which whoever awaits its answer will see.
    fn queue(&self, command: Command) {
        let commands = self.commands.get_or_init(|| {
            let (commands, queue) = mpsc::channel();
            let shared = Arc::clone(&self.shared);
            let worker = Worker::new(shared);
            let thread = thread::Builder::new().name("store".to_owned());
            thread.spawn(move || worker.run(&queue)).map(|_| commands)
        });
        if let Ok(commands) = commands {
            let _ = commands.send(command);
        }
    }
}

impl Store for Sqlite {
    fn read<'a>(&'a self, keys: &'a [&'a str]) -> Pending<'a, Vec<Option<Vec<u8>>>> {
        Box::pin(async move {
            if let Some(values) = self.inline(|database| database.read(keys)) {
                return Ok(values);
            }
            let keys = keys.iter().map(|&key| key.to_owned()).collect();
            self.on_worker(|answer| Command::Read(keys, answer)).await
        })
    }

    fn commit(&self, change: Change) -> Pending<'_, bool> {
        Box::pin(async move {
            let count = self.commits.fetch_add(1, Ordering::Relaxed);
            let sweep = count.is_multiple_of(COMMITS_PER_SWEEP);
            if !(sweep || change.durable)
                && let Some(made) = self.inline(|it| it.commit(slice::from_ref(&change), 0))
            {
                return Ok(made == [true]);
            }
            self.on_worker(|answer| Command::Commit {
                change,
                sweep,
                answer,
            })
            .await
        })
    }

    fn flush(&self) -> Pending<'_, ()> {
        Box::pin(async move {
            match self.commands.get() {
                Some(_) => self.on_worker(Command::Checkpoint).await,
                None => Ok(()),
            }
        })
    }
}

struct Worker {
    shared: Arc<Shared>,
    /// The connection, and the identity of the file that it was made to.
    open: Option<(Database, Option<u64>)>,
    /// This process has recorded a write. One that only reads is spared the syncs of checkpoints.
    has_written: bool,
}

impl Worker {
    fn new(shared: Arc<Shared>) -> Self {
        Self {
            shared,
            open: None,
            has_written: false,
        }
    }

    fn run(mut self, queue: &mpsc::Receiver<Command>) {
        while let Some(first) = self.next_command(queue) {
            self.serve(iter::once(first).chain(queue.try_iter()).take(MAX_BATCH));
        }
    }

    fn next_command(&mut self, queue: &mpsc::Receiver<Command>) -> Option<Command> {
        queue.recv_timeout(CHECKPOINT_DELAY).ok().or_else(|| {
            if let Err(error) = self.checkpoint() {
                tracing::debug!("{error}");
            }
            queue.recv().ok()
        })
    }

    fn serve(&mut self, commands: impl Iterator<Item = Command>) {
        let (mut reads, mut changes, mut answers) = (Vec::new(), Vec::new(), Vec::new());
        let (mut rows_to_sweep, mut checkpoints) = (0, Vec::new());
        for command in commands {
            match command {
                Command::Read(keys, answer) => reads.push((keys, answer)),
                Command::Commit {
                    change,
                    sweep,
                    answer,
                } => {
                    rows_to_sweep += if sweep { ROWS_PER_SWEEP } else { 0 };
                    self.has_written |= change.durable;
                    changes.push(change);
                    answers.push(answer);
                }
                Command::Checkpoint(answer) => checkpoints.push(answer),
            }
        }
        if !reads.is_empty() {
            let all = |it: &mut Database| reads.iter().map(|(keys, _)| it.read(keys)).collect();
            let values = self.with_database(all);
            answer_all(reads.into_iter().map(|(_, answer)| answer), values);
        }
        if !changes.is_empty() {
            answer_all(
                answers,
                self.with_database(|it| it.commit_or_make_room(&changes, rows_to_sweep)),
            );
        }
        for answer in checkpoints {
            let _ = answer.send(self.checkpoint());
        }
    }

    fn checkpoint(&mut self) -> Result<(), StoreError> {
        // No new connection is made for this, which would bring back a file that was removed.
        let Some((database, _)) = self.open.as_mut().filter(|_| self.has_written) else {
            return Ok(());
        };
        let result = database.retry_while_busy(Database::checkpoint);
        result.map_err(|error| error.explain(&self.shared.path))
    }

    /// After an error the file is opened afresh, so that the store recovers when the cause is gone.
    fn with_database<T>(
        &mut self,
        work: impl FnMut(&mut Database) -> Result<T, DatabaseError>,
    ) -> Result<T, StoreError> {
        let result = self
            .connect()
            .and_then(|database| database.retry_while_busy(work));
        result.map_err(|error| {
            self.open = None;
            self.share_connection(None);
            error.explain(&self.shared.path)
        })
    }

    /// Writing on in a file that was removed would hide this process's writes from the others.
    fn connect(&mut self) -> Result<&mut Database, DatabaseError> {
        let path = &self.shared.path;
        let current = self
            .open
            .take()
            .filter(|(_, file)| *file == files::identity(path));
        let open = match current {
            Some(open) => open,
            None => {
                self.share_connection(None);
                let blocking = Database::blocking(path)?;
                self.share_connection(Some(Database::nonblocking(path)?));
                (blocking, files::identity(path))
            }
        };
        Ok(&mut self.open.insert(open).0)
    }

    fn share_connection(&self, nonblocking: Option<Database>) {
        *self.shared.nonblocking.lock() = nonblocking;
    }
}

fn answer_all<T>(
    answers: impl IntoIterator<Item = Responder<T>>,
    results: Result<Vec<T>, StoreError>,
) {
    // A call that was cancelled no longer listens, and needs no answer.
    let answers = answers.into_iter();
    match results {
        Ok(values) => {
            (answers.zip(values)).for_each(|(answer, value)| drop(answer.send(Ok(value))))
        }
        Err(error) => answers.for_each(|answer| drop(answer.send(Err(error.clone())))),
    }
}
