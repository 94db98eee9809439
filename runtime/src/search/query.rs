//! Cuts a query into clauses, each with what it wants done and the words to look for.

use super::lexicon::{self, LEXICON, MAX_PHRASE_LEN, stem};
use super::terms::Terms;
use crate::vocabulary::verbs::{self, Action, Usage};

/// Each clause costs a pass over the tools.
const MAX_CLAUSES: usize = 12;

/// In a shorter word, one changed letter is more often another word than a slip.
const MIN_MISSPELLING_LEN: usize = 6;

/// What a word counts for, beside an ordinary one.
const PART_OF_A_NAME: f32 = 0.25;
const COMMON_VERB: f32 = 0.6;
const SYNONYM: f32 = 0.7;

const QUESTIONS: [&str; 12] = [
    "any", "anything", "are", "does", "how", "how many", "is", "what", "when", "where", "which",
    "who",
];
const DETERMINERS: [&str; 9] = ["a", "all", "an", "it", "me", "my", "our", "the", "this"];
const QUOTES: [char; 4] = ['"', '\'', '‘', '’'];
const PAUSES: [char; 12] = [
    ',', '.', ';', ':', '?', '!', '，', '。', '；', '：', '？', '！',
];

#[derive(Debug, Default)]
pub(super) struct Query {
    pub clauses: Vec<Clause>,
    /// It speaks of "my" things.
    pub is_personal: bool,
    /// It calls something by a name, which has to be looked up.
    pub has_name: bool,
}

#[derive(Debug, Default)]
pub(super) struct Clause {
    /// That of its verb, or else of the clause before it.
    pub action: Option<Action>,
    pub wants_many: bool,
    pub topics: Vec<Topic>,
    /// The place of its verb among the topics.
    verb: Option<usize>,
}

#[derive(Debug)]
pub(super) struct Topic {
    stem: String,
    synonyms: &'static [&'static str],
    pub weight: f32,
}

impl Topic {
    /// The stems of the word and its synonyms, each with what a match of it counts for.
    pub(super) fn stems(&self) -> impl Iterator<Item = (String, f32)> {
        let synonyms = self.synonyms.iter().map(|it| (stem(it), SYNONYM));
        synonyms.chain([(self.stem.clone(), 1.0)])
    }
}

#[derive(Debug)]
struct Token {
    word: String,
    /// It is quoted or capitalised.
    is_name: bool,
}

pub(super) fn parse(text: &str, terms: &Terms) -> Query {
    let tokens = tokens(text);
    let mut query = Query::default();
    for mut rest in tokens.split(|token| !token.is_name && ["and", "then"].contains(&&*token.word))
    {
        let mut clause = Clause {
            action: query.clauses.last().and_then(|earlier| earlier.action),
            ..Clause::default()
        };
        let mut expects_verb = true;
        while let Some(token) = rest.first() {
            let (phrase, length) = longest_phrase(rest);
            rest = &rest[length..];
            query.has_name |= token.is_name;
            query.is_personal |= ["i", "mine", "my", "who am i"].contains(&&*phrase);
            let may_be_verb = expects_verb;
            let is_question = may_be_verb && QUESTIONS.contains(&&*phrase);
            expects_verb &= LEXICON.ignores(&phrase) && !is_question;
            if is_question {
                clause.action = Some(Action::Read);
            }
            if LEXICON.ignores(&phrase) {
                clause.note_direction(&phrase);
            } else if token.is_name {
                clause.push(stem(&phrase), &[], PART_OF_A_NAME);
            } else if may_be_verb
                && !is_question
                && let Some(action) = action_of(&phrase, rest)
            {
                clause.add_verb(phrase, action);
            } else {
                clause.add_noun(phrase, terms);
            }
        }
        if !clause.topics.is_empty() && query.clauses.len() < MAX_CLAUSES {
            query.clauses.push(clause);
        }
    }
    query
}

impl Clause {
    fn push(&mut self, stem: String, synonyms: &'static [&'static str], weight: f32) {
        if self.topics.iter().all(|topic| topic.stem != stem) {
            self.topics.push(Topic {
                stem,
                synonyms,
                weight,
            });
        }
    }

    fn add_verb(&mut self, verb: String, action: Action) {
        self.action = Some(action);
        self.verb = Some(self.topics.len());
        let synonyms = LEXICON.synonyms(&verb);
        let weight = match action {
            Action::Search | Action::Other => 1.0,
            _ => COMMON_VERB,
        };
        self.push(stem(&verb), synonyms, weight);
    }

    fn add_noun(&mut self, noun: String, terms: &Terms) {
        self.wants_many |= is_plural(&noun);
        let synonyms = LEXICON.synonyms(&noun);
        let is_unknown = synonyms.is_empty() && !terms.has(&stem(&noun));
        let may_be_slip = is_unknown && noun.is_ascii() && noun.len() >= MIN_MISSPELLING_LEN;
        match may_be_slip.then(|| terms.nearest(&noun)).flatten() {
            Some(meant) => self.push(meant.to_owned(), &[], SYNONYM),
            None => self.push(stem(&noun), synonyms, 1.0),
        }
    }

    /// To add a label to a pod is to change the pod, and not to create one.
    fn note_direction(&mut self, word: &str) {
        let verb = self.verb.and_then(|place| self.topics.get_mut(place));
        match (verb, self.action, word) {
            (Some(verb), Some(Action::Create), "to" | "into" | "onto") => {
                verb.synonyms = &["add", "update", "patch"];
            }
            (Some(verb), Some(Action::Delete), "from") => {
                verb.synonyms = &["remove", "update", "patch"];
            }
            _ => {}
        }
    }
}

