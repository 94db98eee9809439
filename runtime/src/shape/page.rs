//! Makes results of a document: the first, and those that `read_result` asks for.

use serde_json::{Map, Value};

use super::cut::{Cutter, Detail, Piece, label, shorten};
use super::lens::list_names;
use super::omitted::{self, Omission};
use super::path::{self, ROOT_LIST, ROOT_TEXT, Step};
use super::view::{Content, MOST_DEPTH, View};
use crate::outcome::{Failure, Outcome, Success};

/// The most bytes of a result as compact JSON. Some hosts cut off at 10 KiB.
pub(super) const BUDGET: usize = 10_000;

/// For the result's frame, its id, our own sentences and what the pipeline adds.
const FRAME: usize = 1000;

const DATA_ROOM: usize = BUDGET - FRAME - omitted::RESERVE;

/// Links and locations may take this much before `data` is left with too little.
const MOST_NOTE_BYTES: usize = 5000;

/// The first result for a document.
pub(super) struct First {
    pub success: Success,
    /// How many items of the main list it showed, if anything was cut at all.
    pub shown: Option<usize>,
}

/// Cuts a document to the room that the notes of `success` leave.
pub(super) fn first(root: &View<'_>, cutter: Cutter, mut success: Success) -> First {
    let room = DATA_ROOM - limit_notes(&mut success);
    let piece = cutter.cut(root, room);
    success.data = piece.value;
    if piece.omissions.is_empty() {
        return First {
            success,
            shown: None,
        };
    }
    let base = root_path(root);
    let lists = piece.omissions.iter().filter(|it| it.is_single());
    let main = lists
        .filter_map(|it| Some((it, it.shown()?)))
        .max_by_key(|(it, _)| it.count);
    if let Some((list, shown)) = main {
        success = success.telling(&format!(
            "This shows {shown} of {} items. Before asking for another page, get the rest with read_result (path `{}`, offset {shown}).",
            shown + list.count,
            shorten(&path::print(&list.path(&base)), 100),
        ));
    }
    if let Some(hint) = detail_hint(&piece.omissions, &base) {
        success = success.telling(&hint);
    }
    First {
        success: success.with("omitted", omitted::tally(&piece.omissions, &base)),
        shown: Some(main.map_or(cutter.max_items, |(_, shown)| shown)),
    }
}

/// Drops the largest notes while they leave too little for `data`, and gives their size.
pub(super) fn limit_notes(success: &mut Success) -> usize {
    let size_of = |(name, note): (&String, &Value)| name.len() + 4 + note.to_string().len();
    loop {
        let size: usize = success.notes.iter().map(size_of).sum();
        let largest = success.notes.iter().max_by_key(|&note| size_of(note));
        let Some((name, _)) = largest.filter(|_| size > MOST_NOTE_BYTES) else {
            return size;
        };
        let name = name.clone();
        success.notes.shift_remove(&name);
        let sentence = format!("The reply's `{name}` is too long to show.");
        *success = std::mem::take(success).telling(&sentence);
    }
}

fn root_path(root: &View<'_>) -> Vec<Step> {
    let name = if root.is_list() { ROOT_LIST } else { ROOT_TEXT };
    Vec::from_iter((!root.is_object()).then(|| Step::Name(name.to_owned())))
}

/// Shows by example how to get all of an item that was cut.
fn detail_hint(omissions: &[Omission], base: &[Step]) -> Option<String> {
    let mut example = omissions.iter().find_map(|it| it.outermost_list(base))?;
    example.push(Step::Index(0));
    let example = path::print(&example);
    Some(format!(
        "For all of one item, use read_result with a path like `{}`.",
        shorten(&example, 100)
    ))
}

/// What `read_result` asks for.
pub(super) struct Request<'a> {
    pub steps: &'a [Step],
    pub offset: usize,
    /// How many items the first result showed.
    pub shown: usize,
}

