//! Whether a reply holds many things or one, as far as the spec says.

use serde_json::Value;

use crate::spec::model::{Schemas, Signature};
use crate::vocabulary::salience::{names_a_page, names_an_identity};
use crate::vocabulary::schema::View;
use crate::vocabulary::words;

/// Members under which APIs put any payload, beside those that hold a page.
const ENVELOPES: [&str; 3] = ["embedded", "response", "result"];

/// Lists that stand beside the payload of any reply.
const REMARKS: [&str; 5] = ["errors", "links", "messages", "schemas", "warnings"];

const MAX_ENVELOPES: usize = 2;

#[derive(Debug, Clone, Copy)]
pub(super) enum Holds<'a> {
    /// A list, with the name of its member unless it is the reply itself, and an item's schema.
    List(Option<&'a str>, &'a Value),
    One,
    Unknown,
}

pub(super) fn is_envelope(name: &str) -> bool {
    names_a_page(name) || words::is_any(name, &ENVELOPES)
}

pub(super) fn reply(signature: &Signature) -> Option<&Value> {
    let any = || {
        signature
            .success_content()
            .find_map(|it| it.schema.as_ref())
    };
    signature.json_reply().or_else(any)
}

pub(super) fn holds<'a>(signature: &'a Signature, schemas: &'a Schemas) -> Holds<'a> {
    reply(signature).map_or(Holds::Unknown, |it| within(it, schemas, MAX_ENVELOPES))
}

fn within<'a>(schema: &'a Value, schemas: &'a Schemas, envelopes: usize) -> Holds<'a> {
    let view = View::of_any([schema], schemas);
    if let Some(item) = view.first("items") {
        return Holds::List(None, item);
    }
    let members = view.properties();
    let list = |name: &'a str| {
        let item = View::of_any(members.get(name)?.iter().copied(), schemas).first("items")?;
        Some(Holds::List(Some(name), item))
    };
    let names = || members.keys().copied();
    let is_payload = |name: &&str| members.len() == 1 || is_envelope(name);
    let inner = || {
        let inner = *members.get(names().find(is_payload)?)?.first()?;
        Some(within(inner, schemas, envelopes.checked_sub(1)?))
    };
    let other = || names().filter(|it| !REMARKS.contains(it)).find_map(list);
    match members.is_empty() {
        true if (view.first("type")).is_some_and(|kind| kind != "object" && kind != "array") => {
            Holds::One
        }
        true => Holds::Unknown,
        false if names().any(names_an_identity) => {
            let page = names().filter(|it| names_a_page(it)).find_map(list);
            page.unwrap_or(Holds::One)
        }
        false => (names().filter(is_payload).find_map(list))
            .or_else(other)
            .or_else(inner)
            .unwrap_or(Holds::One),
    }
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    #[test]
    fn finds_a_list_in_its_envelopes_but_not_within_a_thing() {
        let list = json!({"items": {}});
        let object = |members: Value| json!({"properties": members});
        for (schema, expected) in [
            (list.clone(), "the reply"),
            (object(json!({"links": list, "pets": list})), "pets"),
            (
                object(json!({"data": object(json!({"pets": list}))})),
                "pets",
            ),
            (object(json!({"id": {}, "tags": list})), "one"),
            (object(json!({"uuid": {}, "tags": list})), "one"),
            (object(json!({"id": {}, "results": list})), "results"),
            (object(json!({"uptime": {}, "load": {}})), "one"),
            (json!({}), "unknown"),
        ] {
            let schemas = Schemas::new();
            let found = match within(&schema, &schemas, MAX_ENVELOPES) {
                Holds::List(name, _) => name.unwrap_or("the reply"),
                Holds::One => "one",
                Holds::Unknown => "unknown",
            };
            assert_eq!(found, expected, "{schema}");
        }
    }
}
