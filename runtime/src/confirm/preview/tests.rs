use proptest::prelude::*;
use proptest::test_runner::RngSeed;
use serde_json::{Map, json};

use super::text::visible;
use super::*;

fn preview(tool: &str, description: &str, request: &Value) -> String {
    super::preview(tool, description, request, MAX_PREVIEW_BYTES)
}

fn preview_each(tool: &str, description: &str, requests: &[Value]) -> Option<String> {
    super::preview_each(tool, description, requests, MAX_PREVIEW_BYTES)
}

fn of_body(body: Value) -> String {
    preview(
        "refund",
        "",
        &json!({"method": "POST", "url": "http://api.test/refunds", "body": body}),
    )
}

#[test]
fn it_shows_the_whole_of_an_ordinary_request() {
    let request = json!({
        "method": "POST",
        "url": "http://api.test/orders/7/refund?notify=true",
        "headers": {"X-Reason": "late"},
        "body": {
            "lines": [{"sku": "a", "count": 2}, {"sku": "b"}],
            "amount": 10.5,
            "note": null,
            "tags": [],
        },
    });
    let expected = r#"Allow refund_order? "Refunds an order."

It will send this request:

```
POST http://api.test/orders/7/refund?notify=true
header.X-Reason: "late"
body.tags: []
body.amount: 10.5
body.note: null
body.lines[0].sku: "a"
body.lines[0].count: 2
body.lines[1].sku: "b"
```"#;
    assert_eq!(
        preview(
            "refund_order",
            "Refunds an order. It cannot be undone.",
            &request
        ),
        expected
    );
}

#[test]
fn a_tool_without_a_request_shows_its_input() {
    let text = preview("settle", "", &json!({"body": {"id": 7}}));
    assert_eq!(
        text,
        "Allow settle?\n\nIt will run with this input:\n\n```\nbody.id: 7\n```"
    );
}

#[test]
fn text_cannot_pass_for_anything_else() {
    for (text, shown) in [
        ("a\nbody.amount: 1", r"a\nbody.amount: 1"),
        ("a\r\u{85}\u{2028}b", r"a\r\u{85}\u{2028}b"),
        (r#"a" b: "\n"#, r#"a\" b: \"\\n"#),
        ("```", r"\u{60}\u{60}\u{60}"),
        ("\u{1b}[2K", r"\u{1b}[2K"),
        ("\u{202e}001", r"\u{202e}001"),
        (
            "a\u{200b}\u{200d}\u{feff}\u{e0041}",
            r"a\u{200b}\u{200d}\u{feff}\u{e0041}",
        ),
        (
            "a\u{fe0f}\u{3164}\u{2800}\u{a0}",
            r"a\u{fe0f}\u{3164}\u{2800}\u{a0}",
        ),
        ("a          b  c", r"a\{10 spaces}b  c"),
        ("e\u{301}\u{301}\u{301}", "e\u{301}\u{301}\\u{301}"),
        ("1\u{336}", r"1\u{336}"),
        (
            "It's café, 東京, हिन्दी, ที่นี่ 🙂",
            "It's café, 東京, हिन्दी, ที่นี่ 🙂",
        ),
    ] {
        assert_eq!(visible(text), shown);
    }
}

#[test]
fn padding_hides_nothing_but_itself() {
    let many_fields: Map<_, _> = (0..5000).map(|n| (format!("k{n}"), json!(n))).collect();
    let deep = (0..60).fold(json!(1), |inner, _| json!({"n".repeat(60): inner}));
    for (padding, cut) in [
        (deep, "(1 nested values not shown)"),
        (json!("x".repeat(100_000)), "(99800 characters not shown)"),
        (json!(vec![0; 5000]), "more items not shown)"),
        (
            json!(vec![json!({"a": vec![0; 70]}); 70]),
            "more items not shown)",
        ),
        (json!(many_fields), "more fields not shown)"),
        (
            json!({"x".repeat(5000): "y".repeat(100)}),
            "characters not shown)",
        ),
    ] {
        let text = of_body(json!({"a": padding, "amount": 9999, "z": padding}));
        assert_eq!(text.lines().nth(6), Some("body.amount: 9999"), "{text}");
        assert!(text.contains(cut) && text.contains("\nbody.z"), "{text}");
        assert!(
            text.contains("parts of which are too long to show:"),
            "{text}"
        );
        assert!(text.len() < 10_000, "{} bytes", text.len());
    }
}

#[test]
fn a_padded_url_keeps_its_path_and_each_of_its_fields() {
    let padding = "x".repeat(5000);
    let url = format!("http://api.test/{padding}/purge?note={padding}&id=1&id=2&all=true");
    let text = preview("purge", "", &json!({"method": "POST", "url": url}));
    for part in [
        "/purge\n",
        "query.all: \"true\"",
        "query.id[1]: \"2\"",
        "(4800 characters not shown)",
    ] {
        assert!(text.contains(part), "{part} is not in {text}");
    }
}

proptest! {
    #![proptest_config(ProptestConfig {
        rng_seed: RngSeed::Fixed(4),
        failure_persistence: None,
        ..ProptestConfig::default()
    })]

    #[test]
    fn any_field_takes_one_line_of_the_code_block(
        name in any::<Vec<char>>(),
        value in any::<Vec<char>>(),
    ) {
        let text = of_body(json!({String::from_iter(name): String::from_iter(value)}));
        let is_break = |it: &char| it.is_control() || it.is_whitespace() && *it != ' ';
        let breaks = text.chars().filter(is_break);
        prop_assert_eq!(breaks.count(), 7);
        prop_assert_eq!(text.matches('`').count(), 6);
    }
}

#[test]
fn values_shrink_before_a_field_is_left_out_and_the_whole_fits_a_result() {
    for (fields, has_all) in [(60, true), (290, false)] {
        let body =
            (0..fields).map(|n| (format!("field_{n}"), json!("lorem \"ipsum\" ".repeat(15))));
        let shown = of_body(Value::Object(body.collect()));
        assert!(json!(shown).to_string().len() < 9000);
        assert_eq!(shown.matches("body.field_").count() == fields, has_all);
    }
}

fn closing(id: &str, title: &str) -> Value {
    let url = format!("http://api.test/tickets/{id}/close");
    json!({"method": "POST", "url": url, "target": {"title": title}, "body": {"why": "old"}})
}

#[test]
fn a_batch_shows_what_is_shared_once_and_then_each_item() {
    let shown = preview_each("close", "", &[closing("7", "Fire"), closing("8", "Flood")]);
    let expected = r#"Allow close, 2 times?

It will send these requests:

```
POST http://api.test/tickets/…
body.why: "old"
1. …7/close
   target.title: "Fire"
2. …8/close
   target.title: "Flood"
```"#;
    assert_eq!(shown.unwrap(), expected);
}

#[test]
fn a_batch_gives_up_its_names_for_room_but_never_an_item() {
    let batch = |id_len: usize| {
        let items = (0..100).map(|n| closing(&format!("{n:0id_len$}"), &format!("{n:060}")));
        preview_each("close", "", &items.collect::<Vec<_>>())
    };
    let shown = batch(36).unwrap();
    assert!(shown.contains("100. …") && !shown.contains("target"));
    assert_eq!(batch(120), None);
}

#[test]
fn a_text_cannot_claim_that_something_is_cut() {
    let request = json!({"method": "POST", "url": "/a", "body": "(details not shown)"});
    assert!(!preview("post", "", &request).contains("too long"));
    assert!(preview_each("post", "", &[request]).is_some());
}
