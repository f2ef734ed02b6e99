//! Tasks that run in any order, and some of them twice, write what a local run does.

use std::fs;

use proptest::prelude::*;
use table_diff::tasks::{Dispatcher, Rehearsal, Task};
use table_diff::*;

use crate::properties::{site, tables};
use crate::support::{Site, assert_fails, columns, fixture};

type Open<'a> = &'a (dyn Fn(Side) -> Result<Box<dyn Table>> + Sync);

/// The summary, each side's operations sorted, and the conflicts.
type Written = (RepairSummary, [Vec<String>; 3]);

fn written(site: &Site, outdir: &str, summary: Result<RepairSummary>) -> Result<Written, String> {
    let summary = summary.map_err(|error| error.to_string())?;
    let [src, dst] = [Side::Src, Side::Dst].map(|side| {
        let (location, mut lines) = (Repair::location(&site.at(outdir), side), Vec::new());
        if location.status_if_exists().unwrap().is_some() {
            let repair = Repair::open(&location, &site.context).unwrap();
            let keep = |operation: Operation<'_>| {
                lines.push(format!("{} {operation:?}", repair.table()));
                Ok(())
            };
            repair.for_each(keep, &site.context).unwrap();
        }
        lines.sort();
        lines
    });
    let conflicts = fs::read_to_string(site.path(outdir).join(CONFLICTS_FILE)).unwrap_or_default();
    let conflicts = conflicts.lines().map(str::to_owned).collect();
    fs::remove_dir_all(site.path(outdir)).unwrap();
    Ok((summary, [src, dst, conflicts]))
}

fn spread(
    site: &Site,
    open: Open<'_>,
    options: &RepairOptions,
    (slots, seed): (usize, u64),
) -> Result<RepairSummary> {
    let (locator, context) = (Locator::new(), &site.context);
    let perform = |ticket: &str| repair_task(Task::open(ticket, &locator)?, open, context);
    let dispatcher = Dispatcher::new(Rehearsal::new(slots, perform).with_seed(seed), &site.at(""))?;
    let (src, dst) = (open(Side::Src)?, open(Side::Dst)?);
    write_repair_on(&dispatcher, &*src, &*dst, &site.at("spread"), options, context)
}

/// Gives the summary that both agree on, or the message.
#[track_caller]
fn assert_is_local(
    site: &Site,
    open: Open<'_>,
    options: &RepairOptions,
    cluster: (usize, u64),
) -> Result<Summary, String> {
    let [src, dst] = [Side::Src, Side::Dst].map(|side| open(side).unwrap());
    let local = write_repair(&*src, &*dst, &site.at("local"), options, &Context::new());
    let local = written(site, "local", local);
    assert_eq!(written(site, "spread", spread(site, open, options, cluster)), local);
    assert!(site.names("").iter().all(|name| ["src", "dst"].contains(&&**name)));
    local.map(|(summary, _)| summary.comparison)
}

fn files(site: &Site) -> impl Fn(Side) -> Result<Box<dyn Table>> {
    |side| open_table(&site.at(&side.to_string()), &CellView::new(), &site.context)
}

proptest! {
    #![proptest_config(ProptestConfig::with_cases(24))]

    #[test]
    fn any_tables_and_options(
        tables in tables(),
        layouts: [u8; 2],
        cluster in (1..4_usize, any::<u64>()),
        master in prop::option::of(Just(Side::Dst)),
        list in prop::option::of("[abx]"),
    ) {
        let site = site(&tables, layouts);
        let comparison = list.as_deref().map(columns).unwrap_or_default();
        let options = RepairOptions::new().with_master(master).with_compare_options(comparison);
        let _ = assert_is_local(&site, &files(&site), &options, cluster);
    }
}

#[test]
fn many_files_in_other_orders_and_little_memory() {
    let mut site = Site::empty();
    site.context = site.context.with_memory(0);
    let mut random = fastrand::Rng::with_seed(1);
    for (side, parts) in [("src", 7), ("dst", 4)] {
        let mut texts = vec![String::new(); parts];
        for id in (0..3000).filter(|id| id % 100 != parts) {
            let value = if id % 3 == 0 { side } else { "same" }.repeat(id % 7 * 40 + 1);
            texts[random.usize(..parts)] += &format!("{{\"_id\":{id},\"`\\\".\":\"{value}\"}}\n");
        }
        for (part, text) in texts.iter().enumerate() {
            site.write(&format!("{side}/day=1/part-{part}"), text);
        }
    }
    for prefer in [None, Some(Side::Src)] {
        let options = RepairOptions::new().with_prefer(prefer);
        let found = assert_is_local(&site, &files(&site), &options, (5, 1)).unwrap();
        assert_eq!((found.changed, found.only_in_src, found.only_in_dst), (980, 30, 30));
    }
}

#[test]
fn every_kind_of_file() {
    let parquet = [
        ("orders-by-status", "replica.json"),
        ("orders-array.json.gz", "replica-polars.parquet"),
        ("types.parquet", "types-replica.parquet"),
    ];
    let parquet = parquet.into_iter().filter(|_| cfg!(feature = "parquet"));
    for (src, dst) in parquet.chain([("hbase/src", "hbase/dst")]) {
        let site = Site::of_fixtures(src, dst);
        let found = assert_is_local(&site, &files(&site), &RepairOptions::new(), (3, 1));
        assert!(!found.unwrap().is_equal(), "{src}");
    }
}

#[test]
fn hbase_tables_go_by_key_range() {
    let site = Site::empty();
    let root = Root::open(&Location::local(fixture("../hbase/root"))).unwrap();
    let open = |side: Side| -> Result<Box<dyn Table>> {
        let name = ["split-final", "merged-final"][side as usize];
        Ok(Box::new(HBaseTable::snapshot(&root, name, &site.context)?))
    };
    let refusal = spread(&site, &open, &RepairOptions::new(), (3, 1)).unwrap_err().to_string();
    assert!(
        refusal.contains("comparing key ranges") && refusal.contains("MOB values"),
        "{refusal}"
    );
}

#[test]
fn what_a_task_finds_wrong_ends_the_job() {
    let (options, cluster) = (RepairOptions::new(), (2, 1));
    let site = Site::new(r#"{"_id":1} {"_id":1}"#, "[]");
    assert_fails(spread(&site, &files(&site), &options, cluster), "more than one row has the key");

    let growing = |side| {
        let table = files(&site)(side);
        site.write(&side.to_string(), "[ ]");
        table
    };
    assert_fails(spread(&site, &growing, &options, cluster), "where the plan found");

    let first_exit = options.with_compare_options(CompareOptions::new().with_first_exit(true));
    assert_fails(spread(&site, &files(&site), &first_exit, cluster), "the first difference");
    assert_eq!(site.names(""), ["dst", "src"]);
}
