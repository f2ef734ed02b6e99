//! `table-diff formatresult`.

use std::ffi::OsString;
use std::io::{BufWriter, IntoInnerError, Write};

use anyhow::Result;
use howdah_cli::{Outcome, Session};
use howdah_core::{Existing, OutputDir, OutputFile};
use table_diff::{Context, Repair};

/// Prints the operations of a repair as lines of JSON
#[derive(clap::Args)]
#[command(after_help = "Example:\n  table-diff formatresult -indir out/opsForDst")]
pub(crate) struct FormatResult {
    /// opsForSrc or opsForDst, or one file in it
    #[arg(long, value_name = "DIR")]
    indir: OsString,

    /// Write a new directory, or for one file a new file [default: standard output]
    #[arg(long, value_name = "DIR")]
    outdir: Option<OsString>,
}

impl FormatResult {
    pub(crate) fn run(self, session: &Session) -> Result<Outcome> {
        let (input, context) = (session.locate(&self.indir)?, session.context());
        let repair = Repair::open(&input, context)?;
        if !repair.is_complete() {
            log::warn!("the repair is incomplete: its comparison stopped at the first difference");
        }
        match self.outdir.map(|target| session.locate(target)).transpose()? {
            None => drop(write_lines(&repair, session.stdout()?, context)?),
            Some(target) if input.status()?.is_dir() => {
                let output = OutputDir::create(&target, Existing::Refuse)?;
                write_lines(&repair, output.create_file("operations.jsonl")?, context)?.close()?;
                output.commit()?;
            }
            Some(target) => {
                write_lines(&repair, OutputFile::create(&target, Existing::Refuse)?, context)?
                    .commit()?;
            }
        }
        Ok(Outcome::AllWell)
    }
}

fn write_lines<W: Write>(repair: &Repair, output: W, context: &Context) -> Result<W> {
    let mut output = BufWriter::with_capacity(64 << 10, output);
    repair.for_each(|operation| Ok(writeln!(output, "{operation}")?), context)?;
    Ok(output.into_inner().map_err(IntoInnerError::into_error)?)
}
