//! Which certificates a server's own may be signed by.

use std::fs::File;
use std::io::{self, Read};
use std::path::{Path, PathBuf};
use std::sync::{Arc, OnceLock};

use rustls::pki_types::CertificateDer;
use rustls::pki_types::pem::PemObject;
use rustls::{CertificateError, RootCertStore};
use ureq::Agent;
use ureq::tls::{Certificate, RootCerts, TlsConfig, TlsProvider};

use super::keystore;
use crate::conf::{Configuration, Directories};

const MAX_FILE_SIZE: u64 = 16 << 20;

/// The certificate authorities for `https://`. A server's certificate and name are always checked.
///
/// Nothing is read until the first such request, and clones share what was read.
///
/// ```
/// use hadoop_io::http::{Client, Trust};
///
/// let client = Client::new().with_trust(Trust::file("/etc/pki/cluster-ca.pem"));
/// ```
#[derive(Clone, Debug, Default)]
pub struct Trust {
    file: Option<PathBuf>,
    loaded: Arc<OnceLock<Result<Authorities, String>>>,
}

#[derive(Debug)]
struct Authorities {
    /// It has the connections that were checked against them.
    agent: Agent,
    /// Where they came from.
    origin: String,
}

impl Trust {
    /// The system's authorities, and those in the trust store that Hadoop's `ssl-client.xml` names.
    /// This is the default. `SSL_CERT_FILE` and `SSL_CERT_DIR` move the system's.
    pub fn system() -> Self {
        Self::default()
    }

    /// Only those in this file: PEM, one certificate in DER, or a Java trust store of type JKS.
    pub fn file(path: impl Into<PathBuf>) -> Self {
        Self { file: Some(path.into()), ..Self::default() }
    }

    pub(super) fn agent(&self) -> io::Result<Agent> {
        let load = || match &self.file {
            Some(path) => Ok(Authorities::new(&read(path)?, path.display().to_string())),
            None => Ok(of_this_machine()),
        };
        match self.loaded.get_or_init(load) {
            Ok(authorities) => Ok(authorities.agent.clone()),
            Err(reason) => Err(io::Error::other(reason.clone())),
        }
    }

    /// Puts a failure of TLS in an operator's words, and leaves any other as it is.
    pub(super) fn explain(&self, error: io::Error) -> io::Error {
        let Some(cause) = error.get_ref().and_then(|cause| cause.downcast_ref()) else {
            return error;
        };
        io::Error::other(match cause {
            rustls::Error::InvalidCertificate(fault) => {
                format!("its certificate {}", self.describe(fault))
            }
            rustls::Error::InvalidMessage(_) => "it does not speak TLS; try http://".into(),
            rustls::Error::AlertReceived(alert) => format!(
                "it refused the TLS handshake ({alert:?}); it may want a client certificate, or \
                 offer only TLS before 1.2 or old ciphers, which are not supported"
            ),
            other => format!("TLS failed: {other}"),
        })
    }

    fn describe(&self, fault: &CertificateError) -> String {
        let loaded = self.loaded.get().and_then(|loaded| loaded.as_ref().ok());
        let origin = loaded.map_or("", |authorities| &authorities.origin);
        match fault {
            CertificateError::UnknownIssuer | CertificateError::BadSignature => {
                format!("is from an unknown CA; give the CA's file (trusted now: {origin})")
            }
            CertificateError::Expired | CertificateError::ExpiredContext { .. } => {
                "has expired".into()
            }
            CertificateError::NotValidYet | CertificateError::NotValidYetContext { .. } => {
                "is not valid yet; are the clocks right?".into()
            }
            CertificateError::NotValidForNameContext { presented, .. } if presented.is_empty() => {
                "names no host in subjectAltName, and its CN does not count".into()
            }
            CertificateError::NotValidForNameContext { expected, presented } => {
                // Each is written as `DnsName("host")`.
                let names: Vec<_> =
                    presented.iter().map(|it| it.split('"').nth(1).unwrap_or(it)).collect();
                format!("is not for {}, but for {}", expected.to_str(), names.join(", "))
            }
            CertificateError::Other(cause) if cause.to_string().contains("CaUsedAsEndEntity") => {
                "is marked as a CA's (CA:TRUE), which a server's own may not be".into()
            }
            other => format!("cannot be accepted: {other}"),
        }
    }
}

