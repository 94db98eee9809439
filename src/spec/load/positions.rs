//! Where each key and item of a YAML or JSON text stands.

use std::collections::HashMap;

use granit_parser::{Event, Marker, Parser};

use crate::vocabulary::field_path;

/// Lines and columns by JSON pointer.
#[derive(Debug, Default)]
pub(super) struct Positions(HashMap<String, (usize, usize)>);

/// A list or mapping that has not ended yet.
struct Open {
    pointer: String,
    awaits: Awaits,
}

enum Awaits {
    Item(usize),
    Key,
    ValueAt(String),
}

impl Positions {
    /// The positions of the values that are `wanted`.
    pub(super) fn of(text: &str, wanted: impl Fn(&str) -> bool) -> Self {
        let mut positions = Self::default();
        let mut open: Vec<Open> = Vec::new();
        for (event, span) in Parser::new_from_str(text).map_while(Result::ok) {
            let awaits = match event {
                Event::SequenceStart { .. } => Some(Awaits::Item(0)),
                Event::MappingStart { .. } => Some(Awaits::Key),
                Event::Scalar { .. } | Event::Alias { .. } => None,
                Event::SequenceEnd { .. } | Event::MappingEnd { .. } => {
                    open.pop();
                    continue;
                }
                _ => continue,
            };
            let pointer = open.last_mut().map(|parent| parent.advance(&event));
            let pointer = pointer.unwrap_or_default();
            if wanted(&pointer) {
                positions.note(&pointer, span.start);
            }
            open.extend(awaits.map(|awaits| Open { pointer, awaits }));
        }
        positions
    }

    /// A member is met twice, and its key comes first.
    fn note(&mut self, pointer: &str, at: Marker) {
        let position = (at.line(), at.col() + 1);
        self.0.entry(pointer.to_owned()).or_insert(position);
    }

    pub(super) fn nearest(&self, pointer: &str) -> (usize, usize) {
        ancestors(pointer)
            .find_map(|pointer| self.0.get(pointer).copied())
            .unwrap_or((1, 1))
    }
}

/// `pointer`, and then those of all that hold its value.
pub(super) fn ancestors(pointer: &str) -> impl Iterator<Item = &str> {
    std::iter::successors(Some(pointer), |pointer| Some(pointer.rsplit_once('/')?.0))
}

impl Open {
    /// The pointer of the child that `event` starts or names.
    fn advance(&mut self, event: &Event<'_>) -> String {
        let (pointer, next) = match &self.awaits {
            Awaits::Item(index) => (format!("{}/{index}", self.pointer), Awaits::Item(index + 1)),
            Awaits::ValueAt(pointer) => (pointer.clone(), Awaits::Key),
            Awaits::Key => {
                let key = match event {
                    Event::Scalar { value, .. } => field_path::escape(value),
                    _ => String::new(),
                };
                let pointer = format!("{}/{key}", self.pointer);
                (pointer.clone(), Awaits::ValueAt(pointer))
            }
        };
        self.awaits = next;
        pointer
    }
}
