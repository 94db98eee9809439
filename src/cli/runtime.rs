//! The runtime's sources, embedded here so that editing them does not rebuild the library.

use include_dir::{Dir, include_dir};

static SOURCES: Dir<'_> = include_dir!("$CARGO_MANIFEST_DIR/runtime/src");

/// Each text file's path and content.
pub(super) fn sources() -> Vec<(&'static str, &'static str)> {
    let mut sources = Vec::new();
    let mut folders = vec![&SOURCES];
    while let Some(folder) = folders.pop() {
        folders.extend(folder.dirs());
        let files = folder.files();
        sources.extend(files.filter_map(|file| file.path().to_str().zip(file.contents_utf8())));
    }
    sources
}
