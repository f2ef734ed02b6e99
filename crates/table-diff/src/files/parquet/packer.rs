//! From columns to rows, in the form that [`Shape`](super::Shape) reads.
//!
//! Going down one column for many rows is several times quicker than going along one row. Each row
//! of a window therefore gets a slot of the same size, which the columns fill in turn.

use std::ops::Range;

use arrow_buffer::NullBuffer;
use hadoop_io::wire::write_varint;

use super::column::{Column, Values, extent};

/// A window stays in the processor's nearest cache.
const WINDOW_BYTES: usize = 24 << 10;

/// Copying this many bytes, of which only some count, is quicker than copying a varying number.
const SHORT_STRING: usize = 32;
const SHORT_NUMBER: usize = 8;

/// What such a copy may write beyond a row's end.
const OVERSHOOT: usize = 1 + SHORT_STRING;

/// Rows asked for with gaps up to this are taken for a run, which the next window should cover.
const WIDEST_GAP: usize = 4;

/// Packs the rows of one column, some ahead of need.
#[derive(Debug, Default)]
pub(crate) struct Packer {
    slots: Vec<u8>,
    slot_size: usize,
    /// The size that the next window's slots are guessed to need.
    next_slot_size: usize,
    /// One for each row of the window.
    cells: Vec<Cell>,
    window: Range<usize>,
    /// How many rows the last window was meant to have.
    reach: usize,
}

/// An item of a column, and where in the slots it goes. Packing it moves `at` to its end.
#[derive(Clone, Copy, Debug)]
struct Cell {
    item: usize,
    at: usize,
}

impl Packer {
    /// Must be called before it is given another column.
    pub(crate) fn forget(&mut self) {
        self.window = 0..0;
    }

    #[inline]
    pub(crate) fn row(&mut self, column: &Column, row: usize) -> &[u8] {
        if !self.window.contains(&row) {
            self.pack_from(column, row);
        }
        let slot = row - self.window.start;
        &self.slots[slot * self.slot_size..self.cells[slot].at]
    }

    #[inline(never)]
    fn pack_from(&mut self, column: &Column, first: usize) {
        let is_run = first.wrapping_sub(self.window.end) <= WIDEST_GAP;
        self.reach = if is_run { (2 * self.reach).clamp(1, WINDOW_BYTES) } else { 1 };
        loop {
            let size = self.next_slot_size.max(OVERSHOOT);
            let rows = (WINDOW_BYTES / size).clamp(1, self.reach).min(column.rows - first);
            self.slots.resize(self.slots.len().max(rows * size), 0);
            self.cells.clear();
            self.cells.extend((0..rows).map(|slot| Cell { item: first + slot, at: slot * size }));
            pack(column, &mut self.cells, &mut self.slots);

            let lengths = self.cells.iter().enumerate().map(|(slot, cell)| cell.at - slot * size);
            let needed = lengths.max().unwrap_or(0) + OVERSHOOT;
            self.next_slot_size = (needed + needed / 8).max(size - size / 8);
            // Otherwise a row has run into the next, but it has shown how long it is.
            if needed <= size {
                (self.window, self.slot_size) = (first..first + rows, size);
                return;
            }
        }
    }
}

/// Packs one item for each of `cells`, which are of different rows. What would go beyond the end of
/// `slots` is only measured.
fn pack(column: &Column, cells: &mut [Cell], slots: &mut [u8]) {
    let nulls = column.nulls.as_ref();
    match &column.values {
        Values::Fixed { width, bytes } => {
            let (width, bytes) = (*width, bytes.as_slice());
            put_each(nulls, cells, slots, |item, room| {
                put_value::<SHORT_NUMBER>(&bytes[item * width..], width, room)
            });
        }
        Values::Strings(strings) => {
            let tail_of = strings.with_tails();
            put_each(
                nulls,
                cells,
                slots,
                #[inline(always)]
                |item, room| {
                    let (tail, length) = tail_of(item);
                    put_value::<SHORT_STRING>(tail, length, room)
                },
            );
        }
        Values::Struct(fields) => {
            put_each(nulls, cells, slots, |_, room| put_count(1, room));
            match nulls {
                None => fields.iter().for_each(|field| pack(field, cells, slots)),
                Some(_) => pack_items(fields, nulls, |item| item..item + 1, cells, slots),
            }
        }
        Values::List { offsets, parts } => {
            let items_of = |item| extent(offsets, item, 1);
            put_each(nulls, cells, slots, |item, room| put_count(items_of(item).len(), room));
            pack_items(parts, nulls, items_of, cells, slots);
        }
    }
}

