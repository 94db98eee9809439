//! `generate`: from a spec to a crate on disk.

use std::path::{Path, PathBuf};
use std::process::ExitCode;

use openapi2mcp::diagnostic::Diagnostic;
use openapi2mcp::record::{Changes, FORMAT, Record, Unreadable};
use openapi2mcp::render::{self, RECORD};
use openapi2mcp::write::{self, Survey, place_of};

use super::arguments::Generate;
use super::inputs::Inputs;
use super::progress::Progress;
use super::summary::Summary;
use super::{DIFFERENT, Refusal, console, runtime};

pub(super) fn run(arguments: &Generate) -> Result<ExitCode, Refusal> {
    let progress = Progress::start();
    let inputs = Inputs::read(&arguments.sources, &progress)?;
    let name = inputs.name(arguments.name.as_deref())?;
    let root = arguments
        .out
        .clone()
        .unwrap_or_else(|| PathBuf::from(&name));
    let previous = previous_record(&root, &inputs, arguments)?;

    progress.stage("Planning the tools");
    // A new title in the spec must not rename the binary and all of its variables.
    let is_chosen = arguments.name.is_some()
        || inputs
            .annotations
            .as_ref()
            .is_some_and(|it| it.name().is_some());
    let kept = previous.as_ref().filter(|_| !is_chosen);
    let name = kept.map_or(name, |record| record.name.clone());
    let plan = inputs.plan(name, previous.as_ref())?;

    progress.stage("Rendering the crate");
    let record = Record::new(&inputs.api, &plan);
    let changes = Changes::between(previous.as_ref(), &record);
    let files = render::render(&plan, &record, &runtime::sources())?;

    progress.stage("Updating the files");
    let survey = write::survey(&root, &plan.name, &files)?;
    if !arguments.check {
        carry_out(&survey, &root, arguments.force)?;
    }
    drop(progress);

    let summary = Summary {
        arguments,
        annotations: inputs.annotations_path.as_deref(),
        root: &root,
        is_new: previous.is_none(),
        plan: &plan,
        changes: &changes,
        survey: &survey,
    };
    summary.page().print()?;
    summary.warnings().iter().for_each(console::warn);
    let is_different = arguments.check && !survey.steps.is_empty();
    Ok(if is_different {
        DIFFERENT.into()
    } else {
        ExitCode::SUCCESS
    })
}

/// The record of the crate at `root`, unless it forbids this run.
fn previous_record(
    root: &Path,
    inputs: &Inputs,
    arguments: &Generate,
) -> Result<Option<Record>, Diagnostic> {
    let path = root.join(RECORD);
    let refusal = |cause: String, remedy| Diagnostic::new(cause).at(place_of(&path)).remedy(remedy);
    let Some(text) = write::read(&path)? else {
        return Ok(None);
    };
    let record = match Record::from_text(&text) {
        Ok(record) => Some(record),
        Err(Unreadable::Damaged(_)) if arguments.force => None,
        Err(Unreadable::Damaged(error)) => {
            let remedy = "Restore it, from either side if this is a merge. \
                          --force writes it anew, but cannot report changes or keep names.";
            return Err(refusal(
                format!("this record cannot be read: {error}"),
                remedy,
            ));
        }
        Err(Unreadable::Newer(format)) => {
            let cause =
                format!("this record has format {format}, and this version reads up to {FORMAT}");
            return Err(refusal(cause, "Upgrade openapi2mcp."));
        }
    };
    let had_annotations = match &record {
        Some(record) => record.annotated.then_some("was generated with"),
        None => Some("may have had"),
    };
    match had_annotations {
        Some(had) if inputs.annotations.is_none() && !arguments.sources.no_annotations => {
            Err(refusal(
                format!("this crate {had} annotations, and now there are none"),
                "Name them with --annotations, or drop all of their guards with --no-annotations.",
            ))
        }
        _ => Ok(record),
    }
}

fn carry_out(survey: &Survey<'_>, root: &Path, force: bool) -> Result<(), Refusal> {
    if !force && !survey.obstacles.is_empty() {
        let obstacles = survey.obstacles.iter();
        return Err(Refusal(
            obstacles.map(|obstacle| obstacle.explain(root)).collect(),
        ));
    }
    Ok(survey.steps.iter().try_for_each(|step| step.take(root))?)
}
