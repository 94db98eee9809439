use base64::engine::GeneralPurpose;
use base64::prelude::{BASE64_STANDARD, BASE64_URL_SAFE_NO_PAD, Engine};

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
    for holder in [
        "meta",
        "metadata",
        "links",
        "pages",
        "next_user",
        "next_key",
        "after",
    ] {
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

/// `§` stands for a secret, which is all that may be hidden.
#[track_caller]
fn hides(pattern: Value) {
    let with = |text| serde_json::from_str(&pattern.to_string().replace('§', text)).unwrap();
    check(with("hunter22"), with(REDACTED));
}

#[test]
fn a_record_whose_type_is_secret_hides_its_payload() {
    hides(json!({"data": {"value": "§"}, "block_type": {"id": "1", "slug": "secret"}}));
    hides(json!({"data": {"url": "§"}, "item_type_name": "Secret"}));
    hides(json!({"data": {"value": "a"}, "block_type": {"slug": "json", "about": "secret"}}));
    hides(json!({"data": {"value": "a"}, "grant_type": "password", "name": "Secret"}));
}

#[test]
fn a_record_hides_the_fields_that_its_schema_lists_as_secret() {
    hides(json!({
        "data": {
            "url": "§", "urls": "a", "headers": {"X-A": "§"},
            "logins": [{"user": "§", "url": "b"}],
        },
        "block_schema": {"fields": {"secret_fields": ["url", "headers.*", "logins.user"]}},
        "links": {"url": "c"},
    }));
}

#[test]
fn a_cell_is_judged_by_the_name_of_its_column() {
    let rows = json!([["ada", "§"], ["bo", "§", "extra"], ["cy", null], ["di"]]);
    for table in [
        json!({"columns": ["name", "password"], "rows": rows}),
        json!({"values": rows, "cols": [{"name": "name"}, {"id": "B", "label": "API Key"}]}),
        json!({"schema": {"fields": [{"name": "a"}, {"name": "u.secret"}]}, "data": rows}),
        json!({"a": [{"b": {"c": {"headers": ["name", "token"], "data": rows}}}]}),
        json!({"fields": ["name", "password"], "values": ["ada", "§"]}),
        json!({"values": [["name", "Password"], ["ada", "§"]], "fields": ["other"]}),
        json!({"columns": ["key", "value"], "rows": [["DB_PASSWORD", "§"], ["HOST", "h"]]}),
        json!({"columns": ["name", "setting"], "rows": [["db_password", "§"]]}),
        json!({"a": [["user", "API Key", "2FA"], ["ann", "§", "on"]]}),
        json!({"a": [["Host", "db"], ["Admin password", "§"]]}),
        json!({"columns": ["api_keys"], "rows": [[["§", "§"]]]}),
        json!({"headers": [["Accept", "text/plain"], ["X-Api-Key", "§"]]}),
    ] {
        hides(table);
    }
    let bare = |secret| json!([["id", "password"], [1, secret]]);
    let spaced = format!("{:#}", json!({"a": [bare("hunter22")]}));
    assert_eq!(
        Tool::plain().result(&ok(&bare("hunter22")))["data"],
        bare(REDACTED)
    );
    let result = Tool::plain().result(&typed("application/json", spaced));
    assert_eq!(result["data"]["a"][0], bare(REDACTED));
}

#[test]
fn ordinary_tables_are_shown() {
    for table in [
        json!({"columns": ["column", "type"], "rows": [["password", "text"], ["email", "text"]]}),
        json!({"columns": ["token", "next_token"], "rows": [["USDC", "abc123"]]}),
        json!({"rows": [[1, "password", "text"], [2, "email", "text"]]}),
        json!({"a": [["T-1", "Forgot password", "open"], ["T-2", "No paper", "open"]]}),
        json!({"a": [["Chocolate cookie", "2.50"], ["Bread", "3.00"]]}),
        json!({"a": [["login", 90], ["password", 17]]}),
        json!({"counts": [["pass", 10], ["fail", 2]], "required": ["password", "name"]}),
        json!({"fields": ["password"], "errors": ["too short"], "data": [{"a": "b"}]}),
    ] {
        hides(table);
    }
}

#[test]
fn annotations_hide_and_reveal_a_column() {
    let shape = Shape {
        redact: vec![steps("phone")],
        reveal: vec![steps("token")],
        ..Shape::default()
    };
    let table = |phone| json!({"columns": ["phone", "token"], "rows": [[phone, "abc123"]]});
    check_with(&shape, table("555"), table(REDACTED));
}

#[test]
fn a_column_stays_hidden_away_from_its_header() {
    let rows = many(3000, |n| json!([n, "hunter22"]));
    let tool = Tool::new(summary(&["rows"]));
    let first = tool.result(&ok(&json!({"rows": rows, "columns": ["id", "password"]})));
    assert_eq!(
        tool.read(&first, "rows", 2999)["data"],
        json!([[2999, REDACTED]])
    );
    assert_eq!(tool.read(&first, "rows.7.1", 0)["data"], REDACTED);
}

#[test]
fn a_secret_is_hidden_as_a_name_and_no_member_is_lost() {
    let key = |end| format!("ghp_Zq9x7Lm2Np4Rs6Tu8Vw0Xy1{end}");
    check(
        json!({key('A'): 1, key('B'): 2, "[REDACTED] (2)": 3, "redis://:hunter2@db": 4}),
        json!({REDACTED: 1, "[REDACTED] (3)": 2, "[REDACTED] (2)": 3, "redis://:[REDACTED]@db": 4}),
    );
    let result = Tool::plain().result(&ok(&json!({key('A'): 1, CREDENTIAL: 2})));
    assert_eq!(result["data"], json!({REDACTED: 1, "[REDACTED] (2)": 2}));
    check(
        json!({"xoxb-1234567890-1234567890123-abcdefghijklmnop": 1}),
        json!({REDACTED: 1}),
    );
    hides(json!({"github_pat_expires_at": 1, "4242424242424242": 2, "secrets:read": 3}));
}

#[test]
fn a_file_in_base64_loses_only_its_secrets() {
    let shown = |file: &str, engine: &GeneralPurpose| {
        let encoded = engine.encode(file).into_bytes();
        let lines = Vec::from_iter(encoded.chunks(60).map(String::from_utf8_lossy));
        let result = Tool::plain().result(&ok(&json!({"content": lines.join("\n")})));
        let shown = result["data"]["content"]
            .as_str()
            .unwrap()
            .replace('\n', "");
        let part = |it| String::from_utf8(engine.decode(it).unwrap()).unwrap();
        Vec::from_iter(shown.split(REDACTED).map(part)).join("§")
    };
    for engine in [&BASE64_STANDARD, &BASE64_URL_SAFE_NO_PAD] {
        let settings = format!("HOST=???>>>\nOWN={CREDENTIAL}\nPORT=5432\nDB_PASSWORD=hunter22");
        assert_eq!(
            shown(&settings, engine),
            "HOST=???>>>\nOWN§\nPORT=5432\nDB_PASSWOR§"
        );
        let key = format!(
            "# key\n-----BEGIN PRIVATE KEY-----\n{}\n-----END",
            "Zq9x".repeat(40)
        );
        assert_eq!(
            shown(&key, engine),
            "# key\n-----BEGIN PRIVATE KEY-----§-----END"
        );
        assert_eq!(shown(&prose(40), engine), prose(40));
    }
    check(
        json!({"content": BASE64_STANDARD.encode("DB_PASSWORD=hunter22")}),
        json!({"content": "REJfUEFTU1dPUkQ9[REDACTED]"}),
    );
}

#[test]
fn a_cursor_is_not_decoded() {
    let cursor = BASE64_STANDARD.encode(r#"{"token":"abcdef123456"}"#);
    hides(
        json!({"continue": cursor, "endCursor": cursor, "start_key": cursor, "offset": cursor, "next_page": {"token": cursor}}),
    );
}

#[test]
fn code_that_looks_a_secret_up_is_shown() {
    hides(json!({"a": "password = os.environ[\"DB_PASS\"]\ntoken = getenv(\"TOKEN\")\n"}));
}
