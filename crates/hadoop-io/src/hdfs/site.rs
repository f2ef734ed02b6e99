//! What the site files say of a URI's authority.

use std::collections::HashMap;
use std::io;
use std::net::ToSocketAddrs;
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::Duration;

use crate::conf::{Configuration, Directories};
use crate::locator::Uri;

const DEFAULT_PORT: u16 = 8020;

/// The time-outs of the client's sockets, with Hadoop's defaults in milliseconds.
const SOCKET_TIMEOUTS: [(&str, u64); 3] = [
    ("ipc.client.connect.timeout", 20_000),
    ("ipc.client.rpc-timeout.ms", 120_000),
    ("dfs.client.socket-timeout", 60_000),
];

/// The settings of each directory that has been read.
#[derive(Default)]
pub(super) struct Sites(HashMap<PathBuf, Arc<Configuration>>);

/// The NameNodes behind one name.
pub(super) struct NameNodes {
    /// `hdfs://NAME_SERVICE` or `hdfs://HOST:PORT`.
    pub(super) prefix: String,
    /// The name, if it is that of an HA name service.
    pub(super) name_service: Option<String>,
    /// Each one's `HOST:PORT`.
    pub(super) addresses: Vec<String>,
}

impl Sites {
    /// The settings for `uri`, and its authority or the default one. They are Hadoop's, unless only
    /// HBase's know the name.
    pub(super) fn resolve(
        &mut self,
        uri: &Uri<'_>,
        directories: &Directories,
    ) -> io::Result<(Arc<Configuration>, String)> {
        let hadoop = directories.hadoop.iter().map(|path| (path, "HADOOP_CONF_DIR", None));
        let hbase = directories.hbase.iter();
        let hbase = hbase.map(|path| (path, "HBASE_CONF_DIR", Some("hbase-site.xml")));
        let mut first = None;
        for (directory, variable, own_file) in hadoop.chain(hbase) {
            let site = self.load(directory, variable, own_file)?;
            let authority = match uri.authority {
                "" => default_authority(&uri.scheme, &site),
                typed => Some(typed.to_owned()),
            };
            match authority {
                Some(name) if uri.authority.is_empty() || knows(&site, &uri.scheme, &name) => {
                    return Ok((site, name));
                }
                _ => drop(first.get_or_insert(site)),
            }
        }
        if uri.authority.is_empty() {
            let scheme = &uri.scheme;
            return Err(io::Error::other(format!(
                "it names no cluster, and no core-site.xml in HADOOP_CONF_DIR has an fs.defaultFS \
                 that starts with {scheme}://"
            )));
        }
        Ok((first.unwrap_or_default(), uri.authority.to_owned()))
    }

    fn load(
        &mut self,
        directory: &Path,
        variable: &str,
        own_file: Option<&str>,
    ) -> io::Result<Arc<Configuration>> {
        if let Some(site) = self.0.get(directory) {
            return Ok(Arc::clone(site));
        }
        // Going on without it would mean going on without Kerberos and the name services.
        if !directory.is_dir() {
            let directory = directory.display();
            return Err(io::Error::other(format!(
                "{variable} is {directory}, which is no directory"
            )));
        }
        let files = ["core-site.xml", "hdfs-site.xml"].into_iter().chain(own_file);
        // As text, so that a missing include is not taken for a missing path in HDFS.
        let site = Configuration::load(files.map(|name| directory.join(name)))
            .map_err(|error| io::Error::other(error.to_string()))?;
        Ok(Arc::clone(self.0.entry(directory.to_owned()).or_insert(Arc::new(site))))
    }
}

fn default_authority(scheme: &str, site: &Configuration) -> Option<String> {
    let default = site.get("fs.defaultFS").or_else(|| site.get("fs.default.name"));
    let default = default.as_deref().and_then(Uri::parse);
    match default.filter(|uri| uri.scheme == scheme && !uri.authority.is_empty()) {
        Some(uri) => Some(uri.authority.to_owned()),
        None if scheme == "viewfs" => {
            let name = site.get("fs.viewfs.mounttable.default.name.key");
            Some(name.unwrap_or_else(|| "default".into())).filter(|name| knows(site, scheme, name))
        }
        None => None,
    }
}

