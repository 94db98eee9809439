//! `config HOST`: the entry that makes a host start this server.

use serde_json::{Map, Value, json};

use super::Launch;
use super::carried::{self, Carried};
use super::commands::Report;
use crate::outcome::Failure;
use crate::pipeline::engine::Engine;
use crate::serve::stderr::tell;

pub(super) const HOSTS: [&str; 5] = ["claude-code", "claude-desktop", "cursor", "vscode", "codex"];

/// The entry goes to stdout and the word on where it belongs to stderr, so that it can be piped.
pub(super) fn config(engine: &Engine, host: &str, launch: &Launch) -> Result<Report, Failure> {
    let command = std::env::current_exe().map_err(|cause| {
        Failure::not_configured(format!("This program's path is unknown: {cause}."))
    })?;
    let pinned = match launch.pin_urls {
        true => engine.upstream.destinations(),
        false => Vec::new(),
    };
    let service = &engine.catalog.service;
    let variables = carried::variables(&engine.config, service, &engine.secrets, pinned)?;
    let entry = HostEntry {
        name: engine.catalog.api.name,
        command: &command.to_string_lossy(),
        arguments: &launch.arguments,
        variables,
    };
    let (file, text) = entry.for_host(host);
    let blanks = entry.variables.iter().filter(|(_, value)| value.is_none());
    let blanks = Vec::from_iter(blanks.map(|(name, _)| name.as_str())).join(", ");
    tell(&match host {
        _ if blanks.is_empty() => format!("Add this to {file}:"),
        "claude-desktop" | "codex" => format!("Add this to {file}, and fill in {blanks}:"),
        _ => format!("Add this to {file}, and export {blanks} where the host starts:"),
    });
    Ok(text.into())
}

struct HostEntry<'a> {
    name: &'a str,
    command: &'a str,
    arguments: &'a [String],
    variables: Carried,
}

impl HostEntry<'_> {
    /// The file that it belongs in, and its text.
    fn for_host(&self, host: &str) -> (&'static str, String) {
        match host {
            "claude-code" => (".mcp.json", self.json("mcpServers", ["${", "}"])),
            "cursor" => (".cursor/mcp.json", self.json("mcpServers", ["${env:", "}"])),
            // VS Code keeps a server that prompts with `${input:…}` from its agents.
            "vscode" => (".vscode/mcp.json", self.json("servers", ["${env:", "}"])),
            "codex" => ("~/.codex/config.toml", self.toml()),
            _ => (
                "claude_desktop_config.json",
                self.json("mcpServers", ["<", ">"]),
            ),
        }
    }

    /// A placeholder is the variable's name between `open` and `close`.
    fn filled(&self, [open, close]: [&str; 2]) -> Map<String, Value> {
        let fill = |(name, value): (&String, &Option<String>)| {
            let placeholder = || format!("{open}{name}{close}");
            (
                name.clone(),
                value.clone().unwrap_or_else(placeholder).into(),
            )
        };
        self.variables.iter().map(fill).collect()
    }

    fn json(&self, section: &str, placeholder: [&str; 2]) -> String {
        let variables = self.filled(placeholder);
        let mut server = json!({"command": self.command, "args": self.arguments, "env": variables});
        if section == "servers" {
            server["type"] = "stdio".into();
        }
        format!("{:#}", json!({section: {self.name: server}}))
    }

    /// A JSON string is a TOML string too.
    fn toml(&self) -> String {
        let table = format!("mcp_servers.{}", self.name);
        let mut lines = vec![
            format!("[{table}]"),
            format!("command = {}", json!(self.command)),
            format!("args = {}", json!(self.arguments)),
            format!("\n[{table}.env]"),
        ];
        let variables = self.filled(["<", ">"]).into_iter();
        lines.extend(variables.map(|(name, value)| format!("{name} = {value}")));
        lines.join("\n")
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn entry(host: &str) -> String {
        let entry = HostEntry {
            name: "desk",
            command: r"C:\My Servers\desk.exe",
            arguments: &["run".to_owned()],
            variables: Carried::from([
                ("DESK_READ_ONLY".to_owned(), Some("true".to_owned())),
                ("DESK_TOKEN".to_owned(), None),
            ]),
        };
        entry.for_host(host).1
    }

    #[test]
    fn each_json_host_gets_its_own_kind_of_placeholder() {
        for (host, servers, placeholder) in [
            ("claude-code", "mcpServers", "${DESK_TOKEN}"),
            ("claude-desktop", "mcpServers", "<DESK_TOKEN>"),
            ("cursor", "mcpServers", "${env:DESK_TOKEN}"),
            ("vscode", "servers", "${env:DESK_TOKEN}"),
        ] {
            let entry: Value = serde_json::from_str(&entry(host)).unwrap();
            let server = &entry[servers]["desk"];
            assert_eq!(server["command"], r"C:\My Servers\desk.exe");
            assert_eq!(
                server["env"],
                json!({"DESK_READ_ONLY": "true", "DESK_TOKEN": placeholder})
            );
        }
    }

    #[test]
    fn codex_gets_toml() {
        let expected = [
            "[mcp_servers.desk]",
            r#"command = "C:\\My Servers\\desk.exe""#,
            r#"args = ["run"]"#,
            "",
            "[mcp_servers.desk.env]",
            r#"DESK_READ_ONLY = "true""#,
            r#"DESK_TOKEN = "<DESK_TOKEN>""#,
        ];
        assert_eq!(entry("codex"), expected.join("\n"));
    }
}
