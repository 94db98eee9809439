//! Which credentials an operation's requests carry.

use indexmap::{IndexMap, IndexSet};

use super::schemes::Key;
use crate::annotations::{Located, Rules, VariableName};
use crate::contract::{Credential, Place};
use crate::plan::findings::Findings;
use crate::plan::input::arguments::Slot;
use crate::plan::{Context, Tool};
use crate::spec::model::{SecurityRequirement, SecurityScheme, Signature};
use crate::vocabulary::words;

/// Each optional credential doubles an operation's alternatives, up to this many.
const MAX_ALTERNATIVES: usize = 16;

/// Sets of credentials, of which any one will do. Hides the parameters that they fill.
pub(crate) fn alternatives(
    context: &Context<'_>,
    signature: &Signature,
    rules: &Rules,
    slots: &mut Vec<Slot<'_>>,
    findings: &mut Findings,
) -> Vec<Vec<Key>> {
    let mut alternatives = match &context.schemes.annotated {
        Some(keys) => vec![keys.clone()],
        None => required(context, &signature.security),
    };
    if alternatives.is_empty() {
        alternatives.push(Vec::new());
    }
    let is_fixed = |place, name: &str| {
        let mut headers = context.annotations.headers.iter();
        place == Place::Header && headers.any(|(header, _)| header.value.eq_ignore_ascii_case(name))
    };
    slots.retain(|slot| {
        let is_filled = slot.place().is_some_and(|place| {
            is_fixed(place, &slot.name)
                || takes_credential(context, rules, place, slot, &mut alternatives)
        });
        !is_filled && (is_annotated(rules, slot) || !repeats_token(context, slot, &alternatives))
    });
    let schemes = &context.schemes;
    let has_none = alternatives.iter().all(Vec::is_empty);
    if schemes.annotated.is_none() && has_none {
        let is_on_base = context.servers.variable_of(signature).is_none();
        if schemes.is_default_cleared && signature.security.is_empty() && is_on_base {
            alternatives.extend(required(context, &context.api.security));
        } else if schemes.are_unassigned {
            alternatives.extend(schemes.declared.values().map(|key| vec![key.clone()]));
        }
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

/// The tools that go without a credential since we can present none of their schemes, by cause.
pub(crate) fn without_credential(
    context: &Context<'_>,
    tools: &[Tool],
) -> IndexMap<String, Vec<String>> {
    let cause = |tool: &Tool| {
        let wanted = &context.api.signature(tool.operation)?.security;
        let lacks_one = tool.definition.request.security.is_empty()
            && wanted.iter().all(|it| keys_of(context, it).is_none());
        let mut names = wanted.iter().flat_map(IndexMap::keys).filter(|_| lacks_one);
        names.find_map(|name| match context.api.security_schemes.get(name) {
            None => Some(format!("the spec does not define its scheme `{name}`")),
            Some(SecurityScheme::Broken(why)) => {
                Some(format!("the spec's scheme `{name}` cannot be read ({why})"))
            }
            Some(SecurityScheme::MutualTls) => None,
            Some(_) if context.schemes.declared.contains_key(name) => None,
            Some(_) => Some(format!("the spec's scheme `{name}` is not supported")),
        })
    };
    let mut by_cause = IndexMap::<_, Vec<_>>::new();
    for (cause, tool) in tools.iter().filter_map(|it| Some((cause(it)?, it))) {
        by_cause.entry(cause).or_default().push(tool.name.clone());
    }
    by_cause
}

fn required(context: &Context<'_>, requirements: &[SecurityRequirement]) -> Vec<Vec<Key>> {
    let alternatives = requirements.iter().filter_map(|it| keys_of(context, it));
    alternatives.flat_map(one_authorization_each).collect()
}

/// `None` if the requirement has a scheme that we cannot present.
fn keys_of(context: &Context<'_>, requirement: &SecurityRequirement) -> Option<Vec<Key>> {
    let mut keys: Vec<Key> = Vec::new();
    for (name, wanted) in requirement {
        let scheme = context.api.security_schemes.get(name)?;
        // A client certificate is a setting, and serves every request.
        if *scheme == SecurityScheme::MutualTls {
            continue;
        }
        let mut key = context.schemes.declared.get(name)?.clone();
        if let Credential::Oauth2(oauth) = &mut key.credential {
            oauth.scopes.clone_from(wanted);
        }
        keys.push(key);
    }
    Some(keys)
}

/// A request has one `Authorization`, but some specs ask for two OAuth flows together.
fn one_authorization_each(keys: Vec<Key>) -> Vec<Vec<Key>> {
    let rivals: Vec<_> = keys.iter().filter(|key| key.is_authorization()).collect();
    if rivals.len() < 2 {
        return vec![keys];
    }
    let with = |chosen: &Key| {
        let kept = keys
            .iter()
            .filter(|key| !key.is_authorization() || *key == chosen);
        kept.cloned().collect()
    };
    rivals.into_iter().map(with).collect()
}

/// Whether the parameter carries a credential. If the operation does not ask for that credential
/// in any other way, it is added to `alternatives`.
fn takes_credential(
    context: &Context<'_>,
    rules: &Rules,
    place: Place,
    slot: &Slot<'_>,
    alternatives: &mut Vec<Vec<Key>>,
) -> bool {
    let schemes = &context.schemes;
    let fills_it = |key: &Key| key.is_at(place, &slot.name);
    if alternatives.iter().flatten().any(fills_it) {
        return true;
    }
    if is_annotated(rules, slot) {
        return false;
    }
    // `auth` replaces the spec's schemes, and with them the parameters that spell them out.
    if schemes.annotated.is_some() && schemes.declared.values().any(fills_it) {
        return true;
    }
    let mut known = schemes.declared.values().chain(&schemes.inferred);
    let Some(key) = known.find(|key| fills_it(key)) else {
        return false;
    };
    let without = alternatives.clone();
    alternatives
        .iter_mut()
        .for_each(|keys| keys.push(key.clone()));
    if !slot.required {
        alternatives.extend(without.into_iter().take(MAX_ALTERNATIVES));
    }
    true
}

/// Annotations that speak of a parameter know better than a guess from its name.
fn is_annotated(rules: &Rules, slot: &Slot<'_>) -> bool {
    rules
        .params
        .iter()
        .any(|(name, _)| slot.answers_to(&name.value))
}

/// Whether this is another place for the token that goes in `Authorization`. OAuth allows one in
/// the query, and Slack's spec asks for `token` in a header, the query or a form.
fn repeats_token(context: &Context<'_>, slot: &Slot<'_>, alternatives: &[Vec<Key>]) -> bool {
    let mut keys = alternatives.iter().flatten();
    if ["access_token", "oauth_token"]
        .iter()
        .any(|name| slot.is(Place::Query, name))
    {
        return !slot.required && keys.any(|key| matches!(key.credential, Credential::Oauth2(_)));
    }
    if !slot.name.eq_ignore_ascii_case("token") || !keys.any(Key::is_authorization) {
        return false;
    }
    let description = slot.raw_description(&context.api.schemas);
    let says_so = ["authentication token", "auth token"]
        .iter()
        .any(|it| words::starts_with(description, it));
    match slot.place() {
        Some(Place::Header) => says_so || description.is_empty(),
        Some(Place::Query) | None => says_so,
        Some(Place::Path | Place::Cookie) => false,
    }
}

/// Drops the alternatives without the replaced credential, which would get round the chosen one.
fn replace_variable(
    alternatives: &mut Vec<Vec<Key>>,
    variable: &Located<VariableName>,
    findings: &mut Findings,
) {
    let first = alternatives.first().into_iter().flatten();
    let Some(replaced) = first.min_by_key(|key| !key.is_authorization()).cloned() else {
        let mistake = variable.mistake("no matched tool has a credential that this could replace");
        let mistake = mistake.help("Say with `auth` how the API takes credentials.");
        return findings.missed(mistake, &variable.value.0, []);
    };
    alternatives.retain(|keys| keys.contains(&replaced));
    let keys = alternatives.iter_mut().flatten();
    for key in keys.filter(|key| **key == replaced) {
        key.variable.clone_from(&variable.value.0);
        key.chosen_at = Some(variable.location.clone());
    }
    findings.found(&variable.location, &variable.value.0);
}

/// As [`crate::contract::Request::security`] has them.
pub(crate) fn variables(alternatives: &[Vec<Key>]) -> Vec<Vec<String>> {
    if alternatives.iter().all(Vec::is_empty) {
        return Vec::new();
    }
    let names = |keys: &Vec<Key>| {
        keys.iter()
            .map(|key| key.variable.clone())
            .collect::<Vec<_>>()
    };
    let distinct: IndexSet<_> = alternatives.iter().map(names).collect();
    distinct.into_iter().collect()
}
