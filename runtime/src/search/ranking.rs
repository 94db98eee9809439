//! Chooses the hits one by one, each with an eye to what the earlier ones leave to do.

use std::collections::BTreeMap;

use super::Index;
use super::action::Action;
use super::profile::Profile;
use super::relevance::{self, Relevance};
use super::request::{Request, Topic};

/// How many of the best direct matches compete for each place.
const CANDIDATES_PER_HIT: usize = 10;

/// The factor on a topic once a hit has dealt with it, which lets a request's other steps in.
const DEALT_WITH: f32 = 0.9;

/// In finding the best tool for one step, the factor on the topics of the others. That tool's
/// score is raised by the next factor, up to a part of the best score.
const OTHER_STEP: f32 = 0.4;
const STEP_BOOST: f32 = 2.5;
const BEST_STEP: f32 = 0.85;

/// The part of a hit's score that goes to its likeliest supplier, by what the request gives.
const FOR_A_NAME: f32 = 1.0;
const FOR_A_DESCRIPTION: f32 = 0.8;
const BESIDE_AN_ID: f32 = 0.5;

/// The factor from one supplier of a tool to the next, and on one whose id an earlier one gives.
const NEXT_SUPPLIER: f32 = 0.85;
const ALTERNATIVE: f32 = 0.7;

/// What the lesser of a tool's own and lent scores adds to the greater.
const BOTH: f32 = 0.2;

/// The part of a hit's score that goes to a step which a name implies: searching for it, and
/// reading about what the first hit, or a later one, finds.
const IMPLIED_SEARCH: f32 = 0.45;
const IMPLIED_DETAILS: f32 = 0.6;
const FURTHER_DETAILS: f32 = 0.4;

pub(super) struct Ranking<'a> {
    index: &'a Index,
    request: &'a Request,
    is_offered: &'a dyn Fn(&Profile) -> bool,
    relevance: Vec<Relevance>,
    /// For each topic, how much it still counts.
    interest: Vec<f32>,
    /// The tools in the running, each with the score that earlier hits have lent it.
    candidates: BTreeMap<usize, f32>,
    hits: Vec<usize>,
}

impl<'a> Ranking<'a> {
    pub(super) fn new(
        index: &'a Index,
        request: &'a Request,
        is_offered: &'a dyn Fn(&Profile) -> bool,
    ) -> Self {
        Self {
            index,
            request,
            is_offered,
            relevance: relevance::of_all(request, &index.terms, &index.profiles),
            interest: vec![1.0; request.topics.len()],
            candidates: BTreeMap::new(),
            hits: Vec::new(),
        }
    }

    /// The positions of the best tools. One that the request `named` comes first.
    pub(super) fn best(mut self, named: Option<usize>, limit: usize) -> Vec<usize> {
        let mut direct: Vec<_> = self
            .offered()
            .map(|(tool, _)| (tool, self.direct(tool)))
            .collect();
        direct.retain(|&(_, score)| score > 0.0);
        direct.sort_by(|a, b| b.1.total_cmp(&a.1));
        direct.truncate(limit.saturating_mul(CANDIDATES_PER_HIT));
        self.candidates
            .extend(direct.iter().map(|&(tool, _)| (tool, 0.0)));
        let top = direct.first().map_or(1.0, |&(_, score)| score);
        self.lend_to_steps(top);
        let first = named.or(direct.first().map(|&(tool, _)| tool));
        let mut next = first
            .or_else(|| self.search_for_a_name())
            .map(|tool| (tool, top));
        while let Some((tool, score)) = next.filter(|_| self.hits.len() < limit) {
            self.take(tool, score);
            next = self.leader();
        }
        self.hits
    }

