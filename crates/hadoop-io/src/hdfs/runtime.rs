//! The bridge from blocking calls to hdfs-native's futures.

use std::io;
use std::time::Duration;

use tokio::runtime::{Builder, Handle};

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

    /// Blocks until `future` ends or `limit` is over. Unlike Tokio's own `block_on`, this does not
    /// panic on a thread that belongs to the caller's runtime.
    pub(super) fn wait<F: Future>(&self, future: F, limit: Duration) -> Option<F::Output> {
        let _entered = self.handle.enter();
        let future = tokio::task::unconstrained(tokio::time::timeout(limit, future));
        futures::executor::block_on(future).ok()
    }
}

impl Drop for Runtime {
    fn drop(&mut self) {
        let Some(owner) = self.owner.take() else { return };
        match Handle::try_current() {
            // Waiting would panic inside the caller's async code.
            Ok(_) => owner.shutdown_background(),
            // Kerberos's library aborts a process that exits while a thread is still inside it.
            Err(_) => owner.shutdown_timeout(Duration::from_secs(1)),
        }
    }
}
