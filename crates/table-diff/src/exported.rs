//! Tables in SequenceFiles: our exports, and those of HBase's `Export`.

use std::cmp::Reverse;

use hadoop_io::dataset::{DataFile, list_files};
use hadoop_io::sequence_file::{Reader, Writable};
use hbase_io::CellKind;
use howdah_core::{Context, Location};

use crate::files::{SEQUENCE_FILES, resolve_links};
use crate::hbase::cells::Filler;
use crate::hbase::record::{RowRecord, has_cells};
use crate::hbase::{CellLayout, CellView};
use crate::repair::is_ours;
use crate::table::{Content, Encoding};
use crate::{
    Batch, Error, FileTable, Metadata, Operation, PartFile, Repair, Result, Scan, Split, Table,
};

const SPLIT_SIZE: u64 = 16 << 20;
const BATCH_SIZE: usize = 256 << 10;

/// The SequenceFiles that [`export_table`](crate::export_table) or HBase's `Export` wrote.
///
/// Ours are checked against their manifest. HBase's have none, so one that was cut between two
/// records reads as whole.
#[derive(Debug)]
pub struct ExportedTable {
    name: String,
    files: Vec<DataFile>,
    /// `None` for documents.
    view: Option<CellView>,
}

struct Records<'a> {
    reader: Reader,
    view: Option<&'a CellView>,
}

/// Opens the files at `location`, be they a [`FileTable`] or an [`ExportedTable`]. The `view` is
/// for an export of HBase, and with any other table must be the default.
///
/// # Errors
///
/// As they give, or [`Error::Unsupported`] if the table cannot have that view.
pub fn open_table(
    location: &Location,
    view: &CellView,
    context: &Context,
) -> Result<Box<dyn Table>> {
    let table: Box<dyn Table> = match FileTable::open(location, context) {
        Err(Error::Unsupported { what: SEQUENCE_FILES, .. }) => {
            Box::new(ExportedTable::open(location, context)?.with_view(view.clone()))
        }
        other => Box::new(other?),
    };
    if *view != CellView::default() && table.metadata()?.is_none_or(|it| it.cells.is_none()) {
        let what = "except in HBase tables, timestamps and ranges of rows";
        return Err(Error::Unsupported { table: table.name(), what });
    }
    Ok(table)
}

impl ExportedTable {
    /// Opens a file, or all files below a directory.
    ///
    /// # Errors
    ///
    /// If a file cannot be read, or is neither from [`export_table`](crate::export_table) nor from
    /// HBase's `Export`.
    pub fn open(location: &Location, context: &Context) -> Result<Self> {
        let files = list_files(location, context)?;
        let headers = context.map(&files, |file| {
            Ok::<_, Error>(Reader::open(&file.location.open()?)?.header().clone())
        })?;
        let has_cells = headers.iter().all(has_cells);
        if headers.iter().any(is_ours) {
            if !Repair::open(location, context)?.is_export() {
                return Err(Error::bad_input(location, "it is a repair, not a table"));
            }
        } else if !has_cells {
            let what = "SequenceFiles that neither exporttable nor HBase's Export wrote";
            return Err(Error::Unsupported { table: location.to_string(), what });
        }
        let name = resolve_links(location)?.to_string();
        Ok(Self { name, files, view: has_cells.then(CellView::default) })
    }

    /// One file of a table that was checked as a whole.
    pub(crate) fn of_file(file: DataFile, view: Option<CellView>) -> Self {
        Self { name: file.location.to_string(), files: vec![file], view }
    }

    /// Looks only at these cells, if it has cells.
    #[must_use]
    pub fn with_view(self, view: CellView) -> Self {
        Self { view: self.view.and(Some(view)), ..self }
    }
}

impl Table for ExportedTable {
    fn name(&self) -> String {
        self.name.clone()
    }

    fn plan(&self, _: &Context) -> Result<Vec<Split>> {
        let splits = self.files.iter().enumerate().flat_map(|(part, file)| {
            (0..file.size).step_by(SPLIT_SIZE as usize).map(move |start| {
                Split::new(part, start..start + SPLIT_SIZE, SPLIT_SIZE.min(file.size - start))
            })
        });
        Ok(splits.collect())
    }

    fn scan(&self, split: &Split) -> Result<Box<dyn Scan + '_>> {
        let file = self.files.get(split.part);
        let file = file.ok_or_else(|| Error::bad_input(&self.name, "it has no such split"))?;
        let reader = Reader::open_range(&file.location.open()?, split.range.clone())?;
        Ok(Box::new(Records { reader, view: self.view.as_ref() }))
    }

    fn metadata(&self) -> Result<Option<Metadata>> {
        let layout = self.view.clone().map(|view| CellLayout { view, ..CellLayout::default() });
        Ok(layout.map(|layout| Metadata::new("HBase export").with_cells(layout)))
    }

    fn file_of(&self, part: usize) -> Option<PartFile> {
        let file = self.files.get(part)?;
        Some(PartFile::new(&file.location, file.size, Content::Records(self.view.clone())))
    }
}

impl Scan for Records<'_> {
    fn fill(&mut self, batch: &mut Batch) -> Result<()> {
        let refuse = |reason: &str| Error::BadRow(reason.to_owned());
        let Some(view) = self.view else {
            while batch.filled < BATCH_SIZE
                && let Some(record) = self.reader.next_record()?
            {
                let value = Writable::Text.content(record.value);
                let row = value.and_then(|value| Operation::from_record("", value)?.row());
                let row = row.ok_or_else(|| refuse("a record is no row"))?;
                batch.push_encoded(row.as_bytes(), &Encoding::Json)?;
            }
            return Ok(());
        };
        let mut filler = Filler::new(batch, view)?;
        while filler.has_room()
            && let Some(record) = self.reader.next_record()?
        {
            let RowRecord { row, mut cells, .. } = RowRecord::read(record.key, record.value)?;
            if cells.iter().any(|cell| cell.kind != CellKind::Put) {
                return Err(refuse("exports with delete markers are not supported"));
            }
            cells.sort_by_key(|cell| (cell.family, cell.qualifier, Reverse(cell.timestamp)));
            filler.add(row, cells.into_iter());
        }
        Ok(())
    }
}
