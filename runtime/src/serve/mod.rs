//! The server as its `main` sees it.

mod cli;
#[cfg(feature = "http")]
mod http;
mod mcp;
mod stderr;

use std::process::ExitCode;

use clap::{ArgMatches, Command};
use serde::Serialize;
use serde::de::DeserializeOwned;

pub use cli::Launch;

use crate::declaration::{Api, Tool};
use crate::outcome::Failure;
use crate::pipeline::hooks::{Context, CustomTool, Extensions, Request};
use crate::typed::Typed;

/// An MCP server for one API. Add rules and tools of your own, then [`run`](Self::run) it.
#[derive(Debug)]
#[must_use = "a server does nothing until it is run"]
pub struct Server {
    api: &'static Api,
    extensions: Extensions,
}

impl Server {
    #[doc(hidden)]
    pub fn new(api: &'static Api) -> Self {
        let extensions = Extensions::default();
        Self { api, extensions }
    }

    /// Runs `hook` on the validated input of `tool`, before anything is confirmed or sent.
    ///
    /// It may change the input, which is then validated again, or refuse the call. It also runs
    /// for a call that ends as a replay or as a request for confirmation, so it should change
    /// nothing else.
    pub fn before<Input: Typed, Output, Done>(
        mut self,
        tool: &Tool<Input, Output>,
        hook: impl Fn(Input, Context) -> Done + Send + Sync + 'static,
    ) -> Self
    where
        Done: Future<Output = Result<Input, Failure>> + Send + 'static,
    {
        self.extensions.add_before(tool.declaration.name, hook);
        self
    }

    /// Runs `hook` on the output of `tool` when a call succeeded: after its summary and redaction,
    /// and before long lists are cut.
    pub fn after<Input, Output: Typed, Reshaped: Serialize + 'static, Done>(
        mut self,
        tool: &Tool<Input, Output>,
        hook: impl Fn(Output, Context) -> Done + Send + Sync + 'static,
    ) -> Self
    where
        Done: Future<Output = Result<Reshaped, Failure>> + Send + 'static,
    {
        self.extensions.add_after(tool.declaration.name, hook);
        self
    }

    /// Runs `hook` on each attempt of each request, last of all, as a signing scheme needs.
    pub fn on_request(
        mut self,
        hook: impl Fn(&mut Request) -> Result<(), Failure> + Send + Sync + 'static,
    ) -> Self {
        self.extensions.add_request_hook(hook);
        self
    }

    /// Adds a hand-written tool. Its input schema is derived from `Input`, doc comments included.
    /// An input that is no struct, such as an enum, is the one argument `input`.
    pub fn tool<Input, Output: Serialize, Done>(
        mut self,
        tool: CustomTool,
        body: impl Fn(Input, Context) -> Done + Send + Sync + 'static,
    ) -> Self
    where
        Input: DeserializeOwned + rmcp::schemars::JsonSchema + 'static,
        Done: Future<Output = Result<Output, Failure>> + Send + 'static,
    {
        self.extensions.add_tool(tool, body);
        self
    }

    /// Does what the command line asks: by default, serves MCP on stdio.
    pub fn run(self) -> ExitCode {
        let matches = cli::command(self.api).get_matches();
        self.run_as(&matches, &Launch::default())
    }

    /// Adds the server's flags and commands to the command line of another program.
    #[doc(hidden)]
    pub fn arguments(command: Command) -> Command {
        cli::add_arguments(command)
    }

    /// Does what a command line with [`arguments`](Self::arguments) asks.
    #[doc(hidden)]
    pub fn run_as(self, matches: &ArgMatches, launch: &Launch) -> ExitCode {
        cli::run(self.api, self.extensions, matches, launch)
    }
}
