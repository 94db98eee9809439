//! The variables that a host's entry carries, so that the host runs the server that was tried.
//!
//! Hosts pass on few variables of their own, start in another folder, and use no shell.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use url::Url;

use crate::config::{Config, Kind, Pem, Setting, Settings, Value};
use crate::contract::Service;
use crate::outcome::Failure;
use crate::secrets::Secrets;

/// What the HTTP client reads for itself, in upper or lower case.
const CLIENT_VARIABLES: [(&str, Kind); 6] = [
    ("ALL_PROXY", Kind::Text("URL")),
    ("HTTPS_PROXY", Kind::Text("URL")),
    ("HTTP_PROXY", Kind::Text("URL")),
    ("NO_PROXY", Kind::Text("A,B")),
    ("SSL_CERT_DIR", Kind::Path),
    ("SSL_CERT_FILE", Kind::Path),
];

/// Values by variable. `None` is for the user to fill in: a secret is never printed.
pub(super) type Carried = BTreeMap<String, Option<String>>;

/// `pinned` are URLs to carry though the operator has not set them.
pub(super) fn variables(
    config: &Config,
    service: &Service,
    secrets: &Secrets,
    pinned: Vec<(String, Option<Url>)>,
) -> Result<Carried, Failure> {
    let environment = &config.environment;
    let settings = settings().map(|it| (environment.variable(&it.suffix()), it.kind));
    let of_service = service.variables.iter().map(|it| match it.secret {
        true => (it.name.clone(), Kind::Secret),
        false => (it.name.clone(), String::KIND),
    });
    let of_client = CLIENT_VARIABLES
        .iter()
        .flat_map(|&(name, kind)| [(name.to_owned(), kind), (name.to_lowercase(), kind)]);

    let mut carried = Carried::new();
    for (variable, kind) in of_service.chain(settings).chain(of_client) {
        if let Some(text) = environment.get(&variable) {
            carried.insert(variable, printable(text, kind, secrets));
        } else if let Some(file) = environment.secret_file(&variable)? {
            carried.insert(format!("{variable}_FILE"), absolute(&file));
        }
    }
    // The default folder depends on variables that a host may not pass on.
    let state_folder = absolute(&config.state_folder()?);
    carried.insert(environment.variable("STATE_DIR"), state_folder);
    for (variable, url) in pinned {
        let text = url.and_then(|url| printable(url.as_str(), Url::KIND, secrets));
        carried.entry(variable).or_insert(text);
    }
    add_missing(&mut carried, service);
    Ok(carried)
}

/// The settings of a server that a host starts, which is on stdio.
pub(super) fn settings() -> impl Iterator<Item = &'static Setting> {
    Settings::DECLARED.iter().filter(|it| it.name != "http")
}

/// A value as others may see it, unless it is or holds a secret.
pub(super) fn printable(text: &str, kind: Kind, secrets: &Secrets) -> Option<String> {
    match kind {
        Kind::Secret => None,
        // A plain setting can hold a secret too, as a base URL with a key in it does.
        _ if secrets.scrub(text) != text => None,
        Kind::Path => match Pem::parse(text).ok()? {
            Pem::File(path) => absolute(&path),
            Pem::Text(_) => (!text.contains("PRIVATE KEY")).then(|| text.to_owned()),
        },
        // A proxy's URL may hold a password.
        Kind::Text("URL") if text.contains('@') => None,
        Kind::Switch | Kind::Text(_) => Some(text.to_owned()),
    }
}

fn absolute(path: &Path) -> Option<String> {
    let path = std::path::absolute(path).map(PathBuf::into_os_string);
    path.ok()?.into_string().ok()
}

/// Adds what the user has yet to set. Of credentials that are alternatives, the first stands for
/// all.
fn add_missing(carried: &mut Carried, service: &Service) {
    for variable in service.variables.iter().filter(|it| it.required) {
        if !carried.contains_key(&format!("{}_FILE", variable.name)) {
            carried.entry(variable.name.clone()).or_default();
        }
    }
    let is_begun = |scheme: &String| {
        let mut names = carried.keys();
        names.any(|name| name.starts_with(scheme) && !name.ends_with("_URL"))
    };
    if !service.credentials.keys().any(is_begun) {
        carried.extend(
            service
                .credentials
                .keys()
                .next()
                .map(|it| (it.clone(), None)),
        );
    }
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    fn carried(given: &[(&str, &str)]) -> Carried {
        let variable = |name, secret| json!({"name": name, "purpose": "", "secret": secret, "required": false});
        let service = json!({
            "credentials": {"T_BASIC": "basic", "T_KEY": "basic"},
            "variables": [variable("T_BASIC", true), variable("T_KEY", true), variable("TENANT", false)],
        });
        let service = serde_json::from_value(service).unwrap();
        variables(
            &Config::of("t", given).unwrap(),
            &service,
            &Secrets::default(),
            Vec::new(),
        )
        .unwrap()
    }

    #[test]
    fn settings_are_carried_and_secrets_are_not() {
        let here = |name| absolute(Path::new(name));
        let text = |text: &str| Some(text.to_owned());
        let cases = [
            (
                "T_BASE_URL",
                "https://staging.test",
                text("https://staging.test"),
            ),
            ("T_READ_ONLY", "1", text("1")),
            ("TENANT", "acme", text("acme")),
            ("no_proxy", "a.test", text("a.test")),
            ("T_STATE_DIR", "state", here("state")),
            ("T_CA_CERT", "ca.pem", here("ca.pem")),
            ("T_KEY_FILE", "key", here("key")),
            ("T_CLIENT_KEY", "-----BEGIN PRIVATE KEY-----", None),
            ("T_HEADERS", "X-Key: s3cr3t", None),
            ("HTTPS_PROXY", "ada:s3cr3t@proxy.test:8080", None),
        ];
        let given = cases.clone().map(|(name, value, _)| (name, value));
        let expected = cases.map(|(name, _, value)| (name.to_owned(), value));
        assert_eq!(carried(&given), Carried::from(expected));
    }

    #[test]
    fn without_a_credential_the_first_is_asked_for() {
        let names = Vec::from_iter(carried(&[("T_HTTP", "127.0.0.1:1")]).into_keys());
        assert_eq!(names, ["T_BASIC", "T_STATE_DIR"]);
    }
}
