//! A value of a reply as the model may see it.
//!
//! [`View::open`] is the only way to a value's content, so the summary and redaction hold on every
//! route, and come before any cut.

mod node;

use std::borrow::Cow;
use std::cell::LazyCell;
use std::rc::Rc;

use jiff::Timestamp;
use serde::{Serialize, Serializer};
use serde_json::{Number, Value};

use super::json::{Items, Json, MAX_DEPTH, Members, unquote};
use super::path::{self, Step};
use super::projection::{Projection, list_names, name_under};
use crate::contract::{REDACTED, SummaryField};
use crate::secrets::legend::{self, Legend, Record};
use crate::secrets::{Rules, Secrecy, Siblings, names};
use crate::vocabulary::field_path;

const TOO_DEEP: &str = "[left out: nested more than 100 levels deep]";

/// How far a field's siblings are searched, so that a wide object does not take quadratic time.
const MAX_SIBLINGS: usize = 256;

const SAMPLE_TIME: &str = "\"1970-01-01T00:00:00Z\"";

#[derive(Clone)]
pub(super) struct View<'a> {
    projection: &'a Projection<'a>,
    source: Source<'a>,
    /// The API's name for the field. The items of a list share the list's.
    name: Option<Cow<'a, str>>,
    parents: Rc<[Cow<'a, str>]>,
    /// The secrecy of the enclosing object.
    around: Secrecy,
    legend: Legend,
    /// Its name holds a secret.
    is_nameless: bool,
    /// The summary lets all of it through.
    selected: bool,
    /// The way to the only field that is wanted of it, if any.
    only: &'a [Step],
    depth: usize,
}

#[derive(Clone)]
enum Source<'a> {
    Reply(Json<'a>),
    /// The readable twin of a Unix time.
    Time(Timestamp),
}

pub(super) enum Content<'a> {
    /// Null, a boolean or a number.
    Scalar(Value),
    Text(Cow<'a, str>),
    List(List<'a>),
    Object(Vec<Member<'a>>),
}

/// Writes a value as JSON without building it first.
impl Serialize for Content<'_> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        match self {
            Self::Scalar(value) => value.serialize(serializer),
            Self::Text(text) => text.serialize(serializer),
            Self::List(list) => serializer.collect_seq(list.items_from(0).map(|item| item.open())),
            Self::Object(members) => {
                serializer.collect_map(members.iter().map(|(name, it)| (name, it.open())))
            }
        }
    }
}

pub(super) type Member<'a> = (Cow<'a, str>, View<'a>);

pub(super) struct List<'a> {
    view: View<'a>,
    items: Items<'a>,
    legends: legend::Items,
}

impl<'a> List<'a> {
    pub(super) fn len(&self) -> usize {
        self.items.len()
    }

    pub(super) fn items_from(&self, offset: usize) -> impl Iterator<Item = View<'a>> {
        self.items
            .iter()
            .enumerate()
            .skip(offset)
            .map(|(index, item)| View {
                source: Source::Reply(item.clone()),
                around: self.secrecy_of_option(index).unwrap_or(self.view.around),
                legend: self.legends.at(index),
                only: self
                    .view
                    .only
                    .strip_prefix(&[Step::All])
                    .unwrap_or(self.view.only),
                depth: self.view.depth + 1,
                ..self.view.clone()
            })
    }

    /// As for the last of `["--password", "x"]`.
    fn secrecy_of_option(&self, index: usize) -> Option<Secrecy> {
        let text = |index| match self.items.get(index)? {
            Json::Closed(literal) => literal.strip_prefix('"')?.strip_suffix('"'),
            _ => None,
        };
        let (rules, previous) = (self.view.projection.rules?, text(index.checked_sub(1)?)?);
        (rules.is_secret_option(previous, text(index)?)).then_some(Secrecy::Values)
    }
}

