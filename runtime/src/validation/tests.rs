use proptest::prelude::*;
use proptest::test_runner::RngSeed;
use serde_json::json;

use super::*;
use crate::caller::Caller;
use crate::config::Environment;
use crate::contract::{Bound, Source};
use crate::outcome::ErrorCode;

fn shared(name: &str) -> Option<Value> {
    let tagged = |tag: &str| {
        json!({"type": "object", "required": ["kind"], "properties": {
            "kind": {"const": tag},
            "size": {"type": "integer"},
            "children": {"type": "array", "items": {"$ref": "#/$defs/Block"}},
        }})
    };
    Some(match name {
        "Count" => json!({"type": "integer", "minimum": 1}),
        "Block" => json!({"oneOf": [tagged("list"), tagged("quote"), tagged("table")]}),
        "Pet" => json!({"anyOf": [{"$ref": "#/$defs/Dog"}]}),
        "Dog" => json!({"allOf": [{"$ref": "#/$defs/Pet"}], "required": ["breed"]}),
        _ => panic!("`{name}` is not reached by any test"),
    })
}

fn object(value: Value) -> Map<String, Value> {
    serde_json::from_value(value).unwrap()
}

fn validator(root: Value) -> Validator {
    Validator::of(object(root), &shared).unwrap()
}

/// Checks JSON text as the argument `a`. Returns it as it would be sent, or the violations.
fn check(schema: &Value, given: &str) -> Result<String, String> {
    let arguments = Map::from_iter([("a".to_owned(), serde_json::from_str(given).unwrap())]);
    match validator(json!({"properties": {"a": schema}})).check(arguments) {
        Ok(arguments) => Ok(arguments.get("a").map_or("absent".into(), Value::to_string)),
        Err(failure) => Err(violations(&failure)),
    }
}

fn violations(failure: &Failure) -> String {
    assert_eq!(failure.code, ErrorCode::InvalidArguments);
    let (violations, _) = failure.message.split_once(" Nothing was sent").unwrap();
    violations.to_owned()
}

#[test]
fn only_the_null_of_a_declared_property_is_dropped_whatever_its_name() {
    let text = json!({"type": "string"});
    for name in ["a", "0", "properties", "items", "a/b"] {
        let given = json!({name: {name: null}}).to_string();
        let within = |inner| json!({"properties": {name: inner}});
        for map in [
            json!({"additionalProperties": text}),
            json!({"patternProperties": {"": text}}),
            json!({"unevaluatedProperties": {"$ref": "#/$defs/Count"}}),
        ] {
            assert!(check(&within(map), &given).is_err(), "{name}");
        }
        let record = json!({"additionalProperties": {"allOf": [within(text.clone())]}});
        assert_eq!(check(&record, &given), Ok(json!({name: {}}).to_string()));
    }
}

#[test]
fn a_null_in_a_merge_patch_is_sent_or_refused_but_never_dropped() {
    let text = json!({"type": "string"});
    let labels = json!({"additionalProperties": text, "properties": {"team": {"const": "a"}}});
    let properties =
        json!({"dry_run": text, "title": text, "labels": labels, "tags": {"items": text}});
    let parameters = vec!["/dry_run".to_owned()];
    let validator = Validator {
        merge_patch: Some(MergePatch { parameters }),
        ..validator(json!({"properties": properties}))
    };
    let given = json!({"dry_run": null, "labels": {"a/b": null, "c": 1}});
    assert_eq!(
        validator.check(object(given)).unwrap(),
        object(json!({"labels": {"a/b": null, "c": "1"}}))
    );
    for (given, complaint) in [
        (json!({"title": null}), "`title` is null"),
        (json!({"labels": {"team": null}}), "`labels.team` is null"),
        (
            json!({"labels": {"a": null, "b": []}}),
            "`labels.b` must be",
        ),
        (json!({"tags": [null]}), "`tags[0]` must be"),
    ] {
        let found = violations(&validator.check(object(given)).unwrap_err());
        assert!(found.starts_with(complaint), "{found}");
    }
}

