//! The namespace of one name service.

use std::fmt;
use std::io::{self, ErrorKind, Write};
use std::path::Path;
use std::sync::Arc;
use std::time::{Duration, UNIX_EPOCH};

use futures::{TryFutureExt, TryStreamExt};
use hdfs_native::HdfsError;
use hdfs_native::client::FileStatus;
use howdah_core::{Entry, FileKind, FileWriter, ReadAt, Status, Storage};

use super::names;
use super::protection::Protection;
use super::reader::HdfsFile;
use super::service::NameService;
use super::tries::{Request, Tries};
use super::writer::HdfsWriter;
use crate::locator::Cancellation;

/// How many entries a NameNode lists in one answer, by default.
const PAGE: usize = 1000;

/// A name service as one job uses it.
#[derive(Clone)]
pub(super) struct HdfsStorage {
    pub(super) service: Arc<NameService>,
    cancellation: Arc<Cancellation>,
}

impl HdfsStorage {
    pub(super) fn new(service: Arc<NameService>, cancellation: Arc<Cancellation>) -> Self {
        Self { service, cancellation }
    }

    pub(super) fn tries(&self, request: Request) -> Tries<'_> {
        Tries::new(&self.service, &self.cancellation, request)
    }

    /// Sends a request that does no harm if it arrives twice.
    fn send<T, F>(&self, request: Request, call: impl Fn() -> F) -> io::Result<T>
    where
        F: Future<Output = Result<T, HdfsError>>,
    {
        self.tries(request).run(|tries| {
            if request == Request::Change && tries.is_repeat() {
                tries.wait(self.service.find_active(&self.service.client))?;
            }
            tries.wait(self.service.in_turn(call()))
        })
    }

    /// A writer's DataNodes are not known until it sends to them. So one byte goes first, to a file
    /// beside `path`, and opening that file tries the DataNodes that got it.
    fn try_protection(&self, path: &Path) -> io::Result<()> {
        if self.service.protection.as_ref().is_none_or(Protection::is_met_anywhere) {
            return Ok(());
        }
        let trial = path.with_file_name(format!(".howdah-trial-{:016x}", fastrand::u64(..)));
        let mut writer = HdfsWriter::create(self.clone(), normalise(&trial)?, Some(0o600))?;
        let written = writer.write_all(&[0]).and_then(|()| writer.close(false));
        drop(writer);
        let tried = written.and_then(|()| self.open(&trial).map(drop));
        tried.and(self.remove_all(&trial))
    }

    fn move_to(&self, from: &Path, to: &Path, overwrite: bool) -> io::Result<()> {
        let (from, to, service) = (normalise(from)?, normalise(to)?, &self.service);
        let exists = async |path| match service.client.get_file_info(path).await {
            Err(HdfsError::FileNotFound(_)) => Ok(false),
            other => other.map(|_| true),
        };
        self.tries(Request::Change).run(|tries| {
            if tries.is_repeat() {
                tries.wait(service.find_active(&service.client))?;
            }
            tries.wait(service.in_turn(async {
                match service.client.rename(&from, &to, overwrite).await {
                    // An earlier try was carried out, and only its answer was lost.
                    Err(HdfsError::FileNotFound(_))
                        if tries.is_repeat() && !exists(&from).await? && exists(&to).await? =>
                    {
                        Ok(())
                    }
                    other => other,
                }
            }))
        })
    }
}

impl Storage for HdfsStorage {
    fn uri_prefix(&self) -> &str {
        self.service.prefix()
    }

    fn status(&self, path: &Path) -> io::Result<Status> {
        let path = normalise(path)?;
        Ok(status_of(&self.send(Request::Look, || self.service.client.get_file_info(&path))?))
    }

    fn list(&self, directory: &Path) -> io::Result<Vec<Entry>> {
        let (directory, mut furthest) = (normalise(directory)?, 0);
        self.tries(Request::Look).run(|tries| {
            let listing = self.service.client.list_status_iter(&directory, false);
            let (mut pages, mut entries) = (listing.into_stream().try_chunks(PAGE), Vec::new());
            while let Some(page) =
                tries.wait(self.service.in_turn(pages.try_next().map_err(|failed| failed.1)))?
            {
                for status in page {
                    // HDFS lists a file as itself.
                    if status.path.trim_end_matches('/') == directory {
                        return Err(io::Error::from(ErrorKind::NotADirectory).into());
                    }
                    let name = status.path.rsplit('/').next().unwrap_or_default().into();
                    entries.push(Entry { name, status: status_of(&status) });
                }
                if entries.len() > furthest {
                    furthest = entries.len();
                    tries.note_progress();
                }
            }
            Ok(entries)
        })
    }

    fn open(&self, path: &Path) -> io::Result<Arc<dyn ReadAt>> {
        match HdfsFile::open(self.clone(), normalise(path)?) {
            Ok(file) => Ok(Arc::new(file)),
            // The NameNode answers "not found" for a directory too.
            Err(error) if error.kind() == ErrorKind::NotFound => match self.status(path) {
                Ok(status) if status.is_dir() => Err(ErrorKind::IsADirectory.into()),
                Ok(_) => Err(error),
                Err(error) => Err(error),
            },
            Err(error) => Err(error),
        }
    }

    fn create(&self, path: &Path, mode: Option<u32>) -> io::Result<Box<dyn FileWriter>> {
        self.try_protection(path)?;
        Ok(Box::new(HdfsWriter::create(self.clone(), normalise(path)?, mode)?))
    }

    fn create_dir_all(&self, path: &Path, mode: Option<u32>) -> io::Result<()> {
        let (path, client) = (normalise(path)?, &self.service.client);
        self.send(Request::Change, || client.mkdirs(&path, mode.unwrap_or(0o777), true))?;
        mode.map_or(Ok(()), |mode| {
            self.send(Request::Change, || client.set_permission(&path, mode))
        })
    }

    fn rename(&self, from: &Path, to: &Path) -> io::Result<()> {
        self.move_to(from, to, false)
    }

    fn rename_over(&self, from: &Path, to: &Path) -> io::Result<()> {
        self.move_to(from, to, true)
    }

    fn copy_owner(&self, from: &Path, to: &Path) {
        let (client, Ok(from), Ok(to)) = (&self.service.client, normalise(from), normalise(to))
        else {
            return;
        };
        let Ok(old) = self.send(Request::Look, || client.get_file_info(&from)) else { return };
        let set =
            |owner| self.send(Request::Change, || client.set_owner(&to, owner, Some(&old.group)));
        // Only a superuser may give a file away, but anyone may choose among their own groups.
        let _ = set(Some(&old.owner)).or_else(|_| set(None));
    }

    fn remove_all(&self, path: &Path) -> io::Result<()> {
        let path = normalise(path)?;
        self.send(Request::Change, || self.service.client.delete(&path, true)).map(drop)
    }
}

impl fmt::Debug for HdfsStorage {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.debug_tuple("HdfsStorage").field(&self.uri_prefix()).finish()
    }
}

fn normalise(path: &Path) -> io::Result<String> {
    Ok(format!("/{}", names(path)?.join("/")))
}

fn status_of(status: &FileStatus) -> Status {
    Status {
        kind: if status.isdir { FileKind::Directory } else { FileKind::File },
        size: status.length as u64,
        modified: UNIX_EPOCH + Duration::from_millis(status.modification_time),
        mode: u32::from(status.permission) & 0o1777,
    }
}
