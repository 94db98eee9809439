use super::*;
use crate::contract::UnixTime;

#[track_caller]
fn check(paths: &[&str], body: Value, data: Value) -> Value {
    let result = Tool::new(summary(paths)).result(&ok(&body));
    assert_eq!(result["data"], data);
    result
}

#[test]
fn only_the_summary_passes() {
    let user = json!({"email": "a@b.c", "phone": "555"});
    check(
        &["id", "user.email"],
        json!({"id": 7, "x": 1, "user": user}),
        json!({"id": 7, "user": {"email": "a@b.c"}}),
    );
    check(
        &["user.email"],
        json!([{"user": [[user], null]}]),
        json!([{"user": [[{"email": "a@b.c"}], null]}]),
    );
    check(
        &["user", "user.email"],
        json!({"user": user, "x": 1}),
        json!({"user": user}),
    );
    check(
        &["user.id"],
        json!({"id": 1, "user": {"id": 2, "user": {"id": 3}}}),
        json!({"user": {"id": 2}}),
    );
}

#[test]
fn a_field_of_another_type_passes_as_it_is() {
    let body = json!({"id": "T-7", "status": {"code": 3}, "user": null});
    let result = check(&["id", "status", "user.email"], body.clone(), body);
    assert_eq!(message(&result), "");
}

#[test]
fn a_plain_value_in_place_of_an_object_is_left_out() {
    let result = check(
        &["id", "user.email"],
        json!({"id": 7, "user": "Ada, 555"}),
        json!({"id": 7, "user": null}),
    );
    assert!(message(&result).contains("`user`"));
    check(&["id"], json!("Ada, 555"), json!(null));
    check(&["id"], json!(["Ada", {"id": 1}]), json!([null, {"id": 1}]));
}

#[test]
fn a_reply_that_is_no_json_is_left_out() {
    for reply in [
        typed("text/csv", "id,phone\n7,555"),
        typed("application/json", "{\"phone\":555"),
        typed("image/png", "555"),
    ] {
        let success = Tool::new(summary(&["id"])).present(&reply).unwrap();
        assert_eq!((&success.data, &success.media), (&Value::Null, &None));
        assert!(message(&envelope(success)).contains("left out"));
    }
}

#[test]
fn a_reply_without_any_summary_field_names_its_own() {
    let result = check(&["id"], json!({"ticket": {"id": 7}, "ok": true}), json!({}));
    assert!(message(&result).ends_with("It has: ticket, ok."));
    let result = check(
        &["items.id"],
        json!({"items": [{"uuid": 7}]}),
        json!({"items": [{}]}),
    );
    assert!(message(&result).ends_with("It has: uuid."));
    let result = check(
        &["items.id"],
        json!({"items": [], "ok": true}),
        json!({"items": []}),
    );
    assert_eq!(message(&result), "");
}

#[test]
fn cursors_and_totals_travel_beside_data() {
    for (mut body, paging) in [
        (
            json!({"next": "c2", "total": 9, "region": "eu"}),
            json!({"next": "c2", "total": 9}),
        ),
        (
            json!({"has_more": true, "request_id": "q"}),
            json!({"has_more": true}),
        ),
        (
            json!({"@odata.nextLink": "https://n"}),
            json!({"@odata.nextLink": "https://n"}),
        ),
        (
            json!({"metadata": {"continue": "c2", "owner": "x"}}),
            json!({"metadata.continue": "c2"}),
        ),
        (
            json!({"_links": {"next": {"href": "/2"}, "self": {"href": "/1"}}}),
            json!({"_links.next.href": "/2"}),
        ),
        (
            json!({"pagination": {"token": "c2"}, "token": "t"}),
            json!({"pagination.token": "c2"}),
        ),
        (
            json!({"id": 1, "total": 990, "nextPageToken": "c2"}),
            json!({"nextPageToken": "c2"}),
        ),
        (json!({"order_id": 1, "total": 990}), json!(null)),
        (
            json!({"bookmark": "g1", "nbHits": 90}),
            json!({"bookmark": "g1", "nbHits": 90}),
        ),
    ] {
        body["items"] = json!([{"id": 1, "cursor": "own"}]);
        let result = check(&["items.id"], body, json!({"items": [{"id": 1}]}));
        assert_eq!(result["paging"], paging);
    }
}

#[test]
fn fields_get_new_names_units_and_readable_times() {
    let mut shape = summary(&["lines.amt", "lines.ts", "seen", "never"]);
    let fields = shape.summary.as_mut().unwrap();
    (fields[0].rename, fields[0].unit) = (Some("amount".into()), Some("cents".into()));
    fields[1].rename = Some("created".into());
    let time = |(path, milliseconds)| UnixTime {
        path: steps(path),
        milliseconds,
    };
    shape.unix_times = [
        ("lines.ts", false),
        ("seen", true),
        ("never", false),
        ("hidden", false),
    ]
    .map(time)
    .into();
    let body = json!({
        "lines": [{"amt": 5, "ts": 1_700_000_000}, {"ts": 1e300}],
        "seen": "1700000000500",
        "never": 0,
        "hidden": 1,
    });
    let result = Tool::new(shape).result(&ok(&body));
    assert_eq!(result["units"], json!({"lines.amount": "cents"}));
    assert_eq!(
        result["data"],
        json!({
            "lines": [
                {"amount": 5, "created": 1_700_000_000, "created_iso": "2023-11-14T22:13:20Z"},
                {"created": 1e300},
            ],
            "seen": "1700000000500", "seen_iso": "2023-11-14T22:13:20.5Z", "never": 0,
        })
    );
}

#[test]
fn long_text_gives_way_before_chosen_fields_and_items() {
    let body = many(20, |n| json!({"id": n, "zeta": "z", "body": prose(500)}));
    let result = Tool::new(summary(&["id", "zeta", "body"])).result(&ok(&body));
    assert_eq!(
        result["data"][19],
        json!({"id": 19, "zeta": "z", "body": prose(50) + "…"})
    );
    assert_eq!(result["omitted"], json!({"items.body": 20 * 2700}));
}
