//! Writing a Parquet file again with some rows changed. Every other value is copied exactly.

use std::io::{self, Write};

use arrow_array::{ArrayRef, RecordBatch, StructArray};
use arrow_select::interleave::interleave;
use howdah_core::Context;
use parquet::errors::ParquetError;

use super::arrays::build_fields;
use super::writer::Writer;
use super::{Column, Packer, Reader};
use crate::compare::differing_fields;
use crate::import::{FileEdits, NewRow};
use crate::row::{Builder, Encoded};
use crate::table::RowBuffer;
use crate::{Batch, Error, Result, Row};

/// New rows are converted so many at a time, or fewer if they are large.
const BATCH_ROWS: usize = 4096;
const BATCH_BYTES: usize = 16 << 20;
const ROW_GROUP_BYTES: usize = 64 << 20;

/// Which of the two arrays a row's value comes from.
const OLD: usize = 0;
const NEW: usize = 1;

struct Rewriter<'a> {
    reader: &'a Reader,
    edits: &'a FileEdits<'a>,
}

pub(crate) fn rewrite(
    reader: &Reader,
    edits: &FileEdits<'_>,
    output: &mut (dyn Write + Send),
    context: &Context,
) -> Result<()> {
    let rewriter = Rewriter { reader, edits };
    let failed = |cause| rewriter.failed(cause);
    let mut writer = Writer::new(reader, output).map_err(failed)?;
    let mut batch = Batch::new(edits.all.key());
    let groups = reader.bare.metadata().metadata().num_row_groups();
    for group in (0..groups).filter(|_| edits.keeps_old_rows) {
        context.check_cancelled()?;
        if !edits.changed_splits.contains(&(group as u64)) {
            writer.copy_row_group(group).map_err(failed)?;
            continue;
        }
        let mut scan = reader.scan(group)?;
        while let Some(records) = scan.read(&mut batch)? {
            let arrays = rewriter.edit(&batch, &records)?;
            if arrays.iter().any(|array| !array.is_empty()) {
                writer.write(&arrays).map_err(failed)?;
            }
            batch.clear();
        }
        writer.end_row_group().map_err(failed)?;
    }
    let mut new_rows = edits.new_rows().peekable();
    while new_rows.peek().is_some() {
        context.check_cancelled()?;
        let (mut rows, mut size) = (Vec::new(), 0);
        while let Some(row) =
            new_rows.next_if(|_| rows.len() < BATCH_ROWS && size < BATCH_BYTES).transpose()?
        {
            size += row.json.len();
            rows.push(row);
        }
        if writer.write(&rewriter.convert(&rows)?.0).map_err(failed)? >= ROW_GROUP_BYTES {
            writer.end_row_group().map_err(failed)?;
        }
    }
    writer.finish().map_err(failed)
}

impl Rewriter<'_> {
    /// The columns of `records` with the edits made.
    fn edit(&self, batch: &Batch, records: &RecordBatch) -> Result<Vec<ArrayRef>> {
        let (mut kept, mut new_rows, mut old_rows) = (Vec::new(), Vec::new(), Vec::new());
        let mut buffer = RowBuffer::default();
        for row in 0..batch.len() {
            match self.edits.change(batch, row)? {
                None => kept.push((row, None)),
                Some(None) => {}
                Some(Some(new)) => {
                    kept.push((row, Some(new_rows.len())));
                    new_rows.push(new);
                    old_rows.push(
                        batch.stored(row, &mut buffer).canonical(&mut Builder::default())?.to_row(),
                    );
                }
            }
        }
        let (arrays, new_rows) = self.convert(&new_rows)?;
        let columns = records.schema_ref().fields().iter().zip(records.columns()).zip(arrays);
        let mixed = columns.map(|((field, old), new)| {
            // A column that does not change keeps even what its value does not show, as in -0.0.
            let differs =
                |&at: &usize| old_rows[at].get(field.name()) != new_rows[at].get(field.name());
            let picks = kept
                .iter()
                .map(|&(row, new)| new.filter(differs).map_or((OLD, row), |at| (NEW, at)));
            interleave(&[old, &new], &picks.collect::<Vec<_>>()).map_err(|cause| self.failed(cause))
        });
        mixed.collect()
    }

    /// The rows as the file's columns, and as those read back. It is an error if one does not fit.
    fn convert(&self, rows: &[NewRow]) -> Result<(Vec<ArrayRef>, Vec<Row>)> {
        let wanted = rows.iter().map(|row| String::from_utf8_lossy(&row.json).parse());
        let wanted = wanted.collect::<Result<Vec<Row>>>()?;
        let maps: Vec<_> = wanted.iter().map(|row| row.encoded().value()).collect();
        let (fields, shape) = (self.reader.bare.metadata().schema().fields(), &self.reader.shape);
        let built = build_fields(fields, shape, &maps)
            .and_then(|arrays| StructArray::try_new(fields.clone(), arrays, None))
            .map_err(|cause| self.failed(cause))?;
        let (columns, mut packer, mut read_back) =
            (Column::new(&built), Packer::default(), Vec::new());
        for (position, (row, wanted)) in rows.iter().zip(&wanted).enumerate() {
            let mut held = Builder::default();
            (shape.unpack_all(packer.row(&columns, position), &mut held))
                .and_then(|()| self.check(row, wanted.encoded(), held.encoded()))
                .map_err(|reason| {
                    self.edits.all.cannot_apply(&self.edits.name, &row.key, reason)
                })?;
            read_back.push(held.encoded().to_row());
        }
        Ok((built.into_parts().1, read_back))
    }

    fn check(&self, row: &NewRow, wanted: Encoded<'_>, held: Encoded<'_>) -> Result<()> {
        let mut misfit = None;
        differing_fields([wanted, held], &mut |names, values| {
            let path = names.to_path();
            let is_put = !row.is_cleared && self.edits.all.selection().includes(&path);
            let reason = match values {
                [None, Some(held)] if held.is_null() && !is_put => return,
                [None, _] => {
                    format!("it lacks the field `{path}`, which every row of this file has")
                }
                [_, None] => format!("the file has no column `{path}`"),
                [Some(wanted), _] => {
                    format!("the column `{path}` cannot hold {:.80}", wanted.value().to_string())
                }
            };
            misfit.get_or_insert(reason);
        });
        misfit.map_or(Ok(()), |reason| Err(Error::BadRow(reason)))
    }

    fn failed(&self, cause: impl Into<ParquetError>) -> Error {
        let cause = match cause.into() {
            ParquetError::External(cause) => {
                cause.downcast().map_or_else(io::Error::other, |cause| *cause)
            }
            other => io::Error::other(other),
        };
        Error::writing(&self.edits.name)(cause)
    }
}