#[test]
#[rustfmt::skip]
fn converts_only_what_does_not_fit_and_loses_nothing() {
    let range = json!({"type": "object", "properties": {"gte": {"$ref": "#/$defs/Count"}}});
    let cases = [
        (json!({"type": "integer"}), r#""42""#, "42"),
        (
            json!({"type": "integer"}),
            r#""123456789012345678901234567890""#,
            "123456789012345678901234567890",
        ),
        (json!({"type": "integer"}), "7.0", "7"),
        (json!({"type": "integer"}), "-1.25e3", "-1250"),
        (json!({"type": "integer"}), r#""7.00""#, "7"),
        (json!({"type": "integer"}), "-0.0", "0"),
        (json!({"type": "number"}), "10.00", "10.00"),
        (json!({"type": "number"}), r#""0.1234567890123456789""#, "0.1234567890123456789"),
        (json!({"type": "number", "multipleOf": 0.01}), "19.99", "19.99"),
        (json!({"type": "boolean"}), r#""False""#, "false"),
        (json!({"type": "string"}), "9007199254740993", r#""9007199254740993""#),
        (json!({"type": "string"}), r#""{\"b\": 1}""#, r#""{\"b\": 1}""#),
        (json!({"enum": [1, 2]}), r#""2""#, "2"),
        (json!({"type": "integer", "enum": [1, 2]}), r#""2""#, "2"),
        (json!({"type": ["integer", "string"]}), r#""42""#, r#""42""#),
        (json!({"anyOf": [{"type": "integer"}, {"type": "string"}]}), r#""42""#, r#""42""#),
        (json!({"anyOf": [{"type": "integer"}, {"type": "number"}]}), "7.0", "7.0"),
        (
            json!({
                "anyOf": [{"type": "null"}, {"anyOf": [{"type": "boolean"}, {"type": "integer"}]}],
            }),
            r#""5""#,
            "5",
        ),
        (json!({"oneOf": [{"type": "integer"}, {"minimum": 0}]}), "5", "5"),
        (json!({"anyOf": [range, {"type": "integer"}]}), r#""{\"gte\": \"3\"}""#, r#"{"gte":3}"#),
        (
            json!({"type": "array", "items": {"allOf": [range]}}),
            r#"[{"gte": "3"}]"#,
            r#"[{"gte":3}]"#,
        ),
        (
            json!({"$ref": "#/$defs/Block"}),
            r#"{"kind":"table","size":"2"}"#,
            r#"{"kind":"table","size":2}"#,
        ),
        (json!({"type": "string"}), "null", "absent"),
        (json!({"anyOf": [range, {"type": "integer"}]}), "null", "absent"),
        (range.clone(), r#"{"gte": null}"#, "{}"),
        (json!({"type": ["string", "null"]}), "null", "null"),
        (json!({"type": "object", "properties": {"b": {"default": 1}}}), "{}", "{}"),
    ];
    for (schema, given, sent) in cases {
        assert_eq!(check(&schema, given).as_deref(), Ok(sent), "{given} for {schema}");
    }
}

#[test]
#[rustfmt::skip]
fn says_what_is_wrong() {
    let needs = |name: &str| json!({"type": "object", "required": [name]});
    let file = json!({"type": "object", "x-binary": true});
    let cases = [
        (json!({"type": "integer"}), r#""007""#, "`a` must be an integer."),
        (json!({"type": "integer"}), r#""1.5""#, "`a` must be an integer."),
        (json!({"type": "array"}), r#""x,y""#, "`a` must be an array."),
        (json!({"enum": ["low", "high"]}), r#""urgent""#, r#"`a` must be "low" or "high"."#),
        (json!({"$ref": "#/$defs/Count"}), r#""0""#, "`a` must be at least 1."),
        (
            json!({"additionalProperties": {"type": "string"}}),
            r#"{"k": null}"#,
            "`a.k` must be a string.",
        ),
        (json!({"items": {"type": "string"}}), "[null]", "`a[0]` must be a string."),
        (
            json!({"items": needs("id")}),
            "[{}, {}]",
            "`a[0].id` is required. `a[1].id` is required.",
        ),
        (
            json!({"properties": {}, "additionalProperties": false}),
            r#"{"x/y": 1}"#,
            "`a` cannot have `x/y`.",
        ),
        (
            json!({"anyOf": [needs("x"), {"enum": [""]}]}),
            r#""z""#,
            r#"`a` must be an object or ""."#,
        ),
        (json!({"anyOf": [{"type": "null"}, needs("x")]}), "{}", "`a.x` is required."),
        (
            json!({"oneOf": [needs("card"), needs("iban")]}),
            "{}",
            "`a.card` is required. `a` may instead take a form where `a.iban` is required.",
        ),
        (
            json!({"$ref": "#/$defs/Block"}),
            r#"{"kind": "row"}"#,
            r#"`a.kind` must be "list", "quote" or "table"."#,
        ),
        (
            json!({"$ref": "#/$defs/Block"}),
            r#"{"kind": "quote", "size": []}"#,
            "`a.size` must be an integer.",
        ),
        (json!({"$ref": "#/$defs/Pet"}), "{}", "`a.breed` is required."),
        (
            json!({"pattern": "^(?!admin)\\w+$"}),
            r#""admin""#,
            "`a` must match the pattern ^(?!admin)\\w+$.",
        ),
        (
            json!({"format": "password", "minLength": 9}),
            r#""hunter2""#,
            "`a` must have a length of at least 9.",
        ),
        (
            json!({"minimum": 0}),
            "1e999999999",
            "`a` must be a number of at most 400 digits, written out.",
        ),
        (
            json!({"type": "array"}),
            r#""[1e-999999999]""#,
            "`a[0]` must be a number of at most 400 digits, written out.",
        ),
        (
            file.clone(),
            "{}",
            "`a` must be an object with the content in either `base64` or `text`.",
        ),
        (
            file.clone(),
            r#"{"base64": "", "text": ""}"#,
            "`a` must be an object with the content in either `base64` or `text`.",
        ),
        (
            file.clone(),
            r#"{"base64": "/etc/hosts.txt"}"#,
            "`a` must have valid base64 in `base64`.",
        ),
        (
            file,
            r#"{"text": "", "content_type": "a/b\r\nX: y"}"#,
            "`a` must have a media type such as image/png in `content_type`.",
        ),
    ];
    for (schema, given, violation) in cases {
        assert_eq!(check(&schema, given), Err(violation.to_owned()), "{given} for {schema}");
    }
}

#[test]
#[rustfmt::skip]
fn formats_rule_out_only_what_is_plainly_wrong() {
    let cases = [
        ("date", json!(["2026-12-31"]), json!(["31/12/2026", "2026-02-30"])),
        (
            "date-time",
            json!([
                "2026-12-31T09:30:00Z", "2026-12-31T09:30:00.1234567+0100", "2026-12-31 09:30:00",
            ]),
            json!(["2026-12-31", "today", "2026-13-01T00:00:00Z"]),
        ),
        ("time", json!(["09:30", "09:30:00Z"]), json!(["25:00", "noon"])),
        ("email", json!(["zoë@example.com", "Ada <ada@example.com>", ""]), json!(["ada", "ada@"])),
        ("uri", json!(["https://example.com/ä b", "/page", "urn:x:y"]), json!(["not a url"])),
        ("uuid", json!(["0f8fad5bd9cb469fa16570867728950e"]), json!(["0f8fad5b"])),
        ("ipv4", json!(["10.0.0.0/8"]), json!(["10.0.0"])),
        ("byte", json!(["aGk=", "aGk", "-_8"]), json!(["hi!"])),
        ("int32", json!([-2_147_483_648_i64]), json!([2_147_483_648_i64])),
        ("int64", json!([u64::MAX, "7"]), serde_json::from_str("[18446744073709551616]").unwrap()),
        ("hostname", json!(["_dmarc.example.com"]), json!([])),
        ("made-up", json!(["anything"]), json!([])),
    ];
    for (format, good, bad) in cases {
        for (values, fits) in [(good, true), (bad, false)] {
            for value in values.as_array().unwrap() {
                let outcome = check(&json!({"format": format}), &value.to_string());
                assert_eq!(outcome.is_ok(), fits, "{value} as {format}");
            }
        }
    }
}

#[test]
fn a_keyword_that_cannot_be_used_costs_only_itself() {
    let unusable = [
        json!({"pattern": "(unclosed"}),
        json!({"not": {"pattern": "(unclosed"}}),
        json!({"patternProperties": {"(": true}, "additionalProperties": false}),
        json!({"$ref": "file:///nowhere.json"}),
        json!({"$schema": "urn:unknown", "$id": "urn:other"}),
        json!({"minLength": "three"}),
        json!({"required": true, "type": ["string", "text"]}),
        json!({"anyOf": []}),
        serde_json::from_str(r#"{"multipleOf": 1e-999999999}"#).unwrap(),
    ];
    for mut schema in unusable {
        schema["maxLength"] = 3.into();
        assert_eq!(
            check(&schema, r#""abc""#),
            Ok(r#""abc""#.into()),
            "{schema}"
        );
        assert!(check(&schema, r#""abcd""#).is_err(), "{schema}");
    }
}

#[test]
fn a_pattern_that_backtracks_without_end_is_given_up_and_lets_nothing_through() {
    let pattern = json!({"pattern": "^(a|aa|(?=a)a)*\\1$"});
    let given: Vec<String> = (0..5_000)
        .map(|number| format!("{}{number}", "a".repeat(60)))
        .collect();
    for items in [json!({"not": pattern}), pattern] {
        let violation = check(&json!({"items": items}), &json!(given).to_string()).unwrap_err();
        assert!(violation.contains("takes too long"), "{violation}");
    }
}

#[test]
fn any_number_of_values_is_converted() {
    let schema = json!({"items": {"anyOf": [{"type": "integer", "enum": [1]}, {"type": "null"}]}});
    assert_eq!(
        check(&schema, &json!(vec!["1"; 500]).to_string()),
        Ok(json!(vec![1; 500]).to_string())
    );
}

#[test]
fn a_violation_deep_in_recursive_unions_is_found() {
    let nest = |inner| json!({"kind": "table", "children": [inner]});
    let block = |size: Value| {
        (0..30).fold(json!({"kind": "list", "size": size}), |inner, _| {
            nest(inner)
        })
    };
    let schema = json!({"$ref": "#/$defs/Block"});
    assert_eq!(
        check(&schema, &block("3".into()).to_string()),
        Ok(block(3.into()).to_string())
    );
    let violation = check(&schema, &block("x".into()).to_string()).unwrap_err();
    assert!(violation.ends_with("must be an integer."), "{violation}");
}

#[test]
fn the_redaction_marker_is_refused_anywhere() {
    let given = [
        r#""Bearer [REDACTED]""#,
        r#"{"b": [{"c": "[REDACTED]"}]}"#,
        r#"{"[REDACTED]": 1}"#,
        r#""{\"b\": \"\\u005bREDACTED]\"}""#,
    ];
    for given in given {
        let violation = check(&json!({"type": "object"}), given).unwrap_err();
        assert!(violation.contains("holds the marker"), "{violation}");
    }
}

#[test]
fn all_violations_come_at_once() {
    let validator = validator(json!({
        "properties": {"status": {}, "title": {"type": "string"}, "count": {"maximum": 9}},
        "required": ["title"],
    }));
    let given = json!({"stauts": "open", "zzz": null, "title": null, "count": 10});
    let message = violations(&validator.check(object(given)).unwrap_err());
    for violation in [
        "`stauts` is not an argument of this tool (did you mean `status`?).",
        "`zzz` is not an argument of this tool (it takes status, title and count).",
        "`title` is required.",
        "`count` must be at most 9.",
    ] {
        assert!(message.contains(violation), "{message}");
    }
}

#[test]
fn long_lists_are_cut() {
    let many = check(
        &json!({"items": {"type": "object"}}),
        &json!(vec![1; 500]).to_string(),
    );
    assert!(
        many.unwrap_err()
            .ends_with("`a[19]` must be an object. There are more faults.")
    );

    let mut zones: Vec<String> = (0..99).map(|number| format!("Z{number}")).collect();
    zones.push("Europe/Paris".to_owned());
    let violation = check(&json!({"enum": zones}), r#""europe/paris""#).unwrap_err();
    assert!(
        violation.starts_with(r#"`a` must be "Europe/Paris", "Z0""#)
            && violation.ends_with("or 70 more."),
        "{violation}"
    );
}

#[test]
fn bound_values_are_converted_or_refused() {
    let variables = [("USER", "42"), ("WORD", "ada")];
    let environment = Environment::new(
        "t",
        variables.map(|(name, value)| (name.into(), value.into())),
    );
    let mut caller = Caller::local();
    caller.claims = object(json!({"sub": "7", "team": ""}));
    let cases = [
        (Source::Env("USER".into()), Ok(42)),
        (Source::Claim("sub".into()), Ok(7)),
        (Source::Value("3".into()), Ok(3)),
        (Source::Env("WORD".into()), Err(ErrorCode::NotConfigured)),
        (Source::Env("UNSET".into()), Err(ErrorCode::NotConfigured)),
        (Source::Claim("team".into()), Err(ErrorCode::Forbidden)),
        (Source::Claim("other".into()), Err(ErrorCode::Forbidden)),
    ];
    for (source, expected) in cases {
        let mut definition = Definition::default();
        let schema = json!({"type": "integer"});
        definition
            .request
            .bound
            .insert("id".into(), Bound { source, schema });
        let mut arguments = object(json!({"id": 0}));
        let bound = bind(&definition, &mut arguments, &environment, &caller);
        let got = bound
            .map(|()| arguments["id"].clone())
            .map_err(|failure| failure.code);
        assert_eq!(got, expected.map(Value::from));
    }
}

proptest! {
    #![proptest_config(ProptestConfig {
        rng_seed: RngSeed::Fixed(1),
        failure_persistence: None,
        ..ProptestConfig::default()
    })]

    #[test]
    fn respelling_keeps_an_integers_value(digits: i64, zeros in 0_u32..9, exponent in 0_u32..9) {
        let written = format!("{digits}.0{}e{exponent}", "0".repeat(zeros as usize));
        let respelled = number::respelled_as_integer(&written.parse().unwrap()).unwrap();
        let expected = i128::from(digits) * 10_i128.pow(exponent);
        prop_assert_eq!(respelled.to_string(), expected.to_string());
    }

    #[test]
    fn a_fraction_is_never_respelled(whole: i32, fraction in 1_u32..) {
        let decimal = format!("{whole}.{fraction}").parse().unwrap();
        prop_assert_eq!(number::respelled_as_integer(&decimal), None);
    }
}

#[test]
fn many_violations_under_a_long_name_are_not_all_collected() {
    let schema = json!({"additionalProperties": {"items": {"type": "string"}}});
    let given = json!({"k".repeat(40_000): vec![json!([]); 10_000]});
    let message = check(&schema, &given.to_string()).unwrap_err();
    assert_eq!(message.matches("must be a string").count(), 1);
    assert!(!message.contains("more faults"), "{message}");
}

#[test]
fn only_a_read_takes_empty_text_for_an_unset_filter() {
    let root = json!({"properties": {"n": {"type": "integer"}, "q": {"type": "string"}}});
    let mut validator = Validator::of(root.as_object().unwrap().clone(), &|_| None).unwrap();
    let given = json!({"n": "", "q": ""}).as_object().unwrap().clone();
    assert!(validator.check(given.clone()).is_err());
    validator.drops_empty_filters = true;
    assert_eq!(
        Value::from(validator.check(given).unwrap()),
        json!({"q": ""})
    );
}

#[test]
fn the_faults_of_a_resource_neither_hide_an_edits_own_nor_refuse_a_good_one() {
    let rows = json!({"items": {"maxLength": 1}});
    let validator = validator(json!({"properties": {"rows": rows, "size": {"maximum": 9}}}));
    let passes = |rows: usize, size: u32| {
        let with = |size| object(json!({"rows": vec!["too long"; rows], "size": size}));
        (validator.check_edit(with(1), with(size), &["/size".to_owned()])).is_ok()
    };
    assert!(passes(500, 2));
    assert!(!passes(500, 10) && !passes(120_000, 10));
}
