//! A schema with a discriminator stands for itself and for all that extend it.

use std::collections::HashMap;
use std::ptr;

use indexmap::IndexMap;
use serde_json::{Value, json};

use super::{Address, Converter, Role, compose, names, referred_to, target};
use crate::spec::normalise::lenient::{list, members, text};
use crate::spec::normalise::resolve::Resolver;

/// With more subtypes than this, any object is admitted: checking each would slow every call.
const MAX_SUBTYPES: usize = 64;

/// The named schemas of a spec, and those that extend each.
pub(super) struct Family<'a> {
    named: IndexMap<&'a str, &'a Value>,
    children: HashMap<Address, Vec<(&'a str, &'a Value)>>,
}

struct Subtype<'a> {
    name: String,
    schema: &'a Value,
    /// The values of the discriminating property that select it.
    tags: Vec<String>,
}

impl<'a> Converter<'a> {
    /// A union of the subtypes of `base`, if it has any. An unknown tag is checked as `base`.
    pub(super) fn with_subtypes(&mut self, name: &str, base: &'a Value) -> Option<Value> {
        let discriminator = base.get("discriminator")?;
        let property = discriminator
            .as_str()
            .or_else(|| discriminator["propertyName"].as_str())?;
        if compose::branches(base).next().is_some() {
            return None;
        }
        let family = self.family.get_or_init(|| Family::new(self.resolver));
        let subtypes = family.subtypes(base, self.resolver);
        if subtypes.is_empty() {
            return None;
        }
        let mut plain = json!({"$ref": self.share(base, name.to_owned(), Role::Base)});
        let branches = if subtypes.len() > MAX_SUBTYPES {
            // The pattern makes it a map, so that its fields are not limited to those of the base.
            vec![
                plain,
                json!({"type": "object", "patternProperties": {"": {}}}),
            ]
        } else {
            let tags: Vec<_> = subtypes.iter().flat_map(|subtype| &subtype.tags).collect();
            plain["not"] =
                json!({"properties": {property: {"enum": tags}}, "required": [property]});
            let tagged = subtypes
                .into_iter()
                .map(|subtype| self.tagged(subtype, property));
            tagged.chain([plain]).collect()
        };
        let mut union = json!({"anyOf": branches});
        if let Some(description) = text(&base["description"]) {
            union["description"] = description.into();
        }
        Some(union)
    }

    fn tagged(&mut self, subtype: Subtype<'a>, property: &str) -> Value {
        let role = compose::role_as_base(subtype.schema);
        json!({
            "$ref": self.share(subtype.schema, subtype.name, role),
            "properties": {property: {"enum": subtype.tags}},
        })
    }
}

impl<'a> Family<'a> {
    fn new(resolver: &Resolver<'a>) -> Self {
        let root = &resolver.spec.root;
        let components = resolver.follow(&root["components"]).unwrap_or_default();
        let named: IndexMap<_, _> = [components.get("schemas"), &root["definitions"]]
            .into_iter()
            .flat_map(|schemas| resolver.members(schemas).unwrap_or_default())
            .map(|(name, schema)| (name, referred_to(schema, resolver).unwrap_or(schema)))
            .collect();
        let mut children = HashMap::<_, Vec<_>>::new();
        for (name, schema) in &named {
            let parents = list(&schema["allOf"])
                .iter()
                .filter_map(|part| referred_to(part, resolver));
            for parent in parents {
                children
                    .entry(Address::of(parent))
                    .or_default()
                    .push((*name, *schema));
            }
        }
        Self { named, children }
    }

    /// Those that extend `base` or that it maps to, and no more than one beyond the limit.
    fn subtypes(&self, base: &'a Value, resolver: &Resolver<'a>) -> Vec<Subtype<'a>> {
        let mut found = self.descendants(base);
        // A leaf often carries a copy of its parent's discriminator, with all its siblings.
        if found.is_empty() && base.get("allOf").is_some() {
            return Vec::new();
        }
        for (tag, reference) in members(&base["discriminator"]["mapping"]) {
            let reference = reference.as_str().unwrap_or_default();
            let (name, schema) = match self.named.get(reference) {
                Some(schema) => (reference.to_owned(), Some(*schema)),
                None => (names::hint(reference), target(resolver, reference).ok()),
            };
            if let Some(schema) = schema.filter(|schema| !ptr::eq(*schema, base)) {
                let entry = found.entry(Address::of(schema));
                let subtype = entry.or_insert(Subtype::new(name, schema));
                subtype.tags.push(tag.to_owned());
            }
        }
        found.into_values().map(Subtype::with_default_tag).collect()
    }

    fn descendants(&self, base: &'a Value) -> IndexMap<Address, Subtype<'a>> {
        let mut found = IndexMap::new();
        let mut waiting = vec![base];
        while let Some(parent) = waiting.pop().filter(|_| found.len() <= MAX_SUBTYPES) {
            let children = self.children.get(&Address::of(parent));
            for &(name, schema) in children.into_iter().flatten() {
                let subtype = Subtype::new(name.to_owned(), schema);
                if !ptr::eq(schema, base) && found.insert(Address::of(schema), subtype).is_none() {
                    waiting.push(schema);
                }
            }
        }
        found
    }
}

impl<'a> Subtype<'a> {
    fn new(name: String, schema: &'a Value) -> Self {
        let tags = Vec::new();
        Self { name, schema, tags }
    }

    fn with_default_tag(mut self) -> Self {
        if self.tags.is_empty() {
            let stated = ["x-ms-discriminator-value", "x-discriminator-value"]
                .iter()
                .find_map(|key| text(&self.schema[key]));
            self.tags.push(stated.unwrap_or_else(|| self.name.clone()));
        }
        self
    }
}
