//! Comparisons in which some of the work is done by hashing.

use super::judge::WantedFields;
use super::{CompareOptions, Job};
use crate::hashing::Scope;
use crate::{Context, MemoryTable, Metadata, Result, Summary};

impl CompareOptions {
    /// What these options compare in tables with this metadata, and where that itself differs.
    pub(crate) fn scope(
        &self,
        metadata: [Option<&Metadata>; 2],
        context: &Context,
    ) -> Result<(Scope, Summary)> {
        let [src, dst] = metadata.map(|metadata| {
            metadata.into_iter().cloned().fold(MemoryTable::new("", []), MemoryTable::with_metadata)
        });
        let job = Job::plan([&src, &dst], self, context)?;
        let families: Vec<_> = metadata.iter().flatten().flat_map(|it| it.families()).collect();
        let listed = self.columns.iter().flatten();
        let wanted = listed.filter(|path| !path.names().is_empty() && !families.contains(path));
        let scope = Scope {
            key: self.key.clone(),
            columns: job.selection.rules().to_vec(),
            wanted: wanted.cloned().collect(),
        };
        Ok((scope, Summary { metadata: job.metadata, ..Summary::default() }))
    }
}

impl Job<'_> {
    /// For tables that are only a part of those in which the listed fields were found.
    pub(crate) fn trust_columns(&mut self) {
        self.wanted = WantedFields::new(std::iter::empty());
    }
}
