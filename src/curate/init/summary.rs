//! Suggests a summary from a reply's schema: what identifies and describes each item, and all
//! that stands around the items, such as totals and cursors.

use serde_json::Value;

use crate::api::{Operation, Schemas};
use crate::plan::words;
use crate::schema;

const MOST_FIELDS_OF_AN_ITEM: usize = 12;
/// A longer summary is no summary.
const MOST_FIELDS: usize = 24;
/// How many objects may stand around an item.
const MOST_ENVELOPES: usize = 3;
/// An object that holds more objects than this is no mere envelope.
const MOST_ENCLOSED: usize = 5;

/// What a related object is known by, in order of preference.
const LABELS: &[&str] = &[
    "login",
    "username",
    "fullname",
    "displayname",
    "name",
    "title",
    "email",
];
const IDENTITIES: &[&str] = &[
    "arn",
    "code",
    "filename",
    "firstname",
    "gid",
    "guid",
    "id",
    "identifier",
    "key",
    "label",
    "lastname",
    "number",
    "path",
    "sha",
    "sid",
    "sku",
    "slug",
    "subject",
    "uid",
    "uuid",
];
const STATES: &[&str] = &[
    "amount",
    "balance",
    "conclusion",
    "currency",
    "kind",
    "price",
    "priority",
    "quantity",
    "role",
    "severity",
    "state",
    "status",
    "total",
    "type",
    "value",
];
const TEXTS: &[&str] = &[
    "body",
    "content",
    "description",
    "message",
    "summary",
    "text",
];
const TIMES: &[&str] = &[
    "created",
    "creation",
    "date",
    "due",
    "end",
    "start",
    "time",
    "timestamp",
    "updated",
];
const TIME_ENDINGS: &[&str] = &["", "at", "date", "datetime", "on", "time", "timestamp"];
const RELATED: &[&str] = &[
    "assignee", "author", "creator", "customer", "from", "labels", "owner", "sender", "user",
];

/// Objects that hold an item's own fields.
const PARTS: &[&str] = &["attributes", "fields", "metadata", "properties"];
/// Lists that hold a page's items, even if the page has an id.
const PAGES: &[&str] = &[
    "data", "edges", "entries", "hits", "items", "records", "results", "value", "values",
];
/// Objects beside the items that hold totals and cursors.
const PAGING: &[&str] = &["cursor", "link", "meta", "next", "page", "pagin"];

/// From the most telling to the least.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Rank {
    Identity,
    State,
    Description,
    Context,
}

/// A field of an object, or of the objects in a list.
#[derive(Debug)]
struct Member<'a> {
    name: &'a str,
    /// Its letters and digits, in lower case.
    bare: String,
    schema: &'a Value,
}

struct Suggester<'a> {
    schemas: &'a Schemas,
    leaves_something_out: bool,
}

/// Dotted paths, as annotations write them. `None` if a summary would be of no use.
pub(super) fn suggest(operation: &Operation, schemas: &Schemas) -> Option<Vec<String>> {
    let contents = operation
        .signature
        .as_ref()
        .ok()?
        .successes()
        .flat_map(|reply| &reply.content);
    let reply = contents
        .filter(|it| it.is_json())
        .find_map(|it| it.schema.as_ref())?;
    let mut suggester = Suggester {
        schemas,
        leaves_something_out: false,
    };
    let fields = suggester.fields(reply, MOST_ENVELOPES)?;
    (suggester.leaves_something_out && fields.len() <= MOST_FIELDS).then_some(fields)
}

impl<'a> Suggester<'a> {
    /// `None` if there is no telling what matters in it.
    fn fields(&mut self, schema: &'a Value, envelopes_left: usize) -> Option<Vec<String>> {
        let members = self.members(schema);
        let is_page =
            |it: &Member<'a>| PAGES.contains(&&*it.bare) && self.is_list(it) && self.has_fields(it);
        if members.iter().any(Member::identifies) && !members.iter().any(is_page) {
            return Some(self.item(&members)).filter(|fields| !fields.is_empty());
        }
        let envelopes_left = envelopes_left.checked_sub(1)?;
        let objects = || {
            members
                .iter()
                .filter(|member| self.has_fields(member))
                .count()
        };
        if members.is_empty() || members.len() > MOST_FIELDS || objects() > MOST_ENCLOSED {
            return None;
        }
        let mut fields = Vec::new();
        for member in &members {
            let is_paging =
                !self.is_list(member) && PAGING.iter().any(|word| member.bare.contains(word));
            let inner = (!is_paging).then(|| self.fields(member.schema, envelopes_left));
            fields.extend(member.paths(inner.flatten())?);
        }
        Some(fields)
    }

