//! Rows as their table stores them. Making a row canonical costs more than all else in a
//! comparison, so it is put off until two rows differ in their stored bytes.

use std::borrow::Cow;
use std::ops::Range;
use std::sync::Arc;

use super::Scan;
use crate::files::PathFields;
#[cfg(feature = "parquet")]
use crate::files::parquet::{Column, Packer, Shape};
use crate::row::{Builder, Encoded, Row, render};
use crate::{Error, Key, Result};

/// Some rows of a table, which a [`Scan`] supplies.
#[derive(Debug)]
pub struct Batch {
    pub(crate) key: Key,
    pub(crate) keys: Builder,
    /// Where each row's key ends in `keys`.
    pub(crate) key_ends: Vec<usize>,
    pub(crate) encoding: Encoding,
    /// Only the first `filled` bytes count. The rest are kept to save zeroing them again.
    pub(crate) data: Vec<u8>,
    pub(crate) filled: usize,
    /// Where each row is in `data`.
    pub(crate) spans: Vec<Range<usize>>,
    /// Stands in place of `data`.
    #[cfg(feature = "parquet")]
    pub(crate) columns: Option<Arc<Column>>,
}

/// Where rows that a [`Batch`] holds as columns are put together.
#[derive(Debug, Default)]
pub(crate) struct RowBuffer {
    /// Tells when the batch is another, without keeping its memory.
    #[cfg(feature = "parquet")]
    columns: std::sync::Weak<Column>,
    #[cfg(feature = "parquet")]
    packer: Packer,
}

/// How a row's bytes are to be read. Equal bytes in equal encodings are equal rows.
#[derive(Clone, Debug, PartialEq, Eq, Hash, serde::Serialize, serde::Deserialize)]
pub(crate) enum Encoding {
    Canonical,
    Json,
    /// The JSON of a row that came from a table with fixed columns.
    JsonOfColumns,
    /// HBase's [cells](crate::hbase::cells), which always store their timestamps.
    Cells {
        /// Whether those count as content.
        has_timestamps: bool,
    },
    #[cfg(feature = "parquet")]
    Packed(#[serde(with = "super::shared")] Arc<Shape>),
    /// Rows that have more fields than they store.
    InDirectory(
        #[serde(with = "super::shared")] Arc<Encoding>,
        #[serde(with = "super::shared")] Arc<PathFields>,
    ),
}

/// One row in its table's encoding.
#[derive(Clone, Copy, PartialEq)]
pub(crate) struct Stored<'a> {
    pub(crate) bytes: &'a [u8],
    pub(crate) encoding: &'a Encoding,
}

impl Batch {
    pub(crate) fn new(key: &Key) -> Self {
        Self {
            key: key.clone(),
            keys: Builder::default(),
            key_ends: Vec::new(),
            encoding: Encoding::Canonical,
            data: Vec::new(),
            filled: 0,
            spans: Vec::new(),
            #[cfg(feature = "parquet")]
            columns: None,
        }
    }

    /// Adds a row.
    ///
    /// # Errors
    ///
    /// [`Error::BadRow`] if it has no key.
    pub fn push(&mut self, row: &Row) -> Result<()> {
        self.push_encoded(row.encoded().0, &Encoding::Canonical)
    }

    /// Adds a row in the encoding that all its rows have.
    pub(crate) fn push_encoded(&mut self, bytes: &[u8], encoding: &Encoding) -> Result<()> {
        let (mut row, mut key) = (Builder::default(), Builder::default());
        self.key.extract(Stored { bytes, encoding }.canonical(&mut row)?, &mut key)?;
        self.encoding.clone_from(encoding);
        self.push_stored(key.bytes(), |data| data.extend_from_slice(bytes));
        Ok(())
    }

    /// Adds a canonical key, and the row that `write` appends.
    #[inline]
    pub(crate) fn push_stored(&mut self, key: &[u8], write: impl FnOnce(&mut Vec<u8>)) {
        self.keys.copy(Encoded(key));
        self.key_ends.push(self.keys.bytes().len());
        self.data.truncate(self.filled);
        write(&mut self.data);
        self.spans.push(self.filled..self.data.len());
        self.filled = self.data.len();
    }

    /// How many rows it holds.
    pub fn len(&self) -> usize {
        self.key_ends.len()
    }

    /// Whether it holds no rows.
    pub fn is_empty(&self) -> bool {
        self.key_ends.is_empty()
    }

    pub(crate) fn clear(&mut self) {
        self.keys.clear();
        self.key_ends.clear();
        self.spans.clear();
        (self.encoding, self.filled) = (Encoding::Canonical, 0);
        #[cfg(feature = "parquet")]
        self.columns.take();
    }

