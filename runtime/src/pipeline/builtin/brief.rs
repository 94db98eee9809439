//! Shortening a wordy tool for `describe_tool`. Only prose goes: every argument and rule stays.

use serde_json::Value;

use crate::vocabulary::schema::walk;
use crate::vocabulary::{sentences, words};
use crate::wording::headline;

/// About 320 tokens.
const COMFORTABLE_BYTES: usize = 1_400;

/// A longer description says more than its argument's name, even if it repeats that.
const MAX_RESTATEMENT_LEN: usize = 60;

/// Cuts prose, the least useful first, until the whole is of a comfortable size. Says if it did.
pub(super) fn shorten(description: &mut String, schema: &mut Value, notes: Option<&str>) -> bool {
    let size = |description: &str, schema: &Value| description.len() + schema.to_string().len();
    let whole = size(description, schema);
    for (kept_sentences, is_terse) in [(2, false), (1, true)] {
        if size(description, schema) > COMFORTABLE_BYTES {
            *description = gist(description, kept_sentences, notes);
        }
        if size(description, schema) > COMFORTABLE_BYTES {
            keep_headlines(schema, is_terse, false);
        }
    }
    size(description, schema) < whole
}

/// The first sentences, and the `notes` that end the description.
fn gist(description: &str, kept: usize, notes: Option<&str>) -> String {
    let own = description.strip_suffix(notes.unwrap_or_default());
    let first = sentences::split(own.unwrap_or(description)).take(kept);
    Vec::from_iter(first.chain(notes)).join(" ")
}

/// Cuts descriptions to one sentence. If `is_terse`, drops those of nested members, and those that
/// only restate a name.
fn keep_headlines(schema: &mut Value, is_terse: bool, is_nested: bool) {
    let Value::Object(keywords) = schema else {
        return;
    };
    // Hosts need a type beside the branches, which each have their own. A reader does not.
    let branches = keywords.get("anyOf").and_then(Value::as_array);
    if branches.is_some_and(|all| all.iter().all(|it| it.get("type").is_some())) {
        keywords.retain(|keyword, value| keyword != "type" && *value != serde_json::json!({}));
    }
    for (keyword, value) in keywords {
        match (keyword.as_str(), value) {
            ("description", Value::String(text)) => *text = headline(text).to_owned(),
            ("properties", Value::Object(properties)) => {
                for (name, property) in properties {
                    if is_terse
                        && (is_nested || restates(name, property))
                        && let Value::Object(keywords) = property
                    {
                        keywords.shift_remove("description");
                    }
                    keep_headlines(property, is_terse, true);
                }
            }
            (keyword, value) => (walk::children_mut(keyword, value).into_iter())
                .for_each(|child| keep_headlines(child, is_terse, is_nested)),
        }
    }
}

/// As "The title of the issue" does for `title`, with no word on a format, a unit or a kind of id.
fn restates(name: &str, schema: &Value) -> bool {
    let text = schema["description"].as_str().unwrap_or_default();
    let is_plain = text.chars().all(|c| c.is_ascii_alphabetic() || c == ' ');
    let qualifies = |word| words::contains(text, word);
    text.len() <= MAX_RESTATEMENT_LEN
        && is_plain
        && words::contains(text, name)
        && !["as", "id", "in", "must", "name", "not", "number", "only"]
            .into_iter()
            .any(qualifies)
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    const NOTES: &str = "A list replaces the whole list. Get id from list_things.";

    #[test]
    fn prose_goes_in_stages_and_the_rules_stay() {
        let shortened = |padding: usize, values: usize| {
            let prose = format!("Short. {}", "More words. ".repeat(padding));
            let inner = json!({"enum": vec!["value"; values], "description": prose});
            let mut schema = json!({"properties": {
                "description": {"description": prose, "properties": {"inner": inner}},
                "title": {"description": "The title of the issue."},
                "delay": {"description": "The delay in seconds."},
            }});
            let mut description = format!("One. Two. {prose}{NOTES}");
            let is_cut = shorten(&mut description, &mut schema, Some(NOTES));
            assert_eq!(schema.to_string().matches("value").count(), values);
            (is_cut, description, schema.to_string())
        };
        assert!(!shortened(10, 1).0);

        let (is_cut, description, schema) = shortened(40, 1);
        assert!(is_cut && schema.contains("More words"));
        assert_eq!(description, format!("One. Two. {NOTES}"));

        let (.., schema) = shortened(200, 1);
        assert!(!schema.contains("More words") && schema.matches("Short").count() == 2);

        let (_, description, schema) = shortened(200, 200);
        assert_eq!(description, format!("One. {NOTES}"));
        assert_eq!(schema.matches("Short").count(), 1);
        assert!(schema.contains("in seconds") && !schema.contains("of the issue"));
    }
}
