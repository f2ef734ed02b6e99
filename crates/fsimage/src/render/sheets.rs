//! Each report as a table and a chart.

use std::cmp::Reverse;
use std::collections::BTreeMap;

use report::{Bars, Chart, Table, Unit, Value};

use super::{count, counted, percent, size};
use crate::{
    Age, Clock, FileList, ListedPath, Magnitude, Measure, QuotaKind, Report, Survey, Totals,
};

/// One report, ready to be written.
///
/// ```
/// use fsimage::report::Format;
/// use fsimage::{Report, SurveyOptions};
///
/// # let context = fsimage::Context::new();
/// # let location = fsimage::Location::local("../../fixtures/fsimage/tour/plain.img");
/// # let image = fsimage::Image::open(&location, &context)?;
/// let survey = fsimage::survey(&image, &SurveyOptions::new(&[Report::Users]), &context)?;
/// let sheet = survey.sheet(Report::Users);
/// sheet.table.write(Format::Csv, std::io::stdout())?;
/// assert!(fsimage::report::svg(&[sheet.chart]).contains(">analyst<"));
/// # Ok::<(), fsimage::Error>(())
/// ```
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Sheet {
    /// Its rows.
    pub table: Table,
    /// Its chart, titled with what the survey covers.
    pub chart: Chart,
    /// What the rows alone do not tell, in a sentence or two; or nothing.
    pub note: String,
}

