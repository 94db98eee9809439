//! A list with all of its pages, for `query_result`.
//!
//! [`page`] reads a raw reply's signs of further pages, [`walk`] decides from them where to go on
//! and whether the end was seen, [`table`] makes rows of what the model may see, and [`sql`] runs
//! the query. The pipeline fetches the pages.

mod gap;
mod locate;
mod numerals;
mod page;
mod source;
mod sql;
mod table;
mod walk;

pub(crate) use gap::Gap;
use locate::{Role, locate};
use page::Page;
pub(crate) use source::{Kept, Source, is_worth_a_query};
pub(crate) use sql::QUERY_TIMEOUT;
use table::Table;
pub(crate) use walk::Next;
use walk::Walk;

use super::body::Body;
use super::json::Json;
use super::path::{self, Step};
pub(crate) use super::result_cache::LIFETIME;
use super::result_cache::{self, Document};
use super::view::View;
use crate::contract::{Paging, REDACTED};
use crate::outcome::{Arguments, Failure, Outcome, Success};
use crate::reply::Reply;
use crate::secrets::Scrubber;
use crate::wording::shortened;

/// The most that one walk gathers.
const MAX_PAGES: usize = 200;
const MAX_BYTES: usize = 32 << 20;

#[derive(Debug, Clone)]
pub(crate) struct Collection {
    /// Each page as the model may see it, with the places of the items that came before.
    pages: Vec<(Document, Vec<usize>)>,
    /// The way to the list in such a page, and in a raw reply.
    list: Vec<Step>,
    raw_list: Vec<String>,
    is_main: bool,
    /// The names at the top of the first reply.
    envelope: Vec<String>,
    first_query: String,
    walk: Walk,
}

impl Collection {
    /// The list at `path` of a result, or else its main list. `reply` is what it was made of.
    pub(crate) fn begin(
        Kept(document): Kept,
        reply: Option<&Reply>,
        (plan, position): (&Paging, &Arguments),
        path: Option<&str>,
        scrubber: Scrubber,
    ) -> Result<Self, Failure> {
        let steps = path
            .filter(|path| !path.is_empty())
            .map(path::parse)
            .transpose()?;
        let located = document.look(scrubber, |root| locate(&root, steps.as_deref(), plan));
        let (list, role) = located.ok_or_else(result_cache::gone)??;
        let mut collection = Self {
            pages: vec![(document, Vec::new())],
            raw_list: Vec::new(),
            is_main: role == Role::Main,
            list,
            envelope: Vec::new(),
            first_query: reply
                .and_then(|it| it.url.query())
                .unwrap_or_default()
                .to_owned(),
            walk: Walk::new(plan, position),
        };
        match (role, reply) {
            (Role::InItem { is_cut }, _) => collection.walk.stop(is_cut.then_some(Gap::OtherList)),
            (_, None) => collection.stop(Gap::NotPaged),
            (role, Some(reply)) => {
                collection.take_first(reply, plan);
                if role == Role::Beside && *collection.next() != Next::End(None) {
                    collection.stop(Gap::OtherList);
                }
            }
        }
        Ok(collection)
    }

    fn take_first(&mut self, reply: &Reply, plan: &Paging) {
        let Body::Text(body) = Body::of(reply) else {
            return self.stop(Gap::NotPaged);
        };
        let json = body.parse().0;
        self.raw_list = source::main_list(&json, plan).unwrap_or_else(|| names(&self.list));
        if page::at(&json, &self.raw_list).is_none() {
            // A hook has made the list.
            return self.stop(Gap::NotPaged);
        }
        self.envelope = member_names(&json);
        self.walk
            .take(&Page::new(&reply.headers, &json, &self.raw_list, plan));
        if !reply.complete {
            self.stop(Gap::NoWayOn);
        }
    }

    pub(crate) fn next(&self) -> &Next {
        self.walk.next()
    }

    /// Whether it is the list that the result is about, and no other inside it.
    pub(crate) fn is_main(&self) -> bool {
        self.is_main
    }

