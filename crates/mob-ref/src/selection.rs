use hbase_io::{Area, Root, TableName};

use crate::{Error, Result};

/// The tables and families that [`verify`](crate::verify) or [`orphans`](crate::orphans) looks at.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Selection {
    /// Every family of every table.
    #[default]
    All,
    /// Every family of one table.
    Table(TableName),
    /// One family of one table.
    Family(TableName, String),
}

impl Selection {
    /// The table, if it is limited to one.
    pub fn table(&self) -> Option<&TableName> {
        match self {
            Self::All => None,
            Self::Table(table) | Self::Family(table, _) => Some(table),
        }
    }

    /// The family, if it is limited to one.
    pub fn family(&self) -> Option<&str> {
        match self {
            Self::Family(_, family) => Some(family),
            _ => None,
        }
    }

    pub(crate) fn has_family(&self, name: &str) -> bool {
        self.family().is_none_or(|family| family == name)
    }
}

/// The tables whose cells can be references. Finding none is an error, never a clean result.
pub(crate) fn list_tables(root: &Root) -> Result<Vec<TableName>> {
    let mut tables = root.list_tables(Area::Data)?;
    if tables.is_empty() {
        return Err(Error::BadRequest(format!("{} has no tables", root.location())));
    }
    tables.retain(|table| (table.namespace(), table.qualifier()) != ("hbase", "meta"));
    Ok(tables)
}
