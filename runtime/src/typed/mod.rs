//! Typed views of arguments and results, for hooks and hand-written tools.
//!
//! | In the schema | In an input | In a summary |
//! |---|---|---|
//! | required | `T` | [`Field<T>`] |
//! | optional | `Option<T>` | [`Field<T>`] |
//! | may be null | [`Nullable<T>`] in place of `T` | [`Field<T>`] |
//!
//! `T` is `String`, `bool`, `i128` (which holds every `int64` and `uint64`), [`Decimal`], a `Vec`,
//! another [`Record`], or [`Value`] for any other shape.

mod decimal;
mod field;
mod record;

use serde_json::{Number, Value};

pub use decimal::Decimal;
pub use field::{Field, Nullable};
pub use record::{Binder, Member, Record, Rest};

/// A type that stands for JSON, and gives the same JSON back.
pub trait Typed: Sized + Send + 'static {
    /// Hands the value back if it has another shape.
    fn from_json(value: Value) -> Result<Self, Value>;

    fn into_json(self) -> Value;
}

impl Typed for Value {
    fn from_json(value: Value) -> Result<Self, Value> {
        Ok(value)
    }

    fn into_json(self) -> Value {
        self
    }
}

impl Typed for String {
    fn from_json(value: Value) -> Result<Self, Value> {
        match value {
            Value::String(text) => Ok(text),
            other => Err(other),
        }
    }

    fn into_json(self) -> Value {
        Value::String(self)
    }
}

impl Typed for bool {
    fn from_json(value: Value) -> Result<Self, Value> {
        value.as_bool().ok_or(value)
    }

    fn into_json(self) -> Value {
        Value::Bool(self)
    }
}

impl Typed for i128 {
    fn from_json(value: Value) -> Result<Self, Value> {
        let integer = value.as_number().and_then(Number::as_i128);
        // `-0` would come back as `0`.
        let same_spelling = |integer: &Self| integer.into_json() == value;
        integer.filter(same_spelling).ok_or(value)
    }

    fn into_json(self) -> Value {
        Value::Number(self.into())
    }
}

impl<T: Typed> Typed for Vec<T> {
    fn from_json(value: Value) -> Result<Self, Value> {
        let Value::Array(items) = value else {
            return Err(value);
        };
        let mut typed = Self::with_capacity(items.len());
        let mut items = items.into_iter();
        while let Some(item) = items.next() {
            match T::from_json(item) {
                Ok(item) => typed.push(item),
                Err(misfit) => {
                    let earlier = typed.into_iter().map(T::into_json);
                    return Err(earlier.chain([misfit]).chain(items).collect());
                }
            }
        }
        Ok(typed)
    }

    fn into_json(self) -> Value {
        self.into_iter().map(T::into_json).collect()
    }
}

#[cfg(test)]
mod tests;
