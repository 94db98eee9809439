//! A file of lines that several processes append to and rotate.
//!
//! A file is renamed only when it is full. So a process learns from the size of the file that it
//! has open that it must open the path again, whoever did the renaming.

use std::fs::{self, File, TryLockError};
use std::io::{self, Read, Seek, SeekFrom, Write};
use std::path::{Path, PathBuf};
use std::time::{Duration, Instant};

use crate::store::private_file;

const OLDER_FILES: u32 = 4;
/// A log that someone else moves or removes is noticed this soon.
const REOPEN_AFTER: Duration = Duration::from_secs(1);
/// The lock is held for microseconds, but its holder may have been suspended.
const LOCK_TRIES: u32 = 20;
const LOCK_PAUSE: Duration = Duration::from_micros(50);

#[derive(Debug)]
pub(super) struct RotatingFile {
    path: PathBuf,
    size: u64,
    open: Option<Open>,
}

#[derive(Debug)]
struct Open {
    log: File,
    /// `None` for a log that cannot rotate: a pipe, a terminal, or a file in a read-only folder.
    lock: Option<File>,
    since: Instant,
    /// The length of the file after this process last wrote to it.
    length: u64,
}

impl RotatingFile {
    pub(super) fn new(path: PathBuf, size: u64) -> Self {
        Self {
            path,
            size,
            open: None,
        }
    }

    pub(super) fn append(&mut self, line: &[u8]) -> io::Result<()> {
        let mut open = match self.open.take() {
            Some(open) if open.since.elapsed() < REOPEN_AFTER => open,
            _ => Open::new(&self.path)?,
        };
        // An early return drops `open`, which releases the lock.
        let locked = open.lock.as_ref().is_some_and(try_lock);
        if open.lock.is_some() {
            self.prepare(&mut open, locked)?;
        }
        // Appending with one call keeps a line whole even without the lock.
        open.log.write_all(line)?;
        open.length += line.len() as u64;
        if let Some(lock) = open.lock.as_ref().filter(|_| locked) {
            // This fails only where there are no locks.
            let _ = lock.unlock();
        }
        self.open = Some(open);
        Ok(())
    }

    /// Moves on from a full file, and ends a line that a crash or a full disk has left torn.
    fn prepare(&self, open: &mut Open, locked: bool) -> io::Result<()> {
        let mut length = open.log.metadata()?.len();
        if length >= self.size {
            if locked && let Err(cause) = self.rotate() {
                tracing::warn!(
                    "The audit log {} cannot be rotated: {cause}.",
                    self.path.display()
                );
            }
            open.log = open_log(&self.path)?;
            open.length = 0;
            length = open.log.metadata()?.len();
        }
        if locked && length > 0 && length != open.length {
            let mut last = [0];
            open.log.seek(SeekFrom::End(-1))?;
            open.log.read_exact(&mut last)?;
            if last != *b"\n" {
                open.log.write_all(b"\n")?;
            }
        }
        open.length = length;
        Ok(())
    }

    fn rotate(&self) -> io::Result<()> {
        // Another process may have rotated it already.
        let metadata = self.path.metadata();
        if !metadata.is_ok_and(|file| file.len() >= self.size) {
            return Ok(());
        }
        let files = generations(&self.path);
        // Only files newer than a gap move, so a rotation that keeps failing pushes none out.
        let gap = files.iter().rposition(|file| !file.exists()).unwrap_or(0);
        let mut moves = files.iter().zip(files.iter().skip(1)).skip(gap);
        moves.try_for_each(|(older, newer)| fs::rename(newer, older))
    }
}

impl Open {
    fn new(path: &Path) -> io::Result<Self> {
        let (log, lock) = if path.metadata().is_ok_and(|file| !file.is_file()) {
            (File::options().append(true).open(path)?, None)
        } else {
            let log = open_log(path)?;
            let lock = beside(&real(path), "lock");
            (log, private_file(&lock)?.create(true).open(&lock).ok())
        };
        Ok(Self {
            log,
            lock,
            since: Instant::now(),
            length: 0,
        })
    }
}

fn open_log(path: &Path) -> io::Result<File> {
    private_file(path)?
        .read(true)
        .append(true)
        .create(true)
        .open(path)
}

fn try_lock(lock: &File) -> bool {
    for _ in 0..LOCK_TRIES {
        match lock.try_lock() {
            // On a file system without locks, the size must be capped all the same.
            Ok(()) | Err(TryLockError::Error(_)) => return true,
            Err(TryLockError::WouldBlock) => std::thread::sleep(LOCK_PAUSE),
        }
    }
    false
}

/// The log and its rotated files, the oldest first. Not all of them need exist.
pub(super) fn generations(path: &Path) -> Vec<PathBuf> {
    let path = real(path);
    let older = (1..=OLDER_FILES)
        .rev()
        .map(|age| beside(&path, &age.to_string()));
    older.chain([path.clone()]).collect()
}

/// Where the log is a symbolic link, it is the target that rotates.
fn real(path: &Path) -> PathBuf {
    path.canonicalize().unwrap_or_else(|_| path.to_owned())
}

fn beside(path: &Path, ending: &str) -> PathBuf {
    let mut name = path.as_os_str().to_owned();
    name.push(format!(".{ending}"));
    name.into()
}
