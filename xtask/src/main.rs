//! Project chores, run as `cargo xtask`.

#![allow(clippy::print_stdout, clippy::print_stderr, reason = "talking to its user is its job")]

mod bench;
mod cluster;
mod commands;
mod crates;
mod dist;
mod docs;
mod faults;
mod fsimage;
mod fsimage_sql;
mod fuzz;
mod histo;
mod java;
mod jobs;
mod kdc;
mod lint;
mod mob_ref;
mod process;
mod project;
mod relay;
mod remote;
mod reports;
mod secure;
mod seqstats;
mod spark;
mod storage;
mod table_diff;
mod tiny;

use anyhow::Result;
use clap::{Parser, ValueEnum};

use bench::Bench;
use cluster::{Cluster, ClusterOptions};
use project::{Binaries, Profile};

/// Project chores
#[derive(Parser)]
#[command(bin_name = "cargo xtask")]
enum Task {
    /// Run every tool on the fixtures and show what it finds; fsimage-sql only if it is named
    Demo(Selection),
    /// Have real Hadoop and HBase write the files in fixtures/ again
    Fixtures(Selection),
    /// Have the Prometheus exporter for images write fixtures/fsimage/exporter.prom again
    ExporterFixture(reports::Exporter),
    /// Run our binaries against live HDFS and HBase
    Interop {
        #[command(flatten)]
        selection: Selection,
        /// Include the slowest tests
        #[arg(long)]
        full: bool,
    },
    /// Make the large inputs for the benchmarks
    Gen(Selection),
    /// Time our release build beside its rivals, and check that the answers agree
    Bench {
        #[command(flatten)]
        selection: Selection,
        /// Only the jobs whose name holds this text
        #[arg(long, value_name = "TEXT")]
        only: Option<String>,
    },
    /// Run or parse the commands in the documents and in --help
    Docs(commands::Wanted),
    /// Check that each library builds alone, by git URL too, and brings nothing heavy unasked
    Crates,
    /// Make the archive for operators in target/dist, and try it out
    Dist(dist::Dist),
    /// Fuzz the parsers, under a memory cap
    Fuzz(fuzz::Fuzz),
    /// Lint and type-check the Python scripts
    LintPython,
    /// Lint and type-check the dashboard's script
    LintJavascript,
    /// Draw the pictures in docs/images again
    Pictures,
    /// Start or stop a cluster that `interop` and `fixtures` then share
    Cluster { action: ClusterAction },
}

#[derive(clap::Args)]
struct Selection {
    /// The tools to do this for [default: all]
    tools: Vec<ToolName>,
}

#[derive(Clone, Copy, PartialEq, ValueEnum)]
enum ToolName {
    Fsimage,
    Reports,
    FsimageSql,
    MobRef,
    TableDiff,
    Seqstats,
    Jobs,
    Secure,
    Histo,
    Faults,
    Spark,
    Tiny,
    Remote,
}

#[derive(Clone, Copy, ValueEnum)]
enum ClusterAction {
    Up,
    Down,
}

/// One tool's part in each task.
struct Chores {
    demo: fn(&Binaries) -> Result<()>,
    fixtures: fn(&Cluster) -> Result<()>,
    interop: fn(&Interop) -> Result<()>,
    /// Makes whichever large inputs are missing.
    generate: fn() -> Result<()>,
    bench: fn(&mut Bench) -> Result<()>,
}

/// What a test against the live servers works with.
struct Interop {
    cluster: Cluster,
    binaries: Binaries,
    /// Whether the slowest tests are wanted too.
    full: bool,
}

impl Chores {
    const NONE: Self = Self {
        demo: |_| Ok(()),
        fixtures: |_| Ok(()),
        interop: |_| Ok(()),
        generate: || Ok(()),
        bench: |_| Ok(()),
    };
}

impl Selection {
    fn chores(&self) -> impl Iterator<Item = Chores> {
        let all = ToolName::value_variants().iter();
        all.filter(|name| self.tools.is_empty() || self.tools.contains(name)).map(|name| match name
        {
            ToolName::Fsimage => fsimage::CHORES,
            ToolName::Reports => reports::CHORES,
            ToolName::FsimageSql => fsimage_sql::CHORES,
            ToolName::MobRef => mob_ref::CHORES,
            ToolName::TableDiff => table_diff::CHORES,
            ToolName::Seqstats => seqstats::CHORES,
            ToolName::Jobs => jobs::CHORES,
            ToolName::Secure => secure::CHORES,
            ToolName::Histo => histo::CHORES,
            ToolName::Faults => faults::CHORES,
            ToolName::Spark => spark::CHORES,
            ToolName::Tiny => tiny::CHORES,
            ToolName::Remote => remote::CHORES,
        })
    }
}

fn main() -> Result<()> {
    match Task::parse() {
        Task::Demo(mut selection) => {
            if selection.tools.is_empty() {
                // DataFusion would double the wait for a first look.
                let all = ToolName::value_variants().iter();
                selection.tools.extend(all.filter(|&&name| name != ToolName::FsimageSql));
            }
            let binaries = Binaries::new(Profile::Debug);
            selection.chores().try_for_each(|chores| (chores.demo)(&binaries))
        }
        Task::Fixtures(selection) => {
            let cluster = Cluster::start(ClusterOptions::shared())?;
            selection.chores().try_for_each(|chores| (chores.fixtures)(&cluster))
        }
        Task::ExporterFixture(exporter) => exporter.write_fixture(),
        Task::Interop { selection, full } => {
            let mut options = ClusterOptions::shared();
            let is_apart = |name: &_| matches!(name, ToolName::Faults | ToolName::Secure);
            if !selection.tools.is_empty() && selection.tools.iter().all(is_apart) {
                // They have servers of their own.
                options.services = &[];
            }
            let cluster = Cluster::start(options)?;
            let interop = Interop { cluster, binaries: Binaries::new(Profile::Debug), full };
            if selection.tools.is_empty() {
                storage::interop(&interop)?;
            }
            selection.chores().try_for_each(|chores| (chores.interop)(&interop))
        }
        Task::Gen(selection) => selection.chores().try_for_each(|chores| (chores.generate)()),
        Task::Bench { selection, only } => {
            selection.chores().try_for_each(|chores| (chores.generate)())?;
            let mut bench = Bench::new(only);
            let finished = selection.chores().try_for_each(|chores| (chores.bench)(&mut bench));
            let reported = bench.report();
            finished.and(reported)
        }
        Task::Docs(wanted) => docs::test(&wanted),
        Task::Crates => crates::test(),
        Task::Dist(dist) => dist.run(),
        Task::Fuzz(fuzz) => fuzz.run(),
        Task::LintPython => lint::python(),
        Task::LintJavascript => lint::javascript(),
        Task::Pictures => reports::pictures(),
        Task::Cluster { action: ClusterAction::Up } => {
            Cluster::start(ClusterOptions::shared()).map(Cluster::leave_running)
        }
        Task::Cluster { action: ClusterAction::Down } => Cluster::stop_all(),
    }
}
