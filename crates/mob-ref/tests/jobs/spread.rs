//! Tasks that run in any order, and some of them twice, find what a local run does.

use std::fs;

use mob_ref::tasks::{Dispatcher, Rehearsal, Task};
use mob_ref::*;
use proptest::prelude::*;

use crate::report::assert_is_the_java_jobs;
use crate::sandbox::{Sandbox, fixture, fixture_root, list};
use crate::verify::unreadable_rows;

fn described(verification: &Verification) -> (Vec<String>, String) {
    let describe = |finding: &Finding| {
        let keys: Vec<_> = finding.affected_rows.iter().map(Result::unwrap).collect();
        let Finding { table, family, file, verdict, reason, rows, mend, .. } = finding;
        format!("{:?}", (table, family, Escaped(file), verdict, reason, rows, mend, keys))
    };
    (verification.findings.iter().map(describe).collect(), unreadable_rows(verification))
}

fn assert_verifies_as_here(
    root: &Root,
    selection: &Selection,
    options: &VerifyOptions,
    (slots, seed): (usize, u64),
) -> Verification {
    let (folder, locator) = (tempfile::tempdir().unwrap(), Locator::new());
    let context = Context::new().with_threads(1).with_memory(0);
    let perform = |ticket: &str| verify_task(Task::open(ticket, &locator)?, root, &context);
    let executor = Rehearsal::new(slots, perform).with_seed(seed);
    let dispatcher = Dispatcher::new(executor, &Location::local(folder.path())).unwrap();
    let spread = verify_on(&dispatcher, root, selection, options, &context).unwrap();
    assert_eq!(described(&spread), described(&verify(root, selection, options, &context).unwrap()));
    spread
}

proptest! {
    #![proptest_config(ProptestConfig::with_cases(8))]

    #[test]
    fn any_loss_in_a_table_of_several_regions(
        lost: [bool; 4],
        is_deep: bool,
        snapshot in prop::option::of(Just("split-final".to_owned())),
        cluster in (1..5_usize, any::<u64>()),
    ) {
        let sandbox = Sandbox::new();
        for (file, _) in list(sandbox.mob_dir("mobdir", "split")).iter().zip(lost).filter(|it| it.1) {
            fs::remove_file(file).unwrap();
        }
        let options = VerifyOptions::new().with_deep(is_deep).with_snapshot(snapshot.as_deref());
        let split = Selection::Table("split".parse().unwrap());
        assert_verifies_as_here(&sandbox.root(), &split, &options, cluster);
    }
}

#[test]
fn every_table_and_one_that_cannot_be_read() {
    let sandbox = Sandbox::new();
    fs::write(&sandbox.store_files("photos")[0], "torn").unwrap();
    let deep = VerifyOptions::new().with_deep(true);
    let found = assert_verifies_as_here(&sandbox.root(), &Selection::All, &deep, (3, 1));
    assert!(Verdict::ALL.iter().all(|&verdict| found.count(verdict) > 0));
}

#[test]
fn tasks_that_fail_end_the_check() {
    let (folder, context) = (tempfile::tempdir().unwrap(), Context::new());
    let executor = Rehearsal::new(1, |_| Err("no executor is left"));
    let dispatcher = Dispatcher::new(executor, &Location::local(folder.path())).unwrap();
    let (root, options) = (fixture_root(), VerifyOptions::new());
    let error = verify_on(&dispatcher, &root, &Selection::All, &options, &context).unwrap_err();
    assert!(error.to_string().ends_with("no executor is left"), "{error}");
}

#[test]
fn the_reports_are_the_java_jobs() {
    let (folder, locator, root) = (tempfile::tempdir().unwrap(), Locator::new(), fixture_root());
    let context = Context::new().with_memory(0);
    let tables = list(fixture("answers")).into_iter().filter(|answers| answers.join("m").exists());
    for (seed, answers) in (0..).zip(tables) {
        let table = answers.file_name().unwrap().to_str().unwrap().replace('=', ":");
        let scanner = FileScanner::table(&root, &table.parse().unwrap()).unwrap();
        let perform =
            |ticket: &str| report_task(Task::open(ticket, &locator)?, &root, &scanner, &context);
        let executor = Rehearsal::new(3, perform).with_seed(seed);
        let dispatcher = Dispatcher::new(executor, &Location::local(folder.path())).unwrap();
        let report = report_on(&dispatcher, &root, &scanner, &ReportOptions::new("m"), &context);
        assert_is_the_java_jobs(&report.unwrap(), &table, "m");
    }
}
