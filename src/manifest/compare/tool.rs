//! Changes to one tool: its route, its guards and what it returns.

use std::collections::BTreeSet;

use super::Effect::{Breaks, Neutral, Widens};
use super::{Effect, Finding, Pair, Records, arguments, compare_limit, only_in};
use crate::contract::{Access, DEFAULT_COST, Policy};
use crate::http::without_placeholders;
use crate::manifest::{Manifest, ToolRecord, members};

/// The members of a policy that have findings of their own.
const GUARDS: [&str; 6] = [
    "batch",
    "cost",
    "human_only",
    "rate_limit",
    "repetition",
    "scopes",
];

pub(super) fn compare(records: Records<'_>, pair: Pair<'_>) -> Vec<Finding> {
    let Pair { old, new, .. } = pair;
    let renamed = pair.name != pair.former_name;
    let renamed = renamed.then(|| Breaks.saying(format!("renamed from `{}`", pair.former_name)));
    let mut findings = Vec::from_iter(renamed);
    findings.extend(route(old, new));
    findings.extend(access(old.access, new.access));
    findings.extend(policy(&old.policy, &new.policy));
    findings.extend(redactions(records, old, new));
    findings.extend(privileges(old, new));
    findings.extend(reservations(records, old, new));
    let arguments = arguments::compare(records, old, new);
    // Other arguments are always encoded differently.
    let is_explained = !arguments.is_empty() || old.bound != new.bound || old.route != new.route;
    findings.extend(arguments);
    findings.extend(results(records, old, new));
    findings.extend(settings(records, old, new));
    if !is_explained && old.encoding != new.encoding {
        findings.push(Neutral.saying("encodes its request differently"));
    }
    findings
}

fn route(old: &ToolRecord, new: &ToolRecord) -> Option<Finding> {
    let [before, after] = [old, new].map(|entry| without_placeholders(&entry.route));
    let effect = if new.access == Access::Read {
        Neutral
    } else {
        Widens
    };
    (before != after).then(|| effect.saying(format!("now calls {}", new.route)))
}

fn access(old: Access, new: Access) -> Option<Finding> {
    Some(match (old, new) {
        _ if old == new => return None,
        (Access::Danger, Access::Read) => {
            Widens.saying("lost its danger flag, and now counts as a read")
        }
        (Access::Danger, _) => Widens.saying("lost its danger flag, and asks for no confirmation"),
        (_, Access::Danger) => Breaks.saying("is now a danger tool, and asks for confirmation"),
        (_, Access::Read) => Widens.saying("now counts as a read, and skips the guards on writes"),
        (_, Access::Write) => Widens.saying("is now a write"),
    })
}

fn policy(old: &Policy, new: &Policy) -> impl Iterator<Item = Finding> + use<> {
    let cost = |policy: &Policy| policy.cost.unwrap_or(DEFAULT_COST);
    let (is_recorded, was_recorded) = (new.repetition.is_recorded(), old.repetition.is_recorded());
    let batching = |policy: &Policy| (policy.is_batched(true), policy.is_batched(false));
    let was_uncertain = was_recorded && old.repetition.is_uncertain();
    let when = |applies: bool, effect: Effect, text| applies.then(|| effect.saying(text));
    let findings = [
        when(
            old.human_only && !new.human_only,
            Widens,
            "no longer insists that a person confirms",
        ),
        when(
            !old.human_only && new.human_only,
            Breaks,
            "now insists that a person confirms",
        ),
        when(
            was_recorded && !is_recorded && new.repetition.is_effectful(),
            Widens,
            "no longer catches a repeated call",
        ),
        when(
            is_recorded && new.repetition.is_uncertain() && !was_uncertain,
            Breaks,
            "may only read, so an identical call is now a POSSIBLE_DUPLICATE",
        ),
        when(
            batching(new) > batching(old),
            Widens,
            "may now be run by `call_each`",
        ),
        when(
            batching(new) < batching(old),
            Breaks,
            "may no longer be run by `call_each`",
        ),
        when(cost(new) < cost(old), Widens, "takes less from the budget"),
        when(cost(new) > cost(old), Neutral, "takes more from the budget"),
        compare_limit("rate limit", old.rate_limit, new.rate_limit),
        Widens.naming(
            "no longer needs the scope",
            only_in(&old.scopes, &new.scopes),
        ),
        Breaks.naming("now needs the scope", only_in(&new.scopes, &old.scopes)),
    ];
    findings.into_iter().flatten()
}

