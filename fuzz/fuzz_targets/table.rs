//! The tables that table-diff parses itself: JSON, and HBase's exports. Each equals itself.

#![no_main]

use howdah_fuzz::tables::{PAIRS, first_records, repair};
use howdah_fuzz::{Outcome, context, fixture, write};
use table_diff::{CellView, CompareOptions, Location};

fn seeds() -> Outcome<Vec<Vec<u8>>> {
    let orders = std::fs::read_to_string(fixture("table-diff/orders.json"))?;
    let rows: Vec<_> = orders.lines().take(4).collect();
    Ok(vec![
        rows.join("\n").into(),
        format!("\u{feff}[\r\n{}]", rows.join(",\r\n")).into(),
        r#"{"_id":7,"a":{"price":-1.50e+3,"note":"\ud83d\ude00\n"},"b":{"$binary":"AA=="}}"#.into(),
        first_records("table-diff/hbase/dst/part-m-00000", 3)?,
    ])
}

fn read(input: &[u8]) -> Outcome {
    let (file, context) = (tempfile::NamedTempFile::new()?, context());
    write(file.path(), input);
    let table =
        table_diff::open_table(&Location::local(file.path()), &CellView::default(), &context)?;
    let summary = table_diff::compare(&*table, &*table, &CompareOptions::new(), &context)?;
    assert!(summary.is_equal(), "{summary:?}");
    let [near, _] = &PAIRS[usize::from(input.starts_with(b"SEQ"))];
    repair(&*table, &**near).map(drop)
}

howdah_fuzz::target!(seeds, read);
