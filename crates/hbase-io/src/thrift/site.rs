//! A gateway's settings in `hbase-site.xml`.

use hadoop_io::conf::Configuration;
use hadoop_io::kerberos::Principal;

use super::{Protection, Protocol, ThriftOptions, Transport};
use crate::{Error, Result};

const QOP: &str = "hbase.thrift.security.qop";
const PORT: &str = "hbase.regionserver.thrift.port";

impl ThriftOptions {
    /// The gateway at `HOST[:PORT]`, as a gateway that read these settings would listen: its port,
    /// transport, protocol, protection and principal.
    ///
    /// ```no_run
    /// use hbase_io::{Configuration, ThriftOptions};
    ///
    /// let options = ThriftOptions::from_site("gateway", &Configuration::for_hbase()?)?;
    /// # Ok::<(), hbase_io::Error>(())
    /// ```
    pub fn from_site(address: &str, site: &Configuration) -> Result<Self> {
        let word = |name: &str| site.get(name).unwrap_or_default().to_ascii_lowercase();
        let is_on = |name| word(&format!("hbase.regionserver.thrift.{name}")) == "true";
        let unknown = |name: &str| {
            let file = site.setting(name).map(|it| it.file.clone()).unwrap_or_default();
            Error::damaged(file.display(), format!("{name} cannot be {}", word(name)))
        };
        let server = word("hbase.regionserver.thrift.server.type");
        let is_framed =
            is_on("framed") || matches!(&*server, "hsha" | "nonblocking" | "threadedselector");
        let transport = match is_on("http") {
            true if word("hbase.thrift.ssl.enabled") == "true" => Transport::Https,
            true => Transport::Http,
            false if is_framed => Transport::Framed,
            false => Transport::Buffered,
        };
        let mut options = Self::new(address).with_transport(transport);
        if is_on("compact") {
            options.protocol = Protocol::Compact;
        }
        if let Some(port) = site.get(PORT) {
            options.usual_port = port.parse().map_err(|_| unknown(PORT))?;
        }
        options.protection = match site.get(QOP) {
            Some(name) => Some(Protection::named(&name).ok_or_else(|| unknown(QOP))?),
            // Over HTTP, the gateway of a secured HBase asks for Kerberos whatever the setting.
            None => (options.is_http() && word("hbase.security.authentication") == "kerberos")
                .then_some(Protection::Authentication),
        };
        let own = site.get("hbase.thrift.kerberos.principal");
        if let Some(principal) = site.get("hbase.thrift.spnego.principal").or(own.clone()) {
            options.http_principal = Principal::new(principal);
        }
        options.sasl_principal = own.map_or(options.sasl_principal, Principal::new);
        Ok(options)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn options(settings: &str) -> Result<ThriftOptions> {
        let property = |pair: &str| {
            let (name, value) = pair.split_once('=').unwrap();
            format!("<property name='hbase.{name}' value='{value}'/>")
        };
        let file = tempfile::NamedTempFile::new().unwrap();
        let settings = settings.replace("rt.", "regionserver.thrift.");
        std::fs::write(&file, settings.split(' ').map(property).collect::<String>()).unwrap();
        ThriftOptions::from_site("gate", &Configuration::load([&file]).unwrap())
    }

    #[test]
    fn settings_are_read_as_a_gateway_reads_them() {
        use Protection::{Authentication, Integrity, Privacy};
        use Transport::{Buffered, Framed, Http, Https};
        for (settings, expected) in [
            ("security.authentication=kerberos thrift.ssl.enabled=true", (Buffered, None)),
            ("rt.server.type=hsha", (Framed, None)),
            ("thrift.security.qop=Auth-Int", (Buffered, Some(Integrity))),
            (
                "rt.http=TRUE rt.framed=true security.authentication=kerberos",
                (Http, Some(Authentication)),
            ),
            (
                "rt.http=true thrift.ssl.enabled=true thrift.security.qop=privacy",
                (Https, Some(Privacy)),
            ),
        ] {
            let options = options(settings).unwrap();
            assert_eq!((options.transport, options.protection), expected, "{settings}");
            options.check().unwrap();
        }
        assert_eq!(options("rt.port=9191").unwrap().address(), "gate:9191");
        let web = options("rt.http=true thrift.kerberos.principal=own/_HOST").unwrap();
        assert_eq!(web.principal(), Principal::new("own/_HOST"));
    }

    #[test]
    fn protection_that_cannot_be_had_is_refused() {
        for (settings, cause) in [
            ("thrift.security.qop=secret", "qop cannot be secret"),
            ("thrift.security.qop=integrity rt.http=true", "plain HTTP cannot give"),
            ("thrift.security.qop=auth rt.framed=true", "framed transport"),
        ] {
            let error = options(settings).and_then(|it| it.check()).unwrap_err().to_string();
            assert!(error.contains(cause), "{error}");
        }
    }
}
