//! The variables that a server reads.

use std::collections::HashMap;
use std::fmt;
use std::path::PathBuf;

use super::Setting;
use super::value::{Kind, Value, read_text};
use crate::contract::variable_prefix;
use crate::outcome::Failure;
use crate::secrets::Secret;
use crate::vocabulary::sentences::with_stop;

const MIN_VARIABLE_LEN: usize = 3;

/// A snapshot of the environment, so that tests can make their own.
#[derive(Clone)]
pub(crate) struct Environment {
    prefix: String,
    variables: HashMap<String, String>,
    /// The flag that took the place of a variable.
    flags: HashMap<String, String>,
}

impl Environment {
    pub(crate) fn new(
        server_name: &str,
        variables: impl IntoIterator<Item = (String, String)>,
    ) -> Self {
        Self {
            prefix: variable_prefix(server_name),
            variables: variables.into_iter().collect(),
            flags: HashMap::new(),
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
    pub(crate) fn set(&mut self, setting: &Setting, value: String) {
        let variable = self.variable(&setting.suffix());
        self.flags
            .insert(variable.clone(), format!("--{}", setting.flag()));
        self.variables.insert(variable, value);
    }

    /// What the operator wrote to set a variable: its flag, `VARIABLE_FILE`, or else its name.
    pub(crate) fn given_as(&self, variable: &str) -> String {
        let file = format!("{variable}_FILE");
        let is_blank = self
            .variables
            .get(variable)
            .is_none_or(|it| it.trim().is_empty());
        match self.flags.get(variable) {
            Some(flag) => flag.clone(),
            None if is_blank && self.get(&file).is_some() => file,
            None => variable.to_owned(),
        }
    }

    /// The same for a setting, such as `BASE_URL`.
    pub(crate) fn setting_given_as(&self, setting: &str) -> String {
        self.given_as(&self.variable(setting))
    }

    /// Blames a value on what the operator wrote to set it.
    pub(crate) fn wrong(&self, variable: &str, cause: &str) -> Failure {
        let name = self.given_as(variable);
        Failure::not_configured(format!("{name} is wrong: {}", with_stop(cause)))
    }

    /// Whether a variable has a value, or a file that holds it.
    pub(crate) fn is_set(&self, variable: &str) -> bool {
        self.get(variable).is_some() || self.get(&format!("{variable}_FILE")).is_some()
    }

    /// A blank variable counts as unset, since `.env` files and hosts leave them so. So does a
    /// placeholder that nobody filled in.
    pub(crate) fn get(&self, variable: &str) -> Option<&str> {
        let value = self.variables.get(variable)?.trim();
        (!value.is_empty() && !is_placeholder(value)).then_some(value)
    }

    /// Reads a setting, and names its variable if the value is wrong.
    pub(crate) fn read<T: Value>(&self, variable: &str, default: &str) -> Result<T, Failure> {
        // Going on without the setting could mean another API, or another ledger. Only a bundle's
        // placeholder is meant to stay, for a field that its user left empty.
        let given = self.variables.get(variable).map_or("", |it| it.trim());
        if is_placeholder(given) && !given.starts_with("${user_config.") {
            return Err(self.wrong(variable, "its placeholder was never filled in"));
        }
        let secret = match T::KIND {
            Kind::Secret | Kind::Text(_) => self.secret(variable)?,
            Kind::Switch | Kind::Path => None,
        };
        let text = secret.as_ref().map(Secret::expose).or(self.get(variable));
        T::parse(text.unwrap_or(default)).map_err(|cause| self.wrong(variable, &cause))
    }

    /// The variable's value, or the text of the file that `VARIABLE_FILE` names.
    pub(crate) fn secret(&self, variable: &str) -> Result<Option<Secret>, Failure> {
        let Some(file) = self.secret_file(variable)? else {
            return Ok(self.get(variable).map(Secret::new));
        };
        let text = read_text(&file).map_err(|cause| {
            Failure::not_configured(format!(
                "The file that {variable}_FILE names cannot be read: {cause}."
            ))
        })?;
        let text = text.trim();
        Ok((!text.is_empty()).then(|| Secret::new(text)))
    }

    /// The file that a secret comes from, unless its own variable is set.
    pub(crate) fn secret_file(&self, variable: &str) -> Result<Option<PathBuf>, Failure> {
        match self.get(variable) {
            Some(_) => Ok(None),
            None => self.read(&format!("{variable}_FILE"), ""),
        }
    }
}

/// As in `${env:token}`, `{{token}}` and `Bearer <token>`, or `${TOKEN}` anywhere in the value.
fn is_placeholder(value: &str) -> bool {
    let bare = value.strip_prefix("Bearer ").unwrap_or(value);
    let mut names = [("${", "}"), ("{{", "}}"), ("<", ">")]
        .into_iter()
        .filter_map(|(start, end)| bare.strip_prefix(start)?.strip_suffix(end));
    let is_name = |name: &str| {
        name.chars()
            .all(|it| it.is_ascii_alphanumeric() || "_-.: ".contains(it))
    };
    // This is stricter, since a password may hold anything.
    let names_variable = |rest: &str| {
        let name = rest.strip_prefix("env:").unwrap_or(rest);
        let after = name.trim_start_matches(|it| matches!(it, 'A'..='Z' | '0'..='9' | '_'));
        name.len() - after.len() >= MIN_VARIABLE_LEN && after.starts_with('}')
    };
    names.any(is_name) || value.split("${").skip(1).any(names_variable)
}

impl fmt::Debug for Environment {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        let mut debug = formatter.debug_struct("Environment");
        debug.field("prefix", &self.prefix).finish_non_exhaustive()
    }
}
