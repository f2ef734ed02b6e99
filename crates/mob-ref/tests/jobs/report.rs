use std::fs;
use std::io::ErrorKind;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::sync::{Arc, Mutex};

use mob_ref::{
    CancelToken, Cell, CellKind, Context, Counter, FileScanner, HBaseError, KeyRange, Origin,
    PartialReport, Report, ReportJob, ReportOptions, Result, Root, Row, Rows, Scan, Scanner,
    Status, TableSchema, report, scan_snapshot,
};

use crate::sandbox::{Sandbox, answer, fixture, fixture_root, list, move_into};

fn scanner(root: &Root, table: &str) -> FileScanner {
    FileScanner::table(root, &table.parse().unwrap()).unwrap()
}

fn run(root: &Root, table: &str) -> Result<Report> {
    report(root, &scanner(root, table), &ReportOptions::new("m"), &Context::new())
}

fn statuses(report: &Report) -> Vec<Status> {
    let mut statuses: Vec<_> = report.files.iter().map(|file| file.status).collect();
    statuses.sort();
    statuses
}

fn lines(report: &Report) -> String {
    let mut lines = Vec::new();
    report.write_lines(&mut lines).unwrap();
    String::from_utf8(lines).unwrap()
}

pub(crate) fn assert_is_the_java_jobs(report: &Report, table: &str, family: &str) {
    // The Java job writes a file's rows in no fixed order.
    let unordered = |text: String| -> Vec<_> {
        let words = |line: &str| line.split(['\t', ',']).map(str::to_owned).collect::<Vec<_>>();
        text.lines().map(words).map(|mut words| (words[2..].sort(), words).1).collect()
    };
    assert_eq!(
        unordered(lines(report)),
        unordered(answer(table, &format!("{family}/part-r-00000"))),
        "{table}"
    );
    let line = |Counter { group, name, value, .. }| format!("{group}\t{name}\t{value}\n");
    let counters: String = report.counters().into_iter().map(line).collect();
    assert_eq!(counters, answer(table, &format!("{family}/_counters.tsv")), "{table}");
}

#[test]
fn every_report_is_the_java_jobs_from_files_and_from_snapshots() {
    let (root, mut count) = (fixture_root(), 0);
    for directory in list(fixture("answers")).iter().flat_map(list).filter(|path| path.is_dir()) {
        let mut names = directory.iter().rev().map(|name| name.to_str().unwrap());
        let (family, table) = (names.next().unwrap(), names.next().unwrap().replace('=', ":"));
        let snapshot = fs::read_to_string(directory.with_file_name("snapshot.txt"));
        let snapshot = snapshot.map(|name| scan_snapshot(&root, name.trim(), None).unwrap());
        for scanner in snapshot.into_iter().chain([scanner(&root, &table)]) {
            for context in
                [Context::new().with_threads(1), Context::new().with_threads(5).with_memory(0)]
            {
                let report =
                    report(&root, &scanner, &ReportOptions::new(family), &context).unwrap();
                assert_is_the_java_jobs(&report, &table, family);
            }
            count += 1;
        }
    }
    assert_eq!(count, 24);
}

#[test]
fn serialised_splits_merge_in_any_order_and_must_all_be_there() {
    let (root, context) = (fixture_root(), Context::new());
    let scanner = scanner(&root, "damaged");
    let job = ReportJob::new(&root, &scanner, &ReportOptions::new("m"), &context).unwrap();
    let splits = KeyRange::default().cut_at([&b"row004"[..], b"row008"]);
    let splits: Vec<KeyRange> =
        serde_json::from_str(&serde_json::to_string(&splits).unwrap()).unwrap();
    let merge = |order: &[usize]| {
        let mut all = PartialReport::default();
        for &split in order {
            let sent = serde_json::to_string(&job.work(&splits[split]).unwrap()).unwrap();
            all += serde_json::from_str(&sent).unwrap();
        }
        job.finish(all)
    };
    assert_is_the_java_jobs(&merge(&[2, 0, 1]).unwrap(), "damaged", "m");
    for order in [&[0, 2][..], &[0, 1, 1, 2], &[]] {
        assert!(merge(order).unwrap_err().to_string().contains("lack or repeat"));
    }
}

#[test]
fn a_healthy_table_has_each_directory_listed_once() {
    let (sandbox, listed) = (Sandbox::new(), Arc::new(Mutex::new(Vec::new())));
    let seen = Arc::clone(&listed);
    let root = sandbox.watched(move |path| {
        seen.lock().unwrap().push(path.to_owned());
        Ok(())
    });
    report(
        &root,
        &scanner(&root, "split"),
        &ReportOptions::new("m"),
        &Context::new().with_threads(1),
    )
    .unwrap();
    let listed = listed.lock().unwrap();
    assert!(listed.contains(&sandbox.mob_dir("mobdir", "split")));
    assert!(
        listed.iter().all(|path| listed.iter().filter(|other| *other == path).count() == 1),
        "{listed:?}"
    );
}

