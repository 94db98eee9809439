//! The items of a list as rows. Only the columns that a query may use are ever built.

use std::collections::BTreeSet;

use foldhash::{HashMap, HashSet};
use rusqlite::types::Value as Cell;
use serde_json::Value;

use crate::contract::REDACTED;
use crate::response::lookup;
use crate::response::path::Step;
use crate::response::view::{Content, List, View};

/// The column of items that are no objects.
const PLAIN_COLUMN: &str = "value";

/// Items with more fields between them are maps, whose keys are data.
pub(super) const MAX_COLUMNS: usize = 500;

#[derive(Debug)]
pub(super) struct Table {
    /// The query in lower case, unless it may use columns that it does not name.
    mentions: Option<String>,
    /// For each field, the place of its column among those that are built.
    places: HashMap<String, Option<usize>>,
    /// SQL does not tell `id` from `ID`.
    taken: HashSet<String>,
    pub all_columns: Vec<String>,
    pub columns: Vec<String>,
    /// Each cell with the place of its column, since most of a row may be missing.
    pub rows: Vec<Vec<(usize, Cell)>>,
    /// The texts that only look like JSON.
    pub lookalikes: HashSet<String>,
}

pub(super) fn items_at<'a>(root: View<'a>, list: &'a [Step]) -> Option<List<'a>> {
    match lookup::find(root, list).ok()?.0.open() {
        Content::List(items) => Some(items),
        _ => None,
    }
}

impl Table {
    pub(super) fn new(sql: &str) -> Self {
        let sql = sql.to_ascii_lowercase();
        let uses_all = sql.replace("(*)", "").contains('*') || sql.contains("natural");
        Self {
            mentions: (!uses_all).then_some(sql),
            places: HashMap::default(),
            taken: HashSet::default(),
            all_columns: Vec::new(),
            columns: Vec::new(),
            rows: Vec::new(),
            lookalikes: HashSet::default(),
        }
    }

    /// Adds the items of a page, but for those at the ascending places `known`.
    pub(super) fn add<'a>(&mut self, root: View<'a>, list: &'a [Step], known: &[usize]) {
        let Some(items) = items_at(root, list) else {
            return;
        };
        for (place, item) in items.items_from(0).enumerate() {
            if known.binary_search(&place).is_ok() {
                continue;
            }
            let fields = match item.is_object() {
                true => item.fields(),
                false => vec![(PLAIN_COLUMN.into(), item)],
            };
            let mut row = Vec::new();
            for (name, field) in &fields {
                if let Some(column) = self.place_of(name) {
                    row.push((column, self.cell(field)));
                }
            }
            self.rows.push(row);
        }
    }

    /// The columns that `sql` names, and in which redaction has hidden something.
    pub(super) fn redacted_columns(&self, sql: &str) -> Vec<&str> {
        let is_redacted = |cell: &Cell| matches!(cell, Cell::Text(text) if text.contains(REDACTED));
        let cells = self
            .rows
            .iter()
            .flatten()
            .filter(|(_, cell)| is_redacted(cell));
        let places = BTreeSet::from_iter(cells.map(|(place, _)| *place));
        let names = places.into_iter().filter_map(|it| self.columns.get(it));
        let sql = sql.to_ascii_lowercase();
        let named = names.filter(|name| sql.contains(&name.to_ascii_lowercase()));
        named.map(String::as_str).collect()
    }

    fn place_of(&mut self, field: &str) -> Option<usize> {
        if let Some(&place) = self.places.get(field) {
            return place;
        }
        if self.all_columns.len() >= MAX_COLUMNS {
            return None;
        }
        let name = unique(&field.replace('\0', " "), &mut self.taken);
        let spelled = name.to_ascii_lowercase();
        let is_used = (self.mentions.as_ref())
            .is_none_or(|sql| sql.contains(&spelled) || spelled.contains(['"', '`', '\'']));
        let place = is_used.then_some(self.columns.len());
        self.columns.extend(place.map(|_| name.clone()));
        self.all_columns.push(name);
        self.places.insert(field.to_owned(), place);
        place
    }

    fn cell(&mut self, field: &View<'_>) -> Cell {
        match field.open() {
            Content::Scalar(Value::Bool(flag)) => flag.into(),
            Content::Scalar(Value::Number(number)) => {
                let is_whole = !number.as_str().contains(['.', 'e', 'E']);
                // A larger integer is an id, which rounding would make another.
                let real = number.as_f64().filter(|_| !is_whole).map(Cell::Real);
                let exact = number.as_i64().map(Cell::Integer).or(real);
                exact.unwrap_or_else(|| Cell::Text(number.to_string()))
            }
            Content::Scalar(_) => Cell::Null,
            Content::Text(text) => {
                if text.starts_with(['{', '[']) {
                    self.lookalikes.insert(text.to_string());
                }
                Cell::Text(text.into_owned())
            }
            nested => serde_json::to_string(&nested).map_or(Cell::Null, Cell::Text),
        }
    }
}

/// `name`, with a number after it if it is `taken` in any case.
pub(super) fn unique(name: &str, taken: &mut HashSet<String>) -> String {
    let numbered = (2..).map(|number| format!("{name}_{number}"));
    let mut names = [name.to_owned()].into_iter().chain(numbered);
    let free = names.find(|name| taken.insert(name.to_ascii_lowercase()));
    free.unwrap_or_default()
}
