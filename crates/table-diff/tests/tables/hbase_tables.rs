//! Tables of cells, in the exports and store files that real HBase wrote.

use std::collections::BTreeMap;

use serde_json::Value as Json;
use table_diff::*;

use crate::far_tables::link;
use crate::support::*;

/// Each column's values by timestamp.
type Cells = BTreeMap<[String; 3], BTreeMap<i64, String>>;

fn export(name: &str, view: &CellView) -> ExportedTable {
    let location = Location::local(fixture("hbase").join(name));
    ExportedTable::open(&location, &Context::new()).unwrap().with_view(view.clone())
}

/// Applies the operations at `name` as HBase would to families of unlimited versions.
fn apply(site: &Site, name: &str, table: &mut Cells) {
    let visit = |operation: Operation<'_>| {
        let mut cells: Vec<Json> = serde_json::from_str(operation.cells().unwrap()).unwrap();
        // A marker hides a put whichever comes first.
        cells.sort_by_key(|cell| cell["op"] != "put");
        for cell in cells {
            let [family, qualifier] = ["family", "qualifier"].map(|name| cell[name].to_string());
            let column = table.entry([operation.key().to_owned(), family, qualifier]).or_default();
            let at = cell["timestamp"].as_i64().unwrap();
            match cell["op"].as_str().unwrap() {
                "put" => drop(column.insert(at, cell["value"].to_string())),
                "delete_version" => drop(column.remove(&at).unwrap()),
                other => {
                    assert_eq!(other, "delete_column");
                    column.retain(|&timestamp, _| timestamp > at);
                }
            }
        }
        Ok(())
    };
    Repair::open(&site.at(name), &site.context).unwrap().for_each(visit, &site.context).unwrap();
    table.retain(|_, column| !column.is_empty());
}

fn cells(name: &str, view: &CellView) -> Cells {
    let (site, mut cells) = (Site::empty(), Cells::new());
    let table = export(name, view);
    export_table(&table, &site.at("out"), &CompareOptions::new(), &site.context).unwrap();
    apply(&site, "out", &mut cells);
    cells
}

/// All cells of both tables after a repair.
fn repaired(view: &CellView, options: &RepairOptions) -> [Cells; 2] {
    let (site, [src, dst]) = (Site::empty(), ["src", "dst"].map(|name| export(name, view)));
    write_repair(&src, &dst, &site.at("out"), options, &site.context).unwrap();
    [("src", "out/opsForSrc"), ("dst", "out/opsForDst")].map(|(name, operations)| {
        let mut cells = cells(name, &CellView::new());
        if site.path(operations).exists() {
            apply(&site, operations, &mut cells);
        }
        cells
    })
}

#[test]
fn the_counts_are_sync_tables_at_hand_across_a_link_and_from_a_digest() {
    let theirs = std::fs::read_to_string(fixture("hbase/sync-table.json")).unwrap();
    let counter = |name| theirs.parse::<Json>().unwrap()[name].as_u64().unwrap();
    let (site, options) = (Site::empty(), RepairOptions::new());
    let [src, dst] = ["src", "dst"].map(|name| export(name, &CellView::new()));
    write_digest(&dst, &site.at("digest"), &CompareOptions::new(), &site.context).unwrap();
    let (digest, mut link) =
        (Digest::open(&site.at("digest")).unwrap(), link(export("dst", &CellView::new())));
    for (name, dst) in
        [("a", Source::from(&dst)), ("b", (&mut link).into()), ("c", (&digest).into())]
    {
        let found = write_repair(&src, dst, &site.at(name), &options, &site.context).unwrap();
        let [_, changed, only_in_src, only_in_dst] = counts(&found.comparison);
        assert_eq!(
            [changed + only_in_src + only_in_dst, only_in_src, only_in_dst],
            ["ROWSWITHDIFFS", "TARGETMISSINGROWS", "SOURCEMISSINGROWS"].map(counter)
        );
    }
    let [mut at_hand, mut linked] = [Cells::new(), Cells::new()];
    apply(&site, "a/opsForDst", &mut at_hand);
    apply(&site, "b/opsForDst", &mut linked);
    assert!(at_hand == linked && !linked.is_empty());
}

