//! JSON as a [`Value`], without letting a repeated key win silently.

use std::cell::{Cell, RefCell};
use std::fmt;

use serde::de::{self, DeserializeSeed, Deserializer, MapAccess, SeqAccess, Visitor};
use serde_json::value::RawValue;
use serde_json::{Map, Value};

use super::limits::too_deep;
use super::repeats::{Members, Repeats, repeated};
use crate::diagnostic::{Diagnostic, Location};
use crate::vocabulary::field_path::child_pointer;

/// With `arbitrary_precision`, serde_json hands over a number's digits as a map with this one key.
const NUMBER_KEY: &str = "$serde_json::private::Number";

/// A value that was passed over, under its JSON pointer.
pub(super) type Deferred<'t> = (String, &'t RawValue);

/// Whether the value at a JSON pointer is read now, is passed over, or holds some that are.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Timing {
    Now,
    Later,
    Mixed,
}

pub(super) fn parse(name: &str, text: &str, repeats: Repeats) -> Result<Value, Diagnostic> {
    parse_some(name, text, repeats, |_| Timing::Now).map(|(value, _)| value)
}

/// An empty object stands in for each value that is passed over.
pub(super) fn parse_some<'t>(
    name: &str,
    text: &'t str,
    repeats: Repeats,
    timing: fn(&str) -> Timing,
) -> Result<(Value, Vec<Deferred<'t>>), Diagnostic> {
    let notes = Notes {
        timing,
        deferred: RefCell::default(),
        repeated_key: Cell::default(),
    };
    let reader = Reader {
        repeats,
        pointer: Some("").filter(|root| timing(root) == Timing::Mixed),
        notes: &notes,
    };
    let mut deserializer = serde_json::Deserializer::from_str(text);
    let parsed = reader.deserialize(&mut deserializer);
    parsed
        .and_then(|value| deserializer.end().map(|()| (value, notes.deferred.take())))
        .map_err(|error| {
            let diagnostic = match notes.repeated_key.take() {
                Some(key) => repeated(&key),
                None => invalid(&error),
            };
            diagnostic.at(Location::new(name, error.line(), error.column().max(1)))
        })
}

fn invalid(error: &serde_json::Error) -> Diagnostic {
    let message = error.to_string();
    match message.split(" at line ").next().unwrap_or_default() {
        "recursion limit exceeded" => too_deep(),
        cause if cause.starts_with("control character") => {
            Diagnostic::new("this JSON string holds a raw tab, line break or control character")
                .help(r"Write it as an escape, such as `\t` or `\n`, or close the string.")
        }
        "lone leading surrogate in hex escape" | "unexpected end of hex escape" => {
            Diagnostic::new(r"this `\u` escape is half of a surrogate pair")
                .help("Remove it, or add the other half.")
        }
        cause => Diagnostic::new(format!("this is not valid JSON: {cause}")).help(
            "Check the commas, quotes and brackets here. JSON has no comments or trailing commas.",
        ),
    }
}

struct Notes<'t> {
    timing: fn(&str) -> Timing,
    deferred: RefCell<Vec<Deferred<'t>>>,
    /// A serde error can carry only text, so the key travels beside it.
    repeated_key: Cell<Option<String>>,
}

#[derive(Clone, Copy)]
struct Reader<'a, 't> {
    repeats: Repeats,
    /// Where it is, as long as anything below may be passed over.
    pointer: Option<&'a str>,
    notes: &'a Notes<'t>,
}

impl<'t> Reader<'_, 't> {
    fn under(self, key: &str) -> Self {
        Self {
            repeats: self.repeats.under(key),
            pointer: None,
            ..self
        }
    }

    fn member<A: MapAccess<'t>>(self, key: &str, access: &mut A) -> Result<Value, A::Error> {
        let reader = self.under(key);
        let Some(pointer) = self.pointer.map(|parent| child_pointer(parent, key)) else {
            return access.next_value_seed(reader);
        };
        match (self.notes.timing)(&pointer) {
            Timing::Now => access.next_value_seed(reader),
            Timing::Mixed => access.next_value_seed(Reader {
                pointer: Some(&pointer),
                ..reader
            }),
            Timing::Later => {
                let text = access.next_value()?;
                self.notes.deferred.borrow_mut().push((pointer, text));
                Ok(Value::Object(Map::new()))
            }
        }
    }
}

impl<'de> DeserializeSeed<'de> for Reader<'_, 'de> {
    type Value = Value;

    fn deserialize<D: Deserializer<'de>>(self, deserializer: D) -> Result<Value, D::Error> {
        deserializer.deserialize_any(self)
    }
}

impl<'de> Visitor<'de> for Reader<'_, 'de> {
    type Value = Value;

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("a JSON value")
    }

    fn visit_unit<E>(self) -> Result<Value, E> {
        Ok(Value::Null)
    }

    fn visit_bool<E>(self, value: bool) -> Result<Value, E> {
        Ok(value.into())
    }

    fn visit_i64<E>(self, value: i64) -> Result<Value, E> {
        Ok(value.into())
    }

    fn visit_u64<E>(self, value: u64) -> Result<Value, E> {
        Ok(value.into())
    }

    fn visit_str<E>(self, value: &str) -> Result<Value, E> {
        Ok(value.into())
    }

    fn visit_seq<A: SeqAccess<'de>>(self, mut access: A) -> Result<Value, A::Error> {
        let mut items = Vec::new();
        while let Some(item) = access.next_element_seed(self.under(""))? {
            items.push(item);
        }
        items.shrink_to_fit();
        Ok(Value::Array(items))
    }

    fn visit_map<A: MapAccess<'de>>(self, mut access: A) -> Result<Value, A::Error> {
        let mut members = Members::new();
        while let Some(key) = access.next_key::<String>()? {
            if key == NUMBER_KEY {
                let digits: String = access.next_value()?;
                return digits.parse().map(Value::Number).map_err(de::Error::custom);
            }
            let value = self.member(&key, &mut access)?;
            if let Err(key) = members.insert(key, value, self.repeats) {
                self.notes.repeated_key.set(Some(key));
                return Err(de::Error::custom("repeated key"));
            }
        }
        Ok(Value::Object(members.into_map()))
    }
}
