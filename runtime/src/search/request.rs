//! What a request asks for.

use super::action::Action;
use super::lexicon::{LEXICON, LONGEST_PHRASE, Role};
use super::terms::Terms;
use super::tokens::{Token, tokens};
use super::words;

/// Each topic and each step costs a pass over the tools, so there is a limit to them.
const MOST_TOPICS: usize = 48;
const MOST_STEPS: usize = 6;

/// In a shorter word, one changed letter is more often another word than a slip.
const SHORTEST_MISSPELLING: usize = 6;

/// What a topic counts for, beside an ordinary word.
const PART_OF_A_NAME: f32 = 0.25;
const VERB_OF_READING: f32 = 0.3;
const COMMON_VERB: f32 = 0.6;
const MISSPELLED: f32 = 0.6;
const BIGRAM: f32 = 0.7;
const SYNONYM: f32 = 0.7;

/// How likely an unknown word is to be a name.
const UNKNOWN_WORD: f32 = 0.7;

/// A word or phrase to look for.
#[derive(Debug, Clone, PartialEq)]
pub(super) struct Topic {
    /// In lower case.
    pub word: String,
    pub synonyms: &'static [&'static str],
    pub weight: f32,
    /// A number follows it, as in "ticket 7".
    pub is_numbered: bool,
    /// It says what to do and not with what.
    pub is_verb: bool,
    /// The last of the [`Request::steps`] that mentions it.
    pub step: Option<usize>,
}

impl Topic {
    /// The word and its synonyms, each with what a match of it counts for.
    pub(super) fn words(&self) -> impl Iterator<Item = (&str, f32)> {
        let synonyms = self.synonyms.iter().map(|&synonym| (synonym, SYNONYM));
        synonyms.chain([(self.word.as_str(), 1.0)])
    }
}

#[derive(Debug, Default, PartialEq)]
pub(super) struct Request {
    pub topics: Vec<Topic>,
    /// What each clause with a verb asks for.
    pub steps: Vec<Action>,
    /// It speaks of "my" things.
    pub is_personal: bool,
    /// It calls something by a name, which has to be looked up.
    pub has_name: bool,
    /// It has a word that neither the API nor the word lists know: a name in lower case, perhaps.
    pub has_unknown_word: bool,
    pub has_id: bool,
}

impl Request {
    /// The words of the API's `title` are not taken for names.
    pub(super) fn read(text: &str, terms: &Terms, title: &[String]) -> Self {
        let mut reader = Reader {
            request: Self::default(),
            terms,
            title,
            expects_verb: true,
        };
        let tokens = tokens(text);
        let mut rest = tokens.as_slice();
        while !rest.is_empty() {
            rest = rest.get(reader.read_next(rest)..).unwrap_or_default();
        }
        let mut request = reader.request;
        if request.is_personal && request.topics.iter().all(|topic| topic.is_verb) {
            request.add("whoami", 1.0);
        }
        request
    }

    /// How sure it is, from 0 to 1, that a name has to be looked up.
    pub(super) fn naming(&self) -> f32 {
        match self {
            Self { has_name: true, .. } => 1.0,
            Self {
                has_id: false,
                has_unknown_word: true,
                ..
            } => UNKNOWN_WORD,
            _ => 0.0,
        }
    }

    fn add(&mut self, word: &str, weight: f32) -> Option<&mut Topic> {
        let known = self.topics.iter().position(|topic| topic.word == word);
        let position = known.unwrap_or(self.topics.len());
        if known.is_none() && position < MOST_TOPICS {
            self.topics.push(Topic {
                word: word.to_owned(),
                synonyms: LEXICON.synonyms(word),
                weight,
                is_numbered: false,
                is_verb: false,
                step: None,
            });
        }
        let topic = self.topics.get_mut(position)?;
        topic.weight = topic.weight.max(weight);
        topic.step = self.steps.len().checked_sub(1);
        Some(topic)
    }
}

struct Reader<'a> {
    request: Request,
    terms: &'a Terms,
    title: &'a [String],
    /// Only filler has come since the clause began. Elsewhere "post" or "list" is a noun.
    expects_verb: bool,
}

