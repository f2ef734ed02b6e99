use std::ffi::OsStr;
use std::sync::Arc;

use datafusion::arrow::array::{RecordBatch, RecordBatchOptions, new_null_array};
use datafusion::arrow::datatypes::{Field, Schema, SchemaRef};
use hadoop_io::dataset::list_files;
use hadoop_io::parquet::{ParquetFile, Portion};
use howdah_core::{Context, Error, Location};
use parquet::arrow::ProjectionMask;
use percent_encoding::percent_decode_str;

use super::{BatchIter, Partitions, Scan, Table};
use crate::Result;
use crate::functions::type_name;

/// How many keys may nest, which also ends a loop of symbolic links.
const MAX_KEYS: usize = 8;

const BATCH_ROWS: usize = 8192;

/// Parquet files under directories named `key=value`, as Hive and Spark keep a table.
///
/// The columns are those of the last partition that can be read. A file that lacks one has nulls
/// there, and a file in which one has another type is an error.
///
/// ```no_run
/// use hive_sql::{Context, Location, ParquetTable, Table};
///
/// let table = ParquetTable::open(&Location::local("fsimage_hdfs"), &Context::new())?;
/// assert_eq!(table.partitions().keys, ["odate", "cluster"]);
/// # Ok::<(), hive_sql::Error>(())
/// ```
#[derive(Debug)]
pub struct ParquetTable {
    schema: SchemaRef,
    partitions: Partitions,
    locations: Vec<Location>,
    version: Option<(String, String)>,
}

type Label = (String, Option<String>);

impl ParquetTable {
    /// Whether `location` looks like such a table, or like a partition or a file of one.
    pub fn is_at(location: &Location) -> Result<bool> {
        if !location.status()?.is_dir() {
            let file = location.open()?;
            return Ok(file.read_range(0..file.size().min(4))? == b"PAR1");
        }
        let names = location.list_names_if_exists()?.unwrap_or_default();
        let is_part = |name: &OsStr| name.as_encoded_bytes().ends_with(b".parquet");
        Ok(names.iter().any(|name| label(name).is_some() || is_part(name)))
    }

    /// Lists the partitions and reads one footer. Given a partition or a file of a table, it takes
    /// the keys from the path.
    pub fn open(location: &Location, context: &Context) -> Result<Self> {
        let is_directory = location.status()?.is_dir();
        let above = location.path().iter().rev().skip(usize::from(!is_directory));
        let mut labels: Vec<_> = above.map_while(label).collect();
        labels.reverse();
        let mut found = Vec::new();
        match is_directory {
            true => find_partitions(location, labels, context, &mut found)?,
            false => found.push((location.clone(), labels)),
        }
        // A directory of dates that holds no cluster yet is not a partition with fewer keys.
        let keys_of = |labels: &[Label]| labels.iter().map(|(key, _)| key.clone()).collect();
        let keys: Vec<_> = found
            .iter()
            .map(|(_, labels)| keys_of(labels))
            .max_by_key(Vec::len)
            .unwrap_or_default();
        let (mut locations, mut values) = (Vec::new(), Vec::new());
        for (directory, labels) in found {
            if keys_of(&labels) == keys {
                locations.push(directory);
                values.push(labels.into_iter().map(|(_, value)| value).collect());
            } else if !list_files(&directory, context)?.is_empty() {
                let reason = format!("its files are not partitioned by {}", keys.join(", "));
                return Err(Error::bad_input(directory, reason).into());
            }
        }
        let stored = newest_schema(location, &locations, context)?;
        let fields = stored.fields().iter().filter_map(|field| {
            let name = field.name().to_lowercase();
            (!keys.contains(&name)).then(|| Field::new(name, field.data_type().clone(), true))
        });
        let schema = Arc::new(Schema::new(fields.collect::<Vec<_>>()));
        Ok(Self { schema, partitions: Partitions { keys, values }, locations, version: None })
    }

    /// Refuses to read a file whose footer gives `key` another value than `version`.
    #[must_use]
    pub fn with_version(self, (key, version): (&str, &str)) -> Self {
        Self { version: Some((key.to_owned(), version.to_owned())), ..self }
    }
}

/// The key and the value in the name of a partition's directory.
fn label(name: &OsStr) -> Option<Label> {
    let (key, value) =
        name.to_str().filter(|name| !name.starts_with(['.', '_']))?.split_once('=')?;
    let value = (value != "__HIVE_DEFAULT_PARTITION__")
        .then(|| percent_decode_str(value).decode_utf8_lossy().into_owned());
    Some((key.to_lowercase(), value))
}