pub(super) fn further(root: View<'_>, mut cutter: Cutter, request: &Request<'_>) -> Outcome {
    let &Request { offset, shown, .. } = request;
    let (steps, wants_all) = match request.steps.split_last() {
        Some((Step::All, steps)) => (steps, true),
        _ => (request.steps, false),
    };
    let (view, base) = find(root, steps)?;
    // Items that the model has not seen come as the first did. Of the others it wants what was cut.
    if wants_all || offset < shown {
        cutter.detail = Detail::Full;
    }
    let room = DATA_ROOM;
    let piece = match view.open() {
        Content::Scalar(Value::Number(digits)) if digits.as_str().len() > room => {
            text_from(digits.as_str(), offset, room)?
        }
        Content::Scalar(value) => return Ok(Success::new(value)),
        Content::Text(text) => text_from(&text, offset, room)?,
        Content::List(list) => {
            check_offset(offset, list.len(), "items")?;
            let items: Vec<_> = list.items_from(offset).take(cutter.max_items).collect();
            cutter.list(&items, list.len() - offset, room)
        }
        Content::Object(members) => {
            check_offset(offset, members.len(), "members")?;
            cutter.members(members.get(offset..).unwrap_or_default(), room)
        }
    };
    Ok(continued(piece, &base, offset))
}

fn continued(piece: Piece, base: &[Step], offset: usize) -> Success {
    let goes_on = piece.omissions.iter().find(|it| it.is_at_top());
    let taken = goes_on.map(|it| {
        it.shown()
            .or(piece.value.as_str().map(|text| text.chars().count()))
    });
    let mut notes = Map::new();
    if !piece.omissions.is_empty() {
        notes.insert(
            "omitted".to_owned(),
            omitted::tally(&piece.omissions, base).into(),
        );
    }
    if let Some(taken) = taken.flatten() {
        notes.insert("next_offset".to_owned(), (offset + taken).into());
    }
    Success {
        data: piece.value,
        notes,
        media: None,
    }
}

fn text_from(text: &str, offset: usize, room: usize) -> Result<Piece, Failure> {
    check_offset(offset, text.chars().count(), "characters")?;
    let mut rest = text.chars();
    rest.by_ref().take(offset).for_each(drop);
    Ok(Piece::start_of(rest.as_str(), room))
}

fn check_offset(offset: usize, length: usize, unit: &str) -> Result<(), Failure> {
    if offset <= length {
        return Ok(());
    }
    Err(Failure::invalid_arguments(format!(
        "`offset` {offset} is past the end: there are {length} {unit}, counted from 0."
    )))
}

/// The value at a path, and the path to it. A name that meets a list picks that field of each item.
fn find<'a>(root: View<'a>, mut steps: &'a [Step]) -> Result<(View<'a>, Vec<Step>), Failure> {
    if steps.len() > 2 * MOST_DEPTH {
        return Err(Failure::invalid_arguments(
            "`path` is deeper than any result.",
        ));
    }
    let mut base = root_path(&root);
    // `omitted` counts the entries of a map at the root as `items` too.
    let is_alias = |step: &Step| match step {
        Step::Name(name) if root.is_object() => {
            name == ROOT_LIST && root.fields().iter().all(|(it, _)| it != name)
        }
        _ => base.first() == Some(step),
    };
    if let Some((_, rest)) = steps.split_first().filter(|(step, _)| is_alias(step)) {
        steps = rest;
    }
    let mut view = root;
    while let Some((step, rest)) = steps.split_first() {
        let missing = |has: String| {
            let (step, place) = (step.to_string(), path::print(&base));
            let place = if place.is_empty() { "data" } else { &place };
            let (step, place) = (shorten(&step, 100), shorten(place, 200));
            Failure::invalid_arguments(format!(
                "`path` finds no `{step}` in `{place}`, which has {has}."
            ))
        };
        match (view.open(), step) {
            (Content::List(list), Step::Index(index)) => {
                let item = list.items_from(*index).next();
                view =
                    item.ok_or_else(|| missing(format!("{} items, counted from 0", list.len())))?;
                base.push(step.clone());
                steps = rest;
            }
            (Content::List(_), _) | (Content::Object(_), Step::All) => {
                return Ok((view.narrowed_to(steps), base));
            }
            (Content::Object(members), _) => {
                let ways = members
                    .iter()
                    .filter_map(|it| Some((it, path::follow(steps, &it.0)?)));
                let leads_on = |((_, member), rest): &(&(_, View<'_>), &[Step])| {
                    rest.is_empty() || member.is_nested()
                };
                let names = || list_names(members.iter().map(|(name, _)| &**name));
                let way = ways.filter(leads_on).max_by_key(|(_, rest)| rest.len());
                let ((name, member), rest) =
                    way.ok_or_else(|| missing(format!("these fields: {}", names())))?;
                base.push(Step::Name(label(name).into_owned()));
                (view, steps) = (member.clone(), rest);
            }
            _ => return Err(missing("no fields".to_owned())),
        }
    }
    Ok((view, base))
}
