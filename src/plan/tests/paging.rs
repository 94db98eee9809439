use super::*;

/// An operation with these query parameters, each as `name: schema`, and this reply.
fn listing(parameters: &str, reply: &str) -> String {
    let Value::Object(parameters) = yaml(&format!("{{{parameters}}}")) else {
        panic!("{parameters}");
    };
    let parameter = |(name, schema)| json!({"name": name, "in": "query", "schema": schema});
    let parameters = Value::from_iter(parameters.into_iter().map(parameter));
    let content = format!("{{application/json: {{schema: {{{reply}}}}}}}");
    format!("parameters: {parameters}, responses: {{200: {{description: a, content: {content}}}}}")
}

fn paging(parameters: &str, reply: &str, rules: &str) -> Value {
    as_json(
        only_tool("GET /jobs", &listing(parameters, reply), rules)
            .definition
            .paging,
    )
}

#[test]
fn the_spec_suggests_the_paging() {
    let (number, jobs) = ("{type: integer}", "jobs: {type: array, items: {}}");
    let with = |more: &str| format!("properties: {{{jobs}, {more}}}");
    for (parameters, reply, expected) in [
        (
            "page: {type: integer, default: 1}, per_page: {default: 30}".to_owned(),
            String::new(),
            "{by: {page: {argument: [page], first: 1}}, size: [per_page], default_size: 30}",
        ),
        (
            "page: {type: integer, minimum: 0}".to_owned(),
            String::new(),
            "{by: {page: {argument: [page], first: null}}}",
        ),
        (
            format!("page: {{properties: {{offset: {number}, limit: {number}}}}}"),
            String::new(),
            "{by: {offset: {argument: [page, offset], first: 0}}, size: [page, limit]}",
        ),
        (
            "continue: {}".to_owned(),
            with("metadata: {properties: {continue: {}}}"),
            "{by: {cursor: {argument: [continue]}}, next: [metadata, continue]}",
        ),
        (
            "Marker: {}".to_owned(),
            with("Marker: {}, NextMarker: {}"),
            "{by: {cursor: {argument: [Marker]}}, next: [NextMarker]}",
        ),
        (
            "page: {type: string, description: A cursor}".to_owned(),
            with("next_page: {}"),
            "{by: {cursor: {argument: [page]}}, next: [next_page]}",
        ),
        (
            "ending_before: {}, starting_after: {}".to_owned(),
            with("has_more: {}"),
            "{by: {last_id: {argument: [starting_after], id: [id]}}, skips: [[ending_before]]}",
        ),
        (
            String::new(),
            with("nextLink: {}"),
            "{by: link, next: [nextLink]}",
        ),
        (format!("limit: {number}"), String::new(), "{size: [limit]}"),
        (
            "offset: {description: The timezone}, start: {}, after: {}, precursor: {}".to_owned(),
            String::new(),
            "{}",
        ),
    ] {
        assert_eq!(
            paging(&parameters, &reply, ""),
            yaml(expected),
            "{parameters}"
        );
    }
}

#[test]
fn a_bound_limit_is_not_taken_for_no_limit() {
    let bound = paging("limit: {type: integer}", "", "params: {limit: {value: 50}}");
    assert_eq!(bound, json!({"by": "withheld"}));
}

#[test]
fn an_annotation_states_the_paging() {
    for (rule, expected) in [
        ("none", "{stated: true}"),
        ("link", "{by: link, stated: true, skips: [[page]]}"),
        ("{first: 0}", "{by: {page: {argument: [page], first: 0}}}"),
        (
            "{by: cursor, argument: at, next: on.ward, items: rows}",
            "{by: {cursor: {argument: [at]}}, stated: true, next: [on, ward], items: [rows]}",
        ),
    ] {
        let stated = paging("page: {}, at: {}", "", &format!("paging: {rule}"));
        assert_eq!(stated, yaml(expected), "{rule}");
    }
}

#[test]
fn mistakes_in_paging_are_named() {
    let spec = spec(
        &[("GET /jobs", &listing("at: {}", "properties: {rows: {}}"))],
        "",
    );
    check_refused(
        &spec,
        &[
            ("tools: {GET /jobs: {paging: page}}", "lacks `argument`"),
            ("tools: {GET /jobs: {paging: {argument: at}}}", "lacks `by`"),
            (
                "tools: {GET /jobs: {paging: {by: page, argument: to}}}",
                "no argument `to`",
            ),
            (
                "tools: {GET /jobs: {paging: {items: row}}}",
                "no field `row`",
            ),
        ],
    );
}

#[test]
fn a_stated_list_brings_the_tool_that_queries_it() {
    let find = "responses: {200: {content: {application/json: {schema: {properties: {
        id: {}, found: {items: {}}}}}}}}";
    for (rule, lists) in [
        ("paging: none", false),
        ("paging: {items: found}", true),
        ("paging: {by: link}", true),
    ] {
        let annotations = format!("tools: {{GET /find: {{{rule}}}}}");
        let plan = planned(&spec(&[("GET /find", find)], ""), &annotations);
        let built_ins = Listed::of(&plan).built_ins;
        assert_eq!(built_ins.contains(&"query_result"), lists, "{rule}");
    }
}
