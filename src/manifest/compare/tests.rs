use serde_json::{Value, json};

use super::*;
use crate::manifest::Detail;
use crate::manifest::FORMAT;
use crate::plan::SkipReason;

/// A record of one write tool `t`, with `members` in place of the defaults.
pub(super) fn record(members: &Value, schemas: &Value) -> Manifest {
    let mut tool =
        json!({"route": "POST /a", "access": "write", "group": "g", "encoding": "", "wording": ""});
    tool.as_object_mut()
        .unwrap()
        .extend(members.as_object().unwrap().clone());
    serde_json::from_value(json!({"format": FORMAT, "tools": {"t": tool}, "schemas": schemas}))
        .unwrap()
}

pub(super) fn findings(old: &Manifest, new: &Manifest) -> String {
    let findings = Changes::between(Some(old), new).findings.into_iter();
    let lines = findings.map(|(_, finding)| format!("{:?}: {}", finding.effect, finding.text));
    lines.collect::<Vec<_>>().join("; ")
}

/// Each case is `old => new => findings`, and `wrap` makes a record of its JSON.
fn check(cases: &str, wrap: impl Fn(Value) -> Manifest) {
    for case in cases.trim().lines() {
        let parts: Vec<&str> = case.split("=>").map(str::trim).collect();
        let [old, new] = [parts[0], parts[1]].map(|text| wrap(yaml_serde::from_str(text).unwrap()));
        assert_eq!(findings(&old, &new), parts[2], "{case}");
        assert_eq!(findings(&new, &new), "", "{case}");
    }
}

#[test]
fn an_argument_is_compared_at_any_depth() {
    let cases = "
        {enum: [x, y]} => {enum: [x, z]} \
            => Breaks: `a` no longer accepts `y`; Neutral: `a` also accepts `z`
        {type: string} => {type: string, enum: [x]} => Breaks: `a` now accepts only `x`
        {type: integer} => {type: number} => Neutral: `a` also takes number
        {type: number} => {type: integer} => Breaks: `a` now takes integer, no longer number
        {type: [string, 'null']} => {type: string} \
            => Breaks: `a` now takes string, no longer string or null
        {maxLength: 9} => {maxLength: 5} => Breaks: `a` now has maxLength 5 (was 9)
        {minimum: 2} => {minimum: 1} => Neutral: `a` now has minimum 1 (was 2)
        {format: int64} => {format: int32} => Breaks: `a` now has format int32
        {format: int32} => {format: int64} => Neutral: `a` now has format int64
        {maxLength: 20, allOf: [{maxLength: 50}]} => {maxLength: 20, allOf: [{maxLength: 5}]} \
            => Breaks: `a` now has maxLength 5 (was 20)
        {properties: {b: {}}} => {properties: {b: {}, c: {}}, dependentRequired: {b: [d], c: [b]}} \
            => Breaks: `a.d` is now required beside `b`; Neutral: `a.c` is new
        {prefixItems: [{}], items: {const: x}} \
            => {prefixItems: [{}], items: {const: x}, allOf: [{items: {const: x}}]} \
            => Breaks: `a[]` now accepts only `x`
        {} => {pattern: x} => Breaks: `a` has a new pattern rule
        {maxItems: 1} => {} => Neutral: `a` no longer has a maxItems
        {} => {additionalProperties: false} => Breaks: `a` no longer accepts other members
        {items: {properties: {b: {}}}} => {items: {properties: {b: {}}, required: [b]}} \
            => Breaks: `a[].b` is now required
        {properties: {b: {}}} => {properties: {c: {}}, required: [c]} \
            => Breaks: `a.b` is gone; Breaks: `a.c` is new and required
        {properties: {b: {}, c: {}, d: {}}} \
            => {anyOf: [{properties: {b: {}}}, {properties: {c: {}}}]} \
            => Breaks: `a.d` is gone; Breaks: `a` must now fit one of 2 narrower forms
        {anyOf: [{required: [b]}, {required: [c]}]} \
            => {anyOf: [{required: [b]}, {required: [c, d]}]} \
            => Breaks: `a.d` is now required
        {anyOf: [{properties: {b: {}}}, {properties: {c: {}}}]} \
            => {anyOf: [{properties: {b: {}}}, {properties: {c: {required: [d, e]}}}]} \
            => Breaks: `a.c.d` is now required; Breaks: `a.c.e` is now required
        {anyOf: [{const: x}, {enum: [y, z]}]} => {anyOf: [{enum: [y]}, {const: x}]} \
            => Breaks: `a` no longer accepts `z`
    ";
    check(cases, |schema| {
        record(&json!({"arguments": {"a": schema}}), &json!({}))
    });
}

