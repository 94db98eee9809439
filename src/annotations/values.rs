//! The scalars of the annotations, each in the spellings that people use.

use std::time::Duration;

use serde_json::Value;

use super::node::{Node, Read, mapping, whole_number, written_as};
use crate::contract::{Listing, Rate, Source};
use crate::http::is_token;
use crate::text::truth;

/// Far beyond any real use, and far from overflowing a clock.
const MAX_TIME: Duration = Duration::from_secs(366 * 24 * 60 * 60);

/// A length of time, in milliseconds.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct Time(pub u64);

impl Time {
    fn parse(text: &str) -> Option<Self> {
        let time = humantime::parse_duration(text).ok()?;
        let milliseconds = u64::try_from(time.as_millis()).ok()?;
        (milliseconds > 0 && time <= MAX_TIME).then_some(Self(milliseconds))
    }
}

impl Read for Time {
    fn read(node: &Node<'_>) -> Option<Self> {
        let wanted = "a time with its unit, from 1ms to a year, such as `500ms`, `10s` or `2min`";
        // In lower case, `5M` is not five months.
        node.parse(wanted, |text| Self::parse(&text.to_lowercase()))
    }
}

written_as!(Time, |_| {
    "type": "string",
    "pattern": "^[0-9].*[A-Za-z]$",
    "examples": ["500ms", "10s", "2min", "1h"],
});

/// A rate, or `none`.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct Limit(pub Option<Rate>);

impl Limit {
    fn parse(text: &str) -> Option<Self> {
        if text == "none" {
            return Some(Self(None));
        }
        let (amount, period) = text.split_once('/').or_else(|| text.split_once(" per "))?;
        let period = period.trim();
        let period = Time::parse(period).or_else(|| Time::parse(&format!("1{period}")))?;
        Some(Self(Some(Rate {
            amount: whole_number(amount.trim()).filter(|amount| *amount > 0)?,
            period_ms: period.0,
        })))
    }
}

impl Read for Limit {
    fn read(node: &Node<'_>) -> Option<Self> {
        let wanted = "a rate above zero, such as `5/min`, `100/hour` or `3/10s`, or `none`";
        node.parse(wanted, |text| Self::parse(&text.to_lowercase()))
    }
}

written_as!(Limit, |_| {
    "type": "string",
    "pattern": "^(none|[0-9_]+ *(/| per ).+)$",
    "examples": ["5/min", "100/hour", "1000/day", "none"],
});

