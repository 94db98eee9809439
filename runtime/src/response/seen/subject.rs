//! Which resources a call's reply shows.

use std::sync::Arc;

use serde::{Deserialize, Serialize};
use serde_json::Value;

use super::{Reading, Seen, Shown};
use crate::contract::{IdSource, ResourceKey, Shows};
use crate::fingerprint::store_key;
use crate::outcome::{Arguments, Success};
use crate::response::lookup;
use crate::response::view::{Content, Member, View};
use crate::vocabulary::{ids, template, words};

/// What may stand for an item's id, where the name of the parameter does not tell.
const LABELS: &[&str] = &["name", "slug", "key", "login", "number"];

/// Under how many keys one resource is recorded.
const MAX_KEYS: usize = 8;

/// Where Kubernetes has an object's name.
const ID_HOLDER: &str = "metadata";

#[derive(Debug, Clone, Serialize, Deserialize)]
pub(crate) struct Subject {
    caller: String,
    /// Each route by which they are updated, with the ids in it.
    routes: Vec<(String, Vec<Id>)>,
    is_list: bool,
    /// The call asked for only some fields.
    #[serde(default)]
    is_narrowed: bool,
    /// The reply may only say how the call went, as that of a write or a job may.
    #[serde(default)]
    is_tentative: bool,
    /// The body of the request, which the caller knows though the reply is cut.
    #[serde(skip)]
    sent: Option<Arc<Value>>,
}

#[derive(Debug, Clone, Serialize, Deserialize)]
enum Id {
    /// A digest, since an argument may be a secret.
    Known(String),
    /// By the name of its parameter.
    InReply(String),
}

/// What was seen of one resource, and its key in the store.
pub(in crate::response) struct Sighting {
    pub(super) key: String,
    pub(super) seen: Seen,
    pub(super) reading: Reading,
}

impl Subject {
    pub(crate) fn of(shows: &Shows, caller: &str, arguments: &Arguments) -> Self {
        let id = |source: &IdSource| match source {
            IdSource::Argument(name) => {
                Id::Known(spelled(arguments.get(name).unwrap_or(&Value::Null)))
            }
            IdSource::Reply(parameter) => Id::InReply(parameter.clone()),
        };
        let route = |key: &ResourceKey| (key.route.clone(), key.ids.iter().map(id).collect());
        Self {
            caller: caller.to_owned(),
            routes: shows.keys.iter().map(route).collect(),
            is_list: shows.is_list,
            is_narrowed: (shows.narrowed_by.iter())
                .any(|name| arguments.get(name).is_some_and(narrows)),
            is_tentative: false,
            sent: None,
        }
    }

    pub(crate) fn written_with(self, body: Option<Value>) -> Self {
        let sent = body.filter(|_| !self.is_list).map(Arc::new);
        Self {
            sent,
            ..self.tentative()
        }
    }

    pub(crate) fn tentative(self) -> Self {
        Self {
            is_tentative: true,
            ..self
        }
    }

    /// The items of a list, without the list itself.
    pub(crate) fn into_items(self) -> Option<Self> {
        (self.is_list && self.key().is_none()).then_some(self)
    }

    /// What the first result shows of a reply.
    pub(in crate::response) fn first_sightings(
        &self,
        root: &View<'_>,
        result: &Success,
    ) -> Vec<Sighting> {
        let Some(sent) = self
            .sent
            .as_ref()
            .filter(|_| result.notes.contains_key("omitted"))
        else {
            return self.sightings(root, Shown::first(&result.data), false);
        };
        let mut known = result.data.clone();
        overlay(&mut known, sent);
        self.sightings(root, Shown::first(&known), false)
    }

    /// The key of the resource that the arguments alone identify.
    pub(super) fn key(&self) -> Option<String> {
        self.keys(self.routes.first()?, &[]).pop()
    }

