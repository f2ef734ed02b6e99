//! From cells to Arrow arrays.

use std::sync::Arc;

use arrow_array::{
    ArrayRef, BooleanArray, Int32Array, Int64Array, ListArray, StringArray, StructArray,
    TimestampMillisecondArray,
};
use arrow_buffer::{BooleanBuffer, Buffer, NullBuffer, OffsetBuffer};
use arrow_schema::{ArrowError, DataType, Field, FieldRef, Fields, TimeUnit};

use super::columns::{Cell, signed};
use crate::{DirectoryTotals, Entry, InodeType};

/// Engines hold times in microseconds, and fail a whole query on one that does not fit.
const LATEST_TIME: u64 = i64::MAX as u64 / 1000;

impl Cell {
    pub(super) fn data_type(self) -> DataType {
        match self {
            Self::Long(_) | Self::Total(_) => DataType::Int64,
            Self::Int(_) => DataType::Int32,
            Self::Time(_) => DataType::Timestamp(TimeUnit::Millisecond, Some("UTC".into())),
            Self::Flag(_) => DataType::Boolean,
            Self::Text(_) => DataType::Utf8,
            Self::Blocks => DataType::List(element(DataType::Struct(block_fields()))),
            Self::Acl => DataType::List(element(DataType::Utf8)),
        }
    }

    pub(super) fn is_nullable(self) -> bool {
        !matches!(self, Self::Int(_) | Self::Flag(_) | Self::Blocks | Self::Acl)
    }
}

/// The name that Parquet's specification, and so Hive, expects.
fn element(data_type: DataType) -> FieldRef {
    Arc::new(Field::new("element", data_type, false))
}

fn block_fields() -> Fields {
    ["id", "generation_stamp", "size"]
        .into_iter()
        .map(|name| Field::new(name, DataType::Int64, false))
        .collect()
}

/// The values of one column. Each kind of cell uses the lists that it needs.
pub(super) struct Builder {
    cell: Cell,
    numbers: Vec<i64>,
    text: Vec<u8>,
    text_ends: Vec<i32>,
    list_ends: Vec<i32>,
    has_value: Vec<bool>,
}

impl Builder {
    pub(super) fn new(cell: Cell, rows: usize) -> Self {
        let is_text = matches!(cell, Cell::Text(_));
        let mut text_ends = Vec::with_capacity(if is_text { rows + 1 } else { 1 });
        text_ends.push(0);
        Self {
            cell,
            numbers: Vec::with_capacity(if is_text { 0 } else { rows }),
            text: Vec::with_capacity(if is_text { rows * 16 } else { 0 }),
            text_ends,
            list_ends: vec![0],
            has_value: Vec::with_capacity(rows),
        }
    }

