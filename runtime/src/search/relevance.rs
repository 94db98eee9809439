//! How well each tool matches the words of a request.

use super::action::Action;
use super::profile::Profile;
use super::request::{Request, Topic};
use super::terms::Terms;
use super::words;

/// What a match counts for, beside one of the very word.
const OTHER_FORM: f32 = 0.7;

/// The factor on a tool whose name, path and summary the request does not touch. It rises to one
/// as the request covers them, so that a plain tool beats its more specialised relatives.
const UNCOVERED: f32 = 0.35;

/// The factor on a tool for the caller's own things, if the request is about those or is not.
const PERSONAL: f32 = 1.3;
const NEEDLESSLY_PERSONAL: f32 = 0.85;

/// The factor on a read that takes an id when the request means nothing in particular, and on one
/// that takes none when it does.
const NEEDLESS_ID: f32 = 0.8;
const UNUSED_NAME: f32 = 0.85;

/// The factor on deleting a team, for "remove Ada from the team".
const WHOLE_CONTAINER: f32 = 0.5;

#[derive(Debug, Clone, Default)]
pub(super) struct Relevance {
    /// Pairs of a topic's position and what that topic adds to the score.
    pub gains: Vec<(usize, f32)>,
    coverage: f32,
    factor: f32,
}

impl Relevance {
    /// The score, when each topic counts for its factor in `interest`.
    pub(super) fn score(&self, interest: &[f32]) -> f32 {
        let gain = |&(topic, gain): &(usize, f32)| gain * interest.get(topic).unwrap_or(&1.0);
        self.factor * self.gains.iter().map(gain).sum::<f32>()
    }
}

/// The relevance of each of the tools, in their order.
pub(super) fn of_all(request: &Request, terms: &Terms, profiles: &[Profile]) -> Vec<Relevance> {
    let mut all = vec![Relevance::default(); profiles.len()];
    for (position, topic) in request.topics.iter().enumerate() {
        let matches = matches(topic, terms, profiles.len());
        let users = matches.iter().map(|found| found.strength).sum();
        let importance = topic.weight * terms.rarity(users);
        for (relevance, found) in all.iter_mut().zip(matches) {
            if found.strength > 0.0 {
                relevance
                    .gains
                    .push((position, importance * found.strength));
                relevance.coverage += topic.weight * found.share;
            }
        }
    }
    let is_particular = request.is_particular();
    let containers = request.stems_of(|topic| topic.is_container);
    let is_container = |stem: String| containers.contains(&stem);
    let matching = all
        .iter_mut()
        .zip(profiles)
        .filter(|(found, _)| !found.gains.is_empty());
    for (relevance, profile) in matching {
        let covered = UNCOVERED + (1.0 - UNCOVERED) * relevance.coverage.min(1.0);
        relevance.factor = covered * fit(profile, request, is_particular);
        if !containers.is_empty()
            && profile.makes_or_unmakes()
            && profile.subject_stem().is_some_and(is_container)
        {
            relevance.factor *= WHOLE_CONTAINER;
        }
    }
    all
}

/// How well a tool suits a request, apart from its words and its action.
fn fit(profile: &Profile, request: &Request, is_particular: bool) -> f32 {
    let ownership = match (profile.is_personal, request.is_personal) {
        (true, true) => PERSONAL,
        (true, false) if profile.action == Action::Read => NEEDLESSLY_PERSONAL,
        _ => 1.0,
    };
    let scope = match (profile.action, profile.takes_id(), is_particular) {
        (Action::Read, true, false) => NEEDLESS_ID,
        (Action::Read, false, true) if !profile.is_search => UNUSED_NAME,
        _ => 1.0,
    };
    ownership * scope
}

#[derive(Debug, Clone, Copy, Default)]
struct Match {
    strength: f32,
    share: f32,
}

/// For each tool, its best match among the forms and synonyms of `topic`.
fn matches(topic: &Topic, terms: &Terms, tools: usize) -> Vec<Match> {
    let mut matches = vec![Match::default(); tools];
    for (word, closeness) in topic.words() {
        for term in terms.forms_of(word) {
            let is_same = words::differ_only_in_number(word, &term.word);
            let closeness = closeness * if is_same { 1.0 } else { OTHER_FORM };
            for used in &term.uses {
                if let Some(found) = matches.get_mut(used.tool) {
                    found.strength = found.strength.max(closeness * used.strength());
                    found.share = found.share.max(closeness * used.share);
                }
            }
        }
    }
    matches
}
