//! What is wrong with a value, in words that let a model correct it.
//!
//! No message repeats a value: the model knows what it sent, and the value may be a secret.

use std::fmt;

use jsonschema::error::ValidationErrorKind as Kind;
use jsonschema::{JsonType, ValidationError};
use serde_json::Value;

use super::convert::{Conversion, conversion, types};
use super::{formats, schema};
use crate::outcome::Failure;
use crate::vocabulary::field_path::{Step, child_pointer, from_pointer};
use crate::vocabulary::suggest::nearest;
use crate::wording::shortened;

const MAX_VIOLATIONS_SHOWN: usize = 20;
/// More than are shown, since some turn out to be repeats or to belong to another branch.
pub(super) const MAX_VIOLATIONS_COLLECTED: usize = 100;
const MAX_CHOICES: usize = 30;
pub(super) const MAX_QUOTE_LEN: usize = 120;

#[derive(Debug)]
pub(super) struct Violation {
    /// The JSON pointer of the value.
    pub pointer: String,
    pub problem: Problem,
    pub conversion: Option<Conversion>,
}

#[derive(Debug)]
pub(super) enum Problem {
    /// It must be one of these types or values.
    Mismatch {
        choices: Vec<String>,
        /// One value is allowed, as in the property that tells the branches of a union apart.
        is_tag: bool,
        /// Some string, number or boolean would fit.
        takes_scalar: bool,
    },
    /// It fits none of these parts of the schema.
    Union(Vec<usize>),
    /// The rest of a sentence that opens with the value's path.
    Other(String),
}

impl Violation {
    pub(super) fn new(pointer: &str, message: String) -> Self {
        Self {
            pointer: pointer.to_owned(),
            problem: Problem::Other(message),
            conversion: None,
        }
    }

    pub(super) fn of(error: &ValidationError<'_>, pointer: &str) -> Self {
        if let Kind::Required { property } = error.kind() {
            let pointer = child_pointer(pointer, property.as_str().unwrap_or_default());
            return Self::new(&pointer, "is required".to_owned());
        }
        Self {
            pointer: pointer.to_owned(),
            problem: problem(error),
            conversion: conversion(error),
        }
    }

    pub(super) fn unknown_argument(name: &str, known: &[String]) -> Self {
        let advice = match nearest(name, known.iter().map(String::as_str)) {
            Some(nearest) => format!("did you mean `{nearest}`?"),
            None if known.is_empty() => "it takes none".to_owned(),
            None => format!("it takes {}", listed(known, "and")),
        };
        let message = format!("is not an argument of this tool ({advice})");
        Self::new(&child_pointer("", name), message)
    }

    /// The same violation, seen from the value that holds this one at `pointer`.
    pub(super) fn under(mut self, pointer: &str) -> Self {
        self.pointer.insert_str(0, pointer);
        self
    }
}

/// Ends the search for violations once there are plenty that no conversion can remove.
#[derive(Debug, Clone, Copy)]
pub(super) struct Cutoff {
    left: usize,
}

impl Cutoff {
    pub(super) const PLENTY: Self = Self {
        left: MAX_VIOLATIONS_COLLECTED,
    };
    pub(super) const NEVER: Self = Self { left: usize::MAX };

    pub(super) fn admits(&mut self, violation: &Violation) -> bool {
        let is_final =
            violation.conversion.is_none() && !matches!(violation.problem, Problem::Union(_));
        let left = self.left.checked_sub(is_final.into());
        self.left = left.unwrap_or(0);
        left.is_some()
    }
}

impl fmt::Display for Violation {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        match path(&self.pointer).as_str() {
            "" => write!(formatter, "The arguments' object {}", self.problem),
            path => write!(
                formatter,
                "`{}` {}",
                shortened(path, MAX_QUOTE_LEN),
                self.problem
            ),
        }
    }
}

impl fmt::Display for Problem {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Mismatch { choices, .. } => {
                write!(formatter, "must be {}", listed(choices, "or"))
            }
            Self::Union(_) => formatter.write_str("fits none of its allowed forms"),
            Self::Other(message) => formatter.write_str(message),
        }
    }
}

pub(super) fn refusal(violations: &[Violation]) -> Failure {
    let mut sentences: Vec<String> = Vec::new();
    let mut rest = violations.iter();
    while sentences.len() < MAX_VIOLATIONS_SHOWN
        && let Some(violation) = rest.next()
    {
        let sentence = format!("{violation}.");
        if !sentences.contains(&sentence) {
            sentences.push(sentence);
        }
    }
    if rest.len() > 0 {
        sentences.push("There are more faults.".to_owned());
    }
    sentences.push("Nothing was sent. Correct the arguments and call again.".to_owned());
    Failure::invalid_arguments(sentences.join(" "))
}

