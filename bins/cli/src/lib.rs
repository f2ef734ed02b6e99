//! What every Howdah binary shares: flags, exit codes, progress, logging and Ctrl-C.
//!
//! A binary declares its own flags with clap, implements [`Tool`] and calls [`main`].
//!
//! ```no_run
//! use howdah_cli::{Outcome, Session, Tool};
//! use report::{Table, Value};
//!
//! /// Prints the size of a file
//! #[derive(clap::Parser)]
//! struct Size {
//!     file: std::ffi::OsString,
//! }
//!
//! impl Tool for Size {
//!     fn run(self, session: &Session) -> anyhow::Result<Outcome> {
//!         let size = session.locate(&self.file)?.status()?.size;
//!         session.print(&Table::record([("size", Value::Bytes(size))]))?;
//!         Ok(Outcome::AllWell)
//!     }
//! }
//!
//! fn main() -> std::process::ExitCode {
//!     howdah_cli::main::<Size>()
//! }
//! ```

mod console;
mod dates;
mod files;
mod flags;
#[cfg(feature = "thrift")]
mod gateway;
mod generate;
#[cfg(feature = "plot")]
mod plot;
mod run;
mod session;
mod spark;
mod spelling;
mod stdout;

pub use dates::{parse_date, parse_moment};
pub use files::{OverwriteFlag, write_whole};
pub use flags::parse_size;
#[cfg(feature = "thrift")]
pub use gateway::GatewayFlags;
#[cfg(feature = "plot")]
pub use plot::{PlotFlags, Plots};
pub use run::{Outcome, Tool, main};
pub use session::Session;
pub use spark::SparkFlags;
pub use stdout::Stdout;
