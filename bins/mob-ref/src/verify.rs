use std::ffi::OsString;
use std::io::{BufWriter, Write};
use std::slice;

use ::report::{Format, RowWriter, printable};
use anyhow::{Result, bail};
use howdah_cli::{Outcome, Session, SparkFlags};
use mob_ref::{
    Escaped, Existing, Finding, Origin, OutputFile, RowKeys, Verdict, Verification, VerifyOptions,
};

use crate::flags::{RootFlag, SelectionFlags};
use crate::metrics;

const ROWS_SHOWN: usize = 5;

/// Say of each MOB file whether its values can be read, and how to mend it if not
///
/// The verdicts are: fine, readable but unprotected, lost, damaged, could not check. Nothing is
/// changed. A terminal shows the files that are not fine; json, csv and tsv have every file.
#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub(crate) struct Verify {
    #[command(flatten)]
    selection: SelectionFlags,

    #[command(flatten)]
    root: RootFlag,

    /// Check the cells of this snapshot, not those of the tables
    #[arg(long, value_name = "NAME")]
    snapshot: Option<String>,

    /// Read the MOB files whole: every checksum, and each value's presence and length
    #[arg(long)]
    deep: bool,

    /// Write the rows that fail or come back wrong to this new file, one Base64 key a line
    #[arg(long, value_name = "FILE")]
    unreadable_rows: Option<OsString>,

    #[command(flatten)]
    spark: SparkFlags,
}

const EXAMPLES: &str = "\
Examples:
  mob-ref verify --root hdfs://namenode:8020/hbase
  mob-ref verify media:photos m --deep --unreadable-rows rows.txt
  mob-ref verify media:photos --deep --spark yarn
  mob-ref verify --root /backup/hbase --snapshot nightly --format json";

impl Verify {
    pub(crate) fn run(self, session: &Session) -> Result<Outcome> {
        let (root, context) = (self.root.open(session)?, session.context());
        if let Some(task) = session.task()? {
            return session.hand_in(mob_ref::verify_task(task, &root, context)?);
        }
        let rows_file = self
            .unreadable_rows
            .map(|path| OutputFile::create(&session.locate(path)?, Existing::Refuse));
        let rows_file = rows_file.transpose()?;
        let options =
            VerifyOptions::new().with_snapshot(self.snapshot.as_deref()).with_deep(self.deep);
        let selection = self.selection.into_selection();
        let verification =
            match self.spark.dispatcher(None, slice::from_ref(root.location()), session)? {
                None => mob_ref::verify(&root, &selection, &options, context)?,
                Some(spark) => mob_ref::verify_on(&spark, &root, &selection, &options, context)?,
            };

        let stdout = session.stdout()?.outliving_its_reader();
        match session.format() {
            Format::Table => print_problems(&verification, stdout)?,
            Format::Prometheus => session.print_metrics(metrics::verdicts(&verification))?,
            format => print_rows(&verification, format, stdout)?,
        }
        log::info!(
            "this check covers {}",
            self.snapshot.as_deref().map_or(Origin::Files, Origin::Snapshot)
        );
        if let Some(first) =
            verification.findings.iter().find(|one| one.verdict == Verdict::CouldNotCheck)
        {
            let unwritten =
                if rows_file.is_some() { ", so the unreadable rows were not written" } else { "" };
            bail!("not everything could be checked{unwritten}: {}", first.reason);
        }
        if let Some(mut file) = rows_file {
            verification.write_unreadable_rows(&mut file)?;
            file.commit()?;
        }
        Ok(Outcome::found_if(!verification.is_fine()))
    }
}

fn print_problems(verification: &Verification, output: impl Write) -> Result<()> {
    let mut output = BufWriter::new(output);
    for Finding { table, family, file, verdict, reason, affected_rows, mend, .. } in
        verification.problems()
    {
        let title = format!("{verdict}: {table} {family} {}", Escaped(file));
        writeln!(output, "{}\n  {}", printable(title.trim_end()), printable(reason))?;
        if !affected_rows.is_empty() {
            writeln!(output, "  affects {}", first_rows(affected_rows)?)?;
        }
        if !mend.is_empty() {
            writeln!(output, "  to mend it, run as HBase's user:")?;
            mend.iter().try_for_each(|command| writeln!(output, "    {}", printable(command)))?;
        }
        writeln!(output)?;
    }
    let counts =
        Verdict::ALL.iter().map(|&verdict| format!("{} {verdict}", verification.count(verdict)));
    writeln!(output, "MOB files: {}", Vec::from_iter(counts).join(", "))?;
    Ok(output.flush()?)
}

fn print_rows(verification: &Verification, format: Format, output: impl Write) -> Result<()> {
    let columns = ["table", "family", "file", "verdict", "rows", "affected_rows", "reason", "mend"];
    let mut writer = RowWriter::new(format, columns, output)?;
    for finding in &verification.findings {
        writer.write(&[
            finding.table.to_string().into(),
            finding.family.as_str().into(),
            Escaped(&finding.file).to_string().into(),
            finding.verdict.to_string().into(),
            finding.rows.into(),
            finding.affected_rows.len().into(),
            finding.reason.as_str().into(),
            finding.mend.join(" && ").into(),
        ])?;
    }
    Ok(writer.finish()?)
}

/// Such as `12 rows: a, b, c, d, e, ...`.
pub(crate) fn first_rows(rows: &RowKeys) -> Result<String> {
    let first = rows.iter().take(ROWS_SHOWN).map(|key| Ok(Escaped(&key?).to_string()));
    let first = first.collect::<Result<Vec<_>>>()?.join(", ");
    Ok(match rows.len() {
        1 => format!("1 row: {first}"),
        count if count <= ROWS_SHOWN as u64 => format!("{count} rows: {first}"),
        count => format!("{count} rows: {first}, ..."),
    })
}
