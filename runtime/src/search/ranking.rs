//! Scores the tools for each clause of a query, and picks the hits one by one.

use super::Index;
use super::profile::Profile;
use super::query::{Clause, Query};
use super::terms::Match;
use crate::declaration::Declaration;
use crate::vocabulary::verbs::Action;

/// What the words of the other clauses count for: "stop the worker, then delete it".
const OTHER_CLAUSE: f32 = 0.4;

/// The factor on a tool whose name, path and summary the query does not touch. It rises to one as
/// the query covers them, so that a plain tool beats its more specialised relatives.
const UNCOVERED: f32 = 0.35;

/// The factors on a tool that does what the clause may mean, and on one that does something else.
const RELATED_ACTION: f32 = 0.8;
const OTHER_ACTION: f32 = 0.45;

/// The factor on a read of one thing, for a clause about many.
const NOT_A_LIST: f32 = 0.65;

/// The factor on a tool for the caller's own things, for a query about those.
const PERSONAL: f32 = 1.3;

/// How far a clause with weak matches is raised towards the best one, from 0 to 1.
const LEVELLING: f32 = 0.7;

/// The factor on a clause for each hit that it has had, which lets the others in.
const SERVED: f32 = 0.75;

/// The part of a hit's score that goes to its likeliest id source, and from each to the next.
const ID_SOURCE: f32 = 0.9;

/// The part of the top score that goes to a tool that searches, for a query with a name in it.
const NAME_LOOKUP: f32 = 0.5;

/// The offered tools that fit, the best first. The one that the query `named` goes before all.
pub(super) fn best<'a>(
    index: &'a Index,
    query: &Query,
    named: Option<usize>,
    is_offered: &dyn Fn(&Profile) -> bool,
) -> impl Iterator<Item = &'static Declaration> + use<'a> {
    let scores = scores(index, query);
    let highest = |scores: &Vec<f32>| scores.iter().copied().fold(f32::EPSILON, f32::max);
    let top = scores.iter().map(highest).fold(0.0, f32::max);
    let interest = |scores| (top / highest(scores)).powf(LEVELLING);
    let mut ranking = Ranking {
        index,
        interest: scores.iter().map(interest).collect(),
        scores,
        lent: vec![0.0; index.profiles.len()],
        is_open: index.profiles.iter().map(is_offered).collect(),
    };
    if query.has_name
        && let Some(search) = ranking.best_search()
    {
        ranking.lend(search, top * NAME_LOOKUP);
    }
    let mut named = named.filter(|&tool| ranking.is_open[tool]);
    std::iter::from_fn(move || {
        let score = |tool| ranking.score(tool);
        let leader = || {
            ranking
                .leader_among(|_| true, score)
                .filter(|&tool| score(tool) > 0.0)
        };
        let tool = named.take().or_else(leader)?;
        ranking.take(tool);
        Some(index.profiles[tool].tool)
    })
}

/// For each clause, the score of each tool.
fn scores(index: &Index, query: &Query) -> Vec<Vec<f32>> {
    let tools = index.profiles.len();
    let add = |sums: &mut [Match], matches: &[Match], weight: f32| {
        for (sum, found) in sums.iter_mut().zip(matches) {
            sum.score += weight * found.score;
            sum.coverage += weight * found.coverage;
        }
    };
    let mut sums = vec![vec![Match::default(); tools]; query.clauses.len()];
    for (own, clause) in query.clauses.iter().enumerate() {
        for topic in &clause.topics {
            let matches = index.terms.matches(topic.stems());
            for (place, sums) in sums.iter_mut().enumerate() {
                let part = if place == own { 1.0 } else { OTHER_CLAUSE };
                add(sums, &matches, part * topic.weight);
            }
        }
    }
    let for_clause = |(clause, sums): (&Clause, Vec<Match>)| {
        let score = |(profile, sum): (&Profile, Match)| {
            let covered = UNCOVERED + (1.0 - UNCOVERED) * sum.coverage.min(1.0);
            sum.score * covered * fit(profile, clause, query)
        };
        index.profiles.iter().zip(sums).map(score).collect()
    };
    query.clauses.iter().zip(sums).map(for_clause).collect()
}

/// How well a tool suits a clause, apart from their words.
fn fit(profile: &Profile, clause: &Clause, query: &Query) -> f32 {
    let reads = profile.action.reads();
    let action = match (clause.action, profile.action) {
        // Without a verb, the harmless reading is the likelier one.
        (None | Some(Action::Read | Action::Search), _) if reads => 1.0,
        (None, _) => RELATED_ACTION,
        (Some(wanted), done) if wanted == done => 1.0,
        (Some(wanted), _) if wanted.reads() || reads => OTHER_ACTION,
        (Some(Action::Other), _) | (_, Action::Other | Action::Update) => RELATED_ACTION,
        _ => OTHER_ACTION,
    };
    action
        * factor(
            reads && clause.wants_many && !profile.entry.lists,
            NOT_A_LIST,
        )
        * factor(profile.is_personal && query.is_personal, PERSONAL)
}

fn factor(applies: bool, factor: f32) -> f32 {
    if applies { factor } else { 1.0 }
}

struct Ranking<'a> {
    index: &'a Index,
    /// By clause and tool.
    scores: Vec<Vec<f32>>,
    /// For each clause, how much it still counts.
    interest: Vec<f32>,
    /// For each tool, the score that earlier hits have lent it.
    lent: Vec<f32>,
    /// For each tool, whether it is offered and not yet a hit.
    is_open: Vec<bool>,
}

impl Ranking<'_> {
    /// The clause that a tool suits best, and its score there.
    fn best_clause(&self, tool: usize) -> Option<(usize, f32)> {
        let clauses = self.scores.iter().zip(&self.interest);
        first_best(clauses.map(|(scores, it)| scores[tool] * it).enumerate())
    }

    fn own_score(&self, tool: usize) -> f32 {
        self.best_clause(tool).map_or(0.0, |(_, score)| score)
    }

    fn score(&self, tool: usize) -> f32 {
        self.own_score(tool).max(self.lent[tool])
    }

    fn leader_among(
        &self,
        counts: impl Fn(&Profile) -> bool,
        score: impl Fn(usize) -> f32,
    ) -> Option<usize> {
        let tools = self.index.profiles.iter().enumerate();
        let open = tools.filter(|&(tool, profile)| self.is_open[tool] && counts(profile));
        first_best(open.map(|(tool, _)| (tool, score(tool)))).map(|(tool, _)| tool)
    }

    fn best_search(&self) -> Option<usize> {
        let searches = |profile: &Profile| profile.action == Action::Search;
        self.leader_among(searches, |tool| self.own_score(tool))
    }

    fn take(&mut self, tool: usize) {
        let (index, score) = (self.index, self.score(tool));
        self.is_open[tool] = false;
        if let Some((clause, own_score)) = self.best_clause(tool)
            && own_score >= score
        {
            self.interest[clause] *= SERVED;
        }
        let sources = index.profiles[tool].id_sources();
        let mut share = score;
        for &source in sources.filter_map(|name| index.by_name.get(name)) {
            share *= ID_SOURCE;
            self.lend(source, share);
        }
    }

    fn lend(&mut self, tool: usize, score: f32) {
        self.lent[tool] = self.lent[tool].max(score);
    }
}

/// Of equal scores the first wins, so that results follow the order of the tools.
fn first_best(scored: impl Iterator<Item = (usize, f32)>) -> Option<(usize, f32)> {
    scored.reduce(|best, other| if other.1 > best.1 { other } else { best })
}
