//! The variables that a server reads.

use std::collections::HashMap;
use std::fmt;

use crate::contract::variable_prefix;
use crate::outcome::Failure;
use crate::secrets::Secret;

/// A snapshot of the environment, so that tests can make their own.
#[derive(Clone)]
pub(crate) struct Environment {
    prefix: String,
    variables: HashMap<String, String>,
}

impl Environment {
    pub(crate) fn new(
        server_name: &str,
        variables: impl IntoIterator<Item = (String, String)>,
    ) -> Self {
        Self {
            prefix: variable_prefix(server_name),
            variables: variables.into_iter().collect(),
        }
    }

    pub(crate) fn of_process(server_name: &str) -> Self {
        let variables = std::env::vars_os()
            .filter_map(|(name, value)| name.into_string().ok().zip(value.into_string().ok()));
        Self::new(server_name, variables)
    }

    /// The variable of a setting: `HELPDESK_MCP_BASE_URL` for `BASE_URL`.
    pub(crate) fn variable(&self, setting: &str) -> String {
        format!("{}_{setting}", self.prefix)
    }

    /// Lets a flag take the place of its variable.
    pub(crate) fn set(&mut self, setting: &str, value: String) {
        self.variables.insert(self.variable(setting), value);
    }

    /// A blank variable counts as unset, since `.env` files and hosts leave them so.
    pub(crate) fn get(&self, variable: &str) -> Option<&str> {
        let value = self.variables.get(variable)?.trim();
        (!value.is_empty()).then_some(value)
    }

    pub(crate) fn setting(&self, setting: &str) -> Option<&str> {
        self.get(&self.variable(setting))
    }

    /// Reads a setting, and names its variable if the value is wrong.
    pub(crate) fn parse<T, E: fmt::Display>(
        &self,
        setting: &str,
        parse: impl FnOnce(&str) -> Result<T, E>,
    ) -> Result<Option<T>, Failure> {
        let parsed = self.setting(setting).map(parse).transpose();
        parsed.map_err(|cause| {
            Failure::not_configured(format!("{} is wrong: {cause}.", self.variable(setting)))
        })
    }

    pub(crate) fn switch(&self, setting: &str) -> Result<bool, Failure> {
        let value = self.parse(setting, |text| match text.to_ascii_lowercase().as_str() {
            "true" | "1" | "yes" | "on" => Ok(true),
            "false" | "0" | "no" | "off" => Ok(false),
            _ => Err("write `true` or `false`"),
        })?;
        Ok(value.unwrap_or(false))
    }

    /// The items of a setting that is a list with commas.
    pub(crate) fn list(&self, setting: &str) -> Vec<String> {
        let items = self.setting(setting).unwrap_or_default().split(',');
        let items = items.map(str::trim).filter(|item| !item.is_empty());
        items.map(str::to_owned).collect()
    }

    /// The variable's value, or the text of the file that `VARIABLE_FILE` names.
    pub(crate) fn secret(&self, variable: &str) -> Result<Option<Secret>, Failure> {
        if let Some(value) = self.get(variable) {
            return Ok(Some(Secret::new(value)));
        }
        let Some(file) = self.get(&format!("{variable}_FILE")) else {
            return Ok(None);
        };
        let text = std::fs::read_to_string(file).map_err(|cause| {
            Failure::not_configured(format!(
                "The file that {variable}_FILE names cannot be read: {cause}."
            ))
        })?;
        let text = text.trim_start_matches('\u{feff}').trim();
        Ok((!text.is_empty()).then(|| Secret::new(text)))
    }
}

impl fmt::Debug for Environment {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        let mut debug = formatter.debug_struct("Environment");
        debug.field("prefix", &self.prefix).finish_non_exhaustive()
    }
}
