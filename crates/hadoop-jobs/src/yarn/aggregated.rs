//! The directories in which NodeManagers gather the logs of applications.

use hadoop_io::Locator;
use hadoop_io::conf::Configuration;
use howdah_core::{Context, Entry, InputFile, Location};

use super::indexed::{CHECKPOINT_SUFFIX, parse_checkpoint};
use super::{LogOptions, LogSink, LogSummary, check_application, node_file};
use crate::{Error, JobId, Result};

/// Hadoop 3.3 spreads a user's applications over this many directories.
const BUCKETS: u32 = 10_000;

/// A checkpoint holds a file's name and a number.
const MAX_CHECKPOINT_SIZE: u64 = 64 << 10;

/// A cluster's aggregated logs: a TFile or an indexed file (IFile) for each application and node.
///
/// ```no_run
/// use hadoop_jobs::{AggregatedLogs, Context, Locator, LogOptions};
///
/// let logs = AggregatedLogs::new(Locator::new().locate("hdfs://namenode:8020/tmp/logs")?);
/// let mut print = |_: &_, content: &mut dyn std::io::Read| {
///     std::io::copy(content, &mut std::io::stdout()).map(drop)
/// };
/// let options = LogOptions::new().with_files(["stderr"]);
/// logs.read(&"application_1462258800000_0042".parse()?, &mut print, &options, &Context::new())?;
/// # Ok::<(), hadoop_jobs::Error>(())
/// ```
#[derive(Clone, Debug)]
pub struct AggregatedLogs {
    /// Each format can have its own.
    roots: Vec<Location>,
}

/// A directory of one application, and what is in it.
type Found = (Location, Vec<Entry>);

impl AggregatedLogs {
    /// The logs under `root`, which has a directory for each user.
    pub fn new(root: Location) -> Self {
        Self { roots: vec![root] }
    }

    /// The logs that the settings of `core-site.xml` and `yarn-site.xml` point to, unless they name
    /// no file system.
    pub fn from_site(site: &Configuration, locator: &Locator) -> Result<Option<Self>> {
        let formats = site.get("yarn.log-aggregation.file-formats").unwrap_or("TFile".into());
        let mut roots = Vec::new();
        for format in formats.split(',').map(str::trim) {
            let own = site.get(&format!("yarn.log-aggregation.{format}.remote-app-log-dir"));
            let root = own.or_else(|| site.get("yarn.nodemanager.remote-app-log-dir"));
            let root = root.unwrap_or("/tmp/logs".into());
            let Some(root) = locator.locate_in_site(site, &root)? else { return Ok(None) };
            if !roots.iter().any(|known: &Location| known.to_string() == root.to_string()) {
                roots.push(root);
            }
        }
        Ok(Some(Self { roots }))
    }

    /// Passes an application's logs to `sink`, node by node.
    pub fn read(
        &self,
        id: &JobId,
        sink: &mut LogSink<'_>,
        options: &LogOptions,
        context: &Context,
    ) -> Result<LogSummary> {
        check_application(id)?;
        let mut summary = LogSummary::default();
        for found in self.find(id, options, context)? {
            read_directory(&found, &mut summary, sink, options, context)?;
        }
        Ok(summary)
    }

    /// Passes the logs in one node's file to `sink`, and counts them.
    pub fn read_file(
        file: &InputFile,
        sink: &mut LogSink<'_>,
        options: &LogOptions,
        context: &Context,
    ) -> Result<usize> {
        node_file::read(file, file.size(), sink, options, context)
    }

    fn find(&self, id: &JobId, options: &LogOptions, context: &Context) -> Result<Vec<Found>> {
        let (mut found, mut refusal) = (Vec::new(), None);
        for root in &self.roots {
            // A format that the cluster has not used yet has no directory.
            if self.roots.len() > 1 && root.status_if_exists()?.is_none() {
                continue;
            }
            for home in homes(root, options)? {
                context.check_cancelled()?;
                match find_in(&home, id) {
                    Ok(more) if more.is_empty() => {}
                    Ok(more) => {
                        found.extend(more);
                        break;
                    }
                    // Most users may not look into the directories of most others.
                    Err(error) => refusal = Some(error),
                }
            }
        }
        if found.is_empty() {
            let roots = Vec::from_iter(self.roots.iter().map(Location::to_string)).join(" or ");
            let absent = format!("{roots} holds no aggregated logs of {id}");
            return Err(refusal.unwrap_or(Error::NotPossible(absent)));
        }
        Ok(found)
    }
}

fn homes(root: &Location, options: &LogOptions) -> Result<Vec<Location>> {
    match &options.owner {
        Some(owner) if owner.contains('/') || owner == ".." => {
            Err(Error::BadArgument(format!("{owner} is no user name")))
        }
        Some(owner) => Ok(vec![root.join(owner)]),
        None => {
            let users = root.list()?.into_iter().filter(|entry| entry.status.is_dir());
            Ok(users.map(|user| root.join(user.name)).collect())
        }
    }
}

/// Looks below each directory of a user, as their names vary with release, format and settings. An
/// application that ran through an upgrade has logs in two.
fn find_in(home: &Location, id: &JobId) -> Result<Vec<Found>> {
    let (bucket, mut found) = (id.application_number().unwrap_or(0) % BUCKETS, Vec::new());
    let layouts = home.list_if_exists()?.unwrap_or_default();
    for layout in layouts.iter().filter(|entry| entry.status.is_dir()) {
        let mut parent = home.join(&layout.name);
        if layout.name.as_encoded_bytes().starts_with(b"bucket-") {
            parent = parent.join(format!("{bucket:04}"));
        }
        let directory = parent.join(id.to_string());
        let entries = directory.list_if_exists()?.filter(|entries| !entries.is_empty());
        found.extend(entries.map(|entries| (directory, entries)));
    }
    Ok(found)
}

fn read_directory(
    (directory, entries): &Found,
    summary: &mut LogSummary,
    sink: &mut LogSink<'_>,
    options: &LogOptions,
    context: &Context,
) -> Result<()> {
    let names = entries.iter().map(|entry| entry.name.to_string_lossy());
    let names = names.filter(|name| !name.starts_with('.'));
    let (checkpoints, names): (Vec<_>, Vec<_>) =
        names.partition(|name| name.ends_with(CHECKPOINT_SUFFIX));
    let mut ends = Vec::new();
    for checkpoint in checkpoints {
        match directory.join(&*checkpoint).read(MAX_CHECKPOINT_SIZE) {
            // Its round has just ended, or is just starting.
            Err(error) if error.is_not_found() || error.is_being_written() => {}
            bytes => ends.extend(parse_checkpoint(&bytes?).map(|(name, end)| (name.to_vec(), end))),
        }
    }
    for name in names {
        let location = directory.join(&*name);
        if name.ends_with(".har") {
            return Err(Error::bad_input(location, "logs in a Hadoop archive are not supported"));
        }
        let file = match (!name.ends_with(".tmp")).then(|| location.open()) {
            Some(Ok(file)) => file,
            Some(Err(error)) if !error.is_being_written() => return Err(error.into()),
            _ => {
                summary.gaps.push(format!("{location} is still being written"));
                continue;
            }
        };
        let end = ends.iter().find(|end| end.0 == name.as_bytes()).map(|end| end.1);
        if end.is_some() {
            summary.gaps.push(format!("the last upload to {location} did not finish"));
        }
        if end != Some(0) {
            let end = end.unwrap_or(file.size());
            summary.files += node_file::read(&file, end, sink, options, context)?;
        }
    }
    Ok(())
}
