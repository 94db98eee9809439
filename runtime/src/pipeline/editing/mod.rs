//! `edit_resource`, which becomes a call of the tool that it names, with a body that the server
//! makes from a fresh read. So all the guards of that tool hold, and those of the read.

mod checks;
mod conclusion;
mod tool;

use std::borrow::Cow;
use std::sync::Arc;
use std::time::Duration;

use http::header::ETAG;
use serde::Deserialize;
use serde_json::Value;

pub(super) use conclusion::{ALSO_CHANGED, RESTORE, conclude};

use super::offload::{MAX_INLINE_BYTES, offload};
use super::request::Request;
use super::{Call, Consent, Question, Task, target, write_back};
use crate::contract::BuiltIn;
use crate::edit::{self, Edit, Plan, Resource};
use crate::fingerprint::store_key;
use crate::outcome::{Arguments, ErrorCode, Failure, Success};
use crate::registry::Entry;
use crate::reply::Reply;
use crate::response::{self, Subject};
use crate::store::Change;
use crate::vocabulary::template::unquoted;

/// An edit holds several copies of its resource, at up to a hundred times its size in all.
const MAX_RESOURCE_MEBIBYTES: usize = 8;

/// Longer than any question stays open.
const QUESTION_LIFETIME: Duration = Duration::from_secs(15 * 60);

/// What turns a call into an edit.
#[derive(Debug)]
pub(super) struct Editing {
    /// The tool as it is without edits.
    target: Arc<Entry>,
    reader: Arc<Entry>,
    edits: Vec<Edit>,
    /// The edits as they were given, by which the ledger and a confirmation know the call.
    given: Value,
}

#[derive(Deserialize)]
pub(super) struct Input {
    name: String,
    #[serde(default)]
    arguments: Arguments,
    edits: Vec<Value>,
}

/// An edit that is ready to be sent.
#[derive(Debug)]
pub(super) struct Edited {
    pub plan: Plan,
    /// The body, and the ETag if there is one.
    pub arguments: Arguments,
}

/// Makes `call` an edit through the tool that `input` names, and gives that tool's parameters.
pub(super) fn begin(call: &mut Call, input: Input) -> Result<Arguments, Failure> {
    let (registry, caller) = (&call.engine.registry, &call.origin.caller);
    let target = registry.offered(&input.name, caller)?;
    let reader = registry.reader_for_edits(&target).ok_or_else(|| {
        Failure::invalid_arguments(format!(
            "{} takes a PUT or PATCH tool with a JSON body whose resource can also be read. Call \
             `{}` itself.",
            BuiltIn::Edit.name(),
            input.name
        ))
    })?;
    let editing = Editing {
        edits: Edit::parse_all(&input.edits)?,
        given: input.edits.into(),
        target,
        reader,
    };
    call.tool = Arc::new(tool::for_edits(&editing.target, &editing.reader));
    call.editing = Some(Arc::new(editing));
    Ok(input.arguments)
}

impl Call {
    /// All that tells this call from another.
    pub(super) fn with_edits<'a>(&self, arguments: &'a Arguments) -> Cow<'a, Arguments> {
        let mut all = Cow::Borrowed(arguments);
        if let Some(editing) = &self.editing {
            all.to_mut()
                .insert(tool::BODY.to_owned(), editing.given.clone());
        }
        all
    }
}

impl Editing {
    /// Reads the resource and applies the edits, for a request with these bound `arguments`.
    pub(super) async fn apply(
        self: &Arc<Self>,
        call: &Call,
        arguments: &Arguments,
        subject: Option<&Subject>,
    ) -> Result<Edited, Failure> {
        let (shown, reply) = self.read(call, arguments).await?;
        let (editing, call, arguments) = (Arc::clone(self), call.clone(), arguments.clone());
        let (is_heavy, subject) = (reply.body.len() > MAX_INLINE_BYTES, subject.cloned());
        let planning = async move {
            let planned = editing.plan(&call, &arguments, subject.as_ref(), (shown, reply));
            planned.await.map_err(|mut failure| {
                // It may quote a path of the raw resource, in which a name can be a secret.
                let message = call
                    .engine
                    .shaper
                    .redact(&failure.message.into(), &editing.reader.definition);
                failure.message = unquoted(&message);
                failure
            })
        };
        if is_heavy {
            offload(planning).await?
        } else {
            planning.await
        }
    }

