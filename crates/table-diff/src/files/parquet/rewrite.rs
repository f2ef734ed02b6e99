//! Writing a Parquet file again with some rows changed. Every other value is copied exactly.

use std::io::{self, Write};

use arrow_array::{ArrayRef, RecordBatch, StructArray};
use arrow_select::interleave::interleave;
use howdah_core::Context;
use parquet::arrow::arrow_writer::ArrowColumnChunk;
use parquet::errors::ParquetError;

use super::arrays::build_fields;
use super::writer::{Encoder, RowGroup, Writer};
use super::{Column, Packer, Reader};
use crate::compare::differing_fields;
use crate::import::{FileEdits, NewRow};
use crate::row::{Builder, Encoded, differing_pairs};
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
    encoder: Encoder<'a>,
    context: &'a Context,
}

pub(crate) fn rewrite(
    reader: &Reader,
    edits: &FileEdits<'_>,
    output: &mut (dyn Write + Send),
    context: &Context,
) -> Result<()> {
    let failed = |cause| failure(edits, cause);
    let (mut writer, encoder) = Writer::new(reader, output).map_err(failed)?;
    let rewriter = Rewriter { reader, edits, encoder, context };
    let groups = reader.bare.metadata().metadata().row_groups();
    // Each thread holds a row group, as it was and as it becomes.
    let largest = groups.iter().map(|group| group.total_byte_size()).max().unwrap_or(0).max(1);
    let fitting = context.memory() / 4 / largest as u64;
    context.clone().with_threads(context.threads().min(fitting.max(1) as usize)).fold_in_order(
        if edits.keeps_old_rows { 0..groups.len() } else { 0..0 },
        || (0, None),
        |state, group| {
            let is_changed = edits.changed_splits.contains(&(group as u64));
            *state = (group, is_changed.then(|| rewriter.edit_row_group(group)).transpose()?);
            Ok(())
        },
        |(group, edited)| match edited.take() {
            Some(chunks) => writer.append(chunks).map_err(failed),
            None => writer.copy_row_group(*group).map_err(failed),
        },
    )?;
    rewriter.add_new_rows(&mut writer)?;
    writer.finish().map_err(failed)
}

impl Rewriter<'_> {
    fn edit_row_group(&self, number: usize) -> Result<Vec<ArrowColumnChunk>> {
        let (mut scan, mut batch) = (self.reader.scan(number)?, Batch::new(self.edits.all.key()));
        let mut group = RowGroup::default();
        while let Some(records) = scan.read(&mut batch)? {
            self.context.check_cancelled()?;
            let arrays = self.edit(&batch, &records)?;
            if arrays.iter().any(|array| !array.is_empty()) {
                self.encoder.write(&mut group, &arrays).map_err(|cause| self.failed(cause))?;
            }
            batch.clear();
        }
        group.close().map_err(|cause| self.failed(cause))
    }

    fn add_new_rows(&self, writer: &mut Writer<'_>) -> Result<()> {
        let (mut new_rows, mut group) = (self.edits.new_rows().peekable(), RowGroup::default());
        let failed = |cause| self.failed(cause);
        while new_rows.peek().is_some() {
            self.context.check_cancelled()?;
            let (mut rows, mut size) = (Vec::new(), 0);
            while let Some(row) =
                new_rows.next_if(|_| rows.len() < BATCH_ROWS && size < BATCH_BYTES).transpose()?
            {
                size += row.json.len();
                rows.push(row);
            }
            let size = self.encoder.write(&mut group, &self.convert(&rows)?.0).map_err(failed)?;
            if size >= ROW_GROUP_BYTES || new_rows.peek().is_none() {
                group.close().and_then(|chunks| writer.append(chunks)).map_err(failed)?;
            }
        }
        Ok(())
    }

    /// The columns of `records` with the edits made.
    fn edit(&self, batch: &Batch, records: &RecordBatch) -> Result<Vec<ArrayRef>> {
        let (mut kept, mut new_rows, mut old_rows) = (Vec::new(), Vec::new(), Vec::new());
        let (mut buffer, mut builder) = (RowBuffer::default(), Builder::default());
        for row in 0..batch.len() {
            match self.edits.change(batch, row)? {
                None => kept.push((row, None)),
                Some(None) => {}
                Some(Some(new)) => {
                    kept.push((row, Some(new_rows.len())));
                    new_rows.push(new);
                    old_rows.push(batch.stored(row, &mut buffer).canonical(&mut builder)?.to_row());
                }
            }
        }
        let (arrays, new_rows) = self.convert(&new_rows)?;
        let changed = old_rows.iter().zip(&new_rows).map(|(old, new)| {
            Vec::from_iter(differing_pairs([old.fields(), new.fields()]).map(|(name, _)| name))
        });
        let changed: Vec<_> = changed.collect();
        let columns = records.schema_ref().fields().iter().zip(records.columns()).zip(arrays);
        let mixed = columns.map(|((field, old), new)| {
            // A column that does not change keeps even what its value does not show, as in -0.0.
            let differs = |&at: &usize| changed[at].binary_search(&field.name().as_bytes()).is_ok();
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
        let mut held = Builder::default();
        for (position, (row, wanted)) in rows.iter().zip(&wanted).enumerate() {
            held.clear();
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
        failure(self.edits, cause.into())
    }
}

fn failure(edits: &FileEdits<'_>, cause: ParquetError) -> Error {
    let cause = match cause {
        ParquetError::External(cause) => cause.downcast().map_or_else(io::Error::other, |it| *it),
        other => io::Error::other(other),
    };
    Error::writing(&edits.name)(cause)
}
