//! The flags that several commands take.

use std::ffi::OsString;

use anyhow::{Context, Result};
use howdah_cli::Session;
use mob_ref::conf::Configuration;
use mob_ref::{Root, Selection, TableName};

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
            None => session
                .locator()
                .locate_setting(&Configuration::for_hbase()?, "hbase.rootdir")?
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