    pub(crate) fn first_query(&self) -> &str {
        &self.first_query
    }

    pub(crate) fn stop(&mut self, gap: Gap) {
        self.walk.stop(Some(gap));
    }

    pub(crate) fn refuse(&mut self, cause: String) {
        self.walk.refuse(cause);
    }

    pub(crate) fn bytes(&self) -> usize {
        self.pages.iter().map(|(page, _)| page.text.len()).sum()
    }

    /// Takes the page that [`Self::next`] asked for.
    pub(crate) fn add(&mut self, Kept(document): Kept, reply: &Reply, scrubber: Scrubber) {
        let body = Body::of(reply);
        let json = match &body {
            Body::Text(body) => body.parse().0,
            Body::Empty => Json::Closed("[]"),
            Body::Binary(_) => Json::Prose(""),
        };
        let page = Page::new(
            &reply.headers,
            &json,
            &self.raw_list,
            &document.definition.paging,
        );
        let count = page.items.len();
        let length = |root: View<'_>| Some(table::items_at(root, &self.list)?.len());
        let shown = document.look(scrubber, length).flatten();
        // An empty list is often left out, but so is the list of an error that came with a 200.
        let is_page = match page::at(&json, &self.raw_list) {
            _ if matches!(json, Json::Prose(_)) => false,
            _ if count > 0 => shown.is_some(),
            Some(Json::List(..) | Json::Closed("[]" | "null")) => true,
            _ => member_names(&json)
                .iter()
                .all(|it| self.envelope.contains(it)),
        };
        if !is_page || !reply.complete {
            return self.stop(Gap::Failed("It was not like the first.".to_owned()));
        }
        let known = self.walk.take(&page);
        if known.len() < count {
            // Where a hook has added or dropped items, their places say nothing.
            let lines_up = shown == Some(count);
            if !lines_up && !known.is_empty() {
                self.stop(Gap::Shifted);
            }
            self.pages
                .push((document, if lines_up { known } else { Vec::new() }));
        }
        if !matches!(self.next(), Next::End(_)) && self.walk.pages() >= MAX_PAGES {
            self.stop(Gap::Capped(format!("{MAX_PAGES} pages")));
        } else if !matches!(self.next(), Next::End(_)) && self.bytes() >= MAX_BYTES {
            self.stop(Gap::Capped(format!("{} MiB", MAX_BYTES >> 20)));
        }
    }

    /// Runs a query over what has been gathered. `gap` is why the walk is not over, if it is not.
    pub(crate) fn query(&self, sql: &str, gap: Option<Gap>, scrubber: &Scrubber) -> Outcome {
        let mut table = Table::new(sql);
        for (page, known) in &self.pages {
            page.look(scrubber.clone(), |root| table.add(root, &self.list, known));
        }
        let gap = match self.next() {
            Next::End(gap) => gap.clone(),
            _ => gap.or(Some(Gap::NotPaged)),
        };
        let scanned = table.rows.len();
        let redacted = shortened(&table.redacted_columns(sql).join("`, `"), 200).into_owned();
        let mut success = Success::new(sql::run(table, sql)?.into());
        if !redacted.is_empty() {
            success.tell(&format!(
                "The query saw the secrets in `{redacted}` only as {REDACTED}, so it cannot tell whether those are equal or match."
            ));
        }
        let success = success
            .with("complete", gap.is_none())
            .with("scanned", scanned);
        Ok(match gap {
            Some(gap) => success.telling(&format!("This covers only {scanned} items: {gap}")),
            None => success,
        })
    }
}

fn names(steps: &[Step]) -> Vec<String> {
    steps.iter().map(|step| step.name().into_owned()).collect()
}

fn member_names(json: &Json<'_>) -> Vec<String> {
    match json.opened(0) {
        Json::Object(members, _) => members.iter().map(|(name, _)| name.to_string()).collect(),
        _ => Vec::new(),
    }
}

#[cfg(test)]
mod tests;
