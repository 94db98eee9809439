//! Keeps a model from getting round `params` by a field inside another argument.

use std::collections::BTreeSet;

use serde_json::Value;

use super::arguments::{Slot, Target};
use crate::annotations::{Located, Named, Param};
use crate::contract::{Place, Style};
use crate::plan::findings::Findings;
use crate::plan::selection::Choice;
use crate::spec::model::Schemas;
use crate::spec::schema::{self, Kind};

/// The API's names for all that `params` binds or hides, whether or not this tool has it.
pub(crate) fn withheld(params: &Named<Param>, slots: &[Slot<'_>]) -> BTreeSet<String> {
    let mut names = BTreeSet::new();
    for (key, _) in params.iter().filter(|(_, param)| withholds(param)) {
        let mut meant = slots
            .iter()
            .filter(|it| it.answers_to(&key.value))
            .peekable();
        if meant.peek().is_none() {
            names.insert(key.value.clone());
        }
        names.extend(meant.map(|slot| slot.name.clone()));
    }
    names
}

fn withholds(param: &Param) -> bool {
    param.source.is_some() || param.hide == Some(true)
}

/// One tool's `params`, after they were applied to its slots.
pub(crate) struct Guards<'a> {
    pub(crate) params: &'a Named<Param>,
    pub(crate) slots: &'a [Slot<'a>],
    pub(crate) schemas: &'a Schemas,
}

impl Guards<'_> {
    /// Whether a binding or a narrowing decides on `name`, so that it need not be reserved.
    pub(crate) fn is_settled(&self, name: &str) -> bool {
        self.slots.iter().any(|slot| match slot.source {
            Some(_) => slot.name == name,
            None => self.narrowings(slot, name).any(pins),
        })
    }

    /// Reports each guard that names a field whose value the model would still choose.
    pub(crate) fn check(&self, choice: &Choice<'_>, body: Option<&Value>, findings: &mut Findings) {
        for slot in self.slots.iter().filter(|slot| slot.source.is_none()) {
            let guards = self
                .params
                .iter()
                .filter(|(key, _)| !slot.answers_to(&key.value));
            for (key, param) in guards {
                if let Some(name) = self.unguarded(slot, body, key, param) {
                    let (cause, help) = self.cause_and_help(choice, slot, &name);
                    findings.report(key.mistake(cause).help(help));
                }
            }
        }
    }

    fn unguarded(
        &self,
        slot: &Slot<'_>,
        body: Option<&Value>,
        key: &Located<String>,
        param: &Param,
    ) -> Option<String> {
        // The server itself keeps a query's members off the names that it sets or hides.
        let is_absent = || !self.slots.iter().any(|it| it.answers_to(&key.value));
        let (holder, prefix) = match slot.location {
            Target::WholeBody if param.is_guard() => (body?, "body_"),
            _ if param.source.is_some() && is_spread(slot) && is_absent() => {
                (&*slot.schema, "query_")
            }
            _ => return None,
        };
        let is_meant =
            |name: &String| *name == key.value || key.value.strip_prefix(prefix) == Some(name);
        let name = schema::field_names(holder, self.schemas)
            .into_iter()
            .find(is_meant)?;
        let is_guarded = self
            .narrowings(slot, &name)
            .any(|it| !withholds(param) || pins(it));
        (!is_guarded).then_some(name)
    }

    /// What annotations say about the field `name` inside `slot`.
    fn narrowings(&self, slot: &Slot<'_>, name: &str) -> impl Iterator<Item = &Value> {
        let own = self
            .params
            .iter()
            .filter(|(key, _)| slot.answers_to(&key.value));
        own.filter_map(move |(_, param)| {
            let schema = param.schema.as_ref()?;
            let fields = schema.get("properties");
            fields
                .or_else(|| schema.get("items")?.get("properties"))?
                .get(name)
        })
    }

    fn cause_and_help(&self, choice: &Choice<'_>, slot: &Slot<'_>, name: &str) -> (String, String) {
        let (route, argument) = (choice.route(), &slot.argument);
        let holder = match slot.location {
            Target::WholeBody => "whose body is the one argument",
            _ => "where it is a member of",
        };
        let is_raw = schema::kind(&slot.schema, self.schemas) == Kind::String;
        let help = match is_raw {
            true => "That body is text, which cannot be checked. Deny the operation.".to_owned(),
            false => format!(
                "Narrow it as \
                 `{argument}: {{schema: {{properties: {{{name}: {{const: …}}}}}}}}`, \
                 or deny the operation."
            ),
        };
        (
            format!("`{name}` cannot be bound or narrowed in `{route}`, {holder} `{argument}`"),
            help,
        )
    }
}

fn pins(narrowing: &Value) -> bool {
    narrowing.get("const").or(narrowing.get("enum")).is_some()
}

/// Whether its members are sent as query parameters under their own names.
fn is_spread(slot: &Slot<'_>) -> bool {
    let Target::Parameter(Place::Query, encoding) = slot.location else {
        return false;
    };
    encoding.style == Style::WholeQuery || (encoding.style == Style::Form && encoding.explode)
}
