use super::*;

fn with_rules(id: &str, rules: &str) -> Tool {
    desk_tool(&format!("tools: {{{id}: {{{rules}}}}}"), id)
}

fn spelled(kind: &FieldType) -> String {
    match kind {
        FieldType::List(items) => format!("[{}]", spelled(items)),
        FieldType::Object(fields) => {
            let fields = fields
                .iter()
                .map(|it| format!("{}: {}", it.name, spelled(&it.kind)));
            format!("{{{}}}", fields.collect::<Vec<_>>().join(", "))
        }
        scalar => format!("{scalar:?}"),
    }
}

#[test]
fn types_a_summary_after_the_reply() {
    let cases = [
        (
            "getTicket",
            "[id, id, labels, assignee.email]",
            "{id: Integer, labels: [String], assignee: {email: String}}",
        ),
        (
            "getTicket",
            "[assignee.email, assignee, 'extra?']",
            "{assignee: Json, extra: Json}",
        ),
        (
            "getTicket",
            "{path: cost, name: price, unit: cents}",
            "{price: Integer}",
        ),
        (
            "listTickets",
            "['@odata.count', 'items[].id']",
            "{@odata.count: Integer, items: [{id: Integer}]}",
        ),
        ("getOrder", "any.thing", "{any: {thing: Json}}"),
    ];
    for (id, summary, wanted) in cases {
        let tool = with_rules(id, &format!("summary: {summary}"));
        assert_eq!(spelled(&tool.summary.unwrap()), wanted);
    }
}

#[test]
fn the_output_schema_names_the_fields_but_binds_only_success() {
    let rules = "summary: [{path: items.cost, name: price, unit: cents}]";
    let definition = with_rules("listTickets", rules).definition;
    assert_eq!(
        as_json(definition.shape.summary),
        yaml("[{path: [items, cost], rename: price, unit: cents}]")
    );
    let usually = |schema: &str| format!("{{anyOf: [{{type: {schema}}}, {{}}]}}");
    let item = usually(&format!(
        "object, properties: {{price: {}}}",
        usually("integer")
    ));
    let items = usually(&format!("array, items: {item}"));
    let data = &usually(&format!("object, properties: {{items: {items}}}"));
    let wanted = format!(
        "{{type: object, required: [success], \
         properties: {{success: {{type: boolean}}, data: {data}}}}}"
    );
    assert_eq!(as_json(definition.output_schema), yaml(&wanted));
}

#[test]
fn every_result_fits_the_output_schema() {
    let schema = with_rules("listTickets", "summary: [items.id, items.created]")
        .definition
        .output_schema;
    let validator = jsonschema::validator_for(&as_json(schema)).unwrap();
    let results = [
        "{success: true, data: {items: [{id: T-7, created: 1, created_iso: x}, null]}, \
         omitted: {items: 3}}",
        "{success: true, data: {items: '[REDACTED]'}}",
        "{success: true, data: null, task_id: t}",
        "{success: false, error_code: NOT_FOUND, message: m, retryable: false}",
    ];
    for result in results {
        assert!(validator.is_valid(&yaml(result)), "{result}");
    }
}

#[test]
fn refuses_fields_that_the_reply_lacks() {
    check_refused(
        DESK,
        &[
            (
                "tools: {getTicket: {summary: [assignee.emial]}}",
                "Did you mean `email`?",
            ),
            (
                "tools: {listTickets: {summary: [status]}}",
                "Did you mean `items.status`?",
            ),
            ("tools: {getTicket: {summary: [zzz]}}", "end it in `?`"),
            ("tools: {getTicket: {summary: []}}", "has no fields"),
            (
                "tools: {getTicket: {summary: [id, {path: cost, name: id}]}}",
                "shown as `id`",
            ),
            (
                "tools: {getTicket: {redact: [phoen]}}",
                "Did you mean `phone`?",
            ),
            ("defaults: {redact: [phoen]}", "Did you mean `phone`?"),
            ("tools: {getTicket: {reveal: [door]}}", "`door_code`"),
            ("tools: {getTicket: {unix_times: [tuched]}}", "`touched`"),
        ],
    );
}

