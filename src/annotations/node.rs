//! Reads typed values out of a file, and goes on after a mistake so as to report them all.

use std::cell::RefCell;

use serde_json::{Map, Value};

use crate::diagnostic::{Diagnostic, Location, nearest};
use crate::spec::load::File;
use crate::text::truth;
use crate::vocabulary::field_path::child_pointer;

pub(super) trait Read: Sized {
    /// `None` once a mistake has been reported.
    fn read(node: &Node<'_>) -> Option<Self>;

    /// What a key that is left out stands for, if it may be left out.
    fn absent() -> Option<Self> {
        None
    }
}

pub(super) fn read_file<T: Read>(file: &File) -> Result<T, Vec<Diagnostic>> {
    let mistakes = RefCell::default();
    let read = T::read(&Node {
        file,
        mistakes: &mistakes,
        pointer: String::new(),
        key: None,
        value: &file.value,
    });
    let mut mistakes: Vec<Diagnostic> = mistakes.into_inner();
    mistakes.sort_by(|a, b| a.location.cmp(&b.location));
    read.filter(|_| mistakes.is_empty()).ok_or(mistakes)
}

/// A value and where it stands.
pub(super) struct Node<'a> {
    file: &'a File,
    mistakes: &'a RefCell<Vec<Diagnostic>>,
    pointer: String,
    /// The nearest key above it.
    key: Option<&'a str>,
    pub(super) value: &'a Value,
}

impl<'a> Node<'a> {
    pub(super) fn refuse<T>(&self, cause: impl Into<String>, help: impl Into<String>) -> Option<T> {
        let mistake = Diagnostic::new(cause).at(self.location()).help(help);
        self.mistakes.borrow_mut().push(mistake);
        None
    }

    /// Refuses the value for not being `wanted`.
    pub(super) fn expected<T>(&self, wanted: &str) -> Option<T> {
        let subject = match self.key {
            Some(key) => format!("`{key}`"),
            None => "the file".to_owned(),
        };
        let cause = match (self.value, scalar_text(self.value)) {
            (Value::Array(_), _) => format!("{subject} cannot be a list"),
            (Value::Object(_), _) => format!("{subject} cannot be a mapping"),
            (_, Some(text)) if !text.is_empty() => format!("{subject} cannot be `{text}`"),
            _ => format!("{subject} has no value"),
        };
        self.refuse(cause, format!("Write {wanted}."))
    }

    /// Reads a scalar through its text, so that `"true"` and `true` are the same.
    pub(super) fn parse<T>(
        &self,
        wanted: &str,
        parse: impl FnOnce(&str) -> Option<T>,
    ) -> Option<T> {
        let text = scalar_text(self.value).filter(|text| !text.is_empty());
        let parsed = text.as_deref().and_then(parse);
        parsed.or_else(|| self.expected(wanted))
    }

    /// Checks that this is a mapping, and reports each key that is not `known`.
    pub(super) fn expect_keys(&self, known: &[&str]) -> Option<()> {
        let keys = || format!("`{}`", known.join("`, `"));
        if !self.value.is_object() && !self.value.is_null() {
            return self.expected(&format!("a mapping with keys among {}", keys()));
        }
        for (key, member) in self.members().filter(|(key, _)| !known.contains(key)) {
            let help = match (key.split_once(':'), nearest(key, known.iter().copied())) {
                (Some((key, _)), _) if known.contains(&key) => {
                    format!("Put a space after `{key}:`.")
                }
                (_, Some(nearest)) => format!("Did you mean `{nearest}`?"),
                _ => format!("The keys here are {}.", keys()),
            };
            member.refuse::<()>(format!("unknown key `{key}`"), help);
        }
        Some(())
    }

    pub(super) fn member<T: Read>(&self, name: &str) -> Option<T> {
        match self.members().find(|(key, _)| *key == name) {
            Some((_, member)) => T::read(&member),
            None => T::absent().or_else(|| {
                let owner = self.key.unwrap_or_default();
                self.refuse(
                    format!("`{owner}` lacks `{name}`"),
                    format!("Add `{name}`."),
                )
            }),
        }
    }

