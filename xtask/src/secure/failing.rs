//! Commands that must give up in time, run side by side.

use std::process::Command;
use std::thread::{self, JoinHandle};
use std::time::{Duration, Instant};

use anyhow::{Result, anyhow, ensure};

use crate::process::says;

/// For a slow machine.
const LEEWAY: Duration = Duration::from_secs(60);

pub(super) struct Failing(JoinHandle<Result<()>>);

impl Failing {
    /// It must exit with 2 within `limit`, and say `cause`.
    pub(super) fn start(mut command: Command, cause: &'static str, limit: Duration) -> Self {
        Self(thread::spawn(move || {
            let start = Instant::now();
            says(&mut command, 2, cause)?;
            ensure!(start.elapsed() < limit + LEEWAY, "{command:?} took {:?}", start.elapsed());
            Ok(())
        }))
    }

    pub(super) fn await_all(running: impl IntoIterator<Item = Self>) -> Result<()> {
        let outcomes: Vec<_> = running.into_iter().map(|it| it.0.join()).collect();
        outcomes
            .into_iter()
            .try_for_each(|it| it.map_err(|_| anyhow!("a test's thread panicked"))?)
    }
}
