//! `inspect`: the tools that `generate` would give.

use std::path::Path;
use std::process::ExitCode;

use crate::contract::Access;
use crate::curate;
use crate::manifest;
use crate::plan::{Plan, Skipped, Tool};
use serde::Serialize;
use serde_json::{Map, Value};

use super::Refusal;
use super::arguments::Inspect;
use super::console::{self, Page, STRONG};
use super::inputs::{Inputs, SpecText};
use super::progress::Progress;

#[derive(Serialize)]
struct Listing<'a> {
    tools: Vec<ListedTool<'a>>,
    skipped: Vec<ListedSkip<'a>>,
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
struct ListedTool<'a> {
    name: &'a str,
    method: &'a str,
    path: &'a str,
    access: Access,
    description: &'a str,
    input_schema: &'a Map<String, Value>,
}

#[derive(Serialize)]
struct ListedSkip<'a> {
    method: &'a str,
    path: &'a str,
    reason: String,
}

pub(super) fn run(arguments: &Inspect) -> Result<ExitCode, Refusal> {
    let progress = Progress::start();
    let inputs = Inputs::read(&arguments.sources, SpecText::Kept, &progress)?;
    progress.stage("Planning the tools");
    let name = inputs.name(None)?;
    // The tools keep the names that they have in the crate which `generate` would update.
    let previous = inputs.previous_manifest(Path::new(&name), true);
    let previous = previous.ok().flatten();
    let plan = inputs.plan(name, previous.as_ref())?;
    drop(progress);

    let mut advice = Page::default();
    let text = match &arguments.tool {
        Some(tool) => curate::detail(&plan, tool)?,
        None if arguments.json => json(&plan),
        None => {
            advice.section(STRONG, "Advice", &curate::advice(&plan));
            curate::table(&plan)
        }
    };
    console::print_plain(text.as_bytes())?;
    advice.print()?;
    if arguments.tool.is_none() && !arguments.json {
        inputs.faults(&plan).iter().for_each(console::warn);
    }
    Ok(ExitCode::SUCCESS)
}

fn json(plan: &Plan) -> String {
    let listing = Listing {
        tools: plan.tools.iter().map(ListedTool::new).collect(),
        skipped: plan.skipped.iter().map(ListedSkip::new).collect(),
    };
    let text = serde_json::to_string_pretty(&listing).unwrap_or_default();
    manifest::escape_invisible(&text) + "\n"
}

impl<'a> ListedTool<'a> {
    fn new(tool: &'a Tool) -> Self {
        Self {
            name: &tool.name,
            method: tool.method(),
            path: &tool.path,
            access: tool.access,
            description: &tool.description,
            input_schema: &tool.definition.input_schema,
        }
    }
}

impl<'a> ListedSkip<'a> {
    fn new(skipped: &'a Skipped) -> Self {
        Self {
            method: &skipped.method,
            path: &skipped.path,
            reason: skipped.reason.to_string(),
        }
    }
}
