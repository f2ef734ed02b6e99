use std::sync::{Arc, Mutex};

use datafusion::arrow::datatypes::SchemaRef;
use fsimage::{BatchOptions, Batches, Image, Namespace, TableSchema};
use howdah_core::{Context, lock};

use super::{BatchIter, Partitions, Scan, Table};
use crate::{Error, Result};

/// The live tree of a NameNode image. Its directories are loaded by the first query that reads it,
/// and clones share them.
///
/// ```
/// use std::sync::Arc;
///
/// use fsimage::{Image, TableSchema};
/// use hive_sql::{Context, Engine, ImageTable, Location, TimeZone};
///
/// # let path = "../../fixtures/fsimage/tour/plain.img";
/// let context = Context::new();
/// let image = Image::open(&Location::local(path), &context)?;
/// let mut engine = Engine::new(TimeZone::UTC, &context)?;
/// engine.register("inodes", Arc::new(ImageTable::new(image, TableSchema::Typed)));
/// let statements = hive_sql::parse("SELECT user, sum(size) FROM inodes GROUP BY user")?;
/// for batch in engine.run(&statements[0])? {
///     assert_eq!(batch?.num_columns(), 2);
/// }
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
#[derive(Clone, Debug)]
pub struct ImageTable {
    image: Image,
    schema: TableSchema,
    partitions: Partitions,
    namespace: Arc<Mutex<Option<Arc<Namespace>>>>,
}

self_cell::self_cell!(
    struct ImageScan {
        owner: Arc<Namespace>,
        #[covariant]
        dependent: Batches,
    }
);

impl ImageTable {
    /// A table with the columns of `schema`.
    pub fn new(image: Image, schema: TableSchema) -> Self {
        let partitions = Partitions { keys: Vec::new(), values: vec![Vec::new()] };
        Self { image, schema, partitions, namespace: Arc::default() }
    }

    /// Adds a column that has one value throughout, as the key of a partition does.
    #[must_use]
    pub fn with_key(mut self, key: &str, value: &str) -> Self {
        self.partitions.keys.push(key.to_owned());
        self.partitions.values[0].push(Some(value.to_owned()));
        self
    }

    /// The image.
    pub fn image(&self) -> &Image {
        &self.image
    }

    /// See [`Namespace::unreachable_inodes`]. It is 0 until a query has read the table.
    pub fn unreachable_inodes(&self) -> u64 {
        let namespace = lock(&self.namespace);
        namespace.as_ref().map_or(0, |namespace| namespace.unreachable_inodes())
    }

    fn namespace(&self, context: &Context) -> Result<Arc<Namespace>> {
        Ok(match &mut *lock(&self.namespace) {
            Some(namespace) => Arc::clone(namespace),
            empty => Arc::clone(empty.insert(Arc::new(Namespace::load(&self.image, context)?))),
        })
    }
}

impl Table for ImageTable {
    fn schema(&self) -> SchemaRef {
        self.schema.arrow_schema()
    }

    fn partitions(&self) -> &Partitions {
        &self.partitions
    }

    fn scan(&self, columns: &[usize], _: &[usize], context: &Context) -> Result<Box<dyn Scan>> {
        let schema = self.schema();
        let names = columns.iter().map(|&column| schema.field(column).name());
        let options = BatchOptions::new().with_schema(self.schema).with_columns(names);
        let scan = ImageScan::try_new(self.namespace(context)?, |namespace| {
            Batches::new(namespace, &options, context)
        })?;
        Ok(Box::new(scan))
    }
}

impl Scan for ImageScan {
    fn plan(&self) -> Vec<usize> {
        vec![0; self.borrow_owner().plan().len()]
    }

    fn read(&self, split: usize) -> Result<BatchIter> {
        let batch = self.borrow_dependent().work(&self.borrow_owner().plan()[split])?;
        Ok(Box::new(std::iter::once(Ok(batch))))
    }
}

impl From<fsimage::Error> for Error {
    fn from(error: fsimage::Error) -> Self {
        match error {
            fsimage::Error::Core(error) => error.into(),
            other => Self::Storage(other.to_string()),
        }
    }
}
