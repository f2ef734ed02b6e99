//! The comparison, which needs no command word.

use std::cmp::Reverse;
use std::ffi::OsString;
use std::io::Write;

use anyhow::{Context, Result};
use clap::builder::BoolishValueParser;
use howdah_cli::{Outcome, Session, SparkFlags};
use report::{Format, Table, printable};
use table_diff::{
    CONFLICTS_FILE, DIFFERENCES_FILE, Error, Location, RepairOptions, RepairSummary, Side, Summary,
    Traffic, repair_task, write_repair, write_repair_on,
};

use crate::hbase::HBaseFlags;
use crate::scope::ScopeFlags;
use crate::tables::{self, Opened, SshFlags};

/// How many lines each histogram may have.
const MOST_LINES: usize = 20;

#[derive(clap::Args)]
#[command(rename_all = "snake_case")]
// Clap leaves the group of a struct with flattened fields empty, and then never finds it present.
#[group(args = ["src", "dst", "outdir"])]
pub(crate) struct Compare {
    /// The first table: a file or directory of JSON, Parquet or SequenceFiles, local or hdfs://;
    /// hbase+thrift://HOST[:PORT]/TABLE; hbase+snapshot://NAME?root=URI;
    /// hbase+files://TABLE?root=URI; any of these after ssh://[USER@]HOST[:PORT]/; or a digest
    #[arg(long, value_name = "TABLE")]
    src: OsString,

    /// The second table
    #[arg(long, value_name = "TABLE")]
    dst: OsString,

    /// A new directory for opsForSrc and opsForDst
    #[arg(long, value_name = "DIR")]
    outdir: OsString,

    /// Write the puts and deletes that make the other table identical to this one [default: both
    /// are masters, and each gets the rows that it lacks]
    #[arg(long, value_enum, ignore_case = true, value_name = "SIDE")]
    master: Option<SideName>,

    /// With two masters, whose row wins where they differ [default: list the conflict]
    #[arg(long, value_enum, ignore_case = true, value_name = "SIDE", conflicts_with = "master")]
    prefer: Option<SideName>,

    /// Also compare Parquet's schema, HBase's family settings, or a JSON table's side file [default: true]
    #[arg(long, value_name = "BOOL", value_parser = BoolishValueParser::new())]
    cmpmeta: Option<bool>,

    /// Stop at the first difference
    #[arg(long, alias = "first-exit", conflicts_with = "spark")]
    first_exit: bool,

    #[command(flatten)]
    scope: ScopeFlags,

    #[command(flatten)]
    ssh: SshFlags,

    #[command(flatten)]
    hbase: HBaseFlags,

    #[command(flatten)]
    spark: SparkFlags,
}

#[derive(Clone, Copy, clap::ValueEnum)]
enum SideName {
    Src,
    Dst,
}

impl Compare {
    pub(crate) fn run(self, session: &Session) -> Result<Outcome> {
        let (options, context) = (self.options()?, session.context());
        if self.spark.is_given() {
            return self.run_on_spark(&options, session);
        }
        let [src, dst] =
            [&self.src, &self.dst].map(|it| Opened::open(it, &self.ssh, &self.hbase, session));
        let (mut sides, outdir) = ([src?, dst?], session.locate(&self.outdir)?);
        let [src, dst] = sides.each_mut().map(Opened::source);
        let written = write_repair(src, dst, &outdir, &options, context)?;
        self.tell(&written, &sides, &outdir, session)
    }

    fn run_on_spark(&self, options: &RepairOptions, session: &Session) -> Result<Outcome> {
        let (typed, context) = ([&self.src, &self.dst], session.context());
        let open = |side: Side| tables::open(typed[side as usize], &self.hbase, session);
        if let Some(task) = session.task()? {
            let open = |side| open(side).map_err(|error| Error::Other(format!("{error:#}").into()));
            return session.hand_in(repair_task(task, open, context)?);
        }
        typed.into_iter().try_for_each(|typed| tables::require_at_hand(typed, session))?;
        let (sides, outdir) = ([open(Side::Src)?, open(Side::Dst)?], session.locate(&self.outdir)?);
        let inputs: Vec<_> =
            sides.iter().filter_map(|side| tables::files_of(&**side, session)).collect();
        let spark = self.spark.dispatcher(Some(&outdir), &inputs, session)?;
        let spark = spark.context("Spark's master is not named")?;
        let written = write_repair_on(&spark, &*sides[0], &*sides[1], &outdir, options, context)?;
        drop(spark);
        self.tell(&written, &sides.map(Opened::Table), &outdir, session)
    }

