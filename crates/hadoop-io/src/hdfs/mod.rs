//! HDFS as a [`Storage`], through hdfs-native.

mod credentials;
mod file;
mod runtime;

use std::fmt;
use std::io::{self, ErrorKind};
use std::path::{Component, Path};
use std::sync::Arc;
use std::time::{Duration, UNIX_EPOCH};

use hdfs_native::client::FileStatus;
use hdfs_native::{Client, ClientBuilder, WriteOptions};
use howdah_core::{Entry, FileKind, FileWriter, ReadAt, Status, Storage};

use file::{HdfsFile, HdfsWriter};
use runtime::{Runtime, into_io};

pub(crate) struct HdfsStorage {
    prefix: String,
    client: Client,
    runtime: Arc<Runtime>,
}

impl HdfsStorage {
    /// Prepares a client for `prefix`, a URI without a path. The first request connects.
    pub(crate) fn connect(prefix: &str) -> io::Result<Self> {
        let runtime = Arc::new(Runtime::start()?);
        let builder = ClientBuilder::new().with_url(format!("{prefix}/"));
        let client = builder.with_io_runtime(runtime.handle().clone()).build().map_err(into_io)?;
        Ok(Self { prefix: prefix.to_owned(), client, runtime })
    }

    fn set_mode(&self, path: &str, mode: Option<u32>) -> io::Result<()> {
        mode.map_or(Ok(()), |mode| self.runtime.wait(self.client.set_permission(path, mode)))
    }
}

impl Storage for HdfsStorage {
    fn uri_prefix(&self) -> &str {
        &self.prefix
    }

    fn status(&self, path: &Path) -> io::Result<Status> {
        Ok(status_of(&self.runtime.wait(self.client.get_file_info(&normalise(path)?))?))
    }

    fn list(&self, directory: &Path) -> io::Result<Vec<Entry>> {
        let directory = normalise(directory)?;
        let listing = self.client.list_status_iter(&directory, false);
        let mut entries = Vec::new();
        while let Some(status) = self.runtime.wait(async { listing.next().await.transpose() })? {
            // HDFS lists a file as itself.
            if status.path.trim_end_matches('/') == directory {
                return Err(ErrorKind::NotADirectory.into());
            }
            let name = status.path.rsplit('/').next().unwrap_or_default().into();
            entries.push(Entry { name, status: status_of(&status) });
        }
        Ok(entries)
    }

    fn open(&self, path: &Path) -> io::Result<Arc<dyn ReadAt>> {
        match self.runtime.wait(self.client.read(&normalise(path)?)) {
            Ok(reader) => Ok(Arc::new(HdfsFile::new(reader, Arc::clone(&self.runtime)))),
            // The NameNode answers "not found" for a directory too.
            Err(error)
                if error.kind() == ErrorKind::NotFound
                    && self.status(path).is_ok_and(|status| status.is_dir()) =>
            {
                Err(ErrorKind::IsADirectory.into())
            }
            Err(error) => Err(error),
        }
    }

    fn create(&self, path: &Path, mode: Option<u32>) -> io::Result<Box<dyn FileWriter>> {
        let path = normalise(path)?;
        let options = WriteOptions::default().permission(mode.unwrap_or(0o666));
        let writer = self.runtime.wait(self.client.create(&path, options))?;
        let writer = HdfsWriter::new(writer, Arc::clone(&self.runtime));
        self.set_mode(&path, mode)?;
        Ok(Box::new(writer))
    }

    fn create_dir_all(&self, path: &Path, mode: Option<u32>) -> io::Result<()> {
        let path = normalise(path)?;
        self.runtime.wait(self.client.mkdirs(&path, mode.unwrap_or(0o777), true))?;
        self.set_mode(&path, mode)
    }

    fn rename(&self, from: &Path, to: &Path) -> io::Result<()> {
        self.runtime.wait(self.client.rename(&normalise(from)?, &normalise(to)?, false))
    }

    fn rename_over(&self, from: &Path, to: &Path) -> io::Result<()> {
        self.runtime.wait(self.client.rename(&normalise(from)?, &normalise(to)?, true))
    }

    fn remove_all(&self, path: &Path) -> io::Result<()> {
        self.runtime.wait(self.client.delete(&normalise(path)?, true)).map(drop)
    }
}

impl fmt::Debug for HdfsStorage {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.debug_tuple("HdfsStorage").field(&self.prefix).finish()
    }
}

/// The NameNode refuses `.`, `..` and doubled slashes, which Hadoop's own client resolves first.
fn normalise(path: &Path) -> io::Result<String> {
    let mut names = Vec::new();
    for component in path.components() {
        match component {
            Component::Normal(name) => names.push(name.to_str().ok_or_else(|| {
                io::Error::new(ErrorKind::InvalidFilename, "an HDFS path must be UTF-8")
            })?),
            Component::ParentDir => drop(names.pop()),
            _ => {}
        }
    }
    Ok(format!("/{}", names.join("/")))
}

fn status_of(status: &FileStatus) -> Status {
    Status {
        kind: if status.isdir { FileKind::Directory } else { FileKind::File },
        size: status.length as u64,
        modified: UNIX_EPOCH + Duration::from_millis(status.modification_time),
        mode: u32::from(status.permission) & 0o1777,
    }
}
