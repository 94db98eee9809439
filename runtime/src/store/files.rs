//! Where a server keeps its files, and keeping them from other users.

use std::fs::{DirBuilder, OpenOptions};
use std::io;
use std::path::{Path, PathBuf};

use etcetera::BaseStrategy;

use crate::environment::Environment;
use crate::outcome::Failure;

/// The folder of the `STATE_DIR` setting, or else the platform's. It may not exist yet.
pub(crate) fn state_folder(
    environment: &Environment,
    server_name: &str,
) -> Result<PathBuf, Failure> {
    let folder = match environment.setting("STATE_DIR") {
        Some(setting) => expand_home(setting),
        None => platform_folder().map(|folder| folder.join(server_name)),
    };
    folder.ok_or_else(|| {
        Failure::not_configured(format!(
            "This user has no home folder. \
             Set {} to the full path of a folder for the server's state.",
            environment.variable("STATE_DIR")
        ))
    })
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

/// Hosts pass variables on without a shell, so a leading `~` arrives as it was typed.
pub(crate) fn expand_home(path: &str) -> Option<PathBuf> {
    match Path::new(path).strip_prefix("~") {
        Ok(rest) => etcetera::home_dir().ok().map(|home| home.join(rest)),
        Err(_) => Some(path.into()),
    }
}

/// Makes the missing folders above `path`, and options with which a new file is the user's alone.
///
/// On Windows both inherit the permissions of the user's profile.
pub(crate) fn private_file(path: &Path) -> io::Result<OpenOptions> {
    let mut folders = DirBuilder::new();
    let mut options = OpenOptions::new();
    #[cfg(unix)]
    {
        use std::os::unix::fs::{DirBuilderExt, OpenOptionsExt};
        folders.mode(0o700);
        options.mode(0o600);
    }
    if let Some(folder) = path.parent() {
        folders.recursive(true).create(folder)?;
    }
    options.write(true);
    Ok(options)
}

/// Tells a file from another that has taken its name. `None` if there is no such file.
pub(super) fn identity(path: &Path) -> Option<u64> {
    let metadata = path.metadata().ok()?;
    #[cfg(unix)]
    return Some(std::os::unix::fs::MetadataExt::ino(&metadata));
    // Elsewhere a database cannot be replaced while it is open.
    #[cfg(not(unix))]
    return metadata.is_file().then_some(0);
}
