use std::cmp::Reverse;

use howdah_core::{Entry, Location};

use crate::error::Parsed;
use crate::message::{Message, after_magic};
use crate::{Error, Link, Result, TableName, TableSchema};

/// The most that a table descriptor, region description or file list may hold. HBase's own limit
/// for a file list is the same.
pub(crate) const MAX_METADATA_SIZE: u64 = (16 << 20) + 8;

const SNAPSHOTS: &str = ".hbase-snapshot";

/// HBase's root directory, `hbase.rootdir`, or a copy of it, or the target of a snapshot export.
#[derive(Clone, Debug)]
pub struct Root(Location);

/// A part of the root that is laid out by namespace, table, region and family.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Area {
    /// Live store files.
    Data,
    /// Tables that are being made or dropped.
    Temporary,
    /// Live MOB files.
    Mob,
    /// Retired files, which the cleaner deletes once nothing keeps them.
    Archive,
}

impl Area {
    /// Where a link's target can be. Files only ever move to the archive, so it comes last.
    pub const ALL: [Self; 4] = [Self::Data, Self::Temporary, Self::Mob, Self::Archive];

    fn path(self) -> &'static str {
        match self {
            Self::Data => "data",
            Self::Temporary => ".tmp/data",
            Self::Mob => "mobdir/data",
            Self::Archive => "archive/data",
        }
    }
}

impl Root {
    /// Checks that `location` holds tables or snapshots.
    pub fn open(location: &Location) -> Result<Self> {
        let is_telling = |entry: &Entry| entry.name == Area::Data.path() || entry.name == SNAPSHOTS;
        if location.list()?.iter().any(is_telling) {
            return Ok(Self(location.clone()));
        }
        let reason = format!("not an HBase root: it has neither data nor {SNAPSHOTS}");
        Err(Error::damaged(location, reason))
    }

    /// Where it is.
    pub fn location(&self) -> &Location {
        &self.0
    }

    /// Lists the tables that have a directory in `area`, sorted by name.
    pub fn list_tables(&self, area: Area) -> Result<Vec<TableName>> {
        let (directory, mut tables) = (self.0.join(area.path()), Vec::new());
        for namespace in list_directories(&directory)? {
            let directory = directory.join(&namespace);
            for name in list_directories(&directory)? {
                let table = TableName::new(&namespace, &name);
                tables.push(table.map_err(|error| Error::damaged(directory.join(name), error))?);
            }
        }
        Ok(tables)
    }

    /// Lists the finished snapshots, sorted by name.
    pub fn list_snapshots(&self) -> Result<Vec<String>> {
        list_directories(&self.snapshots_dir())
    }

    /// Lists the families that have a directory for the MOB files of `table`.
    pub fn list_mob_families(&self, table: &TableName) -> Result<Vec<String>> {
        list_directories(&self.table_dir(Area::Mob, table).join(table.mob_region()))
    }

    /// Reads a table's descriptor: the newest that is whole.
    pub fn read_schema(&self, table: &TableName) -> Result<TableSchema> {
        let directory = self.table_dir(Area::Data, table);
        if directory.status_if_exists()?.is_none() {
            return Err(Error::not_found(&self.0, format!("table {table}")));
        }
        let directory = directory.join(".tabledesc");
        let names = directory.list_names_if_exists()?.unwrap_or_default();
        let mut files: Vec<_> =
            names.iter().filter_map(|name| Descriptor::of(name.to_str()?)).collect();
        files.sort_unstable_by_key(|file| Reverse(file.sequence));
        let mut first_error = None;
        for file in files {
            let location = directory.join(file.name);
            let schema = match location.read(MAX_METADATA_SIZE) {
                Err(error) if error.is_being_written() => Err("it is still being written".into()),
                bytes => file.parse(&bytes?),
            };
            match schema {
                // A table's directory can be copied under a new name, and HBase goes by that name.
                Ok(schema) => return Ok(TableSchema { name: table.clone(), ..schema }),
                Err(why) => first_error.get_or_insert(why.in_file(location, "table descriptor")),
            };
        }
        Err(first_error.unwrap_or_else(|| Error::not_found(directory, "table descriptor")))
    }

    /// The directory of `table` in `area`.
    pub fn table_dir(&self, area: Area, table: &TableName) -> Location {
        self.0.join(area.path()).join(table.namespace()).join(table.qualifier())
    }

    /// The directory for a family's MOB files in `area`. The family's name must be a checked one,
    /// such as that of a schema.
    pub fn mob_dir(&self, area: Area, table: &TableName, family: &str) -> Location {
        self.table_dir(area, table).join(table.mob_region()).join(family)
    }

    /// The directory in `area` where the target of a link in `family` would be.
    pub fn target_dir(&self, area: Area, link: &Link, family: &str) -> Location {
        self.table_dir(area, &link.table).join(&link.region).join(family)
    }

    /// The directory of the snapshots.
    pub fn snapshots_dir(&self) -> Location {
        self.0.join(SNAPSHOTS)
    }
}

/// A file called `.tableinfo.SEQUENCE[.LENGTH]`.
struct Descriptor<'a> {
    name: &'a str,
    sequence: u64,
    length: Option<usize>,
}

impl<'a> Descriptor<'a> {
    fn of(name: &'a str) -> Option<Self> {
        let mut numbers = name.strip_prefix(".tableinfo.")?.split('.');
        let sequence = numbers.next()?.parse().ok()?;
        Some(Self { name, sequence, length: numbers.next().map(str::parse).transpose().ok()? })
    }

    fn parse(&self, bytes: &[u8]) -> Parsed<TableSchema> {
        if self.length.is_some_and(|length| length != bytes.len()) {
            return Err("it is not as long as its name says".into());
        }
        TableSchema::from_message(&Message::parse(after_magic(bytes)?)?)
    }
}

/// The names of the visible directories in `directory`, which may be absent.
pub(crate) fn list_directories(directory: &Location) -> Result<Vec<String>> {
    let entries = directory.list_if_exists()?.unwrap_or_default().into_iter();
    let directories = entries.filter(|entry| entry.status.is_dir());
    let names = directories.map(|entry| entry.name.to_string_lossy().into_owned());
    Ok(names.filter(|name| !name.starts_with('.')).collect())
}
