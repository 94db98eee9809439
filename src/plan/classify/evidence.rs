//! Weighs the signs of an operation's name, path, prose and statuses.

use std::cmp::Reverse;
use std::collections::BTreeSet;

use super::guess::{Conclusion, Ground, Guess, Source};
use super::harm;
use super::phrase::{Phrase, is_in};
use super::signs::{self, Sign};
use crate::http;
use crate::spec::model::Operation;
use crate::vocabulary::verbs::{self, Action, Harm, Usage};

/// To get or check one of these usually makes or spends it.
const SINGLE_USE: &str = "captcha challenge code credentials guid lease lock login nextval nonce \
    otp password pin sequence session ticket token uuid";

/// So does getting something that is called one of these: `getNextId`, `getUniqueName`.
const FRESH: &str = "fresh new next random unique unused";

/// These follow a thing's name and add nothing: `getTokenAsync`, `getTokenV2`.
const SUFFIXES: &str = "async string v value";

/// These verbs create a thing or overwrite it.
const OVERWRITING: &str = "import load put save store upload upsert write";

struct Evidence<'a> {
    operation: &'a Operation,
    phrases: Vec<Phrase>,
    /// The most telling first.
    signs: Vec<Sign>,
}

pub(super) fn is_safe(method: &str) -> bool {
    matches!(method, "GET" | "HEAD" | "OPTIONS" | "QUERY")
}

/// A name that annotations give can add a guard, and never lifts one.
pub(super) fn weigh(operation: &Operation, given_name: Option<&str>) -> Guess {
    let evidence = Evidence::gather(operation, given_name);
    let (conclusion, for_reading, for_changing) = match operation.method.as_str() {
        "POST" => evidence.weigh_post(),
        method if is_safe(method) => evidence.weigh_get(),
        _ => (Conclusion::Changes, None, Some(Ground::Method)),
    };
    Guess {
        conclusion,
        for_reading,
        for_changing,
        danger: evidence.danger(),
        has_verb_of_change: evidence.changes().any(Sign::is_sure),
        adds_only: conclusion == Conclusion::Changes && evidence.adds_only(),
    }
}

/// A description stands in where nothing else is sure, and may object to a POST that seems to read.
fn in_description(operation: &Operation, others: &[Sign]) -> Vec<Sign> {
    let is_post = operation.method == "POST";
    let is_settled = match (is_post, others.iter().all(Sign::reads)) {
        (true, true) => false,
        (false, true) if is_safe(&operation.method) => others
            .iter()
            .any(|it| !it.object.is_empty() || it.is_sure()),
        _ => others.iter().any(|it| it.verb.usage == Usage::Always),
    };
    if is_settled {
        return Vec::new();
    }
    let phrase = Phrase::of_prose(Source::Description, &operation.description, operation);
    let mut signs = signs::of(&phrase);
    // A write gets and returns things too.
    signs.retain(|it| match it.reads() {
        true => !is_post || !is_in("get gets return returns", &it.word),
        false => it.is_sure(),
    });
    signs
}

/// A conclusion, with what speaks for a read and what for a change.
type Weighed = (Conclusion, Option<Ground>, Option<Ground>);

impl<'a> Evidence<'a> {
    fn gather(operation: &'a Operation, given_name: Option<&str>) -> Self {
        let name = |name| Phrase::of_name(name, operation);
        let mut phrases = Vec::from_iter(operation.id.as_deref().map(name));
        phrases.push(Phrase::of_prose(
            Source::Summary,
            &operation.summary,
            operation,
        ));
        phrases.push(Phrase::of_path(operation.plain_path()));
        let mut signs: Vec<_> = phrases.iter().flat_map(signs::of).collect();
        signs.extend(in_description(operation, &signs));
        let given = given_name.iter().flat_map(|given| signs::of(&name(given)));
        signs.extend(given.filter(|sign| !sign.reads()));
        // Where two sources surely read, `transfer` in `transferList` is a noun.
        let readers = signs.iter().filter(|it| it.reads() && it.is_sure());
        if BTreeSet::from_iter(readers.map(|it| it.source)).len() > 1 {
            signs.retain(|it| it.reads() || it.is_sure());
        }
        signs.sort_by_key(|sign| (Reverse(sign.verb.usage), sign.source, sign.reads()));
        Self {
            operation,
            phrases,
            signs,
        }
    }

    fn changes(&self) -> impl Iterator<Item = &Sign> {
        self.signs.iter().filter(|sign| !sign.reads())
    }

    /// A GET reads unless its surest verb changes something.
    fn weigh_get(&self) -> Weighed {
        let reading = self.signs.iter().find(|sign| sign.reads());
        let is_sure = |sign: &&Sign| match sign.verb.usage {
            // `sendAs.list` lists, although its path is `/sendAs`.
            Usage::Always => reading.is_none_or(|it| !it.is_sure() || sign.source <= it.source),
            Usage::Often => reading.is_none(),
            Usage::Seldom => {
                reading.is_none() && sign.word == "generate" && self.single_use().is_some()
            }
        };
        match self.signs.first().filter(|it| !it.reads()).filter(is_sure) {
            Some(sign) if reading.is_none() => (Conclusion::Changes, None, Some(sign.into())),
            Some(sign) => (
                Conclusion::Uncertain,
                reading.map(Ground::from),
                Some(sign.into()),
            ),
            // Such an API offers each action under GET too, so the method says nothing.
            None if reading.is_none() && self.operation.path.contains("#Action=") => {
                (Conclusion::Uncertain, None, None)
            }
            None => (Conclusion::Reads, Some(Ground::Method), None),
        }
    }

