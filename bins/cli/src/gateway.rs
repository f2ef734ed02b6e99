//! The flags that say how to reach a Thrift gateway.

use std::num::NonZero;
use std::time::Duration;

use anyhow::{Result, anyhow};
use clap::{Parser, ValueEnum};
use hadoop_io::conf::Configuration;
use hbase_io::{Principal, Protection, Protocol, ThriftApi, ThriftOptions, Transport};

use crate::Session;

/// Flags for a command that talks to Thrift gateways. They override `hbase-site.xml`.
#[derive(Parser, Clone, Debug)]
#[command(about = None, long_about = None, next_help_heading = "Thrift options")]
#[group(id = GatewayFlags::GROUP)]
pub struct GatewayFlags {
    /// The gateway's service [default: ask the gateway]
    #[arg(long, value_name = "1|2", value_parser = clap::value_parser!(u8).range(1..=2))]
    thrift_api: Option<u8>,

    /// How it encodes values [default: as in hbase-site.xml, else binary]
    #[arg(long, value_enum, ignore_case = true)]
    protocol: Option<ProtocolName>,

    /// How it carries messages [default: as in hbase-site.xml, else buffered]
    #[arg(long, value_enum, ignore_case = true)]
    transport: Option<TransportName>,

    /// The same as --transport framed
    #[arg(long, conflicts_with = "transport")]
    framed: bool,

    /// Require Kerberos with at least this protection [default: as in hbase-site.xml, else none]
    #[arg(long, value_enum, ignore_case = true)]
    qop: Option<QopName>,

    /// Its Kerberos principal [default: as in hbase-site.xml, else hbase/_HOST or HTTP/_HOST]
    #[arg(long, value_name = "NAME")]
    principal: Option<String>,

    /// Reconnect when it is silent for this long [default: 120]
    #[arg(long, value_name = "SECONDS")]
    timeout: Option<NonZero<u32>>,
}

#[derive(ValueEnum, Clone, Copy, Debug)]
enum ProtocolName {
    Binary,
    Compact,
}

#[derive(ValueEnum, Clone, Copy, Debug)]
enum TransportName {
    Buffered,
    Framed,
    Http,
    Https,
}

#[derive(ValueEnum, Clone, Copy, Debug)]
enum QopName {
    None,
    #[value(alias = "authentication")]
    Auth,
    #[value(alias = "integrity")]
    AuthInt,
    #[value(alias = "privacy")]
    AuthConf,
}

impl GatewayFlags {
    /// The id of the group of these flags, for clap's rules.
    pub const GROUP: &str = "gateway";

    /// The gateway at `HOST[:PORT]`. `query` holds flags for it alone, as `name=value&name=value`.
    pub fn options(&self, address: &str, query: &str, session: &Session) -> Result<ThriftOptions> {
        let words = query.split('&').filter(|it| !it.is_empty()).map(|it| format!("--{it}"));
        let own =
            Self::try_parse_from([String::new()].into_iter().chain(words)).map_err(|error| {
                anyhow!(
                    "?{query}: {}",
                    error
                        .to_string()
                        .lines()
                        .next()
                        .unwrap_or_default()
                        .trim_start_matches("error: ")
                )
            })?;
        let options = ThriftOptions::from_site(address, &Configuration::for_hbase()?)?;
        Ok(own.apply(self.apply(options.with_trust(session.trust()))))
    }

    /// The flags that were given, for the same command on another machine.
    pub fn words(&self) -> Vec<String> {
        fn name(value: Option<impl ValueEnum>) -> Option<String> {
            Some(value?.to_possible_value()?.get_name().to_owned())
        }
        let values = [
            ("thrift-api", self.thrift_api.map(|api| api.to_string())),
            ("protocol", name(self.protocol)),
            ("transport", name(self.transport())),
            ("qop", name(self.qop)),
            ("principal", self.principal.clone()),
            ("timeout", self.timeout.map(|seconds| seconds.to_string())),
        ];
        values
            .into_iter()
            .filter_map(|(flag, value)| Some(format!("--{flag}={}", value?)))
            .collect()
    }

    fn transport(&self) -> Option<TransportName> {
        self.transport.or(self.framed.then_some(TransportName::Framed))
    }

    fn apply(&self, mut options: ThriftOptions) -> ThriftOptions {
        if let Some(api) = self.thrift_api {
            options =
                options.with_api(Some(if api == 1 { ThriftApi::One } else { ThriftApi::Two }));
        }
        if let Some(protocol) = self.protocol {
            options = options.with_protocol(match protocol {
                ProtocolName::Binary => Protocol::Binary,
                ProtocolName::Compact => Protocol::Compact,
            });
        }
        if let Some(transport) = self.transport() {
            options = options.with_transport(match transport {
                TransportName::Buffered => Transport::Buffered,
                TransportName::Framed => Transport::Framed,
                TransportName::Http => Transport::Http,
                TransportName::Https => Transport::Https,
            });
        }
        if let Some(qop) = self.qop {
            options = options.with_protection(match qop {
                QopName::None => None,
                QopName::Auth => Some(Protection::Authentication),
                QopName::AuthInt => Some(Protection::Integrity),
                QopName::AuthConf => Some(Protection::Privacy),
            });
        }
        if let Some(principal) = &self.principal {
            options = options.with_principal(Principal::new(principal));
        }
        if let Some(seconds) = self.timeout {
            options = options.with_timeout(Duration::from_secs(seconds.get().into()));
        }
        options
    }
}
