//! How much of a resource a caller has seen, so that a write cannot destroy the rest.
//!
//! `sight` compares a result with its reply, `subject` tells which resources that concerns, `log`
//! keeps the outcome in the store, and `loss` judges a write by it. `cuts` knows cut texts apart
//! from any resource. A [`Seen`] holds names and digests of what the caller may read, and no value.

mod cuts;
mod log;
mod loss;
mod sight;
mod subject;

use std::collections::BTreeMap;
use std::hash::{DefaultHasher, Hash, Hasher};

use serde::{Deserialize, Serialize};
use serde_json::Value;

pub(crate) use cuts::Cuts;
pub(super) use log::Log;
pub(super) use sight::Shown;
pub(super) use subject::Sighting;
pub(crate) use subject::Subject;

use crate::vocabulary::field_path::Step;

/// Stands for the members of an object whose names are not known.
const ANY_MEMBER: &str = "*";

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub(crate) enum Seen {
    /// A plain value, or an empty one.
    #[serde(rename = "=")]
    Whole(Digest),
    /// Cut away, though it may have been seen in an earlier result.
    #[serde(rename = "?")]
    Unseen(Option<Box<Self>>),
    /// The summary or redaction hides all of it.
    #[serde(rename = "-")]
    Withheld,
    /// What stands for it is not the value: a hook changed it, or redaction hides a part.
    Altered,
    /// Only a `…` stands for it.
    Placeholder,
    /// The bytes from `start` up to `rest`.
    Text {
        start: usize,
        rest: Rest,
        all: Digest,
    },
    List {
        items: BTreeMap<usize, Self>,
        rest: Rest,
    },
    #[serde(rename = "{")]
    Object(BTreeMap<String, Self>),
}

/// The end of a text or of a list, which was not shown.
#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize)]
pub(crate) struct Rest {
    start: usize,
    len: usize,
    /// `None` if it holds anything hidden, at which a write could otherwise guess.
    digest: Option<Digest>,
}

/// It only has to tell an accident. A change of the hash between versions costs a refusal.
type Digest = u32;

fn digest(value: &(impl Hash + ?Sized)) -> Digest {
    let mut hasher = DefaultHasher::new();
    value.hash(&mut hasher);
    let [a, b, c, d, ..] = hasher.finish().to_le_bytes();
    Digest::from_le_bytes([a, b, c, d])
}

/// How a result relates to the earlier ones of its resource.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
enum Reading {
    /// From the resource's own path, so it has all the members that there are.
    Own,
    /// From a list or a search, which may have fewer.
    Other,
    /// From a reply that may not show the resource at all, and so clears no doubt.
    Tentative,
    /// More of the same reply.
    Continued,
}

impl Seen {
    /// What a caller knows of a value that it wrote itself.
    pub(crate) fn of_own(value: &Value) -> Self {
        match value {
            Value::Array(items) if !items.is_empty() => Self::List {
                items: items.iter().map(Self::of_own).enumerate().collect(),
                rest: Rest {
                    start: items.len(),
                    len: 0,
                    digest: None,
                },
            },
            Value::Object(members) if !members.is_empty() => {
                let member = |(name, it): (&String, _)| (name.clone(), Self::of_own(it));
                Self::Object(members.iter().map(member).collect())
            }
            _ => Self::Whole(digest(value)),
        }
    }

    /// Whether some of it was shown, but not all.
    pub(crate) fn is_partial(&self) -> bool {
        match self {
            Self::Unseen(earlier) => earlier.as_ref().is_some_and(|it| it.is_partial()),
            Self::Withheld => false,
            _ => !self.is_whole(),
        }
    }

    fn is_whole(&self) -> bool {
        match self {
            Self::Whole(_) => true,
            Self::List { items, rest } => {
                items.len() == rest.start + rest.len && items.values().all(Self::is_whole)
            }
            Self::Object(members) => members.values().all(Self::is_whole),
            _ => false,
        }
    }

    /// Whether any write or edit could be refused because of it.
    fn matters(&self) -> bool {
        match self {
            Self::Whole(_) => false,
            Self::Object(members) => members.values().any(Self::matters),
            _ => true,
        }
    }

