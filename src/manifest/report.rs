//! Changes as a few lines for a person.

use indexmap::IndexMap;

use super::{Changes, Effect};
use crate::text::abridged;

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

/// How much a section shows.
#[derive(Debug, Clone, Copy)]
struct Room {
    lines: usize,
    /// For the tools that share a line.
    subjects: usize,
    /// For what a line says about them.
    findings: usize,
}

impl Room {
    fn new(detail: Detail, effect: Option<Effect>) -> Self {
        let (lines, subjects, findings) = match (detail, effect) {
            (Detail::Everything, _) => (usize::MAX, usize::MAX, usize::MAX),
            // No kind of weakened guard goes unmentioned.
            (Detail::Digest, Some(Effect::Widens)) => (usize::MAX, 6, usize::MAX),
            (Detail::Digest, Some(Effect::Breaks)) => (20, 4, 3),
            (Detail::Digest, Some(Effect::Neutral) | None) => (8, 4, 3),
        };
        Self {
            lines,
            subjects,
            findings,
        }
    }
}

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

        let mut texts: IndexMap<Vec<&str>, Vec<&str>> = IndexMap::new();
        for (text, subjects) in subjects {
            texts.entry(subjects).or_default().push(text);
        }

        let room = Room::new(detail, effect);
        let line = |(subjects, texts): (&Vec<&str>, &Vec<&str>)| {
            let names = abridged(subjects, room.subjects).join(", ");
            let texts = abridged(texts, room.findings).join("; ");
            // Behind a long list of names, what happened to them would be hard to find.
            if subjects.len() > 2 {
                format!("{texts}: {names}")
            } else {
                format!("{names}: {texts}")
            }
        };
        abridged(texts.iter().map(line), room.lines)
    }
}