    pub(super) fn extend(&mut self, entries: &[Entry<'_>], totals: Option<&DirectoryTotals<'_>>) {
        match self.cell {
            Cell::Long(value) => self.extend_numbers(entries, value),
            Cell::Int(value) => {
                self.numbers.extend(entries.iter().map(|entry| i64::from(value(entry))))
            }
            Cell::Time(value) => self.extend_numbers(entries, |entry| {
                value(entry).filter(|time| time.unsigned_abs() <= LATEST_TIME)
            }),
            Cell::Flag(value) => {
                self.numbers.extend(entries.iter().map(|entry| i64::from(value(entry))))
            }
            Cell::Total(value) => self.extend_numbers(entries, |entry| {
                let totals = totals.filter(|_| entry.kind() == InodeType::Directory)?;
                Some(signed(value(totals.of(entry))))
            }),
            Cell::Text(write) => {
                let has_value = grow(&mut self.has_value, entries.len());
                self.text_ends.extend(entries.iter().zip(has_value).map(|(entry, has_value)| {
                    *has_value = write(entry, &mut self.text).is_some();
                    self.text.len() as i32
                }));
            }
            Cell::Blocks => self.list_ends.extend(entries.iter().map(|entry| {
                entry.blocks().for_each(|block| {
                    self.numbers.extend([
                        block.id,
                        block.generation_stamp as i64,
                        block.size as i64,
                    ]);
                });
                (self.numbers.len() / 3) as i32
            })),
            Cell::Acl => self.list_ends.extend(entries.iter().map(|entry| {
                for acl_entry in entry.acl() {
                    self.text.extend_from_slice(acl_entry.to_string().as_bytes());
                    self.text_ends.push(self.text.len() as i32);
                }
                self.text_ends.len() as i32 - 1
            })),
        }
    }

    #[inline(always)]
    fn extend_numbers(&mut self, entries: &[Entry<'_>], value: impl Fn(&Entry<'_>) -> Option<i64>) {
        let has_value = grow(&mut self.has_value, entries.len());
        self.numbers.extend(entries.iter().zip(has_value).map(|(entry, has_value)| {
            let number = value(entry);
            *has_value = number.is_some();
            number.unwrap_or(0)
        }));
    }

    /// Whether its text has outgrown Arrow's offsets, even allowing for mending bad UTF-8.
    pub(super) fn is_too_large(&self) -> bool {
        self.text.len() > i32::MAX as usize / 3
    }

    pub(super) fn finish(self) -> Result<ArrayRef, ArrowError> {
        let Self { cell, numbers, text, text_ends, list_ends, has_value } = self;
        let nulls = has_value.contains(&false).then(|| {
            NullBuffer::new(BooleanBuffer::collect_bool(has_value.len(), |row| has_value[row]))
        });
        let list = |values: ArrayRef| {
            let offsets = OffsetBuffer::new(list_ends.into());
            ListArray::try_new(element(values.data_type().clone()), offsets, values, None)
        };
        Ok(match cell {
            Cell::Long(_) | Cell::Total(_) => Arc::new(Int64Array::new(numbers.into(), nulls)),
            Cell::Int(_) => {
                Arc::new(Int32Array::from_iter_values(numbers.iter().map(|&number| number as i32)))
            }
            Cell::Time(_) => {
                Arc::new(TimestampMillisecondArray::new(numbers.into(), nulls).with_timezone("UTC"))
            }
            Cell::Flag(_) => {
                Arc::new(BooleanArray::new(numbers.iter().map(|&flag| flag != 0).collect(), None))
            }
            Cell::Text(_) => strings(text, text_ends, nulls),
            Cell::Acl => Arc::new(list(strings(text, text_ends, nulls))?),
            Cell::Blocks => {
                let field = |position: usize| {
                    let values = numbers.as_chunks::<3>().0.iter().map(|block| block[position]);
                    Arc::new(Int64Array::from_iter_values(values)) as ArrayRef
                };
                Arc::new(list(Arc::new(StructArray::try_new(
                    block_fields(),
                    (0..3).map(field).collect(),
                    None,
                )?))?)
            }
        })
    }
}

/// Adds so many flags, and gives them to be set.
fn grow(flags: &mut Vec<bool>, more: usize) -> &mut [bool] {
    let start = flags.len();
    flags.resize(start + more, false);
    &mut flags[start..]
}

/// Bytes that are not UTF-8 become U+FFFD.
fn strings(text: Vec<u8>, ends: Vec<i32>, nulls: Option<NullBuffer>) -> ArrayRef {
    let (offsets, text) = (OffsetBuffer::new(ends.into()), Buffer::from_vec(text));
    let valid = StringArray::try_new(offsets.clone(), text.clone(), nulls.clone());
    Arc::new(valid.unwrap_or_else(|_| {
        let value = |(row, ends): (usize, &[i32])| {
            let is_valid = nulls.as_ref().is_none_or(|nulls| nulls.is_valid(row));
            is_valid.then(|| String::from_utf8_lossy(&text[ends[0] as usize..ends[1] as usize]))
        };
        offsets.windows(2).enumerate().map(value).collect()
    }))
}
