//! Tool names without what frameworks add to make an operationId unique.

use std::collections::{HashMap, HashSet};

use rayon::prelude::*;

use super::slug::{self, MAX_NAME_LEN};
use crate::http::template;
use crate::vocabulary::{verbs, words};

/// Words that say nothing about what a tool works on.
const FILLERS: [&str; 14] = [
    "all", "batch", "by", "detail", "entity", "id", "info", "item", "many", "one", "page", "query",
    "slug", "uuid",
];

/// How many of its path's segments may go into a name to tell it from others.
const MAX_QUALIFIERS: usize = 3;

/// An operation's name, and the path that may qualify it.
#[derive(Debug)]
pub(super) struct Source<'a> {
    /// In snake case.
    pub(super) name: String,
    /// As NestJS's `CatsController_findAll` does.
    pub(super) opens_with_class: bool,
    pub(super) method: &'a str,
    pub(super) path: &'a str,
}

/// For each of `sources`, a better name than its own, if there is one. Two may get the same.
pub(super) fn choose(sources: &[Source<'_>]) -> Vec<Option<String>> {
    let own: HashSet<&str> = sources.iter().map(|it| it.name.as_str()).collect();
    // Springdoc numbers the twins of a name, but the 2 of `get_oauth_2` is part of it.
    let variants = sources.par_iter().map(|source| {
        let is_twin = without_number(&source.name).is_some_and(|it| own.contains(it));
        source.variants(is_twin)
    });
    let variants: Vec<_> = variants.collect();
    let mut claims = HashMap::<&str, usize>::new();
    for name in variants.iter().flatten() {
        *claims.entry(name).or_default() += 1;
    }
    let is_free = |name: &&String| claims[name.as_str()] == 1 && !own.contains(name.as_str());
    // A path that is the end of a longer one has nothing more to add, so it gets its last.
    let best = |names: &Vec<String>| names.iter().find(is_free).or(names.last()).cloned();
    let best = variants.iter().map(best);
    best.map(|name| name.filter(|it| !own.contains(it.as_str())))
        .collect()
}

impl Source<'_> {
    /// The names that may stand for its own, the plainest first. A name that is fine has none.
    pub(super) fn variants(&self, is_twin: bool) -> Vec<String> {
        let bare = self.without_noise(is_twin);
        if bare == self.name {
            let elided = (bare.len() > MAX_NAME_LEN).then(|| slug::elided(&bare, MAX_NAME_LEN));
            return Vec::from_iter(elided);
        }
        let mut names = Vec::from_iter((!is_generic(&bare)).then(|| bare.clone()));
        let mut name = bare;
        for segment in template(self.path)
            .rsplit('/')
            .filter(|it| !it.contains('{'))
        {
            let segment = slug::snake(segment);
            let is_said =
                format!("_{name}").contains(&format!("_{}", segment.trim_end_matches('s')));
            if !is_said && segment != "api" && names.len() <= MAX_QUALIFIERS {
                name = format!("{segment}_{name}");
                names.push(name.clone());
            }
        }
        if names.is_empty() {
            names.push(name);
        }
        let fitted = names.iter().map(|name| slug::elided(name, MAX_NAME_LEN));
        let mut names: Vec<_> = fitted.collect();
        names.dedup();
        names
    }

    fn without_noise(&self, is_twin: bool) -> String {
        let method = self.method.to_ascii_lowercase();
        if is_digest(&self.name) {
            return slug::snake(&format!("{method} {}", self.path));
        }
        let unnumbered = without_number(&self.name).unwrap_or(&self.name);
        let fastapi = format!("_{}", slug::snake(&format!("{} {method}", self.path)));
        let springfox = format!("_using_{method}");
        let bare = (self.name.strip_suffix(&fastapi))
            .or_else(|| unnumbered.strip_suffix(&springfox))
            .unwrap_or(if is_twin { unnumbered } else { &self.name });
        match bare.split_once("_controller_") {
            Some((class, action)) if self.opens_with_class => format!("{class}_{action}"),
            _ => bare.to_owned(),
        }
    }
}

fn without_number(name: &str) -> Option<&str> {
    let (rest, last) = name.rsplit_once('_')?;
    last.bytes().all(|it| it.is_ascii_digit()).then_some(rest)
}

/// swagger-php names an operation by an MD5, and some gateways by a UUID.
fn is_digest(name: &str) -> bool {
    name.len() >= 24 && name.chars().all(|it| it.is_ascii_hexdigit() || it == '_')
}

fn is_generic(name: &str) -> bool {
    !name.contains('_') || words::split(name).all(|it| FILLERS.contains(&it) || is_verb(it))
}

fn is_verb(word: &str) -> bool {
    verbs::lookup(word).is_some()
}
