//! Turns an API's reply into the model's result.
//!
//! `body` tells the kind of a reply and `json` opens it lazily. A `view` of it through a tool's
//! `projection` applies the summary and redaction, and is all that the later steps see: `truncate`
//! fits it to a `budget`, `page` makes results of that, and `result_cache` holds the rest.

mod abridge;
mod body;
mod budget;
pub(crate) mod collection;
mod failure;
mod headers;
mod json;
mod lookup;
mod omitted;
mod page;
mod paging;
mod path;
mod projection;
mod raw;
mod receive;
mod result_cache;
mod seen;
mod truncate;
mod view;

use std::borrow::Cow;
use std::sync::Arc;

use bytes::Bytes;
use serde_json::Value;

pub(crate) use abridge::{abridge, abridge_members};
use body::Body;
use budget::Budget;
pub(crate) use failure::{DETAILS, effect_of, reports_error};
use json::{Json, Syntax};
use projection::{Projection, Stage};
pub(crate) use raw::{exact_json, json_of};
use receive::{open, receive};
pub(crate) use result_cache::LONG_LIFETIME;
use result_cache::{Document, ResultCache};
pub(crate) use seen::{Cuts, Seen, Subject};
use seen::{Shown, Sighting};
use view::View;

use crate::caller::Caller;
use crate::contract::Definition;
use crate::outcome::{Failure, Outcome, Success};
use crate::reply::Reply;
use crate::secrets::Secrets;
use crate::store::Store;

#[derive(Debug)]
pub(crate) struct Shaper {
    secrets: Arc<Secrets>,
    kept: ResultCache,
    seen: seen::Log,
    /// For tools without a `max_bytes` of their own.
    max_bytes: Option<usize>,
}

struct Shaped {
    success: Success,
    /// The reply behind it, if that is worth keeping.
    document: Option<Document>,
    sightings: Vec<Sighting>,
    cuts: Cuts,
}

impl Shaper {
    /// Unless it `shares_results`, what they leave out is kept in this process.
    pub(crate) fn new(
        secrets: Arc<Secrets>,
        store: Arc<dyn Store>,
        shares_results: bool,
        max_bytes: Option<usize>,
    ) -> Self {
        let kept = ResultCache::new(Arc::clone(&store), shares_results);
        Self {
            secrets,
            kept,
            seen: seen::Log(store),
            max_bytes,
        }
    }

    /// The result for a reply of any status. Only what it shows is ever built as a value.
    pub(crate) async fn present(
        &self,
        reply: &Reply,
        definition: &Arc<Definition>,
        caller: &Caller,
        subject: Option<&Subject>,
    ) -> Outcome {
        let shaped = self.cut_reply(reply, definition, subject)?;
        Ok(self.keep(shaped, caller).await)
    }

    /// The result for a reply of any status, summarised and redacted but not cut.
    pub(crate) fn whole(&self, reply: &Reply, definition: &Definition) -> Outcome {
        let projection = self.projection(definition, Stage::Raw);
        let (mut success, body) = receive(reply, definition, &projection)?;
        if let Some(body) = body
            && let Some((root, _)) = open(reply, &body, definition, &projection, &mut success)?
        {
            success.data = root.to_value();
        }
        Ok(projection.tell_drift(success))
    }

    /// A sentence that quotes an error reply, redacted, for a failure whose code is decided elsewhere.
    pub(crate) fn error_message(&self, reply: &Reply, definition: &Definition) -> Option<String> {
        failure::message(reply, &self.projection(definition, Stage::Raw))
    }

    /// Redacts and cuts a result that `whole`, a hook or a hand-written tool made.
    pub(crate) async fn fit(
        &self,
        success: Success,
        definition: &Arc<Definition>,
        caller: &Caller,
        source: Option<(&Reply, &Subject)>,
    ) -> Success {
        let shaped = self.cut_success(success, definition, Stage::Summarised, source);
        self.keep(shaped, caller).await
    }

    /// Cuts a result that is about the server's own tools, and so has names like `password` but no
    /// secrets.
    pub(crate) async fn fit_own(
        &self,
        success: Success,
        definition: &Arc<Definition>,
        caller: &Caller,
    ) -> Success {
        if self.budget(definition).holds(&success) {
            return success;
        }
        let shaped = self.cut_success(success, definition, Stage::Final, None);
        self.keep(shaped, caller).await
    }

    /// Lets what a result leaves out outlive this process.
    pub(crate) async fn persist(&self, success: &Success, caller: &Caller) {
        if let Some(id) = success.notes.get("result_id").and_then(Value::as_str) {
            self.kept.persist(caller, id, self.secrets.scrubber()).await;
        }
    }

    /// The most bytes of a result of this tool.
    pub(crate) fn max_bytes(&self, definition: &Definition) -> usize {
        self.budget(definition).max_bytes
    }

    pub(crate) fn fit_failure(&self, mut failure: Failure, definition: &Definition) -> Failure {
        self.budget(definition).fit_failure(&mut failure);
        failure
    }

    /// A value with its secrets hidden as in the tool's results, and with no summary.
    pub(crate) fn redact(&self, value: &Value, definition: &Definition) -> Value {
        let projection = self.projection(definition, Stage::Raw).without_summary();
        View::root(Json::Closed(&value.to_string()), &projection).to_value()
    }

    /// What the caller has seen of the resource that it is about to change, if that matters.
    pub(crate) async fn seen(&self, subject: &Subject) -> Result<Option<Seen>, Failure> {
        Ok(self.seen.find(subject).await?)
    }

    /// Whether the caller was shown any of these.
    pub(crate) async fn has_cut(&self, caller: &Caller, cuts: Cuts) -> Result<bool, Failure> {
        Ok(self.seen.has_any(caller, cuts).await?)
    }

