//! The texts that the server knows to be secret, wherever they turn up.

use std::borrow::Cow;
use std::collections::VecDeque;
use std::fmt;
use std::sync::Arc;

use aho_corasick::{AhoCorasick, AhoCorasickKind};
use parking_lot::Mutex;
use serde_json::Value;
use url::Url;

use super::escapes::{fully_unescaped, search_unescaped};
use super::spans::{Span, Text, hide, merged};
use super::{Secret, encoded, names, patterns};
use crate::contract::REDACTED;
use crate::vocabulary::secrets::is_secret_setting;

/// Shorter text turns up by chance, and hiding it would garble results.
const MIN_SECRET_LEN: usize = 6;

/// How many secrets of each kind are remembered. The least recently used one goes first.
const CAPACITY: usize = 512;

/// A longer secret is recognised by its start, which keeps the search for it cheap to build.
const MAX_SOUGHT_LEN: usize = 256;

/// Texts to hide wherever they turn up, as when an API echoes a credential.
#[derive(Debug, Default)]
pub(crate) struct Secrets(Mutex<Known>);

#[derive(Debug, Default)]
struct Known {
    lasting: VecDeque<Secret>,
    tokens: VecDeque<Secret>,
    /// Built when it is first needed after a change.
    scrubber: Option<Scrubber>,
}

impl Secrets {
    /// Remembers a credential that the operator configured.
    pub(crate) fn remember(&self, secret: &str) {
        let mut known = self.0.lock();
        if add(&mut known.lasting, secret) {
            known.scrubber = None;
        }
    }

    /// Remembers the keys that an operator wrote into the query or the path of a base URL.
    pub(crate) fn remember_keys_in(&self, url: &Url) {
        let named = url
            .query_pairs()
            .filter(|(name, key)| is_secret_setting(name) || patterns::is_random(key));
        named.for_each(|(_, key)| self.remember(&key));
        let segments = url.path().split('/');
        (segments.filter(|it| patterns::is_random(it))).for_each(|key| self.remember(key));
    }

    /// Remembers a credential that comes and goes. No number of these displaces a configured one.
    pub(crate) fn remember_token(&self, token: &str) {
        let mut known = self.0.lock();
        if add(&mut known.tokens, token) {
            known.scrubber = None;
        }
    }

    pub(crate) fn is_empty(&self) -> bool {
        matches!(self.scrubber(), Scrubber::Nothing)
    }

    /// The secrets of this moment, for scrubbing many texts without a lock.
    pub(crate) fn scrubber(&self) -> Scrubber {
        let Known {
            lasting,
            tokens,
            scrubber,
        } = &mut *self.0.lock();
        let build = || Scrubber::of(lasting.iter().chain(tokens.iter()));
        scrubber.get_or_insert_with(build).clone()
    }

    pub(crate) fn scrub<'a>(&self, text: &'a str) -> Cow<'a, str> {
        self.scrubber().scrub(text.into())
    }

    pub(crate) fn scrub_value(&self, value: &mut Value) {
        self.scrubber().scrub_value(value);
    }
}

/// Makes `secret` the most recent of `secrets`, and says whether it is new.
fn add(secrets: &mut VecDeque<Secret>, secret: &str) -> bool {
    if secret.len() < MIN_SECRET_LEN {
        return false;
    }
    let place = secrets.iter().position(|known| known.expose() == secret);
    let known = place.and_then(|place| secrets.remove(place));
    secrets.push_front(known.unwrap_or_else(|| Secret::new(secret)));
    secrets.truncate(CAPACITY);
    place.is_none()
}

#[derive(Clone)]
pub(crate) enum Scrubber {
    Nothing,
    /// A search for the start of each secret, and the length of each.
    Search(AhoCorasick, Arc<[usize]>),
    /// The search could not be built, so no text is known to be free of secrets.
    Everything,
}

impl Scrubber {
    fn of<'a>(secrets: impl Iterator<Item = &'a Secret>) -> Self {
        let mut all: Vec<_> = secrets.flat_map(|it| spellings(it.expose())).collect();
        all.retain(|spelling| spelling.len() >= MIN_SECRET_LEN);
        all.sort_unstable();
        all.dedup();
        if all.is_empty() {
            return Self::Nothing;
        }
        let starts = all.iter().map(|it| it.get(..MAX_SOUGHT_LEN).unwrap_or(it));
        let compact = Some(AhoCorasickKind::ContiguousNFA);
        match AhoCorasick::builder().kind(compact).build(starts) {
            Ok(searcher) => Self::Search(searcher, all.iter().map(Vec::len).collect()),
            Err(_) => Self::Everything,
        }
    }

    pub(crate) fn finds(&self, bytes: &[u8]) -> bool {
        !self.spans(bytes).is_empty()
    }

    pub(crate) fn scrub<'a>(&self, text: Cow<'a, str>) -> Cow<'a, str> {
        let spans = self.spans(text.as_bytes());
        hide(text, &spans)
    }

    pub(super) fn spans(&self, bytes: &[u8]) -> Vec<Span> {
        match self {
            Self::Search(searcher, lengths) if bytes.len() >= MIN_SECRET_LEN => {
                let search = |bytes: &[u8]| {
                    search_unescaped(bytes, |text| occurrences(searcher, lengths, text))
                };
                let mut spans = search(bytes);
                spans.extend(encoded::search(bytes, search));
                merged(spans)
            }
            Self::Nothing | Self::Search(..) => Vec::new(),
            Self::Everything => std::iter::once(0..bytes.len()).collect(),
        }
    }

    pub(crate) fn scrub_value(&self, value: &mut Value) {
        match value {
            Value::String(text) => *text = self.scrub(std::mem::take(text).into()).into_owned(),
            Value::Number(number) if self.finds(number.as_str().as_bytes()) => {
                *value = REDACTED.into();
            }
            Value::Array(items) => items.iter_mut().for_each(|item| self.scrub_value(item)),
            Value::Object(members) => {
                members.values_mut().for_each(|it| self.scrub_value(it));
                if members.keys().any(|name| self.finds(name.as_bytes())) {
                    let scrub = |(name, it): (String, _)| (self.scrub(name.into()), it);
                    let mut scrubbed =
                        Vec::from_iter(std::mem::take(members).into_iter().map(scrub));
                    names::keep_distinct(&mut scrubbed);
                    members.extend(scrubbed.into_iter().map(|(name, it)| (name.into(), it)));
                }
            }
            Value::Null | Value::Bool(_) | Value::Number(_) => {}
        }
    }
}

