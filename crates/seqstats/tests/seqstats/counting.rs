//! Small cases whose answers can be read off.

use std::collections::{BTreeMap, BTreeSet};

use proptest::prelude::*;
use seqstats::{Context, CounterStats, Doubt, Error, Magnitude, Verdict};

use crate::{HOUR, Point, report_of, tally_of};

/// One number a second.
fn steadily(numbers: impl IntoIterator<Item = i64>) -> Vec<Point> {
    numbers.into_iter().zip(0..).map(|(number, second)| (Some(number), Some(second))).collect()
}

fn untimed(numbers: impl IntoIterator<Item = i64>) -> Vec<Point> {
    numbers.into_iter().map(|number| (Some(number), None)).collect()
}

fn stats(points: &[Point]) -> CounterStats {
    report_of(points).counters.remove(0)
}

/// Missing, repeated, restarts and the verdict.
fn counts(points: &[Point]) -> (u64, u64, u64, Verdict) {
    let stats = stats(points);
    (stats.missing, stats.repeated, stats.restarts(), stats.verdict())
}

#[test]
fn a_repeat_does_not_cancel_a_loss() {
    assert_eq!(counts(&steadily([1, 2, 3, 4, 5])), (0, 0, 0, Verdict::Fine));
    assert_eq!(counts(&steadily([1, 2, 2, 3])), (0, 1, 0, Verdict::Repeats));
    assert_eq!(counts(&steadily([1, 2, 2, 4, 5])), (1, 1, 0, Verdict::Loss));
}

#[test]
fn a_null_is_no_repeat_and_fills_no_hole() {
    let with_null = |numbers: &[i64]| [steadily(numbers.to_vec()), vec![(None, Some(2))]].concat();
    assert_eq!(counts(&with_null(&[1, 2, 3])), (0, 0, 0, Verdict::Unnumbered));
    assert_eq!(counts(&with_null(&[1, 2, 4, 5])), (1, 0, 0, Verdict::Loss));
    assert_eq!(stats(&with_null(&[])).doubt, Some(Doubt::NoNumbers));
}

#[test]
fn a_restart_is_no_loss_and_hides_none() {
    assert_eq!(counts(&steadily([1000, 1001, 1002, 0, 1, 2])), (0, 0, 1, Verdict::Fine));
    assert_eq!(counts(&steadily((0..5).chain(0..5).chain(0..5))), (0, 0, 2, Verdict::Fine));
    let first_run_fills_the_hole = steadily((0..100).chain(0..40).chain(43..100));
    assert_eq!(counts(&first_run_fills_the_hole), (3, 0, 1, Verdict::Loss));
    let close_below = steadily((1000..2000).chain(0..990));
    assert_eq!(counts(&close_below), (0, 0, 1, Verdict::Fine));
}

#[test]
fn a_restart_is_found_at_either_end_of_the_records() {
    let old = 1_000_000_000;
    assert_eq!(counts(&steadily((old..old + 500).chain([0]))), (0, 0, 1, Verdict::Fine));
    assert_eq!(counts(&steadily([old].into_iter().chain(0..500))), (0, 0, 1, Verdict::Fine));
}

#[test]
fn a_jump_upward_is_loss() {
    let jump = 1_772_359_200_000_000;
    let points = steadily((0..100).chain(jump..jump + 100));
    assert_eq!(counts(&points), (jump as u64 - 100, 0, 0, Verdict::Loss));
}

#[test]
fn records_sent_again_are_repeats() {
    let points = steadily(0..600);
    assert_eq!(counts(&[&points[..], &points[..300]].concat()), (0, 300, 0, Verdict::Repeats));
}

#[test]
fn slow_requests_that_end_after_all_others_are_no_restart() {
    let is_slow = |number: &i64| number % 50 == 25;
    let points =
        steadily((0..600).filter(|number| !is_slow(number)).chain((0..600).filter(is_slow)));
    assert_eq!(counts(&points), (0, 0, 0, Verdict::Fine));
}

#[test]
fn a_clock_that_is_set_back_is_no_restart() {
    let point = |turn: i64| (Some(turn), Some(if turn < 300 { turn } else { turn - 400 }));
    assert_eq!(counts(&(0..900).map(point).collect::<Vec<_>>()), (0, 0, 0, Verdict::Fine));
}

