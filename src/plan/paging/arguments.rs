//! Which arguments of a tool take part in paging, going by their names, types and descriptions.

use serde_json::Value;

use crate::contract::FieldPath;
use crate::plan::Tool;
use crate::plan::search::declared;
use crate::spec::model::{Api, Schemas, Signature};
use crate::spec::schema::{self, Kind};
use crate::vocabulary::paging;
use crate::vocabulary::schema::View;
use crate::vocabulary::words::{self, ends_in_any, is_any};

#[rustfmt::skip]
const PAGES: &[&str] = &[
    "current page", "page", "page index", "page no", "page nr", "page num", "page number",
    "pagination page", "pg", "search criteria current page", "skip pages", "start page",
];
#[rustfmt::skip]
const OFFSETS: &[&str] = &[
    "first result", "item offset", "offset", "page offset", "pagination offset", "record offset",
    "skip", "skip count", "skip records", "start at", "start index", "start offset",
    "start position", "start record", "start row",
];
/// These are offsets only if they are numbers, beside a limit.
const LIKELY_OFFSETS: &[&str] = &["first", "from", "start"];
#[rustfmt::skip]
const LAST_IDS: &[&str] = &[
    "after id", "last id", "max id", "page after", "start after", "starting after",
];
const SKIPS: &[&str] = &["before id", "ending before", "page before"];
#[rustfmt::skip]
const SIZES: &[&str] = &[
    "count", "first", "length", "limit", "max", "max count", "max items", "max limit",
    "max records", "max results", "number to read", "page count", "page length", "pagination limit",
    "record limit", "result limit", "rows", "rpp", "size", "take", "top",
];
const SIZE_ENDINGS: &[&str] = &["page limit", "page size", "pagelen", "per page"];

#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Role {
    Page,
    Offset,
    Cursor,
    LastId,
    /// It moves the start, but not in a way that the walk can use.
    Skip,
    Size,
}

#[derive(Debug)]
pub(super) struct Argument<'a> {
    pub path: FieldPath,
    /// With that of the object around it: `page.size` is "page size".
    pub name: String,
    pub schema: &'a Value,
    description: &'a str,
}

/// The model's arguments outside of the path, and the members of those that group others.
pub(super) fn arguments<'a>(api: &'a Api, tool: &'a Tool) -> Vec<Argument<'a>> {
    let mut found = Vec::new();
    for (name, schema) in tool.arguments_beside_the_path() {
        let (schema, description) = declared(api, tool, name).unwrap_or((schema, ""));
        let groups =
            paging::is_holder(name) || is_any(name, &["body", "options", "params", "query"]);
        let members = groups.then(|| View::of_any([schema], &api.schemas).properties());
        let member = |(inner, said): (&str, Vec<&'a Value>)| {
            let prefix = if name == "page" { "page " } else { "" };
            Some(Argument {
                path: vec![name.to_owned(), inner.to_owned()],
                name: format!("{prefix}{inner}"),
                schema: said.first()?,
                description: schema::description(said.first()?, &api.schemas),
            })
        };
        match members.filter(|members| !members.is_empty()) {
            Some(members) => found.extend(members.into_iter().filter_map(member)),
            None => found.push(Argument {
                path: vec![name.to_owned()],
                name: name.to_owned(),
                schema,
                description,
            }),
        }
    }
    found
}

/// Whether annotations keep a parameter that pages from the model.
pub(super) fn withheld(tool: &Tool, signature: &Signature, schemas: &Schemas) -> bool {
    let request = &tool.definition.request;
    let declared = signature
        .parameters
        .iter()
        .map(|it| (&it.name, &it.schema, &*it.description));
    let hidden = declared.filter(|(name, ..)| request.reserved.contains(*name));
    let bound = request
        .bound
        .iter()
        .map(|(name, it)| (name, &it.schema, ""));
    hidden.chain(bound).any(|(name, schema, description)| {
        let argument = Argument {
            path: FieldPath::new(),
            name: name.clone(),
            schema,
            description,
        };
        role(&argument, schemas, true).is_some()
    })
}

pub(super) fn role(argument: &Argument, schemas: &Schemas, has_size: bool) -> Option<Role> {
    let name = argument.name.as_str();
    let is = |names| is_any(name, names);
    let says =
        |phrases: &str| (phrases.split(',')).any(|it| words::contains(argument.description, it));
    let kind = || schema::kind(argument.schema, schemas);
    let is_number = || matches!(kind(), Kind::Integer | Kind::Number);
    let is_opaque = || !is_number() && says("cursor, marker, next page, opaque, token");
    let is_time = || says("date, epoch, seconds, time, timestamp, timezone");
    let is_about_pages = || says("cursor, page, pagination, paging");

    let role = if is(LIKELY_OFFSETS)
        && has_size
        && is_number()
        && !is_time()
        && (!is(&["first"]) || says("offset, index"))
    {
        Role::Offset
    } else if is(SIZES) || ends_in_any(name, SIZE_ENDINGS) {
        Role::Size
    } else if (is(PAGES) || is(OFFSETS) || is(LIKELY_OFFSETS) && has_size) && is_opaque() {
        Role::Cursor
    } else if is(PAGES) || is(OFFSETS) && says("page number, number of pages") {
        Role::Page
    } else if is(OFFSETS) && (has_size || !is_time()) {
        Role::Offset
    } else if is(LAST_IDS) || is(&["after"]) && says("id") {
        Role::LastId
    } else if is(SKIPS) || is(&["before"]) && (is_about_pages() || says("id")) {
        Role::Skip
    } else if paging::is_cursor(name)
        || is(&["exclusive start key"])
        || is(&["after", "token"]) && is_about_pages()
    {
        if paging::is_backwards(name) {
            Role::Skip
        } else {
            Role::Cursor
        }
    } else {
        return None;
    };
    (!matches!(kind(), Kind::Boolean | Kind::Array)).then_some(role)
}
