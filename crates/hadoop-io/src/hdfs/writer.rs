//! Writing a file, and writing it again if that fails.
//!
//! hdfs-native mends a pipeline that loses a DataNode, and follows a failover between requests. It
//! gives up if a new block gets a dead DataNode, or the NameNode's answer is lost. Then the only way
//! on is to start the file anew, so its first bytes are kept.

use std::io::{self, ErrorKind, Write};
use std::path::Path;
use std::sync::Arc;
use std::time::Duration;

use bytes::Bytes;
use hdfs_native::file::FileWriter;
use hdfs_native::{HdfsError, WriteOptions};
use howdah_core::Storage;

use super::service::NameService;
use super::storage::HdfsStorage;
use super::tries::{Failure, Request, Tries};

/// Small writes are gathered up to this size, as each hand-over to the client has a cost.
const WRITE_SIZE: usize = 1 << 20;

/// The size up to which a file can be written again.
const MOST_KEPT: u64 = 8 << 20;

/// How long the pipeline of an abandoned file has to wind down.
const WIND_DOWN: Duration = Duration::from_secs(10);

pub(super) struct HdfsWriter {
    storage: HdfsStorage,
    file: NewFile,
    gathered: Vec<u8>,
}

struct NewFile {
    path: String,
    mode: Option<u32>,
    /// `None` after a failure, which leaves it in an unknown state, and once it is closed.
    writer: Option<FileWriter>,
    length: u64,
    /// All that was written, while that is little.
    kept: Option<Vec<Bytes>>,
}

impl HdfsWriter {
    pub(super) fn create(
        storage: HdfsStorage,
        path: String,
        mode: Option<u32>,
    ) -> io::Result<Self> {
        let service = &storage.service;
        let mut file = NewFile { path, mode, writer: None, length: 0, kept: Some(Vec::new()) };
        let (writer, facts) = storage.tries(Request::Change).run(|tries| {
            if tries.is_repeat() {
                tries.wait(service.find_active(&service.writing_client))?;
            }
            tries.wait(async {
                let writer = match file.start(service, false).await {
                    // An earlier try was carried out, and only its answer was lost.
                    Err(HdfsError::AlreadyExists(_))
                        if tries.is_repeat() && file.is_blank(service).await? =>
                    {
                        file.start(service, true).await?
                    }
                    other => other?,
                };
                Ok((writer, service.inquire(&file.path).await?))
            })
        })?;
        // The client would give it Reed-Solomon's parity, which shows only when a block is lost.
        if let Some(policy) = facts.unsupported_policy {
            storage.remove_all(Path::new(&file.path))?;
            let reason =
                format!("writing with the erasure-coding policy {policy} is not supported");
            return Err(io::Error::new(ErrorKind::Unsupported, reason));
        }
        file.writer = Some(writer);
        Ok(Self { storage, file, gathered: Vec::new() })
    }

    /// Appends `bytes`, or without them closes the file.
    fn send(&mut self, bytes: Option<Bytes>) -> io::Result<()> {
        let Self { storage, file, .. } = self;
        if file.writer.is_none() {
            return Err(io::Error::other("it is closed, or an earlier write failed"));
        }
        let service = &storage.service;
        let mut cause = String::new();
        storage.tries(Request::Write).run(|tries| {
            let mut writer = match (file.writer.take(), &file.kept) {
                (Some(writer), _) => writer,
                _ if bytes.is_none() && tries.wait(file.is_complete(service))? => return Ok(()),
                (None, Some(kept)) => file.write_again(kept, service, tries)?,
                (None, None) => {
                    let reason = format!("{cause}, and the file is too long to start anew");
                    return Err(io::Error::other(reason).into());
                }
            };
            let step = service.in_turn(async {
                match &bytes {
                    Some(bytes) => writer.write_bytes(bytes.clone()).await.map(drop),
                    None => writer.close().await,
                }
            });
            let done =
                if file.kept.is_some() { tries.wait(step) } else { tries.wait_to_the_end(step) };
            done.inspect_err(|failure| cause = failure.error.to_string())?;
            file.writer = bytes.is_some().then_some(writer);
            Ok(())
        })?;
        file.length += bytes.as_ref().map_or(0, |bytes| bytes.len() as u64);
        file.kept.take_if(|_| file.length > MOST_KEPT);
        file.kept.iter_mut().for_each(|kept| kept.extend(bytes.clone()));
        Ok(())
    }
}

impl NewFile {
    async fn start(&self, service: &NameService, overwrite: bool) -> Result<FileWriter, HdfsError> {
        // Making the parent would bring back, with a part of its files, an output that was removed.
        let options = WriteOptions::default().create_parent(false).overwrite(overwrite);
        let options = options.permission(self.mode.unwrap_or(0o666));
        let writer = service.in_turn(service.writing_client.create(&self.path, options)).await?;
        if let Some(mode) = self.mode {
            service.in_turn(service.writing_client.set_permission(&self.path, mode)).await?;
        }
        Ok(writer)
    }

    async fn is_blank(&self, service: &NameService) -> Result<bool, HdfsError> {
        service.inquire(&self.path).await.map(|facts| facts.is_open && facts.length == 0)
    }

    async fn is_complete(&self, service: &NameService) -> Result<bool, HdfsError> {
        service.inquire(&self.path).await.map(|facts| !facts.is_open && facts.length == self.length)
    }

    fn write_again(
        &self,
        kept: &[Bytes],
        service: &NameService,
        tries: &Tries<'_>,
    ) -> Result<FileWriter, Failure> {
        tries.wait(service.find_active(&service.writing_client))?;
        let mut writer = tries.wait(self.start(service, true))?;
        for bytes in kept {
            tries.wait(service.in_turn(writer.write_bytes(bytes.clone())))?;
        }
        Ok(writer)
    }
}

impl Write for HdfsWriter {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        if self.gathered.len() == WRITE_SIZE {
            self.flush()?;
        }
        let length = bytes.len().min(WRITE_SIZE - self.gathered.len());
        self.gathered.extend_from_slice(&bytes[..length]);
        Ok(length)
    }

    fn flush(&mut self) -> io::Result<()> {
        if self.gathered.is_empty() {
            return Ok(());
        }
        let bytes = std::mem::take(&mut self.gathered);
        self.send(Some(bytes.into()))
    }
}

impl howdah_core::FileWriter for HdfsWriter {
    /// Closing waits for every replica, which is HDFS's own measure of safe.
    fn close(&mut self, _sync: bool) -> io::Result<()> {
        self.flush()?;
        self.send(None)
    }
}

impl Drop for HdfsWriter {
    /// A pipeline that is merely dropped sends heartbeats to its DataNodes for ever.
    fn drop(&mut self) {
        if let Some(mut writer) = self.file.writer.take().filter(|_| self.file.length > 0) {
            let service = Arc::clone(&self.storage.service);
            self.storage.service.runtime.handle().spawn(async move {
                drop(tokio::time::timeout(WIND_DOWN, service.in_turn(writer.close())).await);
            });
        }
    }
}
