//! Output that appears whole or not at all.
//!
//! It is written beside its target under a name that starts with a dot, which Hadoop, Spark and
//! Howdah pass over, and renamed on commit. Dropping it uncommitted removes it.

use std::fmt;
use std::io::{self, ErrorKind, Write};
use std::path::Path;

use crate::{Error, FileKind, FileWriter, Location, Result, Status};

/// What to do if the target of an output exists.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Existing {
    /// Fail with [`Error::AlreadyExists`], before any work and again at the commit.
    Refuse,
    /// Replace it at the commit, keeping its permissions and following symbolic links.
    Replace,
}

impl Existing {
    /// `Replace` if the user allowed it, and else `Refuse`.
    pub fn replace_if(is_allowed: bool) -> Self {
        if is_allowed { Self::Replace } else { Self::Refuse }
    }
}

/// A file that takes its name only on [`commit`](Self::commit). Writes are not buffered.
///
/// A pipe or device such as `/dev/null` is written directly.
#[derive(Debug)]
pub struct OutputFile {
    file: NewFile,
    staging: Option<Staging>,
    keeps_owner: bool,
}

/// A directory that takes its name only on [`commit`](Self::commit).
///
/// ```
/// use howdah_core::{Existing, Location, OutputDir};
///
/// let folder = tempfile::tempdir()?;
/// let target = Location::local(folder.path()).join("out");
/// let output = OutputDir::create(&target, Existing::Refuse)?;
/// output.write_file("_SUCCESS", b"")?;
/// assert!(target.status_if_exists()?.is_none());
/// output.commit()?;
/// assert_eq!(target.list()?.len(), 1);
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
#[derive(Debug)]
pub struct OutputDir {
    staging: Staging,
}

/// A file in an [`OutputDir`]. Writes are not buffered, and it must be [closed](Self::close).
///
/// Its errors carry an [`Error`] that names the file, which [`Error::io`] takes out again.
pub struct NewFile {
    writer: Box<dyn FileWriter>,
    /// Where it will be after the commit, which is the name that users know.
    target: Location,
    sync: bool,
}

impl OutputFile {
    /// Starts a file, creating missing parent directories.
    pub fn create(target: &Location, existing: Existing) -> Result<Self> {
        Self::start(target, existing, None)
    }

    /// Starts a file that only its owner can read.
    pub fn create_private(target: &Location, existing: Existing) -> Result<Self> {
        Self::start(target, existing, Some(0o600))
    }

    fn start(target: &Location, existing: Existing, mode: Option<u32>) -> Result<Self> {
        let old = target.status_if_exists()?;
        if old.is_some_and(|old| old.kind == FileKind::Special) {
            let file = NewFile::create(target, target.clone(), None)?.without_sync();
            return Ok(Self { file, staging: None, keeps_owner: false });
        }
        let staging = Staging::new(target, FileKind::File, old, existing)?;
        let kept_mode = old.filter(|_| mode.is_none()).map(|old| old.mode);
        let file = NewFile::create(&staging.temporary, target.clone(), mode.or(kept_mode))?;
        let keeps_owner = kept_mode.is_some();
        if keeps_owner {
            staging.copy_owner();
        }
        Ok(Self { file, staging: Some(staging), keeps_owner })
    }

    /// See [`NewFile::without_sync`].
    #[must_use]
    pub fn without_sync(self) -> Self {
        Self { file: self.file.without_sync(), ..self }
    }

    /// Ends the file and gives it its name.
    pub fn commit(self) -> Result<()> {
        self.file.close()?;
        // Again, as a storage may have made the file anew after a fault.
        self.staging.iter().filter(|_| self.keeps_owner).for_each(Staging::copy_owner);
        self.staging.map_or(Ok(()), Staging::commit)
    }
}

impl Write for OutputFile {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        self.file.write(bytes)
    }

    fn flush(&mut self) -> io::Result<()> {
        self.file.flush()
    }
}

impl OutputDir {
    /// Starts a directory, creating missing parents.
    pub fn create(target: &Location, existing: Existing) -> Result<Self> {
        let old = target.status_if_exists()?;
        let staging = Staging::new(target, FileKind::Directory, old, existing)?;
        let mode = old.map(|old| old.mode);
        let created = target.storage().create_dir_all(staging.temporary.path(), mode);
        created.map_err(target.failed_to("create"))?;
        Ok(Self { staging })
    }

    /// Creates a directory at a path relative to this one.
    pub fn create_dir(&self, relative: impl AsRef<Path>) -> Result<()> {
        let Staging { temporary, target, .. } = &self.staging;
        let created = target.storage().create_dir_all(temporary.join(&relative).path(), None);
        created.map_err(target.join(&relative).failed_to("create"))
    }

    /// Starts a file at a path relative to this directory. Its parent must exist.
    pub fn create_file(&self, relative: impl AsRef<Path>) -> Result<NewFile> {
        let Staging { temporary, target, .. } = &self.staging;
        NewFile::create(&temporary.join(&relative), target.join(&relative), None)
    }

