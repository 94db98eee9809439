//! Modules depend one way: each uses only those that stand before it here.

use std::fs;
use std::path::{Path, PathBuf};

use proc_macro2::{TokenStream, TokenTree};

const RUNTIME: &str = "contract vocabulary wording outcome secrets caller reply size declaration \
                       typed catalog config store fingerprint validation upstream response edit search \
                       idempotency limits confirm audit registry pipeline serve";
const SERVE: &str = "stderr mcp http cli";
const GENERATOR: &str = "contract vocabulary digest http text diagnostic spec annotations \
                         plan manifest render write curate cli";

#[test]
fn the_runtime_is_layered() {
    assert_eq!(upward_uses("runtime/src", "crate", RUNTIME), [""; 0]);
}

#[test]
fn serving_is_layered() {
    assert_eq!(
        upward_uses("runtime/src/serve", "crate::serve", SERVE),
        [""; 0]
    );
}

#[test]
fn the_generator_is_layered() {
    assert_eq!(upward_uses("src", "crate", GENERATOR), [""; 0]);
}

#[test]
fn a_use_is_found_in_any_form_but_in_text() {
    let code = r#"
        use crate::{a::X, b};
        pub(crate) fn f() -> crate::c::Y { g(crate::d::h("crate::e")) } // crate::f
    "#;
    let used = |parent| modules_used(code.parse().unwrap(), parent);
    assert_eq!(used("crate"), ["a", "b", "c", "d"]);
    assert_eq!(used("crate::d"), ["h"]);
}

/// `parent` is the path of the module whose files are in `root`.
fn upward_uses(root: &str, parent: &str, layers: &str) -> Vec<String> {
    let root = Path::new(env!("CARGO_MANIFEST_DIR")).join(root);
    let rank = |module: &str| layers.split_whitespace().position(|layer| layer == module);
    let mut faults = Vec::new();
    for file in product_files(&root) {
        let path = file.strip_prefix(&root).unwrap();
        let module = path.iter().next().unwrap().to_str().unwrap();
        let module = module.trim_end_matches(".rs");
        if matches!(module, "lib" | "main" | "mod") {
            continue;
        }
        let own = rank(module).unwrap_or_else(|| panic!("`{module}` has no place in the order"));
        let text = fs::read_to_string(&file).unwrap();
        let product = text.split("#[cfg(test)]\nmod ").next().unwrap();
        let depth = path.iter().count() - usize::from(path.ends_with("mod.rs"));
        let spellings = [parent, &vec!["super"; depth].join("::")];
        let used_through = |parent| modules_used(product.parse().unwrap(), parent);
        for used in spellings.into_iter().flat_map(used_through) {
            if rank(&used).is_some_and(|rank| rank > own) {
                faults.push(format!("{} uses {used}", path.display()));
            }
        }
    }
    faults
}

fn product_files(path: &Path) -> Vec<PathBuf> {
    let name = path.file_stem().unwrap();
    if name == "tests" || name == "testing" {
        Vec::new()
    } else if path.is_dir() {
        let entries = fs::read_dir(path).unwrap();
        let files = entries.flat_map(|entry| product_files(&entry.unwrap().path()));
        files.collect()
    } else {
        Vec::from_iter((path.extension().unwrap() == "rs").then(|| path.to_owned()))
    }
}

/// The names that follow the path `parent`.
fn modules_used(code: TokenStream, parent: &str) -> Vec<String> {
    let opening = format!("{parent}::").parse::<TokenStream>().unwrap();
    let opening: Vec<_> = opening.into_iter().map(|it| it.to_string()).collect();
    let tokens: Vec<_> = code.into_iter().collect();
    let is_same = |(token, text): (&TokenTree, &String)| match token {
        TokenTree::Group(_) => false,
        _ => token.to_string() == *text,
    };
    let mut used = Vec::new();
    for (at, token) in tokens.iter().enumerate() {
        if let TokenTree::Group(group) = token {
            used.extend(modules_used(group.stream(), parent));
        } else if let Some(next) = tokens.get(at + opening.len())
            && tokens[at..].iter().zip(&opening).all(is_same)
        {
            let paths = next.to_string().replace(['{', '}', ' '], "");
            let firsts = paths.split(',').filter_map(|path| path.split(':').next());
            used.extend(firsts.filter(|name| !name.is_empty()).map(str::to_owned));
        }
    }
    used
}
