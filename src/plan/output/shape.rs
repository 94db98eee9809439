//! What of a reply is hidden, shown, or explained.

use std::collections::{BTreeMap, BTreeSet};

use serde_json::{Value, json};

use super::replies::Replies;
use crate::annotations::{Failure, FieldRef, List, Rules};
use crate::contract::{FailureRule, FieldPath, Shape, SummaryField, UnixTime};
use crate::plan::Context;
use crate::plan::findings::Findings;
use crate::plan::input::arguments::{Slot, Target};
use crate::plan::tool::Draft;
use crate::spec::model::Api;
use crate::spec::schema::{self, Lookup};

/// The parts of a tool that hold fields.
pub(crate) struct Subject<'a> {
    pub(crate) context: &'a Context<'a>,
    pub(crate) replies: &'a Replies<'a>,
    pub(crate) slots: &'a [Slot<'a>],
}

impl Subject<'_> {
    pub(crate) fn shape(
        &self,
        rules: &Rules,
        summary: Option<Vec<SummaryField>>,
        findings: &mut Findings,
    ) -> Shape {
        let secrets = &self.context.secrets;
        let secret = self.slots.iter().filter(|it| secrets.are_in(&it.schema));
        let secret = Value::from_iter(secret.map(|it| (&it.argument, Value::clone(&it.schema))));
        let arguments = json!({"properties": secret});
        let schemas = self.replies.all().chain([&arguments]);
        let marked = Vec::from_iter(schemas.map(|it| secrets.paths(it)));
        let redacts_all_marked = marked.iter().any(|it| !it.is_complete);
        let mut redact: BTreeSet<_> = marked.into_iter().flat_map(|it| it.paths).collect();
        let strict = Subject {
            replies: &self.replies.strict(),
            ..*self
        };
        redact.extend(strict.paths(&rules.redact, findings));
        let reveal = Vec::from_iter(self.paths(&rules.reveal, findings));
        Shape {
            unix_times: self.unix_times(rules, summary.as_deref(), findings),
            summary,
            max_items: rules.max_items.and_then(|it| it.0.try_into().ok()),
            max_bytes: rules.max_bytes.and_then(|it| it.0.try_into().ok()),
            omit: Vec::from_iter(self.paths(&rules.omit, findings)),
            headers: self.replies.headers(),
            shows_etag: false,
            redact: redact.into_iter().collect(),
            reveal,
            redacts_all_marked,
            failure: self.failure(rules, findings),
            ..Shape::default()
        }
    }

    fn failure(&self, rules: &Rules, findings: &mut Findings) -> FailureRule {
        match &rules.failure {
            None => FailureRule::Guess,
            Some(Failure::None) => FailureRule::Never,
            Some(Failure::Field {
                path: field,
                unless,
            }) => {
                let path = self
                    .replies
                    .resolve(field)
                    .unwrap_or_else(|_| field.path.clone());
                self.note(field, self.is_in_reply(&path), findings);
                FailureRule::Field {
                    path,
                    unless: unless.clone(),
                }
            }
        }
    }

    /// The paths of `fields` in replies and in arguments.
    fn paths(
        &self,
        fields: &Option<List<FieldRef>>,
        findings: &mut Findings,
    ) -> BTreeSet<FieldPath> {
        let mut paths = BTreeSet::new();
        for field in fields.iter().flat_map(|fields| fields.iter()) {
            let path = self
                .replies
                .path_of(field)
                .unwrap_or_else(|| field.path.clone());
            let mut is_found = self.is_in_reply(&path);
            if let Some((first, rest)) = field.path.split_first() {
                for slot in self.slots.iter().filter(|slot| slot.answers_to(first)) {
                    let inside = schema::field(&slot.schema, rest, &self.context.api.schemas);
                    is_found |= matches!(inside, Lookup::Found(_));
                    paths.insert([std::slice::from_ref(&slot.argument), rest].concat());
                }
            }
            self.note(field, is_found, findings);
            self.miss_in_body(field, findings);
            paths.insert(path);
        }
        paths
    }

    /// Without a reply, a field can only be in the request.
    fn miss_in_body(&self, field: &FieldRef, findings: &mut Findings) {
        if !self.replies.are_empty() {
            return;
        }
        let body = self.slots.iter().filter(|slot| slot.place().is_none());
        let names = body.flat_map(|slot| match slot.location {
            Target::WholeBody => schema::field_names(&slot.schema, &self.context.api.schemas),
            _ => vec![slot.name.clone()],
        });
        let names: Vec<_> = names.collect();
        if !names.is_empty() {
            let route = self.replies.route();
            let mistake = field
                .location
                .mistake(format!("`{route}` has no reply, and no argument `{field}`"));
            findings.missed_among(mistake, last_name(field), "body's fields", names);
        }
    }

    fn is_in_reply(&self, path: &[String]) -> bool {
        matches!(self.replies.look_up(path), Lookup::Found(_))
    }

    /// A tool whose spec is silent counts neither for nor against a field.
    fn note(&self, field: &FieldRef, is_found: bool, findings: &mut Findings) {
        let name = last_name(field);
        if is_found || field.trusted {
            findings.found(&field.location, name);
        } else if let Err(mistake) = self.replies.resolve(field) {
            findings.missed(mistake, name, self.names_near_the_root());
        }
    }

    /// What a path that matches at any depth was most likely meant to end in.
    fn names_near_the_root(&self) -> Vec<String> {
        let schemas = &self.context.api.schemas;
        let top = self
            .replies
            .json()
            .flat_map(|reply| schema::properties(reply, schemas));
        top.flat_map(|(name, inner)| {
            schema::field_names(inner, schemas)
                .into_iter()
                .chain([name.to_owned()])
        })
        .collect()
    }

    fn unix_times(
        &self,
        rules: &Rules,
        summary: Option<&[SummaryField]>,
        findings: &mut Findings,
    ) -> Vec<UnixTime> {
        let marked = self
            .replies
            .json()
            .flat_map(|reply| self.context.unix_times.paths(reply));
        let mut times: BTreeMap<_, _> = marked.map(|time| (time.path, time.milliseconds)).collect();
        for field in summary.unwrap_or_default() {
            if matches!(self.replies.look_up(&field.path), Lookup::Found(found) if found.unix_time)
            {
                times.entry(field.path.clone()).or_default();
            }
        }
        for entry in rules.unix_times.iter().flat_map(|entries| entries.iter()) {
            let path = self.replies.resolve(&entry.field).ok();
            let is_found = path.as_ref().is_some_and(|path| self.is_in_reply(path));
            self.note(&entry.field, is_found, findings);
            times.extend(path.map(|path| (path, entry.milliseconds)));
        }
        let is_shown = |path: &FieldPath| {
            summary.is_none_or(|it| it.iter().any(|field| path.starts_with(&field.path)))
        };
        let shown = times.into_iter().filter(|(path, _)| is_shown(path));
        shown
            .map(|(path, milliseconds)| UnixTime { path, milliseconds })
            .collect()
    }
}

