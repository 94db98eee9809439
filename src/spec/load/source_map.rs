//! Shows a fault of an operation in the text of the spec, as a compiler would.

use std::collections::{HashMap, HashSet};

use super::control_chars;
use super::positions::{Positions, ancestors};
use crate::diagnostic::{Diagnostic, Excerpt, Location};
use crate::http;
use crate::vocabulary::field_path;

/// A value of a spec.
#[derive(Debug, Clone, Default, PartialEq, Eq)]
pub struct Origin {
    /// Empty for the main file.
    pub file: String,
    pub pointer: String,
}

/// The texts of a spec's files. Positions are worked out only for a fault that is shown.
#[derive(Debug, Clone, Default, PartialEq, Eq)]
pub struct SourceMap {
    /// The name to show and the text, by [`Origin::file`].
    files: HashMap<String, (String, String)>,
    /// What is wrong with each broken operation, by its route.
    culprits: HashMap<String, Origin>,
}

impl SourceMap {
    pub(super) fn add_file(&mut self, file: &str, name: &str, text: String) {
        self.files.insert(file.to_owned(), (name.to_owned(), text));
    }

    pub(crate) fn blame(&mut self, route: String, culprit: Origin) {
        self.culprits.insert(route, culprit);
    }

    /// A diagnostic for each method, path and cause.
    pub fn cite(&self, faults: &[(&str, &str, &str)]) -> Vec<Diagnostic> {
        let origins = faults
            .iter()
            .map(|(method, path, _)| self.origin(method, path));
        let origins: Vec<_> = origins.collect();
        let wanted = origins.iter().flat_map(|it| ancestors(&it.pointer));
        let wanted: HashSet<_> = wanted.collect();
        let mut positions = HashMap::new();
        let cite = |((method, path, cause), origin): (_, &Origin)| {
            let route = http::route(method, path);
            let mut diagnostic = Diagnostic::new(format!("`{route}` is left out: {cause}"));
            if let Some((name, text)) = self.files.get(&origin.file) {
                let positions = positions.entry(name).or_insert_with(|| {
                    Positions::of(&control_chars::disguise(text), |it| wanted.contains(it))
                });
                let (line, column) = positions.nearest(&origin.pointer);
                diagnostic.location = Some(Location::new(name, line, column));
                diagnostic.excerpt = Excerpt::new(text, line, column).map(Box::new);
            }
            diagnostic
        };
        faults.iter().copied().zip(&origins).map(cite).collect()
    }

    fn origin(&self, method: &str, path: &str) -> Origin {
        let culprit = self.culprits.get(&http::route(method, path));
        culprit.cloned().unwrap_or_else(|| Origin {
            file: String::new(),
            pointer: format!(
                "/paths/{}/{}",
                field_path::escape(path),
                method.to_lowercase()
            ),
        })
    }
}
