//! An OAuth issuer on loopback.

use std::time::{SystemTime, UNIX_EPOCH};

use base64::prelude::{BASE64_URL_SAFE_NO_PAD as BASE64, Engine as _};
use ring::rand::SystemRandom;
use ring::signature::{ECDSA_P256_SHA256_FIXED_SIGNING as ES256, EcdsaKeyPair, KeyPair};
use serde_json::{Value, json};

use crate::support::{Launch, MockApi, Reply};

pub const AUDIENCE: &str = "https://mcp.example/mcp";

pub struct Issuer {
    pub site: MockApi,
    key: EcdsaKeyPair,
    key_id: u32,
}

pub fn now() -> u64 {
    SystemTime::now()
        .duration_since(UNIX_EPOCH)
        .unwrap()
        .as_secs()
}

pub fn encoded(part: &Value) -> String {
    BASE64.encode(part.to_string())
}

fn new_key() -> EcdsaKeyPair {
    let random = SystemRandom::new();
    let document = EcdsaKeyPair::generate_pkcs8(&ES256, &random).unwrap();
    EcdsaKeyPair::from_pkcs8(&ES256, document.as_ref(), &random).unwrap()
}

impl Issuer {
    pub async fn start() -> Self {
        let issuer = Self {
            site: MockApi::start().await,
            key: new_key(),
            key_id: 1,
        };
        issuer.publish();
        issuer
    }

    /// Withdraws the key for a new one.
    pub fn rotate(&mut self) {
        (self.key, self.key_id) = (new_key(), self.key_id + 1);
        self.publish();
    }

    fn publish(&self) {
        let (x, y) = self.key.public_key().as_ref()[1..].split_at(32);
        let (x, y) = (BASE64.encode(x), BASE64.encode(y));
        let keys = json!({"keys": [
            {"kty": "unheard-of"},
            {"kty": "oct", "kid": "shared", "k": BASE64.encode("public knowledge")},
            {"kty": "EC", "crv": "P-256", "kid": self.key_id.to_string(), "x": x, "y": y},
        ]});
        let metadata =
            json!({"issuer": self.site.url, "jwks_uri": format!("{}/keys", self.site.url)});
        self.site
            .answer_with(move |request| match &*request.target {
                "/.well-known/oauth-authorization-server" => Reply::json(metadata.clone()),
                "/keys" => Reply::json(keys.clone()),
                _ => Reply::ok().status(404),
            });
    }

    pub fn trusted_by(&self, launch: Launch) -> Launch {
        launch
            .set("OAUTH_ISSUER", &self.site.url)
            .set("PUBLIC_URL", AUDIENCE)
    }

    /// The claims of a good token, with these changes. Null takes a claim out.
    pub fn claims(&self, changes: &Value) -> Value {
        let mut claims =
            json!({"iss": self.site.url, "aud": AUDIENCE, "sub": "first", "exp": now() + 3600});
        let members = claims.as_object_mut().unwrap();
        members.extend(changes.as_object().unwrap().clone());
        members.retain(|_, value| !value.is_null());
        claims
    }

    pub fn token(&self, changes: Value) -> String {
        let header = json!({"alg": "ES256", "kid": self.key_id.to_string()});
        let message = format!("{}.{}", encoded(&header), encoded(&self.claims(&changes)));
        let signature = self
            .key
            .sign(&SystemRandom::new(), message.as_bytes())
            .unwrap();
        format!("{message}.{}", BASE64.encode(signature))
    }
}
