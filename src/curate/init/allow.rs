//! `allow`: each operation on a line of its own, so that a later spec adds nothing unasked.

use super::yaml::{self, Yaml};
use super::{Candidate, Candidates};
use crate::contract::Access;
use crate::curate::prose::count;
use crate::plan::Plan;
use crate::text;
use crate::vocabulary::sentences;

const MAX_GIST_LEN: usize = 70;

/// One long selector must not push the comments of all others off the screen.
const WIDEST_COLUMN: usize = 48;

pub(super) fn section(plan: &Plan, candidates: &Candidates<'_>) -> Yaml {
    let mut yaml = Yaml::default();
    let has_reads = candidates
        .values()
        .flatten()
        .any(|candidate| candidate.tool.access == Access::Read);
    let about_reads = match has_reads {
        true => " Reads are on: delete the lines that you do not need.",
        false => "",
    };
    yaml.note(
        0,
        format!("Only these operations become tools.{about_reads}"),
    );
    yaml.note(
        0,
        "Writes are off. Once on, those marked `danger` ask for a confirmation before each call.",
    );
    let listed: usize = candidates.values().map(Vec::len).sum();
    let unlisted = plan.skipped.len() + plan.tools.len() - listed;
    if unlisted > 0 {
        yaml.note(
            0,
            format!(
                "Left out as deprecated or unusable: {}. `inspect --no-annotations` says why.",
                count(unlisted, "operation")
            ),
        );
    }
    // Only between brackets can a list hold nothing but comments.
    let (opening, before, after) = if has_reads {
        ("allow:", "- ", "")
    } else {
        ("allow: [", "", ",")
    };
    yaml.line(0, opening);
    for (position, (group, candidates)) in candidates.iter().enumerate() {
        if position > 0 {
            yaml.blank();
        }
        yaml.note(1, group);
        write_group(&mut yaml, candidates, |selector| {
            format!("{before}{}{after}", yaml::scalar(selector))
        });
    }
    if !has_reads {
        yaml.line(1, "]");
    }
    yaml
}

fn write_group(yaml: &mut Yaml, candidates: &[Candidate<'_>], item: impl Fn(&str) -> String) {
    let mut rows: Vec<_> = candidates
        .iter()
        .map(|candidate| (candidate.tool.access, item(&candidate.selector), candidate))
        .collect();
    rows.sort_by_key(|(access, ..)| *access);
    let mark = |access| usize::from(access != Access::Read);
    let widths = rows
        .iter()
        .map(|(access, item, _)| mark(*access) + item.chars().count());
    let widest = widths
        .filter(|width| *width <= WIDEST_COLUMN)
        .max()
        .unwrap_or_default();
    for (access, item, candidate) in rows {
        let is_on = access == Access::Read;
        let width = widest.saturating_sub(mark(access));
        let comment = yaml::comment(&format!("{:6} {}", access.as_str(), gist(candidate)));
        yaml.line_or_suggestion(is_on, 1, format!("{item:width$}  {comment}"));
    }
}

fn gist(candidate: &Candidate<'_>) -> String {
    let texts = [
        &candidate.operation.summary,
        &candidate.operation.description,
    ];
    let mut texts = texts
        .into_iter()
        .map(|markup| text::plain(markup, MAX_GIST_LEN));
    match texts.find(|text| !text.is_empty()) {
        Some(text) => sentences::first(&text).to_owned(),
        None if candidate.operation.id.is_some() => candidate.tool.route(),
        None => String::new(),
    }
}
