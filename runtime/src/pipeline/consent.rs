//! Getting consent for a dangerous call.

use std::fmt;
use std::sync::Arc;
use std::time::Duration;

use futures_util::future::BoxFuture;

use super::task::Approver;
use super::{Call, Task, Trail, editing};
use crate::audit::Confirmation;
use crate::confirm::{Channel, MAX_PREVIEW_BYTES};
use crate::contract::CONFIRMATION_TOKEN;
use crate::outcome::{ErrorCode, Failure};

const TIME_TO_ANSWER: Duration = Duration::from_secs(5 * 60);
/// What a result needs for the words around a preview.
const QUESTION_FRAME_BYTES: usize = 1200;

/// The one way in which a client can give consent. No argument opens another.
#[derive(Debug, Clone)]
pub(crate) enum Consent {
    /// It cannot ask its user, so the model has to.
    Token,
    /// It asks its user while the call waits.
    Ask(Arc<dyn Person>),
    /// It asks its user between two calls. The second has the question's state and the verdict.
    RoundTrip(Option<(String, Verdict)>),
    /// The call is a step of a tool that was confirmed in this way.
    Inherited(Channel),
}

impl Consent {
    /// What the steps of a call have, given how that call was confirmed.
    pub(super) fn inherited(confirmed_by: Option<Channel>) -> Self {
        confirmed_by.map_or(Self::Token, Self::Inherited)
    }
}

pub(crate) trait Person: fmt::Debug + Send + Sync {
    /// Withdraws the question when `ended` completes.
    fn ask<'a>(&'a self, question: &'a str, ended: BoxFuture<'a, ()>) -> BoxFuture<'a, Verdict>;
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum Verdict {
    Yes,
    No,
    Unanswered,
}

/// A question that is still open when the call ends.
#[derive(Debug)]
pub(crate) struct Question {
    pub text: String,
    /// To be brought back with the answer, by way of `channel`.
    pub token: String,
    pub channel: Channel,
    /// The call came with a token that was of no use.
    is_asked_again: bool,
}

impl Question {
    /// The question as a result.
    pub(super) fn refusal(&self) -> Failure {
        let reason = match self.channel {
            Channel::Person => {
                let message = "The user is being asked to confirm.";
                return Failure::new(ErrorCode::ConfirmationRequired, message);
            }
            Channel::Model if self.is_asked_again => {
                "That token is used, has expired or is for other arguments."
            }
            Channel::Model => "This needs the user's consent.",
        };
        let message = format!(
            "{reason} Nothing was sent. Show the user the preview and ask. Only if they agree, \
             call again with the same arguments and this `{CONFIRMATION_TOKEN}`."
        );
        Failure::new(ErrorCode::ConfirmationRequired, message)
            .with("preview", self.text.as_str())
            .with(CONFIRMATION_TOKEN, self.token.as_str())
    }
}

/// Passes with no question if the task is not dangerous, or if this very task has been agreed to.
pub(super) async fn obtain(
    call: &Call,
    task: &mut Task,
    trail: &mut Trail,
) -> Result<Option<Question>, Failure> {
    let Some(approver) = task.approver(call) else {
        return Ok(None);
    };
    Box::pin(async {
        let question = obtain_from(approver, call, task, trail).await?;
        match &question {
            Some(question) => editing::note_question(call, task, question).await?,
            None => editing::after_consent(call, task).await?,
        }
        Ok(question)
    })
    .await
}

async fn obtain_from(
    approver: Approver,
    call: &Call,
    task: &Task,
    trail: &mut Trail,
) -> Result<Option<Question>, Failure> {
    let (confirmations, subject) = (&call.engine.confirmations, task.subject_of_consent(call));
    let (channel, answer) = match &call.origin.consent {
        Consent::Token | Consent::Inherited(Channel::Model) if approver == Approver::Person => {
            return Err(Failure::new(
                ErrorCode::ConfirmationUnavailable,
                "Only a person can confirm this, and this client cannot ask one. Nothing was \
                 sent. Tell the user to use a client that supports elicitation.",
            ));
        }
        // Hooks run again when an item's turn comes, and may then decide otherwise.
        Consent::Inherited(_)
            if call
                .confirmed_request
                .as_ref()
                .is_some_and(|it| *it != subject) =>
        {
            return Err(Failure::new(
                ErrorCode::Conflict,
                "This is no longer the request that the user agreed to. Nothing was sent.",
            ));
        }
        Consent::Inherited(channel) => return conclude(*channel, Verdict::Yes, trail),
        Consent::Ask(person) => {
            let verdict = ask(call, &**person, &preview(call, task).await?).await;
            return conclude(Channel::Person, verdict, trail);
        }
        Consent::Token => {
            let token = task.controls.confirmation_token.as_ref();
            (Channel::Model, token.map(|token| (token, Verdict::Yes)))
        }
        Consent::RoundTrip(answer) => {
            let answer = answer.as_ref().map(|(token, verdict)| (token, *verdict));
            (Channel::Person, answer)
        }
    };
    if let Some((token, verdict)) = answer {
        // A no uses the token up as well, so that it cannot be turned into a yes.
        let is_valid = confirmations.redeem(token, &subject, channel);
        if is_valid.await? || verdict != Verdict::Yes {
            return conclude(channel, verdict, trail);
        }
    }
    trail.confirmation = Some(Confirmation::Asked);
    Ok(Some(Question {
        text: preview(call, task).await?,
        token: confirmations.issue(&subject, channel).await?,
        channel,
        is_asked_again: answer.is_some(),
    }))
}

/// The call's own secrets are the model's choice, so they are not scrubbed here. It could blank
/// out a field of the preview by sending that field's text as a password too.
async fn preview(call: &Call, task: &Task) -> Result<String, Failure> {
    let room = match call.origin.consent {
        Consent::Ask(_) | Consent::RoundTrip(_) => MAX_PREVIEW_BYTES,
        Consent::Token | Consent::Inherited(_) => {
            let max_bytes = call.engine.shaper.max_bytes(&call.tool.definition);
            MAX_PREVIEW_BYTES.min(max_bytes.saturating_sub(QUESTION_FRAME_BYTES))
        }
    };
    let preview = task.preview(call, room).await?;
    Ok(call.engine.secrets.scrub(&preview).into_owned())
}

async fn ask(call: &Call, person: &dyn Person, question: &str) -> Verdict {
    let ended = async {
        tokio::select! {
            () = tokio::time::sleep(TIME_TO_ANSWER) => {}
            () = call.origin.cancel.cancelled() => {}
            () = call.engine.closing.cancelled() => {}
        }
    };
    person.ask(question, Box::pin(ended)).await
}

fn conclude(
    channel: Channel,
    verdict: Verdict,
    trail: &mut Trail,
) -> Result<Option<Question>, Failure> {
    match verdict {
        Verdict::Yes => {
            trail.confirmation = Some(Confirmation::Accepted);
            trail.confirmed_by = Some(channel);
            Ok(None)
        }
        Verdict::No => {
            trail.confirmation = Some(Confirmation::Declined);
            Err(Failure::new(
                ErrorCode::ConfirmationDeclined,
                "The user did not agree, so nothing was sent. Try again only if the user asks.",
            ))
        }
        Verdict::Unanswered => {
            trail.confirmation = Some(Confirmation::Asked);
            Err(Failure::new(
                ErrorCode::ConfirmationUnavailable,
                "The user was asked to confirm, and said neither yes nor no. Nothing was sent. \
                 Ask them whether to try again.",
            ))
        }
    }
}
