//! Verifying JWTs with the issuer's keys, which are cached.

use std::sync::Arc;
use std::time::Duration;

use jsonwebtoken::jwk::{Jwk, PublicKeyUse};
use jsonwebtoken::{Algorithm, AlgorithmFamily, DecodingKey, Validation};
use parking_lot::RwLock;
use serde::Deserialize;
use tokio::sync::Mutex;
use tokio::time::Instant;

use super::claims::Claims;
use super::issuer::{Issuer, Rejection};

/// A key that the issuer has withdrawn is trusted this much longer.
const KEY_LIFETIME: Duration = Duration::from_secs(5 * 60);
/// Tokens that name unknown keys cannot make us ask the issuer more often than this.
const MIN_FETCH_INTERVAL: Duration = Duration::from_secs(1);
/// How long a token that a known key fits waits for newer keys.
const TIME_FOR_FRESH_KEYS: Duration = Duration::from_secs(1);
/// For an issuer whose clock is ahead. Expiry gets none.
const CLOCK_SKEW_SECONDS: u64 = 30;

#[derive(Debug, Default)]
pub(super) struct KeySet {
    keys: RwLock<Arc<Keys>>,
    /// Held while fetching, so that all who wait share one fetch.
    fetching: Mutex<()>,
}

#[derive(Debug, Default)]
struct Keys {
    by_id: Vec<(Option<String>, DecodingKey)>,
    /// When the last fetch began, whether or not it succeeded.
    asked: Option<Instant>,
}

impl KeySet {
    pub(super) fn new() -> Arc<Self> {
        super::ring_provider::install();
        Arc::default()
    }

    /// Checks the signature, the issuer and the times.
    pub(super) async fn verify(
        self: &Arc<Self>,
        issuer: &Arc<Issuer>,
        token: &str,
    ) -> Result<Claims, Rejection> {
        let header = jsonwebtoken::decode_header(token).map_err(|_| Rejection::Invalid)?;
        let fits = |(id, key): &&(Option<String>, DecodingKey)| {
            key.family() == header.alg.family() && (header.kid.is_none() || *id == header.kid)
        };
        let mut keys = self.held_keys();
        let is_fresh = keys
            .asked
            .is_some_and(|asked| asked.elapsed() < KEY_LIFETIME);
        if !keys.by_id.iter().any(|key| fits(&key)) {
            keys = self.refreshed_keys(issuer).await;
        } else if !is_fresh {
            let (set, issuer) = (Arc::clone(self), Arc::clone(issuer));
            let refreshing = tokio::spawn(async move { set.refreshed_keys(&issuer).await });
            if let Ok(Ok(fresh)) = tokio::time::timeout(TIME_FOR_FRESH_KEYS, refreshing).await {
                keys = fresh;
            }
        }
        if keys.by_id.is_empty() {
            return Err(Rejection::Unavailable);
        }
        let validation = validation(issuer, header.alg);
        for (_, key) in keys.by_id.iter().filter(fits) {
            match jsonwebtoken::decode::<Claims>(token, key, &validation) {
                Ok(token) => return Ok(token.claims),
                Err(cause) => tracing::info!("a token was refused: {cause}"),
            }
        }
        Err(Rejection::Invalid)
    }

    fn held_keys(&self) -> Arc<Keys> {
        Arc::clone(&self.keys.read())
    }

    /// The keys as of now or later. If the issuer does not answer, the old ones stay.
    async fn refreshed_keys(&self, issuer: &Issuer) -> Arc<Keys> {
        let needed_since = Instant::now();
        let _turn = self.fetching.lock().await;
        let held = self.held_keys();
        match held.asked {
            Some(asked) if asked >= needed_since => return held,
            Some(asked) => tokio::time::sleep_until(asked + MIN_FETCH_INTERVAL).await,
            None => {}
        }
        let asked = Some(Instant::now());
        let by_id = fetch_keys(issuer).await.unwrap_or_else(|cause| {
            tracing::warn!("the issuer's keys cannot be fetched: {cause}");
            held.by_id.clone()
        });
        let keys = Arc::new(Keys { by_id, asked });
        *self.keys.write() = Arc::clone(&keys);
        keys
    }
}

fn validation(issuer: &Issuer, algorithm: Algorithm) -> Validation {
    let mut validation = Validation::new(algorithm);
    validation.set_required_spec_claims(&["exp", "iss"]);
    validation.set_issuer(&[&issuer.name]);
    // `claims::caller` checks it, for introspected tokens too.
    validation.validate_aud = false;
    validation.validate_nbf = true;
    validation.leeway = CLOCK_SKEW_SECONDS;
    validation.reject_tokens_expiring_in_less_than = CLOCK_SKEW_SECONDS;
    validation
}

pub(super) async fn fetch_keys(
    issuer: &Issuer,
) -> Result<Vec<(Option<String>, DecodingKey)>, String> {
    let document = issuer.client.get(issuer.endpoint().await?).await;
    let document = document.map_err(|failure| failure.message)?;
    let keys = document["keys"]
        .as_array()
        .ok_or("the key set has no `keys`")?;
    // One key of a kind that we do not know must not cost us the others.
    let usable = |key| {
        let jwk = Jwk::deserialize(key).ok()?;
        let key = DecodingKey::from_jwk(&jwk).ok()?;
        let signs = jwk.common.public_key_use != Some(PublicKeyUse::Encryption);
        (signs && key.family() != AlgorithmFamily::Hmac).then_some((jwk.common.key_id, key))
    };
    Ok(keys.iter().filter_map(usable).collect())
}
