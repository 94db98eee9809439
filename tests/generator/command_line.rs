//! Usage, output and exit statuses.

use std::process::Stdio;

use serde_json::{Value, json};

use crate::support::{DELETE_ORDER, Folder, SHOP};

fn shop() -> Folder {
    Folder::with(&[("api.yaml", &format!("{SHOP}{DELETE_ORDER}"))])
}

#[test]
fn help_has_examples_and_shells_get_completions() {
    let folder = shop();
    for command in ["", "generate", "inspect", "init", "completions"] {
        folder.check(&format!("{command} --help"), 0, &["Examples:"]);
    }
    for shell in ["bash", "zsh", "fish", "powershell", "elvish"] {
        folder.check(&format!("completions {shell}"), 0, &["no-annotations"]);
    }
}

#[test]
fn bad_usage_and_input_end_with_2_and_write_nothing() {
    let folder = shop();
    for (arguments, word) in [
        ("", "Usage"),
        ("generate missing.yaml", "missing.yaml"),
        (
            "generate api.yaml --annotations missing.yaml",
            "missing.yaml",
        ),
        (
            "generate api.yaml --annotations a --no-annotations",
            "cannot be used with",
        ),
        ("generate api.yaml --name tokio", "tokio-mcp"),
        ("generate api.yaml --name ../up", "../up"),
        ("generate api.yaml --out api.yaml", "api.yaml"),
    ] {
        folder.check(arguments, 2, &[word]);
        assert_eq!(folder.tree(".").len(), 1, "{arguments}");
    }
}

#[test]
fn inspect_accounts_for_each_operation() {
    let folder = shop();
    folder.put("api.mcp.yml", "version: 1\ndeny: [deleteOrder]\n");
    let run = folder.check("inspect api.yaml --json", 0, &[]);
    let listing: Value = serde_json::from_str(&run.stdout).unwrap();
    let skipped =
        json!([{"method": "DELETE", "path": "/orders/{id}", "reason": "listed in `deny`"}]);
    assert_eq!(listing["skipped"], skipped);
    let tool = listing["tools"][0].as_object().unwrap();
    let keys = [
        "name",
        "method",
        "path",
        "access",
        "description",
        "inputSchema",
    ];
    assert_eq!(Vec::from_iter(tool.keys()), keys);
    assert_eq!([&tool["name"], &tool["access"]], ["list_orders", "read"]);
    assert_eq!(folder.tree(".").len(), 2);
}

#[test]
fn inspect_shows_a_table_or_one_tool() {
    let folder = shop();
    folder.check(
        "inspect api.yaml",
        0,
        &["list_orders", "DELETE /orders/{id}", "danger"],
    );
    folder.check(
        "inspect api.yaml --tool list_orders",
        0,
        &["List the orders"],
    );
    folder.check(
        "inspect api.yaml --tool list_order",
        2,
        &["Did you mean `list_orders`?"],
    );
}

#[test]
fn init_writes_what_generate_finds_and_never_overwrites() {
    let folder = shop();
    folder.check("init api.yaml", 0, &["api.mcp.yaml"]);
    assert_eq!(
        folder.read("openapi2mcp.schema.json"),
        folder.run("schema").stdout
    );
    folder.check(
        "generate api.yaml",
        0,
        &["1 tool ", "annotated by api.mcp.yaml"],
    );

    folder.put("api.mcp.yaml", "mine");
    folder.check("init api.yaml", 2, &["api.mcp.yaml", "exists"]);
    assert_eq!(folder.read("api.mcp.yaml"), "mine");
}

#[test]
fn two_files_of_annotations_are_ambiguous() {
    let folder = shop();
    folder.put("api.mcp.yml", "version: 1\n");
    folder.put("api.mcp.yaml", "version: 1\n");
    folder.check("generate api.yaml", 2, &["api.mcp.yml", "api.mcp.yaml"]);
}

#[test]
fn a_ref_reaches_another_folder_only_if_allowed() {
    let spec = format!("{SHOP}  /more:\n    get:\n      parameters: [$ref: ../common/page.yaml]\n");
    let page = "{name: page, in: query, schema: {type: integer}}";
    let folder = Folder::with(&[("spec/api.yaml", &spec), ("common/page.yaml", page)]);
    let inspect = "inspect spec/api.yaml --json";
    assert!(!folder.run(inspect).stdout.contains("\"page\""));
    folder.check(&format!("{inspect} --allow-ref common"), 0, &["\"page\""]);
}

#[test]
fn colour_needs_a_terminal_or_a_request() {
    let folder = shop();
    let plain = folder.run("generate api.yaml --check");
    assert!(
        !plain.stdout.contains('\u{1b}') && plain.stderr.is_empty(),
        "{plain:?}"
    );
    let mut command = folder.command("generate api.yaml --check");
    command.env("CLICOLOR_FORCE", "1").env_remove("NO_COLOR");
    assert!(command.output().unwrap().stdout.contains(&0x1b));
}

#[test]
fn a_closed_stdout_changes_no_status() {
    let folder = shop();
    for (arguments, status) in [
        ("inspect api.yaml --json", 0),
        ("completions bash", 0),
        ("generate api.yaml --check", 1),
    ] {
        let (reader, writer) = std::io::pipe().unwrap();
        drop(reader);
        let mut command = folder.command(arguments);
        let output = command
            .stdout(writer)
            .stderr(Stdio::piped())
            .output()
            .unwrap();
        assert_eq!(
            (output.status.code(), output.stderr),
            (Some(status), Vec::new())
        );
    }
}

#[test]
fn names_that_hosts_would_drop_get_a_warning() {
    let folder = shop();
    let name = "a".repeat(49);
    folder.check(
        &format!("generate api.yaml --name {name}"),
        0,
        &["warning", "`delete_order`"],
    );
    assert_eq!(folder.check("generate api.yaml", 0, &[]).stderr, "");
}
