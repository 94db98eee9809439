//! Secrets that are named elsewhere than where they stand: by the header of a table, or by a
//! schema that a record carries.

use std::cell::OnceCell;
use std::collections::BTreeSet;
use std::rc::Rc;

use super::node::{Form, Member, Node};
use super::table::{Header, Table};
use super::{Rules, Secrecy};
use crate::vocabulary::secrets;

/// How many objects may stand between a record and the list of its secret fields.
const MAX_SCHEMA_DEPTH: usize = 2;

/// What the surroundings of a value say about it or its parts.
#[derive(Clone, Default)]
pub(crate) enum Legend {
    #[default]
    Silent,
    Secret(Secrecy),
    /// The paths of a record's secret fields, and how those within this value start.
    Fields(Rc<BTreeSet<String>>, Rc<str>),
    /// It is a list of rows, with these headers beside it.
    Rows(Rc<[Header]>),
    Row(Rc<Table>),
}

impl Legend {
    /// The secrecy of a value that is otherwise `judged` so. A legend only ever hides more.
    pub(crate) fn secrecy(&self, judged: Secrecy) -> Secrecy {
        match self {
            Self::Secret(secrecy) if judged != Secrecy::Revealed && !judged.hides_number() => {
                *secrecy
            }
            _ => judged,
        }
    }

    /// The legends of the items of a list that has this one.
    pub(crate) fn of_items<'a>(&self, rules: Rules<'_>, items: &[impl Node<'a>]) -> Items {
        let first_row = items.first();
        let first_row = first_row.filter(|it| matches!(it.form(), Form::List | Form::Rows));
        match (self, first_row) {
            // A row of lists under no header is a table of its own.
            (Self::Row(table), _) if first_row.is_none() || table.has_header() => {
                let cell = |it: Secrecy| match it.is_secret() {
                    true => Self::Secret(it),
                    false => Self::Silent,
                };
                let mut cells = table.judge(rules, items);
                cells.truncate(
                    cells
                        .iter()
                        .rposition(|it| it.is_secret())
                        .map_or(0, |last| last + 1),
                );
                Items(cells.into_iter().map(cell).collect(), Self::Silent)
            }
            (Self::Silent | Self::Rows(_) | Self::Row(_), Some(first_row)) => {
                let beside = match self {
                    Self::Rows(headers) => &headers[..],
                    _ => &[],
                };
                let cells = match first_row.is_cheap() {
                    true => first_row.items(),
                    false => Vec::new(),
                };
                let [first, rest] = Table::of(rules, beside, &cells).map(|it| Self::Row(it.into()));
                Items(vec![first], rest)
            }
            _ => Items(Vec::new(), self.clone()),
        }
    }

    fn of_field(paths: &Rc<BTreeSet<String>>, mut path: String) -> Self {
        if paths.contains(&path) {
            return Self::Secret(Secrecy::Values);
        }
        path.push('.');
        match paths.range::<String, _>(&path..).next() {
            Some(next) if next.starts_with(&path) => Self::Fields(Rc::clone(paths), path.into()),
            _ => Self::Silent,
        }
    }
}

/// The legends of the first items of a list, and that of all others.
#[derive(Default)]
pub(crate) struct Items(Vec<Legend>, Legend);

impl Items {
    pub(crate) fn at(&self, index: usize) -> Legend {
        self.0.get(index).unwrap_or(&self.1).clone()
    }
}

/// Gives the legends of an object's members. It looks at the others only for a member that needs it.
pub(crate) struct Record<'r, 'a, N> {
    rules: Rules<'r>,
    legend: &'r Legend,
    members: &'r [Member<'a, N>],
    headers: OnceCell<Rc<[Header]>>,
    secret_fields: OnceCell<Option<Rc<BTreeSet<String>>>>,
}

impl<'r, 'a, N: Node<'a>> Record<'r, 'a, N> {
    pub(crate) fn new(rules: Rules<'r>, legend: &'r Legend, members: &'r [Member<'a, N>]) -> Self {
        Self {
            rules,
            legend,
            members,
            headers: OnceCell::new(),
            secret_fields: OnceCell::new(),
        }
    }

    pub(crate) fn legend_of(&self, name: &str, member: &N) -> Legend {
        if let Legend::Fields(paths, start) = self.legend {
            match Legend::of_field(paths, format!("{start}{name}")) {
                Legend::Silent => {}
                legend => return legend,
            }
        }
        let headers = || (self.headers).get_or_init(|| Header::among(self.rules, self.members));
        match member.form() {
            Form::Rows => Legend::Rows(Rc::clone(headers())),
            Form::List if secrets::is_lone_row(name) && !headers().is_empty() => {
                Legend::Row(Table::under(headers()).into())
            }
            Form::Object if secrets::is_payload(name) => {
                let find = || {
                    let paths = secret_fields(self.members, 0);
                    (!paths.is_empty()).then(|| paths.into())
                };
                let paths = self.secret_fields.get_or_init(find).clone();
                paths.map_or(Legend::Silent, |paths| Legend::Fields(paths, "".into()))
            }
            _ => Legend::Silent,
        }
    }
}

/// The dotted paths in a list such as `secret_fields`, in the record or in its schema.
fn secret_fields<'a>(members: &[Member<'a, impl Node<'a>>], depth: usize) -> BTreeSet<String> {
    let mut paths = BTreeSet::new();
    for (name, member) in members {
        match member.form() {
            Form::List if secrets::lists_secret_fields(name) => {
                let words = member.items().into_iter().filter_map(|it| it.word());
                // `headers.*` is all that `headers` holds.
                paths.extend(words.filter_map(|it| it.split(".*").next().map(str::to_owned)));
            }
            Form::Object if depth < MAX_SCHEMA_DEPTH && secrets::is_schema(name) => {
                paths.extend(secret_fields(&member.members(), depth + 1));
            }
            _ => {}
        }
    }
    paths
}
