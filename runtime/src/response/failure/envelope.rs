//! Tells an envelope that says that the call failed from a record about something that failed.

use http::StatusCode;
use serde_json::Value;

use super::{FalseSuccess, is_write};
use crate::contract::{Definition, FailureRule};
use crate::response::view::{Content, Member, View};
use crate::vocabulary::outcomes::{self, Role};
use crate::vocabulary::template::unquoted;
use crate::vocabulary::{field_path, ids, words};

/// An object with more members is data.
const MAX_MEMBERS: usize = 24;
/// A longer list is data.
const MAX_BATCH_BYTES: usize = 64 << 10;
/// How far below the envelope an id, or anything else, is looked for.
const MAX_LEVELS: usize = 3;

pub(super) fn judge(root: &View<'_>, definition: &Definition) -> Option<FalseSuccess> {
    match &definition.shape.failure {
        FailureRule::Field { path, unless } => by_rule(root, path, unless),
        _ if root.is_list() => in_rpc_batch(root),
        _ => {
            let fields = root.fields();
            match fields.as_slice() {
                [(name, inner)] if words::same(name, "response") => {
                    guess(&Envelope::of(inner.fields())?, definition).map(doubted)
                }
                _ => guess(&Envelope::of(fields)?, definition),
            }
        }
    }
}

/// Other calls of the batch may have gone through.
fn in_rpc_batch(root: &View<'_>) -> Option<FalseSuccess> {
    let Content::List(list) = (root.weight() <= MAX_BATCH_BYTES).then(|| root.open())? else {
        return None;
    };
    let is_answer = |item: &View<'_>| item.fields().iter().any(|(name, _)| name == "jsonrpc");
    let mut answers = list.items_from(0).take_while(is_answer);
    answers
        .any(|answer| has_error(&answer))
        .then_some(FalseSuccess::Envelope {
            is_certain: false,
            code: None,
        })
}

fn doubted(mut found: FalseSuccess) -> FalseSuccess {
    if let FalseSuccess::Envelope { is_certain, .. } = &mut found {
        *is_certain = false;
    }
    found
}

/// Whether a text is an XML document whose root is an error.
pub(super) fn is_xml_error(text: &str) -> bool {
    let mut tags = text
        .trim_start()
        .strip_prefix('<')
        .unwrap_or_default()
        .split('<');
    let root = tags.find(|tag| !tag.starts_with(['?', '!']));
    let name = root.and_then(|tag| {
        tag.split([' ', '\n', '>'])
            .next()
            .filter(|_| !tag.contains("/>"))
    });
    name.is_some_and(|name| words::is_any(name, &["error", "error response"]))
}

/// Whether an object has an `error` or a false `ok`. Its `errors` may be those of single rows.
pub(super) fn has_error(root: &View<'_>) -> bool {
    root.fields()
        .iter()
        .any(|(name, value)| match outcomes::role(name) {
            Some(Role::Flag) => value.peek() == "false",
            Some(Role::Error) => !value.is_list() && says_something(value),
            _ => false,
        })
}

fn by_rule(root: &View<'_>, path: &[String], unless: &[Value]) -> Option<FalseSuccess> {
    let (first, rest) = path.split_first()?;
    let (_, member) = root.fields().into_iter().find(|(name, _)| name == first)?;
    let member = member.to_value();
    let value = field_path::get(&member, rest).filter(|it| !it.is_null())?;
    // APIs are not consistent about quoting a code.
    let is_good = match unless {
        [] => is_blank(&value.to_string()),
        _ => unless.iter().any(|good| unquoted(good) == unquoted(value)),
    };
    (!is_good).then(|| FalseSuccess::Envelope {
        is_certain: true,
        // Only a 4xx says that the fault is not the API's own.
        code: unquoted(value)
            .parse()
            .ok()
            .filter(StatusCode::is_client_error),
    })
}

