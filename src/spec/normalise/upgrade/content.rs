//! Request bodies and replies.

use serde_json::{Map, Value, json};

use super::{Upgrader, if_true, parameter, stated};
use crate::spec::normalise::fault::Fault;
use crate::spec::normalise::lenient;
use crate::spec::normalise::resolve::Object;
use crate::spec::normalise::schemas::Source;

impl<'a> Upgrader<'a> {
    /// Null for a body without content.
    pub(super) fn body(&mut self, value: &'a Value) -> Result<Value, Fault> {
        let body = self.resolver.follow(value)?;
        let mut content = self.content(&body, true)?;
        if content.is_empty() && body.has("schema") {
            content = self.swagger_content(Some(body.get("schema")), &Value::Null);
        }
        Ok(match content.is_empty() {
            true => Value::Null,
            false => request_body(&body, content),
        })
    }

    /// A reply that the spec botches is one that it does not describe, and the operation still
    /// works. One in a file that cannot be read is a fault, since it may say which fields are secret.
    pub(super) fn responses(&mut self, all: &'a Value, produces: &Value) -> Result<Value, Fault> {
        let mut responses = Map::new();
        for (key, value) in tolerate(self.resolver.members(all))? {
            let status = key.to_ascii_lowercase();
            let may_succeed = status.starts_with('2') || status == "default";
            let reply = match may_succeed {
                true => tolerate(self.resolver.follow(value))?,
                false => self.resolver.follow(value).unwrap_or_default(),
            };
            let content = match reply.get("schema") {
                Value::Null => tolerate(self.content(&reply, may_succeed))?,
                schema => self.swagger_content(may_succeed.then_some(schema), produces),
            };
            // Only the names of headers are read, so they are left as references.
            let headers = lenient::members(reply.get("headers")).filter(|_| may_succeed);
            let headers = Value::from_iter(headers.map(|(name, _)| (name, json!({"$ref": ""}))));
            let reply = stated([
                ("description", "".into()),
                ("headers", unless_empty(headers)),
                ("content", content.into()),
            ]);
            responses.insert(status, reply);
        }
        Ok(responses.into())
    }

    fn content(
        &mut self,
        owner: &Object<'a>,
        with_schemas: bool,
    ) -> Result<Map<String, Value>, Fault> {
        let mut content = Map::new();
        for (media_type, media) in self.resolver.members(owner.get("content"))? {
            let media = match media {
                Value::Object(_) => self.resolver.follow(media)?,
                _ => Object::default(),
            };
            let fields = lenient::members(media.get("encoding")).filter_map(|(name, field)| {
                Some((name, parameter::field(&self.resolver.follow(field).ok()?)))
            });
            let encoding = unless_empty(Value::from_iter(fields));
            let schema = (with_schemas && media.has("schema"))
                .then(|| self.set_aside(Source::Schema(media.get("schema"))));
            let upgraded = stated([("encoding", encoding), ("schema", schema.into())]);
            content.insert(media_type.trim().to_owned(), upgraded);
        }
        Ok(content)
    }
}

pub(super) fn request_body(body: &Object<'_>, content: Map<String, Value>) -> Value {
    stated([
        ("description", body.text("description").into()),
        ("required", if_true(body.says("required"))),
        ("content", content.into()),
    ])
}

fn unless_empty(object: Value) -> Value {
    let is_empty = object.as_object().is_some_and(Map::is_empty);
    if is_empty { Value::Null } else { object }
}

fn tolerate<T: Default>(found: Result<T, Fault>) -> Result<T, Fault> {
    match found {
        Err(fault) if !fault.is_unreadable => Ok(T::default()),
        found => found,
    }
}
