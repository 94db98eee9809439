//! Counts what a cut leaves out, in few words.

use std::cmp::Reverse;
use std::collections::BTreeMap;

use serde_json::{Map, Value};

use super::json::quoted_size;
use super::path::{self, Step};
use super::seen::Cuts;
use super::truncate::{Child, ELLIPSIS, Node, Opened, PAGE_ITEMS};

/// The most bytes that paths and their counts take, the catch-all `*` aside.
const MAX_BYTES: usize = 700;

/// Fields that are left out whole are named only while all entries stay within this.
const MAX_BYTES_WITH_FIELDS: usize = 160;

/// What `omitted` can take of a result, with its name and the catch-all.
pub(super) const RESERVE: usize = MAX_BYTES + 48;

/// Past this many fields of one object, the missing ones are only counted.
const MAX_FIELDS: usize = 128;

/// What is counted, from the most to the least worth a path of its own.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Loss {
    /// The last items of a list, or the last entries of a map.
    Items,
    Characters,
    /// Values of one field. The more bytes they have, the sooner it is named.
    Values(Reverse<usize>),
    Unnamed,
}

#[derive(Debug)]
pub(super) struct Omission {
    pub path: Vec<Step>,
    /// The path of the outermost list, if this is the same place in each of its items.
    pub within: Option<Vec<Step>>,
    pub loss: Loss,
    pub count: usize,
    /// How many items or characters come before those that it counts.
    pub shown: usize,
}

/// What `shown` lacks of the value at `base`, the most important first. Adds its cut texts to `cuts`.
pub(super) fn find(
    node: &Node<'_>,
    shown: &Value,
    base: &[Step],
    cuts: &mut Cuts,
) -> Vec<Omission> {
    let (mut counts, mut omissions) = (Counts::default(), Vec::new());
    counts.add(node, shown, cuts);
    counts.list(&mut base.to_vec(), None, &mut omissions);
    omissions.sort_by_key(|it| (it.loss, it.path.len()));
    omissions
}

/// The losses at one path, and below it.
#[derive(Default)]
struct Counts<'n> {
    items: usize,
    characters: usize,
    shown: usize,
    values: usize,
    value_bytes: usize,
    unnamed: usize,
    in_members: BTreeMap<&'n str, Self>,
    in_items: Option<Box<Self>>,
}

impl<'n> Counts<'n> {
    fn add(&mut self, node: &'n Node<'_>, shown: &Value, cuts: &mut Cuts) {
        match (node.open(), shown) {
            (Opened::Text(all), Value::String(start)) => self.add_text(all, start, cuts),
            (Opened::Scalar(all), Value::String(start)) => {
                self.add_text(&all.to_string(), start, cuts)
            }
            (Opened::List(items), _) => {
                let shown = shown.as_array().map_or(&[][..], Vec::as_slice);
                self.items += items.total().saturating_sub(shown.len());
                self.shown = shown.len();
                for (item, shown) in items.iter().zip(shown) {
                    self.in_items.get_or_insert_default().add(item, shown, cuts);
                }
            }
            (Opened::Object { members, noise }, _) => {
                let count = shown.as_object().map_or(0, Map::len);
                let (first, rest) = members.split_at(count.min(members.len()));
                let is_shown = |(name, _): &Child<'_>| shown.get(&**name).is_some();
                let is_map = rest.len() > PAGE_ITEMS && count > 0 && first.iter().all(is_shown);
                let members = if is_map && noise.is_empty() {
                    (self.items, self.shown) = (self.items + rest.len(), count);
                    first
                } else {
                    members
                };
                for (name, member) in noise.iter().chain(members) {
                    self.add_member(name, member, shown.get(&**name), cuts);
                }
            }
            _ => {}
        }
    }

    fn add_text(&mut self, all: &str, shown: &str, cuts: &mut Cuts) {
        if all != shown {
            let start = shown.strip_suffix(ELLIPSIS).unwrap_or(shown);
            cuts.add(start, all);
            self.shown = start.chars().count();
            self.characters += all.chars().count().saturating_sub(self.shown);
        }
    }

    fn add_member(
        &mut self,
        name: &'n str,
        member: &'n Node<'_>,
        shown: Option<&Value>,
        cuts: &mut Cuts,
    ) {
        match shown {
            Some(shown) => self
                .in_members
                .entry(name)
                .or_default()
                .add(member, shown, cuts),
            None if self.in_members.len() >= MAX_FIELDS => self.unnamed += 1,
            None => {
                let counts = self.in_members.entry(name).or_default();
                counts.values += 1;
                counts.value_bytes += member.view.weight();
            }
        }
    }

    fn list(&self, path: &mut Vec<Step>, within: Option<&[Step]>, found: &mut Vec<Omission>) {
        let losses = [
            (Loss::Items, self.items),
            (Loss::Characters, self.characters),
            (Loss::Values(Reverse(self.value_bytes)), self.values),
            (Loss::Unnamed, self.unnamed),
        ];
        let losses = losses.into_iter().filter(|(_, count)| *count > 0);
        found.extend(losses.map(|(loss, count)| Omission {
            path: path.clone(),
            within: within.map(<[_]>::to_vec),
            loss,
            count,
            shown: self.shown,
        }));
        // A path passes through lists, so only one that ends in a list needs a mark.
        let mark = path.pop_if(|step| *step == Step::All);
        for (name, counts) in &self.in_members {
            path.push(Step::Name((*name).to_owned()));
            counts.list(path, within, found);
            path.pop();
        }
        if let Some(counts) = &self.in_items {
            let list = path.clone();
            path.push(Step::All);
            counts.list(path, within.or(Some(&list)), found);
            path.pop();
        }
        path.extend(mark);
    }
}

/// The counts by path. What has no room for a path of its own is counted under `*`.
pub(super) fn tally(omissions: &[Omission], base: &[Step]) -> Map<String, Value> {
    let mut tally = Tally::default();
    for omission in omissions {
        let own_room = match omission.loss {
            Loss::Items | Loss::Characters => MAX_BYTES * 3 / 4,
            Loss::Values(_) => MAX_BYTES_WITH_FIELDS,
            Loss::Unnamed => 0,
        };
        let count = omission.count;
        if tally.size < own_room && tally.add(&omission.path, count, own_room) {
            continue;
        }
        let scope = [omission.within.as_deref().unwrap_or(base), &[Step::All]].concat();
        if !tally.add(&scope, count, MAX_BYTES) {
            tally.add(&[Step::All], count, usize::MAX);
        }
    }
    let counts = tally.counts.into_iter();
    counts.map(|(path, count)| (path, count.into())).collect()
}

#[derive(Default)]
struct Tally {
    counts: Vec<(String, usize)>,
    size: usize,
}

impl Tally {
    /// Counts under a path that is known already, or for which there is room.
    fn add(&mut self, steps: &[Step], count: usize, room: usize) -> bool {
        const COUNT_SIZE: usize = 11;
        let path = path::print_or_root(steps);
        if let Some((_, total)) = self.counts.iter_mut().find(|(known, _)| *known == path) {
            *total += count;
            return true;
        }
        let size = self.size + quoted_size(&path) + COUNT_SIZE;
        if size <= room {
            self.size = size;
            self.counts.push((path, count));
        }
        size <= room
    }
}
