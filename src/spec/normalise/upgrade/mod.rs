//! Rewrites an operation of any version, as people write it, into plain OpenAPI 3.0, which
//! `openapiv3` then checks and reads.
//!
//! Its schemas stay beside it as JSON, since `openapiv3` cannot hold those of 3.1. What else 3.0
//! has no word for travels as an extension.

mod content;
mod parameter;
mod swagger;

use indexmap::IndexMap;
use serde::Deserialize;
use serde_json::{Map, Value, json};

use super::fault::Fault;
use super::resolve::{Object, Resolver};
use super::schemas::Source;
use super::{lenient, security, servers};

/// A [`crate::contract::Style`] that 3.0 lacks, or lacks in that place.
pub(super) const STYLE: &str = "x-style";
/// `allowReserved`, which 3.0 has only for the query.
pub(super) const ALLOW_RESERVED: &str = "x-allow-reserved";
/// GitHub's word for a path value whose slashes stay.
pub(super) const MULTI_SEGMENT: &str = "x-multi-segment";
/// Azure's word for an operation that may answer 200 or 201 before its work is done.
pub(super) const LONG_RUNNING: &str = "x-ms-long-running-operation";

/// An operation in which each schema is a `$ref` whose text is an index of `schemas`.
pub(super) struct Upgraded<'a> {
    pub(super) operation: openapiv3::Operation,
    pub(super) schemas: Vec<Source<'a>>,
}

/// What an operation inherits from.
#[derive(Clone, Copy)]
pub(super) struct Context<'r, 'a> {
    pub(super) root: &'r Object<'a>,
    pub(super) item: &'r Object<'a>,
    pub(super) resolver: &'a Resolver<'a>,
}

struct Upgrader<'a> {
    resolver: &'a Resolver<'a>,
    schemas: Vec<Source<'a>>,
}

pub(super) fn operation<'a>(
    operation: &Object<'a>,
    context: Context<'_, 'a>,
) -> Result<Upgraded<'a>, Fault> {
    let inherited = |key| match operation.get(key) {
        Value::Null => context.root.get(key),
        own => own,
    };
    let mut upgrader = Upgrader {
        resolver: context.resolver,
        schemas: Vec::new(),
    };
    let declared = declared_parameters([context.item, operation], context.resolver)?;
    let (payload, plain): (Vec<_>, Vec<_>) = swagger::sendable(declared)?
        .into_iter()
        .partition(swagger::is_payload);

    let mut upgraded = heading_json(operation, context.item);
    let parameters = plain.iter().map(|it| upgrader.parameter(it));
    upgraded["parameters"] = parameters.collect::<Result<_, _>>()?;
    upgraded["requestBody"] = match operation.get("requestBody") {
        Value::Null => upgrader.swagger_body(&payload, inherited("consumes"))?,
        body => (upgrader.body(body)).map_err(|it| it.within("its request body"))?,
    };
    upgraded["responses"] = upgrader
        .responses(operation.get("responses"), inherited("produces"))
        .map_err(|fault| fault.within("its reply"))?;
    if operation.says(LONG_RUNNING) {
        upgraded[LONG_RUNNING] = true.into();
    }
    upgraded["servers"] = own_servers(operation, context);
    upgraded["security"] = json!(security::requirements(inherited("security")));

    match openapiv3::Operation::deserialize(&upgraded) {
        Ok(operation) => Ok(Upgraded {
            operation,
            schemas: upgrader.schemas,
        }),
        Err(error) => Err(blame(&error, &plain, &upgraded["parameters"])),
    }
}

/// An object of the members that say something. `openapiv3` has defaults for the others, and takes
/// long over each member that it is given.
fn stated<const N: usize>(members: [(&str, Value); N]) -> Value {
    // The spare room is for the members that are added later.
    let mut object = Map::with_capacity(N + 2);
    for (name, value) in members.into_iter().filter(|(_, it)| !it.is_null()) {
        object.insert(name.to_owned(), value);
    }
    object.into()
}

/// Null unless it holds.
fn if_true(flag: bool) -> Value {
    flag.then_some(true).into()
}

/// What names and describes an operation, which even a broken one has.
pub(super) fn heading(operation: &Object<'_>, item: &Object<'_>) -> openapiv3::Operation {
    openapiv3::Operation::deserialize(heading_json(operation, item)).unwrap_or_default()
}

fn heading_json(operation: &Object<'_>, item: &Object<'_>) -> Value {
    let has_prose = |it: &&Object<'_>| it.text("summary").or(it.text("description")).is_some();
    let described = Some(operation).filter(has_prose).unwrap_or(item);
    stated([
        ("operationId", operation.text("operationId").into()),
        ("tags", lenient::texts(operation.get("tags")).into()),
        ("summary", described.text("summary").into()),
        ("description", described.text("description").into()),
        ("deprecated", if_true(operation.says("deprecated"))),
        ("responses", json!({})),
    ])
}

fn own_servers(operation: &Object<'_>, context: Context<'_, '_>) -> Value {
    let source = context.resolver.spec.url.as_ref();
    let lists = [operation, context.item].map(|owner| servers::listed(owner, source));
    let urls = lists.into_iter().find(|urls| !urls.is_empty());
    let urls = urls.into_iter().flatten();
    urls.map(|url| json!({"url": url})).collect()
}

/// The parameters of all `owners`. A later one replaces an earlier one of its name and place.
fn declared_parameters<'a>(
    owners: [&Object<'a>; 2],
    resolver: &Resolver<'a>,
) -> Result<Vec<Object<'a>>, Fault> {
    let mut parameters = IndexMap::new();
    let values = owners.map(|owner| resolver.items(owner.get("parameters")));
    for value in values.into_iter().flatten().filter(|it| !it.is_null()) {
        let parameter = resolver.follow(value);
        let parameter = parameter.map_err(|fault| fault.within("a parameter"))?;
        let place = parameter::location(&parameter);
        // Postman exports its blank rows.
        if place != "body" && parameter.get("name") == "" && !parameter.says("required") {
            continue;
        }
        let name = match place.as_str() {
            "body" => String::new(),
            "header" => parameter.prose("name").to_ascii_lowercase(),
            _ => parameter.prose("name"),
        };
        parameters.insert((place, name), parameter);
    }
    Ok(parameters.into_values().collect())
}

/// A serde error has no place, so the parameters are read once more, one by one.
fn blame(error: &serde_json::Error, declared: &[Object<'_>], upgraded: &Value) -> Fault {
    let mut pairs = declared.iter().zip(lenient::list(upgraded));
    match pairs.find(|(_, upgraded)| openapiv3::Parameter::deserialize(*upgraded).is_err()) {
        Some((culprit, _)) => parameter::fault(culprit, error.to_string()),
        None => Fault::new(error.to_string()),
    }
}

impl<'a> Upgrader<'a> {
    /// Gives what stands in for the schema.
    fn set_aside(&mut self, schema: Source<'a>) -> Value {
        self.schemas.push(schema);
        json!({"$ref": (self.schemas.len() - 1).to_string()})
    }
}
