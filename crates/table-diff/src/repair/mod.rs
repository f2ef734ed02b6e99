//! Repair files: the operations that mend one table, as a directory of SequenceFiles.

mod directory;
mod from_digest;
mod lines;
mod manifest;
mod operation;
mod parts;
mod records;
mod spread;
mod write;

pub use directory::Repair;
pub use from_digest::DIFFERENCES_FILE;
pub(crate) use manifest::is_ours;
pub use operation::Operation;
pub(crate) use operation::fingerprint;
pub use spread::{repair_task, write_repair_on};
pub use write::{CONFLICTS_FILE, RepairOptions, RepairSummary, export_table, write_repair};

use crate::Side;

/// The name of the directory of operations for a side.
fn directory_name(side: Side) -> &'static str {
    ["opsForSrc", "opsForDst"][side as usize]
}