impl Reader<'_> {
    /// Reads the first of `tokens`, or the phrase that it opens, and returns how many that took.
    fn read_next(&mut self, tokens: &[Token]) -> usize {
        let (text, length) = match tokens {
            [Token::Word(_), ..] => longest_phrase(tokens),
            [Token::Translated(english), ..] => {
                self.expects_verb = is_chinese_verb(english, tokens.get(1));
                ((*english).to_owned(), 1)
            }
            [other, ..] => {
                self.read_other(other);
                return 1;
            }
            [] => return 1,
        };
        self.read_phrase(&text, tokens.get(length));
        match (tokens.first(), tokens.get(length)) {
            (_, Some(Token::Number)) => self.mark_numbered(&text),
            (Some(Token::Word(_)), Some(Token::Word(next))) => self.read_compound(&text, next),
            _ => {}
        }
        length
    }

    fn read_other(&mut self, token: &Token) {
        match token {
            Token::Name(word) => {
                self.request.has_name |= !self.title.contains(word);
                if self.terms.has(word) {
                    self.request.add(word, PART_OF_A_NAME);
                }
            }
            Token::Bigram(pair) if self.terms.has(pair) => drop(self.request.add(pair, BIGRAM)),
            Token::Id => self.request.has_id = true,
            _ => {}
        }
        self.expects_verb = *token == Token::Pause;
    }

    fn read_phrase(&mut self, phrase: &str, next: Option<&Token>) {
        let role = LEXICON.role(phrase);
        match (role, self.expects_verb) {
            (Some(Role::Personal), _) => self.request.is_personal = true,
            (Some(Role::Filler | Role::Ignored), _) | (Some(Role::Question), false) => {}
            (Some(Role::Question), true) => self.read_verb(phrase, Action::Read, VERB_OF_READING),
            (Some(Role::Search), true) => self.read_verb(phrase, Action::Read, 1.0),
            (Some(Role::Verb(action)), true) => {
                self.read_verb(phrase, action, weight_of(phrase, action))
            }
            (None, true) if is_imperative(phrase, next) => {
                self.read_verb(phrase, Action::Other, 1.0)
            }
            _ if phrase == "like" && matches!(next, Some(Token::Name(_))) => {
                self.read_noun("alike")
            }
            _ => self.read_noun(phrase),
        }
        self.expects_verb = role == Some(Role::Filler);
    }

    fn read_verb(&mut self, verb: &str, action: Action, weight: f32) {
        if self.request.steps.len() < MOST_STEPS {
            self.request.steps.push(action);
        }
        if let Some(topic) = self.request.add(verb, weight) {
            topic.is_verb = true;
        }
    }

    fn read_noun(&mut self, phrase: &str) {
        if !LEXICON.synonyms(phrase).is_empty() {
            self.request.add(phrase, 1.0);
        }
        for word in phrase.split(' ') {
            if self.terms.has(word) {
                self.request.add(word, 1.0);
            } else if !LEXICON.knows(phrase) {
                self.read_unknown(word);
            }
        }
    }

    fn read_unknown(&mut self, word: &str) {
        let may_be_slip = word.is_ascii() && word.len() >= SHORTEST_MISSPELLING;
        match may_be_slip.then(|| self.terms.nearest(word)).flatten() {
            Some(meant) => drop(self.request.add(meant, MISSPELLED)),
            None => self.request.has_unknown_word = true,
        }
    }

    /// APIs often run two words together, as in `usergroups`.
    fn read_compound(&mut self, first: &str, second: &str) {
        let compound = [first, second].concat();
        let is_other_word = words::stem(&compound) != words::stem(first);
        if is_other_word && self.terms.has(&compound) {
            self.request.add(&compound, 1.0);
        }
    }

    fn mark_numbered(&mut self, phrase: &str) {
        self.request.has_id |= matches!(phrase, "id" | "number");
        let mut topics = self.request.topics.iter_mut();
        if let Some(topic) = topics.find(|topic| topic.word == phrase) {
            topic.is_numbered = true;
        }
    }
}

/// The longest phrase of the word lists that `tokens` open with, or else their first word.
fn longest_phrase(tokens: &[Token]) -> (String, usize) {
    let words = tokens.iter().map_while(|token| match token {
        Token::Word(word) => Some(word.as_str()),
        _ => None,
    });
    let mut words: Vec<&str> = words.take(LONGEST_PHRASE).collect();
    while words.len() > 1 && !LEXICON.knows(&words.join(" ")) {
        words.pop();
    }
    (words.join(" "), words.len().max(1))
}

/// The commoner a kind of verb, the less it tells beyond its action.
fn weight_of(verb: &str, action: Action) -> f32 {
    match action {
        Action::Read if LEXICON.synonyms(verb).is_empty() => VERB_OF_READING,
        Action::Read | Action::Other => 1.0,
        Action::Create | Action::Update | Action::Delete => COMMON_VERB,
    }
}

/// Whether a word that opens a clause has an object after it, as in "star this" and "tweet 'Hi'".
fn is_imperative(word: &str, next: Option<&Token>) -> bool {
    const OBJECTS: [&str; 10] = [
        "a", "all", "an", "it", "me", "my", "on", "our", "the", "this",
    ];
    let has_object = match next {
        Some(Token::Word(next)) => OBJECTS.contains(&next.as_str()),
        other => matches!(other, Some(Token::Name(_))),
    };
    has_object && word.is_ascii() && !["s", "ed", "ing"].iter().any(|end| word.ends_with(end))
}

/// 的 turns a verb into an attribute, and a few nouns are verbs in English only.
fn is_chinese_verb(english: &str, next: Option<&Token>) -> bool {
    let is_noun = ["file", "issue", "log", "new", "record"].contains(&english);
    !is_noun && next != Some(&Token::Translated("of"))
}
