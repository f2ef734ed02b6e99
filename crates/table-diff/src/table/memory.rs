use howdah_core::Context;

use super::{Batch, Metadata, Scan, Split, Table};
use crate::{Result, Row};

const ROWS_PER_SPLIT: usize = 1000;

/// A table held in memory, for tests and small jobs.
///
/// ```
/// use table_diff::MemoryTable;
///
/// let table = MemoryTable::from_json("stock", [r#"{"_id": "a", "count": 1}"#])?;
/// assert_eq!(table.rows().len(), 1);
/// # Ok::<(), table_diff::Error>(())
/// ```
#[derive(Clone, Debug)]
pub struct MemoryTable {
    name: String,
    rows: Vec<Row>,
    metadata: Option<Metadata>,
}

struct Rows<'a>(&'a [Row]);

impl MemoryTable {
    /// A table of these rows.
    pub fn new(name: impl Into<String>, rows: impl IntoIterator<Item = Row>) -> Self {
        Self { name: name.into(), rows: rows.into_iter().collect(), metadata: None }
    }

    /// A table with a row for each JSON document.
    ///
    /// # Errors
    ///
    /// [`Error::BadRow`](crate::Error::BadRow) if one is no JSON object.
    pub fn from_json(
        name: impl Into<String>,
        documents: impl IntoIterator<Item = impl AsRef<str>>,
    ) -> Result<Self> {
        let rows = documents.into_iter().map(|json| json.as_ref().parse());
        Ok(Self::new(name, rows.collect::<Result<Vec<_>>>()?))
    }

    /// Gives it families and settings.
    #[must_use]
    pub fn with_metadata(self, metadata: Metadata) -> Self {
        Self { metadata: Some(metadata), ..self }
    }

    /// The rows, in the order given.
    pub fn rows(&self) -> &[Row] {
        &self.rows
    }
}

impl Table for MemoryTable {
    fn name(&self) -> String {
        self.name.clone()
    }

    fn plan(&self, _: &Context) -> Result<Vec<Split>> {
        let size = |rows: &[Row]| rows.iter().map(|row| row.encoded().0.len() as u64).sum();
        let parts = self.rows.chunks(ROWS_PER_SPLIT).enumerate();
        Ok(parts.map(|(part, rows)| Split::new(part, 0..rows.len() as u64, size(rows))).collect())
    }

    fn scan(&self, split: &Split) -> Result<Box<dyn Scan + '_>> {
        Ok(Box::new(Rows(self.rows.chunks(ROWS_PER_SPLIT).nth(split.part).unwrap_or_default())))
    }

    fn metadata(&self) -> Result<Option<Metadata>> {
        Ok(self.metadata.clone())
    }
}

impl Scan for Rows<'_> {
    fn fill(&mut self, batch: &mut Batch) -> Result<()> {
        std::mem::take(&mut self.0).iter().try_for_each(|row| batch.push(row))
    }
}