    fn item(&mut self, members: &[Member<'a>]) -> Vec<String> {
        let mut ranked: Vec<_> = members
            .iter()
            .flat_map(|member| self.telling(member))
            .collect();
        ranked.sort_by_key(|(rank, _)| *rank);
        ranked.truncate(MOST_FIELDS_OF_AN_ITEM);
        self.leaves_something_out |= ranked.len() < members.len();
        ranked.into_iter().map(|(_, path)| path).collect()
    }

    /// What one member adds to its item's summary.
    fn telling(&self, member: &Member<'a>) -> Vec<(Rank, String)> {
        let is_part = PARTS.contains(&&*member.bare);
        let Some(rank) = member.rank().or(is_part.then_some(Rank::Context)) else {
            return Vec::new();
        };
        let inner = self.members(member.schema);
        let chosen: Vec<_> = if is_part {
            let plain = inner.iter().filter(|it| !self.has_fields(it));
            plain
                .filter_map(|it| Some((it.rank()?, it.step())))
                .collect()
        } else {
            let mut names = LABELS.iter().chain(&["id"]);
            let label = names.find_map(|name| inner.iter().find(|it| it.bare == *name));
            vec![(rank, label.and_then(Member::step))]
        };
        let paths = |(rank, step): (Rank, Option<String>)| {
            Some((rank, member.paths(step.map(|it| vec![it]))?.pop()?))
        };
        chosen.into_iter().filter_map(paths).collect()
    }

    fn members(&self, schema: &'a Value) -> Vec<Member<'a>> {
        let member = |(name, schema)| Member {
            name,
            bare: words::squashed(name),
            schema,
        };
        schema::properties(schema, self.schemas)
            .into_iter()
            .map(member)
            .collect()
    }

    fn has_fields(&self, member: &Member<'a>) -> bool {
        !schema::properties(member.schema, self.schemas).is_empty()
    }

    fn is_list(&self, member: &Member<'a>) -> bool {
        schema::items(member.schema, self.schemas).is_some()
    }
}

impl Member<'_> {
    fn identifies(&self) -> bool {
        self.rank() == Some(Rank::Identity)
    }

    fn rank(&self) -> Option<Rank> {
        let bare = self.bare.as_str();
        let is_time = |word: &&str| {
            bare.strip_prefix(word)
                .is_some_and(|end| TIME_ENDINGS.contains(&end))
        };
        let ends_in = |endings: &[&str]| endings.iter().any(|end| self.name.ends_with(end));
        if IDENTITIES.contains(&bare) || LABELS.contains(&bare) {
            Some(Rank::Identity)
        } else if STATES.contains(&bare) || ends_in(&["Status", "State", "_status", "_state"]) {
            Some(Rank::State)
        } else if TEXTS.contains(&bare) || RELATED.contains(&bare) || TIMES.iter().any(is_time) {
            Some(Rank::Description)
        } else {
            let is_plumbing = ["nodeid", "gravatarid"].contains(&bare);
            (ends_in(&["_id", "Id", "ID", "_name", "Name"]) && !is_plumbing)
                .then_some(Rank::Context)
        }
    }

    /// Its name in a dotted path. `None` for a name in which a path would see syntax.
    fn step(&self) -> Option<String> {
        let is_plain = self
            .name
            .chars()
            .all(|c| c.is_alphanumeric() || "_-.:@$".contains(c));
        (is_plain && self.name.contains(char::is_alphanumeric))
            .then(|| self.name.replace('.', r"\."))
    }

    /// The paths through it to these `inner` ones, or else the path to all of it.
    fn paths(&self, inner: Option<Vec<String>>) -> Option<Vec<String>> {
        let step = self.step()?;
        Some(match inner {
            Some(inner) => inner.iter().map(|path| format!("{step}.{path}")).collect(),
            None => vec![step],
        })
    }
}
