//! Makes results of a document: the first, and those that `read_result` asks for.

use serde_json::Value;

use super::budget::Budget;
use super::lookup;
use super::omitted::{self, Loss, Omission};
use super::path::{self, Step};
use super::seen::Cuts;
use super::truncate::{self, Detail, Exclusions, Node, Opened, PAGE_ITEMS, shorten};
use super::view::View;
use crate::contract::Shape;
use crate::outcome::{Failure, Outcome, Success};

const IS_CUT: &str = "This is cut to size: `omitted` says where, and read_result gives the rest.";

/// The first result for a document.
pub(super) struct First {
    pub success: Success,
    /// How many items of the main list it showed, if the document is worth keeping.
    pub shown: Option<usize>,
    pub cuts: Cuts,
}

/// Cuts a document to the room that the notes of `success` leave.
pub(super) fn first(root: &View<'_>, shape: &Shape, budget: Budget, mut success: Success) -> First {
    let room = budget.room_beside_notes(&mut success);
    let page = (shape.max_items).and_then(|most| Some((lookup::page_list(root)?, most)));
    let exclusions = Exclusions {
        omit: &shape.omit,
        page: page.as_ref().map(|(path, most)| (&path[..], *most)),
    };
    let node = Node::new(root.clone(), exclusions);
    let (whole_room, brief_room) = budget.whole_and_brief(room);
    let whole = truncate::whole(&node, whole_room);
    let may_lack = whole.is_none() || page.is_some() || !shape.omit.is_empty();
    let piece = whole.unwrap_or_else(|| truncate::fit(&node, brief_room, detail(shape, budget)));
    success.data = piece.value;
    let base = lookup::root_path(root);
    let mut cuts = Cuts::default();
    let omissions = may_lack.then(|| omitted::find(&node, &success.data, &base, &mut cuts));
    let Some(omissions) = omissions.filter(|it| !it.is_empty()) else {
        let goes_on = success.notes.contains_key("paging") || has_long_list(&success.data);
        let shown = goes_on.then_some(usize::MAX);
        return First {
            success,
            shown,
            cuts,
        };
    };
    let largest = |loss| {
        let single = omissions.iter().filter(|it| it.within.is_none());
        single
            .filter(|it| it.loss == loss)
            .max_by_key(|it| it.count)
    };
    let (list, text) = (largest(Loss::Items), largest(Loss::Characters));
    let hints = [
        list.map(list_hint),
        text.map(text_hint),
        omissions.iter().find_map(item_hint),
    ];
    let hints = Vec::from_iter(hints.into_iter().flatten()).join(" ");
    success.tell(if hints.is_empty() || budget.is_echo {
        IS_CUT
    } else {
        &hints
    });
    First {
        success: success.with("omitted", omitted::tally(&omissions, &base)),
        shown: Some(list.map_or(usize::MAX, |it| it.shown)),
        cuts,
    }
}

fn detail(shape: &Shape, budget: Budget) -> Detail {
    match shape.summary {
        Some(_) => Detail::Chosen,
        None => Detail::Brief(budget.page_of_briefs()),
    }
}

/// Such a list is better queried than read.
fn has_long_list(value: &Value) -> bool {
    match value {
        Value::Array(items) => items.len() > PAGE_ITEMS || items.iter().any(has_long_list),
        Value::Object(members) => members.values().any(has_long_list),
        _ => false,
    }
}

fn short_path(steps: &[Step]) -> String {
    shorten(&path::print_or_root(steps), 80).into_owned()
}

fn list_hint(list: &Omission) -> String {
    let (shown, path) = (list.shown, short_path(&list.path));
    format!(
        "This shows {shown} of {} items. Before asking for another page, get the rest with \
         read_result (path `{path}`, offset {shown}).",
        shown + list.count,
    )
}

fn text_hint(text: &Omission) -> String {
    let (shown, path) = (text.shown, short_path(&text.path));
    format!("A text is cut: get the rest with read_result (path `{path}`, offset {shown}).")
}

fn item_hint(omission: &Omission) -> Option<String> {
    let example = short_path(&[omission.within.as_deref()?, &[Step::Index(0)]].concat());
    Some(format!(
        "Items are cut: for all of one, use read_result with a path like `{example}`."
    ))
}

