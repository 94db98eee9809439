//! Naming the thing that a person is asked about, of which a request has only the id.

use std::time::Duration;

use serde_json::{Map, Value, json};
use tokio::time::Instant;

use super::Call;
use crate::contract::Access;
use crate::outcome::Arguments;
use crate::vocabulary::words;

/// The question does not wait longer for its names.
const TIMEOUT: Duration = Duration::from_secs(5);
/// How the names of such fields end, the most telling first.
const LABELS: [&str; 8] = [
    "title",
    "name",
    "subject",
    "summary",
    "label",
    "email",
    "comment",
    "description",
];
const MAX_DEPTH: usize = 3;

pub(super) fn deadline() -> Instant {
    Instant::now() + TIMEOUT
}

/// The field that names what `call` acts on, as the GET of the same path shows it.
pub(super) async fn name(call: &Call, arguments: &Arguments, deadline: Instant) -> Option<Value> {
    let reader = call.tool.definition.reader.as_ref()?;
    let tool = call
        .engine
        .registry
        .offered(&reader.tool, &call.origin.caller)
        .ok()?;
    if tool.declaration.access != Access::Read || deadline <= Instant::now() {
        return None;
    }
    let read = call
        .step(tool)
        .ok()?
        .read_until(reader_arguments(call, arguments), deadline);
    let (shown, _) = read.await.ok()?;
    (1..=MAX_DEPTH).find_map(|depth| label_at(shown.data.as_object()?, depth))
}

/// The arguments for the GET of the path that `call` acts on.
pub(super) fn reader_arguments(call: &Call, arguments: &Arguments) -> Arguments {
    let pairs = call
        .tool
        .definition
        .reader
        .iter()
        .flat_map(|it| &it.arguments);
    let given = |(its, ours): &(String, String)| Some((its.clone(), arguments.get(ours)?.clone()));
    pairs.filter_map(given).collect()
}

/// The field stays within its parents, so that an owner's name cannot pass for the thing's own.
fn label_at(object: &Map<String, Value>, depth: usize) -> Option<Value> {
    if depth > 1 {
        return object.iter().find_map(|(name, member)| {
            Some(json!({name: label_at(member.as_object()?, depth - 1)?}))
        });
    }
    let texts = object
        .iter()
        .filter(|(_, value)| value.as_str().is_some_and(|text| !text.is_empty()));
    let ranked = texts.filter_map(|(name, value)| {
        let rank = LABELS
            .iter()
            .position(|label| words::ends_with(name, label))?;
        Some(((!words::same(name, LABELS[rank]), rank), name, value))
    });
    let (_, name, value) = ranked.min_by_key(|(rank, ..)| *rank)?;
    Some(json!({name: value}))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_nearest_and_most_telling_text_names_a_thing() {
        for (thing, label) in [
            (
                json!({"owner_name": "a", "name": "b"}),
                json!({"name": "b"}),
            ),
            (
                json!({"user": {"name": "a"}, "comment": "b"}),
                json!({"comment": "b"}),
            ),
            (
                json!({"title": "", "metadata": {"name": "a"}}),
                json!({"metadata": {"name": "a"}}),
            ),
            (json!({"id": "7", "hostname": 3}), Value::Null),
        ] {
            let found = (1..=MAX_DEPTH).find_map(|depth| label_at(thing.as_object()?, depth));
            assert_eq!(json!(found), label);
        }
    }
}
