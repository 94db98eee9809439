//! Asking the issuer about a token (RFC 7662), which works for opaque ones too.

use std::collections::HashMap;
use std::time::{Duration, SystemTime};

use parking_lot::Mutex;
use serde_json::Value;
use tokio::sync::Semaphore;

use super::claims::Claims;
use super::issuer::{Issuer, Rejection};

/// A revoked token gets in this much longer.
const ANSWER_LIFETIME: Duration = Duration::from_secs(30);
const MAX_ANSWERS: usize = 4096;
/// Strangers with made-up tokens must not flood the issuer.
const MAX_CONCURRENT_QUESTIONS: usize = 16;

/// By the digest of each active token: its claims, and until when they hold.
type Answers = HashMap<Vec<u8>, (Claims, SystemTime)>;

#[derive(Debug)]
pub(super) struct Introspection {
    answers: Mutex<Answers>,
    turns: Semaphore,
}

impl Introspection {
    pub(super) fn new() -> Self {
        Self {
            answers: Mutex::default(),
            turns: Semaphore::new(MAX_CONCURRENT_QUESTIONS),
        }
    }

    pub(super) async fn verify(&self, issuer: &Issuer, token: &str) -> Result<Claims, Rejection> {
        let key = ring::digest::digest(&ring::digest::SHA256, token.as_bytes());
        if let Some((claims, until)) = self.answers.lock().get(key.as_ref())
            && SystemTime::now() < *until
        {
            return Ok(claims.clone());
        }
        let _turn = self.turns.acquire().await;
        let claims = ask(issuer, token).await.map_err(|cause| {
            tracing::warn!("the issuer cannot be asked about a token: {cause}");
            Rejection::Unavailable
        })?;
        let now = SystemTime::now();
        let expiry = claims.get("exp").and_then(Value::as_u64);
        let expiry =
            expiry.and_then(|it| SystemTime::UNIX_EPOCH.checked_add(Duration::from_secs(it)));
        let until = expiry.map_or(now + ANSWER_LIFETIME, |it| it.min(now + ANSWER_LIFETIME));
        let is_issuers = claims.get("iss").is_none_or(|name| *name == *issuer.name);
        if claims.get("active") != Some(&Value::Bool(true)) || !is_issuers || until <= now {
            return Err(Rejection::Invalid);
        }
        let mut answers = self.answers.lock();
        if answers.len() >= MAX_ANSWERS {
            answers.clear();
        }
        answers.insert(key.as_ref().to_vec(), (claims.clone(), until));
        Ok(claims)
    }
}

pub(super) async fn ask(issuer: &Issuer, token: &str) -> Result<Claims, String> {
    let form = [("token", token), ("token_type_hint", "access_token")];
    let answer = issuer.client.post(issuer.endpoint().await?, &form).await;
    let answer = answer.map_err(|failure| failure.message)?;
    match (answer.is_success(), answer.body) {
        (true, Value::Object(claims)) => Ok(claims),
        _ => Err(answer.reason),
    }
}
