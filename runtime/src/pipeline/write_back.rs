//! Refuses an update that would destroy what its caller has not seen.

use serde_json::Value;

use super::Call;
use crate::contract::{Access, BodyArguments, BodyFormat, BuiltIn, Definition, Merge};
use crate::outcome::{Arguments, ErrorCode, Failure};
use crate::response::{Cuts, Subject};
use crate::vocabulary::field_path::{self, Step};
use crate::wording::shortened;

const MAX_NAMED_PATHS: usize = 8;

impl Call {
    /// The resources of which the reply to these bound arguments is going to show something.
    pub(super) fn subject(&self, arguments: &Arguments) -> Option<Subject> {
        let definition = &self.tool.definition;
        let subject = Subject::of(
            definition.shows.as_ref()?,
            self.origin.caller.id(),
            arguments,
        );
        Some(match self.access() {
            Access::Read => subject,
            _ => subject.written_with(body(definition, arguments)),
        })
    }
}

pub(super) async fn check(
    call: &Call,
    arguments: &Arguments,
    subject: &Subject,
) -> Result<(), Failure> {
    let definition = &call.tool.definition;
    let (Some(update), Some(body)) = (&definition.update, body(definition, arguments)) else {
        return Ok(());
    };
    let Some(seen) = call.engine.shaper.seen(subject).await? else {
        return Ok(());
    };
    let writable = definition.writable_members();
    let losses = seen.losses(&body, update.merge, writable.as_deref(), &update.read_only);
    if losses.is_empty() {
        return Ok(());
    }
    let advice = match update.edit {
        Some(_) => format!(
            "Use {} with name `{}`, which changes only the paths that you name.",
            BuiltIn::Edit.name(),
            call.name()
        ),
        None if update.merge == Merge::Replace => {
            "Get the rest with read_result, or by a read of all fields, and send all of it. Ask the \
             user for a hidden value."
                .to_owned()
        }
        None => {
            "Leave that member out, or get the rest with read_result and send all of it.".to_owned()
        }
    };
    let message = format!(
        "Nothing was sent: this would erase what you have not seen of {}. {advice}",
        named(&losses)
    );
    Err(Failure::new(ErrorCode::WouldLoseData, message))
}

/// Refuses a write that holds a text as it was cut, whichever read showed that.
pub(super) async fn check_texts(call: &Call, arguments: &Arguments) -> Result<(), Failure> {
    let cuts = Cuts::suspected_in(call.with_edits(arguments).values());
    if !call
        .engine
        .shaper
        .has_cut(&call.origin.caller, cuts)
        .await?
    {
        return Ok(());
    }
    Err(Failure::new(
        ErrorCode::WouldLoseData,
        "Nothing was sent: this holds a text up to where a result had cut it, so the rest would be \
         lost. Get the rest with read_result, and send all of it. To only quote the text, end it at another place.",
    ))
}

/// One path for each top-level member, so that one member's many do not crowd the others out.
fn named(losses: &[Vec<Step>]) -> String {
    let members = losses.chunk_by(|one, other| one.first() == other.first());
    let paths = members.filter_map(|paths| match paths {
        [only] => Some(&only[..]),
        _ => paths.first()?.get(..1),
    });
    let quoted = |path: &[Step]| match path {
        [] => "the resource".to_owned(),
        _ => format!("`{}`", shortened(&field_path::print(path), 80)),
    };
    let mut paths: Vec<_> = paths.map(quoted).take(MAX_NAMED_PATHS + 1).collect();
    if let Some(last) = paths.get_mut(MAX_NAMED_PATHS) {
        "and more".clone_into(last);
    }
    paths.join(", ")
}

/// The body that these arguments make, under the API's names.
pub(super) fn body(definition: &Definition, arguments: &Arguments) -> Option<Value> {
    let body = definition.request.body.as_ref()?;
    match &body.arguments {
        BodyArguments::Whole(name) if body.format == BodyFormat::Binary => {
            arguments.get(name)?.get("text").cloned()
        }
        BodyArguments::Whole(name) => arguments.get(name).cloned(),
        BodyArguments::Properties(names) => {
            let given = |(argument, name): &(String, String)| {
                Some((name.clone(), arguments.get(argument)?.clone()))
            };
            Some(names.iter().filter_map(given).collect())
        }
    }
}