    /// Keeps a value that the caller may see for `read_result`, and gives its id.
    pub(crate) async fn keep_value(&self, value: &Value, caller: &Caller) -> String {
        let document = Document {
            text: value.to_string().into(),
            syntax: Syntax::Json,
            stage: Stage::Final,
            definition: Arc::default(),
            shown: 0,
            subject: None,
            lacks_members: false,
        };
        self.kept
            .keep(caller, document, self.secrets.scrubber())
            .await
    }

    pub(crate) async fn learn(&self, subject: &Subject, values: &[(Vec<path::Step>, Value)]) {
        self.seen.learn(subject, values).await;
    }

    pub(crate) async fn read_result(
        &self,
        caller: &Caller,
        result_id: &str,
        path: Option<&str>,
        offset: usize,
    ) -> Outcome {
        let document = self.kept.find(caller, result_id).await?;
        let steps = path::parse(path.unwrap_or_default())?;
        let (shape, budget) = (
            &document.definition.shape,
            self.budget(&document.definition),
        );
        let request = page::Request {
            steps: &steps,
            offset,
            shown: document.shown,
        };
        let mut cuts = Cuts::default();
        let further = |root: View<'_>| {
            let (success, base) = page::further(root.clone(), shape, budget, &request, &mut cuts)?;
            let shown = Shown {
                path: base
                    .get(lookup::root_path(&root).len()..)
                    .unwrap_or_default(),
                offset,
                data: &success.data,
                lacks_members: document.lacks_members,
            };
            let sightings = (document.subject.as_ref()).map(|it| it.sightings(&root, shown, true));
            Ok::<_, Failure>((success, sightings.unwrap_or_default()))
        };
        let outcome = document.look(self.secrets.scrubber(), further);
        let (success, sightings) = outcome.ok_or_else(result_cache::gone)??;
        self.seen.record(sightings).await;
        self.seen.record_cuts(caller, cuts).await;
        Ok(success.with("result_id", result_id))
    }

    fn budget(&self, definition: &Definition) -> Budget {
        Budget::of(definition, self.max_bytes)
    }

    fn projection<'a>(&self, definition: &'a Definition, stage: Stage) -> Projection<'a> {
        Projection::new(&definition.shape, stage, self.secrets.scrubber())
    }

    fn cut_reply(
        &self,
        reply: &Reply,
        definition: &Arc<Definition>,
        subject: Option<&Subject>,
    ) -> Result<Shaped, Failure> {
        let projection = self.projection(definition, Stage::Raw);
        let (mut success, body) = receive(reply, definition, &projection)?;
        let opened = match &body {
            Some(body) => open(reply, body, definition, &projection, &mut success)?,
            None => None,
        };
        let (Some(body), Some((root, syntax))) = (&body, opened) else {
            self.budget(definition).room_beside_notes(&mut success);
            return Ok(Shaped {
                success,
                document: None,
                sightings: Vec::new(),
                cuts: Cuts::default(),
            });
        };
        let first = page::first(&root, &definition.shape, self.budget(definition), success);
        let document = first.shown.map(|shown| Document {
            text: match &body.text {
                Cow::Borrowed(text) => reply.body.slice_ref(text.as_bytes()),
                Cow::Owned(text) => Bytes::from(text.clone()),
            },
            syntax,
            stage: Stage::Raw,
            definition: Arc::clone(definition),
            shown,
            subject: subject.cloned(),
            lacks_members: false,
        });
        let success = projection.tell_drift(first.success);
        let sightings = subject.map(|it| it.first_sightings(&root, &success));
        Ok(Shaped {
            success,
            document,
            sightings: sightings.unwrap_or_default(),
            cuts: first.cuts,
        })
    }

    fn cut_success(
        &self,
        mut success: Success,
        definition: &Arc<Definition>,
        stage: Stage,
        source: Option<(&Reply, &Subject)>,
    ) -> Shaped {
        let projection = self.projection(definition, stage);
        for note in success.notes.values_mut() {
            projection.scrubber.scrub_value(note);
        }
        let text = success.data.take().to_string();
        let json = Json::parse(&text, Syntax::Json).unwrap_or(Json::Closed(&text));
        let first = page::first(
            &View::root(json, &projection),
            &definition.shape,
            self.budget(definition),
            success,
        );
        let (mut sightings, mut lacks_members) = (Vec::new(), false);
        if let Some((reply, subject)) = source
            && let Body::Text(body) = Body::of(reply)
        {
            let projection = self.projection(definition, Stage::Raw);
            let root = View::root(body.parse().0, &projection);
            sightings = subject.first_sightings(&root, &first.success);
            lacks_members = first.shown.is_some()
                && (root.is_narrowed() || root.to_value().to_string().ne(&text));
        }
        let document = first.shown.map(|shown| Document {
            text: text.into(),
            syntax: Syntax::Json,
            stage,
            definition: Arc::clone(definition),
            shown,
            subject: source.map(|(_, subject)| subject.clone()),
            lacks_members,
        });
        Shaped {
            success: first.success,
            document,
            sightings,
            cuts: first.cuts,
        }
    }

    async fn keep(&self, shaped: Shaped, caller: &Caller) -> Success {
        let Shaped {
            success,
            document,
            sightings,
            cuts,
        } = shaped;
        self.seen.record(sightings).await;
        self.seen.record_cuts(caller, cuts).await;
        let Some(document) = document else {
            return success;
        };
        let id = self
            .kept
            .keep(caller, document, self.secrets.scrubber())
            .await;
        success.with("result_id", id)
    }
}

#[cfg(test)]
mod tests;
