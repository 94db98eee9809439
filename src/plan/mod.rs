//! Makes every decision about a server, from an API and its annotations.

mod auth;
mod classify;
mod description;
mod findings;
mod groups;
mod id_sources;
mod input;
mod listed;
mod lists;
mod model;
mod names;
mod output;
mod package;
mod paging;
mod policy;
mod poll;
mod readable;
mod redaction;
mod search;
mod selection;
mod service;
pub(crate) mod slug;
mod tool;
pub mod types;

use std::collections::{BTreeMap, BTreeSet};

use rayon::prelude::*;

use crate::annotations::{Annotations, Index};
use crate::contract::variable_prefix;
use crate::diagnostic::Diagnostic;
use crate::http::template;
use crate::spec::model::Api;
use crate::spec::schema;
use auth::schemes::Schemes;
use auth::security;
use findings::Findings;
use input::partial::WholeResources;
use output::shape;
use selection::Choice;
use service::servers::Servers;
use service::{prompts, resources};
use tool::Draft;

pub use classify::{Conclusion, Guess};
pub(crate) use groups::{MAX_PREFIX_LEN, is_meaningful};
pub use listed::Listed;
pub use model::*;
pub use package::package_name;

/// What the planning of each operation reads.
struct Context<'a> {
    api: &'a Api,
    annotations: &'a Annotations,
    schemes: Schemes,
    servers: Servers,
    secrets: schema::Secrets<'a>,
    unix_times: schema::UnixTimes<'a>,
    whole_resources: WholeResources<'a>,
    former_arguments: &'a BTreeMap<String, BTreeSet<String>>,
}

/// Fails only on mistakes in the annotations or the options, and gives all that it finds.
pub fn plan(
    api: &Api,
    annotations: Option<&Annotations>,
    options: &Options,
) -> Result<Plan, Vec<Diagnostic>> {
    let annotated = annotations.is_some();
    let no_annotations = Annotations::default();
    let annotations = annotations.unwrap_or(&no_annotations);
    let mut findings = Findings::default();
    let name = package_name(api, Some(annotations), options.name.as_deref());
    let name = findings.accept(name).unwrap_or_default();
    let prefix = variable_prefix(&name);
    let context = Context {
        api,
        annotations,
        schemes: Schemes::new(api, annotations, &prefix),
        servers: Servers::new(api, &prefix),
        secrets: schema::Secrets::new(&api.schemas),
        unix_times: schema::UnixTimes::new(&api.schemas),
        whole_resources: WholeResources::new(api),
        former_arguments: &options.former_arguments,
    };

    let index = Index::new(api);
    let choices = selection::choose(api, annotations, &index, &mut findings);
    let (mut drafts, skipped) = draft_all(&context, &choices, &mut findings);
    names::assign(&mut drafts, &options.former_names, &mut findings);
    let groups = groups::assign(api, annotations, &mut drafts, &mut findings);
    shape::find_nested(api, &drafts, &mut findings);
    poll::connect(api, &index, &mut drafts, &mut findings);
    let mut service = service::describe(&context, &name, &drafts, &mut findings);
    service.redaction = redaction::plan(&context, &mut drafts);
    service.resources = resources::publish(annotations, &name, &index, &drafts, &mut findings);
    service.prompts = prompts::publish(annotations, &mut findings);
    findings.conclude()?;

    let mut tools: Vec<Tool> = drafts.into_iter().map(|draft| draft.tool).collect();
    output::resources::link(api, &mut tools);
    let mut updates = tools.iter().flat_map(|tool| &tool.definition.update);
    service.has_edits = updates.any(|update| update.edit.is_some());
    (tools.par_iter_mut()).for_each(|tool| tool.search = search::entry(api, tool));
    id_sources::link(api, &mut tools);
    tools.iter_mut().for_each(description::add_notes);
    let arguments = tools
        .iter()
        .flat_map(|tool| tool.definition.full_schema.values());
    Ok(Plan {
        name,
        version: api.version.clone(),
        service,
        groups,
        schemas: schema::shared(arguments, &api.schemas),
        without_credential: security::without_credential(&context, &tools),
        tools,
        skipped,
        paths: path_templates(api),
        annotated,
    })
}

fn draft_all(
    context: &Context<'_>,
    choices: &[Choice<'_>],
    findings: &mut Findings,
) -> (Vec<Draft>, Vec<Skipped>) {
    let draft_one = |choice: &Choice<'_>| {
        let mut findings = Findings::default();
        let draft = match &choice.excluded {
            Some(reason) => Err(reason.clone()),
            None => tool::draft(context, choice, &mut findings).map_err(SkipReason::Broken),
        };
        (draft, findings)
    };
    let results: Vec<_> = choices.par_iter().map(draft_one).collect();
    let (mut drafts, mut skipped) = (Vec::with_capacity(results.len()), Vec::new());
    for (choice, (draft, found)) in choices.iter().zip(results) {
        findings.extend(found);
        match draft {
            Ok(draft) => drafts.push(draft),
            Err(reason) => skipped.push(choice.skip(reason, findings)),
        }
    }
    (drafts, skipped)
}

fn path_templates(api: &Api) -> Vec<String> {
    let templates = api
        .operations
        .iter()
        .map(|operation| template(operation.plain_path()));
    templates
        .collect::<BTreeSet<_>>()
        .into_iter()
        .map(str::to_owned)
        .collect()
}

#[cfg(test)]
mod tests;
