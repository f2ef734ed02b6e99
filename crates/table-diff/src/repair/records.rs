//! Operations on their way to a file.

use crate::Result;
use crate::compare::prefetch;
use crate::row::{common_length, head};

/// A value is fetched this many records before its turn.
const RECORDS_AHEAD: usize = 8;

/// Keys and their values, each back to back, so that a record costs no allocation.
#[derive(Default)]
pub(super) struct Records {
    keys: Vec<u8>,
    values: Vec<u8>,
    /// Where each key and value ends.
    ends: Vec<[usize; 2]>,
}

impl Records {
    /// Adds the key and the value that `write` appends.
    #[inline]
    pub(super) fn add_with(
        &mut self,
        write: impl FnOnce(&mut Vec<u8>, &mut Vec<u8>) -> Result<()>,
    ) -> Result<()> {
        write(&mut self.keys, &mut self.values)?;
        self.ends.push([self.keys.len(), self.values.len()]);
        Ok(())
    }

    pub(super) fn add(&mut self, [key, value]: [&[u8]; 2]) {
        self.keys.extend_from_slice(key);
        self.values.extend_from_slice(value);
        self.ends.push([self.keys.len(), self.values.len()]);
    }

    pub(super) fn len(&self) -> usize {
        self.ends.len()
    }

    /// The bytes of all keys and values.
    pub(super) fn size(&self) -> usize {
        self.keys.len() + self.values.len()
    }

    pub(super) fn clear(&mut self) {
        self.keys.clear();
        self.values.clear();
        self.ends.clear();
    }

    pub(super) fn iter(&self) -> impl Iterator<Item = [&[u8]; 2]> {
        (0..self.len()).map(|position| self.get(position))
    }

    /// In the order of the keys' bytes.
    pub(super) fn sorted(&self) -> impl Iterator<Item = [&[u8]; 2]> {
        // Keys tend to start alike. The bytes after that nearly always decide without a look-up.
        let keys = || self.iter().map(|[key, _]| key);
        let common = keys().reduce(|start, key| &start[..common_length(start, key)]);
        let common = common.map_or(0, <[u8]>::len);
        let mut order: Vec<_> = keys().map(|key| head(&key[common..])).zip(0..).collect();
        order.sort_unstable_by_key(|&(head, _)| head);
        for tied in order.chunk_by_mut(|left, right| left.0 == right.0) {
            tied.sort_unstable_by_key(|&(_, position)| self.get(position));
        }
        (0..order.len()).map(move |turn| {
            if let Some(&(_, later)) = order.get(turn + RECORDS_AHEAD) {
                self.get(later).iter().for_each(|bytes| prefetch(bytes, 0, bytes.len()));
            }
            self.get(order[turn].1)
        })
    }

    #[inline]
    fn get(&self, position: usize) -> [&[u8]; 2] {
        let start = position.checked_sub(1).map_or([0, 0], |before| self.ends[before]);
        let end = self.ends[position];
        [&self.keys[start[0]..end[0]], &self.values[start[1]..end[1]]]
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    proptest! {
        #[test]
        fn records_come_out_in_the_order_of_their_bytes(
            start in "k{0,12}",
            pairs in prop::collection::vec(("(a{8})?[\\x00ab]{0,3}", "[ab]{0,3}"), 0..30),
        ) {
            let mut pairs: Vec<_> =
                pairs.into_iter().map(|(key, value)| [start.clone() + &key, value]).collect();
            let mut records = Records::default();
            pairs.iter().for_each(|pair| records.add(pair.each_ref().map(String::as_bytes)));
            pairs.sort();
            let expected = pairs.iter().map(|pair| pair.each_ref().map(String::as_bytes));
            prop_assert!(records.sorted().eq(expected));
        }
    }
}
