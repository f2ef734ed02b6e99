use std::fs;
use std::os::unix::fs::{MetadataExt, PermissionsExt, symlink};

use table_diff::*;

use crate::support::{Site, assert_fails, fixture, src_is_master};

const SRC: &str = "{\"_id\":1,\"v\":\"src\"}\n{\"_id\":2}\n{\"_id\":4}\n";
const DST: &str = "{\"_id\":1,\"v\":\"dst\"}\n{\"_id\":3}\n{\"_id\":4}\n";

fn compared() -> Site {
    let site = Site::new(SRC, DST);
    site.write_repair(&src_is_master(&CompareOptions::new())).unwrap();
    site
}

#[test]
fn two_masters_make_a_union_and_list_their_conflicts() {
    for (prefer, conflicts) in [(None, 1), (Some(Side::Dst), 0)] {
        let site = Site::new(SRC, DST);
        let written = site.write_repair(&RepairOptions::new().with_prefer(prefer)).unwrap();
        assert_eq!(
            (written.conflicts, written.ops_for_src, written.ops_for_dst),
            (conflicts, 2 - conflicts, 1)
        );
        site.import(Side::Src, "src", &ImportOptions::new()).unwrap();
        site.import_dst().unwrap();
        assert_eq!(site.counts(), [4 - conflicts, conflicts, 0, 0]);
        assert!(site.read("dst").starts_with(DST));
        let listed = r#"{"key":{"_id":1},"fields":["v"],"src":{"_id":1,"v":"src"},"dst":{"_id":1,"v":"dst"}}"#;
        let list = fs::read_to_string(site.path("out/conflicts.jsonl")).ok();
        assert_eq!(list, prefer.is_none().then(|| format!("{listed}\n")));
    }
}

#[test]
fn a_dry_run_counts_and_writes_nothing() {
    let site = compared();
    assert_eq!(site.names("out"), ["opsForDst"]);
    let dry = site.import(Side::Dst, "dst", &ImportOptions::new().with_dry_run(true)).unwrap();
    assert_eq!((dry.inserted, dry.updated, dry.deleted), (1, 1, 1));
    assert_eq!(site.read("dst"), DST);
    assert_eq!(site.import_dst().unwrap(), dry);
    assert_eq!(site.names(""), ["dst", "out", "src"]);
}

