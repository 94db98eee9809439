//! Secrets that are known by their form, whatever they are called.

use base64::prelude::{BASE64_STANDARD, Engine};

use super::spans::{Span, Text, is_in_word};
use crate::vocabulary::secrets::{self, is_identifier};

/// No pattern is shorter than `a://:b@c`.
const MIN_LEN: usize = 8;
pub(super) const MIN_KEY_LEN: usize = 15;
pub(super) const MIN_RANDOM_LEN: usize = 20;
const MIN_KEY_BYTES: usize = 32;

/// Nothing but a key starts like this. The last three are a private key's PEM in base64.
#[rustfmt::skip]
pub(super) const KEY_PREFIXES: &[&str] = &[
    "AGE-SECRET-KEY-", "AIza", "GOCSPX-", "dckr_pat_", "dop_v1_", "gho_", "ghp_", "ghr_", "ghs_",
    "ghu_", "github_pat_", "glpat-", "glrt-", "glsa_", "hvs.", "lin_api_", "pypi-AgE", "rk_live_",
    "rk_test_", "shpat_", "shpss_", "sk-ant-", "sk-proj-", "sk_live_", "sk_test_", "whsec_",
    "xapp-1-", "xoxa-", "xoxb-", "xoxp-", "xoxr-", "xoxs-", "ya29.",
    "LS0tLS1CRUdJTiBQUklWQVRF", "LS0tLS1CRUdJTiBSU0EgUFJJVkFU", "LS0tLS1CRUdJTiBFQyBQUklWQVRF",
];

/// Names start like this too, so what follows must be random.
const SHORT_KEY_PREFIXES: &[&str] = &["SG.", "hf_", "npm_", "sk-"];

/// Whoever has the rest of such a URL can post to a channel.
const WEBHOOKS: &[&str] = &["hooks.slack.com/services/", "discord.com/api/webhooks/"];

/// `field` is the name of the field that has this text as its value.
pub(super) fn search(text: Text<'_>, field: &str) -> Vec<Span> {
    let mut spans = Vec::from_iter(is_encoded_secret(text, field).then_some(0..text.0.len()));
    let mut next = 0;
    while text.0.len() >= MIN_LEN && next < text.0.len() {
        let start = text.skip(next, |byte| !is_in_word(byte));
        next = text.skip(start, is_in_word);
        if let Some(span) = secret_at(text, start..next, field) {
            next = next.max(span.end);
            spans.push(span);
        }
    }
    spans
}

/// Whether a word has a long run of mixed letters and digits, as no name and no UUID has.
pub(super) fn is_random(word: &str) -> bool {
    word.split(|it: char| !it.is_ascii_alphanumeric())
        .any(|run| {
            let kinds = [
                u8::is_ascii_digit,
                u8::is_ascii_lowercase,
                u8::is_ascii_uppercase,
            ];
            let has = |is_kind: &fn(&u8) -> bool| run.as_bytes().iter().any(is_kind);
            run.len() >= MIN_RANDOM_LEN && kinds.into_iter().filter(has).count() > 1
        })
}

fn secret_at(text: Text<'_>, word: Span, field: &str) -> Option<Span> {
    // Ids and cursors can have these forms too.
    let unless_id = |span: Span| (!is_identifier(name_of(text, span.start, field))).then_some(span);
    match text.0.get(word.clone())? {
        _ if text.has(word.end, "://") => {
            let authority = word.end + "://".len();
            url_token(text, authority).or_else(|| url_password(text, authority))
        }
        b"-----BEGIN" => private_key(text, word.end),
        b"Bearer" if text.has(word.end, " ") => bearer_token(text, word.end + 1),
        b"ENV" if text.has(word.end, " ") => variable_value(text, word.end + 1),
        b"-u" | b"--user" if text.has(word.end, " ") => login_password(text, word.end + 1),
        b"tcp" if text.before(word.start) == Some(b'@') && text.has(word.end, "(") => {
            dsn_password(text, word.start - 1)
        }
        [b'2'..=b'6', ..] => card_number(text, word.start).and_then(unless_id),
        bytes if bytes.len() < MIN_KEY_LEN => None,
        _ => {
            let key = text.get(word.clone()).trim_end_matches('.');
            let span = word.start..word.start + key.len();
            if is_jwt(key) || is_aws_key(key) {
                return unless_id(span);
            }
            Some(word.start + start_of_key(key)?..span.end)
        }
    }
}

