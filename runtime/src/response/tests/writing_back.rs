use proptest::prelude::*;

use super::*;
use crate::contract::{IdSource, Merge, ResourceKey, Shows};
use crate::response::Subject;
use crate::vocabulary::field_path;

fn key(id: IdSource) -> ResourceKey {
    ResourceKey {
        route: "/apps/{}".to_owned(),
        ids: vec![id],
    }
}

fn subject(is_list: bool, id: IdSource, value: Value) -> Subject {
    Subject::of(
        &Shows {
            keys: vec![key(id)],
            is_list,
            narrowed_by: Vec::new(),
        },
        "local",
        &[("id".to_owned(), value)].into_iter().collect(),
    )
}

fn one(id: usize) -> Subject {
    subject(
        false,
        IdSource::Argument("id".to_owned()),
        id.to_string().into(),
    )
}

impl Tool {
    fn show(&self, subject: &Subject, body: &Value) -> Value {
        let (reply, caller) = (ok(body), Caller::local());
        let outcome = self
            .shaper
            .present(&reply, &self.definition, &caller, Some(subject));
        envelope(outcome.now_or_never().unwrap().unwrap())
    }

    fn list(&self, body: &Value) -> Value {
        self.show(
            &subject(true, IdSource::Reply("app_id".to_owned()), Value::Null),
            body,
        )
    }

    fn losses(&self, id: usize, merge: Merge, body: &Value) -> Vec<String> {
        let seen = self.shaper.seen(&one(id)).now_or_never().unwrap().unwrap();
        let losses = seen.map(|seen| seen.losses(body, merge, None, &[steps("id")]));
        losses
            .iter()
            .flatten()
            .map(|it| field_path::print(it))
            .collect()
    }
}

const NONE: [&str; 0] = [];

fn app(id: usize) -> Value {
    json!({
        "id": id,
        "config": (0..900).map(|n| format!("line {n} of many\n")).collect::<String>(),
        "db": {"host": "h", "password": "hunter2"},
        "env": many(90, |n| json!({"name": format!("N{n}"), "value": prose(20)})),
    })
}

#[test]
fn a_hidden_name_cell_or_part_of_a_file_is_not_written_over() {
    let tool = Tool::plain();
    let read = json!({
        "content": "REJfUEFTU1dPUkQ9aHVudGVyMjI=",
        "owners": {"ghp_Zq9x7Lm2Np4Rs6Tu8Vw0Xy1B": {}, CREDENTIAL: 1, "ada": 2},
        "rows": [["id", "password"], [1, "hunter2"]],
    });
    tool.show(&one(7), &read);
    let body = json!({"content": "QT0x", "owners": {"ada": 2}, "rows": [["id", "password"], [1]]});
    let names = ["owners.\"[REDACTED]\"", "owners.\"[REDACTED] (2)\""];
    assert_eq!(
        tool.losses(7, Merge::Replace, &body),
        ["content", names[0], names[1], "rows.1.1"]
    );
}

#[test]
fn the_rows_of_a_query_count_as_seen_in_part() {
    let (tool, caller) = (Tool::plain(), Caller::local());
    let rows = json!([{"id": 7, "db": {"host": "h", "password": "[REDACTED]"}}]);
    let items = subject(true, IdSource::Reply("app_id".to_owned()), Value::Null);
    let items = (items.into_items().unwrap(), false);
    let fitted = (tool.shaper).fit_rows(Success::new(rows), &tool.definition, &caller, items);
    fitted.now_or_never().unwrap();
    let body = json!({"db": {"host": "new"}});
    assert_eq!(tool.losses(7, Merge::Members, &body), ["db.password"]);
}