impl<'a> View<'a> {
    pub(super) fn root(json: Json<'a>, projection: &'a Projection<'a>) -> Self {
        Self {
            projection,
            source: Source::Reply(json),
            name: None,
            parents: Rc::default(),
            around: projection.rules.map_or(Secrecy::Open, Rules::root),
            legend: Legend::Silent,
            is_nameless: false,
            selected: projection.summary.is_none(),
            only: &[],
            depth: 0,
        }
    }

    /// The same value with nothing in it but what `only` leads to.
    pub(super) fn narrowed_to(self, only: &'a [Step]) -> Self {
        Self { only, ..self }
    }

    /// The value without its field's secrecy, if it has any: for a complaint about that field.
    pub(super) fn declassified(&self) -> Option<Self> {
        self.secrecy().is_secret().then(|| Self {
            name: None,
            around: Secrecy::Open,
            legend: Legend::Silent,
            ..self.clone()
        })
    }

    pub(super) fn open(&self) -> Content<'a> {
        let json = match &self.source {
            Source::Time(time) => return Content::Text(time.to_string().into()),
            Source::Reply(Json::Closed("null")) => return Content::Scalar(Value::Null),
            Source::Reply(json) => json,
        };
        let secrecy = self.secrecy();
        if secrecy == Secrecy::Everything {
            return Content::Text(REDACTED.into());
        }
        if self.depth >= MAX_DEPTH && self.is_nested() {
            return Content::Text(TOO_DEEP.into());
        }
        match json.opened(self.depth) {
            Json::List(items, _) => Content::List(List {
                view: self.clone(),
                legends: (self.projection.rules)
                    .map(|rules| self.legend.of_items(rules, &items))
                    .unwrap_or_default(),
                items,
            }),
            Json::Object(members, _) => Content::Object(self.members(&members, secrecy)),
            _ if !self.selected => self.withhold(),
            Json::Prose(text) | Json::Closed(text)
                if self.depth == 0 && secrecy.hides_whole_reply(text) =>
            {
                Content::Text(REDACTED.into())
            }
            Json::Prose(text) => Content::Text(self.projection.redact_text("", text.into())),
            Json::Closed(literal) => self.literal(literal, secrecy),
        }
    }

    /// All of the value, with no cut.
    pub(super) fn to_value(&self) -> Value {
        match self.open() {
            Content::Scalar(value) => value,
            Content::Text(text) => text.into(),
            Content::List(list) => list.items_from(0).map(|item| item.to_value()).collect(),
            Content::Object(members) => {
                let members = members.into_iter();
                members.map(|(name, it)| (name, it.to_value())).collect()
            }
        }
    }

    /// About how many bytes the value takes in the reply, before the summary applies.
    pub(super) fn weight(&self) -> usize {
        match &self.source {
            Source::Reply(json) => json.weight(),
            Source::Time(_) => SAMPLE_TIME.len(),
        }
    }

    /// Whether only some of the value's fields will show, so that its weight says little.
    pub(super) fn is_narrowed(&self) -> bool {
        !self.selected || self.is_column()
    }

    pub(super) fn is_column(&self) -> bool {
        !self.only.is_empty()
    }

    /// The start of the value's JSON, unredacted: for judging its kind, never for showing.
    pub(super) fn peek(&self) -> &'a str {
        match &self.source {
            Source::Reply(Json::Closed(text)) => text,
            Source::Reply(Json::List(items, _)) if items.is_empty() => "[]",
            Source::Reply(Json::Object(members, _)) if members.is_empty() => "{}",
            Source::Reply(Json::List(..)) => "[",
            Source::Reply(Json::Object(..)) => "{",
            Source::Reply(Json::Prose(_)) => "\"",
            Source::Time(_) => SAMPLE_TIME,
        }
    }

    pub(super) fn is_object(&self) -> bool {
        self.peek().starts_with('{')
    }

    /// Whether the API's names on the way to the value end in `path`.
    pub(super) fn is_at(&self, path: &[String]) -> bool {
        let mut upwards = self.parents.iter().chain(&self.name).rev();
        (path.iter().rev()).all(|name| upwards.next().is_some_and(|it| it == name))
    }

    /// Whether the reply has null there, or nothing in it.
    pub(super) fn is_blank(&self) -> bool {
        matches!(self.peek(), "null" | "\"\"" | "[]" | "{}")
    }

    /// The field's name in the reply. `None` for a field that the server adds, or if it is a secret.
    pub(super) fn api_name(&self) -> Option<&str> {
        (self.name.as_deref())
            .filter(|_| !self.is_nameless && matches!(self.source, Source::Reply(_)))
    }

    /// The members that a caller could not send back: those that hold something but are not among
    /// the `shown`, and those whose names are hidden. No name that it gives holds a secret.
    pub(super) fn withheld_names(&self, shown: &[Member<'a>]) -> Vec<String> {
        let nameless = shown.iter().filter(|(_, view)| view.is_nameless);
        let mut names = Vec::from_iter(nameless.map(|(name, _)| name.to_string()));
        if let (Source::Reply(json), false) = (&self.source, self.selected) {
            let projection = self.projection.without_summary();
            let all = View::root(json.clone(), &projection).fields().into_iter();
            let is_shown = |view: &View<'_>| shown.iter().any(|(_, it)| it.name == view.name);
            let withheld = all.filter(|(_, view)| !view.is_blank() && !is_shown(view));
            names.extend(withheld.map(|(name, _)| name.into_owned()));
        }
        names
    }

    pub(super) fn is_list(&self) -> bool {
        self.peek().starts_with('[')
    }

    pub(super) fn is_nested(&self) -> bool {
        self.is_object() || self.is_list()
    }

    /// The members, if this is an object that may be shown.
    pub(super) fn fields(&self) -> Vec<Member<'a>> {
        match self.is_object().then(|| self.open()) {
            Some(Content::Object(members)) => members,
            _ => Vec::new(),
        }
    }

    fn secrecy(&self) -> Secrecy {
        let judge = |name: &Cow<'_, str>| self.projection.judge(&self.parents, name, self.around);
        self.legend
            .secrecy(self.name.as_ref().map_or(self.around, judge))
    }

    fn literal(&self, literal: &'a str, secrecy: Secrecy) -> Content<'a> {
        let scrubber = &self.projection.scrubber;
        let redacted = Content::Text(REDACTED.into());
        match literal {
            "true" => Content::Scalar(true.into()),
            "false" => Content::Scalar(false.into()),
            _ if literal.starts_with('"') => match unquote(literal) {
                text if secrecy.hides_text(&text) => redacted,
                text if secrecy == Secrecy::Revealed => Content::Text(scrubber.scrub(text)),
                text => {
                    let name = self.name.as_deref().unwrap_or_default();
                    Content::Text(self.projection.redact_text(name, text))
                }
            },
            _ if secrecy.hides_number() || scrubber.finds(literal.as_bytes()) => redacted,
            _ => Content::Scalar(literal.parse::<Number>().map_or(Value::Null, Value::Number)),
        }
    }

    /// A plain value where the summary names fields is none of those fields.
    fn withhold(&self) -> Content<'a> {
        let place = || match field_path::print_names(&self.trail()) {
            path if path.is_empty() => "the reply".to_owned(),
            path => format!("`{path}`"),
        };
        let mut drift = self.projection.drift.borrow_mut();
        drift.flattened.get_or_insert_with(place);
        Content::Scalar(Value::Null)
    }

    fn trail(&self) -> Rc<[Cow<'a, str>]> {
        self.parents.iter().chain(&self.name).cloned().collect()
    }

    fn members(&self, members: &Members<'a>, secrecy: Secrecy) -> Vec<Member<'a>> {
        let parents = self.trail();
        let summary = self.projection.summary.unwrap_or_default().iter();
        let here = |field: &'a SummaryField| Some((name_under(&field.path, &parents)?, field));
        let expected: Vec<_> = summary.filter_map(here).collect();
        let siblings = LazyCell::new(|| self.siblings(members));
        let record = (self.projection.rules).map(|rules| Record::new(rules, &self.legend, members));
        let mut shown = Vec::with_capacity(if self.selected { members.len() } else { 0 });
        for (name, json) in members.iter() {
            let mut mentions = expected.iter().filter(|((it, _), _)| it == name).peekable();
            if !self.selected && mentions.peek().is_none() {
                continue;
            }
            let field = mentions.find_map(|&((_, ends), field)| ends.then_some(field));
            let shown_name = match field.and_then(|it| it.rename.as_deref()) {
                Some(rename) => rename.into(),
                None => self.projection.redact_name(name.clone(), secrecy),
            };
            let view = View {
                projection: self.projection,
                source: Source::Reply(json.clone()),
                name: Some(name.clone()),
                parents: Rc::clone(&parents),
                around: Siblings::around(name, secrecy, || *siblings),
                legend: record
                    .as_ref()
                    .map(|it| it.legend_of(name, json))
                    .unwrap_or_default(),
                is_nameless: names::is_hidden(&shown_name),
                selected: self.selected || field.is_some(),
                only: &[],
                depth: self.depth + 1,
            };
            let twin = view.readable_time(&shown_name, members);
            shown.push((shown_name, view));
            shown.extend(twin);
        }
        if shown.iter().any(|(_, view)| view.is_nameless) {
            names::keep_distinct(&mut shown);
        }
        if !self.selected {
            self.note_drift(members, &shown);
        }
        if !self.only.is_empty() {
            let wanted = |(name, view): Member<'a>| {
                let only = path::follow(self.only, &name)?;
                Some((name, View { only, ..view }))
            };
            return shown.into_iter().filter_map(wanted).collect();
        }
        shown
    }

    fn siblings(&self, members: &Members<'a>) -> Siblings {
        let members = members.iter().map(|(name, json)| (&**name, json));
        let rules = self.projection.rules;
        rules.map_or_else(Siblings::default, |rules| Siblings::of(rules, members))
    }

    fn note_drift(&self, members: &Members<'a>, shown: &[Member<'a>]) {
        let mut drift = self.projection.drift.borrow_mut();
        drift.found_a_field |= shown.iter().any(|(_, view)| view.selected);
        if shown.is_empty() && !members.is_empty() && drift.strangers.is_none() {
            let scrubbed = |(name, _): &(Cow<'a, str>, _)| {
                self.projection.redact_name(name.clone(), Secrecy::Open)
            };
            let names: Vec<_> = members.iter().map(scrubbed).collect();
            drift.strangers = Some(list_names(names.iter().map(AsRef::as_ref)));
        }
    }

    fn readable_time(&self, shown_name: &str, siblings: &Members<'a>) -> Option<Member<'a>> {
        let here = Some((self.name.as_deref()?, true));
        let mut times = self.projection.unix_times.iter();
        let unit = times.find(|time| name_under(&time.path, &self.parents) == here)?;
        let number = match self.open() {
            Content::Scalar(Value::Number(number)) => number.to_string(),
            Content::Text(text) => text.into_owned(),
            _ => return None,
        };
        let whole = number.split_once('.').map_or(&*number, |(whole, _)| whole);
        // Zero is how APIs say "never".
        let count = whole.parse().ok().filter(|&count| count != 0)?;
        let time = if unit.milliseconds {
            Timestamp::from_millisecond(count)
        } else {
            Timestamp::from_second(count)
        };
        let twin = View {
            source: Source::Time(time.ok()?),
            ..self.clone()
        };
        let name = format!("{shown_name}_iso");
        let is_free = siblings
            .iter()
            .take(MAX_SIBLINGS)
            .all(|(it, _)| *it != name);
        is_free.then(|| (name.into(), twin))
    }
}
