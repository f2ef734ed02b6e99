//! Writing a file with the schema, codecs and key-value metadata of another.

use std::io::{self, Write};
use std::sync::Arc;

use arrow_array::ArrayRef;
use parquet::arrow::arrow_writer::{
    ArrowColumnChunk, ArrowColumnWriter, ArrowRowGroupWriterFactory, compute_leaves,
};
use parquet::basic::{Compression, Encoding, Type as Physical};
use parquet::bloom_filter::Sbbf;
use parquet::column::writer::ColumnCloseResult;
use parquet::errors::Result;
use parquet::file::metadata::ColumnChunkMetaData;
use parquet::file::properties::{EnabledStatistics, WriterProperties};
use parquet::file::reader::ChunkReader;
use parquet::file::writer::SerializedFileWriter;
use parquet::schema::types::ColumnDescPtr;

use super::{Reader, schema};

pub(super) struct Writer<'a> {
    model: &'a Reader,
    file: SerializedFileWriter<&'a mut (dyn Write + Send)>,
}

/// Starts row groups for a [`Writer`], on any thread.
pub(super) struct Encoder<'a> {
    model: &'a Reader,
    factory: ArrowRowGroupWriterFactory,
}

/// The columns of a row group that is being encoded: none until it has a row.
#[derive(Default)]
pub(super) struct RowGroup(Vec<ArrowColumnWriter>);

impl<'a> Writer<'a> {
    pub(super) fn new(
        model: &'a Reader,
        output: &'a mut (dyn Write + Send),
    ) -> Result<(Self, Encoder<'a>)> {
        let footer = model.original.metadata().metadata();
        let stored = footer.file_metadata().schema_descr();
        let mut properties = WriterProperties::builder()
            .set_compression(Compression::SNAPPY)
            .set_key_value_metadata(footer.file_metadata().key_value_metadata().cloned());
        for column in footer.row_groups().first().map_or(&[][..], |group| group.columns()) {
            let path = column.column_path();
            properties = properties.set_column_compression(path.clone(), column.compression());
            if column.bloom_filter_offset().is_some() {
                properties = properties.set_column_bloom_filter_enabled(path.clone(), true);
            }
        }
        for (position, column) in stored.columns().iter().enumerate() {
            // A dictionary that paid in none of several row groups is not worth trying again.
            let mut chunks = footer.row_groups().iter().filter_map(|it| it.columns().get(position));
            if footer.num_row_groups() > 1 && !chunks.any(has_dictionary) {
                properties = properties.set_column_dictionary_enabled(column.path().clone(), false);
            }
        }
        for column in stored.columns().iter().filter(|column| is_int96(column)) {
            properties = properties
                .set_column_statistics_enabled(column.path().clone(), EnabledStatistics::None)
                .set_column_bloom_filter_enabled(column.path().clone(), false);
        }
        // Copied row groups come without a page index, and a file has one for all or for none.
        let properties = properties.set_statistics_enabled(EnabledStatistics::Chunk);
        let properties = Arc::new(properties.set_offset_index_disabled(true).build());
        let stand_in =
            SerializedFileWriter::new(io::sink(), schema::writable(stored)?, properties.clone())?;
        let arrow_schema = model.bare.metadata().schema().clone();
        let factory = ArrowRowGroupWriterFactory::try_new(&stand_in, arrow_schema)?;
        let file = SerializedFileWriter::new(output, stored.root_schema_ptr(), properties)?;
        Ok((Self { model, file }, Encoder { model, factory }))
    }

    /// Copies a row group of the model without decoding it.
    pub(super) fn copy_row_group(&mut self, number: usize) -> Result<()> {
        let source = self.model.original.source();
        let group = self.model.original.metadata().metadata().row_group(number);
        let mut copy = self.file.next_row_group()?;
        for column in group.columns() {
            let (start, length) = column.byte_range();
            let rebased = |offset: i64| offset - start as i64;
            let metadata = (column.clone().into_builder())
                .set_data_page_offset(rebased(column.data_page_offset()))
                .set_dictionary_page_offset(column.dictionary_page_offset().map(rebased));
            let close = ColumnCloseResult {
                bytes_written: length,
                rows_written: group.num_rows() as u64,
                metadata: metadata.build()?,
                bloom_filter: Sbbf::read_from_column_chunk(column, source)?,
                column_index: None,
                offset_index: None,
            };
            copy.append_column(&source.get_bytes(start, length as usize)?, close)?;
        }
        copy.close().map(drop)
    }

    /// Adds what [`RowGroup::close`] gave.
    pub(super) fn append(&mut self, chunks: Vec<ArrowColumnChunk>) -> Result<()> {
        if chunks.is_empty() {
            return Ok(());
        }
        let mut group = self.file.next_row_group()?;
        let stored = self.model.original.metadata().parquet_schema().columns();
        for (mut chunk, descriptor) in chunks.into_iter().zip(stored) {
            if is_int96(descriptor) {
                chunk.close_mut().metadata = relabel(&chunk.close().metadata, descriptor)?;
            }
            chunk.append_to_row_group(&mut group)?;
        }
        group.close().map(drop)
    }

    pub(super) fn finish(self) -> Result<()> {
        self.file.close().map(drop)
    }
}

impl Encoder<'_> {
    /// Adds rows to `group`, and gives its size so far.
    pub(super) fn write(
        &self,
        RowGroup(group): &mut RowGroup,
        arrays: &[ArrayRef],
    ) -> Result<usize> {
        if group.is_empty() {
            // Only encryption needs to know a row group's number.
            *group = self.factory.create_column_writers(0)?;
        }
        let mut columns = group.iter_mut();
        for (field, array) in self.model.bare.metadata().schema().fields().iter().zip(arrays) {
            for (leaf, column) in compute_leaves(field, array)?.iter().zip(&mut columns) {
                column.write(leaf)?;
            }
        }
        Ok(group.iter().map(ArrowColumnWriter::get_estimated_total_bytes).sum())
    }
}

impl RowGroup {
    /// Leaves it empty.
    pub(super) fn close(&mut self) -> Result<Vec<ArrowColumnChunk>> {
        self.0.drain(..).map(ArrowColumnWriter::close).collect()
    }
}

fn has_dictionary(chunk: &ColumnChunkMetaData) -> bool {
    chunk.encodings().any(|it| matches!(it, Encoding::RLE_DICTIONARY | Encoding::PLAIN_DICTIONARY))
}

fn is_int96(column: &ColumnDescPtr) -> bool {
    column.physical_type() == Physical::INT96
}

/// The same pages as a column of another type.
fn relabel(chunk: &ColumnChunkMetaData, column: &ColumnDescPtr) -> Result<ColumnChunkMetaData> {
    ColumnChunkMetaData::builder(column.clone())
        .set_compression_codec(chunk.compression_codec())
        .set_encodings_mask(*chunk.encodings_mask())
        .set_total_compressed_size(chunk.compressed_size())
        .set_total_uncompressed_size(chunk.uncompressed_size())
        .set_num_values(chunk.num_values())
        .set_data_page_offset(chunk.data_page_offset())
        .set_dictionary_page_offset(chunk.dictionary_page_offset())
        .build()
}