/// A whole number from `MIN` to `MAX`.
#[derive(Debug, Clone, Copy, PartialEq, Eq, schemars::JsonSchema)]
#[schemars(inline)]
pub struct Count<const MIN: u32, const MAX: u32>(#[schemars(range(min = MIN, max = MAX))] pub u32);

impl<const MIN: u32, const MAX: u32> Read for Count<MIN, MAX> {
    fn read(node: &Node<'_>) -> Option<Self> {
        node.parse(&format!("a whole number from {MIN} to {MAX}"), |text| {
            let count = u32::try_from(whole_number(text)?).ok()?;
            (MIN..=MAX).contains(&count).then_some(Self(count))
        })
    }
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Danger {
    No,
    Yes,
    /// Only a person can confirm it.
    Human,
}

impl Read for Danger {
    fn read(node: &Node<'_>) -> Option<Self> {
        node.parse("`true`, `false` or `human`", |text| match truth(text) {
            Some(true) => Some(Self::Yes),
            Some(false) => Some(Self::No),
            None => text.eq_ignore_ascii_case("human").then_some(Self::Human),
        })
    }
}

written_as!(Danger, |_| {"enum": [true, false, "human"]});

impl Read for Listing {
    fn read(node: &Node<'_>) -> Option<Self> {
        node.parse("`auto`, `all` or `search`", |text| {
            serde_json::from_value(text.to_lowercase().into()).ok()
        })
    }
}

/// The name of an environment variable.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct VariableName(pub String);

impl VariableName {
    fn parse(text: &str) -> Option<Self> {
        let valid = text.starts_with(|c: char| c.is_ascii_alphabetic() || c == '_')
            && text.chars().all(|c| c.is_ascii_alphanumeric() || c == '_');
        valid.then(|| Self(text.to_owned()))
    }
}

impl Read for VariableName {
    fn read(node: &Node<'_>) -> Option<Self> {
        let text = String::read(node)?;
        // The text is not repeated, since it may be the secret itself.
        Self::parse(text.strip_prefix("env:").unwrap_or(&text).trim()).or_else(|| {
            node.refuse(
                "this is not the name of an environment variable",
                "Write a name such as `TICKET_TOKEN`, without `$`. \
                 The secret stays out of this file.",
            )
        })
    }
}

written_as!(VariableName, |_| {"type": "string", "pattern": "^(env:)?[A-Za-z_][A-Za-z0-9_]*$"});

/// The name of an HTTP header.
#[derive(Debug, Clone, PartialEq, Eq, schemars::JsonSchema)]
#[schemars(inline)]
pub struct HeaderName(pub String);

impl Read for HeaderName {
    fn read(node: &Node<'_>) -> Option<Self> {
        node.parse("the name of a header, such as `X-Request-Key`", |text| {
            is_token(text).then(|| Self(text.to_owned()))
        })
    }
}

/// `env:NAME` or `claim:NAME`.
#[derive(Debug, Clone, PartialEq)]
pub struct Origin(pub Source);

impl Origin {
    fn parse(text: &str) -> Option<Self> {
        let (kind, name) = text.split_once(':')?;
        let source = match (kind.trim().to_ascii_lowercase().as_str(), name.trim()) {
            ("env", name) => Source::Env(VariableName::parse(name)?.0),
            ("claim", name) if !name.is_empty() => Source::Claim(name.to_owned()),
            _ => return None,
        };
        Some(Self(source))
    }
}

impl Read for Origin {
    fn read(node: &Node<'_>) -> Option<Self> {
        node.parse("`env:VARIABLE` or `claim:NAME`", Self::parse)
    }
}

written_as!(Origin, |_| {
    "type": "string",
    "pattern": "^(env|claim):.+$",
    "examples": ["env:HELPDESK_USER", "claim:sub"],
});

/// The one source that the keys `from` and `value` name, if any.
pub(super) fn source(
    node: &Node<'_>,
    from: Option<Origin>,
    value: Option<Value>,
) -> Option<Option<Source>> {
    match (from, value) {
        (Some(_), Some(_)) => node.refuse("`from` and `value` exclude each other", "Keep one."),
        (from, value) => Some(from.map(|from| from.0).or(value.map(Source::Value))),
    }
}

mapping! {
    struct HeaderKeys {
        /// Takes the value from a variable, or from a claim of the caller's token.
        pub from: Option<Origin>,
        /// The fixed value.
        pub value: Option<String>,
    }
}

/// What a header is sent with. A fixed value is always a string.
#[derive(Debug, Clone, PartialEq)]
pub struct HeaderValue(pub Source);

impl Read for HeaderValue {
    fn read(node: &Node<'_>) -> Option<Self> {
        let source = if node.value.is_object() {
            let keys = HeaderKeys::read(node)?;
            source(node, keys.from, keys.value.map(Value::String))?
        } else {
            let text = String::read(node)?;
            Some(Origin::parse(&text).map_or(Source::Value(text.into()), |origin| origin.0))
        };
        match source {
            Some(Source::Value(Value::String(text))) if text.contains(char::is_control) => {
                node.expected("the header's value on one line")
            }
            Some(source) => Some(Self(source)),
            None => node.refuse("this header has no value", "Add `value` or `from`."),
        }
    }
}

written_as!(HeaderValue, |generator| {
    "anyOf": [{"type": ["string", "number", "boolean"]}, generator.subschema_for::<HeaderKeys>()],
});

mapping! {
    struct IdempotencyKeys {
        /// The header in which the API honours a key.
        pub header: Option<HeaderName>,
        /// The parameter or body property in which the API honours a key.
        pub param: Option<String>,
    }
}

#[derive(Debug, Clone, PartialEq, Eq)]
pub enum Idempotency {
    /// Calls do not go through the ledger.
    None,
    Header(String),
    Param(String),
}

impl Read for Idempotency {
    fn read(node: &Node<'_>) -> Option<Self> {
        const WANTED: &str = "`{header: NAME}`, `{param: NAME}` or `none`";
        if !node.value.is_object() {
            return node.parse(WANTED, |text| {
                text.eq_ignore_ascii_case("none").then_some(Self::None)
            });
        }
        let keys = IdempotencyKeys::read(node)?;
        match (keys.header, keys.param) {
            (Some(header), None) => Some(Self::Header(header.0)),
            (None, Some(param)) => Some(Self::Param(param)),
            _ => node.refuse(
                "`idempotency` needs one place for the key",
                format!("Write {WANTED}."),
            ),
        }
    }
}

written_as!(Idempotency, |generator| {
    "anyOf": [{"const": "none"}, generator.subschema_for::<IdempotencyKeys>()],
});

/// An OAuth scope.
#[derive(Debug, Clone, PartialEq, Eq, schemars::JsonSchema)]
#[schemars(inline)]
pub struct Scope(pub String);

impl Read for Scope {
    fn read(node: &Node<'_>) -> Option<Self> {
        node.parse("each scope as an item of a list, without spaces", |text| {
            let allowed = |c: char| c.is_ascii_graphic() && !"\"\\,".contains(c);
            text.chars().all(allowed).then(|| Self(text.to_owned()))
        })
    }
}
