//! The prompts that the annotations define.

use rmcp::model::{self, GetPromptResult, PromptMessage, Role};

use crate::contract::Prompt;
use crate::outcome::{Arguments, Failure};
use crate::vocabulary::template;
use crate::wording::unknown;

pub(super) fn list(prompts: &[Prompt]) -> Vec<model::Prompt> {
    let listed = |prompt: &Prompt| {
        let arguments = prompt.arguments.iter().map(|argument| {
            let mut listed = model::PromptArgument::new(&argument.name);
            listed.description.clone_from(&argument.description);
            listed.with_required(argument.required)
        });
        model::Prompt::new(
            &prompt.name,
            prompt.description.clone(),
            Some(arguments.collect()),
        )
    };
    prompts.iter().map(listed).collect()
}

pub(super) fn get(
    prompts: &[Prompt],
    name: &str,
    given: &Arguments,
) -> Result<GetPromptResult, Failure> {
    let names = prompts.iter().map(|prompt| prompt.name.as_str());
    let prompt = prompts
        .iter()
        .find(|prompt| prompt.name == name)
        .ok_or_else(|| Failure::invalid_arguments(unknown("prompt", name, names)))?;
    let message = PromptMessage::new_text(Role::User, fill(prompt, given)?);
    let mut result = GetPromptResult::new(vec![message]);
    result.description.clone_from(&prompt.description);
    Ok(result)
}

fn fill(prompt: &Prompt, given: &Arguments) -> Result<String, Failure> {
    let names = || {
        prompt
            .arguments
            .iter()
            .map(|argument| argument.name.as_str())
    };
    if let Some(stranger) = given.keys().find(|key| !names().any(|name| name == *key)) {
        let message = unknown("argument", stranger, names());
        return Err(Failure::invalid_arguments(message));
    }
    let mut required = prompt.arguments.iter().filter(|argument| argument.required);
    if let Some(missing) = required.find(|argument| !given.contains_key(&argument.name)) {
        return Err(Failure::invalid_arguments(format!(
            "The argument {:?} is required.",
            missing.name
        )));
    }
    let value_of = |name: &str| {
        let is_argument = names().any(|known| known == name);
        is_argument.then(|| given.get(name).map(template::text).unwrap_or_default())
    };
    Ok(template::fill(&prompt.text, value_of))
}

#[cfg(test)]
mod tests {
    use serde_json::{Value, json};

    use super::*;

    fn filled(given: Value) -> Result<String, String> {
        let prompt = serde_json::from_value(json!({
            "name": "triage",
            "text": "Triage {id} as {\"tone\": \"{tone}\"}.",
            "arguments": [{"name": "id", "required": true}, {"name": "tone", "required": false}],
        }));
        fill(&prompt.unwrap(), given.as_object().unwrap()).map_err(|failure| failure.message)
    }

    #[test]
    fn values_stay_text_and_other_braces_stay_put() {
        let text = filled(json!({"id": "{tone}", "tone": "calm"}));
        assert_eq!(text.unwrap(), r#"Triage {tone} as {"tone": "calm"}."#);
        assert_eq!(
            filled(json!({"id": 7})).unwrap(),
            r#"Triage 7 as {"tone": ""}."#
        );
    }

    #[test]
    fn missing_and_unknown_arguments_are_named() {
        assert!(
            filled(json!({}))
                .unwrap_err()
                .contains("\"id\" is required")
        );
        assert!(
            filled(json!({"id": 7, "tones": ""}))
                .unwrap_err()
                .contains("\"tone\"?")
        );
    }
}
