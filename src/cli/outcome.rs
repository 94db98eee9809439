//! What `generate` says when it is done.

use std::path::Path;

use crate::curate::{self, count};
use crate::diagnostic::{Diagnostic, Location};
use crate::manifest::{Changes, Detail, Effect};
use crate::plan::{Listed, Plan};
use crate::render::{CARGO_TOML, LOCK_FILE, RUNTIME_CRATE};
use crate::text;
use crate::write::{Obstacle, Step, Survey, Workspace};

use super::arguments::Generate;
use super::console::{BAD, CAUTION, PLAIN, Page, STRONG};

/// Some hosts drop a tool whose name, with its server's, is longer.
const MAX_QUALIFIED_NAME_LEN: usize = 60;

/// The most files that a digest names.
const MAX_FILES: usize = 8;

#[derive(Debug)]
pub(super) struct Outcome<'a> {
    pub arguments: &'a Generate,
    pub annotations: Option<&'a Path>,
    pub root: &'a Path,
    pub is_new: bool,
    pub plan: &'a Plan,
    pub changes: &'a Changes,
    pub survey: &'a Survey<'a>,
    pub workspace: Option<&'a Workspace>,
}

impl Outcome<'_> {
    pub(super) fn page(&self) -> Page {
        let Generate { check, verbose, .. } = *self.arguments;
        let mut page = Page::default();
        page.line(STRONG, self.headline());
        page.line(PLAIN, self.census());

        let detail = if verbose {
            Detail::Everything
        } else {
            Detail::Digest
        };
        for section in self.changes.sections(detail) {
            let style = match section.effect {
                Some(Effect::Breaks) => BAD,
                Some(Effect::Widens) => CAUTION,
                Some(Effect::Neutral) | None => STRONG,
            };
            page.section(style, section.heading, &section.lines);
        }
        if check && !self.is_new {
            page.section(STRONG, "Files that differ", &self.files());
        }
        if !verbose && self.changes.is_abridged() {
            page.paragraph(PLAIN, self.where_to_read_more());
        }
        if !check && !self.survey.steps.is_empty() {
            page.section(STRONG, "Advice", &curate::advice(self.plan));
        }
        if self.is_new && !check {
            let next = format!(
                "Next, run `cargo build` in {}. Its README.md has the rest.",
                self.root.display()
            );
            page.paragraph(PLAIN, next);
        }
        page
    }

    fn headline(&self) -> String {
        let root = self.root.display();
        let state = match (self.arguments.check, self.is_new) {
            _ if self.survey.steps.is_empty() => format!("{root} is up to date"),
            (true, true) => format!("{root} has not been generated"),
            (true, false) => format!("{root} is out of date"),
            (false, true) => format!("Generated {root}"),
            (false, false) => format!("Updated {root}"),
        };
        match self.changes.tally() {
            tally if tally.is_empty() => state,
            tally => format!("{state}: {tally}"),
        }
    }

    /// As in `7 tools (4 read, 2 write, 1 danger), annotated by api.mcp.yaml`.
    fn census(&self) -> String {
        let mut parts = vec![curate::census(&self.plan.tools)];
        if let left_out @ 1.. = self.plan.skipped.len() {
            parts.push(format!("{} left out", count(left_out, "operation")));
        }
        parts.push(match self.annotations {
            Some(path) => format!("annotated by {}", path.display()),
            None => "no annotations".to_owned(),
        });
        parts.join(", ")
    }

    fn files(&self) -> Vec<String> {
        let steps = &self.survey.steps;
        let max = if self.arguments.verbose {
            steps.len()
        } else {
            MAX_FILES
        };
        let describe = |step: &Step<'_>| {
            let path = step.path();
            let edited = Obstacle::Edited(path.to_owned());
            if self.survey.obstacles.contains(&edited) {
                format!("{path} (edited by hand)")
            } else {
                path.to_owned()
            }
        };
        text::abridged(steps.iter().map(describe), max)
    }

    fn where_to_read_more(&self) -> &'static str {
        match (self.arguments.check, self.is_new) {
            (true, _) => "This is a digest. --verbose lists everything.",
            (false, true) => "`openapi2mcp inspect --json` lists all that was left out.",
            (false, false) => "This is a digest. The diff of generated/tools.json has the rest.",
        }
    }

    pub(super) fn warnings(&self) -> Vec<Diagnostic> {
        // These were overridden or not reached, and still stand in the way of a build.
        let obstacles = self.survey.obstacles.iter();
        let mut warnings: Vec<Diagnostic> = obstacles
            .filter(|obstacle| matches!(obstacle, Obstacle::Renamed(_)))
            .map(|obstacle| obstacle.explain(self.root))
            .collect();
        warnings.extend(self.about_the_workspace());
        if self.survey.steps.is_empty() {
            return warnings;
        }
        if self.is_new {
            let cause = "this file was here first, and stays in place of the crate's own";
            let warn = |path| Location::of_path(&self.root.join(path)).mistake(cause);
            warnings.extend(self.survey.spared.iter().map(warn));
        }
        warnings.extend(self.about_the_lock_file());
        warnings.extend(long_names(self.plan));
        warnings
    }

    fn about_the_workspace(&self) -> Option<Diagnostic> {
        let workspace = self.workspace?;
        let (manifest, member) = (workspace.manifest.display(), &workspace.member);
        let (cause, help) = if workspace.is_contested {
            (
                format!("this declares a workspace, but {manifest} lists the crate as a member"),
                format!(
                    "Add {member:?} to `exclude` there. Or delete `[workspace]` and the profiles \
                     here, Cargo.lock and .cargo, and generate again."
                ),
            )
        } else if self.is_new {
            (
                format!(
                    "the crate joins {manifest}, so packages that are built with it get \
                     serde_json's `arbitrary_precision` and `preserve_order` too"
                ),
                format!("To keep it apart, add {member:?} to `exclude` there and generate afresh."),
            )
        } else {
            return None;
        };
        let location = Location::of_path(&self.root.join(CARGO_TOML));
        Some(location.mistake(cause).help(help))
    }

    fn about_the_lock_file(&self) -> Option<Diagnostic> {
        let mut paths = self.survey.steps.iter().map(Step::path);
        let is_upgrade = !self.is_new && paths.any(|path| path.starts_with(RUNTIME_CRATE));
        let cause =
            "the runtime is new, but this lock file is yours and keeps the old dependencies";
        let help = "Run `cargo update`. Or delete it and generate again, for the tested versions.";
        let location = Location::of_path(&self.root.join(LOCK_FILE));
        (is_upgrade && self.survey.spared.contains(&LOCK_FILE))
            .then(|| location.mistake(cause).help(help))
    }
}

/// Only the tools that are listed count. The others are reached through search.
fn long_names(plan: &Plan) -> Option<Diagnostic> {
    let listed = Listed::of(plan).tools.into_iter();
    let mut long = listed.filter(|tool| plan.name.len() + tool.name.len() > MAX_QUALIFIED_NAME_LEN);
    let first = &long.next()?.name;
    let others = match long.count() {
        0 => String::new(),
        more => format!(" (as with {})", count(more, "other tool")),
    };
    let cause = format!(
        "`{}` and `{first}` pass {MAX_QUALIFIED_NAME_LEN} characters together{others}, \
         and some hosts drop such a tool",
        plan.name
    );
    let help = "Shorten the server's name, or the tool's with `name:` in the annotations.";
    Some(Diagnostic::new(cause).help(help))
}