    fn offered(&self) -> impl Iterator<Item = (usize, &'a Profile)> + use<'a> {
        let is_offered = self.is_offered;
        let profiles = self.index.profiles.iter().enumerate();
        profiles.filter(move |(_, profile)| is_offered(profile))
    }

    fn direct(&self, tool: usize) -> f32 {
        self.score(tool, &self.interest, &self.request.steps)
    }

    fn score(&self, tool: usize, interest: &[f32], wanted: &[Action]) -> f32 {
        let both = self.relevance.get(tool).zip(self.index.profiles.get(tool));
        both.map_or(0.0, |(found, profile)| {
            found.score(interest) * profile.action.suits(wanted)
        })
    }

    /// Of a request such as "create a list and add Ada to it", each step gets its best tool.
    fn lend_to_steps(&mut self, top: f32) {
        let request = self.request;
        if request.steps.len() < 2 {
            return;
        }
        for (step, &action) in request.steps.iter().enumerate() {
            let is_in_step = |topic: &Topic| topic.step == Some(step);
            let interest = |topic| if is_in_step(topic) { 1.0 } else { OTHER_STEP };
            let interest: Vec<_> = request.topics.iter().map(interest).collect();
            let tools = self
                .offered()
                .map(|(tool, _)| (tool, self.score(tool, &interest, &[action])));
            if let Some((tool, score)) = first_best(tools) {
                self.lend(Some(tool), (STEP_BOOST * score).min(BEST_STEP * top));
            }
        }
    }

    fn leader(&self) -> Option<(usize, f32)> {
        let scored = self.candidates.iter().map(|(&tool, &lent)| {
            let direct = self.direct(tool);
            (tool, direct.max(lent) + BOTH * direct.min(lent))
        });
        first_best(scored)
    }

    fn take(&mut self, tool: usize, score: f32) {
        self.candidates.remove(&tool);
        self.hits.push(tool);
        let Some(profile) = self.index.profiles.get(tool) else {
            return;
        };
        self.lend_to_suppliers(profile, score);
        let implied = score * self.request.naming();
        let is_first = self.hits.len() == 1;
        if is_first && !profile.is_search {
            self.lend(self.search_for_a_name(), IMPLIED_SEARCH * implied);
        }
        let part = if is_first {
            IMPLIED_DETAILS
        } else {
            FURTHER_DETAILS
        };
        self.lend(self.details_after(profile), part * implied);
        let gains = self.relevance.get(tool).into_iter();
        for &(topic, _) in gains.flat_map(|found| &found.gains) {
            if let Some(interest) = self.interest.get_mut(topic) {
                *interest *= DEALT_WITH;
            }
        }
    }

    fn lend_to_suppliers(&mut self, profile: &Profile, score: f32) {
        let mut lent = score * self.need_for_suppliers();
        let mut subjects = Vec::new();
        for (position, supplier) in self.suppliers(profile) {
            let subject = supplier.subject_stem();
            let earlier = subjects.iter().filter(|&earlier| *earlier == subject);
            self.lend(
                Some(position),
                earlier.fold(lent, |lent, _| lent * ALTERNATIVE),
            );
            subjects.push(subject);
            lent *= NEXT_SUPPLIER;
        }
    }

    fn lend(&mut self, tool: Option<usize>, score: f32) {
        if let Some(tool) = tool.filter(|tool| score > 0.0 && !self.hits.contains(tool)) {
            let lent = self.candidates.entry(tool).or_default();
            *lent = lent.max(score);
        }
    }

    fn need_for_suppliers(&self) -> f32 {
        match (self.request.has_id, self.request.has_name) {
            (true, false) => 0.0,
            (true, true) => BESIDE_AN_ID,
            (false, true) => FOR_A_NAME,
            (false, false) => FOR_A_DESCRIPTION,
        }
    }

    /// The suppliers of the ids that the request does not give, those that suit it first.
    fn suppliers(&self, profile: &Profile) -> Vec<(usize, &'a Profile)> {
        let (index, request) = (self.index, self.request);
        let named = profile
            .tool
            .suppliers
            .iter()
            .filter_map(|name| index.named(name));
        let numbered = request.stems_of(|topic| topic.is_numbered);
        let is_given = |it: &Profile| {
            it.subject_stem()
                .is_some_and(|stem| numbered.contains(&stem))
        };
        let wanted = |supplier| (self.is_offered)(supplier) && !is_given(supplier);
        let mut suppliers: Vec<_> = named.filter(|&(_, supplier)| wanted(supplier)).collect();
        suppliers.sort_by_key(
            |(_, supplier)| match (supplier.is_personal, request.is_personal) {
                (true, true) => 0,
                (false, _) if supplier.is_search && request.has_name => 1,
                (false, _) => 2,
                (true, false) => 3,
            },
        );
        suppliers
    }

    /// The search tool that suits the request best, if a name in it has to be looked up.
    fn search_for_a_name(&self) -> Option<usize> {
        let is_sentence = self.request.has_name && !self.request.steps.is_empty();
        if self.hits.is_empty() && !is_sentence {
            return None;
        }
        let searches = self.offered().filter(|(_, profile)| profile.is_search);
        Some(first_best(searches.map(|(tool, _)| (tool, self.direct(tool))))?.0)
    }

    /// The tool that tells more about what `finder` finds, if the request is a question.
    fn details_after(&self, finder: &Profile) -> Option<usize> {
        if Action::Read.suits(&self.request.steps) < 1.0 {
            return None;
        }
        let details = self.offered().filter(|(_, profile)| {
            profile.tool.suppliers.contains(&finder.tool.name) && profile.is_detail()
        });
        Some(first_best(details.map(|(tool, _)| (tool, self.direct(tool))))?.0)
    }
}

/// Of equal scores the first wins, so that results follow the order of the tools.
fn first_best(scored: impl Iterator<Item = (usize, f32)>) -> Option<(usize, f32)> {
    scored.reduce(|best, other| if other.1 > best.1 { other } else { best })
}
