//! Compares what the command writes and prints with `golden/`, which `golden/README.md` describes.

use std::fs;
use std::path::Path;

use crate::support::{Folder, Tree, is_updating, put, read, repository, tree};

const EXPECTED: &str = "expected/";

/// The case that holds the files which differ only by the server's name.
const FULL_CASE: &str = "helpdesk";

#[test]
fn every_case_gives_its_expected_output() {
    let mut cases = 0;
    for entry in fs::read_dir(repository().join("golden")).unwrap() {
        let case = entry.unwrap().path();
        if case.is_dir() {
            check(&case);
            cases += 1;
        }
    }
    assert!(cases > 1);
}

fn check(case: &Path) {
    let found = output(case);
    let home = case.join(EXPECTED);
    if is_updating() {
        let _ = fs::remove_dir_all(&home);
        found
            .iter()
            .for_each(|(path, text)| put(&home.join(path), text));
    }
    let expected = tree(&home);
    let hint = format!("in {}; UPDATE_GOLDEN=1 accepts this", home.display());
    assert_eq!(
        Vec::from_iter(found.keys()),
        Vec::from_iter(expected.keys()),
        "{hint}"
    );
    for (path, text) in &found {
        let mut lines = text.lines().zip(expected[path].lines());
        let difference = lines.find(|(found, expected)| found != expected);
        assert!(
            *text == expected[path],
            "{path} differs {hint}: {difference:#?}"
        );
    }
}

fn output(case: &Path) -> Tree {
    let is_full = case.ends_with(FULL_CASE);
    let folder = Folder::with(&[]);
    let inputs = tree(case).into_iter();
    for (path, text) in inputs.filter(|(path, _)| !path.starts_with(EXPECTED)) {
        folder.put(&path, &text);
    }
    if is_full {
        for name in ["openapi.yaml", "openapi.mcp.yaml"] {
            folder.put(
                name,
                &read(&repository().join("examples/helpdesk").join(name)),
            );
        }
    }
    let is_regeneration = folder.path("before.yaml").exists();
    if is_regeneration {
        folder.check("generate before.yaml --out crate", 0, &[]);
    }

    let run = folder.run("generate openapi.yaml --out crate");
    let mut files = folder.tree("crate");
    assert_eq!(files.is_empty(), run.status != 0, "{run:?}");
    files.retain(|path, _| {
        let is_common = path == "Cargo.lock" || path.starts_with("generated/runtime/");
        let is_particular = path.starts_with("generated/tools") && !path.ends_with(".toml");
        !is_common && !is_regeneration && (is_full || is_particular)
    });
    let printed = format!("{}{}[status {}]\n", run.stdout, run.stderr, run.status);
    files.insert("printed.txt".to_owned(), printed);
    files
}
