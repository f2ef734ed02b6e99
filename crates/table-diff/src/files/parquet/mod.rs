//! Parquet files.
//!
//! Columns are read as their physical types, with no conversion. A value is thus copied exactly
//! whatever its logical type, and is given its meaning ([`leaf`]) only when a row must be canonical.

mod arrays;
mod column;
mod leaf;
mod packer;
mod reader;
mod rewrite;
mod schema;
mod shape;
mod strings;
mod writer;

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

pub(crate) use column::Column;
use howdah_core::InputFile;
pub(crate) use packer::Packer;
use reader::Reader;
pub(super) use rewrite::rewrite;
pub(crate) use shape::Shape;

use super::{Format, TableFile};
use crate::{FieldPath, Metadata, Result, Split};

/// A table with more files opens each again when it is read, to stay within the system's limit.
const MOST_OPEN_FILES: usize = 64;

/// What a table keeps of a Parquet file.
#[derive(Clone, Debug)]
pub(crate) struct Footer {
    shape: Arc<Shape>,
    row_group_sizes: Vec<u64>,
    reader: Option<Box<Reader>>,
}

impl Footer {
    /// Reads the footer of one of `count` files.
    pub(super) fn read(file: InputFile, count: usize) -> Result<Self> {
        let reader = Reader::open(file)?;
        let size = |group: &parquet::file::metadata::RowGroupMetaData| {
            let sizes = group.columns().iter().map(|column| column.compressed_size().max(0) as u64);
            sizes.fold(0, u64::saturating_add).min(reader.input.size())
        };
        Ok(Self {
            shape: reader.shape.clone(),
            row_group_sizes: reader
                .original
                .metadata()
                .metadata()
                .row_groups()
                .iter()
                .map(size)
                .collect(),
            reader: (count <= MOST_OPEN_FILES).then(|| reader.into()),
        })
    }

    /// A split for each row group.
    pub(super) fn splits(&self, part: usize) -> impl Iterator<Item = Split> {
        let groups = (0..).zip(&self.row_group_sizes);
        groups.map(move |(group, &size)| Split::new(part, group..group + 1, size))
    }

    pub(super) fn reader(&self, file: &TableFile) -> Result<Reader> {
        let reader =
            self.reader.as_deref().cloned().map_or_else(|| Reader::open(file.reopen()?), Ok)?;
        Ok(Reader { path_fields: file.path_fields.clone(), ..reader })
    }
}

/// The type of each column, or its types if the files disagree. `None` if no file is Parquet.
pub(super) fn metadata(files: &[TableFile]) -> Option<Metadata> {
    let mut columns = BTreeMap::<_, BTreeSet<_>>::new();
    for file in files {
        if let Format::Parquet(footer) = &file.format {
            for (name, shape) in footer.shape.fields() {
                columns.entry(name).or_default().insert(shape.to_string());
            }
        }
    }
    let mut metadata = (!columns.is_empty()).then(|| Metadata::new("Parquet"))?;
    let setting = |name: &str| format!("column {}", FieldPath::new([name]));
    // A directory's name has no type.
    for name in files.iter().flat_map(|file| &file.path_fields).flat_map(|fields| fields.names()) {
        metadata = metadata.with_unknown_setting(setting(name));
    }
    Some(columns.into_iter().fold(metadata, |metadata, (name, types)| {
        metadata.with_setting(setting(name), Vec::from_iter(types).join(" or "))
    }))
}
