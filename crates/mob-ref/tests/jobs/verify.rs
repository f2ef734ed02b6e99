use std::fs;

use mob_ref::Verdict::{CouldNotCheck, Damaged, Fine, Lost, Unprotected};
use mob_ref::{Context, Root, Selection, Verdict, Verification, VerifyOptions, verify};

use crate::sandbox::{Sandbox, answer, fixture, fixture_root, list, move_into};

fn run(root: &Root, table: &str, options: &VerifyOptions) -> Verification {
    verify(root, &Selection::Table(table.parse().unwrap()), options, &Context::new()).unwrap()
}

fn verdicts(root: &Root, table: &str, options: &VerifyOptions) -> Vec<Verdict> {
    let mut verdicts: Vec<_> =
        run(root, table, options).findings.iter().map(|one| one.verdict).collect();
    verdicts.sort();
    verdicts
}

pub(crate) fn unreadable_rows(verification: &Verification) -> String {
    let mut rows = Vec::new();
    verification.write_unreadable_rows(&mut rows).unwrap();
    String::from_utf8(rows).unwrap()
}

#[test]
fn the_unreadable_rows_are_those_on_which_a_real_get_fails() {
    for directory in list(fixture("answers")) {
        let table = directory.file_name().unwrap().to_str().unwrap().replace('=', ":");
        for is_deep in [true, false] {
            let found = unreadable_rows(&run(
                &fixture_root(),
                &table,
                &VerifyOptions::new().with_deep(is_deep),
            ));
            let needs_deep = table == "rotten" && !is_deep;
            assert_eq!(
                found,
                if needs_deep { String::new() } else { answer(&table, "unreadable-rows.txt") },
                "{table}"
            );
        }
    }
}

#[test]
fn each_kind_of_harm_has_its_verdict() {
    let (root, deep) = (fixture_root(), VerifyOptions::new().with_deep(true));
    for (table, expected) in [
        ("photos", &[Fine, Fine, Lost][..]),
        ("damaged", &[Fine, Unprotected, Unprotected, Damaged]),
        ("rotten", &[Damaged, Damaged]),
        ("survivor", &[Fine, Unprotected, Lost, Lost]),
        ("media:clone.of-origin", &[Fine, Fine]),
        ("restored", &[Fine]),
        ("mob_off", &[Lost]),
        ("empty", &[]),
    ] {
        assert_eq!(verdicts(&root, table, &deep), expected, "{table}");
    }
}

#[test]
fn a_clone_without_its_link_depends_on_a_snapshot() {
    let (sandbox, options) = (Sandbox::new(), VerifyOptions::new());
    for snapshot in ["origin-final", "media_clone.of-origin-final"] {
        fs::write(sandbox.path(&format!(".hbase-snapshot/{snapshot}/data.manifest")), "\n\x7f")
            .unwrap();
    }
    assert_eq!(verdicts(&sandbox.root(), "media:clone.of-origin", &options), [Fine, CouldNotCheck]);
    sandbox.drop_snapshots();
    assert_eq!(verdicts(&sandbox.root(), "media:clone.of-origin", &options), [Fine, Unprotected]);
}

#[test]
fn an_exported_snapshot_has_all_its_files_in_the_archive() {
    let sandbox = Sandbox::new();
    list(sandbox.mob_dir("mobdir", "merged"))
        .iter()
        .for_each(|file| move_into(file, &sandbox.mob_dir("archive", "merged")));
    for region in list(sandbox.path("data/default/merged")) {
        move_into(&region, &sandbox.path("archive/data/default/merged"));
    }
    ["data", "mobdir"].into_iter().for_each(|part| fs::remove_dir_all(sandbox.path(part)).unwrap());
    let options = VerifyOptions::new().with_snapshot("merged-final").with_deep(true);
    assert_eq!(verdicts(&sandbox.root(), "merged", &options), [Fine; 3]);
    let error = verify(&sandbox.root(), &Selection::All, &VerifyOptions::new(), &Context::new())
        .unwrap_err();
    assert!(error.to_string().ends_with("has no tables"));
}

#[test]
fn a_directory_or_an_empty_file_in_a_files_place_is_damage() {
    let sandbox = Sandbox::new();
    let files = list(sandbox.mob_dir("mobdir", "origin"));
    fs::create_dir_all(sandbox.mob_dir("archive", "origin")).unwrap();
    fs::copy(&files[0], sandbox.mob_dir("archive", "origin").join(files[0].file_name().unwrap()))
        .unwrap();
    fs::write(&files[0], "").unwrap();
    fs::remove_file(&files[1]).and_then(|()| fs::create_dir(&files[1])).unwrap();
    let findings = run(&sandbox.root(), "origin", &VerifyOptions::new()).findings;
    assert_eq!(
        findings.iter().map(|one| (one.verdict, one.mend.len())).collect::<Vec<_>>(),
        [(Damaged, 2), (Damaged, 0)]
    );
}

#[test]
fn what_cannot_be_read_is_a_finding_and_the_rest_is_still_checked() {
    let sandbox = Sandbox::new();
    let whole =
        |root| verify(&root, &Selection::All, &VerifyOptions::new(), &Context::new()).unwrap();
    let before = whole(sandbox.root());
    fs::write(&sandbox.store_files("origin")[0], "").unwrap();
    fs::remove_dir_all(sandbox.path("data/default/empty/.tabledesc")).unwrap();
    let after = whole(sandbox.root());
    let unchecked = after.findings.iter().filter(|one| one.verdict == CouldNotCheck);
    assert_eq!(
        unchecked.map(|one| one.table.to_string()).collect::<Vec<_>>(),
        ["empty", "origin", "media:clone.of-origin"]
    );
    assert_eq!(unreadable_rows(&after), unreadable_rows(&before));
}
