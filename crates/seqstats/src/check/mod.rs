//! The on-call runbook as one call.
//!
//! The hour is counted again from its raw records, [joined](join) to the [`hours`] around it,
//! [compared](compare) with its statistics and [judged](judge).

mod compare;
mod hours;
mod join;
mod judge;
mod options;
mod outcome;

use std::collections::{BTreeMap, BTreeSet};

use howdah_core::{Context, Error as CoreError};

pub(crate) use hours::HourDirectory;
use hours::Neighbour;
use join::{Edges, Side};
use judge::Facts;
pub use options::{CheckOptions, read_hosts};
pub use outcome::{Diagnosis, Figures, Finding, HostCheck, HourCheck};

use crate::count::Analysis;
use crate::stored::{Coverage, StoredHour};
use crate::tally::Sorter;
use crate::{Archive, ComputeOptions, Doubt, Error, Partition, Result, Tally};

/// Says whether an hour of `raw` is whole, and if not, why and what to do.
///
/// `stats` is a table that [`StatsOutput`](crate::StatsOutput) wrote, or the Parquet files of the
/// Hive table `webrequest_sequence_stats` of any era. Ours spare reading the neighbouring hours,
/// unless something seems to be lost.
///
/// # Errors
///
/// If `raw` lacks the source, the hour has been deleted, or anything cannot be read. That is never
/// a verdict.
pub fn check(
    raw: &Archive,
    stats: Option<&Archive>,
    partition: &Partition,
    options: &CheckOptions,
    context: &Context,
) -> Result<HourCheck> {
    let mut inquiry = Inquiry::open(raw, stats, partition, options, context)?;
    inquiry.read_neighbours(Neighbour::is_too_vague)?;
    let first_look = inquiry.conclude()?;
    // Statistics can be stale and keep only the edges of an hour, so they cannot prove a loss.
    let is_alarm =
        |found: &Finding| matches!(found.diagnosis, Diagnosis::RealLoss | Diagnosis::Unclear);
    match first_look.findings.iter().any(is_alarm)
        && inquiry.read_neighbours(|neighbour, _| neighbour.is_adjacent())?
    {
        true => inquiry.conclude(),
        false => Ok(first_look),
    }
}

struct Inquiry<'a> {
    partition: &'a Partition,
    options: &'a CheckOptions,
    context: &'a Context,
    directory: Option<HourDirectory>,
    tally: Tally,
    stored: Option<StoredHour>,
    /// The next hour, and then the earlier ones from the nearest on.
    neighbours: Vec<Neighbour>,
    notes: Vec<String>,
}

impl<'a> Inquiry<'a> {
    fn open(
        raw: &Archive,
        stats: Option<&Archive>,
        partition: &'a Partition,
        options: &'a CheckOptions,
        context: &'a Context,
    ) -> Result<Self> {
        raw.require_source(partition.source())?;
        let look_at = |offset: i64| -> Result<_> {
            let partition = partition.plus(offset);
            let stored = stats.map(|stats| StoredHour::read(stats, &partition, context));
            let directory = HourDirectory::find(raw, &partition, options.needs_flag)?;
            Ok((directory, stored.transpose()?.flatten()))
        };
        let lookback = if options.hosts.is_some() { 1 } else { options.lookback.max(1) };
        let offsets = [1].into_iter().chain((1..=lookback).map(|hours| -i64::from(hours)));
        let neighbours = offsets.map(|offset| {
            look_at(offset).map(|(directory, stored)| Neighbour::new(offset, directory, stored))
        });
        let neighbours = neighbours.collect::<Result<Vec<_>>>()?;
        let (directory, stored) = look_at(0)?;
        let is_over =
            || Ok::<_, Error>(raw.extent()?.is_some_and(|ends| partition.hour() < ends.0));
        let mut tally = match &directory {
            Some(directory) => {
                let compute =
                    ComputeOptions { counts_bad_requests: true, ..options.compute.clone() };
                directory.read(&compute, context)?
            }
            None if stored.is_some() || is_over()? => {
                let reason = format!("it has no directory for {partition}; was that deleted?");
                return Err(CoreError::bad_input(raw.root(), reason).into());
            }
            None => Tally::new(&options.compute, context),
        };
        tally.free_memory()?;
        let notes = stats.filter(|_| stored.is_none()).map(|stats| {
            format!("{} has no statistics of this hour to compare with.", stats.root())
        });
        let notes = notes.into_iter().collect();
        Ok(Self { partition, options, context, directory, tally, stored, neighbours, notes })
    }

    /// Reads the raw records of the chosen neighbours, and says whether any were new.
    fn read_neighbours(&mut self, is_chosen: fn(&Neighbour, &Tally) -> bool) -> Result<bool> {
        let mut has_read = false;
        for neighbour in self.neighbours.iter_mut().filter(|hour| is_chosen(hour, &self.tally)) {
            match neighbour.read_raw(&self.options.compute, self.context) {
                // The importer may be in the middle of a file.
                Err(Error::Core(error))
                    if (matches!(error, CoreError::BadInput { .. })
                        || error.is_being_written())
                        && neighbour.offset > 0
                        && neighbour.is_unfinished() =>
                {
                    neighbour.directory = None;
                    self.notes.push(format!("The next hour cannot be read yet: {error}."));
                }
                outcome => has_read |= outcome?,
            }
        }
        Ok(has_read)
    }

