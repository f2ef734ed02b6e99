//! HBase's Thrift gateways in several settings at once, each with the site file of its edge node.

use std::fs::{self, File};
use std::io::{BufRead, BufReader};
use std::path::PathBuf;
use std::process::{Command, Stdio};

use anyhow::{Context, Result};

use super::Edge;
use crate::process::Background;
use crate::project::root;

const QOP: &str = "hbase.thrift.security.qop";

#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum Kind {
    /// With this `hbase.thrift.security.qop`.
    Sasl(&'static str),
    Http,
    /// With this key store in the cluster's `tls`.
    Https(&'static str),
    Plain,
    /// And framed, without Kerberos.
    Compact,
}

pub(super) struct Gateway {
    pub(super) api: u8,
    pub(super) kind: Kind,
    pub(super) address: String,
    conf_dir: PathBuf,
}

/// One JVM, which is killed when this is dropped.
pub(super) struct Gateways {
    pub(super) all: Vec<Gateway>,
    process: Background,
}

impl Gateways {
    pub(super) fn start(edge: &Edge<'_>, wanted: &[(u8, Kind)]) -> Result<Self> {
        let log = edge.of_cluster("logs/gateways.log");
        let mut java = edge.cluster.short_java(root("xtask/java/secure/Gateways.java"));
        java.args(
            wanted.iter().map(|(api, kind)| format!("{api} {}", kind.settings(edge).join(" "))),
        );
        java.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(File::create(&log)?);
        let mut gateways = Self { all: Vec::new(), process: Background(java.spawn()?) };
        let mut ports =
            BufReader::new(gateways.process.0.stdout.take().context("no pipe")?).lines();
        for &(api, kind) in wanted {
            let port =
                ports.next().with_context(|| format!("no gateway: see {}", log.display()))??;
            let conf_dir = edge.local(&format!("conf-{port}"));
            fs::create_dir_all(&conf_dir)?;
            let shared = fs::read_to_string(edge.cluster.conf_dir().join("hbase-site.xml"))?;
            fs::write(
                conf_dir.join("hbase-site.xml"),
                with_settings(&shared, &kind.settings(edge)),
            )?;
            gateways.all.push(Gateway {
                api,
                kind,
                address: format!("localhost:{port}"),
                conf_dir,
            });
        }
        Ok(gateways)
    }

    pub(super) fn find(&self, kind: Kind) -> Result<&Gateway> {
        self.all.iter().find(|gateway| gateway.kind == kind).context("no such gateway")
    }
}

impl Gateway {
    /// As [`Edge::command`], with the gateway's site file. `GATE` stands for `address`.
    pub(super) fn command(&self, edge: &Edge<'_>, line: &str, address: &str) -> Result<Command> {
        let mut command = edge.command(&line.replace("GATE", address))?;
        command.env("HBASE_CONF_DIR", &self.conf_dir);
        Ok(command)
    }
}

impl Kind {
    fn settings(self, edge: &Edge<'_>) -> Vec<String> {
        let (http, ssl) = ("hbase.regionserver.thrift.http=true".to_owned(), "hbase.thrift.ssl");
        match self {
            Self::Sasl(qop) => vec![format!("{QOP}={qop}")],
            Self::Plain => vec![format!("{QOP}=")],
            Self::Compact => {
                let on = |name| format!("hbase.regionserver.thrift.{name}=true");
                vec![format!("{QOP}="), on("compact"), on("framed")]
            }
            Self::Http => vec![format!("{QOP}="), http],
            Self::Https(store) => vec![
                http,
                format!("{ssl}.enabled=true"),
                format!("{ssl}.keystore.store={}", edge.of_cluster("tls").join(store).display()),
                format!("{ssl}.keystore.type=pkcs12"),
                format!("{ssl}.keystore.password=testing"),
            ],
        }
    }
}

/// The cluster's site files have a line for each setting.
fn with_settings(site: &str, settings: &[String]) -> String {
    let pairs = || settings.iter().filter_map(|setting| setting.split_once('='));
    let is_kept = |line: &&str| !pairs().any(|(name, _)| line.contains(&format!(">{name}<")));
    let added: String = pairs()
        .map(|(name, value)| {
            format!("<property><name>{name}</name><value>{value}</value></property>")
        })
        .collect();
    site.lines()
        .filter(is_kept)
        .collect::<String>()
        .replace("</configuration>", &(added + "</configuration>"))
}