    pub(super) fn members(&self) -> impl Iterator<Item = (&'a str, Self)> {
        let members = self.value.as_object().into_iter().flatten();
        members.map(|(key, value)| (key.as_str(), self.child(key, Some(key), value)))
    }

    pub(super) fn items(&self) -> impl Iterator<Item = Self> {
        let items = self.value.as_array().into_iter().flatten().enumerate();
        items.map(|(index, item)| self.child(&index.to_string(), self.key, item))
    }

    fn child(&self, step: &str, key: Option<&'a str>, value: &'a Value) -> Self {
        Self {
            pointer: child_pointer(&self.pointer, step),
            key,
            value,
            ..*self
        }
    }

    pub(super) fn location(&self) -> Location {
        self.file.location(&self.pointer)
    }
}

pub(super) fn scalar_text(value: &Value) -> Option<String> {
    match value {
        Value::String(text) => Some(text.trim().to_owned()),
        Value::Number(_) | Value::Bool(_) => Some(value.to_string()),
        _ => None,
    }
}

/// Takes `1_000` and `20.0` too.
pub(super) fn whole_number(text: &str) -> Option<u64> {
    let digits = text.strip_suffix(".0").unwrap_or(text);
    digits.replace('_', "").parse().ok()
}

/// Declares a struct whose fields are the keys of a mapping, for the reader and the JSON Schema.
macro_rules! mapping {
    (
        $(#[$attribute:meta])*
        $visibility:vis struct $name:ident {
            $($(#[$field_attribute:meta])* pub $field:ident: $type:ty,)*
        }
    ) => {
        #[derive(Debug, Clone, schemars::JsonSchema)]
        #[schemars(deny_unknown_fields)]
        $(#[$attribute])*
        $visibility struct $name {
            $($(#[$field_attribute])* pub $field: $type,)*
        }

        impl Read for $name {
            fn read(node: &Node<'_>) -> Option<Self> {
                node.expect_keys(&[$(stringify!($field).trim_start_matches("r#")),*])?;
                $(let $field = node.member(stringify!($field).trim_start_matches("r#"));)*
                Some(Self { $($field: $field?),* })
            }
        }
    };
}
pub(super) use mapping;

/// Gives a type that is written in more than one way its JSON Schema.
macro_rules! written_as {
    ($name:ident, |$generator:pat_param| $schema:tt) => {
        impl schemars::JsonSchema for $name {
            fn schema_name() -> std::borrow::Cow<'static, str> {
                stringify!($name).into()
            }

            fn json_schema($generator: &mut schemars::SchemaGenerator) -> schemars::Schema {
                schemars::json_schema!($schema)
            }
        }
    };
}
pub(super) use written_as;

impl<T: Read> Read for Option<T> {
    fn read(node: &Node<'_>) -> Option<Self> {
        T::read(node).map(Some)
    }

    fn absent() -> Option<Self> {
        Some(None)
    }
}

impl Read for String {
    fn read(node: &Node<'_>) -> Option<Self> {
        let wanted = "text, in quotes if it holds `: ` or opens with a bracket";
        node.parse(wanted, |text| Some(text.to_owned()))
    }
}

impl Read for bool {
    fn read(node: &Node<'_>) -> Option<Self> {
        node.parse("`true` or `false`", truth)
    }
}

impl Read for u64 {
    fn read(node: &Node<'_>) -> Option<Self> {
        node.parse("a whole number", whole_number)
    }
}

impl Read for Value {
    fn read(node: &Node<'_>) -> Option<Self> {
        match node.value {
            Self::Null => node.expected("a value"),
            value => Some(value.clone()),
        }
    }
}

impl Read for Map<String, Value> {
    fn read(node: &Node<'_>) -> Option<Self> {
        let mapping = node.value.as_object().cloned();
        mapping.or_else(|| node.expected("a mapping, such as `{maxLength: 200}`"))
    }
}
