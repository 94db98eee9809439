//! One value that a portable schema describes.

use std::cell::OnceCell;
use std::rc::Rc;
use std::{iter, ptr};

use serde_json::{Value, json};

use crate::spec::model::Schemas;
use crate::spec::schema::View;
use crate::spec::schema::{Argument, OWN_WORDS, Types};
use crate::vocabulary::field_path::child_pointer;

/// How many objects, arrays and unions may lie around one whose inside is still shown.
const MAX_DEPTH: usize = 6;

pub(super) struct Node<'a> {
    /// The JSON pointer of its schema in the draft.
    pub(super) at: String,
    pub(super) view: View<'a>,
    pub(super) types: Types,
    /// Grows with each step from the root, and faster if the step is optional.
    pub(super) rank: usize,
    pub(super) depth: usize,
    /// As the spec wrote it.
    pub(super) description: &'a str,
    /// The same as plain text, once that is needed.
    pub(super) plain: OnceCell<String>,
    pub(super) items: Option<Box<Node<'a>>>,
    parent: Option<Rc<Node<'a>>>,
}

/// Where a node stands.
struct Slot<'a> {
    at: String,
    rank: usize,
    depth: usize,
    parent: Option<Rc<Node<'a>>>,
}

impl<'a> Node<'a> {
    pub(super) fn argument(argument: &Argument<'a>, schemas: &'a Schemas) -> Self {
        let slot = Slot {
            at: child_pointer("/properties", argument.name),
            rank: usize::from(!argument.required),
            depth: 0,
            parent: None,
        };
        let mut node = Self::new(slot, &[argument.schema], Types::ALL, schemas);
        if !argument.description.trim().is_empty() {
            node.description = argument.description;
        }
        node
    }

    pub(super) fn property(
        parent: &Rc<Self>,
        name: &str,
        said: &[&'a Value],
        required: bool,
        schemas: &'a Schemas,
    ) -> Self {
        let step = child_pointer("properties", name);
        let slot = Self::slot(parent, &step, if required { 1 } else { 2 });
        Self::new(slot, said, Types::ALL, schemas)
    }

    /// The values of a map that has no fixed keys.
    pub(super) fn map_values(parent: &Rc<Self>, schemas: &'a Schemas) -> Option<Self> {
        let has_keys = |keyword| parent.view.all(keyword).any(|keys| *keys != json!({}));
        if has_keys("properties") || has_keys("patternProperties") {
            return None;
        }
        let values = parent.view.map_values().next()?;
        let slot = Self::slot(parent, "additionalProperties", 1);
        Some(Self::new(slot, &[values], Types::ALL, schemas))
    }

    /// The branches of its nearest union.
    pub(super) fn branches(parent: &Rc<Self>, schemas: &'a Schemas) -> Vec<Self> {
        let branches = parent.view.unions().next().unwrap_or_default();
        let branch = |(index, schema)| {
            let slot = Self::slot(parent, &format!("anyOf/{index}"), 0);
            Self::new(slot, &[schema], parent.types, schemas)
        };
        branches.iter().enumerate().map(branch).collect()
    }

    fn slot(parent: &Rc<Self>, step: &str, distance: usize) -> Slot<'a> {
        Slot {
            at: format!("{}/{step}", parent.at),
            rank: parent.rank + distance,
            depth: parent.depth + 1,
            parent: Some(Rc::clone(parent)),
        }
    }

    fn new(slot: Slot<'a>, said: &[&'a Value], within: Types, schemas: &'a Schemas) -> Self {
        let view = View::of(said.iter().copied(), schemas);
        let types = match said
            .iter()
            .fold(within, |types, s| types & Types::of(s, schemas))
        {
            Types::NONE => within,
            types => types,
        };
        // Beside `prefixItems`, `items` is only about the items that follow those.
        let has_items = types.has(Types::ARRAY) && view.first("prefixItems").is_none();
        let items: Vec<_> = view.all("items").collect();
        let items = (has_items && !items.is_empty() && slot.depth < MAX_DEPTH).then(|| {
            let slot = Slot {
                at: format!("{}/items", slot.at),
                depth: slot.depth + 1,
                parent: slot.parent.clone(),
                ..slot
            };
            Box::new(Self::new(slot, &items, Types::ALL, schemas))
        });
        Self {
            at: slot.at,
            description: view.description(),
            plain: OnceCell::new(),
            view,
            types,
            rank: slot.rank,
            depth: slot.depth,
            items,
            parent: slot.parent,
        }
    }

    /// Its type, and that of its items. Hosts need a type on an argument even if any will do.
    pub(super) fn outline(&self) -> Value {
        if self.types == Types::ALL && self.depth > 0 {
            return json!({});
        }
        let mut outline = json!({"type": self.types.to_value()});
        if self.types.has(Types::ARRAY) {
            outline["items"] = self
                .items
                .as_ref()
                .map_or(json!({}), |items| items.outline());
        }
        if let Some(words) = self.own_words() {
            outline["description"] = words.clone();
        }
        outline
    }

    pub(super) fn own_words(&self) -> Option<&'a Value> {
        self.view.first(OWN_WORDS)
    }

    pub(super) fn has_structure(&self) -> bool {
        let keywords = [
            "properties",
            "items",
            "enum",
            "additionalProperties",
            "anyOf",
        ];
        keywords.iter().any(|key| self.view.first(key).is_some())
    }

    /// A recursive schema is unfolded only once.
    pub(super) fn may_unfold(&self) -> bool {
        let Some(own) = self.defining_part() else {
            return self.depth < MAX_DEPTH;
        };
        let mut ancestors = iter::successors(self.parent.as_deref(), |node| node.parent.as_deref());
        self.depth < MAX_DEPTH
            && !ancestors.any(|node| node.defining_part().is_some_and(|part| ptr::eq(part, own)))
    }

    fn defining_part(&self) -> Option<&'a Value> {
        self.view.first("properties")
    }
}
