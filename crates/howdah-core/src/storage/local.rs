use std::ffi::OsString;
use std::fs::{self, DirBuilder, File, Metadata, OpenOptions, Permissions};
use std::io::{self, ErrorKind};
use std::os::unix::fs::{
    DirBuilderExt, FileExt, MetadataExt, OpenOptionsExt, PermissionsExt, lchown,
};
use std::path::{Path, PathBuf};
use std::sync::Arc;

use rustix::fs::{CWD, RenameFlags, renameat_with};
use rustix::io::Errno;

use super::{Entry, FileKind, FileWriter, ReadAt, Status, Storage};

/// The files of this machine.
#[derive(Clone, Copy, Debug, Default)]
pub struct LocalStorage;

impl Storage for LocalStorage {
    fn uri_prefix(&self) -> &str {
        ""
    }

    fn status(&self, path: &Path) -> io::Result<Status> {
        status_of(&fs::metadata(path)?)
    }

    fn list(&self, directory: &Path) -> io::Result<Vec<Entry>> {
        let mut entries = Vec::new();
        for entry in fs::read_dir(directory)? {
            let entry = entry?;
            let name = entry.file_name();
            let metadata = match entry.metadata() {
                // It was removed while the directory was being read.
                Err(error) if error.kind() == ErrorKind::NotFound => continue,
                // A broken link must not pass for a missing directory, hence the other kind.
                Ok(link) if link.is_symlink() => fs::metadata(entry.path()).map_err(|error| {
                    io::Error::other(format!("the link {} is broken: {error}", name.display()))
                })?,
                other => other?,
            };
            entries.push(Entry { name, status: status_of(&metadata)? });
        }
        Ok(entries)
    }

    fn list_names(&self, directory: &Path) -> io::Result<Vec<OsString>> {
        fs::read_dir(directory)?.map(|entry| Ok(entry?.file_name())).collect()
    }

    fn open(&self, path: &Path) -> io::Result<Arc<dyn ReadAt>> {
        // Looking first, because opening a pipe blocks, and its length of 0 would read as empty.
        match self.status(path)?.kind {
            FileKind::File => {
                let file = File::open(path)?;
                Ok(Arc::new(LocalFile { size: file.metadata()?.len(), file }))
            }
            FileKind::Directory => Err(ErrorKind::IsADirectory.into()),
            FileKind::Special => Err(io::Error::other("it is a pipe or device, not a file")),
        }
    }

    fn resolve_links(&self, path: &Path) -> io::Result<PathBuf> {
        fs::canonicalize(path)
    }

    fn create(&self, path: &Path, mode: Option<u32>) -> io::Result<Box<dyn FileWriter>> {
        let mut options = OpenOptions::new();
        if self.status(path).is_ok_and(|status| status.kind == FileKind::Special) {
            return Ok(Box::new(options.write(true).open(path)?));
        }
        let file = options.write(true).create_new(true).mode(mode.unwrap_or(0o666)).open(path)?;
        if let Some(mode) = mode {
            file.set_permissions(Permissions::from_mode(mode))?;
        }
        Ok(Box::new(file))
    }

    fn create_dir_all(&self, path: &Path, mode: Option<u32>) -> io::Result<()> {
        DirBuilder::new().recursive(true).mode(mode.unwrap_or(0o777)).create(path)?;
        mode.map_or(Ok(()), |mode| fs::set_permissions(path, Permissions::from_mode(mode)))
    }

    fn rename(&self, from: &Path, to: &Path) -> io::Result<()> {
        match rename_with(from, to, RenameFlags::NOREPLACE) {
            // NFS has no such flag.
            Err(error) if error.kind() == ErrorKind::Unsupported => match to.symlink_metadata() {
                Ok(_) => Err(ErrorKind::AlreadyExists.into()),
                Err(_) => fs::rename(from, to),
            },
            other => other,
        }
    }

    fn rename_over(&self, from: &Path, to: &Path) -> io::Result<()> {
        fs::rename(from, to)
    }

    fn exchange(&self, first: &Path, second: &Path) -> io::Result<()> {
        rename_with(first, second, RenameFlags::EXCHANGE)
    }

    fn hard_link(&self, from: &Path, to: &Path) -> io::Result<()> {
        fs::hard_link(from, to)
    }

    fn copy_owner(&self, from: &Path, to: &Path) {
        let Ok(old) = fs::metadata(from) else { return };
        // Only root may give a file away, but anyone may choose among their own groups.
        let _ = lchown(to, Some(old.uid()), Some(old.gid()))
            .or_else(|_| lchown(to, None, Some(old.gid())));
    }

    fn remove_all(&self, path: &Path) -> io::Result<()> {
        if path.symlink_metadata()?.is_dir() {
            fs::remove_dir_all(path)
        } else {
            fs::remove_file(path)
        }
    }
}

fn rename_with(from: &Path, to: &Path, flags: RenameFlags) -> io::Result<()> {
    renameat_with(CWD, from, CWD, to, flags).map_err(|errno| match errno {
        Errno::INVAL | Errno::NOSYS | Errno::NOTSUP => ErrorKind::Unsupported.into(),
        other => other.into(),
    })
}

fn status_of(metadata: &Metadata) -> io::Result<Status> {
    let kind = match metadata.file_type() {
        kind if kind.is_file() => FileKind::File,
        kind if kind.is_dir() => FileKind::Directory,
        _ => FileKind::Special,
    };
    let mode = metadata.permissions().mode() & 0o7777;
    Ok(Status { kind, size: metadata.len(), modified: metadata.modified()?, mode })
}

struct LocalFile {
    file: File,
    size: u64,
}

impl ReadAt for LocalFile {
    fn size(&self) -> u64 {
        self.size
    }

    fn read_exact_at(&self, offset: u64, buffer: &mut [u8]) -> io::Result<()> {
        FileExt::read_exact_at(&self.file, buffer, offset).map_err(|error| match error.kind() {
            ErrorKind::UnexpectedEof => io::Error::other("the file shrank while it was being read"),
            _ => error,
        })
    }
}

impl FileWriter for File {
    fn close(&mut self, sync: bool) -> io::Result<()> {
        if sync { self.sync_data() } else { Ok(()) }
    }
}
