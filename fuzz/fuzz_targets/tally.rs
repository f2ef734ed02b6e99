//! A saved tally of seqstats, with a checksum that fits it. It is merged and counted.

#![no_main]

use howdah_fuzz::{Outcome, SEPARATOR, context, fixture, parts};
use seqstats::{ComputeOptions, Location, Tally};

const START: &[u8] = b"SEQTALLY\x01";

/// An input is the header's JSON and then the pages.
fn seeds() -> Outcome<Vec<Vec<u8>>> {
    let (files, mut bytes) =
        ([Location::local(fixture("seqstats/corner-cases.jsonl"))], Vec::new());
    seqstats::read(&files, &ComputeOptions::new(), &context())?.write_to(&mut bytes)?;
    let (length, rest) = bytes[START.len()..bytes.len() - 4].split_first_chunk().ok_or("short")?;
    let (header, pages) = rest.split_at(u64::from_le_bytes(*length) as usize);
    Ok(vec![[header, SEPARATOR, pages].concat()])
}

fn read(input: &[u8]) -> Outcome {
    let [header, pages] = parts(input).collect::<Vec<_>>()[..] else { Err("not two parts")? };
    let mut bytes = [START, &(header.len() as u64).to_le_bytes(), header, pages].concat();
    bytes.extend(crc32fast::hash(&bytes).to_le_bytes());
    let context = context();
    let mut total = Tally::new(&ComputeOptions::new(), &context);
    total.merge(Tally::read_from(&bytes[..], &context)?)?;
    let report = total.for_each_gap(|_, _, _| Ok::<_, seqstats::Error>(()), &context)?;
    std::hint::black_box((report.missing(), report.hourly()));
    Ok(())
}

howdah_fuzz::target!(seeds, read);
