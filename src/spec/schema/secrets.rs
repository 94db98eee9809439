//! Finds the fields that a spec marks as secret.

use std::collections::{BTreeSet, HashMap};

use serde_json::Value;

use super::Users;
use super::View;
use super::walk::{children, holds_any, own_properties, references};
use crate::contract::FieldPath;
use crate::spec::model::Schemas;

/// A secret's name, after the name of the field that holds its object if there is one.
type Path<'a> = (Option<&'a str>, &'a str);

/// Where schemas are linked, every tool reaches every secret, and lists for each tool would grow
/// with the square of the spec.
const MAX_PATHS: usize = 64;

/// The secrets below each shared schema, worked out once.
#[derive(Debug)]
pub struct Secrets<'a> {
    schemas: &'a Schemas,
    /// Has an entry for every schema that leads to a secret, with one path too many at most.
    below: HashMap<&'a str, Vec<Path<'a>>>,
    all: BTreeSet<Path<'a>>,
}

/// The secrets of one schema.
#[derive(Debug)]
pub struct SecretPaths {
    pub paths: Vec<FieldPath>,
    /// If not, [`Secrets::all_paths`] has the rest.
    pub is_complete: bool,
}

impl<'a> Secrets<'a> {
    pub fn new(schemas: &'a Schemas) -> Self {
        let mut secrets = Self {
            schemas,
            below: HashMap::new(),
            all: BTreeSet::new(),
        };
        let marked = schemas
            .iter()
            .filter(|(_, schema)| holds_any(schema, is_marked));
        let marked: Vec<&str> = marked.map(|(name, _)| name.as_str()).collect();
        if marked.is_empty() {
            return secrets;
        }
        let users = Users::new(schemas);
        let mut waiting = Vec::new();
        for name in users.reaching(marked).into_keys() {
            secrets.below.insert(name, Vec::new());
            let mut paths = BTreeSet::new();
            if let Some(schema) = schemas.get(name) {
                nested(schema, schemas, &mut paths);
            }
            waiting.extend(paths.iter().map(|&path| (name, path)));
            secrets.all.extend(paths);
        }
        while let Some((name, path)) = waiting.pop() {
            let below = secrets.below.entry(name).or_default();
            if below.len() <= MAX_PATHS && !below.contains(&path) {
                below.push(path);
                waiting.extend(users.of(name).map(|user| (user, path)));
            }
        }
        secrets
    }

    /// Whether `schema` is marked, or leads to anything that is.
    pub fn are_in(&self, schema: &Value) -> bool {
        let mut found = holds_any(schema, is_marked);
        references(schema, &mut |name| found |= self.below.contains_key(name));
        found
    }

    /// Paths that, matched at any depth, cover each field with `format: password` or `writeOnly`.
    ///
    /// A recursive schema has no end of full paths, so only the last two names are given.
    pub fn paths(&self, schema: &Value) -> SecretPaths {
        let (mut paths, mut is_complete) = (BTreeSet::new(), true);
        if self.are_in(schema) {
            references(schema, &mut |name| match self.below.get(name) {
                Some(below) if below.len() > MAX_PATHS => is_complete = false,
                below => paths.extend(below.into_iter().flatten().copied()),
            });
            paths.extend(secret_fields(schema, self.schemas).map(|name| (None, name)));
            nested(schema, self.schemas, &mut paths);
        }
        let paths = spelled(&paths);
        SecretPaths { paths, is_complete }
    }

    /// The paths below all shared schemas.
    pub fn all_paths(&self) -> Vec<FieldPath> {
        spelled(&self.all)
    }
}

/// Without those that a name alone covers.
fn spelled(paths: &BTreeSet<Path<'_>>) -> Vec<FieldPath> {
    let is_needed = |(holder, name): &&Path<'_>| holder.is_none() || !paths.contains(&(None, name));
    let spell = |(holder, name): &Path<'_>| {
        holder
            .iter()
            .chain([name])
            .map(|&it| it.to_owned())
            .collect()
    };
    paths.iter().filter(is_needed).map(spell).collect()
}

fn is_marked(schema: &Value) -> bool {
    schema["format"] == "password" || schema["writeOnly"] == true
}

/// Adds the secrets of the objects directly under each property that is written out in `schema`.
fn nested<'a>(schema: &'a Value, schemas: &'a Schemas, paths: &mut BTreeSet<Path<'a>>) {
    // Thousands of properties may refer to one large schema.
    let mut of_shared = HashMap::new();
    for (holder, property) in own_properties(schema) {
        let find = || Vec::from_iter(secret_fields(property, schemas));
        let names = match super::name(property).filter(|_| children(property).next().is_none()) {
            Some(target) => of_shared.entry(target).or_insert_with(find).clone(),
            None => find(),
        };
        paths.extend(names.into_iter().map(|name| (Some(holder), name)));
    }
    for (keyword, child) in children(schema) {
        // The keys of a map, which would be the holder's name, are not known.
        if matches!(
            keyword,
            "additionalProperties" | "patternProperties" | "prefixItems"
        ) {
            paths.extend(secret_fields(child, schemas).map(|name| (None, name)));
        }
        nested(child, schemas, paths);
    }
}

/// The top-level fields that are secrets, or lists or maps of them.
fn secret_fields<'a>(schema: &'a Value, schemas: &'a Schemas) -> impl Iterator<Item = &'a str> {
    let is_secret = |property| {
        let view = View::of_elements([property], schemas);
        let values = View::of_elements(view.map_values(), schemas);
        view.parts.into_iter().chain(values.parts).any(is_marked)
    };
    let parts = View::of_elements([schema], schemas).parts;
    let properties = parts.into_iter().flat_map(own_properties);
    properties.filter_map(move |(name, property)| is_secret(property).then_some(name))
}
