//! Fetches pages, each as a call of the same tool with all of its guards.

use std::sync::Arc;
use std::time::Duration;

use serde_json::Value;
use tokio::time::Instant;
use url::form_urlencoded;

use crate::contract::{Access, Credential, Place};
use crate::outcome::{Arguments, ErrorCode, Failure};
use crate::pipeline::Call;
use crate::pipeline::offload::offload;
use crate::registry::Entry;
use crate::reply::Reply;
use crate::response::collection::{Collection, Gap, Kept, Next, Source};

/// Leaves the query its time before a host gives up.
const WALK_TIMEOUT: Duration = Duration::from_secs(40);

/// The pairs of a query string.
type Pairs = Vec<(String, String)>;

pub(super) struct Pager<'a> {
    call: &'a Call,
    tool: Arc<Entry>,
    arguments: Arguments,
    deadline: Instant,
}

impl<'a> Pager<'a> {
    /// `None` for a call that cannot be made again.
    pub(super) fn new(call: &'a Call, source: &Source) -> Option<Self> {
        let tool = call
            .engine
            .registry
            .offered(&source.tool, &call.origin.caller);
        Some(Self {
            call,
            arguments: source.arguments.clone()?,
            // A stored result may be older than the annotations that made its tool a write.
            tool: tool
                .ok()
                .filter(|tool| tool.declaration.access == Access::Read)?,
            deadline: Instant::now() + WALK_TIMEOUT,
        })
    }

    pub(super) async fn first(&self) -> Result<(Kept, Option<Reply>), Failure> {
        self.fetch(self.arguments.clone(), Pairs::new()).await
    }

    /// Goes as far as it can. With a gap, the walk is not over, and a later query goes on with it.
    pub(super) async fn walk(
        &self,
        mut collection: Collection,
    ) -> Result<(Collection, Option<Gap>), Failure> {
        loop {
            let mut arguments = self.arguments.clone();
            let mut extra = Pairs::new();
            match collection.next() {
                Next::End(_) => return Ok((collection, None)),
                Next::Argument(path, value) => set(&mut arguments, path, value.clone()),
                Next::Link(url) => {
                    extra = self.follow(url, collection.first_query(), &mut arguments)
                }
            }
            match self.fetch(arguments, extra).await {
                Ok((page, Some(reply))) => {
                    let scrubber = self.call.engine.secrets.scrubber();
                    let adding = async move {
                        collection.add(page, &reply, scrubber);
                        collection
                    };
                    collection = offload(adding).await?;
                }
                Ok((_, None)) => collection.stop(Gap::NotPaged),
                Err(_) if Instant::now() >= self.deadline => {
                    return Ok((collection, Some(Gap::OutOfTime(WALK_TIMEOUT))));
                }
                Err(failure) => match failure.code {
                    ErrorCode::InvalidArguments | ErrorCode::NotFound | ErrorCode::Rejected => {
                        collection.refuse(failure.message);
                    }
                    _ => return Ok((collection, Some(Gap::Failed(failure.message)))),
                },
            }
        }
    }

    async fn fetch(
        &self,
        arguments: Arguments,
        extra: Pairs,
    ) -> Result<(Kept, Option<Reply>), Failure> {
        let mut step = self.call.step(Arc::clone(&self.tool))?;
        step.extra_query = extra;
        let (success, reply) = step.read_until(arguments, self.deadline).await?;
        Ok((Kept::of(&success, &self.tool.definition), reply))
    }

    /// Takes over what the query of `url` changes, and nothing else of it. A parameter that the
    /// model may give becomes an argument. Those that the spec does not know are returned.
    fn follow(&self, url: &str, first_query: &str, arguments: &mut Arguments) -> Pairs {
        let pairs =
            |query: &str| Pairs::from_iter(form_urlencoded::parse(query.as_bytes()).into_owned());
        let query = url.split_once('?').map_or("", |(_, query)| query);
        let (first, request) = (pairs(first_query), &self.tool.definition.request);
        let credentials = self.call.engine.catalog.service.credentials.values();
        let is_credential = |wanted: &str| {
            (credentials.clone())
                .any(|it| matches!(it, Credential::ApiKey { name, .. } if name == wanted))
        };
        let mut extra = Pairs::new();
        for pair in pairs(query.split('#').next().unwrap_or_default()) {
            let (name, value) = &pair;
            let mut parts = name.split(['[', ']']).filter(|part| !part.is_empty());
            let outer = parts.next().unwrap_or_default();
            let is_withheld = |name: &str| request.reserved.contains(name) || is_credential(name);
            if first.contains(&pair) || is_withheld(name) || is_withheld(outer) {
                continue;
            }
            let declared = |name: &str| {
                let mut parameters = request.parameters.iter();
                parameters.find(|it| it.place == Place::Query && it.name == name)
            };
            let path = match (declared(name), declared(outer)) {
                (Some(it), _) => vec![it.argument.clone()],
                (_, Some(it)) => [&*it.argument]
                    .into_iter()
                    .chain(parts)
                    .map(str::to_owned)
                    .collect(),
                _ => {
                    extra.extend(first.iter().all(|it| it.0 != *name).then_some(pair));
                    continue;
                }
            };
            let is_list = arguments.get(&path[0]).is_some_and(Value::is_array);
            if !is_list && !request.bound.contains_key(&path[0]) {
                set(arguments, &path, value.as_str().into());
            }
        }
        extra
    }
}

fn set(arguments: &mut Arguments, path: &[String], value: Value) {
    match path {
        [] => {}
        [name] => drop(arguments.insert(name.clone(), value)),
        [name, rest @ ..] => {
            let mut inner = match arguments.get(name) {
                Some(Value::Object(members)) => members.clone(),
                _ => Arguments::new(),
            };
            set(&mut inner, rest, value);
            arguments.insert(name.clone(), inner.into());
        }
    }
}
