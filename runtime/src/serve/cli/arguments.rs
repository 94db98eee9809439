//! The command line's grammar. Each flag stands for the variable of the same name.

use clap::builder::PossibleValuesParser;
use clap::{Arg, ArgAction, ArgMatches, Command};

use super::hosts::HOSTS;
use crate::config::{Environment, HttpSettings, Kind, Setting, Settings};
use crate::contract::variable_prefix;
use crate::declaration::Api;

pub(crate) fn command(api: &Api) -> Command {
    let name = api.name;
    add_arguments(Command::new(name))
        .subcommand(super::bundle::command())
        .version(api.version)
        .about("An MCP server. Without a command, it serves on stdio.")
        .after_help(format!(
            "Each flag is also a variable: --base-url is {}_BASE_URL. Secrets are only variables; \
             `{name} doctor` names those that are missing.",
            variable_prefix(name),
        ))
}

pub(crate) fn add_arguments(command: Command) -> Command {
    let settings = flags(Settings::DECLARED).map(|it| argument(it).global(true));
    let http_settings = flags(HttpSettings::DECLARED).map(argument);
    command
        .subcommands(subcommands())
        .args(settings.map(|it| it.help_heading("Settings")))
        .args(http_settings.map(|it| it.help_heading("Serving a team")))
}

fn subcommands() -> [Command; 7] {
    let switch = |name, help| {
        Arg::new(name)
            .long(name)
            .action(ArgAction::SetTrue)
            .help(help)
    };
    let json = switch("json", "Print JSON");
    let tool = Arg::new("TOOL").required(true);
    let arguments = Arg::new("JSON")
        .default_value("{}")
        .help("The arguments, or - to read them from stdin");
    let host = Arg::new("HOST")
        .required(true)
        .value_parser(PossibleValuesParser::new(HOSTS));
    let command = |name, about| Command::new(name).about(about);
    [
        command("list", "List the tools").arg(&json),
        command("call", "Call one tool and print its result").args([&tool, &arguments]),
        command(
            "doctor",
            "Check the settings, and whether the API accepts them",
        )
        .args([
            tool.required(false).help("A tool that reads, to try it"),
            arguments,
        ]),
        command("login", "Sign in to the API with OAuth").args([
            switch("device", "Sign in on another device, with a code"),
            switch("no-browser", "Only print the link"),
        ]),
        command("logout", "Remove the login, and revoke it"),
        command("stats", "Sum up the audit log for each tool").arg(json),
        command("config", "Print this server's entry for a host").arg(host),
    ]
}

/// A secret is no flag, since other users can see a command line.
fn flags(settings: &[Setting]) -> impl Iterator<Item = &Setting> {
    settings.iter().filter(|it| it.kind != Kind::Secret)
}

fn argument(setting: &Setting) -> Arg {
    let help = match (setting.help.trim_end_matches('.'), setting.default) {
        (help, "") => help.to_owned(),
        (help, default) => format!("{help} [default: {default}]"),
    };
    let argument = Arg::new(setting.name).long(setting.flag()).help(help);
    let argument = argument.action(ArgAction::Set);
    match setting.kind {
        Kind::Switch => argument.num_args(0).default_missing_value("true"),
        Kind::Text(name) => argument.value_name(name),
        Kind::Path | Kind::Secret => argument.value_name("PATH"),
    }
}

/// The process's variables, with each flag in the place of its variable.
pub(super) fn environment(server_name: &str, matches: &ArgMatches) -> Environment {
    let mut environment = Environment::of_process(server_name);
    for setting in flags(Settings::DECLARED).chain(flags(HttpSettings::DECLARED)) {
        if let Some(value) = matches.get_one::<String>(setting.name) {
            environment.set(setting, value.clone());
        }
    }
    environment
}