    /// A POST reads only if something says so and nothing speaks against it.
    fn weigh_post(&self) -> Weighed {
        let reading = self.signs.iter().find(|sign| sign.reads());
        let is_sure = |sign: &&Sign| sign.is_sure() || harm::of(sign).is_some();
        // As in `/notifications/read`.
        let marks_as_seen = |sign: &&Sign| sign.source == Source::Path && sign.word == "read";
        let status = self.status_of_change().map(Ground::Status);
        let sure_change = self.changes().find(is_sure).map(Ground::from).or(status);
        let any_change = (sure_change.clone())
            .or_else(|| self.changes().next().map(Ground::from))
            .or_else(|| self.word_where(|verb| !verb.action.reads() && verb.usage == Usage::Always))
            .or_else(|| self.single_use())
            .or_else(|| self.signs.iter().find(marks_as_seen).map(Ground::from));
        let any_reading = (reading.map(Ground::from))
            .or_else(|| self.word_where(|verb| verb.action == Action::Search));
        let conclusion = match (&any_reading, &any_change) {
            (_, None) if reading.is_some_and(Sign::is_sure) => Conclusion::Reads,
            (None, _) if sure_change.is_some() => Conclusion::Changes,
            _ => Conclusion::Uncertain,
        };
        (conclusion, any_reading, any_change)
    }

    /// A 201, or no other success than one without an answer.
    fn status_of_change(&self) -> Option<&'static str> {
        let declares = |status| {
            let mut replies = self.operation.signature.iter().flat_map(|it| &it.replies);
            replies.any(|reply| reply.status == status)
        };
        let mut statuses = ["201", "202", "204"].into_iter();
        statuses.find(|&status| declares(status) && (status == "201" || !declares("200")))
    }

    /// Such a verb anywhere in the name or the path, however it is used there.
    fn word_where(&self, is_wanted: impl Fn(verbs::Verb) -> bool) -> Option<Ground> {
        let mut phrases = self.phrases.iter().filter(|phrase| !phrase.is_prose);
        phrases.find_map(|phrase| {
            let word = phrase
                .words
                .iter()
                .find(|it| verbs::lookup(it).is_some_and(&is_wanted))?;
            Some(Ground::Word(phrase.source, word.clone()))
        })
    }

    fn single_use(&self) -> Option<Ground> {
        self.signs.iter().find_map(|sign| {
            let head = sign.object.iter().rfind(|it| !is_in(SUFFIXES, it))?;
            let fresh = || sign.object.iter().find(|it| is_in(FRESH, it));
            let word = match is_in(SINGLE_USE, head) {
                true => head,
                false => fresh().filter(|_| head != "page")?,
            };
            Some(Ground::Word(sign.source, word.clone()))
        })
    }

    fn danger(&self) -> Option<(Harm, Ground)> {
        let in_words = self.changes().find_map(|sign| {
            let (harm, word) = harm::of(sign)?;
            Some((harm, Ground::Word(sign.source, word)))
        });
        in_words.or_else(|| match self.operation.method.as_str() {
            "DELETE" if self.changes().any(harm::only_unmarks) => None,
            "DELETE" => Some((Harm::Destroys, Ground::Method)),
            _ if self.signs.iter().any(Sign::reads) => None,
            method => {
                // Without a verb, a path names what is made or changed.
                let path = self.phrases.iter().find(|it| it.source == Source::Path)?;
                let makes = method == "POST"
                    && !http::picks_one(self.operation.plain_path())
                    && self
                        .changes()
                        .all(|sign| sign.verb.action == Action::Create);
                let action = if makes {
                    Action::Create
                } else {
                    Action::Update
                };
                let (harm, word) = harm::of_object(&path.words, action)?;
                Some((harm, Ground::Word(Source::Path, word)))
            }
        })
    }

    /// Its surest verb says that it creates, and none that it overwrites or deletes.
    fn adds_only(&self) -> bool {
        let overwrites = |sign: &Sign| {
            matches!(sign.verb.action, Action::Update | Action::Delete)
                || OVERWRITING.split(' ').any(|it| sign.word.starts_with(it))
        };
        let creates = match self.changes().next() {
            Some(surest) => surest.verb.action == Action::Create,
            None => self.status_of_change() == Some("201"),
        };
        self.operation.method == "POST" && creates && !self.changes().any(overwrites)
    }
}

impl From<&Sign> for Ground {
    fn from(sign: &Sign) -> Self {
        Self::Word(sign.source, sign.word.clone())
    }
}
