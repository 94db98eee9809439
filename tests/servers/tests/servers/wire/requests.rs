//! The bytes of a request, and the size and compression of its reply.

use std::io::Write;

use flate2::Compression;
use flate2::write::{GzEncoder, ZlibEncoder};
use serde_json::json;

use super::{assert_fails, call, site};
use crate::support::{Hello, MockApi, Reply};

fn gzip(bytes: &[u8]) -> Vec<u8> {
    let mut encoder = GzEncoder::new(Vec::new(), Compression::fast());
    encoder.write_all(bytes).unwrap();
    encoder.finish().unwrap()
}

fn encoded(encoding: &str, body: Vec<u8>) -> Reply {
    Reply::bytes("application/json", body).header("content-encoding", encoding)
}

#[tokio::test]
async fn parameters_reach_their_places() {
    let site = site().await;
    let arguments = json!({"tag": ["a b", "c"], "page_size": "5", "X-Tenant": 7, "lang": "de"});
    site.client()
        .await
        .call("list_items", arguments)
        .await
        .data();

    let request = &site.api.requests()[0];
    assert_eq!(request.target, "/items?tag=a%20b&tag=c&page%5Bsize%5D=5");
    assert_eq!(request.header("x-tenant"), Some("7"));
    assert_eq!(request.header("cookie"), Some("lang=de"));
    assert_eq!(request.header("user-agent"), Some("test-mcp (openapi2mcp)"));
    assert_eq!(request.header("traceparent").map(str::len), Some(55));
    assert_eq!(request.header("content-length"), None);
}

#[tokio::test]
async fn bodies_arrive_byte_for_byte() {
    let site = site().await;
    let client = site.client().await;
    client
        .call(
            "create_item",
            json!({"count": "12345678901234567890123", "name": null}),
        )
        .await
        .data();
    client
        .call(
            "upload_file",
            json!({"name": "a/b", "body": {"base64": "AP8K"}}),
        )
        .await
        .data();
    call(&client, "create_by_header").await.data();

    let requests = site.api.requests();
    assert_eq!(requests[0].body, r#"{"count":12345678901234567890123}"#);
    assert_eq!(
        (requests[1].target.as_str(), &*requests[1].body),
        ("/files/a%2Fb", &[0, 255, 10][..])
    );
    assert_eq!(requests[2].header("content-length"), Some("0"));
}

#[tokio::test]
async fn compressed_replies_are_unpacked() {
    let site = site().await;
    let client = site.client().await;
    let mut deflated = ZlibEncoder::new(Vec::new(), Compression::fast());
    deflated.write_all(b"[1]").unwrap();
    for reply in [
        encoded("gzip", gzip(b"[1]")),
        encoded("deflate", deflated.finish().unwrap()),
    ] {
        site.api.reply([reply]);
        assert_eq!(call(&client, "list_items").await.data(), &json!([1]));
    }
    for status in [200, 204] {
        site.api.reply([encoded("gzip", Vec::new()).status(status)]);
        call(&client, "list_items").await.data();
    }
}

#[tokio::test]
async fn a_reply_is_capped_after_unpacking() {
    let site = site().await;
    let client = site.client().await;
    site.api
        .reply([encoded("gzip", gzip(&vec![b' '; 33 << 20]))]);
    assert_fails(&call(&client, "list_items").await, "TOO_LARGE", "32 MiB");
    assert_fails(
        &call(&client, "create_item").await,
        "TOO_LARGE",
        "succeeded",
    );
    call(&client, "create_item").await;
    assert_eq!(site.api.routes(), ["GET /items", "POST /items"]);
}

#[tokio::test]
async fn a_proxy_is_used_except_for_loopback() {
    let (site, proxy) = (site().await, MockApi::start().await);
    let server = site
        .server()
        .variable("HTTP_PROXY", proxy.url.replace("//", "//ada:pw@"));

    call(&server.stdio(Hello::default()).await, "list_items")
        .await
        .data();
    assert_eq!((site.api.count(), proxy.count()), (1, 0));

    // The name is reserved and resolves nowhere, so only the mock proxy can answer for it.
    let remote = server.set("BASE_URL", "http://api.invalid/v1");
    call(&remote.stdio(Hello::default()).await, "list_items")
        .await
        .data();
    assert_eq!(proxy.routes(), ["GET http://api.invalid/v1/items"]);
    assert_eq!(
        proxy.requests()[0].header("proxy-authorization"),
        Some("Basic YWRhOnB3")
    );
}
