//! Chooses the hits one by one, each with an eye to what the earlier ones leave to do.

use std::collections::BTreeMap;

use super::Index;
use super::action::Action;
use super::profile::Profile;
use super::relevance::{self, Relevance};
use super::request::Request;
use super::words;

/// How many of the best direct matches compete for each place.
const CANDIDATES_PER_HIT: usize = 10;

/// The factor on a topic once a hit has dealt with it, which lets a request's other steps in.
const DEALT_WITH: f32 = 0.8;

/// The part of a hit's score that goes to its likeliest supplier, by what the request gives.
const FOR_A_NAME: f32 = 1.0;
const FOR_A_DESCRIPTION: f32 = 0.8;
const BESIDE_AN_ID: f32 = 0.5;

/// The factor from one supplier of a tool to the next.
const NEXT_SUPPLIER: f32 = 0.7;

/// The part of the best score that goes to a step which the request only implies.
const IMPLIED: f32 = 0.6;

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
        let relevance = self.relevance.get(tool);
        relevance.map_or(0.0, |relevance| relevance.score(&self.interest))
    }

    fn leader(&self) -> Option<(usize, f32)> {
        let scored = self.candidates.iter().map(|(&tool, &lent)| {
            let direct = self.direct(tool);
            (tool, direct.max(lent) + 0.2 * direct.min(lent))
        });
        first_best(scored)
    }

    fn take(&mut self, tool: usize, score: f32) {
        self.candidates.remove(&tool);
        self.hits.push(tool);
        let Some(profile) = self.index.profiles.get(tool) else {
            return;
        };
        let mut part = self.need_for_suppliers();
        for supplier in self.suppliers(profile) {
            self.lend(Some(supplier), part * score);
            part *= NEXT_SUPPLIER;
        }
        if self.request.has_name {
            if self.hits.len() == 1 && profile.tool.suppliers.is_empty() {
                self.lend(self.search_for_a_name(), IMPLIED * score);
            }
            self.lend(self.details_after(profile), IMPLIED * score);
        }
        let gains = self
            .relevance
            .get(tool)
            .into_iter()
            .flat_map(|found| &found.gains);
        for &(topic, _) in gains {
            if let Some(interest) = self.interest.get_mut(topic) {
                *interest *= DEALT_WITH;
            }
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
    fn suppliers(&self, profile: &Profile) -> Vec<usize> {
        let named = profile.tool.suppliers.iter();
        let mut suppliers: Vec<_> = named
            .filter_map(|name| self.index.named(name))
            .filter(|(_, supplier)| (self.is_offered)(supplier) && !self.is_numbered(supplier))
            .collect();
        let request = self.request;
        suppliers.sort_by_key(|(_, supplier)| {
            supplier.is_personal != request.is_personal
                && (supplier.is_personal || request.is_personal)
        });
        suppliers
            .into_iter()
            .map(|(position, _)| position)
            .collect()
    }

    /// Whether the request gives the number of one of the things that `supplier` lists.
    fn is_numbered(&self, supplier: &Profile) -> bool {
        let Some(subject) = supplier
            .subject()
            .map(|word| words::stem(&word.to_lowercase()))
        else {
            return false;
        };
        let numbered = self.request.topics.iter().filter(|topic| topic.is_numbered);
        let mut nouns =
            numbered.flat_map(|topic| topic.synonyms.iter().copied().chain([topic.word.as_str()]));
        nouns.any(|noun| words::stem(noun) == subject)
    }

    /// The search tool that suits the request best, if a name in it has to be looked up.
    fn search_for_a_name(&self) -> Option<usize> {
        if !self.request.has_name || self.request.actions.is_empty() {
            return None;
        }
        let searches = self.offered().filter(|(_, profile)| profile.is_search);
        Some(first_best(searches.map(|(tool, _)| (tool, self.direct(tool))))?.0)
    }

    /// The tool that tells more about what `finder` finds, if the request is a question.
    fn details_after(&self, finder: &Profile) -> Option<usize> {
        if Action::Read.suits(&self.request.actions) < 1.0 {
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
