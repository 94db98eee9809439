//! YAML as a [`Value`]: keys are text, numbers keep their digits, aliases and merges are expanded.

use std::borrow::Cow;
use std::collections::HashMap;

use granit_parser::{ErrorKind, Event, Marker, Parser, ScalarStyle, StrInput, Tag};
use serde_json::{Map, Value};

use super::control_chars;
use super::limits::{MAX_DEPTH, Usage, too_deep};
use super::repeats::{Members, Repeats, repeated};
use crate::diagnostic::{Diagnostic, Location};

/// Text counts as one more value for each so many bytes.
const BYTES_PER_VALUE: usize = 64;

pub(super) fn parse(
    name: &str,
    text: &str,
    repeats: Repeats,
    usage: &mut Usage,
) -> Result<Value, Diagnostic> {
    let disguised = control_chars::disguise(text);
    let mut reader = Reader {
        events: Parser::new_from_str(&disguised),
        has_control_chars: matches!(disguised, Cow::Owned(_)),
        at: Marker::new(0, 1, 0),
        anchors: HashMap::new(),
        usage,
    };
    reader.document(repeats).map_err(|failure| {
        let (line, column) = (reader.at.line(), reader.at.col() + 1);
        // The parser notices such a space only on the next line.
        let mut nearby = (1..=line).zip(text.lines()).skip(line.saturating_sub(2));
        match nearby.find(|(_, text)| has_false_space(text.trim_start_matches([' ', '-']))) {
            Some((line, _)) => false_space().at(Location::new(name, line, 1)),
            None => failure.at(Location::new(name, line, column)),
        }
    })
}

/// Whether a no-break space indents `text` or follows its key, as after copying from a web page.
fn has_false_space(text: &str) -> bool {
    let first_word = text.split(' ').next().unwrap_or_default();
    first_word.starts_with('\u{a0}') || first_word.contains(":\u{a0}")
}

fn false_space() -> Diagnostic {
    Diagnostic::new("this line has a no-break space where YAML needs a plain one")
        .help("Replace each no-break space (U+00A0) with a space.")
}

struct Reader<'a> {
    events: Parser<'a, StrInput<'a>>,
    has_control_chars: bool,
    /// Where the next error is reported.
    at: Marker,
    anchors: HashMap<usize, Value>,
    usage: &'a mut Usage,
}

