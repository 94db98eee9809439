//! Turns one operation into a tool. What depends on other tools is settled afterwards.

use serde_json::{Map, Value};

use super::arguments::{self, Slot};
use super::findings::Findings;
use super::replies::Replies;
use super::schemes::Key;
use super::selection::Choice;
use super::{
    Context, Tool, access, body, description, params, policy, route, security, shape, summary,
};
use crate::annotations::{Located, Poll, template};
use crate::api::Schemas;
use crate::contract::{self, Access, Definition, Repetition, Request};
use crate::schema;

/// A tool that has no name or group yet, with what the later steps need to know.
#[derive(Debug)]
pub(super) struct Draft {
    pub(super) tool: Tool,
    pub(super) name: Option<Located<String>>,
    /// The prefix of its annotated group.
    pub(super) group: Option<String>,
    pub(super) poll: Option<Located<Poll>>,
    pub(super) cost: Option<Located<u64>>,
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
    let (rules, route) = (choice.rules(), choice.route());
    let conduct = access::judge(operation, choice.group.as_deref(), &rules);
    access::check(&route, &rules, findings);

    let (fixed_query, mut slots) = route::parameters(&operation.path, &signature.parameters)?;
    let mut body = signature
        .body
        .as_ref()
        .and_then(|it| body::choose(it, schemas));
    if let Some(body) = &mut body {
        slots.extend(body.slots(schemas)?);
    }
    let security = security::alternatives(context, signature, &rules, &mut slots, findings);
    let repetition = policy::repetition(&rules, conduct, &mut slots, schemas, findings);
    let controls = controls(conduct.access, &repetition);
    arguments::name_all(
        &mut slots,
        &controls.iter().map(|(name, _)| *name).collect::<Vec<_>>(),
    );
    params::apply(&rules.params, &mut slots, schemas, findings);
    if let Some(declared) = body.as_ref().and_then(body::Chosen::declared_schema) {
        params::check_whole_body(&rules.params, &route, (declared, &slots), schemas, findings);
    }
    let dependencies = body.as_ref().map(|body| body.relax(&mut slots, schemas));

    let replies = Replies::of(signature, schemas);
    let summary = summary::plan(&rules, &replies, &route, findings);
    let all_arguments = Value::Object(full_schema(&slots, Map::new(), schemas));
    let subject = shape::Subject {
        context,
        route: &route,
        replies: &replies,
        slots: &slots,
        arguments: &all_arguments,
    };
    let shape = subject.shape(
        &rules,
        summary.as_ref().map(|it| it.fields.clone()),
        findings,
    );
    let request = Request {
        method: operation.method.clone(),
        path: template(&operation.path).to_owned(),
        fixed_query,
        server: context.servers.variable_of(signature),
        parameters: slots.iter().filter_map(Slot::as_parameter).collect(),
        body: body.map(|body| body.into_body(&slots)),
        bound: params::bound(&slots, schemas),
        accept: replies.accept(),
        security: security::variables(&security),
    };
    slots.retain(|slot| slot.source.is_none());
    let definition = Definition {
        full_schema: full_schema(&slots, dependencies.unwrap_or_default(), schemas),
        input_schema: input_schema(&slots, &controls, schemas),
        output_schema: summary.as_ref().map(summary::Summary::output_schema),
        request,
        policy: policy::policy(signature, &rules, conduct, repetition),
        shape,
    };
    let tool = Tool {
        operation: choice.position,
        operation_id: operation.id.clone(),
        method: operation.method.clone(),
        path: operation.path.clone(),
        name: String::new(),
        group: String::new(),
        access: conduct.access,
        description: description::describe(choice, &rules, findings),
        pinned: rules.pinned.unwrap_or(false),
        keywords: rules
            .keywords
            .map(|keywords| keywords.0)
            .unwrap_or_default(),
        suppliers: Vec::new(),
        definition,
        input: slots.iter().map(|slot| slot.as_field(schemas)).collect(),
        summary: summary.map(|summary| summary.kind),
    };
    Ok(Draft {
        tool,
        name: rules.name,
        group: choice.group.clone(),
        poll: rules.poll,
        cost: rules.cost,
        security,
    })
}

/// The arguments that are for the server itself, with their schemas.
fn controls(access: Access, repetition: &Repetition) -> Vec<(&'static str, Value)> {
    let is_recorded = matches!(repetition, Repetition::Effectful { recorded: true, .. });
    let key = is_recorded.then(|| {
        (
            contract::IDEMPOTENCY_KEY,
            contract::idempotency_key_schema(),
        )
    });
    let token = (access == Access::Danger).then(|| {
        (
            contract::CONFIRMATION_TOKEN,
            contract::confirmation_token_schema(),
        )
    });
    key.into_iter().chain(token).collect()
}

fn full_schema(
    slots: &[Slot<'_>],
    dependencies: Map<String, Value>,
    schemas: &Schemas,
) -> Map<String, Value> {
    let arguments: Vec<_> = slots.iter().map(Slot::as_argument).collect();
    let mut schema = schema::full(&arguments, schemas);
    if !dependencies.is_empty() {
        schema.insert("dependentRequired".to_owned(), dependencies.into());
    }
    schema
}

fn input_schema(
    slots: &[Slot<'_>],
    controls: &[(&str, Value)],
    schemas: &Schemas,
) -> Map<String, Value> {
    let controls = controls.iter().map(|(name, schema)| schema::Argument {
        name,
        description: "",
        required: false,
        schema,
    });
    let arguments: Vec<_> = slots
        .iter()
        .map(Slot::as_argument)
        .chain(controls)
        .collect();
    schema::portable(&arguments, schemas, schema::PORTABLE_BUDGET)
}
