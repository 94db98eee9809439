//! Applies the rules to JSON that is already parsed.

use std::borrow::Cow;

use serde_json::{Map, Value};

use super::legend::{Items, Legend, Record};
use super::node::{Member, Node};
use super::spans::{Text, hide};
use super::{Rules, Secrecy, Secrets, Siblings, names};
use crate::contract::{REDACTED, Shape};
use crate::outcome::Arguments;

/// The arguments as logs may show them. What was hidden is remembered in `found`, so that it can
/// be hidden again where the API echoes it.
pub(crate) fn redact_arguments(shape: &Shape, arguments: &Arguments, found: &Secrets) -> Arguments {
    Walk::new(shape, Purpose::Log(found)).arguments(arguments)
}

/// The arguments as a person is asked to confirm them.
pub(crate) fn redact_for_preview(shape: &Shape, arguments: &Arguments) -> Arguments {
    Walk::new(shape, Purpose::Preview).arguments(arguments)
}

#[derive(Clone, Copy)]
enum Purpose<'a> {
    Log(&'a Secrets),
    Preview,
}

struct Walk<'a> {
    shape: &'a Shape,
    rules: Rules<'a>,
    purpose: Purpose<'a>,
    parents: Vec<Cow<'a, str>>,
}

impl<'a> Walk<'a> {
    fn new(shape: &'a Shape, purpose: Purpose<'a>) -> Self {
        Self {
            shape,
            rules: Rules::of(shape),
            purpose,
            parents: Vec::new(),
        }
    }

    fn arguments(&mut self, arguments: &'a Arguments) -> Arguments {
        let members = Vec::from_iter(arguments.iter().map(|(name, it)| (name.into(), it)));
        let mut siblings = self.siblings(&members);
        // Arguments come in no envelope, so their `data` is the secret's own.
        siblings.is_secret |=
            self.shape.secret_resource || (self.shape.may_send_secrets && self.heeds_labels());
        let mut shown = self.members(&members, self.rules.root(), siblings, &Legend::Silent);
        for name in &self.shape.secret_arguments {
            if let Some(value) = arguments.get(name) {
                shown.insert(
                    name.clone(),
                    self.value(value, Secrecy::Everything, &Legend::Silent),
                );
            }
        }
        shown
    }

    /// In a preview it does not: the model could hide an amount by labelling it a secret.
    fn heeds_labels(&self) -> bool {
        matches!(self.purpose, Purpose::Log(_))
    }

    fn siblings(&self, members: &[Member<'a, &'a Value>]) -> Siblings {
        match self.heeds_labels() {
            true => Siblings::of(self.rules, members.iter().map(|(name, it)| (&**name, it))),
            false => Siblings::default(),
        }
    }

    fn members(
        &mut self,
        members: &[Member<'a, &'a Value>],
        secrecy: Secrecy,
        siblings: Siblings,
        legend: &Legend,
    ) -> Map<String, Value> {
        let record = self
            .heeds_labels()
            .then(|| Record::new(self.rules, legend, members));
        let redacted = |(name, value): &Member<'a, &'a Value>| {
            let around = Siblings::around(name, secrecy, || siblings);
            let own = self.rules.judge(&self.parents, name, around);
            let legend = record.as_ref().map(|it| it.legend_of(name, value));
            self.parents.push(name.clone());
            let value = self.value(value, own, &legend.unwrap_or_default());
            self.parents.pop();
            match secrecy == Secrecy::Revealed || names::is_plain(name) {
                true => (name.clone(), value),
                false => (self.text("", name.clone()), value),
            }
        };
        let mut shown = Vec::from_iter(members.iter().map(redacted));
        names::keep_distinct(&mut shown);
        shown
            .into_iter()
            .map(|(name, it)| (name.into(), it))
            .collect()
    }

    fn value(&mut self, value: &'a Value, judged: Secrecy, legend: &Legend) -> Value {
        let secrecy = legend.secrecy(judged);
        let is_hidden = match value {
            Value::Null => false,
            Value::String(text) => secrecy.hides_text(text),
            Value::Number(_) => secrecy.hides_number(),
            _ => secrecy == Secrecy::Everything,
        };
        match value {
            _ if is_hidden => {
                if let Purpose::Log(found) = self.purpose {
                    remember(value, found);
                }
                REDACTED.into()
            }
            Value::String(text) if secrecy != Secrecy::Revealed => {
                let field = self.parents.last().map_or("", |it| it);
                self.text(field, text.into()).into()
            }
            Value::Array(_) => self.items(&value.items(), secrecy, legend),
            Value::Object(_) => {
                let members = value.members();
                self.members(&members, secrecy, self.siblings(&members), legend)
                    .into()
            }
            _ => value.clone(),
        }
    }

    fn items(&mut self, items: &[&'a Value], secrecy: Secrecy, legend: &Legend) -> Value {
        let heeds_labels = self.heeds_labels() && secrecy != Secrecy::Revealed;
        let legends = match heeds_labels {
            true => legend.of_items(self.rules, items),
            false => Items::default(),
        };
        let mut previous = "";
        let redacted = items.iter().enumerate().map(|(index, item)| {
            let text = item.as_str().filter(|_| heeds_labels);
            let is_option = text.is_some_and(|it| self.rules.is_secret_option(previous, it));
            previous = text.unwrap_or_default();
            self.value(
                item,
                if is_option { Secrecy::Values } else { secrecy },
                &legends.at(index),
            )
        });
        redacted.collect()
    }

    fn text(&self, field: &str, text: Cow<'a, str>) -> Cow<'a, str> {
        let spans = match self.purpose {
            Purpose::Log(found) => {
                let spans = self.rules.secrets_in(field, &text);
                let bytes = Text(text.as_bytes());
                spans
                    .iter()
                    .for_each(|it| found.remember(bytes.get(it.clone())));
                spans
            }
            Purpose::Preview => self.rules.secrets_in_preview(field, &text),
        };
        hide(text, &spans)
    }
}

fn remember(value: &Value, found: &Secrets) {
    match value {
        Value::String(text) => found.remember(text),
        Value::Number(number) => found.remember(number.as_str()),
        Value::Array(items) => items.iter().for_each(|it| remember(it, found)),
        Value::Object(members) => members.values().for_each(|it| remember(it, found)),
        Value::Null | Value::Bool(_) => {}
    }
}
