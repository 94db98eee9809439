//! The keywords that all hosts accept, and words for what they do not.

use regex_syntax::ast::parse::Parser;
use serde_json::Value;

use super::draft::size;
use super::node::Node;
use crate::spec::model::Schemas;
use crate::spec::schema::times::UNIX_TIME_FORMATS;
use crate::spec::schema::{Kind, Types, allowed_values};
use crate::text;
use crate::vocabulary::sentences;

/// Lengths of descriptions, in characters.
const GIST: usize = 100;
const NESTED_DESCRIPTION: usize = 140;
const ARGUMENT_DESCRIPTION: usize = 300;

/// Lengths in bytes.
const MAX_PATTERN: usize = 100;
const MAX_DEFAULT: usize = 40;
const MAX_VALUES_IN_WORDS: usize = 120;

/// Bounds from here on are the limits of machine integers, and tell a model nothing.
const HUGE_BOUND: f64 = i32::MAX as f64;
const HUGE_COUNT: u64 = 5000;

const FORMATS: &[&str] = &[
    "date",
    "date-time",
    "duration",
    "email",
    "hostname",
    "ipv4",
    "ipv6",
    "time",
    "uuid",
];

/// A sentence that opens like this points to a link, which plain text no longer has.
const POINTERS: &[&str] = &[
    "For more information",
    "For more details",
    "Learn more",
    "Read more",
];

/// The allowed values, if they are text. Some hosts refuse any other `enum`, and empty text.
pub(super) fn text_values(node: &Node<'_>, schemas: &Schemas) -> Option<Value> {
    if node.types.kind() != Kind::String {
        return None;
    }
    let values = allowed_values(&node.view, schemas)?
        .into_iter()
        .filter(|value| value.is_string() && *value != "");
    let values: Vec<_> = values.cloned().collect();
    let null = node.types.has(Types::NULL).then_some(Value::Null);
    (!values.is_empty()).then(|| values.into_iter().chain(null).collect())
}

pub(super) fn gist(node: &Node<'_>, schemas: &Schemas) -> Option<String> {
    let prose = prose(node, GIST);
    Some(with_notes(sentences::first(&prose), node, schemas)).filter(|gist| !gist.is_empty())
}

pub(super) fn description(node: &Node<'_>, schemas: &Schemas) -> String {
    let max = if node.depth == 0 {
        ARGUMENT_DESCRIPTION
    } else {
        NESTED_DESCRIPTION
    };
    with_notes(&prose(node, max), node, schemas)
}

fn prose(node: &Node<'_>, max: usize) -> String {
    let line = || text::uncut(node.description, ARGUMENT_DESCRIPTION);
    let plain = text::cut(node.plain.get_or_init(line), max);
    let is_pointer = |sentence: &str| POINTERS.iter().any(|start| sentence.starts_with(start));
    if !POINTERS.iter().any(|pointer| plain.contains(pointer)) {
        return plain;
    }
    let kept: Vec<_> = sentences::split(&plain)
        .filter(|s| !is_pointer(s))
        .collect();
    kept.join(" ")
}

/// Adds in words what no portable keyword says.
fn with_notes(prose: &str, node: &Node<'_>, schemas: &Schemas) -> String {
    let says = |word| prose.to_lowercase().contains(word);
    let mut notes = Vec::new();
    if node.view.says("deprecated") && !says("deprecated") {
        notes.push("Deprecated.".to_owned());
    }
    if node.view.has_format(&["byte", "bytes", "base64"]) && !says("base64") {
        notes.push("In base64.".to_owned());
    }
    if node.view.has_format(UNIX_TIME_FORMATS) && !says("epoch") && !says("unix") {
        notes.push("Unix time.".to_owned());
    }
    let values = allowed_values(&node.view, schemas).unwrap_or_default();
    if values.iter().any(|it| *it == "") {
        notes.push("May be empty.".to_owned());
    }
    if matches!(node.types.kind(), Kind::Integer | Kind::Number)
        && !values.is_empty()
        && size(&values) <= MAX_VALUES_IN_WORDS
    {
        let values: Vec<_> = values.iter().map(ToString::to_string).collect();
        notes.push(format!("One of {}.", values.join(", ")));
    }
    let stop = match prose.ends_with(char::is_alphanumeric) && !notes.is_empty() {
        true => ". ",
        false => " ",
    };
    format!("{prose}{stop}{}", notes.join(" "))
        .trim()
        .to_owned()
}

/// The bounds and the like that are worth their bytes.
pub(super) fn constraints<'a>(node: &Node<'a>) -> Vec<(&'a str, &'a Value)> {
    let keywords = node
        .view
        .parts
        .iter()
        .filter_map(|part| part.as_object())
        .flatten();
    let is_enum = node.view.first("enum").is_some();
    let mut found: Vec<(&str, &Value)> = Vec::new();
    for (keyword, nearest) in keywords {
        let value = node.view.effective(keyword).unwrap_or(nearest);
        if (!is_enum || keyword == "default")
            && is_telling(keyword, value)
            && node.types.meets(Types::constrained_by(keyword))
            && found.iter().all(|(nearer, _)| nearer != keyword)
        {
            found.push((keyword, value));
        }
    }
    found
}

fn is_telling(keyword: &str, value: &Value) -> bool {
    match keyword {
        "minimum" | "maximum" | "exclusiveMinimum" | "exclusiveMaximum" => {
            value.as_f64().is_some_and(|bound| bound.abs() < HUGE_BOUND)
        }
        "minLength" => value.as_u64().is_some_and(|count| count > 1),
        "minItems" => value.as_u64().is_some_and(|count| count > 0),
        "maxLength" | "maxItems" => value.as_u64().is_some_and(|count| count < HUGE_COUNT),
        "format" => value
            .as_str()
            .is_some_and(|format| FORMATS.contains(&format)),
        "pattern" => value.as_str().is_some_and(is_portable_pattern),
        "default" => value != "" && size(value) <= MAX_DEFAULT,
        _ => false,
    }
}

/// Whether a pattern means the same to the engines of JavaScript, Python, Go and Rust.
fn is_portable_pattern(pattern: &str) -> bool {
    let mut groups = pattern.split("(?").skip(1);
    let mut escaped = pattern
        .split('\\')
        .skip(1)
        .filter_map(|rest| rest.chars().next());
    pattern.len() <= MAX_PATTERN
        && !matches!(pattern.trim_matches(['^', '$']), ".*" | ".+" | "[\\s\\S]*")
        && !["[:", "&&", "--", "*+", "++"]
            .iter()
            .any(|odd| pattern.contains(odd))
        && groups.all(|group| group.starts_with(':'))
        && escaped.all(|c| r"dDwWsSnrt.*+?()[]{}|^$/-".contains(c))
        && Parser::new().parse(pattern).is_ok()
}