fn guess(envelope: &Envelope<'_>, definition: &Definition) -> Option<FalseSuccess> {
    let has = |role, test: &dyn Fn(&View<'_>) -> bool| envelope.with(role).any(test);
    let says = |role, test: fn(&str) -> bool| has(role, &|it| test(word(it)));
    let is_denied = says(Role::Flag, |word| word == "false");
    let code = envelope.failure_code();
    let is_error = says(Role::Status, outcomes::is_error_status)
        || (says(Role::Status, outcomes::is_failed_status) && is_write(definition));
    let has_errors = has(Role::Error, &says_something) && !lists_errors(definition);
    let has_message = has(Role::Message, &says_something);
    // These are also a count, and the state of a switch.
    let seems_denied =
        says(Role::Flag, |word| word == "0") || says(Role::Status, |word| word == "false");
    let has_bad_code = (code.is_some() || seems_denied) && has_message;
    let has_failed = if is_denied {
        // With an id it is a record, unless it answers a POST, or tells a write what went wrong.
        let is_about_the_call = definition.request.method == "POST" || has_errors || has_message;
        !envelope.has_id() || (is_write(definition) && is_about_the_call)
    } else if is_error {
        !envelope.has_id() && !envelope.has_name()
    } else {
        (has_errors || has_bad_code) && !envelope.claims_success() && !envelope.has_data()
    };
    has_failed.then(|| FalseSuccess::Envelope {
        is_certain: is_denied && !envelope.shows_effect(),
        code: (code.and_then(|code| StatusCode::from_u16(code.try_into().ok()?).ok())).filter(
            |code| code.is_client_error() || (code.is_server_error() && !is_write(definition)),
        ),
    })
}

/// At `/errors`, errors are the data.
fn lists_errors(definition: &Definition) -> bool {
    (definition.request.path.split('/')).any(outcomes::lists_errors)
}

struct Envelope<'a> {
    /// Those without a role are data.
    members: Vec<(Member<'a>, Option<Role>)>,
}

impl<'a> Envelope<'a> {
    fn of(mut fields: Vec<Member<'a>>) -> Option<Self> {
        if fields.len() > MAX_MEMBERS {
            return None;
        }
        // The `id` of JSON-RPC is that of the call.
        if fields
            .iter()
            .any(|(name, it)| name == "jsonrpc" || (name == "result" && it.peek() == "null"))
        {
            fields.retain(|(name, _)| name != "id");
        }
        let mut members = Vec::new();
        for (name, value) in fields {
            let role = match outcomes::role(&name) {
                None if words::same(&name, "result") && outcomes::is_error_status(word(&value)) => {
                    Some(Role::Status)
                }
                role => role,
            };
            // As in `"meta": {"code": 400, "message": "…"}`.
            if role == Some(Role::Status) || words::same(&name, "meta") {
                let inner = value.fields().into_iter().take(MAX_MEMBERS);
                members.extend(inner.filter_map(|member| {
                    let role = outcomes::role(&member.0);
                    matches!(role, Some(Role::Code | Role::Message | Role::Error))
                        .then_some((member, role))
                }));
            }
            members.push(((name, value), role));
        }
        Some(Self { members })
    }

    fn with(&self, role: Role) -> impl Iterator<Item = &View<'a>> {
        let members = self.members.iter().filter(move |(_, it)| *it == Some(role));
        members.map(|((_, value), _)| value)
    }

    fn failure_code(&self) -> Option<i64> {
        let number = |value| word(value).parse::<i64>().ok();
        // A small `status` is as often 1 for "yes".
        let statuses = self
            .with(Role::Status)
            .filter_map(number)
            .filter(|it| !(0..400).contains(it));
        let mut codes = self.with(Role::Code).filter_map(number).chain(statuses);
        codes.find(|code| *code != 0 && !(200..300).contains(code))
    }

    fn claims_success(&self) -> bool {
        let mut texts = [Role::Flag, Role::Status, Role::Message]
            .into_iter()
            .flat_map(|it| self.with(it));
        texts.any(|text| outcomes::is_success(word(text)))
    }

    fn has_id(&self) -> bool {
        let is_id = |member| holds(member, ids::is_record_id, 0);
        let has_fields = (self.members.iter()).any(|(it, role)| role.is_none() && !is_id(it));
        (self.members.iter()).any(|(it, _)| is_id(it) && (has_fields || !ids::may_be_echo(&it.0)))
    }

    /// Whether it names or counts anything that the call may have made.
    fn shows_effect(&self) -> bool {
        self.members.iter().any(|(member, role)| {
            holds(member, ids::is_record_id, MAX_LEVELS)
                || (role.is_none() && holds(member, outcomes::tells_of_effect, MAX_LEVELS))
        })
    }

    /// JavaScript's errors have a `name` too.
    fn has_name(&self) -> bool {
        let mut members = self.members.iter();
        members.any(|((name, it), _)| words::same(name, "name") && !word(it).ends_with("Error"))
    }

    /// A `status` of `failed` is that of a job or a payment.
    fn has_data(&self) -> bool {
        self.members.iter().any(|((_, value), role)| match role {
            None => !is_empty(value, MAX_LEVELS),
            Some(Role::Status) => outcomes::is_failed_status(word(value)),
            Some(_) => false,
        })
    }
}

/// The text of a plain value, without its quotes.
fn word<'a>(value: &View<'a>) -> &'a str {
    value.peek().trim_matches('"')
}

fn says_something(value: &View<'_>) -> bool {
    !is_empty(value, MAX_LEVELS)
        && (value.peek() == "true" || !outcomes::is_success(word(value)))
        && !value.fields().iter().any(is_zero_code)
}

/// As in `"error": {"code": 0, "message": "none"}`.
fn is_zero_code((name, value): &Member<'_>) -> bool {
    outcomes::role(name) == Some(Role::Code) && word(value) == "0"
}

fn is_blank(json: &str) -> bool {
    matches!(
        json,
        "null" | "false" | "0" | r#""0""# | r#""""# | "[]" | "{}"
    )
}

/// GraphQL says that it has nothing by a null for each field.
fn is_empty(value: &View<'_>, levels: usize) -> bool {
    match value.is_nested().then(|| value.open()) {
        Some(Content::List(list)) => list.len() == 0,
        Some(Content::Object(members)) => {
            levels > 0 && members.iter().all(|(_, it)| is_empty(it, levels - 1))
        }
        _ => is_blank(value.peek()),
    }
}

fn holds((name, value): &Member<'_>, is_wanted: fn(&str) -> bool, levels: usize) -> bool {
    if !value.is_nested() {
        return is_wanted(name) && !is_blank(value.peek());
    }
    levels > 0
        && match value.open() {
            Content::List(list) => list
                .items_from(0)
                .any(|item| holds(&(name.clone(), item), is_wanted, levels - 1)),
            Content::Object(members) => members.iter().any(|it| holds(it, is_wanted, levels - 1)),
            Content::Scalar(_) | Content::Text(_) => false,
        }
}
