//! What would make a plan's tools easier to choose among, or safer.

mod descriptions;
mod synonyms;

use super::identity;
use super::prose::{count, some_of};
use crate::contract::Credential;
use crate::diagnostic::Printable;
use crate::plan::{Listed, Plan, Tool};

/// Past this many tools, models choose noticeably worse.
const MAX_EASILY_TOLD_APART: usize = 20;

/// How many cases one piece of advice names.
const MAX_NAMED: usize = 3;

/// One line for each kind of finding, however large the spec, with what to do about it.
pub fn advice(plan: &Plan) -> Vec<String> {
    let faults = descriptions::faults(&plan.tools);
    let findings = [
        no_tools(plan),
        without_credential(plan),
        key_in_body(plan),
        unbound(plan),
        too_many(plan),
        undescribed("No description", &faults.missing),
        undescribed("Vague description", &faults.vague),
        alike(
            "Same description",
            &faults.shared,
            "Give each a `description` that sets it apart.",
        ),
        alike(
            "Names that mean the same",
            &synonyms::sets(&plan.tools),
            "Drop one, give it another `name`, or name the other in its `description`.",
        ),
    ];
    findings
        .iter()
        .flatten()
        .map(|line| Printable(line).to_string())
        .collect()
}

fn no_tools(plan: &Plan) -> Option<String> {
    let help = "Add operations to `allow`; `inspect` says why each is skipped.";
    (plan.tools.is_empty() && !plan.skipped.is_empty())
        .then(|| format!("No operation is served. {help}"))
}

fn without_credential(plan: &Plan) -> Option<String> {
    let names = some_of(plan.without_credential.values().flatten(), MAX_NAMED);
    let help = "Say with `auth` how the API takes credentials.";
    let cause = some_of(plan.without_credential.keys(), MAX_NAMED);
    (!plan.without_credential.is_empty())
        .then(|| format!("No credential is sent by {names}: {cause}. {help}"))
}

fn key_in_body(plan: &Plan) -> Option<String> {
    let mut credentials = plan.service.credentials.iter();
    credentials.find_map(|(variable, credential)| {
        let Credential::ApiKey { name, .. } = credential else {
            return None;
        };
        let asks = |tool: &&Tool| tool.required_arguments().any(|it| it == name);
        let tool = &plan.tools.iter().find(asks)?.name;
        Some(format!(
            "The model is asked for the credential `{name}` (in {tool}). Bind it: \
             `params: {{{name}: {{from: \"env:{variable}\"}}}}`."
        ))
    })
}

fn unbound(plan: &Plan) -> Option<String> {
    let all = identity::unbound(&plan.tools);
    let commonest = all.first()?;
    let cases = all.iter().map(|unbound| match unbound.tools.as_slice() {
        [only] => format!("`{}` (in {})", unbound.argument, only.name),
        tools => format!("`{}` (in {})", unbound.argument, count(tools.len(), "tool")),
    });
    Some(format!(
        "The model chooses {}. If that says whom a call is for, bind it: \
         `params: {{{}: {{from: \"env:{}\"}}}}`.",
        some_of(cases, MAX_NAMED),
        commonest.argument,
        commonest.variable(plan),
    ))
}

fn too_many(plan: &Plan) -> Option<String> {
    let listed = Listed::of(plan);
    let help = match listed.searched {
        true => "Pin fewer.",
        false => "Narrow `allow`, or set `listing: search` and mark the main ones `pinned: true`.",
    };
    let number = listed.tools.len();
    (number > MAX_EASILY_TOLD_APART).then(|| {
        format!(
            "{number} tools are listed, and models choose badly among more than \
            {MAX_EASILY_TOLD_APART}. {help}"
        )
    })
}

fn undescribed(fault: &str, tools: &[&Tool]) -> Option<String> {
    let names = some_of(tools.iter().map(|tool| &tool.name), MAX_NAMED);
    let help = "Write a `description` that says what the tool does and when to use it.";
    (!tools.is_empty()).then(|| format!("{fault}: {names}. {help}"))
}

fn alike(fault: &str, sets: &[Vec<&Tool>], help: &str) -> Option<String> {
    let pairs = sets.iter().filter_map(|set| match set.as_slice() {
        [one, other, ..] => Some(format!("{} beside {}", one.name, other.name)),
        _ => None,
    });
    (!sets.is_empty()).then(|| format!("{fault}: {}. {help}", some_of(pairs, MAX_NAMED)))
}

#[cfg(test)]
mod tests;
