//! The XML dumps of `hdfs oiv`.

#![no_main]

use howdah_fuzz::images::read;
use howdah_fuzz::{Outcome, read_fixtures};

fn seeds() -> Outcome<Vec<Vec<u8>>> {
    let mut seeds = read_fixtures("fsimage/tour", "image.xml")?;
    for packed in read_fixtures("fsimage/hadoop-2.7", "image.xml.gz")? {
        let decoder = hadoop_io::codec::Codec::Gzip.decoder(&packed[..])?;
        seeds.push(std::io::read_to_string(decoder)?.into());
    }
    Ok(seeds)
}

howdah_fuzz::target!(seeds, read);
