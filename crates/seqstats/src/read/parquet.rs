//! Reading the wanted columns of a Parquet file.

use std::ops::Range;
use std::sync::Arc;

use arrow_schema::{DataType, Schema};
use hadoop_io::parquet::{ParquetFile, Portion};
use howdah_core::{Context, Error as CoreError, InputFile};
use parquet::arrow::ProjectionMask;
use parquet::arrow::arrow_reader::ArrowReaderOptions;
use parquet::column::page::PageReader;
use parquet::file::metadata::{ColumnChunkMetaData, RowGroupMetaData};
use parquet::file::serialized_reader::SerializedPageReader;

use super::Field;
use super::batch::{BatchReader, find_columns};
use crate::tally::SplitNotes;
use crate::{ComputeOptions, Error, Result, Tally};

/// Few enough for a batch to stay in the processor's cache.
const BATCH_ROWS: usize = 8192;

/// Counts the row groups that start in `range`.
pub(super) fn read(
    file: InputFile,
    range: &Range<u64>,
    options: &ComputeOptions,
    tally: &mut Tally,
    context: &Context,
) -> Result<SplitNotes> {
    match read_row_groups(file.clone(), range, options, tally, context) {
        Ok(()) => Ok(SplitNotes::with_all_fields()),
        Err(error @ Error::BadColumn { .. }) => {
            Err(CoreError::bad_input(file.name(), error).into())
        }
        Err(error) => Err(error),
    }
}

fn read_row_groups(
    file: InputFile,
    range: &Range<u64>,
    options: &ComputeOptions,
    tally: &mut Tally,
    context: &Context,
) -> Result<()> {
    let last_byte = file.size().saturating_sub(1);
    let plain_types = ArrowReaderOptions::new().with_skip_arrow_metadata(true);
    let file = ParquetFile::open_with(file, plain_types.clone())?;
    let schema = file.metadata().schema();
    let positions = find_columns(schema, options)?;
    let columns: Vec<_> = positions.into_iter().flatten().collect();
    let spelled_out = positions[Field::Time as usize].filter(|&time| has_many_values(&file, time));
    let keyed: Vec<_> = columns.iter().copied().filter(|&at| Some(at) != spelled_out).collect();
    let mut batches = BatchReader::new(schema, options)?;
    let file = file.with_options(plain_types.with_schema(with_dictionaries(schema, &keyed)))?;
    let wanted = ProjectionMask::roots(file.metadata().parquet_schema(), columns);
    let wanted = Portion::all().with_columns(wanted).with_batch_rows(BATCH_ROWS);

    for (position, row_group) in file.metadata().metadata().row_groups().iter().enumerate() {
        // Kept within the file, so that some split owns even a row group with a damaged offset.
        let start = row_group.columns().first().map_or(0, |column| column.data_page_offset());
        if !range.contains(&start.cast_unsigned().min(last_byte)) {
            continue;
        }
        let mut rows = 0;
        for batch in file.read(wanted.clone().with_row_group(position))? {
            let batch = batch?;
            rows += batch.num_rows() as i64;
            batches.read(&batch, tally)?;
            context.check_cancelled()?;
        }
        let promised = row_group.num_rows();
        file.guard(|| match rows == promised {
            true => Ok(()),
            false => Err(format!("a row group has {rows} rows, not {promised}")),
        })?;
    }
    Ok(())
}

/// The bytes of one page of each wanted column, packed and unpacked. Some writers make a single
/// page of a row group.
pub(super) fn page_bytes(file: InputFile, options: &ComputeOptions) -> Result<u64> {
    let file = ParquetFile::open(file)?;
    let schema = file.metadata().schema();
    let row_groups = file.metadata().metadata().row_groups();
    let Some(row_group) = row_groups.iter().max_by_key(|group| group.num_rows()) else {
        return Ok(0);
    };
    let mut bytes = 0.0;
    for position in find_columns(schema, options)?.into_iter().flatten() {
        let Some(chunk) = chunk_of(row_group, schema.field(position).name()) else { continue };
        let rows = row_group.num_rows().max(1) as usize;
        let first_page = file.guard(|| {
            let source = Arc::new(file.source().clone());
            let mut pages = SerializedPageReader::new(source, chunk, rows, None)?;
            if pages.peek_next_page()?.is_some_and(|page| page.is_dict) {
                pages.skip_next_page()?;
            }
            pages.peek_next_page()
        })?;
        let share =
            first_page.and_then(|page| page.num_levels).unwrap_or(rows) as f64 / rows as f64;
        // A page is dropped only once the next has been unpacked.
        bytes += share * (chunk.compressed_size() as f64 + 2.0 * chunk.uncompressed_size() as f64);
    }
    Ok(bytes as u64)
}

fn chunk_of<'a>(row_group: &'a RowGroupMetaData, name: &String) -> Option<&'a ColumnChunkMetaData> {
    let mut chunks = row_group.columns().iter();
    chunks.find(|chunk| chunk.column_path().parts() == std::slice::from_ref(name))
}

/// Whether a column takes so much room that its writer has evidently given up on a dictionary.
fn has_many_values(file: &ParquetFile, position: usize) -> bool {
    let name = file.metadata().schema().field(position).name();
    let row_groups = file.metadata().metadata().row_groups();
    let first = row_groups.first().and_then(|row_group| chunk_of(row_group, name));
    first.is_some_and(|chunk| chunk.uncompressed_size() / 16 > chunk.num_values())
}

/// Has the reader keep the dictionaries of the wanted text columns, and not spell out each row.
fn with_dictionaries(schema: &Schema, wanted: &[usize]) -> Arc<Schema> {
    let columns = schema.fields().iter().enumerate().map(|(position, column)| {
        let (column, kind) = (column.as_ref().clone(), column.data_type().clone());
        if wanted.contains(&position) && matches!(kind, DataType::Utf8 | DataType::Binary) {
            column.with_data_type(DataType::Dictionary(DataType::Int32.into(), kind.into()))
        } else {
            column
        }
    });
    Arc::new(Schema::new(columns.collect::<Vec<_>>()))
}
