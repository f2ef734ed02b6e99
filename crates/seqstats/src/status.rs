//! Many hours at a glance, from flag files and statistics alone.

use std::collections::BTreeMap;
use std::fmt;
use std::ops::RangeInclusive;

use howdah_core::{Context, Unit};

use crate::check::HourDirectory;
use crate::stored::{StoredHour, TableKind};
use crate::{Archive, CheckOptions, Doubt, Hour, Partition, Result};

/// Which hours and sources [`status`] surveys, and how much loss it tolerates.
#[derive(Clone, Debug, PartialEq)]
pub struct StatusOptions {
    hours: RangeInclusive<Hour>,
    sources: Vec<String>,
    threshold: f64,
    bad_threshold: f64,
    needs_flag: bool,
}

/// One hour of one source.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct HourStatus {
    /// Which it is.
    pub partition: Partition,
    /// The state of its raw data.
    pub raw: RawState,
    /// The loss according to its statistics.
    pub percent_lost: Option<f64>,
    /// The same for each host that they name. The Hive table takes a restart for loss.
    pub hosts: BTreeMap<String, Option<f64>>,
    /// Whether its refined partition has `_SUCCESS`, if refined data was given.
    pub is_refined: Option<bool>,
}

/// How far the raw data of an hour has come: the first of these that applies.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum RawState {
    /// There is no directory, or a flagged one without data.
    Missing,
    /// The importer has not flagged it.
    Importing,
    /// There are no statistics that give a loss.
    Unchecked,
    /// The hour is over the threshold, or by our own statistics a host is.
    Loss,
    /// Our own statistics have a counter whose records fit more than one story.
    Unclear,
    /// The Hive table counts too many bad records.
    BadRecords,
    /// The loss is within the threshold.
    Fine,
}

impl StatusOptions {
    /// These hours of every source, with the thresholds of a check.
    pub fn new(hours: RangeInclusive<Hour>) -> Self {
        let threshold = CheckOptions::DEFAULT_THRESHOLD;
        let bad_threshold = CheckOptions::DEFAULT_BAD_THRESHOLD;
        Self { hours, sources: Vec::new(), threshold, bad_threshold, needs_flag: true }
    }

    /// Keeps to these sources, unless there are none.
    #[must_use]
    pub fn with_sources(self, sources: impl IntoIterator<Item = impl Into<String>>) -> Self {
        Self { sources: sources.into_iter().map(Into::into).collect(), ..self }
    }

    /// Tolerates the loss of up to this percentage.
    #[must_use]
    pub fn with_threshold(self, percent: f64) -> Self {
        Self { threshold: percent, ..self }
    }

    /// Tolerates up to this percentage of bad records in an hour.
    #[must_use]
    pub fn with_bad_threshold(self, percent: f64) -> Self {
        Self { bad_threshold: percent, ..self }
    }

    /// Says whether the importer flags each hour that it has finished, as is taken by default.
    /// If not, every hour counts as fully imported.
    #[must_use]
    pub fn with_import_flag(self, needs_flag: bool) -> Self {
        Self { needs_flag, ..self }
    }
}

/// Gives the state of each hour and source, in that order. No log is read.
///
/// # Errors
///
/// If `raw` lacks a source, or a directory or the statistics cannot be read.
pub fn status(
    raw: &Archive,
    stats: &Archive,
    refined: Option<&Archive>,
    options: &StatusOptions,
    context: &Context,
) -> Result<Vec<HourStatus>> {
    let sources: Vec<&str> = match options.sources.is_empty() {
        true => raw.sources().collect(),
        false => options.sources.iter().map(String::as_str).collect(),
    };
    raw.require_source(sources.first().unwrap_or(&""))?;
    sources.iter().try_for_each(|source| raw.require_source(source))?;
    let (first, last) = options.hours.clone().into_inner();
    let hours = (0..=last.since(first)).map(|later| first.plus(later));
    let partitions =
        hours.flat_map(|hour| sources.iter().map(move |name| Partition::new(*name, hour)));
    let partitions = partitions.collect::<Result<Vec<_>>>()?;

    context.begin("looking", Some(partitions.len() as u64), Unit::Items);
    let alone = context.clone().with_threads(1);
    context.map(partitions, |partition| {
        let stored = StoredHour::read(stats, &partition, &alone)?;
        let percent_lost = stored.as_ref().and_then(StoredHour::percent_lost);
        let by_host = stored.as_ref().map(loss_by_host).unwrap_or_default();
        // The Hive table cannot tell a host's loss, as it takes a restart for one.
        let is_exact = stored.as_ref().is_some_and(|stored| stored.kind == TableKind::Ours);
        let exact = by_host.iter().filter_map(|(_, percent)| percent.filter(|_| is_exact));
        let worst = percent_lost.into_iter().chain(exact);
        let percent_bad =
            stored.as_ref().map_or(0.0, |stored| stored.percent_bad(partition.hour()));
        let raw = match HourDirectory::find(raw, &partition, options.needs_flag)? {
            Some(HourDirectory { is_imported: false, .. }) => RawState::Importing,
            None | Some(HourDirectory { has_data: false, .. }) => RawState::Missing,
            Some(_) => match worst.reduce(f64::max) {
                None => RawState::Unchecked,
                Some(worst) if worst > options.threshold => RawState::Loss,
                Some(_) if stored.as_ref().is_some_and(is_unclear) => RawState::Unclear,
                Some(_) if percent_bad > options.bad_threshold => RawState::BadRecords,
                Some(_) => RawState::Fine,
            },
        };
        let refined = refined.map(|refined| HourDirectory::find(refined, &partition, false));
        let is_refined = refined.transpose()?.map(|found| found.is_some_and(|it| it.has_succeeded));
        context.advance(1)?;
        let hosts = by_host.into_iter().filter_map(|(host, percent)| Some((host?, percent)));
        Ok(HourStatus { partition, raw, percent_lost, hosts: hosts.collect(), is_refined })
    })
}

fn loss_by_host(stored: &StoredHour) -> Vec<(Option<String>, Option<f64>)> {
    let mut hosts: BTreeMap<_, Vec<_>> = BTreeMap::new();
    for row in &stored.rows {
        hosts.entry(&row.counter.host).or_default().push(row);
    }
    hosts.into_iter().map(|(host, rows)| (host.clone(), stored.percent_lost_of(rows))).collect()
}

/// Records without a host, or without a time from the hour before, are in every ordinary hour.
fn is_unclear(stored: &StoredHour) -> bool {
    let ordinary = [Doubt::NoHost, Doubt::StrayNumbers].map(Doubt::name);
    stored.rows.iter().filter_map(|row| row.doubt.as_deref()).any(|name| !ordinary.contains(&name))
}

impl HourStatus {
    /// Whether the raw data is fine and no refined partition is missing.
    pub fn is_fine(&self) -> bool {
        self.raw == RawState::Fine && self.is_refined != Some(false)
    }
}

impl fmt::Display for RawState {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.pad(match self {
            Self::Missing => "missing",
            Self::Importing => "importing",
            Self::Unchecked => "unchecked",
            Self::Loss => "loss",
            Self::Unclear => "unclear",
            Self::BadRecords => "bad_records",
            Self::Fine => "fine",
        })
    }
}