type Column = (&'static str, fn(&Totals) -> Value);

const FILES: Column = ("files", |totals| totals.files.into());
const DIRECTORIES: Column = ("directories", |totals| totals.directories.into());
const SYMLINKS: Column = ("symlinks", |totals| totals.symlinks.into());
const BLOCKS: Column = ("blocks", |totals| totals.blocks.into());
const BYTES: Column = ("bytes", |totals| Value::Bytes(totals.bytes));
const RAW_BYTES: Column = ("raw_bytes", |totals| Value::Bytes(totals.raw_bytes));
const OF_INODES: &[Column] = &[FILES, DIRECTORIES, SYMLINKS, BLOCKS, BYTES, RAW_BYTES];
const OF_FILES: &[Column] = &[FILES, BYTES, RAW_BYTES];

/// The values that say which row it is, the label of its bar, and its totals.
type Row = (Vec<Value>, String, Totals);

/// A sheet without its titles.
struct Draft {
    table: Table,
    bars: Bars,
    note: String,
}

impl Draft {
    fn of_totals(
        (keys, columns): (&[&str], &[Column]),
        measure: Measure,
        rows: impl IntoIterator<Item = Row>,
    ) -> Self {
        let (unit, series, bar_column) = match measure {
            Measure::Bytes => (Unit::Bytes, "Size of files", BYTES.0),
            Measure::RawBytes => (Unit::Bytes, "Space on disk", RAW_BYTES.0),
            Measure::Files => (Unit::Count, "Files", FILES.0),
        };
        let names = keys.iter().copied().chain(columns.iter().map(|column| column.0));
        let (mut table, mut bars) =
            (Table::new(names).with_bars(bar_column), Bars::new(unit, [series]));
        for (keys, label, totals) in rows {
            table.push(keys.into_iter().chain(columns.iter().map(|column| column.1(&totals))));
            bars.push(label, [measure.of(&totals) as f64]);
        }
        Self { table, bars, note: String::new() }
    }

    fn with_note(self, note: impl Into<String>) -> Self {
        Self { note: note.into(), ..self }
    }
}

impl Survey {
    /// One of the reports that were asked for.
    pub fn sheet(&self, report: Report) -> Sheet {
        let Draft { table, bars, note } = match report {
            Report::Summary => self.summary(),
            Report::Users => self.ranked(&["user"], named_rows(&self.users)),
            Report::Groups => self.ranked(&["group"], named_rows(&self.groups)),
            Report::Permissions => self.permission_sheet(),
            Report::Directories => self.directory_sheet(),
            Report::FileSizes => self.size_sheet(),
            Report::SmallFiles => self.small_file_sheet(),
            Report::Changes => self.change_sheet(),
            Report::Cold => self.age_sheet(),
            Report::Replication => self.replication_sheet(),
            Report::StoragePolicies => self.storage_policy_sheet(),
            Report::ErasureCoding => self.erasure_coding_sheet(),
            Report::Quotas => self.quota_sheet(),
            Report::Snapshots => self.snapshot_sheet(),
            Report::OpenFiles => list(&self.open_files, "open file", OPEN_FILE),
            Report::Acls => list(&self.acls, "path", &[PATH, TYPE, USER, GROUP, PERMISSION, ACL]),
            Report::WorldWritable => {
                list(&self.world_writable, "path", &[PATH, TYPE, USER, GROUP, PERMISSION, STICKY])
            }
        };
        let draw = if report == Report::Changes { Chart::columns } else { Chart::rows };
        let subtitle = format!("{}. {note}", self.coverage());
        Sheet { table, chart: draw(report.title(), bars).with_subtitle(subtitle.trim_end()), note }
    }

    /// Such as `/data of user etl in fsimage_0042, as of 2026-03-01`.
    pub(super) fn coverage(&self) -> String {
        let path = if self.path == "/" { "All" } else { &self.path };
        let owners = [("user", &self.options.user), ("group", &self.options.group)];
        let owners =
            owners.iter().filter_map(|(kind, name)| Some(format!("{kind} {}", name.as_ref()?)));
        let owners = owners.collect::<Vec<_>>().join(" and ");
        let file = self.image.name().rsplit('/').next().unwrap_or_default();
        match (&owners[..], path) {
            ("", "All") => format!("{file}, as of {}", self.as_of),
            ("", _) => format!("{path} in {file}, as of {}", self.as_of),
            _ => format!("{path} of {owners} in {file}, as of {}", self.as_of),
        }
    }

    fn summary(&self) -> Draft {
        let (live, kept) = (self.live, self.snapshot_only);
        let table = Table::record(OF_INODES.iter().map(|(name, of)| (*name, of(&live))).chain([
            ("open_files", self.open_file_count.into()),
            ("users", self.users.len().into()),
            ("snapshots", self.snapshot_count.into()),
            ("snapshot_only_files", kept.files.into()),
            ("snapshot_only_blocks", kept.blocks.into()),
            ("snapshot_only_bytes", Value::Bytes(kept.bytes)),
        ]));
        let mut bars = Bars::new(Unit::Bytes, ["Data", "Replicas and parity"]);
        for (label, totals) in [("Live files", live), ("Only in snapshots", kept)] {
            let parts = [totals.bytes, totals.raw_bytes.saturating_sub(totals.bytes)];
            bars.push(label, parts.map(|bytes| bytes as f64));
        }
        Draft { table, bars, note: String::new() }
    }

    /// Largest first, and cut to the top rows.
    fn ranked(&self, keys: &[&str], rows: impl Iterator<Item = Row>) -> Draft {
        let (measure, mut rows) = (self.options.measure, rows.collect::<Vec<_>>());
        rows.sort_by_key(|(.., totals)| Reverse(measure.of(totals)));
        let all = rows.len();
        rows.truncate(self.options.top.unwrap_or(all));
        let note = if rows.len() < all { shown(rows.len(), all as u64) } else { String::new() };
        Draft::of_totals((keys, OF_INODES), measure, rows).with_note(note)
    }

    fn permission_sheet(&self) -> Draft {
        let rows = self.permissions.iter().map(|((user, group, mode), &totals)| {
            let keys = [user.clone(), group.clone(), format!("{mode:04o}")];
            (keys.iter().cloned().map(Value::from).collect(), keys.join(":"), totals)
        });
        self.ranked(&["user", "group", "permission"], rows)
    }

    fn directory_sheet(&self) -> Draft {
        let rows = named_rows(self.directories.iter().map(|(path, totals)| (path, totals)));
        let columns = [FILES, DIRECTORIES, BYTES, RAW_BYTES];
        Draft::of_totals((&["path"], &columns), self.options.measure, rows)
            .with_note("A directory counts all that lies below it.")
    }

    fn size_sheet(&self) -> Draft {
        let rows = self.file_sizes.iter().map(|(&magnitude, &totals)| {
            let (least, most) = magnitude.range().into_inner();
            (vec![least.into(), most.into()], size_range(magnitude), totals)
        });
        Draft::of_totals((&["min_bytes", "max_bytes"], OF_FILES), Measure::Files, rows)
    }

    fn small_file_sheet(&self) -> Draft {
        let rows =
            named_rows(self.small_file_directories.iter().map(|(path, totals)| (path, totals)));
        let small = self.small_files;
        Draft::of_totals((&["path"], &[FILES, BYTES]), Measure::Files, rows).with_note(format!(
            "Under {}: {} of {} ({:.1}%), with {:.1}% of the bytes.",
            size(self.options.small_size),
            count(small.files),
            counted(self.live.files, "file"),
            percent(small.files, self.live.files),
            percent(small.bytes, self.live.bytes),
        ))
    }

    fn change_sheet(&self) -> Draft {
        let rows = self
            .changes
            .iter()
            .map(|(date, totals)| (vec![date.to_string().into()], String::new(), *totals));
        let draft =
            Draft::of_totals((&["date"], &[DIRECTORIES, FILES, BYTES]), Measure::Files, rows);
        let mut bars = Bars::new(Unit::Count, ["Files", "Directories"]);
        for (date, totals) in &self.changes {
            bars.push(date.to_string(), [totals.files as f64, totals.directories as f64]);
        }
        let zone = self.options.zone.iana_name().unwrap_or("local time");
        Draft { bars, ..draft }
            .with_note(format!("A path counts once, on the day of its last change, in {zone}."))
    }

    fn age_sheet(&self) -> Draft {
        let rows = self.ages.iter().map(|age| {
            (vec![age.min_days.into(), age.max_days.into()], age_range(age), age.totals)
        });
        Draft::of_totals((&["min_days", "max_days"], OF_FILES), Measure::Bytes, rows)
            .with_note(format!("From the last read or write of each file until {}.", self.as_of))
    }

    fn replication_sheet(&self) -> Draft {
        let replicated = self.replication.iter().map(|(&factor, &totals)| {
            (vec![factor.into(), Value::Null], counted(factor.into(), "replica"), totals)
        });
        let striped = self.erasure_coding.iter().map(|(policy, &totals)| {
            (vec![Value::Null, policy.as_str().into()], policy.clone(), totals)
        });
        let keys = ["replication", "erasure_coding_policy"];
        Draft::of_totals((&keys, OF_FILES), Measure::Files, replicated.chain(striped))
    }

    fn storage_policy_sheet(&self) -> Draft {
        let mut rows: Vec<_> = named_rows(&self.storage_policies).collect();
        rows.sort_by_key(|(.., totals)| Reverse(totals.raw_bytes));
        Draft::of_totals((&["policy"], OF_FILES), Measure::RawBytes, rows)
    }

    fn erasure_coding_sheet(&self) -> Draft {
        let replicated =
            (!self.replication.is_empty()).then(|| self.replication.values().copied().sum());
        let replicated =
            replicated.map(|totals| (vec!["REPLICATION".into()], "Replicated".into(), totals));
        let rows = replicated.into_iter().chain(named_rows(&self.erasure_coding));
        Draft::of_totals((&["policy"], OF_FILES), Measure::RawBytes, rows)
    }

    fn quota_sheet(&self) -> Draft {
        let columns = ["path", "quota", "limit", "used", "percent_used"];
        let mut table = Table::new(columns).with_percent_bars("percent_used");
        let mut bars = Bars::new(Unit::Percent, ["Use of the quota"]);
        for quota in self.quotas.iter().take(self.options.top.unwrap_or(usize::MAX)) {
            let (path, kind) = (quota.path.as_str(), quota.kind.name());
            let amount = if quota.kind == QuotaKind::Names { Value::from } else { Value::Bytes };
            let (limit, used) = (amount(quota.limit), amount(quota.used));
            // Rounded down, so that 100 always means full.
            let percent = (quota.percent_used() * 100.0).floor() / 100.0;
            table.push([path.into(), kind.into(), limit, used, percent.into()]);
            bars.push(format!("{path} ({kind})"), [percent]);
        }
        let nearly_full = self.quotas.iter().filter(|quota| quota.percent_used() >= 90.0).count();
        let note = match self.quotas.len() as u64 {
            0 => "No quota is set.".to_owned(),
            all => format!("At 90% or more: {nearly_full} of {}.", counted(all, "quota")),
        };
        Draft { table, bars, note }
    }

    fn snapshot_sheet(&self) -> Draft {
        let rows = self.snapshots.iter().map(|snapshot| {
            let (path, name) = (snapshot.path.as_deref(), snapshot.name.as_deref());
            let label =
                path.zip(name).map_or("unnamed".into(), |(path, name)| format!("{path} @ {name}"));
            (vec![path.into(), name.into()], label, snapshot.totals)
        });
        let mut rows: Vec<_> = rows.collect();
        rows.sort_by_key(|(.., totals)| Reverse(totals.bytes));
        rows.truncate(self.options.top.unwrap_or(usize::MAX));
        let columns = [FILES, BLOCKS, BYTES, RAW_BYTES];
        Draft::of_totals((&["path", "snapshot"], &columns), Measure::Bytes, rows).with_note(
            format!(
                "{} in {}. Each block counts once, for the newest snapshot that has it.",
                size(self.snapshot_only.bytes),
                counted(self.snapshot_count, "snapshot")
            ),
        )
    }
}

type Field = (&'static str, fn(&ListedPath) -> Value);

const PATH: Field = ("path", |row| row.path.as_str().into());
const TYPE: Field = ("type", |row| row.kind.name().into());
const USER: Field = ("user", |row| row.user.as_str().into());
const GROUP: Field = ("group", |row| row.group.as_str().into());
const PERMISSION: Field = ("permission", |row| format!("{:04o}", row.mode).into());
const STICKY: Field = ("sticky", |row| (row.mode & 0o1000 != 0).into());
const ACL: Field = ("acl", |row| row.acl.as_str().into());
const OPEN_FILE: &[Field] = &[
    PATH,
    USER,
    ("size", |row| Value::Bytes(row.size)),
    ("mtime", |row| Clock::iso(row.mtime).into()),
    ("client", |row| row.writer.as_ref().map(|writer| writer.0.as_str()).into()),
    ("machine", |row| row.writer.as_ref().map(|writer| writer.1.as_str()).into()),
];

/// The table has the paths, and the chart how many each user owns.
fn list(list: &FileList, noun: &str, fields: &[Field]) -> Draft {
    let mut table = Table::new(fields.iter().map(|field| field.0));
    list.paths.iter().for_each(|row| table.push(fields.iter().map(|field| field.1(row))));
    let mut bars = Bars::new(Unit::Count, ["Paths, by owner"]);
    most_first(&list.by_user).for_each(|(user, paths)| bars.push(user, [paths as f64]));
    let mut note = format!("{} in all.", counted(list.total(), noun));
    if (table.len() as u64) < list.total() {
        note += &format!(" The table has {}.", count(table.len() as u64));
    }
    Draft { table, bars, note }
}

fn most_first(counts: &BTreeMap<String, u64>) -> impl Iterator<Item = (&str, u64)> {
    let mut counts: Vec<_> = counts.iter().map(|(name, &count)| (name.as_str(), count)).collect();
    counts.sort_by_key(|&(_, count)| Reverse(count));
    counts.into_iter()
}

fn named_rows<'a, N: ToString + 'a>(
    totals: impl IntoIterator<Item = (&'a N, &'a Totals)>,
) -> impl Iterator<Item = Row> {
    totals
        .into_iter()
        .map(|(name, &totals)| (vec![name.to_string().into()], name.to_string(), totals))
}

fn shown(rows: usize, all: u64) -> String {
    format!("The largest {} of {}.", count(rows as u64), count(all))
}

/// Such as `10 kB – 100 kB`. The ranges are powers of ten, so the units are too.
fn size_range(magnitude: Magnitude) -> String {
    let Some(power) = magnitude.range().start().checked_ilog10() else { return "empty".into() };
    let text = |power: u32| {
        let unit = ["B", "kB", "MB", "GB", "TB", "PB", "EB"][power as usize / 3];
        format!("{} {unit}", 10_u32.pow(power % 3))
    };
    format!("{} – {}", text(power), text(power + 1))
}

fn age_range(age: &Age) -> String {
    let text = |days: u32| match days {
        ..30 => counted((days / 7).into(), "week"),
        30..365 => counted((days / 30).into(), "month"),
        _ => counted((days / 365).into(), "year"),
    };
    match (age.min_days, age.max_days) {
        (0, Some(most)) => format!("under {}", text(most + 1)),
        (least, Some(most)) => format!("{} – {}", text(least), text(most + 1)),
        (least, None) => format!("over {}", text(least)),
    }
}
