//! The web addresses of NameNodes, from the site files.

use hadoop_io::conf::Configuration;
use hadoop_io::http::{Scheme, Url};

use crate::{Error, Result};

/// The web addresses that `name` stands for, with the scheme and ports of `hdfs-site.xml`.
///
/// It is a web address, in which the scheme and the port may be left out; a name service, which
/// gives all its NameNodes; or an `hdfs://` URI. `None` means `fs.defaultFS`. Where
/// `dfs.http.policy` offers HTTPS, that is used unless `name` says `http://`.
///
/// ```
/// use fsimage::{conf::Configuration, namenode_urls};
///
/// assert_eq!(namenode_urls(Some("hdfs://nn:8020"), &Configuration::default())?, ["http://nn:9870"]);
/// # Ok::<(), fsimage::Error>(())
/// ```
///
/// # Errors
///
/// If `name` is malformed, or the site files do not say where it is.
pub fn namenode_urls(name: Option<&str>, site: &Configuration) -> Result<Vec<String>> {
    let default = site.get("fs.defaultFS").filter(|uri| uri.starts_with("hdfs://"));
    let name = name.filter(|name| !matches!(*name, "hdfs://" | "hdfs:///")).or(default.as_deref());
    let name = name.ok_or_else(|| {
        Error::Fetch(
            "no NameNode was named, and the site files give no hdfs:// fs.defaultFS".into(),
        )
    })?;
    let scheme = Scheme::of_policy(site, "dfs.http.policy")?;
    let rpc = name.strip_prefix("hdfs://").and_then(|rest| rest.split('/').next());
    let service = rpc.unwrap_or(name);
    let services = site.get("dfs.nameservices").unwrap_or_default();
    let suffixes = match site.get(&format!("dfs.ha.namenodes.{service}")) {
        Some(ids) => ids.split(',').map(|id| format!(".{service}.{}", id.trim())).collect(),
        None if services.split(',').any(|it| it.trim() == service) => vec![format!(".{service}")],
        None => {
            let url = match rpc {
                Some(_)
                    if default.as_deref().map(|it| it.trim_end_matches('/'))
                        == Some(name.trim_end_matches('/')) =>
                {
                    configured(site, scheme, "", service)?
                }
                Some(_) => Url::parse_with(scheme, Url::parse(service)?.host())?,
                None => Url::parse_with(scheme, name)?,
            };
            let usual = configured(site, url.scheme(), "", url.host())?;
            return Ok(vec![url.server(usual.port().unwrap_or_default()).to_string()]);
        }
    };
    let url = |suffix: &String| {
        let setting = format!("dfs.namenode.rpc-address{suffix}");
        let rpc =
            site.get(&setting).ok_or_else(|| Error::Fetch(format!("{setting} is not set")))?;
        Ok(configured(site, scheme, suffix, &rpc)?.to_string())
    };
    suffixes.iter().map(url).collect()
}

/// The web port of Hadoop 3.
pub(super) fn usual_port(scheme: Scheme) -> u16 {
    if scheme == Scheme::Https { 9871 } else { 9870 }
}

/// The web address of the NameNode whose settings end in `suffix`. One that listens on every
/// interface is sought on the host of `rpc`.
fn configured(site: &Configuration, scheme: Scheme, suffix: &str, rpc: &str) -> Result<Url> {
    let get = |suffix| site.get(&format!("dfs.namenode.{scheme}-address{suffix}"));
    let address = get(suffix).or_else(|| get("")).unwrap_or("0.0.0.0".into());
    let address = match address.strip_prefix("0.0.0.0") {
        Some(port) => format!("{}{port}", Url::parse(rpc)?.host()),
        None => address,
    };
    Ok(Url::parse_with(scheme, &address)?.server(usual_port(scheme)))
}

#[cfg(test)]
mod tests {
    use super::*;

    fn urls(name: Option<&str>, settings: &str) -> String {
        let property = |pair: &str| {
            let (name, value) = pair.split_once('=').unwrap();
            format!("<property name='{name}' value='{value}'/>")
        };
        let file = tempfile::NamedTempFile::new().unwrap();
        std::fs::write(&file, settings.split_whitespace().map(property).collect::<String>())
            .unwrap();
        let urls = namenode_urls(name, &Configuration::load([&file]).unwrap());
        urls.map_or_else(|error| error.to_string(), |urls| urls.join(" "))
    }

    #[test]
    fn a_single_namenode() {
        let site = "fs.defaultFS=hdfs://nn:8020 dfs.http.policy=HTTP_AND_HTTPS \
                    dfs.namenode.https-address=web:50470";
        for (name, expected) in [
            (None, "https://web:50470"),
            (Some("hdfs:///"), "https://web:50470"),
            (Some("hdfs://other:8020/path"), "https://other:50470"),
            (Some("other:1"), "https://other:1"),
            (Some("http://other"), "http://other:9870"),
        ] {
            assert_eq!(urls(name, site), expected);
        }
        assert!(urls(None, "fs.defaultFS=file:///").contains("no NameNode was named"));
        assert!(urls(Some("nn"), "dfs.http.policy=HTTPS").contains("no known policy"));
    }

    #[test]
    fn a_name_service() {
        let site = "fs.defaultFS=hdfs://north dfs.http.policy=https_only dfs.ha.namenodes.north=a,b \
                    dfs.namenode.rpc-address.north.a=one:8020 dfs.namenode.rpc-address.north.b=two:8020 \
                    dfs.namenode.https-address.north.b=0.0.0.0:2 dfs.nameservices=north,south \
                    dfs.namenode.rpc-address.south=three:8020";
        assert_eq!(urls(None, site), "https://one:9871 https://two:2");
        assert_eq!(urls(Some("south"), site), "https://three:9871");
    }
}
