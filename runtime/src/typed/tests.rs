use proptest::prelude::*;
use proptest::test_runner::RngSeed;
use serde_json::json;

use super::*;

#[derive(Debug, Clone, Default)]
struct Input {
    a: i128,
    b: Option<Nullable<String>>,
    c: Option<Vec<Decimal>>,
    rest: Rest,
}

impl Record for Input {
    fn bind(&mut self, binder: &mut Binder) -> &mut Rest {
        binder.field("a", &mut self.a);
        binder.field("b", &mut self.b);
        binder.field("c", &mut self.c);
        &mut self.rest
    }
}

#[derive(Debug, Clone, Default)]
struct Summary {
    a: Field<i128>,
    b: Field<Vec<Summary>>,
    c: Field<Input>,
    rest: Rest,
}

impl Record for Summary {
    fn bind(&mut self, binder: &mut Binder) -> &mut Rest {
        binder.field("a", &mut self.a);
        binder.field("b", &mut self.b);
        binder.field("c", &mut self.c);
        &mut self.rest
    }
}

fn parse(text: &str) -> Value {
    serde_json::from_str(text).unwrap()
}

fn round_trip<T: Typed>(value: &Value) -> Value {
    T::from_json(value.clone()).map_or_else(|back| back, T::into_json)
}

#[test]
fn an_input_keeps_absent_apart_from_null() {
    let read = |value| Input::from_json(value).unwrap().b;
    assert_eq!(read(json!({"a": 1})), None);
    assert_eq!(read(json!({"a": 1, "b": null})), Some(Nullable::Null));
    assert_eq!(read(json!({"a": 1, "b": "x"})), Some("x".to_owned().into()));
}

#[test]
fn an_input_that_does_not_fit_is_handed_back() {
    for text in [
        r#"{"b": "x"}"#,
        r#"{"a": "1"}"#,
        r#"{"a": 1, "b": "x", "c": [1, "2", 3], "d": 4}"#,
        r#"{"a": 1000000000000000000000000000000000000000000}"#,
        "[]",
    ] {
        assert_eq!(Input::from_json(parse(text)).unwrap_err(), parse(text));
    }
}

#[test]
fn a_changed_field_leaves_every_other_digit_alone() {
    let text = r#"{"a":18446744073709551615,"c":[0.10000000000000000001,1.50],"d":1}"#;
    let mut input = Input::from_json(parse(text)).unwrap();
    input.a -= 1;
    assert_eq!(input.into_json().to_string(), text.replace("615", "614"));
}

#[test]
fn a_summary_keeps_what_differs_from_the_spec() {
    let reply = json!({"a": "7", "a_iso": "1970", "b": [{"a": 2}]});
    let summary = Summary::from_json(reply).unwrap();
    assert_eq!(summary.a, Field::Raw(json!("7")));
    assert_eq!(summary.b.get().unwrap()[0].a.get(), Some(&2));
    assert_eq!(summary.rest["a_iso"], "1970");
    assert_eq!(
        json!([summary.a, summary.b, summary.c]),
        json!(["7", [{"a": 2}], null])
    );
}

#[test]
fn a_decimal_compares_with_literals() {
    let decimal = |text: &str| text.parse::<Decimal>().unwrap();
    assert!(decimal("500.01") > 500);
    assert!(decimal("5e2") == 500);
    assert!(decimal("0.2") < 0.25);
    assert!(decimal("1e999") > 500);
    assert!(decimal("9007199254740993") > 9_007_199_254_740_992);
}

fn any_json() -> impl Strategy<Value = Value> {
    let leaf = r#"null|true|"[a-z]?"|-?(0|[1-9][0-9]{0,45})(\.[0-9]{1,25})?(e[0-9]{1,3})?|-?[0-9]"#;
    let leaf = leaf.prop_map(|text| parse(&text));
    leaf.prop_recursive(4, 32, 4, |inner| {
        prop_oneof![
            prop::collection::vec(inner.clone(), 0..4).prop_map(Value::from),
            prop::collection::vec(("[a-d]", inner), 0..5).prop_map(Value::from_iter),
        ]
    })
}

proptest! {
    #![proptest_config(ProptestConfig {
        cases: 1024,
        rng_seed: RngSeed::Fixed(1),
        failure_persistence: None,
        ..ProptestConfig::default()
    })]

    #[test]
    fn any_json_comes_back_the_same(value in any_json()) {
        prop_assert_eq!(&round_trip::<Input>(&value), &value);
        prop_assert_eq!(&round_trip::<Summary>(&value), &value);
        prop_assert_eq!(&round_trip::<Vec<Summary>>(&value), &value);
        prop_assert_eq!(&round_trip::<Nullable<Vec<i128>>>(&value), &value);
    }
}
