//! The prompts that annotations define.

use indexmap::IndexSet;

use crate::annotations::{self, Annotations, Located};
use crate::contract::{Prompt, PromptArgument};
use crate::plan::findings::Findings;
use crate::vocabulary::template;

pub(crate) fn publish(annotations: &Annotations, findings: &mut Findings) -> Vec<Prompt> {
    let prompts = annotations.prompts.iter();
    prompts
        .map(|(name, given)| prompt(name, given, findings))
        .collect()
}

/// Each placeholder is an argument, whether or not `arguments` says more about it.
fn prompt(name: &Located<String>, given: &annotations::Prompt, findings: &mut Findings) -> Prompt {
    let placeholders = placeholders(&given.text);
    let described = given.arguments.iter();
    for (unused, _) in described.filter(|(it, _)| !placeholders.contains(it.value.as_str())) {
        let mistake = unused.mistake(format!(
            "the text of `{}` has no `{{{}}}`",
            name.value, unused.value
        ));
        let mistake = mistake.help("Use the argument in the text, or remove it.");
        findings.report(mistake.suggest(&unused.value, placeholders.iter().copied()));
    }
    let argument = |name: &str| {
        let more = given
            .arguments
            .iter()
            .find(|(it, _)| it.value == name)
            .map(|(_, more)| more);
        PromptArgument {
            name: name.to_owned(),
            description: more.and_then(|more| more.description.clone()),
            required: more.and_then(|more| more.required).unwrap_or(true),
        }
    };
    Prompt {
        name: name.value.clone(),
        description: given.description.clone(),
        arguments: placeholders.into_iter().map(argument).collect(),
        text: given.text.clone(),
    }
}

/// Braces around anything but a name, as in JSON, are text.
fn placeholders(text: &str) -> IndexSet<&str> {
    let is_name = |name: &&str| {
        name.starts_with(|c: char| c.is_alphabetic() || c == '_')
            && name
                .chars()
                .all(|c| c.is_alphanumeric() || "_-".contains(c))
    };
    template::names(text).filter(is_name).collect()
}
