use std::ffi::OsString;
use std::slice;

use ::report::{Format, Table};
use anyhow::{Result, ensure};
use howdah_cli::{GatewayFlags, Outcome, Session, SparkFlags};
use mob_ref::{
    Counter, Escaped, Existing, FileScanner, OutputDir, ReportOptions, Root, Scanner, TableName,
    ThriftScanner, scan_snapshot,
};

use crate::flags::RootFlag;
use crate::verify::first_rows;

/// The report has them all.
const PROBLEMS_SHOWN: usize = 20;

/// Write the report and counters of HBase's MobRefReporter
///
/// Like the Java job, this only tests that each MOB file's name exists. To learn whether the
/// values can be read, use `verify`. The counters are also printed.
#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
#[command(mut_group(GatewayFlags::GROUP, |group| group.requires("thrift")))]
pub(crate) struct Report {
    /// A new directory, local or hdfs://, for part-r-00000, _counters.tsv and _SUCCESS
    outdir: OsString,

    /// The table, written TABLE or NAMESPACE:TABLE
    table: TableName,

    /// Its MOB column family
    family: String,

    #[command(flatten)]
    root: RootFlag,

    /// Take the references from this snapshot of the table, not from its store files
    #[arg(long, value_name = "NAME", conflicts_with = "thrift")]
    snapshot: Option<String>,

    /// Take the references from the live table, through this gateway
    #[arg(long, value_name = "HOST:PORT")]
    thrift: Option<String>,

    #[command(flatten)]
    gateway: GatewayFlags,

    #[command(flatten)]
    spark: SparkFlags,
}

const EXAMPLES: &str = "\
Examples:
  mob-ref report out media:photos m --root hdfs://namenode:8020/hbase
  mob-ref report out media:photos m --root /backup/hbase --snapshot nightly
  mob-ref report out media:photos m --thrift gateway:9090 --protocol compact --framed";

impl Report {
    pub(crate) fn run(self, session: &Session) -> Result<Outcome> {
        let root = self.root.open(session)?;
        let scanner = self.scanner(&root, session)?;
        let context = session.context();
        if let Some(task) = session.task()? {
            return session.hand_in(mob_ref::report_task(task, &root, &*scanner, context)?);
        }
        let output = OutputDir::create(&session.locate(&self.outdir)?, Existing::Refuse)?;
        let options = ReportOptions::new(self.family.clone());
        let report = match self.spark.dispatcher(None, slice::from_ref(root.location()), session)? {
            None => mob_ref::report(&root, &*scanner, &options, context)?,
            Some(spark) => mob_ref::report_on(&spark, &root, &*scanner, &options, context)?,
        };
        report.write(&output)?;
        output.commit()?;
        let unchecked = report.problems().filter(|file| file.status.is_unchecked()).count();
        ensure!(
            unchecked == 0,
            "permission denied: the links of {unchecked} MOB files cannot be listed, so they may \
             well be there; the report in {} marks them FAILURE WHILE CHECKING HLINKS",
            self.outdir.display()
        );

        let mut counters = Table::new(["group", "name", "value"]);
        for Counter { group, name, value, .. } in report.counters() {
            counters.push([group.into(), name.into(), value.into()]);
        }
        let table = self.table.to_string();
        let labels = [("table", &*table), ("family", &self.family)];
        session.print_either(&counters, || crate::metrics::counters(&report, labels))?;
        log::info!("this report covers {}", scanner.origin());
        if session.format() == Format::Table {
            warn_of_problems(&report)?;
        }
        Ok(Outcome::found_if(!report.is_fine()))
    }

    fn scanner(&self, root: &Root, session: &Session) -> Result<Box<dyn Scanner>> {
        Ok(match (&self.snapshot, &self.thrift) {
            (Some(name), _) => Box::new(scan_snapshot(root, name, Some(&self.table))?),
            (None, Some(address)) => {
                let options = self.gateway.options(address, "", session)?;
                Box::new(ThriftScanner::connect(&self.table, options, session.context())?)
            }
            (None, None) => Box::new(FileScanner::table(root, &self.table)?),
        })
    }
}

fn warn_of_problems(report: &mob_ref::Report) -> Result<()> {
    for file in report.problems().take(PROBLEMS_SHOWN) {
        log::warn!(
            "{}: {}, named by {}",
            file.status,
            Escaped(&file.name),
            first_rows(&file.affected_rows)?
        );
    }
    if let more @ 1.. = report.problems().skip(PROBLEMS_SHOWN).count() {
        log::warn!("the report has {more} more problem files");
    }
    Ok(())
}
