use std::ops::Range;
use std::sync::Arc;

use proptest::prelude::*;
use proptest::test_runner::RngSeed;
use serde_json::{Value, json};

use super::*;
use crate::contract::Definition;
use crate::outcome::into_arguments;

/// A body and a `Link` header, or else a refusal.
type Answer = Option<(Value, &'static str)>;

const PAGE: &str = r#"{"by": {"page": {"argument": ["at"], "first": null}}}"#;
const OFFSET: &str = r#"{"by": {"offset": {"argument": ["at"], "first": 0}}}"#;
const CURSOR: &str = r#"{"by": {"cursor": {"argument": ["at"]}}}"#;
const LAST_ID: &str = r#"{"by": {"last_id": {"argument": ["at"], "id": ["id"]}}}"#;

fn rows(ids: Range<u64>) -> Value {
    ids.map(|id| json!({"id": id})).collect()
}

/// Ten of `total` rows, from `start`.
fn ten(start: u64, total: u64) -> Value {
    rows(start.min(total)..(start + 10).min(total))
}

fn plain(body: Value) -> Answer {
    Some((body, ""))
}

/// Walks an API that answers by the value of the paging argument, or by the link.
fn gather(
    plan: &str,
    given: Value,
    path: Option<&str>,
    api: impl Fn(&Value) -> Answer,
) -> Collection {
    let definition = Arc::new(Definition {
        paging: serde_json::from_str(plan).unwrap(),
        ..Definition::default()
    });
    let fetch = |at: &Value| {
        let (body, link) = api(at)?;
        let reply = Reply {
            follows_write: false,
            complete: true,
            status: http::StatusCode::OK,
            headers: [(http::header::LINK, link.parse().unwrap())]
                .into_iter()
                .collect(),
            body: body.to_string().into(),
            url: "https://api.test/".parse().unwrap(),
        };
        Some((Kept::of(&Success::new(body), &definition), reply))
    };
    let (kept, reply) = fetch(&given["at"]).unwrap();
    let start = (&definition.paging, &into_arguments(given).unwrap());
    let mut collection =
        Collection::begin(kept, Some(&reply), start, path, Scrubber::Nothing).unwrap();
    loop {
        let page = match collection.next() {
            Next::End(_) => return collection,
            Next::Argument(_, at) => fetch(at),
            Next::Link(url) => fetch(&url.as_str().into()),
        };
        match page {
            Some((kept, reply)) => collection.add(kept, &reply, Scrubber::Nothing),
            None => collection.refuse("No.".to_owned()),
        }
    }
}

fn verdict(collection: &Collection) -> (u64, Option<Gap>) {
    let counted = collection.query("select count(*) as n from items", None, &Scrubber::Nothing);
    let Next::End(gap) = collection.next().clone() else {
        panic!("{collection:?}");
    };
    (counted.unwrap().data[0]["n"].as_u64().unwrap(), gap)
}

fn count(plan: &str, api: impl Fn(&Value) -> Answer) -> (u64, Option<Gap>) {
    verdict(&gather(plan, json!({}), None, api))
}

fn number(at: &Value, default: u64) -> u64 {
    at.as_u64().unwrap_or(default)
}

proptest! {
    #![proptest_config(ProptestConfig {
        cases: 48,
        failure_persistence: None,
        rng_seed: RngSeed::Fixed(14),
        ..ProptestConfig::default()
    })]

    #[test]
    fn every_style_gives_every_item_once(total in 1..45_u64, first in 0..2_u64, says_page_one: bool) {
        let by_page = |at: &Value| plain(ten(number(at, first).saturating_sub(first) * 10, total));
        let given = if says_page_one { json!({"at": 1}) } else { json!({}) };
        prop_assert_eq!(verdict(&gather(PAGE, given, None, by_page)), (total, None));
        prop_assert_eq!(count(OFFSET, |at| plain(ten(number(at, 0), total))), (total, None));
        let after = |at: &Value| at.as_u64().map_or(0, |id| id + first);
        prop_assert_eq!(count(LAST_ID, |at| plain(ten(after(at), total))), (total, None));
        let by_cursor = |at: &Value| {
            let next = Some(number(at, 0) + 10).filter(|&next| next < total);
            plain(json!({"jobs": ten(number(at, 0), total), "meta": {"next_cursor": next}}))
        };
        prop_assert_eq!(count(CURSOR, by_cursor), (total, None));
    }

    #[test]
    fn a_part_never_passes_for_the_whole(total in 11..45_u64, fault in 0..3, from in 1..4_u64) {
        let api = |at: &Value| match (number(at, 0), fault) {
            (start, _) if start < from * 10 => plain(json!({"jobs": ten(start, total)})),
            (_, 0) => None,
            (_, 1) => plain(json!({"jobs": ten(0, total)})),
            _ => plain(json!({"message": "Slow down"})),
        };
        let (counted, gap) = count(OFFSET, api);
        prop_assert!(counted <= total && (counted == total || gap.is_some()));
    }
}

