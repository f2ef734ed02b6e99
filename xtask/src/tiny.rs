//! Every command that reads local files, on the fixtures, where all that counts is its fixed cost.

use std::fs;
use std::os::unix::fs::symlink;

use anyhow::{Context, Result};

use crate::Chores;
use crate::bench::{Bench, measure};
use crate::project::{fresh_dir, root, scratch_dir};

pub(crate) const CHORES: Chores = Chores {
    demo: |_| Ok(()),
    fixtures: |_| Ok(()),
    interop: |_| Ok(()),
    generate: || Ok(()),
    bench,
};

const MOST_SECONDS: f64 = 0.020;

/// Short names for folders of the fixtures.
const FOLDERS: [(&str, &str); 5] = [
    ("tour", "fsimage/tour"),
    ("root", "hbase/root"),
    ("tables", "table-diff"),
    ("logs", "seqstats"),
    ("jobs", "jobs"),
];

/// Each with its exit code. `out` is a folder that holds only a copy of `tables/replica.json`.
const COMMANDS: &[(i32, &str)] = &[
    (0, "fsimage verify tour/plain.img"),
    (0, "fsimage report all tour/plain.img"),
    (0, "fsimage report summary tour/image.xml"),
    (0, "fsimage report users tour/plain.img --plot out/users.svg"),
    (0, "fsimage report users tour/plain.img --plot out/users.png"),
    (0, "fsimage dashboard tour/before.img tour/plain.img -o out/page.html"),
    (0, "fsimage oiv -p Delimited -i tour/gzip.img"),
    (0, "fsimage oiv -p XML -i tour/plain.img"),
    (0, "fsimage oiv -p FileDistribution -i tour/plain.img"),
    (0, "fsimage oiv -p DetectCorruption -i tour/plain.img"),
    (0, "fsimage export tour/plain.img -o out --cluster north"),
    (0, "fsimage ls -R tour/plain.img /"),
    (0, "fsimage du tour/plain.img /warehouse"),
    (0, "fsimage find tour/plain.img -name *.csv"),
    (1, "fsimage diff tour/before.img tour/plain.img"),
    (0, "fsimage-sql tour/plain.img 'SELECT user, count(*) FROM fsimage_hdfs GROUP BY user'"),
    (1, "mob-ref report out/report photos m --root root"),
    (1, "mob-ref verify photos --root root --deep"),
    (0, "mob-ref orphans photos --root root"),
    (1, "table-diff -src tables/orders.json -dst tables/replica.json -master src -outdir out/ops"),
    (1, "table-diff -src tables/orders.parquet -dst tables/replica.parquet -outdir out/ops"),
    (
        1,
        "table-diff -src tables/orders.json -dst tables/replica-v1.digest -master src -outdir out/ops",
    ),
    (1, "table-diff -src tables/hbase/src -dst tables/hbase/dst -outdir out/ops"),
    (0, "table-diff formatresult -indir tables/repair-v1/opsForDst"),
    (0, "table-diff importtable -src tables/repair-v1/opsForDst -dst out/replica.json --force"),
    (0, "table-diff exporttable -src tables/orders.parquet -dst out/export"),
    (0, "table-diff digest tables/replica.parquet -o out/digest"),
    (1, "seqstats compute logs/gzip"),
    (1, "seqstats compute logs/parquet"),
    (1, "seqstats compute logs/camus"),
    (1, "seqstats gaps logs/gzip"),
    (
        1,
        "seqstats check --raw logs/archive/raw --stats logs/archive/stats-2025 --source upload --hour 2026-03-01T10",
    ),
    (
        1,
        "seqstats status --raw logs/archive/raw --stats logs/archive/stats-2017 --to 2026-03-01T11",
    ),
    (0, "seqstats rerun --graph jobs/webrequest.toml --source text --hour 2026-03-31T10"),
    (0, "seqstats jobs logs APPLICATION --log-dir jobs/logs/gz"),
    (0, "seqstats conf yarn"),
    (0, "histo tour/live.csv --column size"),
];

fn bench(bench: &mut Bench) -> Result<()> {
    let scratch = scratch_dir()?;
    let (directory, out) = (scratch.path(), scratch.path().join("out"));
    for (name, folder) in FOLDERS {
        symlink(root("fixtures").join(folder), directory.join(name))?;
    }
    let mut logs = fs::read_dir(directory.join("jobs/logs/gz/etl/bucket-logs-tfile/0002"))?;
    let application = logs.next().context("the fixtures have no logs")??.file_name();

    for &(code, line) in COMMANDS {
        let job = format!("tiny: {line}");
        if !bench.wants(&job) {
            continue;
        }
        let words = shlex::split(&line.replace("APPLICATION", &application.to_string_lossy()));
        let words = words.context("a quote is not closed")?;
        let timing = measure(code, || {
            fresh_dir(&out)?;
            fs::copy(directory.join("tables/replica.json"), out.join("replica.json"))?;
            let mut command = bench.binaries.command(&words[0])?;
            command.args(&words[1..]).current_dir(directory);
            command.env("HADOOP_CONF_DIR", "jobs/site/hadoop");
            Ok(command)
        })?;
        bench.record_limited(&job, &timing, MOST_SECONDS);
    }
    Ok(())
}
