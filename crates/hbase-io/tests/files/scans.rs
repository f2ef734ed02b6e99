use std::fs;
use std::time::{Duration, UNIX_EPOCH};

use hbase_io::{
    Area, Context, FileScanner, HFile, KeyRange, Location, Root, Row, Scan, Scanner, Snapshot,
};
use proptest::prelude::*;

use crate::{fixture, list, live_scan, open_table, scan_all, scan_ranges};

fn root() -> Root {
    Root::open(&Location::local(fixture("root"))).unwrap()
}

#[test]
fn every_table_has_the_cells_of_a_live_scan() {
    let tables = root().list_tables(Area::Data).unwrap();
    assert_eq!(tables.len(), fs::read_dir(fixture("answers")).unwrap().count());
    for table in tables {
        let scanner = FileScanner::table(&root(), &table).unwrap();
        assert_eq!(scan_all(&scanner).unwrap(), live_scan(&table.to_string()), "{table}");
    }
}

#[test]
fn every_snapshot_has_the_cells_of_its_table() {
    let names = root().list_snapshots().unwrap();
    assert_eq!(names.len(), 6);
    for name in names {
        let scanner =
            FileScanner::snapshot(&root(), Snapshot::read(&root(), &name).unwrap()).unwrap();
        assert_eq!(
            scan_all(&scanner).unwrap(),
            live_scan(&scanner.schema().name.to_string()),
            "{name}"
        );
    }
}

#[test]
fn compressed_tags_are_right_after_the_dictionary_has_overflowed() {
    let scanner = open_table(&fixture("root"), "formats").unwrap();
    let (scan, context, mut row) = (Scan::new().with_family("tags"), Context::new(), Row::new());
    let (mut rows, mut count) =
        (scanner.rows(&scan, &KeyRange::new("t", ""), &context).unwrap(), 0);
    while rows.read_row(&mut row).unwrap() {
        let cell = row.cells().next().unwrap();
        let lifetime: i64 = str::from_utf8(&cell.qualifier[3..]).unwrap().parse().unwrap();
        assert_eq!(cell.each_tag().collect::<Vec<_>>(), [(8, &lifetime.to_be_bytes()[..])]);
        count += 1;
    }
    assert_eq!(count, 330);
}

#[test]
fn cells_expire_by_the_moment_of_the_scan() {
    let scanner = open_table(&fixture("root"), "expiring").unwrap();
    let count_at = |seconds| {
        let scan = Scan::new().with_family("m").with_now(UNIX_EPOCH + Duration::from_secs(seconds));
        scan_ranges(&scanner, &scan, &[KeyRange::default()]).unwrap().lines().count()
    };
    // Twenty were written, and one row has four of them in a column that keeps three.
    assert_eq!(count_at(1_000_000_000), 19);
    assert_eq!(count_at(1_000_086_401), 8);
    assert_eq!(count_at(5_000_000_000), 0);
}

#[test]
fn a_sound_file_is_salvaged_whole() {
    let region = list(fixture("root/data/default/formats")).remove(0);
    let stores = list(region).into_iter().filter(|store| !store.ends_with("recovered.edits"));
    for path in stores.flat_map(list) {
        let file = HFile::open(Location::local(&path).open().unwrap()).unwrap();
        let (mut cells, mut in_order) = (file.cells(&KeyRange::default()).unwrap(), 0);
        let damage = file.salvage(&Context::new(), |cell| {
            assert_eq!(cells.next_cell().unwrap(), Some(cell));
            in_order += 1;
        });
        assert!(damage.unwrap().is_none() && in_order > 20, "{path:?}");
    }
}

proptest! {
    #![proptest_config(ProptestConfig::with_cases(24))]

    #[test]
    fn any_division_gives_the_same_cells(
        keys in prop::collection::btree_set("row0[01][0-9]?\0?|t[0-9]{0,2}", 1..6),
        table in prop::sample::select(&["formats", "split", "merged"][..]),
    ) {
        let ranges = KeyRange::default().cut_at(keys.iter().map(String::as_bytes));
        prop_assert_eq!(KeyRange::first_misfit(&ranges), None);
        let scanner = open_table(&fixture("root"), table).unwrap();
        prop_assert_eq!(scan_ranges(&scanner, &Scan::new(), &ranges).unwrap(), live_scan(table));
    }
}