impl<'a> Reader<'a> {
    fn next(&mut self) -> Result<Event<'a>, Diagnostic> {
        match self.events.next_event() {
            None => Err(invalid("the file ends too early")),
            Some(Ok((mut event, span))) => {
                self.at = span.start;
                if let (true, Event::Scalar { value, .. }) = (self.has_control_chars, &mut event) {
                    *value = control_chars::restore(value).into();
                }
                Ok(event)
            }
            Some(Err(error)) => {
                self.at = *error.marker();
                Err(match error.kind() {
                    ErrorKind::RecursionLimitExceeded => too_deep(),
                    _ => invalid(&error.info()),
                })
            }
        }
    }

    /// The one document of the file. Empty ones, as a last `---` makes, do not count.
    fn document(&mut self, repeats: Repeats) -> Result<Value, Diagnostic> {
        let mut document = Value::Null;
        loop {
            match self.next()? {
                Event::StreamEnd { .. } => return Ok(document),
                Event::StreamStart { .. }
                | Event::DocumentStart { .. }
                | Event::DocumentEnd { .. } => {}
                first => {
                    let start = self.at;
                    match self.value(first, repeats, 0)? {
                        Value::Null => {}
                        value if document.is_null() => document = value,
                        _ => {
                            self.at = start;
                            return Err(Diagnostic::new("a second YAML document starts here")
                                .help("Keep one document in each file."));
                        }
                    }
                }
            }
        }
    }

    /// The value that opens with `first`, inside `depth` lists and mappings.
    fn value(
        &mut self,
        first: Event<'a>,
        repeats: Repeats,
        depth: usize,
    ) -> Result<Value, Diagnostic> {
        let (value, anchor) = match first {
            Event::Scalar {
                value,
                style,
                anchor_id,
                tag,
                ..
            } => (scalar(&value, style, tag.as_deref()), anchor_id),
            Event::Alias { anchor_id, .. } => return self.alias(anchor_id, depth),
            _ if depth >= MAX_DEPTH => return Err(too_deep()),
            Event::SequenceStart { anchor_id, .. } => (self.list(repeats, depth + 1)?, anchor_id),
            Event::MappingStart { anchor_id, .. } => (self.mapping(repeats, depth + 1)?, anchor_id),
            _ => return Err(invalid("a value is missing")),
        };
        if anchor != 0 {
            charge(&value, depth, self.usage)?;
            self.anchors.insert(anchor, value.clone());
        }
        Ok(value)
    }

    fn alias(&mut self, anchor: usize, depth: usize) -> Result<Value, Diagnostic> {
        let value = self.anchors.get(&anchor).ok_or_else(|| {
            Diagnostic::new("this alias stands inside the value that it names")
                .help("Use `$ref` for a recursive schema.")
        })?;
        charge(value, depth, self.usage)?;
        Ok(value.clone())
    }

    fn list(&mut self, repeats: Repeats, depth: usize) -> Result<Value, Diagnostic> {
        let mut items = Vec::new();
        loop {
            match self.next()? {
                Event::SequenceEnd { .. } => return Ok(Value::Array(items)),
                first => items.push(self.value(first, repeats, depth)?),
            }
        }
    }

    fn mapping(&mut self, repeats: Repeats, depth: usize) -> Result<Value, Diagnostic> {
        let mut members = Members::new();
        let mut merged = Vec::new();
        loop {
            let first = self.next()?;
            let key_start = self.at;
            let merges = matches!(first.scalar(), Some(("<<", ScalarStyle::Plain { .. })));
            if matches!(first, Event::MappingEnd { .. }) {
                break;
            }
            let key = self.key(first, depth)?;
            let first = self.next()?;
            let value = self.value(first, repeats.under(&key), depth)?;
            self.at = key_start;
            if merges {
                merged.extend(mappings_to_merge(value)?);
            } else {
                let inserted = members.insert(key, value, repeats);
                inserted.map_err(|key| repeated(&key))?;
            }
        }
        let mut members = members.into_map();
        for (key, value) in merged.into_iter().flatten() {
            members.entry(key).or_insert(value);
        }
        Ok(Value::Object(members))
    }

    /// A key as it is spelled, so that `200` and `1.10` are text.
    fn key(&mut self, first: Event<'a>, depth: usize) -> Result<String, Diagnostic> {
        match first {
            Event::Scalar {
                value,
                style: ScalarStyle::Plain { .. },
                ..
            } if has_false_space(&value) => Err(false_space()),
            // Unseen, it would turn a known key into one that is ignored.
            Event::Scalar {
                value,
                style: ScalarStyle::Plain { .. },
                ..
            } if self.has_control_chars && value.contains(control_chars::is_stray) => {
                Err(Diagnostic::new("this key holds a control character").help("Type it anew."))
            }
            Event::Scalar {
                value,
                anchor_id: 0,
                ..
            } => Ok(value.into_owned()),
            first => Ok(match self.value(first, Repeats::Anywhere, depth)? {
                Value::String(text) => text,
                // An unquoted `{{placeholder}}` in an example is a mapping with such a key.
                Value::Array(_) | Value::Object(_) => format!("key {}", self.at.index()),
                scalar => scalar.to_string(),
            }),
        }
    }
}

/// Counts a copy of `value` before it is made.
pub(super) fn charge(value: &Value, depth: usize, usage: &mut Usage) -> Result<(), Diagnostic> {
    let bytes = match value {
        Value::String(text) => text.len(),
        Value::Number(number) => number.as_str().len(),
        Value::Object(members) => members.keys().map(String::len).sum(),
        _ => 0,
    };
    usage.add_copies(1 + bytes / BYTES_PER_VALUE)?;
    match value {
        Value::Array(_) | Value::Object(_) if depth >= MAX_DEPTH => Err(too_deep()),
        Value::Array(items) => items.iter().try_for_each(|v| charge(v, depth + 1, usage)),
        Value::Object(members) => members
            .values()
            .try_for_each(|v| charge(v, depth + 1, usage)),
        _ => Ok(()),
    }
}

fn mappings_to_merge(value: Value) -> Result<Vec<Map<String, Value>>, Diagnostic> {
    let values = match value {
        Value::Array(values) => values,
        value => vec![value],
    };
    let mapping = |value| match value {
        Value::Object(members) => Ok(members),
        _ => Err(Diagnostic::new("`<<` can merge only mappings")),
    };
    values.into_iter().map(mapping).collect()
}

/// YAML 1.2's types, except that only JSON's spellings are numbers: `01234` stays text, and
/// becomes a number later if the spec needs one there.
fn scalar(text: &str, style: ScalarStyle, tag: Option<&Tag>) -> Value {
    let is_plain = matches!(style, ScalarStyle::Plain { .. });
    if !is_plain || tag.is_some_and(|tag| tag.is_yaml_core_schema_tag("str")) {
        return text.into();
    }
    match text {
        "" | "~" | "null" | "Null" | "NULL" => Value::Null,
        "true" | "True" | "TRUE" => true.into(),
        "false" | "False" | "FALSE" => false.into(),
        _ if text.starts_with(|c: char| c.is_ascii_digit() || c == '-') => {
            text.parse().map_or_else(|_| text.into(), Value::Number)
        }
        _ => text.into(),
    }
}

fn invalid(cause: &str) -> Diagnostic {
    Diagnostic::new(format!("this is not valid YAML: {cause}"))
        .help("Indent with spaces, and quote text that holds `: ` or opens with a symbol.")
}
