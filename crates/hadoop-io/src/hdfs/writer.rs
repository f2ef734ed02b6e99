//! Writing a file, and going on if that fails.
//!
//! hdfs-native mends a pipeline that loses a DataNode, and follows a failover between requests. It
//! gives up if a new block gets a dead DataNode, or the NameNode's answer is lost. Over SASL without
//! AES it also gives up now and then at the end of a block: it sends one empty message too many,
//! when the DataNode may have hung up already. A short file is then started anew, and a long one
//! goes on from what HDFS has of it.

use std::io::{self, ErrorKind, Write};
use std::path::Path;
use std::sync::Arc;
use std::time::{Duration, Instant};

use bytes::Bytes;
use hdfs_native::file::FileWriter;
use hdfs_native::{HdfsError, WriteOptions};
use howdah_core::Storage;

use super::service::NameService;
use super::storage::HdfsStorage;
use super::tail::Tail;
use super::tries::{Failure, Request, Tries};

/// Small writes are gathered up to this size, as each hand-over to the client has a cost.
const WRITE_SIZE: usize = 1 << 20;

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
    is_erasure_coded: bool,
    tail: Tail,
}

impl HdfsWriter {
    pub(super) fn create(
        storage: HdfsStorage,
        path: String,
        mode: Option<u32>,
    ) -> io::Result<Self> {
        let service = &storage.service;
        let mut file =
            NewFile { path, mode, writer: None, is_erasure_coded: false, tail: Tail::default() };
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
        file.is_erasure_coded = facts.is_erasure_coded;
        Ok(Self { storage, file, gathered: Vec::new() })
    }

    /// Appends `bytes`, or without them closes the file.
    fn send(&mut self, bytes: Option<Bytes>) -> io::Result<()> {
        let Self { storage, file, .. } = self;
        if file.writer.is_none() {
            return Err(io::Error::other("it is closed, or an earlier write failed"));
        }
        let (service, is_closing) = (&storage.service, bytes.is_none());
        bytes.iter().for_each(|bytes| file.tail.push(bytes.clone()));
        let mut cause = String::new();
        storage.tries(Request::Write).run(|tries| {
            let next = match file.writer.take() {
                Some(writer) => Some((writer, Vec::from_iter(bytes.clone()))),
                None => file.reopen(&cause, is_closing, service, tries)?,
            };
            let Some((mut writer, unsent)) = next else { return Ok(()) };
            let step = service.in_turn(async {
                for piece in unsent {
                    writer.write_bytes(piece).await?;
                }
                if is_closing { writer.close().await } else { Ok(()) }
            });
            // The client's own repair of a pipeline is surer than ours of a long file.
            let done = if file.tail.after(0).is_some() {
                tries.wait(step)
            } else {
                tries.wait_to_the_end(step)
            };
            done.inspect_err(|failure| cause = failure.error.to_string())?;
            file.writer = (!is_closing).then_some(writer);
            Ok(())
        })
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
        service
            .inquire(&self.path)
            .await
            .map(|facts| !facts.is_open && facts.length == self.tail.end())
    }

    /// Has HDFS close the file with what its DataNodes agree on, and gives that length.
    async fn recover(&self, service: &NameService) -> Result<u64, HdfsError> {
        // Asking again would start the recovery anew, so that waits for the next try.
        service.in_turn(service.writing_client.recover_lease(&self.path)).await?;
        let start = Instant::now();
        while start.elapsed() < service.timing.socket() {
            let facts = service.inquire(&self.path).await?;
            if !facts.is_open {
                return Ok(facts.length);
            }
            tokio::time::sleep(service.timing.pause(0)).await;
        }
        Err(HdfsError::DataTransferError("no DataNode recovered its last block".into()))
    }

    /// Gives a new writer after the failure `cause`, and what the file then lacks. Gives nothing
    /// if the file is to be closed, and turns out whole.
    fn reopen(
        &self,
        cause: &str,
        is_closing: bool,
        service: &NameService,
        tries: &Tries<'_>,
    ) -> Result<Option<(FileWriter, Vec<Bytes>)>, Failure> {
        if is_closing && tries.wait(self.is_complete(service))? {
            return Ok(None);
        }
        let client = &service.writing_client;
        tries.wait(service.find_active(client))?;
        if let Some(all) = self.tail.after(0) {
            return Ok(Some((tries.wait(self.start(service, true))?, all)));
        }
        let too_long =
            || io::Error::other(format!("{cause}, and the file is too long to start anew"));
        // Recovery cuts such a file back to a whole stripe, and appending starts a new block group.
        if self.is_erasure_coded {
            return Err(too_long().into());
        }
        let stored = tries.wait(self.recover(service))?;
        let lacking = self.tail.after(stored).ok_or_else(too_long)?;
        if is_closing && lacking.is_empty() {
            return Ok(None);
        }
        Ok(Some((tries.wait(service.in_turn(client.append(&self.path)))?, lacking)))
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
        if let Some(mut writer) = self.file.writer.take().filter(|_| self.file.tail.end() > 0) {
            let service = Arc::clone(&self.storage.service);
            self.storage.service.runtime.handle().spawn(async move {
                drop(tokio::time::timeout(WIND_DOWN, service.in_turn(writer.close())).await);
            });
        }
    }
}
