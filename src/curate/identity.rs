//! Arguments that say whom a call is for, which an operator should choose in place of the model.

use std::cmp::Reverse;

use indexmap::IndexMap;

use crate::contract::variable_prefix;
use crate::http;
use crate::plan::{FieldType, Plan, Tool, TypedField, slug};
use crate::vocabulary::{ids, words};

/// Those for whom a call is made, if an argument gives their id.
const PARTIES: &[&str] = &[
    "account",
    "actor",
    "company",
    "merchant",
    "org",
    "organisation",
    "organization",
    "owner",
    "tenant",
    "user",
    "workspace",
];

const WHOLE_NAMES: &[&str] = &[
    "actas",
    "impersonate",
    "onbehalfof",
    "runas",
    "sudo",
    "tenant",
];

/// An argument, and the tools that leave it to the model.
#[derive(Debug)]
pub(super) struct Unbound<'a> {
    pub(super) argument: &'a str,
    pub(super) tools: Vec<&'a Tool>,
}

impl Unbound<'_> {
    /// A name for the variable that could hold its value.
    pub(super) fn variable(&self, plan: &Plan) -> String {
        let own = slug::snake(self.argument).to_ascii_uppercase();
        format!("{}_{own}", variable_prefix(&plan.name))
    }
}

/// The commonest first.
pub(super) fn unbound<'a>(tools: impl IntoIterator<Item = &'a Tool>) -> Vec<Unbound<'a>> {
    let mut takers = IndexMap::<&str, Vec<&Tool>>::new();
    for tool in tools {
        let identities = tool.input.iter().filter(|field| is_identity(field));
        for field in identities.filter(|field| !is_meant_as_a_choice(tool, &field.name)) {
            takers.entry(&field.name).or_default().push(tool);
        }
    }
    takers.sort_by_cached_key(|_, tools| Reverse(tools.len()));
    takers
        .into_iter()
        .map(|(argument, tools)| Unbound { argument, tools })
        .collect()
}

fn is_identity(field: &TypedField) -> bool {
    let name = String::from_iter(words::lowercase(&field.name).skip_while(|word| word == "x"));
    let is_id_of = |party: &&str| name.strip_prefix(party).is_some_and(ids::is_id);
    matches!(
        field.kind,
        FieldType::String | FieldType::Integer | FieldType::Number | FieldType::Json
    ) && (WHOLE_NAMES.contains(&name.as_str()) || PARTIES.iter().any(is_id_of))
}

/// Its values are enumerated, or the tool is about that very user, whom another tool looks up.
fn is_meant_as_a_choice(tool: &Tool, argument: &str) -> bool {
    let properties = tool.definition.input_schema.get("properties");
    let schema = properties.and_then(|all| all.get(argument));
    let is_subject = http::bare_path(&tool.path).ends_with(&format!("{{{argument}}}"));
    schema.is_some_and(|schema| schema.get("enum").is_some())
        || (is_subject && !tool.search.id_sources.is_empty())
}
