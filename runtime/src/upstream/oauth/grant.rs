//! The ways of getting an access token without a person.

use std::time::{Duration, SystemTime};

use parking_lot::Mutex;
use serde::{Deserialize, Serialize};
use url::Url;

use super::Application;
use super::client::{Answer, Form};
use super::token_file::TokenFile;
use crate::config::Exchange;
use crate::outcome::{ErrorCode, Failure};
use crate::secrets::Secret;

const RENEWAL_MARGIN: Duration = Duration::from_secs(30);
const ACCESS_TOKEN_TYPE: &str = "urn:ietf:params:oauth:token-type:access_token";

#[derive(Debug)]
pub(super) enum Grant {
    ClientCredentials,
    /// The operator's. If its successor could not be saved, this holds the two.
    RefreshToken(Mutex<Option<(Secret, Secret)>>),
    /// The stored login with this id.
    Login(String),
    /// A caller's token for this server.
    Exchange(Secret),
}

/// What a token endpoint issued.
#[derive(Clone, Serialize, Deserialize)]
pub(super) struct Tokens {
    pub access_token: String,
    pub refresh_token: Option<String>,
    /// A little before the access token expires. By the wall clock, which runs while a laptop sleeps.
    pub renew_at: Option<SystemTime>,
}

impl Application {
    /// An access token other than the one that the API has just `refused`.
    pub(super) async fn redeem(
        &self,
        grant: &Grant,
        refused: Option<&str>,
    ) -> Result<Tokens, Failure> {
        let tokens = match grant {
            Grant::ClientCredentials => self.as_client().await?,
            Grant::RefreshToken(unsaved) => self.rotate(unsaved).await?,
            Grant::Login(id) => self.renew_login(id, refused).await?,
            Grant::Exchange(subject) => return self.exchange(subject.expose()).await,
        };
        for token in tokens.refresh_token.iter().chain([&tokens.access_token]) {
            self.client.context.secrets.remember_token(token);
        }
        Ok(tokens)
    }

    async fn as_client(&self) -> Result<Tokens, Failure> {
        let scope = self.scopes.join(" ");
        let form = [("grant_type", "client_credentials"), ("scope", &scope)];
        let answer = self.ask(&[&form[..], &self.target()].concat()).await?;
        if !self.provider.has_login {
            return issued(&answer, &self.advice());
        }
        // The client's secret may well be meant for a login.
        let advice = format!("{} {}", self.how_to_sign_in(), self.advice());
        issued(&answer, &advice).map_err(|failure| match failure.code {
            ErrorCode::Unauthorized => Failure::not_configured(failure.message),
            _ => failure,
        })
    }

