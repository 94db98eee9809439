//! An operation's request: its arguments, what the server adds to them, and their two schemas.

pub(super) mod arguments;
mod body;
mod conditions;
mod escaping;
mod media;
mod nested;
pub(super) mod params;
pub(super) mod partial;
pub(super) mod route;

use std::collections::BTreeSet;

use serde_json::{Map, Value};

use crate::annotations::Rules;
use crate::contract::{self, Access, Repetition, Request};
use crate::http::template;
use crate::plan::auth::schemes::Key;
use crate::plan::auth::security;
use crate::plan::classify::Conduct;
use crate::plan::findings::Findings;
use crate::plan::selection::Choice;
use crate::plan::service::default_headers;
use crate::plan::{Context, TypedField, policy};
use crate::spec::model::{Schemas, Signature};
use crate::spec::schema;
use arguments::Slot;

pub(super) struct Input<'a> {
    pub(super) request: Request,
    pub(super) repetition: Repetition,
    pub(super) security: Vec<Vec<Key>>,
    /// The bound ones too.
    pub(super) slots: Vec<Slot<'a>>,
    pub(super) restricted: BTreeSet<String>,
    /// The arguments that are for the server itself, with their schemas.
    controls: Vec<(&'static str, Value)>,
    dependencies: Map<String, Value>,
    conditions: Vec<Value>,
}

impl<'a> Input<'a> {
    /// Credentials and the idempotency key are taken out first, so that they push no argument off
    /// its name. Binding comes after naming, so that it renames none.
    pub(super) fn plan(
        context: &Context<'_>,
        choice: &Choice<'_>,
        signature: &'a Signature,
        rules: &Rules,
        conduct: Conduct,
        findings: &mut Findings,
    ) -> Result<Self, String> {
        let (operation, schemas) = (choice.operation, &context.api.schemas);
        let path = operation.plain_path();
        let (fixed_query, mut slots) = route::parameters(path, &signature.parameters)?;
        for slot in &mut slots {
            escaping::infer(path, slot, schemas);
            slot.tell_version(&context.api.version, schemas);
        }
        let mut body = signature
            .body
            .as_ref()
            .and_then(|body| body::choose(body, rules.media_type.as_ref(), schemas, findings));
        if let Some(body) = &mut body {
            slots.extend(body.slots(schemas)?);
            let resources = &context.whole_resources;
            resources.relax(&operation.method, rules.merges, body, &mut slots, schemas);
        }
        let security = security::alternatives(context, signature, rules, &mut slots, findings);
        let repetition = policy::repetition(rules, conduct, &mut slots, schemas, findings);
        let controls = controls(conduct.access, &repetition);
        let former = context.former_arguments.get(&operation.route());
        arguments::name_all(&mut slots, controls.iter().map(|(name, _)| *name), former);
        let mut reserved = nested::withheld(&rules.params, &slots);
        let restricted = params::restricted(&rules.params, &slots);
        params::apply(&rules.params, &mut slots, schemas, findings);
        let default_headers = default_headers::plan(signature, &mut slots, &restricted, schemas);
        let guards = nested::Guards {
            params: &rules.params,
            slots: &slots,
            schemas,
        };
        guards.check(
            choice,
            body.as_ref().and_then(body::Chosen::declared),
            findings,
        );
        reserved.retain(|name| !guards.is_settled(name));
        let conditions = body
            .as_ref()
            .map(|body| body.conditions(&slots, &rules.params, schemas));
        let dependencies = body.as_ref().map(|body| body.relax(&mut slots, schemas));
        // What a guard withholds must have no other way into the body.
        let is_guarded = rules.params.iter().any(|(key, param)| {
            let is_parameter = |it: &Slot<'_>| it.place().is_some() && it.answers_to(&key.value);
            param.is_guard() && !slots.iter().any(is_parameter)
        });
        let is_open = !is_guarded && body.as_ref().is_some_and(|body| body.is_open(schemas));
        let request = Request {
            method: operation.method.clone(),
            path: template(path).to_owned(),
            fixed_query,
            server: context.servers.variable_of(signature),
            parameters: slots.iter().filter_map(Slot::as_parameter).collect(),
            body: body.and_then(|body| body.into_body(&slots, is_open)),
            bound: params::bound(&slots, schemas),
            reserved,
            accept: None,
            default_headers,
            security: security::variables(&security),
        };
        Ok(Self {
            request,
            repetition,
            security,
            slots,
            restricted,
            controls,
            dependencies: dependencies.unwrap_or_default(),
            conditions: conditions.unwrap_or_default(),
        })
    }

    fn visible(&self) -> impl Iterator<Item = &Slot<'a>> {
        self.slots.iter().filter(|slot| slot.source.is_none())
    }

    pub(super) fn fields(&self, schemas: &Schemas) -> Vec<TypedField> {
        self.visible().map(|slot| slot.as_field(schemas)).collect()
    }

    pub(super) fn full_schema(&self, schemas: &Schemas) -> Map<String, Value> {
        let arguments: Vec<_> = self.visible().map(Slot::as_argument).collect();
        let mut schema = schema::full(&arguments, schemas);
        if !self.dependencies.is_empty() {
            schema.insert(
                "dependentRequired".to_owned(),
                self.dependencies.clone().into(),
            );
        }
        schema.extend(self.further_properties());
        if !self.conditions.is_empty() {
            schema.insert("allOf".to_owned(), self.conditions.clone().into());
        }
        schema
    }

    pub(super) fn input_schema(&self, schemas: &Schemas) -> Map<String, Value> {
        let controls = self.controls.iter().map(|(name, schema)| schema::Argument {
            name,
            description: "",
            required: false,
            schema,
        });
        let arguments: Vec<_> = self
            .visible()
            .map(Slot::as_argument)
            .chain(controls)
            .collect();
        let mut schema = schema::portable(&arguments, schemas, schema::PORTABLE_BUDGET);
        schema.extend(self.further_properties());
        schema
    }

    fn further_properties(&self) -> Option<(String, Value)> {
        let is_open = self.request.body.as_ref().is_some_and(|body| body.open);
        is_open.then(|| ("additionalProperties".to_owned(), Map::new().into()))
    }
}

fn controls(access: Access, repetition: &Repetition) -> Vec<(&'static str, Value)> {
    let mut controls = Vec::new();
    if repetition.is_recorded() {
        controls.push((
            contract::IDEMPOTENCY_KEY,
            contract::idempotency_key_schema(),
        ));
    }
    if access == Access::Danger {
        controls.push((
            contract::CONFIRMATION_TOKEN,
            contract::confirmation_token_schema(),
        ));
    }
    // Their descriptions must not lose out to a large schema.
    for (_, control) in &mut controls {
        *control = schema::described(control, control["description"].as_str().unwrap_or_default());
    }
    controls
}
