//! The `seqstats` command as an operator or a script meets it.

#![allow(clippy::unwrap_used, reason = "a test's helpers fail as the test does")]

mod hours;
mod spark;

use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;

use serde_json::Value;

struct Finished {
    code: i32,
    stdout: String,
    stderr: String,
}

fn fixture(name: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("../../fixtures/seqstats").join(name)
}

fn compute(input: &Path, flags: &[&str]) -> Finished {
    seqstats(&[&["compute", input.to_str().unwrap()], flags].concat())
}

fn seqstats(arguments: &[&str]) -> Finished {
    let output = Command::new(env!("CARGO_BIN_EXE_seqstats")).args(arguments).output().unwrap();
    let [stdout, stderr] =
        [output.stdout, output.stderr].map(|text| String::from_utf8(text).unwrap());
    Finished { code: output.status.code().unwrap(), stdout, stderr }
}

fn compute_text(content: &str, flags: &[&str]) -> Finished {
    let folder = tempfile::tempdir().unwrap();
    fs::write(folder.path().join("log.json"), content).unwrap();
    compute(folder.path(), flags)
}

#[test]
fn the_runbook_columns_are_those_of_spark_sql() {
    for (input, answer) in [
        ("gzip", "runbook.jsonl"),
        ("parquet", "runbook.jsonl"),
        ("corner-cases.jsonl", "corner-cases.runbook.jsonl"),
        ("corner-cases.parquet", "corner-cases.runbook.jsonl"),
    ] {
        let ours = compute(&fixture(input), &["--format", "json"]).stdout;
        let ours: Vec<Value> = serde_json::from_str(&ours).unwrap();
        let theirs = fs::read_to_string(fixture(answer)).unwrap();
        assert_eq!(ours.len(), theirs.lines().count(), "{input}");
        for (our_row, their_row) in ours.iter().zip(theirs.lines()) {
            let their_row: Value = serde_json::from_str(their_row).unwrap();
            for (column, value) in their_row.as_object().unwrap() {
                assert_eq!(our_row.get(column), Some(value), "{input}: {column} of {our_row}");
            }
        }
    }
}

#[test]
fn the_roll_up_is_that_of_spark_sql() {
    for (input, answer) in
        [("gzip", "hourly.jsonl"), ("corner-cases.jsonl", "corner-cases.hourly.jsonl")]
    {
        let theirs = fs::read_to_string(fixture(answer)).unwrap();
        let theirs: Vec<_> = theirs.lines().collect();
        for (theirs, flags) in [(theirs[0], &[][..]), (theirs[1], &["--skip-zero-min"])] {
            let flags = [&["--hourly", "--format", "json"], flags].concat();
            let ours: Value =
                serde_json::from_str(&compute(&fixture(input), &flags).stdout).unwrap();
            let theirs: Value = serde_json::from_str(theirs).unwrap();
            for (column, value) in theirs.as_object().unwrap() {
                assert_eq!(ours[0].get(column), Some(value), "{input}: {column} of {ours}");
            }
        }
    }
}

#[test]
fn gaps_are_listed_with_their_run_and_times() {
    let input = fixture("camus");
    let gaps = |flags: &[&str]| {
        seqstats(&[&["gaps", input.to_str().unwrap(), "--format", "csv"], flags].concat())
    };
    assert_eq!(gaps(&[]).stdout.lines().count(), 1 + 9);
    assert_eq!(gaps(&["--host", "cp1003.eqiad.wmnet"]).stdout.lines().count(), 1 + 3);
    assert_eq!(gaps(&["--host", "cp1003"]).code, 2);
    let long = gaps(&["--min-length", "7"]);
    let expected = "\
hostname,server_pid,run,first_missing,last_missing,missing,time_before,time_after
cp1002.eqiad.wmnet,,1,2000000500,2000000539,40,2026-03-01T10:24:57Z,2026-03-01T10:27:00Z
cp1005.eqiad.wmnet,,2,50,56,7,2026-03-01T10:22:27Z,2026-03-01T10:22:51Z
";
    assert_eq!((long.code, &*long.stdout), (1, expected));
}

