//! `doctor`: whether the set-up works, and an honest word where that cannot be told.

use std::collections::HashSet;
use std::time::{Duration, Instant};

use http::StatusCode;
use http::header::CONTENT_TYPE;

use super::commands::Report;
use crate::contract::Access;
use crate::outcome::{Arguments, ErrorCode, Failure};
use crate::pipeline::engine::Engine;
use crate::reply::Reply;
use crate::store::Change;
use crate::upstream::{Prepared, Readiness, Sample};
use crate::wording::status_line;

const MAX_ACCOUNTS: usize = 4;
const MAX_SAMPLES_PER_ACCOUNT: usize = 3;
const NAME_A_TOOL: &str = "Name a tool that reads and needs it: `doctor TOOL [JSON]`.";

/// From the most telling to the least.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Verdict {
    Ok,
    Refused,
    /// One route refuses. That says more than a public route's answer, but another may accept.
    Denied,
    Unsure,
    Problem,
}

type Finding = (Verdict, String);

/// Tries the `named` tool, or else reads of its own choice.
pub(super) async fn doctor(
    engine: &Engine,
    named: Option<(&str, Arguments)>,
) -> Result<Report, Failure> {
    let offered: HashSet<_> = engine
        .registry
        .switched_on()
        .map(|(_, it)| it.name)
        .collect();
    let tools = engine.catalog.tools().map(|(_, tool)| tool);
    let tools: Vec<_> = tools.filter(|tool| offered.contains(tool.name)).collect();
    let Readiness {
        ready,
        blocked,
        mut accounts,
    } = engine.upstream.readiness(tools.iter().copied());
    let mut findings: Vec<Finding> = Vec::new();
    for (cause, count) in blocked {
        findings.push((
            Verdict::Problem,
            format!("{} cannot work. {cause}", counted(count)),
        ));
    }
    if ready > 0 {
        findings.push((
            Verdict::Ok,
            format!("The settings are complete for {}.", counted(ready)),
        ));
    }
    if let Some((name, arguments)) = named {
        let tool = tools
            .iter()
            .find(|tool| tool.name == name && tool.access == Access::Read);
        let tool = tool.ok_or_else(|| {
            Failure::invalid_arguments(format!(
                "{name} is not one of the tools that read. `list` shows them."
            ))
        })?;
        accounts = vec![vec![engine.upstream.sample(tool, arguments)?]];
    }
    if accounts.is_empty() && ready > 0 {
        let text =
            "Could not tell whether the API answers, since each tool needs a caller's token.";
        findings.push((Verdict::Unsure, text.to_owned()));
    }
    for samples in accounts.iter().take(MAX_ACCOUNTS) {
        findings.extend(try_account(engine, samples).await);
    }
    #[cfg(feature = "http")]
    findings.extend(try_issuer(engine).await);
    findings.extend(try_state(engine).await);

    let line = |(verdict, text): &Finding| {
        let word = match verdict {
            Verdict::Ok => "ok",
            Verdict::Unsure => "unsure",
            Verdict::Refused | Verdict::Denied | Verdict::Problem => "problem",
        };
        format!("{word:7}  {}", engine.secrets.scrub(text))
    };
    Ok(Report {
        text: findings.iter().map(line).collect::<Vec<_>>().join("\n"),
        good: findings
            .iter()
            .all(|it| matches!(it.0, Verdict::Ok | Verdict::Unsure)),
    })
}

/// One route may be public, closed to this account or gone, so a few are tried.
async fn try_account(engine: &Engine, samples: &[Sample]) -> Option<Finding> {
    let mut findings = Vec::new();
    for sample in samples.iter().take(MAX_SAMPLES_PER_ACCOUNT) {
        let url = sample.request.route();
        let began = Instant::now();
        let reply = match send(engine, &sample.request, true).await {
            Ok(reply) => reply,
            Err(failure) if failure.code == ErrorCode::TooLarge => {
                findings.push((Verdict::Unsure, format!("{url}: {failure}")));
                continue;
            }
            Err(failure) => return Some((Verdict::Problem, format!("{url}: {failure}"))),
        };
        let (status, time) = (status_line(reply.status), began.elapsed().as_millis());
        let (verdict, remark) = judge(engine, sample, &reply).await;
        let text = format!("The API answers {url} with {status} in {time} ms. {remark}");
        findings.push((verdict, text.trim_end().to_owned()));
        if verdict <= Verdict::Refused {
            break;
        }
    }
    findings.into_iter().min_by_key(|(verdict, _)| *verdict)
}

