//! The `mob-ref` command.

mod flags;
mod metrics;
mod orphans;
mod report;
mod verify;

use howdah_cli::{Outcome, Session, Tool};

/// Says which HBase MOB values are lost, without a cluster job
#[derive(clap::Parser)]
#[command(name = "mob-ref", version, after_help = EXAMPLES)]
enum Command {
    Report(report::Report),
    Verify(verify::Verify),
    Orphans(orphans::Orphans),
}

const EXAMPLES: &str = "\
Examples:
  mob-ref verify                        # every table under hbase.rootdir
  mob-ref report out media:photos m     # as MobRefReporter would
  mob-ref orphans media:photos          # MOB files that nothing needs

Exit codes: 0 all is well, 1 found a problem, 2 could not finish.";

impl Tool for Command {
    fn run(self, session: &Session) -> anyhow::Result<Outcome> {
        match self {
            Self::Report(command) => command.run(session),
            Self::Verify(command) => command.run(session),
            Self::Orphans(command) => command.run(session),
        }
    }

    fn has_metrics(&self) -> bool {
        true
    }
}

fn main() -> std::process::ExitCode {
    howdah_cli::main::<Command>()
}
