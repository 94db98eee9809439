//! OpenAPI Overlays 1.0 and 1.1, which mend a spec before anything else reads it.

use std::collections::{BTreeMap, HashSet};

use serde_json::Value;
use serde_json_path::{JsonPath, NormalizedPath};

use super::{File, Usage, yaml};
use crate::diagnostic::{Diagnostic, Location};
use crate::vocabulary::field_path;
use crate::vocabulary::template::unquoted;

const ACTION_KEYS: [&str; 5] = ["target", "description", "update", "remove", "copy"];

/// The parser recurses, and backtracks at each level.
const MAX_NESTING: usize = 8;

pub(super) fn apply(overlay: &File, root: &mut Value, usage: &mut Usage) -> Result<(), Diagnostic> {
    let version = unquoted(&overlay.value["overlay"]);
    if !matches!(version.get(..3), Some("1.0" | "1.1")) {
        let mistake = overlay
            .location("/overlay")
            .mistake("this is not an Overlay 1.0 or 1.1");
        return Err(mistake.help("Open the file with `overlay: 1.1.0`."));
    }
    let Some(actions) = overlay.value["actions"].as_array() else {
        let mistake = overlay
            .location("/actions")
            .mistake("this overlay has no list of `actions`");
        return Err(mistake.help("Give each action a `target`, and `update`, `remove` or `copy`."));
    };
    actions.iter().enumerate().try_for_each(|(index, value)| {
        let action = Action {
            overlay,
            index,
            value,
        };
        action.apply(root, usage)
    })
}

struct Action<'a> {
    overlay: &'a File,
    index: usize,
    value: &'a Value,
}

impl Action<'_> {
    fn apply(&self, root: &mut Value, usage: &mut Usage) -> Result<(), Diagnostic> {
        self.check_keys()?;
        let targets = self.select("target", root)?;
        let update = match (&self.value["remove"], self.value.get("update")) {
            (Value::Bool(true), _) if targets.contains(&String::new()) => {
                return Err(self.mistake("target", "the whole spec cannot be removed"));
            }
            (Value::Bool(true), _) => {
                remove(root, &targets);
                return Ok(());
            }
            (Value::Bool(false) | Value::Null, Some(update)) if !update.is_null() => update.clone(),
            (Value::Bool(false) | Value::Null, _) => self.copied(root)?,
            _ => return Err(self.mistake("remove", "`remove` must be true or false")),
        };
        for pointer in targets {
            let charged = yaml::charge(&update, pointer.matches('/').count(), usage);
            let cause = "this action takes the spec past the limit on copied or nested values";
            charged.map_err(|_| self.mistake("target", cause))?;
            match (root.pointer_mut(&pointer), &update) {
                (Some(Value::Array(items)), item) if !item.is_array() => items.push(item.clone()),
                (Some(Value::Object(_)), other) if !other.is_object() => {
                    let cause = "its target is a mapping, which only a mapping can update";
                    return Err(self.mistake("update", cause));
                }
                (Some(target), _) => merge(target, &update),
                (None, _) => {}
            }
        }
        Ok(())
    }

    fn check_keys(&self) -> Result<(), Diagnostic> {
        let mut keys = self.value.as_object().into_iter().flat_map(|it| it.keys());
        match keys.find(|key| !ACTION_KEYS.contains(&key.as_str()) && !key.starts_with("x-")) {
            Some(key) => {
                let mistake = self.mistake(key, format!("an action has no key `{key}`"));
                Err(mistake.suggest(key, ACTION_KEYS))
            }
            None => Ok(()),
        }
    }

    fn copied(&self, root: &Value) -> Result<Value, Diagnostic> {
        if self.value["copy"].is_null() {
            return Err(self.mistake("update", "this action has no `update`, `remove` or `copy`"));
        }
        match self.select("copy", root)?.as_slice() {
            [only] => Ok(root.pointer(only).cloned().unwrap_or_default()),
            _ => Err(self.mistake("copy", "`copy` matches several values, and must match one")),
        }
    }

    /// The JSON pointers of what the query under `key` matches, each once.
    fn select(&self, key: &str, root: &Value) -> Result<Vec<String>, Diagnostic> {
        let query = self.value[key].as_str().map(str::trim);
        let query =
            query.ok_or_else(|| self.mistake(key, format!("`{key}` must be a JSONPath")))?;
        if nesting(query) > MAX_NESTING {
            let cause =
                format!("this JSONPath nests deeper than the limit of {MAX_NESTING} levels");
            return Err(self.mistake(key, cause));
        }
        let path = JsonPath::parse(query).map_err(|error| {
            self.mistake(key, format!("this is not a JSONPath by RFC 9535: {error}"))
                .help("Quote a name that holds `/`, `-` or `$`, as in `$.paths['/orders'].get`.")
        })?;
        let found = path.query_located(root);
        let mut pointers: Vec<_> = found
            .locations()
            .map(NormalizedPath::to_json_pointer)
            .collect();
        pointers.sort_unstable();
        pointers.dedup();
        if pointers.is_empty() {
            let mistake = self.mistake(key, format!("`{query}` matches nothing in the spec"));
            return Err(mistake.help("A query sees the spec's main file, and follows no `$ref`."));
        }
        Ok(pointers)
    }

    fn location(&self, key: &str) -> Location {
        let pointer = format!("/actions/{}/{}", self.index, field_path::escape(key));
        self.overlay.location(&pointer)
    }

    fn mistake(&self, key: &str, cause: impl Into<String>) -> Diagnostic {
        self.location(key).mistake(cause)
    }
}

