use super::*;

const BODY: &str = "requestBody: {content: {application/json: {schema: {properties: {
    id: {readOnly: true}, size: {}, owner: {}, login: {properties: {
        pin: {writeOnly: true}, since: {readOnly: true}}}}}}}}";

fn definitions(operations: &[(&str, &str)], annotations: &str) -> Vec<Value> {
    let tools = planned(&spec(operations, ""), annotations).tools;
    tools.iter().map(|it| as_json(&it.definition)).collect()
}

fn patch(kinds: &[&str], schema: &str, rules: &str) -> (Value, String) {
    let content = |kind: &&str| format!("application/{kind}: {{schema: {schema}}}");
    let content = Vec::from_iter(kinds.iter().map(content)).join(", ");
    let body = format!("requestBody: {{content: {{{content}}}}}");
    let spec = spec(&[("PATCH /app", &body), ("GET /app", "")], "");
    let mut tools = planned(&spec, &format!("tools: {{PATCH /app: {{{rules}}}}}")).tools;
    tools.retain(|tool| tool.method() == "PATCH");
    let update = as_json(&tools[0].definition.update);
    let kinds = json!([update["merge"], update["edit"]["merge"]]);
    (kinds, tools.remove(0).description)
}

#[test]
fn an_update_knows_its_reader_and_what_it_may_not_touch() {
    let operations = [
        ("GET /apps/{name}", "operationId: getApp"),
        ("PUT /apps/{app}/", &format!("operationId: put, {BODY}")),
        ("PUT /lone", BODY),
    ];
    let tools = definitions(&operations, "tools: {put: {params: {owner: {hide: true}}}}");
    assert_eq!(
        tools[1]["reader"],
        json!({"tool": "get_app", "arguments": [["name", "app"]]})
    );
    assert_eq!(
        tools[1]["update"],
        json!({
            "edit": {"merge": "replace", "media_type": "application/json"},
            "read_only": [["login", "since"]],
            "write_only": [["login", "pin"]],
            "locked": ["owner"],
        })
    );
    assert_eq!(tools[2]["update"].get("edit"), None);
}

#[test]
fn lists_searches_and_look_ups_show_the_resource() {
    let (zone, name) = (json!({"argument": "z"}), json!({"reply": "name"}));
    for (route, ids, is_list) in [
        (
            "GET /zones/{z}/apps/{a}",
            json!([zone, {"argument": "a"}]),
            false,
        ),
        ("GET /zones/{z}/apps", json!([zone, name]), true),
        ("POST /zones/{z}/apps", json!([zone, name]), false),
        ("GET /zones/{z}/apps/search", json!([zone, name]), true),
        ("PUT /zones/{z}/apps/slug/{s}", json!([zone, name]), false),
        ("GET /apps", json!([{"reply": "zone"}, name]), true),
        ("GET /zones/{z}/apps/{a}/logs", Value::Null, false),
    ] {
        let tools = definitions(&[(route, ""), ("PUT /zones/{zone}/apps/{name}", BODY)], "");
        let shows = &tools[0]["shows"];
        let key = shows["keys"].as_array().and_then(|keys| keys.last());
        assert_eq!(*key.map_or(&Value::Null, |it| &it["ids"]), ids, "{route}");
        assert_eq!(shows["is_list"] == true, is_list, "{route}");
    }
}

#[test]
fn a_patch_merges_lists_if_it_can_and_says_how_it_merges() {
    let all = [
        "json-patch+json",
        "merge-patch+json",
        "strategic-merge-patch+json",
    ];
    let (kinds, description) = patch(&all, "{type: object}", "");
    assert_eq!(kinds, json!(["strategic", "json_patch"]));
    assert!(description.contains("lists with a merge key"));
    let chosen = "media_type: application/merge-patch+json";
    let (kinds, description) = patch(&all, "{type: object}", chosen);
    assert_eq!(kinds, json!(["merge_patch", "json_patch"]));
    assert!(description.contains("a list replaces the whole list"));
    let aliases = ["json-patch+json", "json"];
    let (kinds, _) = patch(&aliases, "{properties: {a: {}}}", "");
    assert_eq!(kinds, json!(["members", "members"]));
}

#[test]
fn a_media_type_must_be_one_of_the_operation() {
    check_refused(
        &spec(&[("PUT /app", BODY)], ""),
        &[("defaults: {media_type: text/csv}", "application/json")],
    );
}

