//! The headers that go with every request: the annotations' and the operator's.

use http::header::{COOKIE, HeaderMap, HeaderName, HeaderValue};
use serde_json::Value;

use super::credentials::{Context, remember};
use crate::caller::Caller;
use crate::contract::{Service, Source};
use crate::outcome::Failure;
use crate::secrets::Secrets;
use crate::validation::sourced;
use crate::vocabulary::secrets::is_secret_binding;
use crate::vocabulary::template::text;

#[derive(Debug)]
pub(super) struct FixedHeaders {
    of_operator: HeaderMap,
}

impl FixedHeaders {
    pub(super) fn new(context: &Context) -> Self {
        let given = context.config.settings.headers.clone();
        let of_operator = given.map(|headers| headers.0).unwrap_or_default();
        for (name, value) in &of_operator {
            remember_if_sensitive(name, value, &context.secrets);
        }
        Self { of_operator }
    }

    /// The annotations' headers, short of those that the operator replaces.
    pub(super) fn declared<'a>(
        &self,
        service: &'a Service,
    ) -> impl Iterator<Item = (&'a String, &'a Source)> {
        let declared = service.headers.iter();
        declared.filter(|(name, _)| !self.of_operator.contains_key(*name))
    }

    pub(super) fn resolve(
        &self,
        service: &Service,
        context: &Context,
        caller: &Caller,
    ) -> Result<HeaderMap, Failure> {
        let mut headers = self.of_operator.clone();
        for (name, source) in self.declared(service) {
            let text = text(&sourced(source, &context.config.environment, caller)?);
            let (Ok(header), Ok(mut value)) = (
                HeaderName::try_from(name),
                HeaderValue::from_bytes(text.as_bytes()),
            ) else {
                return Err(Failure::not_configured(format!(
                    "The value for the header {name} holds characters that a header cannot carry."
                )));
            };
            value.set_sensitive(
                matches!(source, Source::Env(variable) if is_secret_binding(variable, name)),
            );
            remember_if_sensitive(&header, &value, &context.secrets);
            headers.insert(header, value);
        }
        Ok(headers)
    }
}

fn remember_if_sensitive(name: &HeaderName, value: &HeaderValue, secrets: &Secrets) {
    if !value.is_sensitive() {
        return;
    }
    let text = String::from_utf8_lossy(value.as_bytes());
    remember(&text, secrets);
    for item in text.split(';') {
        // An API may echo a cookie without its name.
        let cookie = item.split_once('=').filter(|_| name == COOKIE);
        remember(cookie.map_or(item, |(_, value)| value).trim(), secrets);
    }
}

/// Lets `top` replace the headers of the same name, and the cookies of the same name.
pub(super) fn overlay(headers: &mut HeaderMap, top: &HeaderMap) {
    for name in top.keys().filter(|&name| name != COOKIE) {
        headers.remove(name);
    }
    for (name, value) in top {
        if name == COOKIE {
            add_cookies(headers, value);
        } else {
            headers.append(name, value.clone());
        }
    }
}

pub(super) fn add_cookies(headers: &mut HeaderMap, cookies: &HeaderValue) {
    let name = |cookie: &str| {
        cookie
            .split('=')
            .next()
            .map(|name| name.trim().to_lowercase())
    };
    let new = String::from_utf8_lossy(cookies.as_bytes());
    let old = headers
        .get(COOKIE)
        .map(|old| String::from_utf8_lossy(old.as_bytes()))
        .unwrap_or_default();
    let is_kept = |old: &&str| !old.is_empty() && new.split(';').all(|new| name(new) != name(old));
    let kept = old.split(';').map(str::trim).filter(is_kept);
    let all: Vec<&str> = std::iter::once(new.as_ref()).chain(kept).collect();
    let mut all =
        HeaderValue::from_bytes(all.join("; ").as_bytes()).unwrap_or_else(|_| cookies.clone());
    all.set_sensitive(true);
    headers.insert(COOKIE, all);
}

pub(super) fn shown(headers: &HeaderMap) -> Value {
    let members = headers.iter();
    members
        .map(|(name, value)| (name.as_str(), String::from_utf8_lossy(value.as_bytes())))
        .collect()
}
