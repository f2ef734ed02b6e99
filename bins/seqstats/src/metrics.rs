//! What `--format prometheus` prints. No label holds an hour, so a series lasts from run to run.

use report::Metrics;
use seqstats::{Figures, HourCheck, HourStatus, Partition, RawState, Report, Verdict};

/// The processes of a host add up.
pub(crate) fn counters(report: &Report) -> Metrics {
    let mut metrics = Metrics::new();
    for stats in &report.counters {
        let labels = [("hostname", stats.counter.host.as_deref().unwrap_or_default())];
        for (name, help, value) in [
            ("seqstats_records", "Records.", stats.records),
            ("seqstats_missing_records", "Numbers that are absent.", stats.missing),
            ("seqstats_repeated_records", "Records whose number came before.", stats.repeated),
            ("seqstats_unnumbered_records", "Records without a number.", stats.null_sequences),
            ("seqstats_restarts", "Times that the numbers began again.", stats.restarts()),
            (
                "seqstats_unclear",
                "Counters whose figures are in doubt.",
                (stats.verdict() == Verdict::Unclear).into(),
            ),
        ] {
            metrics.gauge((name, help), &labels, value as f64);
        }
    }
    let unreadable = ("seqstats_unreadable_lines", "Lines without a readable record.");
    metrics.gauge(unreadable, &[], report.unreadable as f64);
    metrics
}

pub(crate) fn hour(partition: &Partition, hour: &HourCheck) -> Metrics {
    let (source, mut metrics) = (("source", partition.source()), Metrics::new());
    let mut add = |stem: &str, labels: &[(&str, &str)], figures: &Figures| {
        for (name, help, value) in [
            ("records", "Records in the hour.", figures.records as f64),
            ("lost_records", "Numbers that no hour has.", figures.lost() as f64),
            ("repeated_records", "Records whose number came before.", figures.repeated as f64),
            ("bad_records", "Bad requests, or records without a time.", figures.bad_records as f64),
            (
                "loss_ratio",
                "The share of the records that are lost.",
                figures.percent_lost() / 100.0,
            ),
        ] {
            metrics.gauge((&format!("seqstats_{stem}_{name}"), help), labels, value);
        }
    };
    add("check", &[source], &hour.figures);
    for host in &hour.hosts {
        add("check_host", &[source, ("hostname", &host.host)], &host.figures);
    }
    for finding in &hour.findings {
        let name = ("seqstats_check_verdict", "1 for each verdict that applies to the hour.");
        metrics.gauge(name, &[source, ("verdict", &finding.diagnosis.to_string())], 1.0);
    }
    let needs_action = u8::from(hour.diagnosis().needs_action()).into();
    metrics.gauge(
        ("seqstats_check_needs_action", "1 if someone must act."),
        &[source],
        needs_action,
    );
    metrics
}

pub(crate) fn hours(cells: &[HourStatus]) -> Metrics {
    use RawState::*;
    let mut metrics = Metrics::new();
    for cell in cells {
        let source = ("source", cell.partition.source());
        for state in [Missing, Importing, Unchecked, Loss, Unclear, BadRecords, Fine] {
            let name = ("seqstats_status_partitions", "Hours of raw data, by state.");
            metrics.gauge(
                name,
                &[source, ("state", &state.to_string())],
                u8::from(cell.raw == state).into(),
            );
        }
        if let Some(is_refined) = cell.is_refined {
            let name = ("seqstats_status_unrefined_partitions", "Hours that are not refined.");
            metrics.gauge(name, &[source], u8::from(!is_refined).into());
        }
    }
    metrics
}
