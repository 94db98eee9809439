//! Paths to a field, as annotations and models write them: `items.3.body`, `items[3].body`.
//!
//! A dot within a name is written `"a.b"` or `a\.b`, and needs neither where that is not ambiguous.

use std::borrow::Cow;
use std::fmt;

use serde_json::Value;

pub use crate::contract::FieldPath;

/// What paths call a list at the root, which has no name of its own.
pub const ROOT_LIST: &str = "items";

/// Keeps the recursion over a summary's tree shallow.
const MAX_NAMES: usize = 32;

#[derive(Debug, Clone, PartialEq, Eq)]
pub enum Step {
    Name(String),
    /// An item of a list, or a member that has this number as its name.
    Index(usize),
    /// `*`: every member or item.
    All,
}

impl Step {
    /// The name that this step stands for in an object.
    pub fn name(&self) -> Cow<'_, str> {
        match self {
            Self::Name(name) => name.into(),
            Self::Index(index) => index.to_string().into(),
            Self::All => "*".into(),
        }
    }

    /// A name in which no character is special.
    fn literal(name: &str) -> Self {
        match name.parse::<usize>() {
            Ok(index) if index.to_string() == name => Self::Index(index),
            _ => Self::Name(name.to_owned()),
        }
    }

    fn bare(text: &str) -> Self {
        match text {
            "*" => Self::All,
            _ => Self::literal(&text.replace("\\.", ".")),
        }
    }
}

impl fmt::Display for Step {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        let name = self.name();
        if name.is_empty() || name.contains(['.', '"', '[', '\\']) || Self::bare(&name) != *self {
            Value::from(name).fmt(formatter)
        } else {
            formatter.write_str(&name)
        }
    }
}

/// The steps of a path, which may count into lists. Any text is a path.
pub fn parse(text: &str) -> Vec<Step> {
    let mut steps = Vec::new();
    let mut rest = text;
    while !rest.is_empty() {
        let (step, after) = quoted(rest)
            .or_else(|| bracketed(rest))
            .unwrap_or_else(|| plain(rest));
        steps.push(step);
        rest = after.strip_prefix('.').unwrap_or(after);
    }
    steps
}

/// A path of names alone, which passes through lists, as annotations give it.
///
/// The marks of JSONPath and jq for the root and for lists add nothing, and are dropped.
pub fn parse_names(text: &str) -> Option<FieldPath> {
    let text = text.replace("[*]", "").replace("[]", "");
    let rootless = text.strip_prefix("$.").or_else(|| text.strip_prefix('.'));
    let steps = parse(rootless.unwrap_or(&text));
    let names: FieldPath = steps.iter().map(|step| step.name().into()).collect();
    // Taken as a name, `a, b` or `*` would match nothing, and hide nothing.
    let is_name = |name: &String| !name.is_empty() && !name.contains([',', '*']);
    let dangles = text.ends_with('.') && !text.ends_with("\\.");
    ((1..=MAX_NAMES).contains(&names.len()) && !dangles && names.iter().all(is_name))
        .then_some(names)
}

/// The text that [`parse`] reads back as these steps.
pub fn print(steps: &[Step]) -> String {
    let steps: Vec<_> = steps.iter().map(Step::to_string).collect();
    steps.join(".")
}

/// The text that [`parse_names`] reads back as these names.
pub fn print_names(names: &[impl AsRef<str>]) -> String {
    let steps = names.iter().map(|name| Step::literal(name.as_ref()));
    print(&Vec::from_iter(steps))
}

/// The names on a path, which is how annotations would state it.
pub fn names(steps: &[Step]) -> impl DoubleEndedIterator<Item = &str> + Clone {
    steps.iter().filter_map(|step| match step {
        Step::Name(name) => Some(name.as_str()),
        Step::Index(_) | Step::All => None,
    })
}

/// The JSON Pointer (RFC 6901) of a path.
pub fn pointer(steps: &[Step]) -> String {
    let child = |parent: String, step: &Step| child_pointer(&parent, &step.name());
    steps.iter().fold(String::new(), child)
}

/// The JSON Pointer of the member `name` of the value at `parent`.
pub fn child_pointer(parent: &str, name: &str) -> String {
    format!("{parent}/{}", escape(name))
}

/// A name as one step of a JSON Pointer.
pub fn escape(name: &str) -> String {
    name.replace('~', "~0").replace('/', "~1")
}

/// The steps of a JSON Pointer, in which `+1`, `01` and `*` are names.
pub fn from_pointer(pointer: &str) -> Vec<Step> {
    let step = |token: &str| Step::literal(&unescape(token));
    pointer.split('/').skip(1).map(step).collect()
}

/// As [`Value::pointer`], without its two allocations for each step.
pub fn at_pointer<'v>(root: &'v Value, pointer: &str) -> Option<&'v Value> {
    let mut tokens = pointer.split('/');
    tokens.next().filter(|it| it.is_empty())?;
    tokens.try_fold(root, |value, token| match value {
        Value::Array(items) => match Step::literal(token) {
            Step::Index(index) => items.get(index),
            _ => None,
        },
        _ => value.get(&*unescape(token)),
    })
}