fn privileges(old: &ToolRecord, new: &ToolRecord) -> impl Iterator<Item = Finding> + use<> {
    let is_secret = |tool: &ToolRecord| tool.settings.contains_key("secret_resource");
    let unbound = only_in(old.bound.keys(), new.bound.keys());
    let rebound = old
        .bound
        .iter()
        .filter_map(|(name, source)| (new.bound.get(name)? != source).then_some(name));
    let findings = [
        Widens.naming("no longer binds", unbound),
        Widens.naming("binds another value to", rebound),
        Neutral.naming("now binds", only_in(new.bound.keys(), old.bound.keys())),
        Widens.naming("now reveals", only_in(&new.reveal, &old.reveal)),
        Breaks.naming("no longer reveals", only_in(&old.reveal, &new.reveal)),
        (is_secret(old) && !is_secret(new))
            .then(|| Widens.saying("no longer hides the values of its resource")),
        Breaks.naming("now omits", only_in(&new.omit, &old.omit)),
        Neutral.naming("no longer omits", only_in(&old.omit, &new.omit)),
        Widens.naming(
            "now takes whole paths in",
            only_in(&new.segments, &old.segments),
        ),
        Breaks.naming(
            "no longer takes whole paths in",
            only_in(&old.segments, &new.segments),
        ),
        (old.merges != new.merges).then(|| match new.merges {
            true => Widens.saying("now merges, so it may leave out what its caller has not seen"),
            false => {
                Breaks.saying("no longer merges, so it must send what its caller has not seen")
            }
        }),
    ];
    findings.into_iter().flatten()
}

/// What the server redacts for many tools counts only for one that joins or leaves those.
fn redactions(records: Records<'_>, old: &ToolRecord, new: &ToolRecord) -> Vec<Finding> {
    let shares = |tool: &ToolRecord| tool.settings.contains_key("redacts_all_marked");
    let redacted = |record: &Manifest, tool: &ToolRecord| {
        let marked = record.server.redaction.marked.iter();
        let marked = marked.take_while(|_| shares(tool) && shares(old) != shares(new));
        let marked = marked.map(|path| path.join("."));
        Vec::from_iter(tool.redact.iter().cloned().chain(marked))
    };
    let (before, after) = (redacted(records.old, old), redacted(records.new, new));
    let lost = Widens.naming("no longer redacts", only_in(&before, &after));
    let gained = Neutral.naming("now redacts", only_in(&after, &before));
    lost.into_iter().chain(gained).collect()
}

/// A name that becomes or was an argument has a finding as that.
fn reservations(records: Records<'_>, old: &ToolRecord, new: &ToolRecord) -> Vec<Finding> {
    let lacks = |tool: &ToolRecord, name: &String| {
        !tool.arguments.contains_key(name) && !tool.bound.contains_key(name)
    };
    let lost = only_in(&old.reserved, &new.reserved).filter(|name| lacks(new, name));
    let gained = only_in(&new.reserved, &old.reserved);
    let gained = gained.filter(|name| lacks(old, name) && records.have_format(3));
    let lost = Widens.naming("no longer refuses members named", lost);
    let gained = Neutral.naming("now refuses members named", gained);
    lost.into_iter().chain(gained).collect()
}

fn results(records: Records<'_>, old: &ToolRecord, new: &ToolRecord) -> Vec<Finding> {
    let findings = match (&old.summary, &new.summary) {
        (Some(_), None) => vec![Some(
            Widens.saying("lost its summary, and returns every field"),
        )],
        (None, Some(fields)) => vec![Breaks.naming("now returns only", fields.keys())],
        (Some(old), Some(new)) => {
            let retyped = old.iter().filter_map(|(path, before)| {
                let after = new.get(path).filter(|after| *after != before)?;
                Some(Breaks.saying(format!("returns `{path}`: {after}, no longer {before}")))
            });
            let mut findings = vec![
                Breaks.naming("no longer returns", only_in(old.keys(), new.keys())),
                Widens.naming("now also returns", only_in(new.keys(), old.keys())),
            ];
            findings.extend(retyped.map(Some));
            findings
        }
        (None, None) => {
            let old = records.old.reply_fields(old).unwrap_or_default();
            let new = records.new.reply_fields(new).unwrap_or_default();
            vec![
                Breaks.naming("no longer returns", only_in(old, new)),
                Neutral.naming("now also returns", only_in(new, old)),
            ]
        }
    };
    findings.into_iter().flatten().collect()
}

/// Whatever else differs, by its name in the record.
fn settings(records: Records<'_>, old: &ToolRecord, new: &ToolRecord) -> Vec<Finding> {
    let [before, after] = [old, new].map(|tool| {
        let mut all = members(&tool.policy);
        all.retain(|name, _| !GUARDS.contains(&name.as_str()));
        match records.have_format(2) {
            true => all.extend(tool.settings.clone()),
            false => all.retain(|name, _| name != "adds_only"),
        }
        all.retain(|name, _| name != "default_headers" || records.have_format(3));
        all
    });
    let names = BTreeSet::from_iter(before.keys().chain(after.keys()));
    let others = names.into_iter().map(|name| {
        let key = name.trim_end_matches("_ms");
        (format!("`{key}`"), before.get(name) != after.get(name))
    });
    let (was, is) = (&old.policy.repetition, &new.policy.repetition);
    let is_told = old.access != new.access || (is.is_uncertain() && was.key() == is.key());
    let own = [
        ("group", old.group != new.group),
        ("server", old.server != new.server),
        ("credentials", old.credentials != new.credentials),
        ("idempotency", was != is && !is_told),
        ("`max_items`", old.max_items != new.max_items),
        ("pinning", old.pinned != new.pinned),
    ];
    let all = own.map(|(name, differs)| (name.to_owned(), differs));
    let changed = all
        .into_iter()
        .chain(others)
        .filter(|(_, differs)| *differs);
    Vec::from_iter(changed.map(|(name, _)| Neutral.saying(format!("changed its {name}"))))
}
