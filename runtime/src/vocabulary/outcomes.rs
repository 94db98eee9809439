//! The words in which a reply says how a call went.

use super::ids;
use super::words::{self, is_any};

/// What a member of a reply's envelope is for.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Role {
    /// True or false.
    Flag,
    Status,
    Code,
    Message,
    Error,
    /// Something else about the call, such as its time.
    Metadata,
}

#[rustfmt::skip]
const ROLES: &[(Role, &[&str])] = &[
    (Role::Flag, &["ok", "success", "issuccess", "succeeded"]),
    (Role::Status, &["status", "stat"]),
    (Role::Code, &[
        "code", "errcode", "errno", "errorcode", "responsecode", "resultcode", "ret", "retcode",
        "returncode", "statuscode",
    ]),
    (Role::Message, &["message", "msg", "errmsg", "errormsg", "retmsg", "statusmessage", "statusmsg", "resultmsg"]),
    (Role::Error, &["error", "errors", "errormessage", "errormessages", "haserror", "haserrors", "iserror"]),
    (Role::Metadata, &[
        "codename", "description", "detail", "details", "docurl", "documentationurl", "extensions",
        "hint", "jsonrpc", "meta", "moreinfo", "path", "reason", "rid", "servertime", "time",
        "timestamp", "ttl", "type", "version", "warnings",
    ]),
];

/// Words of the members that name or count what a call has made.
#[rustfmt::skip]
const EFFECTS: &[&str] = &[
    "arn", "href", "key", "number", "ref", "reference", "sha", "uri", "url", "accepted", "created",
    "imported", "inserted", "processed", "sent", "succeeded", "updated", "written",
];

/// Last words of the members of an error that give its cause, or hold more of them.
#[rustfmt::skip]
const CAUSES: &[&str] = &[
    "error", "errors", "innererror", "message", "messages", "msg", "errmsg", "detail", "details",
    "reason", "hint", "fault", "faultstring", "cause", "causes", "issues", "violations",
    "invalidparams", "modelstate", "errordescription", "errorsummary",
];

/// Members of an error that name the field at fault.
#[rustfmt::skip]
const FIELDS: &[&str] = &[
    "field", "fieldname", "param", "parameter", "property", "propertypath", "pointer", "loc",
    "instancepath",
];

/// How a long job is getting on.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum JobState {
    Unfinished,
    Done,
    Failed,
    Cancelled,
}

#[rustfmt::skip]
const JOB_STATES: &[(JobState, &[&str])] = &[
    (JobState::Unfinished, &[
        "accepted", "cancelling", "in progress", "in queue", "not started", "pending", "processing",
        "queued", "running", "scheduled", "started", "submitted", "waiting", "working",
    ]),
    (JobState::Done, &[
        "complete", "completed", "done", "finished", "ok", "ready", "succeeded", "success",
        "successful",
    ]),
    (JobState::Failed, &["aborted", "errored"]),
    (JobState::Cancelled, &["canceled", "cancelled"]),
];

pub fn job_state(text: &str) -> Option<JobState> {
    let known = JOB_STATES.iter().find(|(_, states)| is_any(text, states));
    let has_failed = || is_error_status(text) || is_failed_status(text);
    (known.map(|(state, _)| *state)).or_else(|| has_failed().then_some(JobState::Failed))
}

/// `None` for a member that holds data.
pub fn role(name: &str) -> Option<Role> {
    let known = ROLES.iter().find(|(_, names)| is_any(name, names));
    let is_about_the_call = || ids::is_call_id(name) || words::starts_with(name, "error");
    known
        .map(|(role, _)| *role)
        .or_else(|| is_about_the_call().then_some(Role::Metadata))
}

/// Whether a member may name or count something that the call has made.
pub fn tells_of_effect(name: &str) -> bool {
    EFFECTS.iter().any(|word| words::contains(name, word))
}

/// Whether a status or a message says that all went well.
pub fn is_success(text: &str) -> bool {
    let whole = [
        "ok",
        "true",
        "none",
        "noerror",
        "success",
        "successful",
        "succeeded",
        "done",
    ];
    let text = text.trim_end_matches(['.', '!', '。', '！']);
    is_any(text, &whole)
        || words::ends_with(text, "successfully") && !words::contains(text, "not")
        || (text.ends_with("成功") && !text.contains(['不', '未']))
}

/// Whether a status says that the call went wrong.
pub fn is_error_status(text: &str) -> bool {
    is_any(text, &["error", "err", "fail"])
}

/// Whether a status says that something failed, which need not be the call.
pub fn is_failed_status(text: &str) -> bool {
    is_any(text, &["failed", "failure"])
}

/// Whether a member of an error gives its cause, or holds more of them.
pub fn is_cause(name: &str) -> bool {
    words::ends_in_any(name, CAUSES)
}

/// Whether a name or a segment of a path stands for several errors.
pub fn lists_errors(name: &str) -> bool {
    words::ends_with(name, "errors") || words::same(name, "modelstate")
}

/// Whether a member of an error names the field at fault.
pub fn names_field(name: &str) -> bool {
    is_any(name, FIELDS)
}
