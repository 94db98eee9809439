//! What a valid call is about to do.

use serde_json::{Value, json};
use tokio::time::Instant;

use super::builtin::Batch;
use super::controls::Controls;
use super::request::Request;
use super::{Call, Status, Trail, builtin, hooks, target, write_back};
use crate::confirm;
use crate::contract::{Access, BuiltIn};
use crate::fingerprint::Fingerprint;
use crate::outcome::{Arguments, Failure};
use crate::registry::Kind;

#[derive(Debug)]
pub(super) struct Task {
    pub action: Action,
    /// What the ledger and a confirmation know it by.
    pub fingerprint: Fingerprint,
    pub controls: Controls,
}

#[derive(Debug)]
pub(super) enum Action {
    Request(Box<Request>),
    Custom(Arguments),
    Batch(Batch),
    BuiltIn(BuiltIn, Arguments),
}

impl Task {
    pub(super) async fn prepare(
        call: &Call,
        arguments: Arguments,
        controls: Controls,
    ) -> Result<Self, Failure> {
        let of = |arguments| Fingerprint::of(&call.origin.caller, call.name(), "", arguments);
        let (fingerprint, action) = match call.tool.kind {
            Kind::Api => {
                let (request, fingerprint) = Request::prepare(call, arguments)?;
                (fingerprint, Action::Request(request.into()))
            }
            Kind::Custom => (of(&arguments), Action::Custom(arguments)),
            Kind::BuiltIn(BuiltIn::CallEach) => {
                let (fingerprint, key) = (of(&arguments), controls.idempotency_key.as_deref());
                let batch = Batch::prepare(call, arguments, key).await?;
                (fingerprint, Action::Batch(batch))
            }
            Kind::BuiltIn(tool) => (of(&arguments), Action::BuiltIn(tool, arguments)),
        };
        Ok(Self {
            action,
            fingerprint,
            controls,
        })
    }

    pub(super) fn request(&self) -> Option<&Request> {
        match &self.action {
            Action::Request(request) => Some(request),
            _ => None,
        }
    }

    pub(super) fn request_mut(&mut self) -> Option<&mut Request> {
        match &mut self.action {
            Action::Request(request) => Some(request),
            _ => None,
        }
    }

    /// Applies an edit to a fresh read, and refuses any other write that would erase unseen data.
    pub(super) async fn check_update(&mut self, call: &Call) -> Result<(), Failure> {
        if call.access() == Access::Read {
            return Ok(());
        }
        match &mut self.action {
            Action::Request(request) => Box::pin(request.meet_resource(call)).await,
            Action::Custom(arguments) => Box::pin(write_back::check_texts(call, arguments)).await,
            Action::Batch(batch) => Box::pin(batch.check_updates()).await,
            Action::BuiltIn(..) => Ok(()),
        }
    }

    /// What a confirmation is good for: all that its question shows.
    pub(super) fn subject_of_consent(&self, call: &Call) -> Fingerprint {
        match &self.action {
            Action::Batch(batch) => batch.subject_of_consent(call),
            _ => self.fingerprint.clone(),
        }
    }

    /// Who must agree to it first, if anybody.
    pub(super) fn approver(&self, call: &Call) -> Option<Approver> {
        if let Action::Batch(batch) = &self.action {
            return batch.approver();
        }
        let approver = if call.tool.definition.policy.human_only {
            Approver::Person
        } else {
            Approver::Anyone
        };
        (call.access() == Access::Danger).then_some(approver)
    }

    /// The text of the question.
    pub(super) async fn preview(&self, call: &Call, room: usize) -> Result<String, Failure> {
        if let Action::Batch(batch) = &self.action {
            return batch.preview(room).await;
        }
        let (request, tool) = (
            self.shown(call, target::deadline()).await,
            call.tool.declaration,
        );
        Ok(confirm::preview(
            tool.name,
            tool.description,
            &request,
            room,
        ))
    }

    /// The request as a person is shown it, with the name of its target if that comes in time.
    pub(super) async fn shown(&self, call: &Call, deadline: Instant) -> Value {
        match &self.action {
            Action::Request(request) => {
                let mut shown = request.previewed(call);
                if let Some(name) = target::name(call, &request.arguments, deadline).await {
                    shown["target"] = name;
                }
                shown
            }
            Action::Custom(arguments) => json!({"body": call.previewed(arguments)}),
            Action::Batch(_) | Action::BuiltIn(..) => Value::Null,
        }
    }

    /// Whether it makes writes as steps, and so may have to wait for the limits.
    pub(super) fn has_steps(&self, call: &Call) -> bool {
        match self.action {
            Action::Batch(_) => true,
            Action::Custom(_) => call.access() > Access::Read,
            Action::Request(_) | Action::BuiltIn(..) => false,
        }
    }

    pub(super) async fn perform(self, call: &Call, trail: &mut Trail) -> Result<Status, Failure> {
        let (fingerprint, key) = (&self.fingerprint, self.controls.idempotency_key.as_deref());
        match self.action {
            Action::Request(request) => {
                let position = call.position(&request.arguments);
                let subject = request.subject.clone();
                let status = Box::pin(request.perform(call, fingerprint, key, trail)).await;
                match (status, &trail.reply) {
                    (Ok(Status::Done(success)), Some(reply)) if call.is_shown() => {
                        let offered = call.offer_query(
                            success,
                            reply,
                            &trail.arguments,
                            (&position, subject),
                        );
                        Ok(Status::Done(Box::pin(offered).await))
                    }
                    (Err(mut failure), _) if trail.status == Some(401) => {
                        let (tool, caller) = (&call.tool.definition, &call.origin.caller);
                        call.engine
                            .upstream
                            .explain_refusal(&mut failure, tool, caller);
                        Err(failure)
                    }
                    (status, _) => status,
                }
            }
            Action::Custom(arguments) => {
                let running = hooks::run_custom(call, arguments, fingerprint, key, trail);
                Box::pin(running).await.map(Status::Done)
            }
            Action::Batch(batch) => Box::pin(batch.perform(call, trail)).await.map(Status::Done),
            Action::BuiltIn(tool, arguments) => Box::pin(builtin::run(tool, call, arguments)).await,
        }
    }
}

/// From the least strict.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Approver {
    /// A person, or else a model that says that it has asked one.
    Anyone,
    Person,
}
