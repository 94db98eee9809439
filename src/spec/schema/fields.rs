//! The fields of a reply, through its arrays and unions.

use std::collections::{BTreeSet, VecDeque};

use serde_json::Value;

use super::View;
use super::times::UNIX_TIME_FORMATS;
use super::walk::children;
use super::{Kind, Types};
use crate::spec::model::Schemas;

#[derive(Debug, Clone, PartialEq, Eq)]
pub enum Lookup {
    Found(Field),
    /// The spec does not say what is there.
    Unknown,
    /// The path's name at index `depth` is none of those `known` there.
    Missing {
        depth: usize,
        known: Vec<String>,
    },
}

#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Field {
    /// That of the items, for a list.
    pub kind: Kind,
    pub list: bool,
    /// As the spec wrote it.
    pub description: String,
    /// The spec says that it counts seconds since 1970.
    pub unix_time: bool,
    /// The nearest schema, for a text, an integer or a list of those. Otherwise null.
    pub scalar_schema: Value,
}

impl Lookup {
    pub fn scalar_schema(&self) -> Value {
        match self {
            Self::Found(field) => field.scalar_schema.clone(),
            Self::Unknown | Self::Missing { .. } => Value::Null,
        }
    }
}

/// What stands at `path`. An empty path gives the root.
pub fn field(schema: &Value, path: &[String], schemas: &Schemas) -> Lookup {
    follow(schema, path, schemas, false)
}

/// As [`field`], but where an object names its properties, no other name counts as a map's key.
pub fn named_field(schema: &Value, path: &[String], schemas: &Schemas) -> Lookup {
    follow(schema, path, schemas, true)
}

fn follow(schema: &Value, path: &[String], schemas: &Schemas, named_only: bool) -> Lookup {
    let mut said = vec![schema];
    for (depth, name) in path.iter().enumerate() {
        let view = View::of_elements(said.iter().copied(), schemas);
        let mut next: Vec<_> = view.property(name).collect();
        if next.is_empty() && (!named_only || view.properties().is_empty()) {
            next.extend(view.map_values());
        }
        if next.is_empty() {
            let known = names(&view);
            let may_be_an_object = describe(&said, schemas).may_hold_fields();
            return match known.is_empty() && may_be_an_object {
                true => Lookup::Unknown,
                false => Lookup::Missing { depth, known },
            };
        }
        said = next;
    }
    Lookup::Found(describe(&said, schemas))
}

/// Whether `path` leads to a field from the root, or from anything inside it.
pub fn has_field_anywhere(schema: &Value, path: &[String], schemas: &Schemas) -> bool {
    let Some(first) = path.first() else {
        return true;
    };
    let mut seen = BTreeSet::new();
    let mut waiting = vec![schema];
    while let Some(part) = waiting.pop() {
        let starts_here = part["properties"].get(first).is_some();
        if starts_here && !matches!(named_field(part, path, schemas), Lookup::Missing { .. }) {
            return true;
        }
        let target = super::name(part).filter(|name| seen.insert(*name));
        waiting.extend(target.and_then(|name| schemas.get(name)));
        waiting.extend(children(part).map(|(_, child)| child));
    }
    false
}

/// The top-level fields, each with the nearest schema for it.
pub fn properties<'a>(schema: &'a Value, schemas: &'a Schemas) -> Vec<(&'a str, &'a Value)> {
    let properties = View::of_elements([schema], schemas).properties();
    let nearest = |(name, said): (_, Vec<_>)| Some((name, *said.first()?));
    properties.into_iter().filter_map(nearest).collect()
}

/// Visits the fields at any depth, the shallowest first, each with its path and all that is said
/// about it. `visit` tells whether to look inside. No further object is opened after `max_fields`.
pub fn visit_fields<'a>(
    root: &'a Value,
    max_fields: usize,
    schemas: &'a Schemas,
    mut visit: impl FnMut(&[&'a str], &[&'a Value]) -> bool,
) {
    let (mut visited, mut waiting) = (0, VecDeque::from([(Vec::new(), vec![root])]));
    while let Some((mut path, said)) = waiting.pop_front().filter(|_| visited < max_fields) {
        for (name, said) in View::of_elements(said, schemas).properties() {
            visited += 1;
            path.push(name);
            if visit(&path, &said) {
                waiting.push_back((path.clone(), said));
            }
            path.pop();
        }
    }
}

/// The names of the top-level fields.
pub fn field_names(schema: &Value, schemas: &Schemas) -> Vec<String> {
    names(&View::of_elements([schema], schemas))
}

fn names(view: &View<'_>) -> Vec<String> {
    view.properties().into_keys().map(str::to_owned).collect()
}

fn describe(said: &[&Value], schemas: &Schemas) -> Field {
    let view = View::of_any(said.iter().copied(), schemas);
    let kind = common_kind(said.iter().copied(), schemas);
    let list = kind == Kind::Array;
    let kind = match list {
        true => common_kind(view.all("items"), schemas),
        false => kind,
    };
    let is_scalar = matches!(kind, Kind::String | Kind::Integer);
    let nearest = said.first().copied().filter(|_| is_scalar);
    Field {
        kind,
        scalar_schema: nearest.cloned().unwrap_or_default(),
        list,
        description: view.description().to_owned(),
        unix_time: view.has_format(UNIX_TIME_FORMATS),
    }
}

/// Schemas that name no type are passed over: they only add prose to one that does.
fn common_kind<'a>(said: impl Iterator<Item = &'a Value>, schemas: &Schemas) -> Kind {
    let types = said.map(|schema| Types::of(schema, schemas));
    Types::any(types.filter(|types| *types != Types::ALL)).kind()
}

impl Field {
    fn may_hold_fields(&self) -> bool {
        matches!(self.kind, Kind::Object | Kind::Array | Kind::Any)
    }
}