/// The name that the value at `start` is given, in the text or else by its field.
fn name_of<'a>(text: Text<'a>, start: usize, field: &'a str) -> &'a str {
    let end = text.skip_back(start, |byte| b" \"':=>#".contains(&byte));
    match text.get(text.skip_back(end, is_in_word)..end) {
        "" => field,
        name => name,
    }
}

/// In a path such as `keys.ghp_…`, a key starts after a dot.
fn start_of_key(word: &str) -> Option<usize> {
    if has_key_prefix(word) {
        return Some(0);
    }
    let is_key = |part: &&str| is_random(part) && has_key_prefix(part);
    word.find(word.split('.').skip(1).find(is_key)?)
}

fn has_key_prefix(word: &str) -> bool {
    let rest = |prefix: &&str| word.strip_prefix(prefix);
    KEY_PREFIXES.iter().any(|prefix| word.starts_with(prefix))
        || SHORT_KEY_PREFIXES.iter().filter_map(rest).any(is_random)
}

fn is_jwt(word: &str) -> bool {
    word.starts_with("eyJ") && word.matches('.').count() >= 2
}

fn is_aws_key(word: &str) -> bool {
    let is_plain = |byte: u8| byte.is_ascii_uppercase() || byte.is_ascii_digit();
    word.len() == 20 && word.starts_with("AKIA") && word.bytes().all(is_plain)
}

fn bearer_token(text: Text<'_>, start: usize) -> Option<Span> {
    let span = start..text.skip(start, |byte| is_in_word(byte) || b"~+/=".contains(&byte));
    let token = text.get(span.clone());
    (token.len() >= MIN_LEN && token.contains(|it: char| it.is_ascii_digit())).then_some(span)
}

/// Docker's `auth` and Azure's `primaryKey`, whose names alone say too little.
fn is_encoded_secret(text: Text<'_>, field: &str) -> bool {
    let decoded = || BASE64_STANDARD.decode(text.0).unwrap_or_default();
    match field {
        "auth" => String::from_utf8(decoded()).is_ok_and(|login| login.contains(':')),
        _ => {
            text.0.ends_with(b"=")
                && secrets::is_one_of_two_keys(field)
                && decoded().len() >= MIN_KEY_BYTES
        }
    }
}

/// The value in a Dockerfile's `ENV NAME value`.
fn variable_value(text: Text<'_>, name: usize) -> Option<Span> {
    let end = text.skip(name, is_in_word);
    secrets::kind(text.get(name..end)).filter(|_| text.has(end, " "))?;
    Some(end + 1..text.skip(end + 1, |byte| byte != b'\n')).filter(|value| !value.is_empty())
}

/// The password in curl's `-u user:password`. Two numbers are a user and a group.
fn login_password(text: Text<'_>, login: usize) -> Option<Span> {
    let is_in_login = |byte: u8| !byte.is_ascii_whitespace() && !b"\"'".contains(&byte);
    let user = login + usize::from(matches!(text.at(login), Some(b'"' | b'\'')));
    let colon = text.skip(user, |byte| is_in_login(byte) && byte != b':');
    let password = colon + 1..text.skip(colon, is_in_login);
    let is_text = |it: &Span| {
        text.get(it.clone())
            .contains(|it: char| !it.is_ascii_digit())
    };
    Some(password).filter(|it| text.has(colon, ":") && !text.has(colon, "://") && is_text(it))
}

