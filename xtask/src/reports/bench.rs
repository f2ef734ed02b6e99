//! Each report and the dashboard, beside HFSA's summary.

use std::fs;

use anyhow::{Context, Result, ensure};

use crate::bench::Bench;
use crate::fsimage::{HFSA_NAME, Hfsa, large_images, time_ours};
use crate::project::scratch_dir;

const MOST_PAGE_BYTES: usize = 5_000_000;

/// The words of each job, with the column of it that must add up to one of HFSA's: 1 for the files,
/// 5 for the bytes. The image has no quota, snapshot, ACL, open file or world-writable path.
const REPORTS: [(&str, Option<(&str, usize)>); 15] = [
    ("groups", Some(("bytes", 5))),
    ("directories", Some(("bytes", 5))),
    ("file-sizes", Some(("files", 1))),
    ("small-files --small 1T --depth 1", Some(("files", 1))),
    ("changes --from 2020-01-01 --to 2035-01-01", Some(("files", 1))),
    ("cold", Some(("bytes", 5))),
    ("replication", Some(("files", 1))),
    ("storage-policies", Some(("bytes", 5))),
    ("erasure-coding", Some(("bytes", 5))),
    ("permissions", Some(("bytes", 5))),
    ("quotas", None),
    ("snapshots", None),
    ("open-files", None),
    ("acls", None),
    ("world-writable", None),
];

pub(super) fn run(bench: &mut Bench) -> Result<()> {
    let job = |words: &str| format!("fsimage report: {}", words.split(' ').next().unwrap_or(words));
    let mut reports = REPORTS.to_vec();
    reports.retain(|(words, _)| bench.wants(&job(words)));
    if reports.is_empty() && !bench.wants(&job("dashboard")) {
        return Ok(());
    }
    let (scratch, image) = (scratch_dir()?, large_images()?.join("plain.img"));
    let time = |words: &str| time_ours(bench, words, &image, scratch.path());

    // Ours go first, because a run just after the JVM has freed its heap is slow.
    let timings = reports.iter().map(|(words, _)| time(&format!("report {words} --format json")));
    let timings = timings.collect::<Result<Vec<_>>>()?;
    let dashboard = bench.wants(&job("dashboard")).then(|| time("dashboard -o page.html"));
    let hfsa = Hfsa::on(&image, bench)?;
    let their_sum = |column| hfsa.column_sum(column);

    for ((words, sum), ours) in reports.into_iter().zip(timings) {
        let json = ours.printed.json()?;
        let rows = json.as_array().context("no rows")?;
        // Directories lie within each other, and the largest holds everything.
        let rows = &rows[..if words == "directories" { 1 } else { rows.len() }];
        let agrees = sum.map_or(rows.is_empty(), |(column, theirs)| {
            rows.iter().filter_map(|row| row[column].as_u64()).sum::<u64>() == their_sum(theirs)
        });
        ensure!(agrees, "{words} does not add up to HFSA's totals: {json}");
        bench.record(&job(words), &ours, HFSA_NAME, &hfsa.timing, 10.0);
    }
    if let Some(ours) = dashboard.transpose()? {
        let page = fs::read_to_string(scratch.path().join("page.html"))?;
        eprintln!("the dashboard has {} bytes", page.len());
        ensure!(page.len() < MOST_PAGE_BYTES, "the dashboard is too large");
        let top = format!(r#"[0,"/",{},{}]"#, their_sum(5), their_sum(1));
        ensure!(page.contains(&top), "the dashboard's map does not start with {top}");
        bench.record(&job("dashboard"), &ours, HFSA_NAME, &hfsa.timing, 4.0);
    }
    Ok(())
}
