//! Whatever text a plan holds, each file holds it only as data.
//!
//! The text is put into the plan itself, so that these tests do not lean on the cleaning that
//! descriptions get earlier.

use openapi2mcp::contract::{Access, Definition, Request, Service, Variable};
use openapi2mcp::manifest::Manifest;
use openapi2mcp::plan::types::Types;
use openapi2mcp::plan::{FieldType, Group, Plan, Tool, TypedField};
use openapi2mcp::render::{self, Files, stamp};
use openapi2mcp::spec::model::Api;
use openapi2mcp::text::is_invisible;
use proc_macro2::{TokenStream, TokenTree};
use proptest::prelude::*;
use proptest::test_runner::RngSeed;
use serde_json::{Value, json};

use crate::support::Folder;

/// Opens with a letter, so that it always leaves a doc comment, as the harmless text does.
const TEXT: &str = concat!(
    r#"x([\\"'`{}<>|#*_\[\]()!$;= \n\r\t\x00\x1b\u{85}\u{202e}\u{2028}]"#,
    r"|\*/|-->|\{\{|r#|[a-c]|.){0,40}",
);
const NAME: &str = "self|crate|type|group|types|con|lib|rest|[a_1]{1,3}";

fn field(name: &str, description: &str, kind: FieldType) -> TypedField {
    TypedField {
        name: name.to_owned(),
        kind,
        required: false,
        schema: json!({"type": "string", "enum": [description]}),
        description: description.to_owned(),
    }
}

fn tool(name: &str, group: &str, text: &str) -> Tool {
    let inner = FieldType::Object(vec![field(text, text, FieldType::Number)]);
    Tool {
        operation: 0,
        operation_id: Some(text.to_owned()),
        path: format!("/{text}"),
        name: name.to_owned(),
        group: group.to_owned(),
        access: Access::Read,
        access_rule: None,
        guess: Default::default(),
        description: text.to_owned(),
        own_description: Some(text.to_owned()),
        restricted: Default::default(),
        pinned: false,
        keywords: vec![text.to_owned()],
        search: Default::default(),
        definition: Definition {
            request: Request {
                method: "GET".to_owned(),
                ..Request::default()
            },
            ..Definition::default()
        },
        input: vec![
            field(text, text, FieldType::String),
            field(name, text, FieldType::Json),
        ],
        summary: Some(FieldType::Object(vec![field(text, text, inner)])),
    }
}

fn files(names: &[String], text: &str) -> Files {
    let variable = Variable {
        name: "SHOP_KEY".to_owned(),
        purpose: text.to_owned(),
        secret: true,
        required: true,
    };
    let group = |name: &String| Group {
        name: name.clone(),
        description: text.to_owned(),
        annotated: false,
    };
    let pairs = names
        .iter()
        .flat_map(|group| names.iter().map(move |name| (name, group)));
    let plan = Plan {
        name: "shop".to_owned(),
        version: text.to_owned(),
        service: Service {
            base_url: text.to_owned(),
            variables: vec![variable],
            ..Service::default()
        },
        groups: names.iter().map(group).collect(),
        tools: pairs.map(|(name, group)| tool(name, group, text)).collect(),
        schemas: [("S".to_owned(), json!({"const": text}))].into(),
        ..Plan::default()
    };
    let (types, manifest) = (
        Types::of(&plan, &plan.schemas),
        Manifest::new(&Api::default(), &plan),
    );
    let mut files = render::render(&plan, &types, &manifest, None).unwrap();
    files.retain(|path, _| !path.starts_with(render::RUNTIME_CRATE));
    files
}

/// The code's punctuation and nesting. prettyplease sets commas by the lines' lengths.
fn skeleton(tokens: TokenStream) -> String {
    let outline = |token| match token {
        TokenTree::Group(group) => format!("({})", skeleton(group.stream())),
        TokenTree::Punct(comma) if comma.as_char() == ',' => String::new(),
        TokenTree::Punct(punct) => punct.to_string(),
        TokenTree::Ident(_) => "i".to_owned(),
        TokenTree::Literal(_) => "l".to_owned(),
    };
    tokens.into_iter().map(outline).collect()
}

/// The markup in each line: what is neither escaped nor inside a code span.
fn markup(markdown: &str) -> Vec<String> {
    let in_line = |line: &str| {
        let (mut found, mut in_code) = (String::new(), false);
        let mut characters = line.chars();
        while let Some(c) = characters.next() {
            match c {
                '`' => in_code = !in_code,
                '\\' if !in_code => drop(characters.next()),
                '|' => found.push(c),
                '<' | '>' | '[' | ']' | '*' | '#' if !in_code => found.push(c),
                _ => {}
            }
        }
        found
    };
    markdown.lines().map(in_line).collect()
}

fn check(path: &str, text: &str, harmless: &str) {
    let settings = |text: &str| -> Vec<String> {
        let lines = text.lines().filter(|line| !line.starts_with('#'));
        lines.map(str::to_owned).collect()
    };
    match path.rsplit('.').next().unwrap() {
        "rs" => {
            syn::parse_file(text).unwrap();
            assert_eq!(
                skeleton(text.parse().unwrap()),
                skeleton(harmless.parse().unwrap())
            );
        }
        "json" => drop(serde_json::from_str::<Value>(text).unwrap()),
        "jsonl" => text
            .lines()
            .for_each(|line| drop(serde_json::from_str::<Value>(line).unwrap())),
        "md" => assert_eq!(markup(text), markup(harmless)),
        "example" => assert_eq!(settings(text), settings(harmless)),
        _ => assert_eq!(text, harmless),
    }
    let is_hidden = |c| c != '\n' && is_invisible(c);
    assert!(
        path.contains("/data/") || !text.contains(is_hidden),
        "{path}"
    );
    assert_ne!(stamp::verify(path, text), stamp::Verdict::Edited);
}

proptest! {
    #![proptest_config(ProptestConfig {
        cases: 32,
        rng_seed: RngSeed::Fixed(1),
        failure_persistence: None,
        ..ProptestConfig::default()
    })]

    #[test]
    fn text_changes_the_structure_of_no_file(
        names in prop::collection::btree_set(NAME, 0..4),
        text in TEXT,
    ) {
        let names = Vec::from_iter(names);
        let (hostile, harmless) = (files(&names, &text), files(&names, "x"));
        prop_assert!(hostile.keys().eq(harmless.keys()));
        let modules = hostile.keys().filter(|path| path.ends_with("/mod.rs"));
        prop_assert_eq!(modules.count(), names.len());
        for (path, file) in &hostile {
            check(path, &file.text, &harmless[path].text);
        }
    }
}

#[test]
fn text_from_a_spec_cannot_steer_a_terminal() {
    let text = "\u{1b}[2J\u{9b}\u{202e}";
    let operations = json!({"get": {"summary": text}, "put": {"deprecated": true}});
    let info = json!({"title": format!("a{text}"), "version": text});
    let spec =
        json!({"openapi": "3.0.3", "info": info, "paths": {format!("/a{text}"): operations}});
    let folder = Folder::with(&[("api.json", &spec.to_string())]);
    for arguments in [
        "generate api.json",
        "inspect api.json",
        "inspect api.json --json",
    ] {
        let run = folder.check(arguments, 0, &["/a"]);
        assert!(
            !run.stdout.contains(|c| c != '\n' && is_invisible(c)),
            "{run:?}"
        );
    }
}