    /// Writes a whole small file.
    pub fn write_file(&self, relative: impl AsRef<Path>, bytes: &[u8]) -> Result<()> {
        let mut file = self.create_file(relative)?;
        file.write_all(bytes).map_err(file.target.failed_to("write"))?;
        file.close()
    }

    /// Takes in a finished file from elsewhere: by a rename if its storage can, and else as a copy.
    pub fn adopt_file(&self, relative: impl AsRef<Path>, file: &Location) -> Result<()> {
        let (storage, place) = (file.storage(), self.staging.temporary.join(&relative));
        if storage.uri_prefix() == place.storage().uri_prefix()
            && storage.rename(file.path(), place.path()).is_ok()
        {
            return Ok(());
        }
        let (input, mut copy) = (file.open()?, self.create_file(relative)?);
        let mut reader = io::BufReader::with_capacity(1 << 20, input.reader(0..input.size())?);
        io::copy(&mut reader, &mut copy).map_err(copy.target.failed_to("write"))?;
        copy.close()
    }

    /// Gives the directory its name. Readers see the old content or the new, never a mix.
    ///
    /// Storage that cannot swap two directories, such as HDFS, has nothing under the name for the
    /// moment between two renames.
    pub fn commit(self) -> Result<()> {
        self.staging.commit()
    }
}

impl NewFile {
    fn create(at: &Location, target: Location, mode: Option<u32>) -> Result<Self> {
        let writer = at.storage().create(at.path(), mode).map_err(target.failed_to("create"))?;
        Ok(Self { writer, target, sync: true })
    }

    /// Does not wait for the disk at the end. For bulk output that can be made again: it stays
    /// whole if this process dies, but perhaps not if the machine loses power.
    #[must_use]
    pub fn without_sync(self) -> Self {
        Self { sync: false, ..self }
    }

    /// Ends the file.
    pub fn close(mut self) -> Result<()> {
        self.writer.close(self.sync).map_err(self.target.failed_to("write"))
    }
}

impl fmt::Debug for NewFile {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.debug_struct("NewFile").field("target", &self.target).finish_non_exhaustive()
    }
}

impl Write for NewFile {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        Ok(self.writer.write(bytes).map_err(self.target.failed_to("write"))?)
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(self.writer.flush().map_err(self.target.failed_to("write"))?)
    }
}

/// A temporary name beside the target. Whatever is left under it is removed on drop.
#[derive(Debug)]
struct Staging {
    temporary: Location,
    target: Location,
    replaces: Option<FileKind>,
}

impl Staging {
    fn copy_owner(&self) {
        self.target.storage().copy_owner(self.target.path(), self.temporary.path());
    }

    fn new(target: &Location, kind: FileKind, old: Option<Status>, rule: Existing) -> Result<Self> {
        let storage = target.storage();
        let path = match old {
            None => Ok(target.path().to_owned()),
            Some(old) if rule == Existing::Replace && old.kind == kind => {
                storage.resolve_links(target.path())
            }
            Some(_) => return Err(Error::AlreadyExists { location: target.to_string() }),
        };
        let path = path.map_err(target.failed_to("replace"))?;
        if let Some(parent) = path.parent() {
            storage.create_dir_all(parent, None).map_err(target.failed_to("create"))?;
        }
        let target = target.with_path(path);
        Ok(Self { temporary: hidden_beside(&target, "tmp"), target, replaces: old.map(|_| kind) })
    }

    fn commit(self) -> Result<()> {
        let storage = self.target.storage();
        let (from, to) = (self.temporary.path(), self.target.path());
        match self.replaces {
            None => storage.rename(from, to),
            Some(FileKind::Directory) => match storage.exchange(from, to) {
                Err(error) if error.kind() == ErrorKind::Unsupported => self.replace_in_two_steps(),
                other => other,
            },
            Some(_) => storage.rename_over(from, to),
        }
        .map_err(|cause| match cause.kind() {
            ErrorKind::AlreadyExists => Error::AlreadyExists { location: self.target.to_string() },
            _ => Error::io("write", &self.target, cause),
        })
    }

    fn replace_in_two_steps(&self) -> io::Result<()> {
        let (storage, target) = (self.target.storage(), self.target.path());
        let old = hidden_beside(&self.target, "old");
        storage.rename(target, old.path()).map_err(|error| match error.kind() {
            ErrorKind::TimedOut | ErrorKind::Other => {
                io::Error::other(format!("{error}; if it is absent now, it is in {old}"))
            }
            _ => error,
        })?;
        if let Err(error) = storage.rename(self.temporary.path(), target) {
            return Err(match storage.rename(old.path(), target) {
                Ok(()) => error,
                Err(_) => io::Error::other(format!("{error}; its old content is in {old}")),
            });
        }
        // The new content is in place, so a hidden leftover is no reason to report a failure.
        let _ = storage.remove_all(old.path());
        Ok(())
    }
}

impl Drop for Staging {
    fn drop(&mut self) {
        let _ = self.temporary.storage().remove_all(self.temporary.path());
    }
}

fn hidden_beside(target: &Location, suffix: &str) -> Location {
    let name = format!(".howdah-{:016x}.{suffix}", fastrand::u64(..));
    target.with_path(target.path().with_file_name(name))
}
