//! Which credentials an operation's requests carry.

use super::Context;
use super::arguments::Slot;
use super::findings::Findings;
use super::schemes::Key;
use crate::annotations::{Located, Rules, VariableName};
use crate::api::{SecurityKind, SecurityRequirement, Signature};
use crate::contract::{Credential, Place};

/// Sets of credentials, of which any one will do. Hides the parameters that they fill.
pub(super) fn alternatives(
    context: &Context<'_>,
    signature: &Signature,
    rules: &Rules,
    slots: &mut Vec<Slot<'_>>,
    findings: &mut Findings,
) -> Vec<Vec<Key>> {
    let mut alternatives = match &context.schemes.annotated {
        Some(keys) => vec![keys.clone()],
        None => signature
            .security
            .iter()
            .filter_map(|it| keys_of(context, it))
            .collect(),
    };
    if alternatives.is_empty() {
        alternatives.push(Vec::new());
    }
    let is_fixed = |place, name: &str| {
        let mut headers = context.annotations.headers.iter();
        place == Place::Header && headers.any(|(header, _)| header.value.eq_ignore_ascii_case(name))
    };
    slots.retain(|slot| {
        slot.place().is_none_or(|place| {
            !is_fixed(place, &slot.name)
                && !takes_credential(context, rules, (place, slot), &mut alternatives)
        })
    });
    if context.schemes.are_unassigned
        && context.schemes.annotated.is_none()
        && alternatives.iter().all(Vec::is_empty)
    {
        alternatives.extend(
            context
                .schemes
                .declared
                .values()
                .map(|key| vec![key.clone()]),
        );
    }
    for keys in &mut alternatives {
        keys.retain(|key| {
            let (place, name) = key.position();
            !is_fixed(place, name)
        });
    }
    // The first that is configured is used, and one without credentials always is.
    alternatives.sort_by_key(Vec::is_empty);
    if let Some(variable) = &rules.credential {
        replace_variable(&mut alternatives, variable, findings);
    }
    alternatives
}

/// `None` if the requirement has a scheme that we cannot present.
fn keys_of(context: &Context<'_>, requirement: &SecurityRequirement) -> Option<Vec<Key>> {
    let mut keys: Vec<Key> = Vec::new();
    for (name, wanted) in requirement {
        let scheme = context.api.security_schemes.get(name)?;
        // A client certificate is a setting, and serves every request.
        if scheme.kind == SecurityKind::MutualTls {
            continue;
        }
        let mut key = context.schemes.declared.get(name)?.clone();
        if let Credential::Oauth2 { scopes, .. } = &mut key.credential {
            scopes.clone_from(wanted);
        }
        keys.push(key);
    }
    Some(keys)
}

/// Whether the parameter carries a credential. If the operation does not ask for that credential
/// in any other way, it is added to `alternatives`.
fn takes_credential(
    context: &Context<'_>,
    rules: &Rules,
    (place, slot): (Place, &Slot<'_>),
    alternatives: &mut Vec<Vec<Key>>,
) -> bool {
    let fills_it = |key: &&Key| key.is_at(place, &slot.name);
    if alternatives.iter().flatten().any(|key| fills_it(&key)) {
        return true;
    }
    let mut known = context
        .schemes
        .declared
        .values()
        .chain(&context.schemes.inferred);
    let Some(key) = known.find(fills_it) else {
        return false;
    };
    // Annotations that speak of the parameter know better than a guess from its name.
    if rules
        .params
        .iter()
        .any(|(name, _)| slot.answers_to(&name.value))
    {
        return false;
    }
    if !slot.required && alternatives.iter().any(|keys| !keys.is_empty()) {
        return true;
    }
    alternatives
        .iter_mut()
        .for_each(|keys| keys.push(key.clone()));
    if !slot.required {
        alternatives.push(Vec::new());
    }
    true
}

/// Keeps only the first alternative, since any other would get round the chosen credential.
fn replace_variable(
    alternatives: &mut Vec<Vec<Key>>,
    variable: &Located<VariableName>,
    findings: &mut Findings,
) {
    alternatives.truncate(1);
    let keys = alternatives.iter_mut().flatten();
    let Some(key) = keys.min_by_key(|key| !key.is_authorization()) else {
        let mistake = variable.mistake("no matched tool has a credential that this could replace");
        let mistake = mistake.remedy("Say with `auth` how the API takes credentials.");
        return findings.missed(mistake, &variable.value.0, []);
    };
    key.variable.clone_from(&variable.value.0);
    key.chosen_at = Some(variable.place.clone());
    findings.found(&variable.place, &variable.value.0);
}

/// As [`crate::contract::Request::security`] has them.
pub(super) fn variables(alternatives: &[Vec<Key>]) -> Vec<Vec<String>> {
    if alternatives.iter().all(Vec::is_empty) {
        return Vec::new();
    }
    let names = |keys: &Vec<Key>| {
        keys.iter()
            .map(|key| key.variable.clone())
            .collect::<Vec<_>>()
    };
    let distinct: indexmap::IndexSet<_> = alternatives.iter().map(names).collect();
    distinct.into_iter().collect()
}
