//! A survey as Prometheus metrics. Those that hadoop-hdfs-fsimage-exporter has keep its names,
//! labels and buckets, so that queries written for it go on working.

use report::{Metrics, Value};

use crate::survey::Spread;
use crate::{Error, Report, Result, Survey, Totals};

/// Prometheus 2 compares these as text, so they are spelled as Java spells them.
const BOUNDS: [&str; 8] = [
    "0.0",
    "1048576.0",
    "3.3554432E7",
    "6.7108864E7",
    "1.34217728E8",
    "1.073741824E9",
    "1.073741824E10",
    "+Inf",
];

const OF_FILES: &[&str] = &["files", "bytes", "raw_bytes"];

/// The reports whose tables become gauges: the stem of the names, and the columns that are labels
/// and values.
const TABLES: [(Report, &str, &[&str], &[&str]); 10] = [
    (Report::FileSizes, "size_range", &["min_bytes", "max_bytes"], OF_FILES),
    (Report::SmallFiles, "path_small", &["path"], &["files", "bytes"]),
    (Report::Changes, "changed", &["date"], &["directories", "files", "bytes"]),
    (Report::Cold, "unused", &["min_days", "max_days"], OF_FILES),
    (Report::Replication, "replicated", &["replication", "erasure_coding_policy"], OF_FILES),
    (Report::StoragePolicies, "storage_policy", &["policy"], OF_FILES),
    (Report::ErasureCoding, "erasure_coding", &["policy"], OF_FILES),
    (Report::Quotas, "quota", &["path", "quota"], &["limit", "used"]),
    (Report::Snapshots, "snapshot_kept", &["path", "snapshot"], OF_FILES),
    (
        Report::Permissions,
        "permission",
        &["user", "group", "permission"],
        &["files", "directories", "bytes"],
    ),
];

type Labels<'a> = Vec<(&'a str, &'a str)>;

/// Whose files a set of the exporter's metrics counts.
#[derive(Clone, Copy, PartialEq)]
enum Level {
    All,
    User,
    Group,
    Path,
}

impl Survey {
    /// The metrics of every report that was asked for.
    ///
    /// ```
    /// use fsimage::{Report, SurveyOptions};
    ///
    /// # let context = fsimage::Context::new();
    /// # let location = fsimage::Location::local("../../fixtures/fsimage/tour/plain.img");
    /// # let image = fsimage::Image::open(&location, &context)?;
    /// let options = SurveyOptions::new(&[Report::Summary]).with_metrics(true);
    /// let text = fsimage::survey(&image, &options, &context)?.metrics()?.to_string();
    /// assert!(text.contains("\nfsimage_fsize_count 26\n"));
    /// # Ok::<(), fsimage::Error>(())
    /// ```
    ///
    /// # Errors
    ///
    /// [`Error::BadOption`] unless the survey was made
    /// [`with_metrics`](crate::SurveyOptions::with_metrics).
    pub fn metrics(&self) -> Result<Metrics> {
        if !self.options.has_metrics {
            return Err(Error::BadOption("the survey was made without metrics".into()));
        }
        let mut metrics = Metrics::new();
        self.add_exporters(&mut metrics);
        self.add_counts(&mut metrics);
        for (report, stem, labels, values) in TABLES {
            if self.options.wants(report) {
                self.add_table(&mut metrics, (report, stem), labels, values);
            }
        }
        Ok(metrics)
    }

