//! `call_each`, and the question that names its target.

use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering};

use serde_json::{Value, json};

use crate::pipeline::hooks::Extensions;
use crate::pipeline::testing::Bench;

async fn bench(limits: Value) -> Bench {
    let reader = json!({"tool": "get", "arguments": [["id", "id"]]});
    let changes = json!({
        "service": {"limits": limits},
        "create": {"policy": {"batch": true}},
        "delete": {"policy": {"batch": true}, "reader": reader},
    });
    Bench::with(changes, Extensions::default()).await
}

fn each(name: &str, ids: &str) -> Value {
    let items: Vec<_> = ids.chars().map(|id| json!({"id": id})).collect();
    json!({"name": name, "each": items})
}

async fn confirmed(bench: &Bench, mut order: Value) -> Value {
    let asked = bench.call("call_each", order.clone()).await;
    order["confirmation_token"] = asked["confirmation_token"].clone();
    bench.requests();
    bench.call("call_each", order).await
}

#[tokio::test]
async fn a_question_names_its_target_and_is_asked_even_if_that_fails() {
    let bench = bench(json!({})).await;
    bench.replying([
        ("200 OK", json!({"title": "Fire"})),
        ("500 Oops", json!({})),
    ]);
    for is_named in [true, false] {
        let asked = bench.call("delete", json!({"id": "a"})).await;
        let preview = asked["preview"].as_str().unwrap();
        assert_eq!(preview.contains(r#"target.title: "Fire""#), is_named);
    }
}

#[tokio::test]
async fn nothing_is_sent_or_asked_unless_all_items_are_valid_and_differ() {
    let bench = bench(json!({})).await;
    for order in [
        json!({"name": "delete", "each": [{"id": "a"}, {}]}),
        each("delete", "aba"),
        each("delete", ""),
        each("get", "a"),
        each("call_each", "a"),
    ] {
        let refused = bench.call("call_each", order).await;
        assert_eq!(refused["error_code"], "INVALID_ARGUMENTS", "{refused}");
    }
    assert_eq!(bench.requests(), [""; 0]);
}

#[tokio::test]
async fn one_consent_covers_these_items_and_no_others() {
    let bench = bench(json!({})).await;
    let asked = bench.call("call_each", each("delete", "ab")).await;
    let mut other = each("delete", "abc");
    other["confirmation_token"] = asked["confirmation_token"].clone();
    let refused = bench.call("call_each", other).await;
    assert_eq!(refused["error_code"], "CONFIRMATION_REQUIRED");
    assert_eq!(
        confirmed(&bench, each("delete", "ab")).await["done"],
        json!([0, 1])
    );
    assert_eq!(bench.requests(), ["DELETE /items/a", "DELETE /items/b"]);
}

#[tokio::test]
async fn a_retry_sends_only_what_is_not_done() {
    let bench = bench(json!({})).await;
    bench.replying([("200 OK", json!({"id": 7})), ("409 Conflict", json!({}))]);
    let first = bench.call("call_each", each("create", "abc")).await;
    assert_eq!(first["error_code"], "CONFLICT");
    assert_eq!(
        (&first["done"], &first["failed"][0]["items"]),
        (&json!([0, 2]), &json!([1]))
    );
    assert_eq!(bench.requests().len(), 3);
    let second = bench.call("call_each", each("create", "abc")).await;
    assert_eq!(
        (&second["success"], &second["skipped"]),
        (&json!(true), &json!([0, 2]))
    );
    assert_eq!(second["data"][0]["id"], 7);
    assert_eq!(bench.requests(), ["POST /items/b"]);
}

#[tokio::test]
async fn a_repeat_after_other_changes_is_neither_sent_nor_called_a_success() {
    let bench = bench(json!({})).await;
    confirmed(&bench, each("delete", "ab")).await;
    bench.call("create", json!({"id": "a"})).await;
    let again = bench.call("call_each", each("delete", "ab")).await;
    assert_eq!(again["error_code"], "POSSIBLE_DUPLICATE");
    let mut meant = each("delete", "ab");
    meant["idempotency_key"] = "again".into();
    assert_eq!(confirmed(&bench, meant).await["done"], json!([0, 1]));
}

#[tokio::test]
async fn it_stops_when_items_keep_failing() {
    let bench = bench(json!({})).await;
    bench.replying(vec![("403 Forbidden", json!({})); 5]);
    let stopped = bench.call("call_each", each("create", "abcde")).await;
    assert_eq!(
        (&stopped["not_sent"], bench.requests().len()),
        (&json!([3, 4]), 3)
    );
}

#[tokio::test]
async fn it_waits_out_a_short_limit_but_not_a_long_one() {
    for (period_ms, done) in [(1000, json!([0, 1, 2])), (3_600_000, json!([0, 1]))] {
        let bench = bench(json!({"writes": {"amount": 2, "period_ms": period_ms}})).await;
        assert_eq!(
            bench.call("call_each", each("create", "abc")).await["done"],
            done
        );
    }
}

#[tokio::test]
async fn shared_arguments_count_against_the_size_limit_once_for_each_item() {
    let bench = bench(json!({})).await;
    let mut order = each("create", "abcde");
    order["arguments"] = json!({"id": "x".repeat(1 << 20)});
    assert_eq!(
        bench.call("call_each", order).await["error_code"],
        "TOO_LARGE"
    );
    assert!(bench.requests().is_empty());
}

#[tokio::test]
async fn a_question_keeps_to_the_size_of_a_result() {
    let changes = json!({"delete": {"shape": {"max_bytes": 2500}}});
    let bench = Bench::with(changes, Extensions::default()).await;
    let asked = bench.call("delete", json!({"id": "é".repeat(3000)})).await;
    assert!(asked["preview"].is_string() && asked.to_string().len() <= 2500);
}

#[tokio::test]
async fn an_item_is_not_sent_if_a_hook_changes_it_after_the_question() {
    let (mut extensions, runs) = (Extensions::default(), Arc::new(AtomicUsize::new(0)));
    extensions.add_before("delete", move |input: Value, _| {
        let is_its_turn = runs.fetch_add(1, Ordering::Relaxed) == 2;
        async move {
            Ok(if is_its_turn {
                json!({"id": "other"})
            } else {
                input
            })
        }
    });
    let bench = Bench::with(json!({"delete": {"policy": {"batch": true}}}), extensions).await;
    let report = confirmed(&bench, each("delete", "a")).await;
    assert!(report.to_string().contains("CONFLICT"), "{report}");
    assert_eq!(bench.requests(), [""; 0]);
}
