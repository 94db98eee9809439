//! A call that becomes a request to the API.

use std::borrow::Cow;
use std::time::Instant;

use serde_json::Value;

use super::editing::{self, Edited};
use super::jobs::Ended;
use super::repeats::{self, SendPermit};
use super::reply::Extent;
use super::{Call, Status, Trail, hooks, jobs, write_back};
use crate::contract::{Access, Definition, Policy, Repetition};
use crate::edit::Plan;
use crate::fingerprint::Fingerprint;
use crate::outcome::{Arguments, Effect, Failure};
use crate::registry::Entry;
use crate::reply::Reply;
use crate::response::{self, Subject};
use crate::upstream::{Exchange, Prepared, Sending};
use crate::validation;

/// A request that is encoded, and waits for the ledger and for consent.
#[derive(Debug)]
pub(super) struct Request {
    /// The valid arguments, with the bound ones.
    pub arguments: Arguments,
    /// The request as the audit log and `_debug` show it.
    pub shown: Value,
    prepared: Prepared,
    /// Some arguments are secret. The API may echo them, so a reply is scrubbed before it is cut.
    has_secrets: bool,
    /// The resources that its reply shows.
    pub subject: Option<Subject>,
    /// What an edit is about to change.
    pub edited: Option<Plan>,
}

impl Request {
    pub(super) fn prepare(
        call: &Call,
        mut arguments: Arguments,
    ) -> Result<(Self, Fingerprint), Failure> {
        let (definition, caller) = (&call.tool.definition, &call.origin.caller);
        let upstream = &call.engine.upstream;
        validation::bind(
            definition,
            &mut arguments,
            &call.engine.config.environment,
            caller,
        )?;
        let redacted = call.redacted(&arguments);
        let prepared = upstream.prepare(definition, &arguments, caller)?;
        let prepared = prepared.with_query(&call.extra_query);
        let known_by = call.with_edits(&arguments);
        let mut fingerprint = Fingerprint::of(caller, call.name(), prepared.identity(), &known_by);
        if call.access() != Access::Read {
            let api = upstream.base_url(definition)?;
            let arguments = without_bound_secrets(definition, &known_by, &redacted);
            let other = Fingerprint::of(caller, call.name(), &api, &arguments);
            fingerprint = fingerprint.under_any_credential(other);
        }
        let request = Self {
            shown: upstream.show(definition, &redacted),
            has_secrets: redacted != arguments,
            subject: call.subject(&arguments),
            edited: None,
            arguments,
            prepared,
        };
        Ok((request, fingerprint))
    }

    /// Gives an edit its body, and holds any write to what its caller has seen.
    pub(super) async fn meet_resource(&mut self, call: &Call) -> Result<(), Failure> {
        let subject = self.subject.as_ref();
        // The server's own code reads whole results.
        if call.origin.depth == 0 || call.batch.is_some() {
            if let Some(subject) = subject.filter(|_| call.editing.is_none()) {
                write_back::check(call, &self.arguments, subject).await?;
            }
            write_back::check_texts(call, &self.arguments).await?;
        }
        let Some(editing) = &call.editing else {
            return Ok(());
        };
        let Edited {
            plan,
            mut arguments,
        } = editing.apply(call, &self.arguments, subject).await?;
        self.has_secrets |= call.redacted(&arguments) != arguments;
        arguments.extend(self.arguments.clone());
        let (definition, caller) = (&call.tool.definition, &call.origin.caller);
        self.prepared = call
            .engine
            .upstream
            .prepare(definition, &arguments, caller)?;
        if let Some(shown) = self.shown.as_object_mut() {
            shown.insert("body".to_owned(), plan.logged(&|new| call.redacted(new)));
        }
        self.edited = Some(plan);
        Ok(())
    }

    /// The request as a person is asked to confirm it.
    pub(super) fn previewed(&self, call: &Call) -> Value {
        let arguments = call.previewed(&self.arguments);
        let mut request = call.engine.upstream.show(&call.tool.definition, &arguments);
        if let (Some(plan), Some(request)) = (&self.edited, request.as_object_mut()) {
            request.insert(
                "body".to_owned(),
                plan.previewed(&|new| call.previewed(new)),
            );
        }
        request
    }

