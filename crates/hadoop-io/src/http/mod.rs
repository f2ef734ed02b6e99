//! A blocking client for the web ports of Hadoop's servers.
//!
//! It speaks TLS, follows a standby's redirect with the same method and body, answers a Kerberos
//! (SPNEGO) challenge from the ticket cache, and gives up on a server that goes silent. Like
//! Hadoop's own clients it ignores proxy variables.
//!
//! A redirect never leads from `https://` to `http://`, and gets no token for a host that the
//! caller has not named.
//!
//! ```no_run
//! use hadoop_io::http::{Client, Request, Url};
//! use howdah_core::Context;
//!
//! let url = Url::parse("resourcemanager:8088")?.join("ws/v1/cluster/apps").query("limit", 5);
//! let response = Client::new().send(&Request::get(url), &Context::new())?;
//! println!("{}: {} bytes", response.status(), response.bytes(1 << 20)?.len());
//! # Ok::<(), howdah_core::Error>(())
//! ```

mod keystore;
mod negotiate;
mod response;
mod retry;
mod trust;
mod url;

use std::io;
use std::time::Duration;

use howdah_core::{Context, Error, Result};
use ureq::http::{self, Method};
use ureq::tls::TlsConfig;

use crate::kerberos::Principal;
use negotiate::{Negotiation, asks_for_kerberos};
pub use response::Response;
pub use retry::{is_broken_connection, retrying};
pub use trust::Trust;
pub use url::{Scheme, Url};

const MAX_REDIRECTS: usize = 10;
/// Enough for each thread of a scan to keep its connection.
const MAX_IDLE: usize = 64;

/// Sends [`Request`]s. Clones share their connections.
#[derive(Clone, Debug)]
pub struct Client {
    /// For `http://`. The one for `https://` is the trust's.
    agent: ureq::Agent,
    timeout: Duration,
    user: Option<String>,
    trust: Trust,
    principal: Principal,
    requires_kerberos: bool,
    peers: Vec<String>,
}

/// What to ask of a server.
#[derive(Clone, Debug)]
pub struct Request {
    method: Method,
    url: Url,
    headers: Vec<(&'static str, &'static str)>,
    body: Vec<u8>,
}

impl Client {
    /// A client that waits a minute for a silent server, has [`Trust::system`], and gives no user
    /// name.
    pub fn new() -> Self {
        Self {
            agent: new_agent(TlsConfig::default()),
            timeout: Duration::from_secs(60),
            user: None,
            trust: Trust::system(),
            principal: Principal::http(),
            requires_kerberos: false,
            peers: Vec::new(),
        }
    }

    /// Accepts certificates from these authorities.
    #[must_use]
    pub fn with_trust(self, trust: Trust) -> Self {
        Self { trust, ..self }
    }

    /// Takes servers that ask for Kerberos to have this principal, and not `HTTP/_HOST`.
    #[must_use]
    pub fn with_principal(self, principal: Principal) -> Self {
        Self { principal, ..self }
    }

    /// Whether to send a token unasked, and refuse a success that does not come with the server's.
    #[must_use]
    pub fn with_kerberos_required(self, requires_kerberos: bool) -> Self {
        Self { requires_kerberos, ..self }
    }

    /// Also authenticates to the hosts of these servers when a redirect leads to them.
    #[must_use]
    pub fn with_peers(self, servers: &[Url]) -> Self {
        Self { peers: servers.iter().map(|url| url.host().to_owned()).collect(), ..self }
    }

    /// Gives up on a server that sends nothing for this long. A long reply may take any time.
    #[must_use]
    pub fn with_timeout(self, timeout: Duration) -> Self {
        Self { timeout, ..self }
    }

    /// Gives this name to servers without Kerberos, which take it on trust.
    #[must_use]
    pub fn with_user(self, user: impl Into<String>) -> Self {
        Self { user: Some(user.into()), ..self }
    }

    /// Gives the name that Hadoop's own clients would: `HADOOP_USER_NAME`, else the login.
    #[must_use]
    pub fn with_current_user(self) -> Self {
        let named = std::env::var("HADOOP_USER_NAME").ok().filter(|name| !name.is_empty());
        Self { user: named.or_else(|| whoami::username().ok()), ..self }
    }