#[test]
fn what_the_times_cannot_settle_is_unclear() {
    let doubt = |points: &[Point]| stats(points).doubt;
    let restart = [1000, 1001, 1002, 0, 1, 2];
    assert_eq!(doubt(&untimed(restart)), Some(Doubt::GapOrRestart));
    assert_eq!(doubt(&restart.map(|number| (Some(number), Some(0)))), Some(Doubt::GapOrRestart));
    assert_eq!(doubt(&steadily([1000, 1001, 1002, 0])), Some(Doubt::GapOrRestart));
    assert_eq!(doubt(&untimed((0..50).chain(0..50))), Some(Doubt::NoTimes));
    assert_eq!(doubt(&steadily((0..300).chain([7]).chain(300..400))), Some(Doubt::ReusedNumbers));
    assert_eq!(counts(&untimed([1, 2, 4, 5])), (1, 0, 0, Verdict::Loss));
}

#[test]
fn two_processes_taken_for_one_counter_are_never_fine() {
    for other in [0, 40, 5_000, 1_000_000_000] {
        let points = [steadily(0..600), steadily(other..other + 600)].concat();
        assert_ne!(stats(&points).verdict(), Verdict::Fine, "{other}");
    }
}

#[test]
fn an_old_number_without_a_time_does_not_stretch_the_run() {
    let with = |numbers: &[i64]| [steadily(5000..5100), untimed(numbers.to_vec())].concat();
    assert_eq!(counts(&with(&[17])), (0, 0, 0, Verdict::Unclear));
    assert_eq!(counts(&with(&[4998, 4999, 5100])), (0, 0, 0, Verdict::Fine));
}

#[test]
fn gaps_have_their_lengths_and_the_times_on_either_side() {
    let mut points = steadily(65_500..65_600);
    points.retain(|point| !matches!(point.0, Some(65_510 | 65_530..65_545)));
    let stats = stats(&points);
    let gap = stats.longest_gap.unwrap();
    assert_eq!((gap.first, gap.last), (65_530, 65_544));
    assert_eq!(gap.time_before.unwrap().unix_seconds(), HOUR + 29);
    assert_eq!(gap.time_after.unwrap().to_string(), "2026-03-01T10:00:45Z");
    let lengths: Vec<_> = stats.gap_lengths.iter().collect();
    assert_eq!(lengths, [(Magnitude::of(1), 1), (Magnitude::of(15), 1)]);
}

pub(crate) fn any_points() -> impl Strategy<Value = Vec<Point>> {
    let number = prop_oneof![
        4 => -20..20_i64,
        2 => 60_000..70_000_i64,
        1 => any::<i64>(),
        1 => prop::sample::select(vec![i64::MIN, i64::MIN + 1, i64::MAX - 1, i64::MAX]),
    ];
    let second = prop_oneof![0..10_i64, 0..3600_i64, -HOUR..2 * HOUR];
    let point = (prop::option::weighted(0.95, number), prop::option::weighted(0.8, second));
    prop::collection::vec(point, 1..200)
}

proptest! {
    #![proptest_config(ProptestConfig::with_cases(500))]

    #[test]
    fn the_gaps_make_up_what_each_run_misses(points in any_points()) {
        let context = Context::new().with_threads(1);
        let mut missing = BTreeMap::new();
        let report = tally_of(&points, &context).for_each_gap(|_, run, gap| {
            *missing.entry(run).or_insert(0) += gap.length();
            Ok::<_, Error>(())
        }, &context).unwrap();
        let runs = report.counters[0].runs.iter().map(|run| run.missing).enumerate();
        prop_assert_eq!(missing, runs.filter(|run| run.1 > 0).collect::<BTreeMap<_, _>>());
        prop_assert_eq!(report, report_of(&points));
    }

    #[test]
    fn any_records_add_up(points in any_points()) {
        let stats = stats(&points);
        let numbers: BTreeSet<_> = points.iter().filter_map(|point| point.0).collect();
        prop_assert_eq!(stats.distinct, numbers.len() as u64);
        prop_assert_eq!(stats.range, numbers.first().copied().zip(numbers.last().copied()));
        prop_assert!(stats.repeated <= stats.records - stats.null_sequences - stats.distinct);
        if let ([run], None) = (&stats.runs[..], stats.doubt) {
            prop_assert_eq!(stats.missing, run.last.abs_diff(run.first) - (stats.distinct - 1));
            prop_assert_eq!(stats.repeated, stats.records - stats.null_sequences - stats.distinct);
        }
    }
}
