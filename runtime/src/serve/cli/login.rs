//! `login` and `logout`: a person signs in to the API, and the server then acts as them.

use std::process::{Command, Stdio};
use std::time::Duration;

use clap::ArgMatches;

use super::commands::Report;
use super::redirect::Redirects;
use crate::outcome::{ErrorCode, Failure};
use crate::pipeline::engine::Engine;
use crate::serve::stderr::tell;
use crate::upstream::Application;

const LOGIN_TIMEOUT: Duration = Duration::from_secs(15 * 60);

pub(super) async fn login(engine: &Engine, flags: &ArgMatches) -> Result<Report, Failure> {
    let mut lines = Vec::new();
    for application in applications(engine)? {
        let variable = &application.variable;
        if let Some(token) = application.overriding_variable() {
            return Err(Failure::not_configured(format!(
                "{token} is set, and would be used in place of a login. Unset it first."
            )));
        }
        let signing_in = tokio::time::timeout(LOGIN_TIMEOUT, sign_in(application, flags));
        let lasts = match engine.closing.run_until_cancelled(signing_in).await {
            Some(Ok(Ok(lasts))) => lasts,
            Some(Ok(Err(failure))) if failure.code == ErrorCode::NotConfigured => {
                return Err(failure);
            }
            Some(Ok(Err(failure))) => return Ok(Report::failed(failure.message)),
            Some(Err(_)) | None => return Ok(Report::failed("Nobody signed in.".to_owned())),
        };
        lines.push(format!("Signed in for {variable}."));
        lines.extend((!lasts).then(|| {
            format!(
                "The provider gave no refresh token, so the login ends with its access token. \
                 Many give one if {variable}_SCOPES holds offline_access."
            )
        }));
    }
    Ok(lines.join("\n").into())
}

pub(super) async fn logout(engine: &Engine) -> Result<Report, Failure> {
    let mut lines = Vec::new();
    for application in applications(engine)? {
        let variable = &application.variable;
        lines.push(match application.log_out().await? {
            Some(true) => format!("Signed out for {variable}, and the provider revoked the login."),
            Some(false) => format!(
                "Signed out for {variable}. To revoke the login as well, use the provider's site."
            ),
            None => format!("There is no login for {variable} with this base URL and client."),
        });
    }
    Ok(lines.join("\n").into())
}

/// The schemes that have a client to sign in with.
fn applications(engine: &Engine) -> Result<Vec<&Application>, Failure> {
    let all = engine.upstream.oauth_applications()?;
    let ready: Vec<_> = all.iter().copied().filter(|it| it.takes_login()).collect();
    if !ready.is_empty() {
        return Ok(ready);
    }
    let with_client = all.iter().find(|it| it.settings.client_id.is_some());
    Err(Failure::not_configured(match (with_client, all.last()) {
        (Some(Application { variable, .. }), _) => format!(
            "The spec does not say where to sign in. Set {variable}_AUTHORIZATION_URL, or {}.",
            engine.config.oauth_variable(variable, "ISSUER")
        ),
        (None, Some(Application { variable, .. })) => format!(
            "Register a client with the API's provider, with the redirect URL \
             http://127.0.0.1/callback, and set {variable}_CLIENT_ID to its id."
        ),
        (None, None) => "No tool of this server uses OAuth. `doctor` names its credentials.".into(),
    }))
}

/// Says whether the login can be renewed.
async fn sign_in(application: &Application, flags: &ArgMatches) -> Result<bool, Failure> {
    if flags.get_flag("device") || application.is_device_only().await {
        let code = application.authorize_device().await?;
        tell(&format!(
            "Open this link on any device, and give the code {}:\n\n  {}\n",
            code.user_code, code.link
        ));
        return application.await_device(&code).await;
    }
    let redirects = Redirects::listen(application.settings.redirect_url.as_ref()).await?;
    let request = application.authorize(redirects.url.clone()).await?;
    tell(&format!(
        "Open this link to sign in:\n\n  {}\n\nIf the browser then cannot load its page, as when \
         it runs on another machine, paste that page's address here.",
        request.link
    ));
    if !flags.get_flag("no-browser") {
        open_browser(request.link.as_str());
    }
    let code = redirects.code(&request.state).await?;
    application.redeem_code(&request, &code).await
}

/// The link has been printed, so a failure costs nothing.
fn open_browser(link: &str) {
    let (program, arguments): (_, &[&str]) = match std::env::consts::OS {
        "macos" => ("open", &[link]),
        "windows" => ("rundll32", &["url.dll,FileProtocolHandler", link]),
        _ => ("xdg-open", &[link]),
    };
    let mut command = Command::new(program);
    command.args(arguments).stdin(Stdio::null());
    let _ = command.stdout(Stdio::null()).stderr(Stdio::null()).spawn();
}
