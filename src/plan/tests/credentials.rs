use super::*;

const SCHEMES: &str = "
components:
  securitySchemes:
    bearerAuth: {type: http, scheme: Bearer}
    key: {type: apiKey, in: header, name: X-Key}
    key_file: {type: apiKey, in: query, name: k}
    debug: {type: http, scheme: basic}
    oauth: {type: oauth2, flows: {clientCredentials: {tokenUrl: /token, scopes: {}}}}
    oauth_scopes: {type: http, scheme: bearer}
    implicit: {type: oauth2, flows: {implicit: {authorizationUrl: /a, scopes: {}}}}
    oidc: {type: openIdConnect, openIdConnectUrl: /o}
    tls: {type: mutualTLS}
    digest: {type: http, scheme: digest}
";

/// The variables of the operation, without their prefix, and its arguments.
#[track_caller]
fn check(schemes: &str, operation: &str, annotations: &str, variables: &str, arguments: &[&str]) {
    let operations = [
        ("GET /a", operation),
        ("GET /b", "deprecated: true, security: [{key: []}]"),
    ];
    let plan = planned(&spec(&operations, schemes), annotations);
    let definition = &plan.tools[0].definition;
    let security = &definition.request.security;
    assert_eq!(
        yaml(&as_json(security).to_string().replace("DESK_MCP_", "")),
        yaml(variables),
        "{operation}"
    );
    assert_eq!(keys_of(&definition.full_schema), arguments);
    let used: BTreeSet<_> = security.iter().flatten().collect();
    assert_eq!(used, plan.service.credentials.keys().collect());
}

#[test]
fn gives_each_scheme_a_variable_of_its_own() {
    let cases = [
        ("[]", "[]"),
        ("[{}, {bearerAuth: []}]", "[[BEARER_AUTH], []]"),
        ("[{key: [], key_file: []}]", "[[KEY, KEY_FILE_CREDENTIAL]]"),
        ("[{debug: []}]", "[[DEBUG_CREDENTIAL]]"),
        (
            "[{oauth: []}, {oauth_scopes: []}]",
            "[[OAUTH], [OAUTH_SCOPES_CREDENTIAL]]",
        ),
        ("[{implicit: [], oauth: []}]", "[[IMPLICIT], [OAUTH]]"),
        ("[{implicit: []}, {oidc: []}]", "[[IMPLICIT], [OIDC]]"),
        (
            "[{tls: [], key: []}, {digest: []}, {undeclared: []}]",
            "[[KEY]]",
        ),
    ];
    for (security, variables) in cases {
        check(
            SCHEMES,
            &format!("security: {security}"),
            "",
            variables,
            &[],
        );
    }
}

#[test]
fn fills_parameters_that_carry_a_credential() {
    let header = |name| format!("parameters: [{{name: {name}, in: header, required: true}}]");
    let api_key = "parameters: [{name: api_key, in: query}]";
    check(
        SCHEMES,
        &format!("security: [{{key: []}}], {}", header("x-key")),
        "",
        "[[KEY]]",
        &[],
    );
    check(SCHEMES, &header("X-Key"), "", "[[KEY]]", &[]);
    check(
        SCHEMES,
        &header("Authorization"),
        "",
        "[[BEARER_AUTH]]",
        &[],
    );
    check(SCHEMES, api_key, "", "[]", &["api_key"]);
    check("", &header("authorization"), "", "[[AUTHORIZATION]]", &[]);
    check("", api_key, "", "[[API_KEY], []]", &[]);
    let beside_oauth = "security: [{oauth: []}], \
        parameters: [{name: app-api-key, in: header}, {name: access_token, in: query}]";
    check(
        SCHEMES,
        beside_oauth,
        "",
        "[[OAUTH, APP_API_KEY], [OAUTH]]",
        &[],
    );
    check(
        SCHEMES,
        beside_oauth,
        "defaults: {credential: MINE}",
        "[[MINE, APP_API_KEY], [MINE]]",
        &[],
    );
    check(
        "",
        api_key,
        "defaults: {params: {api_key: {description: Which.}}}",
        "[]",
        &["api_key"],
    );
    check(
        "",
        &header("X-Tenant"),
        "headers: {x-tenant: acme}",
        "[]",
        &[],
    );
}

