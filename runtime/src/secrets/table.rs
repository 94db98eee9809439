//! Tables in JSON, whose rows are lists. A cell is judged as a member with its column's name.

use std::cell::LazyCell;
use std::rc::Rc;

use super::node::{Form, Member, Node};
use super::{Rules, Secrecy, Siblings, columns};
use crate::vocabulary::secrets;

/// Each costs a look at every row.
const MAX_HEADERS: usize = 8;

/// The name of each column, and what that alone says.
#[derive(Clone)]
pub(crate) struct Header(Rc<[(String, Secrecy)]>);

impl Header {
    /// The headers among an object's members, or in the schema that is one of them.
    pub(super) fn among<'a, N: Node<'a>>(
        rules: Rules<'_>,
        members: &[Member<'a, N>],
    ) -> Rc<[Self]> {
        let header = |(name, list): &Member<'a, N>| {
            let is_header = list.form() == Form::List && secrets::is_header(name);
            is_header.then(|| Self(list.items().iter().map(|it| column(rules, it)).collect()))
        };
        let schemas = members
            .iter()
            .filter(|(name, it)| it.form() == Form::Object && secrets::is_schema(name));
        let in_schemas = schemas.flat_map(|(_, it)| it.members());
        let headers = members.iter().filter_map(header);
        let headers = headers.chain(in_schemas.filter_map(|it| header(&it)));
        headers.take(MAX_HEADERS).collect()
    }

    /// The header that a first row may be, unless it says nothing about secrets.
    fn in_row<'a>(rules: Rules<'_>, cells: &[impl Node<'a>]) -> Option<Self> {
        let column = |cell: &_| {
            let name = Node::word(cell).unwrap_or_default();
            (name.to_string(), columns::judge_heading(rules, &name))
        };
        let words = || cells.iter().filter_map(Node::word);
        let is_data = (words().next().is_some_and(|it| is_id(&it))
            || words().any(|it| is_number(&it)))
            && !words().any(|it| rules.labels_secret(&it));
        let is_words = cells.iter().all(|it| it.form() == Form::Word) && !is_data;
        is_words
            .then(|| Self(cells.iter().map(column).collect()))
            .filter(Self::matters)
    }

    fn matters(&self) -> bool {
        (self.0.iter()).any(|(name, secrecy)| secrecy.is_secret() || secrets::is_payload(name))
    }
}

fn is_number(cell: &str) -> bool {
    cell.parse::<f64>().is_ok_and(f64::is_finite)
}

/// Such as `T-1`, unlike `address2`.
fn is_id(cell: &str) -> bool {
    (cell.split('-')).any(|part| part.starts_with(|it: char| it.is_ascii_digit()))
}

/// A column is given as a name, or as an object that may have several, such as an id and a title.
fn column<'a>(rules: Rules<'_>, given: &impl Node<'a>) -> (String, Secrecy) {
    let members = given.members();
    let names = members.iter().filter(|(it, _)| secrets::names_column(it));
    let names = names.filter_map(|(_, it)| it.word()).chain(given.word());
    let judged = names.map(|name| (name.to_string(), rules.judge_in_text(&name)));
    let telling = judged.min_by_key(|(_, secrecy)| !secrecy.is_secret());
    telling.unwrap_or((String::new(), Secrecy::Open))
}

/// How rows are read. Where that is in doubt, a cell is hidden if any reading hides it.
pub(crate) struct Table {
    headers: Vec<Header>,
    /// A row of two may be a name and its value.
    has_pairs: bool,
}

impl Table {
    pub(super) fn under(headers: &[Header]) -> Self {
        Self {
            headers: headers.iter().filter(|it| it.matters()).cloned().collect(),
            has_pairs: false,
        }
    }

    /// For the first row and for the others.
    pub(super) fn of<'a>(
        rules: Rules<'_>,
        beside: &[Header],
        first_row: &[impl Node<'a>],
    ) -> [Self; 2] {
        let [mut first, mut rest] = [(); 2].map(|()| Self::under(beside));
        let own = beside.iter().find(|it| it.0.len() == first_row.len());
        if own.is_none() {
            rest.headers.extend(Header::in_row(rules, first_row));
        }
        let first_column = own.and_then(|it| it.0.first());
        first.has_pairs = first_column.is_none_or(|(name, _)| secrets::is_label(name));
        rest.has_pairs = first.has_pairs;
        [first, rest]
    }

    pub(super) fn has_header(&self) -> bool {
        !self.headers.is_empty()
    }

    /// The secrecy of each cell of a row.
    pub(super) fn judge<'a>(&self, rules: Rules<'_>, cells: &[impl Node<'a>]) -> Vec<Secrecy> {
        let mut judged = vec![Secrecy::Open; cells.len()];
        if let (true, [name, given], [_, value]) = (self.has_pairs, cells, &mut judged[..])
            && let Some(name) = name.word()
            && (rules.labels_secret(&name)
                || (columns::judge_heading(rules, &name).is_secret()
                    && !given.word().is_some_and(|it| is_number(&it))))
        {
            *value = Secrecy::Text;
        }
        for Header(columns) in &self.headers {
            let names = columns.iter().map(|(name, _)| name.as_str());
            let siblings = LazyCell::new(|| Siblings::of(rules, names.zip(cells)));
            for (cell, (name, own)) in judged.iter_mut().zip(columns.iter()) {
                *cell = match own {
                    _ if cell.is_secret() => continue,
                    Secrecy::Open => Siblings::around(name, Secrecy::Open, || *siblings),
                    _ => *own,
                };
            }
        }
        judged
    }
}
