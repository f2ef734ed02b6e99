//! The chores of `fsimage-sql`.

use std::fs;
use std::path::Path;

use anyhow::{Result, bail, ensure};

use crate::bench::{Bench, measure};
use crate::fsimage::{HFSA_NAME, Hfsa, large_images};
use crate::process::{Run, check, ensure_same};
use crate::project::{Binaries, Profile, heading, python, root, run_test, scratch_dir};
use crate::{Chores, Interop};

pub(crate) const CHORES: Chores = Chores {
    demo,
    fixtures: |_| ask_spark(&root(FIXTURES), &Binaries::new(Profile::Debug)),
    interop,
    generate: || large_images().map(drop),
    bench,
};

const FIXTURES: &str = "fixtures/fsimage-sql";

/// The columns of `fsimage report users`, and of the program that drives HFSA.
const TOTALS_BY_USER: &str = "\
SELECT user, count(if(type = 'file', 1, NULL)) AS files,
  count(if(type = 'directory', 1, NULL)) AS directories,
  count(if(type = 'symlink', 1, NULL)) AS symlinks,
  sum(block_count) AS blocks, sum(size) AS bytes, sum(raw_size) AS raw_bytes
FROM fsimage_hdfs GROUP BY user ORDER BY user";
const HEADER: &str = "user,files,directories,symlinks,blocks,bytes,raw_bytes";

fn demo(binaries: &Binaries) -> Result<()> {
    heading("fsimage-sql: any other question");
    let sql = "SELECT user, count(*) AS inodes, round(sum(raw_size)/1024/1024, 1) AS raw_mib \
               FROM fsimage_hdfs GROUP BY user ORDER BY raw_mib DESC, user";
    binaries.show("fsimage-sql", &[&root("fixtures/fsimage/tour/plain.img"), &sql], 0)
}

/// Exports the images in `directory` as the partitions that `partitions.tsv` lists.
fn export(directory: &Path, schema: &str, table: &Path, binaries: &Binaries) -> Result<()> {
    for line in fs::read_to_string(root(FIXTURES).join("partitions.tsv"))?.lines() {
        let [image, odate, cluster] = line.split('\t').collect::<Vec<_>>()[..] else {
            bail!("{line} is no partition")
        };
        let mut fsimage = binaries.command("fsimage")?;
        fsimage.arg("export").arg(directory.join(image)).arg("-o").arg(table);
        fsimage.args(["--odate", odate, "--cluster", cluster, "--schema", schema]).run()?;
    }
    Ok(())
}

/// Fills `directory` with images and with Spark's answers on their exports. The images are copies,
/// since the answers would not fit those that `fixtures fsimage` makes next.
fn ask_spark(directory: &Path, binaries: &Binaries) -> Result<()> {
    for name in ["tour", "random"] {
        let image = root(format!("fixtures/fsimage/{name}/plain.img"));
        fs::copy(image, directory.join(name).with_extension("img"))?;
    }
    let tables = scratch_dir()?;
    for schema in ["text", "typed"] {
        export(directory, schema, &tables.path().join(schema), binaries)?;
    }
    let mut spark = python("fsimage_sql/spark_answers.py", "spark.txt")?;
    spark.arg(root(FIXTURES)).current_dir(tables.path()).env("SPARK_LOCAL_IP", "127.0.0.1");
    Ok(fs::write(directory.join("spark.jsonl"), spark.run()?.stdout)?)
}

fn interop(interop: &Interop) -> Result<()> {
    check("fsimage-sql reads an image and an export on hdfs://", || on_hdfs(interop))?;
    if !interop.full {
        return Ok(());
    }
    check("fsimage-sql answers as a live Spark does", || {
        let answers = scratch_dir()?;
        ask_spark(answers.path(), &interop.binaries)?;
        run_test(
            "sql",
            "exports_answer_as_spark",
            ("HOWDAH_SPARK_ANSWERS", answers.path().as_ref()),
        )
    })
}

fn on_hdfs(Interop { cluster, binaries, .. }: &Interop) -> Result<()> {
    let local = scratch_dir()?;
    export(&root(FIXTURES), "typed", &local.path().join("table"), binaries)?;
    fs::copy(root(FIXTURES).join("tour.img"), local.path().join("image"))?;
    let (remote, local) = (cluster.upload(local.path())?, local.path().display().to_string());
    let sql = "SELECT * FROM fsimage_hdfs WHERE odate = '2019-01-22'";
    for source in ["image", "table"] {
        let [ours, expected] = [&remote, &local].map(|directory| {
            let mut command = binaries.command("fsimage-sql")?;
            command.args([&format!("{directory}/{source}"), sql, "--format", "csv"]).run()
        });
        let expected = expected?.text();
        ensure!(expected.contains("/warehouse/sales/report.csv"), "{source} gave {expected}");
        ensure_same(source, ours?.stdout, expected)?;
    }
    binaries
        .command("fsimage-sql")?
        .args([&format!("{remote}/absent"), sql])
        .expect_exit(2)
        .map(drop)
}

fn bench(bench: &mut Bench) -> Result<()> {
    let job = "fsimage-sql GROUP BY user";
    if !bench.wants(job) {
        return Ok(());
    }
    let image = large_images()?.join("plain.img");
    let ours = measure(0, || {
        let mut command = bench.binaries.command("fsimage-sql")?;
        command.arg(&image).args([TOTALS_BY_USER, "--format", "csv"]);
        Ok(command)
    })?;
    let Hfsa { timing, rows } = Hfsa::on(&image, bench)?;
    ensure_same("the totals", ours.printed.text(), format!("{HEADER}\n{rows}\n"))?;
    bench.record(job, &ours, HFSA_NAME, &timing, 5.0);
    Ok(())
}
