//! Decoded columns: comparing runs of rows in place.

use std::ops::Range;

use arrow_array::cast::AsArray;
use arrow_array::{Array, ArrayRef};
use arrow_buffer::{Buffer, NullBuffer, OffsetBuffer};
use arrow_schema::DataType;

use super::strings::Strings;

/// Rows are compared so many at a time at most, since a difference wastes the whole try.
const LONGEST_STRIDE: usize = 256;

/// The buffers of an array whose leaves are physical types, in the order of its
/// [`Shape`](super::Shape).
#[derive(Debug)]
pub(crate) struct Column {
    pub(super) rows: usize,
    pub(super) nulls: Option<NullBuffer>,
    pub(super) values: Values,
}

#[derive(Debug)]
pub(super) enum Values {
    Fixed {
        width: usize,
        bytes: Buffer,
    },
    Strings(Strings),
    /// Each item has a value in each part: one for a list, two for a map.
    List {
        offsets: OffsetBuffer<i32>,
        parts: Vec<Column>,
    },
    Struct(Vec<Column>),
}

impl Column {
    pub(super) fn new(array: &dyn Array) -> Self {
        let list = |offsets: &OffsetBuffer<i32>, parts: &[ArrayRef]| Values::List {
            offsets: offsets.clone(),
            parts: parts.iter().map(|part| Self::new(part)).collect(),
        };
        let values = match array.data_type() {
            DataType::Struct(fields) => {
                let mut named: Vec<_> = fields.iter().zip(array.as_struct().columns()).collect();
                named.sort_by_key(|(field, _)| field.name());
                Values::Struct(named.into_iter().map(|(_, array)| Self::new(array)).collect())
            }
            DataType::List(_) => {
                let array = array.as_list();
                list(array.offsets(), std::slice::from_ref(array.values()))
            }
            DataType::Map(..) => list(array.as_map().offsets(), array.as_map().entries().columns()),
            DataType::BinaryView => Values::Strings(Strings(array.as_binary_view().clone())),
            DataType::Boolean => {
                let bytes: Vec<_> = array.as_boolean().values().iter().map(u8::from).collect();
                Values::Fixed { width: 1, bytes: bytes.into() }
            }
            DataType::FixedSizeBinary(width) => {
                let bytes = array.as_fixed_size_binary().values().clone();
                Values::Fixed { width: *width as usize, bytes }
            }
            primitive => {
                let (data, width) = (array.to_data(), primitive.primitive_width().unwrap_or(0));
                let bytes = data.buffers().first().map(|bytes| bytes.slice(data.offset() * width));
                Values::Fixed { width, bytes: bytes.unwrap_or_default() }
            }
        };
        let nulls = array.nulls().filter(|nulls| nulls.null_count() > 0).cloned();
        Self { rows: array.len(), nulls, values }
    }

    /// The fields, if it is a struct.
    pub(super) fn fields(&self) -> &[Self] {
        if let Values::Struct(fields) = &self.values { fields } else { &[] }
    }

    #[inline(always)]
    fn is_null(&self, row: usize) -> bool {
        self.nulls.as_ref().is_some_and(|nulls| nulls.is_null(row))
    }

    /// The bytes of a leaf that is not null.
    #[inline]
    pub(super) fn cell(&self, row: usize) -> Option<&[u8]> {
        match &self.values {
            _ if self.is_null(row) => None,
            Values::Fixed { width, bytes } => Some(&bytes[row * width..][..*width]),
            Values::Strings(strings) => Some(strings.get(row)),
            Values::List { .. } | Values::Struct(_) => None,
        }
    }

    /// How many rows, up to `most`, are the same here and in a column of the same shape.
    pub(crate) fn identical_rows(
        &self,
        start: usize,
        other: &Self,
        other_start: usize,
        most: usize,
    ) -> usize {
        let (mut same, mut stride, mut is_growing) = (0, 1, true);
        while same < most && stride > 0 {
            stride = stride.min(most - same).min(LONGEST_STRIDE);
            if self.is_same(start + same, other, other_start + same, stride) {
                same += stride;
                stride *= if is_growing { 4 } else { 1 };
            } else {
                (stride, is_growing) = (stride / 2, false);
            }
        }
        same
    }

    fn is_same(&self, start: usize, other: &Self, other_start: usize, rows: usize) -> bool {
        let pairs = || (start..start + rows).zip(other_start..);
        let has_same_nulls = match (&self.nulls, &other.nulls) {
            (None, None) => return self.has_same_values(start, other, other_start, rows),
            (Some(ours), Some(theirs)) if rows > 16 => {
                ours.inner().slice(start, rows) == theirs.inner().slice(other_start, rows)
            }
            _ => pairs().all(|(row, other_row)| self.is_null(row) == other.is_null(other_row)),
        };
        // What lies under a null means nothing, so it may differ.
        let is_same_row =
            |(row, other_row)| self.is_null(row) || self.has_same_values(row, other, other_row, 1);
        has_same_nulls
            && (rows > 1 && self.has_same_values(start, other, other_start, rows)
                || pairs().all(is_same_row))
    }

    fn has_same_values(&self, start: usize, other: &Self, other_start: usize, rows: usize) -> bool {
        let extents = |ours: &[i32], theirs: &[i32]| {
            let shift = theirs[other_start] - ours[start];
            let pairs = ours[start..=start + rows].iter().zip(&theirs[other_start..]);
            let mismatch =
                pairs.fold(0, |mismatch, (ours, theirs)| mismatch | (theirs - ours) ^ shift);
            (mismatch == 0).then(|| (extent(ours, start, rows), extent(theirs, other_start, rows)))
        };
        let all_same = |ours: &[Self], start, theirs: &[Self], other_start, rows| {
            ours.iter()
                .zip(theirs)
                .all(|(ours, theirs)| ours.is_same(start, theirs, other_start, rows))
        };
        match (&self.values, &other.values) {
            (Values::Fixed { width, bytes }, Values::Fixed { bytes: theirs, .. }) => {
                bytes[start * width..][..rows * width]
                    == theirs[other_start * width..][..rows * width]
            }
            (Values::Strings(ours), Values::Strings(theirs)) => {
                ours.are_same(start, theirs, other_start, rows)
            }
            (Values::List { offsets, parts }, Values::List { offsets: others, parts: theirs }) => {
                extents(offsets, others).is_some_and(|(here, there)| {
                    all_same(parts, here.start, theirs, there.start, here.len())
                })
            }
            (Values::Struct(ours), Values::Struct(theirs)) => {
                all_same(ours, start, theirs, other_start, rows)
            }
            _ => false,
        }
    }
}

#[inline(always)]
pub(super) fn extent(offsets: &[i32], start: usize, rows: usize) -> Range<usize> {
    offsets[start] as usize..offsets[start + rows] as usize
}
