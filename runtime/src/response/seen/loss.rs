//! Finds what a write would destroy of a resource that its caller has seen in part.

use std::collections::BTreeMap;
use std::hash::Hash;

use serde_json::Value;

use super::{ANY_MEMBER, Rest, Seen, digest};
use crate::contract::{FieldPath, Merge};
use crate::vocabulary::field_path::{self, Step};

/// The lists that a strategic merge patch merges, and their keys. Any other is taken for one that
/// it replaces, which at worst costs a refusal.
const MERGE_KEYS: [(&str, &str); 12] = [
    ("containers", "name"),
    ("initContainers", "name"),
    ("ephemeralContainers", "name"),
    ("env", "name"),
    ("volumes", "name"),
    ("imagePullSecrets", "name"),
    ("secrets", "name"),
    ("webhooks", "name"),
    ("volumeMounts", "mountPath"),
    ("conditions", "type"),
    ("ownerReferences", "uid"),
    ("hostAliases", "ip"),
];

impl Seen {
    /// The paths of the parts that `body` would erase unseen. `writable` names the top-level
    /// members that a body can have, unless it can have any.
    pub(crate) fn losses(
        &self,
        body: &Value,
        merge: Merge,
        writable: Option<&[&str]>,
        read_only: &[FieldPath],
    ) -> Vec<Vec<Step>> {
        let mut search = Search {
            read_only,
            path: Vec::new(),
            found: Vec::new(),
        };
        match (self.without_envelope(body, writable), merge) {
            (seen, Merge::JsonPatch) => search.operations(seen, body),
            (Self::Object(members), _) if body.is_object() => {
                let is_writable = |name: &str| match writable {
                    // Any of them that is missing may be among those whose names are unknown.
                    Some(all) if name == ANY_MEMBER => all.iter().any(|it| body.get(it).is_none()),
                    Some(all) => all.contains(&name),
                    None => true,
                };
                let members = members.iter().filter(|(name, _)| is_writable(name));
                search.members(members, body, merge);
            }
            // A post to a queue or a thread adds to it. Only a list in the body could replace it.
            (seen @ Self::List { .. }, _) if merge != Merge::Replace && body.is_object() => {
                search.lists_in(seen, body);
            }
            (seen, _) => search.value(seen, Some(body), Merge::Replace),
        }
        search.found
    }

    /// A read may have the resource inside a member, such as `data`, that the body does not have.
    fn without_envelope(&self, body: &Value, writable: Option<&[&str]>) -> &Self {
        let is_own =
            |name: &str| body.get(name).is_some() || writable.is_some_and(|it| it.contains(&name));
        let overlap = |seen: &&Self| match seen {
            Self::Object(members) => members.keys().filter(|name| is_own(name)).count(),
            _ => 0,
        };
        let Self::Object(members) = self else {
            return self;
        };
        let inner = members.iter().filter(|(name, _)| !is_own(name));
        let candidates = inner.map(|(_, seen)| seen).chain([self]);
        candidates.max_by_key(overlap).unwrap_or(self)
    }

    fn hides_anything(&self) -> bool {
        match self {
            Self::Withheld => true,
            Self::List { items, .. } => items.values().any(Self::hides_anything),
            Self::Object(members) => members.values().any(Self::hides_anything),
            _ => false,
        }
    }
}

struct Search<'a> {
    read_only: &'a [FieldPath],
    path: Vec<Step>,
    found: Vec<Vec<Step>>,
}

