use super::*;
use crate::contract::FailureRule;
use crate::outcome::{Effect, ErrorCode};
use crate::response::effect_of;

const PAGE: &str = "<!DOCTYPE html><title>Shop</title><p>Welcome</p>";
const SIGN_IN: &str = "<html><title>Sign in</title></html>";

fn tool(method: &str, change: impl FnOnce(&mut Definition)) -> Tool {
    let effectful = json!({"key": {"header": "Key"}, "honoured": false, "recorded": true});
    let mut definition = Definition::default();
    definition.request.method = method.to_owned();
    definition.request.accept = Some("application/json".to_owned());
    if method == "POST" {
        definition.policy.repetition =
            serde_json::from_value(json!({"effectful": effectful})).unwrap();
    }
    change(&mut definition);
    Tool {
        definition: Arc::new(definition),
        ..Tool::plain()
    }
}

/// The effect of a false success, having checked that only such a reply fails.
#[track_caller]
fn judged(tool: &Tool, reply: &Reply) -> Option<Effect> {
    let effect = effect_of(reply, &tool.definition);
    assert_eq!(tool.present(reply).is_err(), effect.is_some());
    effect
}

#[track_caller]
fn check(method: &str, effect: Option<Effect>, bodies: Value) {
    for body in bodies.as_array().unwrap() {
        assert_eq!(judged(&tool(method, |_| {}), &ok(body)), effect, "{body}");
    }
}

#[test]
fn a_false_flag_with_no_id_is_a_certain_refusal() {
    let bodies = json!([
        {"ok": false, "error": "missing_scope", "needed": "chat:write"},
        {"Success": false, "request_id": "r1", "errors": [{"code": 7, "message": "no"}]},
    ]);
    check("GET", Some(Effect::Nothing), bodies.clone());
    check("POST", Some(Effect::Nothing), bodies);
}

#[test]
fn other_envelopes_are_only_guessed_to_be_failures() {
    let bodies = json!([
        {"status": "error", "errorType": "bad_data", "error": "no"},
        {"status": "fail", "data": {"title": "is required"}},
        {"errors": [{"message": "no"}], "data": {"createUser": null}},
        {"jsonrpc": "2.0", "id": 1, "error": {"code": -32601, "message": "no"}},
        [{"jsonrpc": "2.0", "id": 1, "result": 7}, {"jsonrpc": "2.0", "id": 2, "error": {"code": 1}}],
        {"Response": {"Error": {"Code": "AuthFailure", "Message": "no"}, "RequestId": "r"}},
        {"code": 500, "msg": "系统繁忙", "data": null, "timestamp": 1},
        {"errcode": "40001", "errmsg": "no", "trace_id": "t"},
        {"status": "REQUEST_DENIED", "error_message": "no", "results": []},
        {"success": false, "data": {"order_id": 5}},
        {"success": false, "data": {"order_number": "A-5"}},
        {"success": false, "created": 3, "errors": ["row 4"]},
        {"error": true, "message": "no"},
        {"isError": true},
        {"success": 0, "message": "no"},
        {"status": false, "message": "no"},
        {"result": "error", "error-type": "invalid-key"},
        {"status": "error", "name": "ValidationError"},
        {"status": "error", "message": "denied", "uid": 1000, "gid": 1000},
        {"_status": "ERR", "_error": {"code": 422, "message": "no"}},
        {"meta": {"code": 400, "error_message": "no"}},
        {"status": {"code": 400, "message": "no"}, "data": []},
        {"errcode": 40013, "errmsg": "no", "rid": "a"},
    ]);
    check("GET", Some(Effect::Done), bodies.clone());
    check("POST", Some(Effect::Done), bodies);
    check(
        "POST",
        Some(Effect::Done),
        json!([{"id": 5, "success": false}]),
    );
    let locked = json!([{"id": 5, "ok": false, "error": "locked"}]);
    check("DELETE", Some(Effect::Done), locked);
    let xml = typed(
        "text/xml",
        "<?xml version=\"1.0\"?>\n<Error><Code>Busy</Code></Error>",
    );
    assert_eq!(judged(&tool("PUT", |_| {}), &xml), Some(Effect::Done));
}

