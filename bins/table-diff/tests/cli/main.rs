//! The command as an operator runs it: flags, exit codes and what it prints.

#![allow(clippy::unwrap_used, reason = "a test's helpers may panic as the test may")]

use std::fs;
use std::path::Path;
use std::process::Command;

use serde_json::{Value, json};
use tempfile::TempDir;

/// A folder with copies of two tables that differ.
fn folder() -> TempDir {
    let folder = tempfile::tempdir().unwrap();
    let fixtures = Path::new(env!("CARGO_MANIFEST_DIR")).join("../../fixtures/table-diff");
    for name in ["orders.json", "replica.parquet"] {
        fs::copy(fixtures.join(name), folder.path().join(name)).unwrap();
    }
    folder
}

/// Checks the exit code, and gives stdout and stderr.
#[track_caller]
fn run(folder: &TempDir, line: &str, code: i32) -> [String; 2] {
    let mut command = Command::new(env!("CARGO_BIN_EXE_table-diff"));
    let output = command.current_dir(folder).args(line.split(' ')).output().unwrap();
    let printed = [output.stdout, output.stderr].map(|bytes| String::from_utf8(bytes).unwrap());
    assert_eq!(output.status.code(), Some(code), "{line}: {printed:?}");
    printed
}

const TABLES: &str = "-src orders.json -dst replica.parquet";

#[test]
fn a_table_is_repaired_and_then_equal() {
    let folder = folder();
    let [counts, _] = run(&folder, &format!("{TABLES} -master src -outdir out --format json"), 1);
    let counts = &counts.parse::<Value>().unwrap()[0];
    let counts = ["equal", "changed", "only_in_src", "only_in_dst"].map(|name| &counts[name]);
    assert_eq!(json!(counts), json!([35, 3, 2, 1]));

    let [operations, _] = run(&folder, "formatresult -indir out/opsForDst", 0);
    assert_eq!(operations.lines().last(), Some(r#"{"op":"delete","key":{"_id":"order-041"}}"#));
    run(&folder, "formatresult -indir out/opsForDst -outdir text", 0);
    run(&folder, "formatresult -indir out/opsForDst/part-00000 -outdir one", 0);
    for name in ["text/operations.jsonl", "one"] {
        assert_eq!(fs::read_to_string(folder.path().join(name)).unwrap(), operations);
    }

    let import = "--format csv importtable -src out/opsForDst -dst ./replica.parquet";
    let counts = "inserted,updated,deleted,already_applied,skipped\n2,3,1,0,0\n";
    assert_eq!(run(&folder, &format!("{import} --dry-run"), 0)[0], counts);
    assert_eq!(run(&folder, import, 0)[0], counts);
    run(&folder, &format!("{TABLES} -outdir again -first_exit -cmpmeta true"), 0);
}

#[test]
fn two_masters_are_explained() {
    let [summary, notes] = run(&folder(), &format!("{TABLES} -outdir out --exit-zero"), 0);
    assert!(summary.contains("address.city     1"), "{summary}");
    assert!(notes.contains("out/conflicts.jsonl") && notes.contains("brings back rows"), "{notes}");
}

#[test]
fn a_row_that_changed_since_is_named_and_gives_exit_1() {
    let folder = folder();
    run(&folder, &format!("{TABLES} -master dst -columns price -outdir out"), 1);
    let path = folder.path().join("orders.json");
    fs::write(&path, fs::read_to_string(&path).unwrap().replace("175.75", "1")).unwrap();
    let [_, notes] = run(&folder, "importtable -src out/opsForSrc -dst orders.json", 1);
    assert!(notes.contains(r#"skipped {"_id":"order-019"}"#), "{notes}");
}

#[test]
fn what_cannot_be_done_gives_exit_2_and_no_verdict() {
    let folder = folder();
    run(&folder, &format!("{TABLES} -outdir out"), 1);
    for (line, cause) in [
        (&*format!("{TABLES} -outdir out"), "out already exists"),
        (&format!("{TABLES} -outdir new -key id"), "the key field `id` is missing"),
        (&format!("{TABLES} -outdir new -master src -prefer dst"), "cannot be used with"),
        (TABLES, "--outdir"),
        ("-src absent -dst orders.json -outdir new", "absent: No such file"),
        ("-src hbase://name -dst orders.json -outdir new", "expected hbase+thrift://"),
        (&format!("{TABLES} -outdir new -starttime 5"), "except in HBase tables"),
        ("-src orders.json -dst ssh://localhost/t -outdir new --ssh false", "the link closed"),
        ("-src orders.json -dst ssh://-v/t -outdir new", "expected ssh://"),
        ("importtable -src out/opsForSrc -dst replica.parquet", "--force applies it"),
        ("importtable -src out -dst replica.parquet", "not opsForSrc or opsForDst"),
        ("exporttable -src orders.json -dst out", "out already exists"),
        ("-src out/opsForDst -dst orders.json -outdir new", "a repair, not a table"),
        ("digest orders.json -o out", "out already exists"),
        ("serve absent", "absent: No such file"),
    ] {
        let [stdout, stderr] = run(&folder, line, 2);
        assert!(stdout.is_empty() && stderr.contains(cause), "{line}: {stderr}");
        assert_eq!(fs::read_dir(&folder).unwrap().count(), 3, "{line}");
    }
}

#[test]
fn a_digest_gives_keys_and_a_repair_for_its_own_table() {
    let folder = folder();
    run(&folder, "digest replica.parquet -o far", 0);
    let [_, refusal] = run(&folder, "-src orders.json -dst far -master dst -outdir out", 2);
    assert!(refusal.contains("a digest has no values"), "{refusal}");
    run(&folder, "-src orders.json -dst far -master src -outdir out", 1);
    let keys = fs::read_to_string(folder.path().join("out/differences.jsonl")).unwrap();
    assert!(keys.contains(r#"{"key":{"_id":"order-041"},"difference":"only_in_dst"}"#), "{keys}");
    run(&folder, "importtable -src out/opsForDst -dst replica.parquet", 0);
    run(&folder, &format!("{TABLES} -outdir again"), 0);
}

#[test]
fn an_export_is_a_table_and_fills_an_empty_one() {
    let folder = folder();
    run(&folder, "exporttable -src replica.parquet -dst export", 0);
    run(&folder, "-src export -dst replica.parquet -outdir same", 0);
    fs::write(folder.path().join("new.json"), "[]").unwrap();
    run(&folder, "importtable -src export -dst new.json", 0);
    run(&folder, "-src export -dst new.json -outdir loaded", 0);

    let part = folder.path().join("export/part-00000");
    fs::write(&part, &fs::read(&part).unwrap()[..2000]).unwrap();
    assert!(run(&folder, "digest export -o digest", 2)[1].contains("cut short"));
}

#[test]
fn what_spark_cannot_do_is_refused_by_name() {
    let folder = folder();
    run(&folder, "digest orders.json -o orders.digest", 0);
    for (flags, cause) in [
        ("-dst orders.digest", "a digest cannot be compared on Spark"),
        ("-dst ssh://localhost/orders", "ssh:// cannot be compared on Spark"),
        ("-dst replica.parquet -first_exit", "'--first_exit' cannot be used with '--spark"),
    ] {
        let [_, said] =
            run(&folder, &format!("-src orders.json {flags} -outdir out -spark local"), 2);
        assert!(said.contains(cause), "{said}");
    }
    assert_eq!(fs::read_dir(&folder).unwrap().count(), 3);
}