    /// Replaces the rows with the next of `scan`, and says whether there are any.
    pub(crate) fn refill(&mut self, scan: &mut dyn Scan, table: &str) -> Result<bool> {
        self.clear();
        scan.fill(self).map_err(|error| match error {
            Error::BadRow(reason) => Error::bad_input(table, reason),
            other => other,
        })?;
        Ok(!self.is_empty())
    }

    #[inline]
    pub(crate) fn key_of(&self, row: usize) -> &[u8] {
        let start = row.checked_sub(1).map_or(0, |before| self.key_ends[before]);
        &self.keys.bytes()[start..self.key_ends[row]]
    }

    #[inline]
    fn span(&self, row: usize) -> &[u8] {
        &self.data[self.spans[row].clone()]
    }

    #[inline(always)]
    #[cfg_attr(not(feature = "parquet"), expect(unused_variables))]
    pub(crate) fn stored<'a>(&'a self, row: usize, buffer: &'a mut RowBuffer) -> Stored<'a> {
        #[cfg(feature = "parquet")]
        if let Some(columns) = &self.columns {
            if buffer.columns.as_ptr() != Arc::as_ptr(columns) {
                buffer.columns = Arc::downgrade(columns);
                buffer.packer.forget();
            }
            return Stored { bytes: buffer.packer.row(columns, row), encoding: &self.encoding };
        }
        Stored { bytes: self.span(row), encoding: &self.encoding }
    }

    /// How many rows from `start` on have the same bytes as those from `other_start` on in a batch
    /// of the same encoding.
    pub(crate) fn identical_rows(&self, start: usize, other: &Self, other_start: usize) -> usize {
        let most = (self.len() - start).min(other.len() - other_start);
        #[cfg(feature = "parquet")]
        if let (Some(ours), Some(theirs)) = (&self.columns, &other.columns) {
            return ours.identical_rows(start, theirs, other_start, most);
        }
        (0..most).take_while(|row| self.span(start + row) == other.span(other_start + row)).count()
    }
}

impl Encoding {
    /// Whether every row has every field, so that null is the nearest thing to absence.
    pub(crate) fn has_fixed_columns(&self) -> bool {
        !matches!(self.own(), Self::Canonical | Self::Json | Self::Cells { .. })
    }

    /// Whether a row's [JSON](Stored::json) is other than its canonical form displays.
    pub(crate) fn keeps_spelling(&self) -> bool {
        matches!(self, Self::Json | Self::InDirectory(..))
    }

    pub(crate) fn in_directory(self, fields: Option<&Arc<PathFields>>) -> Self {
        match fields {
            Some(fields) => Self::InDirectory(self.into(), fields.clone()),
            None => self,
        }
    }

    /// The encoding of just what is stored.
    pub(crate) fn own(&self) -> &Self {
        if let Self::InDirectory(own, _) = self { own } else { self }
    }
}

impl<'a> Stored<'a> {
    pub(crate) fn canonical<'b>(self, scratch: &'b mut Builder) -> Result<Encoded<'b>>
    where
        'a: 'b,
    {
        scratch.clear();
        match self.encoding {
            Encoding::Canonical => return Ok(Encoded(self.bytes)),
            Encoding::Json | Encoding::JsonOfColumns => crate::json::parse(self.bytes, scratch)?,
            Encoding::Cells { has_timestamps } => {
                crate::hbase::cells::build_document(self.bytes, *has_timestamps, scratch)?;
            }
            #[cfg(feature = "parquet")]
            Encoding::Packed(shape) => shape.unpack_all(self.bytes, scratch)?,
            Encoding::InDirectory(own, fields) => {
                fields.complete(
                    Stored { encoding: own, ..self }.canonical(&mut Builder::default())?,
                    scratch,
                )?;
            }
        }
        Ok(scratch.encoded())
    }

    /// The row as JSON, spelled as in its table if that is JSON.
    pub(crate) fn json(self) -> Result<Cow<'a, [u8]>> {
        match self.encoding {
            Encoding::Json => return Ok(self.bytes.into()),
            Encoding::InDirectory(own, fields) => {
                return Ok(fields.complete_json(&Stored { encoding: own, ..self }.json()?).into());
            }
            _ => {}
        }
        let mut json = Vec::with_capacity(3 * self.bytes.len());
        render(
            self.canonical(&mut Builder::with_capacity(3 * self.bytes.len()))?.value(),
            &mut json,
        );
        Ok(json.into())
    }
}
