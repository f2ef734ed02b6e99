//! The answers of `table-diff serve`.

#![no_main]

use std::io::{Cursor, sink};

use howdah_fuzz::tables::{PAIRS, conversation, repair};
use howdah_fuzz::{Outcome, choose, chosen, frames};
use table_diff::Link;

fn seeds() -> Outcome<Vec<Vec<u8>>> {
    let seed = |(position, pair)| Ok(chosen(position, &frames::unseal(&conversation(pair)?[1])?));
    PAIRS.iter().enumerate().map(seed).collect()
}

fn read(input: &[u8]) -> Outcome {
    let ([near, _], answers) = choose(&*PAIRS, input)?;
    repair(&**near, &mut Link::new("far", Cursor::new(frames::seal(answers)), sink())).map(drop)
}

howdah_fuzz::target!(seeds, read);