/// What a phrase asks for if it is a verb. A word that seldom is one, or that no table has, must
/// be followed by its object: "book a room" and "star this", but not "book reviews".
fn action_of(phrase: &str, rest: &[Token]) -> Option<Action> {
    let has_object =
        (rest.first()).is_some_and(|it| it.is_name || DETERMINERS.contains(&&*it.word));
    let opens_sentence = rest.len() > 2 && !rest.iter().take(2).any(|it| is_plural(&it.word));
    let synonyms = LEXICON.synonyms(phrase).iter().copied();
    let mut known = [phrase]
        .into_iter()
        .chain(synonyms)
        .filter_map(verbs::lookup);
    let is_plain = phrase.is_ascii() && !["s", "ed", "ing"].iter().any(|it| phrase.ends_with(it));
    match known.find(|verb| has_object || opens_sentence || verb.usage != Usage::Seldom) {
        Some(verb) => Some(verb.action),
        None => (has_object && is_plain).then_some(Action::Other),
    }
}

fn is_plural(word: &str) -> bool {
    word.ends_with('s') && !word.ends_with("ss") && !word.ends_with("us")
}

/// The longest phrase of the lexicon that `tokens` open with, or else their first word.
fn longest_phrase(tokens: &[Token]) -> (String, usize) {
    let plain = tokens.iter().take_while(|token| !token.is_name);
    let phrase = |length| {
        let words = tokens.iter().take(length).map(|token| token.word.as_str());
        (Vec::from_iter(words).join(" "), length)
    };
    let mut longest_first = (2..=plain.take(MAX_PHRASE_LEN).count()).rev().map(phrase);
    let known = longest_first.find(|(phrase, _)| LEXICON.knows(phrase));
    known.unwrap_or_else(|| phrase(1))
}

/// The words of a text, with "and" for each pause.
fn tokens(text: &str) -> Vec<Token> {
    // "List Open Orders" has no name in it.
    let is_small = |word: &str| word.starts_with(char::is_lowercase) && !LEXICON.ignores(word);
    let has_case = text.split(' ').any(is_small) || text.ends_with(PAUSES);
    let is_break = |c: char| c.is_whitespace() || !c.is_ascii() && PAUSES.contains(&c);
    let spaced = text
        .replace(['“', '《', '「'], " \"")
        .replace(['”', '》', '」'], "\" ");
    let (mut tokens, mut is_quoted, mut opens_sentence) = (Vec::new(), false, true);
    for chunk in spaced.split_inclusive(is_break).map(str::trim) {
        let bare = chunk.trim_end_matches(PAUSES);
        is_quoted |= bare.starts_with(QUOTES);
        let is_name =
            is_quoted || is_handle(bare) || has_case && !opens_sentence && is_proper(bare);
        let runs = bare.split(|c: char| !c.is_alphanumeric());
        let words = runs.flat_map(lexicon::words_of).map(|word| (word, is_name));
        is_quoted &= !bare.ends_with(QUOTES);
        let pause = (bare.len() < chunk.len() && !is_quoted).then(|| ("and".to_owned(), false));
        tokens.extend(
            words
                .chain(pause)
                .map(|(word, is_name)| Token { word, is_name }),
        );
        opens_sentence = chunk.ends_with(['.', '?', '!']) || opens_sentence && chunk.is_empty();
    }
    tokens
}

/// Such as `#general`, `@ada`, an email address, or `acme/api`.
fn is_handle(word: &str) -> bool {
    word.starts_with('#') || word.contains('@') || word.contains('/') && !word.starts_with('/')
}

/// Whether a word is capitalised, and neither "I" nor a short acronym such as `PRs`.
fn is_proper(word: &str) -> bool {
    let letters = word.split(['\'', '’']).next().unwrap_or_default();
    let letters = letters.trim_end_matches('s');
    word.starts_with(char::is_uppercase)
        && (letters.len() > 4 || letters.contains(char::is_lowercase))
}