    fn conclude(&self) -> Result<HourCheck> {
        let counters = self.tally.map_counters(self.context, |analysis, sorter| {
            Ok((self.join(&analysis, sorter)?, analysis.stats.counter.host))
        })?;
        let mut uncountable = self.tally.report_of(Vec::new()).unreadable;
        let (mut hosts, mut doubts) = (BTreeMap::<String, Figures>::new(), BTreeMap::new());
        for ((figures, doubt), host) in counters {
            let Some(host) = host else {
                uncountable = uncountable.saturating_add(figures.records);
                continue;
            };
            doubts.extend(doubt.map(|doubt| (host.clone(), doubt)));
            hosts.entry(host).and_modify(|sum| *sum = sum.plus(figures)).or_insert(figures);
        }
        // A log need not have times at all.
        let has_times = hosts.values().any(|it| it.untimed + it.null_sequences < it.records);
        for (host, figures) in &mut hosts {
            let untimed = if has_times { figures.untimed } else { 0 };
            figures.bad_records = untimed.max(self.tally.bad_requests_of(host));
        }
        if let Some(stored) = &self.stored {
            compare::with_stored(&mut hosts, stored, self.partition.hour());
        }
        let mut names: BTreeSet<_> = hosts.keys().map(|host| host.to_lowercase()).collect();
        let silent =
            self.expected_hosts().into_iter().filter(|host| names.insert(host.to_lowercase()));
        hosts.extend(silent.map(|host| (host, Figures::default())));
        Ok(judge::verdict(Facts {
            options: self.options,
            directory: self.directory.as_ref(),
            hosts,
            doubts,
            uncountable,
            stored_percent_lost: self.stored.as_ref().and_then(StoredHour::percent_lost),
            has_statistics: self.stored.is_some(),
            has_hour_before: self.neighbours[1].is_known(),
            has_next_hour: self.has_next_hour(),
            notes: self.notes.clone(),
        }))
    }

    fn has_next_hour(&self) -> bool {
        self.neighbours[0].is_known() && !self.neighbours[0].is_unfinished()
    }

    fn expected_hosts(&self) -> Vec<String> {
        let earlier = self.neighbours[1..].iter().take(self.options.lookback as usize);
        self.options.hosts.clone().unwrap_or_else(|| earlier.flat_map(Neighbour::hosts).collect())
    }

    /// The figures of a counter in the light of the other hours, and the doubt that remains.
    fn join(&self, analysis: &Analysis, sorter: &mut Sorter) -> Result<(Figures, Option<Doubt>)> {
        let stats = &analysis.stats;
        let own = Coverage::of(analysis, sorter, self.context)?;
        let mut nearest = |hours: &[Neighbour]| -> Result<Side> {
            let mut sides =
                hours.iter().map(|hour| hour.side(&stats.counter, sorter, self.context));
            Ok(sides.find_map(Result::transpose).transpose()?.unwrap_or_default())
        };
        let (after, before) = (nearest(&self.neighbours[..1])?, nearest(&self.neighbours[1..])?);
        let edges = Edges {
            start: self.partition.hour().unix_seconds(),
            end: self.partition.hour().plus(1).unix_seconds(),
            slack: self.options.compute.reordering.into(),
        };
        let in_neighbour_hours = join::found_elsewhere(&own, &before, &after);
        let closing = match self.has_next_hour() {
            true => None,
            false => join::closing_gaps(analysis, edges, sorter, self.context)?,
        };
        let awaited = closing.map_or(0, |(first, missing)| {
            let found_earlier = join::found_elsewhere(&own.up_to(first), &before, &after);
            missing.saturating_sub(in_neighbour_hours.saturating_sub(found_earlier))
        });
        let figures = Figures {
            records: stats.records,
            null_sequences: stats.null_sequences,
            untimed: stats.untimed,
            repeated: stats.repeated,
            restarts: stats.restarts(),
            missing: stats.missing,
            in_neighbour_hours,
            awaited,
            between_hours: join::lost_between(&own, &before, &after, edges),
            ..Figures::default()
        };
        let is_settled = |doubt: &Doubt| match doubt {
            Doubt::StrayNumbers => join::are_strays_from_before(&own, &before),
            // The long gap lies where a neighbour reaches in, so it is neither.
            Doubt::GapOrRestart => {
                let longest = stats.longest_gap.map_or(0, |gap| gap.length());
                in_neighbour_hours.saturating_add(awaited) > longest / 2
                    && join::are_strays_from_before(&own, &before)
            }
            _ => false,
        };
        Ok((figures, stats.doubt.filter(|doubt| !is_settled(doubt))))
    }
}