/// The name that one token of a JSON Pointer stands for.
pub fn unescape(token: &str) -> Cow<'_, str> {
    if token.contains('~') {
        token.replace("~1", "/").replace("~0", "~").into()
    } else {
        token.into()
    }
}

/// The steps that remain after the member `name`, if `steps` lead into it.
pub fn follow<'s>(mut steps: &'s [Step], mut name: &str) -> Option<&'s [Step]> {
    while let Some((step, rest)) = steps.split_first() {
        match name.strip_prefix(&*step.name())? {
            "" => return Some(rest),
            more => (name, steps) = (more.strip_prefix('.')?, rest),
        }
    }
    None
}

/// The value at a path. A list on the way stands for its first item.
pub fn get<'v>(value: &'v Value, path: &[String]) -> Option<&'v Value> {
    path.iter().try_fold(value, |value, name| match value {
        Value::Array(items) => items.first()?.get(name),
        _ => value.get(name),
    })
}

fn quoted(text: &str) -> Option<(Step, &str)> {
    let source = serde_json::Deserializer::from_str(text.starts_with('"').then_some(text)?);
    let mut strings = source.into_iter();
    let name = strings.next()?.ok()?;
    Some((Step::Name(name), text.get(strings.byte_offset()..)?))
}

fn bracketed(text: &str) -> Option<(Step, &str)> {
    let inside = text.strip_prefix('[')?;
    if let Some((name, after)) = quoted(inside) {
        return Some((name, after.strip_prefix(']')?));
    }
    let end = inside.find(|it: char| !it.is_ascii_digit() && it != '*')?;
    let (step, after) = (Step::bare(&inside[..end]), &inside[end..]);
    (!matches!(step, Step::Name(_))).then_some((step, after.strip_prefix(']')?))
}

fn plain(text: &str) -> (Step, &str) {
    let mut splits = text
        .match_indices(['.', '['])
        .filter_map(|(at, _)| text.split_at_checked(at));
    let is_end = |(name, after): &(&str, &str)| {
        (after.starts_with('.') && !name.ends_with('\\')) || bracketed(after).is_some()
    };
    let (name, after) = splits.find(is_end).unwrap_or((text, ""));
    (Step::bare(name), after)
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    #[test]
    fn every_spelling_gives_the_same_steps() {
        let name = |name: &str| Step::Name(name.to_owned());
        for text in [r#"a.0."b.c""#, r"a[0].b\.c", r#"a[0]["b.c"]"#] {
            assert_eq!(parse(text), [name("a"), Step::Index(0), name("b.c")]);
        }
        let odd = ["", "*", "7", "a.b", "a\\", "a[0]", "\"", "filter[name]"].map(name);
        assert_eq!(parse(&print(&odd)), odd);
    }

    #[test]
    fn names_drop_the_marks_for_lists_and_refuse_what_would_match_nothing() {
        for text in [r"$.a[*].b\.c", r#".a[]."b.c""#] {
            assert_eq!(parse_names(text).unwrap(), ["a", "b.c"], "{text}");
        }
        for text in ["", "a.", "a..b", "a, b", "a.*"] {
            assert_eq!(parse_names(text), None, "{text}");
        }
        assert_eq!(print_names(&["a", "7", "b.c"]), r#"a.7."b.c""#);
    }

    #[test]
    fn a_pointer_counts_only_with_plain_numbers() {
        let text = "/1/+1/01/*/a~1b~01";
        let names = ["+1", "01", "*", "a/b~1"].map(|name| Step::Name(name.to_owned()));
        assert_eq!(from_pointer(text), [&[Step::Index(1)], &names[..]].concat());
        assert_eq!(pointer(&from_pointer(text)), text);
    }

    #[test]
    fn a_name_with_a_dot_is_found() {
        assert_eq!(follow(&parse("a.b.c"), "a.b"), Some(&*parse("c")));
        assert_eq!(follow(&parse("a.bc"), "a.b"), None);
        let path = parse_names(r"jobs.job\.state").unwrap();
        let reply = json!({"jobs": [{"job.state": "done"}]});
        assert_eq!(get(&reply, &path), Some(&json!("done")));
    }

    #[test]
    fn a_pointer_leads_where_it_does_in_serde_json() {
        let root = serde_json::json!({"a/b": [0, {"~": 1}], "": 2, "01": 3});
        for pointer in [
            "",
            "/",
            "a",
            "/01",
            "/a~1b/1/~0",
            "/a~1b/01",
            "/a~1b/+1",
            "/a~1b/2",
        ] {
            assert_eq!(
                at_pointer(&root, pointer),
                root.pointer(pointer),
                "{pointer}"
            );
        }
    }
}
