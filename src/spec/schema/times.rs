//! Finds the fields that a spec marks as Unix times.

use std::collections::BTreeSet;

use serde_json::Value;

use super::View;
use super::walk::{holds_any, references};
use super::{Types, Users, visit_fields};
use crate::contract::UnixTime;
use crate::spec::model::Schemas;

pub(super) const UNIX_TIME_FORMATS: &[&str] = &["unix-time", "unixtime", "unix-timestamp"];

const MAX_NAMES_IN_A_PATH: usize = 3;
const MAX_TIMES: usize = 24;
const MAX_FIELDS_SEARCHED: usize = 1000;

#[derive(Debug)]
pub struct UnixTimes<'a> {
    schemas: &'a Schemas,
    /// The shared schemas that lead to a Unix time. In most specs there are none.
    leading: BTreeSet<&'a str>,
}

impl<'a> UnixTimes<'a> {
    pub fn new(schemas: &'a Schemas) -> Self {
        let marked = schemas.iter().filter(|(_, s)| holds_any(s, is_marked));
        let marked: Vec<&str> = marked.map(|(name, _)| name.as_str()).collect();
        let leading = match marked.is_empty() {
            true => BTreeSet::new(),
            false => Users::new(schemas).reaching(marked).into_keys().collect(),
        };
        Self { schemas, leading }
    }

    /// The Unix times that are nearest to a reply's root.
    pub fn paths(&self, reply: &Value) -> Vec<UnixTime> {
        let mut times = Vec::new();
        if !self.leads_to_one(reply) {
            return times;
        }
        visit_fields(reply, MAX_FIELDS_SEARCHED, self.schemas, |path, said| {
            let view = View::of_any(said.iter().copied(), self.schemas);
            if view.has_format(UNIX_TIME_FORMATS) {
                times.push(UnixTime {
                    path: path.iter().map(|&name| name.to_owned()).collect(),
                    milliseconds: false,
                });
                return false;
            }
            path.len() < MAX_NAMES_IN_A_PATH && said.iter().any(|it| self.is_worth_searching(it))
        });
        times.truncate(MAX_TIMES);
        times
    }

    /// A field that is either an id or its object is rarely the object.
    fn is_worth_searching(&self, schema: &Value) -> bool {
        !Types::of(schema, self.schemas).has(Types::STRING) && self.leads_to_one(schema)
    }

    fn leads_to_one(&self, schema: &Value) -> bool {
        let mut leads = holds_any(schema, is_marked);
        references(schema, &mut |name| leads |= self.leading.contains(name));
        leads
    }
}

fn is_marked(schema: &Value) -> bool {
    let format = schema["format"].as_str();
    format.is_some_and(|format| UNIX_TIME_FORMATS.contains(&format))
}
