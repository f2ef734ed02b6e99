//! `COMPRESS_TAGS`: a tag that was seen lately in a block is stored as the number of its slot.

use std::ops::Range;

use hadoop_io::wire::Cursor;

use crate::error::Parsed;

const SLOTS: usize = 127;
const NEW_ENTRY: u8 = 0xff;

#[derive(Default)]
pub(super) struct TagDictionary {
    slots: Vec<Slot>,
    clock: u64,
}

struct Slot {
    /// The tag with its length, where it was first written to the output.
    tag: Range<usize>,
    last_used: u64,
}

impl TagDictionary {
    /// Appends one cell's tags, of `length` bytes in all, to the block's `output`.
    pub(super) fn expand(
        &mut self,
        input: &mut Cursor<'_>,
        length: usize,
        output: &mut Vec<u8>,
    ) -> Parsed<()> {
        let end = output.len() + length;
        while output.len() < end {
            self.clock += 1;
            match input.u8()? {
                NEW_ENTRY => {
                    let (start, tag) = (output.len(), input.delimited()?);
                    output.extend_from_slice(&(tag.len() as u16).to_be_bytes());
                    output.extend_from_slice(tag);
                    // HBase gives no slot to a tag that lacks even a type.
                    if !tag.is_empty() {
                        self.add(start..output.len());
                    }
                }
                high => {
                    let number = u16::from_be_bytes([high, input.u8()?]);
                    let slot = self.slots.get_mut(usize::from(number));
                    let slot = slot.ok_or("a tag is not in the dictionary")?;
                    slot.last_used = self.clock;
                    output.extend_from_within(slot.tag.clone());
                }
            }
        }
        if output.len() == end { Ok(()) } else { Err("a cell's tags overrun their length".into()) }
    }

    fn add(&mut self, tag: Range<usize>) {
        let slot = Slot { tag, last_used: self.clock };
        if self.slots.len() < SLOTS {
            self.slots.push(slot);
        } else if let Some(oldest) = self.slots.iter_mut().min_by_key(|slot| slot.last_used) {
            *oldest = slot;
        }
    }
}
