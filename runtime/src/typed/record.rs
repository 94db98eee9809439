//! Structs that stand for JSON objects.
//!
//! A large API has thousands of them, and serde's derives would add minutes to its build. Here a
//! struct has one small method, which is compiled only if the user's code names that struct.

use std::mem;

use serde_json::{Map, Value};

use super::Typed;

/// The members of an object that its struct has no field for.
pub type Rest = Map<String, Value>;

/// A struct that is [`Typed`] as a JSON object.
pub trait Record: Default + Send + 'static {
    /// Shows each field to `binder`, always in the same order, and returns the place for the rest.
    fn bind(&mut self, binder: &mut Binder) -> &mut Rest;
}

/// What a field of a [`Record`] can be.
pub trait Member {
    /// Takes the object's member, which is `None` if absent. Hands it back if it does not fit.
    fn set(&mut self, value: Option<Value>) -> Result<(), Option<Value>>;

    /// Gives the member back, leaving the field at its default.
    fn take(&mut self) -> Option<Value>;
}

impl<T: Typed + Default> Member for T {
    fn set(&mut self, value: Option<Value>) -> Result<(), Option<Value>> {
        *self = T::from_json(value.ok_or(None)?).map_err(Some)?;
        Ok(())
    }

    fn take(&mut self) -> Option<Value> {
        Some(mem::take(self).into_json())
    }
}

impl<T: Typed> Member for Option<T> {
    fn set(&mut self, value: Option<Value>) -> Result<(), Option<Value>> {
        *self = value.map(T::from_json).transpose().map_err(Some)?;
        Ok(())
    }

    fn take(&mut self) -> Option<Value> {
        Option::take(self).map(T::into_json)
    }
}

/// Moves values between a JSON object and the fields of a [`Record`].
#[derive(Debug)]
pub struct Binder {
    object: Rest,
    task: Task,
}

#[derive(Debug, Clone, Copy)]
enum Task {
    /// So many fields have been filled from the object.
    Filling(usize),
    /// The field after so many did not fit.
    Failed(usize),
    /// So many more fields go into the object.
    Emptying(usize),
}

impl Binder {
    /// Ties a field to the member with this name.
    pub fn field(&mut self, name: &str, field: &mut dyn Member) {
        self.task = match self.task {
            Task::Filling(filled) => match field.set(self.object.shift_remove(name)) {
                Ok(()) => Task::Filling(filled.saturating_add(1)),
                Err(misfit) => {
                    self.put(name, misfit);
                    Task::Failed(filled)
                }
            },
            Task::Emptying(left @ 1..) => {
                self.put(name, field.take());
                Task::Emptying(left - 1)
            }
            done @ (Task::Failed(_) | Task::Emptying(0)) => done,
        };
    }

    fn put(&mut self, name: &str, value: Option<Value>) {
        if let Some(value) = value {
            self.object.insert(name.to_owned(), value);
        }
    }
}

impl<R: Record> Typed for R {
    /// A misfit fails the whole struct. Were its field left at the default, a hook would judge one
    /// value while the API received another.
    fn from_json(value: Value) -> Result<Self, Value> {
        let Value::Object(object) = value else {
            return Err(value);
        };
        let mut record = Self::default();
        let task = Task::Filling(0);
        let mut binder = Binder { object, task };
        let rest = record.bind(&mut binder);
        if let Task::Failed(filled) = binder.task {
            binder.task = Task::Emptying(filled);
            record.bind(&mut binder);
            return Err(Value::Object(binder.object));
        }
        *rest = binder.object;
        Ok(record)
    }

    fn into_json(mut self) -> Value {
        let mut binder = Binder {
            object: Rest::new(),
            task: Task::Emptying(usize::MAX),
        };
        for (name, value) in mem::take(self.bind(&mut binder)) {
            binder.object.entry(name).or_insert(value);
        }
        Value::Object(binder.object)
    }
}
