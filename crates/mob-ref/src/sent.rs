//! Tallies between tasks. Their lists of keys are streamed, as those can outgrow memory.

use hbase_io::KeyRange;
use howdah_core::Context;
use howdah_tasks::{Dispatcher, PartialWriter, Section, share_out};
use serde::Serialize;
use serde::de::DeserializeOwned;

use crate::row_keys::Spiller;
use crate::tally::Tally;
use crate::{Result, RowKeys};

/// The runs of `splits` that the tasks of a scan get.
pub(crate) fn share_splits(
    splits: &[KeyRange],
    dispatcher: &Dispatcher<'_>,
    context: &Context,
) -> Result<Vec<Vec<KeyRange>>> {
    let mut runs =
        share_out(splits.into(), dispatcher.tasks_for_pieces(splits.len(), context)?, |_| 1);
    runs.retain(|run| !run.is_empty());
    Ok(runs)
}

impl<N> Tally<N> {
    /// Writes it as one section.
    pub(crate) fn send(mut self, output: &mut PartialWriter) -> Result<()>
    where
        N: Serialize,
    {
        let lists: Vec<_> = self.lists().map(std::mem::take).collect();
        output.write_value(&(self, Vec::from_iter(lists.iter().map(RowKeys::len))))?;
        for list in lists {
            list.try_for_each(|key| Ok(output.write_block(key)?))?;
        }
        Ok(output.end_section()?)
    }

    pub(crate) fn receive(
        mut section: Section,
        spiller: &Spiller,
        context: &Context,
    ) -> Result<Self>
    where
        N: DeserializeOwned,
    {
        context.check_cancelled()?;
        let (mut tally, lengths): (Self, Vec<u64>) = section.read_value()?;
        let mut key = Vec::new();
        for (list, length) in tally.lists().zip(lengths) {
            let mut held = 0;
            for _ in 0..length {
                section.read_block(&mut key)?;
                list.push(&key);
                held += key.len() + 1;
                if held > spiller.limit_for_split() {
                    context.check_cancelled()?;
                    spiller.spill(std::iter::once(&mut *list))?;
                    held = 0;
                }
            }
            if !spiller.may_retain(held) {
                spiller.spill(std::iter::once(list))?;
            }
        }
        Ok(tally)
    }
}
