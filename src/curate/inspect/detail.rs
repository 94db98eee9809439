//! One tool: what a model reads, what it may send, and what comes back.

use serde_json::Value;

use super::{columns, page, paging, policy, section, tokens};
use crate::contract::{Access, FailureRule, FieldPath, Shape, Source, SummaryField};
use crate::curate::prose::some_of;
use crate::diagnostic::Diagnostic;
use crate::plan::{FieldType, Listed, Plan, Tool, TypedField, slug};
use crate::vocabulary::field_path;
use crate::vocabulary::template::unquoted;

/// The most allowed values, or fields of one kind, that a line names.
const MAX_NAMED: usize = 8;

/// Keywords of an argument's schema that are worth a mention, each with the words for it.
const BOUNDS: [(&str, &str); 6] = [
    ("minimum", "at least"),
    ("maximum", "at most"),
    ("maxLength", "length at most"),
    ("maxItems", "items at most"),
    ("format", "format"),
    ("pattern", "pattern"),
];

/// `name` is a tool's name, its operationId or its route.
pub fn detail(plan: &Plan, name: &str) -> Result<String, Diagnostic> {
    let tool = find(plan, name.trim())?;
    Ok(page(&[
        section(&tool.name, facts(plan, tool)),
        section("Description", vec![tool.description.clone()]),
        section("Arguments", arguments(tool)),
        section("Bound, and hidden from the model", bound(tool)),
        section("Result", result(&tool.definition.shape)),
        section("Paging", paging::in_words(&tool.definition.paging)),
        section("Policy", policy::in_words(tool)),
    ]))
}

fn find<'a>(plan: &'a Plan, name: &str) -> Result<&'a Tool, Diagnostic> {
    let is_meant =
        |id: &Option<String>, route: String| id.as_deref() == Some(name) || route == name;
    let tools = || plan.tools.iter();
    let by_name = tools().find(|tool| tool.name == name);
    let by_operation = || tools().find(|it| is_meant(&it.operation_id, it.route()));
    if let Some(tool) = by_name.or_else(by_operation) {
        return Ok(tool);
    }
    let skipped = plan.skipped.iter().find(|it| {
        is_meant(&it.operation_id, it.route())
            || it
                .operation_id
                .as_deref()
                .is_some_and(|id| slug::snake(id) == name)
    });
    if let Some(skipped) = skipped {
        let cause = format!("`{}` is not served: {}", skipped.route(), skipped.reason);
        let help = "Add --no-annotations to see what the spec alone gives.";
        return Err(Diagnostic::new(cause).help(help));
    }
    Err(Diagnostic::new(format!("there is no tool `{name}`"))
        .help("Leave out --tool to see all tools.")
        .suggest(name, tools().map(|tool| tool.name.as_str())))
}

fn facts(plan: &Plan, tool: &Tool) -> Vec<String> {
    let listing = match (Listed::of(plan).searched, tool.pinned) {
        (true, false) => "once search has found it",
        _ => "in every tool list",
    };
    let body = tool.definition.request.body.as_ref();
    let facts = [
        ("route", tool.route()),
        ("operationId", tool.operation_id.clone().unwrap_or_default()),
        (
            "body",
            body.map(|it| it.media_type.clone()).unwrap_or_default(),
        ),
        ("group", tool.group.clone()),
        ("access", access(tool)),
        ("keywords", tool.keywords.join(", ")),
        (
            "size",
            format!("an estimated {} tokens, {listing}", tokens(tool)),
        ),
    ];
    let known = facts.into_iter().filter(|(_, fact)| !fact.is_empty());
    columns(known.map(|(label, fact)| [label.to_owned(), fact]))
}

fn access(tool: &Tool) -> String {
    let of_danger = || (tool.guess.explain_danger()).filter(|_| tool.access == Access::Danger);
    let by_rule = tool
        .access_rule
        .map(|rule| format!("the annotations say `{rule}`"));
    let why = by_rule
        .or_else(of_danger)
        .unwrap_or_else(|| tool.guess.explain());
    format!("{}, since {why}", tool.access.as_str())
}

