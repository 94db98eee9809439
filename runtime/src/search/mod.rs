//! Finds the tools for a model's query or a user's sentence, with no model and no network.
//!
//! [`query`] cuts the text into clauses, [`terms`] scores each word with BM25F, and [`ranking`]
//! picks the hits: some for each clause, and with them the tools that supply their ids.

mod lexicon;
mod profile;
mod query;
mod ranking;
mod terms;

use foldhash::HashMap;
use profile::Profile;
use terms::Terms;

use crate::catalog::Catalog;
use crate::declaration::{Declaration, Group};
use crate::vocabulary::words;
use crate::wording::start_of;

/// Each word costs a pass over the tools.
const MAX_QUERY_LEN: usize = 1000;

#[derive(Debug)]
pub(crate) struct Index {
    profiles: Vec<Profile>,
    by_name: HashMap<&'static str, usize>,
    terms: Terms,
}

impl Index {
    pub(crate) fn new(
        catalog: &Catalog,
        tools: impl Iterator<Item = (&'static Group, &'static Declaration)>,
    ) -> Self {
        let profile = |(group, tool)| Profile::new(group, tool, catalog.search_entry(tool));
        let profiles: Vec<_> = tools.map(profile).collect();
        let names = profiles.iter().map(|profile| profile.tool.name);
        Self {
            by_name: names.zip(0..).collect(),
            terms: Terms::new(&profiles),
            profiles,
        }
    }

    /// At most `limit` of the `visible` tools, of `group` if one is given, the best first.
    pub(crate) fn search(
        &self,
        text: &str,
        group: Option<&str>,
        limit: usize,
        visible: &dyn Fn(&Declaration) -> bool,
    ) -> Vec<&'static Declaration> {
        let is_offered = |profile: &Profile| {
            group.is_none_or(|group| profile.group.name == group) && visible(profile.tool)
        };
        let text = start_of(text, MAX_QUERY_LEN);
        let query = query::parse(text, &self.terms);
        let hits = ranking::best(self, &query, self.named_by(text), &is_offered);
        hits.take(limit).collect()
    }

    /// The tool whose name the whole text is, in any spelling: `listPets`, `list pets`.
    fn named_by(&self, text: &str) -> Option<usize> {
        let exact = self.by_name.get(text.trim()).copied();
        let mut names = self.profiles.iter().map(|profile| profile.tool.name);
        exact.or_else(|| names.position(|name| words::same(name, text)))
    }
}

#[cfg(test)]
mod tests;
