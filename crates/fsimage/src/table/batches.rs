use std::fmt;
use std::sync::Arc;

use arrow_array::{RecordBatch, RecordBatchOptions};
use arrow_schema::{Field, Schema, SchemaRef};
use howdah_core::Context;

use super::TableSchema;
use super::builder::Builder;
use super::columns::{Cell, Column, PATH};
use super::groups::for_each_group;
use crate::{DirectoryTotals, Entry, Error, Namespace, Result, Split};

/// Which columns [`Batches`] have. The default is all of the typed schema.
#[derive(Clone, Debug, Default)]
pub struct BatchOptions {
    schema: TableSchema,
    columns: Option<Vec<String>>,
}

impl BatchOptions {
    /// The defaults.
    pub fn new() -> Self {
        Self::default()
    }

    /// Takes the columns from this schema.
    #[must_use]
    pub fn with_schema(self, schema: TableSchema) -> Self {
        Self { schema, ..self }
    }

    /// Makes only these columns, in this order. The others cost nothing.
    #[must_use]
    pub fn with_columns(self, names: impl IntoIterator<Item = impl Into<String>>) -> Self {
        Self { columns: Some(names.into_iter().map(Into::into).collect()), ..self }
    }
}

impl TableSchema {
    /// All its columns, as [`Batches`] have them.
    pub fn arrow_schema(self) -> SchemaRef {
        schema_of(self.columns().iter())
    }
}

fn schema_of<'a>(columns: impl Iterator<Item = &'a Column>) -> SchemaRef {
    let field = |Column { name, cell, .. }: &Column| {
        Field::new(*name, cell.data_type(), cell.is_nullable())
    };
    Arc::new(Schema::new(columns.map(field).collect::<Vec<_>>()))
}

/// The live tree as Arrow batches, with a row for each inode.
///
/// ```
/// use fsimage::{BatchOptions, Batches, Namespace};
///
/// # let context = fsimage::Context::new();
/// # let location = fsimage::Location::local("../../fixtures/fsimage/tour/plain.img");
/// # let image = fsimage::Image::open(&location, &context)?;
/// let namespace = Namespace::load(&image, &context)?;
/// let options = BatchOptions::new().with_columns(["path", "size"]);
/// for batch in Batches::new(&namespace, &options, &context)?.iter() {
///     assert_eq!(batch?.num_columns(), 2);
/// }
/// # Ok::<(), fsimage::Error>(())
/// ```
pub struct Batches<'a> {
    namespace: &'a Namespace,
    cells: Vec<Cell>,
    schema: SchemaRef,
    has_paths: bool,
    totals: Option<DirectoryTotals<'a>>,
}

impl<'a> Batches<'a> {
    /// Prepares the columns. Those with the totals of directories need a pass over the inodes.
    ///
    /// # Errors
    ///
    /// [`Error::BadOption`] if the schema lacks a column that was asked for, or [`Error::Damaged`].
    pub fn new(
        namespace: &'a Namespace,
        options: &BatchOptions,
        context: &Context,
    ) -> Result<Self> {
        let all = options.schema.columns();
        let find = |name: &String| {
            all.iter().find(|column| column.name == name).ok_or_else(|| {
                let names: Vec<_> = all.iter().map(|column| column.name).collect();
                Error::BadOption(format!(
                    "there is no column {name}; there are {}",
                    names.join(", ")
                ))
            })
        };
        let columns: Vec<_> = match &options.columns {
            Some(names) => names.iter().map(find).collect::<Result<_>>()?,
            None => all.iter().collect(),
        };
        let schema = schema_of(columns.iter().copied());
        let cells: Vec<_> = columns.iter().map(|column| column.cell).collect();
        let needs_totals = cells.iter().any(|cell| matches!(cell, Cell::Total(_)));
        let totals =
            needs_totals.then(|| DirectoryTotals::compute(namespace, context)).transpose()?;
        let has_paths = columns.iter().any(|column| column.name == PATH.name);
        Ok(Self { namespace, cells, schema, has_paths, totals })
    }

    /// The schema of every batch.
    pub fn schema(&self) -> SchemaRef {
        Arc::clone(&self.schema)
    }

    /// The batch of one split of [`Namespace::plan`], directories first. Threads can call this at
    /// once.
    ///
    /// # Errors
    ///
    /// If the split cannot be read, or its names are too long for one batch.
    pub fn work(&self, split: &Split) -> Result<RecordBatch> {
        let refusal =
            |reason: &dyn fmt::Display| Error::unsupported(self.namespace.image().name(), reason);
        let mut builders: Vec<_> =
            self.cells.iter().map(|&cell| Builder::new(cell, split.count as usize)).collect();
        let mut rows = 0;
        for_each_group(self.namespace, split, |entries| {
            rows += entries.len();
            if self.has_paths {
                let mut parents = Vec::with_capacity(entries.len());
                parents.extend(entries.iter().filter_map(Entry::parent_number));
                self.namespace.directories.prefetch(parents);
            }
            builders.iter_mut().for_each(|builder| builder.extend(entries, self.totals.as_ref()));
        })?;
        if builders.iter().any(Builder::is_too_large) {
            return Err(refusal(&"its names are too long for a table"));
        }
        let options = RecordBatchOptions::new().with_row_count(Some(rows));
        let columns: Result<_, _> = builders.into_iter().map(Builder::finish).collect();
        columns
            .and_then(|columns| RecordBatch::try_new_with_options(self.schema(), columns, &options))
            .map_err(|error| refusal(&error))
    }

    /// All batches, in the order of the image, made on the caller's thread.
    pub fn iter(&self) -> impl Iterator<Item = Result<RecordBatch>> {
        self.namespace.plan().iter().map(|split| self.work(split))
    }
}

impl fmt::Debug for Batches<'_> {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.debug_tuple("Batches").field(self.namespace).field(&self.schema).finish()
    }
}