fn arguments(tool: &Tool) -> Vec<String> {
    let schemas = tool.definition.input_schema.get("properties");
    let row = |field: &TypedField| {
        let need = if field.required {
            "required"
        } else {
            "optional"
        };
        let mut notes = schemas
            .and_then(|all| all.get(&field.name))
            .map(limits)
            .unwrap_or_default();
        if tool.segments().any(|it| it == field.name) {
            notes.push_str("(slashes stay) ");
        }
        notes.push_str(&field.plain_description());
        [
            field.name.clone(),
            type_name(&field.kind),
            need.to_owned(),
            notes,
        ]
    };
    match tool.input.as_slice() {
        [] => vec!["None.".to_owned()],
        fields => columns(fields.iter().map(row)),
    }
}

fn type_name(kind: &FieldType) -> String {
    match kind {
        FieldType::String => "string".to_owned(),
        FieldType::Integer => "integer".to_owned(),
        FieldType::Number => "number".to_owned(),
        FieldType::Boolean => "boolean".to_owned(),
        FieldType::List(items) => format!("{} list", type_name(items)),
        FieldType::Object(_) | FieldType::Json => "JSON".to_owned(),
    }
}

/// As in `(at least 1; at most 100) `, or nothing.
fn limits(schema: &Value) -> String {
    let values = schema["enum"].as_array();
    let values =
        values.map(|values| format!("allows {}", some_of(values.iter().map(unquoted), MAX_NAMED)));
    let bounds = BOUNDS
        .iter()
        .filter_map(|(keyword, words)| Some(format!("{words} {}", unquoted(schema.get(keyword)?))));
    let limits: Vec<_> = values.into_iter().chain(bounds).collect();
    match limits.as_slice() {
        [] => String::new(),
        limits => format!("({}) ", limits.join("; ")),
    }
}

fn bound(tool: &Tool) -> Vec<String> {
    let bound = &tool.definition.request.bound;
    let rows = bound.iter().map(|(argument, bound)| {
        let source = match &bound.source {
            Source::Value(value) => format!("always {value}"),
            Source::Env(variable) => format!("from the variable {variable}"),
            Source::Claim(claim) => format!("from the claim `{claim}` of the caller's token"),
        };
        [argument.clone(), source]
    });
    columns(rows)
}

fn result(shape: &Shape) -> Vec<String> {
    let fields = match &shape.summary {
        Some(summary) => {
            let fields: Vec<_> = summary.iter().map(summary_field).collect();
            format!("Only these fields leave the server: {}.", fields.join(", "))
        }
        None => "There is no summary: a small reply passes whole, and a large one is trimmed."
            .to_owned(),
    };
    let items = (shape.max_items).map(|most| format!("A page shows at most {most} items at once."));
    let bytes = (shape.max_bytes).map(|most| format!("A result has at most {most} bytes."));
    let marked: [(&str, Vec<&FieldPath>); 4] = [
        ("Left out as noise", shape.omit.iter().collect()),
        (
            "Redacted, beside secrets with well-known names",
            shape.redact.iter().collect(),
        ),
        (
            "Shown although they look like secrets",
            shape.reveal.iter().collect(),
        ),
        (
            "Unix times that also come as ISO 8601",
            shape.unix_times.iter().map(|time| &time.path).collect(),
        ),
    ];
    let marked = marked
        .into_iter()
        .filter(|(_, paths)| !paths.is_empty())
        .map(|(label, paths)| {
            format!(
                "{label}: {}.",
                some_of(
                    paths.iter().map(|path| field_path::print_names(path)),
                    MAX_NAMED
                )
            )
        });
    [Some(fields), items, bytes, failure(&shape.failure)]
        .into_iter()
        .flatten()
        .chain(marked)
        .collect()
}

fn failure(rule: &FailureRule) -> Option<String> {
    let (path, unless) = match rule {
        FailureRule::Guess => return None,
        FailureRule::Never => return Some("Only its status makes a reply a failure.".to_owned()),
        FailureRule::Field { path, unless } => (field_path::print_names(path), unless),
    };
    let good = match unless.as_slice() {
        [] => "empty".to_owned(),
        values => Vec::from_iter(values.iter().map(unquoted)).join(" or "),
    };
    Some(format!("A reply is a failure unless its {path} is {good}."))
}

fn summary_field(field: &SummaryField) -> String {
    let name = field.rename.as_ref().map(|name| format!(" as {name}"));
    let unit = field.unit.as_ref().map(|unit| format!(" (in {unit})"));
    [Some(field_path::print_names(&field.path)), name, unit]
        .into_iter()
        .flatten()
        .collect()
}
