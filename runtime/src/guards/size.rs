//! Measuring JSON, refusing arguments that are too large, and shortening what is kept of a call.

use std::borrow::Cow;

use serde_json::{Map, Value};

use crate::outcome::{Arguments, ErrorCode, Failure};

const MOST_ARGUMENT_MEBIBYTES: usize = 4;
const DEEPEST: usize = 64;
/// Room enough for a value to say what it is.
const SMALLEST_SHARE: usize = 48;

pub(crate) fn check_size(arguments: &Arguments) -> Result<(), Failure> {
    let message = match size_of_members(arguments, MOST_ARGUMENT_MEBIBYTES << 20, DEEPEST) {
        Ok(_) => return Ok(()),
        Err(Excess::Size) => format!(
            "The arguments are larger than {MOST_ARGUMENT_MEBIBYTES} MiB, so nothing was sent. \
             Send less, or split the work into several calls."
        ),
        Err(Excess::Depth) => format!(
            "The arguments are nested more than {DEEPEST} levels deep, so nothing was sent. \
             Send a flatter value."
        ),
    };
    Err(Failure::new(ErrorCode::TooLarge, message))
}

/// The value if it has about `budget` bytes at most, or else a likeness that says what it lacks.
///
/// Members share the budget, so that a long one does not crowd out an id.
pub(crate) fn abridge(value: &Value, budget: usize) -> Cow<'_, Value> {
    match size_of(value, budget, DEEPEST) {
        Ok(_) => Cow::Borrowed(value),
        Err(_) => Cow::Owned(shorten(value, budget, DEEPEST)),
    }
}

pub(crate) fn abridge_members(members: &Arguments, budget: usize) -> Cow<'_, Arguments> {
    match size_of_members(members, budget, DEEPEST) {
        Ok(_) => Cow::Borrowed(members),
        Err(_) => Cow::Owned(shorten_members(members, budget, DEEPEST - 1)),
    }
}

enum Excess {
    Size,
    Depth,
}

/// The length as compact JSON, not counting escapes. Stops as soon as it is over `budget`.
fn size_of(value: &Value, budget: usize, depth: usize) -> Result<usize, Excess> {
    let size = match value {
        Value::Null | Value::Bool(_) => "false".len(),
        Value::Number(number) => number.as_str().len(),
        Value::String(text) => text.len() + 2,
        Value::Array(items) => return sum(&mut items.iter().map(|item| (1, item)), budget, depth),
        Value::Object(members) => return size_of_members(members, budget, depth),
    };
    (size <= budget).then_some(size).ok_or(Excess::Size)
}

fn size_of_members(members: &Arguments, budget: usize, depth: usize) -> Result<usize, Excess> {
    let mut parts = members.iter().map(|(name, value)| (name.len() + 4, value));
    sum(&mut parts, budget, depth)
}

/// Each part is a value and the length of what stands before it.
fn sum(
    parts: &mut dyn Iterator<Item = (usize, &Value)>,
    budget: usize,
    depth: usize,
) -> Result<usize, Excess> {
    let depth = depth.checked_sub(1).ok_or(Excess::Depth)?;
    let mut left = budget.checked_sub(2).ok_or(Excess::Size)?;
    for (lead, value) in parts {
        left = left.checked_sub(lead).ok_or(Excess::Size)?;
        left -= size_of(value, left, depth)?;
    }
    Ok(budget - left)
}

fn shorten(value: &Value, budget: usize, depth: usize) -> Value {
    if size_of(value, budget.max(SMALLEST_SHARE), depth).is_ok() {
        return value.clone();
    }
    let descend = depth > 0 && budget >= SMALLEST_SHARE;
    match value {
        Value::Null | Value::Bool(_) => value.clone(),
        Value::Number(number) => shorten_text(number.as_str(), budget).into(),
        Value::String(text) => shorten_text(text, budget).into(),
        Value::Array(items) if descend => shorten_items(items, budget, depth - 1).into(),
        Value::Object(members) if descend => shorten_members(members, budget, depth - 1).into(),
        Value::Array(items) => format!("… ({} items)", items.len()).into(),
        Value::Object(members) => format!("… ({} fields)", members.len()).into(),
    }
}

fn shorten_text(text: &str, budget: usize) -> String {
    let fits =
        |&(at, letter): &(usize, char)| at + letter.len_utf8() + SMALLEST_SHARE / 2 <= budget;
    let start: String = text
        .char_indices()
        .take_while(fits)
        .map(|(_, letter)| letter)
        .collect();
    format!("{start}… ({} more bytes)", text.len() - start.len())
}

