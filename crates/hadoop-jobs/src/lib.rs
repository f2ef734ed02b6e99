//! Looks after the jobs of a Hadoop cluster, without a JVM.
//!
//! | To | Use |
//! |---|---|
//! | list, inspect, kill or rerun Oozie's jobs, or find the late ones | [`Oozie`] |
//! | list, inspect or kill YARN applications | [`Yarn`] |
//! | read an application's logs | [`Yarn::read_logs`], or [`AggregatedLogs`] with no server |
//! | work out what must run again after an hour has changed | [`Graph`], then [`Plan`] |
//! | run that plan | [`Execution`] |
//! | look up settings, with secrets masked | [`find_settings`] |
//!
//! Both clients describe what they find as [`Job`]s. Their calls block, follow redirects and answer
//! Kerberos challenges from the ticket cache. Logs in HDFS need the `hdfs` feature.
//!
//! ```no_run
//! use hadoop_jobs::{ClientOptions, Context, Filter, Kind, Oozie};
//!
//! let oozie = Oozie::new("http://oozie:11000/oozie", &ClientOptions::new())?;
//! let killed = Filter::new().with_statuses(["KILLED"]).with_limit(10);
//! for job in oozie.list(Kind::Workflow, &killed, &Context::new())?.jobs {
//!     println!("{} is {}", job.id, job.status);
//! }
//! # Ok::<(), hadoop_jobs::Error>(())
//! ```

mod client;
mod error;
mod filter;
mod id;
mod job;
mod oozie;
mod rerun;
mod settings;
mod time;
mod yarn;

pub use hadoop_io::Locator;
pub use hadoop_io::conf::{Configuration, Directories};
pub use hadoop_io::http::Trust;
pub use howdah_core::{CancelToken, Context, InputFile, Location};
pub use jiff::{SignedDuration, Timestamp};

pub use client::ClientOptions;
pub use error::{Error, Result};
pub use filter::{Filter, Listing};
pub use id::{JobId, Kind};
pub use job::{Job, Late, Schedule};
pub use oozie::{Details, Oozie, RerunOptions, Selection};
pub use rerun::{Every, Execution, Graph, Plan, Run, RunState, Start, Step, Stretch};
pub use settings::{FoundSetting, FoundSettings, MASK, find_settings};
pub use time::{format_time, parse_duration, parse_times};
pub use yarn::{AggregatedLogs, LogFile, LogOptions, LogSink, LogSummary, Yarn};
