//! A call's outcome, in the form that clients get.

use serde_json::{Map, Value};

use super::{Call, Question, Status, Trail};
use crate::confirm::Channel;
use crate::outcome::{ErrorCode, Failure, Media, Outcome};

#[derive(Debug)]
pub(crate) struct Answer {
    /// The uniform result.
    pub envelope: Map<String, Value>,
    /// `None` for a success.
    pub error_code: Option<ErrorCode>,
    pub media: Option<Media>,
    /// The client is to put this to its user, and to call again with the answer.
    pub question: Option<Question>,
    /// The call goes on as the job with this id.
    pub job: Option<String>,
}

impl Answer {
    pub(super) fn new(call: &Call, status: Result<Status, Failure>, trail: &Trail) -> Self {
        let trace_id = call.origin.trace.id();
        let mut answer = match status {
            Ok(Status::NeedsInput(question)) if question.channel == Channel::Person => {
                let refused = envelope(Err(question.refusal()), trace_id);
                let question = Some(question);
                Self {
                    question,
                    ..refused
                }
            }
            Ok(Status::Job(handle)) => Self {
                job: Some(handle.id),
                ..envelope(Ok(handle.notice), trace_id)
            },
            status => {
                let fit = |failure| {
                    call.engine
                        .shaper
                        .fit_failure(failure, &call.tool.definition)
                };
                envelope(status.and_then(Status::into_outcome).map_err(fit), trace_id)
            }
        };
        if call.engine.registry.settings.debug {
            let debug = trail.debug(trace_id);
            answer.envelope.insert("_debug".to_owned(), debug);
        }
        answer
    }

    pub(crate) fn succeeded(&self) -> bool {
        self.error_code.is_none()
    }
}

/// The answer that holds nothing but an outcome.
pub(crate) fn envelope(outcome: Outcome, trace_id: &str) -> Answer {
    let mut envelope = Map::new();
    let mut put = |name: &str, value| envelope.insert(name.to_owned(), value);
    put("success", outcome.is_ok().into());
    let error_code = outcome.as_ref().err().map(|failure| failure.code);
    let media = match outcome {
        Ok(success) => {
            put("data", success.data);
            envelope.extend(success.notes);
            success.media
        }
        Err(failure) => {
            put("error_code", failure.code.to_string().into());
            put("message", failure.message.into());
            put("retryable", failure.retryable.into());
            envelope.extend(*failure.details);
            envelope.insert("trace_id".to_owned(), trace_id.into());
            None
        }
    };
    Answer {
        envelope,
        error_code,
        media,
        question: None,
        job: None,
    }
}
