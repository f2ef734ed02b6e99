//! The saved statistics of the hours that `seqstats check` joins.
//!
//! An input has a part for each of three hours: eight counts, and the JSON of the column `state`.

#![no_main]

use std::fs::File;
use std::path::Path;
use std::sync::Arc;

use howdah_fuzz::{Outcome, SEPARATOR, context, parts, write};
use parquet::arrow::ArrowWriter;
use parquet::file::metadata::KeyValue;
use seqstats::arrow_array::{ArrayRef, Int64Array, RecordBatch, StringArray};
use seqstats::{Archive, CheckOptions, Location, Partition, StatusOptions};

const COUNTS: [&str; 8] = [
    "sequence_min",
    "sequence_max",
    "count_actual",
    "count_expected",
    "count_different",
    "count_duplicate",
    "missing",
    "repeated",
];

fn seeds() -> Outcome<Vec<Vec<u8>>> {
    let part = |hour: i64| {
        let (first, start) = (hour * 10, 1_772_323_200 + hour * 3600);
        let numbers = [[first, first + 3], [first + 5, first + 9]];
        let run = serde_json::json!({"times": [start, start + 3599], "numbers": numbers});
        let state = serde_json::json!({"runs": [run], "strays": [[1, 2]]}).to_string();
        let counts = [first, first + 9, 9, 10, 1, 0, 1, 0].map(i64::to_le_bytes);
        [counts.as_flattened(), state.as_bytes()].concat()
    };
    Ok(vec![[9, 10, 11].map(part).join(&SEPARATOR[..])])
}

fn read(input: &[u8]) -> Outcome {
    let folder = tempfile::tempdir()?;
    let [raw, stats] = ["raw", "stats"].map(|name| folder.path().join(name));
    let hours = "webrequest_source=text/year=2026/month=3/day=1";
    for (hour, part) in (9..=11).zip(parts(input)) {
        save(part, &stats.join(format!("{hours}/hour={hour}/part-0.parquet")))?;
    }
    let line =
        |n| format!(r#"{{"hostname":"a","sequence":{n},"dt":"2026-03-01T10:0{}:00"}}"#, n % 10);
    write(&raw.join(hours).join("hour=10/part-0"), [101, 102, 105, 108].map(line).join("\n"));
    write(&raw.join(hours).join("hour=10/_IMPORTED"), "");

    let (raw, stats) =
        (Archive::open(&Location::local(raw))?, Archive::open(&Location::local(stats))?);
    let (hour, context) = (Partition::new("text", "2026-03-01T10".parse()?)?, context());
    let found = seqstats::check(&raw, Some(&stats), &hour, &CheckOptions::new(), &context)?;
    std::hint::black_box((found.figures.lost(), found.figures.percent_lost()));
    let hours = StatusOptions::new(hour.hour()..=hour.hour());
    seqstats::status(&raw, &stats, None, &hours, &context)?;
    Ok(())
}

fn save(part: &[u8], path: &Path) -> Outcome {
    let (counts, state) = part.split_at_checked(8 * COUNTS.len()).ok_or("too short")?;
    let integer = |count| Arc::new(Int64Array::from(vec![count])) as ArrayRef;
    let text = |text| Arc::new(StringArray::from(vec![text])) as ArrayRef;
    let counts = counts.as_chunks().0.iter().map(|bytes| integer(i64::from_le_bytes(*bytes)));
    let others = [
        ("count_null_sequence", integer(0)),
        ("percent_different", integer(0)),
        ("hostname", text(Some("a"))),
        ("doubt", text(None)),
        ("state", text(Some(str::from_utf8(state)?))),
    ];
    let batch = RecordBatch::try_from_iter(COUNTS.into_iter().zip(counts).chain(others))?;
    write(path, "");
    let mut writer = ArrowWriter::try_new(File::create(path)?, batch.schema(), None)?;
    writer.append_key_value_metadata(KeyValue::new("seqstats.version".into(), "1".to_owned()));
    writer.write(&batch)?;
    Ok(writer.close().map(drop)?)
}

howdah_fuzz::target!(seeds, read);
