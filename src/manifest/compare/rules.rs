//! Changes to the keywords that judge one value. One that is not understood here may refuse anything.

use std::cmp::Ordering;
use std::collections::HashMap;

use serde_json::Value;

use super::Effect::{Breaks, Neutral};
use super::form::Form;
use super::{Finding, Records};
use crate::vocabulary::template::unquoted;

/// The keywords that bound a value, each with the bound that its absence stands for.
const BOUNDS: [(&str, f64); 10] = [
    ("minimum", f64::NEG_INFINITY),
    ("exclusiveMinimum", f64::NEG_INFINITY),
    ("minLength", 0.0),
    ("minItems", 0.0),
    ("minProperties", 0.0),
    ("maximum", f64::INFINITY),
    ("exclusiveMaximum", f64::INFINITY),
    ("maxLength", f64::INFINITY),
    ("maxItems", f64::INFINITY),
    ("maxProperties", f64::INFINITY),
];

/// The keywords that are compared member by member, or item by item.
const STRUCTURE: [&str; 5] = [
    "additionalProperties",
    "dependentRequired",
    "items",
    "properties",
    "required",
];

/// Formats that refuse nothing.
const LABELS: [&str; 3] = ["double", "float", "password"];

/// A keyword, with its value and those of the keywords that complete it.
type Condition<'a> = (&'a str, Vec<&'a Value>);

pub(super) fn compare(records: Records<'_>, old: &Form<'_>, new: &Form<'_>) -> Vec<Finding> {
    let bounds = BOUNDS.map(|(keyword, open)| bound(keyword, open, old, new));
    let findings = choices(old, new).into_iter().chain(bounds).flatten();
    findings.chain(conditions(records, old, new)).collect()
}

fn choices(old: &Form<'_>, new: &Form<'_>) -> [Option<Finding>; 2] {
    let only_in = |these: &[&Value], others: &[&Value]| {
        let [these, others] = [these, others].map(|all| all.iter().map(|it| (it.to_string(), *it)));
        let others = HashMap::<_, _>::from_iter(others);
        Vec::from_iter(
            these
                .filter(|it| !others.contains_key(&it.0))
                .map(|it| unquoted(it.1)),
        )
    };
    match (&old.choices, &new.choices) {
        (None, None) => [None, None],
        (None, Some(new)) => [Breaks.naming("now accepts only", only_in(new, &[])), None],
        (Some(_), None) => [None, Some(Neutral.saying("is no longer a fixed choice"))],
        (Some(old), Some(new)) => [
            Breaks.naming("no longer accepts", only_in(old, new)),
            Neutral.naming("also accepts", only_in(new, old)),
        ],
    }
}

fn bound(keyword: &str, open: f64, old: &Form<'_>, new: &Form<'_>) -> Option<Finding> {
    let [old, new] = [old, new].map(|form| form.view.effective(keyword));
    let [before, after] = [old, new].map(|it| it.and_then(Value::as_f64).unwrap_or(open));
    let effect = match (after.total_cmp(&before), open > 0.0) {
        (Ordering::Equal, _) => return None,
        (Ordering::Less, true) | (Ordering::Greater, false) => Breaks,
        _ => Neutral,
    };
    Some(effect.saying(match (old, new) {
        (_, None) => format!("no longer has a {keyword}"),
        (None, Some(new)) => format!("now has {keyword} {new}"),
        (Some(old), Some(new)) => format!("now has {keyword} {new} (was {old})"),
    }))
}

fn conditions(records: Records<'_>, old: &Form<'_>, new: &Form<'_>) -> Vec<Finding> {
    let (before, after) = (conditions_of(old), conditions_of(new));
    let is_implied = |(keyword, values): &Condition<'_>| {
        *keyword == "format" && values[0] == "int64" && old.view.has_format(&["int32"])
    };
    let held = |it: &Condition<'_>| before.contains(it) && !records.touch(it.1.iter().copied());
    let gained = after.iter().filter(|it| !held(it));
    let gained = gained.map(|it| {
        let effect = if is_implied(it) { Neutral } else { Breaks };
        effect.saying(match it.0 {
            "format" | "multipleOf" => format!("now has {} {}", it.0, unquoted(it.1[0])),
            keyword => format!("has a new {keyword} rule"),
        })
    });
    let lost = before.iter().filter(|it| !after.contains(it));
    let lost = lost.filter(|it| after.iter().all(|other| other.0 != it.0));
    let lost = lost.map(|(keyword, _)| {
        // What these covered now falls under `items` or `additionalProperties`.
        let exempts = ["patternProperties", "prefixItems"].contains(keyword);
        let effect = if exempts { Breaks } else { Neutral };
        effect.saying(format!("no longer has a {keyword}"))
    });
    gained.chain(lost).collect()
}

fn conditions_of<'a>(form: &Form<'a>) -> Vec<Condition<'a>> {
    let conditions = form.keywords().filter_map(|(keyword, value, part)| {
        let others: &[&str] = match keyword {
            "if" => &["then", "else"],
            "contains" => &["minContains", "maxContains"],
            "then" | "else" | "minContains" | "maxContains" => return None,
            "format" if LABELS.iter().any(|label| value == label) => return None,
            "uniqueItems" if value == false => return None,
            _ if STRUCTURE.contains(&keyword) || BOUNDS.iter().any(|it| it.0 == keyword) => {
                return None;
            }
            _ => &[],
        };
        let others = others.iter().map(|other| &part[other]);
        Some((keyword, [value].into_iter().chain(others).collect()))
    });
    conditions.collect()
}
