//! Answering "is this file there?" from one listing of each directory.

use std::ffi::OsString;
use std::io::{self, ErrorKind};
use std::sync::{Arc, Mutex, OnceLock};

use foldhash::{HashMap, HashSet};
use hbase_io::{Area, BackReference, Link, Root, TableName, is_plain_name};
use howdah_core::{Error, Location, lock};

/// The MOB directories of one family name, in any table, each listed when first asked for.
pub(crate) struct Listings {
    pub(crate) root: Root,
    pub(crate) family: String,
    directories: Mutex<HashMap<Key, Arc<Listing>>>,
}

/// An area, a table and, unless it is the table's MOB pseudo-region, a region.
type Key = (Area, TableName, Option<String>);

pub(crate) struct Listing {
    pub(crate) directory: Location,
    /// An absent directory is empty.
    names: OnceLock<io::Result<HashSet<String>>>,
    /// The names of the links among them, by the file that each stands for.
    links: OnceLock<HashMap<String, Vec<String>>>,
}

impl Listings {
    pub(crate) fn new(root: &Root, family: &str) -> Self {
        Self { root: root.clone(), family: family.to_owned(), directories: Mutex::default() }
    }

    pub(crate) fn of_table(&self, area: Area, table: &TableName) -> Arc<Listing> {
        self.get((area, table.clone(), None), || self.root.mob_dir(area, table, &self.family))
    }

    /// Where the file that `link` stands for is, if anywhere.
    pub(crate) fn find_target(&self, link: &Link) -> Result<Option<Location>, Error> {
        let region = (link.region != link.table.mob_region()).then(|| link.region.clone());
        for area in Area::ALL {
            let directory = || self.root.target_dir(area, link, &self.family);
            let listing = self.get((area, link.table.clone(), region.clone()), directory);
            if let Some(location) = listing.find(&link.file)? {
                return Ok(Some(location));
            }
        }
        Ok(None)
    }

    fn get(&self, key: Key, directory: impl FnOnce() -> Location) -> Arc<Listing> {
        let mut directories = lock(&self.directories);
        Arc::clone(directories.entry(key).or_insert_with(|| {
            Arc::new(Listing {
                directory: directory(),
                names: OnceLock::new(),
                links: OnceLock::new(),
            })
        }))
    }
}

impl Listing {
    /// A name from a cell is only ever compared, or checked first, so it cannot lead elsewhere.
    pub(crate) fn contains(&self, name: &str) -> Result<bool, Error> {
        match self.names() {
            // A directory that may not be listed can still let each name be looked up.
            Err(Error::Io { cause, .. }) if cause.kind() == ErrorKind::PermissionDenied => {
                Ok(is_plain_name(name) && self.directory.join(name).status_if_exists()?.is_some())
            }
            names => Ok(names?.contains(name)),
        }
    }

    pub(crate) fn find(&self, name: &str) -> Result<Option<Location>, Error> {
        Ok(self.contains(name)?.then(|| self.directory.join(name)))
    }

    /// The links in it that stand for a file called `file`.
    pub(crate) fn links_to(&self, file: &str) -> Result<impl Iterator<Item = Link>, Error> {
        let names = self.names()?;
        let links = self.links.get_or_init(|| {
            let mut links = HashMap::<_, Vec<_>>::default();
            for (name, link) in names.iter().filter_map(|name| Some((name, Link::parse(name)?))) {
                links.entry(link.file).or_default().push(name.clone());
            }
            links
        });
        Ok(links.get(file).into_iter().flatten().filter_map(|name| Link::parse(name)))
    }

    /// Where an archive keeps the back references of `file`, which must be a checked name.
    pub(crate) fn back_references_dir(&self, file: &str) -> Location {
        self.directory.join(format!("{}{file}", BackReference::DIRECTORY_PREFIX))
    }

    /// Lists the back references of `file`. One whose name makes no sense is `None`.
    pub(crate) fn list_back_references(
        &self,
        file: &str,
    ) -> Result<Vec<Option<BackReference>>, Error> {
        let directory = format!("{}{file}", BackReference::DIRECTORY_PREFIX);
        if self.names().is_ok_and(|names| !names.contains(&directory)) {
            return Ok(Vec::new());
        }
        let names = self.directory.join(directory).list_names_if_exists()?.unwrap_or_default();
        // Hadoop's local file system keeps a hidden checksum file beside each file.
        let names =
            names.iter().map(|name| name.to_string_lossy()).filter(|name| !name.starts_with('.'));
        Ok(names.map(|name| BackReference::parse(&name)).collect())
    }

    pub(crate) fn names(&self) -> Result<&HashSet<String>, Error> {
        let names = self.names.get_or_init(|| {
            // Straight from the storage, as sorting a million names would take longer than this.
            match self.directory.storage().list_names(self.directory.path()) {
                Err(error) if error.kind() == ErrorKind::NotFound => Ok(HashSet::default()),
                names => Ok(names?.into_iter().flat_map(OsString::into_string).collect()),
            }
        });
        let copy = |error: &io::Error| io::Error::new(error.kind(), error.to_string());
        names.as_ref().map_err(|error| Error::io("list", &self.directory, copy(error)))
    }
}

/// The name in a reference cell as text, if a MOB file could be called so.
pub(crate) fn file_name(bytes: &[u8]) -> Option<&str> {
    str::from_utf8(bytes).ok().filter(|name| is_plain_name(name))
}
