//! `compute -o`, `check` and `status` on the archive of the fixtures, whose tables Spark wrote.

use std::fs;
use std::path::{Path, PathBuf};

use serde_json::{Value, json};

use crate::{Finished, compute, fixture, seqstats};

const ERAS: [u32; 4] = [2015, 2017, 2025, 2026];

fn raw_hour(source: &str, hour: &str) -> PathBuf {
    fixture(&format!("archive/raw/webrequest_{source}/year=2026/month=03/day=01/hour={hour}"))
}

fn with_archive(command: &str, stats: &Path, flags: &[&str]) -> Finished {
    let raw = fixture("archive/raw");
    let head = [command, "--raw", raw.to_str().unwrap(), "--stats", stats.to_str().unwrap()];
    seqstats(&[&head, flags].concat())
}

/// The exit code, and these columns of each row.
fn check(stats: &Path, source: &str, columns: &[&str]) -> (i32, Value) {
    let flags = ["--source", source, "--hour", "2026-03-01T10", "--format", "json"];
    // One host of `text` has every kind of odd record, and more of them than is usual.
    let run = with_archive("check", stats, &[&flags[..], &["--bad-threshold", "3"]].concat());
    let rows: Vec<Value> = serde_json::from_str(&run.stdout).unwrap();
    let pick = |row: &Value| columns.iter().map(|name| row[name].clone()).collect::<Value>();
    (run.code, rows.iter().map(pick).collect())
}

fn save(hour: &Path, table: &Path, flags: &[&str]) -> Finished {
    compute(hour, &[&["-o", table.to_str().unwrap()], flags].concat())
}

#[test]
fn the_false_alarms_of_each_era_need_no_action() {
    for era in ERAS {
        let stats = fixture(&format!("archive/stats-{era}"));
        let found = check(&stats, "text", &["verdict", "lost", "arrived_since", "vanished_since"]);
        let [fine, moved] = ["fine", "neighbouring_hour"].map(|verdict| json!([verdict, 0, 0, 0]));
        assert_eq!(found, (0, json!([moved, fine, fine, moved])), "{era}");
    }
}

#[test]
fn an_hour_that_the_load_job_refuses_for_its_bad_records_needs_action() {
    for era in ERAS {
        let stats = fixture(&format!("archive/stats-{era}"));
        let run = with_archive("check", &stats, &["--source", "text", "--hour", "2026-03-01T10"]);
        let evidence = "24 records (2.25%) lack a time or are bad requests. Hosts: cp1001";
        assert!(run.code == 1 && run.stdout.contains(evidence), "{era}: {}", run.stdout);

        let flags = ["--source", "text", "--to", "2026-03-01T10", "--threshold", "100"];
        let cells = with_archive("status", &stats, &flags).stdout;
        assert_eq!(cells.contains("bad_records"), era > 2015, "{era}: {cells}");
    }
}

#[test]
fn statistics_of_each_era_that_were_taken_early_need_a_rerun() {
    for era in ERAS {
        let stats = fixture(&format!("archive/early-{era}"));
        let (code, rows) = check(&stats, "text", &["verdict", "arrived_since"]);
        // This hour is older than the last era, so its 12 bad requests are taken for left out.
        let late = if era == 2026 { 90 - 12 } else { 90 };
        assert_eq!((code, &rows[0]), (1, &json!(["stale_statistics", late])), "{era}");
    }
}

#[test]
fn real_loss_and_silence_are_named_whatever_the_table() {
    let ours = tempfile::tempdir().unwrap();
    for hour in ["09", "10", "11"] {
        assert_ne!(save(&raw_hour("upload", hour), ours.path(), &[]).code, 2);
    }
    let expected = json!([
        [null, "real_loss", 50],
        [null, "silent_hosts", 50],
        ["cp2001.eqiad.wmnet", "fine", 0],
        ["cp2002.eqiad.wmnet", "real_loss", 30],
        ["cp2003.eqiad.wmnet", "real_loss", 20],
        ["cp2004.eqiad.wmnet", "silent_hosts", 0],
    ]);
    let tables = ERAS.map(|era| fixture(&format!("archive/stats-{era}")));
    for table in tables.iter().map(PathBuf::as_path).chain([ours.path()]) {
        assert_eq!(check(table, "upload", &["hostname", "verdict", "lost"]), (1, expected.clone()));
    }
}

#[test]
fn version_1_of_the_statistics_opens() {
    let table = Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/cli/version-1");
    let (_, rows) = check(&table, "upload", &["stored_percent_lost", "arrived_since"]);
    assert_eq!(rows[3], json!([3000.0 / 360.0, 0]));
}

