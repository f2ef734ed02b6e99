use std::fmt::{self, Display};

use howdah_core::{Error, Result};
use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, utf8_percent_encode};
use ureq::http::uri::Authority;

use super::unreachable;
use crate::conf::Configuration;

const RESERVED: &AsciiSet = &NON_ALPHANUMERIC.remove(b'-').remove(b'_').remove(b'.').remove(b'~');

/// An `http://` or `https://` address. Whatever is added to it is escaped. It displays without its query.
///
/// ```
/// use hadoop_io::http::Url;
///
/// let url = Url::parse("oozie:11000/oozie/")?.join("v2/job").segment("a/b").query("len", 5);
/// assert_eq!(url.to_string(), "http://oozie:11000/oozie/v2/job/a%2Fb");
/// assert!(Url::parse("ftp://oozie").is_err());
/// # Ok::<(), howdah_core::Error>(())
/// ```
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Url {
    scheme: Scheme,
    authority: Authority,
    path: String,
    query: String,
}

/// Whether a web port speaks TLS.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Scheme {
    /// `http://`.
    Http,
    /// `https://`.
    Https,
}

impl Scheme {
    /// The safest that a setting such as `dfs.http.policy` offers. An unknown policy is an error.
    pub fn of_policy(site: &Configuration, setting: &str) -> Result<Self> {
        match site.get(setting).map(|policy| policy.to_ascii_uppercase()).as_deref() {
            None | Some("HTTP_ONLY") => Ok(Self::Http),
            Some("HTTPS_ONLY" | "HTTP_AND_HTTPS") => Ok(Self::Https),
            Some(other) => Err(Error::bad_input(setting, format!("{other} is no known policy"))),
        }
    }
}

impl Display for Scheme {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.write_str(if *self == Self::Https { "https" } else { "http" })
    }
}

impl Url {
    /// Parses `http[s]://HOST[:PORT][/PATH]`. Without a scheme, `http://` is meant.
    pub fn parse(address: &str) -> Result<Self> {
        Self::parse_with(Scheme::Http, address)
    }

    /// As [`parse`](Self::parse), with this scheme for an address that has none.
    pub fn parse_with(usual: Scheme, address: &str) -> Result<Self> {
        let address = address.trim();
        let (address, query) = address.split_once('?').unwrap_or((address, ""));
        let (scheme, rest) = address.split_once("://").unwrap_or(("", address));
        let (authority, path) = rest.split_at(rest.find('/').unwrap_or(rest.len()));
        if let Some((_, host)) = authority.rsplit_once('@') {
            return Err(unreachable(host, "a name or password in the address is not supported"));
        }
        let scheme = match &*scheme.to_ascii_lowercase() {
            "" => usual,
            "http" => Scheme::Http,
            "https" => Scheme::Https,
            other => {
                let reason = format!("{other}:// is not supported, only http:// and https://");
                return Err(unreachable(address, reason));
            }
        };
        // A port that is no number would otherwise be taken for 80.
        let is_whole = |it: &Authority| it.port().is_some() || it.as_str() == it.host();
        match authority.parse::<Authority>() {
            Ok(authority) if !authority.host().is_empty() && is_whole(&authority) => {
                Ok(Self { scheme, authority, path: path.into(), query: query.into() })
            }
            _ => Err(unreachable(address, "expected an address such as http://HOST:PORT")),
        }
    }

    /// Whether it speaks TLS.
    pub fn scheme(&self) -> Scheme {
        self.scheme
    }

    /// The host, without the port.
    pub fn host(&self) -> &str {
        self.authority.host()
    }

    /// The port, if it names one.
    pub fn port(&self) -> Option<u16> {
        self.authority.port_u16()
    }

    /// The path, without a slash at its end.
    pub fn path(&self) -> &str {
        self.path.trim_end_matches('/')
    }

    /// The same server, with no path or query, on `port` unless it names one. 0 adds none.
    #[must_use]
    pub fn server(&self, port: u16) -> Self {
        let is_open = self.authority.port().is_none() && port != 0;
        let authority = is_open.then(|| format!("{}:{port}", self.host()).parse().ok()).flatten();
        let authority = authority.unwrap_or_else(|| self.authority.clone());
        Self { scheme: self.scheme, authority, path: String::new(), query: String::new() }
    }

    /// Adds a fixed path.
    #[must_use]
    pub fn join(&self, path: &'static str) -> Self {
        path.split('/').fold(self.clone(), Self::segment)
    }

    /// Adds one component to the path.
    #[must_use]
    pub fn segment(self, component: impl Display) -> Self {
        let path = format!("{}/{}", self.path(), escape(component));
        Self { path, ..self }
    }

    /// Adds a parameter to the query.
    #[must_use]
    pub fn query(self, name: &str, value: impl Display) -> Self {
        let separator = if self.query.is_empty() { "" } else { "&" };
        let query = format!("{}{separator}{}={}", self.query, escape(name), escape(value));
        Self { query, ..self }
    }

    /// Another server that this one points to. It must speak TLS if this one does.
    pub fn refer(&self, address: &str) -> Result<Self> {
        let target = Self::parse_with(self.scheme, address)?;
        if (self.scheme, target.scheme) == (Scheme::Https, Scheme::Http) {
            let reason = format!("it points to {}, which is not encrypted", target.server(0));
            return Err(unreachable(self, reason));
        }
        Ok(target)
    }

    /// Where a redirect from here to `target` leads.
    pub(super) fn resolve(&self, target: &str) -> Result<Self> {
        match target {
            _ if target.starts_with("//") => self.refer(&format!("{}:{target}", self.scheme)),
            _ if target.starts_with('/') => {
                self.refer(&format!("{}://{}{target}", self.scheme, self.authority))
            }
            _ if target.contains("://") => self.refer(target),
            _ => {
                Err(unreachable(self, format!("a relative redirect to {target} is not supported")))
            }
        }
    }

    pub(super) fn in_full(&self) -> String {
        if self.query.is_empty() { self.to_string() } else { format!("{self}?{}", self.query) }
    }
}

impl Display for Url {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(formatter, "{}://{}{}", self.scheme, self.authority, self.path)
    }
}

fn escape(text: impl Display) -> String {
    utf8_percent_encode(&text.to_string(), RESERVED).to_string()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_redirect_keeps_or_gains_tls_and_never_loses_it() {
        let lead = |from, to| Url::parse(from).unwrap().resolve(to).map(|url| url.to_string());
        assert_eq!(lead("https://a:1/x", "/y").unwrap(), "https://a:1/y");
        assert_eq!(lead("HTTPS://a:1/x", "//b/y").unwrap(), "https://b/y");
        assert_eq!(lead("a:1", "https://a:2").unwrap(), "https://a:2");
        let refused = lead("https://a:1", "HTTP://a:2/y?z").unwrap_err().to_string();
        assert!(refused.ends_with("it points to http://a:2, which is not encrypted"), "{refused}");
    }
}
