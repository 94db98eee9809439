//! Lines for the operator that are no part of the log.

use std::io::{self, Write};

/// Unlike `eprintln!`, it does not panic if nobody reads.
pub(super) fn tell(line: &str) {
    let _ = writeln!(io::stderr(), "{line}");
}