#[test]
fn records_and_successes_are_data() {
    let bodies = json!([
        {"id": 5, "errors": ["row 3 was skipped"]},
        {"id": 5, "status": "error", "message": "disk full"},
        {"uid": "a1", "status": "error", "size": 3},
        {"name": "db", "status": "error"},
        {"errors": [{"message": "no"}], "data": {"user": {"name": "Ada"}}},
        {"code": 0, "msg": "ok"},
        {"code": "000000", "msg": "created"},
        {"code": 200, "message": "created"},
        {"code": 1, "msg": "操作成功"},
        {"code": 7, "message": "Seven", "country": "Kazakhstan"},
        {"status": 1, "message": "deleted"},
        {"ok": true, "error": "deprecated"},
        {"error": null, "errors": []},
        {"error": {"code": 0, "message": "fine"}},
        [{"ok": false}],
        {"error": false, "message": "saved"},
        {"success": 0, "failure": 0},
        {"status": false},
        {"sid": "SM1", "status": "error"},
        {"meta": {"code": 200, "message": "found"}},
        {"status": {"code": 9, "message": "stopped"}, "spec": {"size": 1}},
    ]);
    check("GET", None, bodies.clone());
    check("POST", None, bodies);
    check(
        "GET",
        None,
        json!([{"id": 5, "success": false}, {"status": "failed", "error": "x"}]),
    );
    let listing = tool("GET", |it| {
        it.request.path = "/projects/1/errors".to_owned()
    });
    assert_eq!(judged(&listing, &ok(&json!({"errors": ["a"]}))), None);
}

#[test]
fn a_rule_replaces_the_guess() {
    let ruled = |failure| tool("POST", |it| it.shape.failure = failure);
    let by_code = ruled(FailureRule::Field {
        path: steps("head.rc"),
        unless: vec![json!(0)],
    });
    for (body, effect) in [
        (json!({"head": {"rc": 7}, "id": 1}), Some(Effect::Nothing)),
        (json!({"head": {"rc": "0"}}), None),
        (json!({"ok": false}), None),
    ] {
        assert_eq!(judged(&by_code, &ok(&body)), effect, "{body}");
    }
    for reply in [ok(&json!({"ok": false})), typed("text/html", SIGN_IN)] {
        assert_eq!(judged(&ruled(FailureRule::Never), &reply), None);
    }
}

#[test]
fn a_web_page_is_no_answer() {
    let redirect = |location| reply(303, &[("location", location)], "");
    for (reply, read_code) in [
        (typed("text/html", PAGE), ErrorCode::UpstreamError),
        (
            typed("text/html", "<br /><b>Fatal error</b>"),
            ErrorCode::UpstreamError,
        ),
        (typed("application/json", SIGN_IN), ErrorCode::Unauthorized),
        (reply(203, &[], SIGN_IN), ErrorCode::Unauthorized),
        (redirect("/users/sign_in?to=a"), ErrorCode::Unauthorized),
        (redirect("https://login.id.test/a"), ErrorCode::Unauthorized),
    ] {
        let code = |method| tool(method, |_| {}).present(&reply).unwrap_err().code;
        assert_eq!(
            [code("GET"), code("POST")],
            [read_code, ErrorCode::OutcomeUnknown]
        );
        assert_eq!(judged(&tool("POST", |_| {}), &reply), Some(Effect::Unknown));
    }
    for reply in [redirect("/authors/1"), typed("text/html", "OK")] {
        assert_eq!(judged(&tool("POST", |_| {}), &reply), None);
    }
    let rendering = tool("POST", |it| {
        it.request.accept = Some("text/html".to_owned())
    });
    assert_eq!(judged(&rendering, &typed("text/html", PAGE)), None);
}

#[test]
fn a_file_is_no_envelope_and_says_if_it_is_not_valid_text() {
    let file = |media_type, body: &[u8]| {
        let name = ("content-disposition", "inline; filename=a.json");
        reply(200, &[("content-type", media_type), name], body)
    };
    let (tool, error) = (tool("GET", |_| {}), br#"{"status": "error"}"#);
    assert_eq!(judged(&tool, &file("text/plain", error)), None);
    assert_eq!(
        judged(&tool, &file("application/json", error)),
        Some(Effect::Done)
    );
    assert!(message(&tool.result(&file("text/plain", b"caf\xe9"))).contains("not valid text"));
}
