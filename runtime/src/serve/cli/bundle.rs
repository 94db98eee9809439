//! `bundle`: this program as an MCP bundle, which a desktop host installs with one click.

use std::env::consts::{EXE_SUFFIX, OS};
use std::fs::{self, File};
use std::io::{self, Write};
use std::path::{Path, PathBuf};

use clap::{Arg, ArgMatches, Command, value_parser};
use serde_json::{Map, Value, json};
use zip::ZipWriter;
use zip::write::SimpleFileOptions;

use super::carried;
use super::commands::Report;
use crate::config::Kind;
use crate::contract::{Service, variable_prefix};
use crate::outcome::Failure;
use crate::pipeline::engine::Engine;
use crate::secrets::Secrets;

/// What the person who installs a server may want to set. The rest is for operators.
const OFFERED_SETTINGS: [&str; 5] = ["base_url", "read_only", "groups", "headers", "ca_cert"];

pub(super) fn command() -> Command {
    let file = Arg::new("FILE").value_parser(value_parser!(PathBuf));
    let author = Arg::new("author").long("author").value_name("NAME");
    Command::new("bundle")
        .about("Pack this program for one-click installation")
        .arg(file.help("Where to write it [default: NAME.mcpb]"))
        .arg(author.help("Whom the host names as its author"))
}

pub(super) fn write(engine: &Engine, given: &ArgMatches) -> Result<Report, Failure> {
    let Engine {
        catalog, secrets, ..
    } = engine;
    let name = catalog.api.name;
    let path = given.get_one::<PathBuf>("FILE").cloned();
    let path = path.unwrap_or_else(|| format!("{name}.mcpb").into());
    // A file there is replaced, so it must be no other kind.
    if path.extension().is_none_or(|extension| extension != "mcpb") {
        return Err(Failure::invalid_arguments("A bundle's name ends in .mcpb."));
    }
    let flag = |name: &str| Some(given.try_get_one::<String>(name).ok()??.as_str());
    let manifest = manifest(name, catalog.api.version, &catalog.service, secrets, flag);
    pack(&path, name, &manifest).map_err(|cause| {
        let _ = fs::remove_file(&path);
        Failure::not_configured(format!("{} cannot be written: {cause}.", path.display()))
    })?;
    Ok(format!("Wrote {}, for {OS}.", path.display()).into())
}

fn pack(path: &Path, name: &str, manifest: &Value) -> io::Result<()> {
    let mut program = File::open(std::env::current_exe()?)?;
    let mut archive = ZipWriter::new(File::create(path)?);
    let options = SimpleFileOptions::default();
    archive.start_file("manifest.json", options)?;
    writeln!(archive, "{manifest:#}")?;
    archive.start_file(entry_point(name), options.unix_permissions(0o755))?;
    io::copy(&mut program, &mut archive)?;
    archive.finish()?.sync_all()
}

fn entry_point(name: &str) -> String {
    format!("server/{name}{EXE_SUFFIX}")
}

