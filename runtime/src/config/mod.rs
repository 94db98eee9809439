//! What the operator has set: typed settings, and the variables that the contract names.
//!
//! Each setting is declared once, in `settings.rs`. Its flag, its variable, its help, its place
//! in a host's entry and its line in a crate's documents all follow from that.

mod environment;
mod settings;
mod value;

use std::path::PathBuf;

use etcetera::BaseStrategy;

pub(crate) use environment::Environment;
pub use settings::{HttpSettings, OauthSettings, Setting, Settings, oauth_variable};
pub use value::Kind;
#[cfg(feature = "http")]
pub(crate) use value::url_of_host;
pub(crate) use value::{Exchange, Pem, SecureUrl, Value, is_loopback, read_text};

use crate::contract::variable_prefix;
use crate::outcome::Failure;
use crate::wording::unknown;

#[derive(Debug)]
pub(crate) struct Config {
    pub server_name: String,
    /// How a person starts this server, for advice that names a command.
    pub command: String,
    pub settings: Settings,
    #[cfg(feature = "http")]
    pub http: HttpSettings,
    pub environment: Environment,
}

impl Config {
    /// Fails on the first setting that is wrong, and names its variable.
    pub(crate) fn read(server_name: &str, environment: Environment) -> Result<Self, Failure> {
        let variable = |setting: &Setting| environment.variable(&setting.suffix());
        Ok(Self {
            server_name: server_name.to_owned(),
            command: server_name.to_owned(),
            settings: Settings::read(&environment, variable)?,
            #[cfg(feature = "http")]
            http: HttpSettings::read(&environment, variable)?,
            environment,
        })
    }

    /// The settings of the OAuth scheme whose variable is `scheme`.
    pub(crate) fn oauth(&self, scheme: &str) -> Result<OauthSettings, Failure> {
        OauthSettings::read(&self.environment, |setting| {
            self.oauth_variable(scheme, &setting.suffix())
        })
    }

    pub(crate) fn oauth_variable(&self, scheme: &str, suffix: &str) -> String {
        oauth_variable(&variable_prefix(&self.server_name), scheme, suffix)
    }

    pub(crate) fn check_groups(&self, known: &[&str]) -> Result<(), Failure> {
        let mut groups = self.settings.groups.iter();
        match groups.find(|group| !known.contains(&group.as_str())) {
            None => Ok(()),
            Some(group) => Err(self.environment.wrong(
                &self.environment.variable("GROUPS"),
                &unknown("group", group, known.iter().copied()),
            )),
        }
    }

    /// The operator's choice, or else the platform's. It may not exist yet.
    pub(crate) fn state_folder(&self) -> Result<PathBuf, Failure> {
        let default = || Some(platform_folder()?.join(&self.server_name));
        let folder = self.settings.state_dir.clone().or_else(default);
        folder.ok_or_else(|| {
            Failure::not_configured(format!(
                "This user has no home folder. \
                 Set {} to the full path of a folder for the server's state.",
                self.environment.variable("STATE_DIR")
            ))
        })
    }
}

fn platform_folder() -> Option<PathBuf> {
    let platform = etcetera::base_strategy::choose_native_strategy().ok()?;
    // On Windows the data folder roams between machines, which a live database must not.
    let fallback = if cfg!(windows) {
        platform.cache_dir()
    } else {
        platform.data_dir()
    };
    Some(platform.state_dir().unwrap_or(fallback))
}

#[cfg(test)]
mod tests;
