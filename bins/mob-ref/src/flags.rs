//! The flags that several commands take.

use std::ffi::OsString;

use anyhow::{Context, Result};
use hadoop_io::conf::Configuration;
use howdah_cli::Session;
use mob_ref::{Location, Root, Selection, TableName};

#[derive(clap::Args)]
pub(crate) struct RootFlag {
    /// HBase's root directory: a local path or hdfs:// [default: hbase.rootdir in $HBASE_CONF_DIR]
    #[arg(long, value_name = "HBASE_ROOT")]
    root: Option<OsString>,
}

#[derive(clap::Args)]
pub(crate) struct SelectionFlags {
    /// Only this table, written TABLE or NAMESPACE:TABLE [default: all tables]
    table: Option<TableName>,

    /// Only this column family [default: all families]
    family: Option<String>,
}

impl RootFlag {
    pub(crate) fn open(&self, session: &Session) -> Result<Root> {
        let location = match &self.root {
            Some(root) => session.locate(root)?,
            None => configured_dir(&Configuration::for_hbase()?, "hbase.rootdir", session)?
                .context("give --root, or set HBASE_CONF_DIR to the folder of hbase-site.xml")?,
        };
        Ok(Root::open(&location)?)
    }
}

impl SelectionFlags {
    pub(crate) fn into_selection(self) -> Selection {
        match (self.table, self.family) {
            (Some(table), Some(family)) => Selection::Family(table, family),
            (Some(table), None) => Selection::Table(table),
            (None, _) => Selection::All,
        }
    }
}

/// The directory that a setting names. As in HBase, a bare path is in the default file system.
pub(crate) fn configured_dir(
    settings: &Configuration,
    name: &str,
    session: &Session,
) -> Result<Option<Location>> {
    let Some(directory) = settings.get(name) else { return Ok(None) };
    Ok(Some(match settings.get("fs.defaultFS") {
        Some(default) if directory.starts_with('/') => {
            session.locate(default)?.with_path(directory)
        }
        _ => session.locate(directory)?,
    }))
}