/// Flags become defaults. Variables do not: they are the packer's own, and a bundle is for others.
fn manifest<'a>(
    name: &str,
    version: &str,
    service: &Service,
    secrets: &Secrets,
    flag: impl Fn(&str) -> Option<&'a str>,
) -> Value {
    let mut fields = Map::new();
    let mut variables = Vec::from_iter(&service.variables);
    variables.sort_by_key(|variable| (!variable.required, !variable.secret));
    for variable in variables {
        let kind = if variable.secret {
            Kind::Secret
        } else {
            Kind::Text("")
        };
        let mut field = field(&variable.name, &variable.purpose, kind);
        field["required"] = variable.required.into();
        fields.insert(variable.name.clone(), field);
    }
    for setting in carried::settings() {
        // A path means nothing on another machine.
        let given = flag(setting.name).filter(|_| setting.kind != Kind::Path);
        if given.is_none() && !OFFERED_SETTINGS.contains(&setting.name) {
            continue;
        }
        let variable = format!("{}_{}", variable_prefix(name), setting.suffix());
        let new = field(&variable, setting.help, setting.kind);
        let field = fields.entry(variable).or_insert(new);
        match given.map(|text| carried::printable(text, setting.kind, secrets)) {
            None => {}
            Some(_) if setting.kind == Kind::Switch => field["default"] = true.into(),
            Some(Some(text)) => field["default"] = text.into(),
            // Left empty, it would lead to another API than the packer meant.
            Some(None) => (field["required"], field["sensitive"]) = (true.into(), true.into()),
        }
    }
    let reference = |variable: &String| {
        (
            variable.clone(),
            json!(format!("${{user_config.{variable}}}")),
        )
    };
    let platform = match OS {
        "macos" => "darwin",
        "windows" => "win32",
        _ => "linux",
    };
    let title = if service.title.is_empty() {
        name
    } else {
        &service.title
    };
    json!({
        "manifest_version": "0.3",
        "name": name,
        "display_name": title,
        "version": semantic(version),
        "description": format!("Tools for {title}."),
        "author": {"name": flag("author").unwrap_or("Unknown")},
        "server": {
            "type": "binary",
            "entry_point": entry_point(name),
            "mcp_config": {
                "command": format!("${{__dirname}}/{}", entry_point(name)),
                "env": Map::from_iter(fields.keys().map(reference)),
            },
        },
        "tools_generated": true,
        "compatibility": {"platforms": [platform]},
        "user_config": fields,
    })
}

fn field(variable: &str, description: &str, kind: Kind) -> Value {
    let form = match kind {
        Kind::Switch => "boolean",
        Kind::Path => "file",
        Kind::Text(_) | Kind::Secret => "string",
    };
    let sensitive = kind == Kind::Secret;
    json!({"type": form, "title": variable, "description": description, "sensitive": sensitive})
}

/// Hosts compare versions as three numbers, and a spec may say `v2` or `2022-11-28`.
fn semantic(version: &str) -> String {
    let runs = version.split(|c: char| !c.is_ascii_digit());
    let mut numbers = runs.filter_map(|run| run.parse::<u64>().ok());
    let [major, minor, patch] = [(); 3].map(|()| numbers.next().unwrap_or(0));
    format!("{major}.{minor}.{patch}")
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn variables_become_the_users_settings_and_flags_their_defaults() {
        let token = json!({"name": "T_TOKEN", "purpose": "", "secret": true, "required": true});
        let service = serde_json::from_value(json!({"variables": [token]})).unwrap();
        let manifest = manifest(
            "t",
            "v2022-11",
            &service,
            &Secrets::default(),
            |name| match name {
                "read_only" => Some("true"),
                "timeout" => Some("9s"),
                "base_url" => Some("https://ada:s3cr3t@api.test"),
                "state_dir" => Some("/home/ada"),
                _ => None,
            },
        );
        let fields = &manifest["user_config"];
        assert_eq!(manifest["version"], "2022.11.0");
        assert!(fields["T_TOKEN"]["sensitive"] == true && fields["T_TOKEN"]["required"] == true);
        assert!(fields["T_HEADERS"]["sensitive"] == true);
        assert!(fields["T_READ_ONLY"]["default"] == true && fields["T_TIMEOUT"]["default"] == "9s");
        let variables = &manifest["server"]["mcp_config"]["env"];
        assert_eq!(variables["T_TOKEN"], "${user_config.T_TOKEN}");
        assert!(!manifest.to_string().contains("ada"), "{manifest}");
    }

    #[test]
    fn a_key_in_a_base_url_is_in_neither_a_bundle_nor_a_hosts_entry() {
        let url = "https://api.test/v1?api_key=SECRET123";
        let (service, secrets) = (Service::default(), Secrets::default());
        secrets.remember_keys_in(&url.parse().unwrap());
        let flag = |name: &str| (name == "base_url").then_some(url);
        let manifest = manifest("t", "1", &service, &secrets, flag);
        assert!(!manifest.to_string().contains("SECRET123"), "{manifest}");
        assert_eq!(manifest["user_config"]["T_BASE_URL"]["required"], true);
        let config = crate::config::Config::of("t", &[("T_BASE_URL", url)]).unwrap();
        let entry = carried::variables(&config, &service, &secrets, Vec::new()).unwrap();
        assert_eq!(entry["T_BASE_URL"], None);
    }
}
