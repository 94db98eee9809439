//! Lets the rules on secrets look at a reply without opening more of it than they ask for.

use std::borrow::Cow;
use std::rc::Rc;

use crate::response::json::{Json, unquote};
use crate::secrets::node::{Form, MAX_WORD_LEN, Member, Node};

const MAX_CHEAP_BYTES: usize = 64 << 10;

impl<'a> Node<'a> for Json<'a> {
    fn form(&self) -> Form {
        match self {
            Self::Closed(text) => match text.as_bytes() {
                [b'[', rest @ ..] if rest.trim_ascii_start().starts_with(b"[") => Form::Rows,
                [b'[', ..] => Form::List,
                [b'{', ..] => Form::Object,
                [b'-' | b'0'..=b'9', ..] => Form::Number,
                _ => Form::Word,
            },
            Self::List(items, _) => match items.first().map(Self::form) {
                Some(Form::List | Form::Rows) => Form::Rows,
                _ => Form::List,
            },
            Self::Object(..) => Form::Object,
            Self::Prose(_) => Form::Word,
        }
    }

    fn word(&self) -> Option<Cow<'a, str>> {
        match *self {
            Self::Closed("true") => Some("true".into()),
            Self::Closed(text) if text.starts_with('"') && text.len() <= MAX_WORD_LEN + 2 => {
                Some(unquote(text))
            }
            _ => None,
        }
    }

    fn is_cheap(&self) -> bool {
        self.weight() <= MAX_CHEAP_BYTES
    }

    fn items(&self) -> Vec<Self> {
        match self.opened(0) {
            Self::List(items, _) => Rc::unwrap_or_clone(items),
            _ => Vec::new(),
        }
    }

    fn members(&self) -> Vec<Member<'a, Self>> {
        match self.opened(0) {
            Self::Object(members, _) => Rc::unwrap_or_clone(members),
            _ => Vec::new(),
        }
    }
}
