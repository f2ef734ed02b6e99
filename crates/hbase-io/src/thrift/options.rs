use std::fmt::{self, Display};
use std::time::Duration;

use hadoop_io::http::{Client, Trust};
use hadoop_io::kerberos::Principal;

use crate::Result;

const DEFAULT_PORT: u16 = 9090;

/// How to reach a Thrift gateway. Protocol and transport are not negotiated, and must be its own.
///
/// ```
/// use hbase_io::{Protection, ThriftOptions, Transport, Trust};
///
/// let sasl = ThriftOptions::new("gateway").with_protection(Some(Protection::Privacy));
/// let https = sasl.with_transport(Transport::Https).with_trust(Trust::file("ca.pem"));
/// ```
#[derive(Clone, Debug)]
pub struct ThriftOptions {
    pub(super) host: String,
    typed_port: Option<String>,
    pub(super) usual_port: u16,
    pub(super) api: Option<ThriftApi>,
    pub(super) protocol: Protocol,
    pub(super) transport: Transport,
    pub(super) protection: Option<Protection>,
    pub(super) sasl_principal: Principal,
    pub(super) http_principal: Principal,
    pub(super) web: Client,
    pub(super) timeout: Duration,
}

/// Which of HBase's two Thrift services a gateway runs.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum ThriftApi {
    /// `hbase thrift`.
    One,
    /// `hbase thrift2`.
    Two,
}

/// How Thrift encodes values.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Protocol {
    /// The gateway's default.
    #[default]
    Binary,
    /// `hbase.regionserver.thrift.compact`.
    Compact,
}

/// How messages travel.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum Transport {
    /// The gateway's default, and the one that SASL goes with.
    #[default]
    Buffered,
    /// `hbase.regionserver.thrift.framed`.
    Framed,
    /// `hbase.regionserver.thrift.http`, on which the protocol is always binary.
    Http,
    /// The same with `hbase.thrift.ssl.enabled`.
    Https,
}

/// What Kerberos protects, from least to most: `hbase.thrift.security.qop`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Protection {
    /// `auth`: both ends prove who they are.
    Authentication,
    /// `auth-int`: messages are signed too.
    Integrity,
    /// `auth-conf`: messages are encrypted too.
    Privacy,
}

impl Protection {
    /// By SASL's name or by HBase's.
    pub(super) fn named(name: &str) -> Option<Self> {
        match &*name.to_ascii_lowercase() {
            "auth" | "authentication" => Some(Self::Authentication),
            "auth-int" | "integrity" => Some(Self::Integrity),
            "auth-conf" | "privacy" => Some(Self::Privacy),
            _ => None,
        }
    }
}

impl Display for Protection {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.write_str(match self {
            Self::Authentication => "auth",
            Self::Integrity => "auth-int",
            Self::Privacy => "auth-conf",
        })
    }
}

impl ThriftOptions {
    /// The default for [`with_timeout`](Self::with_timeout).
    pub const DEFAULT_TIMEOUT: Duration = Duration::from_secs(120);

    /// The gateway at `HOST[:PORT]` with HBase's defaults: port 9090, binary, buffered and without
    /// Kerberos.
    pub fn new(address: &str) -> Self {
        let parts = address.rsplit_once(':').filter(|_| !address.ends_with(']'));
        Self {
            host: parts.map_or(address, |(host, _)| host).to_owned(),
            typed_port: parts.map(|(_, port)| port.to_owned()),
            usual_port: DEFAULT_PORT,
            api: None,
            protocol: Protocol::default(),
            transport: Transport::default(),
            protection: None,
            sasl_principal: Principal::new("hbase/_HOST"),
            http_principal: Principal::http(),
            web: Client::new(),
            timeout: Self::DEFAULT_TIMEOUT,
        }
    }

    /// Speaks this service. With `None`, the default, the gateway is asked.
    #[must_use]
    pub fn with_api(self, api: Option<ThriftApi>) -> Self {
        Self { api, ..self }
    }

    /// Speaks this protocol.
    #[must_use]
    pub fn with_protocol(self, protocol: Protocol) -> Self {
        Self { protocol, ..self }
    }

    /// Uses this transport.
    #[must_use]
    pub fn with_transport(self, transport: Transport) -> Self {
        Self { transport, ..self }
    }

    /// Requires Kerberos, with this protection or a better one: by SASL on a socket, and by SPNEGO
    /// over HTTP, where only TLS gives more than authentication. With `None`, the default, a
    /// challenge over HTTP is still answered.
    #[must_use]
    pub fn with_protection(self, protection: Option<Protection>) -> Self {
        Self { protection, ..self }
    }

    /// Takes the gateway to have this principal, and not `hbase/_HOST`, or over HTTP `HTTP/_HOST`.
    #[must_use]
    pub fn with_principal(self, principal: Principal) -> Self {
        Self { sasl_principal: principal.clone(), http_principal: principal, ..self }
    }

    /// Over HTTPS, accepts certificates from these authorities.
    #[must_use]
    pub fn with_trust(self, trust: Trust) -> Self {
        Self { web: self.web.with_trust(trust), ..self }
    }

    /// Drops a connection on which the gateway is silent for this long.
    #[must_use]
    pub fn with_timeout(self, timeout: Duration) -> Self {
        Self { timeout, ..self }
    }

    /// `HOST:PORT`.
    pub(super) fn address(&self) -> String {
        let port = self.typed_port.clone().unwrap_or_else(|| self.usual_port.to_string());
        format!("{}:{port}", self.host)
    }

    pub(super) fn is_http(&self) -> bool {
        matches!(self.transport, Transport::Http | Transport::Https)
    }

    pub(super) fn is_sasl(&self) -> bool {
        !self.is_http() && self.protection.is_some()
    }

    pub(super) fn principal(&self) -> Principal {
        if self.is_http() { &self.http_principal } else { &self.sasl_principal }.clone()
    }

    /// Fails if the transport cannot give the protection.
    pub(super) fn check(&self) -> Result<()> {
        let reason = match (self.transport, self.protection) {
            (Transport::Framed, Some(_)) => {
                "Kerberos does not work with the framed transport".into()
            }
            (Transport::Http, Some(least)) if least > Protection::Authentication => {
                format!(
                    "{least} is required, which plain HTTP cannot give; use https, or ask only for auth"
                )
            }
            _ => return Ok(()),
        };
        Err(self.failure(reason, false))
    }
}
