//! The part of a table that one task reads, on another machine than the one that planned it.

use std::collections::BTreeMap;

use howdah_core::{Context, Location};
use howdah_tasks::Task;
use serde::{Deserialize, Serialize};

use crate::files::PathFields;
use crate::{CellView, Error, ExportedTable, FileTable, Metadata, Result, Scan, Split, Table};

/// One file of a [`FileTable`] or an [`ExportedTable`], as another machine can open it.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct PartFile {
    name: String,
    size: u64,
    content: Content,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub(crate) enum Content {
    /// JSON or Parquet.
    Rows(Option<PathFields>),
    /// A SequenceFile, with a view if it has cells.
    Records(Option<CellView>),
}

/// What every task knows of a table.
#[derive(Clone, Serialize, Deserialize)]
pub(crate) struct Outline {
    name: String,
    metadata: Option<Metadata>,
}

/// What one task is to read of a table.
#[derive(Default, Serialize, Deserialize)]
pub(crate) struct Share {
    splits: Vec<Split>,
    /// By [`Split::part`].
    files: BTreeMap<usize, PartFile>,
}

/// A [`Share`] that is open.
pub(crate) struct Portion {
    outline: Outline,
    splits: Vec<Split>,
    files: BTreeMap<usize, Box<dyn Table>>,
    /// For the splits that have no file.
    whole: Option<Box<dyn Table>>,
}

impl PartFile {
    pub(crate) fn new(location: &Location, size: u64, content: Content) -> Self {
        Self { name: location.to_string(), size, content }
    }

    /// As a table with only the part 0. It is one of `count` that are opened.
    fn open(self, count: usize, task: &Task<'_>) -> Result<Box<dyn Table>> {
        let file = task.input_file(&self.name, self.size)?;
        Ok(match self.content {
            Content::Rows(fields) => Box::new(FileTable::of_file(file, fields, count)?),
            Content::Records(view) => Box::new(ExportedTable::of_file(file, view)),
        })
    }
}

impl Outline {
    pub(crate) fn of(table: &dyn Table) -> Result<Self> {
        Ok(Self { name: table.name(), metadata: table.metadata()?.map(Metadata::in_outline) })
    }
}

impl Share {
    pub(crate) fn of(table: &dyn Table, splits: Vec<Split>) -> Self {
        let files =
            splits.iter().filter_map(|split| Some((split.part, table.file_of(split.part)?)));
        Self { files: files.collect(), splits }
    }
}

impl Portion {
    pub(crate) fn open(
        outline: Outline,
        Share { splits, files }: Share,
        open_whole: impl FnOnce() -> Result<Box<dyn Table>>,
        task: &Task<'_>,
    ) -> Result<Self> {
        let needs_whole = splits.iter().any(|split| !files.contains_key(&split.part));
        let (whole, count) = (needs_whole.then(open_whole).transpose()?, files.len());
        let files = files.into_iter().map(|(part, file)| Ok((part, file.open(count, task)?)));
        Ok(Self { outline, splits, files: files.collect::<Result<_>>()?, whole })
    }
}

impl Table for Portion {
    fn name(&self) -> String {
        self.outline.name.clone()
    }

    fn plan(&self, _: &Context) -> Result<Vec<Split>> {
        Ok(self.splits.clone())
    }

    fn scan(&self, split: &Split) -> Result<Box<dyn Scan + '_>> {
        match (self.files.get(&split.part), &self.whole) {
            (Some(file), _) => file.scan(&Split { part: 0, ..split.clone() }),
            (None, Some(whole)) => whole.scan(split),
            (None, None) => Err(Error::bad_input(&self.outline.name, "it has no such split")),
        }
    }

    fn metadata(&self) -> Result<Option<Metadata>> {
        Ok(self.outline.metadata.clone())
    }
}
