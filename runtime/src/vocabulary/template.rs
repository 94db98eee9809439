//! Text with `{name}` placeholders: paths, the URIs of resources, and prompts.
//!
//! Only the innermost braces count, since a prompt may have a placeholder within JSON.

use serde_json::Value;

/// The text before the first placeholder, its name, and the text after it.
pub fn split(text: &str) -> Option<(&str, &str, &str)> {
    let first = text.find('{')?;
    let (head, after) = text.split_at(first + text[first..].find('}')?);
    let (before, name) = head.rsplit_once('{')?;
    Some((before, name, after.strip_prefix('}')?))
}

/// The placeholders' names in order, with repeats.
pub fn names(text: &str) -> impl Iterator<Item = &str> {
    std::iter::successors(split(text), |(.., after)| split(after)).map(|(_, name, _)| name)
}

/// Fills the placeholders in one pass, so that a value is never taken for one.
/// Those without a value stay as they are.
pub fn fill(text: &str, mut value_of: impl FnMut(&str) -> Option<String>) -> String {
    let (mut filled, mut rest) = (String::new(), text);
    while let Some((before, name, after)) = split(rest) {
        let value = value_of(name).unwrap_or_else(|| format!("{{{name}}}"));
        filled.extend([before, &value]);
        rest = after;
    }
    filled + rest
}

/// A value as it stands in a request or a prompt, where null is nothing.
pub fn text(value: &Value) -> String {
    match value {
        Value::Null => String::new(),
        _ => unquoted(value),
    }
}

/// A value's JSON, but a string without its quotes.
pub fn unquoted(value: &Value) -> String {
    (value.as_str()).map_or_else(|| value.to_string(), str::to_owned)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_the_innermost_braces_hold_a_name() {
        let text = r#"} {"é": {a}, "b": "{b.c}"} {"#;
        assert_eq!(Vec::from_iter(names(text)), ["a", "b.c"]);
        let filled = fill(text, |name| (name == "a").then(|| "{a}!".to_owned()));
        assert_eq!(filled, r#"} {"é": {a}!, "b": "{b.c}"} {"#);
    }
}
