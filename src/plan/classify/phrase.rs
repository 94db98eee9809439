//! An operation's name, path and prose as words, without the noise that frameworks add.

use std::slice;

use super::guess::Source;
use crate::http::{bare_path, template, without_placeholders};
use crate::spec::model::Operation;
use crate::text;
use crate::vocabulary::{chinese, sentences, verbs, words};

/// What is done stands near the start of prose.
const MAX_PROSE_LEN: usize = 120;

/// The query parameters with which an API that has one path picks what to do.
const ACTION_PARAMETERS: &str = "action cmd command do method op operation target";

#[derive(Debug, Clone)]
pub(super) struct Phrase {
    pub(super) source: Source,
    /// In lower case and in English.
    pub(super) words: Vec<String>,
    /// How many of the words are a namespace, as in `Payments_Create` and `/mail/send`.
    pub(super) namespace: usize,
    /// It is an English sentence, whose grammar helps to tell verbs from nouns.
    pub(super) is_prose: bool,
    /// It only spells out the method and the path, so its `get` says little.
    pub(super) is_route: bool,
}

impl Phrase {
    fn new(source: Source, namespace: &str, rest: &str) -> Self {
        let mut words = english(namespace);
        let namespace = words.len();
        words.extend(english(rest));
        Self {
            source,
            words,
            namespace,
            is_prose: false,
            is_route: false,
        }
    }

    pub(super) fn of_name(name: &str, operation: &Operation) -> Self {
        let (namespace, rest) = split_namespace(name, operation);
        let mut phrase = Self::new(Source::Name, namespace, rest);
        phrase.remove_noise(operation);
        phrase
    }

    /// Takes the method and the path out of `delUsingGET`, `count_runs_count_post` and `postSearch`.
    fn remove_noise(&mut self, operation: &Operation) {
        let method = operation.method.to_lowercase();
        let path = english(template(operation.plain_path()));
        if let Some(before) = self.words.strip_suffix(slice::from_ref(&method)) {
            let own = before.strip_suffix(&["using".to_owned()]);
            let own = own.or_else(|| {
                before
                    .strip_suffix(path.as_slice())
                    .filter(|it| !it.is_empty())
            });
            let own = own.or((method != "get").then_some(before));
            self.words.truncate(own.unwrap_or(&self.words).len());
            self.namespace = self.namespace.min(self.words.len());
        }
        if let Some([first, rest @ ..]) = self.words.get(self.namespace..)
            && *first == method
        {
            self.is_route =
                !rest.is_empty() && rest.iter().all(|it| it == "id" || path.contains(it));
            let is_verb = matches!(rest, [object] if verbs::lookup(object).is_none());
            if self.is_route && method != "get" {
                // What is left of `postListsIdMembers` would seem to list.
                self.words.truncate(self.namespace);
            } else if method == "post" && !is_verb {
                self.namespace += 1;
            }
        }
    }

    /// Its last two literal segments, or the action that its query names.
    pub(super) fn of_path(key: &str) -> Self {
        let literal = without_placeholders(bare_path(key));
        let path = literal.split(['/', '.', ':']);
        let segments = path.chain(
            action_in_query(key)
                .into_iter()
                .flat_map(|it| it.split('.')),
        );
        let is_telling = |it: &&str| it.contains(char::is_alphabetic);
        let mut segments = segments.filter(is_telling).rev();
        let last = segments.next().unwrap_or_default();
        Self::new(Source::Path, segments.next().unwrap_or_default(), last)
    }

    pub(super) fn of_prose(source: Source, markup: &str, operation: &Operation) -> Self {
        let plain = text::plain(markup, MAX_PROSE_LEN);
        let sentence = sentences::without_stop(sentences::first(&plain));
        let sentence = sentence.strip_prefix("POST ").unwrap_or(sentence);
        // Frameworks fill a missing summary with the name or the route.
        let name = Some(sentence).filter(|it| !it.contains(' '));
        match name {
            Some(route) if route.contains('/') => Self::new(source, "", ""),
            Some(name) => Self {
                source,
                ..Self::of_name(name, operation)
            },
            None => Self {
                is_prose: chinese::translate(sentence).next().is_none(),
                ..Self::new(source, "", sentence)
            },
        }
    }
}

/// Whether `word` is among those of `list`, which spaces part.
pub(super) fn is_in(list: &str, word: &str) -> bool {
    // Splitting bytes is several times quicker, and this runs for every word of every operation.
    (list.as_bytes().split(|it| *it == b' ')).any(|it| it == word.as_bytes())
}

fn english(text: &str) -> Vec<String> {
    let mut all = Vec::new();
    for word in words::lowercase(text) {
        if word.starts_with(|it: char| it.is_ascii_alphabetic()) {
            all.push(word);
            continue;
        }
        // A single character is too often part of a word that the glossary lacks.
        let known = chinese::translate(&word).filter(|(it, _)| it.chars().count() > 1);
        all.extend(known.flat_map(|(_, english)| words::lowercase(english)));
    }
    all
}

/// As in `chat.delete`, `Vendors#show`, `Users_Get` and `UsersController_findAll`.
fn split_namespace<'a>(name: &'a str, operation: &Operation) -> (&'a str, &'a str) {
    let is_namespace = |(before, after): &(&str, &str)| {
        let is_tag = operation.tags.iter().any(|tag| words::same(tag, before));
        let is_type = before.starts_with(char::is_uppercase) && after.contains(char::is_uppercase);
        let is_noise = operation.method != "GET" && words::same(after, &operation.method);
        (is_tag || is_type || words::ends_with(before, "controller")) && !is_noise
    };
    (name.rsplit_once(['.', '/', ':', '#']))
        .or_else(|| name.split_once('_').filter(is_namespace))
        .unwrap_or(("", name))
}

/// As in `/api?action=delete`, `/a?delete` and `/#X-Amz-Target=Service.ListJobs`.
fn action_in_query(key: &str) -> Option<&str> {
    let mut pairs = key.split(['?', '&', '#']).skip(1);
    pairs.find_map(|pair| match pair.split_once('=') {
        None => verbs::lookup(pair).map(|_| pair),
        Some((name, value)) => {
            let mut names = ACTION_PARAMETERS.split(' ');
            (names.any(|it| words::ends_with(name, it)) && !value.contains('{')).then_some(value)
        }
    })
}
