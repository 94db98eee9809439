//! Changes as a few lines for a person.

use indexmap::IndexMap;

use super::{Changes, Effect};

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Detail {
    Digest,
    Everything,
}

#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Section {
    /// `None` for the operations that were left out.
    pub effect: Option<Effect>,
    pub heading: &'static str,
    pub lines: Vec<String>,
}

/// What a digest shows of one section, and of the tools that share one line.
const MOST_LINES: usize = 12;
const MOST_SUBJECTS: usize = 4;

impl Changes {
    /// As in `2 added, 1 changed`. It is empty if no tool changed.
    pub fn tally(&self) -> String {
        let counts = [
            (self.added, "added"),
            (self.removed, "removed"),
            (self.changed, "changed"),
            (self.reworded, "reworded"),
        ];
        let counts = counts.iter().filter(|(count, _)| *count > 0);
        let counts: Vec<String> = counts
            .map(|(count, verb)| format!("{count} {verb}"))
            .collect();
        counts.join(", ")
    }

    /// The sections that have something to say.
    pub fn sections(&self, detail: Detail) -> Vec<Section> {
        let headings = [
            (Some(Effect::Breaks), "Breaks callers"),
            (Some(Effect::Widens), "Widens access"),
            (Some(Effect::Neutral), "Other changes"),
            (None, "Left out"),
        ];
        let sections = headings.into_iter().map(|(effect, heading)| Section {
            effect,
            heading,
            lines: self.lines(effect, detail),
        });
        sections
            .filter(|section| !section.lines.is_empty())
            .collect()
    }

    /// Whether a digest leaves anything unsaid.
    pub fn is_abridged(&self) -> bool {
        self.sections(Detail::Digest) != self.sections(Detail::Everything)
    }

    fn lines(&self, effect: Option<Effect>, detail: Detail) -> Vec<String> {
        let mut subjects: IndexMap<&str, Vec<&str>> = IndexMap::new();
        let findings = self.findings.iter();
        let findings = findings.filter(|(_, finding)| Some(finding.effect) == effect);
        let findings = findings.map(|(tool, finding)| (tool, &finding.text));
        let left_out = self.left_out.iter().filter(|_| effect.is_none());
        for (subject, text) in findings.chain(left_out.map(|(route, reason)| (route, reason))) {
            subjects.entry(text).or_default().push(subject);
        }

        let (most_subjects, most_lines) = match (detail, effect) {
            (Detail::Everything, _) => (usize::MAX, usize::MAX),
            // No kind of weakened guard goes unmentioned.
            (Detail::Digest, Some(Effect::Widens)) => (MOST_SUBJECTS, usize::MAX),
            (Detail::Digest, _) => (MOST_SUBJECTS, MOST_LINES),
        };
        let shown = subjects.iter().take(most_lines);
        let mut lines: Vec<String> = shown
            .map(|(text, subjects)| format!("{}: {text}", list(subjects, most_subjects)))
            .collect();
        if subjects.len() > most_lines {
            lines.push(format!("and {} more", subjects.len() - most_lines));
        }
        lines
    }
}

/// `a, b, c`, or `a, b and 7 more` if there are more than `most`.
pub(super) fn list(items: &[impl AsRef<str>], most: usize) -> String {
    let shown = if items.len() > most {
        most - 1
    } else {
        items.len()
    };
    let names: Vec<&str> = items.iter().take(shown).map(AsRef::as_ref).collect();
    match items.len() - shown {
        0 => names.join(", "),
        more => format!("{} and {more} more", names.join(", ")),
    }
}
