//! Reads specs and annotations from files and URLs. All of the generator's input comes through here.

mod fetch;
mod json;
mod link;
mod positions;
mod reach;
mod read;
mod repeats;
mod yaml;

use std::collections::HashMap;
use std::path::Path;

use serde_json::Value;
use url::Url;

use crate::diagnostic::{Diagnostic, Place};
use positions::Positions;
use reach::Reach;
use repeats::Repeats;

/// The most that a spec's files may hold together, after decompression.
const MOST_BYTES: u64 = 256 << 20;

/// The most files that a spec may consist of.
const MOST_FILES: usize = 20_000;

/// How deep lists and mappings may nest. serde_json stops at the same level.
const MOST_DEPTH: usize = 127;

#[derive(Debug, Clone, Default)]
pub struct Options {
    /// Folders and `http(s)` origins that a `$ref` may reach, beside the spec's own.
    pub allowed: Vec<String>,
}

/// A spec with every file that it refers to.
///
/// Each `$ref` is rewritten to be independent of the file that holds it: the part before its `#`
/// is empty for the root, and otherwise a key of `others`.
#[derive(Debug, Default)]
pub struct Spec {
    /// The path or URL, without credentials, for messages.
    pub name: String,
    /// Where it was fetched from, without credentials.
    pub url: Option<Url>,
    pub root: Value,
    /// A file that cannot be read has its reason here, and harms only what depends on it.
    pub others: HashMap<String, Result<Value, String>>,
}

/// One YAML or JSON file that remembers where each of its values stands.
#[derive(Debug)]
pub struct File {
    pub name: String,
    /// Null for an empty file.
    pub value: Value,
    positions: Positions,
}

pub fn is_url(source: &str) -> bool {
    source.split_once("://").is_some_and(|(scheme, _)| {
        scheme.eq_ignore_ascii_case("http") || scheme.eq_ignore_ascii_case("https")
    })
}

/// Loads the spec at a path or URL.
pub fn spec(source: &str, options: &Options) -> Result<Spec, Diagnostic> {
    let given = reach::locate(source)?;
    let reach = Reach::new(&given, &options.allowed)?;
    let remote = is_url(source);
    let (name, location, bytes) = if remote {
        let (location, bytes) = fetch::get(&given, &reach, MOST_BYTES)?;
        (fetch::display(&given), location, bytes)
    } else {
        let bytes = read::bytes(Path::new(source), source, MOST_BYTES)?;
        (source.to_owned(), given, bytes)
    };
    let mut root = parse(&name, &read::text(&name, &bytes)?, Repeats::InProse)?;
    let room = MOST_BYTES.saturating_sub(bytes.len() as u64);
    let others = link::gather(&mut root, &location, &reach, room)
        .map_err(|refusal| refusal.at(Place::file(&name)))?;
    Ok(Spec {
        name,
        url: remote.then(|| fetch::without_credentials(&location)),
        root,
        others,
    })
}

/// Loads a file in which no key may be repeated.
pub fn file(path: &Path) -> Result<File, Diagnostic> {
    let name = path.display().to_string();
    let bytes = read::bytes(path, &name, MOST_BYTES)?;
    File::parse(&name, read::text(&name, &bytes)?)
}

impl Spec {
    /// A spec that refers to no other file.
    pub fn parse(name: &str, text: &str) -> Result<Self, Diagnostic> {
        Ok(Self {
            name: name.to_owned(),
            root: parse(name, text, Repeats::InProse)?,
            ..Self::default()
        })
    }
}

impl File {
    pub fn parse(name: &str, text: impl AsRef<str>) -> Result<Self, Diagnostic> {
        Ok(Self {
            name: name.to_owned(),
            value: parse(name, text.as_ref(), Repeats::Never)?,
            positions: Positions::of(text.as_ref()),
        })
    }

    /// Where the key or item at a JSON pointer stands, or else its nearest parent.
    pub fn place(&self, pointer: &str) -> Place {
        let (line, column) = self.positions.nearest(pointer);
        Place::new(&self.name, line, column)
    }
}

/// Tells JSON from YAML by content, since names and media types are often missing or wrong.
fn parse(name: &str, text: &str, repeats: Repeats) -> Result<Value, Diagnostic> {
    match text.trim_start().as_bytes() {
        [b'<', rest @ ..] if !rest.starts_with(b"<") => Err(Diagnostic::new(
            "this is a web page or XML, not an OpenAPI document in YAML or JSON",
        )
        .at(Place::file(name))
        .remedy("Use the raw file. A documentation page usually links to it.")),
        // YAML may open with a bracket too, but would misread broken JSON instead of refusing it.
        [b'{' | b'[', ..] => match json::parse(name, text, repeats) {
            Err(_) if name.ends_with(".yaml") || name.ends_with(".yml") => {
                yaml::parse(name, text, repeats)
            }
            parsed => parsed,
        },
        _ => yaml::parse(name, text, repeats),
    }
}

fn too_large() -> Diagnostic {
    Diagnostic::new(format!(
        "the input is larger than the limit of {} MiB",
        MOST_BYTES >> 20
    ))
    .remedy("Split the API into several specs.")
}

fn too_deep() -> Diagnostic {
    Diagnostic::new(format!(
        "values nest deeper than the limit of {MOST_DEPTH} levels"
    ))
    .remedy("Move inner schemas out, and refer to them with `$ref`.")
}

#[cfg(test)]
mod tests;
