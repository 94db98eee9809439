//! Decides which fields are secret, and which parts of a text.

use std::borrow::Cow;

use super::escapes::search_unescaped;
use super::node::MAX_WORD_LEN;
use super::spans::{Span, Text, hide, merged};
use super::{Scrubber, columns, encoded, notation, patterns};
use crate::contract::{FieldPath, Shape};
use crate::vocabulary::secrets::{self, SecretKind};
use crate::vocabulary::{paging, words};

/// How much of a value is hidden.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum Secrecy {
    /// The annotations show it, whatever it holds.
    Revealed,
    /// Only the secrets within a text are hidden.
    Open,
    /// As `Open`, in a resource that is itself a secret: its payload is hidden.
    Resource,
    /// A list of secrets, such as `api_keys`: text is hidden, but not what tells the entries apart.
    Collection,
    /// Text is hidden, here and below, short of fields that only describe the secret.
    Text,
    /// As `Text`, unless the text names a coin.
    Token,
    /// As `Text`, and a number is hidden too.
    Credential,
    /// Every text and number is hidden, here and below. Only names are shown.
    Values,
    /// The annotations or the spec name the field, so all of it is hidden.
    Everything,
}

impl Secrecy {
    pub(crate) fn hides_text(self, text: &str) -> bool {
        match self {
            Self::Revealed | Self::Open | Self::Resource => false,
            Self::Token if secrets::is_coin(text) => false,
            _ => !text.is_empty(),
        }
    }

    /// A reply of one word about a secret is that secret.
    pub(crate) fn hides_whole_reply(self, text: &str) -> bool {
        self == Self::Resource
            && !matches!(text, "true" | "false")
            && !text.trim().contains(char::is_whitespace)
    }

    pub(crate) fn hides_number(self) -> bool {
        matches!(self, Self::Credential | Self::Values | Self::Everything)
    }

    pub(crate) fn is_secret(self) -> bool {
        !matches!(self, Self::Revealed | Self::Open | Self::Resource)
    }
}

/// The rules for one tool's arguments and replies.
#[derive(Debug, Clone, Copy)]
pub(crate) struct Rules<'a>(&'a Shape);

impl<'a> Rules<'a> {
    pub(crate) fn of(shape: &'a Shape) -> Self {
        Self(shape)
    }

    /// The secrecy of a whole reply.
    pub(crate) fn root(self) -> Secrecy {
        if self.0.secret_resource {
            Secrecy::Resource
        } else {
            Secrecy::Open
        }
    }

    /// The secrecy of the field `name`, in an object that `parents` leads to. `around` is what
    /// [`super::Siblings::around`] gives.
    pub(crate) fn judge(self, parents: &[impl AsRef<str>], name: &str, around: Secrecy) -> Secrecy {
        let upwards = || parents.iter().rev().map(AsRef::as_ref);
        let matches = |path: &FieldPath| {
            let mut names = std::iter::once(name).chain(upwards());
            let mut wanted = path.iter().rev();
            !path.is_empty() && wanted.all(|step| names.next() == Some(step))
        };
        if let Some(stated) = self.stated(matches) {
            return stated;
        }
        match (self.by_name(name, upwards().next()), around) {
            (_, Secrecy::Values) => Secrecy::Values,
            (Some(own), _) => own,
            (None, Secrecy::Revealed | Secrecy::Open) => Secrecy::Open,
            (None, Secrecy::Resource | Secrecy::Collection) if secrets::is_payload(name) => {
                // At the root, `data` may be an envelope that holds ids and names as well.
                if parents.is_empty() {
                    Secrecy::Collection
                } else {
                    Secrecy::Values
                }
            }
            (None, Secrecy::Resource) => Secrecy::Resource,
            (None, _) if secrets::is_descriptive(name) => Secrecy::Open,
            // The id of a lone token is often the token itself.
            (None, Secrecy::Collection) if words::ends_with(name, "id") => Secrecy::Open,
            (None, Secrecy::Collection) => Secrecy::Collection,
            (None, _) => Secrecy::Text,
        }
    }

