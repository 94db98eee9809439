use super::*;
use crate::contract::REDACTED;
use crate::secrets::redact_arguments;

/// Replies and arguments follow the same rules.
#[track_caller]
fn check_with(shape: &Shape, value: Value, shown: Value) {
    assert_eq!(Tool::new(shape.clone()).result(&ok(&value))["data"], shown);
    let arguments = redact_arguments(shape, value.as_object().unwrap(), &Secrets::default());
    assert_eq!(Value::from(arguments), shown);
}

#[track_caller]
fn check(value: Value, shown: Value) {
    check_with(&Shape::default(), value, shown);
}

#[test]
fn well_known_names_are_hidden_in_any_style() {
    let names = "password Password2 password_confirmation db-passwd clientSecret API_KEY \
                 x-api-key apikey token access_token refreshToken id_token private_key \
                 SecretAccessKey Authorization connectionString webhook_secret cvc";
    for name in names.split_whitespace() {
        check(
            json!({"a": [{name: "hunter2"}]}),
            json!({"a": [{name: REDACTED}]}),
        );
    }
}

#[test]
fn the_value_of_a_secret_option_is_hidden_in_a_list_of_arguments() {
    let args =
        |password| json!({"args": ["--port", "1", "--db-password", password, "--token", "-v"]});
    check(args("hunter2"), args(REDACTED));
}

#[test]
fn an_encoded_key_is_hidden_under_a_name_that_says_little() {
    let key = "c2l4dGVlbiBieXRlcyB4MiBhcmUgdGhpcnR5LXR3byE=";
    check(
        json!({"primaryKey": key, "auth": "YWRhOmh1bnRlcjI="}),
        json!({"primaryKey": REDACTED, "auth": REDACTED}),
    );
    let harmless =
        json!({"primaryKey": "id", "publicKey": key, "auth": "none", "run": "sh -u 10:10"});
    check(harmless.clone(), harmless);
}

#[test]
fn look_alikes_are_shown() {
    let names = "next_page_token NextToken pageToken continuation_token syncToken token_type \
                 tokens access_key_id public_key key secret_name password_changed_at secretary \
                 api_key_id";
    for name in names.split_whitespace() {
        check(json!({name: "shown"}), json!({name: "shown"}));
    }
    let harmless = json!({
        "max_tokens": 5, "per_token": 0.1, "has_password": true, "secret": null, "password": "",
    });
    check(harmless.clone(), harmless);
}

#[test]
fn a_secret_stays_hidden_in_any_shape() {
    check(json!({"password": 1234}), json!({"password": REDACTED}));
    check(
        json!({"api_keys": ["a", "b"]}),
        json!({"api_keys": [REDACTED, REDACTED]}),
    );
    check(
        json!({"token": {"id": "t", "expires_at": "soon", "jwt": {"raw": "t"}}}),
        json!({"token": {"id": REDACTED, "expires_at": "soon", "jwt": {"raw": REDACTED}}}),
    );
    check(
        json!({"secrets": [{"id": "1", "name": "ci", "value": "s"}]}),
        json!({"secrets": [{"id": "1", "name": "ci", "value": REDACTED}]}),
    );
    check(
        json!({"env": [{"name": "DB_PASSWORD", "value": "s"}, {"name": "DB_HOST", "value": "h"}]}),
        json!({
            "env": [{"name": "DB_PASSWORD", "value": REDACTED}, {"name": "DB_HOST", "value": "h"}],
        }),
    );
}

#[test]
fn annotations_hide_and_reveal() {
    let shape = Shape {
        redact: vec![steps("customer.phone"), steps("address")],
        reveal: vec![steps("invite.token")],
        ..Shape::default()
    };
    check_with(
        &shape,
        json!({
            "a": [{"customer": [{"phone": 555}]}],
            "phone": "1",
            "address": {"city": "x"},
            "invite": {"token": "t"},
            "token": "t",
        }),
        json!({
            "a": [{"customer": [{"phone": REDACTED}]}],
            "phone": "1",
            "address": REDACTED,
            "invite": {"token": "t"},
            "token": REDACTED,
        }),
    );
}

#[test]
fn a_field_is_judged_by_the_apis_name_for_it() {
    let mut shape = summary(&["password", "code"]);
    let fields = shape.summary.as_mut().unwrap();
    (fields[0].rename, fields[1].rename) = (Some("word".into()), Some("secret".into()));
    let result = Tool::new(shape).result(&ok(&json!({"password": "p", "code": "c"})));
    assert_eq!(result["data"], json!({"word": REDACTED, "secret": "c"}));
}