#[test]
fn a_refused_listing_is_a_status_and_any_other_failure_an_error() {
    let sandbox = Sandbox::new();
    let failing = |part: &'static str, kind: ErrorKind| {
        sandbox.watched(move |path| {
            if path.to_string_lossy().contains(part) { Err(kind.into()) } else { Ok(()) }
        })
    };
    let report = run(&failing("mobdir", ErrorKind::PermissionDenied), "photos").unwrap();
    assert_eq!(statuses(&report), [Status::MobDir, Status::MobDir, Status::MissingLinksUnchecked]);
    let report = run(&failing("/.links-", ErrorKind::PermissionDenied), "restored").unwrap();
    assert_eq!(statuses(&report), [Status::ArchiveLinksUnchecked]);
    // Such as a ticket that expires.
    assert!(run(&failing("/.links-", ErrorKind::Other), "restored").is_err());
    assert!(
        run(&failing("mobdir", ErrorKind::TimedOut), "photos")
            .unwrap_err()
            .to_string()
            .contains("cannot list")
    );
}

#[test]
fn a_file_flushed_after_the_first_look_is_no_problem() {
    let sandbox = Sandbox::new();
    let (live, aside, archive) =
        (sandbox.mob_dir("mobdir", "origin"), sandbox.path("aside"), sandbox.path("archive"));
    move_into(&list(&live)[0], &aside);
    let root = sandbox.watched(move |path| {
        if path.starts_with(&archive) {
            list(&aside).iter().for_each(|file| move_into(file, &live));
        }
        Ok(())
    });
    assert_is_the_java_jobs(&run(&root, "origin").unwrap(), "origin", "m");
}

#[test]
fn a_file_retired_by_a_compaction_during_the_run_is_no_problem() {
    let (sandbox, looks) = (Sandbox::new(), AtomicUsize::new(0));
    let (live, archive) =
        (sandbox.mob_dir("mobdir", "compacted"), sandbox.mob_dir("archive", "compacted"));
    let kept = answer("compacted", "m/part-r-00000");
    let is_output =
        |file: &std::path::PathBuf| kept.contains(file.file_name().unwrap().to_str().unwrap());
    list(&live).iter().filter(|file| !is_output(file)).for_each(|file| move_into(file, &archive));
    let output = sandbox
        .store_files("compacted")
        .into_iter()
        .max_by_key(|file| file.metadata().unwrap().len())
        .unwrap();
    let (store, aside) = (output.parent().unwrap().to_owned(), sandbox.path("aside"));
    move_into(&output, &aside);

    let root = sandbox.watched(move |path| {
        if path == live && looks.fetch_add(1, Ordering::Relaxed) == 0 {
            move_into(&list(&aside)[0], &store);
        }
        Ok(())
    });
    assert_is_the_java_jobs(&run(&root, "compacted").unwrap(), "compacted", "m");
}

#[test]
fn what_is_not_a_mob_family_is_refused() {
    let root = fixture_root();
    let message = |table, family| {
        let outcome =
            report(&root, &scanner(&root, table), &ReportOptions::new(family), &Context::new());
        outcome.unwrap_err().to_string()
    };
    assert_eq!(
        message("split", "plain"),
        "column family plain of split is not a MOB column family"
    );
    assert_eq!(message("split", "../m"), r#"table split has no column family "../m""#);
}

#[test]
fn a_cancelled_run_is_an_error() {
    let (root, token) = (fixture_root(), CancelToken::new());
    token.cancel();
    let context = Context::new().with_cancel_token(token);
    let outcome = report(&root, &scanner(&root, "photos"), &ReportOptions::new("m"), &context);
    assert!(outcome.unwrap_err().is_cancelled());
}

/// A table of one row, whose cells have these values.
struct OneRow(TableSchema, Vec<Vec<u8>>);

struct Values<'a>(Option<&'a [Vec<u8>]>);

impl Scanner for OneRow {
    fn schema(&self) -> &TableSchema {
        &self.0
    }

    fn origin(&self) -> Origin<'_> {
        Origin::Files
    }

    fn plan(&self, _: &Scan, _: &Context) -> Result<Vec<KeyRange>, HBaseError> {
        Ok(vec![KeyRange::default()])
    }

    fn rows<'a>(
        &'a self,
        _: &'a Scan,
        _: &KeyRange,
        _: &'a Context,
    ) -> Result<Box<dyn Rows + 'a>, HBaseError> {
        Ok(Box::new(Values(Some(&self.1))))
    }
}

impl Rows for Values<'_> {
    fn read_row(&mut self, row: &mut Row) -> Result<bool, HBaseError> {
        row.start(b"r");
        for value in self.0.take().unwrap_or_default() {
            row.push(&Cell {
                row: b"r",
                family: b"m",
                qualifier: b"",
                timestamp: 0,
                kind: CellKind::Put,
                value,
                tags: b"",
            });
        }
        Ok(!row.is_empty())
    }
}

#[test]
fn a_name_in_a_cell_can_neither_leave_its_directory_nor_break_its_line() {
    let sandbox = Sandbox::new();
    // A directory that cannot be listed is the one case in which names are looked up.
    let root = sandbox.watched(|path| {
        if path.ends_with("m") { Err(ErrorKind::PermissionDenied.into()) } else { Ok(()) }
    });
    let values =
        ["\0\0\0\x01..", "\0\0\0\x01../m", "\0\0\0\x01a\tb\n", "\0\0\0\x01"].map(Vec::from);
    let scanner = OneRow(scanner(&root, "photos").schema().clone(), values.into());
    let report = report(&root, &scanner, &ReportOptions::new("m"), &Context::new()).unwrap();
    let expected =
        "MISSING FILE\t..\tcg==\nMISSING FILE\t../m\tcg==\nMISSING FILE\ta\\x09b\\x0A\tcg==\n";
    assert_eq!((lines(&report).as_str(), report.sizes.cell_sizes.total()), (expected, 3));
}
