//! The questions that `table-diff serve` is asked.

#![no_main]

use howdah_fuzz::tables::{PAIRS, conversation};
use howdah_fuzz::{Outcome, choose, chosen, context, frames};

fn seeds() -> Outcome<Vec<Vec<u8>>> {
    let seed = |(position, pair)| Ok(chosen(position, &frames::unseal(&conversation(pair)?[0])?));
    PAIRS.iter().enumerate().map(seed).collect()
}

fn read(input: &[u8]) -> Outcome {
    let ([_, far], questions) = choose(&*PAIRS, input)?;
    Ok(table_diff::serve(&**far, &frames::seal(questions)[..], std::io::sink(), &context())?)
}

howdah_fuzz::target!(seeds, read);
