//! The JSON lines that seqstats counts.

#![no_main]

use howdah_fuzz::{Outcome, context, read_fixtures, write};
use seqstats::{ComputeOptions, Location};

fn seeds() -> Outcome<Vec<Vec<u8>>> {
    read_fixtures("seqstats", "corner-cases.jsonl")
}

fn read(input: &[u8]) -> Outcome {
    let file = tempfile::NamedTempFile::new()?;
    write(file.path(), input);
    let (files, context) = ([Location::local(file.path())], context());
    let tally = seqstats::read(&files, &ComputeOptions::new(), &context)?;
    let report = tally.for_each_gap(|_, _, _| Ok::<_, seqstats::Error>(()), &context)?;
    std::hint::black_box((report.missing(), report.hourly()));
    Ok(())
}

howdah_fuzz::target!(seeds, read);
