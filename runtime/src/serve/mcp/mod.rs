//! The engine as an MCP server, for both generations of the protocol.

#[cfg(feature = "http")]
mod behind;
mod client;
mod prompts;
mod resources;
pub(crate) mod stdio;
mod tasks;
mod tools;

use std::sync::Arc;

use rmcp::model::{
    CacheScope, CallToolRequestParams, CallToolResponse, CancelTaskParams, GetPromptRequestParams,
    GetPromptResponse, GetTaskParams, GetTaskResult, Implementation, ListPromptsResult,
    ListResourceTemplatesResult, ListResourcesResult, ListToolsResult, PaginatedRequestParams,
    ReadResourceRequestParams, ReadResourceResponse, ServerCapabilities, ServerConfig,
    UpdateTaskParams,
};
use rmcp::{ErrorData, RoleServer, ServerHandler};

#[cfg(feature = "http")]
pub(crate) use behind::tools_behind;
pub(crate) use tools::listed_tool;

use crate::outcome::{ErrorCode, Failure};
use crate::pipeline::engine::Engine;
use crate::pipeline::jobs;

type Context = rmcp::service::RequestContext<RoleServer>;

/// Lists change only with a restart, which a client cannot see.
const LIST_LIFETIME_MS: u64 = 5 * 60 * 1000;
const MAX_NAMED_GROUPS: usize = 60;

#[derive(Debug, Clone)]
pub(crate) struct Handler(pub Arc<Engine>);

/// Marks a list as cacheable by its caller alone, since scopes make it differ between callers.
macro_rules! cacheable {
    ($result:ident, $items:expr) => {
        Ok($result::with_all_items($items)
            .with_ttl_ms(LIST_LIFETIME_MS)
            .with_cache_scope(CacheScope::Private))
    };
}

/// Large futures are boxed, since rmcp moves the largest of them all for every request.
impl ServerHandler for Handler {
    fn get_info(&self) -> ServerConfig {
        let offered = ServerCapabilities::builder()
            .enable_tools()
            .enable_resources();
        let mut capabilities = offered.enable_tasks().build();
        if !self.0.catalog.service.prompts.is_empty() {
            capabilities.prompts = Some(Default::default());
        }
        let mut config = ServerConfig::new(capabilities).with_server_info(identity(&self.0));
        config.instructions = instructions(&self.0);
        config
    }

    async fn list_tools(
        &self,
        page: Option<PaginatedRequestParams>,
        context: Context,
    ) -> Result<ListToolsResult, ErrorData> {
        only_page(page)?;
        let entries = self.0.registry.listed(&client::caller(&context))?;
        let tools = entries.iter().map(|entry| listed_tool(&self.0, entry));
        cacheable!(ListToolsResult, tools.collect())
    }

    async fn call_tool(
        &self,
        request: CallToolRequestParams,
        context: Context,
    ) -> Result<CallToolResponse, ErrorData> {
        // rmcp never drops this future, so a write that was sent runs on when its client is gone.
        let call = Box::pin(tools::call(&self.0, request, context));
        self.0.work.track_future(call).await
    }

    async fn list_resources(
        &self,
        page: Option<PaginatedRequestParams>,
        context: Context,
    ) -> Result<ListResourcesResult, ErrorData> {
        only_page(page)?;
        let resources = resources::list(&self.0, &client::caller(&context));
        cacheable!(ListResourcesResult, resources)
    }

    async fn list_resource_templates(
        &self,
        page: Option<PaginatedRequestParams>,
        context: Context,
    ) -> Result<ListResourceTemplatesResult, ErrorData> {
        only_page(page)?;
        let templates = resources::templates(&self.0, &client::caller(&context));
        cacheable!(ListResourceTemplatesResult, templates)
    }

    async fn read_resource(
        &self,
        request: ReadResourceRequestParams,
        context: Context,
    ) -> Result<ReadResourceResponse, ErrorData> {
        let read = resources::read(&self.0, &request.uri, client::origin(&context));
        Ok(Box::pin(read).await?.into())
    }

    async fn list_prompts(
        &self,
        page: Option<PaginatedRequestParams>,
        _: Context,
    ) -> Result<ListPromptsResult, ErrorData> {
        only_page(page)?;
        let prompts = prompts::list(&self.0.catalog.service.prompts);
        cacheable!(ListPromptsResult, prompts)
    }

    async fn get_prompt(
        &self,
        request: GetPromptRequestParams,
        _: Context,
    ) -> Result<GetPromptResponse, ErrorData> {
        let arguments = request.arguments.unwrap_or_default();
        Ok(prompts::get(&self.0.catalog.service.prompts, &request.name, &arguments)?.into())
    }

    async fn get_task(
        &self,
        request: GetTaskParams,
        context: Context,
    ) -> Result<GetTaskResult, ErrorData> {
        let origin = tasks::origin(&context)?;
        let task = Box::pin(tasks::get(&self.0, &origin, &request.task_id)).await?;
        Ok(GetTaskResult::new(task))
    }

    /// No task ever asks for input, so there is nothing to update.
    async fn update_task(
        &self,
        request: UpdateTaskParams,
        context: Context,
    ) -> Result<(), ErrorData> {
        let origin = tasks::origin(&context)?;
        Box::pin(jobs::look_at(&self.0, &origin, &request.task_id)).await?;
        Ok(())
    }

    async fn cancel_task(
        &self,
        request: CancelTaskParams,
        context: Context,
    ) -> Result<(), ErrorData> {
        let origin = tasks::origin(&context)?;
        Box::pin(jobs::cancel(&self.0, &origin, &request.task_id)).await?;
        Ok(())
    }
}

fn identity(engine: &Engine) -> Implementation {
    let api = engine.catalog.api;
    Implementation::new(api.name, api.version)
}

fn instructions(engine: &Engine) -> Option<String> {
    let service = &engine.catalog.service;
    let mut paragraphs = Vec::from_iter(service.instructions.clone());
    let groups: Vec<_> = engine.registry.groups().map(|group| group.name).collect();
    if engine.registry.is_searched() {
        paragraphs.push(format!(
            "The tools of {} are not listed. Find them with search_tools, get their arguments with \
             describe_tool, then use call_read_tool or call_write_tool.",
            service.title,
        ));
    }
    if engine.registry.is_searched() || groups.len() > 1 {
        let (named, others) = groups.split_at(groups.len().min(MAX_NAMED_GROUPS));
        let more = match others.len() {
            0 => String::new(),
            count => format!(" and {count} more"),
        };
        paragraphs.push(format!("Groups of tools: {}{more}.", named.join(", ")));
    }
    (!paragraphs.is_empty()).then(|| paragraphs.join("\n\n"))
}

fn only_page(page: Option<PaginatedRequestParams>) -> Result<(), ErrorData> {
    match page.and_then(|page| page.cursor) {
        Some(cursor) if !cursor.is_empty() => Err(ErrorData::invalid_params(
            "This server gave out no such cursor.",
            None,
        )),
        _ => Ok(()),
    }
}

/// For the requests that have no result to carry a failure in.
impl From<Failure> for ErrorData {
    fn from(failure: Failure) -> Self {
        match failure.code {
            ErrorCode::InvalidArguments | ErrorCode::NotFound => {
                Self::invalid_params(failure.message, None)
            }
            _ => Self::internal_error(failure.message, None),
        }
    }
}
