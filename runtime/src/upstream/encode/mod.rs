//! Turns arguments into the parts of a request. Nothing here knows a credential or does I/O.

mod body;
mod media;
mod multipart;
mod names;
mod path;
mod style;

use http::header::{HeaderMap, HeaderName, HeaderValue};
use serde_json::Value;
use url::Url;

pub(super) use body::{Content, Payload};
pub(super) use style::{Pair, joined};
use style::{StyleSerializer, Target, check_size, is_hollow};

use super::headers::add_cookies;
use crate::catalog::Catalog;
use crate::contract::{BodyArguments, Definition, KeyPlace, Parameter, Place};
use crate::outcome::{Arguments, Failure};

/// Leaves room for credentials within the 65,534 bytes that the HTTP library takes.
const MAX_URL_LEN: usize = 60_000;

/// What the arguments make of a request, apart from its body.
#[derive(Debug)]
pub(super) struct Head {
    pub url: Url,
    pub headers: HeaderMap,
}

/// One call, to be encoded.
#[derive(Debug, Clone, Copy)]
pub(super) struct Encoder<'a> {
    pub catalog: &'a Catalog,
    pub definition: &'a Definition,
    pub arguments: &'a Arguments,
}

impl<'a> Encoder<'a> {
    pub(super) fn head(self, base: &Url) -> Result<Head, Failure> {
        let request = &self.definition.request;
        let path = path::fill(request, self.arguments, self.catalog.api.paths)?;
        let mut url = base.clone();
        let prefix = base.path().trim_end_matches('/');
        let path = path.strip_prefix('/').unwrap_or(&path);
        url.set_path(&format!("{prefix}/{path}"));
        let query = self.query(base.query().unwrap_or_default())?;
        url.set_query(Some(query.as_str()).filter(|query| !query.is_empty()));
        if url.as_str().len() > MAX_URL_LEN {
            return Err(Failure::invalid_arguments(format!(
                "These arguments make a URL of more than {MAX_URL_LEN} bytes. Send less at a time."
            )));
        }
        Ok(Head {
            url,
            headers: self.headers()?,
        })
    }

    /// `None` for an optional body of which no part was given.
    pub(super) fn content(self) -> Option<Content> {
        let body = self.definition.request.body.as_ref()?;
        let value = match &body.arguments {
            BodyArguments::Whole(argument) => self.arguments.get(argument).cloned(),
            BodyArguments::Properties(names) => {
                let given = |(argument, name): &(String, String)| {
                    Some((name.clone(), self.arguments.get(argument)?.clone()))
                };
                let extra = self
                    .undeclared()
                    .map(|(name, value)| (name.clone(), value.clone()));
                let members = Value::Object(names.iter().filter_map(given).chain(extra).collect());
                let key = self.definition.policy.repetition.key();
                let carries_key = matches!(key, Some(KeyPlace::Body(_)));
                (body.required || carries_key || !is_hollow(&members)).then_some(members)
            }
        };
        Some(Content {
            body: body.clone(),
            value: value?,
        })
    }

    pub(super) fn payload(self, content: &Content) -> Result<Payload, Failure> {
        self.check_undeclared()?;
        content.encode(&|slot, pairs| self.check_names(slot, pairs))
    }

    fn given(self, place: Place) -> impl Iterator<Item = (&'a Parameter, &'a Value)> {
        let parameters = self.definition.request.parameters.iter();
        parameters
            .filter(move |parameter| parameter.place == place)
            .filter_map(move |parameter| {
                Some((parameter, self.arguments.get(&parameter.argument)?))
            })
    }

    /// Each pair, with the argument that it came from.
    fn pairs(self, place: Place, target: Target) -> Result<Vec<(&'a str, Pair)>, Failure> {
        let mut all = Vec::new();
        for (parameter, value) in self.given(place) {
            let (argument, encoding) = (parameter.argument.as_str(), parameter.encoding);
            let pairs = check_size(&parameter.name, value)
                .and_then(|()| StyleSerializer { encoding, target }.pairs(&parameter.name, value));
            let pairs = pairs.map_err(|complaint| refusal(argument, complaint))?;
            self.check_names(parameter.into(), &pairs)?;
            all.extend(pairs.into_iter().map(|pair| (argument, pair)));
        }
        Ok(all)
    }

    fn query(self, of_base: &str) -> Result<String, Failure> {
        let mut fixed = fixed_pairs(of_base);
        fixed.extend(fixed_pairs(&self.definition.request.fixed_query));
        let mut given = Vec::new();
        for (argument, pair) in self.pairs(Place::Query, Target::Query)? {
            // A key such as `/search?q=` only announces the parameter.
            fixed.retain(|(name, value, _)| *name != pair.name || !value.is_empty());
            match fixed.iter().find(|(name, ..)| *name == pair.name) {
                None => given.push(pair.spelled()),
                Some((name, value, _)) if Pair::encoded(name, value) == pair => {}
                Some((_, value, _)) => {
                    let complaint = format!("is always \"{value}\" for this tool");
                    return Err(refusal(argument, &complaint));
                }
            }
        }
        let fixed = fixed.into_iter().map(|(.., spelled)| spelled.to_owned());
        Ok(fixed.chain(given).collect::<Vec<_>>().join("&"))
    }

    fn headers(self) -> Result<HeaderMap, Failure> {
        let mut headers = HeaderMap::new();
        for (parameter, value) in self.given(Place::Header) {
            let refused = |complaint| refusal(&parameter.argument, complaint);
            let name = HeaderName::try_from(&parameter.name).map_err(|_| {
                refused("cannot be sent, since the spec gives it no valid header name")
            })?;
            if value.is_null() || is_hollow(value) {
                continue;
            }
            let serializer = StyleSerializer {
                encoding: parameter.encoding,
                target: Target::Header,
            };
            let text = serializer.inline(&parameter.name, value).map_err(refused)?;
            let value = HeaderValue::from_bytes(text.as_bytes()).map_err(|_| {
                refused("is sent as a header, and must not hold line breaks or control characters")
            })?;
            headers.insert(name, value);
        }
        let cookies = self.pairs(Place::Cookie, Target::Cookie)?;
        let cookies: Vec<Pair> = cookies.into_iter().map(|(_, pair)| pair).collect();
        if !cookies.is_empty()
            && let Ok(value) = HeaderValue::try_from(joined(&cookies, "; "))
        {
            add_cookies(&mut headers, &value);
        }
        Ok(headers)
    }
}

/// The name, the value and the spelling of each pair of a query that is encoded already.
fn fixed_pairs(query: &str) -> Vec<(String, String, &str)> {
    let decoded = |spelled| {
        let (name, value) = url::form_urlencoded::parse(str::as_bytes(spelled)).next()?;
        Some((name.into_owned(), value.into_owned(), spelled))
    };
    query.split('&').filter_map(decoded).collect()
}

fn refusal(argument: &str, complaint: &str) -> Failure {
    Failure::invalid_arguments(format!("`{argument}` {complaint}. Nothing was sent."))
}

#[cfg(test)]
mod tests;
