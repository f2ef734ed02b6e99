//! The rows of the sets that differ: packed into frames, and read from those as a table.

use std::ops::Range;

use hadoop_io::wire::{Cursor, write_delimited};
use howdah_core::{Context, SpillFile};

use super::{garbled, kind};
use crate::fields::Selection;
use crate::frame::{Frame, USUAL_PAYLOAD};
use crate::table::{Encoding, RowBuffer};
use crate::{Batch, Metadata, Result, Scan, Split, Table};

/// The encodings in which rows travel. A frame's first byte is a position in this list.
const FORMS: &[Encoding] = &[
    Encoding::Json,
    Encoding::JsonOfColumns,
    Encoding::Cells { has_timestamps: true },
    Encoding::Cells { has_timestamps: false },
];

/// Gathers rows of one form.
#[derive(Default)]
pub(super) struct RowPacker {
    payload: Vec<u8>,
    buffer: RowBuffer,
}

pub(crate) struct Remainder {
    name: String,
    metadata: Option<Metadata>,
    spill: SpillFile,
    frames: Vec<Range<u64>>,
}

/// The payload of a frame, until it is read.
struct Rows(Vec<u8>);

impl RowPacker {
    /// Whether what it holds must be taken before a row of `batch` is added.
    pub(super) fn is_full_for(&self, batch: &Batch) -> bool {
        self.payload.len() >= USUAL_PAYLOAD || self.payload.first() != Some(&form_of(batch))
    }

    /// Adds the key and the compared fields of a document, or all cells of a row.
    pub(super) fn add(&mut self, batch: &Batch, row: usize, selection: &Selection) -> Result<()> {
        self.payload.extend(self.payload.is_empty().then(|| form_of(batch)));
        let stored = batch.stored(row, &mut self.buffer);
        match stored.encoding {
            Encoding::Cells { .. } => write_delimited(&mut self.payload, stored.bytes),
            _ => {
                let mut json = Vec::with_capacity(2 * stored.bytes.len());
                selection.carry(stored, None, &mut json)?;
                write_delimited(&mut self.payload, &json);
            }
        }
        Ok(())
    }

    pub(super) fn take(&mut self) -> Option<Frame> {
        let frame = (!self.payload.is_empty()).then(|| Frame::new(kind::ROWS, &self.payload));
        self.payload.clear();
        frame
    }
}

fn form_of(batch: &Batch) -> u8 {
    let own = FORMS.iter().position(|form| *form == batch.encoding);
    own.map_or(batch.encoding.has_fixed_columns().into(), |form| form as u8)
}

impl Remainder {
    pub(super) fn new(name: String, metadata: Option<Metadata>, context: &Context) -> Result<Self> {
        Ok(Self { name, metadata, spill: SpillFile::create(context)?, frames: Vec::new() })
    }

    pub(super) fn add(&mut self, frame: &Frame) -> Result<()> {
        self.frames.push(self.spill.append(&frame.0)?);
        Ok(())
    }
}

impl Table for Remainder {
    fn name(&self) -> String {
        self.name.clone()
    }

    fn plan(&self, _: &Context) -> Result<Vec<Split>> {
        Ok(self.frames.iter().map(|at| Split::new(0, at.clone(), at.end - at.start)).collect())
    }

    fn scan(&self, split: &Split) -> Result<Box<dyn Scan + '_>> {
        let mut frame = Frame(Vec::new());
        self.spill.read_into(split.range.clone(), &mut frame.0)?;
        Ok(Box::new(Rows(frame.payload().map_err(garbled)?)))
    }

    fn metadata(&self) -> Result<Option<Metadata>> {
        Ok(self.metadata.clone())
    }
}

impl Scan for Rows {
    fn fill(&mut self, batch: &mut Batch) -> Result<()> {
        let payload = std::mem::take(&mut self.0);
        let Some((&form, rows)) = payload.split_first() else { return Ok(()) };
        let form = FORMS.get(usize::from(form)).ok_or_else(|| garbled("rows of unknown form"))?;
        let mut rows = Cursor::new(rows);
        while !rows.is_empty() {
            batch.push_encoded(rows.delimited().map_err(garbled)?, form)?;
        }
        Ok(())
    }
}
