//! Prints each lost or damaged MOB file under an HBase root, with the rows that it takes along.
//!
//! `cargo run -p lost-mob-files -- fixtures/hbase/root`

use std::io::Write;

use mob_ref::{Context, Escaped, Locator, Root, Selection, Verdict, VerifyOptions, verify};

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let root = std::env::args_os().nth(1).ok_or("usage: lost-mob-files HBASE_ROOT")?;
    let root = Root::open(&Locator::new().locate(root)?)?;
    let verification = verify(&root, &Selection::All, &VerifyOptions::new(), &Context::new())?;

    let mut output = std::io::stdout().lock();
    for finding in verification.problems() {
        if finding.verdict == Verdict::CouldNotCheck {
            return Err(finding.reason.clone().into());
        }
        if finding.verdict.is_unreadable() {
            writeln!(
                output,
                "{} in {}: {}",
                finding.verdict,
                finding.table,
                Escaped(&finding.file)
            )?;
            for row in finding.affected_rows.iter() {
                writeln!(output, "  {}", Escaped(&row?))?;
            }
        }
    }
    Ok(())
}
