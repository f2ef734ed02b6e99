//! The digests of table-diff.

#![no_main]

use howdah_fuzz::tables::{PAIRS, repair};
use howdah_fuzz::{Outcome, choose, chosen, context, frames, write};
use table_diff::{CompareOptions, Digest, Location};

const START: &[u8] = b"\0table-diff digest\n\x01";

fn seeds() -> Outcome<Vec<Vec<u8>>> {
    let (folder, mut seeds) = (tempfile::tempdir()?, Vec::new());
    for (position, [_, far]) in PAIRS.iter().enumerate() {
        let target = Location::local(folder.path()).join(position.to_string());
        table_diff::write_digest(&**far, &target, &CompareOptions::new(), &context())?;
        seeds.push(chosen(position, &frames::unseal(&target.read(u64::MAX)?[START.len()..])?));
    }
    Ok(seeds)
}

fn read(input: &[u8]) -> Outcome {
    let (([near, _], content), file) = (choose(&*PAIRS, input)?, tempfile::NamedTempFile::new()?);
    write(file.path(), [START, &frames::seal(content)].concat());
    repair(&**near, &Digest::open(&Location::local(file.path()))?).map(drop)
}

howdah_fuzz::target!(seeds, read);
