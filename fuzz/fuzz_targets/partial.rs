//! What a task wrote to a work directory, with checksums that fit it.

#![no_main]

use howdah_core::Location;
use howdah_fuzz::{Outcome, SEPARATOR, parts, write};
use howdah_tasks::{Dispatcher, Receipt, Rehearsal};

/// An input is where the sections end, and then the LZ4 block of each chunk.
fn seeds() -> Outcome<Vec<Vec<u8>>> {
    let (ends, block) = ([18, 36].map(u64::to_le_bytes), b"\x90\x01\0\0\0\0\0\0\x007");
    Ok(vec![[ends.as_flattened(), block, block].join(&SEPARATOR[..])])
}

fn read(input: &[u8]) -> Outcome {
    let head = |number: usize, bytes| [number as u32, crc32fast::hash(bytes)].map(u32::to_le_bytes);
    let (mut parts, mut bytes) = (parts(input), Vec::new());
    let ends = parts.next().ok_or("no input")?;
    for block in parts {
        bytes.extend([head(block.len(), block).as_flattened(), block].concat());
    }
    bytes.extend([ends, head(ends.len() / 8, ends).as_flattened(), b"\x01HOWDAHPR"].concat());

    let (folder, idle) = (tempfile::tempdir()?, Rehearsal::new(1, |_| Err("it has no tasks")));
    let dispatcher = Dispatcher::new(idle, &Location::local(folder.path()))?;
    let receipt: Receipt = serde_json::from_str(r#""input""#)?;
    write(&dispatcher.files(&receipt).path().with_extension(""), bytes);
    let partial = dispatcher.partial(&receipt)?;
    for number in 0..ends.len() / 8 {
        let mut section = partial.section(number)?;
        while !section.is_at_end() {
            section.read_value::<serde_json::Value>()?;
        }
    }
    Ok(())
}

howdah_fuzz::target!(seeds, read);
