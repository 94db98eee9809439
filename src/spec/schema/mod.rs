//! Questions about the schemas of an [`crate::spec::model::Api`], and the two that each tool gets.
//!
//! Everything here takes time in line with what it reads, however the schemas refer to each other.

mod binary;
mod conditions;
mod fields;
mod narrow;
mod object;
mod partial;
mod pattern;
mod portable;
mod replace;
mod request;
mod secrets;
mod times;
mod types;
mod users;

use indexmap::IndexSet;
use serde_json::{Value, json};

use crate::spec::model::Schemas;
use crate::vocabulary::schema::is_read_only;

pub use crate::vocabulary::schema::{View, name, walk};
pub use binary::{binary, binary_input, binary_part, has_binary_format};
pub use conditions::conditions;
pub use fields::{
    Lookup, field, field_names, has_field_anywhere, named_field, properties, visit_fields,
};
pub use narrow::narrow;
pub use object::{Properties, Property, object};
pub use partial::partial;
pub use pattern::admits_uuid;
pub use portable::{PORTABLE_BUDGET, portable};
pub use replace::replace;
pub use request::{for_request, full, shared, validator};
pub use secrets::Secrets;
pub use times::UnixTimes;
pub use types::{Kind, Types, kind};
pub use users::Users;

/// The keyword under which [`described`] keeps its text.
const OWN_WORDS: &str = "x-description";

/// One of a tool's arguments.
#[derive(Debug, Clone, Copy)]
pub struct Argument<'a> {
    pub name: &'a str,
    /// As the spec wrote it. If it is empty, the schema's own is taken.
    pub description: &'a str,
    pub required: bool,
    pub schema: &'a Value,
}

/// The nearest description, as the spec wrote it. It may be empty.
pub fn description<'a>(schema: &'a Value, schemas: &'a Schemas) -> &'a str {
    View::of([schema], schemas).description()
}

/// `schema` with a description that hosts get whole and as it is, whatever the budget.
pub fn described(schema: &Value, text: &str) -> Value {
    json!({OWN_WORDS: text, "description": text, "allOf": [schema]})
}

/// The values that every `enum` of a value allows, if it has any. A union of enums counts as one,
/// since that is how a spec describes each value.
pub fn allowed_values<'a>(view: &View<'a>, schemas: &'a Schemas) -> Option<IndexSet<&'a Value>> {
    let common = |one: IndexSet<_>, other| &one & &other;
    let of_enums = |view: &View<'a>| {
        let lists = view.all("enum").filter_map(Value::as_array);
        lists.map(IndexSet::from_iter).reduce(common)
    };
    let of_union = |branches: &'a [Value]| {
        let mut values = IndexSet::new();
        for branch in branches.iter().filter(|branch| branch["type"] != "null") {
            values.extend(of_enums(&View::of([branch], schemas))?);
        }
        Some(values)
    };
    let of_unions = view.unions().filter_map(of_union);
    of_enums(view).into_iter().chain(of_unions).reduce(common)
}

/// The schema of an array's items.
pub fn items<'a>(schema: &'a Value, schemas: &'a Schemas) -> Option<&'a Value> {
    View::of([schema], schemas).first("items")
}

#[cfg(test)]
mod tests;
