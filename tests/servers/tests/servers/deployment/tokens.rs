//! Which tokens get in.

use base64::prelude::{BASE64_URL_SAFE_NO_PAD as BASE64, Engine as _};
use ring::hmac;
use serde_json::{Value, json};

use super::issuer::{AUDIENCE, Issuer, encoded, now};
use super::{get, knock, status_for};
use crate::support::{Hello, Reply, Site};

#[tokio::test]
async fn with_nothing_configured_a_private_token_guards_all_but_health() {
    let site = Site::helpdesk().await;
    let server = site.server().http().await;
    let path = site.state_folder().join("http-token");
    let token = std::fs::read_to_string(&path).unwrap().trim().to_owned();
    assert!(site.stderr().contains(path.to_str().unwrap()) && !site.stderr().contains(&token));
    #[cfg(unix)]
    assert_eq!(
        std::os::unix::fs::MetadataExt::mode(&path.metadata().unwrap()) & 0o077,
        0
    );

    assert_eq!(knock(&server, &[]).await.status(), 401);
    assert_eq!(status_for(&server, "guessed").await, 401);
    assert_eq!(get(&server, "/healthz", "").await.status(), 200);
    assert_eq!(get(&server, "/metrics", "guessed").await.status(), 401);

    let client = server.client(Hello::default().bearer(&token)).await;
    client.call("ticket_get", json!({"id": 1})).await.data();
    assert!(!format!("{:?}", site.api.requests()).contains(&token));
    let metrics = get(&server, "/metrics", &token).await.text().await.unwrap();
    assert!(metrics.contains(r#"tool="ticket_get""#), "{metrics}");
    assert_eq!(status_for(&site.server().http().await, &token).await, 200);
}

#[tokio::test]
async fn unsafe_settings_keep_the_server_from_starting() {
    let site = Site::helpdesk().await;
    for (flags, cause) in [
        (["0.0.0.0:0", "--no-auth"], "loopback"),
        (
            ["127.0.0.1:0", "--oauth-issuer=http://issuer.example"],
            "https",
        ),
        (["127.0.0.1:0", "--oauth-audience=mcp"], "--oauth-issuer"),
    ] {
        let output = site.server().run(&["--http", flags[0], flags[1]]).await;
        let said = String::from_utf8(output.stderr).unwrap();
        assert!(
            output.status.code() == Some(2) && said.contains(cause),
            "{said}"
        );
    }
}

#[tokio::test]
async fn only_a_sound_token_of_the_issuer_gets_in() {
    let (site, issuer, stranger) = (
        Site::helpdesk().await,
        Issuer::start().await,
        Issuer::start().await,
    );
    let server = issuer.trusted_by(site.server()).http().await;
    for sound in [
        json!({}),
        json!({"aud": ["other", AUDIENCE]}),
        json!({"nbf": now() + 5}),
    ] {
        assert_eq!(status_for(&server, &issuer.token(sound)).await, 200);
    }
    for flaw in [
        json!({"exp": now() - 2}),
        json!({"exp": null}),
        json!({"nbf": now() + 600}),
        json!({"aud": "https://other.example"}),
        json!({"aud": null}),
        json!({"iss": stranger.site.url}),
        json!({"sub": null}),
        json!({"sub": ""}),
    ] {
        assert_eq!(
            status_for(&server, &issuer.token(flaw.clone())).await,
            401,
            "{flaw}"
        );
    }
    let unsigned = |header: Value| {
        format!(
            "{}.{}",
            encoded(&header),
            encoded(&issuer.claims(&json!({})))
        )
    };
    let by_shared_key = unsigned(json!({"alg": "HS256", "kid": "shared"}));
    let mac = hmac::sign(
        &hmac::Key::new(hmac::HMAC_SHA256, b"public knowledge"),
        by_shared_key.as_bytes(),
    );
    for forged in [
        unsigned(json!({"alg": "none"})) + ".",
        unsigned(json!({"alg": "ES256", "kid": "1"})) + ".",
        format!("{by_shared_key}.{}", BASE64.encode(mac)),
        stranger.token(json!({"iss": issuer.site.url})),
    ] {
        assert_eq!(status_for(&server, &forged).await, 401, "{forged}");
    }
}

#[tokio::test]
async fn keys_are_cached_rotated_and_kept_through_an_outage() {
    let (site, mut issuer) = (Site::helpdesk().await, Issuer::start().await);
    let server = issuer.trusted_by(site.server()).http().await;
    let old = issuer.token(json!({}));
    assert_eq!(status_for(&server, &old).await, 200);
    let fetches = issuer.site.count();
    assert_eq!(
        (status_for(&server, &old).await, issuer.site.count()),
        (200, fetches)
    );

    issuer.rotate();
    let new = issuer.token(json!({}));
    assert_eq!(status_for(&server, &new).await, 200);
    assert_eq!(status_for(&server, &old).await, 401);

    issuer.site.reply([Reply::ok().status(500)]);
    assert_eq!(
        [
            status_for(&server, &old).await,
            status_for(&server, &new).await
        ],
        [401, 200]
    );
    let newcomer = issuer.trusted_by(site.server()).http().await;
    assert_eq!(status_for(&newcomer, &new).await, 503);
}

#[tokio::test]
async fn a_challenge_leads_to_the_metadata() {
    let site = Site::helpdesk_with("danger: true", "scopes: [refunds]").await;
    let issuer = Issuer::start().await;
    let server = issuer.trusted_by(site.server()).http().await;
    let path = "/.well-known/oauth-protected-resource/mcp";
    let challenge = knock(&server, &[]).await.headers()["www-authenticate"].clone();
    assert!(
        challenge
            .to_str()
            .unwrap()
            .contains(&format!(r#"resource_metadata="https://mcp.example{path}""#))
    );
    let metadata = get(&server, path, "").await.bytes().await.unwrap();
    let metadata: Value = serde_json::from_slice(&metadata).unwrap();
    let told =
        ["resource", "authorization_servers", "scopes_supported"].map(|name| &metadata[name]);
    assert_eq!(
        json!(told),
        json!([AUDIENCE, [issuer.site.url], ["refunds"]])
    );
}

#[tokio::test]
async fn scopes_are_advertised_only_if_there_are_some() {
    let (site, issuer) = (Site::helpdesk().await, Issuer::start().await);
    for (setting, expected) in [
        ("", Value::Null),
        ("api://app/read", json!(["api://app/read"])),
    ] {
        let server = issuer
            .trusted_by(site.server())
            .set("ADVERTISED_SCOPES", setting)
            .http()
            .await;
        let metadata = get(&server, "/.well-known/oauth-protected-resource/mcp", "").await;
        let metadata: Value = serde_json::from_slice(&metadata.bytes().await.unwrap()).unwrap();
        assert_eq!(metadata["scopes_supported"], expected);
        let challenge = knock(&server, &[]).await.headers()["www-authenticate"].clone();
        let is_named = challenge
            .to_str()
            .unwrap()
            .contains(&format!(r#"scope="{setting}""#));
        assert_eq!(is_named, !setting.is_empty());
    }
}
