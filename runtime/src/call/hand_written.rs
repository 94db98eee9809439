//! Running a hand-written tool, and the calls that the server's own code makes.

use std::collections::HashMap;
use std::sync::Arc;

use base64::prelude::{BASE64_URL_SAFE_NO_PAD, Engine as _};
use futures_util::future::BoxFuture;
use serde_json::{Value, json};

use super::{Call, Consent, Controls, Origin};
use crate::contract::{Access, IDEMPOTENCY_KEY};
use crate::extension::{Body, Context};
use crate::guards::Fingerprint;
use crate::outcome::{Arguments, Failure, Outcome, Success};

/// Hooks that call each other's tools would otherwise never end.
const DEEPEST_CALL: u8 = 8;

/// What is known of the calls that a hand-written tool has made.
#[derive(Debug, Default)]
pub(super) struct Steps {
    /// The model's key for the whole, from which each step gets its own.
    idempotency_key: Option<String>,
    started: HashMap<&'static str, u32>,
    replayed: Vec<&'static str>,
    written: Vec<&'static str>,
}

impl Call {
    pub(super) async fn hand_written(
        self: &Arc<Self>,
        body: &Body,
        arguments: Arguments,
        controls: Controls,
    ) -> Outcome {
        let fingerprint = Fingerprint::of(&self.origin.caller, self.name(), "", &arguments);
        let request = json!({"body": self.redacted(&arguments)});
        let token = controls.confirmation_token.as_deref();
        self.confirm(&fingerprint, token, &request).await?;
        self.trail().acted = true;
        self.trail().steps.idempotency_key = controls.idempotency_key;

        let context = Context::new(self, self.access());
        let result = body.run(Value::Object(arguments), context).await;
        let steps = std::mem::take(&mut self.trail().steps);
        Ok(self.fitted(steps.explain(result)?).await)
    }

    /// A call by a hook or a hand-written tool, which may do no more than `ceiling`.
    // Boxed, since calls nest.
    pub(crate) fn call_within<'a>(
        &'a self,
        name: &'static str,
        mut arguments: Arguments,
        ceiling: Access,
    ) -> BoxFuture<'a, Result<Value, Failure>> {
        Box::pin(async move {
            let step = self.step(name, ceiling)?;
            if step.honours_recorded_keys().is_some()
                && let Some(key) = self.trail().steps.next_key(name)
            {
                arguments.insert(IDEMPOTENCY_KEY.to_owned(), key.into());
            }
            let outcome = step.scrubbed(step.guarded(arguments).await);
            step.record(name, &outcome);
            let success = outcome?;
            if success.notes.contains_key("replayed") {
                self.trail().steps.replayed.push(name);
            } else if step.access() > Access::Read {
                self.trail().steps.written.push(name);
            }
            Ok(success.data)
        })
    }

    fn step(&self, name: &str, ceiling: Access) -> Result<Arc<Self>, Failure> {
        let tool = self.engine.toolbox.entry(name)?;
        let access = tool.declaration.access;
        if access > ceiling {
            return Err(Failure::not_configured(format!(
                "This server's code for `{}` may call only tools up to `{}`, but `{name}` is `{}`. \
                 Its author must use a hand-written tool with that access.",
                self.name(),
                ceiling.as_str(),
                access.as_str(),
            )));
        }
        if self.origin.depth >= DEEPEST_CALL {
            return Err(Failure::not_configured(
                "This server's hooks call each other without end. Its author must mend them.",
            ));
        }
        let confirmed_by = self.trail().confirmed_by;
        let origin = Origin {
            consent: confirmed_by.map_or(Consent::Token, Consent::Inherited),
            cancel: self.cancel().clone(),
            takes_handles: false,
            depth: self.origin.depth + 1,
            ..self.origin.clone()
        };
        Ok(Self::new(&self.engine, origin, tool))
    }
}

impl Steps {
    fn next_key(&mut self, tool: &'static str) -> Option<String> {
        let key = self.idempotency_key.as_ref()?;
        let count = self.started.entry(tool).or_default();
        *count = count.saturating_add(1);
        let digest = ring::digest::digest(&ring::digest::SHA256, key.as_bytes());
        let digest = BASE64_URL_SAFE_NO_PAD.encode(digest);
        Some(format!("{digest}/{tool}/{count}"))
    }

    /// Tells the model of steps that were not made again, or that were made before a failure.
    fn explain(self, result: Result<Value, Failure>) -> Outcome {
        match result {
            Ok(data) if self.replayed.is_empty() => Ok(Success::new(data)),
            Ok(data) => Ok(Success::new(data).with("replayed", true).telling(&format!(
                "Done a moment ago and not sent again: {}. To really do it again, pass a new \
                 `{IDEMPOTENCY_KEY}`.",
                self.replayed.join(", "),
            ))),
            Err(failure) if self.written.is_empty() => Err(failure),
            Err(mut failure) => {
                let written = self.written.join(", ");
                failure.message += &format!(" These steps were made before that: {written}.");
                Err(failure)
            }
        }
    }
}
