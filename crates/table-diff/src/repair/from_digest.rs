//! What a comparison with a digest can write: the keys that differ, and the operations for the
//! digest's own table, which take their values from the table at hand.

use std::sync::{Mutex, PoisonError};

use foldhash::HashMap;
use howdah_core::{Context, OutputDir, lock};

use super::lines::LineFile;
use super::manifest::Subject;
use super::operation::write_value;
use super::parts::PartWriter;
use super::records::Records;
use super::{RepairOptions, RepairSummary};
use crate::digest::{Mismatch, compare_with_digest};
use crate::hashing::fold_batches;
use crate::{Digest, Error, Result, Side, Table};

/// The file in which a comparison with a [`Digest`] lists the keys that differ, if there are any.
pub const DIFFERENCES_FILE: &str = "differences.jsonl";

pub(super) fn write(
    table: &dyn Table,
    (digest, side): (&Digest, Side),
    output: &OutputDir,
    options: &RepairOptions,
    context: &Context,
) -> Result<RepairSummary> {
    if options.master.or(options.prefer) == Some(side) {
        let reason = "a digest has no values, so it can be neither master nor preferred";
        return Err(Error::bad_input(digest.table(), reason));
    }
    let (mut lines, mut conflicts) = (LineFile::new(output, DIFFERENCES_FILE), 0);
    let (mut puts, mut deletes) = (HashMap::default(), Vec::new());
    // Mending cells takes the timestamps of both sides.
    let has_cells = table.metadata()?.is_some_and(|metadata| metadata.cells.is_some());
    let visit = |Mismatch { key, fingerprints }| {
        let difference = match fingerprints {
            [Some(_), Some(_)] => "changed",
            [Some(_), None] => "only_in_src",
            [None, _] => "only_in_dst",
        };
        lines.write(format!("{{\"key\":{key},\"difference\":\"{difference}\"}}\n").as_bytes())?;
        match side.first_of(fingerprints) {
            _ if has_cells => {}
            [Some(_), Some(_)] if options.master.or(options.prefer).is_none() => conflicts += 1,
            [before, Some(_)] => drop(puts.insert(options.comparison.key.values_of(&key)?, before)),
            [before, None] => deletes.extend(options.master.map(|_| (key, before))),
        }
        Ok(())
    };
    let (comparison, scope) =
        compare_with_digest(table, (digest, side), visit, &options.comparison, context)?;
    lines.close()?;
    if has_cells {
        return Ok(RepairSummary { comparison, ops_for_src: 0, ops_for_dst: 0, conflicts });
    }

    let (selection, key) = (scope.selection(), &scope.key);
    let subject = Subject::new(side, digest.table(), key, &selection);
    let mut writer = PartWriter::new(output, subject, context)?;
    let mut records = Records::default();
    for (key, before) in &deletes {
        records.add_with(|keys, values| {
            keys.extend_from_slice(key.as_bytes());
            write_value(*before, None::<fn(&mut _) -> _>, values)
        })?;
        writer.append(&mut records)?;
    }
    let writer = Mutex::new(writer);
    if !puts.is_empty() {
        fold_batches(table, key, "fetching rows", context, |(buffer, records), batch| {
            for row in 0..batch.len() {
                let Some(&before) = puts.get(batch.key_of(row)) else { continue };
                let stored = batch.stored(row, buffer);
                Records::add_with(records, |keys, values| {
                    key.write_description(batch.key_of(row), keys);
                    let row = |json: &mut _| selection.carry(stored, None, json);
                    write_value(before, Some(row), values)
                })?;
            }
            lock(&writer).append(records)
        })?;
    }
    let operations = writer.into_inner().unwrap_or_else(PoisonError::into_inner).finish(true)?;
    let [ops_for_src, ops_for_dst] = side.first_of([operations, 0]);
    Ok(RepairSummary { comparison, ops_for_src, ops_for_dst, conflicts })
}
