//! A person's login: the two flows that begin one, its file, and its end.

use std::time::Duration;

use base64::Engine;
use base64::prelude::BASE64_URL_SAFE_NO_PAD;
use ring::digest::{SHA256, digest};
use serde::{Deserialize, Serialize};
use serde_json::json;
use url::Url;

use super::Application;
use super::grant::{Tokens, is_due, issued};
use super::provider::discovered;
use super::token_file::TokenFile;
use crate::outcome::{ErrorCode, Failure};
use crate::secrets::Secret;

/// RFC 8628's default pause between polls, and its step when told to slow down.
const POLL_INTERVAL: Duration = Duration::from_secs(5);
const TRY_AGAIN: &str = "Check the client's id, secret and redirect URL, and try again.";

#[derive(Serialize, Deserialize)]
pub(super) struct Login {
    /// Tells one login from the next, which may be another person's.
    pub id: String,
    tokens: Tokens,
}

/// An authorization request (RFC 6749, with PKCE) that awaits its redirect.
#[derive(Debug)]
pub(crate) struct Authorization {
    pub link: Url,
    pub state: String,
    redirect_url: String,
    verifier: Secret,
}

/// A device authorization (RFC 8628) that awaits a person's consent.
#[derive(Debug)]
pub(crate) struct DeviceCode {
    pub link: String,
    pub user_code: String,
    device_code: Secret,
    interval: Duration,
}

impl Application {
    /// Whether `login` is meant for this scheme.
    pub(crate) fn takes_login(&self) -> bool {
        self.provider.has_login && self.client.id.is_some()
    }

    /// Whether a person can sign in only with a code for a device.
    pub(crate) async fn is_device_only(&self) -> bool {
        let url = |endpoint| self.provider.url(endpoint, &self.client);
        url(&self.provider.authorization).await.is_err() && url(&self.provider.device).await.is_ok()
    }

    pub(crate) async fn authorize(&self, redirect_url: String) -> Result<Authorization, Failure> {
        let mut link = self
            .provider
            .url(&self.provider.authorization, &self.client)
            .await?;
        // The spec's mistake is better found now than after the person has signed in.
        self.provider.url(&self.provider.code, &self.client).await?;
        let (state, verifier) = (Secret::random().expose().to_owned(), Secret::random());
        let challenge =
            BASE64_URL_SAFE_NO_PAD.encode(digest(&SHA256, verifier.expose().as_bytes()));
        let scope = self.login_scope().await;
        // OpenID Connect grants offline access only together with this.
        let asks_consent = scope.split(' ').any(|it| it == "offline_access");
        let fields = [
            ("response_type", "code"),
            ("client_id", self.client.id.as_deref().unwrap_or_default()),
            ("redirect_uri", &redirect_url),
            ("scope", &scope),
            ("state", &state),
            ("code_challenge", &challenge),
            ("code_challenge_method", "S256"),
        ];
        let mut fields = [&fields[..], &self.target()].concat();
        fields.retain(|(_, value)| !value.is_empty());
        let mut own: Vec<_> = link.query_pairs().into_owned().collect();
        own.retain(|(name, _)| fields.iter().all(|(ours, _)| ours != name));
        if asks_consent && own.iter().all(|(name, _)| name != "prompt") {
            fields.push(("prompt", "consent"));
        }
        link.query_pairs_mut()
            .clear()
            .extend_pairs(own)
            .extend_pairs(fields);
        Ok(Authorization {
            link,
            state,
            redirect_url,
            verifier,
        })
    }

    /// Stores the login, and says whether it can be renewed.
    pub(crate) async fn redeem_code(
        &self,
        request: &Authorization,
        code: &str,
    ) -> Result<bool, Failure> {
        let form = [
            ("grant_type", "authorization_code"),
            ("code", code),
            ("redirect_uri", &request.redirect_url),
            ("code_verifier", request.verifier.expose()),
            self.resource(),
        ];
        let url = self.provider.url(&self.provider.code, &self.client).await?;
        let answer = self.client.post(&url, &form).await?;
        self.begin(issued(&answer, TRY_AGAIN)?).await
    }

    pub(crate) async fn authorize_device(&self) -> Result<DeviceCode, Failure> {
        let url = self
            .provider
            .url(&self.provider.device, &self.client)
            .await?;
        let scope = self.login_scope().await;
        let form = [&[("scope", scope.as_str())][..], &self.target()].concat();
        let answer = self.client.post(&url, &form).await?;
        // The last is Google's spelling.
        let links = [
            "verification_uri_complete",
            "verification_uri",
            "verification_url",
        ];
        let shown = |text: &str| text.replace(char::is_control, " ");
        let code = || {
            Some(DeviceCode {
                link: shown(links.iter().find_map(|name| answer.text(name))?),
                user_code: shown(answer.text("user_code")?),
                device_code: Secret::new(answer.text("device_code")?),
                interval: answer.seconds("interval").unwrap_or(POLL_INTERVAL),
            })
        };
        code().ok_or_else(|| {
            let message = format!(
                "The provider gave no code for a device ({}).",
                answer.reason
            );
            Failure::new(ErrorCode::Unauthorized, message)
        })
    }

