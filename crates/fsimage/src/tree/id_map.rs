//! A map from inode ids to small numbers, in 14 to 16 bytes an id however sparse the ids are.
//!
//! Entries are grouped by the low bits of their id. A NameNode writes inodes in the order of just
//! those bits, so a pass over an image goes through the map from front to back and rarely misses
//! the cache, as it would at every step with a scattering hash.

use crate::error::{Decoded, Fault};

/// Groups longer than this are sorted, so that no choice of ids makes look-ups slow.
const SHORT_GROUP: usize = 8;

/// The halves of an id, then the value: as a tuple it would be padded to 16 bytes.
type Slot = [u32; 3];

#[derive(Debug)]
pub(crate) struct IdMap {
    /// Where each group starts in `slots`, and where the last one ends.
    starts: Vec<u32>,
    slots: Vec<Slot>,
    mask: usize,
}

/// Takes the entries of a map that is being built.
pub(crate) struct Filler {
    map: IdMap,
    is_counting: bool,
}

impl Filler {
    #[inline(always)]
    pub(crate) fn add(&mut self, id: u64, value: u32) {
        let group = self.map.group(id);
        let bound = &mut self.map.starts[group];
        if self.is_counting {
            *bound += 1;
        } else {
            *bound -= 1;
            self.map.slots[*bound as usize] = [id as u32, (id >> 32) as u32, value];
        }
    }
}

impl IdMap {
    /// Builds a map of at most `most` entries. `fill` is called twice, and must add the same ones.
    pub(crate) fn build(most: usize, fill: impl Fn(&mut Filler) -> Decoded<()>) -> Decoded<Self> {
        if most >= u32::MAX as usize {
            return Err(Fault::damage("there are more inodes than the limit of 4 billion"));
        }
        let groups = (most / 2).next_power_of_two();
        let map = Self { starts: vec![0; groups + 1], slots: Vec::new(), mask: groups - 1 };
        let mut filler = Filler { map, is_counting: true };
        fill(&mut filler)?;

        let (mut end, mut long_groups) = (0, Vec::new());
        for bound in &mut filler.map.starts {
            if *bound as usize > SHORT_GROUP {
                long_groups.push(end as usize..(end + *bound) as usize);
            }
            end += *bound;
            *bound = end;
        }
        filler.map.slots = vec![[0; 3]; end as usize];
        filler.is_counting = false;
        fill(&mut filler)?;

        let mut map = filler.map;
        long_groups.into_iter().for_each(|group| map.slots[group].sort_unstable_by_key(id_of));
        Ok(map)
    }

    /// A map from each id to its position in `ids`.
    pub(crate) fn of_positions(ids: &[u64]) -> Decoded<Self> {
        Self::build(ids.len(), |filler| {
            ids.iter().zip(0..).for_each(|(&id, position)| filler.add(id, position));
            Ok(())
        })
    }

    #[inline(always)]
    fn group(&self, id: u64) -> usize {
        (id ^ id >> 32) as usize & self.mask
    }

    pub(crate) fn len(&self) -> usize {
        self.slots.len()
    }

    /// A number below [`len`](Self::len) that only this id has, and its value.
    #[inline(always)]
    pub(crate) fn find(&self, id: u64) -> Option<(usize, u32)> {
        let group = self.group(id);
        let start = self.starts[group] as usize;
        let slots = &self.slots[start..self.starts[group + 1] as usize];
        let at = match slots.len() {
            ..=SHORT_GROUP => slots.iter().position(|slot| id_of(slot) == id)?,
            _ => slots.binary_search_by_key(&id, id_of).ok()?,
        };
        Some((start + at, slots[at][2]))
    }

    #[inline(always)]
    pub(crate) fn get(&self, id: u64) -> Option<u32> {
        self.find(id).map(|(_, value)| value)
    }

    /// Every id that was added, in the order of the numbers that [`find`](Self::find) gives.
    pub(crate) fn ids(&self) -> impl Iterator<Item = u64> {
        self.slots.iter().map(id_of)
    }

    /// An id that was added more than once.
    pub(crate) fn repeated_id(&self) -> Option<u64> {
        let is_hidden =
            |&(slot, id): &(usize, u64)| self.find(id).is_some_and(|(found, _)| found != slot);
        self.ids().enumerate().find(is_hidden).map(|(_, id)| id)
    }
}

#[inline(always)]
fn id_of(slot: &Slot) -> u64 {
    u64::from(slot[0]) | u64::from(slot[1]) << 32
}

#[cfg(test)]
mod tests {
    use std::collections::BTreeSet;

    use proptest::prelude::*;

    use super::*;

    proptest! {
        #![proptest_config(ProptestConfig::with_cases(64))]

        #[test]
        fn finds_what_was_added_and_nothing_else(
            numbers in proptest::collection::vec(any::<u16>(), 0..300),
            shift in 0..48_u32,
        ) {
            let ids: BTreeSet<_> = numbers.iter().map(|&number| u64::from(number) << shift).collect();
            let mut listed: Vec<_> = ids.iter().copied().rev().collect();
            let map = IdMap::of_positions(&listed).unwrap();
            for (position, &id) in (0..).zip(&listed) {
                prop_assert_eq!(map.get(id), Some(position));
                prop_assert_eq!(map.get(id + 1).is_some(), ids.contains(&(id + 1)));
            }
            prop_assert_eq!(map.repeated_id(), None);
            listed.extend(ids.first());
            prop_assert_eq!(IdMap::of_positions(&listed).unwrap().repeated_id(), ids.first().copied());
        }
    }
}
