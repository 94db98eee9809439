//! The command line of a generated server.

mod arguments;
mod bundle;
mod carried;
mod commands;
mod doctor;
mod hosts;
mod log;
mod login;
mod redirect;
mod signals;

use std::io::{self, Write};
use std::process::ExitCode;
use std::sync::Arc;

use clap::ArgMatches;
use tokio::runtime::Builder;

pub(super) use arguments::{add_arguments, command};
use commands::Report;

use super::stderr::tell;
use crate::config::Config;
use crate::declaration::Api;
use crate::outcome::Failure;
use crate::pipeline::engine::{Engine, Lifetime};
use crate::pipeline::hooks::Extensions;

const BAD_USAGE: u8 = 2;

/// How a host starts a server that is part of another program, as `config` prints it.
#[doc(hidden)]
#[derive(Debug, Default)]
pub struct Launch {
    /// What follows the program's own path.
    pub arguments: Vec<String>,
    /// The spec is fetched anew at each start, so its URLs may change.
    pub pin_urls: bool,
}

pub(crate) fn run(
    api: &'static Api,
    extensions: Extensions,
    matches: &ArgMatches,
    launch: &Launch,
) -> ExitCode {
    match execute(api, extensions, matches, launch) {
        Ok(None) => ExitCode::SUCCESS,
        Ok(Some(report)) => print(&report),
        Err(failure) => {
            tell(&format!("error: {failure}"));
            ExitCode::from(BAD_USAGE)
        }
    }
}

fn execute(
    api: &'static Api,
    extensions: Extensions,
    matches: &ArgMatches,
    launch: &Launch,
) -> Result<Option<Report>, Failure> {
    let mut config = Config::read(api.name, arguments::environment(api.name, matches))?;
    if !launch.arguments.is_empty() {
        config.command = format!("openapi2mcp run SPEC --name {}", api.name);
    }
    log::start(config.settings.log);
    let lifetime = match matches.subcommand() {
        Some(_) => Lifetime::OneCommand,
        None => Lifetime::Server,
    };
    let runtime = Builder::new_current_thread()
        .enable_all()
        .build()
        .map_err(|cause| Failure::not_configured(format!("The server cannot start: {cause}.")))?;
    let result = runtime.block_on(async {
        let engine = Engine::new(api, extensions, config, lifetime)?;
        signals::close_on_signal(engine.closing.clone());
        let result = dispatch(&engine, matches, launch).await;
        engine.finish().await;
        engine.upstream.finish().await;
        result
    });
    // A thread may be blocked on stdin for good.
    runtime.shutdown_background();
    log::flush();
    result
}

async fn dispatch(
    engine: &Arc<Engine>,
    matches: &ArgMatches,
    launch: &Launch,
) -> Result<Option<Report>, Failure> {
    let Some((command, given)) = matches.subcommand() else {
        return serve(engine).await.map(|()| None);
    };
    let text = |name| given.get_one::<String>(name).map_or("", String::as_str);
    let arguments = || commands::read_arguments(text("JSON"));
    let report = match command {
        "list" => commands::list(engine, given.get_flag("json"))?,
        "call" => commands::call(engine, text("TOOL"), arguments()?).await?,
        "doctor" => match text("TOOL") {
            "" => doctor::doctor(engine, None).await?,
            tool => doctor::doctor(engine, Some((tool, arguments()?))).await?,
        },
        "login" => login::login(engine, given).await?,
        "logout" => login::logout(engine).await?,
        "bundle" => bundle::write(engine, given)?,
        "stats" => {
            crate::audit::stats(&engine.audit, &engine.catalog, given.get_flag("json"))?.into()
        }
        _ if matches.contains_id("http") => {
            return Err(Failure::invalid_arguments(
                "`config` prints an entry for stdio, so leave `--http` out. \
                 For a server on HTTP, give the host its URL, which ends in /mcp.",
            ));
        }
        _ => hosts::config(engine, text("HOST"), launch)?,
    };
    Ok(Some(report))
}

async fn serve(engine: &Arc<Engine>) -> Result<(), Failure> {
    match &engine.config.settings.http {
        None => crate::serve::mcp::stdio::serve(engine).await,
        #[cfg(feature = "http")]
        Some(address) => crate::serve::http::serve(engine, address).await,
        #[cfg(not(feature = "http"))]
        Some(_) => Err(Failure::not_configured(
            "This server was built without its `http` feature.",
        )),
    }
}

fn print(report: &Report) -> ExitCode {
    match writeln!(io::stdout(), "{}", report.text.trim_end()) {
        Err(cause) if cause.kind() != io::ErrorKind::BrokenPipe => ExitCode::FAILURE,
        _ if report.good => ExitCode::SUCCESS,
        _ => ExitCode::FAILURE,
    }
}