#[test]
fn gaps_that_nobody_reads_are_still_exit_code_1() {
    let mut gaps = Command::new(env!("CARGO_BIN_EXE_seqstats"));
    gaps.arg("gaps").arg(fixture("camus")).stdout(std::io::pipe().unwrap().1);
    assert_eq!(gaps.output().unwrap().status.code(), Some(1));
}

#[test]
fn loss_is_shown_with_its_place_and_exit_code_1() {
    let run = compute(&fixture("gzip"), &["--format", "csv"]);
    let lines: Vec<_> = run.stdout.lines().collect();
    assert_eq!(
        lines[0],
        "hostname,server_pid,sequence_min,sequence_max,count_actual,count_expected,\
         count_different,count_duplicate,count_null_sequence,percent_different,\
         missing,repeated,restarts,verdict"
    );
    assert!(lines[2].starts_with("cp1002.eqiad.wmnet,") && lines[2].ends_with(",45,0,0,loss"));
    let gap = "cp1002.eqiad.wmnet lacks 2000000500 to 2000000539, \
               between 2026-03-01T10:24:57Z and 2026-03-01T10:27:00Z";
    assert!(run.stderr.contains(gap), "{}", run.stderr);
    assert_eq!(run.code, 1);
    assert_eq!(compute(&fixture("gzip"), &["--exit-zero"]).code, 0);
}

#[test]
fn the_histogram_has_the_gaps_by_length() {
    let run = compute(&fixture("parquet"), &["--histogram", "--format", "csv"]);
    assert_eq!(run.stdout, "length_from,length_to,gaps\n1,9,8\n10,99,1\n");
}

#[test]
fn a_restart_alone_is_exit_code_0() {
    let line = |(second, n)| format!("{{\"box\":\"a\",\"n\":{n},\"at\":{second},\"pid\":1}}\n");
    let text: String = (1_772_359_200..).zip([1000, 1001, 1002, 0, 1, 2]).map(line).collect();
    let names = ["--host-field", "box", "--sequence-field", "n", "--pid-field", "pid"];
    assert_eq!(compute_text(&text, &[&names[..], &["--time-field", "at"]].concat()).code, 0);

    let without_times = compute_text(&text, &names);
    assert!(without_times.stderr.contains("a/1 is unclear"), "{}", without_times.stderr);
    assert_eq!(without_times.code, 1);
}

#[test]
fn an_unreadable_line_is_located_and_exit_code_1() {
    let run = compute_text("{\"hostname\":\"a\",\"sequence\":1}\noops\n", &[]);
    assert!(run.stderr.contains("log.json, line 2: not one whole JSON object"), "{}", run.stderr);
    assert_eq!(run.code, 1);
}

#[test]
fn bad_input_is_exit_code_2_with_the_file_and_the_cause() {
    let no_files = tempfile::tempdir().unwrap();
    for (run, message) in [
        (compute_text("", &[]), "log.json: the file is empty"),
        (compute_text("{\"hostname\":", &[]), "log.json: cut short"),
        (compute_text("<html>\n", &[]), "log.json: no line is a JSON record"),
        (compute_text("ORC\x0b\0\0", &[]), "log.json: ORC is not supported"),
        (
            compute(&fixture("parquet"), &["--host-field", "x"]),
            "parquet: the column \"x\" is missing",
        ),
        (compute(no_files.path(), &[]), "the directory has no data files"),
        (compute(&fixture("absent"), &["--exit-zero"]), "absent: No such file"),
    ] {
        assert!(run.stderr.contains(message), "{}", run.stderr);
        assert_eq!((run.code, &*run.stdout), (2, ""));
    }
}
