//! A mount table over other file systems. hdfs-native's own needs a fallback, and does not list
//! the mount points.

use std::collections::{BTreeMap, BTreeSet};
use std::io::{self, ErrorKind};
use std::path::Path;
use std::sync::Arc;
use std::time::UNIX_EPOCH;

use howdah_core::{Entry, FileKind, FileWriter, Location, ReadAt, Status, Storage};

use super::names;
use super::site::required;
use crate::Locator;
use crate::conf::Configuration;
use crate::locator::Uri;

/// A directory that exists only because there are mount points below it.
const ABOVE_MOUNTS: Status =
    Status { kind: FileKind::Directory, size: 0, modified: UNIX_EPOCH, mode: 0o555 };

#[derive(Debug)]
pub(super) struct ViewFs {
    prefix: String,
    /// Each mount point's names, and the URI that it leads to. The fallback has no names.
    mounts: BTreeMap<Vec<String>, String>,
    locator: Locator,
}

struct Resolved<'a> {
    mount: &'a [String],
    location: Location,
}

impl ViewFs {
    pub(super) fn new(table: &str, site: &Configuration, locator: Locator) -> io::Result<Self> {
        let start = format!("fs.viewfs.mounttable.{table}.link");
        let mut mounts = BTreeMap::new();
        for name in site.settings().map(|setting| &setting.name) {
            let Some(link) = name.strip_prefix(&start) else { continue };
            let point = match (link, link.strip_prefix('.')) {
                ("Fallback" | "MergeSlash", _) => Vec::new(),
                (_, Some(path)) => names(Path::new(path))?.into_iter().map(Into::into).collect(),
                _ => {
                    let kind = link.split('.').next().unwrap_or(link);
                    let reason =
                        format!("the mount table has a link{kind}, which is not supported");
                    return Err(io::Error::other(reason));
                }
            };
            mounts.insert(point, required(site, name)?);
        }
        if mounts.is_empty() {
            let reason = format!("the site files in HADOOP_CONF_DIR have no {start}.* settings");
            return Err(io::Error::other(reason));
        }
        Ok(Self { prefix: format!("viewfs://{table}"), mounts, locator })
    }

    /// Where `path` leads, through the deepest mount point above it.
    fn resolve(&self, path: &Path) -> io::Result<Resolved<'_>> {
        let names = names(path)?;
        let is_above = |point: &[String]| names.get(..point.len()).is_some_and(|top| top == point);
        let Some((mount, uri)) = self.mounts.iter().rfind(|(point, _)| is_above(point)) else {
            return Err(io::Error::new(ErrorKind::NotFound, "no mount point holds it"));
        };
        let failed = |why| io::Error::other(format!("the mount point /{}: {why}", mount.join("/")));
        if Uri::parse(uri).is_none_or(|uri| uri.scheme == "viewfs") {
            return Err(failed(format!("it leads to {uri}, not to hdfs:// or file://")));
        }
        let top = self.locator.locate(uri).map_err(|error| failed(error.to_string()))?;
        let location = names[mount.len()..].iter().fold(top, |above, name| above.join(name));
        Ok(Resolved { mount, location })
    }

    /// The names in `directory` that are mount points or lead to some.
    fn ways_to_mounts(&self, directory: &Path) -> io::Result<BTreeSet<&str>> {
        let names = names(directory)?;
        let below = self.mounts.keys().filter_map(|point| point.split_at_checked(names.len()));
        let below = below.filter(|(top, _)| *top == names);
        Ok(below.filter_map(|(_, rest)| rest.first()).map(String::as_str).collect())
    }

    fn in_mount<T>(
        &self,
        path: &Path,
        request: impl FnOnce(&dyn Storage, &Path) -> io::Result<T>,
    ) -> io::Result<T> {
        let Resolved { location, .. } = self.resolve(path)?;
        request(location.storage().as_ref(), location.path())
    }

    /// Both ends of a rename. Only within one mount is that one step.
    fn ends(&self, from: &Path, to: &Path) -> io::Result<(Location, Location)> {
        let (from, to) = (self.movable(from)?, self.movable(to)?);
        if from.mount != to.mount {
            let reason = "viewfs cannot rename from one mount point to another";
            return Err(io::Error::new(ErrorKind::CrossesDevices, reason));
        }
        Ok((from.location, to.location))
    }

    fn movable(&self, path: &Path) -> io::Result<Resolved<'_>> {
        let resolved = self.resolve(path)?;
        if resolved.mount.len() == names(path)?.len() || !self.ways_to_mounts(path)?.is_empty() {
            let reason = format!("{} is a mount point, or holds one", path.display());
            return Err(io::Error::new(ErrorKind::ReadOnlyFilesystem, reason));
        }
        Ok(resolved)
    }
}

impl Storage for ViewFs {
    fn uri_prefix(&self) -> &str {
        &self.prefix
    }

    fn status(&self, path: &Path) -> io::Result<Status> {
        if !self.ways_to_mounts(path)?.is_empty() {
            return Ok(ABOVE_MOUNTS);
        }
        self.in_mount(path, |storage, path| storage.status(path))
    }

    fn list(&self, directory: &Path) -> io::Result<Vec<Entry>> {
        let ways = self.ways_to_mounts(directory)?;
        let mut entries = match self.in_mount(directory, |storage, path| storage.list(path)) {
            Err(error) if error.kind() == ErrorKind::NotFound && !ways.is_empty() => Vec::new(),
            other => other?,
        };
        entries.retain(|entry| !entry.name.to_str().is_some_and(|name| ways.contains(name)));
        for name in ways {
            match self.status(&directory.join(name)) {
                Err(error) if error.kind() == ErrorKind::NotFound => {}
                status => entries.push(Entry { name: name.into(), status: status? }),
            }
        }
        Ok(entries)
    }

    fn open(&self, path: &Path) -> io::Result<Arc<dyn ReadAt>> {
        if !self.ways_to_mounts(path)?.is_empty() {
            return Err(ErrorKind::IsADirectory.into());
        }
        self.in_mount(path, |storage, path| storage.open(path))
    }

    fn create(&self, path: &Path, mode: Option<u32>) -> io::Result<Box<dyn FileWriter>> {
        self.in_mount(path, |storage, path| storage.create(path, mode))
    }

    fn create_dir_all(&self, path: &Path, mode: Option<u32>) -> io::Result<()> {
        if self.resolve(path).is_err() && !self.ways_to_mounts(path)?.is_empty() {
            return Ok(());
        }
        self.in_mount(path, |storage, path| storage.create_dir_all(path, mode))
    }

    fn rename(&self, from: &Path, to: &Path) -> io::Result<()> {
        let (from, to) = self.ends(from, to)?;
        from.storage().rename(from.path(), to.path())
    }

    fn rename_over(&self, from: &Path, to: &Path) -> io::Result<()> {
        let (from, to) = self.ends(from, to)?;
        from.storage().rename_over(from.path(), to.path())
    }

    fn copy_owner(&self, from: &Path, to: &Path) {
        if let Ok((from, to)) = self.ends(from, to) {
            from.storage().copy_owner(from.path(), to.path());
        }
    }

    fn remove_all(&self, path: &Path) -> io::Result<()> {
        let Resolved { location, .. } = self.movable(path)?;
        location.storage().remove_all(location.path())
    }
}
