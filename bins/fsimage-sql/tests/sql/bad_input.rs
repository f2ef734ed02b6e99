use std::fs;

use fsimage::{Date, ExportOptions, TableSchema};

use crate::{command, csv, export_one, finish, fixture, input, on_image, refused, typed_export};

const PATHS: &str = "SELECT max(path) FROM fsimage_hdfs";

#[test]
fn nothing_can_be_changed_and_no_other_file_read() {
    let folder = tempfile::tempdir().unwrap();
    for sql in [
        "SELECT 1; DROP TABLE fsimage_hdfs",
        "INSERT INTO fsimage_hdfs SELECT * FROM fsimage_hdfs",
        "CREATE TABLE t AS SELECT 1",
        "CREATE EXTERNAL TABLE t (a string) STORED AS TEXTFILE LOCATION 'out'",
        "SELECT 1 INTO t",
        "EXPLAIN ANALYZE DELETE FROM fsimage_hdfs",
        "COPY (SELECT 1) TO 'out.csv'",
        "SET datafusion.runtime.memory_limit = '1T'",
    ] {
        refused(on_image().arg(sql).current_dir(&folder), "nothing can be changed");
    }
    assert_eq!(fs::read_dir(&folder).unwrap().count(), 0);
    fs::write(folder.path().join("other.csv"), "a\n1\n").unwrap();
    refused(on_image().arg("SELECT * FROM 'other.csv'").current_dir(&folder), "no table other.csv");
}

#[test]
fn mistakes_in_sql_are_named() {
    for (sql, reason) in [
        ("SELECT 1;\nSELECT (", "cannot parse the SQL"),
        ("SELECT 'open", "Unterminated string literal at Line: 1, Column: 8"),
        (" -- nothing\n", "there is no SQL"),
        ("SELECT * FROM inodes", "there is no table inodes"),
        ("SELECT sizes FROM fsimage_hdfs", "there is no column sizes; there are id, parent_id"),
        ("SELECT preferredblocksize FROM fsimage_hdfs", "a column of --schema text"),
        ("SELECT 1 FROM fsimage_hdfs WHERE odate > '2019'", "An image has it only"),
        ("SELECT 1 FROM fsimage_hdfs WHERE odate = 'a' OR odate = 'b'", "An image has it only"),
        ("SELECT mtime/1000 FROM fsimage_hdfs", "/ needs a number, not timestamp"),
        ("SELECT 1 FROM fsimage_hdfs WHERE mtime > 1700000000000", "unix_millis"),
        ("SELECT date_format(mtime, 'YYYY') FROM fsimage_hdfs", "YYYY in the pattern"),
        ("SELECT path RLIKE '(' FROM fsimage_hdfs", "unclosed group"),
        ("SELECT substr(path) FROM fsimage_hdfs", "substr"),
        ("SELECT histogram_numeric(size, 1) FROM fsimage_hdfs", "a constant from 2"),
        ("SELECT 1 FROM fsimage_hdfs LATERAL VIEW explode(path) v AS p", "an array, not string"),
        ("SELECT 1 FROM fsimage_hdfs LATERAL VIEW inline(blocks) v", "only explode"),
        ("SELECT 1 FROM fsimage_hdfs TABLESAMPLE (10 PERCENT)", "not supported: TABLESAMPLE"),
        ("--formt", "no such flag"),
    ] {
        refused(on_image().arg(sql), reason);
    }
    refused(on_image().args(["-f", "absent.sql"]), "cannot read absent.sql");
    refused(on_image().stdin(input(b"\xff\xfeS\0")), "not UTF-8");
}

#[test]
fn size_and_nesting_have_limits() {
    let chain = |link: &str, count| {
        format!("SELECT size{} AS n FROM fsimage_hdfs LIMIT 1", link.repeat(count))
    };
    assert_eq!(csv(fixture("tour.img"), &chain(" / 2", 60)), "n\n0.0\n");
    let conditions = format!(" = 0{}", " OR size = 1".repeat(400));
    assert_eq!(csv(fixture("tour.img"), &chain(&conditions, 1)), "n\ntrue\n");
    refused(on_image().arg(chain(" / 2", 900)), "nests too deeply");
    refused(on_image().stdin(input(chain("+1", 200_000))), "operators");
    refused(
        on_image().stdin(input(format!("SELECT {}1", "(".repeat(100_000)))),
        "nests too deeply",
    );
    refused(on_image().stdin(input(" ".repeat(2 << 20))), "bytes long");
}

