//! The HTTP clients, with their certificates and proxies. Each is built when it is first needed.

use std::collections::HashMap;
use std::sync::{Arc, Mutex, PoisonError};
use std::time::Duration;

use reqwest::{Certificate, Client, ClientBuilder, Identity};
use url::Url;

use super::root_cause;
use crate::environment::Environment;
use crate::outcome::Failure;
use crate::upstream::servers::is_loopback;

/// Shorter than the time after which gateways drop a connection unannounced, since a write that
/// is sent into a dead connection has an unknown outcome.
const IDLE_CONNECTION_LIFE: Duration = Duration::from_secs(30);

/// What reqwest fixes for a whole client.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
struct ClientKind {
    /// Only then are the system's certificates loaded, which is slow and can fail.
    tls: bool,
    direct: bool,
    connect_timeout: Duration,
}

#[derive(Debug)]
pub(in crate::upstream) struct Clients {
    environment: Arc<Environment>,
    built: Mutex<HashMap<ClientKind, Client>>,
}

impl Clients {
    pub(super) fn new(environment: Arc<Environment>) -> Self {
        Self {
            environment,
            built: Mutex::default(),
        }
    }

    pub(in crate::upstream) fn get(
        &self,
        url: &Url,
        connect_timeout: Duration,
    ) -> Result<Client, Failure> {
        let direct = is_loopback(url);
        let tls = url.scheme() == "https" || (!direct && self.has_encrypted_proxy());
        let kind = ClientKind {
            tls,
            direct,
            connect_timeout,
        };
        let mut clients = self.built.lock().unwrap_or_else(PoisonError::into_inner);
        if let Some(client) = clients.get(&kind) {
            return Ok(client.clone());
        }
        let client = self.build(kind)?;
        clients.insert(kind, client.clone());
        Ok(client)
    }

    fn has_encrypted_proxy(&self) -> bool {
        let proxies = ["HTTP_PROXY", "http_proxy", "ALL_PROXY", "all_proxy"];
        proxies
            .iter()
            .filter_map(|variable| self.environment.get(variable))
            .any(|proxy| proxy.starts_with("https:"))
    }

    fn build(&self, kind: ClientKind) -> Result<Client, Failure> {
        #[allow(deprecated, reason = "the other provider takes minutes to build")]
        let provider = rustls::crypto::ring::default_provider();
        // This fails only if there is one already, such as the user's own choice.
        let _ = provider.install_default();
        let mut builder = Client::builder()
            .redirect(reqwest::redirect::Policy::none())
            .retry(reqwest::retry::never())
            .connect_timeout(kind.connect_timeout)
            .pool_idle_timeout(IDLE_CONNECTION_LIFE);
        if kind.direct {
            builder = builder.no_proxy();
        }
        builder = if kind.tls {
            self.with_certificates(builder)?
        } else {
            builder.tls_certs_only([])
        };
        builder.build().map_err(|error| {
            Failure::not_configured(format!(
                "TLS cannot be set up ({}). The server's operator must install the system's \
                 certificates, or check {} and the client certificate.",
                root_cause(&error),
                self.environment.variable("CA_CERT")
            ))
        })
    }

    fn with_certificates(&self, mut builder: ClientBuilder) -> Result<ClientBuilder, Failure> {
        let authorities = self.environment.parse("CA_CERT", |setting| {
            let certificates = Certificate::from_pem_bundle(&pem(setting)?).unwrap_or_default();
            let found = Some(certificates).filter(|certificates| !certificates.is_empty());
            found.ok_or_else(|| "it holds no certificate in PEM format".to_owned())
        })?;
        let key = self.environment.parse("CLIENT_KEY", pem)?;
        let identity = self.environment.parse("CLIENT_CERT", |setting| {
            let both = [pem(setting)?, key.clone().unwrap_or_default()].join(&b'\n');
            Identity::from_pem(&both).map_err(|_| {
                let key = self.environment.variable("CLIENT_KEY");
                format!(
                    "it needs a certificate and, there or in {key}, an unencrypted key, both in \
                     PEM format"
                )
            })
        })?;
        match (identity, key) {
            (Some(identity), _) => builder = builder.identity(identity),
            (None, Some(_)) => {
                let [key, certificate] =
                    ["CLIENT_KEY", "CLIENT_CERT"].map(|name| self.environment.variable(name));
                return Err(Failure::not_configured(format!(
                    "{key} is set, so {certificate} must be too."
                )));
            }
            (None, None) => {}
        }
        Ok(builder.tls_certs_merge(authorities.unwrap_or_default()))
    }
}

/// A setting is the name of a PEM file, or its text.
fn pem(setting: &str) -> Result<Vec<u8>, String> {
    if setting.contains("-----BEGIN") {
        return Ok(setting.into());
    }
    let bytes =
        std::fs::read(setting).map_err(|cause| format!("its file cannot be read ({cause})"))?;
    // Decoding heeds the byte order mark that editors on Windows write.
    let (text, ..) = encoding_rs::UTF_8.decode(&bytes);
    Ok(text.into_owned().into_bytes())
}
