use std::fs::{self, File};
use std::sync::Arc;

use arrow_array::{ArrayRef, Int64Array, RecordBatch};
use parquet::arrow::ArrowWriter;
use parquet::file::metadata::{ParquetMetaData, ParquetMetaDataReader};
use parquet::file::properties::WriterProperties;
use parquet::file::reader::SerializedFileReader;
use parquet::record::RowAccessor;
use table_diff::*;

use crate::support::{Site, assert_fails, columns, counts, fixture, src_is_master};

fn counted_by_duckdb(name: &str) -> [u64; 4] {
    let csv = fs::read_to_string(fixture(&format!("{name}.counts.csv"))).unwrap();
    let numbers = csv.lines().nth(1).unwrap().split(',').map(|count| count.parse().unwrap());
    numbers.collect::<Vec<_>>().try_into().unwrap()
}

fn footer(site: &Site) -> ParquetMetaData {
    ParquetMetaDataReader::new().parse_and_finish(&File::open(site.path("dst")).unwrap()).unwrap()
}

/// The rows of `dst`, as their puts spell them.
fn rows(site: &Site) -> Vec<Row> {
    let (table, mut rows) = (FileTable::open(&site.at("dst"), &site.context).unwrap(), Vec::new());
    let keep = |difference: Difference| {
        rows.extend(difference.src);
        Ok(())
    };
    for_each_difference(
        &table,
        &MemoryTable::new("", []),
        keep,
        &CompareOptions::new(),
        &site.context,
    )
    .unwrap();
    rows
}

#[test]
fn every_pair_of_formats_agrees_with_duckdb_and_can_be_repaired() {
    for src in ["orders.json", "orders.parquet", "orders-array.json.gz", "orders-by-status"] {
        for dst in ["replica.json", "replica.parquet", "replica-polars.parquet"] {
            let site = Site::of_fixtures(src, dst);
            assert_eq!(site.counts(), counted_by_duckdb("orders"), "{src} and {dst}");
            site.mend(&CompareOptions::new());
        }
    }
}

#[test]
fn every_type_survives_a_repair_and_a_trip_through_json() {
    assert_eq!(
        Site::of_fixtures("types.parquet", "types-replica.parquet").counts(),
        counted_by_duckdb("types")
    );
    for (src, dst) in [("types", "types-replica"), ("int96/events", "int96/events-replica")] {
        let site = Site::of_fixtures(&format!("{src}.parquet"), &format!("{dst}.parquet"));
        let before = footer(&site);
        site.mend(&CompareOptions::new());
        let after = footer(&site);
        assert_eq!(after.file_metadata().schema(), before.file_metadata().schema());
        assert_eq!(
            after.file_metadata().key_value_metadata(),
            before.file_metadata().key_value_metadata()
        );
        assert_eq!(
            after.row_group(0).column(0).compression(),
            before.row_group(0).column(0).compression()
        );
        site.write("dst", "[]");
        site.mend(&CompareOptions::new());
    }
}

#[test]
fn types_map_as_documented() {
    let find = |table, id: &str| {
        let rows = rows(&Site::of_fixtures(table, table));
        rows.into_iter().find(|row| row.get("_id").unwrap().to_string() == id).unwrap()
    };
    let expected = r#"{"_id": 1, "flag": false, "tiny": -1, "small": 65534, "medium": 4294967294,
        "large": 18446744073709551614, "single": 0.1, "double": -Infinity, "price": 0.25,
        "rate": -0.125, "debt": -100000000000000000000.5, "text": "é1", "bytes": {"$binary": "/zE="},
        "day": {"$dateDay": "1969-12-31"}, "time": {"$time": "23:59:58.500001"},
        "micros": {"$date": "9999-12-31T23:59:58.999Z"},
        "nanos": {"$date": "2023-11-14T22:13:20.000000001Z"},
        "instant": {"$date": "@9223372036854775807000"},
        "uuid": "c4ca4238-a0b9-2382-0dcc-509a6f75849b", "period": {"$binary": "AQAAAAEAAAAAAAAA"},
        "json": "{\"a\":1}", "choice": "y", "lists": [[1, null], [], null],
        "nested": {"a": [{"c": 1}], "b": 1}, "named": {"a": null, "z": 1},
        "numbered": [{"key": 2, "value": "two"}, {"key": 1, "value": "1"}]}"#;
    assert_eq!(find("types.parquet", "1"), expected.parse().unwrap());
    let expected = r#"{"_id": 1, "at": {"$date": "1969-12-31T23:59:59.999999Z"}}"#;
    assert_eq!(find("int96/events.parquet", "1"), expected.parse().unwrap());
}