    fn tell(
        &self,
        written: &RepairSummary,
        sides: &[Opened; 2],
        outdir: &Location,
        session: &Session,
    ) -> Result<Outcome> {
        let metrics = || crate::metrics::of(written, [&self.src, &self.dst]);
        session.print_either(&counts(written, sides), metrics)?;
        let has_digest = sides.iter().any(|side| matches!(side, Opened::Digest(_)));
        if session.format() == Format::Table && written.comparison.changed > 0 && !has_digest {
            print_histograms(&written.comparison, session)?;
        }
        self.explain(written, outdir, has_digest);
        Ok(Outcome::found_if(!written.comparison.is_equal()))
    }

    fn options(&self) -> Result<RepairOptions> {
        let side = |name: SideName| [Side::Src, Side::Dst][name as usize];
        let comparison = (self.scope.options()?)
            .with_compare_metadata(self.cmpmeta.unwrap_or(true))
            .with_first_exit(self.first_exit);
        Ok(RepairOptions::new()
            .with_compare_options(comparison)
            .with_master(self.master.map(side))
            .with_prefer(self.prefer.map(side)))
    }

    fn explain(&self, written: &RepairSummary, outdir: &Location, has_digest: bool) {
        let summary = &written.comparison;
        for difference in &summary.metadata {
            log::warn!("the metadata differs: {}", printable(&difference.to_string()));
        }
        if summary.stopped_early {
            log::warn!("stopped at the first difference: the counts and the repair are incomplete");
        }
        if written.conflicts > 0 {
            let list = outdir.join(if has_digest { DIFFERENCES_FILE } else { CONFLICTS_FILE });
            log::warn!("changed rows got no operation; see {list}, and give -prefer or -master");
        }
        if has_digest && !summary.is_equal() && self.master.is_none() {
            log::info!("a digest has no values, so the table at hand got no operations");
        }
        if self.master.is_none() && summary.only_in_src + summary.only_in_dst > 0 {
            log::info!("the repair makes a union, which brings back rows deleted on one side");
        }
    }
}

fn counts(written: &RepairSummary, sides: &[Opened; 2]) -> Table {
    let summary = &written.comparison;
    let links = sides.iter().filter_map(|side| match side {
        Opened::Link(link) => Some(link.traffic()),
        _ => None,
    });
    let total = |of: fn(Traffic) -> u64| links.clone().map(of).sum::<u64>().into();
    let traffic = links.clone().next().map(|first| {
        [
            ("bytes_sent", total(|traffic| traffic.bytes_sent)),
            ("bytes_received", total(|traffic| traffic.bytes_received)),
            ("round_trips", first.round_trips.into()),
        ]
    });
    let counts = [
        ("equal", summary.equal.into()),
        ("changed", summary.changed.into()),
        ("only_in_src", summary.only_in_src.into()),
        ("only_in_dst", summary.only_in_dst.into()),
        ("not_compared", summary.not_compared.into()),
        ("metadata_differences", summary.metadata.len().into()),
        ("conflicts", written.conflicts.into()),
        ("ops_for_src", written.ops_for_src.into()),
        ("ops_for_dst", written.ops_for_dst.into()),
        ("complete", (!summary.stopped_early).into()),
    ];
    Table::record(counts.into_iter().chain(traffic.into_iter().flatten()))
}

fn print_histograms(summary: &Summary, session: &Session) -> Result<()> {
    let by_field = summary.differences_by_field.iter();
    let mut by_field: Vec<_> =
        by_field.map(|(path, rows)| (path.to_string().into(), rows)).collect();
    by_field.sort_by_key(|(_, rows)| Reverse(*rows));
    let by_count = summary.fields_per_changed_row.iter().map(|(&count, rows)| (count.into(), rows));
    for (heading, lines) in [("field", by_field), ("changed_fields", by_count.collect())] {
        let mut table = Table::new([heading, "rows"]);
        let more = lines.len().saturating_sub(MOST_LINES);
        for (label, rows) in lines.into_iter().take(MOST_LINES) {
            table.push([label, rows.into()]);
        }
        if more > 0 {
            table.push([format!("({more} more)").into(), report::Value::Null]);
        }
        session.print_with(|mut stdout| writeln!(stdout))?;
        session.print(&table)?;
    }
    Ok(())
}
