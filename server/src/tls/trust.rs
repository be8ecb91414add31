//! Whether a certificate is trusted. Whom it is for is checked after the handshake, by `names`.

use std::io;
use std::sync::Arc;

use rustls::client::danger::{HandshakeSignatureValid, ServerCertVerified, ServerCertVerifier};
use rustls::client::verify_server_cert_signed_by_trust_anchor;
use rustls::crypto::{
    CryptoProvider, WebPkiSupportedAlgorithms, verify_tls12_signature, verify_tls13_signature,
};
use rustls::pki_types::{CertificateDer, ServerName, UnixTime};
use rustls::server::WebPkiClientVerifier;
use rustls::server::danger::{ClientCertVerified, ClientCertVerifier};
use rustls::{
    CertificateError, DigitallySignedStruct, DistinguishedName, Error, RootCertStore,
    SignatureScheme,
};

use super::names;
use crate::config::ClientAuth;

#[derive(Debug)]
pub struct Trust {
    /// As in Java, a certificate that is itself in the trust store needs no issuer.
    trusted: Vec<CertificateDer<'static>>,
    roots: Arc<RootCertStore>,
    /// `None` if there is no trust store.
    of_clients: Option<Arc<dyn ClientCertVerifier>>,
    client_auth: ClientAuth,
    algorithms: WebPkiSupportedAlgorithms,
}

impl Trust {
    pub fn new(
        trusted: Vec<CertificateDer<'static>>,
        client_auth: ClientAuth,
        provider: Arc<CryptoProvider>,
    ) -> Self {
        let mut roots = RootCertStore::empty();
        roots.add_parsable_certificates(trusted.iter().cloned());
        let (roots, algorithms) = (Arc::new(roots), provider.signature_verification_algorithms);
        let of_clients =
            WebPkiClientVerifier::builder_with_provider(roots.clone(), provider).build().ok();
        Self { trusted, roots, of_clients, client_auth, algorithms }
    }

    fn verify(
        &self,
        own: &CertificateDer,
        now: UnixTime,
        by_issuer: impl FnOnce() -> Result<(), Error>,
    ) -> Result<(), Error> {
        if !self.trusted.contains(own) {
            return by_issuer();
        }
        match names::validity(own).ok_or(CertificateError::BadEncoding)? {
            valid if now.as_secs() < *valid.start() => Err(CertificateError::NotValidYet.into()),
            valid if now.as_secs() > *valid.end() => Err(CertificateError::Expired.into()),
            _ => Ok(()),
        }
    }
}

/// The two traits have these three methods in common.
macro_rules! signatures {
    () => {
        fn verify_tls12_signature(
            &self,
            message: &[u8],
            own: &CertificateDer,
            signed: &DigitallySignedStruct,
        ) -> Result<HandshakeSignatureValid, Error> {
            verify_tls12_signature(message, own, signed, &self.algorithms)
        }

        fn verify_tls13_signature(
            &self,
            message: &[u8],
            own: &CertificateDer,
            signed: &DigitallySignedStruct,
        ) -> Result<HandshakeSignatureValid, Error> {
            verify_tls13_signature(message, own, signed, &self.algorithms)
        }

        fn supported_verify_schemes(&self) -> Vec<SignatureScheme> {
            self.algorithms.supported_schemes()
        }
    };
}

impl ServerCertVerifier for Trust {
    fn verify_server_cert(
        &self,
        own: &CertificateDer,
        chain: &[CertificateDer],
        _: &ServerName,
        _: &[u8],
        now: UnixTime,
    ) -> Result<ServerCertVerified, Error> {
        let by_issuer = || {
            verify_server_cert_signed_by_trust_anchor(
                &own.try_into()?,
                &self.roots,
                chain,
                now,
                self.algorithms.all,
            )
        };
        self.verify(own, now, by_issuer).map(|()| ServerCertVerified::assertion())
    }

    signatures!();
}

impl ClientCertVerifier for Trust {
    fn offer_client_auth(&self) -> bool {
        self.client_auth != ClientAuth::None
    }

    fn client_auth_mandatory(&self) -> bool {
        self.client_auth == ClientAuth::Need
    }

    fn root_hint_subjects(&self) -> &[DistinguishedName] {
        self.of_clients.as_ref().map_or(&[], |it| it.root_hint_subjects())
    }

    fn verify_client_cert(
        &self,
        own: &CertificateDer,
        chain: &[CertificateDer],
        now: UnixTime,
    ) -> Result<ClientCertVerified, Error> {
        let by_issuer = || {
            let verifier = self.of_clients.as_ref().ok_or(CertificateError::UnknownIssuer)?;
            verifier.verify_client_cert(own, chain, now).map(drop)
        };
        self.verify(own, now, by_issuer).map(|()| ClientCertVerified::assertion())
    }

    signatures!();
}

/// Puts the usual reasons for a failed handshake into an operator's words.
pub fn explain(error: io::Error) -> io::Error {
    use CertificateError::*;
    let why = match error.get_ref().and_then(|inner| inner.downcast_ref()) {
        Some(Error::InvalidCertificate(Expired | ExpiredContext { .. })) => {
            "its certificate has expired".into()
        }
        Some(Error::InvalidCertificate(NotValidYet | NotValidYetContext { .. })) => {
            "its certificate is not valid yet; check both clocks".into()
        }
        Some(Error::InvalidCertificate(UnknownIssuer | BadSignature)) => {
            "its certificate is not trusted: nothing in our trust store has signed it".into()
        }
        Some(Error::NoCertificatesPresented) => "it has shown no certificate".into(),
        Some(Error::AlertReceived(alert)) => {
            format!("it has refused our certificate or our TLS settings ({alert:?})")
        }
        None if error.kind() == io::ErrorKind::InvalidData => return error,
        _ => format!("the TLS handshake has failed: {error}"),
    };
    io::Error::new(io::ErrorKind::InvalidData, why)
}
