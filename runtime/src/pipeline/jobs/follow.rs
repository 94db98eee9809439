//! Following a job that the API has accepted, to its end.

use std::sync::Arc;
use std::time::{Duration, Instant};

use http::StatusCode;
use url::Url;

use super::record::{State, Target, Watch};
use super::shape::shaped_by_both;
use super::verdict::{self, Verdict};
use super::watch::{location, rule, watch_for};
use super::worker;
use crate::contract::{Access, Definition};
use crate::outcome::{ErrorCode, Failure, Outcome, Success};
use crate::pipeline::reply::MAX_RECORDED_BYTES;
use crate::pipeline::{Call, hooks};
use crate::reply::Reply;
use crate::response::{Subject, effect_of, json_of, reports_error};
use crate::upstream;
use crate::validation;

const FIRST_PAUSE: Duration = Duration::from_millis(250);
const MAX_PAUSE: Duration = Duration::from_secs(5);
const MAX_ASKED_PAUSE: Duration = Duration::from_secs(5 * 60);

const JOB_FAILED: &str = "The API accepted the job, and reports that it failed.";
const UNCLEAR: &str = "The job may not have ended: look at its state.";

/// A job may not show at once after it was accepted.
const TIME_TO_APPEAR: Duration = Duration::from_secs(10);

/// What came of a request, once any job that it began has ended.
pub(in crate::pipeline) struct Ended {
    pub outcome: Outcome,
    /// The reply behind it, if that may show a resource.
    pub resource: Option<(Reply, Subject)>,
}

impl From<Outcome> for Ended {
    fn from(outcome: Outcome) -> Self {
        let resource = None;
        Self { outcome, resource }
    }
}

/// Gives nothing if the job is cancelled or the server closes first.
pub(in crate::pipeline) async fn outcome_of(
    call: &Call,
    reply: &Reply,
    subject: Option<&Subject>,
) -> Option<Ended> {
    const ACCEPTED: &str = "The API has accepted this, and may not have finished it yet.";
    let definition = &call.tool.definition;
    match watch_for(call, reply).filter(|_| effect_of(reply, definition).is_none()) {
        Some(watch) => {
            // Without its record, the job's outcome is unknown after a restart.
            if !watch.is_secret(call) {
                worker::note(call, State::Polling(watch.clone())).await;
            }
            Box::pin(follow(call, watch, Some(reply), subject)).await
        }
        None if reply.status == StatusCode::ACCEPTED => {
            let accepted = shaped(call, reply, definition, None).await.outcome;
            Some(accepted.map(|it| it.telling(ACCEPTED)).into())
        }
        None => Some(shaped(call, reply, definition, subject.cloned()).await),
    }
}

async fn shaped(
    call: &Call,
    reply: &Reply,
    definition: &Arc<Definition>,
    subject: Option<Subject>,
) -> Ended {
    let extent = call.extent(reply, true, !call.secrets.is_empty());
    Ended {
        outcome: call
            .shape(reply, definition, extent, subject.as_ref())
            .await,
        resource: subject.map(|it| (reply.clone(), it)),
    }
}

/// Polls until the job ends. Gives nothing if it is cancelled or the server closes first.
pub(super) async fn follow(
    call: &Call,
    mut watch: Watch,
    first: Option<&Reply>,
    subject: Option<&Subject>,
) -> Option<Ended> {
    let interval = rule(call)
        .and_then(|rule| rule.interval_ms)
        .map(Duration::from_millis);
    let (began, mut backoff) = (Instant::now(), FIRST_PAUSE);
    let mut asked_pause = first.map_or(Some(Duration::ZERO), retry_after);
    loop {
        let left = watch.time_left();
        let pause = asked_pause.take().or(interval).unwrap_or(backoff).min(left);
        backoff = (backoff * 2).min(MAX_PAUSE);
        let next_poll = async {
            tokio::time::sleep(pause).await;
            poll(call, &watch.target).await
        };
        let polled = tokio::select! {
            polled = next_poll => polled,
            () = call.origin.cancel.cancelled() => return None,
            () = call.engine.closing.cancelled() => return None,
        };
        let failure = match polled {
            Err(failure) => Some(failure),
            Ok((reply, definition)) => {
                asked_pause = retry_after(&reply);
                let verdict = judge(call, &reply, &mut watch.target);
                let is_report = reply.status.is_success();
                // What a large report leaves out would be kept, and crowd out the caller's results.
                let is_large = is_report && reply.body.len() > MAX_RECORDED_BYTES;
                // A read that has to wait ends in what it asked for. Other jobs only may.
                let is_read = verdict == Verdict::Done && call.access() == Access::Read;
                let subject_of_poll = match (&watch.target, &verdict) {
                    (Target::Status(_), _) | (_, Verdict::Unfinished | Verdict::Failed) => None,
                    _ if is_read => subject.cloned(),
                    _ => subject.cloned().map(Subject::tentative),
                };
                let Ended { outcome, resource } = match verdict {
                    Verdict::Unfinished if is_large => Ok(Success::default()).into(),
                    _ => shaped(call, &reply, &definition, subject_of_poll).await,
                };
                match (outcome, verdict) {
                    (Ok(_), Verdict::Unfinished) => None,
                    (outcome @ Ok(_), Verdict::Done) => {
                        let report = Ended { outcome, resource };
                        return Some(result(call, watch, subject).await.unwrap_or(report));
                    }
                    (Ok(success), Verdict::Unclear) => {
                        let outcome = Ok(success.telling(UNCLEAR));
                        return Some(Ended { outcome, resource });
                    }
                    (Ok(success), Verdict::Failed) => {
                        return Some(Err(failed(call, success).await).into());
                    }
                    (Err(report), Verdict::Failed) if is_report => {
                        return Some(Err(failed_without_record(report)).into());
                    }
                    (Err(failure), _) => Some(failure),
                }
            }
        };
        if let Some(failure) = failure.filter(|it| !may_pass(it, began)) {
            return Some(Err(lost_track(call, &failure, &watch)).into());
        }
        if pause == left {
            return Some(Err(overdue()).into());
        }
    }
}