fn knows(site: &Configuration, scheme: &str, authority: &str) -> bool {
    if scheme == "viewfs" {
        let prefix = format!("fs.viewfs.mounttable.{authority}.link");
        return site.settings().any(|setting| setting.name.starts_with(&prefix));
    }
    split_port(authority).1.is_some()
        || site.setting(&format!("dfs.ha.namenodes.{authority}")).is_some()
}

fn split_port(authority: &str) -> (&str, Option<&str>) {
    match authority.rsplit_once(':') {
        Some((host, port)) if !port.ends_with(']') => (host, Some(port)),
        _ => (authority, None),
    }
}

/// The value of a setting that the client cannot do without.
pub(super) fn required(site: &Configuration, name: &str) -> io::Result<String> {
    match site.get(name) {
        Some(value) if !value.contains("${") => Ok(value),
        Some(value) => Err(format!("{name} is {value}, whose variable is not set")),
        None => Err(format!("the site files do not set {name}")),
    }
    .map_err(io::Error::other)
}

impl NameNodes {
    pub(super) fn named(authority: &str, site: &Configuration) -> io::Result<Self> {
        let (host, port) = split_port(authority);
        let Some(ids) = ids(host, site) else {
            let address = with_port(host, port)?;
            let prefix = format!("hdfs://{address}");
            return Ok(Self { prefix, name_service: None, addresses: vec![address] });
        };
        let address = |id: &String| {
            let address = required(site, &format!("dfs.namenode.rpc-address.{host}.{id}"))?;
            let (host, port) = split_port(&address);
            with_port(host, port)
        };
        Ok(Self {
            prefix: format!("hdfs://{host}"),
            name_service: Some(host.to_owned()),
            addresses: ids.iter().map(address).collect::<io::Result<_>>()?,
        })
    }

    /// Replaces each host by all its addresses, where one name stands for several NameNodes.
    pub(super) fn resolved(&self, site: &Configuration) -> io::Result<Vec<String>> {
        let setting = |name| site.get(&format!("dfs.client.failover.resolve-needed.{name}"));
        let is_needed = self.name_service.as_ref().and_then(setting);
        if !is_needed.is_some_and(|value| value.eq_ignore_ascii_case("true")) {
            return Ok(self.addresses.clone());
        }
        let mut resolved = Vec::new();
        for address in &self.addresses {
            let found = address.to_socket_addrs()?.filter(|address| address.is_ipv4());
            resolved.extend(found.map(|address| address.to_string()));
        }
        Ok(resolved)
    }

    /// The settings for hdfs-native, which neither expands nor trims them.
    pub(super) fn client_settings(
        &self,
        site: &Configuration,
        socket_timeout: Duration,
    ) -> HashMap<String, String> {
        let names = site.settings().map(|setting| &setting.name);
        // An observer lags behind, and to it a new file is a missing one.
        let names = names.filter(|name| !name.starts_with("dfs.client.failover.proxy.provider"));
        let mut settings: HashMap<_, _> =
            names.filter_map(|name| Some((name.clone(), site.get(name)?))).collect();
        for (name, default) in SOCKET_TIMEOUTS {
            let set = site.get(name).and_then(|value| value.parse().ok()).filter(|&set| set > 0);
            let millis = u128::from(set.unwrap_or(default)).min(socket_timeout.as_millis().max(1));
            settings.insert(name.to_owned(), millis.to_string());
        }
        if let Some(name) = &self.name_service {
            let ids: Vec<_> = (0..self.addresses.len()).map(|id| id.to_string()).collect();
            settings.insert(format!("dfs.ha.namenodes.{name}"), ids.join(","));
            for (id, address) in ids.iter().zip(&self.addresses) {
                settings.insert(format!("dfs.namenode.rpc-address.{name}.{id}"), address.clone());
            }
        }
        settings
    }
}

fn ids(name_service: &str, site: &Configuration) -> Option<Vec<String>> {
    let list = site.get(&format!("dfs.ha.namenodes.{name_service}"))?;
    Some(list.split(',').map(str::trim).filter(|id| !id.is_empty()).map(Into::into).collect())
}

fn with_port(host: &str, port: Option<&str>) -> io::Result<String> {
    let port = port.map_or(Ok(DEFAULT_PORT), str::parse);
    let port =
        port.map_err(|_| io::Error::other(format!("the port of {host} is no port number")))?;
    Ok(format!("{host}:{port}"))
}
