//! The bearer token of a server whose operator has set neither a token nor an issuer.

use std::io::{self, Write};
use std::path::Path;

use crate::outcome::Failure;
use crate::pipeline::engine::Engine;
use crate::secrets::Secret;
use crate::serve::stderr::tell;
use crate::store;

/// The token in the state folder, which the first start makes.
pub(super) fn own_token(engine: &Engine) -> Result<Secret, Failure> {
    let path = engine.config.state_folder()?.join("http-token");
    let token = read_or_make(&path).map_err(|cause| {
        Failure::not_configured(format!(
            "The token in {} cannot be used: {cause}.",
            path.display()
        ))
    })?;
    tell(&format!(
        "Clients must send the bearer token that is kept in {}",
        path.display()
    ));
    Ok(token)
}

fn read_or_make(path: &Path) -> io::Result<Secret> {
    let mut file = store::private_file(path)?
        .create(true)
        .truncate(false)
        .read(true)
        .open(path)?;
    // Two servers that start at once must end up with the same token.
    file.lock()?;
    let mut token = io::read_to_string(&file)?.trim().to_owned();
    if token.is_empty() {
        Secret::random().expose().clone_into(&mut token);
        writeln!(file, "{token}")?;
    }
    Ok(Secret::new(token))
}