async fn judge(engine: &Engine, sample: &Sample, reply: &Reply) -> Finding {
    let request = &sample.request;
    let check_base_url = || {
        let variable = engine.config.environment.setting_given_as("BASE_URL");
        (
            Verdict::Problem,
            format!("That is not what the spec promises, so check {variable} and its path."),
        )
    };
    let media_type = reply.headers.get(CONTENT_TYPE);
    let is_page = media_type.is_some_and(|it| it.as_bytes().starts_with(b"text/html"));
    // Some APIs refuse with a 200.
    let failure = |reply: &Reply| {
        engine
            .shaper
            .whole(reply, sample.definition.as_ref()?)
            .err()
    };
    match reply.status.as_u16() {
        401 | 407 => {
            let hint = engine.upstream.hint_for_refusal(request).unwrap_or_default();
            let refused = if request.has_credentials() { "It does not accept the credential. " } else { "" };
            (Verdict::Refused, format!("{refused}{hint}"))
        }
        500.. => (Verdict::Problem, String::new()),
        _ if sample.definition.is_none() => (
            Verdict::Unsure,
            "Could not tell whether the path and the credential are right. Name a tool that reads: `doctor TOOL [JSON]`.".into(),
        ),
        403 => (Verdict::Denied, "The credential is wrong, or lacks the right.".into()),
        300..400 | 404 | 405 | 410 => check_base_url(),
        400.. => (Verdict::Unsure, format!("Could not tell whether the credential is right. {NAME_A_TOOL}")),
        _ if is_page && !request.accepts_pages() => check_base_url(),
        _ if failure(reply).is_some() => (Verdict::Denied, failure(reply).map(|it| it.message).unwrap_or_default()),
        _ if !request.has_credentials() => (Verdict::Ok, String::new()),
        // Only a refusal of the same request without it shows that the credential counted.
        _ => match send(engine, &request.without_credentials(), false).await {
            Ok(bare) if is_lasting(bare.status) && failure(&bare).is_some() => (Verdict::Ok, "It accepts the credential.".into()),
            _ => (
                Verdict::Unsure,
                format!("Could not tell whether the credential is right, since this route also answers without it. {NAME_A_TOOL}"),
            ),
        },
    }
}

fn is_lasting(status: StatusCode) -> bool {
    !status.is_server_error() && status != StatusCode::TOO_MANY_REQUESTS
}

async fn send(engine: &Engine, request: &Prepared, with_hook: bool) -> Result<Reply, Failure> {
    let hook = engine.extensions.request_hook();
    engine
        .upstream
        .send_once(request, hook.filter(|_| with_hook))
        .await
}

#[cfg(feature = "http")]
async fn try_issuer(engine: &Engine) -> Option<Finding> {
    Some(match crate::serve::http::check_issuer(engine).await? {
        Ok(()) => (Verdict::Ok, "The callers' issuer answers.".to_owned()),
        Err(cause) => {
            let variable = engine.config.environment.setting_given_as("OAUTH_ISSUER");
            let text = format!("No caller can get in through the issuer in {variable}: {cause}");
            (Verdict::Problem, text)
        }
    })
}

async fn try_state(engine: &Engine) -> [Finding; 2] {
    let probe = Change::default().write("doctor", Vec::new(), Duration::from_secs(1));
    let ledger = match engine.store.commit(probe).await {
        Err(cause) => (
            Verdict::Problem,
            format!("The ledger cannot be written, so writes are refused: {cause}"),
        ),
        Ok(_) => match engine.store.weakness().await {
            Ok(None) => (Verdict::Ok, "The ledger can be written.".to_owned()),
            Ok(Some(weakness)) => (Verdict::Problem, weakness),
            Err(cause) => (
                Verdict::Unsure,
                format!("Could not tell whether the ledger survives a crash: {cause}"),
            ),
        },
    };
    let audit_log = match engine.audit.check() {
        Ok(()) => (
            Verdict::Ok,
            format!("The audit log is {}.", engine.audit.path().display()),
        ),
        Err(cause) => (Verdict::Problem, cause),
    };
    [ledger, audit_log]
}

fn counted(tools: usize) -> String {
    format!("{tools} tool{}", if tools == 1 { "" } else { "s" })
}
