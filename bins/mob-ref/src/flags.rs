//! The flags that several commands take.

use std::ffi::OsString;

use anyhow::Result;
use howdah_cli::Session;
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
        Ok(Root::open(&session.locate_hbase_root(self.root.as_ref(), "give --root")?)?)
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
