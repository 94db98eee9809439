//! From a file to its text.

use std::borrow::Cow;
use std::fs;
use std::io::{self, Read};
use std::path::Path;

use super::too_large;
use crate::diagnostic::{Diagnostic, Place};

/// The file's content, unless it has more than `room` bytes.
pub(super) fn bytes(path: &Path, name: &str, room: u64) -> Result<Vec<u8>, Diagnostic> {
    let read = || -> io::Result<Option<Vec<u8>>> {
        let file = fs::File::open(path)?;
        match file.metadata()?.len() {
            length if length > room => Ok(None),
            length => at_most(file, length, room),
        }
    };
    read()
        .map_err(|error| unreadable(&error))
        .and_then(|bytes| bytes.ok_or_else(too_large))
        .map_err(|diagnostic| diagnostic.at(Place::file(name)))
}

/// All that `reader` gives, or `None` if that is more than `room` bytes.
pub(super) fn at_most(reader: impl Read, expected: u64, room: u64) -> io::Result<Option<Vec<u8>>> {
    let mut bytes = Vec::with_capacity(usize::try_from(expected).unwrap_or_default());
    reader.take(room + 1).read_to_end(&mut bytes)?;
    Ok((bytes.len() as u64 <= room).then_some(bytes))
}

pub(super) fn unreadable(error: &io::Error) -> Diagnostic {
    match error.kind() {
        io::ErrorKind::NotFound => {
            Diagnostic::new("there is no such file").remedy("Check the path.")
        }
        io::ErrorKind::IsADirectory => {
            Diagnostic::new("this is a folder").remedy("Name the YAML or JSON file in it.")
        }
        _ => Diagnostic::new(format!("the file cannot be read: {error}")),
    }
}

/// Decodes UTF-8, or UTF-16 that has a byte-order mark.
pub(super) fn text<'a>(name: &str, bytes: &'a [u8]) -> Result<Cow<'a, str>, Diagnostic> {
    let (text, _, malformed) = encoding_rs::UTF_8.decode(bytes);
    // YAML parsers take a NUL for the end of the file, and would drop the rest.
    let Some((before, _)) = text.split_once(if malformed { '\u{fffd}' } else { '\0' }) else {
        return Ok(text);
    };
    let column = before.chars().rev().take_while(|c| *c != '\n').count() + 1;
    Err(
        Diagnostic::new("the file is not text in the UTF-8 encoding")
            .at(Place::new(name, before.split('\n').count(), column))
            .remedy("Save it as UTF-8."),
    )
}