    pub(in crate::response) fn sightings(
        &self,
        root: &View<'_>,
        mut shown: Shown<'_>,
        continues: bool,
    ) -> Vec<Sighting> {
        shown.lacks_members |= self.is_narrowed;
        let (own_key, seen) = (self.key(), Seen::of(root, shown));
        let sighting = |key, seen, reading| Sighting {
            key,
            seen,
            reading: match (continues, self.is_tentative) {
                (true, _) => Reading::Continued,
                (_, true) => Reading::Tentative,
                _ => reading,
            },
        };
        let others = self
            .routes
            .get(usize::from(own_key.is_some())..)
            .unwrap_or_default();
        let own = match self.is_narrowed {
            true => Reading::Other,
            false => Reading::Own,
        };
        let mut sightings = Vec::from_iter(own_key.map(|key| sighting(key, seen.clone(), own)));
        let items = (!others.is_empty())
            .then(|| self.items(root, seen))
            .flatten();
        for (item, seen) in items.unwrap_or_default() {
            let mut fields = item.fields();
            let holder = fields.iter().find(|(name, _)| name == ID_HOLDER);
            fields.extend(holder.map(|(_, it)| it.fields()).unwrap_or_default());
            let keys = Vec::from_iter(others.iter().flat_map(|route| self.keys(route, &fields)));
            let copies = std::iter::repeat_n(seen, keys.len()).zip(keys);
            sightings.extend(copies.map(|(seen, key)| sighting(key, seen, Reading::Other)));
        }
        sightings
    }

    /// The items of a page, or else the one item, without any envelope.
    fn items<'a>(&self, root: &View<'a>, mut seen: Seen) -> Option<Vec<(View<'a>, Seen)>> {
        let page = self.is_list.then(|| lookup::page_list(root)).flatten();
        let path = page.unwrap_or_else(|| match root.fields().as_slice() {
            [(name, only)] if only.is_object() => vec![name.to_string()],
            _ => Vec::new(),
        });
        let mut view = root.clone();
        for step in path {
            let Seen::Object(mut members) = seen else {
                return None;
            };
            (_, view) = view.fields().into_iter().find(|(name, _)| *name == step)?;
            seen = members.remove(view.api_name()?)?;
        }
        match (view.open(), seen) {
            (Content::List(list), Seen::List { items, .. }) => {
                let item = |(at, seen)| Some((list.items_from(at).next()?, seen));
                items.into_iter().map(item).collect()
            }
            (_, seen) => Some(vec![(view, seen)]),
        }
    }

    /// The keys under which a write could look for the item with these fields.
    fn keys(&self, (route, ids): &(String, Vec<Id>), fields: &[Member<'_>]) -> Vec<String> {
        let mut all = vec![vec![self.caller.clone(), route.clone()]];
        for id in ids {
            let values = match id {
                Id::Known(value) => vec![value.clone()],
                Id::InReply(parameter) => ids_in(fields, parameter),
            };
            let longer =
                |start: &Vec<_>, value: &String| [start, std::slice::from_ref(value)].concat();
            let pairs = all
                .iter()
                .flat_map(|start| values.iter().map(|it| longer(start, it)));
            all = pairs.take(MAX_KEYS).collect();
        }
        let key = |parts: &Vec<String>| {
            store_key("seen:1", &Vec::from_iter(parts.iter().map(|it| &**it)))
        };
        all.iter().map(key).collect()
    }
}

/// The values of the fields that come nearest to the name of a parameter.
fn ids_in(fields: &[Member<'_>], parameter: &str) -> Vec<String> {
    let fits: [&dyn Fn(&str) -> bool; 3] = [
        &|name| words::same(name, parameter),
        &|name| words::ends_with(parameter, name),
        &|name| ids::is_id(name) || words::is_any(name, LABELS),
    ];
    let plain = fields
        .iter()
        .filter(|(_, it)| !it.is_nested() && !it.is_blank());
    let values = |fits: &dyn Fn(&str) -> bool| {
        let fitting = plain
            .clone()
            .filter(|(_, it)| it.api_name().is_some_and(fits));
        Vec::from_iter(fitting.map(|(_, it)| spelled(&it.to_value())))
    };
    let mut values = fits.into_iter().map(values);
    values.find(|it| !it.is_empty()).unwrap_or_default()
}

/// As `fields=name` does, but not `fields=*` or `view=FULL`.
fn narrows(choice: &Value) -> bool {
    match choice {
        Value::Array(choices) => choices.iter().any(narrows),
        Value::String(text) => !words::is_any(text, &["", "all", "full"]),
        _ => true,
    }
}

fn overlay(shown: &mut Value, sent: &Value) {
    match (shown, sent) {
        (Value::Object(shown), Value::Object(sent)) => {
            for (name, member) in sent {
                overlay(shown.entry(name).or_insert(Value::Null), member);
            }
        }
        // A JSON Patch is no part of the resource, and a new item is not its list.
        (Value::Object(_), _) | (Value::Array(_), Value::Object(_)) => {}
        (shown, _) => shown.clone_from(sent),
    }
}

/// The same for `7` and `"7"`.
fn spelled(id: &Value) -> String {
    store_key("", &[&template::unquoted(id)])
}
