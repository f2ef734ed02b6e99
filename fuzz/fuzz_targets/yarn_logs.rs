//! The TFiles and indexed files that hold YARN's aggregated logs.

#![no_main]

use std::io::{self, Read};

use hadoop_jobs::{AggregatedLogs, LogOptions};
use howdah_fuzz::{Outcome, context, file, read_fixtures};

fn seeds() -> Outcome<Vec<Vec<u8>>> {
    let directories = ["gz", "none", "indexed/etl/bucket-logs-ifile/0001"];
    let seeds = directories.map(|it| read_fixtures(&format!("jobs/logs/{it}"), ""));
    Ok(seeds.into_iter().collect::<Outcome<Vec<_>>>()?.concat())
}

fn read(input: &[u8]) -> Outcome {
    let mut sink = |_: &_, content: &mut dyn Read| io::copy(content, &mut io::sink()).map(drop);
    let options = LogOptions::new().with_tail(100);
    Ok(AggregatedLogs::read_file(&file(input), &mut sink, &options, &context()).map(drop)?)
}

howdah_fuzz::target!(seeds, read);
