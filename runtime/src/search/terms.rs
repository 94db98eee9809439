//! The inverted index, and BM25F over it.

use std::mem::replace;
use std::ops::Range;

use foldhash::HashMap;

use super::lexicon::{self, LEXICON};
use super::profile::{Profile, fixed_segments};

/// BM25's `k1`: the weight at which a word has half of the strength that it can reach.
const SATURATION: f32 = 2.0;

#[derive(Debug, Clone, Copy)]
struct Field {
    weight: f32,
    /// A text with more words than this counts for less, word by word.
    usual_length: f32,
    /// It is one of the [`LABELS`] that say what a tool is called.
    is_label: bool,
}

const fn field(weight: f32, usual_length: f32, is_label: bool) -> Field {
    Field {
        weight,
        usual_length,
        is_label,
    }
}

const NAME: Field = field(2.0, 4.0, true);
const PATH: Field = field(1.5, 4.0, true);
const SUMMARY: Field = field(2.0, 6.0, true);
const KEYWORDS: Field = field(6.0, 30.0, false);
const CHOICES: Field = field(2.0, 10.0, false);
const PROSE: Field = field(0.5, 20.0, false);
const LABELS: f32 = 3.0;

/// How well a word fits one tool.
#[derive(Debug, Clone, Copy, Default)]
pub(super) struct Match {
    pub score: f32,
    /// How much of the tool's name, path and summary the word is, from 0 to 1.
    pub coverage: f32,
}

#[derive(Debug)]
struct Term {
    /// In the order of the tools.
    postings: Vec<Posting>,
    /// While the index is built: the last field that had it, so that it counts once in each.
    last_field: usize,
}

#[derive(Debug, Clone, Copy)]
struct Posting {
    tool: usize,
    weight: f32,
    coverage: f32,
}

#[derive(Debug, Default)]
pub(super) struct Terms {
    terms: Vec<Term>,
    by_stem: HashMap<String, usize>,
    tools: usize,
}

impl Terms {
    pub(super) fn new(profiles: &[Profile]) -> Self {
        let mut builder = Builder::default();
        builder.index.tools = profiles.len();
        for (tool, profile) in profiles.iter().enumerate() {
            let is_identity = profile.is_personal && profile.tool.route.ends_with("/me");
            let path = fixed_segments(profile.tool).chain(is_identity.then_some("user profile"));
            builder.add(tool, NAME, [profile.name()]);
            builder.add(tool, PATH, path);
            builder.add(tool, SUMMARY, [profile.summary()]);
            builder.add(tool, KEYWORDS, profile.tool.keywords.iter().copied());
            builder.add(tool, CHOICES, [&*profile.entry.choices]);
            builder.add(tool, PROSE, [&*profile.entry.details, profile.group.name]);
            builder.add(tool, PROSE, [&*profile.entry.fields]);
        }
        builder.finish()
    }

    fn postings(&self, stem: &str) -> &[Posting] {
        let term = self.by_stem.get(stem);
        term.map_or(&[], |&term| &self.terms[term].postings)
    }

    pub(super) fn has(&self, stem: &str) -> bool {
        !self.postings(stem).is_empty()
    }

    /// The commonest stem that is one slip of the finger away from that of `word`.
    pub(super) fn nearest(&self, word: &str) -> Option<&str> {
        let stem = lexicon::stem(word);
        let near = self.by_stem.iter().filter(|(known, _)| {
            known.chars().next() == stem.chars().next()
                && [word, &stem]
                    .iter()
                    .any(|it| strsim::osa_distance(known, it) == 1)
        });
        let commonest = near.max_by_key(|&(_, &term)| (self.terms[term].postings.len(), term));
        commonest.map(|(known, _)| known.as_str())
    }

    /// For each tool, its best match among stems that stand for one thing, each with its weight.
    pub(super) fn matches(&self, stems: impl Iterator<Item = (String, f32)>) -> Vec<Match> {
        let mut matches = vec![Match::default(); self.tools];
        for (stem, weight) in stems {
            for posting in self.postings(&stem) {
                let strength = posting.weight / (posting.weight + SATURATION);
                let best = &mut matches[posting.tool];
                best.score = best.score.max(weight * strength);
                best.coverage = best.coverage.max(weight * posting.coverage);
            }
        }
        let rarity = self.rarity(matches.iter().map(|found| found.score).sum());
        matches.iter_mut().for_each(|found| found.score *= rarity);
        matches
    }