#[test]
fn a_master_makes_the_other_side_identical() {
    for master in [Side::Src, Side::Dst] {
        let options = RepairOptions::new().with_master(master);
        let [src, dst] = repaired(&CellView::new(), &options);
        assert_eq!(src, dst);

        let [src, dst] = repaired(&CellView::new().with_ignore_timestamps(true), &options);
        let values =
            |cells: Cells| cells.into_values().map(|it| it.into_values().collect::<Vec<_>>());
        assert!(src.keys().eq(dst.keys()) && values(src).eq(values(dst)));
    }
}

#[test]
fn two_masters_keep_every_cell_and_differ_only_in_conflicts() {
    let [src, dst] = repaired(&CellView::new(), &RepairOptions::new().with_prefer(Side::Dst));
    assert_eq!(src, dst);
    for (column, versions) in cells("dst", &CellView::new()) {
        assert!(versions.iter().all(|(at, value)| src[&column][at] == *value));
    }
    let [src, dst] = repaired(&CellView::new(), &RepairOptions::new());
    assert!(src != dst && src.iter().all(|(column, it)| it.keys().eq(dst[column].keys())));
}

#[test]
fn a_repair_leaves_alone_what_was_not_compared() {
    let view = CellView::new().with_times(2000, 3000);
    let [src, dst] = repaired(&view, &src_is_master(&columns("three")));
    let part = |cells: &Cells, is_compared: bool| {
        let all = cells.iter().flat_map(|(column, it)| it.iter().map(move |it| (column, it)));
        let wanted = all.filter(|(column, (at, _))| {
            (column[1] == r#""three""# && (2000..3000).contains(*at)) == is_compared
        });
        format!("{:?}", wanted.collect::<Vec<_>>())
    };
    let before = cells("dst", &CellView::new());
    assert_ne!(part(&before, true), part(&src, true));
    assert_eq!([part(&dst, true), part(&dst, false)], [part(&src, true), part(&before, false)]);
}

#[test]
fn cells_compare_only_with_cells_in_the_same_view() {
    let (site, src) = (Site::empty(), export("src", &CellView::new()));
    let refusal = |dst: &dyn Table| {
        let written =
            write_repair(&src, dst, &site.at("out"), &RepairOptions::new(), &site.context);
        written.unwrap_err().to_string()
    };
    assert!(refusal(&MemoryTable::new("", [])).contains("do not compare with documents"));
    let some = CellView::new().with_rows(KeyRange::new("m", ""));
    assert!(refusal(&export("dst", &some)).contains("other ranges"));
}

#[test]
fn files_are_read_only_from_a_root_at_rest() {
    let site = Site::empty();
    site.copy(&fixture("../hbase/root/data/default/empty"), "data/default/empty");
    let root = Root::open(&site.at("")).unwrap();
    let open = || HBaseTable::files(&root, &"empty".parse().unwrap(), &site.context);
    let refusal = || open().unwrap_err().to_string();
    assert!(refusal().contains("there is no"));
    for log in ["WALs/server/log.1", "data/default/empty/region/recovered.edits/0007"] {
        site.write("WALs/server/.keep", "");
        site.write(log, "edits");
        assert!(refusal().contains(log) && refusal().contains("read a snapshot"));
        std::fs::remove_file(site.path(log)).unwrap();
    }
    std::fs::remove_dir_all(site.path("data/default/empty/region")).unwrap();
    let table = open().unwrap();
    assert!(compare(&table, &table, &CompareOptions::new(), &site.context).unwrap().is_equal());
}

#[test]
fn a_view_of_nothing_calls_no_tables_equal() {
    for view in
        [CellView::new().with_times(3000, 3000), CellView::new().with_rows(KeyRange::new("b", "a"))]
    {
        let [src, dst] = ["src", "dst"].map(|name| export(name, &view));
        assert_fails(compare(&src, &dst, &CompareOptions::new(), &Context::new()), "is empty");
    }
}

#[test]
fn a_cancellation_inside_hbase_is_one() {
    assert!(Error::from(HBaseError::from(CoreError::Cancelled)).is_cancelled());
}
