//! The operations under `paths`.

use std::mem;

use rayon::prelude::*;
use serde::Deserialize;
use serde_json::Value;

use super::fault::Fault;
use super::resolve::{Object, Resolver};
use super::schemas::{Converter, Source};
use super::{lenient, lower, template, upgrade};
use crate::diagnostic::Diagnostic;
use crate::http;
use crate::spec::model::Operation;

const METHODS: [&str; 9] = [
    "get", "put", "post", "delete", "patch", "head", "options", "trace", "query",
];

/// Stands for the methods of a path that cannot be read.
const ANY_METHOD: &str = "*";

/// An operation whose schemas are yet to be converted.
struct Outline<'a> {
    operation: Operation,
    schemas: Result<Vec<Source<'a>>, Fault>,
    origin: &'a Value,
}

/// Each operation, and its fault if it is broken.
pub(super) fn all<'a>(
    root: &Object<'a>,
    resolver: &'a Resolver<'a>,
    converter: &mut Converter<'a>,
) -> Result<Vec<(Operation, Option<Fault>)>, Diagnostic> {
    let paths = resolver.members(root.get("paths")).map_err(|fault| {
        Diagnostic::new(fault.within("`paths`").cause)
            .help("It maps each path, such as `/orders`, to its operations.")
    })?;
    let mut paths = Vec::from_iter(paths);
    paths.retain(|(key, item)| !key.starts_with("x-") && !item.is_null());
    let of_path = |&(key, item): &(&str, &'a Value)| {
        let path = format!("/{}", key.trim().strip_prefix('/').unwrap_or(key.trim()));
        match &resolver.follow(item) {
            Ok(item) => {
                let context = upgrade::Context {
                    root,
                    item,
                    resolver,
                };
                Vec::from_iter(methods(item).map(|(method, it)| read(method, &path, it, context)))
            }
            Err(fault) => vec![broken(
                ANY_METHOD,
                &path,
                Default::default(),
                fault.clone(),
                item,
            )],
        }
    };
    let outlines: Vec<_> = paths.par_iter().flat_map_iter(of_path).collect();
    // Shared schemas get their names in the order of their first use, so this is not parallel.
    Ok(outlines
        .into_iter()
        .map(|it| it.complete(converter))
        .collect())
}

fn methods<'a>(item: &Object<'a>) -> impl Iterator<Item = (&'a str, &'a Value)> + use<'a> {
    let is_method = |key: &str| METHODS.iter().any(|it| it.eq_ignore_ascii_case(key));
    let standard = item.members().into_iter();
    let standard = standard.filter(move |(key, _)| is_method(key));
    standard.chain(lenient::members(item.get("additionalOperations")))
}

fn read<'a>(
    method: &str,
    path: &str,
    origin: &'a Value,
    context: upgrade::Context<'_, 'a>,
) -> Outline<'a> {
    let object = match context.resolver.follow(origin) {
        Ok(object) => object,
        Err(fault) => return broken(method, path, Default::default(), fault, origin),
    };
    let upgraded = match http::is_token(method) {
        true => upgrade::operation(&object, context),
        false => Err(Fault::new("its method is not a valid HTTP method")),
    };
    match upgraded {
        Ok(upgraded) => Outline {
            operation: lower::operation(method, path, upgraded.operation),
            schemas: Ok(upgraded.schemas),
            origin,
        },
        Err(fault) => broken(
            method,
            path,
            upgrade::heading(&object, context.item),
            fault,
            origin,
        ),
    }
}

fn broken<'a>(
    method: &str,
    path: &str,
    heading: openapiv3::Operation,
    fault: Fault,
    origin: &'a Value,
) -> Outline<'a> {
    Outline {
        operation: lower::described(method, path, heading, Err(fault.cause.clone())),
        schemas: Err(fault),
        origin,
    }
}

impl<'a> Outline<'a> {
    fn complete(self, converter: &mut Converter<'a>) -> (Operation, Option<Fault>) {
        let mut operation = self.operation;
        let completed = self.schemas.and_then(|sources| {
            let schemas = sources.into_iter().map(|it| converter.convert_source(it));
            fill_in(&mut operation, schemas.collect()).map_err(Fault::new)
        });
        let fault = completed.err().map(|fault| fault.at(self.origin));
        if let Some(fault) = &fault {
            operation.signature = Err(fault.cause.clone());
        }
        (operation, fault)
    }
}

/// Puts each schema in the place of its index, and fits the parameters to the path.
fn fill_in(operation: &mut Operation, mut schemas: Vec<Value>) -> Result<(), String> {
    let signature = operation.signature.as_mut().map_err(|it| it.clone())?;
    let body = signature.body.iter_mut().flat_map(|it| &mut it.content);
    let replies = signature.replies.iter_mut().flat_map(|it| &mut it.content);
    let contents = body.chain(replies).filter_map(|it| it.schema.as_mut());
    let parameters = signature.parameters.iter_mut().map(|it| &mut it.schema);
    for slot in parameters.chain(contents) {
        let schema = usize::deserialize(&*slot)
            .ok()
            .and_then(|at| schemas.get_mut(at));
        *slot = schema.map(Value::take).unwrap_or_default();
    }
    let parameters = mem::take(&mut signature.parameters);
    let (path, parameters) = template::fit(&operation.method, &operation.path, parameters)?;
    signature.path = Some(path).filter(|fitted| *fitted != operation.path);
    signature.parameters = parameters;
    Ok(())
}