    /// BM25's inverse document frequency, for a word that `users` of the tools use.
    fn rarity(&self, users: f32) -> f32 {
        (1.0 + ((self.tools as f32 - users).max(0.0) + 0.5) / (users + 0.5)).ln()
    }
}

#[derive(Debug, Default)]
struct Builder<'a> {
    index: Terms,
    /// The terms of each piece of text, so that it is split and stemmed only once.
    by_piece: HashMap<&'a str, Range<usize>>,
    piece_terms: Vec<usize>,
    /// The terms of the field at hand.
    found: Vec<usize>,
    fields: usize,
    /// For each name, path and summary, its terms and the places of their postings.
    labels: Vec<Vec<(usize, usize)>>,
}

impl<'a> Builder<'a> {
    fn add(&mut self, tool: usize, field: Field, texts: impl IntoIterator<Item = &'a str>) {
        self.fields += 1;
        self.found.clear();
        for piece in texts.into_iter().flat_map(str::split_ascii_whitespace) {
            for place in self.terms_of(piece) {
                let term = self.piece_terms[place];
                if replace(&mut self.index.terms[term].last_field, self.fields) != self.fields {
                    self.found.push(term);
                }
            }
        }
        let excess = (self.found.len() as f32 / field.usual_length).max(1.0);
        let weight = field.weight / excess.sqrt();
        let mut label = Vec::new();
        for &term in &self.found {
            let postings = &mut self.index.terms[term].postings;
            match postings.last_mut() {
                Some(last) if last.tool == tool => last.weight += weight,
                _ => postings.push(Posting {
                    tool,
                    weight,
                    coverage: 0.0,
                }),
            }
            if field.is_label {
                label.push((term, postings.len() - 1));
            }
        }
        self.labels.extend(field.is_label.then_some(label));
    }

    /// Where the terms of a piece without spaces stand in `piece_terms`.
    fn terms_of(&mut self, piece: &'a str) -> Range<usize> {
        if let Some(known) = self.by_piece.get(piece) {
            return known.clone();
        }
        let terms: Vec<_> = if piece.contains(|c: char| !c.is_alphanumeric()) {
            let runs = piece.split(|c: char| !c.is_alphanumeric());
            let places: Vec<_> = runs.flat_map(|run| self.terms_of(run)).collect();
            places
                .iter()
                .map(|&place| self.piece_terms[place])
                .collect()
        } else {
            intern(&mut self.index, piece)
        };
        let places = self.piece_terms.len()..self.piece_terms.len() + terms.len();
        self.piece_terms.extend(terms);
        self.by_piece.insert(piece, places.clone());
        places
    }

    /// Divides each label among its words, by how few labels have them.
    fn finish(mut self) -> Terms {
        let mut uses = vec![0.0; self.index.terms.len()];
        for &(term, _) in self.labels.iter().flatten() {
            uses[term] += 1.0 / LABELS;
        }
        let mass: Vec<_> = uses.iter().map(|&uses| self.index.rarity(uses)).collect();
        for label in &self.labels {
            let total: f32 = label.iter().map(|&(term, _)| mass[term]).sum();
            for &(term, place) in label {
                self.index.terms[term].postings[place].coverage += mass[term] / total / LABELS;
            }
        }
        self.index
    }
}

fn intern(index: &mut Terms, run: &str) -> Vec<usize> {
    let words = lexicon::words_of(run).into_iter();
    let term = |word: String| {
        *index
            .by_stem
            .entry(lexicon::stem(&word))
            .or_insert_with(|| {
                index.terms.push(Term {
                    postings: Vec::new(),
                    last_field: 0,
                });
                index.terms.len() - 1
            })
    };
    words.filter(|it| !LEXICON.ignores(it)).map(term).collect()
}
