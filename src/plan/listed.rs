//! What a server's `tools/list` will hold, short of its operator's settings.

use super::{Plan, Tool};
use crate::contract::{Access, BuiltIn, Listing, MAX_LISTED_TOOLS, Needs};

#[derive(Debug)]
pub struct Listed<'a> {
    /// A model finds the tools by search, and only the pinned ones are listed.
    pub searched: bool,
    pub tools: Vec<&'a Tool>,
    pub built_ins: Vec<&'static str>,
}

impl<'a> Listed<'a> {
    pub fn of(plan: &'a Plan) -> Self {
        let all = Self::in_mode(plan, false);
        let searched = match plan.service.listing {
            Listing::All => false,
            Listing::Search => true,
            Listing::Auto => all.total() > MAX_LISTED_TOOLS,
        };
        if searched {
            Self::in_mode(plan, true)
        } else {
            all
        }
    }

    fn in_mode(plan: &'a Plan, searched: bool) -> Self {
        let tools: Vec<_> = plan
            .tools
            .iter()
            .filter(|tool| tool.pinned || !searched)
            .collect();
        let needs = Needs {
            search: searched,
            writes: plan.tools.iter().any(|tool| tool.access != Access::Read),
            edits: plan.service.has_edits,
            lists: searched || tools.iter().any(|tool| tool.search.lists),
            batches: tools
                .iter()
                .any(|tool| tool.definition.policy.is_batched(false)),
            jobs: (tools.iter()).any(|tool| tool.definition.policy.background.is_some()),
        };
        let built_ins = BuiltIn::listed(needs).map(BuiltIn::name).collect();
        Self {
            searched,
            tools,
            built_ins,
        }
    }

    pub fn total(&self) -> usize {
        self.tools.len() + self.built_ins.len()
    }
}
