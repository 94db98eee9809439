//! The small grammars of a request: tokens, media types, and the keys of a spec's `paths`.

use crate::vocabulary::template as placeholders;

pub const JSON: &str = "application/json";
pub const FORM: &str = "application/x-www-form-urlencoded";
pub const MULTIPART: &str = "multipart/form-data";

/// What ends a path to say how it is served, and not what it names.
const EXTENSIONS: [&str; 10] = [
    "action", "asp", "aspx", "cgi", "do", "html", "json", "jsp", "php", "xml",
];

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

/// A key of `paths` as a template, without a last slash or an ending such as `.json` or `.{format}`.
pub fn bare_path(key: &str) -> &str {
    let path = template(key).trim_end_matches('/');
    let is_placeholder = |it| matches!(placeholders::split(it), Some(("", _, "")));
    match path.rsplit_once('.') {
        Some((bare, ending)) if EXTENSIONS.contains(&ending) || is_placeholder(ending) => bare,
        _ => path,
    }
}

/// Whether a path ends in a placeholder, and so picks one thing from a collection.
pub fn picks_one(key: &str) -> bool {
    bare_path(key).ends_with('}')
}

/// What identifies an operation from one run to the next, as in `GET /tickets/{id}`.
pub fn route(method: &str, path: &str) -> String {
    format!("{method} {path}")
}

/// The API never sees the name of a placeholder, so a spec may change it freely.
pub fn without_placeholders(route: &str) -> String {
    placeholders::fill(route, |_| Some("{}".to_owned()))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_path_picks_one_whatever_its_ending() {
        for path in [
            "/a/{id}",
            "/a/{id}/",
            "/a/{id}.json",
            "/a/{id}.{format}",
            "/a/{id}?b",
        ] {
            assert!(picks_one(path), "{path}");
        }
        for path in [
            "/a",
            "/a.{format}",
            "/a/{id}/b.json",
            "/a?b={c}",
            "/a/{id}.list",
        ] {
            assert!(!picks_one(path), "{path}");
        }
    }
}
