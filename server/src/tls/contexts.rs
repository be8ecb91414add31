//! From Apache's settings and stores to rustls's two configurations.

use std::fmt;
use std::sync::Arc;

use anyhow::{Context, ensure};
use rustls::client::Resumption;
use rustls::crypto::{CryptoProvider, ring};
use rustls::pki_types::CertificateDer;
use rustls::server::NoServerSessionStorage;
use rustls::sign::{CertifiedKey, SingleCertAndKey};
use rustls::{ClientConfig, ServerConfig, SupportedProtocolVersion, version};

use super::names;
use super::stores::{Stores, name, with_public_half};
use super::trust::Trust;
use crate::config::TlsSettings;

#[derive(Clone)]
pub struct Contexts {
    pub server: Arc<ServerConfig>,
    pub client: Arc<ClientConfig>,
    pub stores: Arc<Stores>,
    /// The certificate that we show.
    pub own: CertificateDer<'static>,
}

impl fmt::Debug for Contexts {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&names::describe(&self.own))
    }
}

impl Contexts {
    pub fn new(settings: &TlsSettings, stores: &Stores) -> anyhow::Result<Self> {
        let (provider, versions) = (Arc::new(provider(settings)?), versions(settings)?);
        let (own, file) = (stores.key.open(&settings.key_store)?, name(&settings.key_store));
        let shown = own.chain.first().cloned();
        let (key, shown) = own
            .key
            .zip(shown)
            .with_context(|| format!("{file} must hold both a private key and its certificate"))?;
        let key = with_public_half(&key, &shown).unwrap_or(key);
        let own = CertifiedKey::from_der(own.chain, key, &provider);
        let own = Arc::new(SingleCertAndKey::from(
            own.with_context(|| format!("cannot use the key in {file}. It must be RSA with 2,048 bits or more, P-256, P-384 or Ed25519, and its own certificate must come first and have version 3"))?,
        ));

        let mut trusted = Vec::new();
        if let Some((store, file)) = stores.trust.as_ref().zip(settings.trust_store.as_ref()) {
            let content = store.open(file)?;
            trusted = [content.chain, content.others].concat();
            ensure!(
                !trusted.is_empty(),
                "{} holds no certificate to trust; `keytool -importcert` adds one",
                name(file)
            );
        }
        let trust = Arc::new(Trust::new(trusted, settings.client_auth, provider.clone()));

        let mut server = ServerConfig::builder_with_provider(provider.clone())
            .with_protocol_versions(&versions)?
            .with_client_cert_verifier(trust.clone())
            .with_cert_resolver(own.clone());
        let mut client = ClientConfig::builder_with_provider(provider)
            .with_protocol_versions(&versions)?
            .dangerous()
            .with_custom_certificate_verifier(trust)
            .with_client_cert_resolver(own);
        // A resumed session would skip the checks of a certificate that has expired since.
        server.session_storage = Arc::new(NoServerSessionStorage {});
        server.send_tls13_tickets = 0;
        client.resumption = Resumption::disabled();
        Ok(Self {
            server: server.into(),
            client: client.into(),
            stores: stores.clone().into(),
            own: shown,
        })
    }
}

fn provider(settings: &TlsSettings) -> anyhow::Result<CryptoProvider> {
    #[expect(
        deprecated,
        reason = "the provider with post-quantum key exchange would add minutes to each first build"
    )]
    let mut provider = ring::default_provider();
    let name = |suite: &rustls::SupportedCipherSuite| {
        format!("{:?}", suite.suite()).replace("TLS13_", "TLS_")
    };
    let known = Vec::from_iter(provider.cipher_suites.iter().map(name)).join(", ");
    if !settings.cipher_suites.is_empty() {
        provider.cipher_suites.retain(|suite| settings.cipher_suites.contains(&name(suite)));
    }
    ensure!(!provider.cipher_suites.is_empty(), "ciphersuites must name one of {known}");
    Ok(provider)
}

fn versions(settings: &TlsSettings) -> anyhow::Result<Vec<&'static SupportedProtocolVersion>> {
    let is_enabled = |name: &str| {
        settings.protocols.is_empty() || settings.protocols.iter().any(|it| it == name)
    };
    let all = [("TLSv1.3", &version::TLS13), ("TLSv1.2", &version::TLS12)];
    let versions = Vec::from_iter(all.into_iter().filter(|it| is_enabled(it.0)).map(|it| it.1));
    ensure!(!versions.is_empty(), "enabledProtocols must name TLSv1.2 or TLSv1.3");
    Ok(versions)
}