#[test]
fn links_lead_on_from_a_header_or_the_body() {
    let second = |at: &Value| at == "/?p=2";
    let header = r#"</?p=2>; rel="next", </?old=1>; rel="next-archive""#;
    let by_header = |at: &Value| {
        Some(if second(at) {
            (rows(3..5), "")
        } else {
            (rows(0..3), header)
        })
    };
    assert_eq!(count("{}", by_header), (5, None));
    for envelope in [
        json!({"@odata.nextLink": "/?p=2"}),
        json!({"_links": {"next": {"href": "/?p=2"}}}),
        json!({"links": [{"rel": "next", "href": "/?p=2"}]}),
    ] {
        let mut first = envelope.clone();
        first["value"] = rows(0..9);
        let api = |at: &Value| {
            plain(if second(at) {
                json!({"value": rows(9..11)})
            } else {
                first.clone()
            })
        };
        assert_eq!(count("{}", api), (11, None), "{envelope}");
    }
}

#[test]
fn a_single_reply_is_whole_only_if_nothing_speaks_against_it() {
    let limited = r#"{"size": ["limit"]}"#;
    for (plan, beside, expected) in [
        ("{}", json!({}), None),
        ("{}", json!({"total": 11}), Some(Gap::TotalNotReached(11))),
        ("{}", json!({"has_more": true}), Some(Gap::NoWayOn)),
        ("{}", json!({"nextToken": "a"}), Some(Gap::NoWayOn)),
        (
            "{}",
            json!({"incomplete_results": true}),
            Some(Gap::NoWayOn),
        ),
        (r#"{"stated": true}"#, json!({"total": 11}), None),
        (r#"{"by": "withheld"}"#, json!({}), Some(Gap::NotPaged)),
        (limited, json!({}), Some(Gap::Limited("limit".into()))),
        (limited, json!({"total": 10}), None),
        (
            limited,
            json!({"count": 10}),
            Some(Gap::Limited("limit".into())),
        ),
        (
            "{}",
            json!({"total": {"value": 11}}),
            Some(Gap::TotalNotReached(11)),
        ),
        (
            "{}",
            json!({"totalJobs": 11}),
            Some(Gap::TotalNotReached(11)),
        ),
        ("{}", json!({"total_pages": 2}), Some(Gap::NoWayOn)),
        ("{}", json!({"total_pages": 1, "has_more": 0}), None),
        ("{}", json!({"has_more": 1}), Some(Gap::NoWayOn)),
        (CURSOR, json!({}), Some(Gap::NoCursor("at".into()))),
        (CURSOR, json!({"next_cursor": "a"}), Some(Gap::Repeated)),
        (PAGE, json!({}), Some(Gap::Repeated)),
    ] {
        let mut body = beside.clone();
        body["jobs"] = rows(0..10);
        assert_eq!(
            count(plan, |_| plain(body.clone())),
            (10, expected),
            "{plan} {beside}"
        );
    }
}

#[test]
fn a_walk_that_began_late_or_saw_items_move_says_so() {
    let by_offset = |at: &Value| plain(ten(number(at, 0), 25));
    let late = gather(OFFSET, json!({"at": 10}), None, by_offset);
    assert_eq!(verdict(&late), (15, Some(Gap::BeganLate("at".into()))));
    let shifted = |at: &Value| plain(ten(number(at, 0).saturating_sub(2), 25));
    assert_eq!(count(OFFSET, shifted), (25, Some(Gap::Shifted)));
}

#[test]
fn a_total_that_only_counts_the_page_does_not_end_the_walk() {
    let api = |at: &Value| {
        let jobs = ten(number(at, 0), 25);
        plain(json!({"count": jobs.as_array()?.len(), "jobs": jobs}))
    };
    assert_eq!(count(OFFSET, api), (25, None));
}

#[test]
fn pages_that_the_api_keeps_small_do_not_excuse_a_refusal() {
    let plan = r#"{"by": {"offset": {"argument": ["at"], "first": 0}}, "default_size": 50}"#;
    let api = |at: &Value| plain(ten(number(at, 0), 99)).filter(|_| number(at, 0) < 30);
    assert_eq!(count(plan, api), (30, Some(Gap::Failed("No.".into()))));
}

#[test]
fn a_total_that_only_counts_the_page_does_not_excuse_a_refusal() {
    let api = |at: &Value| {
        plain(json!({"total": 10, "jobs": ten(number(at, 0), 99)})).filter(|_| number(at, 0) < 30)
    };
    assert_eq!(count(OFFSET, api), (30, Some(Gap::Failed("No.".into()))));
}

#[test]
fn fewer_items_than_were_asked_for_may_be_a_cap() {
    for (length, gap) in [(100, Some(Gap::Limited("limit".into()))), (101, None)] {
        let api = |_: &Value| plain(rows(0..length));
        let collection = gather(r#"{"size": ["limit"]}"#, json!({"limit": 999}), None, api);
        assert_eq!(verdict(&collection), (length, gap));
    }
}

#[test]
fn a_range_of_items_states_their_total() {
    for (range, total) in [("items 0-9/25", Some(25)), ("bytes 0-9/25", None)] {
        let headers = [(http::header::CONTENT_RANGE, range.parse().unwrap())];
        let (headers, list) = (headers.into_iter().collect(), Json::Closed("[]"));
        assert_eq!(
            Page::new(&headers, &list, &[], &Paging::default()).total,
            total
        );
    }
}

#[test]
fn an_endless_list_ends_at_the_cap() {
    let (counted, gap) = count(OFFSET, |at| plain(rows(number(at, 0)..number(at, 0) + 1)));
    assert_eq!((counted, gap), (200, Some(Gap::Capped("200 pages".into()))));
}

#[test]
fn another_list_than_the_main_one_is_not_paged() {
    let lines = json!({"data": rows(0..2), "has_more": true});
    let body = json!({"data": [{"tags": ["a"], "lines": lines}], "users": [1], "next": "/?p=2"});
    for (path, expected) in [
        ("users", (1, Some(Gap::OtherList))),
        ("data.0.tags", (1, None)),
        ("data.0.lines.data", (2, Some(Gap::OtherList))),
    ] {
        let collection = gather("{}", json!({}), Some(path), |_| plain(body.clone()));
        assert_eq!(verdict(&collection), expected, "{path}");
    }
}

#[test]
fn a_resource_with_one_list_needs_no_path() {
    let count = "select count(*) n from items";
    let mut folder = json!({"name": "docs", "content": rows(0..3), "tags": []});
    assert_eq!(select(&folder, count), Ok(json!([{"n": 3}])));
    folder["tags"] = json!(["a"]);
    let kept = Kept::of(&Success::new(folder), &Arc::default());
    let start = (&Paging::default(), &Arguments::new());
    let refusal = Collection::begin(kept, None, start, None, Scrubber::Nothing).unwrap_err();
    assert!(refusal.message.contains("content, tags"), "{refusal}");
}

fn select(items: &Value, sql: &str) -> Result<Value, String> {
    let collection = gather("{}", json!({}), None, |_| plain(items.clone()));
    let outcome = collection.query(sql, None, &Scrubber::Nothing);
    outcome
        .map(|success| success.data)
        .map_err(|failure| failure.message)
}

#[test]
fn a_query_of_hidden_values_says_so() {
    let items = json!([{"id": 1, "env": {"password": REDACTED}}]);
    let collection = gather("{}", json!({}), None, |_| plain(items.clone()));
    for (sql, says_so) in [
        ("select count(distinct env) from items", true),
        ("select id from items", false),
    ] {
        let answer = collection.query(sql, None, &Scrubber::Nothing).unwrap();
        assert_eq!(
            json!(answer.notes).to_string().contains("secrets in `env`"),
            says_so
        );
    }
}

#[test]
fn fields_are_columns_and_nested_values_json() {
    let items = json!([
        {"id": 1, "ID": 2, "a\"b": true, "tags": ["x", "y"], "title": "[1]", "password": "hunter2"},
        {"id": 18446744073709551615_u64, "cost": {"cents": 7.5}, "tags": ["x"]},
    ]);
    for (sql, expected) in [
        (
            r#"select id_2, "a""b" from items limit 1"#,
            json!([{"ID_2": 2, "a\"b": 1}]),
        ),
        (
            "select tags, title from items limit 1;",
            json!([{"tags": ["x", "y"], "title": "[1]"}]),
        ),
        (
            "select id from items where cost->>'cents' > 7",
            json!([{"id": "18446744073709551615"}]),
        ),
        (
            "select count(*) n from items where password like 'hunt%'",
            json!([{"n": 0}]),
        ),
        (
            "select value, count(*) n from items, json_each(tags) group by 1",
            json!([{"value": "x", "n": 2}, {"value": "y", "n": 1}]),
        ),
    ] {
        assert_eq!(select(&items, sql), Ok(expected), "{sql}");
    }
    assert_eq!(
        select(&json!([3, 4]), "select sum(value) s from items"),
        Ok(json!([{"s": 7}]))
    );
}

#[test]
fn a_query_that_depends_on_numbers_in_text_must_say_how_to_read_them() {
    let items = json!([
        {"price": "9.50", "id": "1234567890123456788", "release": "3.9"},
        {"price": "100.00", "id": "1234567890123456789", "release": "3.10"},
        {"price": "N/A", "id": "7", "release": "3.11"},
    ]);
    for (sql, expected) in [
        ("max(cast(price as real)) x from items", Some(json!(100.0))),
        ("sum(price) x from items", Some(json!(109.5))),
        (
            "price x from items where id = '1234567890123456789'",
            Some(json!("100.00")),
        ),
        (
            "count(*) x from items where cast(release as text) = '3.1'",
            Some(json!(0)),
        ),
        ("count(*) x from items where release = '3.1'", None),
        ("count(*) x from items where price > 50", None),
        ("count(*) x from items where id = 7", None),
        ("max(price) x from items where price != 'N/A'", None),
    ] {
        match (select(&items, &format!("select {sql}")), expected) {
            (rows, Some(expected)) => assert_eq!(rows, Ok(json!([{"x": expected}])), "{sql}"),
            (refusal, None) => assert!(refusal.unwrap_err().contains("as numbers"), "{sql}"),
        }
    }
}

#[test]
fn a_query_can_only_read_the_table_and_a_mistake_lists_the_columns() {
    for sql in [
        r#"select count(*) from items where "stat" = 'done'"#,
        "delete from items",
        "select 1; select 2",
        "",
        "pragma hard_heap_limit = 1",
        "select * from pragma_database_list",
        "select sql from sqlite_master",
        "attach ':memory:' as other",
        "vacuum",
        "select length(zeroblob(900000000))",
        "with recursive r(n) as (select 1 union all select n + 1 from r) select n from r",
        "with recursive r(n) as (select 1 union all select n + 1 from r) \
         select zeroblob(60000) || n from r order by random()",
    ] {
        let refusal = select(&json!([{"id": 1, "state": "done"}]), sql).unwrap_err();
        assert!(refusal.contains("columns: id, state."), "{sql}: {refusal}");
    }
}