#[test]
fn a_damaged_partition_fails_only_the_queries_that_read_it() {
    let table = typed_export();
    let sql = format!("{PATHS} WHERE odate < '2019-01-27'");
    let expected = csv(table.path(), &sql);
    let file =
        table.path().join("odate=2019-01-27/cluster=SEMANTIX_NORTH/part-00000-000.snappy.parquet");
    fs::write(&file, &fs::read(&file).unwrap()[..500]).unwrap();
    assert_eq!(csv(table.path(), &sql), expected);
    refused(command(table.path()).arg(PATHS), &file.display().to_string());
}

#[test]
fn unfinished_partitions_are_passed_over_and_misplaced_ones_refused() {
    let table = typed_export();
    let expected = csv(table.path(), PATHS);
    let hidden = table.path().join("odate=2020-01-01/.howdah-1.tmp");
    fs::create_dir_all(&hidden).unwrap();
    fs::write(hidden.join("part-0.parquet"), "PAR1").unwrap();
    assert_eq!(csv(table.path(), PATHS), expected);
    fs::write(hidden.with_file_name("part-0.parquet"), "PAR1").unwrap();
    refused(command(table.path()).arg(PATHS), "not partitioned by odate, cluster");
}

#[test]
fn schemas_do_not_mix() {
    let table = typed_export();
    refused(command(table.path()).args([PATHS, "--schema", "text"]), "in the typed schema");
    let options =
        ExportOptions::new("old", Date::constant(2001, 1, 1)).with_schema(TableSchema::Text);
    export_one(&fixture("tour.img"), table.path(), &options);
    refused(command(table.path()).arg("SELECT sum(size) FROM fsimage_hdfs"), "keep one schema");
}

#[test]
fn a_bad_source_is_named() {
    let folder = tempfile::tempdir().unwrap();
    refused(command(folder.path().join("absent")).arg(PATHS), "absent");
    refused(command(folder.path()).arg(PATHS), "no fsimage_TXID file");
    let cut = folder.path().join("cut.img");
    fs::write(&cut, &fs::read(fixture("tour.img")).unwrap()[..3000]).unwrap();
    refused(command(&cut).arg(PATHS), "cut.img");
    refused(command(fixture("../fsimage/tour/damaged.img")).arg(PATHS), "damaged");
}

#[test]
fn inodes_that_belong_nowhere_give_one_warning_and_exit_code_1() {
    let xml = fs::read_to_string(fixture("../fsimage/tour/image.xml")).unwrap();
    let (start, rest) = xml.split_once("<child>").unwrap();
    let dump = tempfile::NamedTempFile::new().unwrap();
    fs::write(&dump, format!("{start}{}", rest.split_once("</child>").unwrap().1)).unwrap();
    let printed = finish(command(dump.path()).arg(format!("{PATHS}; {PATHS}")), 1);
    assert_eq!(printed.stdout.matches("/warehouse").count(), 2);
    assert_eq!(printed.stderr.matches("is damaged: 2 inodes").count(), 1, "{}", printed.stderr);
}

#[test]
fn an_export_of_version_1_is_read_and_a_later_one_refused() {
    let kept = fixture("../fsimage/export-v1/typed.parquet");
    assert_eq!(csv(&kept, PATHS), csv(kept.with_file_name("source.img"), PATHS));
    let (mut bytes, entry) = (fs::read(kept).unwrap(), b"howdah.fsimage.version\x18\x01");
    let at = bytes.windows(entry.len()).position(|window| window == entry).unwrap();
    bytes[at + entry.len()] = b'2';
    let later = tempfile::NamedTempFile::new().unwrap();
    fs::write(&later, bytes).unwrap();
    refused(command(later.path()).arg(PATHS), "version is 2, and only 1 is supported");
}
