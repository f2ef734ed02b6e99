//! From a row group to batches of rows with their keys.

use std::sync::Arc;

use arrow_array::{RecordBatch, StructArray};
use hadoop_io::parquet::{ParquetFile, Portion};
use howdah_core::InputFile;
use parquet::arrow::arrow_reader::ArrowReaderOptions;

use super::column::Values;
use super::leaf::Leaf;
use super::strings::Strings;
use super::{Column, Packer, Shape, schema};
use crate::files::PathFields;
use crate::row::{Builder, Encoded};
use crate::table::Encoding;
use crate::{Batch, Error, FieldPath, Key, Result, Scan};

/// About how many bytes a batch decodes to, so that both sides' batches stay in the cache.
const BATCH_BYTES: i64 = 512 << 10;
const MOST_BATCH_ROWS: i64 = 4096;

#[derive(Clone, Debug)]
pub(crate) struct Reader {
    pub(super) input: InputFile,
    pub(super) original: ParquetFile,
    /// The same file, with each column as its physical type.
    pub(super) bare: ParquetFile,
    pub(super) shape: Arc<Shape>,
    pub(super) path_fields: Option<Arc<PathFields>>,
}

/// Reads one row group.
pub(crate) struct ParquetScan {
    reader: Reader,
    batches: Box<dyn Iterator<Item = howdah_core::Result<RecordBatch>> + Send>,
    /// The numbers in the file of the rows that are still to come.
    rows: std::ops::Range<i64>,
}

impl Reader {
    pub(super) fn open(input: InputFile) -> Result<Self> {
        let options = ArrowReaderOptions::new().with_skip_arrow_metadata(true);
        let original = ParquetFile::open_with(input.clone(), options.clone())?;
        let stored = original.metadata().parquet_schema();
        let bare = original.guard(|| schema::bare(stored))?;
        let bare =
            ParquetFile::open_with(input.clone(), options.clone().with_parquet_schema(bare))?;
        let shape =
            Shape::of_struct(bare.metadata().schema().fields(), &mut stored.columns().iter(), 0);
        let shape = Arc::new(shape.map_err(|reason| Error::bad_input(input.name(), reason))?);
        let bare =
            bare.with_options(options.with_schema(schema::with_views(bare.metadata().schema())))?;
        Ok(Self { input, original, bare, shape, path_fields: None })
    }

    pub(crate) fn scan(&self, row_group: usize) -> Result<ParquetScan> {
        let groups = self.bare.metadata().metadata().row_groups();
        let Some(group) = groups.get(row_group) else {
            return Err(Error::bad_input(self.input.name(), "it has no such row group"));
        };
        let first =
            groups[..row_group].iter().map(|group| group.num_rows()).fold(0, i64::saturating_add);
        let row_size = (group.total_byte_size() / group.num_rows().max(1)).max(1);
        let rows = (BATCH_BYTES / row_size).clamp(1, MOST_BATCH_ROWS) as usize;
        let batches =
            self.bare.read(Portion::all().with_row_group(row_group).with_batch_rows(rows))?;
        let rows = first..first.saturating_add(group.num_rows());
        Ok(ParquetScan { reader: self.clone(), batches: Box::new(batches), rows })
    }
}

impl ParquetScan {
    /// Fills `batch`, and also gives its rows as they were read.
    pub(super) fn read(&mut self, batch: &mut Batch) -> Result<Option<RecordBatch>> {
        let Reader { input, shape, path_fields, .. } = &self.reader;
        let Some(records) = self.batches.next().transpose()? else {
            let reason = "a row group does not have as many rows as the footer says";
            let is_whole = self.rows.start == self.rows.end;
            return if is_whole { Ok(None) } else { Err(Error::bad_input(input.name(), reason)) };
        };
        let columns = Column::new(&StructArray::from(records.clone()));
        let Batch { key, keys, key_ends, .. } = batch;
        let mut fields: Vec<_> =
            key.fields().iter().map(|path| KeyField::new(path, &self.reader, &columns)).collect();
        let (first, rows) = (self.rows.start, 0..records.num_rows());
        self.rows.start += rows.len() as i64;
        key_ends.reserve(rows.len());
        let extracted = match &mut fields[..] {
            // The usual key has a loop of its own, which decides its type only once.
            [only] if let Some((leaf, strings)) = only.plain_strings() => {
                add_keys(rows, keys, key_ends, |row, keys| leaf.decode(strings.get(row), keys))
            }
            fields => add_keys(rows, keys, key_ends, |row, keys| {
                fields.iter_mut().try_for_each(|field| field.extract(row, keys))
            }),
        };
        extracted.map_err(|reason| {
            let number = first + key_ends.len() as i64 + 1;
            Error::bad_input(input.name(), format!("row {number}: {reason}"))
        })?;
        batch.encoding = Encoding::Packed(shape.clone()).in_directory(path_fields.as_ref());
        batch.columns = Some(Arc::new(columns));
        Ok(Some(records))
    }
}

impl Scan for ParquetScan {
    fn fill(&mut self, batch: &mut Batch) -> Result<()> {
        self.read(batch).map(drop)
    }
}

#[inline(always)]
fn add_keys(
    rows: std::ops::Range<usize>,
    keys: &mut Builder,
    key_ends: &mut Vec<usize>,
    mut add: impl FnMut(usize, &mut Builder) -> Result<()>,
) -> Result<()> {
    for row in rows {
        add(row, keys)?;
        key_ends.push(keys.bytes().len());
    }
    Ok(())
}

struct KeyField<'a> {
    path: &'a FieldPath,
    /// The top-level column that holds it.
    source: Option<(&'a Shape, &'a Column)>,
    /// Its value if there is no such column.
    implied: Option<Encoded<'a>>,
    packer: Packer,
    unpacked: Builder,
}

impl<'a> KeyField<'a> {
    fn new(path: &'a FieldPath, reader: &'a Reader, columns: &'a Column) -> Self {
        let Reader { shape, path_fields, .. } = reader;
        let implied = path_fields.as_ref().and_then(|fields| path.find(fields.values()));
        let position = shape.position_of(&path.names()[0]);
        let source =
            position.map(|position| (&shape.fields()[position].1, &columns.fields()[position]));
        Self { path, source, implied, packer: Packer::default(), unpacked: Builder::default() }
    }

    /// Its column, if that is strings without nulls.
    fn plain_strings(&self) -> Option<(Leaf, &'a Strings)> {
        match (self.source?, self.path.names()) {
            (
                (Shape::Leaf(leaf), Column { nulls: None, values: Values::Strings(strings), .. }),
                [_],
            ) => Some((*leaf, strings)),
            _ => None,
        }
    }

    #[inline]
    fn extract(&mut self, row: usize, keys: &mut Builder) -> Result<()> {
        let Some((shape, column)) = self.source else {
            return Key::require(self.path, self.implied, keys);
        };
        if let (Shape::Leaf(leaf), [_], Some(cell)) = (shape, self.path.names(), column.cell(row)) {
            return leaf.decode(cell, keys);
        }
        self.unpacked.clear();
        shape.unpack_all(self.packer.row(column, row), &mut self.unpacked)?;
        Key::require(self.path, self.path.find_in_first(self.unpacked.encoded()), keys)
    }
}