#[test]
fn offers_schemes_that_the_spec_forgot_to_assign() {
    let schemes = "components: {securitySchemes: {key: {type: apiKey, in: header, name: K}}}";
    let tool = planned(&spec(&[("GET /a", "")], schemes), "")
        .tools
        .remove(0);
    assert_eq!(
        as_json(tool.definition.request.security),
        json!([["DESK_MCP_KEY"], []])
    );
}

#[test]
fn annotations_replace_credentials() {
    let either = "security: [{key: [], bearerAuth: []}, {oauth: []}]";
    check(
        SCHEMES,
        either,
        "defaults: {credential: WRITER}",
        "[[KEY, WRITER]]",
        &[],
    );
    check(SCHEMES, either, "auth: bearer", "[[TOKEN]]", &[]);
    check(
        "",
        "",
        "auth: [{header: X-App-Id}, {query: key, variable: MINE}]",
        "[[APP_ID, MINE]]",
        &[],
    );
    check_refused(
        DESK,
        &[
            (
                "tools: {getJob: {credential: WRITER}}",
                "no matched tool has a credential",
            ),
            (
                "tools: {getOrder: {credential: DESK_MCP_DEBUG}}",
                "one of the server's settings",
            ),
            (
                "auth: [{scheme: basic, variable: A}, {query: k, variable: A}]",
                "two kinds",
            ),
            ("headers: {Content-Length: 1}", "set by the server"),
            ("headers: {X-A: 1, x-a: 2}", "twice"),
            (
                "caller_credential_header: authorization",
                "must not reach the API",
            ),
        ],
    );
}

#[test]
fn asks_for_the_scopes_of_served_tools_only() {
    let operations = [
        ("GET /a", "security: [{oauth: [read]}]"),
        ("PUT /a", "security: [{oauth: [read, write]}]"),
        ("DELETE /a", "security: [{oauth: [admin]}]"),
    ];
    let credentials = planned(&spec(&operations, SCHEMES), "deny: DELETE /a")
        .service
        .credentials;
    let scopes = &as_json(credentials)["DESK_MCP_OAUTH"]["oauth2"];
    assert_eq!(scopes["scopes"], json!(["read", "write"]));
    assert_eq!(
        scopes["scopes_by_group"],
        yaml("{a: {read: [read], write: [read, write]}}")
    );
}

#[test]
fn an_implicit_flow_redeems_its_code_beside_its_authorization_url() {
    let schemes = "{security: [{o: []}], components: {securitySchemes: {o: {type: oauth2, \
        flows: {implicit: {authorizationUrl: 'https://id.test/oauth2/authorize'}}}}}}";
    let credentials = planned(&spec(&[("GET /a", "")], schemes), "")
        .service
        .credentials;
    let token_url = &as_json(credentials)["DESK_MCP_O"]["oauth2"]["token_url"];
    assert_eq!(token_url, "https://id.test/oauth2/token");
}

#[test]
fn a_default_that_most_operations_clear_is_still_offered() {
    let schemes = format!("security: [{{key: []}}]{SCHEMES}");
    for (second, expected) in [
        ("security: []", json!([["DESK_MCP_KEY"], []])),
        ("", json!([])),
    ] {
        let operations = [
            ("GET /a", "security: []"),
            ("GET /b", second),
            ("GET /c", ""),
        ];
        let tool = planned(&spec(&operations, &schemes), "").tools.remove(0);
        assert_eq!(as_json(tool.definition.request.security), expected);
    }
}

#[test]
fn a_token_argument_that_repeats_the_credential_is_dropped() {
    for (parameter, arguments) in [
        ("in: header", &[][..]),
        (
            "in: query, description: 'Authentication token. Requires a scope.'",
            &[],
        ),
        (
            "in: query, description: The token of the invitation.",
            &["token"],
        ),
    ] {
        let operation = format!(
            "security: [{{oauth: []}}], parameters: [{{name: token, required: true, {parameter}}}]"
        );
        check(SCHEMES, &operation, "", "[[OAUTH]]", arguments);
    }
}

