//! `call_each`: many calls of one write tool, validated first, confirmed once and made in order.

mod report;

use std::collections::HashMap;
use std::sync::Arc;

use futures_util::future::BoxFuture;
use futures_util::{StreamExt, stream};
use serde::Deserialize;
use serde_json::Value;

use self::report::Report;
use super::{parse, relay};
use crate::confirm;
use crate::contract::{Access, IDEMPOTENCY_KEY};
use crate::fingerprint::Fingerprint;
use crate::idempotency::{self, Lookup};
use crate::outcome::{Arguments, ErrorCode, Failure, Outcome};
use crate::pipeline::controls::Controls;
use crate::pipeline::task::Approver;
use crate::pipeline::{Call, Consent, Status, Task, Trail, editing, hooks, repeats, target};
use crate::registry::Kind;
use crate::size::check_batch_size;

const MAX_ITEMS: usize = 100;
/// So many failures in a row have a common cause, which the rest would meet too.
const MAX_FAILURES_IN_A_ROW: usize = 3;
const CONCURRENT_READS: usize = 8;

#[derive(Deserialize)]
struct Order {
    name: String,
    #[serde(default)]
    arguments: Arguments,
    each: Vec<Arguments>,
}

#[derive(Debug)]
pub(in crate::pipeline) struct Batch {
    items: Vec<Item>,
    ledger: Arc<idempotency::Batch>,
    /// Why the results of the items that are done already may no longer hold.
    doubt: Option<&'static str>,
}

#[derive(Debug)]
struct Item {
    step: Call,
    arguments: Arguments,
    /// What the step is going to do. It is prepared anew when its turn comes.
    task: Task,
    /// What came of an identical call, if that stands for this one.
    earlier: Option<Outcome>,
}

impl Batch {
    /// The future is boxed because a batch is a task that holds tasks.
    pub(in crate::pipeline) fn prepare<'a>(
        call: &'a Call,
        arguments: Arguments,
        chosen_key: Option<&'a str>,
    ) -> BoxFuture<'a, Result<Self, Failure>> {
        Box::pin(Self::prepare_items(call, arguments, chosen_key))
    }

    async fn prepare_items(
        call: &Call,
        arguments: Arguments,
        chosen_key: Option<&str>,
    ) -> Result<Self, Failure> {
        let order: Order = parse(arguments)?;
        if !(1..=MAX_ITEMS).contains(&order.each.len()) {
            let message = format!("`each` takes 1 to {MAX_ITEMS} items.");
            return Err(Failure::invalid_arguments(message));
        }
        check_batch_size(&order.arguments, &order.each)?;
        let ledger = Arc::new(call.engine.ledger.batch());
        let mut step = call.step(
            call.engine
                .registry
                .offered(&order.name, &call.origin.caller)?,
        )?;
        step.secrets = Arc::clone(&call.secrets);
        step.batch = Some(Arc::clone(&ledger));
        let (mut items, mut seen) = (Vec::new(), HashMap::new());
        for (index, own) in order.each.into_iter().enumerate() {
            let arguments = joined(&order.arguments, own, step.tool.kind != Kind::Api);
            let item = Item::prepare(step.clone(), arguments, chosen_key).await;
            let item = item.map_err(|failure| refusal(index, failure))?;
            if items
                .first()
                .is_some_and(|first: &Item| first.step.name() != item.step.name())
            {
                let message = "All items must be for one tool.";
                return Err(refusal(index, Failure::invalid_arguments(message)));
            }
            if let Some(first) = seen.insert(item.task.fingerprint.clone(), index) {
                return Err(Failure::invalid_arguments(format!(
                    "Nothing was sent: `each.{first}` and `each.{index}` are the same. If you \
                     mean both, make the second in a later call, with a new `{IDEMPOTENCY_KEY}`."
                )));
            }
            items.push(item);
            tokio::task::yield_now().await;
        }
        Ok(Self {
            items,
            ledger,
            doubt: None,
        })
    }

    /// Finds the items that are not to be sent again.
    pub(in crate::pipeline) async fn look_up(&mut self) {
        for item in &mut self.items {
            if let Lookup::Answer(earlier) = repeats::look_up_request(&item.step, &item.task).await
            {
                item.earlier = Some(earlier.and_then(Status::into_outcome));
            }
        }
        let may_read = |item: &Item| item.step.tool.definition.policy.repetition.is_uncertain();
        self.doubt = if self.ledger.is_superseded() {
            Some("You have made other changes since.")
        } else {
            // Only a repeat of the whole can be a wish for fresh answers.
            let is_repeat = self.pending().next().is_none();
            (is_repeat && self.items.iter().any(may_read)).then_some("They may be out of date.")
        };
    }

    /// Holds each write to what was seen, and each edit to its resource, before any is sent.
    pub(in crate::pipeline) async fn check_updates(&mut self) -> Result<(), Failure> {
        for (index, item) in self.items.iter_mut().enumerate() {
            if let Some(request) = item.task.request_mut().filter(|_| item.earlier.is_none()) {
                let checked = request.meet_resource(&item.step).await;
                checked.map_err(|failure| refusal(index, failure))?;
                item.step.confirmed_values = editing::old_values(request);
            }
        }
        Ok(())
    }

    /// It changes if another item is pending, or if an edit would replace another value.
    pub(in crate::pipeline) fn subject_of_consent(&self, call: &Call) -> Fingerprint {
        let shown = self.pending().map(|item| {
            let old_values = item.step.confirmed_values.clone();
            (item.task.fingerprint.as_str().to_owned(), old_values.into())
        });
        Fingerprint::of(&call.origin.caller, call.name(), "", &shown.collect())
    }

    fn pending(&self) -> impl Iterator<Item = &Item> {
        self.items.iter().filter(|item| item.earlier.is_none())
    }

    pub(in crate::pipeline) fn approver(&self) -> Option<Approver> {
        let approvers = self.pending().map(|item| item.task.approver(&item.step));
        approvers.max().flatten()
    }

    /// One question that shows every request.
    pub(in crate::pipeline) async fn preview(&self, room: usize) -> Result<String, Failure> {
        let deadline = target::deadline();
        let requests: Vec<_> = (self.pending())
            .map(|item| item.task.shown(&item.step, deadline))
            .collect();
        let requests: Vec<Value> = stream::iter(requests)
            .buffered(CONCURRENT_READS)
            .collect()
            .await;
        let tool = self.pending().next().map(|item| item.step.tool.declaration);
        let preview = tool
            .and_then(|tool| confirm::preview_each(tool.name, tool.description, &requests, room));
        preview.ok_or_else(|| {
            let message = "Nothing was sent: the user must see each request to agree, and these \
                           are too much for one question. Send fewer items at a time.";
            Failure::new(ErrorCode::TooLarge, message)
        })
    }

    pub(in crate::pipeline) async fn perform(self, call: &Call, trail: &Trail) -> Outcome {
        let consent = Consent::inherited(trail.confirmed_by);
        let (mut report, mut failures) = (Report::new(self.doubt), 0);
        for mut item in self.items {
            let is_stopped = failures >= MAX_FAILURES_IN_A_ROW
                || report.also_changed.is_some()
                || call.origin.cancel.is_cancelled();
            if item.earlier.is_some() || is_stopped {
                report.add(item.earlier);
                continue;
            }
            item.step.origin.consent = consent.clone();
            item.step.confirmed_request = Some(item.task.fingerprint);
            item.step.origin.cancel = call.origin.cancel.clone();
            let outcome = item.step.run_paced(item.arguments).await;
            failures = match &outcome {
                Ok(_) => 0,
                // It has waited as long as it may.
                Err(failure) if failure.code == ErrorCode::RateLimited => MAX_FAILURES_IN_A_ROW,
                Err(_) => failures + 1,
            };
            report.add(Some(outcome));
        }
        self.ledger.end().await;
        report.into_outcome(call).await
    }
}

