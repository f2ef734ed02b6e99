//! The three jobs on a root that real HBase wrote, held against its own answers.

#![allow(clippy::unwrap_used, reason = "these are tests")]

mod orphans;
mod report;
mod sandbox;
mod spread;
mod verify;
