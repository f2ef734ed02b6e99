//! Tables that are a file, or a directory of files, of JSON or Parquet.

mod hive;
mod json;
#[cfg(feature = "parquet")]
pub(crate) mod parquet;
mod replacement;

use std::io::Write;
use std::sync::Arc;

use hadoop_io::codec::Codec;
use hadoop_io::dataset::{DataFile, FileFormat, list_files};
pub(crate) use hive::PathFields;
use howdah_core::{Context, Location};
pub(crate) use replacement::Replacement;

use self::json::JsonScan;
use crate::import::FileEdits;
use crate::table::Content;
use crate::{Error, Metadata, PartFile, Result, Scan, Split, Table};

/// What a [`FileTable`] calls the files that only an [`ExportedTable`](crate::ExportedTable) reads.
pub(crate) const SEQUENCE_FILES: &str = "tables in SequenceFiles";

/// A table of JSON documents or of Parquet: one file, or all files below a directory.
///
/// JSON may have a document a line, be pretty-printed or stand in arrays, and may be compressed.
/// Parquet needs the `parquet` feature. Names that start with `_` or `.` are passed over.
/// Directories such as `day=2026-03-01` give a field to the rows below them, as in Hive.
///
/// ```
/// use table_diff::{Context, FileTable, Location, Table};
///
/// let folder = tempfile::tempdir()?;
/// std::fs::write(folder.path().join("part-0.json"), r#"[{"_id": 1}, {"_id": 2}]"#)?;
/// let table = FileTable::open(&Location::local(folder.path()), &Context::new())?;
/// assert_eq!(table.plan(&Context::new())?.len(), 1);
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
#[derive(Debug)]
pub struct FileTable {
    /// With symbolic links followed, so that each table has one name.
    root: Location,
    is_directory: bool,
    files: Vec<TableFile>,
}

#[derive(Clone, Debug)]
pub(crate) struct TableFile {
    pub(crate) location: Location,
    size: u64,
    format: Format,
    pub(crate) path_fields: Option<Arc<PathFields>>,
}

#[derive(Clone, Debug)]
pub(crate) enum Format {
    Json(Option<Codec>),
    #[cfg(feature = "parquet")]
    Parquet(parquet::Footer),
}

impl FileTable {
    /// Lists the table's files and reads the footers of those that are Parquet.
    ///
    /// # Errors
    ///
    /// If the table is absent, or a file is damaged or of a format that is not supported.
    pub fn open(location: &Location, context: &Context) -> Result<Self> {
        let is_directory = location.status()?.is_dir();
        let listed = list_files(location, context)?;
        let count = listed.len();
        let files = context.map(listed, |file| {
            let relative = file
                .location
                .path()
                .strip_prefix(location.path())
                .ok()
                .and_then(|path| path.parent());
            let fields = relative.map_or(Ok(None), PathFields::of_directory);
            let fields = fields.map_err(|reason| {
                Error::bad_input(&file.location, format!("in its path, {reason}"))
            })?;
            TableFile::open(file, fields.map(Arc::new), count)
        })?;
        if !is_directory && files.iter().any(|file| file.size == 0) {
            return Err(Error::bad_input(
                location,
                "the file is empty; a table of no rows is `[]`",
            ));
        }
        Ok(Self { root: resolve_links(location)?, is_directory, files })
    }

    /// One of so many files of a table.
    pub(crate) fn of_file(
        file: DataFile,
        fields: Option<PathFields>,
        count: usize,
    ) -> Result<Self> {
        let file = TableFile::open(file, fields.map(Arc::new), count)?;
        Ok(Self { root: file.location.clone(), is_directory: false, files: vec![file] })
    }

    /// The files of a table that are not yet in their place.
    pub(crate) fn with_files(&self, files: Vec<TableFile>) -> Self {
        Self { root: self.root.clone(), is_directory: self.is_directory, files }
    }

    pub(crate) fn root(&self) -> &Location {
        &self.root
    }

    pub(crate) fn files(&self) -> &[TableFile] {
        &self.files
    }
}

pub(crate) fn resolve_links(location: &Location) -> Result<Location> {
    let path = location.storage().resolve_links(location.path());
    let path = path.map_err(|cause| howdah_core::Error::io("look at", location, cause))?;
    Ok(location.with_path(path.components().collect::<std::path::PathBuf>()))
}

