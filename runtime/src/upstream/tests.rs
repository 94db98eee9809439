//! Where a request would go, and with which credentials. Nothing here is sent.

use serde_json::json;

use super::credentials::RequestCredential;
use super::testing::{definition, upstream};
use super::*;
use crate::outcome::ErrorCode;
use crate::secrets::Secret;

type Variables<'a> = &'a [(&'a str, &'a str)];

fn service(base_url: &str) -> Value {
    json!({
        "base_url": base_url,
        "servers": {
            "T_UPLOADS": "https://uploads.test/",
            "T_NEXT": "https://api.test/v2",
            "T_RELATIVE": "/v1/admin",
        },
        "credentials": {
            "T_BEARER": {"authorization": {"scheme": "Bearer"}},
            "T_BASIC": "basic",
            "T_APP": {"api_key": {"place": "query", "name": "key"}},
            "T_SESSION": {"api_key": {"place": "cookie", "name": "sid"}},
            "T_OAUTH": {"oauth2": {"token_url": "https://login.test/token", "scopes": []}},
        },
    })
}

fn prepare(
    service: &Value,
    variables: Variables<'_>,
    request: Value,
    caller: &Caller,
) -> Result<Prepared, Failure> {
    upstream(service, variables)?.prepare(&definition(request), &Arguments::new(), caller)
}

/// `Ok` is the exact outcome, and `Err` some words of a `NOT_CONFIGURED`.
#[track_caller]
fn check(outcome: Result<String, Failure>, expected: Result<&str, &str>) {
    match (&outcome, expected) {
        (Ok(got), Ok(expected)) => assert_eq!(got, expected),
        (Err(failure), Err(words)) => {
            assert!(
                failure.code == ErrorCode::NotConfigured && failure.message.contains(words),
                "{failure}"
            );
        }
        _ => panic!("got {outcome:?}, expected {expected:?}"),
    }
}

