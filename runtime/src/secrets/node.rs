//! What the rules ask of JSON, whether it is parsed or is opened only on demand.

use std::borrow::Cow;

use serde_json::Value;

/// A longer text is no name, path or type.
pub(crate) const MAX_WORD_LEN: usize = 256;

pub(crate) type Member<'a, N> = (Cow<'a, str>, N);

/// What the start of a value tells of it.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Form {
    Number,
    /// A text, a boolean or null.
    Word,
    Object,
    List,
    /// A list whose first item is a list.
    Rows,
}

pub(crate) trait Node<'a>: Sized {
    fn form(&self) -> Form;

    /// A text of at most [`MAX_WORD_LEN`] bytes, or `true`.
    fn word(&self) -> Option<Cow<'a, str>>;

    /// Whether a look inside costs little, beside what is done with the value anyway.
    fn is_cheap(&self) -> bool {
        true
    }

    /// Empty unless it is a list.
    fn items(&self) -> Vec<Self>;

    /// Empty unless it is an object.
    fn members(&self) -> Vec<Member<'a, Self>>;
}

impl<'a> Node<'a> for &'a Value {
    fn form(&self) -> Form {
        match self {
            Value::Number(_) => Form::Number,
            Value::Object(_) => Form::Object,
            Value::Array(items) if items.first().is_some_and(Value::is_array) => Form::Rows,
            Value::Array(_) => Form::List,
            _ => Form::Word,
        }
    }

    fn word(&self) -> Option<Cow<'a, str>> {
        match *self {
            Value::Bool(true) => Some("true".into()),
            Value::String(text) if text.len() <= MAX_WORD_LEN => Some(text.into()),
            _ => None,
        }
    }

    fn items(&self) -> Vec<Self> {
        self.as_array().into_iter().flatten().collect()
    }

    fn members(&self) -> Vec<Member<'a, Self>> {
        let members = self.as_object().into_iter().flatten();
        members.map(|(name, it)| (name.into(), it)).collect()
    }
}
