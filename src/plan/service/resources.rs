//! Read tools that annotations publish as resources.

use std::collections::HashSet;

use crate::annotations::{self, Annotations, Index, Located};
use crate::contract::Resource;
use crate::diagnostic::Diagnostic;
use crate::plan::findings::{Findings, check_argument};
use crate::plan::tool::Draft;
use crate::plan::{Tool, selection, slug};
use crate::text::one_line;
use crate::vocabulary::template;

pub(crate) fn publish(
    annotations: &Annotations,
    server_name: &str,
    index: &Index<'_>,
    drafts: &[Draft],
    findings: &mut Findings,
) -> Vec<Resource> {
    let mut uris = HashSet::new();
    let publish_one = |(name, given): &(Located<String>, annotations::Resource)| {
        let tool = selection::read_tool(index, &given.operation, drafts, findings)?;
        let uri = match &given.uri {
            Some(uri) => findings.accept(checked(uri, tool))?,
            None => default_uri(server_name, &name.value, tool),
        };
        if !uris.insert(uri.clone()) {
            let mistake = name.mistake(format!("two resources have the URI `{uri}`"));
            findings.report(mistake.help("Give each a `uri` of its own."));
        }
        Some(Resource {
            name: name.value.clone(),
            uri,
            description: given
                .description
                .as_deref()
                .map_or_else(|| tool.description.clone(), one_line),
            tool: tool.name.clone(),
        })
    };
    annotations
        .resources
        .iter()
        .filter_map(publish_one)
        .collect()
}

fn default_uri(server_name: &str, name: &str, tool: &Tool) -> String {
    let scheme = server_name
        .strip_suffix("-mcp")
        .unwrap_or(server_name)
        .replace('_', "-");
    let arguments: String = tool
        .required_arguments()
        .map(|name| format!("/{{{name}}}"))
        .collect();
    format!("{scheme}://{}{arguments}", slug::snake(name))
}

fn checked(uri: &Located<String>, tool: &Tool) -> Result<String, Diagnostic> {
    let text = uri.value.as_str();
    let placeholders = Vec::from_iter(template::names(text));
    let filled = template::fill(text, |name| Some(name.to_owned()));
    let is_uri = url::Url::parse(&filled).is_ok()
        && !filled.contains(|c: char| c.is_whitespace() || c == '{');
    if !is_uri || text.contains("}{") {
        let mistake = uri.mistake(format!("`{text}` is not a URI"));
        return Err(mistake.help("Write one such as `helpdesk://tickets/{id}`."));
    }
    for name in &placeholders {
        check_argument(tool, name, &uri.location)?;
    }
    if let Some(needed) = tool
        .required_arguments()
        .find(|name| !placeholders.contains(name))
    {
        let mistake = uri.mistake(format!("`{}` needs the argument `{needed}`", tool.name));
        return Err(mistake.help(format!(
            "Add `{{{needed}}}` to the URI, or bind it under `params`."
        )));
    }
    Ok(uri.value.clone())
}
