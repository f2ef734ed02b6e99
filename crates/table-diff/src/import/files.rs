//! The files of a table that is being repaired, and which of them gets a new row.

use std::collections::BTreeSet;
use std::sync::Arc;

use foldhash::HashMap;
use howdah_core::{Context, Location, Status};

use super::edits::{Edits, FileEdits};
use crate::files::{PathFields, TableFile};
use crate::row::Builder;
use crate::table::{RowBuffer, Stored};
use crate::{Batch, Error, FileTable, Result, Table};

/// A file to write.
pub(super) struct Rewrite<'a> {
    pub(super) target: Location,
    /// What is there now.
    pub(super) old: Option<Status>,
    /// That file, or for a new one a file whose format it takes.
    pub(super) model: TableFile,
    pub(super) edits: FileEdits<'a>,
}

pub(super) struct Files<'a> {
    root: Location,
    edits: &'a Edits,
    /// The table's files in their order, then new ones.
    pub(super) rewrites: Vec<Rewrite<'a>>,
    /// The last file that is not empty, which new partitions take after.
    model: TableFile,
    /// Each partition's last such file. A table without partitions has the one called `None`.
    last_files: HashMap<Option<Arc<PathFields>>, usize>,
    stores_path_fields: bool,
}

impl<'a> Files<'a> {
    pub(super) fn new(table: &FileTable, edits: &'a Edits, context: &Context) -> Result<Self> {
        let mut in_order: Vec<_> = table.files().iter().enumerate().collect();
        in_order.sort_by_key(|(_, file)| !file.is_empty());
        let first_file = || TableFile::new_json(table.root().join("part-00000.json"));
        let mut files = Self {
            root: table.root().clone(),
            edits,
            rewrites: Vec::new(),
            model: in_order.last().map_or_else(first_file, |(_, file)| (*file).clone()),
            last_files: in_order.iter().map(|(at, file)| (file.path_fields.clone(), *at)).collect(),
            stores_path_fields: stores_path_fields(table, edits, context)?,
        };
        let statuses =
            context.map(table.files(), |file| Ok::<_, Error>(file.location.status()?))?;
        for (file, status) in table.files().iter().zip(statuses) {
            files.push(file.location.clone(), Some(status), file.clone());
        }
        Ok(files)
    }

    /// Adds the row that the edit with this key puts to the last file of its partition.
    pub(super) fn add_row(&mut self, key: &'a [u8]) -> Result<()> {
        let partition = match &self.model.path_fields {
            Some(layout) => Some(Arc::new(layout.of_row(&self.edits.added_row(key)?.json)?)),
            None => None,
        };
        let position = *self.last_files.entry(partition.clone()).or_insert(self.rewrites.len());
        if position == self.rewrites.len() {
            let directory = partition.as_ref().map(|fields| fields.directory()).unwrap_or_default();
            let name = self.model.location.file_name().unwrap_or_default();
            let (target, mut model) = (self.root.join(directory.join(name)), self.model.clone());
            model.path_fields = partition;
            self.push(target, None, model);
        }
        let file = &mut self.rewrites[position].edits;
        file.added.push(key);
        file.rows += 1;
        Ok(())
    }

    fn push(&mut self, target: Location, old: Option<Status>, model: TableFile) {
        let edits = FileEdits {
            all: self.edits,
            name: target.to_string(),
            keeps_old_rows: old.is_some(),
            changed_splits: BTreeSet::new(),
            added: Vec::new(),
            implied: model.path_fields.clone().filter(|_| !self.stores_path_fields),
            rows: 0,
        };
        self.rewrites.push(Rewrite { target, old, model, edits });
    }
}

/// Whether the first row in a partition repeats its directories' fields, as some writers have it.
fn stores_path_fields(table: &FileTable, edits: &Edits, context: &Context) -> Result<bool> {
    if table.files().iter().all(|file| file.path_fields.is_none()) {
        return Ok(false);
    }
    let (mut batch, mut buffer, mut builder) =
        (Batch::new(edits.key()), RowBuffer::default(), Builder::default());
    for split in table.plan(context)? {
        if let Some(fields) = &table.files()[split.part].path_fields
            && batch.refill(&mut *table.scan(&split)?, &table.name())?
        {
            let row = Stored { encoding: batch.encoding.own(), ..batch.stored(0, &mut buffer) };
            let (row, implied) = (row.canonical(&mut builder)?, fields.values().fields());
            return Ok(implied
                .unwrap_or_default()
                .iter()
                .any(|(name, _)| row.field(name).is_some()));
        }
    }
    Ok(false)
}
