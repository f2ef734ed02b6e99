//! What every Howdah library stands on.
//!
//! - A [`Location`] is a path in some [`Storage`]. It opens an [`InputFile`], and its errors name
//!   the path.
//! - A [`Context`] is the caller's say in a job: threads, memory, [`Progress`] and a
//!   [`CancelToken`]. It also runs a job's splits on those threads.
//! - [`OutputFile`] and [`OutputDir`] appear whole or not at all.
//! - A [`Background`] thread is waited for when its owner is dropped.
//! - A [`SpillFile`] holds what outgrows memory, and vanishes even after a kill.
//!
//! ```
//! use howdah_core::{Context, Error, Existing, Location, OutputFile};
//! use std::io::Write;
//!
//! let context = Context::new().with_threads(2);
//! let squares = context.map(1..=4_u64, |number| Ok::<_, Error>(number * number))?;
//!
//! let folder = tempfile::tempdir()?;
//! let target = Location::local(folder.path()).join("total.txt");
//! let mut output = OutputFile::create(&target, Existing::Refuse)?;
//! write!(output, "{}", squares.iter().sum::<u64>())?;
//! output.commit()?;
//! assert_eq!(target.read(100)?, b"30");
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

#![warn(missing_debug_implementations, unnameable_types)]

mod background;
mod context;
mod error;
mod output;
mod parallel;
mod spill;
pub mod storage;

pub use background::Background;
pub use context::{CancelToken, Context, Progress, Unit};
pub use error::{Error, Result};
pub use output::{Existing, NewFile, OutputDir, OutputFile};
pub use parallel::lock;
pub use spill::SpillFile;
pub use storage::{
    Entry, FileKind, FileWriter, InputFile, LocalStorage, Location, RangeReader, ReadAt, Status,
    Storage,
};
