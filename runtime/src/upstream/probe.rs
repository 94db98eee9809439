//! What `doctor` needs of the API: which settings are missing, and requests that are safe to try.

use std::collections::{BTreeMap, BTreeSet};

use http::Method;
use tokio_util::sync::CancellationToken;

use super::{Prepared, RequestHook, Sending, Upstream};
use crate::caller::Caller;
use crate::contract::{Access, Definition, Place, Policy};
use crate::declaration::Declaration;
use crate::outcome::{Arguments, ErrorCode, Failure};
use crate::reply::Reply;
use crate::validation::{bind, required_arguments, sourced};

#[derive(Debug, Default)]
pub(crate) struct Readiness {
    /// How many tools have all their settings.
    pub ready: usize,
    /// How many tools each cause keeps from working.
    pub blocked: BTreeMap<String, usize>,
    /// For each server and set of credentials in use, the requests to try, the most telling first.
    pub accounts: Vec<Vec<Sample>>,
}

#[derive(Debug)]
pub(crate) struct Sample {
    pub request: Prepared,
    /// `None` for a GET of the bare base URL.
    pub definition: Option<Definition>,
}

impl Upstream {
    pub(crate) fn readiness<'a>(&self, tools: impl Iterator<Item = &'a Declaration>) -> Readiness {
        let mut readiness = Readiness::default();
        let mut accounts: BTreeMap<String, Vec<Sample>> = BTreeMap::new();
        for tool in tools {
            match self.examine(tool) {
                Ok(sample) => {
                    readiness.ready += 1;
                    if let Some(sample) = sample {
                        let samples = accounts.entry(sample.request.identity().to_owned());
                        samples.or_default().push(sample);
                    }
                }
                Err(causes) => {
                    for cause in causes {
                        *readiness.blocked.entry(cause).or_default() += 1;
                    }
                }
            }
        }
        let has_credentials =
            |samples: &Vec<Sample>| samples.iter().any(|it| it.request.has_credentials());
        let has_read = |samples: &Vec<Sample>| samples.iter().any(|it| it.definition.is_some());
        if accounts.values().any(has_credentials) {
            // Where no read takes a credential, a public one can still show a wrong base path.
            let is_covered = accounts
                .values()
                .any(|it| has_credentials(it) && has_read(it));
            accounts.retain(|_, it| has_credentials(it) || (has_read(it) && !is_covered));
        }
        for mut samples in accounts.into_values() {
            samples.sort_by_key(|it| {
                let security = it.definition.as_ref().map(|it| &it.request.security);
                let is_public = security.map(|it| it.is_empty() || it.iter().any(Vec::is_empty));
                (is_public.is_none(), is_public, it.request.url.path().len())
            });
            let reads = samples.iter().filter(|it| it.definition.is_some()).count();
            samples.truncate(reads.max(1));
            readiness.accounts.push(samples);
        }
        readiness
    }

    /// A tool's request with these arguments, which are the operator's and so are not validated.
    pub(crate) fn sample(
        &self,
        tool: &Declaration,
        mut arguments: Arguments,
    ) -> Result<Sample, Failure> {
        let (definition, caller) = (self.catalog.definition(tool.name)?, Caller::local());
        bind(
            &definition,
            &mut arguments,
            &self.context().config.environment,
            &caller,
        )?;
        Ok(Sample {
            request: self.prepare(&definition, &arguments, &caller)?,
            definition: Some(definition),
        })
    }

    pub(crate) async fn send_once(
        &self,
        read: &Prepared,
        request_hook: Option<&RequestHook>,
    ) -> Result<Reply, Failure> {
        let sending = Sending {
            policy: &Policy {
                retries: Some(0),
                ..Policy::default()
            },
            access: Access::Read,
            key: None,
            traceparent: "",
            tracestate: "",
            spent: std::time::Duration::ZERO,
            cancel: &CancellationToken::new(),
            request_hook,
        };
        self.send(read, sending).await.result
    }

    /// The tool's own request if it is a plain read, else its credentials on the base URL. The
    /// error has every cause that keeps it from working.
    fn examine(&self, tool: &Declaration) -> Result<Option<Sample>, BTreeSet<String>> {
        let definition = self.catalog.definition(tool.name);
        let definition = definition.map_err(|failure| [failure.message])?;
        let mut causes = self.lacks(&definition);
        match self.dry_run(&definition) {
            Ok(request) if causes.is_empty() => {
                let read =
                    is_plain_read(tool, &definition).then(|| self.sample(tool, Arguments::new()));
                let definition = None;
                Ok(read.and_then(Result::ok).or(Some(Sample {
                    request,
                    definition,
                })))
            }
            // Claims and tokens come with a caller, not with the settings.
            Err(failure) if failure.code == ErrorCode::Forbidden => match causes.is_empty() {
                true => Ok(None),
                false => Err(causes),
            },
            dry_run => {
                causes.extend(dry_run.err().map(|failure| failure.message));
                Err(causes)
            }
        }
    }

    /// Every setting that a tool lacks, where a call would name only the first.
    fn lacks(&self, definition: &Definition) -> BTreeSet<String> {
        let (caller, request) = (Caller::local(), &definition.request);
        let headers = self.fixed_headers.declared(&self.catalog.service);
        let bound = request.bound.values().map(|bound| &bound.source);
        let sources = headers.map(|(_, source)| source).chain(bound);
        sources
            .filter_map(|source| sourced(source, &self.context().config.environment, &caller).err())
            .chain(self.credentials.choose(&request.security, &caller).err())
            .filter(|failure| failure.code == ErrorCode::NotConfigured)
            .map(|failure| failure.message)
            .collect()
    }

    fn dry_run(&self, definition: &Definition) -> Result<Prepared, Failure> {
        let (caller, environment) = (Caller::local(), &self.context().config.environment);
        let server = self.servers.of(&definition.request)?;
        let request = self.prepare_fetch(definition, &server.url, &caller)?;
        bind(definition, &mut Arguments::new(), environment, &caller)?;
        Ok(request)
    }
}

/// A GET that needs no arguments.
fn is_plain_read(tool: &Declaration, definition: &Definition) -> bool {
    let mut parameters = definition.request.parameters.iter();
    tool.access == Access::Read
        && definition.request.method == Method::GET.as_str()
        && required_arguments(definition).next().is_none()
        && parameters.all(|parameter| parameter.place != Place::Path)
}