    /// The reply at the end of any redirects, whatever its status.
    pub fn send(&self, request: &Request, context: &Context) -> Result<Response> {
        let mut url = match &self.user {
            Some(user) => request.url.clone().query("user.name", user),
            None => request.url.clone(),
        };
        for _ in 0..=MAX_REDIRECTS {
            let response = self.authenticated(request, &url, context)?;
            let may_follow = match response.status() {
                301..=303 => request.method == Method::GET,
                307 | 308 => true,
                _ => false,
            };
            match response.header("Location") {
                Some(target) if may_follow => url = url.resolve(target)?,
                _ => return Ok(response),
            }
        }
        Err(unreachable(&request.url, format!("it redirects more than {MAX_REDIRECTS} times")))
    }

    fn authenticated(&self, request: &Request, url: &Url, context: &Context) -> Result<Response> {
        if !self.requires_kerberos {
            let response = self.exchange(request, url, None, context)?;
            if !asks_for_kerberos(&response) {
                return Ok(response);
            }
        }
        let mut named = self.peers.iter().map(String::as_str).chain([request.url.host()]);
        if !named.any(|host| host.eq_ignore_ascii_case(url.host())) {
            let (server, advice) = (url.server(0), "if it is to be trusted, give that address too");
            let reason = format!("it redirects to {server}, which asks for Kerberos; {advice}");
            return Err(unreachable(&request.url, reason));
        }
        let negotiation = Negotiation::start(&self.principal, url)?;
        let response = self.exchange(request, url, Some(&negotiation.authorization), context)?;
        negotiation.finish(&response, self.requires_kerberos)?;
        Ok(response)
    }

    fn exchange(
        &self,
        request: &Request,
        url: &Url,
        authorization: Option<&str>,
        context: &Context,
    ) -> Result<Response> {
        let mut builder = http::Request::builder().method(&request.method).uri(url.in_full());
        for &(name, value) in &request.headers {
            builder = builder.header(name, value);
        }
        if let Some(authorization) = authorization {
            builder = builder.header("Authorization", authorization);
        }
        let head = builder.body(()).map_err(|cause| unreachable(url, cause))?;
        let agent = match url.scheme() {
            Scheme::Http => self.agent.clone(),
            Scheme::Https => self.trust.agent().map_err(|cause| Error::io("reach", url, cause))?,
        };
        // The reader's own clock runs out first; these only end the thread that it leaves behind.
        let limit = Some(self.timeout + Duration::from_secs(1));
        let config = agent.configure_request(head).timeout_connect(limit);
        let head = config.timeout_per_read(limit).timeout_per_write(limit).build();
        let body = (request.method != Method::GET).then(|| request.body.clone());
        let (trust, scheme) = (self.trust.clone(), url.scheme());
        let call = move || {
            let outcome = match body {
                Some(body) => agent.run(head.map(|()| body)),
                None => agent.run(head),
            };
            outcome.map_err(|cause| match cause {
                ureq::Error::Protocol(cause) if scheme == Scheme::Http => io::Error::other(
                    format!("its answer is not HTTP; does it expect https://? ({cause})"),
                ),
                ureq::Error::Rustls(cause) => trust.explain(io::Error::other(cause)),
                other => trust.explain(other.into_io()),
            })
        };
        Response::receive(call, url, self.timeout, context)
    }
}

impl Default for Client {
    fn default() -> Self {
        Self::new()
    }
}

impl Request {
    /// A `GET`.
    pub fn get(url: Url) -> Self {
        Self { method: Method::GET, url, headers: Vec::new(), body: Vec::new() }
    }

    /// A `PUT` of `body`, which may be empty.
    pub fn put(url: Url, content_type: &'static str, body: impl Into<Vec<u8>>) -> Self {
        let headers = vec![("Content-Type", content_type)];
        Self { method: Method::PUT, url, headers, body: body.into() }
    }

    /// A `POST` of `body`.
    pub fn post(url: Url, content_type: &'static str, body: impl Into<Vec<u8>>) -> Self {
        Self { method: Method::POST, ..Self::put(url, content_type, body) }
    }

    /// Whether it only reads, and so may be sent again.
    pub fn is_repeatable(&self) -> bool {
        self.method == Method::GET
    }

    /// Asks for a reply of this media type.
    #[must_use]
    pub fn accept(mut self, media_type: &'static str) -> Self {
        self.headers.push(("Accept", media_type));
        self
    }
}

fn new_agent(tls: TlsConfig) -> ureq::Agent {
    let config = ureq::config::Config::builder().proxy(None).max_redirects(0).tls_config(tls);
    let config = config.max_idle_connections(MAX_IDLE).max_idle_connections_per_host(MAX_IDLE);
    config.http_status_as_error(false).build().new_agent()
}

fn unreachable(url: impl std::fmt::Display, reason: impl ToString) -> Error {
    Error::io("reach", url, io::Error::other(reason.to_string()))
}