/// What `read_result` asks for.
pub(super) struct Request<'a> {
    pub steps: &'a [Step],
    pub offset: usize,
    /// How many items the first result showed.
    pub shown: usize,
}

/// The answer to `read_result`, and the path at which it was found.
pub(super) fn further(
    root: View<'_>,
    shape: &Shape,
    budget: Budget,
    request: &Request<'_>,
    cuts: &mut Cuts,
) -> Result<(Success, Vec<Step>), Failure> {
    let &Request { offset, shown, .. } = request;
    let (steps, wants_all) = match request.steps.split_last() {
        Some((Step::All, steps)) => (steps, true),
        _ => (request.steps, false),
    };
    let page = lookup::page_path(&root);
    let (view, base) = lookup::find(root, steps)?;
    // Items that the model has not seen come as the first did. Of the others it wants what was cut.
    let is_new = !wants_all && !view.is_column() && offset >= shown;
    let max_items = shape.max_items.filter(|_| page.as_ref() == Some(&base));
    let exclusions = Exclusions {
        omit: if is_new && view.is_list() {
            &shape.omit
        } else {
            &[]
        },
        page: max_items.map(|most| (&[][..], most)),
    };
    let detail = if is_new {
        detail(shape, budget)
    } else {
        Detail::Full
    };
    let (node, room) = (Node::new(view.clone(), exclusions), budget.room());
    let rest = Node::new(view, exclusions).starting_at(offset);
    let (data, total) = match node.open() {
        Opened::Scalar(Value::Number(digits)) if digits.as_str().len() > room => {
            return Ok((text_from(digits.as_str(), &base, offset, room)?, base));
        }
        Opened::Scalar(value) => return Ok((Success::new(value.clone()), base)),
        Opened::Text(text) => return Ok((text_from(text, &base, offset, room)?, base)),
        Opened::List(items) => {
            check_offset(offset, items.total(), "items")?;
            (truncate::fit(&rest, room, detail), items.total())
        }
        Opened::Object { members, .. } => {
            check_member_offset(offset, members.len())?;
            let further = members.get(offset..).unwrap_or_default();
            let cut = || truncate::leading_members(further, room, detail);
            (
                truncate::whole(&rest, room).unwrap_or_else(cut),
                members.len(),
            )
        }
    };
    let taken = match &data.value {
        Value::Array(items) => items.len(),
        Value::Object(members) => members.len(),
        _ => 0,
    };
    let omissions = omitted::find(&rest, &data.value, &base, cuts);
    let next = Some(offset + taken).filter(|next| *next < total);
    Ok((continued(data.value, &omissions, &base, next), base))
}

fn continued(data: Value, omissions: &[Omission], base: &[Step], next: Option<usize>) -> Success {
    let mut success = Success::new(data);
    if !omissions.is_empty() {
        success = success.telling(IS_CUT);
        success = success.with("omitted", omitted::tally(omissions, base));
    }
    match next {
        Some(next) => success.with("next_offset", next),
        None => success,
    }
}

/// As much of a text as fits, with no mark, so that the parts can be joined.
fn text_from(text: &str, base: &[Step], offset: usize, room: usize) -> Outcome {
    check_offset(offset, text.chars().count(), "characters")?;
    let mut rest = text.chars();
    rest.by_ref().take(offset).for_each(drop);
    let (part, rest) = truncate::split_at_size(rest.as_str(), room - 2);
    let omission = (!rest.is_empty()).then(|| Omission {
        path: base.to_vec(),
        within: None,
        loss: Loss::Characters,
        count: rest.chars().count(),
        shown: offset + part.chars().count(),
    });
    let next = omission.as_ref().map(|it| it.shown);
    Ok(continued(part.into(), omission.as_slice(), base, next))
}

fn check_offset(offset: usize, length: usize, unit: &str) -> Result<(), Failure> {
    if offset <= length {
        return Ok(());
    }
    Err(Failure::invalid_arguments(format!(
        "`offset` {offset} is past the end: there are {length} {unit}, counted from 0."
    )))
}

/// An offset past an object's members was most likely meant for a list inside it.
fn check_member_offset(offset: usize, members: usize) -> Result<(), Failure> {
    if offset == 0 || offset < members {
        return Ok(());
    }
    Err(Failure::invalid_arguments(format!(
        "`offset` {offset} is past the {members} members of this object. To go on in a list, give \
         its `path`, as in `omitted`."
    )))
}
