//! Every setting. To add one, add its line: the type gives its syntax, and `= "text"` a default.

use std::path::PathBuf;
use std::time::Duration;

use tracing::level_filters::LevelFilter;
use url::{Host, Origin, Url};

use super::Environment;
use super::value::{Exchange, Headers, Kind, Pem, Scopes, SecureUrl, Value};
use crate::contract::Listing;
use crate::outcome::Failure;
use crate::secrets::Secret;

/// A setting as flags, help and documents show it.
#[derive(Debug, Clone, Copy)]
pub struct Setting {
    /// As in `base_url`.
    pub name: &'static str,
    /// One sentence.
    pub help: &'static str,
    pub kind: Kind,
    /// Empty if there is none.
    pub default: &'static str,
}

impl Setting {
    /// The end of its variable, as in `BASE_URL`.
    pub fn suffix(&self) -> String {
        self.name.to_ascii_uppercase()
    }

    /// Its flag without the dashes, as in `base-url`.
    pub(crate) fn flag(&self) -> String {
        self.name.replace('_', "-")
    }

    /// Whether a variable that ends in `suffix`, after the server's prefix, is a setting's.
    pub fn owns(suffix: &str) -> bool {
        let suffix = suffix.strip_suffix("_FILE").unwrap_or(suffix);
        let mut all = Settings::DECLARED.iter().chain(HttpSettings::DECLARED);
        all.any(|setting| setting.suffix() == suffix)
    }
}

/// The variable that adds `suffix` to an OAuth scheme's. For a scheme called `oauth`, `_ISSUER` and
/// `_AUDIENCE` are the server's own, so the scheme's are `_API_ISSUER` and `_API_AUDIENCE`.
pub fn oauth_variable(prefix: &str, scheme: &str, suffix: &str) -> String {
    let plain = format!("{scheme}_{suffix}");
    match plain.strip_prefix(&format!("{prefix}_")) {
        Some(rest) if Setting::owns(rest) => format!("{scheme}_API_{suffix}"),
        _ => plain,
    }
}

/// Declares a struct, the list of its settings, and how it is read.
macro_rules! settings {
    ($(#[$attribute:meta])* struct $name:ident {
        $($(#[doc = $help:literal])+ $field:ident: $type:ty $(= $default:literal)?,)+
    }) => {
        $(#[$attribute])*
        #[derive(Debug, Clone)]
        pub struct $name {
            $($(#[doc = $help])+ pub(crate) $field: $type,)+
        }

        impl $name {
            pub const DECLARED: &[Setting] = &[$(settings!(@one $field, $type, [$($help)+] $($default)?)),+];

            #[cfg_attr(not(feature = "http"), allow(dead_code))]
            pub(super) fn read(
                environment: &Environment,
                variable: impl Fn(&Setting) -> String,
            ) -> Result<Self, Failure> {
                Ok(Self {$($field: {
                    let setting = settings!(@one $field, $type, [$($help)+] $($default)?);
                    environment.read(&variable(&setting), setting.default)?
                },)+})
            }
        }
    };
    (@one $field:ident, $type:ty, [$($help:literal)+] $($default:literal)?) => {
        Setting {
            name: stringify!($field),
            help: concat!($($help),+).trim_ascii(),
            kind: <$type as Value>::KIND,
            default: concat!($($default)?),
        }
    };
}

settings! {
    /// The settings of every server.
    struct Settings {
        /// Where the API is, in place of the spec's server.
        base_url: Option<Url>,
        /// Offer only the tools that read.
        read_only: bool,
        /// Offer only the tools of these groups.
        groups: Vec<String>,
        /// List all tools or offer search: auto, all or search.
        listing: Option<Listing>,
        /// The time for one attempt, for tools without their own, as in 20s.
        timeout: Option<Duration>,
        /// The most bytes of a result, for tools without their own. 10000 if unset, and at least 2500.
        max_bytes: Option<usize>,
        /// Headers for every request, as a JSON object or as lines of Name: value.
        headers: Option<Headers>,
        /// The folder for the record of writes and the audit log.
        state_dir: Option<PathBuf>,
        /// The audit log, if not in the state folder.
        audit_log: Option<PathBuf>,
        /// The Redis that replicas share, in place of the state folder's database.
        redis_url: Option<Secret>,
        /// Further certificate authorities to trust, as PEM.
        ca_cert: Option<Pem>,
        /// The certificate to show to the API, as PEM.
        client_cert: Option<Pem>,
        /// That certificate's key, if not in the same file.
        client_key: Option<Pem>,
        /// Add status, timings and the request to each result.
        debug: bool,
        /// What to log on stderr: off, error, warn, info or debug.
        log: LevelFilter = "warn",
        /// Serve Streamable HTTP at /mcp on this address, as in 127.0.0.1:8080.
        http: Option<String>,
    }
}

settings! {
    /// The further settings of a server on HTTP.
    #[cfg_attr(not(feature = "http"), allow(dead_code))]
    struct HttpSettings {
        /// The bearer token that clients must send.
        http_token: Option<Secret>,
        /// Ask for no token (on loopback only).
        no_auth: bool,
        /// The URL of /mcp as clients reach it.
        public_url: Option<Url>,
        /// Accept the tokens of this issuer.
        oauth_issuer: Option<SecureUrl>,
        /// The audience that they must name, if not the public URL.
        oauth_audience: Option<String>,
        /// The issuer's keys, if it publishes no metadata.
        oauth_jwks_url: Option<SecureUrl>,
        /// The scopes that clients should ask for at first.
        advertised_scopes: Option<Scopes>,
        /// Ask the issuer about each token as this client, as opaque tokens need.
        introspection_client_id: Option<String>,
        /// The secret of that client.
        introspection_client_secret: Option<Secret>,
        /// The issuer's introspection endpoint, if its metadata names none.
        introspection_url: Option<SecureUrl>,
        /// Let every caller act as the person who ran login.
        share_login: bool,
        /// How long a connection may be idle.
        idle_timeout: Duration = "75s",
        /// Further values of Host to accept.
        allowed_hosts: Vec<Host>,
        /// The web origins that may call.
        allowed_origins: Vec<Origin>,
    }
}

settings! {
    /// The settings of one OAuth scheme. Their variables start with the scheme's.
    struct OauthSettings {
        /// The OAuth client that fetches access tokens.
        client_id: Option<String>,
        /// The secret of that client.
        client_secret: Option<Secret>,
        /// A refresh token, for a client that acts for a user.
        refresh_token: Option<Secret>,
        /// The scopes to ask for, in place of the spec's.
        scopes: Option<Scopes>,
        /// The token endpoint, in place of the spec's.
        token_url: Option<Url>,
        /// The provider, whose metadata then names its endpoints.
        issuer: Option<SecureUrl>,
        /// Where a person signs in, in place of the spec's URL.
        authorization_url: Option<Url>,
        /// Where a device's code comes from, in place of the spec's URL.
        device_url: Option<Url>,
        /// The client's redirect URL, if not /callback on any port of 127.0.0.1.
        redirect_url: Option<SecureUrl>,
        /// The audience to ask tokens for.
        audience: Option<String>,
        /// The resource to ask tokens for (RFC 8707).
        resource: Option<String>,
        /// Over HTTP, trade each caller's token for one to the API: true, or on-behalf-of.
        exchange: Exchange,
    }
}
