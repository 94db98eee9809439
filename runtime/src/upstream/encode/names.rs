//! Keeps the members of an object from posing as other parameters.
//!
//! An exploded object turns names that the model chose into names of the request. Unchecked, they
//! could override a credential or a bound value, or get around another argument's schema.

use super::refusal;
use super::style::Pair;
use crate::outcome::Failure;

/// Many frameworks take the request's method from this parameter.
const METHOD_OVERRIDE: &str = "_method";

#[derive(Debug)]
pub(super) struct TakenNames(Vec<String>);

impl TakenNames {
    pub(super) fn new<'a>(names: impl Iterator<Item = &'a str>) -> Self {
        Self(names.chain([METHOD_OVERRIDE]).map(canonical).collect())
    }

    /// Checks the pairs that the argument for the parameter or field `own_name` became.
    pub(super) fn check(
        &self,
        argument: &str,
        own_name: &str,
        pairs: &[Pair],
    ) -> Result<(), Failure> {
        let own_name = canonical(own_name);
        for pair in pairs {
            let name = canonical(&pair.name);
            if self
                .0
                .iter()
                .any(|taken| covers(taken, &name) && !covers(taken, &own_name))
            {
                let complaint = format!(
                    "must not set `{}`, which the server or another argument sets",
                    pair.name
                );
                return Err(refusal(argument, &complaint));
            }
        }
        Ok(())
    }
}

fn covers(taken: &str, name: &str) -> bool {
    name.strip_prefix(taken)
        .is_some_and(|rest| rest.is_empty() || rest.starts_with('['))
}

/// Servers variously ignore case and outer brackets, and read a dot or a space as an underscore.
fn canonical(name: &str) -> String {
    let name = name.trim().trim_start_matches(['[', ']']).to_lowercase();
    name.replace(']', "").replace(['.', ' '], "_")
}
