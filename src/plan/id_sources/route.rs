//! A path, seen as collections and the placeholders that pick from them.

use super::nouns;
use crate::http;
use crate::vocabulary::template;

/// What stands for any placeholder in a [`Route::template`].
pub(super) const PLACEHOLDER: &str = "/{}";

#[derive(Debug)]
pub(super) struct Route<'a> {
    /// The path with [`PLACEHOLDER`]s, and a slash for each dot or colon of an RPC name.
    pub template: String,
    /// The name of each placeholder, and where it stands in the template.
    pub placeholders: Vec<(&'a str, usize)>,
    words: Vec<String>,
}

impl<'a> Route<'a> {
    pub(super) fn parse(path: &'a str) -> Self {
        let mut template = String::new();
        let mut placeholders = Vec::new();
        for segment in http::bare_path(path).split(['/', ':']) {
            if let Some((_, name, _)) = template::split(segment) {
                placeholders.push((name, template.len()));
                template.push_str(PLACEHOLDER);
            } else {
                let parts = segment.split('.').filter(|part| !part.is_empty());
                template.extend(parts.flat_map(|part| ["/", part]));
            }
        }
        Self {
            words: nouns::singulars(&template),
            template,
            placeholders,
        }
    }

    /// Whether the path has `word`, which is in the singular.
    pub(super) fn mentions(&self, word: &str) -> bool {
        self.words.iter().any(|own| own == word)
    }
}

/// The part of a template up to its last placeholder, and the fixed part after that.
pub(super) fn split_scope(template: &str) -> (&str, &str) {
    let end = template.rfind(PLACEHOLDER).map(|at| at + PLACEHOLDER.len());
    end.and_then(|end| template.split_at_checked(end))
        .unwrap_or(("", template))
}

/// Each part of a template up to a placeholder, the longest first, and last the empty one.
pub(super) fn scopes(template: &str) -> impl Iterator<Item = &str> {
    let ends = template
        .rmatch_indices(PLACEHOLDER)
        .map(|(at, _)| at + PLACEHOLDER.len());
    ends.chain([0]).filter_map(|end| template.get(..end))
}

pub(super) fn segments(template: &str) -> impl DoubleEndedIterator<Item = &str> {
    template.split('/').filter(|segment| !segment.is_empty())
}

pub(super) fn last_segment(template: &str) -> &str {
    segments(template).next_back().unwrap_or_default()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn paths_of_every_style_become_templates() {
        for (path, template) in [
            ("/pets/{petId}/toys/", "/pets/{}/toys"),
            ("/Calls/{Sid}.json", "/Calls/{}"),
            ("/chat.list?x={y}", "/chat/list"),
            ("/v1/{name}:cancel#a", "/v1/{}/cancel"),
        ] {
            assert_eq!(Route::parse(path).template, template);
        }
    }

    #[test]
    fn scopes_end_at_placeholders() {
        assert!(scopes("/a/{}/b/{}/c").eq(["/a/{}/b/{}", "/a/{}", ""]));
        assert_eq!(split_scope("/a/{}/b/c"), ("/a/{}", "/b/c"));
        assert_eq!(split_scope("/a"), ("", "/a"));
    }
}
