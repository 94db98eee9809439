//! What an operation does to the API's data: guessed from its method and words, unless annotated.
//!
//! A read needs signs that agree. Whatever is uncertain is a write whose repeat is neither sent nor
//! replayed, so that a wrong guess costs a call and never a second write or a stale answer.

mod evidence;
mod guess;
mod harm;
mod phrase;
mod signs;

use super::findings::Findings;
use super::selection::Choice;
use crate::annotations::{Danger, Rules};
use crate::contract::Access;
use crate::spec::model::{Operation, Schemas};

pub use guess::{Conclusion, Guess};

/// What a tool does, and what follows for repeating it.
#[derive(Debug, Clone, Copy)]
pub(super) struct Conduct {
    pub(super) access: Access,
    /// The annotation that decides the access, if one does.
    pub(super) rule: Option<&'static str>,
    pub(super) human_only: bool,
    pub(super) adds_only: bool,
    pub(super) kind: Kind,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(super) enum Kind {
    /// Its method or an annotation vouches for that.
    Read,
    PresumedRead,
    /// A PUT or a DELETE.
    Idempotent,
    Write,
    UncertainWrite,
}

pub(super) fn guess(operation: &Operation, rules: &Rules, schemas: &Schemas) -> Guess {
    let mut guess = evidence::weigh(operation, rules.name.as_ref().map(|it| it.value.as_str()));
    if guess.danger.is_none() && guess.conclusion == Conclusion::Changes {
        guess.danger = harm::in_body(operation, schemas);
    }
    guess
}

pub(super) fn judge(operation: &Operation, guess: &Guess, rules: &Rules) -> Conduct {
    let read_only = rules.read_only.as_ref().map(|it| it.value);
    let danger = rules.danger.as_ref().map(|it| it.value);
    let is_confirmed = matches!(danger, Some(Danger::Yes | Danger::Human));
    let kind = match (read_only, guess.conclusion, operation.method.as_str()) {
        (Some(true), ..) => Kind::Read,
        (_, _, "PUT" | "DELETE") => Kind::Idempotent,
        (Some(false), ..) | (_, Conclusion::Changes, _) => Kind::Write,
        (_, Conclusion::Reads, method) if evidence::is_safe(method) => Kind::Read,
        (_, Conclusion::Reads, _) if !is_confirmed => Kind::PresumedRead,
        _ => Kind::UncertainWrite,
    };
    let reads = matches!(kind, Kind::Read | Kind::PresumedRead);
    let (access, rule) = match (danger, read_only) {
        (Some(Danger::Yes), _) => (Access::Danger, Some("danger: true")),
        (Some(Danger::Human), _) => (Access::Danger, Some("danger: human")),
        _ if reads => (Access::Read, read_only.and(Some("read_only: true"))),
        (None, _) if guess.danger.is_some() => (Access::Danger, None),
        _ if guess.danger.is_some() => (Access::Write, Some("danger: false")),
        _ => (Access::Write, read_only.and(Some("read_only: false"))),
    };
    Conduct {
        access,
        rule,
        human_only: danger == Some(Danger::Human),
        adds_only: access == Access::Write && guess.adds_only,
        kind,
    }
}

/// Whether an operation's method or words rule out that it only reads.
pub(super) fn seems_to_change(operation: &Operation) -> bool {
    let guess = evidence::weigh(operation, None);
    let by_method = operation.method != "POST";
    guess.conclusion != Conclusion::Reads
        && (by_method || guess.has_verb_of_change || guess.danger.is_some())
}

/// Letting either key win would drop a guard or a wish in silence.
pub(super) fn check(choice: &Choice<'_>, rules: &Rules, findings: &mut Findings) {
    let is_dangerous = rules
        .danger
        .as_ref()
        .is_some_and(|it| it.value != Danger::No);
    if let Some(read_only) = &rules.read_only
        && read_only.value
        && is_dangerous
    {
        let cause = format!("`{}` has both `read_only` and `danger`", choice.route());
        let help = "Remove one, or add `danger: false` here.";
        findings.report(read_only.mistake(cause).help(help));
    }
}
