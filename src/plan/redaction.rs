//! What the routes and parameters of tools say about secrets.

use std::collections::BTreeSet;

use super::Context;
use super::tool::Draft;
use crate::contract::{Access, BodyArguments, Definition, Place, Redaction, Request, Source};
use crate::vocabulary::secrets::{self, SecretKind};
use crate::vocabulary::words;

/// Completes the shape of each tool, and gives the rules that all share.
pub(super) fn plan(context: &Context<'_>, drafts: &mut [Draft]) -> Redaction {
    let mut id_tokens = BTreeSet::new();
    let mut needs_marked = false;
    for Draft { tool, .. } in &mut *drafts {
        note_secret_resource(&mut tool.definition);
        note_secret_arguments(&mut tool.definition);
        let taken = identifying_names(&tool.definition, tool.access);
        id_tokens.extend(taken.filter(|name| is_qualified_token(name)).cloned());
        needs_marked |= tool.definition.shape.redacts_all_marked;
    }
    note_writes_of_secrets(drafts);
    Redaction {
        id_tokens: id_tokens.into_iter().collect(),
        marked: if needs_marked {
            context.secrets.all_paths()
        } else {
            Vec::new()
        },
    }
}

fn note_secret_resource(Definition { request, shape, .. }: &mut Definition) {
    let mut segments = request.path.split('/').filter(|it| !it.contains('{'));
    shape.secret_resource = segments.clone().any(secrets::is_secret_resource);
    let last = segments.next_back().unwrap_or_default();
    for member in secrets::secret_members(last, request.method == "POST") {
        let path = vec![(*member).to_owned()];
        if !shape.redact.contains(&path) {
            shape.redact.push(path);
        }
    }
}

/// A write to a resource whose read offers to include its secrets sends those, though nothing in it
/// need say so.
fn note_writes_of_secrets(drafts: &mut [Draft]) {
    let resource = |request: &Request| {
        let segments = request.path.split('/');
        Vec::from_iter(segments.filter(|it| !it.is_empty() && !it.contains('{'))).join("/")
    };
    let offers = |request: &&Request| {
        let mut parameters = request.parameters.iter();
        request.body.is_none() && parameters.any(|it| secrets::asks_for_secrets(&it.name))
    };
    let requests = drafts.iter().map(|it| &it.tool.definition.request);
    let holders = BTreeSet::from_iter(requests.filter(offers).map(resource));
    for Draft { tool, .. } in drafts.iter_mut().filter(|_| !holders.is_empty()) {
        let Definition { request, shape, .. } = &mut tool.definition;
        shape.may_send_secrets = request.body.is_some() && holders.contains(&resource(request));
    }
}

fn note_secret_arguments(Definition { request, shape, .. }: &mut Definition) {
    let secret = request
        .bound
        .iter()
        .filter(|(argument, bound)| match &bound.source {
            Source::Env(variable) => secrets::is_secret_binding(variable, argument),
            Source::Value(_) | Source::Claim(_) => false,
        });
    shape.secret_arguments = secret.map(|(argument, _)| argument.clone()).collect();
}

/// The API's names of the arguments by which a model picks a resource or a page. The body of a
/// write does not count, since it may set a secret.
fn identifying_names(definition: &Definition, access: Access) -> impl Iterator<Item = &String> {
    let Definition { request, shape, .. } = definition;
    let parameters = request.parameters.iter();
    let in_url = parameters.filter(|it| matches!(it.place, Place::Path | Place::Query));
    let in_body = match request.body.as_ref().map(|body| &body.arguments) {
        Some(BodyArguments::Properties(properties)) if access == Access::Read => &properties[..],
        _ => &[],
    };
    let is_open = |argument: &String| {
        !request.bound.contains_key(argument)
            && !shape
                .redact
                .iter()
                .any(|path| path.last() == Some(argument))
    };
    (in_url.map(|it| (&it.argument, &it.name)))
        .chain(in_body.iter().map(|(argument, name)| (argument, name)))
        .filter_map(move |(argument, name)| is_open(argument).then_some(name))
}

fn is_qualified_token(name: &str) -> bool {
    secrets::kind(name) == Some(SecretKind::Token) && !words::same(name, "token")
}