fn find_partitions(
    directory: &Location,
    labels: Vec<Label>,
    context: &Context,
    found: &mut Vec<(Location, Vec<Label>)>,
) -> Result<()> {
    context.check_cancelled()?;
    if labels.len() > MAX_KEYS {
        return Err(Error::bad_input(directory, format!("over {MAX_KEYS} keys nest here")).into());
    }
    let count = found.len();
    for entry in directory.list()?.into_iter().filter(|entry| entry.status.is_dir()) {
        if let Some(label) = label(&entry.name) {
            let labels = labels.iter().cloned().chain([label]).collect();
            find_partitions(&directory.join(entry.name), labels, context, found)?;
        }
    }
    if found.len() == count {
        found.push((directory.clone(), labels));
    }
    Ok(())
}

/// A damaged partition should fail only the queries that read it.
fn newest_schema(
    table: &Location,
    partitions: &[Location],
    context: &Context,
) -> Result<SchemaRef> {
    let mut failure = None;
    for partition in partitions.iter().rev() {
        let first = list_files(partition, context).and_then(|files| {
            files.first().map(|file| ParquetFile::open(file.location.open()?)).transpose()
        });
        match first {
            Ok(Some(file)) => return Ok(Arc::clone(file.metadata().schema())),
            Ok(None) => {}
            Err(error) => failure = failure.or(Some(error)),
        }
    }
    Err(failure.unwrap_or_else(|| Error::bad_input(table, "it holds no Parquet file")).into())
}

impl Table for ParquetTable {
    fn schema(&self) -> SchemaRef {
        Arc::clone(&self.schema)
    }

    fn partitions(&self) -> &Partitions {
        &self.partitions
    }

    fn scan(
        &self,
        columns: &[usize],
        partitions: &[usize],
        context: &Context,
    ) -> Result<Box<dyn Scan>> {
        let mut files = Vec::new();
        for &partition in partitions {
            let listed = list_files(&self.locations[partition], context)?;
            files.extend(listed.into_iter().map(|file| (partition, file.location)));
        }
        let wanted = Arc::new(self.schema.project(columns)?);
        Ok(Box::new(ParquetScan {
            table: self.schema(),
            wanted,
            files,
            version: self.version.clone(),
        }))
    }
}

/// Each file is a split, and is open only while it is read.
struct ParquetScan {
    table: SchemaRef,
    wanted: SchemaRef,
    files: Vec<(usize, Location)>,
    version: Option<(String, String)>,
}

impl Scan for ParquetScan {
    fn plan(&self) -> Vec<usize> {
        self.files.iter().map(|(partition, _)| *partition).collect()
    }

    fn read(&self, split: usize) -> Result<BatchIter> {
        let (_, location) = &self.files[split];
        let file = ParquetFile::open(location.open()?)?;
        let stored = file.metadata().schema();
        if let Some((key, known)) = &self.version
            && let Some(other) = stored.metadata().get(key).filter(|stated| *stated != known)
        {
            let reason = format!("its {key} is {other}, and only {known} is supported");
            return Err(Error::bad_input(location, reason).into());
        }
        // All columns are checked, or a file of another table could pass for one with nulls.
        if let Some(reason) = mismatch(&self.table, stored) {
            let reason = format!("{reason}; keep one schema in a directory");
            return Err(Error::bad_input(location, reason).into());
        }
        let roots = self.wanted.fields().iter().filter_map(|field| position(stored, field));
        let mask = ProjectionMask::roots(file.metadata().parquet_schema(), roots);
        let batches = file.read(Portion::all().with_columns(mask).with_batch_rows(BATCH_ROWS))?;
        let wanted = Arc::clone(&self.wanted);
        Ok(Box::new(batches.map(move |batch| arrange(&batch?, &wanted))))
    }
}

fn position(stored: &Schema, field: &Field) -> Option<usize> {
    stored.fields().iter().position(|other| other.name().to_lowercase() == *field.name())
}

fn mismatch(table: &Schema, stored: &Schema) -> Option<String> {
    let pairs = table
        .fields()
        .iter()
        .filter_map(|field| Some((field, stored.field(position(stored, field)?))));
    if pairs.clone().next().is_none() {
        return Some("it has none of the table's columns".into());
    }
    let (ours, theirs) =
        pairs.into_iter().find(|(ours, theirs)| ours.data_type() != theirs.data_type())?;
    let [our_type, their_type] = [ours.data_type(), theirs.data_type()].map(type_name);
    Some(format!("its column {} is {their_type}, but {our_type} in the table", ours.name()))
}

fn arrange(batch: &RecordBatch, wanted: &SchemaRef) -> Result<RecordBatch> {
    let columns = wanted.fields().iter().map(|field| match position(batch.schema_ref(), field) {
        Some(position) => Arc::clone(batch.column(position)),
        None => new_null_array(field.data_type(), batch.num_rows()),
    });
    let options = RecordBatchOptions::new().with_row_count(Some(batch.num_rows()));
    Ok(RecordBatch::try_new_with_options(Arc::clone(wanted), columns.collect(), &options)?)
}
