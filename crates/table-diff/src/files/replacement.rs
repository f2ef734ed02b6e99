//! Putting rewritten files in the place of a table's own.

use std::ffi::OsString;
use std::io;
use std::path::{Path, PathBuf};

use howdah_core::{FileWriter, Location, Status};

use super::resolve_links;
use crate::{Error, Result};

/// New files under hidden names, which are removed on drop unless they have taken their places.
pub(crate) struct Replacement {
    root: Location,
    staged: Vec<Staged>,
}

struct Staged {
    temporary: Location,
    target: Location,
    /// What the target was before it was read, if it existed.
    old: Option<Status>,
}

impl Replacement {
    pub(crate) fn new(root: &Location) -> Self {
        Self { root: root.clone(), staged: Vec::new() }
    }

    /// Starts the file that is to become `target`, and says where it is meanwhile.
    pub(crate) fn create(
        &mut self,
        target: &Location,
        old: Option<Status>,
    ) -> Result<(Box<dyn FileWriter>, Location)> {
        let (target, temporary) = match old {
            Some(_) => resolve_links(target).map(|file| (file.clone(), hidden_beside(&file)))?,
            // Its directory may not exist yet.
            None => (target.clone(), hidden_beside(&self.root.join("new"))),
        };
        let file = target.storage().create(temporary.path(), old.map(|old| old.mode));
        let file = file.map_err(Error::writing(&target))?;
        self.staged.push(Staged { temporary: temporary.clone(), target, old });
        Ok((file, temporary))
    }

    /// Several files change in one step where the storage can link files and swap directories.
    /// Elsewhere each changes in a step of its own.
    pub(crate) fn commit(self) -> Result<()> {
        for Staged { target, old, .. } in &self.staged {
            if target.status_if_exists()? != *old {
                let reason = "it changed during the import; nothing was written";
                return Err(Error::bad_input(target, reason));
            }
        }
        for staged in &self.staged {
            let Staged { target, temporary, old } = staged;
            if old.is_some() {
                target.storage().copy_owner(target.path(), temporary.path());
            }
            staged.remove_checksum()?;
        }
        if self.staged.len() > 1 && self.swap_directory().is_ok() {
            return Ok(());
        }
        self.staged.iter().enumerate().try_for_each(|(done, staged)| {
            let moved = staged.make_parent(staged.target.path()).and_then(|()| staged.move_in());
            let advise = |cause: io::Error| {
                let state = format!("at least {done} of {} files are mended", self.staged.len());
                io::Error::new(cause.kind(), format!("{cause}; {state}, so run the import again"))
            };
            moved.map_err(advise).map_err(Error::writing(&staged.target))
        })
    }

    /// If this fails, the table is as it was.
    fn swap_directory(&self) -> io::Result<()> {
        let (storage, root) = (self.root.storage(), self.root.path());
        let twin = hidden_beside(&self.root);
        let inside = |file: &Location| file.path().strip_prefix(root).map(Path::to_owned);
        // Asking first spares a storage that cannot link from getting a twin at all.
        let probe = hidden_beside(&self.staged[0].temporary);
        storage.hard_link(self.staged[0].temporary.path(), probe.path())?;
        storage.remove_all(probe.path())?;
        let swapped = link_tree(&self.root, twin.path()).and_then(|()| {
            for staged in &self.staged {
                let from = inside(&staged.temporary).map_err(io::Error::other)?;
                let to = twin.path().join(inside(&staged.target).map_err(io::Error::other)?);
                staged.make_parent(&to)?;
                storage.rename_over(&twin.path().join(from), &to)?;
            }
            storage.exchange(twin.path(), root)
        });
        // This is now the old table or a failed copy, and hidden, so a leftover is no failure.
        let _ = storage.remove_all(twin.path());
        swapped
    }
}

impl Drop for Replacement {
    fn drop(&mut self) {
        for Staged { temporary, .. } in &self.staged {
            let _ = temporary.storage().remove_all(temporary.path());
        }
    }
}

impl Staged {
    /// Hadoop keeps `.NAME.crc` beside a local file, and refuses a file that does not match it.
    fn remove_checksum(&self) -> Result<()> {
        let name = [".".as_ref(), self.target.file_name().unwrap_or_default(), ".crc".as_ref()];
        let path = self.target.path().with_file_name(OsString::from_iter(name));
        let checksum = self.target.with_path(path);
        if checksum.status_if_exists()?.is_some() {
            checksum.storage().remove_all(checksum.path()).map_err(Error::writing(&checksum))?;
        }
        Ok(())
    }

    fn make_parent(&self, path: &Path) -> io::Result<()> {
        let parent = path.parent().filter(|_| self.old.is_none());
        parent.map_or(Ok(()), |parent| self.target.storage().create_dir_all(parent, None))
    }

    fn move_in(&self) -> io::Result<()> {
        let (storage, from, to) =
            (self.target.storage(), self.temporary.path(), self.target.path());
        if self.old.is_some() { storage.rename_over(from, to) } else { storage.rename(from, to) }
    }
}

/// Makes `twin` a directory that shares every file of `directory`, hidden ones too.
fn link_tree(directory: &Location, twin: &Path) -> io::Result<()> {
    let storage = directory.storage();
    storage.create_dir_all(twin, Some(directory.status()?.mode))?;
    for entry in directory.list()? {
        let (from, to) = (directory.join(&entry.name), twin.join(&entry.name));
        if entry.status.is_dir() && storage.resolve_links(from.path())? == from.path() {
            link_tree(&from, &to)?;
        } else {
            storage.hard_link(from.path(), &to)?;
        }
    }
    storage.copy_owner(directory.path(), twin);
    Ok(())
}

fn hidden_beside(location: &Location) -> Location {
    let name = PathBuf::from(format!(".howdah-{:016x}.tmp", fastrand::u64(..)));
    location.with_path(location.path().with_file_name(name))
}
