//! All of a server's tools as data: the API's, the hand-written and the built-in.

mod built_in;
mod custom;

use std::collections::HashMap;
use std::sync::{Arc, OnceLock};

use custom::CustomTools;
use parking_lot::RwLock;

use crate::caller::Caller;
use crate::catalog::Catalog;
use crate::config::Settings;
use crate::contract::{Access, BuiltIn, Definition, Listing, MAX_LISTED_TOOLS, Needs};
use crate::declaration::{Declaration, Group};
use crate::outcome::{Arguments, Failure};
use crate::search::Index;
use crate::validation::Validator;
use crate::vocabulary::suggest::nearest;
use crate::wording::unknown;

/// A tool that has been asked for, with its definition parsed.
#[derive(Debug)]
pub(crate) struct Entry {
    pub declaration: Declaration,
    pub definition: Arc<Definition>,
    pub kind: Kind,
    /// The operator's settings let clients call it.
    switched_on: bool,
    validator: OnceLock<Result<Validator, Failure>>,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum Kind {
    Api,
    Custom,
    BuiltIn(BuiltIn),
}

impl Entry {
    /// Converts and validates arguments. The schema is compiled on the first call.
    pub(crate) fn validate(
        &self,
        arguments: Arguments,
        catalog: &Catalog,
    ) -> Result<Arguments, Failure> {
        self.validator(catalog)?.check(arguments)
    }

    pub(crate) fn validator(&self, catalog: &Catalog) -> Result<&Validator, Failure> {
        let compile = || Validator::new(&self.definition, catalog);
        self.validator
            .get_or_init(compile)
            .as_ref()
            .map_err(Failure::clone)
    }

    /// The same tool, with other arguments or another request.
    pub(crate) fn with_definition(&self, definition: Definition) -> Self {
        Self {
            definition: Arc::new(definition),
            validator: OnceLock::new(),
            ..*self
        }
    }
}

#[derive(Debug)]
pub(crate) struct Registry {
    catalog: Arc<Catalog>,
    custom: CustomTools,
    pub settings: Settings,
    entries: RwLock<HashMap<&'static str, Arc<Entry>>>,
    index: OnceLock<Index>,
    searched: OnceLock<bool>,
}

impl Registry {
    pub(crate) fn new(
        catalog: Arc<Catalog>,
        custom: Vec<(Declaration, Definition)>,
        settings: Settings,
    ) -> Result<Self, Failure> {
        Ok(Self {
            custom: CustomTools::new(custom, &catalog)?,
            catalog,
            settings,
            entries: RwLock::default(),
            index: OnceLock::new(),
            searched: OnceLock::new(),
        })
    }

    pub(crate) fn all_groups(&self) -> impl Iterator<Item = &'static Group> {
        let generated = self.catalog.api.groups.iter().copied();
        generated.chain(self.custom.group())
    }