impl Authorities {
    fn new(certificates: &[CertificateDer<'_>], origin: String) -> Self {
        let roots = certificates.iter().map(|der| Certificate::from_der(der).to_owned());
        #[allow(deprecated, reason = "ring lacks only post-quantum key exchange, as Java 25 does")]
        let provider = Arc::new(rustls::crypto::ring::default_provider());
        let config = TlsConfig::builder()
            .provider(TlsProvider::Rustls)
            .unversioned_rustls_crypto_provider(provider)
            .root_certs(RootCerts::Specific(Arc::new(roots.collect())));
        Self { agent: super::new_agent(config.build()), origin }
    }
}

/// Vendors' files often name a trust store that is not there, so that matters only if the system's
/// authorities turn out not to be enough.
fn of_this_machine() -> Authorities {
    let mut certificates = rustls_native_certs::load_native_certs().certs;
    let mut origin = format!("the system's {}", certificates.len());
    let site = Directories::from_environment().hadoop.map(|folder| folder.join("ssl-client.xml"));
    let site = Configuration::load(site).map_err(|error| error.to_string());
    let store = site.map(|site| site.get("ssl.client.truststore.location")).transpose();
    match store.map(|path| path.and_then(|path| Ok((read(path.as_ref())?, path)))) {
        Some(Ok((more, path))) => {
            certificates.extend(more);
            origin += &format!(" and {path}");
        }
        Some(Err(reason)) => origin += &format!(", and none from ssl-client.xml, as {reason}"),
        None => {}
    }
    Authorities::new(&certificates, origin)
}

fn read(path: &Path) -> Result<Vec<CertificateDer<'static>>, String> {
    let mut bytes = Vec::new();
    let read =
        File::open(path).and_then(|file| file.take(MAX_FILE_SIZE + 1).read_to_end(&mut bytes));
    let certificates = match read {
        Err(cause) => Err(format!("cannot be read: {cause}")),
        Ok(size) if size as u64 > MAX_FILE_SIZE => Err("is too large to be one".into()),
        Ok(_) => parse(&bytes).map_err(str::to_owned),
    };
    certificates.map_err(|reason| format!("the CA file {} {reason}", path.display()))
}

fn parse(bytes: &[u8]) -> Result<Vec<CertificateDer<'static>>, &'static str> {
    let mut certificates = match bytes {
        _ if bytes.starts_with(keystore::MAGIC) => {
            let found = keystore::certificates(bytes).ok_or("is a damaged Java trust store")?;
            found.into_iter().map(|der| der.to_vec().into()).collect()
        }
        [0x30, 0x82, _, _, 2, 1, 3, ..]
        | [0x30, 0x83, _, _, _, 2, 1, 3, ..]
        | [0x30, 0x80, 2, 1, 3, ..] => {
            return Err("is PKCS #12, which is not supported; keytool -list -rfc prints it as PEM");
        }
        [0x30, 0x81 | 0x82, ..] => vec![bytes.to_vec().into()],
        _ => {
            let text = tidy(bytes);
            let blocks = CertificateDer::pem_slice_iter(text.as_bytes());
            blocks.collect::<Result<_, _>>().map_err(|_| "is damaged PEM")?
        }
    };
    certificates.retain(|der| RootCertStore::empty().add(der.clone()).is_ok());
    if certificates.is_empty() { Err("holds no certificate") } else { Ok(certificates) }
}

/// PEM is ASCII, so this undoes byte order marks and UTF-16 as well as indents and line ends.
fn tidy(bytes: &[u8]) -> String {
    let text: String =
        bytes.iter().filter(|it| (1..128).contains(*it)).map(|&it| it as char).collect();
    text.split(['\r', '\n']).flat_map(|line| [line.trim(), "\n"]).collect()
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    fn fixture(name: &str) -> Vec<u8> {
        std::fs::read(Path::new("../../fixtures/trust").join(name)).unwrap()
    }

    #[test]
    fn every_form_gives_the_same_certificates() {
        let (pem, expected) =
            (String::from_utf8(fixture("two.pem")).unwrap(), parse(&fixture("two.pem")).unwrap());
        assert_eq!(expected.len(), 2);
        let wide = format!("\u{feff}{pem}").encode_utf16().flat_map(u16::to_le_bytes).collect();
        for saved in [
            fixture("two.jks"),
            format!("\u{feff}{}", pem.replace('\n', " \r\n\r\n")).into(),
            format!("Bag attributes\n  {}", pem.replace('\n', "\n  ").trim_end()).into(),
            wide,
        ] {
            let mut found = parse(&saved).unwrap();
            found.sort_by_key(|der| *der != expected[0]);
            assert_eq!(found, expected);
        }
        assert_eq!(parse(&expected[0]).unwrap(), expected[..1]);
    }

    #[test]
    fn what_holds_no_authority_is_refused_by_name() {
        assert!(parse(&fixture("two.p12")).unwrap_err().contains("PKCS #12"));
        assert_eq!(parse(b""), Err("holds no certificate"));
        assert_eq!(parse(&fixture("two.pem")[..200]), Err("is damaged PEM"));
        assert_eq!(parse(&fixture("two.jks")[..200]), Err("is a damaged Java trust store"));
    }

    proptest! {
        #[test]
        fn a_damaged_store_gives_no_more_than_it_held(at in 0..80_usize, byte: u8) {
            let mut store = fixture("two.jks");
            store[at] = byte;
            prop_assert!(parse(&store).map_or(0, |found| found.len()) <= 2);
        }
    }
}