impl fmt::Debug for Scrubber {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.write_str(REDACTED)
    }
}

fn occurrences(searcher: &AhoCorasick, lengths: &[usize], Text(text): Text<'_>) -> Vec<Span> {
    let mut spans = Vec::<Span>::new();
    for found in searcher.find_overlapping_iter(text) {
        let len = lengths.get(found.pattern().as_usize()).unwrap_or(&0);
        let span = found.start()..text.len().min(found.start() + len);
        match spans.last_mut() {
            Some(last) if last.contains(&span.start) => last.end = last.end.max(span.end),
            _ => spans.push(span),
        }
    }
    spans
}

/// As it is, as a form spells its spaces, and as it reads once a search has undone what looks like
/// escapes in it.
fn spellings(secret: &str) -> [Vec<u8>; 3] {
    let unescaped = fully_unescaped(secret.as_bytes());
    [secret.into(), secret.replace(' ', "+").into(), unescaped]
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    fn knowing(all: &[&str]) -> Secrets {
        let secrets = Secrets::default();
        all.iter().for_each(|secret| secrets.remember(secret));
        secrets
    }

    #[test]
    fn hides_each_spelling() {
        let secrets = knowing(&["k-1/a+b c="]);
        for spelling in [
            "k-1/a+b c=",
            "k-1%2Fa%2Bb%20c%3D",
            "k-1%2fa%2bb%20c%3d",
            "k%2D1%2Fa%2Bb%20c%3D",
            "k-1/a%2Bb%20c%3D",
            "k-1%2Fa%2Bb+c%3D",
            r"k-1\/a+b c=",
            r"k-1/a\u002Bb c=",
            r"k-1/a+b c\u003d",
            r"k-1\\\/a+b c\\u003d",
            "k-1%252Fa%252Bb%2520c%253D",
            "k-1&#x2F;a&#43;b c=",
        ] {
            assert_eq!(secrets.scrub(&format!("<{spelling}>")), "<[REDACTED]>");
        }
    }

    #[test]
    fn hides_a_secret_that_json_spells_with_a_surrogate_pair() {
        let secrets = knowing(&["key-🔑"]);
        for spelling in [r"key-\ud83d\udd11", r"key-\uD83D\uDD11"] {
            assert_eq!(secrets.scrub(spelling), REDACTED);
        }
    }

    #[test]
    fn leaves_no_end_of_secrets_that_overlap() {
        let secrets = knowing(&["abcdef", "defghi", "xabcdefy"]);
        assert_eq!(secrets.scrub("1abcdefghi2"), "1[REDACTED]2");
        assert_eq!(secrets.scrub("xabcdefy abcdef"), "[REDACTED] [REDACTED]");
    }

    #[test]
    fn hides_all_of_a_long_secret() {
        let secret = String::from_iter((0..1000).map(|number| number.to_string()));
        assert_eq!(
            knowing(&[&secret]).scrub(&format!("<{secret}>")),
            "<[REDACTED]>"
        );
    }

    #[test]
    fn knows_the_keys_in_a_base_url() {
        let url =
            "https://a.test/v2/Zq9x7Lm2Np4Rs6Tu8Vw0Xy1B/?api_key=made-up&api-version=2024-01-01";
        let secrets = Secrets::default();
        secrets.remember_keys_in(&url.parse().unwrap());
        assert_eq!(
            secrets.scrub(url),
            "https://a.test/v2/[REDACTED]/?api_key=[REDACTED]&api-version=2024-01-01"
        );
    }

    #[test]
    fn scrubs_names_and_numbers() {
        let mut value = json!({"s3cr3t": [12345678, 7, "a s3cr3t"]});
        knowing(&["s3cr3t", "12345678", "7"]).scrub_value(&mut value);
        assert_eq!(value, json!({REDACTED: [REDACTED, 7, "a [REDACTED]"]}));
    }

    #[test]
    fn scrubbed_names_stay_distinct() {
        let mut value = json!({"s3cr3t": 1, "0th3r-one": 2});
        knowing(&["s3cr3t", "0th3r-one"]).scrub_value(&mut value);
        assert_eq!(value, json!({REDACTED: 1, "[REDACTED] (2)": 2}));
    }

    #[test]
    fn rotating_tokens_displace_only_idle_tokens() {
        let secrets = knowing(&["configured"]);
        for turn in 0..2 * CAPACITY {
            secrets.remember_token("still-in-use");
            secrets.remember_token(&format!("token-{turn:04}"));
        }
        assert_eq!(secrets.0.lock().tokens.len(), CAPACITY);
        assert_eq!(
            secrets.scrub("configured still-in-use token-1023 token-0000"),
            "[REDACTED] [REDACTED] [REDACTED] token-0000"
        );
    }

    #[test]
    fn debug_shows_no_secret() {
        let secrets = knowing(&["s3cr3t"]);
        secrets.scrubber();
        assert!(!format!("{secrets:?}").contains("s3cr3t"));
    }
}
