use serde_json::json;

use super::*;
use crate::curate::testing::{api_with, helpdesk, plan_of, reads};
use crate::spec::model::Api;

/// Checks that there is no advice, or else one line that opens as `expected`.
#[track_caller]
fn check(api: &Api, annotations: &str, expected: Option<&str>) {
    let advice = advice(&plan_of(api, annotations));
    match (advice.as_slice(), expected) {
        ([], None) => {}
        ([line], Some(opening)) if line.starts_with(opening) => {}
        _ => panic!("expected {expected:?}, but got {advice:#?}"),
    }
}

#[test]
fn a_curated_server_gets_none() {
    assert_eq!(advice(&helpdesk().1), [""; 0]);
}

#[test]
fn descriptions_must_say_something() {
    let vague = Some("Vague description: get_user.");
    for (summary, expected) in [
        ("", Some("No description: get_user.")),
        ("TODO", vague),
        ("getUser", vague),
        ("Get user", vague),
        ("Gets the data", vague),
        ("查询", vague),
        ("Get the signed-in user", None),
        ("Current profile", None),
        ("查询当前用户", None),
    ] {
        let api = api_with([(
            "GET /me",
            json!({"operationId": "getUser", "summary": summary}),
        )]);
        check(&api, "version: 1", expected);
    }
}

#[test]
fn a_group_and_an_id_hint_do_not_pass_for_a_description() {
    let api = api_with([
        ("GET /pets", json!({"summary": "List the pets for sale"})),
        ("GET /pets/{id}", json!({})),
    ]);
    check(
        &api,
        "groups: {pet: {match: '/**'}}",
        Some("No description: pet_get_pets_id."),
    );
}

#[test]
fn two_tools_must_not_read_the_same() {
    let api = api_with(["a", "b"].map(|id| {
        (
            format!("GET /{id}"),
            json!({"operationId": id, "summary": "Show the stock"}),
        )
    }));
    check(&api, "version: 1", Some("Same description: a beside b."));
}

#[test]
fn only_verbs_of_one_meaning_are_synonyms() {
    for (one, other, alike) in [
        ("get_user", "query_user", true),
        ("user_get", "fetch_user", true),
        ("get_users", "list_users", true),
        ("find_user", "query_user", true),
        ("label_remove", "label_delete", true),
        ("get_user", "list_users", false),
        ("users_get", "users_list", false),
        ("fetch_address", "list_address", false),
        ("list_users", "search_users", false),
        ("get_user", "update_user", false),
        ("get_user", "query_order", false),
    ] {
        let api = api_with([
            (
                "POST /a",
                json!({"operationId": one, "summary": "Acts in one way"}),
            ),
            (
                "POST /b",
                json!({"operationId": other, "summary": "Acts in another way"}),
            ),
        ]);
        let expected = format!("Names that mean the same: {one} beside {other}.");
        check(&api, "version: 1", alike.then_some(&expected));
        check(
            &api,
            &format!("tools: {{{one}: {{description: Faster than {other}}}}}"),
            None,
        );
    }
}

#[test]
fn only_listed_tools_can_be_too_many() {
    check(&reads(20), "version: 1", None);
    check(&reads(21), "version: 1", Some("21 tools are listed"));
    check(&reads(21), "listing: search", None);
    check(&reads(50), "version: 1", None);
    check(
        &reads(50),
        "defaults: {pinned: true}",
        Some("50 tools are listed"),
    );
    check(&reads(1), "allow: []", Some("No operation is served."));
}

#[test]
fn an_identity_should_be_bound() {
    for (name, rule, is_flagged) in [
        ("user_id", "{description: Whose}", true),
        ("X-Tenant-ID", "{description: Whose}", true),
        ("accountSid", "{description: Whose}", true),
        ("user_id", "{from: 'claim:sub'}", false),
        ("user_id", "{schema: {enum: [a, b]}}", false),
        ("order_id", "{description: Which}", false),
    ] {
        let parameter = json!({"name": name, "in": "query", "schema": {"type": "string"}});
        let api = api_with([(
            "GET /a",
            json!({"summary": "List open orders", "parameters": [parameter]}),
        )]);
        let expected = format!("The model chooses `{name}` (in get_a).");
        check(
            &api,
            &format!("defaults: {{params: {{{name}: {rule}}}}}"),
            is_flagged.then_some(&expected),
        );
    }
}

#[test]
fn a_user_who_is_looked_up_is_no_identity() {
    let api = api_with([
        ("GET /users", json!({"summary": "List the team's members"})),
        (
            "GET /users/{user_id}",
            json!({"summary": "Show one member"}),
        ),
    ]);
    check(&api, "version: 1", None);
}

#[test]
fn a_large_spec_gets_a_digest() {
    let api = api_with((0..200).map(|n| (format!("GET /a{n}"), json!({}))));
    check(
        &api,
        "version: 1",
        Some("No description: get_a0, get_a1, get_a2 and 197 more."),
    );
}

#[test]
fn credentials_that_the_server_does_not_supply_are_named() {
    let api = |scheme| {
        let schema = json!({"required": ["key"], "properties": {"key": {"type": "string"}}});
        let mut spec = crate::curate::testing::spec_with([(
            "POST /a",
            json!({
                "operationId": "ring",
                "summary": "Sound the office bell",
                "security": [{"main": []}],
                "requestBody": {
                    "required": true,
                    "content": {"application/json": {"schema": schema}},
                },
            }),
        )]);
        spec["components"] = json!({"securitySchemes": {"main": scheme}});
        crate::curate::testing::api_of(&spec)
    };
    let digest = api(json!({"type": "http", "scheme": "digest"}));
    check(&digest, "version: 1", Some("No credential is sent by ring"));
    check(&digest, "auth: basic", None);
    let broken = api(json!({"type": "apiKey", "in": "body", "name": "key"}));
    let cause = "No credential is sent by ring: the spec's scheme `main` cannot be read \
                 (unknown variant `body`";
    check(&broken, "version: 1", Some(cause));
    let key = api(json!({"type": "apiKey", "in": "query", "name": "key"}));
    check(
        &key,
        "version: 1",
        Some("The model is asked for the credential `key`"),
    );
    check(
        &key,
        "defaults: {params: {key: {from: 'env:SHOP_MCP_MAIN'}}}",
        None,
    );
}
