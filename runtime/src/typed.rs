//! Typed views of arguments and results, for hooks and hand-written tools.

use serde_json::Value;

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
