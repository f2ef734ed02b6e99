//! `table-diff importtable`.

use std::ffi::OsString;

use anyhow::{Result, anyhow};
use howdah_cli::{GatewayFlags, Outcome, Session};
use report::Table;
use table_diff::{Error, ImportOptions, Repair, import_cells, import_table};

use crate::{hbase, tables};

/// How many of the skipped rows are named.
const MOST_NAMED: usize = 100;

const FAILURE: &str = "which reads back otherwise: a delete marker hides a put until a major \
                       compaction, or a TTL or another write came between";

const EXAMPLES: &str = "\
Examples:
  table-diff importtable -src out/opsForDst -dst replica --dry-run
  table-diff importtable -src out/opsForDst -dst replica
  table-diff importtable -src out/opsForDst -dst hbase+thrift://gateway:9090/replica

Rows that have changed since the comparison are left alone and named, and the exit code is 1.";

/// Applies a repair to a JSON or Parquet table, or to HBase through Thrift
#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub(crate) struct ImportTable {
    /// opsForSrc or opsForDst, or what exporttable wrote
    #[arg(long, value_name = "OPS_DIR")]
    src: OsString,

    /// The table to mend
    #[arg(long, value_name = "TABLE")]
    dst: OsString,

    /// Make every check and print the counts, but write nothing
    #[arg(long, alias = "dry_run")]
    dry_run: bool,

    /// Apply a repair that was made for another table, was cut short by -first_exit, or deletes
    /// every row
    #[arg(long)]
    force: bool,

    #[command(flatten)]
    gateway: GatewayFlags,
}

impl ImportTable {
    pub(crate) fn run(self, session: &Session) -> Result<Outcome> {
        let (context, is_hbase) = (session.context(), tables::is_hbase(&self.dst));
        let repair = Repair::open(&session.locate(&self.src)?, context)?;
        let options = ImportOptions::new().with_dry_run(self.dry_run).with_force(self.force);
        let imported = if is_hbase {
            let table = hbase::open(&self.dst.to_string_lossy(), &self.gateway, session)?;
            import_cells(&repair, &table, &options, context)
        } else {
            import_table(&repair, &tables::locate(&self.dst, session)?, &options, context)
        };
        let summary = imported.map_err(|error| match error {
            Error::NeedsForce(_) => anyhow!("{error}; --force applies it all the same"),
            other => other.into(),
        })?;
        let counts = [
            ("inserted", summary.inserted.into()),
            ("updated", summary.updated.into()),
            ("deleted", summary.deleted.into()),
            ("already_applied", summary.already_applied.into()),
            ("skipped", summary.skipped.len().into()),
        ];
        let failed = is_hbase.then(|| ("failed", summary.failed.len().into()));
        session.print(&Table::record(counts.into_iter().chain(failed)))?;
        name_rows(&summary.skipped, "skipped", "which has changed since the comparison");
        name_rows(&summary.failed, "failed to mend", FAILURE);
        if self.dry_run {
            log::info!("this was a dry run: nothing was written");
        }
        Ok(Outcome::found_if(summary.skipped.len() + summary.failed.len() > 0))
    }
}

fn name_rows(keys: &[String], verb: &str, reason: &str) {
    for key in keys.iter().take(MOST_NAMED) {
        log::warn!("{verb} {key}, {reason}");
    }
    if keys.len() > MOST_NAMED {
        log::warn!("and {} more; compare again to see all", keys.len() - MOST_NAMED);
    }
}
