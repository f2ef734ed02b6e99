//! The first stage: reading the same stretch of both tables side by side.
//!
//! Tables are often in much the same order. Rows that meet here and are equal leave only their
//! key behind, for the check on duplicates. The answer never depends on which rows meet.

use howdah_core::Unit;
use howdah_tasks::share_out;

use super::Job;
use super::anchors::Anchors;
use super::cursor::Cursor;
use super::judge::{Judge, Verdict};
use super::partitions::{Record, Scatter, SideRow, Store};
use crate::table::RowBuffer;
use crate::{Result, Split};

/// More lanes even out the threads' work, but the sides start out of step in each.
const LANES_PER_THREAD: usize = 4;

/// A pair that differs is judged again in the second stage. After so many in a row, only one in so
/// many is judged here.
const PATIENCE: u64 = 16;

/// Consecutive splits of each table.
pub(super) type Lane = [Vec<Split>; 2];

/// Also gives the size of both tables.
pub(super) fn plan(job: &Job<'_>) -> Result<(Vec<Lane>, u64)> {
    let splits = [job.tables[0].plan(job.context)?, job.tables[1].plan(job.context)?];
    let size = splits.iter().flatten().map(|split| split.size).fold(0, u64::saturating_add);
    job.context.begin("reading both tables", Some(size), Unit::Bytes);
    let threads = job.context.threads();
    let [src, dst] = splits.each_ref().map(Vec::len);
    // With more lanes than splits, two splits that belong together could fall in different ones.
    let count = src.min(dst).clamp(threads, threads * LANES_PER_THREAD).min(src.max(dst));
    Ok((deal(splits, count), size))
}

/// Cuts both tables' splits into at most `count` lanes of about equal size.
pub(crate) fn deal(splits: [Vec<Split>; 2], count: usize) -> Vec<Lane> {
    let [src, dst] = splits.map(|splits| share_out(splits, count, |split| split.size));
    let lanes = src.into_iter().zip(dst).map(Lane::from);
    lanes.filter(|lane| lane.iter().any(|splits| !splits.is_empty())).collect()
}

/// One thread's state.
pub(super) struct Aligner<'a> {
    job: &'a Job<'a>,
    store: &'a Store<'a>,
    /// Whether the tables have so few splits that a lane may have a thread for each side.
    has_spare_thread: bool,
    anchors: Anchors,
    judge: Judge<'a>,
    scatter: Scatter<'a>,
    buffers: [RowBuffer; 2],
    /// How many pairs have been set aside since the last equal one.
    unsettled: u64,
}

impl<'a> Aligner<'a> {
    pub(super) fn new(job: &'a Job<'a>, store: &'a Store<'a>, lanes: usize) -> Self {
        let (anchors, judge, scatter) = (Anchors::new(), Judge::new(job), store.scatter());
        let has_spare_thread = 2 * lanes <= job.context.threads();
        Self {
            job,
            store,
            has_spare_thread,
            anchors,
            judge,
            scatter,
            buffers: Default::default(),
            unsettled: 0,
        }
    }

    pub(super) fn into_scatter(self) -> Scatter<'a> {
        self.scatter
    }

    pub(super) fn work(&mut self, [src, dst]: Lane) -> Result<()> {
        let (job, store) = (self.job, self.store);
        std::thread::scope(|scope| {
            let ahead = self.has_spare_thread.then_some(scope);
            self.align(&mut [
                Cursor::new(job, store, 0, &src, None),
                Cursor::new(job, store, 1, &dst, ahead),
            ])
        })
    }

    fn align(&mut self, cursors: &mut [Cursor<'_>; 2]) -> Result<()> {
        self.anchors.forget();
        while cursors[0].has_row()? && cursors[1].has_row()? {
            if cursors[0].key() == cursors[1].key() {
                self.anchors.forget();
                self.settle_pair(cursors)?;
            } else {
                let hashes = [self.set_aside(cursors, 0)?, self.set_aside(cursors, 1)?];
                if let Some((side, lag)) = self.anchors.step(hashes) {
                    self.set_aside_up_to(cursors, side, lag)?;
                }
            }
        }
        (0..2).try_for_each(|side| self.set_aside_up_to(cursors, side, u64::MAX))
    }

    /// Passes the rows at the cursors, which have one key, and any identical rows after them.
    fn settle_pair(&mut self, cursors: &mut [Cursor<'_>; 2]) -> Result<()> {
        let [src, dst] = cursors;
        let is_worth_judging = self.unsettled < PATIENCE || self.unsettled.is_multiple_of(PATIENCE);
        let mut equal = 0;
        if is_worth_judging
            && src.encoding == dst.encoding
            && self.job.wanted.first_unseen().is_none()
        {
            equal = src.batch.identical_rows(src.row, &dst.batch, dst.row);
        }
        if equal == 0 {
            if !(is_worth_judging && self.is_equal(src, dst)?) {
                self.unsettled += 1;
                if self.job.options.first_exit {
                    self.job.stop();
                }
                return (0..2).try_for_each(|side| self.set_aside(cursors, side).map(drop));
            }
            equal = 1;
        }
        for row in src.row..src.row + equal {
            self.scatter.add(&Record { key: src.batch.key_of(row), row: None })?;
        }
        self.unsettled = 0;
        src.row += equal;
        dst.row += equal;
        Ok(())
    }

    fn is_equal(&mut self, src: &Cursor<'_>, dst: &Cursor<'_>) -> Result<bool> {
        let [src_buffer, dst_buffer] = &mut self.buffers;
        let rows = [src.batch.stored(src.row, src_buffer), dst.batch.stored(dst.row, dst_buffer)];
        Ok(matches!(self.judge.judge(src.key(), rows.map(Some))?, Verdict::Equal))
    }

    /// Leaves the row at a cursor to the second stage, and gives the hash of its key.
    #[inline]
    fn set_aside(&mut self, cursors: &mut [Cursor<'_>; 2], side: usize) -> Result<u64> {
        let cursor = &mut cursors[side];
        let (batch, row) = (&cursor.batch, cursor.row);
        cursor.row += 1;
        let bytes = batch.stored(row, &mut self.buffers[side]).bytes;
        let side_row = SideRow { side, encoding: cursor.encoding, bytes };
        self.scatter.add(&Record { key: batch.key_of(row), row: Some(side_row) })
    }

    fn set_aside_up_to(
        &mut self,
        cursors: &mut [Cursor<'_>; 2],
        side: usize,
        mut rows: u64,
    ) -> Result<()> {
        while rows > 0 && cursors[side].has_row()? {
            self.set_aside(cursors, side)?;
            rows -= 1;
        }
        Ok(())
    }
}
