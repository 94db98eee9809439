//! The manifests, the documents and the user's first files.

use minijinja::syntax::SyntaxConfig;
use minijinja::value::Serde;
use minijinja::{AutoEscape, Environment, UndefinedBehavior, Value, context};
use serde::Serialize;

use super::{Kind, escape, internal_fault, lock, tools_package, with_unix_line_ends};
use crate::config::{self, Setting, Settings};
use crate::contract::{Access, Variable, variable_prefix};
use crate::diagnostic::Diagnostic;
use crate::plan::{Plan, Tool};
use crate::text;
use crate::vocabulary::sentences;

macro_rules! template {
    ($name:literal) => {
        include_str!(concat!("../../templates/", $name, ".jinja"))
    };
}

type Template = (&'static str, Kind, &'static str);

#[rustfmt::skip]
const ALWAYS: &[Template] = &[
    ("Cargo.toml",                   Kind::Essential, template!("Cargo.toml")),
    ("src/main.rs",                  Kind::Essential, template!("main.rs")),
    (".gitignore",                   Kind::Offered,   template!("gitignore")),
    ("Dockerfile",                   Kind::Offered,   template!("Dockerfile")),
    (".env.example",                 Kind::Generated, template!("env.example")),
    ("README.md",                    Kind::Generated, template!("README.md")),
    ("generated/.gitattributes",     Kind::Generated, template!("gitattributes")),
    ("generated/rustfmt.toml",       Kind::Generated, template!("rustfmt.toml")),
    ("generated/runtime/Cargo.toml", Kind::Generated, template!("runtime.toml")),
    ("generated/tools/Cargo.toml",   Kind::Generated, template!("tools.toml")),
];

#[rustfmt::skip]
const ON_ITS_OWN: &[Template] = &[
    (".cargo/config.toml",           Kind::Generated, template!("config.toml")),
    (".dockerignore",                Kind::Offered,   template!("dockerignore")),
];

/// The image is built from the workspace's folder, where a `.dockerignore` is not ours to write.
#[rustfmt::skip]
const IN_A_WORKSPACE: &[Template] = &[
    ("Dockerfile.dockerignore",      Kind::Offered,   template!("dockerignore")),
];

/// The most characters that the README's table says about a tool.
const MAX_PURPOSE_LEN: usize = 160;

#[derive(Serialize)]
struct Section<'a> {
    name: &'a str,
    description: &'a str,
    tools: Vec<Row<'a>>,
}

#[derive(Serialize)]
struct Row<'a> {
    name: &'a str,
    route: String,
    access: Access,
    purpose: String,
}

pub(super) fn render(
    plan: &Plan,
    member: Option<&str>,
) -> Result<Vec<(String, Kind, String)>, Diagnostic> {
    let environment = environment().map_err(internal_fault)?;
    let context = context(plan, member);
    let render = |&(path, kind, template): &Template| {
        let template = with_unix_line_ends(template);
        let text = environment.render_named_str(path, &template, context.clone());
        Ok((path.to_owned(), kind, text.map_err(internal_fault)?))
    };
    let others = member.map_or(ON_ITS_OWN, |_| IN_A_WORKSPACE);
    ALWAYS.iter().chain(others).map(render).collect()
}

fn environment() -> Result<Environment<'static>, minijinja::Error> {
    let mut environment = Environment::new();
    let mut syntax = SyntaxConfig::builder();
    syntax.trim_blocks(true).keep_trailing_newline(true);
    environment.set_syntax(syntax.build()?);
    environment.set_undefined_behavior(UndefinedBehavior::Strict);
    environment.set_auto_escape_callback(|_| AutoEscape::None);
    environment.add_filter("code", escape::code);
    environment.add_filter("markdown", escape::markdown);
    environment.add_filter("one_line", text::one_line);
    Ok(environment)
}

fn context(plan: &Plan, member: Option<&str>) -> Value {
    // Two packages of one workspace cannot share a name.
    let owner = member.map_or("openapi2mcp", |_| &plan.name);
    let tools_package = tools_package(&plan.name);
    context! {
        name => plan.name.as_str(),
        title => plan.service.title.as_str(),
        api_version => plan.version.as_str(),
        variables => Serde(&plan.service.variables),
        settings => Serde(settings(plan)),
        groups => Serde(sections(plan)),
        tools_crate => lock::crate_name(&tools_package),
        generator_version => env!("CARGO_PKG_VERSION"),
        rust_version => env!("CARGO_PKG_RUST_VERSION"),
        tools_package,
        runtime_package => format!("{owner}-runtime"),
        member,
        prefix => variable_prefix(&plan.name),
    }
}

/// The settings of every server, but for those that the plan has more to say about.
fn settings(plan: &Plan) -> Vec<Variable> {
    let prefix = variable_prefix(&plan.name);
    let variable = |setting: &Setting| Variable {
        name: format!("{prefix}_{}", setting.suffix()),
        purpose: setting.help.to_owned(),
        secret: setting.kind == config::Kind::Secret,
        required: false,
    };
    let is_planned = |name: &str| plan.service.variables.iter().any(|it| it.name == name);
    let settings = Settings::DECLARED.iter().map(variable);
    settings.filter(|it| !is_planned(&it.name)).collect()
}

fn sections(plan: &Plan) -> Vec<Section<'_>> {
    let groups = super::by_group(plan).into_iter();
    groups
        .map(|(group, tools)| Section {
            name: &group.name,
            description: &group.description,
            tools: tools.into_iter().map(row).collect(),
        })
        .collect()
}

fn row(tool: &Tool) -> Row<'_> {
    // The table's heading names the group already.
    let description = tool.own_description.as_deref().unwrap_or_default();
    Row {
        name: &tool.name,
        route: tool.route(),
        access: tool.access,
        purpose: text::cut(sentences::first(description), MAX_PURPOSE_LEN),
    }
}
