//! Applies `params`: narrower or other schemas, new descriptions and bound values.

use std::borrow::Cow;
use std::collections::{BTreeMap, BTreeSet};

use serde_json::Value;

use super::arguments::{Slot, Target};
use crate::annotations::{Located, Named, Param};
use crate::contract::{Bound, Place, Source};
use crate::diagnostic::Location;
use crate::plan::findings::Findings;
use crate::spec::model::Schemas;
use crate::spec::schema::{self, Types};
use crate::text::one_line;
use crate::vocabulary::template::unquoted;

/// The arguments that `params` narrows or hides.
pub(crate) fn restricted(params: &Named<Param>, slots: &[Slot<'_>]) -> BTreeSet<String> {
    let keys = params.iter().filter(|(_, param)| param.restricts());
    let meant = keys.flat_map(|(key, _)| slots.iter().filter(|it| it.answers_to(&key.value)));
    meant.map(|slot| slot.argument.clone()).collect()
}

pub(crate) fn apply(
    params: &Named<Param>,
    slots: &mut Vec<Slot<'_>>,
    schemas: &Schemas,
    findings: &mut Findings,
) {
    for (key, _) in params.iter() {
        if slots.iter().any(|slot| slot.answers_to(&key.value)) {
            findings.found(&key.location, &key.value);
        } else {
            miss(&key.value, &key.location, slots, findings);
        }
    }
    for (key, _) in params.iter().filter(|(_, param)| param.segments.is_some()) {
        check_segments(key, slots, findings);
    }
    slots.retain_mut(|slot| {
        let entries = params.iter().filter(|(key, _)| slot.answers_to(&key.value));
        let Some((key, _)) = entries.clone().next_back() else {
            return true;
        };
        let mut merged = Param::default();
        entries.for_each(|(_, param)| merged.merge(param));
        let is_dropped = merged.hide == Some(true) && merged.source.is_none();
        if is_dropped && slot.required {
            let cause = format!("`{}` is required, so it cannot be left out", key.value);
            let help = "Give it a `value`, or take it `from` a variable.";
            findings.report(key.mistake(cause).help(help));
        }
        if let Err(cause) = change(slot, merged, schemas) {
            findings.report(key.mistake(format!("`{}`: {cause}", key.value)));
        }
        !is_dropped
    });
}

/// Notes that this tool lacks the parameter `name`, which annotations mention at `location`.
pub(crate) fn miss(name: &str, location: &Location, slots: &[Slot<'_>], findings: &mut Findings) {
    let names = slots.iter().map(|slot| slot.name.as_str());
    let mistake = location.mistake(format!("no matched tool has a parameter `{name}`"));
    findings.missed_among(mistake, name, "parameters", names.map(str::to_owned));
}

fn check_segments(key: &Located<String>, slots: &[Slot<'_>], findings: &mut Findings) {
    const KEY: &str = "segments";
    let mut meant = slots.iter().filter(|it| it.answers_to(&key.value));
    if meant.clone().any(|it| it.place() == Some(Place::Path)) {
        findings.found(&key.location, KEY);
    } else if meant.next().is_some() {
        let cause = format!(
            "`{}` is not in the path, so it has no `segments`",
            key.value
        );
        findings.missed(key.mistake(cause), KEY, []);
    }
}

fn change(slot: &mut Slot<'_>, param: Param, schemas: &Schemas) -> Result<(), String> {
    if let (Some(spans), Target::Parameter(Place::Path, encoding)) =
        (param.segments, &mut slot.location)
    {
        (encoding.allow_reserved, encoding.allow_empty) = (spans, spans);
    }
    if let Some(replacement) = param.replace_schema {
        slot.schema = Cow::Owned(schema::replace(&slot.schema, &replacement.into(), schemas)?);
    }
    if let Some(narrowing) = param.schema {
        // `%61dmin` must not get past a pattern that bars `admin`.
        if let Target::Parameter(_, encoding) = &mut slot.location {
            encoding.keep_escapes &=
                !narrowing.contains_key("pattern") && !narrowing.contains_key("items");
        }
        let narrowed = schema::narrow(&slot.schema, &narrowing.into(), schemas)?;
        slot.schema = Cow::Owned(narrowed);
    }
    if let Some(description) = param.description {
        slot.schema = Cow::Owned(schema::described(&slot.schema, &one_line(&description)));
        slot.description = Cow::Borrowed("");
    }
    slot.source = param.source;
    match &slot.source {
        Some(Source::Value(value)) => {
            check_fixed(value, &inlined(slot, schemas))?;
            check_type(value, Types::of(&slot.schema, schemas))
        }
        _ => Ok(()),
    }
}

/// Catches the usual slip early. The server checks the value against all of its schema.
fn check_fixed(value: &Value, schema: &Value) -> Result<(), String> {
    let Some(allowed) = schema["enum"].as_array() else {
        return Ok(());
    };
    let allowed: Vec<_> = allowed.iter().map(unquoted).collect();
    let given = unquoted(value);
    if allowed.contains(&given) {
        return Ok(());
    }
    let allowed = allowed.join("`, `");
    Err(format!("the spec allows `{allowed}`, but not `{given}`"))
}

/// Leaves to the server whatever it might convert.
fn check_type(value: &Value, types: Types) -> Result<(), String> {
    let parsed = value
        .as_str()
        .and_then(|text| serde_json::from_str(text).ok());
    let given = Types::of_value(parsed.as_ref().unwrap_or(value));
    if types.has(given) || types.meets(Types::STRING | Types::ARRAY) {
        return Ok(());
    }
    Err(format!("{value} is not of type {}", types.to_value()))
}

/// The slot's schema without references.
fn inlined(slot: &Slot<'_>, schemas: &Schemas) -> Value {
    let root = schema::portable(&[slot.as_argument()], schemas, schema::PORTABLE_BUDGET);
    let mut root = Value::Object(root);
    let own = root
        .get_mut("properties")
        .and_then(|it| it.get_mut(&slot.argument));
    let mut own = own.map(Value::take).unwrap_or_default();
    if let Some(keywords) = own.as_object_mut() {
        keywords.shift_remove("description");
    }
    own
}

pub(crate) fn bound(slots: &[Slot<'_>], schemas: &Schemas) -> BTreeMap<String, Bound> {
    let bound = slots.iter().filter_map(|slot| {
        let source = slot.source.clone()?;
        let schema = inlined(slot, schemas);
        Some((slot.argument.clone(), Bound { source, schema }))
    });
    bound.collect()
}
