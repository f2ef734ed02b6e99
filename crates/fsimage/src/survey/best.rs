//! The first few of many things, in bounded memory.

use super::{Report, SurveyOptions};
use crate::{Error, Result};

/// Keeps the items with the lowest keys. No two keys may be equal, so that which ones are kept does
/// not depend on the order in which they come.
pub(super) struct Best<K, T> {
    most: usize,
    items: Vec<(K, T)>,
    /// Nothing from this key up can be among the first.
    cutoff: Option<K>,
}

impl<K: Ord + Copy, T> Best<K, T> {
    pub(super) fn new(most: usize) -> Self {
        Self { most, items: Vec::new(), cutoff: None }
    }

    #[inline]
    pub(super) fn offer(&mut self, key: K, item: impl FnOnce() -> T) {
        if self.cutoff.is_none_or(|cutoff| key < cutoff) {
            self.items.push((key, item()));
            if self.items.len() / 2 > self.most {
                self.cutoff =
                    Some(self.items.select_nth_unstable_by_key(self.most, |item| item.0).1.0);
                self.items.truncate(self.most);
            }
        }
    }

    pub(super) fn cutoff(&self) -> Option<K> {
        self.cutoff
    }

    /// The lowest key first.
    pub(super) fn into_sorted(mut self) -> Vec<(K, T)> {
        self.items.sort_unstable_by_key(|item| item.0);
        self.items.truncate(self.most);
        self.items
    }
}

/// Fails if a report would have more rows than the limit.
pub(super) fn check_rows(report: Report, rows: usize) -> Result<()> {
    let (name, most) = (report.name(), SurveyOptions::MOST_ROWS);
    if rows <= most {
        return Ok(());
    }
    Err(Error::BadOption(format!(
        "{name} has more than the limit of {most} rows: ask for the top rows or for part of the \
         tree, or export the image"
    )))
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    proptest! {
        #![proptest_config(ProptestConfig::with_cases(64))]

        #[test]
        fn keeps_what_sorting_would(numbers in proptest::collection::vec(0..50_u8, 0..200), most in 0..40_usize) {
            let mut keys: Vec<_> = numbers.into_iter().zip(0..).collect();
            let mut best = Best::new(most);
            keys.iter().for_each(|&key| best.offer(key, || ()));
            keys.sort_unstable();
            keys.truncate(most);
            prop_assert_eq!(best.into_sorted().into_iter().map(|(key, ())| key).collect::<Vec<(u8, u32)>>(), keys);
        }
    }
}
