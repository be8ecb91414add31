//! Apache's TLS settings: `ssl.*` for clients, and `ssl.quorum.*` for peers and the HTTP port.

use std::path::{Path, PathBuf};

use zabscope_node::model::member::parse_host;

use super::properties::Properties;
use super::{Address, Cause};

#[derive(Clone, Debug, Default)]
pub struct TlsConfig {
    /// `sslQuorum`: whether we dial peers with TLS.
    pub dials_peers: bool,
    pub peer_ports: Takes,
    pub client_port: Takes,
    pub http_port: Takes,
    /// `secureClientPort`.
    pub secure_client: Option<Address>,
    /// Each is `None` unless a port needs it.
    pub for_peers: Option<TlsSettings>,
    pub for_clients: Option<TlsSettings>,
    pub for_http: Option<TlsSettings>,
}

/// What a port accepts.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, strum::Display)]
pub enum Takes {
    #[default]
    #[strum(to_string = "no TLS")]
    Plain,
    #[strum(to_string = "with or without TLS")]
    Either,
    #[strum(to_string = "TLS only")]
    Tls,
}

#[derive(Clone, Debug)]
pub struct TlsSettings {
    pub key_store: StoreFile,
    pub trust_store: Option<StoreFile>,
    pub client_auth: ClientAuth,
    pub verifies_server_host: bool,
    pub verifies_client_host: bool,
    pub allows_reverse_dns: bool,
    /// Java's names. Empty for all that we have.
    pub protocols: Vec<String>,
    pub cipher_suites: Vec<String>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, strum::EnumString)]
#[strum(ascii_case_insensitive)]
pub enum ClientAuth {
    None,
    Want,
    Need,
}

#[derive(Clone, Debug)]
pub struct StoreFile {
    /// The setting that names it, for messages.
    pub key: &'static str,
    pub path: PathBuf,
    pub format: StoreFormat,
    pub password: String,
    /// A file that holds the password instead.
    pub password_path: Option<PathBuf>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, strum::EnumString)]
#[strum(ascii_case_insensitive)]
pub enum StoreFormat {
    Pem,
    #[strum(serialize = "PKCS12", serialize = "p12")]
    Pkcs12,
    Jks,
}

macro_rules! keys {
    ($($part:literal),+; $($key:literal),+) => { keys!(@each concat!($($part),+); $($key),+) };
    (@each $prefix:expr; $($key:literal),+) => { [$(concat!($prefix, $key)),+] };
}

/// Reads all the settings under one prefix.
macro_rules! settings {
    ($prefix:literal, $file:expr, $base:expr, $is_for_peers:expr) => {{
        let keys = keys!($prefix, "keyStore."; "location", "type", "password", "passwordPath");
        let key_store = store($file, keys, $base);
        let keys = keys!($prefix, "trustStore."; "location", "type", "password", "passwordPath");
        let stores = (key_store, store($file, keys, $base));
        let keys = keys!($prefix; "clientAuth", "hostnameVerification", "clientHostnameVerification",
            "allowReverseDnsLookup", "protocol", "enabledProtocols", "ciphersuites");
        settings($file, keys, stores, $is_for_peers)
    }};
}

