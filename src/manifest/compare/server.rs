//! Changes to what holds for a whole server.

use super::Effect::{Breaks, Neutral, Widens};
use super::{Finding, compare_limit, only_in};
use crate::contract::{Credential, Service};

pub(super) fn compare(old: &Service, new: &Service) -> Vec<Finding> {
    let (before, after) = (old.limits, new.limits);
    // With none left, each tool that relied on them has a finding of its own.
    let unmarked = only_in(&old.redaction.marked, &new.redaction.marked);
    let unmarked = unmarked.filter(|_| !new.redaction.marked.is_empty());
    let findings = [
        Widens.naming("no longer redacts", unmarked.map(|path| path.join("."))),
        Widens.naming(
            "now sends requests and credentials to",
            only_in(addresses(new), addresses(old)),
        ),
        Breaks.naming("now needs", only_in(needed(new), needed(old))),
        Breaks.naming("no longer reads", only_in(variables(old), variables(new))),
        Neutral.naming("presents differently the credential", changed(old, new)),
        Widens.naming(
            "now shows, as ids and no secrets, fields named",
            only_in(&new.redaction.id_tokens, &old.redaction.id_tokens),
        ),
        Breaks.naming("no longer offers", only_in(offers(old), offers(new))),
        Neutral.naming("now offers", only_in(offers(new), offers(old))),
        compare_limit("limit on calls", before.calls, after.calls),
        compare_limit("limit on writes", before.writes, after.writes),
        compare_limit("budget", before.budget, after.budget),
    ];
    let settings = [
        (
            "caller's credential header",
            old.caller_credential_header != new.caller_credential_header,
        ),
        ("headers", old.headers != new.headers),
        ("instructions", old.instructions != new.instructions),
        ("listing", old.listing != new.listing),
    ];
    let settings = settings.into_iter().filter(|(_, differs)| *differs);
    let settings = settings.map(|(name, _)| Neutral.saying(format!("changed its {name}")));
    findings.into_iter().flatten().chain(settings).collect()
}

/// Everywhere that the server may send a secret.
fn addresses(service: &Service) -> impl Iterator<Item = &String> {
    let token_urls = service
        .credentials
        .values()
        .filter_map(|credential| match credential {
            Credential::Oauth2(oauth) => Some(oauth.urls()),
            _ => None,
        });
    let servers = [&service.base_url]
        .into_iter()
        .chain(service.servers.values());
    servers
        .chain(token_urls.flatten())
        .filter(|url| !url.is_empty())
}

fn variables(service: &Service) -> impl Iterator<Item = &String> {
    service.variables.iter().map(|variable| &variable.name)
}

fn needed(service: &Service) -> impl Iterator<Item = &String> {
    let needed = service
        .variables
        .iter()
        .filter(|variable| variable.required);
    needed.map(|variable| &variable.name)
}

/// Its resources and prompts.
fn offers(service: &Service) -> impl Iterator<Item = &String> {
    let resources = service.resources.iter().map(|resource| &resource.uri);
    resources.chain(service.prompts.iter().map(|prompt| &prompt.name))
}

/// New addresses have a finding of their own, and the scopes of each group follow from the tools.
fn changed<'a>(old: &'a Service, new: &'a Service) -> impl Iterator<Item = &'a String> {
    let differs = |(name, after): &(&String, &Credential)| match (old.credentials.get(*name), after)
    {
        (Some(Credential::Oauth2(before)), Credential::Oauth2(after)) => {
            (&before.token_url, &before.scopes) != (&after.token_url, &after.scopes)
        }
        (before, _) => before.is_some_and(|before| before != *after),
    };
    new.credentials.iter().filter(differs).map(|(name, _)| name)
}
