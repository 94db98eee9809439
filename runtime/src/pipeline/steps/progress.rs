//! The writes of a hand-written tool, stored as they are made, so that a retry goes on where it
//! stopped.

use std::collections::{BTreeMap, HashMap};
use std::sync::Arc;

use parking_lot::Mutex;
use serde_json::{Value, json};
use uuid::Uuid;

use crate::confirm::Channel;
use crate::contract::{IDEMPOTENCY_KEY, Place};
use crate::fingerprint::Fingerprint;
use crate::idempotency::REPEAT_WINDOW;
use crate::outcome::{Arguments, Failure, Outcome, Success};
use crate::pipeline::{Call, Consent};
use crate::registry::Entry;
use crate::store::Change;
use crate::vocabulary::template::unquoted;
use crate::wording::{shortened, start_of};

/// The stored member that is no step: an id that a run shares with its retries.
const RUN: &str = "run";
const MAX_ID_LEN: usize = 80;
const MAX_LIST_LEN: usize = 5000;

#[derive(Debug)]
pub(in crate::pipeline) struct Steps {
    /// The call, with the consent that its steps inherit.
    call: Call,
    /// The key under which the store holds `Progress::made`.
    slot: String,
    run: String,
    /// The model's key for the whole, from which each step gets its own.
    chosen_key: Option<String>,
    progress: Mutex<Progress>,
}

#[derive(Debug, Default)]
struct Progress {
    /// The output of each finished write, by its fingerprint and, if it recurs, its turn.
    made: BTreeMap<String, Value>,
    /// How often this run has got each write done.
    turns: HashMap<Fingerprint, usize>,
    done: Vec<Done>,
}

#[derive(Debug)]
struct Done {
    tool: &'static str,
    id: String,
    is_replayed: bool,
}

impl Steps {
    /// Takes up what an identical call got done before it failed, whatever key that call had.
    pub(in crate::pipeline) async fn resume(
        call: &Call,
        fingerprint: &Fingerprint,
        chosen_key: Option<&str>,
        confirmed_by: Option<Channel>,
    ) -> Result<Self, Failure> {
        let slot = format!("steps:{}", fingerprint.as_str());
        let [stored] = call.engine.store.snapshot([&slot]).await?;
        let mut made: BTreeMap<String, Value> = stored.decode()?.unwrap_or_default();
        let run = made.entry(RUN.to_owned());
        let run = run
            .or_insert_with(|| Uuid::new_v4().to_string().into())
            .to_string();
        let mut call = call.clone();
        call.origin.consent = Consent::inherited(confirmed_by);
        Ok(Self {
            call,
            slot,
            run,
            chosen_key: chosen_key.map(str::to_owned),
            progress: Mutex::new(Progress {
                made,
                ..Progress::default()
            }),
        })
    }

    pub(in crate::pipeline) async fn write(
        &self,
        tool: Arc<Entry>,
        arguments: Arguments,
    ) -> Outcome {
        if self.call.origin.cancel.is_cancelled() {
            return Err(Failure::cancelled());
        }
        let mut step = self.call.step(tool)?;
        let fingerprint = Fingerprint::of(&step.origin.caller, step.name(), "", &arguments);
        // Code that writes on, off, on means the third, which so needs a name and a key of its own.
        let turn = self.progress.lock().turns.get(&fingerprint).copied();
        let (name, key) = match turn {
            None => (fingerprint.as_str().to_owned(), self.chosen_key.clone()),
            Some(turn) => {
                let whole = self.chosen_key.as_ref().unwrap_or(&self.run);
                let name = format!("{}#{turn}", fingerprint.as_str());
                (name, Some(format!("{whole}#{turn}")))
            }
        };
        step.chosen_key = key.map(|key| step.key_within(&key, &arguments));
        let earlier = self.progress.lock().made.get(&name).cloned();
        let is_new = earlier.is_none();
        let success = match earlier {
            Some(data) => Success::new(data).replayed(),
            None => step
                .run_paced(arguments.clone())
                .await
                .map_err(|mut failure| {
                    // That is the step's earlier result, of which the tool may be meant to show less.
                    failure.details.shift_remove("data");
                    failure
                })?,
        };
        {
            let mut progress = self.progress.lock();
            progress.made.insert(name, success.data.clone());
            *progress.turns.entry(fingerprint).or_default() += 1;
            progress.done.push(Done {
                tool: step.name(),
                id: id_of(&step, &arguments, &success.data),
                is_replayed: success.is_replayed(),
            });
        }
        if is_new {
            self.commit(self.stored()).await;
        }
        Ok(success)
    }

    /// The tool's outcome, which tells the model of the steps that are not to be made again.
    pub(in crate::pipeline) async fn conclude(&self, result: Result<Value, Failure>) -> Outcome {
        if self.progress.lock().made.keys().all(|name| name == RUN) {
            return result.map(Success::new);
        }
        self.commit(match result {
            Ok(_) => Change::default().remove(&self.slot),
            Err(_) => self.stored(),
        })
        .await;
        let done = &self.progress.lock().done;
        let replayed = list(done.iter().filter(|step| step.is_replayed));
        match result {
            Ok(data) if replayed.is_empty() => Ok(Success::new(data)),
            Ok(data) => Ok(Success::new(data).replayed().telling(&format!(
                "Done a moment ago and not sent again: {replayed}. To really do all of it again, \
                 pass a new `{IDEMPOTENCY_KEY}`."
            ))),
            Err(mut failure) => {
                failure.message += &format!(
                    " These steps are done, and a retry within five minutes skips them: {}.",
                    list(done.iter()),
                );
                Err(failure)
            }
        }
    }

    fn stored(&self) -> Change {
        let made = json!(self.progress.lock().made).to_string().into_bytes();
        Change::default().write(&self.slot, made, REPEAT_WINDOW)
    }

    /// What was sent cannot be taken back, so the call goes on if this fails.
    async fn commit(&self, change: Change) {
        if let Err(cause) = self.call.engine.store.commit(change).await {
            tracing::warn!("{cause}");
        }
    }
}

/// What tells a step from others of its tool: the values in its path, or else the id that it made.
fn id_of(step: &Call, arguments: &Arguments, result: &Value) -> String {
    let arguments = step.redacted(arguments);
    let parameters = step.tool.definition.request.parameters.iter();
    let in_path = parameters.filter(|parameter| parameter.place == Place::Path);
    let mut ids: Vec<_> = in_path
        .filter_map(|it| arguments.get(&it.argument))
        .collect();
    if ids.is_empty() {
        ids.extend(result.get("id"));
    }
    let ids: Vec<_> = ids.into_iter().map(unquoted).collect();
    shortened(&ids.join("/"), MAX_ID_LEN).into_owned()
}

/// As in `ticket_delete (7, 8), note_add`.
fn list<'a>(steps: impl Iterator<Item = &'a Done>) -> String {
    let steps: Vec<_> = steps.collect();
    let runs = steps
        .chunk_by(|one, next| one.tool == next.tool)
        .map(|run| {
            let ids: Vec<_> = run.iter().map(|step| step.id.as_str()).collect();
            match (run[0].tool, ids.concat().is_empty(), run.len()) {
                (tool, true, 1) => tool.to_owned(),
                (tool, true, count) => format!("{tool} ({count} times)"),
                (tool, false, _) => format!("{tool} ({})", ids.join(", ")),
            }
        });
    let list = runs.collect::<Vec<_>>().join(", ");
    match start_of(&list, MAX_LIST_LEN) {
        start if start == list => list,
        start => format!("{start} and so on, {} in all", steps.len()),
    }
}