#[test]
fn a_terminal_gets_the_evidence_and_the_next_step() {
    let flags = ["--source", "upload", "--hour", "2026/03/01/10"];
    let run = with_archive("check", &fixture("archive/stats-2025"), &flags);
    for words in
        ["upload 2026-03-01T10: real_loss", "cp2002.eqiad.wmnet (8.33%)", "Next step: Escalate"]
    {
        assert!(run.stdout.contains(words), "{}", run.stdout);
    }
}

#[test]
fn statistics_are_saved_whole_under_their_hour_and_never_replaced_unasked() {
    let table = tempfile::tempdir().unwrap();
    let partition = table.path().join("webrequest_source=text/year=2026/month=3/day=1/hour=9");
    let unplaced = save(&fixture("gzip"), table.path(), &[]);
    assert!(unplaced.code == 2 && unplaced.stderr.contains("needs --source and --hour"));
    let place = ["--source", "text", "--hour", "2026-03-01T09"];
    assert_eq!(save(&fixture("hourly.jsonl"), table.path(), &place).code, 2);
    assert!(!partition.exists());

    assert_eq!(save(&fixture("gzip"), table.path(), &place).code, 1);
    assert!(partition.join("_SUCCESS").exists());
    let again = save(&raw_hour("text", "09"), table.path(), &[]);
    assert!(again.code == 2 && again.stderr.contains("--overwrite"), "{}", again.stderr);
    assert_eq!(save(&raw_hour("text", "09"), table.path(), &["--overwrite"]).code, 0);
}

#[test]
fn a_check_that_cannot_look_is_exit_code_2() {
    let table = tempfile::tempdir().unwrap();
    let partition = table.path().join("webrequest_source=text/year=2026/month=3/day=1/hour=10");
    fs::create_dir_all(&partition).unwrap();
    let fails = |stats: &Path, source: &str, hour: &str, message: &str| {
        let run = with_archive("check", stats, &["--source", source, "--hour", hour]);
        assert!(run.stderr.contains(message), "{}", run.stderr);
        assert_eq!((run.code, &*run.stdout), (2, ""));
    };
    fails(table.path(), "txet", "2026-03-01T10", "only text, upload");
    fails(table.path(), "text", "01/03/2026 10", "year first");
    fails(table.path(), "text", "2026-02-01T10", "no directory for");
    fails(&fixture("absent"), "text", "2026-03-01T10", "No such file");
    let foreign = fs::read(fixture("corner-cases.parquet")).unwrap();
    for (content, message) in [
        (&foreign[..], "it has no column \"sequence_min\""),
        (&foreign[..100], "not a whole, readable Parquet file"),
        (b"cp1001\t1\t2\n", "must be Parquet"),
    ] {
        fs::write(partition.join("part-0"), content).unwrap();
        fails(table.path(), "text", "2026-03-01T10", message);
    }
}

#[test]
fn status_shows_raw_loss_and_missing_refined_partitions() {
    let table = tempfile::tempdir().unwrap();
    for (source, hour) in [("text", "09"), ("upload", "09"), ("upload", "10")] {
        save(&raw_hour(source, hour), table.path(), &[]);
    }
    let status = |flags: &[&str]| with_archive("status", table.path(), flags);
    assert_eq!(status(&["--to", "2026-03-01T09"]).code, 0);
    let refined = fixture("archive/stats-2025");
    let unrefined = status(&["--to", "2026-03-01T09", "--refined", refined.to_str().unwrap()]);
    assert_eq!((unrefined.code, unrefined.stdout.matches("missing").count()), (1, 2));

    let all = status(&[]);
    let words = |line: &str| line.split_whitespace().collect::<Vec<_>>().join(" ");
    let expected = [
        "hour text raw upload raw",
        "2026-03-01T09 0.0% 0.0%",
        "2026-03-01T10 unchecked 2.8% loss",
        "2026-03-01T11 unchecked unchecked",
    ];
    assert_eq!(all.stdout.lines().map(words).collect::<Vec<_>>(), expected);
    assert!(all.code == 1 && all.stderr.contains("nothing has been imported since"));
}

#[test]
fn status_draws_each_host_in_each_hour_worst_first() {
    let table = tempfile::tempdir().unwrap();
    for hour in ["09", "10"] {
        save(&raw_hour("upload", hour), table.path(), &[]);
    }
    let picture = table.path().join("_loss.svg");
    let flags = ["--source", "upload", "--plot", picture.to_str().unwrap()];
    assert_eq!(with_archive("status", table.path(), &flags).code, 1);
    let picture = fs::read_to_string(picture).unwrap();
    let cells = [
        "cp2004.eqiad.wmnet · 2026-03-01T10 · silent",
        "cp2002.eqiad.wmnet · 2026-03-01T10 · 8.3%",
        "cp2001.eqiad.wmnet · 2026-03-01T11 · ?",
    ];
    assert!(cells.map(|cell| picture.find(cell).expect(cell)).is_sorted());
}
