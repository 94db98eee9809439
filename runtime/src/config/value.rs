//! The types of settings, and how each is written.

use std::collections::BTreeMap;
use std::fmt;
use std::path::{Path, PathBuf};
use std::time::Duration;

use http::{HeaderMap, HeaderName, HeaderValue};
use tracing::level_filters::LevelFilter;
use url::{Host, Origin, Url};

use crate::contract::Listing;
use crate::secrets::Secret;
use crate::vocabulary::secrets::is_secret_setting;
use crate::vocabulary::template;

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Kind {
    Switch,
    /// With the word that stands for it in help, such as `URL`. It may be in a file, like a secret.
    Text(&'static str),
    Path,
    /// Never a flag. `VARIABLE_FILE` may name a file that holds it.
    Secret,
}

pub(crate) trait Value: Sized {
    const KIND: Kind;

    /// `text` is empty for a setting that is unset. The error says what to write instead.
    fn parse(text: &str) -> Result<Self, String>;
}

impl<T: Value> Value for Option<T> {
    const KIND: Kind = T::KIND;

    fn parse(text: &str) -> Result<Self, String> {
        (!text.is_empty()).then(|| T::parse(text)).transpose()
    }
}

impl<T: Value> Value for Vec<T> {
    const KIND: Kind = Kind::Text("A,B");

    fn parse(text: &str) -> Result<Self, String> {
        let items = text.split(',').map(str::trim);
        items.filter(|it| !it.is_empty()).map(T::parse).collect()
    }
}

impl Value for bool {
    const KIND: Kind = Kind::Switch;

    fn parse(text: &str) -> Result<Self, String> {
        match text.to_ascii_lowercase().as_str() {
            "true" | "1" | "yes" | "on" => Ok(true),
            "false" | "0" | "no" | "off" | "" => Ok(false),
            _ => Err("write `true` or `false`".into()),
        }
    }
}

impl Value for usize {
    const KIND: Kind = Kind::Text("NUMBER");

    fn parse(text: &str) -> Result<Self, String> {
        let number = text.parse().ok().filter(|number| *number > 0);
        number.ok_or_else(|| "write a whole number above 0".into())
    }
}

impl Value for String {
    const KIND: Kind = Kind::Text("TEXT");

    fn parse(text: &str) -> Result<Self, String> {
        Ok(text.to_owned())
    }
}

impl Value for Secret {
    const KIND: Kind = Kind::Secret;

    fn parse(text: &str) -> Result<Self, String> {
        Ok(Self::new(text))
    }
}

impl Value for Duration {
    const KIND: Kind = Kind::Text("TIME");

    /// A bare number is seconds.
    fn parse(text: &str) -> Result<Self, String> {
        let time = match text.parse() {
            Ok(seconds) => Self::try_from_secs_f64(seconds).ok(),
            Err(_) => humantime::parse_duration(text).ok(),
        };
        let time = time.filter(|time| !time.is_zero());
        time.ok_or_else(|| "write a time such as `20s`".into())
    }
}

impl Value for Listing {
    const KIND: Kind = Kind::Text("MODE");

    fn parse(text: &str) -> Result<Self, String> {
        serde_json::from_value(text.to_ascii_lowercase().into())
            .map_err(|_| "write `auto`, `all` or `search`".into())
    }
}

impl Value for LevelFilter {
    const KIND: Kind = Kind::Text("LEVEL");

    fn parse(text: &str) -> Result<Self, String> {
        text.parse()
            .map_err(|_| "write `off`, `error`, `warn`, `info` or `debug`".into())
    }
}

impl Value for PathBuf {
    const KIND: Kind = Kind::Path;

    /// Hosts pass variables on without a shell, so a leading `~` arrives as it was typed.
    fn parse(text: &str) -> Result<Self, String> {
        match Path::new(text).strip_prefix("~") {
            Ok(rest) => etcetera::home_dir()
                .map(|home| home.join(rest))
                .map_err(|_| "this user has no home folder".into()),
            Err(_) => Ok(text.into()),
        }
    }
}

/// A certificate or key: the name of its file, or its text.
#[derive(Debug, Clone)]
pub(crate) enum Pem {
    File(PathBuf),
    Text(Secret),
}

impl Value for Pem {
    const KIND: Kind = Kind::Path;

    fn parse(text: &str) -> Result<Self, String> {
        if text.contains("-----BEGIN") {
            return Ok(Self::Text(Secret::new(text)));
        }
        PathBuf::parse(text).map(Self::File)
    }
}

impl Pem {
    pub(crate) fn read(&self) -> Result<String, String> {
        match self {
            Self::Text(text) => Ok(text.expose().to_owned()),
            Self::File(path) => {
                read_text(path).map_err(|cause| format!("its file cannot be read ({cause})"))
            }
        }
    }
}

/// Heeds the byte order mark that editors and shells on Windows write.
pub(crate) fn read_text(path: &Path) -> std::io::Result<String> {
    let bytes = std::fs::read(path)?;
    Ok(encoding_rs::UTF_8.decode(&bytes).0.into_owned())
}

/// Those whose names suggest a secret are marked as sensitive.
#[derive(Clone)]
pub(crate) struct Headers(pub HeaderMap);

impl Value for Headers {
    const KIND: Kind = Kind::Secret;

    fn parse(text: &str) -> Result<Self, String> {
        let header = |name: &str, value: &str| {
            let mut value = HeaderValue::from_bytes(value.as_bytes()).ok()?;
            value.set_sensitive(is_secret_setting(name));
            Some((HeaderName::try_from(name).ok()?, value))
        };
        let headers = match serde_json::from_str::<BTreeMap<String, serde_json::Value>>(text) {
            Ok(members) => (members.iter())
                .map(|(name, value)| header(name, &template::text(value)))
                .collect::<Option<_>>(),
            Err(_) => (text.lines().filter(|line| !line.trim().is_empty()))
                .map(|line| {
                    line.split_once(':')
                        .and_then(|(name, value)| header(name.trim(), value.trim()))
                })
                .collect(),
        };
        let advice = "write a JSON object, or `Name: value` on each line";
        headers.map(Self).ok_or_else(|| advice.into())
    }
}

/// Any of the values may be a secret.
impl fmt::Debug for Headers {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.debug_list().entries(self.0.keys()).finish()
    }
}