#[test]
fn rows_that_changed_since_are_left_alone_even_by_force() {
    let site = compared();
    let later = "{\"_id\":2,\"v\":\"new\"}\n{\"_id\":3,\"v\":\"new\"}\n";
    site.write("dst", later);
    let summary = site.import(Side::Dst, "dst", &ImportOptions::new().with_force(true)).unwrap();
    assert_eq!(summary.skipped, [r#"{"_id":2}"#, r#"{"_id":3}"#, r#"{"_id":1}"#]);
    assert_eq!(site.read("dst"), later);
}

#[test]
fn doubtful_repairs_need_force() {
    let refused = |site: &Site, table, cause| {
        assert_fails(site.import(Side::Dst, table, &ImportOptions::new()), cause);
        assert_eq!(site.read(table), DST);
        site.import(Side::Dst, table, &ImportOptions::new().with_force(true)).unwrap();
        assert_ne!(site.read(table), DST);
    };
    let site = compared();
    site.write("other", DST);
    refused(&site, "other", "the repair was made for");
    site.write_repair(&src_is_master(&CompareOptions::new().with_first_exit(true))).unwrap();
    refused(&site, "dst", "stopped at the first difference");

    let site = Site::new("[]", DST);
    site.write_repair(&src_is_master(&CompareOptions::new())).unwrap();
    refused(&site, "dst", "would delete all rows");
    assert_eq!(site.counts(), [0, 0, 0, 0]);
}

#[test]
fn any_cut_or_changed_byte_in_a_repair_file_is_noticed() {
    let (site, name) = (compared(), "out/opsForDst/part-00000");
    let whole = fs::read(site.path(name)).unwrap();
    for at in 0..whole.len() {
        site.write(name, &whole[..at]);
        assert_fails(site.import_dst(), "part-00000: cut short");
        site.write(name, [&whole[..at], &[whole[at] ^ 1], &whole[at + 1..]].concat());
        assert_fails(site.import_dst(), "part-00000: damaged: its CRC32");
    }
    fs::rename(site.path(name), site.path("out/opsForDst/stray")).unwrap();
    assert_fails(site.import_dst(), "stray: _manifest.json does not list it");
    fs::remove_file(site.path("out/opsForDst/stray")).unwrap();
    assert_fails(site.import_dst(), "part-00000: No such file");
    site.write("out/opsForDst/_manifest.json", r#"{"version": 2}"#);
    assert_fails(site.import_dst(), "version 2 are not supported");
    assert_eq!(site.read("dst"), DST);
}

#[test]
fn a_repair_of_version_1_still_applies() {
    let site = Site::of_fixtures("orders.json", "replica.json");
    site.copy(&fixture("repair-v1"), "out");
    let summary = site.import(Side::Dst, "dst", &ImportOptions::new().with_force(true)).unwrap();
    assert_eq!((summary.inserted, summary.updated, summary.deleted), (2, 3, 1));
    assert_eq!(site.counts(), [40, 0, 0, 0]);
}

fn directory() -> Site {
    let site = Site::empty();
    site.write("src", SRC);
    for (name, line) in ["a", "sub/b", "c"].iter().zip(DST.lines().rev()) {
        site.write(&format!("dst/{name}"), line);
    }
    site
}

#[test]
fn a_directory_keeps_all_that_the_repair_does_not_touch() {
    let site = directory();
    for name in ["_SUCCESS", ".a.crc", ".c.crc", "_logs/history", "zero-bytes"] {
        site.write(&format!("dst/{name}"), "");
    }
    symlink("_logs", site.path("dst/_link")).unwrap();
    fs::set_permissions(site.path("dst/c"), fs::Permissions::from_mode(0o640)).unwrap();
    let status = |name| fs::metadata(site.path(name)).unwrap();
    let untouched = status("dst/a").ino();
    site.mend(&CompareOptions::new());
    assert_eq!(
        site.names("dst"),
        [".a.crc", "_SUCCESS", "_link", "_logs", "a", "c", "sub", "zero-bytes"]
    );
    assert_eq!(
        (site.names("dst/_logs"), site.names("dst/sub")),
        (vec!["history".into()], vec!["b".into()])
    );
    assert_eq!(site.names(""), ["dst", "out", "src"]);
    assert_eq!((status("dst/a").ino(), status("dst/c").mode() & 0o777), (untouched, 0o640));
    assert!(site.path("dst/_link").is_symlink());
}

#[test]
fn an_import_takes_no_file_from_its_owner() {
    let (site, names) = (directory(), ["dst", "dst/c", "dst/sub", "dst/sub/b"]);
    for name in names {
        // Only root can set this up. For anyone else, the files are and stay their own.
        let _ = std::os::unix::fs::chown(site.path(name), Some(1), Some(2));
    }
    let owners =
        || names.map(|name| fs::metadata(site.path(name)).map(|it| (it.uid(), it.gid())).unwrap());
    let before = owners();
    site.mend(&CompareOptions::new());
    assert_eq!(owners(), before);
}

#[test]
fn an_import_that_died_between_two_files_can_be_run_again() {
    let site = directory();
    let old = site.read("dst/c");
    site.mend(&CompareOptions::new());
    site.write("dst/c", old);
    site.write("dst/.howdah-0123456789abcdef.tmp", "{\"_id\":");
    let summary = site.import_dst().unwrap();
    assert_eq!((summary.updated, summary.already_applied), (1, 2));
    assert_eq!(site.counts(), [3, 0, 0, 0]);
}

#[test]
fn an_empty_directory_is_filled_from_many_repair_files() {
    let mut site = Site::empty();
    site.write("src", (0..1000).map(|n| format!("{{\"_id\":{n}}}\n")).collect::<String>());
    fs::create_dir(site.path("dst")).unwrap();
    site.context = Context::new().with_memory(0);
    assert_eq!(site.mend(&CompareOptions::new()).inserted, 1000);
    assert!(site.names("out/opsForDst").len() > 3);
}

#[test]
fn a_repair_in_many_parts_is_whole_and_the_same_on_any_number_of_threads() {
    let table = |value| (0..2000).map(move |id| format!("{{\"_id\":{id},\"v\":{value}}}\n"));
    let [one, three] = [1, 3].map(|threads| {
        let site = Site::new(String::from_iter(table(1)), String::from_iter(table(2)));
        let context = Context::new().with_threads(threads).with_memory(256 << 10);
        let options = src_is_master(&CompareOptions::new());
        let open = |name| FileTable::open(&site.at(name), &context).unwrap();
        write_repair(&open("src"), &open("dst"), &site.at("out"), &options, &context).unwrap();
        assert!(site.names("out/opsForDst").len() > 5);

        let mut lines = Vec::new();
        let keep = |operation: Operation<'_>| {
            lines.push(operation.to_string());
            Ok(())
        };
        Repair::open(&site.at("out/opsForDst"), &context)
            .unwrap()
            .for_each(keep, &context)
            .unwrap();
        assert_eq!(site.import_dst().unwrap().updated, 2000);
        assert_eq!(site.counts(), [2000, 0, 0, 0]);
        lines
    });
    assert_eq!(one, three);
}