fn shorten_items(items: &[Value], budget: usize, depth: usize) -> Vec<Value> {
    let mut left = budget.saturating_sub(SMALLEST_SHARE / 2);
    let fitting = items.iter().take_while(|item| {
        let size = size_of(item, left.saturating_sub(1), depth);
        size.map(|size| left -= size + 1).is_ok()
    });
    let mut kept: Vec<_> = fitting.cloned().collect();
    if kept.is_empty() {
        kept.extend(items.first().map(|first| shorten(first, left, depth)));
    }
    if kept.len() < items.len() {
        kept.push(format!("… ({} more items)", items.len() - kept.len()).into());
    }
    kept
}

/// Keeps the smallest members first, each within an even share of what is left.
fn shorten_members(members: &Arguments, budget: usize, depth: usize) -> Arguments {
    let size = |value: &Value| size_of(value, budget, depth).unwrap_or(budget);
    let mut by_size: Vec<_> = members.iter().collect();
    by_size.sort_by_cached_key(|(name, value)| name.len() + size(value));
    let (mut kept, mut left) = (Map::new(), budget.saturating_sub(SMALLEST_SHARE / 2));
    for (place, (name, value)) in by_size.into_iter().enumerate() {
        let share = (left / (members.len() - place)).saturating_sub(name.len() + 4);
        let value = shorten(value, share, depth);
        if let Some(rest) = left.checked_sub(name.len() + 4 + size(&value)) {
            left = rest;
            kept.insert(name.clone(), value);
        }
    }
    if kept.len() < members.len() {
        let missing = members.len() - kept.len();
        kept.insert("…".to_owned(), format!("{missing} more fields").into());
    }
    kept
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;
    use proptest::test_runner::RngSeed;
    use serde_json::json;

    use super::*;

    fn nested(levels: usize) -> Value {
        (0..levels).fold(json!(1), |inner, _| json!([inner]))
    }

    #[test]
    fn arguments_have_a_largest_size_and_depth() {
        for (value, complaint) in [
            (json!("x".repeat(4_000_000)), None),
            (json!("x".repeat(4_200_000)), Some("4 MiB")),
            (json!(vec!["x".repeat(1000); 4200]), Some("4 MiB")),
            (nested(63), None),
            (nested(64), Some("64 levels")),
        ] {
            let refusal = check_size(&Map::from_iter([("a".to_owned(), value)])).err();
            assert_eq!(refusal.is_some(), complaint.is_some());
            if let Some((refusal, complaint)) = refusal.zip(complaint) {
                assert_eq!(refusal.code, ErrorCode::TooLarge);
                assert!(refusal.message.contains(complaint), "{refusal}");
            }
        }
    }

    #[test]
    fn abridging_keeps_short_members_and_states_each_cut() {
        let value = json!({"notes": "é".repeat(5000), "tags": vec!["a"; 5000], "id": 7});
        let short = abridge(&value, 200);
        assert_eq!(short["id"], 7);
        assert!(
            short["notes"].as_str().unwrap().ends_with("more bytes)"),
            "{short}"
        );
        assert!(
            short["tags"].to_string().ends_with("more items)\"]"),
            "{short}"
        );
        assert!(matches!(abridge(&value, 100_000), Cow::Borrowed(_)));
    }

    #[test]
    fn what_is_abridged_is_shallow_enough_to_be_parsed_again() {
        let text = abridge(&nested(200), 100_000).to_string();
        assert!(serde_json::from_str::<Value>(&text).is_ok());
    }

    fn any_json() -> impl Strategy<Value = Value> {
        let leaf = prop_oneof![
            any::<i64>().prop_map(Value::from),
            "[aé]{0,300}".prop_map(Value::from)
        ];
        leaf.prop_recursive(4, 200, 12, |inner| {
            prop_oneof![
                prop::collection::vec(inner.clone(), 0..12).prop_map(Value::from),
                prop::collection::vec(("[a-z]{1,40}", inner), 0..12).prop_map(Value::from_iter),
            ]
        })
    }

    proptest! {
        #![proptest_config(ProptestConfig {
            cases: 100,
            rng_seed: RngSeed::Fixed(4),
            failure_persistence: None,
            ..ProptestConfig::default()
        })]

        #[test]
        fn an_abridged_value_keeps_to_its_budget(value in any_json(), budget in 0..2000usize) {
            let length = abridge(&value, budget).to_string().len();
            prop_assert!(length <= budget + 2 * SMALLEST_SHARE, "{length} bytes");
        }
    }
}
