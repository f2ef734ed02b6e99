//! HFiles, with the checksums of their blocks turned off.

#![no_main]

use hbase_io::{HFile, KeyRange};
use howdah_fuzz::{Outcome, context, file, read_fixtures};

const BLOCK_STARTS: [&str; 6] = ["DATABLK", "IDX", "FILEINF2", "METABLKc", "BLMF", "DFBLMET2"];
const CHECKSUM_TYPE: usize = 24;

/// An input lacks the zeros that fill the trailer, where most edits would be wasted.
const TRAILER_START: &[u8] = b"TRABLK\"$";
const TRAILER_SIZE: usize = 4096;

fn seeds() -> Outcome<Vec<Vec<u8>>> {
    let places = ["data/default/formats", "data/default/expiring", "mobdir/data/default/photos"];
    let files = places.map(|place| read_fixtures(&format!("hbase/root/{place}"), "").unwrap());
    let hfiles = files.concat().into_iter().filter(|bytes| bytes.starts_with(b"DATABLK"));
    let without_filling = |mut bytes: Vec<u8>| {
        let version = bytes.split_off(bytes.len() - 4);
        bytes.truncate(bytes.len() - TRAILER_SIZE + 256);
        [bytes, version].concat()
    };
    Ok(hfiles.map(without_filling).collect())
}

fn read(input: &[u8]) -> Outcome {
    let (body, version) = input.split_last_chunk::<4>().ok_or("no version")?;
    let mut bytes = body.to_vec();
    for start in BLOCK_STARTS.iter().flat_map(|magic| memchr::memmem::find_iter(body, magic)) {
        bytes.get_mut(start + CHECKSUM_TYPE).into_iter().for_each(|kind| *kind = 0);
    }
    if let Some(start) = memchr::memmem::rfind(body, TRAILER_START) {
        bytes.resize(start + TRAILER_SIZE - version.len(), 0);
    }
    bytes.extend(version);

    let (hfile, mut last_row) = (HFile::open(file(bytes))?, Vec::new());
    let damage = hfile.salvage(&context(), |cell| {
        std::hint::black_box((cell.is_mob_reference(), cell.mob_table(), cell.each_tag().count()));
        cell.row.clone_into(&mut last_row);
    })?;
    // Ranges are found through the index.
    for range in KeyRange::default().cut_at([&last_row[..]]) {
        let mut cells = hfile.cells(&range)?;
        while cells.next_cell()?.is_some() {}
    }
    damage.map_or(Ok(()), |damage| Err(damage.into()))
}

howdah_fuzz::target!(seeds, read);
