//! Reading a file, from wherever its blocks are by now.

use std::io::{self, ErrorKind, Read};
use std::ops::Range;
use std::sync::{Arc, Mutex};

use bytes::{Buf, Bytes};
use futures::stream::{BoxStream, StreamExt, TryStreamExt};
use hdfs_native::HdfsError;
use hdfs_native::file::FileReader;
use howdah_core::ReadAt;

use super::inquiry::FileFacts;
use super::lock;
use super::storage::HdfsStorage;
use super::tries::{Failure, Request, Tries};

/// How many more looks a file gets that is being written. A small one is closed by then.
const OPEN_FILE_REPEATS: u32 = 4;

pub(super) struct HdfsFile(Arc<Opened>);

struct Opened {
    storage: HdfsStorage,
    path: String,
    facts: FileFacts,
    /// It keeps the blocks' locations and tokens, and never forgives a DataNode that failed.
    reader: Mutex<Arc<FileReader>>,
}

struct Packets {
    file: Arc<Opened>,
    /// What has not come from the DataNodes yet.
    rest: Range<u64>,
    stream: BoxStream<'static, Result<Bytes, HdfsError>>,
    current: Bytes,
}

impl HdfsFile {
    pub(super) fn open(storage: HdfsStorage, path: String) -> io::Result<Self> {
        let (reader, facts) = storage.tries(Request::Look).run(|tries| {
            let (reader, facts) = locate_blocks(&storage, &path, tries)?;
            if !facts.is_open && facts.length == reader.file_length() as u64 {
                return Ok((reader, facts));
            }
            // The NameNode does not know how long the last block is, so the end would look lost.
            let reason = format!(
                "it is still open for writing, so its end is not known; wait for its writer, or if \
                 that has died run `hdfs debug recoverLease -path {path}`"
            );
            let error = io::Error::new(ErrorKind::ResourceBusy, reason);
            Err(Failure { error, repeats: OPEN_FILE_REPEATS })
        })?;
        Ok(Self(Arc::new(Opened { storage, path, facts, reader: Mutex::new(Arc::new(reader)) })))
    }

    fn packets(&self, range: Range<u64>) -> Packets {
        // hdfs-native panics on a range past the end.
        let end = range.end.min(self.size());
        let rest = range.start.min(end)..end;
        let stream = self.0.stream(&rest);
        Packets { file: Arc::clone(&self.0), rest, stream, current: Bytes::new() }
    }
}

fn locate_blocks(
    HdfsStorage { service, .. }: &HdfsStorage,
    path: &str,
    tries: &Tries<'_>,
) -> Result<(FileReader, FileFacts), Failure> {
    let reader = service.in_turn(service.client.read(path));
    let (reader, (facts, holders)) = tries.wait(async {
        let (reader, facts) =
            futures::future::join(reader, service.inquire_for_reading(path)).await;
        Ok((reader?, facts?))
    })?;
    if let Some(protection) = &service.protection {
        protection.require_of(&holders, service, tries)?;
    }
    Ok((reader, facts))
}

impl ReadAt for HdfsFile {
    fn size(&self) -> u64 {
        self.0.facts.length
    }

    fn read_exact_at(&self, offset: u64, buffer: &mut [u8]) -> io::Result<()> {
        if buffer.is_empty() {
            return Ok(());
        }
        self.packets(offset..offset + buffer.len() as u64).read_exact(buffer)
    }

    fn stream(&self, range: Range<u64>) -> Option<Box<dyn Read + Send>> {
        Some(Box::new(self.packets(range)))
    }
}

impl Opened {
    fn stream(&self, range: &Range<u64>) -> BoxStream<'static, Result<Bytes, HdfsError>> {
        if range.is_empty() {
            return futures::stream::empty().boxed();
        }
        let reader = Arc::clone(&lock(&self.reader));
        let _entered = self.storage.service.runtime.handle().enter();
        reader.read_range_stream(range.start as usize, (range.end - range.start) as usize).boxed()
    }

    fn locate_again(&self, tries: &Tries<'_>) -> Result<(), Failure> {
        match locate_blocks(&self.storage, &self.path, tries) {
            Ok((reader, facts))
                if facts == self.facts && facts.length == reader.file_length() as u64 =>
            {
                *lock(&self.reader) = Arc::new(reader);
                Ok(())
            }
            // A failover may take longer than a lost block is worth.
            Err(failure) if !failure.is_final() => Err(Failure { repeats: u32::MAX, ..failure }),
            Err(failure) if failure.error.kind() != ErrorKind::NotFound => Err(failure),
            _ => Err(io::Error::other("it was moved or changed while it was being read").into()),
        }
    }
}

impl Packets {
    fn next_packet(&mut self) -> io::Result<Bytes> {
        let Self { file, rest, stream, .. } = self;
        file.storage.tries(Request::Read).run(|tries| {
            if tries.is_repeat() {
                file.locate_again(tries)?;
                *stream = file.stream(rest);
            }
            tries.wait(async {
                match (stream.try_next().await, &file.facts.unsupported_policy) {
                    (Ok(Some(packet)), _) => Ok(packet),
                    (Ok(None), _) => Err(HdfsError::DataTransferError("it ended early".into())),
                    (Err(HdfsError::UnsupportedErasureCodingPolicy(_)), Some(policy)) => {
                        Err(HdfsError::UnsupportedFeature(format!(
                            "a block is missing, and the erasure-coding policy {policy} cannot be \
                             decoded"
                        )))
                    }
                    (Err(error), _) => Err(error),
                }
            })
        })
    }
}

impl Read for Packets {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        while self.current.is_empty() && !self.rest.is_empty() {
            self.current = self.next_packet()?;
            self.rest.start += self.current.len() as u64;
        }
        let length = buffer.len().min(self.current.len());
        self.current.copy_to_slice(&mut buffer[..length]);
        Ok(length)
    }
}
