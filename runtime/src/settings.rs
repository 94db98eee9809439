//! The settings that decide which tools are offered, and how.

use crate::catalog::Catalog;
use crate::contract::Listing;
use crate::environment::Environment;
use crate::outcome::Failure;
use crate::wording::unknown;

#[derive(Debug)]
pub(crate) struct Settings {
    pub read_only: bool,
    pub debug: bool,
    pub listing: Listing,
    /// Empty for all of them.
    pub groups: Vec<String>,
}

impl Settings {
    pub(crate) fn read(
        environment: &Environment,
        catalog: &Catalog,
        known_groups: &[&str],
    ) -> Result<Self, Failure> {
        let listing =
            environment.parse("LISTING", |text| match text.to_ascii_lowercase().as_str() {
                "auto" => Ok(Listing::Auto),
                "all" => Ok(Listing::All),
                "search" => Ok(Listing::Search),
                _ => Err("write `auto`, `all` or `search`"),
            })?;
        let groups = environment.list("GROUPS");
        if let Some(stranger) = groups.iter().find(|g| !known_groups.contains(&g.as_str())) {
            return Err(Failure::not_configured(format!(
                "{} is wrong. {}",
                environment.variable("GROUPS"),
                unknown("group", stranger, known_groups.iter().copied()),
            )));
        }
        Ok(Self {
            read_only: environment.switch("READ_ONLY")?,
            debug: environment.switch("DEBUG")?,
            listing: listing.unwrap_or(catalog.service.listing),
            groups,
        })
    }
}
