//! Turns one operation into a tool. What depends on other tools is settled afterwards.

use super::auth::schemes::Key;
use super::findings::Findings;
use super::input::Input;
use super::output::replies::Replies;
use super::output::summary::Summary;
use super::output::{shape, summary, update};
use super::selection::Choice;
use super::{Context, Tool, classify, description, paging, policy};
use crate::annotations::Rules;
use crate::contract::{Definition, Paging, Policy, Request, SearchEntry};

/// A tool that has no name or group yet, with what the later steps need to know.
#[derive(Debug)]
pub(super) struct Draft {
    pub(super) tool: Tool,
    pub(super) rules: Rules,
    /// The prefix of its annotated group.
    pub(super) group: Option<String>,
    pub(super) security: Vec<Vec<Key>>,
}

/// An error is the reason why the operation cannot be served.
pub(super) fn draft(
    context: &Context<'_>,
    choice: &Choice<'_>,
    findings: &mut Findings,
) -> Result<Draft, String> {
    let (operation, schemas) = (choice.operation, &context.api.schemas);
    let signature = operation.signature.as_ref().map_err(String::clone)?;
    let rules = choice.rules();
    let guess = classify::guess(operation, &rules, schemas);
    let conduct = classify::judge(operation, &guess, &rules);
    classify::check(choice, &rules, findings);
    let mut input = Input::plan(context, choice, signature, &rules, conduct, findings)?;
    let security = std::mem::take(&mut input.security);
    let replies = Replies::of(operation, schemas);
    let summary = summary::plan(&rules, &replies, findings);
    let policy = policy::policy(signature, &rules, conduct, input.repetition.clone());
    let own_description = description::own(choice, &rules, findings);
    let mut tool = Tool {
        operation: choice.position,
        operation_id: operation.id.clone(),
        path: operation.path.clone(),
        name: String::new(),
        group: String::new(),
        access: conduct.access,
        access_rule: conduct.rule,
        guess,
        description: description::full(choice, own_description.as_deref()),
        own_description,
        restricted: std::mem::take(&mut input.restricted),
        pinned: rules.pinned.unwrap_or(false),
        keywords: rules.keywords.as_deref().unwrap_or_default().to_vec(),
        search: SearchEntry::default(),
        input: input.fields(schemas),
        definition: define(
            context,
            &rules,
            input,
            &replies,
            summary.as_ref(),
            policy,
            findings,
        ),
        summary: summary.map(|summary| summary.kind),
    };
    tool.definition.paging = paging::plan(context.api, &tool, &rules, &replies, findings);
    tool.definition.update = update::plan(context, &tool, signature, rules.merges);
    Ok(Draft {
        tool,
        rules,
        group: choice.group.clone(),
        security,
    })
}

fn define(
    context: &Context<'_>,
    rules: &Rules,
    input: Input<'_>,
    replies: &Replies<'_>,
    summary: Option<&Summary>,
    policy: Policy,
    findings: &mut Findings,
) -> Definition {
    let schemas = &context.api.schemas;
    let subject = shape::Subject {
        context,
        replies,
        slots: &input.slots,
    };
    Definition {
        paging: Paging::default(),
        shape: subject.shape(rules, summary.map(|it| it.fields.clone()), findings),
        full_schema: input.full_schema(schemas),
        input_schema: input.input_schema(schemas),
        output_schema: summary.map(Summary::output_schema),
        request: Request {
            accept: replies.accept(),
            ..input.request
        },
        policy,
        ..Definition::default()
    }
}
