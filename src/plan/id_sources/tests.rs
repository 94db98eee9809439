use serde_json::{Value, json};

use super::*;
use crate::plan::{self, MAX_DESCRIPTION_LEN, Options};

/// An operation as `METHOD /path name`, with any further members that it has in the spec.
type Declared = (&'static str, Value);

fn plain(lines: &[&'static str]) -> Vec<Declared> {
    lines.iter().map(|&line| (line, json!({}))).collect()
}

fn planned(operations: &[Declared]) -> (Api, Vec<Tool>) {
    let mut spec = json!({"openapi": "3.0.3", "info": {"title": "T", "version": "1"}, "paths": {}});
    for (line, members) in operations {
        let [method, path, name] = line.split(' ').collect::<Vec<_>>()[..] else {
            panic!("{line}");
        };
        let mut operation = json!({"operationId": name, "summary": "Does it", "responses": {}});
        operation
            .as_object_mut()
            .unwrap()
            .extend(members.as_object().unwrap().clone());
        spec["paths"][path][method.to_lowercase()] = operation;
    }
    let api = crate::spec::normalise::from_text(&spec.to_string()).unwrap();
    let tools = plan::plan(&api, None, &Options::default()).unwrap().tools;
    (api, tools)
}

fn source_tools(tool: &Tool) -> Vec<&str> {
    let sources = tool.search.id_sources.iter();
    Vec::from_iter(sources.flat_map(|it| &it.tools).map(String::as_str))
}

/// The last operation gets this hint and these sources.
#[track_caller]
fn check(operations: &[Declared], hint: &str, sources: &[&str]) {
    let tool = planned(operations).1.pop().unwrap();
    let (_, found) = tool.description.split_once("Get ").unwrap_or_default();
    assert_eq!(found, hint);
    assert_eq!(source_tools(&tool), sources);
}

fn requiring(name: &str, description: &str) -> Value {
    let schema = json!({"type": "string"});
    json!({"parameters": [{
        "name": name,
        "in": "query",
        "required": true,
        "description": description,
        "schema": schema,
    }]})
}

fn replying(schema: Value) -> Value {
    let content = json!({"application/json": {"schema": schema}});
    json!({"responses": {"200": {"description": "", "content": content}}})
}

fn object(fields: &[&str]) -> Value {
    let properties = fields
        .iter()
        .map(|&name| (name.to_owned(), json!({"type": "string"})));
    json!({"type": "object", "properties": Value::Object(properties.collect())})
}

fn array(fields: &[&str]) -> Value {
    json!({"type": "array", "items": object(fields)})
}

#[test]
fn each_placeholder_comes_from_its_collection_the_last_first() {
    let operations = plain(&[
        "GET /me/farms own_farms",
        "GET /farms/search find_farms",
        "GET /farms farms",
        "GET /goats all_goats",
        "GET /farms/{farm}/goats goats",
        "POST /farms/{farm}/goats/{goatId}:feed feed",
    ]);
    let sources = ["goats", "farms", "find_farms", "own_farms"];
    check(&operations, "goatId from goats, farm from farms.", &sources);
}

#[test]
fn a_resource_without_a_list_is_searched_or_found_under_another() {
    let searched = plain(&["GET /search/people find", "GET /person/{id}/awards awards"]);
    check(&searched, "id from find.", &["find"]);
    let nested = plain(&["GET /farms/{id}/goats goats", "DELETE /goats/{id} sell"]);
    check(&nested, "id from goats.", &["goats"]);
}

#[test]
fn a_general_search_supplies_the_kinds_that_it_offers() {
    let kinds = json!({"type": "array", "items": {"type": "string", "enum": ["goat", "farms"]}});
    let search = json!({"parameters": [{"name": "type", "in": "query", "schema": kinds}]});
    let with = |line| [("GET /v1/search find", search.clone()), (line, json!({}))];
    check(&with("GET /v1/farms/{id} farm"), "id from find.", &["find"]);
    check(&with("GET /v1/barns/{id} barn"), "", &[]);
}

#[test]
fn the_current_user_supplies_only_their_own_id() {
    let operations = plain(&["GET /users/me me", "POST /users/{user_id}/notes note"]);
    check(&operations, "your own user_id from me.", &["me"]);
}

#[test]
fn ids_outside_of_the_path_go_by_name_or_description() {
    let with = |line, members| [("GET /goats goats", json!({})), (line, members)];
    let schema = json!({"type": "object", "required": ["parent_goat_id"], "properties": {
        "parent_goat_id": {"type": "integer"},
    }});
    let content = json!({"application/json": {"schema": schema}});
    let body = json!({"requestBody": {"required": true, "content": content}});
    for (operations, hint) in [
        (with("POST /births add", body), "parent_goat_id from goats."),
        (
            with("GET /milk milk", requiring("goatIds", "")),
            "goatIds from goats.",
        ),
        (
            with("GET /milk milk", requiring("goat", "The ID of a goat.")),
            "goat from goats.",
        ),
        (
            with("POST /goats/rate rate", requiring("id", "")),
            "id from goats.",
        ),
    ] {
        check(&operations, hint, &["goats"]);
    }
    check(
        &with("GET /milk milk", requiring("goat", "Its breed.")),
        "",
        &[],
    );
}

#[test]
fn a_remote_procedure_supplies_what_its_reply_lists() {
    let reply = replying(json!({"type": "object", "properties": {"rooms": array(&["id"])}}));
    let operations = [
        ("GET /admin.chats.list everything", reply.clone()),
        ("GET /chats.list chats", reply),
        ("POST /message.send send", requiring("room", "Room ID")),
    ];
    check(&operations, "room from chats.", &["chats"]);
}

#[test]
fn what_is_added_to_a_collection_is_not_found_in_it() {
    let with = |line| plain(&["GET /goats goats", "GET /herd/members members", line]);
    check(
        &with("PUT /herd/members/{goat_id} add"),
        "goat_id from goats.",
        &["goats"],
    );
    let removed = with("DELETE /herd/members/{id} remove");
    check(&removed, "id from members.", &["members"]);
}

#[test]
fn a_create_is_not_told_to_look_up_its_new_id() {
    let lists = plain(&[
        "GET /goats goats",
        "GET /goats/search find",
        "GET /farms/{a}/goats own",
    ]);
    for create in [
        ("POST /goats add_goat", requiring("id", "")),
        ("POST /goats goat", requiring("goat_id", "")),
        ("POST /goats/create create", requiring("goat_id", "")),
        ("PUT /goats/{goat_id} create_or_update", json!({})),
        ("PUT /farms/{a}/goats/{goat_id} create_goat", json!({})),
    ] {
        check(&[lists.clone(), vec![create]].concat(), "", &[]);
    }
}

#[test]
fn a_hint_follows_a_closed_sentence() {
    for (own, closed) in [
        ("Feeds it", "Feeds it."),
        ("Feeds:", "Feeds."),
        ("喂！", "喂！"),
    ] {
        let feed = (
            "PUT /goats/{id} feed",
            json!({"description": own, "summary": ""}),
        );
        let (_, tools) = planned(&[("GET /goats goats", json!({})), feed]);
        assert_eq!(tools[1].description, format!("{closed} Get id from goats."));
    }
}

#[test]
fn a_read_by_ids_supplies_none() {
    let operations = [
        ("GET /users several", requiring("ids", "")),
        ("GET /users/{id}/notes notes", json!({})),
    ];
    check(&operations, "", &[]);
}

#[test]
fn no_hint_is_given_on_weak_evidence() {
    let deprecated = json!({"deprecated": true});
    for operations in [
        // Names are known to the user, and writes supply nothing.
        plain(&["GET /users users", "GET /users/{username} user"]),
        plain(&["POST /goats add", "GET /goats/{id} goat"]),
        // These are other keys.
        plain(&[
            "GET /keys keys",
            "DELETE /farms/{name}/keys/{key_id} remove",
        ]),
        plain(&["GET /admin/keys keys", "DELETE /keys/{id} remove"]),
        vec![
            ("GET /vault/keys vault_keys", deprecated),
            ("GET /keys keys", json!({})),
            ("DELETE /vault/keys/{id} remove", json!({})),
        ],
        // This is no list.
        vec![
            ("GET /status status", replying(object(&["uptime"]))),
            ("GET /status/{id} one_status", json!({})),
        ],
    ] {
        check(&operations, "", &[]);
    }
}

#[test]
fn a_bound_id_and_a_summary_without_ids_get_no_link() {
    let (api, mut tools) = planned(&plain(&["GET /goats goats", "GET /goats/{id} goat"]));
    let mut bound = tools.clone();
    bound[1].input.clear();
    tools[0].summary = Some(plan::FieldType::Object(Vec::new()));
    for mut tools in [bound, tools] {
        link(&api, &mut tools);
        assert_eq!(source_tools(&tools[1]), [""; 0]);
    }
}

#[test]
fn a_full_description_makes_room_for_the_hint() {
    let long = json!({"description": "Très long. ".repeat(200)});
    let (_, tools) = planned(&[
        ("GET /goats goats", json!({})),
        ("GET /goats/{id} goat", long),
    ]);
    let description = &tools[1].description;
    assert!(
        description.ends_with("long. Get id from goats."),
        "{description}"
    );
    assert!(description.chars().count() <= MAX_DESCRIPTION_LEN);
}
