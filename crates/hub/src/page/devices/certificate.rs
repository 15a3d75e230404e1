//! The certificate that devices are shown: the person's own, or a generated one.

use std::fs;
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex, PoisonError};
use std::time::{Duration, SystemTime};

use anyhow::{Context, Result, ensure};
use rcgen::{CertificateParams, DnType, ExtendedKeyUsagePurpose, KeyPair};
use rustls::ServerConfig;
use rustls::pki_types::pem::{self, PemObject};
use rustls::pki_types::{CertificateDer, PrivateKeyDer};
use tieline_core::{Code, Refusal};
use tieline_machine::Home;
use tieline_machine::private::write_private;
use tieline_protocol::settings::Phone;
use tokio_rustls::TlsAcceptor;

const DAY: Duration = Duration::from_secs(24 * 60 * 60);
/// Apple's systems accept no server certificate that holds for more than 825 days.
const LIFE: Duration = DAY.saturating_mul(820);
const RENEWAL_AGE: Duration = DAY.saturating_mul(730);

pub struct Certificate {
    chain: PathBuf,
    key: PathBuf,
    /// A generated certificate's SHA-256, as browsers show it.
    pub fingerprint: Option<String>,
    last_good: Mutex<Option<TlsAcceptor>>,
}

impl Certificate {
    pub fn prepare(settings: &Phone, home: &Home, host: &str) -> Result<Self, Refusal> {
        let chain = settings.certificate.clone();
        let key = settings.key.clone();
        let chosen = match chain.as_os_str().is_empty() && key.as_os_str().is_empty() {
            true => Self::generated(&home.phone_keys().join(format!("{host}.pem")), host),
            false => Ok(Self::at(chain, key)),
        };
        chosen.and_then(|certificate| certificate.acceptor().map(|_| certificate)).map_err(|error| {
            let next = "Mend `phone.certificate` and `phone.key`, or leave both empty to have one generated.";
            Refusal::new(Code::Certificate, format!("Devices cannot be served: {error:#}."), next)
        })
    }

    fn at(chain: PathBuf, key: PathBuf) -> Self {
        Self { chain, key, fingerprint: None, last_good: Mutex::default() }
    }

    /// Each host keeps its own, so that a phone is asked about it only once.
    fn generated(path: &Path, host: &str) -> Result<Self> {
        let age = path.metadata().and_then(|file| file.modified()).ok().and_then(|time| time.elapsed().ok());
        let certificate = Self::at(path.to_owned(), path.to_owned());
        if age.is_none_or(|age| age > RENEWAL_AGE) || certificate.acceptor().is_err() {
            let key = KeyPair::generate()?;
            let mut terms = CertificateParams::new([host.to_owned()])?;
            terms.distinguished_name.push(DnType::CommonName, format!("Tieline at {host}"));
            terms.extended_key_usages.push(ExtendedKeyUsagePurpose::ServerAuth);
            terms.not_before = (SystemTime::now() - DAY).into();
            terms.not_after = (SystemTime::now() + LIFE).into();
            write_private(path, (terms.self_signed(&key)?.pem() + &key.serialize_pem()).as_bytes())?;
        }
        let digest = ring::digest::digest(&ring::digest::SHA256, &CertificateDer::from_pem_file(path)?);
        let pairs: Vec<String> = digest.as_ref().iter().map(|byte| format!("{byte:02X}")).collect();
        Ok(Self { fingerprint: Some(pairs.join(":")), ..certificate })
    }

    /// It is read for each connection, so a renewed one applies at once. While it cannot be, the last good one serves.
    pub fn acceptor(&self) -> Result<TlsAcceptor> {
        let mut last_good = self.last_good.lock().unwrap_or_else(PoisonError::into_inner);
        match self.read() {
            Ok(acceptor) => Ok(last_good.insert(acceptor).clone()),
            Err(error) => last_good.clone().ok_or(error),
        }
    }

    fn read(&self) -> Result<TlsAcceptor> {
        ensure!(
            self.chain.is_absolute() && self.key.is_absolute(),
            "the certificate and its key must both be set, each to a full path"
        );
        let chain =
            read_pem(&self.chain, |pem| CertificateDer::pem_slice_iter(pem).collect::<Result<Vec<_>, _>>())
                .with_context(|| format!("no certificate can be read from {}", self.chain.display()))?;
        let key = read_pem(&self.key, PrivateKeyDer::from_pem_slice)
            .with_context(|| format!("no key can be read from {}", self.key.display()))?;
        let config = ServerConfig::builder_with_provider(crate::tls::provider())
            .with_safe_default_protocol_versions()?
            .with_no_client_auth()
            .with_single_cert(chain, key)
            .with_context(|| format!("{} does not go with {}", self.key.display(), self.chain.display()))?;
        Ok(Arc::new(config).into())
    }
}

/// The parser would pass over a first block that follows a byte order mark.
fn read_pem<T>(path: &Path, parse: impl Fn(&[u8]) -> Result<T, pem::Error>) -> Result<T> {
    Ok(parse(fs::read_to_string(path)?.trim_start_matches('\u{feff}').as_bytes())?)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_generated_certificate_is_kept_until_it_is_damaged() {
        let folder = tempfile::tempdir().unwrap();
        let path = folder.path().join("host.pem");
        let generated = || Certificate::generated(&path, "host").unwrap();
        let (first, in_use) = (generated().fingerprint, generated());
        assert!(in_use.acceptor().is_ok() && in_use.fingerprint == first);
        fs::write(&path, [0; 600]).unwrap();
        assert!(in_use.acceptor().is_ok());
        assert!(generated().acceptor().is_ok() && generated().fingerprint != first);
    }
}