#[test]
fn a_token_that_a_tool_takes_back_is_an_id() {
    let parameters = "parameters: [{name: file_token, in: path}, {name: token, in: query}, \
        {name: reset_token, in: query}, {name: pin_token, in: query, schema: {format: password}}]";
    let plan = planned(&spec(&[("GET /files/{file_token}", parameters)], ""), "");
    assert_eq!(plan.service.redaction.id_tokens, ["file_token"]);
}

#[test]
fn a_failure_rule_names_a_field_of_the_reply() {
    let rule = |rules| as_json(with_rules("getTicket", rules).definition.shape.failure);
    assert_eq!(rule("failure: none"), "never");
    assert_eq!(
        rule("failure: {path: 'rc?', unless: 0}"),
        yaml("field: {path: [rc], unless: [0]}")
    );
    check_refused(
        DESK,
        &[("tools: {getTicket: {failure: {path: rc}}}", "`rc`")],
    );
}

#[test]
fn routes_and_bindings_make_secrets() {
    let shape = |route, operation, rules| only_tool(route, operation, rules).definition.shape;
    assert!(shape("GET /v1/secrets/data", "", "").secret_resource);
    assert!(!shape("GET /secret-scanning/alerts", "", "").secret_resource);
    assert_eq!(shape("POST /api-keys", "", "").redact, [["key"]]);
    assert_eq!(shape("POST /me/tokens", "", "").redact, [["key"], ["sha1"]]);
    assert!(shape("GET /tokens", "", "").redact.is_empty());
    let parameters = "parameters: [{name: key, in: query}, {name: zone, in: query}]";
    let rules = "params: {key: {from: 'env:MAPS'}, zone: {from: 'env:ZONE'}}";
    assert_eq!(shape("GET /a", parameters, rules).secret_arguments, ["key"]);
}

#[test]
fn a_write_may_send_secrets_if_its_read_offers_to_include_them() {
    let write = "requestBody: {content: {application/json: {}}}";
    let operations = [
        ("POST /blocks/", write),
        (
            "GET /blocks/{id}",
            "parameters: [{name: include_secrets, in: query}]",
        ),
        ("POST /apps", write),
        (
            "GET /apps",
            "parameters: [{name: client_secret, in: query}]",
        ),
    ];
    let tools = planned(&spec(&operations, ""), "").tools.into_iter();
    let senders = tools.filter(|it| it.definition.shape.may_send_secrets);
    assert_eq!(
        Vec::from_iter(senders.map(|it| it.route())),
        ["POST /blocks/"]
    );
}

#[test]
fn redacts_what_the_spec_or_the_annotations_call_secret() {
    let redacted = |id, rules| as_json(with_rules(id, rules).definition.shape.redact);
    assert_eq!(
        redacted("createTicket", ""),
        json!([["door_code"], ["pin"]])
    );
    assert_eq!(
        redacted("createTicket", "params: {pin: {value: '1'}}"),
        json!([["door_code"], ["pin"]])
    );
    assert_eq!(
        redacted("listTickets", "redact: assignee.phone"),
        json!([["assignee", "phone"], ["items", "door_code"]])
    );
    assert_eq!(
        redacted("getOrder", "redact: anything"),
        json!([["anything"]])
    );
    let aliased = only_tool(
        "GET /a",
        "parameters: [{name: $pin, in: query}]",
        "redact: $pin",
    );
    assert_eq!(
        as_json(aliased.definition.shape.redact),
        json!([["$pin"], ["pin"]])
    );
}

#[test]
fn finds_the_unix_times_that_are_shown() {
    let cases = [
        ("", "[{path: [created]}]"),
        (
            "unix_times: {path: touched, unit: ms}",
            "[{path: [created]}, {path: [touched], milliseconds: true}]",
        ),
        ("summary: [id]", "[]"),
    ];
    for (rules, wanted) in cases {
        assert_eq!(
            as_json(with_rules("getTicket", rules).definition.shape.unix_times),
            yaml(wanted)
        );
    }
}
