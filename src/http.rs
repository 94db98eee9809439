//! The small grammars of a request: tokens, media types, and the keys of a spec's `paths`.

pub const JSON: &str = "application/json";
pub const FORM: &str = "application/x-www-form-urlencoded";
pub const MULTIPART: &str = "multipart/form-data";

/// Whether HTTP allows `text` as the name of a header or of an authentication scheme.
pub fn is_token(text: &str) -> bool {
    let allowed = |c: char| c.is_ascii_alphanumeric() || "!#$%&'*+-.^_`|~".contains(c);
    !text.is_empty() && text.chars().all(allowed)
}

/// Whether `text` can be sent as a header's value as it stands.
pub fn fits_a_header(text: &str) -> bool {
    text.chars().all(|c| c == ' ' || c.is_ascii_graphic())
}

/// A media type in lower case and without parameters.
pub fn essence(media_type: &str) -> String {
    let essence = media_type.split(';').next().unwrap_or_default();
    essence.trim().to_ascii_lowercase()
}

pub fn is_json(media_type: &str) -> bool {
    let essence = essence(media_type);
    essence.ends_with("/json") || essence.ends_with("+json")
}

/// A key of `paths` without its query or fragment.
pub fn template(key: &str) -> &str {
    key.split_once(['?', '#']).map_or(key, |(path, _)| path)
}

/// What identifies an operation from one run to the next, as in `GET /tickets/{id}`.
pub fn route(method: &str, path: &str) -> String {
    format!("{method} {path}")
}

/// The API never sees the name of a placeholder, so a spec may change it freely.
pub fn without_placeholders(route: &str) -> String {
    let literals: Vec<&str> = route.split(['{', '}']).step_by(2).collect();
    literals.join("{}")
}