fn nesting(query: &str) -> usize {
    let depths = query.chars().scan(0_usize, |depth, mark| {
        *depth += usize::from(matches!(mark, '(' | '['));
        *depth = depth.saturating_sub(usize::from(matches!(mark, ')' | ']')));
        Some(*depth)
    });
    depths.max().unwrap_or_default()
}

fn merge(target: &mut Value, update: &Value) {
    match (target, update) {
        (Value::Object(members), Value::Object(updates)) => {
            for (key, update) in updates {
                merge(members.entry(key).or_insert(Value::Null), update);
            }
        }
        (Value::Array(items), Value::Array(more)) => items.extend_from_slice(more),
        (target, _) => target.clone_from(update),
    }
}

fn remove(root: &mut Value, pointers: &[String]) {
    let mut by_parent = BTreeMap::<_, HashSet<_>>::new();
    for (parent, step) in pointers.iter().filter_map(|it| it.rsplit_once('/')) {
        by_parent.entry(parent).or_default().insert(step);
    }
    // Inner values go first, while the indices that lead to them still hold.
    for (parent, steps) in by_parent.into_iter().rev() {
        match root.pointer_mut(parent) {
            Some(Value::Object(members)) => {
                members.retain(|key, _| !steps.contains(field_path::escape(key).as_str()));
            }
            Some(Value::Array(items)) => {
                let mut kept =
                    (0..).map(|index: usize| !steps.contains(index.to_string().as_str()));
                items.retain(|_| kept.next() == Some(true));
            }
            _ => {}
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::testing::yaml;

    fn mended(actions: &str) -> Result<Value, String> {
        let mut root = yaml("{a/b: {t: 1, l: [1]}, l: [{n: 0}, {n: 1, l: [5, 6]}, {n: 2}]}");
        let overlay = File::parse("o.yaml", format!("overlay: 1.1.0\nactions:\n- {actions}"));
        let applied = apply(&overlay.unwrap(), &mut root, &mut Usage::default());
        applied.map(|()| root).map_err(|it| it.to_string())
    }

    #[test]
    #[rustfmt::skip]
    fn actions_update_copy_and_remove_in_order() {
        for (actions, key, expected) in [
            (r#"{target: "$['a/b']", update: {t: [2], l: [2], u: 3}}"#, "a/b", "{t: [2], l: [1, 2], u: 3}"),
            (r#"{target: "$['a/b'].l", update: 2}"#, "a/b", "{t: 1, l: [1, 2]}"),
            (r#"{target: "$['a/b'].t", update: x}"#, "a/b", "{t: x, l: [1]}"),
            (r#"{target: "$['a/b']", copy: "$.l[0]"}"#, "a/b", "{t: 1, l: [1], n: 0}"),
            (r#"{target: "$.l[?@.n != 1]", remove: true}"#, "l", "[{n: 1, l: [5, 6]}]"),
            (r#"{target: "$..l[0, 0]", remove: true}"#, "l", "[{n: 1, l: [6]}, {n: 2}]"),
            ("{target: $, update: {z: {}}}\n- {target: $.z, update: {y: 1}}", "z", "{y: 1}"),
        ] {
            assert_eq!(mended(actions).unwrap()[key], yaml(&format!("v: {expected}"))["v"], "{actions}");
        }
    }

    #[test]
    fn a_mistake_has_its_line() {
        let doubling = "{target: $.l, copy: $.l}\n- ".repeat(40) + "{}";
        let nested = format!("{{target: '$[?{}]', remove: true}}", "(".repeat(9999));
        for (actions, cause) in [
            (
                "{target: $.gone, remove: true}",
                "o.yaml:3:4: `$.gone` matches nothing",
            ),
            ("{target: $.a/b, remove: true}", "not a JSONPath"),
            ("{target: $.l, updates: 1}", "Did you mean `update`?"),
            ("{target: $.l}", "no `update`"),
            ("{target: $, remove: true}", "whole spec"),
            ("{target: $, update: 1}", "only a mapping"),
            ("{target: $, copy: '$.l[*]'}", "several"),
            ("7", "`target` must be"),
            (&doubling, "past the limit"),
            (&nested, "nests deeper"),
        ] {
            let found = mended(actions).unwrap_err();
            assert!(found.contains(cause), "{found}");
        }
    }
}
