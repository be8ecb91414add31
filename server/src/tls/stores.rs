//! Key stores and trust stores, in Apache's three formats.

use std::fs::File;
use std::io::Read;
use std::path::Path;

use anyhow::{Context, anyhow, ensure};
use p12_keystore::{KeyStoreEntry, Pkcs12ImportPolicy};
use pkcs8::der::{Decode, Encode, SecretDocument};
use rustls::pki_types::pem::{self, PemObject};
use rustls::pki_types::{CertificateDer, PrivateKeyDer, PrivatePkcs8KeyDer};
use sec1::EcPrivateKey;

use crate::config::{StoreFile, StoreFormat, TlsSettings};

/// Several times the size of a store with every public authority.
const MAX_FILE_MIB: u64 = 4;
const JKS_MAGIC: [u8; 4] = [0xfe, 0xed, 0xfe, 0xed];
const ENCRYPTED: [&str; 2] =
    ["-----BEGIN ENCRYPTED PRIVATE KEY-----", "-----END ENCRYPTED PRIVATE KEY-----"];

/// The files as they were read, to tell when they have changed.
#[derive(Clone, PartialEq)]
pub struct Stores {
    pub key: Store,
    pub trust: Option<Store>,
}

#[derive(Clone, PartialEq)]
pub struct Store {
    bytes: Vec<u8>,
    password: String,
}

#[derive(Default)]
pub struct Content {
    pub key: Option<PrivateKeyDer<'static>>,
    /// The key's chain if there is a key, with its own certificate first.
    pub chain: Vec<CertificateDer<'static>>,
    pub others: Vec<CertificateDer<'static>>,
}

impl Stores {
    pub fn read(settings: &TlsSettings) -> anyhow::Result<Self> {
        let trust = settings.trust_store.as_ref().map(Store::read).transpose()?;
        Ok(Self { key: Store::read(&settings.key_store)?, trust })
    }
}

pub fn name(file: &StoreFile) -> String {
    format!("{} ({})", file.path.display(), file.key)
}

fn read(path: &Path) -> anyhow::Result<Vec<u8>> {
    // Opening a pipe could wait for ever.
    ensure!(path.metadata()?.is_file(), "it is not a file");
    let mut bytes = Vec::new();
    File::open(path)?.take((MAX_FILE_MIB << 20) + 1).read_to_end(&mut bytes)?;
    ensure!(bytes.len() as u64 <= MAX_FILE_MIB << 20, "it is larger than {MAX_FILE_MIB} MiB");
    Ok(bytes)
}

fn text(bytes: &[u8]) -> String {
    encoding_rs::UTF_8.decode(bytes).0.replace('\u{feff}', "")
}

impl Store {
    fn read(file: &StoreFile) -> anyhow::Result<Self> {
        let password = match &file.password_path {
            Some(path) => {
                let bytes = read(path)
                    .with_context(|| format!("cannot read the password in {}", path.display()))?;
                text(&bytes).trim_end_matches(['\r', '\n']).to_owned()
            }
            None => file.password.clone(),
        };
        Ok(Self {
            bytes: read(&file.path).with_context(|| format!("cannot read {}", name(file)))?,
            password,
        })
    }

    pub fn open(&self, file: &StoreFile) -> anyhow::Result<Content> {
        let content = match file.format {
            StoreFormat::Pem => self.pem().map_err(|error| match error.is::<pem::Error>() {
                true => anyhow!("a block is cut short or not base64, or its key is encrypted in another way than PKCS#8"),
                false => error,
            }),
            // Java opens either format under either name, and its keytool now writes PKCS12 to a `.jks`.
            _ if self.bytes.starts_with(&JKS_MAGIC) => self.jks(),
            _ => self.pkcs12(),
        };
        content
            .with_context(|| format!("cannot open {}; check its type and its password", name(file)))
    }

    fn pem(&self) -> anyhow::Result<Content> {
        let text = text(&self.bytes);
        let chain = CertificateDer::pem_slice_iter(text.as_bytes()).collect::<Result<_, _>>()?;
        let key = match ENCRYPTED.map(|mark| text.find(mark)) {
            [Some(from), Some(to)] if from < to => {
                let (_, document) = SecretDocument::from_pem(&text[from..to + ENCRYPTED[1].len()])?;
                let key = document
                    .decode_msg::<pkcs8::EncryptedPrivateKeyInfoRef>()?
                    .decrypt(&self.password)?;
                Some(pkcs8(key.as_bytes()))
            }
            _ => PrivateKeyDer::pem_slice_iter(text.as_bytes()).next().transpose()?,
        };
        Ok(Content { key, chain, others: Vec::new() })
    }

    fn pkcs12(&self) -> anyhow::Result<Content> {
        let store = p12_keystore::KeyStore::from_pkcs12(
            &self.bytes,
            &self.password,
            Pkcs12ImportPolicy::Relaxed,
        )?;
        let certificate = |it: &p12_keystore::Certificate| it.as_der().to_vec().into();
        let mut content = Content::default();
        for (_, entry) in store.entries() {
            match entry {
                KeyStoreEntry::PrivateKeyChain(it) if content.key.is_none() => {
                    content.key = Some(pkcs8(it.key().as_der()));
                    content.chain.extend(it.certs().iter().map(certificate));
                }
                KeyStoreEntry::Certificate(it) => content.others.push(certificate(it)),
                _ => {}
            }
        }
        Ok(content)
    }

    fn jks(&self) -> anyhow::Result<Content> {
        let (mut store, password) = (jks::KeyStore::new(), self.password.as_bytes());
        store.load(&self.bytes[..], password).map_err(|error| anyhow!("{error}"))?;
        let (mut content, mut aliases) = (Content::default(), store.aliases());
        aliases.sort();
        for alias in aliases {
            if let Ok(entry) = store.get_trusted_certificate_entry(&alias) {
                content.others.push(entry.certificate.content.into());
            } else if content.key.is_none() {
                let entry = store
                    .get_private_key_entry(&alias, password)
                    .map_err(|error| anyhow!("{error}"))?;
                content.key = Some(pkcs8(&entry.private_key));
                content
                    .chain
                    .extend(entry.certificate_chain.into_iter().map(|it| it.content.into()));
            }
        }
        Ok(content)
    }
}

/// Java saves an elliptic-curve key without its public half, which ring needs. The certificate has it.
pub fn with_public_half(
    key: &PrivateKeyDer,
    own: &CertificateDer,
) -> Option<PrivateKeyDer<'static>> {
    let wrapper = pkcs8::PrivateKeyInfoRef::from_der(key.secret_der()).ok()?;
    let bare = EcPrivateKey::from_der(wrapper.private_key.as_bytes()).ok()?;
    let own = x509_cert::Certificate::from_der(own).ok()?;
    let public_key = own.tbs_certificate().subject_public_key_info().subject_public_key.as_bytes();
    Some(PrivateKeyDer::Sec1(EcPrivateKey { public_key, ..bare }.to_der().ok()?.into()))
}

fn pkcs8(key: &[u8]) -> PrivateKeyDer<'static> {
    PrivatePkcs8KeyDer::from(key.to_vec()).into()
}
