//! A schema that grows within a budget.

use std::io;

use serde::Serialize;
use serde_json::{Map, Value, json};

use crate::vocabulary::field_path::unescape;

/// Hardly any detail is smaller than this many bytes.
const MIN_DETAIL: usize = 16;

pub(super) struct Draft {
    root: Value,
    room: usize,
}

impl Draft {
    pub(super) fn new(root: Map<String, Value>, budget: usize) -> Self {
        Self {
            room: budget.saturating_sub(size(&root)),
            root: Value::Object(root),
        }
    }

    pub(super) fn is_full(&self) -> bool {
        self.room < MIN_DETAIL
    }

    /// Sets a member of the object at a JSON pointer, if there is room.
    pub(super) fn set(&mut self, at: &str, key: &str, value: Value) -> bool {
        let Some(Value::Object(members)) = locate(&mut self.root, at) else {
            return false;
        };
        let cost = |value: &Value| size(key) + size(value) + ":,".len();
        let available = self.room + members.get(key).map_or(0, cost);
        let Some(room) = available.checked_sub(cost(&value)) else {
            return false;
        };
        self.room = room;
        members.insert(key.to_owned(), value);
        true
    }

    /// Adds a property to the schema at a JSON pointer, if there is room.
    pub(super) fn add_property(&mut self, at: &str, name: &str, schema: Value) -> bool {
        let properties = format!("{at}/properties");
        match locate(&mut self.root, &properties) {
            Some(_) => self.set(&properties, name, schema),
            None => self.set(at, "properties", json!({name: schema})),
        }
    }

    pub(super) fn finish(self) -> Map<String, Value> {
        match self.root {
            Value::Object(root) => root,
            _ => Map::new(),
        }
    }
}

/// As [`Value::pointer_mut`], without its two allocations for each step.
fn locate<'a>(root: &'a mut Value, pointer: &str) -> Option<&'a mut Value> {
    let mut steps = pointer.split('/').skip(1);
    steps.try_fold(root, |value, step| match value {
        Value::Array(items) => items.get_mut(step.parse::<usize>().ok()?),
        _ => value.get_mut(&*unescape(step)),
    })
}

/// The length of `value` as compact JSON.
pub(super) fn size<T: Serialize + ?Sized>(value: &T) -> usize {
    let mut counter = Counter(0);
    // Writing text or JSON values to a counter cannot fail.
    let _ = serde_json::to_writer(&mut counter, value);
    counter.0
}

struct Counter(usize);

impl io::Write for Counter {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        self.0 += bytes.len();
        Ok(bytes.len())
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}
