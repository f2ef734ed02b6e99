use std::fs;

use serde_json::json;

use crate::{answer, fixture, folder_with, names_in, run, run_in};

fn plain() -> Vec<u8> {
    fs::read(fixture("tour/plain.img")).unwrap()
}

#[track_caller]
fn found(tests: &str) -> Vec<String> {
    let mut names: Vec<_> = run(&format!("find plain.img {tests}"), 0)
        .stdout
        .lines()
        .map(|path| path.rsplit('/').next().unwrap().to_owned())
        .collect();
    names.sort();
    names
}

#[test]
fn find_applies_every_test() {
    assert_eq!(found("/warehouse -name *.parquet -size +4M"), ["february.parquet"]);
    assert_eq!(found("/warehouse -size +0 -size -5k"), ["report.csv", "small.bin"]);
    assert_eq!(found("-iname {JAN,feb}[!x]*.?arquet"), ["february.parquet", "january.parquet"]);
    assert_eq!(found("/names -name ??"), ["é😀"]);
    assert_eq!(found("/warehouse --user analyst --group staff"), ["report.csv"]);
    assert_eq!(found("-type l"), ["latest"]);
    assert_eq!(found("-replication -3"), ["february.parquet", "keep.txt", "report.csv"]);
    assert_eq!(found("-policy cold -type f"), ["_SUCCESS", "february.parquet", "january.parquet"]);
    assert_eq!(found("-policy RS-3-2-1024k -type file"), ["large.bin", "small.bin"]);
    assert_eq!(found("-mtime +2024-01-01 -mtime +30 -mtime -50y"), ["report.csv"]);
    assert_eq!(found("-mtime +20240101 -mtime -2023/11/1"), ["report.csv"]);
    assert_eq!(found("-atime +1971-01-01T00:00:00Z"), ["_SUCCESS"]);
    assert_eq!(found("/project/.snapshot/before/old/"), ["notes.txt", "old"]);
    assert_eq!(found("/warehouse/sales/report.csv"), ["report.csv"]);
}

#[test]
fn find_rows_are_those_of_the_namenode() {
    let sorted = |text: String| {
        let mut lines: Vec<_> =
            text.lines().filter(|line| !line.starts_with("/,")).map(String::from).collect();
        lines.sort();
        lines
    };
    for set in ["tour", "random"] {
        let printed = run_in(&fixture(set), "find lz4.img --format csv", 0).stdout;
        assert_eq!(sorted(printed), sorted(answer(&format!("{set}/live.csv"))));
    }
}

#[test]
fn names_neither_break_lines_nor_steer_a_terminal() {
    let listing = run("ls names.img /names", 0).stdout;
    assert_eq!(listing.lines().count(), 13);
    assert!(!listing.contains(['\u{1}', '\r']));
    assert!(run("find names.img /names -print0", 0).stdout.contains("/names/n\nl\0"));
}

#[test]
fn ls_prints_as_hdfs_does() {
    let line = "-rw-rw-r--+  1 analyst    staff              4242 2023-11-14 22:13 /warehouse/sales/report.csv\n";
    assert_eq!(run("ls plain.img /warehouse//sales/./report.csv", 0).stdout, line);
    assert!(
        run("ls -S -r plain.img /warehouse/sales/2026", 0).stdout.ends_with("february.parquet\n")
    );
    assert!(run("ls -t plain.img /warehouse/sales", 0).stdout.ends_with("report.csv\n"));
    assert!(run("ls -d plain.img /tmp", 0).stdout.starts_with("drwxrwxrwt   - hdfs"));
}

#[test]
fn a_path_that_is_not_there_is_an_error() {
    for command in ["ls", "du", "find"] {
        for path in [
            "/nowhere",
            "/no/where",
            "/project/gone.txt",
            "/tmp/.snapshot",
            "/project/.snapshot/never",
            "/logs/current.log/x",
        ] {
            let printed = run(&format!("{command} plain.img {path} --format json"), 2);
            assert_eq!(printed.stdout, "");
            assert!(
                printed.stderr.contains(&format!("plain.img has no {path}")),
                "{}",
                printed.stderr
            );
        }
    }
}

#[test]
fn du_adds_up_a_snapshot() {
    let rows = run("du -s -h plain.img /project/.snapshot/before/old --format json", 0).rows();
    let size = (2 << 20) + 13_000;
    let path = "/project/.snapshot/before/old";
    assert_eq!(
        rows,
        [json!({"size": size, "raw_size": 3 * size, "files": 1, "directories": 1, "path": path})]
    );
}

#[test]
fn reports_agree_with_the_summary() {
    let summary = &run("report summary plain.img --format json", 0).rows()[0];
    for (report, column) in [
        ("users", "files"),
        ("users", "raw_bytes"),
        ("file-sizes", "files"),
        ("replication", "files"),
    ] {
        let rows = run(&format!("report {report} plain.img --format json"), 0).rows();
        assert_eq!(
            rows.iter().map(|row| row[column].as_u64().unwrap()).sum::<u64>(),
            summary[column]
        );
    }
    assert!(
        run("report file-sizes plain.img --format csv", 0)
            .stdout
            .contains("\n100,999,1,300,900\n1000,9999,2,5242,7242\n")
    );
    assert!(
        run("report replication plain.img --format csv", 0)
            .stdout
            .contains("\n1,,1,4242,4242\n2,,2,")
    );
}

