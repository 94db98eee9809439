use base64::prelude::{BASE64_STANDARD, Engine};
use proptest::prelude::*;
use proptest::test_runner::RngSeed;
use serde_json::{Value, json};

use super::*;
use crate::contract::Shape;

const SECRET: &str = "hunter2-Zq9x";

fn redacted(text: &str) -> String {
    Rules::of(&Shape::default())
        .redact_text("", text.into(), &Scrubber::Nothing)
        .into_owned()
}

/// `§` stands for the secret, which is all that may be hidden.
#[track_caller]
fn hides(pattern: &str, secret: &str) {
    assert_eq!(
        redacted(&pattern.replace('§', secret)),
        pattern.replace('§', REDACTED)
    );
}

const NOTATIONS: &[&str] = &[
    r#"{"x": NaN, "password": "§", "id": 1}"#,
    r#"{"id": 1, "api_key":"§"#,
    r#"{"d": "§", "kty": "EC", "x": "public"}"#,
    r#"{'secret': '§', 'id': 1}"#,
    r#"[{"name": "DB_PASSWORD", "value": "§"}, {"name": "HOST", "value": "h"}]"#,
    r#"[{"value": "h", "name": "HOST"}, {"value": "§", "name": "DB_PASSWORD"}]"#,
    r#"[{"op": "replace", "path": "/user/password", "value": "§"}]"#,
    "access_token=§&scope=read",
    "user[password]=§&user[name]=ada",
    "wss://console.test/?server=1&token=§",
    "https://files.test/a?sv=1&sig=§",
    "GET /cb?token=§&x=1 HTTP/1.1",
    "Server=db;Password=§;Database=shop",
    "HOST=h\nDB_PASSWORD=§\nPORT=1",
    "export STRIPE_KEY=\"§\"",
    "[default]\naws_secret_access_key = §\nregion = eu",
    "spring.datasource.password: §",
    "users:\n- password: §\n  name: ada",
    "env:\n- name: HOST\n  value: h\n- name: DB_PASSWORD\n  value: §\n",
    "psql --password § --host db",
    "FROM a\nENV DB_PASSWORD §\nENV PORT 1",
    "curl -u ada:§ https://a.test",
    "ada:§@tcp(db:3306)/shop",
    "login failed, password: § for ada",
    "Authorization: Bearer §",
    "postgres://admin:§@db.test:5432/shop",
    "redis://:§@db.test",
    r#"<a><wsse:Password Type="x">§</wsse:Password><Id>1</Id></a>"#,
    "<secret><![CDATA[§]]></secret>",
    r#"<add key="db.password" value="§"/>"#,
    r#"<password value="§"/>"#,
    "<p><Name>password</Name><Value>§</Value></p>",
];

#[test]
fn a_named_secret_is_hidden_in_any_notation() {
    NOTATIONS.iter().for_each(|pattern| hides(pattern, SECRET));
}

#[test]
fn a_secret_is_hidden_under_any_quoting() {
    let quotings: [fn(&str) -> String; 3] = [
        |text| json!({"inner": text}).to_string(),
        |text| {
            format!(
                "next={}",
                percent_encoding::utf8_percent_encode(text, percent_encoding::NON_ALPHANUMERIC)
            )
        },
        |text| {
            text.replace('&', "&amp;")
                .replace('<', "&lt;")
                .replace('"', "&quot;")
        },
    ];
    for pattern in NOTATIONS {
        for (inner, outer) in quotings
            .iter()
            .flat_map(|inner| quotings.map(|outer| (inner, outer)))
        {
            let shown = redacted(&outer(&inner(&format!(
                "\n{}",
                pattern.replace('§', SECRET)
            ))));
            assert!(!shown.contains("Zq9x"), "{shown}");
        }
    }
}