impl Table for FileTable {
    fn name(&self) -> String {
        self.root.to_string()
    }

    fn plan(&self, context: &Context) -> Result<Vec<Split>> {
        let mut splits = Vec::new();
        for (part, TableFile { location, size, format, .. }) in self.files.iter().enumerate() {
            match format {
                Format::Json(None) => splits.extend(
                    (json::split_ranges(location, *size, context)?.into_iter())
                        .map(|range| Split::new(part, range.clone(), range.end - range.start)),
                ),
                Format::Json(Some(_)) => splits.push(Split::new(part, 0..*size, *size)),
                #[cfg(feature = "parquet")]
                Format::Parquet(footer) => splits.extend(footer.splits(part)),
            }
        }
        Ok(splits)
    }

    fn scan(&self, split: &Split) -> Result<Box<dyn Scan + '_>> {
        let Some(file) = self.files.get(split.part) else {
            return Err(Error::bad_input(&self.root, "it has no such split"));
        };
        Ok(match &file.format {
            Format::Json(codec) => Box::new(JsonScan::new(file, *codec, split.range.clone())?),
            #[cfg(feature = "parquet")]
            Format::Parquet(footer) => {
                Box::new(footer.reader(file)?.scan(split.range.start as usize)?)
            }
        })
    }

    fn metadata(&self) -> Result<Option<Metadata>> {
        #[cfg(feature = "parquet")]
        if let Some(metadata) = parquet::metadata(&self.files) {
            return Ok(Some(metadata));
        }
        json::read_metadata(&self.root, self.is_directory).map(Some)
    }

    fn file_of(&self, part: usize) -> Option<PartFile> {
        let file = self.files.get(part)?;
        let content = Content::Rows(file.path_fields.as_deref().cloned());
        Some(PartFile::new(&file.location, file.size, content))
    }
}

impl TableFile {
    /// Opens one of `count` files.
    fn open(file: DataFile, path_fields: Option<Arc<PathFields>>, count: usize) -> Result<Self> {
        let DataFile { location, size, format } = file;
        let refuse = |what| Err(Error::Unsupported { table: location.to_string(), what });
        let format = match format {
            FileFormat::Text(codec) => Format::Json(codec),
            #[cfg(feature = "parquet")]
            FileFormat::Parquet => Format::Parquet(parquet::Footer::read(location.open()?, count)?),
            #[cfg(not(feature = "parquet"))]
            FileFormat::Parquet => {
                let _ = count;
                return refuse("without the `parquet` feature, Parquet tables");
            }
            FileFormat::SequenceFile => return refuse(SEQUENCE_FILES),
        };
        Ok(Self { location, size, format, path_fields })
    }

    /// A JSON file that does not exist yet.
    pub(crate) fn new_json(location: Location) -> Self {
        Self { location, size: 0, format: Format::Json(None), path_fields: None }
    }

    /// A file that was written by [`rewrite`](Self::rewrite).
    pub(crate) fn open_rewritten(&self, location: Location) -> Result<Self> {
        let format = match self.format {
            Format::Json(codec) => FileFormat::Text(codec),
            #[cfg(feature = "parquet")]
            Format::Parquet(_) => FileFormat::Parquet,
        };
        Self::open(
            DataFile { size: location.status()?.size, location, format },
            self.path_fields.clone(),
            usize::MAX,
        )
    }

    pub(crate) fn is_empty(&self) -> bool {
        self.size == 0
    }

    fn reopen(&self) -> Result<howdah_core::InputFile> {
        let file = self.location.open()?;
        if file.size() != self.size {
            return Err(Error::bad_input(&self.location, "it changed while the table was in use"));
        }
        Ok(file)
    }

    /// Writes the file as it is with `edits` made.
    pub(crate) fn rewrite(
        &self,
        edits: &FileEdits<'_>,
        output: &mut (dyn Write + Send),
        context: &Context,
    ) -> Result<()> {
        match &self.format {
            Format::Json(codec) => {
                let scan = || JsonScan::new(self, *codec, 0..self.size);
                let scan = edits.keeps_old_rows.then(scan).transpose()?;
                json::rewrite(scan, *codec, edits, output, context)
            }
            #[cfg(feature = "parquet")]
            Format::Parquet(footer) => {
                parquet::rewrite(&footer.reader(self)?, edits, output, context)
            }
        }
    }
}
