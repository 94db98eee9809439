//! Request bodies, in each format.

use bytes::Bytes;
use percent_encoding::percent_encode;
use serde_json::{Map, Value, json};

use super::media::{self, is_json, with_charset};
use super::multipart::Multipart;
use super::names::Slot;
use super::refusal;
use super::style::{COMPONENT, Pair, StyleSerializer, Target, check_size, is_nested, joined};
use crate::contract::{Body, BodyArguments, BodyFormat, Encoding, FieldEncoding, Style};
use crate::outcome::Failure;
use crate::validation::Binary;
use crate::vocabulary::template::text;

const JSON: &str = "application/json";

const EXPLODED_FORM: Encoding = Encoding {
    style: Style::Form,
    explode: true,
    allow_reserved: false,
    keep_escapes: false,
    allow_empty: false,
};

/// Judges the pairs that an argument became.
type NameCheck<'a> = &'a dyn Fn(Slot<'_>, &[Pair]) -> Result<(), Failure>;

/// A body before it is encoded, under the API's names.
#[derive(Debug, Clone)]
pub(in crate::upstream) struct Content {
    pub(super) body: Body,
    pub(super) value: Value,
}

/// A body as bytes, so that it can be signed and sent again.
#[derive(Debug, Clone)]
pub(in crate::upstream) struct Payload {
    pub content_type: String,
    pub bytes: Bytes,
}

impl Content {
    /// Encodes a body that was encoded before, with one more field that the server chose.
    pub(in crate::upstream) fn encode_with(
        &self,
        name: &str,
        value: &str,
    ) -> Result<Payload, Failure> {
        let mut content = self.clone();
        if let Value::Object(members) = &mut content.value {
            members.insert(name.to_owned(), value.into());
        }
        content.encode(&|_, _| Ok(()))
    }

    pub(super) fn encode(&self, check_names: NameCheck<'_>) -> Result<Payload, Failure> {
        let media_type = self.body.media_type.as_str();
        if matches!(self.body.format, BodyFormat::Form | BodyFormat::Multipart) {
            check_size("", &self.value).map_err(|complaint| refusal("body", complaint))?;
        }
        let (content_type, bytes) = match (self.body.format, &self.value) {
            (BodyFormat::Json, value) => (media_type.to_owned(), value.to_string().into_bytes()),
            (BodyFormat::Form, Value::Object(fields)) => (
                media_type.to_owned(),
                self.form(fields, check_names)?.into_bytes(),
            ),
            (BodyFormat::Multipart, Value::Object(fields)) => {
                self.multipart(fields, check_names)?.finish(media_type)
            }
            (BodyFormat::Text, value) | (BodyFormat::Form, value @ Value::String(_)) => {
                let text = text(value);
                (with_charset(media_type, &text), text.into_bytes())
            }
            (BodyFormat::Binary, value) => {
                let binary = self.binary("", value)?;
                let own = media::of_file(&binary, self.field(""));
                (own.unwrap_or(media_type).to_owned(), binary.bytes)
            }
            (BodyFormat::Form | BodyFormat::Multipart, _) => {
                return Err(refusal(
                    self.argument(""),
                    "must be an object of form fields",
                ));
            }
        };
        Ok(Payload {
            content_type,
            bytes: bytes.into(),
        })
    }

    /// The body for people to read, with binary input as its size and name.
    pub(in crate::upstream) fn shown(mut self) -> Value {
        if self.body.format == BodyFormat::Binary {
            return described(&self.value);
        }
        for (name, _) in self.body.fields.iter().filter(|(_, field)| field.binary) {
            if let Some(value) = self.value.get_mut(name) {
                *value = described(value);
            }
        }
        self.value
    }

    fn form(
        &self,
        fields: &Map<String, Value>,
        check_names: NameCheck<'_>,
    ) -> Result<String, Failure> {
        let mut pairs = Vec::new();
        for (name, value) in fields {
            let field = self.field(name);
            if field.binary {
                for item in items(value) {
                    let bytes = self.binary(name, item)?.bytes;
                    let value = percent_encode(&bytes, COMPONENT).to_string();
                    pairs.push(Pair::new(name, value));
                }
            } else if field.encoding.is_none() && is_json(field) && is_nested(value) {
                pairs.push(Pair::encoded(name, &value.to_string()));
            } else if field.encoding.is_none() && items(value).iter().any(is_filled_object) {
                let as_json = |item| Pair::encoded(name, &text(item));
                check_names(self.slot(name), &[Pair::encoded(name, "")])?;
                pairs.extend(items(value).iter().map(as_json));
            } else {
                pairs.extend(self.styled(name, value, Target::Form, check_names)?);
            }
        }
        Ok(joined(&pairs, "&"))
    }

    fn multipart(
        &self,
        fields: &Map<String, Value>,
        check_names: NameCheck<'_>,
    ) -> Result<Multipart, Failure> {
        let mut parts = Multipart::default();
        for (name, value) in fields {
            let field = self.field(name);
            let declared = media::declared(field);
            if field.binary {
                for item in items(value) {
                    let file = self.binary(name, item)?;
                    let content_type = media::of_part(&file, field);
                    // Without a file name, most servers take the part for a plain field.
                    let filename = file.filename.unwrap_or(name);
                    parts.add(name, Some(filename), Some(content_type), &file.bytes);
                }
            } else if field.encoding.is_some() {
                for pair in self.styled(name, value, Target::Part, check_names)? {
                    parts.add(&pair.name, None, None, pair.value.as_bytes());
                }
            } else if let (Value::Array(items), false) = (value, is_json(field)) {
                for item in items {
                    add_value(&mut parts, name, declared, item);
                }
            } else {
                add_value(&mut parts, name, declared, value);
            }
        }
        Ok(parts)
    }

    fn styled(
        &self,
        name: &str,
        value: &Value,
        target: Target,
        check_names: NameCheck<'_>,
    ) -> Result<Vec<Pair>, Failure> {
        let argument = self.argument(name);
        let encoding = self.field(name).encoding.unwrap_or(EXPLODED_FORM);
        let pairs = StyleSerializer { encoding, target }.pairs(name, value);
        let pairs = pairs.map_err(|complaint| refusal(argument, complaint))?;
        check_names(self.slot(name), &pairs)?;
        Ok(pairs)
    }

    fn slot<'a>(&'a self, name: &'a str) -> Slot<'a> {
        let is_declared = matches!(self.body.arguments, BodyArguments::Properties(_));
        Slot {
            argument: self.argument(name),
            name: if is_declared { name } else { "" },
            place: None,
        }
    }

    fn binary<'v>(&self, name: &str, input: &'v Value) -> Result<Binary<'v>, Failure> {
        Binary::read(input).map_err(|complaint| refusal(self.argument(name), complaint))
    }

    fn field(&self, name: &str) -> &FieldEncoding {
        const PLAIN: &FieldEncoding = &FieldEncoding {
            encoding: None,
            content_type: None,
            binary: false,
        };
        self.body.fields.get(name).unwrap_or(PLAIN)
    }

    /// The model's name for the argument that holds a field.
    fn argument<'a>(&'a self, field: &'a str) -> &'a str {
        match &self.body.arguments {
            BodyArguments::Whole(argument) => argument,
            BodyArguments::Properties(names) => {
                let found = names.iter().find(|(_, name)| name == field);
                found.map_or(field, |(argument, _)| argument)
            }
        }
    }
}

fn add_value(parts: &mut Multipart, name: &str, declared: Option<&str>, value: &Value) {
    let content_type = declared.or(is_nested(value).then_some(JSON));
    parts.add(name, None, content_type, text(value).as_bytes());
}

fn is_filled_object(value: &Value) -> bool {
    value.as_object().is_some_and(|members| !members.is_empty())
}

fn items(value: &Value) -> &[Value] {
    match value {
        Value::Array(items) => items,
        Value::Null => &[],
        _ => std::slice::from_ref(value),
    }
}

fn described(input: &Value) -> Value {
    if let Value::Array(items) = input {
        return items.iter().map(described).collect();
    }
    let Ok(binary) = Binary::read(input) else {
        return input.clone();
    };
    let mut description = json!({ "bytes": binary.bytes.len() });
    for (name, text) in [
        ("filename", binary.filename),
        ("content_type", binary.content_type),
    ] {
        if let (Some(text), Value::Object(members)) = (text, &mut description) {
            members.insert(name.to_owned(), text.into());
        }
    }
    description
}
