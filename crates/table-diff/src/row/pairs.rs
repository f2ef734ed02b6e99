//! The fields of two maps, side by side.

use std::cmp::Ordering;

use super::{Encoded, Fields, common_length};

/// A name, and its value in each map.
type Pair<'a> = (&'a [u8], [Option<Encoded<'a>>; 2]);

/// Every name in either map.
pub(crate) fn pair_up(mut maps: [Fields<'_>; 2]) -> impl Iterator<Item = Pair<'_>> {
    std::iter::from_fn(move || take_pair(&mut maps))
}

/// Every name whose value is not the same in both maps.
pub(crate) fn differing_pairs(mut maps: [Fields<'_>; 2]) -> impl Iterator<Item = Pair<'_>> {
    std::iter::from_fn(move || {
        let [left, right] = maps.map(|map| map.0);
        let same = common_length(left, right);
        if same == left.len().max(right.len()) {
            return None;
        }
        // The fields that lie wholly within the same bytes need to be read on one side only.
        let mut shared = Fields(&left[..same]);
        while shared.take().is_some() {}
        maps = maps.map(|map| Fields(&map.0[same - shared.0.len()..]));
        take_pair(&mut maps)
    })
}

#[inline]
fn take_pair<'a>(maps: &mut [Fields<'a>; 2]) -> Option<Pair<'a>> {
    let mut rests = *maps;
    let [left, right] = [rests[0].take(), rests[1].take()];
    let order = match (left, right) {
        (Some(left), Some(right)) => left.0.cmp(right.0),
        (Some(_), None) => Ordering::Less,
        (None, _) => Ordering::Greater,
    };
    let pair = [left.filter(|_| order.is_le()), right.filter(|_| order.is_ge())];
    (0..2).filter(|&side| pair[side].is_some()).for_each(|side| maps[side] = rests[side]);
    Some((pair[0].or(pair[1])?.0, pair.map(|field| Some(field?.1))))
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;
    use crate::{Row, Value};

    proptest! {
        #![proptest_config(ProptestConfig::with_cases(1000))]

        #[test]
        fn only_equal_fields_are_passed_over(
            maps in prop::array::uniform2(prop::collection::btree_map("[ab]{1,2}", "(x{9})?y?", 0..6)),
        ) {
            let rows = maps.map(|map| {
                let fields = map.iter().map(|(name, text)| (&**name, Value::String(text.as_bytes())));
                Row::from_fields(fields).unwrap()
            });
            let maps = rows.each_ref().map(Row::fields);
            let expected = pair_up(maps).filter(|(_, [left, right])| left != right);
            prop_assert!(differing_pairs(maps).eq(expected));
        }
    }
}
