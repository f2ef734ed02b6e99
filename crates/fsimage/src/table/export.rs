//! One partition of a Hive table, as Parquet files.

use std::io;

use howdah_core::{Context, Existing, Location, OutputDir};
use jiff::civil::Date;
use parquet::arrow::ArrowWriter;
use parquet::arrow::arrow_writer::ArrowWriterOptions;
use parquet::basic::Compression;
use parquet::errors::ParquetError;
use parquet::file::metadata::KeyValue;
use parquet::file::properties::{EnabledStatistics, WriterProperties};

use super::columns::Cell;
use super::{BatchOptions, Batches, TableSchema};
use crate::{Error, Image, Namespace, Result, Split};

/// The key and the value that state an export's version in each file's footer.
///
/// It rises only if a column changes its meaning. Columns may be added within a version.
pub const EXPORT_VERSION: (&str, &str) = ("howdah.fsimage.version", "1");

/// One thread writes the files for this many splits: about 64 MiB of inodes.
const SPLITS_IN_A_TASK: usize = 256;

/// What a thread holds in memory before it writes.
const ROW_GROUP_BYTES: usize = 16 << 20;

/// Which partition [`export`] writes, and how.
#[derive(Clone, Debug)]
pub struct ExportOptions {
    cluster: String,
    date: Date,
    schema: TableSchema,
    existing: Existing,
    file_size: u64,
}

impl ExportOptions {
    /// The partition `odate=DATE/cluster=CLUSTER`, in the typed schema.
    pub fn new(cluster: impl Into<String>, date: Date) -> Self {
        let (schema, existing) = (TableSchema::Typed, Existing::Refuse);
        Self { cluster: cluster.into(), date, schema, existing, file_size: 256 << 20 }
    }

    /// Writes this schema.
    #[must_use]
    pub fn with_schema(self, schema: TableSchema) -> Self {
        Self { schema, ..self }
    }

    /// Says what becomes of the partition if it exists. By default it is refused.
    #[must_use]
    pub fn with_existing(self, existing: Existing) -> Self {
        Self { existing, ..self }
    }

    /// Ends a file once it has reached this many bytes; 256 MiB unless told.
    #[must_use]
    pub fn with_file_size(self, bytes: u64) -> Self {
        Self { file_size: bytes, ..self }
    }
}

/// What [`export`] wrote.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Exported {
    /// The partition's directory.
    pub partition: Location,
    /// The rows: one for each live inode.
    pub rows: u64,
    /// The number of Parquet files.
    pub files: u64,
    /// Their size.
    pub bytes: u64,
    /// See [`Namespace::unreachable_inodes`].
    pub unreachable_inodes: u64,
}

/// Writes the live tree as a partition of the table at `table`. Readers see all of the new
/// partition or none of it, and the files do not depend on the number of threads.
///
/// ```
/// use fsimage::{Date, ExportOptions, Location};
///
/// # let context = fsimage::Context::new();
/// # let location = fsimage::Location::local("../../fixtures/fsimage/tour/plain.img");
/// # let image = fsimage::Image::open(&location, &context)?;
/// let folder = tempfile::tempdir()?;
/// let options = ExportOptions::new("north", Date::constant(2026, 3, 1));
/// let exported = fsimage::export(&image, &Location::local(folder.path()), &options, &context)?;
/// assert!(exported.partition.path().ends_with("odate=2026-03-01/cluster=north"));
/// # Ok::<(), fsimage::Error>(())
/// ```
///
/// # Errors
///
/// If the partition exists and may not be replaced, the cluster has no name, the image is damaged,
/// or a file cannot be written.
pub fn export(
    image: &Image,
    table: &Location,
    options: &ExportOptions,
    context: &Context,
) -> Result<Exported> {
    if options.cluster.is_empty() {
        return Err(Error::BadOption("the name of the cluster cannot be empty".into()));
    }
    let partition =
        table.join(format!("odate={}/cluster={}", options.date, escaped(&options.cluster)));
    // Asking now spares the wait for a large image, and a damaged one leaves no directories.
    if options.existing == Existing::Refuse && partition.status_if_exists()?.is_some() {
        return Err(howdah_core::Error::AlreadyExists { location: partition.to_string() }.into());
    }
    let namespace = Namespace::load(image, context)?;
    let batches =
        Batches::new(&namespace, &BatchOptions::new().with_schema(options.schema), context)?;
    let output = OutputDir::create(&partition, options.existing)?;
    let writer = Writer {
        batches,
        output,
        partition,
        options,
        properties: properties(image, options.schema),
    };
    namespace.begin("writing Parquet", context);
    let tasks = namespace.plan().chunks(SPLITS_IN_A_TASK).enumerate();
    let files =
        context.map(tasks, |(task, splits)| writer.write_task(task, splits, context))?.concat();
    writer.output.commit()?;
    Ok(Exported {
        partition: writer.partition,
        rows: files.iter().map(|file| file.rows).sum(),
        files: files.len() as u64,
        bytes: files.iter().map(|file| file.bytes).sum(),
        unreachable_inodes: namespace.unreachable_inodes(),
    })
}