fn problem(error: &ValidationError<'_>) -> Problem {
    if let Some(parts) = schema::failed_branches(error.kind()) {
        return Problem::Union(parts);
    }
    match error.kind() {
        Kind::Type { kind } => Problem::Mismatch {
            choices: types(kind).into_iter().map(type_name).collect(),
            is_tag: false,
            takes_scalar: types(kind).into_iter().any(is_scalar),
        },
        Kind::Enum { options } => allowed_values(
            options.as_array().map_or(&[], Vec::as_slice),
            error.instance(),
        ),
        Kind::Constant { expected_value } => {
            allowed_values(std::slice::from_ref(expected_value), error.instance())
        }
        _ => Problem::Other(message(error)),
    }
}

/// In a list too long to show whole, the value nearest to the given one comes first.
fn allowed_values(values: &[Value], given: &Value) -> Problem {
    let mut values: Vec<&Value> = values.iter().collect();
    if values.len() > MAX_CHOICES
        && let Some(given) = given.as_str()
        && let Some(near) = nearest(given, values.iter().filter_map(|value| value.as_str()))
    {
        values.sort_by_key(|&value| value != near);
    }
    Problem::Mismatch {
        choices: values
            .iter()
            .map(|value| shortened(&value.to_string(), MAX_QUOTE_LEN).into_owned())
            .collect(),
        is_tag: values.len() == 1,
        takes_scalar: values.iter().any(|&value| is_scalar(value.into())),
    }
}

fn message(error: &ValidationError<'_>) -> String {
    match error.kind() {
        Kind::Minimum { limit } => format!("must be at least {limit}"),
        Kind::Maximum { limit } => format!("must be at most {limit}"),
        Kind::ExclusiveMinimum { limit } => format!("must be greater than {limit}"),
        Kind::ExclusiveMaximum { limit } => format!("must be less than {limit}"),
        Kind::MultipleOf { multiple_of } => format!("must be a multiple of {multiple_of}"),
        Kind::MinLength { limit } => format!("must have a length of at least {limit}"),
        Kind::MaxLength { limit } => format!("must have a length of at most {limit}"),
        Kind::MinItems { limit } => format!("must have {limit} or more items"),
        Kind::MaxItems { limit } => format!("must have {limit} or fewer items"),
        Kind::MinProperties { limit } => format!("must have {limit} or more properties"),
        Kind::MaxProperties { limit } => format!("must have {limit} or fewer properties"),
        Kind::UniqueItems => "must not hold an item twice".to_owned(),
        Kind::Format { format } => {
            format!("must be {}", formats::description(format).unwrap_or(format))
        }
        Kind::AdditionalProperties { unexpected } | Kind::UnevaluatedProperties { unexpected } => {
            let quoted = |name: &String| format!("`{}`", shortened(name, MAX_QUOTE_LEN));
            let names: Vec<String> = unexpected.iter().map(quoted).collect();
            format!("cannot have {}", listed(&names, "or"))
        }
        Kind::PropertyNames { error } => format!("has a property whose name {}", problem(error)),
        Kind::FalseSchema => "is not allowed".to_owned(),
        Kind::Custom { message, .. } => message.clone(),
        other => format!("breaks its schema's `{}` rule", other.keyword()),
    }
}

fn is_scalar(kind: JsonType) -> bool {
    !matches!(kind, JsonType::Null | JsonType::Array | JsonType::Object)
}

fn type_name(kind: JsonType) -> String {
    match kind {
        JsonType::Null => kind.to_string(),
        JsonType::Array | JsonType::Integer | JsonType::Object => format!("an {kind}"),
        JsonType::Boolean | JsonType::Number | JsonType::String => format!("a {kind}"),
    }
}

fn listed(items: &[String], conjunction: &str) -> String {
    match (items.split_at_checked(MAX_CHOICES), items.split_last()) {
        (Some((shown, rest @ [_, ..])), _) => {
            format!("{} {conjunction} {} more", shown.join(", "), rest.len())
        }
        (_, Some((last, others @ [_, ..]))) => {
            format!("{} {conjunction} {last}", others.join(", "))
        }
        _ => items.concat(),
    }
}

/// `items[0].price` for `/items/0/price`. An argument is named as the tool's schema names it.
fn path(pointer: &str) -> String {
    let spelled = |(depth, step): (usize, Step)| match step {
        _ if depth == 0 => step.name().into_owned(),
        Step::Index(index) => format!("[{index}]"),
        _ => format!(".{step}"),
    };
    let steps = from_pointer(pointer).into_iter();
    steps.enumerate().map(spelled).collect()
}
