//! The bridge from blocking calls to hdfs-native's futures.

use std::io::{self, ErrorKind};
use std::time::Duration;

use hdfs_native::HdfsError;
use tokio::runtime::{Builder, Handle};

/// How long one request, or the next packet of a stream, may take. It leaves room for a failover.
const PATIENCE: Duration = Duration::from_secs(180);

pub(super) struct Runtime {
    handle: Handle,
    /// Only `None` while being dropped.
    owner: Option<tokio::runtime::Runtime>,
}

impl Runtime {
    pub(super) fn start() -> io::Result<Self> {
        let owner = Builder::new_multi_thread().thread_name("hdfs").enable_all().build()?;
        Ok(Self { handle: owner.handle().clone(), owner: Some(owner) })
    }

    pub(super) fn handle(&self) -> &Handle {
        &self.handle
    }

    /// Blocks until `request` ends. Unlike Tokio's own `block_on`, this does not panic on a thread
    /// that belongs to the caller's runtime.
    pub(super) fn wait<T>(
        &self,
        request: impl Future<Output = Result<T, HdfsError>>,
    ) -> io::Result<T> {
        let _entered = self.handle.enter();
        let request = tokio::task::unconstrained(tokio::time::timeout(PATIENCE, request));
        match futures::executor::block_on(request) {
            Ok(answer) => answer.map_err(into_io),
            Err(_) => {
                let message = format!("HDFS did not answer within {} seconds", PATIENCE.as_secs());
                Err(io::Error::new(ErrorKind::TimedOut, message))
            }
        }
    }
}

impl Drop for Runtime {
    fn drop(&mut self) {
        // A plain drop would panic inside the caller's async code.
        if let Some(owner) = self.owner.take() {
            owner.shutdown_background();
        }
    }
}

/// Only the NameNode's own word gives `NotFound`: a missing keytab or block is no missing file.
pub(super) fn into_io(error: HdfsError) -> io::Error {
    if let Some(explained) = super::credentials::explain(&error) {
        return explained;
    }
    // The NameNode's messages go on with a Java stack trace.
    let first_line = |text: &str| text.lines().next().unwrap_or_default().to_owned();
    match error {
        HdfsError::FileNotFound(_) => {
            io::Error::new(ErrorKind::NotFound, "no such file or directory")
        }
        HdfsError::AlreadyExists(_) => ErrorKind::AlreadyExists.into(),
        HdfsError::IsADirectoryError(_) => ErrorKind::IsADirectory.into(),
        HdfsError::PermissionDenied(message) => {
            io::Error::new(ErrorKind::PermissionDenied, first_line(&message))
        }
        other => io::Error::other(first_line(&other.to_string())),
    }
}
