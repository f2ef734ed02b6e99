//! Authenticating to a server with the ticket that `kinit` left.
//!
//! The system's GSSAPI library does the work, so `KRB5CCNAME`, `KRB5_CONFIG` and
//! `KRB5_CLIENT_KTNAME` apply as for any other program. It is loaded at the first use.
//!
//! ```no_run
//! use hadoop_io::kerberos::{Mechanism, Principal, Session};
//!
//! let server = Principal::new("hbase/_HOST@EXAMPLE.COM");
//! let (session, token) = Session::start(Mechanism::Kerberos, &server, "gateway.example.com")?;
//! assert!(!session.is_established() && !token.is_empty());
//! # Ok::<(), hadoop_io::kerberos::KerberosError>(())
//! ```

mod gssapi;

use std::{fmt, io};

use gssapi::{Gssapi, Name, SecurityContext};

/// Why Kerberos failed.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum KerberosError {
    /// The system has no GSSAPI library.
    #[error(
        "Kerberos is needed, but libgssapi_krb5.so.2 cannot be loaded; install libgssapi-krb5-2 \
         (Debian) or krb5-libs (RHEL)"
    )]
    NoLibrary,
    /// The user has no ticket. It holds the library's words, which name the cache.
    #[error("there is no Kerberos ticket; run kinit ({0})")]
    NoTicket(String),
    /// The user's ticket has run out.
    #[error("the Kerberos ticket has expired; run kinit")]
    Expired,
    /// The user's ticket is good, but the KDC is down or does not know the server.
    #[error("no Kerberos ticket can be had for {server}: {reason}")]
    NoServiceTicket {
        /// The principal that was asked for.
        server: String,
        /// The library's words.
        reason: String,
    },
    /// The server did not prove who it is, or a message failed its check.
    #[error("Kerberos failed: {0}")]
    Failed(String),
}

/// The form of the tokens.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Mechanism {
    /// For SASL.
    Kerberos,
    /// For HTTP.
    Spnego,
}

/// A server's principal as the site files write it: `service/_HOST@REALM`, where `_HOST` stands
/// for the server's host and the realm may be left out.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Principal(String);

/// The client's end of an exchange with one server.
pub struct Session(SecurityContext);

/// Fails unless the user has a ticket that is still good. It asks no server.
pub fn check_ticket() -> Result<(), KerberosError> {
    Gssapi::load()?.check_ticket()
}

impl Principal {
    /// Takes a principal as written.
    pub fn new(principal: impl Into<String>) -> Self {
        Self(principal.into())
    }

    /// `HTTP/_HOST`, which web ports have.
    pub fn http() -> Self {
        Self::new("HTTP/_HOST")
    }

    /// The names to try. A host that is typed as an alias or an address has its principal only
    /// under the name that `krb5.conf` makes of it.
    fn names(&self, host: &str) -> Vec<Name> {
        let (name, realm) = self.0.split_at(self.0.find('@').unwrap_or(self.0.len()));
        let Some((service, "_HOST")) = name.split_once('/') else {
            return vec![Name::Principal(self.0.clone())];
        };
        let host = host.trim_matches(['[', ']']).to_ascii_lowercase();
        let exact = (!realm.is_empty()).then(|| format!("{service}/{host}{realm}"));
        let canonical = Name::HostBased(format!("{service}@{host}"));
        exact.map(Name::Principal).into_iter().chain([canonical]).collect()
    }
}

impl Session {
    /// Gets a ticket for `server` on `host`, and gives the first token to send.
    pub fn start(
        mechanism: Mechanism,
        server: &Principal,
        host: &str,
    ) -> Result<(Self, Vec<u8>), KerberosError> {
        let gssapi = Gssapi::load()?;
        let mechanism = match mechanism {
            Mechanism::Kerberos => gssapi::KERBEROS,
            Mechanism::Spnego => gssapi::SPNEGO,
        };
        let mut first_failure = None;
        for name in server.names(host) {
            let started = gssapi.context(mechanism, &name);
            match started.and_then(|mut context| Ok((context.step(&[])?, context))) {
                Ok((token, context)) => return Ok((Self(context), token)),
                Err(reason) => first_failure = first_failure.or(Some(reason)),
            }
        }
        gssapi.check_ticket()?;
        let (server, reason) = (server.0.replace("_HOST", host), first_failure.unwrap_or_default());
        Err(KerberosError::NoServiceTicket { server, reason })
    }

    /// Takes the server's token, and gives the next one to send, which may be empty.
    pub fn step(&mut self, token: &[u8]) -> Result<Vec<u8>, KerberosError> {
        self.0.step(token).map_err(KerberosError::Failed)
    }

    /// Whether the server has proved who it is.
    pub fn is_established(&self) -> bool {
        self.0.is_established
    }

    /// Signs a message, and encrypts it if it is to be `private`.
    pub fn seal(&mut self, message: &[u8], private: bool) -> Result<Vec<u8>, KerberosError> {
        require_privacy(self.0.wrap(message, private), private)
    }

    /// Checks and opens the server's next message, which must be encrypted if it is to be `private`.
    pub fn unseal(&mut self, sealed: &[u8], private: bool) -> Result<Vec<u8>, KerberosError> {
        require_privacy(self.0.unwrap(sealed), private)
    }
}

impl fmt::Debug for Session {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.debug_struct("Session").finish_non_exhaustive()
    }
}

/// Its kind is `Other`: a caller that can do without what it is denied must still stop here.
impl From<KerberosError> for io::Error {
    fn from(error: KerberosError) -> Self {
        Self::other(error)
    }
}

fn require_privacy(
    outcome: Result<(Vec<u8>, bool), String>,
    private: bool,
) -> Result<Vec<u8>, KerberosError> {
    match outcome.map_err(KerberosError::Failed)? {
        (_, false) if private => Err(KerberosError::Failed("a message is not encrypted".into())),
        (bytes, _) => Ok(bytes),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_the_host_component_is_filled_in() {
        let names = |principal| Principal::new(principal).names("Gate.Example");
        let (exact, canonical) = (|it: &str| Name::Principal(it.into()), Name::HostBased);
        assert_eq!(names("HTTP/_HOST"), [canonical("HTTP@gate.example".into())]);
        assert_eq!(
            names("hbase/_HOST@R"),
            [exact("hbase/gate.example@R"), canonical("hbase@gate.example".into())]
        );
        assert_eq!(names("hbase/front@_HOST"), [exact("hbase/front@_HOST")]);
    }
}
