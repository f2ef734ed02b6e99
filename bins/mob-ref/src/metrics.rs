//! What `--format prometheus` prints.

use ::report::Metrics;
use mob_ref::{Counter, Orphan, Report, Verdict, Verification};

/// Every verdict has a series in each family, so that an alert can compare it with 0.
pub(crate) fn verdicts(verification: &Verification) -> Metrics {
    let files = ("mob_ref_files", "MOB files, by verdict.");
    let rows = ("mob_ref_affected_rows", "Rows that the files of each verdict affect.");
    let mut metrics = Metrics::new();
    for family in verification
        .findings
        .chunk_by(|one, next| (&one.table, &one.family) == (&next.table, &next.family))
    {
        let table = family[0].table.to_string();
        for &verdict in Verdict::ALL {
            let name = verdict.to_string().replace(' ', "_");
            let labels = [("table", &*table), ("family", &family[0].family), ("verdict", &name)];
            let found = family.iter().filter(|finding| finding.verdict == verdict);
            metrics.gauge(files, &labels, found.clone().count() as f64);
            metrics.gauge(
                rows,
                &labels,
                found.map(|one| one.affected_rows.len()).sum::<u64>() as f64,
            );
        }
    }
    let problems = ("mob_ref_problem_files", "MOB files with any verdict but fine.");
    metrics.gauge(problems, &[], verification.problems().count() as f64);
    metrics
}

pub(crate) fn counters(report: &Report, [table, family]: [(&str, &str); 2]) -> Metrics {
    let mut metrics = Metrics::new();
    for Counter { group, name, value, .. } in report.counters() {
        let labels = [table, family, ("group", group), ("name", &name)];
        metrics.gauge(
            ("mob_ref_report_value", "The counters of MobRefReporter."),
            &labels,
            value as f64,
        );
    }
    let problems = ("mob_ref_report_problem_files", "MOB files that the report finds fault with.");
    metrics.gauge(problems, &[table, family], report.problems().count() as f64);
    metrics
}

pub(crate) fn orphans(orphans: &[Orphan]) -> Metrics {
    let mut metrics = Metrics::new();
    let files = ("mob_ref_orphan_files", "MOB files that nothing needs.");
    metrics.gauge(files, &[], orphans.len() as f64);
    for orphan in orphans {
        let table = orphan.table.to_string();
        let bytes = ("mob_ref_orphan_bytes", "The size of the MOB files that nothing needs.");
        metrics.gauge(bytes, &[("table", &table), ("family", &orphan.family)], orphan.size as f64);
    }
    metrics
}
