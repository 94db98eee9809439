//! Members that say that another member of their object is a secret.

use super::node::{Form, Node};
use super::{Rules, Secrecy};
use crate::vocabulary::secrets;

/// What the members of one object say about each other.
#[derive(Debug, Clone, Copy, Default)]
pub(crate) struct Siblings {
    /// A label names a secret, as `"name": "DB_PASSWORD"` and `"path": "/password"` do.
    pub(super) has_secret_label: bool,
    /// The object is itself a secret, as one with `"kind": "Secret"` is.
    pub(super) is_secret: bool,
    is_jwk: bool,
}

impl Siblings {
    pub(crate) fn of<'m, 'a, N: Node<'a> + 'm>(
        rules: Rules<'_>,
        members: impl Iterator<Item = (&'m str, &'m N)>,
    ) -> Self {
        let mut siblings = Self::default();
        for (name, member) in members {
            if let Some(word) = member.word() {
                siblings.has_secret_label |= secrets::is_label(name) && rules.labels_secret(&word);
                siblings.is_secret |= secrets::marks_secret(name, &word);
            } else if member.form() == Form::Object && secrets::is_type(name) {
                siblings.is_secret |= member.members().iter().any(|(part, it)| {
                    it.word()
                        .is_some_and(|word| secrets::names_secret_type(part, &word))
                });
            }
            siblings.is_jwk |= name == secrets::JWK_MARK && member.form() == Form::Word;
        }
        siblings
    }

    /// What the member `name` inherits from an object of this secrecy. Few names need `siblings`.
    pub(crate) fn around(name: &str, object: Secrecy, siblings: impl FnOnce() -> Self) -> Secrecy {
        if secrets::is_private_in_jwk(name) {
            return if siblings().is_jwk {
                Secrecy::Values
            } else {
                object
            };
        }
        let (is_value, is_payload) = (secrets::is_value(name), secrets::is_payload(name));
        if !is_value && !is_payload && name != "items" {
            return object;
        }
        match siblings() {
            Self {
                has_secret_label: true,
                ..
            } if is_value => Secrecy::Values,
            Self {
                is_secret: true, ..
            } if is_payload => Secrecy::Values,
            Self {
                is_secret: true, ..
            } if object == Secrecy::Open => Secrecy::Resource,
            _ => object,
        }
    }
}
