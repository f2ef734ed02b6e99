//! When to learn a document's layout, and when to give it up.

use crate::json::Layout;

/// How many documents in a row must differ from the layout before it is given up.
const PATIENCE: usize = 8;

/// The most documents that are read without a layout before one is tried again.
const LONGEST_PAUSE: usize = 1024;

/// The layout that the next document is likely to have.
#[derive(Default)]
pub(super) struct Guess {
    pub(super) layout: Option<Layout>,
    /// Documents since the layout last fitted, or since it was given up.
    misses: usize,
    /// Grows each time a layout is given up, so that unlike documents pay little for the tries.
    pause: usize,
}

impl Guess {
    #[inline]
    pub(super) fn note_hit(&mut self) {
        self.misses = 0;
    }

    /// Notes that a document did not fit, and says whether its layout should be learnt.
    pub(super) fn note_miss(&mut self) -> bool {
        self.misses += 1;
        if self.layout.is_some() && self.misses >= PATIENCE {
            (self.layout, self.misses) = (None, 0);
            self.pause = (2 * self.pause + 1).min(LONGEST_PAUSE);
        }
        self.layout.is_none() && self.misses > self.pause
    }

    pub(super) fn learn(&mut self, layout: Layout) {
        (self.layout, self.misses) = (Some(layout), 0);
    }
}
