//! Why a part of a spec cannot be read, and which part it is.

use std::collections::{HashMap, HashSet};
use std::fmt::Display;
use std::ptr;

use serde_json::Value;

use crate::spec::load::{Origin, Spec};
use crate::vocabulary::field_path;

/// Identifies a value of the spec, however a reference spells its place.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub(super) struct Address(usize);

impl Address {
    pub(super) fn of(value: &Value) -> Self {
        Self(ptr::from_ref(value).addr())
    }
}

#[derive(Debug, Clone)]
pub(super) struct Fault {
    pub(super) cause: String,
    /// The spec may well say something there, but in a file that cannot be read.
    pub(super) is_unreadable: bool,
    pub(super) at: Option<Address>,
}

impl Fault {
    pub(super) fn new(cause: impl Into<String>) -> Self {
        Self {
            cause: cause.into(),
            is_unreadable: false,
            at: None,
        }
    }

    /// Blames `value`, unless something nearer to the cause is blamed already.
    pub(super) fn at(mut self, value: &Value) -> Self {
        self.at.get_or_insert(Address::of(value));
        self
    }

    pub(super) fn within(mut self, part: impl Display) -> Self {
        self.cause = format!("{part} cannot be read: {}", self.cause);
        self
    }
}

/// Where each of the `wanted` values stands. Values do not know, so this takes a search.
pub(super) fn origins(spec: &Spec, wanted: HashSet<Address>) -> HashMap<Address, Origin> {
    let mut search = Search {
        wanted,
        found: HashMap::new(),
        at: Origin::default(),
    };
    for (file, document) in spec.documents() {
        file.clone_into(&mut search.at.file);
        search.visit(document);
    }
    search.found
}

struct Search {
    wanted: HashSet<Address>,
    found: HashMap<Address, Origin>,
    at: Origin,
}

impl Search {
    fn visit(&mut self, value: &Value) {
        if self.wanted.remove(&Address::of(value)) {
            self.found.insert(Address::of(value), self.at.clone());
        }
        match value {
            _ if self.wanted.is_empty() => {}
            Value::Array(items) => (0..)
                .zip(items)
                .for_each(|(index, item): (usize, _)| self.enter(&index.to_string(), item)),
            Value::Object(members) => members
                .iter()
                .for_each(|(key, member)| self.enter(&field_path::escape(key), member)),
            _ => {}
        }
    }

    fn enter(&mut self, step: &str, value: &Value) {
        let outside = self.at.pointer.len();
        self.at.pointer.extend(["/", step]);
        self.visit(value);
        self.at.pointer.truncate(outside);
    }
}
