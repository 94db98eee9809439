//! A folder in which to run the command.

use std::collections::BTreeMap;
use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;

use tempfile::TempDir;

pub const SHOP: &str = "\
openapi: 3.0.3
info: {title: Shop, version: '1'}
servers: [{url: 'http://127.0.0.1:9'}]
paths:
  /orders:
    get: {operationId: listOrders, summary: List the orders, responses: {200: {description: ok}}}
";

/// More paths for [`SHOP`].
pub const DELETE_ORDER: &str = "  /orders/{id}:
    delete: {operationId: deleteOrder, responses: {204: {description: gone}}}
";

pub type Tree = BTreeMap<String, String>;

pub fn repository() -> &'static Path {
    Path::new(env!("CARGO_MANIFEST_DIR"))
}

pub fn is_updating() -> bool {
    std::env::var_os("UPDATE_GOLDEN").is_some()
}

pub struct Folder(TempDir);

#[derive(Debug)]
pub struct Run {
    pub status: i32,
    pub stdout: String,
    pub stderr: String,
}

impl Folder {
    pub fn with(files: &[(&str, &str)]) -> Self {
        let folder = Self(tempfile::tempdir().unwrap());
        files.iter().for_each(|(path, text)| folder.put(path, text));
        folder
    }

    pub fn path(&self, path: &str) -> PathBuf {
        self.0.path().join(path)
    }

    pub fn put(&self, path: &str, text: &str) {
        put(&self.path(path), text);
    }

    pub fn read(&self, path: &str) -> String {
        fs::read_to_string(self.path(path)).unwrap()
    }

    pub fn edit(&self, path: &str, from: &str, to: &str) {
        let text = self.read(path);
        assert!(text.contains(from), "{path} lacks {from}");
        self.put(path, &text.replace(from, to));
    }

    pub fn tree(&self, path: &str) -> Tree {
        tree(&self.path(path))
    }

    pub fn command(&self, arguments: &str) -> Command {
        let mut command = Command::new(env!("CARGO_BIN_EXE_openapi2mcp"));
        command
            .args(arguments.split_whitespace())
            .current_dir(self.0.path());
        command.env_remove("CLICOLOR_FORCE");
        command
    }

    pub fn run(&self, arguments: &str) -> Run {
        let output = self.command(arguments).output().unwrap();
        Run {
            status: output.status.code().unwrap(),
            stdout: String::from_utf8(output.stdout).unwrap(),
            stderr: String::from_utf8(output.stderr).unwrap(),
        }
    }

    /// Runs the command, which must end with `status` and say each of `words`.
    #[track_caller]
    pub fn check(&self, arguments: &str, status: i32, words: &[&str]) -> Run {
        let run = self.run(arguments);
        let said = format!("{}{}", run.stdout, run.stderr);
        assert_eq!(run.status, status, "{said}");
        for word in words {
            assert!(said.contains(word), "no `{word}` in:\n{said}");
        }
        run
    }
}

pub fn put(path: &Path, text: &str) {
    fs::create_dir_all(path.parent().unwrap()).unwrap();
    fs::write(path, text).unwrap();
}

/// The files under `root` by their paths, with `/` and `\n` on every platform.
pub fn tree(root: &Path) -> Tree {
    let mut files = Tree::new();
    for entry in fs::read_dir(root).into_iter().flatten() {
        let path = entry.unwrap().path();
        let name = path.file_name().unwrap().to_str().unwrap();
        if path.is_dir() {
            let inner = tree(&path).into_iter();
            files.extend(inner.map(|(path, text)| (format!("{name}/{path}"), text)));
        } else {
            files.insert(name.to_owned(), read(&path));
        }
    }
    files
}

pub fn read(path: &Path) -> String {
    fs::read_to_string(path).unwrap().replace("\r\n", "\n")
}
