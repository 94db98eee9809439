//! Errors for the person who runs the generator: where, why, and what to do about it.

use std::fmt::{self, Write};
use std::path::Path;

pub use crate::vocabulary::suggest::nearest;

#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Diagnostic {
    pub location: Option<Location>,
    pub cause: String,
    pub excerpt: Option<Box<Excerpt>>,
    pub help: Option<String>,
}

/// A line of a file, or the part of a long one that is near a position.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Excerpt {
    line: usize,
    before: String,
    after: String,
}

/// A file or URL, and a position in it. Lines and columns count from 1.
#[derive(Debug, Clone, PartialEq, Eq, PartialOrd, Ord)]
pub struct Location {
    pub file: String,
    pub line: Option<usize>,
    pub column: Option<usize>,
}

impl Diagnostic {
    pub fn new(cause: impl Into<String>) -> Self {
        Self {
            location: None,
            cause: cause.into(),
            excerpt: None,
            help: None,
        }
    }

    #[must_use]
    pub fn at(mut self, location: Location) -> Self {
        self.location = Some(location);
        self
    }

    #[must_use]
    pub fn help(mut self, help: impl Into<String>) -> Self {
        self.help = Some(help.into());
        self
    }

    /// Offers the nearest of `known` as the help, if one is near enough to `name`.
    #[must_use]
    pub fn suggest<'a>(self, name: &str, known: impl IntoIterator<Item = &'a str>) -> Self {
        match nearest(name, known) {
            Some(nearest) => self.help(format!("Did you mean `{nearest}`?")),
            None => self,
        }
    }
}

impl Excerpt {
    const MAX_BEFORE: usize = 30;
    const MAX_AFTER: usize = 70;

    pub fn new(text: &str, line: usize, column: usize) -> Option<Self> {
        let before = column.checked_sub(1)?;
        let skipped = before.saturating_sub(Self::MAX_BEFORE);
        let text = text.lines().nth(line.checked_sub(1)?)?;
        let mut text = text.chars().skip(skipped);
        let mut take = |count| String::from_iter(text.by_ref().take(count)).replace('\t', " ");
        Some(Self {
            line,
            before: take(before - skipped),
            after: take(Self::MAX_AFTER),
        })
    }
}

impl Location {
    /// A file as a whole.
    pub fn file(file: impl Into<String>) -> Self {
        Self {
            file: file.into(),
            line: None,
            column: None,
        }
    }

    pub fn new(file: impl Into<String>, line: usize, column: usize) -> Self {
        Self {
            file: file.into(),
            line: Some(line),
            column: Some(column),
        }
    }

    pub fn of_path(path: &Path) -> Self {
        Self::file(path.display().to_string())
    }

    pub fn mistake(&self, cause: impl Into<String>) -> Diagnostic {
        Diagnostic::new(cause).at(self.clone())
    }
}

/// Shows text from an input file with its control characters escaped, so that it cannot steer a
/// terminal or forge a line.
#[derive(Debug, Clone, Copy)]
pub struct Printable<'a>(pub &'a str);

impl fmt::Display for Printable<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.0.chars().try_for_each(|c| {
            if crate::text::is_invisible(c) {
                write!(f, "{}", c.escape_default())
            } else {
                f.write_char(c)
            }
        })
    }
}

impl fmt::Display for Location {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}", Printable(&self.file))?;
        [self.line, self.column]
            .into_iter()
            .map_while(|number| number)
            .try_for_each(|number| write!(f, ":{number}"))
    }
}

impl fmt::Display for Excerpt {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let (line, before) = (self.line.to_string(), Printable(&self.before).to_string());
        let (margin, indent) = (line.len(), before.chars().count());
        writeln!(f, "  {line} | {before}{}", Printable(&self.after))?;
        write!(f, "  {:margin$} | {:indent$}^", "", "")
    }
}

impl fmt::Display for Diagnostic {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        if let Some(location) = &self.location {
            write!(f, "{location}: ")?;
        }
        write!(f, "{}", Printable(&self.cause))?;
        if let Some(excerpt) = &self.excerpt {
            write!(f, "\n{excerpt}")?;
        }
        match &self.help {
            Some(help) => write!(f, "\n  help: {}", Printable(help)),
            None => Ok(()),
        }
    }
}

impl std::error::Error for Diagnostic {}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn shows_place_cause_and_help() {
        let diagnostic = Diagnostic::new("unknown key `sumary`")
            .at(Location::new("api.mcp.yaml", 7, 5))
            .suggest("sumary", ["name", "summary"]);
        assert_eq!(
            diagnostic.to_string(),
            "api.mcp.yaml:7:5: unknown key `sumary`\n  help: Did you mean `summary`?"
        );
    }

    #[test]
    fn escapes_what_would_steer_a_terminal() {
        let diagnostic = Diagnostic::new("a\u{1b}[2J\nb\u{202e}").at(Location::file("api.yaml"));
        assert_eq!(diagnostic.to_string(), r"api.yaml: a\u{1b}[2J\nb\u{202e}");
    }
}
