//! Binary NameNode images.

#![no_main]

use howdah_fuzz::images::read;
use howdah_fuzz::{Outcome, read_fixtures};

fn seeds() -> Outcome<Vec<Vec<u8>>> {
    let names = ["plain.img", "whole.img", "tour/lz4.img"];
    Ok(names.map(|name| read_fixtures("fsimage", name).unwrap()).concat())
}

howdah_fuzz::target!(seeds, read);