#[test]
fn diff_names_each_change() {
    let changes = run("diff before.img plain.img --by path --format csv", 1).stdout;
    for row in [
        "moved,file,0,analyst,/project/final.txt,/project/draft.txt",
        "moved,directory,0,hdfs,/tmp/src,/project/src",
        "grown,file,500,analyst,/project/grows.log,",
        "deleted,file,-2110152,analyst,/project/old/notes.txt,",
    ] {
        assert!(changes.lines().any(|line| line == row), "{changes}");
    }
    assert!(!changes.contains("main.c"));
    assert_eq!(run("diff image.xml snappy.img --format json", 0).rows().len(), 0);
    assert!(run("diff plain.img ../random/plain.img", 2).stderr.contains("another file system"));
}

#[test]
fn changes_that_nobody_reads_are_still_exit_code_1() {
    let mut diff = crate::command(&fixture("tour"));
    diff.args(["diff", "before.img", "plain.img", "--by", "path"]);
    let printed = crate::finish(diff.stdout(std::io::pipe().unwrap().1), 1);
    assert!(!printed.stderr.contains("pipe"), "{}", printed.stderr);
}

#[test]
fn a_name_directory_stands_for_its_newest_complete_image() {
    let folder = tempfile::tempdir().unwrap();
    assert!(run_in(folder.path(), "report summary .", 2).stderr.contains("no fsimage_TXID"));
    let current = folder.path().join("current");
    fs::create_dir(&current).unwrap();
    fs::copy(fixture("tour/before.img"), current.join("fsimage_0000000000000000009")).unwrap();
    fs::write(current.join("fsimage_0000000000000000010"), plain()).unwrap();
    fs::write(current.join("fsimage.ckpt_0000000000000000011"), "HDFS").unwrap();
    for directory in [".", "current"] {
        let printed = run_in(folder.path(), &format!("report summary {directory} --format csv"), 0);
        assert_eq!(printed.stdout, answer("tour/summary.csv"));
    }
}

#[test]
fn verify_checks_the_side_file_however_it_was_saved() {
    let (folder, side) = (folder_with(plain()), answer("tour/plain.img.md5"));
    let verify = |side: String, code| {
        fs::write(folder.path().join("image.md5"), side).unwrap();
        run_in(folder.path(), "verify image --format json", code)
    };
    assert_eq!(
        verify(format!("\u{feff}{}\r\n", side.trim().to_uppercase()), 0).rows()[0]["md5"],
        "ok"
    );
    assert!(verify("0".repeat(32), 1).stderr.contains("MD5 differs"));
    assert!(verify("none".into(), 2).stderr.contains("image.md5"));
    assert!(run("verify damaged.img", 1).stdout.contains("are missing"));
}

#[test]
fn a_partition_is_replaced_only_on_request() {
    let folder = folder_with(plain());
    let export = "export image -o table --cluster a/b --odate 2026/3/1 --format json";
    let partition = folder.path().join("table/odate=2026-03-01/cluster=a%2Fb");
    assert_eq!(run_in(folder.path(), export, 0).rows()[0]["files"], 1);
    fs::write(partition.join("stale.parquet"), "").unwrap();
    assert!(run_in(folder.path(), export, 2).stderr.contains("--overwrite"));
    assert_eq!(names_in(&partition).len(), 2);
    run_in(folder.path(), &format!("{export} --overwrite"), 0);
    assert_eq!(names_in(&partition), ["part-00000-000.snappy.parquet"]);
    assert_eq!(names_in(partition.parent().unwrap()).len(), 1);
}

#[test]
fn ddl_keeps_a_location_inside_its_quotes() {
    let sql = run("ddl --schema text --table db.a`b --location /x';${y}", 0).stdout;
    assert!(
        sql.contains(r"LOCATION '/x\u0027\u003b\u0024{y}';") && sql.contains("`db`.`a``b`"),
        "{sql}"
    );
    assert_eq!(sql.matches("STRING COMMENT").count(), 15);
}

#[test]
fn oiv_replaces_its_output_but_never_its_input() {
    let folder = folder_with(plain());
    fs::write(folder.path().join("out"), "old").unwrap();
    run_in(folder.path(), "oiv -p Delimited -i image -o out -t unused -m 4", 0);
    assert_eq!(
        fs::read_to_string(folder.path().join("out")).unwrap(),
        answer("tour/delimited.tsv")
    );
    run_in(folder.path(), "oiv -p XML -i image -o ./image", 2);
    assert_eq!(fs::read(folder.path().join("image")).unwrap(), plain());
}

#[test]
#[cfg(target_os = "linux")]
fn a_failed_write_is_an_error() {
    for processor in ["XML", "Delimited", "FileDistribution", "DetectCorruption"] {
        assert!(
            run(&format!("oiv -p {processor} -i plain.img -o /dev/full"), 2)
                .stderr
                .contains("/dev/full")
        );
    }
}