#[test]
fn hidden_arguments_are_remembered() {
    let (arguments, found) = (
        json!({"user": "ada-lovelace", "password": "hunter2"}),
        Secrets::default(),
    );
    redact_arguments(&Shape::default(), arguments.as_object().unwrap(), &found);
    assert_eq!(
        found.scrub("ada-lovelace: hunter2"),
        "ada-lovelace: [REDACTED]"
    );
}

#[test]
fn fields_are_hidden_in_a_reply_that_is_text() {
    let result = Tool::plain().result(&typed("text/plain", "access_token=abc&scope=read"));
    assert_eq!(result["data"], "access_token=[REDACTED]&scope=read");
}

#[test]
fn a_secret_resource_shows_only_its_keys() {
    let secret = |value| json!({"metadata": {"name": "db"}, "data": {"url": value}});
    check(
        json!({"kind": "SecretList", "items": [secret("eA==")]}),
        json!({"kind": "SecretList", "items": [secret(REDACTED)]}),
    );
    check(
        json!({"key": "A", "value": "a", "sensitive": true}),
        json!({"key": "A", "value": REDACTED, "sensitive": true}),
    );
    let by_route = Tool::new(Shape {
        secret_resource: true,
        ..Shape::default()
    });
    assert_eq!(
        by_route.result(&typed("text/plain", "s3cr3t\n"))["data"],
        REDACTED
    );
    let envelope = |value| json!({"data": [{"id": "1", "name": "db", "value": value}]});
    assert_eq!(
        by_route.result(&ok(&envelope("a")))["data"],
        envelope(REDACTED)
    );
}

#[test]
fn ids_cursors_and_coins_are_shown() {
    let shape = Shape {
        id_tokens: vec!["file_token".to_owned()],
        ..Shape::default()
    };
    let shown = json!({
        "fileToken": "doc-1234",
        "token": "USDC",
        "baseToken": {"symbol": "DAI", "address": "0x6b17"},
        "paging": {"token": "page-2"},
        "order_id": "4242424242424242",
    });
    check_with(&shape, shown.clone(), shown);
}

#[test]
fn a_token_is_a_cursor_only_where_paging_takes_it_for_one() {
    for holder in ["next_page", "nextPage", "next", "pagination", "pageInfo"] {
        let page = |secret| json!({holder: {"token": "abcdef123456", "access_token": secret}});
        check(page("hunter2"), page(REDACTED));
    }
    for holder in ["meta", "metadata", "links", "pages", "next_user", "after"] {
        let page = |secret| json!({holder: {"token": secret}});
        check(page("abcdef123456"), page(REDACTED));
    }
}

#[test]
fn fields_are_hidden_in_json_inside_a_string() {
    let result = Tool::plain().result(&ok(&json!({"payload": r#"{"id":1,"password":"p"}"#})));
    assert_eq!(
        result["data"]["payload"],
        r#"{"id":1,"password":"[REDACTED]"}"#
    );
}

#[test]
fn the_servers_credential_is_hidden_everywhere() {
    let tool = Tool::new(Shape {
        reveal: vec![steps("token")],
        ..Shape::default()
    });
    let url = "https://api.test/x?key=k3y%2Fs3cr3t%2B0f%3Dserver";
    let headers = [("link", &*format!("<{url}>; rel=next")), ("location", url)];
    let body = json!({"token": CREDENTIAL, CREDENTIAL: [url]})
        .to_string()
        .replace("s3cr3t+", "\\u00733cr3t+");
    let result = tool.result(&reply(201, &headers, body));
    let url = "https://api.test/x?key=[REDACTED]";
    assert_eq!(
        result,
        json!({
            "success": true,
            "data": {"token": REDACTED, REDACTED: [url]},
            "location": url,
            "result_id": result["result_id"],
            "paging": {"next": url},
        })
    );
}

#[test]
fn no_cut_leaves_part_of_a_credential() {
    let body = many(
        20,
        |n| json!({"id": n, "body": format!("{} {CREDENTIAL} {}", "x".repeat(60 + n), prose(200))}),
    );
    let result = Tool::plain().result(&ok(&body)).to_string();
    assert!(
        result.contains("[RED") && !result.contains("k3y"),
        "{result}"
    );
}

#[test]
fn what_a_hook_adds_is_redacted() {
    let (tool, caller) = (Tool::new(summary(&["id"])), Caller::local());
    let made = Success::new(json!({"extra": CREDENTIAL, "password": "p"})).with("note", CREDENTIAL);
    let fitted = tool
        .shaper
        .fit(made, &tool.definition, &caller, None)
        .now_or_never();
    assert_eq!(
        envelope(fitted.unwrap()),
        json!({
            "success": true, "data": {"extra": REDACTED, "password": REDACTED}, "note": REDACTED,
        })
    );
}
