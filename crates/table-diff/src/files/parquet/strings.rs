//! Values of varying length, left where they are in their pages.

use arrow_array::BinaryViewArray;

/// The bytes of a view, and how many of them say the value's length.
const VIEW_SIZE: usize = size_of::<u128>();
const LENGTH_SIZE: usize = size_of::<u32>();

/// A value up to this long stands in its view.
const LONGEST_INLINE: u32 = (VIEW_SIZE - LENGTH_SIZE) as u32;

/// Values that lie further apart than this are long, or scattered over a dictionary. Either way,
/// they are best compared one by one.
const LONGEST_STEP: usize = 256;

#[derive(Debug)]
pub(super) struct Strings(pub(super) BinaryViewArray);

/// Arrow's 16 bytes for one value.
#[derive(Clone, Copy)]
struct View(u128);

impl Strings {
    #[inline(always)]
    pub(super) fn get(&self, row: usize) -> &[u8] {
        self.0.value(row)
    }

    /// Gives for a row the bytes from its value's start to the end of its buffer, and its length.
    #[inline(always)]
    pub(super) fn with_tails<'a>(&'a self) -> impl Fn(usize) -> (&'a [u8], usize) {
        let (views, pages) = (&self.0.views()[..], &self.0.data_buffers()[..]);
        let inline = self.0.views().inner().as_slice();
        #[inline(always)]
        move |row| {
            let view = View(views[row]);
            let tail = match view.is_long() {
                true => &pages[view.page()][view.offset()..],
                false => &inline[row * VIEW_SIZE + LENGTH_SIZE..],
            };
            (tail, view.length() as usize)
        }
    }

    /// Whether `rows` values are the same here and in `other`.
    pub(super) fn are_same(
        &self,
        start: usize,
        other: &Self,
        other_start: usize,
        rows: usize,
    ) -> bool {
        let (ours, theirs) =
            (&self.0.views()[start..][..rows], &other.0.views()[other_start..][..rows]);
        let pairs = || ours.iter().zip(theirs).map(|(&ours, &theirs)| (View(ours), View(theirs)));
        let Some(first) = pairs().find(|(ours, _)| ours.is_long()) else { return ours == theirs };
        let last = pairs().rfind(|(ours, _)| ours.is_long()).unwrap_or(first);

        // In a plain page the values follow each other, so one comparison can cover them all.
        let (begin, end) = (first.0.position(), last.0.position() + u64::from(last.0.length()));
        let shift = first.1.position().wrapping_sub(begin);
        let (mut heads_differ, mut is_laid_out_alike) = (0, first.0.page() == last.0.page());
        let mut passed = begin;
        for (ours, theirs) in pairs() {
            heads_differ |= ours.head() ^ theirs.head();
            let moved = theirs.position().wrapping_sub(ours.position());
            if ours.is_long() {
                is_laid_out_alike &= (moved == shift) & (ours.position() >= passed);
                passed = ours.position() + u64::from(ours.length());
            } else {
                is_laid_out_alike &= moved == 0;
            }
        }
        let is_same_stretch = || {
            let length = (end - begin) as usize;
            length <= rows * LONGEST_STEP
                && other.tail(first.1).starts_with(&self.tail(first.0)[..length])
        };
        heads_differ == 0
            && (is_laid_out_alike && is_same_stretch()
                || (0..rows).all(|row| self.get(start + row) == other.get(other_start + row)))
    }

    /// From the start of a long value to the end of its page.
    fn tail(&self, view: View) -> &[u8] {
        &self.0.data_buffers()[view.page()][view.offset()..]
    }
}

impl View {
    #[inline(always)]
    fn length(self) -> u32 {
        self.0 as u32
    }

    #[inline(always)]
    fn is_long(self) -> bool {
        self.length() > LONGEST_INLINE
    }

    /// The length and the first four bytes.
    #[inline(always)]
    fn head(self) -> u64 {
        self.0 as u64
    }

    /// The page and then the offset of a long value, or the last eight bytes of a short one.
    #[inline(always)]
    fn position(self) -> u64 {
        ((self.0 >> 64) as u64).rotate_left(32)
    }

    #[inline(always)]
    fn page(self) -> usize {
        (self.position() >> 32) as usize
    }

    #[inline(always)]
    fn offset(self) -> usize {
        self.position() as u32 as usize
    }
}

#[cfg(test)]
mod tests {
    use arrow_array::builder::BinaryViewBuilder;
    use proptest::prelude::*;

    use super::*;

    /// In pages of `page_size` bytes, with equal values stored once if it `is_dictionary`.
    fn strings(values: &[String], (page_size, is_dictionary): (u32, bool)) -> Strings {
        let builder = BinaryViewBuilder::new().with_fixed_block_size(page_size);
        let mut builder = if is_dictionary { builder.with_deduplicate_strings() } else { builder };
        values.iter().for_each(|value| builder.append_value(value));
        Strings(builder.finish())
    }

    proptest! {
        #![proptest_config(ProptestConfig::with_cases(3000))]

        #[test]
        fn runs_are_the_same_only_if_each_value_is(
            values in prop::collection::vec("(a{5}|a{11}|a{20})?[ab]{0,2}", 1..8),
            before in prop::collection::vec("a{20}[ab]", 0..3),
            change in prop::option::of((any::<prop::sample::Index>(), "[ab]")),
            layouts in prop::array::uniform2((prop::sample::select(&[30, 70, 999][..]), any::<bool>())),
        ) {
            let mut changed = values.clone();
            if let Some((at, end)) = change {
                let value = at.get_mut(&mut changed);
                value.pop();
                value.push_str(&end);
            }
            let ours = strings(&values, layouts[0]);
            let theirs = strings(&[&before[..], &changed].concat(), layouts[1]);
            let is_same = ours.are_same(0, &theirs, before.len(), values.len());
            prop_assert_eq!(is_same, values == changed);
        }
    }
}