/// A partition's value as Hive spells it in a path.
fn escaped(value: &str) -> String {
    let escape =
        |letter: char| match letter.is_ascii_control() || "\"#%'*/:=?\\{[]^".contains(letter) {
            true => format!("%{:02X}", letter as u8),
            false => letter.into(),
        };
    value.chars().map(escape).collect()
}

/// Snappy and the plain encodings, which every release of Hive and Spark reads.
fn properties(image: &Image, schema: TableSchema) -> WriterProperties {
    let metadata = [
        (EXPORT_VERSION.0, EXPORT_VERSION.1.to_owned()),
        ("howdah.fsimage.schema", format!("{schema:?}").to_lowercase()),
        ("howdah.fsimage.txid", image.transaction_id().to_string()),
    ];
    let mut builder = WriterProperties::builder()
        .set_compression(Compression::SNAPPY)
        .set_dictionary_enabled(false)
        .set_statistics_enabled(EnabledStatistics::None)
        .set_write_batch_size(8192)
        .set_key_value_metadata(Some(
            metadata.map(|(key, value)| KeyValue::new(key.into(), value)).into(),
        ));
    for column in schema.columns() {
        builder = builder.set_column_dictionary_enabled(column.name.into(), column.repeats);
        // Rows are in no order of any text, so its bounds would cost time and exclude nothing.
        if matches!(column.cell, Cell::Long(_) | Cell::Int(_) | Cell::Time(_) | Cell::Total(_)) {
            builder =
                builder.set_column_statistics_enabled(column.name.into(), EnabledStatistics::Chunk);
        }
    }
    builder.build()
}

struct Writer<'a> {
    batches: Batches<'a>,
    output: OutputDir,
    partition: Location,
    options: &'a ExportOptions,
    properties: WriterProperties,
}

#[derive(Clone, Copy)]
struct WrittenFile {
    rows: u64,
    bytes: u64,
}

impl Writer<'_> {
    fn write_task(
        &self,
        task: usize,
        mut splits: &[Split],
        context: &Context,
    ) -> Result<Vec<WrittenFile>> {
        let mut files = Vec::new();
        while !splits.is_empty() {
            let name = format!("part-{task:05}-{:03}.snappy.parquet", files.len());
            files.push(self.write_file(&name, &mut splits, context)?);
        }
        Ok(files)
    }

    /// Takes splits from the front until the file is full.
    fn write_file(
        &self,
        name: &str,
        splits: &mut &[Split],
        context: &Context,
    ) -> Result<WrittenFile> {
        let failed = |error| {
            let cause = match error {
                ParquetError::External(inner) => {
                    inner.downcast().map_or_else(io::Error::other, |cause| *cause)
                }
                other => io::Error::other(other),
            };
            howdah_core::Error::io("write", self.partition.join(name), cause)
        };
        let mut file = self.output.create_file(name)?;
        // Waiting for the disk matters only if a loss of power could cost the old partition too.
        if self.options.existing == Existing::Refuse {
            file = file.without_sync();
        }
        let options = ArrowWriterOptions::new()
            .with_properties(self.properties.clone())
            .with_skip_arrow_metadata(true);
        let mut writer =
            ArrowWriter::try_new_with_options(&mut file, self.batches.schema(), options)
                .map_err(failed)?;
        let mut rows = 0;
        while let Some(split) = splits.split_off_first() {
            let batch = self.batches.work(split)?;
            rows += batch.num_rows() as u64;
            writer.write(&batch).map_err(failed)?;
            context.advance(split.count)?;
            if writer.in_progress_size() >= ROW_GROUP_BYTES {
                writer.flush().map_err(failed)?;
            }
            if (writer.bytes_written() + writer.in_progress_size()) as u64 >= self.options.file_size
            {
                break;
            }
        }
        writer.finish().map_err(failed)?;
        let bytes = writer.bytes_written() as u64;
        drop(writer);
        file.close()?;
        Ok(WrittenFile { rows, bytes })
    }
}