    /// The groups that have a tool switched on.
    pub(crate) fn groups(&self) -> impl Iterator<Item = &'static Group> {
        let groups = self.all_groups();
        groups.filter(|group| self.switched_on_in(group).next().is_some())
    }

    pub(crate) fn switched_on_in(
        &self,
        group: &'static Group,
    ) -> impl Iterator<Item = &'static Declaration> {
        let Settings {
            read_only, groups, ..
        } = &self.settings;
        let chosen = groups.is_empty() || groups.iter().any(|name| name == group.name);
        let tools = if chosen { group.tools } else { &[] };
        let tools = tools.iter().copied();
        tools.filter(move |tool| !read_only || tool.access == Access::Read)
    }

    /// The tools that the operator's settings leave, without the built-in ones.
    pub(crate) fn switched_on(
        &self,
    ) -> impl Iterator<Item = (&'static Group, &'static Declaration)> {
        let groups = self.all_groups();
        groups.flat_map(|group| self.switched_on_in(group).map(move |tool| (group, tool)))
    }

    fn tools(&self) -> impl Iterator<Item = &'static Declaration> {
        self.switched_on().map(|(_, tool)| tool)
    }

    /// A tool that a client may call, listed or not.
    pub(crate) fn offered(&self, name: &str, caller: &Caller) -> Result<Arc<Entry>, Failure> {
        if let Some(entry) = self.find(name)?.filter(|entry| entry.switched_on) {
            return Ok(entry);
        }
        // A tool that is closed to the caller is not suggested, and neither is a second best.
        let nearest = nearest(name, self.tools().map(|tool| tool.name));
        let hint = self
            .tools()
            .filter(|tool| Some(tool.name) == nearest && self.is_open_to(caller, tool))
            .map(|tool| tool.name);
        Err(Failure::invalid_arguments(unknown("tool", name, hint)))
    }

    /// Any tool, for the server's own code: hooks and polling may use what is switched off.
    pub(crate) fn entry(&self, name: &str) -> Result<Arc<Entry>, Failure> {
        let missing = || Failure::not_configured(unknown("tool", name, std::iter::empty()));
        self.find(name)?.ok_or_else(missing)
    }

    fn find(&self, name: &str) -> Result<Option<Arc<Entry>>, Failure> {
        let entries = self.entries.read();
        if let Some(entry) = entries.get(name) {
            return Ok(Some(Arc::clone(entry)));
        }
        drop(entries);
        Ok(self.load(name)?.map(|entry| {
            let mut entries = self.entries.write();
            let name = entry.declaration.name;
            Arc::clone(entries.entry(name).or_insert_with(|| entry.into()))
        }))
    }

    fn load(&self, name: &str) -> Result<Option<Entry>, Failure> {
        let generated = self.catalog.tools().find(|(_, tool)| tool.name == name);
        let ((declaration, definition), kind) = if let Some((_, tool)) = generated {
            ((*tool, self.catalog.definition(name)?), Kind::Api)
        } else if let Some(tool) = self.custom.named(name) {
            (tool.clone(), Kind::Custom)
        } else if let Some(tool) = BuiltIn::named(name) {
            (built_in::describe(tool), Kind::BuiltIn(tool))
        } else {
            return Ok(None);
        };
        Ok(Some(Entry {
            declaration,
            definition: Arc::new(definition),
            kind,
            switched_on: matches!(kind, Kind::BuiltIn(_))
                || self.tools().any(|tool| tool.name == name),
            validator: OnceLock::new(),
        }))
    }

    /// Whether the caller's token has the scopes that the tool asks for.
    pub(crate) fn is_open_to(&self, caller: &Caller, tool: &Declaration) -> bool {
        let has_scopes = |entry: Arc<Entry>| {
            let needed = &entry.definition.policy.scopes;
            caller.missing_scope(needed).is_none()
        };
        caller.scopes.is_none() || self.entry(tool.name).is_ok_and(has_scopes)
    }

    /// Whether tools are found by search, in place of being listed.
    pub(crate) fn is_searched(&self) -> bool {
        let listing = self.settings.listing;
        let listing = listing.unwrap_or(self.catalog.service.listing);
        *self.searched.get_or_init(|| match listing {
            Listing::All => false,
            Listing::Search => true,
            Listing::Auto => {
                let tools: Vec<_> = self.tools().take(MAX_LISTED_TOOLS).collect();
                let room = MAX_LISTED_TOOLS - tools.len();
                // Only near the limit is it worth parsing definitions to count the built-ins.
                room == 0
                    || (room < BuiltIn::ALL.len()
                        && room < BuiltIn::listed(self.needs(&tools, false)).count())
            }
        })
    }

    /// The tool whose reply `edit_resource` turns into this one's body, if it can.
    pub(crate) fn reader_for_edits(&self, tool: &Entry) -> Option<Arc<Entry>> {
        tool.definition.update.as_ref()?.edit.as_ref()?;
        let reader = self.entry(&tool.definition.reader.as_ref()?.tool).ok()?;
        reader.switched_on.then_some(reader)
    }

    fn needs(&self, listed: &[&Declaration], search: bool) -> Needs {
        let entries = || listed.iter().filter_map(|tool| self.entry(tool.name).ok());
        let has_steps =
            |entry: &Entry| entry.kind == Kind::Custom && entry.declaration.access > Access::Read;
        let writes = self.tools().any(|tool| tool.access > Access::Read);
        Needs {
            search,
            writes,
            lists: search || listed.iter().any(|it| self.catalog.search_entry(it).lists),
            jobs: entries().any(|it| it.definition.policy.background.is_some() || has_steps(&it)),
            edits: if search {
                // A large server parses no definition to list its tools.
                self.catalog.service.has_edits && writes
            } else {
                entries().any(|entry| self.reader_for_edits(&entry).is_some())
            },
            batches: entries().any(|entry| entry.definition.policy.is_batched(false)),
        }
    }

    /// What `tools/list` shows this caller, in a stable order.
    pub(crate) fn listed(&self, caller: &Caller) -> Result<Vec<Arc<Entry>>, Failure> {
        let searched = self.is_searched();
        let is_listed =
            |tool: &&Declaration| (tool.pinned || !searched) && self.is_open_to(caller, tool);
        let tools: Vec<_> = self.tools().filter(is_listed).collect();
        let own = tools.iter().map(|tool| self.entry(tool.name));
        let mut entries = own.collect::<Result<Vec<_>, _>>()?;
        for tool in BuiltIn::listed(self.needs(&tools, searched)) {
            let entry = self.entry(tool.name())?;
            entries.extend(Some(entry).filter(|entry| entry.kind == Kind::BuiltIn(tool)));
        }
        Ok(entries)
    }

    pub(crate) fn index(&self) -> &Index {
        let build = || Index::new(&self.catalog, self.switched_on());
        self.index.get_or_init(build)
    }
}
