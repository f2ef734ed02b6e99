//! The `table-diff` command.

mod compare;
mod digest;
mod export;
mod format_result;
mod hbase;
mod import;
mod metrics;
mod scope;
mod serve;
mod tables;

use std::process::ExitCode;

use anyhow::{Result, bail};
use howdah_cli::{Outcome, Session, Tool};

/// Unlike the system's, it asks for huge pages, and rows of shuffled tables fill many.
#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;

const EXAMPLES: &str = "\
Examples:
  Give each table the rows that it lacks:
    table-diff -src orders.json -dst hdfs://namenode:8020/orders -outdir out

  Make a replica identical to its source:
    table-diff -src orders -dst replica -key region,number -master src -outdir out
    table-diff formatresult -indir out/opsForDst
    table-diff importtable -src out/opsForDst -dst replica

  Compare with a table on another machine, which has table-diff too:
    table-diff -src orders -dst ssh://etl@backup/data/orders -outdir out

  Compare two snapshots of HBase tables:
    table-diff -src hbase+snapshot://orders-1 -dst hbase+snapshot://replica-1 -outdir out

  Spread the work over a cluster:
    table-diff -src hdfs:///orders -dst hdfs:///replica -outdir hdfs:///out --spark yarn

Flags take one dash or two. Exit code 0: equal; 1: different; 2: could not finish.";

/// Compares two tables of JSON documents, Parquet or HBase, and writes the operations that mend them
#[derive(clap::Parser)]
#[command(name = "table-diff", version, after_help = EXAMPLES, arg_required_else_help = true)]
#[command(subcommand_negates_reqs = true)]
struct TableDiff {
    #[command(subcommand)]
    command: Option<Command>,

    #[command(flatten)]
    compare: Option<compare::Compare>,
}

#[derive(clap::Subcommand)]
#[command(rename_all = "lower")]
enum Command {
    FormatResult(format_result::FormatResult),
    ImportTable(import::ImportTable),
    ExportTable(export::ExportTable),
    Digest(digest::Digest),
    Serve(serve::Serve),
}

impl Tool for TableDiff {
    fn run(self, session: &Session) -> Result<Outcome> {
        match (self.command, self.compare) {
            (None, Some(compare)) => compare.run(session),
            (Some(Command::FormatResult(command)), None) => command.run(session),
            (Some(Command::ImportTable(command)), None) => command.run(session),
            (Some(Command::ExportTable(command)), None) => command.run(session),
            (Some(Command::Digest(command)), None) => command.run(session),
            (Some(Command::Serve(command)), None) => command.run(session),
            _ => bail!("give either -src, -dst and -outdir, or a command and then its flags"),
        }
    }

    fn has_metrics(&self) -> bool {
        self.command.is_none()
    }
}

fn main() -> ExitCode {
    howdah_cli::main::<TableDiff>()
}
