use super::*;
use crate::contract::Access;
use crate::contract::Access::Read;
use crate::contract::Repetition;

fn verdict(tool: &Tool) -> String {
    let repetition = match tool.definition.policy.repetition {
        Repetition::Harmless => "",
        Repetition::Presumed => " presumed",
        Repetition::Keyed(_) => " keyed",
        Repetition::Effectful {
            recorded: false, ..
        } => " unrecorded",
        Repetition::Effectful {
            uncertain: true, ..
        } => " uncertain",
        Repetition::Effectful { .. } => " replayed",
    };
    format!("{}{repetition}", tool.access.as_str())
}

/// Each line is `route | operationId | summary | more of the operation | rules`, or a start of that.
#[track_caller]
fn check(expected: &str, cases: &str) {
    for case in cases.trim().lines() {
        let mut parts = case.split('|').map(str::trim);
        let [route, id, summary, more, rules] = [(); 5].map(|()| parts.next().unwrap_or_default());
        let operation = format!("operationId: {id}, summary: '{summary}', {more}");
        let tool = only_tool(route, &operation, rules);
        assert_eq!(verdict(&tool), expected, "{case}: {:?}", tool.guess);
    }
}

#[test]
fn a_get_reads_unless_its_surest_verb_acts() {
    check(
        "read",
        "GET /payments | listPayments
         GET /a | transferListByUser
         GET /a | importGetStatus
         GET /a?sort=update | a
         GET /a | settings
         GET /a | watchAppsV1NamespacedDaemonSet
         GET /a | notifyGetList
         GET /sendAs | sendAs.list
         GET /a | read_input | | description: Create a value.
         GET /a | StopPoint_Arrivals
         GET /a/edit | getEditForm
         GET /a | history | Change log of a page
         GET /a | chart | Generate a chart
         GET /a | a | 退款详情",
    );
    check(
        "write replayed",
        "GET /a | setSearchPrefs
         GET /views.publish | views_publish
         GET /a | stack | Pushes a view onto the stack
         GET /a | next | | | read_only: false",
    );
    check(
        "danger replayed",
        "GET /a?action=delete | a
         GET /a | dropSearchIndex
         GET /a | shutdownServer
         GET /a | chat.delete
         GET /a | GET_DeleteVolume
         GET /user/del/{id} | delUsingGET
         GET /users/delete/{id}
         GET /greeting | | Resend the greeting SMS
         GET /a | a | 根据ID删除用户",
    );
}

#[test]
fn a_post_reads_only_if_the_signs_agree() {
    check(
        "read presumed",
        "POST /v1/search | post-search | Search by title
         POST /user/getUserList
         POST /a | getNextPage
         POST /transfer/list | transferList | List transfers
         POST /transfer/get | | | description: The transfer of this id is shown to you.
         POST /transfer/get | transferGet | Retrieve a transfer
         POST /runs/count | count_runs_runs_count_post | Count Runs
         POST /runs/filter | read_runs_runs_filter_post
         POST /#X-Amz-Target=Jobs.DescribeJobs
         POST /user/page | pageUsingPOST_1 | 分页查询用户
         POST /a | getStatus | | | danger: false",
    );
    check(
        "write uncertain",
        "POST /graphql | graphql
         POST /listings | listItemForSale
         POST /users/search | UsersController_search | | responses: {201: {}}
         POST /a | getOrCreate
         GET /#Action=BundleInstance
         POST /a | searchAndMerge
         POST /a | runReport
         POST /notifications/read | readNotifications
         POST /a | getAccessToken
         POST /a | getAccessTokenV2
         POST /a | getNextId
         POST /a | fetchNextInvoiceNumbers
         POST /a | getUniqueName
         POST /sequence/get
         POST /a | a | Get a new tracking number
         POST /a | a | 获取验证码
         POST /a | getNumber | | description: Reserves a number.
         POST /a | a | | | name: search
         GET /a | getOrCreateUser",
    );
    check(
        "write replayed",
        "POST /a | addNote
         POST /a | a | | responses: {201: {}}
         POST /a | | Check in
         PATCH /a | search
         POST /numbers/get | getNumber | | | read_only: false",
    );
}

