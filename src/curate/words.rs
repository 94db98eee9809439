//! Names made from any text.

use heck::ToSnakeCase;

pub(super) const LONGEST_PREFIX: usize = 32;

pub(super) fn snake(text: &str) -> String {
    deunicode::deunicode_with_tofu(text, " ").to_snake_case()
}

pub(super) fn squashed(name: &str) -> String {
    name.replace(|c: char| !c.is_ascii_alphanumeric(), "")
        .to_ascii_lowercase()
}

pub(super) fn head(name: &str, most: usize) -> &str {
    name.get(..most).unwrap_or(name).trim_end_matches('_')
}

pub(super) fn is_meaningful(segment: &str) -> bool {
    let number = segment.trim_start_matches(['v', 'V']);
    !segment.contains('{') && !number.starts_with(|c: char| c.is_ascii_digit()) && segment != "api"
}

pub(super) fn escape(text: &str) -> String {
    text.replace('\\', r"\\").replace('*', r"\*")
}
