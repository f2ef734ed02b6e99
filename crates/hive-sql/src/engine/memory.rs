//! How the steps of a query share its memory.
//!
//! With DataFusion's own pools, a merge of spilled runs takes all that is free, and the query then
//! fails in another step that could have spilled, had it been given room for one batch.

use std::fmt;
use std::sync::{Mutex, MutexGuard};

use datafusion::common::{Result, resources_err};
use datafusion::execution::memory_pool::{
    MemoryConsumer, MemoryLimit, MemoryPool, MemoryReservation,
};
use howdah_core::lock;

/// What a merge may take however small its share, as it cannot work with less than a few batches.
const LEAST_FOR_A_MERGE: usize = 16 << 20;

#[derive(Debug)]
pub(super) struct Shares {
    limit: usize,
    held: Mutex<Held>,
}

#[derive(Debug, Default)]
struct Held {
    /// How many steps can spill.
    spillers: usize,
    /// The bytes of those steps, and of their merges.
    flexible: usize,
    /// The bytes of the other steps.
    fixed: usize,
}

impl Shares {
    pub(super) fn new(limit: usize) -> Self {
        Self { limit, held: Mutex::default() }
    }

    fn held(&self) -> MutexGuard<'_, Held> {
        lock(&self.held)
    }
}

impl Held {
    fn of(&mut self, step: &MemoryConsumer) -> &mut usize {
        if step.can_spill() || is_merge(step) { &mut self.flexible } else { &mut self.fixed }
    }
}

/// A sort's merge takes over from the sort, so it needs no share of its own.
fn is_merge(step: &MemoryConsumer) -> bool {
    step.name().starts_with("ExternalSorterMerge")
}

impl MemoryPool for Shares {
    fn name(&self) -> &str {
        "shares"
    }

    fn register(&self, step: &MemoryConsumer) {
        self.held().spillers += usize::from(step.can_spill());
    }

    fn unregister(&self, step: &MemoryConsumer) {
        self.held().spillers -= usize::from(step.can_spill());
    }

    fn grow(&self, reservation: &MemoryReservation, bytes: usize) {
        *self.held().of(reservation.consumer()) += bytes;
    }

    fn shrink(&self, reservation: &MemoryReservation, bytes: usize) {
        *self.held().of(reservation.consumer()) -= bytes;
    }

    /// Neither kind of step can take more than half the memory away from the other.
    fn try_grow(&self, reservation: &MemoryReservation, bytes: usize) -> Result<()> {
        let (mut held, step) = (self.held(), reservation.consumer());
        let left_by = |others: usize| self.limit - others.min(self.limit / 2);
        let share = left_by(held.fixed) / held.spillers.max(1);
        let wanted = reservation.size().saturating_add(bytes);
        let fits = if is_merge(step) {
            wanted <= share.max(LEAST_FOR_A_MERGE)
        } else if step.can_spill() {
            wanted <= share
                || (reservation.size() == 0 && bytes <= LEAST_FOR_A_MERGE.min(self.limit))
        } else {
            held.fixed.saturating_add(bytes) <= left_by(held.flexible)
        };
        if !fits {
            return resources_err!("{} has outgrown its share of {self}", step.name());
        }
        *held.of(step) += bytes;
        Ok(())
    }

    fn reserved(&self) -> usize {
        let held = self.held();
        held.flexible + held.fixed
    }

    fn memory_limit(&self) -> MemoryLimit {
        MemoryLimit::Finite(self.limit)
    }
}

impl fmt::Display for Shares {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.write_str(&datafusion::common::human_readable_size(self.limit))
    }
}
