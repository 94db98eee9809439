//! Reads specs and annotations from files and URLs.

mod control_chars;
mod fetch;
mod json;
mod limits;
mod link;
mod overlay;
mod positions;
mod reach;
mod read;
mod repeats;
mod source_map;
mod sparse;
mod yaml;

use std::collections::HashMap;
use std::path::{Path, PathBuf};

use serde_json::Value;
use url::Url;

use crate::diagnostic::{Diagnostic, Location};
use limits::Usage;
use positions::Positions;
use reach::Reach;
use repeats::Repeats;
pub use source_map::{Origin, SourceMap};

#[derive(Debug, Clone, Default)]
pub struct Options {
    /// Folders and `http(s)` origins that a `$ref` may reach, beside the spec's own.
    pub allowed: Vec<String>,
    /// The overlays to apply to its main file, in order.
    pub overlays: Vec<PathBuf>,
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
    pub source_map: SourceMap,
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
    let usage = &mut Usage::default();
    let (name, location, bytes) = if remote {
        let (location, bytes) = fetch::get(&given, &reach, usage)?;
        (fetch::display(&given), location, bytes)
    } else {
        let bytes = read::bytes(Path::new(source), source, usage)?;
        (source.to_owned(), given, bytes)
    };
    let text = read::text(&name, bytes)?;
    // An overlay may aim at any part.
    let is_sparse = options.overlays.is_empty() && text.trim_start().starts_with('{');
    let mut root = match is_sparse.then(|| sparse::parse(&text)).flatten() {
        Some(root) => root,
        None => parse(&name, &text, Repeats::InProse, usage)?,
    };
    for path in &options.overlays {
        overlay::apply(&file(path)?, &mut root, usage)?;
    }
    let mut source_map = SourceMap::default();
    source_map.add_file("", &name, text);
    let others = link::gather(&mut root, &location, &reach, usage, &mut source_map)
        .map_err(|refusal| refusal.at(Location::file(&name)))?;
    Ok(Spec {
        name,
        url: remote.then(|| fetch::without_credentials(&location)),
        root,
        others,
        source_map,
    })
}

/// Loads a file in which no key may be repeated.
pub fn file(path: &Path) -> Result<File, Diagnostic> {
    let name = path.display().to_string();
    let bytes = read::bytes(path, &name, &mut Usage::default())?;
    File::parse(&name, read::text(&name, bytes)?)
}

impl Spec {
    /// A spec that refers to no other file.
    pub fn parse(name: &str, text: &str) -> Result<Self, Diagnostic> {
        let mut source_map = SourceMap::default();
        source_map.add_file("", name, text.to_owned());
        Ok(Self {
            source_map,
            name: name.to_owned(),
            root: parse(name, text, Repeats::InProse, &mut Usage::default())?,
            ..Self::default()
        })
    }

    /// The files that could be read, each under its key.
    pub fn documents(&self) -> impl Iterator<Item = (&str, &Value)> {
        let others = self.others.iter();
        let others = others.filter_map(|(file, it)| Some((file.as_str(), it.as_ref().ok()?)));
        [("", &self.root)].into_iter().chain(others)
    }
}

impl File {
    pub fn parse(name: &str, text: impl AsRef<str>) -> Result<Self, Diagnostic> {
        Ok(Self {
            name: name.to_owned(),
            value: parse(name, text.as_ref(), Repeats::Never, &mut Usage::default())?,
            positions: Positions::of(&control_chars::disguise(text.as_ref()), |_| true),
        })
    }

    /// Where the key or item at a JSON pointer stands, or else its nearest parent.
    pub fn location(&self, pointer: &str) -> Location {
        let (line, column) = self.positions.nearest(pointer);
        Location::new(&self.name, line, column)
    }
}

/// Tells JSON from YAML by content, since names and media types are often missing or wrong.
fn parse(name: &str, text: &str, repeats: Repeats, usage: &mut Usage) -> Result<Value, Diagnostic> {
    let refuse = |cause, help| Err(Diagnostic::new(cause).at(Location::file(name)).help(help));
    // Some Windows tools end a file with Ctrl-Z.
    let text = text.trim_end().strip_suffix('\u{1a}').unwrap_or(text);
    match text.trim_start().as_bytes() {
        [b'<', rest @ ..] if !rest.starts_with(b"<") => refuse(
            "this is a web page or XML, not an OpenAPI document in YAML or JSON",
            "Use the raw file. A documentation page usually links to it.",
        ),
        [b'`', b'`', b'`', ..] => refuse(
            "the text stands in a Markdown code block",
            "Remove the lines of backticks.",
        ),
        [b'{' | b'[', rest @ ..] | [b'/', b'/' | b'*', rest @ ..] => {
            // YAML may open with a bracket too, but would misread broken JSON, not refuse it.
            let is_yaml = name.ends_with(".yaml")
                || name.ends_with(".yml")
                || (text.trim_start().starts_with('{') && opens_with_bare_word(rest));
            match json::parse(name, text, repeats) {
                Err(_) if is_yaml => yaml::parse(name, text, repeats, usage),
                // Every key of such a file is checked later, so a misreading would not pass.
                Err(error) if repeats == Repeats::Never && !has_json_comment(text) => {
                    yaml::parse(name, text, repeats, usage).or(Err(error))
                }
                parsed => parsed,
            }
        }
        _ => yaml::parse(name, text, repeats, usage),
    }
}

fn has_json_comment(text: &str) -> bool {
    let mut words = text.split_whitespace();
    words.any(|word| word.starts_with("//") || word.ends_with("*/"))
}

fn opens_with_bare_word(text: &[u8]) -> bool {
    let first = text.trim_ascii_start().first();
    first.is_some_and(u8::is_ascii_alphabetic)
}

#[cfg(test)]
mod tests;