    async fn exchange(&self, subject: &str) -> Result<Tokens, Failure> {
        let scope = self.scopes.join(" ");
        let form: &Form<'_> = match self.settings.exchange {
            Exchange::OnBehalfOf => &[
                ("grant_type", "urn:ietf:params:oauth:grant-type:jwt-bearer"),
                ("assertion", subject),
                ("requested_token_use", "on_behalf_of"),
            ],
            Exchange::Standard | Exchange::Off => &[
                (
                    "grant_type",
                    "urn:ietf:params:oauth:grant-type:token-exchange",
                ),
                ("subject_token", subject),
                ("subject_token_type", ACCESS_TOKEN_TYPE),
                ("requested_token_type", ACCESS_TOKEN_TYPE),
            ],
        };
        let form = [form, &[("scope", &scope)], &self.target()].concat();
        let advice = format!(
            "The user may have to sign in to this server again. {}",
            self.advice()
        );
        let tokens = issued(&self.ask(&form).await?, &advice)?;
        if tokens.access_token == subject {
            return Err(Failure::not_configured(format!(
                "The provider gave back the caller's own token, which must not reach the API. {}",
                self.advice()
            )));
        }
        Ok(tokens)
    }

    /// Redeems the operator's refresh token, or the one that has replaced it. A provider that sees
    /// a replaced token again revokes them all, so processes take turns.
    async fn rotate(&self, unsaved: &Mutex<Option<(Secret, Secret)>>) -> Result<Tokens, Failure> {
        let config = self.config();
        let variable = config.oauth_variable(&self.variable, "REFRESH_TOKEN");
        let given = || {
            let missing = || Failure::not_configured(format!("{variable} is empty."));
            config.environment.secret(&variable)?.ok_or_else(missing)
        };
        let of_operator = config.environment.secret_file(&variable)?;
        let file = match of_operator.and_then(TokenFile::of_operator) {
            Some(file) => file,
            None => TokenFile::in_state(config, &["refresh", given()?.expose()])?,
        };
        let _lock = file.lock().await?;
        let saved = file.read()?.map_or_else(given, Ok)?;
        let unsaved = || unsaved.lock();
        let successor = unsaved().clone().filter(|(replaced, _)| *replaced == saved);
        let current = successor.map_or_else(|| saved.clone(), |(_, next)| next);

        // A refresh token has the scopes that its user granted, and asking for more fails.
        let scope = self.settings.scopes.as_ref().map(|it| it.0.join(" "));
        let advice = format!("The server's operator must put a new token in {variable}.");
        let tokens = self
            .refresh(current.expose(), &scope.unwrap_or_default(), &advice)
            .await?;
        if let Some(next) = tokens
            .refresh_token
            .as_ref()
            .filter(|it| *it != current.expose())
            && let Err(failure) = file.write(next)
        {
            tracing::error!("{failure} The new refresh token ends with this process.");
            *unsaved() = Some((saved, Secret::new(next)));
        }
        Ok(tokens)
    }

    pub(super) async fn refresh(
        &self,
        token: &str,
        scope: &str,
        advice: &str,
    ) -> Result<Tokens, Failure> {
        let form = [
            ("grant_type", "refresh_token"),
            ("refresh_token", token),
            ("scope", scope),
            self.resource(),
        ];
        issued(&self.ask(&form).await?, advice)
    }

    /// Which API a token is for.
    pub(super) fn target(&self) -> [(&str, &str); 2] {
        let audience = self.settings.audience.as_deref().unwrap_or_default();
        [("audience", audience), self.resource()]
    }

    pub(super) fn resource(&self) -> (&str, &str) {
        (
            "resource",
            self.settings.resource.as_deref().unwrap_or_default(),
        )
    }

    async fn ask(&self, form: &Form<'_>) -> Result<Answer, Failure> {
        let asking = async {
            let url: Url = self
                .provider
                .url(&self.provider.token, &self.client)
                .await?;
            self.client.post(&url, form).await
        };
        asking.await.map_err(|failure| Failure {
            message: format!("No access token could be fetched, so nothing was sent. {failure}"),
            ..failure
        })
    }

    fn advice(&self) -> String {
        let variable = &self.variable;
        format!("The server's operator must check the variables that start with {variable}.")
    }
}

/// The tokens in an answer. `advice` is for a refusal that will last.
pub(super) fn issued(answer: &Answer, advice: &str) -> Result<Tokens, Failure> {
    let Some(access_token) = answer.text("access_token").filter(|_| answer.is_success()) else {
        let cause = format!(
            "The token endpoint gave no access token ({}).",
            answer.reason
        );
        return Err(match answer.is_transient() {
            true => Failure::new(
                ErrorCode::UpstreamError,
                format!("{cause} Try again later."),
            )
            .retryable(),
            false => Failure::new(ErrorCode::Unauthorized, format!("{cause} {advice}")),
        });
    };
    let renew_at = |lifetime: Duration| {
        SystemTime::now().checked_add(lifetime - RENEWAL_MARGIN.min(lifetime / 2))
    };
    Ok(Tokens {
        access_token: access_token.to_owned(),
        refresh_token: answer.text("refresh_token").map(str::to_owned),
        renew_at: answer.seconds("expires_in").and_then(renew_at),
    })
}

pub(super) fn is_due(renew_at: Option<SystemTime>) -> bool {
    renew_at.is_some_and(|time| time <= SystemTime::now())
}
