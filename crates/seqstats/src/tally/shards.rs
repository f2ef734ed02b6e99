//! Dividing a tally by counter, so that many machines can count it.

use howdah_tasks::shard_of;

use super::{Sources, Tally};
use crate::Result;

/// A counter's host and process, which sort as a report's counters do.
pub(crate) type CounterKey = [Option<Box<[u8]>>; 2];

impl Tally {
    /// The notes on its splits, and `count` tallies of whole counters that are without them.
    pub(crate) fn into_shards(self, count: usize) -> Result<(Sources, Vec<Self>)> {
        let mut shards = Vec::from_fn(count, |_| Self::new(&self.options, &self.context));
        for log in self.logs {
            let (host, process) = log.key();
            let shard = &mut shards[shard_of(host.into_iter().chain(process), count)];
            let counter = shard.counter(host, process)?;
            shard.logs[counter].absorb(log);
        }
        Ok((self.sources, shards))
    }

    /// It refuses a split that it has notes on already.
    pub(crate) fn add_sources(&mut self, sources: Sources) -> Result<()> {
        self.sources.merge(sources)
    }

    /// In the order of [`map_counters`](Self::map_counters).
    pub(crate) fn counter_keys(&self) -> Vec<CounterKey> {
        let mut keys: Vec<_> =
            self.logs.iter().map(|log| [log.host.clone(), log.process.clone()]).collect();
        keys.sort_unstable();
        keys
    }
}