impl Search<'_> {
    /// `merge` is how `written` joins the value, or `Replace`.
    fn value(&mut self, seen: &Seen, written: Option<&Value>, merge: Merge) {
        let is_safe = match (seen, written) {
            _ if seen.is_whole() || self.is_read_only() => true,
            (_, None | Some(Value::Null)) => false,
            (Seen::Unseen(Some(earlier)), _) => return self.value(earlier, written, merge),
            // None of it was shown, so this is a new value and not an old one sent back.
            (Seen::Unseen(None) | Seen::Withheld, _) => true,
            (Seen::Text { start, rest, .. }, Some(Value::String(text))) => {
                *start == 0 && rest.is_in(text.as_bytes())
            }
            (Seen::List { items, rest }, Some(Value::Array(written))) => {
                return match self.merge_key().filter(|_| merge == Merge::Strategic) {
                    Some(key) => self.merged_items(items, written, key),
                    None => self.replaced_items(items, *rest, written),
                };
            }
            (Seen::Object(members), Some(written @ Value::Object(_))) => {
                return self.members(members.iter(), written, merge);
            }
            _ => false,
        };
        if !is_safe {
            self.found.push(self.path.clone());
        }
    }

    fn lists_in(&mut self, seen: &Seen, written: &Value) {
        match written {
            Value::Array(_) => self.value(seen, Some(written), Merge::Replace),
            Value::Object(members) => members.values().for_each(|it| self.lists_in(seen, it)),
            _ => {}
        }
    }

    fn below(&mut self, step: Step, seen: &Seen, written: Option<&Value>, merge: Merge) {
        self.path.push(step);
        self.value(seen, written, merge);
        self.path.pop();
    }

    fn members<'s>(
        &mut self,
        members: impl Iterator<Item = (&'s String, &'s Seen)>,
        written: &Value,
        merge: Merge,
    ) {
        for (name, seen) in members {
            let written = written.get(name);
            // A patch changes nothing by leaving a member out, and removes one on purpose by null.
            if merge == Merge::Replace || written.is_some_and(|it| !it.is_null()) {
                let merge = if merge == Merge::Members {
                    Merge::Replace
                } else {
                    merge
                };
                self.below(Step::Name(name.clone()), seen, written, merge);
            }
        }
    }

    fn replaced_items(&mut self, items: &BTreeMap<usize, Seen>, rest: Rest, written: &[Value]) {
        if items.len() < rest.start || !rest.is_in(written) {
            return self.found.push(self.path.clone());
        }
        for (&at, item) in items {
            // If items have moved, a hidden member must not be found in a neighbour.
            let is_same = |it: &&Value| !item.hides_anything() || item.matches(Some(it));
            let written = written.get(at).filter(is_same);
            self.below(Step::Index(at), item, written, Merge::Replace);
        }
    }

    fn merged_items(&mut self, items: &BTreeMap<usize, Seen>, written: &[Value], key: &str) {
        let keyed = written
            .iter()
            .filter_map(|it| Some((digest(it.get(key)?), it)));
        let by_key: BTreeMap<_, _> = keyed.collect();
        for (&at, item) in items {
            if let Some(Seen::Whole(key)) = item.at(&[Step::Name(key.to_owned())])
                && let Some(written) = by_key.get(key)
            {
                self.below(Step::Index(at), item, Some(written), Merge::Strategic);
            }
        }
    }

    /// The operations of a JSON Patch that put a value in the place of another.
    fn operations(&mut self, seen: &Seen, patch: &Value) {
        for operation in patch.as_array().into_iter().flatten() {
            let pointer = operation["path"].as_str().unwrap_or_default();
            self.path = field_path::from_pointer(pointer);
            let inserts = matches!(self.path.last(), Some(Step::Index(_)));
            let replaces = operation["op"] == "replace" || (operation["op"] == "add" && !inserts);
            if let Some(seen) = seen.at(&self.path).filter(|it| replaces && it.is_partial()) {
                self.value(seen, operation.get("value"), Merge::Replace);
            }
        }
    }

    fn is_read_only(&self) -> bool {
        (self.read_only.iter()).any(|path| field_path::names(&self.path).eq(path))
    }

    fn merge_key(&self) -> Option<&'static str> {
        let name = self.path.last()?.name();
        let known = MERGE_KEYS.iter().find(|(list, _)| *list == name);
        known.map(|(_, key)| *key)
    }
}

impl Rest {
    /// Whether `written` has it where it was, or at its end.
    fn is_in<T: Hash>(self, written: &[T]) -> bool {
        let is_at = |start: usize| {
            let part = written.get(start..start + self.len);
            part.is_some_and(|part| Some(digest(part)) == self.digest)
        };
        self.len == 0 || is_at(self.start) || written.len().checked_sub(self.len).is_some_and(is_at)
    }
}