/// Packs the first inner item of each cell, then the second of each that has one, and so on.
fn pack_items(
    parts: &[Column],
    nulls: Option<&NullBuffer>,
    items_of: impl Fn(usize) -> Range<usize>,
    cells: &mut [Cell],
    slots: &mut [u8],
) {
    // For each inner cell, the position of its outer one and where that one's items end.
    let (mut inner, mut owners) =
        (Vec::with_capacity(cells.len()), Vec::with_capacity(cells.len()));
    for (position, cell) in cells.iter().enumerate() {
        let items = items_of(cell.item);
        if !items.is_empty() && nulls.is_none_or(|nulls| nulls.is_valid(cell.item)) {
            inner.push(Cell { item: items.start, at: cell.at });
            owners.push((position, items.end));
        }
    }
    while !inner.is_empty() {
        parts.iter().for_each(|part| pack(part, &mut inner, slots));
        let mut kept = 0;
        for position in 0..inner.len() {
            let (Cell { item, at }, (owner, end)) = (inner[position], owners[position]);
            cells[owner].at = at;
            (inner[kept], owners[kept]) = (Cell { item: item + 1, at }, (owner, end));
            kept += usize::from(item + 1 < end);
        }
        inner.truncate(kept);
    }
}

/// `put` writes an item that is not null, and gives its length.
#[inline(always)]
fn put_each(
    nulls: Option<&NullBuffer>,
    cells: &mut [Cell],
    slots: &mut [u8],
    put: impl Fn(usize, &mut [u8]) -> usize,
) {
    match nulls {
        None => {
            for cell in cells {
                cell.at += put(cell.item, slots.get_mut(cell.at..).unwrap_or_default());
            }
        }
        Some(nulls) => {
            for cell in cells {
                let room = slots.get_mut(cell.at..).unwrap_or_default();
                cell.at += if nulls.is_valid(cell.item) {
                    put(cell.item, room)
                } else {
                    put_byte(0, room)
                };
            }
        }
    }
}

/// Writes the first `length` bytes of `tail`, after their count.
#[inline(always)]
fn put_value<const SHORT: usize>(tail: &[u8], length: usize, room: &mut [u8]) -> usize {
    if let (Some(padded), [count, rest @ ..]) = (tail.first_chunk::<SHORT>(), &mut *room)
        && let Some(rest) = rest.first_chunk_mut()
        && length <= SHORT
    {
        (*count, *rest) = (length as u8 + 1, *padded);
        return 1 + length;
    }
    put_long_value(&tail[..length], room)
}

#[inline(never)]
fn put_long_value(value: &[u8], room: &mut [u8]) -> usize {
    let start = put_count(value.len(), room);
    put_bytes(value, room.get_mut(start..).unwrap_or_default()) + start
}

#[inline(always)]
fn put_count(count: usize, room: &mut [u8]) -> usize {
    #[cold]
    fn put_large(count: usize, room: &mut [u8]) -> usize {
        let mut varint = Vec::new();
        write_varint(&mut varint, count as u64 + 1);
        put_bytes(&varint, room)
    }
    if count < 0x7f { put_byte(count as u8 + 1, room) } else { put_large(count, room) }
}

#[inline(always)]
fn put_byte(byte: u8, room: &mut [u8]) -> usize {
    put_bytes(&[byte], room)
}

#[inline(always)]
fn put_bytes(bytes: &[u8], room: &mut [u8]) -> usize {
    if let Some(room) = room.get_mut(..bytes.len()) {
        room.copy_from_slice(bytes);
    }
    bytes.len()
}

#[cfg(test)]
mod tests {
    use arrow_array::builder::{BinaryViewBuilder, ListBuilder};
    use proptest::prelude::*;

    use super::*;

    /// A list of strings, given by their lengths. Either may be null.
    type Row = Option<Vec<Option<usize>>>;

    fn text(row: usize, length: usize) -> Vec<u8> {
        (row..row + length).map(|byte| byte as u8).collect()
    }

    fn expected(number: usize, row: &Row) -> Vec<u8> {
        let mut packed = Vec::new();
        write_varint(&mut packed, row.as_ref().map_or(0, |items| items.len() as u64 + 1));
        for item in row.iter().flatten() {
            write_varint(&mut packed, item.map_or(0, |length| length as u64 + 1));
            packed.extend(text(number, item.unwrap_or(0)));
        }
        packed
    }

    fn row() -> impl Strategy<Value = Row> {
        let length =
            prop_oneof![30 => 0..40_usize, 2 => 120..135_usize, 1 => Just(2 * WINDOW_BYTES)];
        prop::option::of(prop::collection::vec(prop::option::of(length), 0..4))
    }

    proptest! {
        #![proptest_config(ProptestConfig::with_cases(100))]

        #[test]
        fn a_row_is_the_same_whatever_was_asked_for_before(
            rows in prop::collection::vec(row(), 1..60),
            steps in prop::collection::vec(prop_oneof![9 => Just(1), 1 => 0..60_usize], 80),
        ) {
            let mut lists = ListBuilder::new(BinaryViewBuilder::new());
            for (number, row) in rows.iter().enumerate() {
                let texts = |items: Vec<Option<usize>>| {
                    items.into_iter().map(move |item| item.map(|length| text(number, length)))
                };
                lists.append_option(row.clone().map(texts));
            }
            let (column, mut packer, mut at) = (Column::new(&lists.finish()), Packer::default(), 0);
            for step in steps {
                prop_assert_eq!(packer.row(&column, at), expected(at, &rows[at]));
                at = (at + step) % rows.len();
            }
        }
    }
}
