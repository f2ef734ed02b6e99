//! What a comparison needs of a table.

mod batch;
mod memory;
mod metadata;
mod portion;
mod shared;

use std::ops::Range;

pub use batch::Batch;
pub(crate) use batch::{Encoding, RowBuffer, Stored};
use howdah_core::Context;
pub use memory::MemoryTable;
pub use metadata::{Metadata, MetadataDifference};
pub use portion::PartFile;
pub(crate) use portion::{Content, Outline, Portion, Share};

use crate::{KeyRange, Result};

/// Rows in any order, in splits that can be read at the same time.
///
/// Each row must be in exactly one split. A read that fails must be an error, never an early end.
/// Two tables that give their rows in much the same order compare fastest.
///
/// ```
/// use table_diff::{Batch, Context, Result, Scan, Split, Table};
///
/// struct Squares(u64);
/// struct Numbers(std::ops::Range<u64>);
///
/// impl Table for Squares {
///     fn name(&self) -> String {
///         format!("the first {} squares", self.0)
///     }
///
///     fn plan(&self, _: &Context) -> Result<Vec<Split>> {
///         Ok(vec![Split::new(0, 0..self.0, self.0)])
///     }
///
///     fn scan(&self, split: &Split) -> Result<Box<dyn Scan + '_>> {
///         Ok(Box::new(Numbers(split.range.clone())))
///     }
/// }
///
/// impl Scan for Numbers {
///     fn fill(&mut self, batch: &mut Batch) -> Result<()> {
///         for n in self.0.by_ref().take(1000) {
///             batch.push(&format!(r#"{{"_id": {n}, "square": {}}}"#, n * n).parse()?)?;
///         }
///         Ok(())
///     }
/// }
///
/// let summary = table_diff::compare(&Squares(5), &Squares(3), &Default::default(), &Context::new())?;
/// assert_eq!((summary.equal, summary.only_in_src), (3, 2));
/// # Ok::<(), table_diff::Error>(())
/// ```
pub trait Table: Send + Sync {
    /// What errors call it, and how a repair knows the table that it was made for.
    fn name(&self) -> String;

    /// Divides the table, in the order in which its rows are stored.
    ///
    /// # Errors
    ///
    /// Any error ends the job. [`Error::Other`](crate::Error::Other) carries one of your own.
    fn plan(&self, context: &Context) -> Result<Vec<Split>>;

    /// Starts to read one of the splits that [`plan`](Self::plan) gave.
    ///
    /// # Errors
    ///
    /// Any error ends the job. [`Error::Other`](crate::Error::Other) carries one of your own.
    fn scan(&self, split: &Split) -> Result<Box<dyn Scan + '_>>;

    /// Its families and settings, if it has any.
    ///
    /// # Errors
    ///
    /// Any error ends the job. [`Error::Other`](crate::Error::Other) carries one of your own.
    fn metadata(&self) -> Result<Option<Metadata>> {
        Ok(None)
    }

    /// The file that holds the splits of one `part`, if that can be read alone. It spares each
    /// [task](crate::repair_task) the opening of the whole table.
    fn file_of(&self, _part: usize) -> Option<PartFile> {
        None
    }
}

/// Reads one split.
pub trait Scan: Send {
    /// Adds the next rows to an empty `batch`, about a thousand. Adding none ends the split.
    ///
    /// # Errors
    ///
    /// Rows that cannot be read must be an error, as an early end would make them look absent.
    fn fill(&mut self, batch: &mut Batch) -> Result<()>;
}

/// A piece of a [`Table`]. Only that table gives `part` and `range` a meaning.
#[derive(Clone, Debug, PartialEq, Eq, serde::Serialize, serde::Deserialize)]
#[non_exhaustive]
pub struct Split {
    /// Which file, region or shard.
    pub part: usize,
    /// Which of its bytes, rows or row groups.
    pub range: Range<u64>,
    /// About how many bytes there are to read, for sharing the work and for progress.
    pub size: u64,
    /// Its rows, if the table is HBase's. Such a table reads any range.
    pub(crate) keys: Option<KeyRange>,
}

impl Split {
    /// A split of `size` bytes.
    pub fn new(part: usize, range: Range<u64>, size: u64) -> Self {
        Self { part, range, size, keys: None }
    }

    pub(crate) fn of_keys(keys: KeyRange) -> Self {
        Self { keys: Some(keys), ..Self::new(0, 0..0, 1) }
    }
}
