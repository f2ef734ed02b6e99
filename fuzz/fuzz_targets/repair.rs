//! A repair file of table-diff, under a manifest that fits it. It is listed and imported.

#![no_main]

use std::fs;

use howdah_fuzz::tables::{PAIRS, repair};
use howdah_fuzz::{Outcome, context, fixture, read_fixtures, write};
use table_diff::{ImportOptions, Location, Operation, Repair};

fn seeds() -> Outcome<Vec<Vec<u8>>> {
    let mut seeds = read_fixtures("table-diff/repair-v1", "part-00000")?;
    for [near, far] in &*PAIRS {
        seeds.push(fs::read(repair(&**near, &**far)?.path().join("out/opsForDst/part-00000"))?);
    }
    Ok(seeds)
}

fn read(input: &[u8]) -> Outcome {
    let (folder, context) = (tempfile::tempdir()?, context());
    let [operations, table] = ["ops", "table.json"].map(|name| folder.path().join(name));
    let (bytes, crc32) = (input.len(), crc32fast::hash(input));
    let part = serde_json::json!({"name": "part", "operations": 6, "bytes": bytes, "crc32": crc32});
    let manifest = serde_json::json!({"version": 1, "complete": true, "parts": [part]});
    write(&operations.join("_manifest.json"), manifest.to_string());
    write(&operations.join("part"), input);

    let repair = Repair::open(&Location::local(operations), &context)?;
    let print = |operation: Operation<'_>| {
        std::hint::black_box(operation.to_string());
        Ok(())
    };
    repair.for_each(print, &context)?;
    fs::copy(fixture("table-diff/replica.json"), &table)?;
    let options = ImportOptions::new().with_force(true);
    // Cells are refused here.
    table_diff::import_table(&repair, &Location::local(table), &options, &context).ok();
    Ok(())
}

howdah_fuzz::target!(seeds, read);