/// The password in MySQL's `user:password@tcp(host)`.
fn dsn_password(text: Text<'_>, at: usize) -> Option<Span> {
    let start = text.skip_back(at, |byte| {
        !byte.is_ascii_whitespace() && !b":(".contains(&byte)
    });
    (start < at && text.before(start) == Some(b':')).then_some(start..at)
}

/// The token of `token@host`, or the path of a webhook.
fn url_token(text: Text<'_>, authority: usize) -> Option<Span> {
    if let Some(webhook) = WEBHOOKS.iter().find(|it| text.has(authority, it)) {
        let start = authority + webhook.len();
        let path = start..text.skip(start, |byte| is_in_word(byte) || byte == b'/');
        return (!path.is_empty()).then_some(path);
    }
    let user = authority..text.skip(authority, is_in_word);
    (text.has(user.end, "@") && is_random(text.get(user.clone()))).then_some(user)
}

/// The password of `user:password@host`. People leave `/` and `@` in it unescaped.
fn url_password(text: Text<'_>, authority: usize) -> Option<Span> {
    let is_in_url = |byte: u8| !byte.is_ascii_whitespace() && !b"\"<>".contains(&byte);
    let colon = text.skip(authority, |byte| {
        is_in_url(byte) && !b":/?#[".contains(&byte)
    });
    if !text.has(colon, ":") {
        return None;
    }
    let after_port = text.skip(colon + 1, |byte| byte.is_ascii_digit());
    if after_port > colon + 1 && matches!(text.at(after_port), Some(b'/' | b'?' | b',')) {
        return None;
    }
    let first_at = text.until(colon, |&at| {
        text.has(at, "@") || text.has(at, "://") || !text.at(at).is_some_and(is_in_url)
    });
    // An image is named `docker://name:tag@sha256:…`.
    if !text.has(first_at, "@") || text.has(first_at, "@sha256:") {
        return None;
    }
    let host_end = text.skip(first_at, |byte| is_in_url(byte) && !b"/?,".contains(&byte));
    Some(colon + 1..text.skip_back(host_end, |byte| byte != b'@') - 1)
}

/// What stands between the two markers of a PEM block, of which the second may be cut off.
fn private_key(text: Text<'_>, label: usize) -> Option<Span> {
    let label_end = text.skip(label, |byte| byte.is_ascii_uppercase() || byte == b' ');
    if !text.get(label..label_end).contains("PRIVATE KEY") {
        return None;
    }
    let start = text.skip(label_end, |byte| byte == b'-');
    Some(start..text.until(start, |&at| text.has(at, "-----END")))
}

/// A number of a major brand with a right check digit, whole or in groups, and not in a URL's path.
fn card_number(text: Text<'_>, start: usize) -> Option<Span> {
    let len = match text.rest(start) {
        [b'3', b'4' | b'7', ..] => 15,
        [b'4', ..] | [b'5', b'1'..=b'5', ..] | [b'2', b'2'..=b'7', ..] => 16,
        [b'6', b'5', ..] | [b'6', b'0', b'1', b'1', ..] | [b'3', b'5', ..] => 16,
        _ => return None,
    };
    let (mut end, mut sum) = (start, 0);
    for index in 0..len {
        let starts_group = matches!((len, index), (16, 4 | 8 | 12) | (15, 4 | 10));
        end += usize::from(starts_group && matches!(text.at(end), Some(b' ' | b'-')));
        let digit = char::from(text.at(end)?).to_digit(10)?;
        let doubled = digit * 2 / 10 + digit * 2 % 10;
        sum += if (len - index) % 2 == 0 {
            doubled
        } else {
            digit
        };
        end += 1;
    }
    let goes_on = text
        .at(text.skip(end, |byte| byte == b'.'))
        .is_some_and(is_in_word);
    (sum % 10 == 0 && !goes_on && text.before(start) != Some(b'/')).then_some(start..end)
}
