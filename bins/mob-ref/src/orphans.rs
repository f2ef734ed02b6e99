use ::report::{Table, Value};
use anyhow::Result;
use howdah_cli::{Outcome, Session};
use mob_ref::OrphanOptions;
use mob_ref::conf::Configuration;

use crate::flags::{RootFlag, SelectionFlags};

/// List the MOB files that nothing needs, with their sizes
///
/// A file is listed only if no cell of any table or snapshot names it (hidden versions too), no
/// link or snapshot holds it, and it is older than hbase.mob.min.age.archive. If any of that cannot
/// be read, or a snapshot or clone is under way, nothing is listed and the exit code is 2. Orphans
/// are no loss, so finding them gives 0. Nothing is deleted.
#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub(crate) struct Orphans {
    #[command(flatten)]
    selection: SelectionFlags,

    #[command(flatten)]
    root: RootFlag,
}

const EXAMPLES: &str = "\
Examples:
  mob-ref orphans
  mob-ref orphans media:photos m --root hdfs://namenode:8020/hbase --format csv";

impl Orphans {
    pub(crate) fn run(self, session: &Session) -> Result<Outcome> {
        let (root, settings) = (self.root.open(session)?, Configuration::for_hbase()?);
        let options = OrphanOptions::from_site(&settings, session.locator())?;
        let orphans =
            mob_ref::orphans(&root, &self.selection.into_selection(), &options, session.context())?;

        let mut table = Table::new(["table", "family", "size", "path"]);
        for orphan in &orphans {
            table.push([
                orphan.table.to_string().into(),
                orphan.family.as_str().into(),
                Value::Bytes(orphan.size),
                orphan.location.to_string().into(),
            ]);
        }
        session.print_either(&table, || crate::metrics::orphans(&orphans))?;
        let bytes: u64 = orphans.iter().map(|orphan| orphan.size).sum();
        log::info!("orphans: {}, with {bytes} bytes in all", orphans.len());
        Ok(Outcome::AllWell)
    }
}