#[test]
fn a_post_to_a_list_that_was_cut_only_adds_unless_it_brings_a_list() {
    let tool = Tool::plain();
    let message = json!({"text": "hello"});
    let posted = one(7).written_with(Some(message.clone()));
    let shown = tool.show(&posted, &many(500, |n| json!({"n": n, "text": prose(20)})));
    assert_eq!(tool.losses(7, Merge::Members, &message), NONE);
    assert_eq!(tool.losses(7, Merge::Replace, &message), [""]);
    let sent_back = json!({"queue": {"messages": shown["data"]}});
    assert_eq!(tool.losses(7, Merge::Members, &sent_back), [""]);
}

#[test]
fn a_read_of_chosen_fields_cannot_be_put_back_until_all_are_read() {
    let (tool, part) = (Tool::plain(), json!({"name": "a"}));
    let shows = Shows {
        keys: vec![key(IdSource::Argument("id".to_owned()))],
        is_list: false,
        narrowed_by: vec!["fields".to_owned()],
    };
    let arguments = json!({"id": 7, "fields": "name"});
    let narrowed = Subject::of(&shows, "local", arguments.as_object().unwrap());
    let cut = json!({"env": tool.show(&one(7), &app(7))["data"]["env"]});
    tool.show(&narrowed, &part);
    assert_eq!(tool.losses(7, Merge::Members, &cut), ["env"]);
    tool.show(&one(7), &part);
    tool.show(&narrowed, &part);
    assert_eq!(tool.losses(7, Merge::Replace, &part).len(), 1);
    assert_eq!(tool.losses(7, Merge::Members, &part), NONE);
    let all = json!({"id": 7, "fields": "*"});
    tool.show(
        &Subject::of(&shows, "local", all.as_object().unwrap()),
        &part,
    );
    assert_eq!(tool.losses(7, Merge::Replace, &part), NONE);
}

#[test]
fn what_was_cut_or_hidden_cannot_be_sent_back_without_the_rest() {
    let tool = Tool::plain();
    let mut shown = tool.show(&one(7), &app(7))["data"].take();
    shown["db"] = json!({"host": "new"});
    assert_eq!(
        tool.losses(7, Merge::Replace, &shown),
        ["config", "db.password", "env"]
    );
    assert_eq!(tool.losses(7, Merge::MergePatch, &shown), ["config", "env"]);
    assert_eq!(tool.losses(7, Merge::Strategic, &shown), ["config"]);
    assert_eq!(tool.losses(8, Merge::Replace, &shown), NONE);
    assert_eq!(tool.losses(7, Merge::Members, &json!({"size": 1})), NONE);
    assert_eq!(
        tool.losses(7, Merge::Replace, &json!({"size": 1})),
        ["config", "db", "env"]
    );
    let patch = json!([
        {"op": "replace", "path": "/env", "value": shown["env"]},
        {"op": "add", "path": "/env/0", "value": {}},
    ]);
    assert_eq!(tool.losses(7, Merge::JsonPatch, &patch), ["env"]);
}

#[test]
fn a_write_that_has_the_unseen_part_passes() {
    let (tool, mut whole) = (Tool::plain(), app(7));
    tool.show(&one(7), &whole);
    whole["config"] = whole["config"]
        .as_str()
        .unwrap()
        .replacen("line", "row", 1)
        .into();
    whole["env"].as_array_mut().unwrap().push(json!({}));
    assert_eq!(tool.losses(7, Merge::Replace, &whole), NONE);
}

#[test]
fn reading_the_rest_makes_it_seen() {
    let (tool, rewritten) = (Tool::plain(), json!({"config": "short", "env": []}));
    let result = tool.show(&one(7), &app(7));
    tool.read(&result, "config", 14_000);
    for (path, still) in [("config", &["config", "env"][..]), ("env", &["env"])] {
        assert_eq!(tool.losses(7, Merge::Members, &rewritten), still);
        let mut next = Some(0);
        while let Some(offset) = next {
            next = tool.read(&result, path, offset as usize)["next_offset"].as_u64();
        }
    }
    assert_eq!(tool.losses(7, Merge::Members, &rewritten), NONE);
}

