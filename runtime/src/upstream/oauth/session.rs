//! One account's access token: cached, and renewed once however many calls need a new one.

use std::fmt;
use std::sync::Arc;
use std::time::SystemTime;

use futures_util::FutureExt;
use futures_util::future::{self, BoxFuture, Shared};
use parking_lot::Mutex;

use super::Application;
use super::grant::{Grant, is_due};
use crate::outcome::{ErrorCode, Failure};
use crate::secrets::Secret;
use crate::upstream::credentials::EncodedSecret;

#[derive(Debug)]
pub(in crate::upstream) struct Token {
    pub encoded: EncodedSecret,
    pub secret: Secret,
    /// It is one caller's, so it is not among the server's secrets.
    pub is_callers: bool,
    renew_at: Option<SystemTime>,
}

type Renewal = Shared<BoxFuture<'static, Result<Arc<Token>, Failure>>>;

pub(in crate::upstream) struct Session {
    application: Arc<Application>,
    grant: Arc<Grant>,
    account: Secret,
    latest: Mutex<Option<Renewal>>,
}

impl Session {
    /// A `given` access token serves until the API refuses it.
    pub(super) fn new(
        application: &Arc<Application>,
        grant: Grant,
        account: &serde_json::Value,
        given: Option<Secret>,
    ) -> Arc<Self> {
        let given = given.map(|secret| future::ready(token(secret, None, false)).boxed().shared());
        Arc::new(Self {
            application: Arc::clone(application),
            grant: Arc::new(grant),
            account: Secret::new(account.to_string()),
            latest: Mutex::new(given),
        })
    }

    /// Who the tokens speak for. No renewal changes it, so a retry is still known as one.
    pub(in crate::upstream) fn account(&self) -> &str {
        self.account.expose()
    }

    /// A token other than the one that the API has just `refused`.
    pub(in crate::upstream) fn token(&self, refused: Option<&Arc<Token>>) -> Renewal {
        let is_usable = |renewal: &&Renewal| match renewal.peek() {
            None => true,
            Some(Err(_)) => false,
            Some(Ok(token)) => {
                refused.is_none_or(|refused| !Arc::ptr_eq(refused, token))
                    && !is_due(token.renew_at)
            }
        };
        let mut latest = self.latest.lock();
        match latest.as_ref().filter(is_usable) {
            Some(renewal) => renewal.clone(),
            None => latest.insert(self.renew(refused.cloned())).clone(),
        }
    }

    /// Runs as a task of its own, which the process waits for: were it dropped with a cancelled
    /// call, a rotated refresh token would be lost.
    fn renew(&self, refused: Option<Arc<Token>>) -> Renewal {
        let (application, grant) = (Arc::clone(&self.application), Arc::clone(&self.grant));
        let task = self.application.client.context.renewals.spawn(async move {
            let refused = refused.as_ref().map(|token| token.secret.expose());
            let tokens = application.redeem(&grant, refused).await?;
            let is_callers = matches!(*grant, Grant::Exchange(_));
            token(
                Secret::new(tokens.access_token),
                tokens.renew_at,
                is_callers,
            )
        });
        let interrupted =
            |_| Failure::new(ErrorCode::Unreachable, "No access token could be fetched.");
        task.map(move |ended| ended.map_err(interrupted)?)
            .boxed()
            .shared()
    }
}

fn token(
    secret: Secret,
    renew_at: Option<SystemTime>,
    is_callers: bool,
) -> Result<Arc<Token>, Failure> {
    let encoded = EncodedSecret::authorization("Bearer", secret.expose())
        .map_err(|cause| Failure::not_configured(format!("The access token {cause}.")))?;
    Ok(Arc::new(Token {
        encoded,
        secret,
        is_callers,
        renew_at,
    }))
}

impl fmt::Debug for Session {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.debug_struct("Session").finish_non_exhaustive()
    }
}
