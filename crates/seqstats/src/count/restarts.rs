//! Finding restarts, and telling which run a record belongs to.
//!
//! After a restart a counter either gives numbers again that it gave before, or gives numbers
//! below all that it gave before. Reordered records do neither for long: they fill holes. So those
//! two signs, kept up over several seconds, are the evidence.

use std::ops::RangeInclusive;

use howdah_core::Context;

use super::PATTERN;
use super::timeline::Second;
use crate::tally::{CounterLog, Sorter};
use crate::{Result, Time};

/// How many seconds with records are looked at on either side of a sign.
const WINDOW: usize = 8;

/// The longest that a request is in flight, in seconds. No straggler is further behind.
const LONGEST_REQUEST: f64 = 1500.0;

/// The runs of a counter that restarted, in the order of time.
pub(super) struct Schedule {
    runs: Vec<Course>,
    reordering: i64,
}

/// How one run's numbers went with time.
struct Course {
    start: Second,
    end: Second,
    /// Records a second.
    rate: f64,
}

/// A run that is being followed through the timeline.
struct Trail<'a> {
    seconds: &'a [Second],
    records: u64,
}

impl Schedule {
    /// `None` if there is no evidence of a restart.
    pub(super) fn find(seconds: &[Second], reordering: i64) -> Option<Self> {
        let mut starts = vec![0];
        let mut start = 0;
        while let Some(length) = first_run_length(&seconds[start..], reordering) {
            start += length;
            starts.push(start);
        }
        let ends = starts[1..].iter().copied().chain([seconds.len()]);
        let mut runs: Vec<std::ops::Range<usize>> = Vec::new();
        for (&start, end) in starts.iter().zip(ends) {
            match runs.last_mut() {
                Some(run)
                    if !is_restart(
                        &seconds[run.clone()],
                        &seconds[start..],
                        end - start,
                        reordering,
                    ) =>
                {
                    run.end = end;
                }
                _ => runs.push(start..end),
            }
        }
        let runs: Vec<_> = runs.into_iter().filter_map(|run| Course::of(&seconds[run])).collect();
        (runs.len() > 1).then_some(Self { runs, reordering })
    }

    /// The run of a record's second, and a neighbouring run if the number fits that one better,
    /// as it can where the times around a restart are in disorder.
    pub(super) fn runs_of(&self, number: i64, time: Time) -> (usize, Option<usize>) {
        let own = self.runs.partition_point(|run| run.start.time <= time).saturating_sub(1);
        let course = &self.runs[own];
        let is_outside = !(course.start.number..=course.end.number).contains(&number);
        let misfit = |run: usize| self.runs[run].misfit(number, time);
        // Far from its time, a run can claim only a number that is much closer to its own.
        let can_claim = |run: usize| {
            self.is_near(run, time)
                || is_outside && run < self.runs.len() && misfit(run) * 4.0 < misfit(own)
        };
        let neighbours = [own.wrapping_sub(1), own + 1].into_iter();
        let rival = neighbours
            .filter(|&run| can_claim(run))
            .min_by(|&left, &right| misfit(left).total_cmp(&misfit(right)));
        (own, rival.filter(|&rival| misfit(rival) < misfit(own)))
    }

    /// The runs before and after `run` that ordinary reordering could give a record at `time`.
    pub(super) fn neighbours_near(&self, run: usize, time: Time) -> impl Iterator<Item = usize> {
        [run.wrapping_sub(1), run + 1].into_iter().filter(move |&other| self.is_near(other, time))
    }

    fn is_near(&self, run: usize, time: Time) -> bool {
        self.runs.get(run).is_some_and(|course| {
            time.since(course.end.time).max(course.start.time.since(time)) <= self.reordering
        })
    }

    /// For each run, the numbers from its lowest to its highest that no other run can claim.
    pub(super) fn spans(
        &self,
        log: &CounterLog,
        sorter: &mut Sorter,
        context: &Context,
    ) -> Result<Vec<Option<RangeInclusive<i64>>>> {
        let mut spans: Vec<Option<RangeInclusive<i64>>> = vec![None; self.runs.len()];
        sorter.for_each(log, context, |sightings| {
            for &time in sightings.times {
                let (run, None) = self.runs_of(sightings.number, time) else { continue };
                let span = &mut spans[run];
                let first = span.as_ref().map_or(sightings.number, |span| *span.start());
                *span = Some(first..=sightings.number);
            }
        })?;
        Ok(spans)
    }
}

impl Course {
    fn of(seconds: &[Second]) -> Option<Self> {
        let (start, end) = (*seconds.first()?, *seconds.last()?);
        let records = seconds.iter().map(|second| second.records).sum();
        Some(Self { start, end, rate: Trail { seconds, records }.rate() })
    }

