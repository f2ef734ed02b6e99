use std::fs;
use std::io::Read;
use std::process::Stdio;

use crate::{command, csv, finish, fixture, input, on_image, typed_export};

const COUNT: &str = "SELECT count(*) AS n FROM fsimage_hdfs";

#[test]
fn a_script_is_the_same_as_an_argument_a_file_and_standard_input() {
    let script = "-- Two queries.\nUSE analyze;\n\nselect 1 AS a;\nSELECT ';'\n AS b;;\n";
    let expected = "a\n1\n\nb\n;\n";
    assert_eq!(finish(on_image().arg(script), 0).stdout, expected);
    let saved = format!("\u{feff}{}", script.replace('\n', "\r\n"));
    assert_eq!(finish(on_image().stdin(input(&saved)), 0).stdout, expected);
    let file = tempfile::NamedTempFile::new().unwrap();
    fs::write(&file, saved).unwrap();
    assert_eq!(finish(on_image().arg("-f").arg(file.path()), 0).stdout, expected);
    for line_end in ["\r", "\r\n"] {
        let script = "SELECT 1 -- more follows\n + length('a\nb') AS a".replace('\n', line_end);
        assert_eq!(finish(on_image().arg(script), 0).stdout, "a\n4\n");
    }
}

#[test]
fn a_year_has_no_separator_in_a_table() {
    assert_eq!(finish(on_image().arg("SELECT 2023 AS year"), 0).stdout, "year\n2023\n");
}

#[test]
fn columns_are_headed_as_they_were_typed() {
    let sql = "SELECT sum(size)/2, t.*, count(*) AS `All Files` \
               FROM (SELECT size, 1 AS one FROM fsimage_hdfs) t WHERE size < 0 GROUP BY size, one";
    assert_eq!(csv(fixture("tour.img"), sql), "sum(size) / 2,size,one,All Files\n");
}

#[test]
fn the_tables_can_be_asked_about() {
    let table = typed_export();
    assert_eq!(csv(table.path(), "SHOW TABLES"), "tab_name\nfsimage_hdfs\n");
    let described = csv(table.path(), "DESCRIBE analyze.fsimage_hdfs");
    assert!(described.contains("\nmtime,timestamp\n") && described.contains("acls,array<string>"));
    assert!(described.starts_with(&csv(fixture("tour.img"), "DESC fsimage_hdfs")));
    let listed = csv(table.path(), "SHOW PARTITIONS fsimage_hdfs");
    assert!(listed.starts_with("odate,cluster\n") && listed.contains("\n2019-01-22,south/1=a\n"));
    assert!(csv(table.path(), &format!("EXPLAIN {COUNT}")).contains("AggregateExec"));
}

#[test]
fn an_image_a_partition_and_a_file_hold_the_same_rows() {
    let table = typed_export();
    let partition = table.path().join("odate=2018-12-22/cluster=SEMANTIX_NORTH");
    let sql =
        "SELECT * FROM fsimage_hdfs WHERE odate = '2018-12-22' AND cluster = 'SEMANTIX_NORTH'";
    let expected = csv(fixture("tour.img"), sql);
    assert!(expected.contains("/warehouse/sales/report.csv"));
    for source in [table.path(), &partition, &partition.join("part-00000-000.snappy.parquet")] {
        assert_eq!(csv(source, sql), expected);
    }
}

#[test]
fn a_name_directory_is_its_newest_image() {
    let folder = tempfile::tempdir().unwrap();
    fs::copy(fixture("tour.img"), folder.path().join("fsimage_0000000000000000007")).unwrap();
    assert_eq!(csv(folder.path(), COUNT), csv(fixture("tour.img"), COUNT));
}

#[test]
fn names_stay_text() {
    let sql = "SELECT '=1+1' AS a, concat(chr(27), '[2J') AS b";
    assert_eq!(csv(fixture("tour.img"), sql), "a,b\n'=1+1,\u{1b}[2J\n");
    assert!(finish(on_image().arg(sql), 0).stdout.contains("\\u{1b}[2J"));
}

#[test]
fn a_long_table_comes_in_pages_and_a_closed_pipe_ends_it_quietly() {
    let printed = finish(on_image().arg("SELECT value AS n FROM range(20001)"), 0).stdout;
    assert_eq!(printed.lines().filter(|line| line.ends_with('n')).count(), 3);
    assert_eq!(printed.lines().count(), 20_004);

    let mut endless = on_image();
    endless.arg("SELECT * FROM range(1000000000000)").stdout(Stdio::piped()).stderr(Stdio::piped());
    let mut child = endless.spawn().unwrap();
    child.stdout.take().unwrap().read_exact(&mut [0; 100]).unwrap();
    let output = child.wait_with_output().unwrap();
    assert_eq!((output.status.code(), output.stderr), (Some(0), Vec::new()));
}

#[test]
fn a_zone_without_a_name_is_still_the_zone() {
    let sql =
        "SELECT mtime, extract(HOUR FROM mtime) AS h FROM fsimage_hdfs WHERE name = 'report.csv'";
    let mut command = command(fixture("tour.img"));
    command.args([sql, "--format", "csv"]).env("TZ", "XXX-5:30");
    assert_eq!(finish(&mut command, 0).stdout, "mtime,h\n2023-11-15 03:43:20,3\n");
}
