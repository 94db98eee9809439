//! The HTTP clients, with their certificates and proxies. Each is built when it is first needed.

use std::collections::HashMap;
use std::sync::Arc;
use std::time::Duration;

use parking_lot::Mutex;
use reqwest::{Certificate, Client, ClientBuilder, Identity};
use url::Url;

use super::root_cause;
use crate::config::{Config, Pem, is_loopback};
use crate::outcome::Failure;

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
pub(in crate::upstream) struct Transport {
    config: Arc<Config>,
    clients: Mutex<HashMap<ClientKind, Client>>,
}

impl Transport {
    pub(in crate::upstream) fn new(config: Arc<Config>) -> Self {
        Self {
            config,
            clients: Mutex::default(),
        }
    }

    pub(super) fn client(&self, url: &Url, connect_timeout: Duration) -> Result<Client, Failure> {
        let direct = is_loopback(url);
        let tls = url.scheme() == "https" || (!direct && self.has_encrypted_proxy());
        let kind = ClientKind {
            tls,
            direct,
            connect_timeout,
        };
        let mut clients = self.clients.lock();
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
            .filter_map(|variable| self.config.environment.get(variable))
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
                self.config.environment.setting_given_as("CA_CERT")
            ))
        })
    }

    fn with_certificates(&self, mut builder: ClientBuilder) -> Result<ClientBuilder, Failure> {
        let (settings, environment) = (&self.config.settings, &self.config.environment);
        let wrong = |setting, cause: &str| environment.wrong(&environment.variable(setting), cause);
        let read = |setting, pem: &Option<Pem>| {
            let text = pem.as_ref().map(Pem::read).transpose();
            text.map_err(|cause| wrong(setting, &cause))
        };
        if let Some(bundle) = read("CA_CERT", &settings.ca_cert)? {
            let authorities = Certificate::from_pem_bundle(bundle.as_bytes()).unwrap_or_default();
            if authorities.is_empty() {
                return Err(wrong("CA_CERT", "it holds no certificate in PEM format"));
            }
            builder = builder.tls_certs_merge(authorities);
        }
        let certificate = read("CLIENT_CERT", &settings.client_cert)?;
        let key = read("CLIENT_KEY", &settings.client_key)?;
        if certificate.is_none() && key.is_none() {
            return Ok(builder);
        }
        let both = [certificate, key].map(Option::unwrap_or_default).join("\n");
        let identity = Identity::from_pem(both.as_bytes()).map_err(|_| {
            let key = environment.setting_given_as("CLIENT_KEY");
            let cause = format!(
                "it needs a certificate and, there or in {key}, an unencrypted key, both in PEM \
                 format"
            );
            wrong("CLIENT_CERT", &cause)
        })?;
        Ok(builder.identity(identity))
    }
}
