//! What a model reads about a tool.

use super::findings::Findings;
use super::selection::Choice;
use super::{MAX_DESCRIPTION_LEN, Tool, names};
use crate::annotations::Rules;
use crate::text::{self, one_line, sentence};
use crate::vocabulary::sentences;

/// The group, then the tool's `own` text or else one made from its name. Never empty.
pub(super) fn full(choice: &Choice<'_>, own: Option<&str>) -> String {
    let text = own.map_or_else(|| from_name(choice), str::to_owned);
    text::cut(&(opening(choice) + &text), MAX_DESCRIPTION_LEN)
}

pub(super) fn add_notes(tool: &mut Tool) {
    if let Some(notes) = tool.search.notes(&tool.definition) {
        let room = MAX_DESCRIPTION_LEN.saturating_sub(notes.chars().count() + ". ".len());
        let own = sentence(&text::cut(&tool.description, room));
        tool.description = format!("{own} {notes}");
    }
}

/// The annotated text, or else the spec's.
pub(super) fn own(choice: &Choice<'_>, rules: &Rules, findings: &mut Findings) -> Option<String> {
    let room = MAX_DESCRIPTION_LEN.saturating_sub(opening(choice).len());
    let Some(given) = &rules.description else {
        return Some(text::cut(&from_spec(choice)?, room));
    };
    let line = one_line(&given.value);
    let length = line.chars().count();
    if length > room || length == 0 {
        let cause = format!("this description has {length} characters");
        let help = format!("Write from 1 to {room}.");
        findings.report(given.mistake(cause).help(help));
    }
    Some(line)
}

fn opening(choice: &Choice<'_>) -> String {
    let group = choice.group.as_ref();
    group.map(|group| format!("{group}: ")).unwrap_or_default()
}

fn from_spec(choice: &Choice<'_>) -> Option<String> {
    let summary = text::plain(&choice.operation.summary, MAX_DESCRIPTION_LEN);
    let details = text::plain(&choice.operation.description, MAX_DESCRIPTION_LEN);
    let gist = sentences::without_stop(&summary).to_lowercase();
    let is_whole_words = |rest: &str| !rest.starts_with(|c: char| c.is_ascii_alphanumeric());
    let repeats_it = details
        .to_lowercase()
        .strip_prefix(&gist)
        .is_some_and(is_whole_words);
    Some(match (gist.is_empty(), details.is_empty()) {
        (true, true) => return None,
        (false, true) => sentence(&summary),
        (true, false) => details,
        (false, false) if repeats_it => details,
        (false, false) => format!("{} {details}", sentence(&summary)),
    })
}

fn from_name(choice: &Choice<'_>) -> String {
    let route = one_line(&choice.route());
    if choice.operation.id.is_none() {
        return format!("Calls {route}.");
    }
    let mut words = names::own_name(choice.operation).replace('_', " ");
    if let Some(initial) = words.get_mut(..1) {
        initial.make_ascii_uppercase();
    }
    format!("{words} ({route}).")
}
