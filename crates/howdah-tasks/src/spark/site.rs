//! The settings that tasks need, as site files that stand alone.

use std::collections::BTreeMap;

use hadoop_io::conf::{Configuration, Directories};
use howdah_core::Result;
use quick_xml::escape::escape;

/// For each variable, the files of the directory that it is to name.
pub(super) type Files = BTreeMap<&'static str, BTreeMap<&'static str, String>>;

/// How the settings of an HDFS or HBase client start. Site files also hold the keys to other
/// stores, which must not travel.
const WANTED: [&str; 10] = [
    "dfs.",
    "fs.default",
    "fs.permissions.",
    "fs.viewfs.",
    "hadoop.rpc.",
    "hadoop.security.authentication",
    "hadoop.security.key.provider.",
    "hadoop.security.token.",
    "hbase.",
    "ipc.",
];

/// A directory that this machine lacks is left out, so that a task uses its executor's.
pub(super) fn for_tasks(directories: &Directories) -> Result<Files> {
    let mut files = Files::new();
    if directories.hadoop.is_some() {
        let text = site_file(&Configuration::load(directories.hadoop_files())?);
        files.insert("HADOOP_CONF_DIR", [("core-site.xml", text)].into());
    }
    if directories.hbase.is_some() {
        let text = site_file(&Configuration::load(directories.hbase_files())?);
        files.insert("HBASE_CONF_DIR", [("hbase-site.xml", text)].into());
    }
    Ok(files)
}

fn site_file(configuration: &Configuration) -> String {
    let may_travel =
        |name: &&str| WANTED.iter().any(|start| name.starts_with(start)) && !is_secret(name);
    let mut text = "<configuration>\n".to_owned();
    for name in configuration.settings().map(|setting| &*setting.name).filter(may_travel) {
        let (value, name) = (escape(configuration.get(name).unwrap_or_default()), escape(name));
        text += &format!("<property><name>{name}</name><value>{value}</value></property>\n");
    }
    text + "</configuration>\n"
}

fn is_secret(name: &str) -> bool {
    let name = name.to_ascii_lowercase();
    // A mount's name ends with its path, which can be any word.
    !name.starts_with("fs.viewfs.")
        && (name.ends_with("pass") || ["passw", "secret"].iter().any(|word| name.contains(word)))
}

#[cfg(test)]
mod tests {
    use std::fs;

    use super::*;

    #[test]
    fn settings_travel_filled_in_and_without_secrets() {
        let folder = tempfile::tempdir().unwrap();
        let properties = [
            ("host", "north"),
            ("fs.defaultFS", "hdfs://${host}/&lt;a&amp;b&gt;"),
            ("fs.viewfs.mounttable.north.link./secrets", "hdfs://south/"),
            ("fs.s3a.access.key", "hush"),
            ("hbase.thrift.ssl.keystore.keyPassword", "hush"),
        ];
        let property = |(name, value)| {
            format!("<property><name>{name}</name><value>{value}</value></property>")
        };
        let text = format!("<configuration>{}</configuration>", properties.map(property).concat());
        let file = folder.path().join("core-site.xml");
        fs::write(&file, text).unwrap();

        let hadoop = Some(folder.path().to_owned());
        let files = for_tasks(&Directories { hadoop, ..Directories::default() }).unwrap();
        assert_eq!(files.len(), 1);
        fs::write(&file, &files["HADOOP_CONF_DIR"]["core-site.xml"]).unwrap();
        let sent = Configuration::load([file]).unwrap();
        assert_eq!(sent.settings().count(), 2);
        assert_eq!(sent.get("fs.defaultFS").unwrap(), "hdfs://north/<a&b>");
    }
}
