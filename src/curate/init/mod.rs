//! A first annotations file: reads are on, and all else is one deleted `#` away.

mod allow;
mod bindings;
mod groups;
mod summary;
mod tools;
mod yaml;

use indexmap::IndexMap;

use crate::annotations::{self, Index, Selector, VERSION};
use crate::diagnostic::Diagnostic;
use crate::plan::{self, Plan, Tool};
use crate::spec::model::{Api, Operation};
use crate::text;
use yaml::Yaml;

/// The annotations' JSON Schema, which editors look for beside the file.
pub const SCHEMA_FILE: &str = "openapi2mcp.schema.json";

const MAX_TITLE_LEN: usize = 60;

/// A tool, and how the file refers to it.
#[derive(Debug)]
struct Candidate<'a> {
    tool: &'a Tool,
    operation: &'a Operation,
    /// Picks this operation and no other.
    selector: String,
}

/// By the name of their group.
type Candidates<'a> = IndexMap<&'a str, Vec<Candidate<'a>>>;

pub fn init(api: &Api) -> Result<String, Vec<Diagnostic>> {
    let index = Index::new(api);
    let groups = groups::section(api, &index);
    // Only a plan knows which operations can be served, and in which group each is.
    let grouped = annotations::parse("init", &format!("version: {VERSION}\n{groups}"))?;
    let plan = plan::plan(api, Some(&grouped), &plan::Options::default())?;
    let candidates = candidates(api, &index, &plan);
    let sections = [
        opening(&plan),
        groups,
        bindings::section(api, &plan, &candidates),
        allow::section(&plan, &candidates),
        tools::section(api, &candidates),
    ];
    let sections = sections
        .iter()
        .map(Yaml::to_string)
        .filter(|text| !text.is_empty());
    Ok(sections.collect::<Vec<_>>().join("\n"))
}

fn candidates<'a>(api: &'a Api, index: &Index<'_>, plan: &'a Plan) -> Candidates<'a> {
    let candidate = |tool: &'a Tool| {
        let is_exact = |text: &String| {
            yaml::can_write(text) && index.select(&Selector::new(text)) == [tool.operation]
        };
        let operation = api.operations.get(tool.operation)?;
        Some(Candidate {
            tool,
            operation,
            selector: index.exact_selector(tool.operation).filter(is_exact)?,
        })
    };
    let mut candidates: Candidates<'_> = plan
        .groups
        .iter()
        .map(|group| (group.name.as_str(), Vec::new()))
        .collect();
    for candidate in plan.tools.iter().filter_map(candidate) {
        candidates
            .entry(&candidate.tool.group)
            .or_default()
            .push(candidate);
    }
    candidates.retain(|_, candidates| !candidates.is_empty());
    candidates
}

fn opening(plan: &Plan) -> Yaml {
    let mut yaml = Yaml::default();
    yaml.note(0, format!("yaml-language-server: $schema={SCHEMA_FILE}"));
    yaml.note(0, "");
    yaml.note(
        0,
        format!(
            "Annotations for {}",
            text::cut(&plan.service.title, MAX_TITLE_LEN)
        ),
    );
    yaml.note(0, "");
    yaml.note(
        0,
        "A line that opens with # and no space is a suggestion: delete the # to switch it on.",
    );
    yaml.note(
        0,
        "`openapi2mcp inspect` shows the tools that this file gives.",
    );
    yaml.blank();
    yaml.line(0, format!("version: {VERSION}"));
    yaml.suggestion(0, format!("name: {}", yaml::scalar(&plan.name)));
    yaml.suggestion(0, "instructions: Look things up before you change them.");
    yaml
}

#[cfg(test)]
mod tests;