/// OAuth scopes, written with spaces or commas.
#[derive(Debug, Clone)]
pub(crate) struct Scopes(pub Vec<String>);

impl Value for Scopes {
    const KIND: Kind = Kind::Text("A,B");

    fn parse(text: &str) -> Result<Self, String> {
        Vec::parse(&text.replace(char::is_whitespace, ",")).map(Self)
    }
}

/// How a caller's token is traded for one to the API.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum Exchange {
    Off,
    /// RFC 8693.
    Standard,
    /// Entra's.
    OnBehalfOf,
}

impl Value for Exchange {
    const KIND: Kind = Kind::Text("MODE");

    fn parse(text: &str) -> Result<Self, String> {
        match (
            &*text.to_ascii_lowercase().replace('_', "-"),
            bool::parse(text),
        ) {
            ("on-behalf-of" | "entra", _) => Ok(Self::OnBehalfOf),
            ("rfc8693", _) | (_, Ok(true)) => Ok(Self::Standard),
            (_, Ok(false)) => Ok(Self::Off),
            _ => Err("write `true` for RFC 8693, or `on-behalf-of` for Entra".into()),
        }
    }
}

impl Value for Url {
    const KIND: Kind = Kind::Text("URL");

    fn parse(text: &str) -> Result<Self, String> {
        let url = Self::parse(text).ok();
        match url.filter(|url| matches!(url.scheme(), "http" | "https")) {
            Some(url) if !url.username().is_empty() || url.password().is_some() => {
                Err("it holds a credential, which belongs in a variable of its own".into())
            }
            Some(_) if text.contains(['{', '}']) => Err("it holds a placeholder".into()),
            Some(mut url) => {
                url.set_fragment(None);
                Ok(url)
            }
            None => Err("write a full URL that starts with https:// or http://".into()),
        }
    }
}

/// A URL whose answers are trusted, so that nobody on the way may be able to change them.
#[derive(Debug, Clone)]
pub(crate) struct SecureUrl {
    /// As it was written, since an issuer's name is compared letter by letter.
    pub text: String,
    pub url: Url,
}

impl Value for SecureUrl {
    const KIND: Kind = Url::KIND;

    fn parse(text: &str) -> Result<Self, String> {
        let url = <Url as Value>::parse(text)?;
        if url.scheme() != "https" && !is_loopback(&url) {
            return Err("write a URL on https or on loopback".into());
        }
        let text = text.to_owned();
        Ok(Self { text, url })
    }
}

pub(crate) fn is_loopback(url: &Url) -> bool {
    match url.host() {
        Some(Host::Domain(name)) => name == "localhost",
        Some(Host::Ipv4(address)) => address.is_loopback(),
        Some(Host::Ipv6(address)) => address.to_canonical().is_loopback(),
        None => false,
    }
}

impl Value for Host {
    const KIND: Kind = Kind::Text("HOST");

    fn parse(text: &str) -> Result<Self, String> {
        let host = url_of_host(text).and_then(|url| Some(url.host()?.to_owned()));
        host.ok_or_else(|| format!("write {text:?} as in mcp.example.com"))
    }
}

/// The URL that a value of the `Host` header stands for.
pub(crate) fn url_of_host(host: &str) -> Option<Url> {
    let is_bare = !host.contains(['/', '@', '?', '#', '\\', '*']);
    let url = Url::parse(&format!("http://{host}"));
    url.ok().filter(|_| is_bare)
}

impl Value for Origin {
    const KIND: Kind = Url::KIND;

    fn parse(text: &str) -> Result<Self, String> {
        let origin = Url::parse(text).ok().map(|url| url.origin());
        let origin = origin.filter(Self::is_tuple);
        origin.ok_or_else(|| format!("write {text:?} as in https://app.example.com"))
    }
}
