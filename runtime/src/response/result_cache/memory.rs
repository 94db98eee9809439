//! Keeps results in this process.

use std::collections::{HashMap, VecDeque};

use parking_lot::{Mutex, MutexGuard};
use tokio::time::Instant;

use super::{Document, LIFETIME, Source, Stage, surplus};

/// For all callers together. Past it, whoever holds the most gives way.
const MAX_BYTES_IN_ALL: usize = 128 << 20;

/// What an entry is reckoned to take beside its text.
const ENTRY_BYTES: usize = 1024;

#[derive(Debug, Default)]
pub(super) struct Memory(Mutex<HashMap<String, Shelf>>);

/// One caller's results, the oldest first.
#[derive(Debug, Default)]
struct Shelf {
    entries: VecDeque<Entry>,
    size: usize,
}

#[derive(Debug)]
struct Entry {
    id: String,
    expires: Instant,
    document: Document,
    source: Option<Source>,
}

impl Entry {
    fn size(&self) -> usize {
        // A raw document is the reply's own body.
        let reply = self
            .source
            .as_ref()
            .and_then(|source| source.reply.as_ref());
        let reply = reply.filter(|_| self.document.stage != Stage::Raw);
        self.document.text.len() + reply.map_or(0, |reply| reply.body.len()) + ENTRY_BYTES
    }
}

impl Shelf {
    fn drop_oldest(&mut self) -> usize {
        let freed = self.entries.pop_front().map_or(0, |entry| entry.size());
        self.size -= freed;
        freed
    }
}

impl Memory {
    pub(super) fn insert(&self, caller: &str, id: String, document: Document) {
        let entry = Entry {
            id,
            expires: Instant::now() + LIFETIME,
            document,
            source: None,
        };
        let mut shelves = self.unexpired();
        let shelf = shelves.entry(caller.to_owned()).or_default();
        shelf.size += entry.size();
        shelf.entries.push_back(entry);
        for _ in 0..surplus(shelf.entries.iter().map(Entry::size)) {
            shelf.drop_oldest();
        }
        let mut total: usize = shelves.values().map(|shelf| shelf.size).sum();
        while total > MAX_BYTES_IN_ALL {
            // The result that was just made stays.
            let can_give = |(owner, shelf): &(&String, &mut Shelf)| {
                shelf.entries.len() > usize::from(*owner == caller)
            };
            let fullest = shelves
                .iter_mut()
                .filter(can_give)
                .max_by_key(|(_, shelf)| shelf.size);
            let Some((_, shelf)) = fullest else { break };
            total -= shelf.drop_oldest();
        }
    }

    pub(super) fn get(&self, caller: &str, id: &str) -> Option<Document> {
        let shelves = self.unexpired();
        let entry = shelves.get(caller)?.entries.iter().find(|it| it.id == id)?;
        Some(entry.document.clone())
    }

    /// Gives `source` back if no such result is here.
    pub(super) fn attach(&self, caller: &str, id: &str, source: Source) -> Option<Source> {
        let mut shelves = self.unexpired();
        if let Some(shelf) = shelves.get_mut(caller)
            && let Some(entry) = shelf.entries.iter_mut().rfind(|it| it.id == id)
        {
            shelf.size -= entry.size();
            entry.source = Some(source);
            shelf.size += entry.size();
            return None;
        }
        Some(source)
    }

    pub(super) fn source(&self, caller: &str, id: &str) -> Option<Source> {
        let shelves = self.unexpired();
        let entry = shelves.get(caller)?.entries.iter().find(|it| it.id == id)?;
        entry.source.clone()
    }

    fn unexpired(&self) -> MutexGuard<'_, HashMap<String, Shelf>> {
        let mut shelves = self.0.lock();
        let now = Instant::now();
        shelves.retain(|_, shelf| {
            while shelf.entries.front().is_some_and(|it| it.expires <= now) {
                shelf.drop_oldest();
            }
            !shelf.entries.is_empty()
        });
        shelves
    }
}

#[cfg(test)]
mod tests {
    use bytes::Bytes;

    use super::*;
    use crate::response::json::Syntax;

    /// Keeps results of these callers and sizes in MiB, and gives the positions of those that stay.
    fn survivors(results: &[(&str, usize)]) -> Vec<usize> {
        let (memory, text) = (Memory::default(), Bytes::from(vec![0; 140 << 20]));
        for (id, &(caller, size)) in results.iter().enumerate() {
            let document = Document {
                text: text.slice(..size << 20),
                syntax: Syntax::Prose,
                stage: Stage::Raw,
                definition: Default::default(),
                shown: 0,
                subject: None,
                lacks_members: false,
            };
            memory.insert(caller, id.to_string(), document);
        }
        let stays = |id: &usize| memory.get(results[*id].0, &id.to_string()).is_some();
        (0..results.len()).filter(stays).collect()
    }

    #[test]
    fn sizes_are_bounded_for_each_caller_and_for_all() {
        assert_eq!(
            survivors(&[("a", 1), ("b", 15), ("b", 15), ("b", 15)]),
            [0, 2, 3]
        );
        assert_eq!(
            survivors(&[("a", 1), ("b", 60), ("c", 50), ("d", 30)]),
            [0, 2, 3]
        );
        assert_eq!(survivors(&[("a", 1), ("a", 140)]), [1]);
    }
}
