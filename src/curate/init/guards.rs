//! Writes whose names suggest another access than the one that the plan gives them.

use crate::contract::{Access, Repetition};
use crate::plan::{Tool, words};

/// Acts that reach other people or running systems, and are hard to take back.
const FAR_REACHING: &[&str] = &[
    "approve",
    "ban",
    "broadcast",
    "deactivate",
    "deploy",
    "disable",
    "execute",
    "invite",
    "kick",
    "kill",
    "merge",
    "publish",
    "reboot",
    "restart",
    "rollback",
    "rotate",
    "send",
    "shutdown",
    "stop",
    "suspend",
    "truncate",
    "void",
];

/// Acts that move money, or destroy much at once.
const GRAVE: &[&str] = &[
    "charge",
    "destroy",
    "erase",
    "pay",
    "payment",
    "payout",
    "purge",
    "refund",
    "terminate",
    "transfer",
    "wipe",
];

/// After one of these, a word such as `merge` is a noun.
const PLAIN_VERBS: &[&str] = &["add", "create", "edit", "get", "list", "set", "update"];

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(super) enum Guard {
    Confirm,
    ConfirmByPerson,
    ReadOnly,
}

impl Guard {
    pub(super) fn rule(self) -> &'static str {
        match self {
            Self::Confirm => "danger: true",
            Self::ConfirmByPerson => "danger: human",
            Self::ReadOnly => "read_only: true",
        }
    }
}

pub(super) fn suggest(tool: &Tool) -> Option<Guard> {
    // In `settings.sendAs.create`, only the last part says what is done.
    let action = tool
        .operation_id
        .as_deref()
        .and_then(|id| id.rsplit(['.', '/']).next());
    let name = words::snake(action.unwrap_or(&tool.path));
    let is_grave = |word: &str| GRAVE.contains(&word.strip_suffix('s').unwrap_or(word));
    let mut verbs = name
        .split('_')
        .take_while(|word| !PLAIN_VERBS.contains(word));
    // Without annotations, only a POST whose name says that it reads stays out of the ledger.
    let polls = matches!(
        tool.definition.policy.repetition,
        Repetition::Effectful {
            recorded: false,
            ..
        }
    );
    match tool.access {
        Access::Read => None,
        _ if polls => Some(Guard::ReadOnly),
        Access::Write => verbs
            .any(|word| FAR_REACHING.contains(&word))
            .then_some(Guard::Confirm),
        Access::Danger => name
            .split('_')
            .any(is_grave)
            .then_some(Guard::ConfirmByPerson),
    }
}