pub(super) fn read(file: &mut Properties, base: &Path) -> TlsConfig {
    let mut is_on = |key| file.flag(key).unwrap_or(false);
    let takes = |either, only| match (either, only) {
        (true, _) => Takes::Either,
        (false, true) => Takes::Tls,
        (false, false) => Takes::Plain,
    };
    let dials_peers = is_on("sslQuorum");
    let peer_ports = takes(is_on("portUnification"), dials_peers);
    let client_port = takes(is_on("client.portUnification"), false);
    let is_forced = is_on("admin.forceHttps");
    let http_port = takes(is_on("admin.portUnification") && !is_forced, is_forced);
    let client_auth =
        if is_on("admin.needClientAuth") { ClientAuth::Need } else { ClientAuth::None };
    // We always reload.
    _ = (is_on("sslQuorumReloadCertFiles"), is_on("client.certReload"));

    let port = file.number("secureClientPort", 0..=u16::MAX.into()).filter(|port| *port != 0);
    let host = file.take("secureClientPortAddress", "a host name or an IP address", parse_host);
    if host.is_some() && !file.has("secureClientPort") {
        file.report_at("secureClientPortAddress", Cause::Missing("secureClientPort"));
    }
    let host = host.unwrap_or(Address::WILDCARD.into());
    let secure_client = port.map(|port| Address { host, port: port as u16 });

    let (peers, clients) =
        (settings!("ssl.quorum.", file, base, true), settings!("ssl.", file, base, false));
    let http =
        peers.clone().map(|it| TlsSettings { client_auth, verifies_client_host: false, ..it });
    let mut needed = |is_needed: bool,
                      settings: Option<TlsSettings>,
                      dials,
                      keys: [&'static str; 2],
                      needed_by| {
        let lacks_trust = |it: &TlsSettings| {
            it.trust_store.is_none() && (dials || it.client_auth != ClientAuth::None)
        };
        let missing =
            settings.as_ref().map_or(Some(keys[0]), |it| lacks_trust(it).then_some(keys[1]));
        if let Some(key) = missing.filter(|key| is_needed && !file.has(key)) {
            file.report(None, Cause::NoStore { key, needed_by });
        }
        settings.filter(|_| is_needed)
    };
    let of_peers = keys!("ssl.quorum."; "keyStore.location", "trustStore.location");
    let of_clients = keys!("ssl."; "keyStore.location", "trustStore.location");
    let serves_clients = secure_client.is_some() || client_port != Takes::Plain;
    TlsConfig {
        for_peers: needed(
            peer_ports != Takes::Plain,
            peers,
            true,
            of_peers,
            "sslQuorum or portUnification",
        ),
        for_clients: needed(
            serves_clients,
            clients,
            false,
            of_clients,
            "secureClientPort or client.portUnification",
        ),
        for_http: needed(
            http_port != Takes::Plain,
            http,
            false,
            of_peers,
            "admin.forceHttps or admin.portUnification",
        ),
        dials_peers,
        peer_ports,
        client_port,
        http_port,
        secure_client,
    }
}

fn store(
    file: &mut Properties,
    [key, format, password, password_path]: [&'static str; 4],
    base: &Path,
) -> Option<StoreFile> {
    let named = file.take(format, "PEM, PKCS12 or JKS", |name| name.parse().ok());
    // Any value is taken, since an error message would print it.
    let password = file.take(password, "", |value| Some(value.to_owned())).unwrap_or_default();
    let password_path = file.path(password_path).map(|path| base.join(path));
    let path = base.join(file.path(key)?);
    let by_ending = || path.extension()?.to_str()?.parse().ok();
    let Some(format) = named.or_else(by_ending) else {
        let cause = format!(
            "{key} does not end in .pem, .p12 or .jks, so set {format} to PEM, PKCS12 or JKS"
        );
        file.report_at(key, Cause::Contradiction(cause));
        return None;
    };
    Some(StoreFile { key, path, format, password, password_path })
}

fn settings(
    file: &mut Properties,
    [client_auth, host, client_host, reverse_dns, protocol, protocols, suites]: [&'static str; 7],
    (key_store, trust_store): (Option<StoreFile>, Option<StoreFile>),
    is_for_peers: bool,
) -> Option<TlsSettings> {
    let verifies_server_host = file.flag(host).unwrap_or(true);
    // In Java this only picks the newest version on offer. Each of these allows TLS 1.2.
    file.take(protocol, "TLS, TLSv1.2 or TLSv1.3", |it| {
        ["TLS", "TLSv1.2", "TLSv1.3"].contains(&it).then_some(())
    });
    let names = |list: &str| Some(list.split(',').map(|name| name.trim().to_owned()).collect());
    Some(TlsSettings {
        client_auth: file
            .take(client_auth, "need, want or none", |it| it.parse().ok())
            .unwrap_or(ClientAuth::Need),
        verifies_server_host,
        verifies_client_host: file.flag(client_host).unwrap_or(is_for_peers)
            && verifies_server_host,
        allows_reverse_dns: file.flag(reverse_dns).unwrap_or(is_for_peers),
        protocols: file.take(protocols, "", names).unwrap_or_default(),
        cipher_suites: file.take(suites, "", names).unwrap_or_default(),
        trust_store,
        key_store: key_store?,
    })
}
