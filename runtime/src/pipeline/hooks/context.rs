//! What a hook or a hand-written tool can see and do.

use std::sync::Arc;

use super::callback::typed;
use crate::caller::Caller;
use crate::contract::Access;
use crate::declaration::Tool;
use crate::outcome::{Failure, into_arguments};
use crate::pipeline::Call;
use crate::pipeline::steps::Steps;
use crate::typed::Typed;

/// The call that your code is a part of.
#[derive(Debug, Clone)]
pub struct Context {
    call: Call,
    /// Only a hand-written tool that writes has them. All other code may only read.
    steps: Option<Arc<Steps>>,
}

impl Context {
    pub(super) fn new(call: &Call, steps: Option<Arc<Steps>>) -> Self {
        let call = call.clone();
        Self { call, steps }
    }

    /// Who made the call.
    pub fn caller(&self) -> &Caller {
        &self.call.origin.caller
    }

    /// The id under which the audit log has this call and its steps.
    pub fn trace_id(&self) -> &str {
        self.call.origin.trace.id()
    }

    /// Calls a generated tool for the same caller, with all of its guards and hooks.
    ///
    /// A hook may call only tools that read. A hand-written tool may call those whose access is
    /// at most its own, and its confirmation stands for theirs.
    pub async fn call<Input: Typed, Output: Typed>(
        &self,
        tool: &Tool<Input, Output>,
        input: Input,
    ) -> Result<Output, Failure> {
        let arguments = into_arguments(input.to_json())?;
        let (name, access) = (tool.declaration.name, tool.declaration.access);
        let tool = self.call.engine.registry.entry(name)?;
        let success = match &self.steps {
            _ if access == Access::Read => self.call.step(tool)?.read(arguments).await?.0,
            Some(steps) if access <= self.call.access() => {
                let written = steps.write(tool, arguments).await;
                written.map_err(|mut failure| {
                    failure.message = format!("The step `{name}` did not go through. {failure}");
                    failure
                })?
            }
            steps => {
                let ceiling = steps.as_ref().map_or(Access::Read, |_| self.call.access());
                return Err(Failure::not_configured(format!(
                    "This server's code for `{}` may call only tools up to `{}`, but `{name}` is \
                     `{}`. Its author must use a hand-written tool with that access.",
                    self.call.name(),
                    ceiling.as_str(),
                    access.as_str(),
                )));
            }
        };
        typed(success.data)
    }
}
