//! Suggests a summary from a reply's schema: the fields that a brief of each item would keep, and
//! all that stands around the items, such as totals and cursors.

use serde_json::Value;

use crate::spec::model::{Operation, Schemas};
use crate::spec::schema;
use crate::vocabulary::field_path::{parse_names, print_names};
use crate::vocabulary::salience::{self, Field, Kind};
use crate::vocabulary::schema::View;
use crate::vocabulary::{secrets, words};

const MAX_FIELDS_OF_AN_ITEM: usize = 12;
/// A longer summary is no summary.
const MAX_FIELDS: usize = 24;
/// How many objects may stand around an item.
const MAX_ENVELOPES: usize = 3;
/// How much of an item's schema is looked at.
const MAX_CANDIDATES: usize = 400;
const MAX_DEPTH: usize = 5;

type Path<'a> = Vec<&'a str>;

struct Suggester<'a> {
    schemas: &'a Schemas,
    leaves_something_out: bool,
}

/// Dotted paths, as annotations write them. `None` if a summary would be of no use.
pub(super) fn suggest(operation: &Operation, schemas: &Schemas) -> Option<Vec<String>> {
    let reply = operation.signature.as_ref().ok()?.json_reply()?;
    let mut suggester = Suggester {
        schemas,
        leaves_something_out: false,
    };
    let fields = suggester.fields(reply, MAX_ENVELOPES)?;
    let is_of_use = suggester.leaves_something_out && fields.len() <= MAX_FIELDS;
    is_of_use.then(|| fields.iter().map(|path| written(path)).collect())?
}

/// `None` for a path that an annotation cannot state.
fn written(path: &[&str]) -> Option<String> {
    Some(print_names(path)).filter(|text| parse_names(text).is_some_and(|names| names == path))
}

impl<'a> Suggester<'a> {
    /// `None` if there is no telling what matters in it.
    fn fields(&mut self, schema: &'a Value, envelopes_left: usize) -> Option<Vec<Path<'a>>> {
        let members = Vec::from_iter(schema::properties(schema, self.schemas));
        let is_page =
            |(name, it): &(&str, &Value)| salience::names_a_page(name) && self.is_list(it);
        let is_item = self.is_list(schema)
            || members
                .iter()
                .any(|(name, _)| salience::names_an_identity(name));
        if is_item && !members.iter().any(is_page) {
            return self.item(schema);
        }
        let envelopes_left = envelopes_left.checked_sub(1)?;
        if members.is_empty() || members.len() > MAX_FIELDS {
            return None;
        }
        let mut fields = Vec::new();
        for (name, member) in members {
            let inner = self
                .fields(member, envelopes_left)
                .unwrap_or(vec![Vec::new()]);
            fields.extend(inner.iter().map(|path| [&[name], &path[..]].concat()));
        }
        Some(fields)
    }

    /// `None` if all of it is worth showing.
    fn item(&mut self, schema: &'a Value) -> Option<Vec<Path<'a>>> {
        let mut fields = Vec::new();
        schema::visit_fields(schema, MAX_CANDIDATES, self.schemas, |path, said| {
            let leaf = said.first().filter(|nearest| !self.is_nested(nearest));
            fields.extend(leaf.map(|it| self.describe(path.to_vec(), it)));
            leaf.is_none() && path.len() < MAX_DEPTH
        });
        if fields.len() <= MAX_FIELDS_OF_AN_ITEM {
            return None;
        }
        self.leaves_something_out = true;
        let is_secret = |field: &Field<'_>| field.path.iter().any(|it| secrets::kind(it).is_some());
        fields.retain(|field| field.kind != Kind::Encoded);
        fields.retain(|field| !is_secret(field) && written(&field.path).is_some());
        let ranked = salience::rank(&fields)
            .into_iter()
            .take(MAX_FIELDS_OF_AN_ITEM);
        Some(
            ranked
                .filter_map(|at| Some(fields.get(at)?.path.clone()))
                .collect(),
        )
    }

    /// What the schema lets one expect of the data.
    fn describe(&self, path: Path<'a>, schema: &'a Value) -> Field<'a> {
        let view = View::of_elements([schema], self.schemas);
        let ends_in = |endings| (path.last()).is_some_and(|name| words::ends_in_any(name, endings));
        let (kind, size) = match schema::kind(schema, self.schemas) {
            _ if view.has_format(&["uri", "url", "uri-template"]) || ends_in(&["url", "href"]) => {
                (Kind::Link, 60)
            }
            _ if view.has_format(&["date-time", "date", "unix-time"]) || ends_in(&["at"]) => {
                (Kind::Time, 22)
            }
            _ if view.has_format(&["byte", "binary"]) || ends_in(&["node id"]) => {
                (Kind::Encoded, 60)
            }
            schema::Kind::Boolean => (Kind::Flag, 5),
            schema::Kind::Integer | schema::Kind::Number => (Kind::Number, 5),
            schema::Kind::String => (Kind::Text, 15),
            _ => (Kind::Nested, 60),
        };
        let choices = view.first("enum").and_then(Value::as_array);
        Field {
            is_constant: view.first("const").is_some() || choices.is_some_and(|it| it.len() == 1),
            path,
            kind,
            size,
            digest: None,
        }
    }

    /// An object that comes as its id unless it is expanded usually has no fields.
    fn is_nested(&self, schema: &Value) -> bool {
        let view = View::of([schema], self.schemas);
        !view.unions().flatten().any(|it| it["type"] == "string")
            && !schema::properties(schema, self.schemas).is_empty()
    }

    fn is_list(&self, schema: &Value) -> bool {
        schema::items(schema, self.schemas).is_some()
    }
}
