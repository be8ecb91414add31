//! Certificates from a throwaway authority, made with openssl and keytool as an operator would.

use std::fs;
use std::path::PathBuf;
use std::process::Command;

use tempfile::TempDir;
use zabscope::config::ServerConfig;
use zabscope::tls::{Keys, Tls};

use super::run;

pub const PASSWORD: &str = "secret";
const NEW_KEY: &str = "-newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes";

pub struct Authority(TempDir);

impl Authority {
    /// Its own certificate is `ca.pem`.
    pub fn new() -> Self {
        let authority = Self(TempDir::with_prefix("zabscope-test-").unwrap());
        authority
            .sh(&format!("openssl req -x509 {NEW_KEY} -keyout ca.key -out ca.pem -subj /CN=ca"));
        authority
    }

    pub fn sh(&self, script: &str) {
        run(Command::new("sh").current_dir(&self.0).args(["-ec", script]));
    }

    pub fn path(&self, file: &str) -> PathBuf {
        self.0.path().join(file)
    }

    /// Writes `NAME.pem`, with the key and a certificate for `hosts`, and returns its path.
    pub fn issue(&self, name: &str, hosts: &str, days: i32) -> PathBuf {
        fs::write(self.path("extensions"), format!("subjectAltName={hosts}")).unwrap();
        self.sh(&format!(
            "openssl req {NEW_KEY} -keyout {name}.key -out request -subj '/O=Zoo, Inc/CN={name}'
            openssl x509 -req -in request -CA ca.pem -CAkey ca.key -days {days} -extfile extensions -out {name}.crt
            cat {name}.key {name}.crt > {name}.pem"
        ));
        self.path(&format!("{name}.pem"))
    }

    /// The `zoo.cfg` lines for peers and for clients, which name these two files.
    pub fn settings(&self, key_store: &str, trust_store: &str) -> Vec<String> {
        let stores = [("key", key_store), ("trust", trust_store)];
        let lines = ["ssl.", "ssl.quorum."].into_iter().flat_map(|prefix| {
            stores.into_iter().flat_map(move |(kind, file)| {
                let location =
                    format!("{prefix}{kind}Store.location={}", self.path(file).display());
                // Java takes a password to mean that the key is encrypted.
                let has_password = !file.ends_with(".pem") || file.starts_with("encrypted");
                [location]
                    .into_iter()
                    .chain(has_password.then(|| format!("{prefix}{kind}Store.password={PASSWORD}")))
            })
        });
        lines.collect()
    }

    /// For a client that shows `NAME.pem`.
    pub fn client(&self, name: &str) -> Tls {
        let settings = self.settings(&format!("{name}.pem"), "ca.pem").join("\n");
        fs::write(self.path("client.cfg"), format!("dataDir=.\nsecureClientPort=1\n{settings}"))
            .unwrap();
        Keys::load(&ServerConfig::load(&self.path("client.cfg")).unwrap().tls)
            .unwrap()
            .clients
            .unwrap()
    }
}