#[test]
#[rustfmt::skip]
fn requests_follow_the_base_url() {
    const SPEC: &str = "https://api.test/v1";
    const MOVED: (&str, &str) = ("T_BASE_URL", "http://localhost:1/gate/v1/");
    let cases: [(_, Variables<'_>, _, _); 15] = [
        (SPEC, &[], None, Ok("https://api.test/v1/p")),
        (SPEC, &[MOVED], None, Ok("http://localhost:1/gate/v1/p")),
        (
            SPEC,
            &[("T_BASE_URL", "http://localhost:1?stage=2#x")],
            None,
            Ok("http://localhost:1/p?stage=2"),
        ),
        (SPEC, &[("T_BASE_URL", "localhost:1")], None, Err("T_BASE_URL is wrong")),
        (SPEC, &[("T_BASE_URL", "https://ada:pw@api.test")], None, Err("holds a credential")),
        ("", &[], None, Err("must set T_BASE_URL")),
        ("/api/v1", &[], None, Err("https://example.com/api/v1")),
        (SPEC, &[], Some("T_UPLOADS"), Ok("https://uploads.test/p")),
        (SPEC, &[MOVED], Some("T_UPLOADS"), Err("must set T_UPLOADS")),
        (
            SPEC,
            &[MOVED, ("T_UPLOADS", "http://localhost:2")],
            Some("T_UPLOADS"),
            Ok("http://localhost:2/p"),
        ),
        (SPEC, &[MOVED], Some("T_NEXT"), Ok("http://localhost:1/gate/v2/p")),
        (SPEC, &[], Some("T_RELATIVE"), Ok("https://api.test/v1/admin/p")),
        (SPEC, &[MOVED], Some("T_RELATIVE"), Ok("http://localhost:1/gate/v1/admin/p")),
        ("/v1", &[MOVED], Some("T_RELATIVE"), Ok("http://localhost:1/gate/v1/admin/p")),
        ("/v1", &[], Some("T_RELATIVE"), Err("must set T_BASE_URL")),
    ];
    for (base_url, variables, server, expected) in cases {
        let request = json!({"server": server});
        let prepared = prepare(&service(base_url), variables, request, &Caller::local());
        check(prepared.map(|prepared| prepared.url.into()), expected);
    }
}

/// The query and the headers that carry credentials, or `oauth`.
fn authorised(
    Prepared {
        mut url,
        mut headers,
        credentials,
        ..
    }: Prepared,
) -> String {
    headers.remove(USER_AGENT);
    for credential in credentials {
        match credential {
            RequestCredential::Fixed { encoded, .. } => encoded.apply(&mut url, &mut headers),
            RequestCredential::Oauth(_) => return "oauth".to_owned(),
        }
    }
    let values = headers.values().map(|value| value.to_str().unwrap());
    url.query()
        .into_iter()
        .chain(values)
        .collect::<Vec<_>>()
        .join(" | ")
}

#[test]
#[rustfmt::skip]
fn the_first_complete_alternative_is_used() {
    const CLIENT: [(&str, &str); 2] = [("T_OAUTH_CLIENT_ID", "i"), ("T_OAUTH_CLIENT_SECRET", "s")];
    let either = json!([["T_APP", "T_BEARER"], ["T_BASIC"]]);
    let cases: [(_, Variables<'_>, _, _); 15] = [
        (
            either.clone(),
            &[("T_APP", "a&b"), ("T_BEARER", "t"), ("T_BASIC", "u:p")],
            None,
            Ok("key=a%26b | Bearer t"),
        ),
        (either.clone(), &[("T_APP", "a"), ("T_BASIC", "u:p")], None, Ok("Basic dTpw")),
        (either.clone(), &[("T_APP", "a")], None, Err("must set T_BEARER, or T_BASIC.")),
        (either.clone(), &[("T_BASIC", "u")], None, Err("T_BASIC must have the form")),
        (either, &[("T_APP", "a"), ("T_BEARER", "t")], Some("own"), Ok("key=a | Bearer own")),
        (json!([["T_BEARER"]]), &[("T_BEARER", "bearer t")], None, Ok("Bearer t")),
        (json!([["T_BEARER"]]), &[("T_BEARER", "t\nu")], None, Err("line break")),
        (json!([[], ["T_BEARER"]]), &[("T_BEARER", "t")], None, Ok("Bearer t")),
        (json!([["T_BEARER"], []]), &[], None, Ok("")),
        (json!([]), &[("T_BEARER", "t")], Some("own"), Ok("")),
        (
            json!([["T_SESSION"]]),
            &[("T_SESSION", "s"), ("T_HEADERS", "Cookie: SID=x; lang=de")],
            None,
            Ok("sid=s; lang=de"),
        ),
        (json!([["T_OAUTH"]]), &[], None, Err("T_OAUTH (or T_OAUTH_CLIENT_ID with")),
        (json!([["T_OAUTH"]]), &[("T_OAUTH", "t")], None, Ok("Bearer t")),
        (json!([["T_OAUTH"]]), &CLIENT, None, Ok("oauth")),
        (
            json!([["T_OAUTH"]]),
            &[CLIENT[0], CLIENT[1], ("T_BASE_URL", "https://staging.test")],
            None,
            Err("must set T_OAUTH_TOKEN_URL"),
        ),
    ];
    for (security, variables, own, expected) in cases {
        let caller = Caller { credential: own.map(Secret::new), ..Caller::local() };
        let request = json!({"security": security});
        let prepared = prepare(&service("https://api.test"), variables, request, &caller);
        check(prepared.map(authorised), expected);
    }
}

#[test]
#[rustfmt::skip]
fn secrets_travel_unencrypted_only_where_the_operator_chose() {
    const TOKEN: (&str, &str) = ("T_BEARER", "t");
    let cases: [(_, Variables<'_>, _); 7] = [
        ("http://api.test", &[], Ok("")),
        ("http://api.test", &[("T_HEADERS", r#"{"Version": 2}"#)], Ok("2")),
        ("http://api.test", &[("T_HEADERS", "X-Api-Key: k")], Err("unencrypted")),
        ("http://api.test", &[TOKEN], Err("unencrypted")),
        ("http://localhost.api.test", &[TOKEN], Err("unencrypted")),
        ("http://[::1]", &[TOKEN], Ok("Bearer t")),
        ("http://api.test", &[TOKEN, ("T_BASE_URL", "http://api.test")], Ok("Bearer t")),
    ];
    for (base_url, variables, expected) in cases {
        let request = json!({"security": [["T_BEARER"], []]});
        let prepared = prepare(&service(base_url), variables, request, &Caller::local());
        check(prepared.map(authorised), expected);
    }
}

#[test]
fn fixed_headers_win_over_arguments() {
    let mut service = service("https://api.test");
    service["headers"] = json!({"A": {"value": 1}, "B": {"env": "TENANT"}, "C": {"value": "spec"}});
    let request =
        definition(json!({"parameters": [{"argument": "a", "name": "a", "place": "header"}]}));
    let arguments = Arguments::from_iter([("a".to_owned(), "model".into())]);
    let headers = |variables| {
        let prepared =
            upstream(&service, variables)?.prepare(&request, &arguments, &Caller::local())?;
        let all = ["a", "b", "c"]
            .into_iter()
            .flat_map(|name| prepared.headers.get_all(name));
        Ok(all
            .map(|value| value.to_str().unwrap())
            .collect::<Vec<_>>()
            .join(" "))
    };
    check(
        headers(&[("TENANT", "t"), ("T_HEADERS", "c: operator\r\n\r\nd: e")]),
        Ok("1 t operator"),
    );
    check(headers(&[]), Err("must set TENANT"));
    check(
        headers(&[("T_HEADERS", "no colon")]),
        Err("T_HEADERS is wrong"),
    );
}

#[test]
fn the_identity_follows_the_api_and_the_account() {
    let identity = |variables| {
        let request = json!({"security": [["T_BEARER"]]});
        let prepared = prepare(
            &service("https://api.test"),
            variables,
            request,
            &Caller::local(),
        );
        prepared.unwrap().identity().to_owned()
    };
    let first = identity(&[("T_BEARER", "s3cr3t")]);
    assert!(!first.contains("s3cr3t"));
    assert_eq!(
        first,
        identity(&[("T_BEARER", "s3cr3t"), ("T_BASE_URL", "https://api.test/")])
    );
    assert_ne!(first, identity(&[("T_BEARER", "other")]));
    assert_ne!(
        first,
        identity(&[
            ("T_BEARER", "s3cr3t"),
            ("T_BASE_URL", "https://api.test/staging")
        ])
    );
    assert_ne!(
        first,
        identity(&[("T_BEARER", "s3cr3t"), ("T_HEADERS", "Tenant: 2")])
    );
}

#[test]
fn a_fetch_stays_on_the_apis_origin() {
    let upstream = upstream(&service("https://api.test/v1"), &[]).unwrap();
    let allows = |url: &str| {
        upstream
            .prepare_fetch(
                &definition(json!({})),
                &url.parse().unwrap(),
                &Caller::local(),
            )
            .is_ok()
    };
    let urls = [
        "https://api.test/jobs/1",
        "http://api.test/",
        "https://api.test:444/",
        "https://api.test@other.test/",
    ];
    assert_eq!(urls.map(allows), [true, false, false, false]);
}