/// The job is done whether or not its result can be fetched.
async fn result(call: &Call, watch: Watch, subject: Option<&Subject>) -> Option<Ended> {
    let (reply, definition) = poll(call, &Target::Location(watch.result?)).await.ok()?;
    let ended = shaped(call, &reply, &definition, subject.cloned()).await;
    let has_data = (ended.outcome.as_ref()).is_ok_and(|success| !success.data.is_null());
    has_data.then_some(ended)
}

/// Whether a later poll may succeed where this one failed.
fn may_pass(failure: &Failure, began: Instant) -> bool {
    failure.retryable || (failure.code == ErrorCode::NotFound && began.elapsed() < TIME_TO_APPEAR)
}

fn judge(call: &Call, reply: &Reply, target: &mut Target) -> Verdict {
    let body = || json_of(reply).unwrap_or_default();
    let verdict = match (rule(call), &*target) {
        (Some(rule), Target::Status(_)) => verdict::by_rule(rule, &body()),
        _ if reply.status == StatusCode::ACCEPTED => {
            if let Some(moved) = location(call, reply) {
                *target = moved;
            }
            Verdict::Unfinished
        }
        _ => verdict::by_convention(call.name(), &body()),
    };
    match verdict {
        Verdict::Done if reports_error(reply, &call.tool.definition) => Verdict::Failed,
        verdict => verdict,
    }
}

/// The report was no record of the job, but a bare error.
fn failed_without_record(report: Failure) -> Failure {
    Failure {
        details: report.details,
        ..Failure::new(
            ErrorCode::UpstreamError,
            format!("{JOB_FAILED} {}", report.message),
        )
    }
}

async fn failed(call: &Call, report: Success) -> Failure {
    let failure = Failure::new(
        ErrorCode::UpstreamError,
        format!("{JOB_FAILED} Tell the user."),
    );
    // Hooks see only successes, and one may be there to mask a field.
    if hooks::has_after(call) {
        return failure;
    }
    failure.with("job", call.fit(report).await.data)
}

/// The reply, and the definition by which it is shown.
async fn poll(call: &Call, target: &Target) -> Result<(Reply, Arc<Definition>), Failure> {
    let (engine, caller) = (&call.engine, &call.origin.caller);
    match (target, rule(call)) {
        (Target::Location(location), _) => {
            let url = Url::parse(location).map_err(|_| changed())?;
            let prepared = engine
                .upstream
                .prepare_fetch(&call.tool.definition, &url, caller)?;
            let reply = call.fetch(&call.tool, &prepared).await?;
            Ok((reply, Arc::clone(&call.tool.definition)))
        }
        (Target::Status(arguments), Some(rule)) => {
            let tool = engine.registry.entry(&rule.tool)?;
            let mut arguments = tool.validate(arguments.clone(), &engine.catalog)?;
            validation::bind(
                &tool.definition,
                &mut arguments,
                &engine.config.environment,
                caller,
            )?;
            let prepared = engine
                .upstream
                .prepare(&tool.definition, &arguments, caller)?;
            let reply = call.fetch(&tool, &prepared).await?;
            let shaping = shaped_by_both(&tool.definition, &call.tool.definition);
            Ok((reply, shaping.into()))
        }
        (Target::Status(_), None) => Err(changed()),
    }
}

fn retry_after(reply: &Reply) -> Option<Duration> {
    let asked = upstream::retry_after(&reply.headers)?;
    Some(asked.clamp(FIRST_PAUSE, MAX_ASKED_PAUSE))
}

fn overdue() -> Failure {
    Failure::new(
        ErrorCode::Timeout,
        "The API accepted the job, but it did not end within the deadline. It may still finish: \
         check on it before you start it again.",
    )
}

fn changed() -> Failure {
    Failure::not_configured("This server has changed since the job began.")
}

fn lost_track(call: &Call, cause: &Failure, watch: &Watch) -> Failure {
    let message = format!(
        "The API accepted the job, but asking about it failed, so check on it before you start it \
         again. The failure: {cause}"
    );
    let failure = Failure::new(ErrorCode::OutcomeUnknown, message);
    match &watch.target {
        Target::Location(url) if !watch.is_secret(call) => failure.with("location", url.as_str()),
        _ => failure,
    }
}