impl Item {
    async fn prepare(
        mut step: Call,
        arguments: Arguments,
        chosen_key: Option<&str>,
    ) -> Result<Self, Failure> {
        step.chosen_key = chosen_key.map(|key| step.key_within(key, &arguments));
        let arguments = relay(&mut step, arguments)?;
        check_batched(&step)?;
        step.check_scopes()?;
        let (checked, controls) = Controls::split(&step, arguments.clone())?;
        // This remembers the secrets that a refusal must not quote.
        step.redacted(&checked);
        let checked = hooks::before(&step, step.validate(checked)?).await?;
        Ok(Self {
            task: Task::prepare(&step, checked, controls).await?,
            step,
            arguments,
            earlier: None,
        })
    }
}

/// An item's arguments over the shared ones. A relay has its tool's within `arguments`, and one that
/// is shared there, such as `dry_run`, must not get lost.
fn joined(shared: &Arguments, own: Arguments, is_relay: bool) -> Arguments {
    let mut all = shared.clone();
    for (name, value) in own {
        let is_inner = is_relay && name == "arguments";
        match (all.entry(name).or_insert(Value::Null), value) {
            (Value::Object(shared), Value::Object(own)) if is_inner => shared.extend(own),
            (place, value) => *place = value,
        }
    }
    all
}

fn check_batched(step: &Call) -> Result<(), Failure> {
    let (tool, is_searched) = (&step.tool, step.engine.registry.is_searched());
    let is_write = tool.kind == Kind::Api && step.access() > Access::Read;
    if is_write && tool.definition.policy.is_batched(is_searched) {
        return Ok(());
    }
    Err(Failure::invalid_arguments(format!(
        "call_each does not take `{}`. Call that once for each item.",
        step.name()
    )))
}

fn refusal(index: usize, mut failure: Failure) -> Failure {
    failure.message = format!("No item was sent. In `each.{index}`: {failure}");
    failure
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;
    use crate::outcome::into_arguments;

    #[test]
    fn an_edit_keeps_the_shared_arguments_of_its_tool() {
        let of = |inner| into_arguments(json!({"arguments": inner})).unwrap();
        let (shared, own) = (of(json!({"dry_run": true})), of(json!({"id": 1})));
        let both = of(json!({"dry_run": true, "id": 1}));
        assert_eq!(joined(&shared, own.clone(), true), both);
        assert_eq!(joined(&shared, own.clone(), false), own);
    }
}