#[test]
fn another_spelling_of_a_schema_is_no_change() {
    let cases = "
        {type: [string, 'null']} => {anyOf: [{type: 'null'}, {type: string}]} =>
        {type: string, maxLength: 3} => {allOf: [{type: string}, {maxLength: 3}]} =>
        {enum: [x]} => {$ref: '#/$defs/X'} =>
        {enum: [x, y]} => {oneOf: [{const: y}, {enum: [x]}]} =>
        {type: number} => {type: number, format: double} =>
        {const: x} => {enum: [x], minLength: 0} =>
    ";
    let shared = json!({"X": {"enum": ["x"]}});
    check(cases, |schema| {
        record(&json!({"arguments": {"a": schema}}), &shared)
    });
}

#[test]
fn a_change_inside_a_recursive_schema_is_found_once() {
    check(
        "[x, y] => [x] => Breaks: `a.kind` no longer accepts `y`",
        |kinds| {
            let node = json!({"$ref": "#/$defs/Node"});
            let properties = json!({"kind": {"enum": kinds}});
            let shared = json!({"Node": {"allOf": [node], "properties": properties}});
            record(&json!({"arguments": {"a": node}}), &shared)
        },
    );
}

#[test]
fn unions_that_branch_without_end_are_given_up() {
    let nested = |leaf: &str| {
        let level = |number: usize| json!({"$ref": format!("#/$defs/{number}")});
        let mut shared = json!({"0": {"type": leaf}});
        for number in 0..40 {
            let list = json!({"type": "array", "items": level(number)});
            shared[(number + 1).to_string()] = json!({"oneOf": [level(number), list]});
        }
        record(&json!({"arguments": {"a": level(40)}}), &shared)
    };
    let found = findings(&nested("string"), &nested("integer"));
    assert!(
        found.contains("Breaks: has changed arguments that nest too far"),
        "{found}"
    );
}

#[test]
fn a_weaker_guard_widens_access() {
    let cases = "
        {access: danger} => {} => Widens: lost its danger flag, and asks for no confirmation
        {access: read} => {} => Widens: is now a write
        {} => {access: danger} => Breaks: is now a danger tool, and asks for confirmation
        {policy: {human_only: true}} => {} => Widens: no longer insists that a person confirms
        {policy: {scopes: [admin]}} => {} => Widens: no longer needs the scope `admin`
        {policy: {rate_limit: {amount: 5, period_ms: 9}}} \
            => {policy: {rate_limit: {amount: 5, period_ms: 1}}} \
            => Widens: has a looser rate limit
        {bound: {user: {env: U}}} => {arguments: {user: {}}} \
            => Widens: no longer binds `user`; Neutral: `user` is new
        {redact: [phone]} => {reveal: [token]} \
            => Widens: no longer redacts `phone`; Widens: now reveals `token`
        {summary: {id: any}} => {} => Widens: lost its summary, and returns every field
        {reserved: [user]} => {} => Widens: no longer refuses members named `user`
        {} => {route: POST /b} => Widens: now calls POST /b
        {route: 'PUT /{a}'} => {route: 'PUT /{b}'} =>
    ";
    check(cases, |members| record(&members, &json!({})));
}

#[test]
fn a_lost_field_breaks_callers() {
    let cases = "
        {summary: {id: any, name: any}} => {summary: {id: any}} => Breaks: no longer returns `name`
        {summary: {id: integer}} => {summary: {id: string}} \
            => Breaks: returns `id`: string, no longer integer
        {reply: [id, name]} => {reply: [id, age]} \
            => Breaks: no longer returns `name`; Neutral: now also returns `age`
        {arguments: {a: {}}} => {} => Breaks: `a` is gone
    ";
    check(cases, |members| record(&members, &json!({})));
}

#[test]
fn the_server_as_a_whole_is_compared() {
    let cases = "
        {base_url: 'https://a'} => {base_url: 'https://b'} \
            => Widens: now sends requests and credentials to `https://b`
        {} => {limits: {calls: {amount: 600, period_ms: 60000}}} \
            => Widens: no longer has a limit on writes
        {} => {variables: [{name: KEY, purpose: '', secret: true, required: true}]} \
            => Breaks: now needs `KEY`
    ";
    check(cases, |server| {
        serde_json::from_value(json!({"server": server})).unwrap()
    });
}

