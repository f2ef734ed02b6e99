//! Comparing strings of bytes by how they start, a word at a time.

/// The first eight bytes, padded with zeros, as a number that sorts as they do.
#[inline]
pub(crate) fn head(bytes: &[u8]) -> u64 {
    if let Some(word) = bytes.first_chunk() {
        return u64::from_be_bytes(*word);
    }
    let (Some(first), Some(last)) = (bytes.first_chunk(), bytes.last_chunk()) else {
        let placed = bytes.iter().zip([56, 48, 40]);
        return placed.fold(0, |head, (&byte, shift)| head | u64::from(byte) << shift);
    };
    let [first, last] = [first, last].map(|half| u64::from(u32::from_be_bytes(*half)));
    first << 32 | last << (64 - 8 * bytes.len())
}

/// For how many bytes two strings start alike.
#[inline]
pub(crate) fn common_length(left: &[u8], right: &[u8]) -> usize {
    let words = left.as_chunks::<8>().0.iter().zip(right.as_chunks::<8>().0);
    let whole = 8 * words.take_while(|(left, right)| left == right).count();
    let same_bits = (head(&left[whole..]) ^ head(&right[whole..])).leading_zeros() as usize;
    (whole + same_bits / 8).min(left.len()).min(right.len())
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    proptest! {
        #![proptest_config(ProptestConfig::with_cases(1000))]

        #[test]
        fn words_agree_with_bytes(
            start in prop::collection::vec(any::<u8>(), 0..20),
            ends in prop::array::uniform2(prop::collection::vec(0..2_u8, 0..10)),
        ) {
            let [left, right] = ends.map(|end| [&start[..], &end].concat());
            let padded = std::array::from_fn(|at| left.get(at).copied().unwrap_or(0));
            prop_assert_eq!(head(&left), u64::from_be_bytes(padded));
            let same = left.iter().zip(&right).take_while(|(left, right)| left == right).count();
            prop_assert_eq!(common_length(&left, &right), same);
        }
    }
}