fn last_name(field: &FieldRef) -> &str {
    field.path.last().map_or("", String::as_str)
}

/// Looks for each field of `redact`, `reveal` and `omit` below the root. One search covers all of a
/// rule's tools, since in a large API each tool's schemas may lead to all the others.
pub(crate) fn find_nested(api: &Api, drafts: &[Draft], findings: &mut Findings) {
    let mut searches = BTreeMap::<_, (&FieldRef, Vec<Value>)>::new();
    for Draft { tool, rules, .. } in drafts {
        let fields = rules
            .redact
            .iter()
            .chain(&rules.reveal)
            .chain(&rules.omit)
            .flat_map(|fields| fields.iter());
        for field in fields.filter(|field| !findings.has_found(&field.location, last_name(field))) {
            let (_, roots) = searches
                .entry((&field.location, &field.path))
                .or_insert((field, Vec::new()));
            if let Some(operation) = api.operations.get(tool.operation) {
                roots.extend(Replies::of(operation, &api.schemas).json().cloned());
            }
            roots.push(tool.definition.full_schema.clone().into());
        }
    }
    for (field, roots) in searches.into_values() {
        if schema::has_field_anywhere(&json!({"anyOf": roots}), &field.path, &api.schemas) {
            findings.found(&field.location, last_name(field));
        }
    }
}