#[test]
fn a_headers_default_or_only_value_is_sent() {
    for (name, rest, sent) in [
        ("Acme-Version", "schema: {default: 2}", json!("2")),
        ("Acme-Version", "schema: {enum: [v1]}", json!("v1")),
        ("Accept", "schema: {default: a/b}", json!("a/b")),
        (
            "X-Target",
            "required: true, schema: {const: Get}",
            json!("Get"),
        ),
        ("X-Force", "schema: {enum: [true]}", Value::Null),
        ("X-Request-Id", "schema: {default: abc}", Value::Null),
        ("X-Region", "schema: {default: '{{region}}'}", Value::Null),
        ("Host", "schema: {default: a.test}", Value::Null),
    ] {
        let tool = only_tool(
            "GET /a",
            &format!("parameters: [{{name: {name}, in: header, {rest}}}]"),
            "",
        );
        assert_eq!(
            as_json(&tool.definition.request.default_headers)[name],
            sent,
            "{name}"
        );
        assert!(!as_json(&tool.definition.full_schema)["required"][0].is_string());
    }
}

#[test]
fn a_headers_default_yields_to_annotations() {
    let header = "parameters: [{name: X-Env, in: header, schema: {type: string, default: prod}}]";
    for (param, sent, is_required) in [
        ("hide: true", Value::Null, false),
        ("schema: {enum: [staging]}", Value::Null, true),
        ("schema: {pattern: ^s}", Value::Null, true),
        ("schema: {pattern: ^p}", json!("prod"), false),
        ("replace_schema: {default: test}", json!("test"), false),
    ] {
        let tool = only_tool("GET /a", header, &format!("params: {{X-Env: {{{param}}}}}"));
        let headers = as_json(&tool.definition.request.default_headers);
        assert_eq!(headers["X-Env"], sent, "{param}");
        assert_eq!(tool.required_arguments().count() == 1, is_required);
    }
}

#[test]
fn lists_what_an_operator_has_to_set() {
    let variables = planned(DESK, "headers: {X-Signing-Key: 'env:SIGNER'}")
        .service
        .variables;
    let variables: Vec<_> = variables
        .iter()
        .map(|it| (it.name.as_str(), it.required, it.secret))
        .collect();
    assert_eq!(
        variables,
        [
            ("DESK_MCP_BASE_URL", false, false),
            ("DESK_MCP_BEARER", true, true),
            ("SIGNER", true, true)
        ]
    );
}

#[test]
fn finds_the_server_or_asks_for_it() {
    let cases = [
        (
            "[{url: 'http://a.example/'}, {url: 'https://a.example/'}]",
            "https://a.example",
            false,
        ),
        (
            "[{url: 'https://{env}.example', variables: {env: {default: test}}}]",
            "https://test.example",
            false,
        ),
        ("[{url: 'https://{tenant}.example'}]", "", true),
        ("[{url: /v1}]", "/v1", true),
        ("[]", "", true),
    ];
    for (servers, base_url, required) in cases {
        let service = planned(&spec(&[("GET /a", "")], &format!("servers: {servers}")), "").service;
        assert_eq!(
            (service.base_url.as_str(), service.variables[0].required),
            (base_url, required)
        );
    }
}

#[test]
fn an_operation_with_a_server_of_its_own_gets_a_variable() {
    let operations = [
        ("GET /a", "servers: [{url: 'https://up.example'}]"),
        ("GET /b", ""),
    ];
    let plan = planned(
        &spec(&operations, "servers: [{url: 'https://a.example'}]"),
        "",
    );
    let servers: Vec<_> = plan
        .tools
        .iter()
        .map(|it| it.definition.request.server.as_deref())
        .collect();
    assert_eq!(servers, [Some("DESK_MCP_UP_EXAMPLE_BASE_URL"), None]);
    assert_eq!(
        plan.service.servers["DESK_MCP_UP_EXAMPLE_BASE_URL"],
        "https://up.example"
    );
    assert_eq!(
        planned(&spec(&operations[..1], ""), "").service.base_url,
        "https://up.example"
    );
}