#[test]
fn a_value_is_hidden_to_its_end() {
    hides("DB_PASSWORD=§\nPORT=1", "a b&c;d");
    hides(r#"{"password": "§", "id": 1"#, r#"a\"b"#);
    hides(r#"{"api_keys": §, "id": NaN}"#, r#"["a]", {"b": 1}]"#);
    hides("private_key: §\nid: 1", "|\n  a\n\n  b");
    hides("api_keys:\n§\nid: 1", "- a\n- b");
    hides("<a><secret>§</secret></a>", "<b>x</b>");
    hides("mysql://root:§@db/shop?to=a@b", "p/a@ss");
    hides(r#"{"data":§,"kind":"Secret"}"#, r#"{"url":"eA=="}"#);
    hides(
        "kind: Secret\ndata:\n  §\ntype: Opaque",
        "a: eA==\n  b: eQ==",
    );
}

#[test]
fn some_secrets_are_known_by_their_form() {
    let random = "Zq9x7Lm2Np4Rs6Tu8Vw0Xy1B";
    for prefix in ["ghp_", "sk-", "sk_live_", "xoxb-1-", "eyJa.eyJb."] {
        hides("It is §.", &format!("{prefix}{random}"));
    }
    hides("https://§@git.test/a.git", random);
    hides(
        "https://hooks.slack.com/services/§",
        &format!("T0/B0/{random}"),
    );
    for card in [
        "4242424242424242",
        "4242 4242 4242 4242",
        "3782-822463-10005",
    ] {
        hides("Paid with §.", card);
    }
    let marker = |side| format!("-----{side} EC PRIVATE KEY-----");
    hides(
        &format!("{}§{}", marker("BEGIN"), marker("END")),
        "\nbWFkZSB1cA==\n",
    );
}

#[test]
fn look_alikes_in_text_are_shown() {
    for text in [
        "has_password=true",
        "password: is too short",
        "Your password: too short",
        "Send <token> in the header, as <b>usual</b>.",
        "arn:aws:secretsmanager:eu:1:secret:db-Ab12Cd",
        "https://api.test:8443/users/@me?page_token=abc123&token=USDC",
        "ssh://git@git.test/a.git",
        "docker://nginx:1.27@sha256:0a1b",
        "PASSWORD=${DB_PASSWORD}",
        "token = fetch_token()",
        "if password == other:",
        "sk-learn-tutorial-2024-part-1",
        "https://shop.test/orders/4242424242424242?id=4242424242424242",
        "4242424242424241 0.4242424242424242 4242424242424242.5",
        "?cursor=eyJhbGciOiJub25lIn0.eyJwIjoyfQ.x",
        "-----BEGIN CERTIFICATE-----\nbWFkZSB1cA==",
    ] {
        assert_eq!(redacted(text), text);
    }
}

fn arguments(value: Value) -> crate::outcome::Arguments {
    serde_json::from_value(value).unwrap()
}

#[test]
fn a_preview_hides_no_command_behind_a_secret() {
    let given = arguments(json!({"a": "PASSWORD=x rm -rf /", "b": "TOKEN=x;reboot"}));
    assert_eq!(
        Value::from(redact_for_preview(&Shape::default(), &given)),
        json!({"a": "PASSWORD=[REDACTED] rm -rf /", "b": "TOKEN=[REDACTED];reboot"})
    );
}

#[test]
fn arguments_are_secret_by_binding_and_by_their_resource() {
    let shape = Shape {
        secret_resource: true,
        secret_arguments: vec!["key".to_owned()],
        ..Shape::default()
    };
    let given = json!({"key": 12, "name": "db", "data": {"username": SECRET}, "tag": {"key": "k"}});
    let found = Secrets::default();
    assert_eq!(
        Value::from(redact_arguments(&shape, &arguments(given), &found)),
        json!({"key": REDACTED, "name": "db", "data": {"username": REDACTED}, "tag": {"key": "k"}})
    );
    assert_eq!(found.scrub(SECRET), REDACTED);
}

#[test]
fn a_payload_that_only_may_be_secret_is_hidden_in_the_log_and_shown_to_a_person() {
    let shape = Shape {
        may_send_secrets: true,
        ..Shape::default()
    };
    let given = arguments(json!({"content": "reboot"}));
    assert_eq!(
        redact_arguments(&shape, &given, &Secrets::default())["content"],
        REDACTED
    );
    assert_eq!(redact_for_preview(&shape, &given), given);
}

#[test]
fn a_preview_hides_no_command_in_base64_and_no_cell() {
    let script = |secret| json!({"rows": [["password"], ["reboot"]], "file": format!("UEFTU1dPUkQ9{secret}OyByZWJvb3Q=")});
    let shown = redact_for_preview(&Shape::default(), &arguments(script("YWJj")));
    assert_eq!(Value::from(shown), script(REDACTED));
}

#[test]
fn the_marker_is_found_in_a_file_that_was_encoded_again() {
    assert!(holds_marker("UEFTU1dPUkQ9W1JFREFDVEVEXQ==") && !holds_marker("UEFTU1dPUkQ9YWJj"));
}

proptest! {
    #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..ProptestConfig::default() })]

    #[test]
    fn no_secret_is_left_in_base64(before in "[a-zé ]{0,40}", width in 16..80_usize) {
        let encoded = BASE64_STANDARD.encode(format!("{before}\nPASSWORD={SECRET}\nA=1"));
        let lines = Vec::from_iter(encoded.as_bytes().chunks(width).map(String::from_utf8_lossy));
        let shown = redacted(&lines.join("\r\n")).replace("\r\n", "");
        let (start, end) = shown.split_once(REDACTED).unwrap();
        let [start, end] = [start, end].map(|it| BASE64_STANDARD.decode(it).unwrap());
        let opening = format!("{before}\nPASSWORD=");
        prop_assert!(opening.as_bytes().starts_with(&start) && b"\nA=1".ends_with(&end));
    }

    #[test]
    fn what_is_shown_of_any_text_is_a_part_of_it(
        pieces in prop::collection::vec(prop::sample::select(&[
            "password", "name", "value", "kind", "Secret", "data", "=", ":", ": ", "\"", "'", "\\",
            "\n", " ", "<", ">", "</", "{", "}", "[", "]", "--", "%", "3D", "C3", "&", "#61;", "é",
            "://", "@", "\\u", "d83d", "-----BEGIN", " PRIVATE KEY", "4242",
        ][..]), 0..40),
    ) {
        let text = pieces.concat();
        let mut rest = text.as_str();
        for part in redacted(&text).split(REDACTED) {
            let found = rest.split_once(part);
            prop_assert!(found.is_some());
            rest = found.unwrap_or_default().1;
        }
    }
}

#[test]
fn a_json_web_key_shows_only_its_public_part() {
    let with = |d| json!({"jwk": {"kty": "EC", "x": "public", "d": d}, "d": "a day"});
    let shown = redact_arguments(
        &Shape::default(),
        with(SECRET).as_object().unwrap(),
        &Secrets::default(),
    );
    assert_eq!(Value::from(shown), with(REDACTED));
}

#[test]
fn a_first_line_hides_no_command_in_a_preview() {
    let given = json!({"script": "#password;x\nreboot;true\nhalt;true"});
    let shown = redact_for_preview(&Shape::default(), given.as_object().unwrap());
    assert_eq!(Value::from(shown), given);
}