#[test]
fn a_row_that_the_schema_cannot_hold_is_refused_before_any_write() {
    let site = Site::of_fixtures("orders.json", "orders.parquet");
    let (json, parquet) = (site.read("src"), fs::read(site.path("dst")).unwrap());
    for (old, new, cause) in [
        (r#""quantity":2"#, r#""quantity":2.5"#, "the column `quantity` cannot hold 2.5"),
        (r#""price":9.25"#, r#""price":9007199254740993"#, "the column `price` cannot hold"),
        (r#""zip":1001"#, r#""zip":"1001""#, "the column `address.zip` cannot hold"),
        (r#""note":null"#, r#""note":null,"extra":1"#, "the file has no column `extra`"),
        (r#","note":null"#, "", "it lacks the field `note`"),
    ] {
        site.write("src", json.replacen(old, new, 1));
        site.write_repair(&src_is_master(&CompareOptions::new())).unwrap();
        for dry_run in [true, false] {
            assert_fails(
                site.import(Side::Dst, "dst", &ImportOptions::new().with_dry_run(dry_run)),
                cause,
            );
        }
        assert_eq!(fs::read(site.path("dst")).unwrap(), parquet);
        assert_eq!(site.names(""), ["dst", "out", "src"]);
    }
}

#[test]
fn a_repair_of_some_columns_leaves_the_others_alone() {
    let site = Site::of_fixtures("orders.parquet", "replica-polars.parquet");
    site.mend(&columns("price,address.city"));
    site.copy(&fixture("replica.json"), "src");
    let others = site.compare(&columns("status,quantity,address.zip,tags,note")).unwrap();
    assert_eq!((counts(&others), others.not_compared), ([39, 0, 0, 0], 2));
}

#[test]
fn a_lost_partition_is_made_again_but_no_row_moves() {
    let site = Site::of_fixtures("orders.json", "orders-by-status");
    fs::remove_dir_all(site.path("dst/status=paid")).unwrap();
    assert_eq!(
        site.mend(&CompareOptions::new().with_key("status,_id".parse().unwrap())).inserted,
        14
    );
    assert_eq!(site.names("dst/status=paid"), ["data_0.parquet"]);
    site.copy(&fixture("replica.json"), "src");
    site.write_repair(&src_is_master(&CompareOptions::new())).unwrap();
    assert_fails(site.import_dst(), "moving a row to another partition is not supported");
}

#[test]
fn schemas_are_compared_by_type_and_not_by_writer() {
    let metadata =
        |src, dst| Site::of_fixtures(src, dst).compare(&CompareOptions::new()).unwrap().metadata;
    assert_eq!(metadata("replica.parquet", "replica-polars.parquet"), []);
    assert_eq!(metadata("orders.parquet", "orders-by-status"), []);
    let first = metadata("orders.parquet", "types.parquet")[0].to_string();
    assert_eq!(first, "column _id is string in src and int64 in dst");
}

#[test]
fn a_damaged_file_never_panics() {
    let site = Site::of_fixtures("replica.parquet", "replica.parquet");
    let whole = fs::read(site.path("dst")).unwrap();
    for at in (5..whole.len()).step_by(13) {
        site.write("dst", &whole[..at]);
        assert_fails(
            site.compare(&CompareOptions::new()),
            "dst: not a whole, readable Parquet file",
        );
        site.write("dst", [&whole[..at], &[whole[at] ^ 0x15], &whole[at + 1..]].concat());
        if let Err(error) = site.compare(&CompareOptions::new()) {
            assert!(error.to_string().contains("dst: "), "{error}");
        }
    }
    let by_note = CompareOptions::new().with_key("note".parse().unwrap());
    let site = Site::of_fixtures("orders.parquet", "orders.parquet");
    assert_fails(site.compare(&by_note), "src: row 1: the key field `note` is missing or null");
}

#[test]
fn row_groups_that_are_copied_edited_and_emptied_keep_their_order_on_any_number_of_threads() {
    let write = |site: &Site, name, ids: Vec<i64>, value: fn(i64) -> i64| {
        let values = Int64Array::from_iter_values(ids.iter().copied().map(value));
        let columns: [(_, ArrayRef); 2] =
            [("_id", Arc::new(Int64Array::from(ids))), ("v", Arc::new(values))];
        let batch = RecordBatch::try_from_iter(columns).unwrap();
        let small = WriterProperties::builder().set_max_row_group_row_count(Some(10));
        let small = small.set_dictionary_enabled(false).build();
        let file = File::create(site.path(name)).unwrap();
        let mut writer = ArrowWriter::try_new(file, batch.schema(), Some(small)).unwrap();
        writer.write(&batch).unwrap();
        writer.close().unwrap();
    };
    let [one, four] = [1, 4].map(|threads| {
        let mut site = Site::empty();
        site.context = Context::new().with_threads(threads);
        write(&site, "src", (0..30).chain(40..205).collect(), |id| i64::from(id % 25 == 0));
        write(&site, "dst", (0..200).collect(), |_| 0);
        let summary = site.mend(&CompareOptions::new());
        assert_eq!((summary.updated, summary.deleted, summary.inserted), (8, 10, 5));

        let mended = SerializedFileReader::try_from(&*site.path("dst")).unwrap();
        let ids = mended.into_iter().map(|row| row.unwrap().get_long(0).unwrap());
        assert!(ids.eq((0..30).chain(40..205)));
        fs::read(site.path("dst")).unwrap()
    });
    assert!(one == four);
}
