//! The traits that a file system implements, and the handles that jobs use.

mod input;
mod local;
mod location;

use std::ffi::OsString;
use std::fmt::Debug;
use std::io::{self, Read, Write};
use std::ops::Range;
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::SystemTime;

pub use input::{InputFile, RangeReader};
pub use local::LocalStorage;
pub use location::Location;

/// A file system. Jobs reach it through [`Location`], which adds the path to each error.
///
/// [`io::ErrorKind::NotFound`] must mean that the path is known to be absent. A refused or failed
/// request has another kind, because only absence suggests lost data. Read-only storage need not
/// implement the writing methods.
pub trait Storage: Debug + Send + Sync {
    /// What stands before a path in a URI, such as `hdfs://namenode:8020`. Empty for local files.
    fn uri_prefix(&self) -> &str;

    /// Describes what is at `path`, following symbolic links.
    fn status(&self, path: &Path) -> io::Result<Status>;

    /// All entries of a directory, in any order. A missing directory is an error, never empty.
    fn list(&self, directory: &Path) -> io::Result<Vec<Entry>>;

    /// The names of [`list`](Self::list), for storage on which they alone are cheaper.
    fn list_names(&self, directory: &Path) -> io::Result<Vec<OsString>> {
        Ok(self.list(directory)?.into_iter().map(|entry| entry.name).collect())
    }

    /// Opens a regular file for reading. If its end is not known yet, that is `ResourceBusy`.
    fn open(&self, path: &Path) -> io::Result<Arc<dyn ReadAt>>;

    /// The path that `path` stands for once symbolic links are followed.
    fn resolve_links(&self, path: &Path) -> io::Result<PathBuf> {
        Ok(path.to_owned())
    }

    /// Creates a new file in a directory that exists, or opens a [`FileKind::Special`] one. The
    /// permission bits are `mode` exactly, if it is given, and else the storage's default.
    fn create(&self, _path: &Path, _mode: Option<u32>) -> io::Result<Box<dyn FileWriter>> {
        Err(io::ErrorKind::ReadOnlyFilesystem.into())
    }

    /// Creates a directory and its missing parents, with `mode` as in [`create`](Self::create).
    fn create_dir_all(&self, _path: &Path, _mode: Option<u32>) -> io::Result<()> {
        Err(io::ErrorKind::ReadOnlyFilesystem.into())
    }

    /// Moves a file or directory in one step, failing with `AlreadyExists` if `to` exists.
    fn rename(&self, _from: &Path, _to: &Path) -> io::Result<()> {
        Err(io::ErrorKind::ReadOnlyFilesystem.into())
    }

    /// Moves a file over another in one step.
    fn rename_over(&self, _from: &Path, _to: &Path) -> io::Result<()> {
        Err(io::ErrorKind::ReadOnlyFilesystem.into())
    }

    /// Swaps two directories in one step, or fails with `Unsupported`.
    fn exchange(&self, _first: &Path, _second: &Path) -> io::Result<()> {
        Err(io::ErrorKind::Unsupported.into())
    }

    /// Gives a file, or a symbolic link itself, a second name, or fails with `Unsupported`.
    fn hard_link(&self, _from: &Path, _to: &Path) -> io::Result<()> {
        Err(io::ErrorKind::Unsupported.into())
    }

    /// Gives `to` the owner and group of `from`, as far as the storage and the caller's rights allow.
    fn copy_owner(&self, _from: &Path, _to: &Path) {}

    /// Removes a file, or a directory with all in it.
    fn remove_all(&self, _path: &Path) -> io::Result<()> {
        Err(io::ErrorKind::ReadOnlyFilesystem.into())
    }
}

/// An open file that many threads can read at once. Callers stay within [`size`](Self::size).
pub trait ReadAt: Send + Sync {
    /// The file's length in bytes when it was opened.
    fn size(&self) -> u64;

    /// Fills `buffer` from `offset` on.
    fn read_exact_at(&self, offset: u64, buffer: &mut [u8]) -> io::Result<()>;

    /// A stream of `range`, on storage where one long request is cheaper than many short ones.
    fn stream(&self, _range: Range<u64>) -> Option<Box<dyn Read + Send>> {
        None
    }
}

/// A file being written.
pub trait FileWriter: Write + Send {
    /// Ends the file. With `sync`, its bytes have reached the disk on return.
    fn close(&mut self, sync: bool) -> io::Result<()>;
}

/// What is known of a path without opening it.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Status {
    /// What it is.
    pub kind: FileKind,
    /// A file's length in bytes.
    pub size: u64,
    /// When it last changed.
    pub modified: SystemTime,
    /// Its permission bits.
    pub mode: u32,
}

/// What a path leads to.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum FileKind {
    /// A regular file.
    File,
    /// A directory.
    Directory,
    /// A pipe, device or socket.
    Special,
}

/// One line of a directory listing.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Entry {
    /// The name within the directory.
    pub name: OsString,
    /// What the name leads to.
    pub status: Status,
}

impl Status {
    /// Whether this is a directory.
    pub fn is_dir(&self) -> bool {
        self.kind == FileKind::Directory
    }
}
