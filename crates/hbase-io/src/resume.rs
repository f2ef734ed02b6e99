//! Carrying a scan across regions and past failures, with no row lost or doubled.

use howdah_core::Context;

use crate::{Error, KeyRange, Result, Row, Rows};

/// Milliseconds to wait before each further try.
const WAITS_FOR_STORAGE: &[u64] = &[0, 20, 200];
const WAITS_FOR_GATEWAY: &[u64] = &[0, 250, 1000, 3000, 8000];
/// A file that is being replaced can look damaged, so it gets one more look.
const WAITS_FOR_DAMAGE: &[u64] = &[0];

/// The rows of the first part of a range.
pub(crate) struct Stretch<'a> {
    pub(crate) rows: Box<dyn Rows + 'a>,
    /// Where the part ends; empty for no end.
    pub(crate) end: Vec<u8>,
}

/// Reads a range stretch by stretch. After a failure it opens a new one behind the last whole row.
pub(crate) struct Resuming<'a, F> {
    open: F,
    /// What is still to be read, if anything is.
    rest: Option<KeyRange>,
    stretch: Option<Stretch<'a>>,
    context: &'a Context,
}

impl<'a, F: FnMut(&KeyRange) -> Result<Stretch<'a>> + Send> Resuming<'a, F> {
    pub(crate) fn new(range: &KeyRange, context: &'a Context, open: F) -> Self {
        let rest = Some(range.clone()).filter(|range| !range.is_empty());
        Self { open, rest, stretch: None, context }
    }

    fn try_row(&mut self, row: &mut Row) -> Result<bool> {
        while let Some(rest) = &mut self.rest {
            let stretch = match &mut self.stretch {
                Some(stretch) => stretch,
                None if rest.is_empty() => break,
                None => self.stretch.insert((self.open)(rest)?),
            };
            if stretch.rows.read_row(row)? {
                rest.start_after(row.key());
                return Ok(true);
            }
            match self.stretch.take() {
                Some(Stretch { end, .. }) if !end.is_empty() => rest.start = end,
                _ => self.rest = None,
            }
        }
        Ok(false)
    }
}

impl<'a, F: FnMut(&KeyRange) -> Result<Stretch<'a>> + Send> Rows for Resuming<'a, F> {
    fn read_row(&mut self, row: &mut Row) -> Result<bool> {
        retrying(self.context, || self.try_row(row).inspect_err(|_| self.stretch = None))
    }
}

/// Repeats `attempt` a few times while it fails in a way that a running cluster can cause.
#[inline]
pub(crate) fn retrying<T>(context: &Context, attempt: impl FnMut() -> Result<T>) -> Result<T> {
    context.retry(waits, attempt)
}

#[cold]
fn waits(error: &Error) -> &'static [u64] {
    match error {
        Error::Core(howdah_core::Error::Io { .. }) => WAITS_FOR_STORAGE,
        Error::Gateway { may_pass: true, .. } => WAITS_FOR_GATEWAY,
        Error::Damaged { .. } => WAITS_FOR_DAMAGE,
        _ => &[],
    }
}