    /// Waits for the person's consent, stores the login, and says whether it can be renewed.
    pub(crate) async fn await_device(&self, code: &DeviceCode) -> Result<bool, Failure> {
        let url = self.provider.url(&self.provider.code, &self.client).await?;
        let form = [
            ("grant_type", "urn:ietf:params:oauth:grant-type:device_code"),
            ("device_code", code.device_code.expose()),
            self.resource(),
        ];
        let mut interval = code.interval;
        loop {
            tokio::time::sleep(interval).await;
            let answer = self.client.post(&url, &form).await?;
            match answer.text("error") {
                Some("authorization_pending") => {}
                error if error == Some("slow_down") || answer.is_transient() => {
                    interval = interval.saturating_add(POLL_INTERVAL);
                }
                _ => return self.begin(issued(&answer, "Try again.")?).await,
            }
        }
    }

    /// Removes the login. `None` if there was none, else whether the provider revoked it too.
    pub(crate) async fn log_out(&self) -> Result<Option<bool>, Failure> {
        let file = self.login_file()?;
        let lock = file.lock().await?;
        let Some(text) = file.read()? else {
            return Ok(None);
        };
        file.remove()?;
        drop(lock);
        let revoking = async {
            let Login { tokens, .. } = serde_json::from_str(text.expose()).ok()?;
            let metadata = self.provider.metadata(&self.client).await.ok()?;
            let url = discovered(metadata, "revocation_endpoint")?;
            let token = tokens.refresh_token.unwrap_or(tokens.access_token);
            self.client.post(&url, &[("token", &token)]).await.ok()
        };
        Ok(Some(revoking.await.is_some_and(|it| it.is_success())))
    }

    /// A damaged file is an error, since going on without it could mean another account.
    pub(super) fn stored_login(&self) -> Result<Option<Login>, Failure> {
        let text = self.login_file()?.read()?;
        let login = text.map(|text| serde_json::from_str(text.expose()));
        login
            .transpose()
            .map_err(|_| self.signed_out("The stored login is damaged."))
    }

    pub(super) async fn renew_login(
        &self,
        id: &str,
        refused: Option<&str>,
    ) -> Result<Tokens, Failure> {
        let file = self.login_file()?;
        let _lock = file.lock().await?;
        let login = self.stored_login()?.filter(|login| login.id == id);
        let mut login = login.ok_or_else(|| self.signed_out("The login has ended."))?;
        // Another process may have renewed it already.
        if !is_due(login.tokens.renew_at) && refused != Some(&login.tokens.access_token) {
            return Ok(login.tokens);
        }
        let token = login.tokens.refresh_token;
        let token = token.ok_or_else(|| self.signed_out("The login has expired."))?;
        login.tokens = self
            .refresh(&token, "", &self.how_to_log_in_again())
            .await?;
        login.tokens.refresh_token.get_or_insert(token);
        if let Err(failure) = file.write(&json!(login).to_string()) {
            tracing::error!("{failure} The login may end with this access token.");
        }
        Ok(login.tokens)
    }

    async fn begin(&self, tokens: Tokens) -> Result<bool, Failure> {
        let lasts = tokens.refresh_token.is_some() || tokens.renew_at.is_none();
        let id = Secret::random().expose().to_owned();
        let file = self.login_file()?;
        let _lock = file.lock().await?;
        file.write(&json!(Login { id, tokens }).to_string())?;
        Ok(lasts)
    }

    /// The tools' scopes, and those that the provider wants for a login that lasts.
    async fn login_scope(&self) -> String {
        let mut scopes = self.scopes.clone();
        if self.settings.scopes.is_none()
            && let Ok(metadata) = self.provider.metadata(&self.client).await
        {
            let supported = metadata["scopes_supported"].as_array();
            for scope in ["openid", "offline_access"].map(String::from) {
                if supported.is_some_and(|all| all.contains(&json!(scope)))
                    && !scopes.contains(&scope)
                {
                    scopes.push(scope);
                }
            }
        }
        scopes.join(" ")
    }

    /// A login serves only the API, the provider and the client that it was made for.
    fn login_file(&self) -> Result<TokenFile, Failure> {
        let base_url = self.base_url.as_ref().map_or("", Url::as_str);
        let owner = [
            &self.variable,
            base_url.trim_end_matches('/'),
            self.provider.identity()?.as_str(),
            self.client.id.as_deref().unwrap_or_default(),
        ];
        TokenFile::in_state(self.config(), &owner)
    }

    fn signed_out(&self, cause: &str) -> Failure {
        Failure::not_configured(format!("{cause} {}", self.how_to_log_in_again()))
    }

    fn how_to_log_in_again(&self) -> String {
        let command = &self.config().command;
        format!("The user must log in again with `{command} login`.")
    }
}