    /// How far `number` is from where this run would be at `time`, going by its nearer end.
    fn misfit(&self, number: i64, time: Time) -> f64 {
        let is_early = time.since(self.start.time) < self.end.time.since(time);
        let known = if is_early { self.start } else { self.end };
        (rise(known.number, number) - time.since(known.time) as f64 * self.rate).abs()
    }
}

impl Trail<'_> {
    fn rate(&self) -> f64 {
        let ends = self.seconds.first().zip(self.seconds.last());
        self.records as f64 / ends.map_or(1, |(first, last)| last.time.since(first.time) + 1) as f64
    }

    /// Whether the median of `later` was given before, and this run had since gone past it.
    fn is_reused_in(&self, later: &Second) -> bool {
        let from = later.number_given_at.filter(|&from| from >= self.seconds[0].time);
        let Some(from) = from else { return false };
        let since = &self.seconds[self.seconds.partition_point(|second| second.time < from)..];
        !since.is_empty() && typical(since[since.len() / 2..].iter()).number >= later.number
    }

    /// How many seconds late the records of `later` would be, if they are below the run's start.
    fn lag_of(&self, later: &Second) -> f64 {
        let floor = floor(self.seconds);
        if later.number >= floor.number {
            return 0.0;
        }
        later.time.since(floor.time) as f64 + rise(later.number, floor.number) / self.rate()
    }

    /// Whether `ahead`, the seconds that follow the trail, begin with the evidence of a restart.
    fn ends_before(&self, ahead: &[Second], reordering: i64) -> bool {
        let is_sign =
            |later: &&Second| self.is_reused_in(later) || self.lag_of(later) > reordering as f64;
        if !is_sign(&&ahead[0]) {
            return false;
        }
        let signs = ahead.iter().take(WINDOW).filter(is_sign).count();
        // Where the records end, few seconds must do: with many records, or far beyond straggling.
        let is_weighty = || {
            ahead.iter().map(|later| later.records).sum::<u64>() >= PATTERN
                || self.lag_of(&ahead[0]) > LONGEST_REQUEST
        };
        signs as u64 >= PATTERN || (signs == ahead.len() && is_weighty())
    }
}

/// How many seconds the first run has, if another seems to follow it.
fn first_run_length(seconds: &[Second], reordering: i64) -> Option<usize> {
    let mut records = 0;
    (1..seconds.len()).find_map(|sign| {
        records += seconds[sign - 1].records;
        let trail = Trail { seconds: &seconds[..sign], records };
        if !trail.ends_before(&seconds[sign..], reordering) {
            return None;
        }
        // The first numbers of the new run can lack the sign, so it starts at the deepest fall.
        let fall = |at: usize| i128::from(seconds[at - 1].number) - i128::from(seconds[at].number);
        let candidates = sign.saturating_sub(WINDOW).max(1)..=sign;
        candidates.filter(|&at| fall(at) > 0).max_by_key(|&at| fall(at))
    })
}

/// Whether the seconds after `earlier`, of which `length` seem to be one run, repeat its numbers or
/// stay below them. If they pass them without a repeat, the fall was the work of stragglers.
fn is_restart(earlier: &[Second], later: &[Second], length: usize, reordering: i64) -> bool {
    let horizon = length.max(LONGEST_REQUEST as usize).min(later.len());
    let during_earlier = Some(earlier[0].time)..Some(later[0].time);
    let is_below = |end: usize| typical(later[..end].iter().rev()).number < floor(earlier).number;
    // A true restart further on must not make stragglers look as if they had stayed below.
    let is_back =
        |seconds: &[Second; WINDOW]| typical(seconds.iter()).number >= floor(earlier).number;
    let returns = || later[..horizon].as_chunks().0.iter().skip(1).any(is_back);
    let is_apart = is_below(length) && is_below(horizon) && !returns()
        || later[..horizon].iter().any(|second| during_earlier.contains(&second.reused_from));
    // Where the times of two runs mingle, the medians leap up and down between them.
    let fall = rise(later[0].number, earlier[earlier.len() - 1].number);
    let is_mingling = later[0].time.since(earlier[0].time) <= reordering
        && earlier.windows(2).any(|pair| rise(pair[0].number, pair[1].number) > fall / 2.0);
    is_apart && !is_mingling
}

/// Where a run starts, disregarding stragglers.
fn floor(run: &[Second]) -> &Second {
    typical(run.iter())
}

/// The median by number of the first five of `seconds`, of which there must be some.
fn typical<'a>(seconds: impl Iterator<Item = &'a Second>) -> &'a Second {
    let mut first: Vec<_> = seconds.take(5).collect();
    first.sort_by_key(|second| second.number);
    first[(first.len() - 1) / 2]
}

fn rise(from: i64, to: i64) -> f64 {
    (i128::from(to) - i128::from(from)) as f64
}
