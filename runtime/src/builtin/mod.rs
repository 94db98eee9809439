//! The tools that the runtime itself offers. Every word here is paid for in each conversation.

mod brief;
mod describe;

use std::sync::Arc;

use serde::Deserialize;
use serde::de::DeserializeOwned;
use serde_json::{Value, json};

use crate::call::Call;
use crate::caller::Caller;
use crate::contract::{Access, CONFIRMATION_TOKEN, Definition, IDEMPOTENCY_KEY, Policy};
use crate::declaration::{Declaration, Tool};
use crate::engine::Engine;
use crate::guards::check_size;
use crate::jobs;
use crate::outcome::{Arguments, Failure, Outcome, Success};
use crate::toolbox::{Action, Entry};
use crate::wording::{headline, unknown};

const DEFAULT_HITS: usize = 5;
const MOST_HITS: usize = 20;

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum BuiltIn {
    Search,
    Describe,
    CallRead,
    CallWrite,
    ReadResult,
    CheckTask,
}

impl BuiltIn {
    pub(crate) const ALL: [Self; 6] = [
        Self::Search,
        Self::Describe,
        Self::CallRead,
        Self::CallWrite,
        Self::ReadResult,
        Self::CheckTask,
    ];

    pub(crate) fn named(name: &str) -> Option<Self> {
        Self::ALL.into_iter().find(|tool| tool.name() == name)
    }

    pub(crate) fn name(self) -> &'static str {
        self.declaration().name
    }

    pub(crate) fn declaration(self) -> Declaration {
        let read = |name| Tool::<Value>::read(name, "");
        let tool = match self {
            Self::Search => read("search_tools").description("Find the API's tools for a task, said in plain words."),
            Self::Describe => read("describe_tool").description("Get a tool's arguments, or one argument in full."),
            Self::CallRead => read("call_read_tool").description("Call a tool whose access is read."),
            Self::CallWrite => Tool::write("call_write_tool", "").description("Call a tool whose access is write or danger."),
            Self::ReadResult => read("read_result").description("Read what a result omitted. path: a key of `omitted`, or one item (items.3). offset: from 0."),
            Self::CheckTask => read("check_task").description("Get the state or result of a long job, or cancel it."),
        };
        tool.declaration
    }

    pub(crate) fn definition(self) -> Definition {
        let (text, integer) = (json!({"type": "string"}), json!({"type": "integer"}));
        let (required, properties) = match self {
            Self::Search => (
                "query",
                json!({"query": text, "group": text, "limit": integer}),
            ),
            Self::Describe => ("name", json!({"name": text, "argument": text})),
            Self::CallRead | Self::CallWrite => (
                "name",
                json!({"name": text, "arguments": {"type": "object"}}),
            ),
            Self::ReadResult => (
                "result_id",
                json!({"result_id": text, "path": text, "offset": integer}),
            ),
            Self::CheckTask => (
                "task_id",
                json!({"task_id": text, "wait_seconds": integer, "cancel": {"type": "boolean"}}),
            ),
        };
        let schema = Arguments::from_iter([
            ("type".to_owned(), json!("object")),
            ("properties".to_owned(), properties),
            ("required".to_owned(), json!([required])),
        ]);
        Definition {
            full_schema: schema.clone(),
            input_schema: schema,
            policy: Policy {
                cost: Some(0),
                ..Policy::default()
            },
            ..Definition::default()
        }
    }

    pub(crate) async fn run(self, call: &Arc<Call>, arguments: Arguments) -> Outcome {
        let (engine, caller) = (&call.engine, &call.origin.caller);
        match self {
            Self::Search => search(call, &parse(arguments)?),
            Self::Describe => describe::describe(call, &parse(arguments)?),
            Self::CallRead | Self::CallWrite => Err(Failure::invalid_arguments(
                "One caller cannot call another.",
            )),
            Self::ReadResult => {
                let Reading {
                    result_id,
                    path,
                    offset,
                } = parse(arguments)?;
                (engine
                    .shaper
                    .read_result(caller, &result_id, path.as_deref(), offset))
                .await
            }
            Self::CheckTask => jobs::check(call, parse(arguments)?).await,
        }
    }
}

/// Turns a call of one of the two callers into a call of the tool that it names, so that the same
/// guards hold and the same line is logged. Any other call stays as it is.
pub(crate) fn unwrap_caller(
    engine: &Engine,
    caller: &Caller,
    tool: &Arc<Entry>,
    mut arguments: Arguments,
) -> Result<(Arc<Entry>, Arguments), Failure> {
    let Action::BuiltIn(route @ (BuiltIn::CallRead | BuiltIn::CallWrite)) = tool.action else {
        return Ok((Arc::clone(tool), arguments));
    };
    check_size(&arguments)?;
    // Told to add one of these to its call, a model may well put it beside `arguments`.
    let controls =
        [CONFIRMATION_TOKEN, IDEMPOTENCY_KEY].map(|name| arguments.shift_remove_entry(name));
    let Relayed {
        name,
        mut arguments,
    } = parse(tool.check(arguments, &engine.catalog)?)?;
    arguments.extend(controls.into_iter().flatten());
    let target = engine
        .toolbox
        .offered(&name, caller)
        .map_err(|mut failure| {
            failure.message += " Find tools with search_tools.";
            failure
        })?;
    if route == BuiltIn::CallRead && target.declaration.access > Access::Read {
        return Err(Failure::invalid_arguments(format!(
            "`{name}` changes data: use call_write_tool."
        )));
    }
    Ok((target, arguments))
}

fn parse<T: DeserializeOwned>(arguments: Arguments) -> Result<T, Failure> {
    serde_json::from_value(Value::Object(arguments))
        .map_err(|_| Failure::invalid_arguments("Numbers here must be whole and not negative."))
}

#[derive(Deserialize)]
struct Relayed {
    name: String,
    #[serde(default)]
    arguments: Arguments,
}

#[derive(Deserialize)]
struct Reading {
    result_id: String,
    path: Option<String>,
    #[serde(default)]
    offset: usize,
}

#[derive(Deserialize)]
struct Query {
    query: String,
    group: Option<String>,
    limit: Option<usize>,
}

fn search(call: &Call, query: &Query) -> Outcome {
    let toolbox = &call.engine.toolbox;
    let groups = || toolbox.groups().map(|group| group.name);
    let group = match query.group.as_deref().filter(|group| !group.is_empty()) {
        None => None,
        Some(wanted) => Some(
            (groups().find(|name| name.eq_ignore_ascii_case(wanted)))
                .ok_or_else(|| Failure::invalid_arguments(unknown("group", wanted, groups())))?,
        ),
    };
    let limit = query.limit.unwrap_or(DEFAULT_HITS).clamp(1, MOST_HITS);
    let visible = |tool: &Declaration| toolbox.is_open_to(&call.origin.caller, tool);
    let hits = toolbox.index().search(&query.query, group, limit, &visible);
    let found = Success::new(Value::from_iter(hits.iter().map(|tool| {
        json!({"name": tool.name, "description": headline(tool.description), "access": tool.access})
    })));
    Ok(if hits.is_empty() {
        found.telling("No tool fits. Try other words, such as the name of the thing to act on.")
    } else {
        found
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_generator_keeps_every_built_in_name_free() {
        let mut names = BuiltIn::ALL.map(BuiltIn::name);
        names.sort_unstable();
        assert_eq!(names, crate::contract::BUILT_IN_TOOLS);
    }
}
