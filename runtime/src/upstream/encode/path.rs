//! Fills in a path template, so that no value can lead to another endpoint.

use percent_encoding::percent_decode_str;
use serde_json::Value;

use super::refusal;
use super::style::{StyleSerializer, Target, is_hollow};
use crate::contract::{Parameter, Place, Request};
use crate::outcome::{Arguments, Failure};
use crate::vocabulary::template::{self, text};

/// Gateways and frameworks each decode a path once, and a request may pass through several.
const MAX_DECODINGS: usize = 3;

/// `spec_paths` has a line for each path template of the spec.
pub(super) fn fill(
    request: &Request,
    arguments: &Arguments,
    spec_paths: &str,
) -> Result<String, Failure> {
    let mut segments: Vec<String> = Vec::new();
    let mut with_slashes = Vec::new();
    for template in request.path.split('/') {
        let (segment, argument) = fill_segment(template, request, arguments)?;
        if let Some(argument) = argument {
            let decoded = decoded(&segment);
            if decoded.split('/').any(is_dot_segment) {
                return Err(refusal(
                    argument,
                    "must not be or hold the path segment `.` or `..`",
                ));
            }
            if decoded.contains('/') {
                let position = segments.iter().filter(|it| !it.is_empty()).count();
                with_slashes.push((position, argument));
            }
        }
        segments.push(segment);
    }
    let mut path = segments.join("/");
    // A value that opens the path may bring its own slash, as Azure's scopes do.
    if request.path.starts_with("/{") {
        path = format!("/{}", path.trim_start_matches('/'));
    }
    for (position, argument) in with_slashes {
        if leads_elsewhere(&path, &request.path, position, spec_paths) {
            return Err(refusal(
                argument,
                "holds a slash that would lead to another of the API's endpoints",
            ));
        }
    }
    Ok(path)
}

/// Also returns the argument to blame for a segment that is not all fixed text.
fn fill_segment<'a>(
    template: &str,
    request: &'a Request,
    arguments: &Arguments,
) -> Result<(String, Option<&'a str>), Failure> {
    let mut segment = String::new();
    let (mut blamed, mut is_quoted) = (None, false);
    let mut rest = template;
    while let Some((before, name, after)) = template::split(rest) {
        let mut parameters = request.parameters.iter();
        let parameter = parameters
            .find(|parameter| parameter.place == Place::Path && parameter.name == name)
            .ok_or_else(|| refusal(name, "is required"))?;
        let mut value = spell(parameter, arguments)?;
        // In OData's `('{key}')`, a single quote would end the literal.
        is_quoted ^= before.matches('\'').count() % 2 == 1;
        if is_quoted && after.contains('\'') {
            value = value.replace("%27", "%27%27");
        }
        if blamed.is_none() || value.contains(['%', '/']) {
            blamed = Some(parameter.argument.as_str());
        }
        segment.extend([before, &value]);
        rest = after;
    }
    Ok((segment + rest, blamed))
}

fn spell(parameter: &Parameter, arguments: &Arguments) -> Result<String, Failure> {
    let refused = |complaint| refusal(&parameter.argument, complaint);
    let value = arguments
        .get(&parameter.argument)
        .filter(|value| !is_blank(value) || (parameter.encoding.allow_empty && *value == ""));
    let value = value.ok_or_else(|| refused("is part of the path, and must not be empty"))?;
    let serializer = StyleSerializer {
        encoding: parameter.encoding,
        target: Target::Path,
    };
    serializer.inline(&parameter.name, value).map_err(refused)
}

fn is_blank(value: &Value) -> bool {
    match value {
        Value::Array(items) => items.iter().all(is_blank),
        _ => {
            is_hollow(value)
                || decoded(&text(value))
                    .chars()
                    .all(|c| c == '/' || c.is_whitespace())
        }
    }
}

/// The text as the most careless server would read it.
fn decoded(text: &str) -> String {
    let mut text = text.to_owned();
    for _ in 0..MAX_DECODINGS {
        if text.contains('%') {
            text = percent_decode_str(&text).decode_utf8_lossy().into_owned();
        }
    }
    text.replace('\\', "/")
}

fn is_dot_segment(segment: &str) -> bool {
    matches!(without_parameters(segment).trim(), "." | "..")
}

/// Java's servers drop what follows a semicolon before they route.
fn without_parameters(segment: &str) -> &str {
    segment.split_once(';').map_or(segment, |(name, _)| name)
}

fn segments(path: &str) -> Vec<&str> {
    path.split('/')
        .filter(|segment| !segment.is_empty())
        .collect()
}

/// Whether the decoded path fits a template that is longer than its own. That template may take
/// several segments in its last placeholder, or in the one at `position`, as ours just did.
fn leads_elsewhere(path: &str, own_template: &str, position: usize, spec_paths: &str) -> bool {
    let path = decoded(path).to_lowercase();
    let path = segments(&path);
    let own_length = segments(own_template).len();
    let mut templates = spec_paths.lines().filter(|line| line.starts_with('/'));
    templates.any(|line| {
        let template = line.split(['?', '#']).next().unwrap_or(line).to_lowercase();
        let template = segments(&template);
        let fits_widened_at = |wide| fits(&path, &template, wide);
        template.len() > own_length
            && (fits_widened_at(position) || fits_widened_at(template.len() - 1))
    })
}

/// The placeholder at `wide` takes whatever segments the path has more than the template.
fn fits(path: &[&str], template: &[&str], wide: usize) -> bool {
    let Some(surplus) = path.len().checked_sub(template.len()) else {
        return false;
    };
    let can_widen = template
        .get(wide)
        .is_some_and(|segment| segment.ends_with('}'));
    (surplus == 0 || can_widen)
        && template.iter().enumerate().all(|(index, pattern)| {
            let index = if index > wide { index + surplus } else { index };
            path.get(index).is_some_and(|segment| {
                segment_fits(segment, pattern) || segment_fits(without_parameters(segment), pattern)
            })
        })
}

fn segment_fits(segment: &str, pattern: &str) -> bool {
    match (pattern.split_once('{'), pattern.rsplit_once('}')) {
        (Some((prefix, _)), Some((_, suffix))) => {
            segment.starts_with(prefix) && segment.ends_with(suffix)
        }
        _ => segment == pattern,
    }
}
