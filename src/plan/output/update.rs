//! How a write changes the resource at its path, and how `edit_resource` can do it.

use std::collections::HashMap;

use serde_json::Value;

use crate::contract::{
    Access, BodyArguments, BodyFormat, EditBody, FieldPath, Merge, Request, Update,
};
use crate::http::{self, JSON};
use crate::plan::{Context, Tool};
use crate::spec::model::{Content, Schemas, Signature};
use crate::spec::schema::{self, Kind};
use crate::vocabulary::schema::View;

/// How many properties are searched for a mark. A read-only one that is missed costs a refusal, but
/// a write-only one costs data.
const MAX_READ_ONLY_SEARCH: usize = 200;
const MAX_WRITE_ONLY_SEARCH: usize = 5000;
const MAX_DEPTH: usize = 8;

/// The tool's update, if it makes one.
pub(crate) fn plan(
    context: &Context<'_>,
    tool: &Tool,
    signature: &Signature,
    merges: Option<bool>,
) -> Option<Update> {
    let request = &tool.definition.request;
    let updates = match tool.method() {
        // Many APIs update by a POST to the resource's own path.
        "POST" => http::picks_one(&request.path) && request.body.is_some(),
        method => ["PUT", "PATCH"].contains(&method),
    };
    if tool.access == Access::Read || !updates {
        return None;
    }
    let offered = signature.body.as_ref().map_or(&[][..], |it| &it.content);
    let schemas = &context.api.schemas;
    let is_patch = request.method == "PATCH";
    let media_type = request.body.as_ref().map_or("", |body| &body.media_type);
    let merge = match patch_kind(media_type).filter(|_| is_patch) {
        Some(merge) => merge,
        None if merges.unwrap_or(request.method != "PUT") => Merge::Members,
        None => Merge::Replace,
    };
    let is_chosen = |it: &&Content| it.essence() == http::essence(media_type);
    let chosen = offered.iter().find(is_chosen).or(offered.first());
    let declared = chosen.and_then(|it| it.schema.as_ref());
    let declared = declared.unwrap_or(&Value::Null);
    let sends_back = matches!(merge, Merge::Replace | Merge::Members);
    let (mut write_only, mut read_only) = (Vec::new(), Vec::new());
    // Few bodies have any secret, which spares the long search.
    if sends_back && context.secrets.are_in(declared) {
        write_only = marked(declared, is_write_only, MAX_WRITE_ONLY_SEARCH, schemas);
        write_only.retain(|path| merge == Merge::Replace || path.len() > 1);
    }
    if sends_back {
        read_only = marked(declared, is_read_only, MAX_READ_ONLY_SEARCH, schemas);
    }
    let has_arguments = |body: &_| matches!(body, &BodyArguments::Properties(_));
    if (request.body.iter()).any(|body| has_arguments(&body.arguments)) {
        // Those are no arguments in any case.
        read_only.retain(|path| path.len() > 1);
    }
    let view = View::of([declared], schemas);
    Some(Update {
        merge,
        edit: edit_body(request, merge, offered, schemas),
        read_only,
        write_only,
        locked: locked(request, declared, schemas),
        retyped: None,
        is_closed: view.all("additionalProperties").any(|extra| extra == false),
    })
}

fn patch_kind(media_type: &str) -> Option<Merge> {
    let kinds = [
        ("strategic-merge-patch", Merge::Strategic),
        ("merge-patch", Merge::MergePatch),
        ("json-patch", Merge::JsonPatch),
    ];
    let essence = http::essence(media_type);
    let kind = kinds.into_iter().find(|(name, _)| essence.contains(name));
    kind.map(|(_, merge)| merge)
}

/// The most exact way to send a change.
fn edit_body(
    request: &Request,
    merge: Merge,
    offered: &[Content],
    schemas: &Schemas,
) -> Option<EditBody> {
    let body = (request.body.as_ref()).filter(|body| body.format == BodyFormat::Json)?;
    let own = |merge| EditBody {
        merge,
        media_type: body.media_type.clone(),
    };
    // ASP.NET offers JSON Patch's media type for every body, also for one that is a resource.
    let is_alias = |content: &Content| {
        let has_fields = |it: &Value| !schema::field_names(it, schemas).is_empty();
        let is_twin = |it: &Content| it.essence() == JSON && it.schema == content.schema;
        let is_resource = |it: &Value| has_fields(it) && schema::items(it, schemas).is_none();
        content.schema.as_ref().is_some_and(is_resource) && offered.iter().any(is_twin)
    };
    let offer = |merge| {
        let mut fitting = (offered.iter()).filter(|it| patch_kind(&it.media_type) == Some(merge));
        let content = fitting.find(|it| merge != Merge::JsonPatch || !is_alias(it))?;
        let media_type = content.essence();
        http::fits_a_header(&media_type).then_some(EditBody { merge, media_type })
    };
    match merge {
        _ if matches!(&body.arguments, BodyArguments::Whole(it) if request.bound.contains_key(it)) => {
            None
        }
        _ if request.method == "POST" => None,
        _ if request.method == "PUT" => Some(own(Merge::Replace)),
        Merge::Replace | Merge::JsonPatch => Some(own(merge)),
        _ => (offer(Merge::JsonPatch).or_else(|| offer(Merge::MergePatch)))
            .or_else(|| (merge == Merge::Members).then(|| own(merge))),
    }
}

/// The members of a body that the reply of a read has with another type, or not at all.
pub(super) fn retyped(
    write: &Signature,
    read: &Signature,
    schemas: &Schemas,
) -> Option<Vec<String>> {
    let written = schema::properties(write.body_schemas().next()?, schemas);
    let read: HashMap<_, _> = schema::properties(read.json_reply()?, schemas)
        .into_iter()
        .collect();
    let is_alike = |one: &Value, other: &Value| match schema::kind(one, schemas) {
        Kind::Object | Kind::Array | Kind::Any => one == other,
        plain => plain == schema::kind(other, schemas),
    };
    let others = written
        .iter()
        .filter(|(name, it)| !read.get(name).is_some_and(|read| is_alike(it, read)));
    (!written.is_empty()).then(|| others.map(|(name, _)| (*name).to_owned()).collect())
}

fn locked(request: &Request, declared: &Value, schemas: &Schemas) -> Vec<String> {
    let Some(BodyArguments::Properties(given)) = request.body.as_ref().map(|it| &it.arguments)
    else {
        return Vec::new();
    };
    let mut names = schema::object(declared, schemas).unwrap_or_default();
    for (argument, name) in given {
        if !request.bound.contains_key(argument) {
            names.swap_remove(name);
        }
    }
    names.into_keys().collect()
}

/// A read leaves out a list or a map of write-only values as it does a single one.
fn is_write_only(said: &[&Value], schemas: &Schemas) -> bool {
    let view = View::of_elements(said.iter().copied(), schemas);
    view.says("writeOnly") || View::of_elements(view.map_values(), schemas).says("writeOnly")
}

fn is_read_only(said: &[&Value], schemas: &Schemas) -> bool {
    View::of(said.iter().copied(), schemas).says("readOnly")
}

/// The paths of the properties that pass `test`, the shallowest first.
fn marked(
    root: &Value,
    test: fn(&[&Value], &Schemas) -> bool,
    max_fields: usize,
    schemas: &Schemas,
) -> Vec<FieldPath> {
    let mut found = Vec::new();
    schema::visit_fields(root, max_fields, schemas, |path, said| {
        let is_marked = test(said, schemas);
        found.extend(is_marked.then(|| path.iter().map(|&it| it.to_owned()).collect()));
        !is_marked && path.len() < MAX_DEPTH
    });
    found
}