    /// Whether `value` still has all that was shown whole.
    pub(crate) fn matches(&self, value: Option<&Value>) -> bool {
        match self {
            Self::Whole(seen) => value.is_some_and(|value| digest(value) == *seen),
            Self::Unseen(Some(earlier)) => earlier.matches(value),
            Self::List { items, .. } => {
                (items.iter()).all(|(at, item)| item.matches(value.and_then(|it| it.get(at))))
            }
            Self::Object(members) => {
                (members.iter()).all(|(name, it)| it.matches(value.and_then(|it| it.get(name))))
            }
            _ => true,
        }
    }

    /// What was seen of the value at `path`, if anything is known of it.
    pub(crate) fn at(&self, path: &[Step]) -> Option<&Self> {
        let Some((step, rest)) = path.split_first() else {
            return Some(self);
        };
        match (self, step) {
            (Self::Unseen(earlier), _) => earlier.as_ref()?.at(path),
            (Self::List { items, .. }, Step::Index(at)) => items.get(at)?.at(rest),
            (Self::Object(members), _) => members.get(&*step.name())?.at(rest),
            _ => None,
        }
    }

    fn at_mut(&mut self, path: &[Step]) -> Option<&mut Self> {
        let Some((step, rest)) = path.split_first() else {
            return Some(self);
        };
        match (self, step) {
            (Self::Unseen(earlier), _) => earlier.as_mut()?.at_mut(path),
            (Self::List { items, .. }, Step::Index(at)) => items.get_mut(at)?.at_mut(rest),
            (Self::Object(members), _) => members.get_mut(&*step.name())?.at_mut(rest),
            _ => None,
        }
    }

    /// Takes over from an earlier sighting what this one says nothing about.
    fn after(self, earlier: Self, reading: Reading) -> Self {
        let continues = reading == Reading::Continued;
        match (self, earlier) {
            (Self::Unseen(_), earlier @ Self::Unseen(_)) => earlier,
            (later, Self::Unseen(Some(earlier))) if !continues => later.after(*earlier, reading),
            (Self::Unseen(_) | Self::Placeholder, earlier) if continues => earlier,
            // A kept result no longer tells what a hook or a summary did to it.
            (_, earlier @ (Self::Withheld | Self::Altered)) if continues => earlier,
            (Self::Unseen(_), earlier) => Self::Unseen(Some(earlier.into())),
            (
                Self::Text { start, rest, all },
                Self::Text {
                    start: 0,
                    rest: known,
                    ..
                },
            ) if continues => match (start <= known.start && rest.start > known.start, rest.len) {
                (true, 0) => Self::Whole(all),
                (true, _) => Self::Text {
                    start: 0,
                    rest,
                    all,
                },
                (false, _) => Self::Text {
                    start: 0,
                    rest: known,
                    all,
                },
            },
            (Self::Text { .. }, earlier @ Self::Whole(_)) if continues => earlier,
            (
                Self::List { items, rest },
                Self::List {
                    items: known,
                    rest: known_rest,
                },
            ) if continues => Self::List {
                items: merge(items, known, reading),
                rest: std::cmp::max_by_key(rest, known_rest, |it| it.start),
            },
            (Self::Object(members), Self::Object(known)) => {
                Self::Object(merge(members, known, reading))
            }
            (Self::Whole(_), earlier @ Self::Object(_)) if reading == Reading::Other => earlier,
            (later, earlier)
                if reading == Reading::Tentative && later.is_whole() && !earlier.is_whole() =>
            {
                earlier
            }
            (later, _) => later,
        }
    }
}

fn merge<K: Ord>(
    later: BTreeMap<K, Seen>,
    mut earlier: BTreeMap<K, Seen>,
    reading: Reading,
) -> BTreeMap<K, Seen> {
    let part = |(key, seen): (K, Seen)| match earlier.remove(&key) {
        Some(known) => (key, seen.after(known, reading)),
        None => (key, seen),
    };
    let mut merged: BTreeMap<_, _> = later.into_iter().map(part).collect();
    if reading != Reading::Own {
        merged.append(&mut earlier);
    }
    merged
}