    pub(super) async fn perform(
        mut self,
        call: &Call,
        fingerprint: &Fingerprint,
        chosen_key: Option<&str>,
        trail: &mut Trail,
    ) -> Result<Status, Failure> {
        let permit = match SendPermit::claim(call, fingerprint, chosen_key).await {
            Ok(permit) => permit,
            Err(earlier) => return Box::pin(repeats::answer(call, earlier)).await,
        };
        let (subject, edited) = (self.subject.take(), self.edited.take());
        let (definition, has_secrets) = (&call.tool.definition, self.has_secrets);
        let exchange = Box::pin(self.send(call, &permit, trail)).await;
        let mut extent = Extent::Whole;
        let ended = match &exchange.result {
            Ok(reply) if definition.policy.background.is_some() => {
                Box::pin(jobs::outcome_of(call, reply, subject.as_ref())).await
            }
            Ok(reply) => {
                extent = call.extent(reply, permit.stores_outcome(), has_secrets);
                let shaping = call.shape(reply, definition, extent, subject.as_ref());
                Some(shaping.await.into())
            }
            Err(failure) => Some(Err(failure.clone()).into()),
        };
        let Some(Ended { outcome, resource }) = ended else {
            let stopped = Err(jobs::interrupted(call.access()));
            let _ = permit.settle(Effect::Unknown, stopped).await;
            return jobs::left_running(call);
        };
        let failed = exchange.result.as_ref().ok().filter(|_| outcome.is_err());
        let effect = match failed.and_then(|it| response::effect_of(it, definition)) {
            Some(Effect::Nothing) => exchange.effect_if_refused,
            judged => judged.unwrap_or(exchange.effect),
        };
        trail.reply = exchange.result.ok();
        let outcome = match edited {
            Some(plan) => {
                Box::pin(editing::conclude(
                    call,
                    outcome,
                    &plan,
                    subject.as_ref(),
                    trail.reply.as_ref(),
                ))
                .await
            }
            None => outcome,
        };
        let success = permit.settle(effect, call.scrubbed(outcome)).await?;
        if extent == Extent::Shown {
            return Ok(Status::Done(success));
        }
        let success = Box::pin(hooks::after(call, success)).await?;
        let source = match definition.policy.background {
            Some(_) => resource.as_ref().map(|(reply, subject)| (reply, subject)),
            None => trail.reply.as_ref().zip(subject.as_ref()),
        };
        // A job's result is cut later, unless it is a resource: only here is its reply at hand.
        if call.origin.depth > 0 || (call.job.is_some() && resource.is_none()) {
            return Ok(Status::Done(success));
        }
        Ok(Status::Done(call.fit_from(success, source).await))
    }

    async fn send(self, call: &Call, permit: &SendPermit, trail: &mut Trail) -> Exchange {
        let definition = &call.tool.definition;
        let (policy, started) = (&definition.policy, Instant::now());
        let key = permit.key(&policy.repetition);
        trail.acted = true;
        trail.request = Some(self.shown);
        let sending = call.sending(policy, call.access(), key.as_deref());
        let mut exchange = call.engine.upstream.send(&self.prepared, sending).await;
        if let Err(failure) = &mut exchange.result {
            // The location of a redirect may hold a token.
            for detail in failure.details.values_mut() {
                *detail = call.engine.shaper.redact(detail, definition);
            }
            if let Some(reply) = &exchange.unsettled {
                call.explain(failure, reply);
            }
        }
        trail.api_time = started.elapsed();
        call.origin.api_time.add(started, Instant::now());
        trail.status = exchange.status;
        trail.attempts = exchange.attempts;
        exchange
    }
}

/// A bound secret is a credential, which may be renewed between a call and its repeat.
fn without_bound_secrets<'a>(
    definition: &Definition,
    arguments: &'a Arguments,
    redacted: &Arguments,
) -> Cow<'a, Arguments> {
    let mut rest = Cow::Borrowed(arguments);
    for name in definition.request.bound.keys() {
        if arguments.get(name) != redacted.get(name) {
            rest.to_mut().remove(name);
        }
    }
    rest
}

impl Call {
    /// Asks how a job is getting on, under the policy of `tool` but as a read.
    pub(super) async fn fetch(&self, tool: &Entry, prepared: &Prepared) -> Result<Reply, Failure> {
        let policy = Policy {
            repetition: Repetition::Harmless,
            ..tool.definition.policy.clone()
        };
        let sending = self.sending(&policy, Access::Read, None);
        self.engine.upstream.send(prepared, sending).await.result
    }

    fn sending<'a>(
        &'a self,
        policy: &'a Policy,
        access: Access,
        key: Option<&'a str>,
    ) -> Sending<'a> {
        Sending {
            policy,
            access,
            key,
            traceparent: self.origin.trace.traceparent(),
            tracestate: self.origin.trace.tracestate(),
            spent: self.origin.api_time.spent(),
            cancel: &self.origin.cancel,
            request_hook: self.engine.extensions.request_hook(),
        }
    }
}