#[test]
fn the_items_of_a_list_are_resources_too() {
    let (tool, small) = (Tool::plain(), json!({"id": 3, "config": "all of it"}));
    let result = tool.list(&json!({"apps": many(30, app)}));
    let brief = json!({"config": result["data"]["apps"][3]["config"]});
    assert_eq!(tool.losses(3, Merge::Members, &brief), ["config"]);
    assert_eq!(tool.losses(25, Merge::Members, &brief), NONE);
    tool.read(&result, "apps.25", 0);
    assert_eq!(tool.losses(25, Merge::Members, &brief), ["config"]);
    tool.show(&one(3), &small);
    assert_eq!(tool.losses(3, Merge::Replace, &brief), NONE);
}

#[test]
fn a_list_that_lacks_a_member_does_not_make_it_seen() {
    let tool = Tool::plain();
    tool.show(&one(7), &app(7));
    tool.list(&json!([{"id": 7}]));
    assert_eq!(
        tool.losses(7, Merge::Members, &json!({"config": "line 0"})),
        ["config"]
    );
}

#[test]
fn a_summary_withholds_members_also_inside_an_envelope() {
    let tool = Tool::new(summary(&["data.db.host"]));
    tool.show(&one(7), &json!({"data": app(7)}));
    let body = json!({"db": {"host": "h"}, "config": "new"});
    assert_eq!(
        tool.losses(7, Merge::Replace, &body),
        ["db.password", "env"]
    );
}

#[test]
fn a_neighbour_does_not_stand_in_for_an_item_with_a_secret() {
    let tool = Tool::plain();
    let variable = |name| json!({"name": name, "value": "v"});
    tool.show(
        &one(7),
        &json!({"env": [variable("DB_PASSWORD"), variable("A")]}),
    );
    let moved = json!({"env": [variable("A"), variable("B")]});
    assert_eq!(tool.losses(7, Merge::Members, &moved), ["env.0"]);
    let renewed = json!({"env": [variable("DB_PASSWORD")]});
    assert_eq!(tool.losses(7, Merge::Members, &renewed), NONE);
}

#[test]
fn a_caller_knows_what_it_has_just_written() {
    let tool = Tool::plain();
    tool.show(&one(7).written_with(Some(app(7))), &app(7));
    assert_eq!(
        tool.losses(7, Merge::Members, &json!({"config": "", "env": []})),
        NONE
    );
}

/// What a model does with a marker that validation refuses.
fn without_markers(value: &Value) -> Value {
    let is_kept = |it: &Value| *it != "[REDACTED]";
    match value {
        Value::Array(items) => items
            .iter()
            .filter(|it| is_kept(it))
            .map(without_markers)
            .collect(),
        Value::Object(members) => (members.iter().filter(|(_, it)| is_kept(it)))
            .map(|(name, it)| (name, without_markers(it)))
            .collect(),
        Value::String(text) => text.replace("[REDACTED]", "").into(),
        _ => value.clone(),
    }
}

fn has_all_of(written: &Value, stored: &Value) -> bool {
    match stored {
        Value::Array(items) => {
            (items.iter().enumerate()).all(|(at, it)| has_all_of(&written[at], it))
        }
        Value::Object(members) => members
            .iter()
            .all(|(name, it)| has_all_of(&written[name], it)),
        _ => written == stored || stored.is_null() || stored == "",
    }
}

proptest! {
    #![proptest_config(properties::config())]

    #[test]
    fn sending_back_what_was_shown_never_stores_less(
        body in properties::document(),
        budget in 2500..10_000_usize,
        max_items in prop::option::of(1..9_usize),
    ) {
        let (body, omit) = (json!({"a": body}), vec![steps("url")]);
        let tool = Tool::new(Shape { max_bytes: Some(budget), max_items, omit, ..Shape::default() });
        let written = without_markers(&tool.show(&one(7), &body)["data"]);
        let is_refused = !tool.losses(7, Merge::Replace, &written).is_empty();
        prop_assert!(is_refused || has_all_of(&written, &body), "{written}");
        prop_assert!(!is_refused || written != body);
    }
}