#[test]
fn what_is_redacted_for_many_tools_is_compared() {
    let cases = "
        {marked: [[a, b], [c]]} => {marked: [[c]]} => Widens: no longer redacts `a.b`
        {marked: [[a, b], [c]]} => {redact: [c]} \
            => Widens: no longer redacts `a.b`; Neutral: changed its `redacts_all_marked`
        {redact: [c]} => {marked: [[c]]} => Neutral: changed its `redacts_all_marked`
    ";
    check(cases, |given| {
        let shares = json!({"settings": {"redacts_all_marked": true}});
        let tool = given.get("marked").map_or(&given, |_| &shares);
        let mut record = record(tool, &json!({}));
        record.server.redaction = serde_json::from_value(given).unwrap();
        record
    });
}

#[test]
fn any_other_setting_is_named() {
    let cases = "
        {} => {policy: {timeout_ms: 5}} => Neutral: changed its `timeout`
        {} => {settings: {max_bytes: 9}} => Neutral: changed its `max_bytes`
        {omit: [a]} => {omit: [b]} => Breaks: now omits `b`; Neutral: no longer omits `a`
        {} => {policy: {batch: true}} => Widens: may now be run by `call_each`
        {} => {policy: {batch: false}} => Breaks: may no longer be run by `call_each`
        {} => {segments: [a]} => Widens: now takes whole paths in `a`
        {conditions: {additionalProperties: {}}} => {} => Breaks: no longer accepts other members
        {} => {policy: {repetition: {keyed: {header: K}}}} => Neutral: changed its idempotency
        {arguments: {a: {}, b: {}}} \
            => {arguments: {a: {}, b: {}}, conditions: {dependentRequired: {a: [b]}}} \
            => Breaks: `b` is now required beside `a`
    ";
    check(cases, |members| record(&members, &json!({})));
}

#[test]
fn a_record_of_format_1_shows_only_what_new_defaults_change() {
    let write = |more: &str| {
        let key = "key: {header: Idempotency-Key}, honoured: false, recorded: true";
        crate::testing::yaml(&format!(
            "policy: {{repetition: {{effectful: {{{key}, {more}}}}}}}"
        ))
    };
    let mut text = json!(record(&write(""), &json!({})));
    text["format"] = json!(1);
    let old = Manifest::from_text(&text.to_string()).unwrap();
    let unrecorded = json!({
        "policy": {"repetition": write("")["policy"]["repetition"], "adds_only": true},
        "conditions": {"dependentRequired": {"a": ["b"]}},
        "settings": {"media_type": "text/plain"},
        "reserved": ["user"],
    });
    for (members, expected) in [
        (unrecorded, ""),
        (
            write("uncertain: true"),
            "Breaks: may only read, so an identical call is now a POSSIBLE_DUPLICATE",
        ),
        (
            json!({"access": "read", "policy": {"repetition": "presumed"}}),
            "Widens: now counts as a read, and skips the guards on writes",
        ),
    ] {
        let mut new = record(&members, &json!({}));
        new.format = crate::manifest::FORMAT;
        assert_eq!(findings(&old, &new), expected);
    }
}

#[test]
fn a_tool_under_another_name_was_renamed() {
    let old = record(&json!({}), &json!({}));
    let mut new = old.clone();
    let tool = new.tools.remove("t").unwrap();
    new.tools.insert("u".to_owned(), tool);
    assert_eq!(findings(&old, &new), "Breaks: renamed from `t`");
}

#[test]
fn many_changes_make_a_short_digest() {
    let old = Manifest::default();
    let mut new = record(&json!({}), &json!({}));
    let tool = new.tools.remove("t").unwrap();
    for number in 10..60 {
        new.tools.insert(format!("t{number}"), tool.clone());
        new.left_out.insert(
            format!("GET /{number}"),
            SkipReason::Broken(format!("reason {number}")),
        );
    }
    let changes = Changes::between(Some(&old), &new);
    let [breaks, widens, left_out] = &changes.sections(Detail::Digest)[..] else {
        panic!("{changes:?}");
    };
    assert!(breaks.lines[0].contains("now offers its tools by search"));
    assert_eq!(
        widens.lines,
        ["new write tool: t10, t11, t12, t13, t14, t15, and 44 more"]
    );
    assert_eq!(left_out.lines.last().unwrap(), "and 42 more");
    assert_eq!(changes.sections(Detail::Everything)[2].lines.len(), 50);
    assert_eq!(Changes::between(Some(&new), &new), Changes::default());
}
