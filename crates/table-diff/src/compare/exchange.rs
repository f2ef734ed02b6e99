//! Carrying the hash partitions from the machines that read to those that pair.
//!
//! A shard is a run of partitions. Each reader writes a section for each shard, with the blocks that
//! it would otherwise have paired itself.

use std::sync::atomic::Ordering;

use howdah_tasks::{PartialWriter, Section};

use super::partitions::Store;
use super::{Job, Unpaired};
use crate::Result;
use crate::table::Encoding;

impl<'a> Job<'a> {
    /// Runs the first stage into `output`, and gives the encodings that its records have, by number.
    pub(crate) fn send(&self, shards: usize, output: &mut PartialWriter) -> Result<Vec<Encoding>> {
        let Unpaired { store, partitions } =
            self.read_into(|_| Store::for_shards(self.context, shards))?;
        let (count, mut partitions, mut buffer) =
            (partitions.len(), partitions.into_iter(), Vec::new());
        for shard in 0..shards {
            let run = (shard + 1) * count / shards - shard * count / shards;
            for block in partitions.by_ref().take(run).flat_map(|partition| partition.blocks) {
                self.context.check_cancelled()?;
                let length = block.load(&mut buffer, 0)?;
                output.write_block(&buffer[..length])?;
            }
            output.end_section()?;
        }
        Ok(store.encodings())
    }

    /// Gathers one shard. Each section comes with the positions of its encodings in `encodings`.
    pub(crate) fn receive<'b>(
        &self,
        shards: usize,
        encodings: &[Encoding],
        sections: impl Iterator<Item = Result<(Section, &'b [usize])>>,
    ) -> Result<Unpaired<'a>> {
        let store = Store::for_shards(self.context, shards);
        for encoding in encodings {
            store.number_of(encoding);
        }
        let (mut scatter, mut block) = (store.scatter(), Vec::new());
        for section in sections {
            let (mut section, numbers) = section?;
            while !section.is_at_end() {
                self.context.check_cancelled()?;
                section.read_block(&mut block)?;
                scatter.add_foreign(&block, numbers)?;
            }
        }
        let partitions = store.finish(std::iter::once(scatter))?;
        Ok(Unpaired { store, partitions })
    }

    /// For each field that was asked for, whether a row has had it.
    pub(crate) fn seen_fields(&self) -> Vec<bool> {
        self.wanted.0.iter().map(|(_, is_seen)| is_seen.load(Ordering::Relaxed)).collect()
    }

    /// Takes note of another machine's [`seen_fields`](Self::seen_fields).
    pub(crate) fn note_fields(&self, seen: &[bool]) {
        for ((_, is_seen), &was_seen) in self.wanted.0.iter().zip(seen) {
            is_seen.fetch_or(was_seen, Ordering::Relaxed);
        }
    }
}