    /// Labels for the filters, so that the figures of a part never pass for those of the whole.
    fn labels<'a>(&'a self, own: impl IntoIterator<Item = (&'a str, &'a str)>) -> Labels<'a> {
        let filters = [
            ("only_path", Some(self.path.as_str()).filter(|&path| path != "/")),
            ("only_user", self.options.user.as_deref()),
            ("only_group", self.options.group.as_deref()),
        ];
        own.into_iter()
            .chain(filters.into_iter().filter_map(|(name, value)| Some((name, value?))))
            .collect()
    }

    /// Samples with the same labels add up, so sums and buckets can be given piece by piece.
    fn add_exporters(&self, metrics: &mut Metrics) {
        let wants = |report| self.options.wants_any(&[Report::Summary, report]);
        let mut add = |level, owner: Option<(&str, &str)>, totals: &Totals, spread: &Spread| {
            add_level(metrics, level, &self.labels(owner), totals, spread);
        };
        let none = (Totals::default(), Spread::default());
        if wants(Report::Summary) {
            add(Level::All, None, &self.live, &none.1);
            self.spreads.values().for_each(|spread| add(Level::All, None, &none.0, spread));
        }
        for (report, level, label, all) in [
            (Report::Users, Level::User, "user_name", &self.users),
            (Report::Groups, Level::Group, "group_name", &self.groups),
        ] {
            if wants(report) {
                all.iter()
                    .for_each(|(name, totals)| add(level, Some((label, name)), totals, &none.1));
                for ((user, group), spread) in &self.spreads {
                    let name = if level == Level::User { user } else { group };
                    add(level, Some((label, name)), &none.0, spread);
                }
            }
        }

        let top =
            (self.path != "/" && wants(Report::Directories)).then_some((&self.path, &self.live));
        let is_whole = self.options.user.is_none() && self.options.group.is_none();
        for (path, totals) in
            top.into_iter().chain(self.directories.iter().map(|(path, totals)| (path, totals)))
        {
            // The exporter does not count the directory itself.
            let directories = totals.directories.saturating_sub(is_whole.into());
            let mut labels = self.labels([("path", path.as_str())]);
            labels.retain(|label| label.0 != "only_path");
            add_level(metrics, Level::Path, &labels, &Totals { directories, ..*totals }, &none.1);
        }
    }

    fn add_counts(&self, metrics: &mut Metrics) {
        let (summary, small) = (Report::Summary, Report::SmallFiles);
        for (report, name, help, value) in [
            (summary, "load_file_size_bytes", "The length of the image.", self.image.size()),
            (summary, "transaction_id", "The last edit in the image.", self.image.transaction_id()),
            (
                summary,
                "newest_timestamp_seconds",
                "The newest time in the image.",
                self.newest_time as u64 / 1000,
            ),
            (summary, "unreachable_inodes", "Inodes that belong nowhere.", self.unreachable_inodes),
            (summary, "open_files", "Files open for writing.", self.open_file_count),
            (summary, "snapshots", "Snapshots.", self.snapshot_count),
            (
                summary,
                "snapshot_only_bytes",
                "Data that only snapshots keep.",
                self.snapshot_only.bytes,
            ),
            (small, "small_files", "Small files.", self.small_files.files),
            (small, "small_bytes", "The lengths of the small files.", self.small_files.bytes),
            (Report::Acls, "acl_paths", "Paths with an ACL.", self.acls.total()),
            (
                Report::WorldWritable,
                "world_writable_paths",
                "Paths that anyone may write to.",
                self.world_writable.total(),
            ),
        ] {
            if self.options.wants(report) {
                metrics.gauge((&format!("fsimage_{name}"), help), &self.labels([]), value as f64);
            }
        }
        for (user, &files) in &self.open_files.by_user {
            let name = ("fsimage_user_open_files", "Files open for writing, by owner.");
            metrics.gauge(name, &self.labels([("user_name", user.as_str())]), files as f64);
        }
    }

    fn add_table(
        &self,
        metrics: &mut Metrics,
        (report, stem): (Report, &str),
        labels: &[&str],
        values: &[&str],
    ) {
        let table = self.sheet(report).table;
        let text = |value: &Value| match value {
            Value::Text(text) => text.clone(),
            Value::Integer(number) => number.to_string(),
            _ => String::new(),
        };
        let texts: Vec<Vec<_>> =
            labels.iter().map(|name| table.column(name).map(text).collect()).collect();
        let names = labels.iter().map(|&name| match name {
            "user" => "user_name",
            "group" => "group_name",
            other => other,
        });
        for column in values {
            let name = format!("fsimage_{stem}_{column}");
            let help = format!("The column {column} of the report {}.", report.name());
            for (row, value) in table.column(column).enumerate() {
                let own = names.clone().zip(texts.iter().map(|texts| texts[row].as_str()));
                metrics.gauge((&name, &help), &self.labels(own), value.number().unwrap_or(0.0));
            }
        }
    }
}

fn add_level(
    metrics: &mut Metrics,
    level: Level,
    labels: &Labels<'_>,
    totals: &Totals,
    spread: &Spread,
) {
    let prefix = ["fsimage", "fsimage_user", "fsimage_group", "fsimage_path"][level as usize];
    let name = |suffix| format!("{prefix}_{suffix}");
    for (suffix, help, value) in [
        ("dirs", "Directories.", totals.directories),
        ("links", "Symlinks.", totals.symlinks),
        ("blocks", "Blocks, with a striped group as one.", totals.blocks),
    ] {
        metrics.gauge((&name(suffix), help), labels, value as f64);
    }
    for (suffix, help, sum, buckets) in [
        (
            "fsize",
            "The lengths of files.",
            totals.bytes,
            (level != Level::Path).then_some(spread.sizes),
        ),
        (
            "csize",
            "The bytes on disk of files.",
            totals.raw_bytes,
            (level == Level::All).then_some(spread.raw_sizes),
        ),
    ] {
        match buckets {
            Some(counts) => metrics.histogram(
                (&name(suffix), help),
                labels,
                BOUNDS.into_iter().zip(counts),
                sum,
            ),
            None => metrics.summary((&name(suffix), help), labels, totals.files, sum),
        }
    }
    if matches!(level, Level::All | Level::User) {
        let help = "The replication factors of files.";
        metrics.summary((&name("replication"), help), labels, totals.files, spread.replicas);
    }
}
