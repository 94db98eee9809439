//! The words under which search finds a tool, beside those of its name, path and summary.

use indexmap::IndexSet;
use serde_json::Value;

use super::Tool;
use super::lists::{self, Holds};
use crate::contract::{Access, Advance, SearchEntry};
use crate::http;
use crate::spec::model::{Api, Schemas};
use crate::vocabulary::schema::View;
use crate::vocabulary::sentences;

/// Later words of a description are mostly about permissions and errors.
const MAX_DETAIL_WORDS: usize = 24;
const MAX_FIELDS: usize = 24;
const MAX_CHOICES: usize = 32;
/// An argument with more values is a list of countries or the like.
const MAX_CHOICES_OF_ONE: usize = 12;

pub(super) fn entry(api: &Api, tool: &Tool) -> SearchEntry {
    let Some(signature) = api.signature(tool.operation) else {
        return SearchEntry::default();
    };
    let picks_one = http::picks_one(&tool.path);
    let holds = lists::holds(signature, &api.schemas);
    let (lists, thing) = match holds {
        Holds::List(name, item) if name.is_none() || !picks_one => (true, Some(item)),
        Holds::Unknown => (!picks_one, None),
        _ => (false, lists::reply(signature)),
    };
    // What an update returns is what it can change, even where its body is a bare patch.
    let is_about_thing = tool.access == Access::Read || ["PUT", "PATCH"].contains(&tool.method());
    let arguments = Vec::from_iter(tool.arguments_beside_the_path());
    let inner_arguments = members(arguments.iter().map(|it| it.1), &api.schemas);
    let fields = members(thing.filter(|_| is_about_thing), &api.schemas);
    let inner_fields = || members(fields.iter().map(|it| it.1), &api.schemas);

    let names = (arguments
        .iter()
        .chain(&fields)
        .chain(&inner_arguments)
        .copied())
    .chain(std::iter::once_with(inner_fields).flatten());
    let choices = (arguments.iter().chain(&inner_arguments))
        .map(|(_, schema)| choices(schema, &api.schemas))
        .filter(|choices| choices.len() <= MAX_CHOICES_OF_ONE);
    let (_, details) = sentences::split_first(tool.own_description.as_deref().unwrap_or_default());
    let paging = &tool.definition.paging;
    // A link alone may be guessed of one thing, whose reply links to the next.
    let is_paged = paging.by.argument().is_some() || (paging.stated && paging.by == Advance::Link);
    SearchEntry {
        lists: lists || is_paged || paging.items.is_some(),
        details: joined(details.split(' '), MAX_DETAIL_WORDS),
        fields: joined(names.map(|(name, _)| name), MAX_FIELDS),
        choices: joined(choices.flatten(), MAX_CHOICES),
        id_sources: Vec::new(),
    }
}

/// An argument's schema and description as the spec has them, before they are cut down to rules.
pub(super) fn declared<'a>(
    api: &'a Api,
    tool: &Tool,
    argument: &str,
) -> Option<(&'a Value, &'a str)> {
    let signature = api.signature(tool.operation)?;
    let mut parameters = tool.definition.request.parameters.iter();
    let (schema, description) = match parameters.find(|it| it.argument == argument) {
        Some(planned) => {
            let parameter = (signature.parameters.iter()).find(|it| it.name == planned.name)?;
            (&parameter.schema, parameter.description.as_str())
        }
        None => {
            let body = View::of_any(signature.body_schemas().take(1), &api.schemas);
            (body.property(argument).next()?, "")
        }
    };
    let own = || View::of([schema], &api.schemas).description();
    Some((
        schema,
        if description.is_empty() {
            own()
        } else {
            description
        },
    ))
}

/// The texts that a schema, or each of its items, enumerates.
pub(super) fn choices<'a>(schema: &'a Value, schemas: &'a Schemas) -> Vec<&'a str> {
    let view = View::of_elements([schema], schemas);
    let values = view.all("enum").filter_map(Value::as_array).flatten();
    values.filter_map(Value::as_str).collect()
}

/// The first members of these objects, or of their items.
fn members<'a>(
    objects: impl IntoIterator<Item = &'a Value>,
    schemas: &'a Schemas,
) -> Vec<(&'a str, &'a Value)> {
    let parts = (objects.into_iter()).flat_map(|it| View::of_elements([it], schemas).parts);
    let members = parts.filter_map(|part| part.get("properties")?.as_object());
    let members = members.flatten().map(|(name, it)| (name.as_str(), it));
    members.take(MAX_FIELDS).collect()
}

/// The first `max` distinct words, between spaces.
fn joined<'a>(mut words: impl Iterator<Item = &'a str>, max: usize) -> String {
    let mut distinct = IndexSet::new();
    while distinct.len() < max
        && let Some(word) = words.next()
    {
        distinct.insert(word);
    }
    Vec::from_iter(distinct).join(" ")
}