#[test]
fn headers_are_shown_where_a_model_needs_them() {
    let created = "responses: {201: {description: ok, headers: {X-Id: {}, Location: {}}}}";
    let guarded = "parameters: [{name: If-Match, in: header}]";
    let operations = [
        ("POST /docs", created),
        ("GET /docs", ""),
        ("GET /docs/{id}", ""),
        ("DELETE /docs/{id}", guarded),
    ];
    let shapes = definitions(&operations, "")
        .into_iter()
        .map(|it| it["shape"].clone());
    assert_eq!(
        shapes.take(3).collect::<Value>(),
        json!([{"headers": ["X-Id"], "shows_etag": true}, null, {"shows_etag": true}])
    );
}

#[test]
fn a_read_of_only_some_fields_is_no_ground_for_an_edit() {
    let get = "operationId: get, parameters: [{in: query, name: fields, schema: {type: string}}]";
    let operations = [("GET /apps/{id}", get), ("PUT /apps/{id}", BODY)];
    let bound = "tools: {get: {params: {fields: {value: size}}}}";
    for (annotations, can_edit) in [("", true), (bound, false)] {
        let tools = definitions(&operations, annotations);
        assert_eq!(tools[1]["update"].get("edit").is_some(), can_edit);
    }
}

#[test]
fn a_post_to_a_resource_that_can_be_read_is_an_update() {
    let post = format!("operationId: updateApp, {BODY}");
    let operations = [("POST /apps/{id}", &*post), ("GET /apps/{id}", "")];
    let update = &definitions(&operations, "")[0]["update"];
    assert_eq!(
        (&update["merge"], update.get("edit")),
        (&json!("members"), None)
    );
    assert_eq!(definitions(&operations[..1], "")[0].get("update"), None);
}

#[test]
fn a_write_only_member_is_known_however_it_is_declared() {
    for (hook, rules, is_redacted) in [
        ("{type: string, format: uri, writeOnly: true}", "", true),
        ("{items: {format: uri, writeOnly: true}}", "", true),
        ("{additionalProperties: {writeOnly: true}}", "", true),
        ("{format: uri, writeOnly: true}", "hook: {value: a}", true),
        ("{writeOnly: true}", "hook: {hide: true}", false),
    ] {
        let schema = format!("{{properties: {{size: {{}}, hook: {hook}}}}}");
        let body = format!("requestBody: {{content: {{application/json: {{schema: {schema}}}}}}}");
        let tool = only_tool("PUT /app", &body, &format!("params: {{{rules}}}")).definition;
        assert_eq!(tool.update.unwrap().write_only, [["hook"]], "{hook}");
        assert_eq!(tool.shape.redact == [["hook"]], is_redacted, "{hook}");
    }
}

#[test]
fn write_only_members_are_found_among_too_many_secrets_to_list() {
    let keys = (0..70).map(|it| format!("k{it}: {{properties: {{pin: {{writeOnly: true}}}}}}"));
    let keys = Vec::from_iter(keys).join(", ");
    let shared = format!("components: {{schemas: {{Keys: {{properties: {{{keys}}}}}}}}}");
    let body = "requestBody: {content: {application/json: {schema: {properties: {
        keys: {$ref: '#/components/schemas/Keys'}}}}}}";
    let mut plan = planned(&spec(&[("PUT /app", body)], &shared), "");
    let tool = plan.tools.remove(0).definition;
    assert!(tool.shape.redacts_all_marked);
    assert_eq!(tool.update.unwrap().write_only.len(), 70);
}

#[test]
fn a_long_description_keeps_how_a_patch_merges_and_where_its_id_comes_from() {
    let long = "It changes an app. ".repeat(80);
    let patch = format!(
        "description: {long}, requestBody: {{content: {{application/merge-patch+json: {{}}}}}}"
    );
    let operations = [("PATCH /apps/{id}", &*patch), ("GET /apps", "")];
    let text = &planned(&spec(&operations, ""), "").tools[0].description;
    let end = "an app. Objects in the body are merged, a list replaces the whole list, \
               and null removes. Get id from get_apps.";
    assert!(text.ends_with(end), "{text}");
    assert!(text.len() <= MAX_DESCRIPTION_LEN);
}