    async fn plan(
        &self,
        call: &Call,
        arguments: &Arguments,
        subject: Option<&Subject>,
        (shown, reply): (Success, Reply),
    ) -> Result<Edited, Failure> {
        let (shaper, tool) = (&call.engine.shaper, &self.target.definition);
        let raw =
            response::exact_json(&reply).ok_or_else(|| edit::other_shape("it is not JSON"))?;
        let seen = match subject {
            Some(subject) => shaper.seen(subject).await?,
            None => None,
        };
        let resource = Resource {
            raw: &raw,
            visible: &shown.data,
            summary: self
                .reader
                .definition
                .shape
                .summary
                .as_deref()
                .unwrap_or_default(),
            redact: &|value| shaper.redact(value, &self.reader.definition),
            seen: seen.as_ref(),
        };
        let mut plan = edit::plan(&self.edits, &resource, tool)?;
        checks::validate(call, &self.target, arguments, &raw, &plan)?;
        checks::ask_hooks(call, &self.target, arguments, &plan).await?;

        let mut body = plan.body.take();
        if let (Value::Object(body), Some(Value::Object(bound))) =
            (&mut body, write_back::body(tool, arguments))
        {
            body.extend(bound);
        }
        let mut added = Arguments::from_iter([(tool::BODY.to_owned(), body)]);
        let etag = reply.headers.get(ETAG).and_then(|it| it.to_str().ok());
        added.extend(etag.and_then(|etag| tool::if_match(tool, etag)));
        Ok(Edited {
            plan,
            arguments: added,
        })
    }

    async fn read(&self, call: &Call, arguments: &Arguments) -> Result<(Success, Reply), Failure> {
        let step = call.step(Arc::clone(&self.reader))?;
        let read = step.read(target::reader_arguments(call, arguments));
        let (shown, reply) = read.await.map_err(|mut failure| {
            failure.message += " That was the read before the edit, so nothing was changed.";
            failure
        })?;
        let has_more = shown
            .notes
            .get("paging")
            .is_some_and(|it| it.get("next").is_some());
        let is_whole =
            |reply: &Reply| reply.status == http::StatusCode::OK && reply.complete && !has_more;
        let reply = reply
            .filter(is_whole)
            .ok_or_else(|| edit::other_shape("it is only a part"))?;
        if reply.body.len() > MAX_RESOURCE_MEBIBYTES << 20 {
            let message = format!(
                "This resource is larger than {MAX_RESOURCE_MEBIBYTES} MiB, which is too large to \
                 edit. Nothing was sent."
            );
            return Err(Failure::new(ErrorCode::TooLarge, message));
        }
        Ok((shown, reply))
    }
}

/// Remembers the old values that an open question shows.
pub(super) async fn note_question(
    call: &Call,
    task: &Task,
    question: &Question,
) -> Result<(), Failure> {
    if let Some(old) = task.request().and_then(old_values) {
        let change = Change::default().write(
            &question_key(&question.token),
            old.into(),
            QUESTION_LIFETIME,
        );
        call.engine.store.commit(change).await?;
    }
    Ok(())
}

/// Makes sure that a confirmed edit replaces the values that were confirmed, and nothing newer.
pub(super) async fn after_consent(call: &Call, task: &mut Task) -> Result<(), Failure> {
    let token = match &call.origin.consent {
        Consent::RoundTrip(answer) => answer.as_ref().map(|(token, _)| token.clone()),
        _ => task.controls.confirmation_token.clone(),
    };
    let Some(request) = task.request_mut().filter(|it| it.edited.is_some()) else {
        return Ok(());
    };
    let confirmed = match call.origin.consent {
        Consent::Ask(_) => {
            // The read is as old as the person took to answer.
            let confirmed = old_values(request).map(String::into_bytes);
            request.meet_resource(call).await?;
            confirmed
        }
        Consent::Inherited(_) => call.confirmed_values.clone().map(String::into_bytes),
        Consent::Token | Consent::RoundTrip(_) => {
            let key = question_key(&token.unwrap_or_default());
            let [stored] = call.engine.store.snapshot([&key]).await?;
            stored.value
        }
    };
    if confirmed == old_values(request).map(String::into_bytes) {
        return Ok(());
    }
    let message = "A value that the user agreed to replace has changed since. Nothing was sent. \
                   Read the resource again.";
    Err(Failure::new(ErrorCode::Conflict, message))
}

/// A digest of the values that an edit replaces.
pub(super) fn old_values(request: &Request) -> Option<String> {
    let old = request.edited.as_ref()?.old_values();
    Some(store_key("old", &[&old.to_string()]))
}

fn question_key(token: &str) -> String {
    store_key("edit-question", &[token.trim()])
}
