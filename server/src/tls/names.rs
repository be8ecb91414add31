//! Whom a certificate is for, and until when.

use std::io;
use std::net::IpAddr;
use std::ops::RangeInclusive;

use jiff::Timestamp;
use rustls::client::verify_server_name;
use rustls::pki_types::{CertificateDer, ServerName};
use tokio::net::lookup_host;
use tokio::task::spawn_blocking;
use x509_cert::Certificate;
use x509_cert::attr::AttributeTypeAndValue;
use x509_cert::der::{Decode, Encode};
use x509_cert::ext::pkix::SubjectAltName;
use x509_cert::ext::pkix::name::GeneralName;

/// No more of a certificate's names are looked up, or quoted.
const MAX_NAMES: usize = 16;
/// Java writes any other part of a name as a number and hex digits.
const KEYWORDS: [&str; 9] = ["CN", "L", "ST", "O", "OU", "C", "STREET", "DC", "UID"];

/// The subject as Java's `X500Principal.getName` writes it.
pub fn subject(der: &CertificateDer) -> Option<String> {
    let part = |it: &AttributeTypeAndValue| {
        let text = it.to_string();
        if text.split_once('=').is_some_and(|(key, _)| KEYWORDS.contains(&key)) {
            return text;
        }
        let value = it.value.to_der().unwrap_or_default();
        format!("{}=#{}", it.oid, String::from_iter(value.iter().map(|byte| format!("{byte:02x}"))))
    };
    let certificate = Certificate::from_der(der).ok()?;
    let parts = certificate.tbs_certificate().subject().iter_rdn();
    let mut parts = Vec::from_iter(parts.map(|it| Vec::from_iter(it.iter().map(part)).join("+")));
    parts.reverse();
    Some(parts.join(","))
}

/// In seconds since 1970.
pub fn validity(der: &CertificateDer) -> Option<RangeInclusive<u64>> {
    let valid = *Certificate::from_der(der).ok()?.tbs_certificate().validity();
    Some(
        valid.not_before.to_unix_duration().as_secs()
            ..=valid.not_after.to_unix_duration().as_secs(),
    )
}

pub fn end(der: &CertificateDer) -> Timestamp {
    validity(der)
        .and_then(|valid| Timestamp::from_second(*valid.end() as i64).ok())
        .unwrap_or_default()
}

pub fn describe(der: &CertificateDer) -> String {
    format!("a certificate for {}, valid until {}", hosts(der).0.join(", "), end(der))
}

/// Its alternative names or, as in Apache, else its common name. Also whether it is the former.
fn hosts(der: &CertificateDer) -> (Vec<String>, bool) {
    let Ok(certificate) = Certificate::from_der(der) else { return Default::default() };
    let alternatives =
        certificate.tbs_certificate().get_extension::<SubjectAltName>().ok().flatten();
    let host = |name: GeneralName| match name {
        GeneralName::DnsName(name) => Some(name.to_string()),
        GeneralName::IpAddress(bytes) => {
            let v4 = <[u8; 4]>::try_from(bytes.as_bytes()).map(IpAddr::from);
            Some(v4.or(<[u8; 16]>::try_from(bytes.as_bytes()).map(IpAddr::from)).ok()?.to_string())
        }
        _ => None,
    };
    let names = alternatives.into_iter().flat_map(|(_, names)| names.0).filter_map(host);
    match Vec::from_iter(names.take(MAX_NAMES)) {
        names if names.is_empty() => {
            let common = certificate.tbs_certificate().subject().common_name().ok().flatten();
            (Vec::from_iter(common.map(|it| it.value().into_owned())), false)
        }
        names => (names, true),
    }
}

/// `host` is a name or an address.
pub fn covers(der: &CertificateDer, host: &str) -> bool {
    match (hosts(der), der.try_into(), ServerName::try_from(host)) {
        ((_, true), Ok(certificate), Ok(name)) => verify_server_name(&certificate, &name).is_ok(),
        ((names, _), ..) => names.iter().any(|name| name.eq_ignore_ascii_case(host)),
    }
}

/// Whether the certificate is for this address, or for a name that resolves to it.
pub async fn covers_address(
    der: &CertificateDer<'_>,
    ip: IpAddr,
    allows_reverse_dns: bool,
) -> bool {
    let leads_here = async |name: &str| {
        let is_here =
            |found: IpAddr| found.to_canonical() == ip || (found.is_loopback() && ip.is_loopback());
        lookup_host((name, 0)).await.is_ok_and(|mut found| found.any(|it| is_here(it.ip())))
    };
    if covers(der, &ip.to_string()) {
        return true;
    }
    for name in hosts(der).0.iter().filter(|name| !name.contains('*')) {
        if leads_here(name).await {
            return true;
        }
    }
    // Only this can match a wildcard.
    let reverse =
        spawn_blocking(move || allows_reverse_dns.then(|| dns_lookup::lookup_addr(&ip).ok())?);
    match reverse.await {
        Ok(Some(name)) => covers(der, &name) && leads_here(&name).await,
        _ => false,
    }
}

pub fn mismatch(der: &CertificateDer, host: &str) -> io::Error {
    let why = format!(
        "its certificate is for another host: {:?}, and not {host}",
        hosts(der).0.join(", ")
    );
    io::Error::new(io::ErrorKind::InvalidData, why)
}
