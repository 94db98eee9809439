//! Null in a merge patch, where it removes a member whatever that member's schema says.

use serde_json::Value;

use super::convert::{Conversion, remove};
use super::violation::{Problem, Violation};
use crate::contract::{Definition, Merge};
use crate::vocabulary::field_path::{child_pointer, unescape};

const WOULD_REMOVE: &str = "is null, which would remove it, and its schema does not allow that. \
    Leave it out to keep it, or remove it with edit_resource if that is offered";

#[derive(Debug)]
pub(super) struct MergePatch {
    /// The pointers of the arguments that are not in the body.
    pub parameters: Vec<String>,
}

impl MergePatch {
    pub(super) fn of(definition: &Definition) -> Option<Self> {
        let merge = definition.update.as_ref()?.merge;
        let parameters = definition.request.parameters.iter();
        matches!(merge, Merge::MergePatch | Merge::Strategic).then(|| Self {
            parameters: Vec::from_iter(parameters.map(|it| child_pointer("", &it.argument))),
        })
    }

    /// A property's null may be a model's filler or a removal. Sending the one would lose data, and
    /// dropping the other would report a change that was never made.
    pub(super) fn refuse_null_properties(&self, violations: &mut [Violation]) {
        for violation in violations {
            if matches!(violation.conversion, Some(Conversion::Remove))
                && !self.parameters.contains(&violation.pointer)
            {
                *violation = Violation::new(&violation.pointer, WOULD_REMOVE.to_owned());
            }
        }
    }
}

/// The keys of maps, such as labels, that a patch sets to null. No filler names a key.
#[derive(Debug)]
pub(super) struct RemovedKeys(Vec<String>);

impl RemovedKeys {
    /// Takes them out of `arguments`, so that the rest can be validated.
    pub(super) fn take(violations: &[Violation], arguments: &mut Value) -> Option<Self> {
        let mut pointers = Vec::new();
        for Violation {
            pointer, problem, ..
        } in violations
        {
            if matches!(problem, Problem::Mismatch { .. })
                && arguments.pointer(pointer).is_some_and(Value::is_null)
                && remove(arguments, pointer)
            {
                pointers.push(pointer.clone());
            }
        }
        (!pointers.is_empty()).then_some(Self(pointers))
    }

    pub(super) fn put_back(self, arguments: &mut Value) {
        for (parent, key) in self.0.iter().filter_map(|it| it.rsplit_once('/')) {
            if let Some(Value::Object(map)) = arguments.pointer_mut(parent) {
                map.insert(unescape(key).into(), Value::Null);
            }
        }
    }
}
