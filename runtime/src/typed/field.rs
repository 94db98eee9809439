//! Values that may be null, absent, or not what the spec promised.

use std::mem;

use serde::{Serialize, Serializer};
use serde_json::Value;

use super::{Member, Typed};

/// An argument that may be `null`. Inside an `Option`, `None` leaves the argument out, while
/// `Some(Nullable::Null)` sends the null.
#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize)]
#[serde(untagged)]
pub enum Nullable<T> {
    #[default]
    Null,
    Value(T),
}

impl<T> Nullable<T> {
    pub fn get(&self) -> Option<&T> {
        match self {
            Self::Null => None,
            Self::Value(value) => Some(value),
        }
    }
}

impl<T> From<T> for Nullable<T> {
    fn from(value: T) -> Self {
        Self::Value(value)
    }
}

impl<T: Typed> Typed for Nullable<T> {
    fn from_json(value: Value) -> Result<Self, Value> {
        match value {
            Value::Null => Ok(Self::Null),
            other => T::from_json(other).map(Self::Value),
        }
    }

    fn into_json(self) -> Value {
        match self {
            Self::Null => Value::Null,
            Self::Value(value) => value.into_json(),
        }
    }
}

/// A field of a summary. An API may answer differently from its spec, and nothing of that is lost.
#[derive(Debug, Clone, Default, PartialEq, Eq)]
pub enum Field<T> {
    #[default]
    Absent,
    Value(T),
    /// JSON of another type than the spec's, such as `null` or `"[REDACTED]"` for a number.
    Raw(Value),
}

impl<T> Field<T> {
    /// The value, if it is there and has the spec's type.
    pub fn get(&self) -> Option<&T> {
        match self {
            Self::Value(value) => Some(value),
            Self::Absent | Self::Raw(_) => None,
        }
    }

    pub fn get_mut(&mut self) -> Option<&mut T> {
        match self {
            Self::Value(value) => Some(value),
            Self::Absent | Self::Raw(_) => None,
        }
    }

    pub fn into_option(self) -> Option<T> {
        match self {
            Self::Value(value) => Some(value),
            Self::Absent | Self::Raw(_) => None,
        }
    }
}

impl Field<String> {
    pub fn as_str(&self) -> Option<&str> {
        self.get().map(String::as_str)
    }
}

impl<T> From<T> for Field<T> {
    fn from(value: T) -> Self {
        Self::Value(value)
    }
}

impl<T: Typed> Member for Field<T> {
    fn set(&mut self, value: Option<Value>) -> Result<(), Option<Value>> {
        *self = match value.map(T::from_json) {
            None => Self::Absent,
            Some(Ok(value)) => Self::Value(value),
            Some(Err(raw)) => Self::Raw(raw),
        };
        Ok(())
    }

    fn take(&mut self) -> Option<Value> {
        match mem::take(self) {
            Self::Absent => None,
            Self::Value(value) => Some(value.into_json()),
            Self::Raw(raw) => Some(raw),
        }
    }
}

/// Lets a field stand in `json!`, where an absent one is `null`.
impl<T: Typed + Clone> Serialize for Field<T> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        self.clone().take().serialize(serializer)
    }
}
