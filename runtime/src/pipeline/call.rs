//! Who calls which tool.

use std::sync::Arc;

use super::Origin;
use super::editing::Editing;
use super::engine::Engine;
use crate::contract::{Access, REDACTED};
use crate::fingerprint::Fingerprint;
use crate::idempotency::Batch;
use crate::outcome::{Arguments, Failure, Outcome, Success};
use crate::registry::{Entry, Kind};
use crate::reply::Reply;
use crate::response::Subject;
use crate::secrets::{self, Secrets};

#[derive(Debug, Clone)]
pub(super) struct Call {
    pub engine: Arc<Engine>,
    pub origin: Origin,
    pub tool: Arc<Entry>,
    /// The id of the long job that this call runs as.
    pub job: Option<String>,
    /// The batch that this call is an item of.
    pub batch: Option<Arc<Batch>>,
    /// The `idempotency_key` that a step gets from the call that makes it.
    pub chosen_key: Option<String>,
    /// Query parameters that a link to the next page has, and the spec does not know.
    pub extra_query: Vec<(String, String)>,
    /// For an item of a batch, the request that the question about the batch showed.
    pub confirmed_request: Option<Fingerprint>,
    /// For an edit in a batch, the old values that the question about the batch showed.
    pub confirmed_values: Option<String>,
    /// The secrets of this call alone: its secret arguments, and the caller's own credential.
    pub secrets: Arc<Secrets>,
    /// Set if the call came through `edit_resource`.
    pub editing: Option<Arc<Editing>>,
}

impl Call {
    pub(super) fn new(engine: &Arc<Engine>, origin: Origin, tool: Arc<Entry>) -> Self {
        let secrets = Arc::new(Secrets::default());
        if let Some(credential) = &origin.caller.credential {
            secrets.remember(credential.expose());
        }
        Self {
            engine: Arc::clone(engine),
            origin,
            tool,
            job: None,
            batch: None,
            chosen_key: None,
            extra_query: Vec::new(),
            confirmed_request: None,
            confirmed_values: None,
            secrets,
            editing: None,
        }
    }

    pub(super) fn name(&self) -> &'static str {
        self.tool.declaration.name
    }

    pub(super) fn access(&self) -> Access {
        self.tool.declaration.access
    }

    /// Whether the ledger keeps this call, and so can tell its repeat.
    pub(super) fn is_recorded(&self) -> bool {
        self.tool.definition.policy.repetition.is_recorded()
            || self.batch.is_some()
            || self.editing.is_some()
    }

    pub(super) fn validate(&self, arguments: Arguments) -> Result<Arguments, Failure> {
        self.tool.validate(arguments, &self.engine.catalog)
    }

    pub(super) fn check_scopes(&self) -> Result<(), Failure> {
        let needed = &self.tool.definition.policy.scopes;
        match self.origin.caller.missing_scope(needed) {
            None => Ok(()),
            Some(scope) => Err(Failure::forbidden(format!(
                "The user's access token lacks the scope `{scope}`. Ask the user to grant it."
            ))),
        }
    }

    /// Whether the result goes straight to a client. The server's own code gets all of one, and
    /// so does the record of a job.
    pub(super) fn is_shown(&self) -> bool {
        self.origin.depth == 0 && self.job.is_none()
    }

    /// Truncates a success that is going to be shown.
    pub(super) async fn fitted(&self, success: Success) -> Success {
        if !self.is_shown() {
            return success;
        }
        self.fit(success).await
    }

    /// Redacts and truncates a success, wherever it is going.
    pub(super) async fn fit(&self, success: Success) -> Success {
        self.fit_from(success, None).await
    }

    /// The same, for a success that was made of a reply about a resource.
    pub(super) async fn fit_from(
        &self,
        success: Success,
        source: Option<(&Reply, &Subject)>,
    ) -> Success {
        // One that was cut leads to the whole reply. Cut again, it would lead to itself.
        if success.notes.contains_key("result_id") {
            return success;
        }
        let (definition, caller) = (&self.tool.definition, &self.origin.caller);
        self.engine
            .shaper
            .fit(success, definition, caller, source)
            .await
    }

    /// The arguments for the audit log.
    pub(super) fn logged(&self, arguments: &Arguments) -> Arguments {
        let mut logged = self.redacted(arguments);
        // Only the tool that it names knows which of the others are secret, and logs them itself.
        if matches!(self.tool.kind, Kind::BuiltIn(_)) && self.access() > Access::Read {
            logged.retain(|name, _| name == "name");
        }
        // A misspelt name does not tell that its value is a secret.
        let definition = &self.tool.definition;
        let is_open = definition.request.body.as_ref().is_some_and(|it| it.open);
        if let Some(known) = definition
            .full_schema
            .get("properties")
            .filter(|_| !is_open)
        {
            let unknown = logged
                .iter_mut()
                .filter(|(name, _)| known.get(name).is_none());
            unknown.for_each(|(_, value)| *value = REDACTED.into());
        }
        logged
    }

    /// The arguments without their secrets, which the call remembers.
    pub(super) fn redacted(&self, arguments: &Arguments) -> Arguments {
        let shape = &self.tool.definition.shape;
        self.without_credentials(secrets::redact_arguments(shape, arguments, &self.secrets))
    }

    /// The arguments as a person is shown them.
    pub(super) fn previewed(&self, arguments: &Arguments) -> Arguments {
        let shape = &self.tool.definition.shape;
        self.without_credentials(secrets::redact_for_preview(shape, arguments))
    }

    fn without_credentials(&self, mut arguments: Arguments) -> Arguments {
        for value in arguments.values_mut() {
            self.engine.secrets.scrub_value(value);
        }
        arguments
    }

    /// Hides secrets in an outcome before it is shown or stored.
    pub(super) fn scrubbed(&self, mut outcome: Outcome) -> Outcome {
        match &mut outcome {
            // The shaper has hidden the server's own secrets in a success.
            Ok(success) => {
                self.secrets.scrub_value(&mut success.data);
                for note in success.notes.values_mut() {
                    self.secrets.scrub_value(note);
                }
            }
            Err(failure) => {
                let message = self.engine.secrets.scrub(&failure.message);
                failure.message = self.secrets.scrub(&message).into_owned();
                for detail in failure.details.values_mut() {
                    self.engine.secrets.scrub_value(detail);
                    self.secrets.scrub_value(detail);
                }
            }
        }
        outcome
    }
}