    /// The text of the field `name`, less the secrets within it. Both searches see all of it, since
    /// base64 with a part hidden no longer decodes.
    pub(crate) fn redact_text<'t>(
        self,
        name: &str,
        text: Cow<'t, str>,
        known: &Scrubber,
    ) -> Cow<'t, str> {
        let mut spans = self.secrets_in(name, &text);
        spans.extend(known.spans(text.as_bytes()));
        hide(text, &merged(spans))
    }

    pub(super) fn secrets_in(self, name: &str, text: &str) -> Vec<Span> {
        also_decoded(name, text, |name, text| {
            search_unescaped(text, |text| {
                let mut spans = self.search_values(name, text);
                spans.extend(columns::search(text, self));
                spans
            })
        })
    }

    /// The model writes the text, and must not hide a command by putting `password=` before it, or
    /// a header above it. So only a secret's first word counts, and no column.
    pub(super) fn secrets_in_preview(self, name: &str, text: &str) -> Vec<Span> {
        also_decoded(name, text, |name, text| {
            let spans = search_unescaped(text, |text| self.search_values(name, text));
            spans
                .into_iter()
                .map(|it| first_word(Text(text), it))
                .collect()
        })
    }

    fn search_values(self, name: &str, text: Text<'_>) -> Vec<Span> {
        let mut spans = notation::search(text, self);
        spans.extend(patterns::search(text, name));
        spans
    }

    /// Text has no paths, so there a rule applies to every field with its last name.
    pub(super) fn judge_in_text(self, name: &str) -> Secrecy {
        let last = name.rsplit(['.', '/']).next().unwrap_or(name);
        let matches = |path: &FieldPath| path.last().is_some_and(|it| it == last);
        let judged = self.stated(matches).or_else(|| self.by_name(name, None));
        let as_signature = || secrets::signs_url(name).then_some(Secrecy::Text);
        judged.or_else(as_signature).unwrap_or(Secrecy::Open)
    }

    /// Whether the text of a label is the name or the path of a secret.
    pub(super) fn labels_secret(self, label: &str) -> bool {
        label.len() <= MAX_WORD_LEN && !label.contains(' ') && self.judge_in_text(label).is_secret()
    }

    /// Whether, in a list of a command's arguments, `item` is the value of a secret option.
    pub(crate) fn is_secret_option(self, previous: &str, item: &str) -> bool {
        let name = previous.trim_start_matches('-');
        name.len() < previous.len()
            && !name.contains('=')
            && !item.starts_with('-')
            && self.labels_secret(name)
    }

    fn stated(self, matches: impl Fn(&FieldPath) -> bool) -> Option<Secrecy> {
        if self.0.reveal.iter().any(&matches) {
            return Some(Secrecy::Revealed);
        }
        (self.0.redact.iter().any(&matches)).then_some(Secrecy::Everything)
    }

    fn by_name(self, name: &str, parent: Option<&str>) -> Option<Secrecy> {
        match secrets::kind(name)? {
            SecretKind::Credential => Some(Secrecy::Credential),
            SecretKind::Collection => Some(Secrecy::Collection),
            SecretKind::Token => {
                let is_id = self.0.id_tokens.iter().any(|id| words::same(name, id));
                (!is_id && !parent.is_some_and(paging::is_pager)).then_some(Secrecy::Token)
            }
        }
    }
}

/// What `search` finds in the text of the field `name`, and in the file that it may encode.
fn also_decoded(name: &str, text: &str, search: impl Fn(&str, &[u8]) -> Vec<Span>) -> Vec<Span> {
    let mut spans = search(name, text.as_bytes());
    spans.extend(encoded::search(
        text.as_bytes(),
        |file| match secrets::is_opaque(name) {
            true => Vec::new(),
            false => search("", file),
        },
    ));
    merged(spans)
}

/// The span up to the first space or operator of a shell.
fn first_word(text: Text<'_>, span: Span) -> Span {
    let is_break = |&at: &usize| {
        at == span.end
            || text.has(at, "$(")
            || text.at(at).is_some_and(|it| b" \t;|`".contains(&it))
            || text.has(at, "&&")
    };
    span.start..text.until(span.start + 1, is_break)
}
