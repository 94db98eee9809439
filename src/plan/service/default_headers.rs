//! Header parameters whose value the spec gives, such as an API version.

use std::collections::{BTreeMap, BTreeSet};

use serde_json::Value;

use crate::contract::Place;
use crate::plan::input::arguments::Slot;
use crate::spec::model::{Schemas, Signature};
use crate::spec::schema::{self, View};
use crate::vocabulary::template::unquoted;
use crate::vocabulary::{ids, secrets, words};

/// The values to send where no argument gives one. Their arguments become optional.
pub(crate) fn plan(
    signature: &Signature,
    slots: &mut [Slot<'_>],
    restricted: &BTreeSet<String>,
    schemas: &Schemas,
) -> BTreeMap<String, String> {
    let mut headers = BTreeMap::new();
    for parameter in signature
        .parameters
        .iter()
        .filter(|it| it.place == Place::Header)
    {
        let name = &parameter.name;
        let slot = slots.iter_mut().find(|slot| slot.is(Place::Header, name));
        let is_accept = name.eq_ignore_ascii_case("accept");
        if (slot.is_none() && !is_accept) || differs_by_call(name) {
            continue;
        }
        let schema = slot.as_ref().map_or(&parameter.schema, |it| &it.schema);
        let view = View::of([schema], schemas);
        // Elsewhere an optional header with one value is a switch, such as `X-Force: true`.
        let is_no_switch = parameter.required || is_accept || words::contains(name, "version");
        let only = || only_value(&view, schemas).filter(|_| is_no_switch);
        let value = view.first("default").or_else(only);
        let value = value.filter(|it| it.is_string() || it.is_number() || it.is_boolean());
        let Some(value) = value.filter(|it| is_sendable(&unquoted(it))) else {
            continue;
        };
        let is_barred = slot.iter().any(|it| restricted.contains(&it.argument))
            && !schema::validator(schema, schemas).is_ok_and(|it| it.is_valid(value));
        if !is_barred {
            headers.insert(name.clone(), unquoted(value));
        }
        // Left out, a barred default would be filled in by the API.
        slot.into_iter().for_each(|slot| slot.required = is_barred);
    }
    headers
}

fn only_value<'a>(view: &View<'a>, schemas: &'a Schemas) -> Option<&'a Value> {
    let values = schema::allowed_values(view, schemas)?;
    values.first().copied().filter(|_| values.len() == 1)
}

/// The "default" of an id, a key or a condition is only an example.
fn differs_by_call(name: &str) -> bool {
    let is_id = ids::owner(name).is_some() || words::ends_with(name, "key");
    is_id || words::starts_with(name, "if") || secrets::is_secret_setting(name)
}

/// Not empty, and no placeholder such as `{{version}}` or `<string>`.
fn is_sendable(text: &str) -> bool {
    !text.is_empty() && !text.contains(|it: char| it.is_control() || "{}<>".contains(it))
}