#[test]
fn danger_is_an_act_and_no_mere_word() {
    check(
        "danger replayed",
        "POST /mail/send
         POST /v1/Refunds | create
         POST /a | placeOrder
         POST /payment_intents/{id}/confirm
         POST /servers/{id}/power_off
         POST /containers/{id}/exec | ContainerExec
         POST /a | changePassword
         POST /a | assignRole
         POST /用户/删除 | 删除用户
         POST /a | make | | | name: purge_all",
    );
    check(
        "write replayed",
        "POST /a | bulkUpdate
         POST /a | removeTag
         POST /a | createPaymentLink
         POST /dropdowns | addPayload",
    );
    check("danger", "DELETE /a | forget \n DELETE /a | deleteTag");
    check("write", "DELETE /a | removeLabel \n PUT /a | putUser");
}

#[test]
fn annotations_beat_every_guess() {
    check("read", "POST /payments | create | | | read_only: true");
    check("write", "DELETE /a | forget | | | danger: false");
    check("danger", "GET /a | secrets | | | danger: true");
    check("danger uncertain", "POST /a | getStatus | | | danger: true");
    check("write unrecorded", "POST /a | add | | | idempotency: none");
    check("write keyed", "PUT /a | a | | | idempotency: {header: K}");
    check(
        "read keyed",
        "POST /a | find | | | idempotency: {header: K}",
    );
}

#[test]
fn only_a_write_that_merely_adds_is_marked_so() {
    for (route, id, adds_only) in [
        ("POST /a", "createNote", true),
        ("POST /a", "createOrUpdateNote", false),
        ("POST /a", "saveNote", false),
        ("POST /a", "sendNote", false),
        ("POST /a", "note", false),
        ("PUT /a", "createNote", false),
    ] {
        let tool = only_tool(route, &format!("operationId: {id}"), "");
        assert_eq!(tool.definition.policy.adds_only, adds_only, "{route} {id}");
    }
}

#[test]
fn read_only_never_lifts_danger_unasked() {
    let rules = "tools: {'POST /**': {danger: human}, startExport: {read_only: true";
    check_refused(
        DESK,
        &[(&format!("{rules}}}}}"), "both `read_only` and `danger`")],
    );
    let annotations = format!("{rules}, danger: false}}}}");
    assert_eq!(desk_tool(&annotations, "startExport").access, Read);
    assert!(
        desk_tool(&annotations, "createTicket")
            .definition
            .policy
            .human_only
    );
}

#[test]
fn finds_the_key_that_the_api_honours_and_hides_it() {
    let body =
        "requestBody: {content: {application/json: {schema: {properties: {idempotency_key: {}}}}}}";
    let header = "parameters: [{name: X-Idempotency-Key, in: header, required: true}]";
    let query = "parameters: [{name: rid, in: query}]";
    let cases = [
        ("", "", "{header: Idempotency-Key}", false),
        (
            "",
            "idempotency: {header: X-Once}",
            "{header: X-Once}",
            true,
        ),
        (header, "", "{header: X-Idempotency-Key}", true),
        (body, "", "{body: idempotency_key}", true),
        (query, "idempotency: {param: rid}", "{query: rid}", true),
    ];
    for (operation, rules, key, honoured) in cases {
        let definition = only_tool("POST /add", operation, rules).definition;
        let wanted =
            json!({"effectful": {"key": yaml(key), "honoured": honoured, "recorded": true}});
        assert_eq!(as_json(definition.policy.repetition), wanted);
        assert_eq!(keys_of(&definition.full_schema), [""; 0]);
        assert_eq!(keys_of(&definition.input_schema), ["idempotency_key"]);
    }
    check_refused(
        DESK,
        &[(
            "tools: {createTicket: {idempotency: {param: titel}}}",
            "`title`",
        )],
    );
}

#[test]
fn a_202_runs_in_the_background_unless_told_otherwise() {
    let cases = [
        (
            "responses: {202: {}}",
            "deadline: 2min",
            json!({"deadline_ms": 120_000}),
        ),
        ("responses: {202: {}}", "background: false", Value::Null),
        ("", "background: true", json!({})),
        ("x-ms-long-running-operation: true", "", json!({})),
        ("", "deadline: 2min", Value::Null),
    ];
    for (operation, rules, wanted) in cases {
        let policy = only_tool("POST /a", operation, rules).definition.policy;
        assert_eq!(as_json(policy.background), wanted);
    }
}

#[test]
fn a_write_that_can_make_an_administrator_is_dangerous() {
    for (property, access) in [
        ("is_admin: {}", Access::Danger),
        ("is_admin: {readOnly: true}", Access::Write),
        ("admin_note: {}", Access::Write),
    ] {
        let schema = format!("{{schema: {{properties: {{{property}}}}}}}");
        let body = format!("requestBody: {{content: {{application/json: {schema}}}}}");
        assert_eq!(only_tool("PATCH /users/{id}", &body, "").access, access);
    }
}
