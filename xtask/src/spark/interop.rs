//! A standalone master and two workers, reading HDFS.

use std::fs;

use anyhow::{Result, ensure};

use super::trial::{COMPARE, COMPUTE, REPORT, Trial, VERIFY, run_and_meddle};
use super::{QUICK_JVM, Spark, yarn};
use crate::Interop;
use crate::process::{Run, check, ensure_same, signal};
use crate::project::root;
use crate::table_diff::Tables;

const MANY: &str = "seqstats compute ^/many -o > --source text --hour 2026-03-01T10";

/// What Spark logs at the end of each task.
const TASK_ENDED: &str = "Finished task";

pub(super) fn run(interop: &Interop) -> Result<()> {
    let spark = Spark::standalone(&interop.cluster, QUICK_JVM)?;
    let trial = Trial::new(spark, &interop.binaries, Vec::new())?;
    for line in [COMPUTE, REPORT, VERIFY, COMPARE] {
        check(&format!("{} gives on Spark what it does here", title(line)), || trial.agree(line))?;
    }
    check("table-diff compares a snapshot with a live table on Spark", || hbase(&trial))?;
    check("a task's error ends the job with exit code 2, and leaves nothing", || failure(&trial))?;
    check("Ctrl-C stops Spark, and leaves nothing", || interrupt(&trial))?;
    check("spark-submit takes the printed driver and a command", || submitted(&trial))?;
    if interop.full {
        for line in [MANY, VERIFY, COMPARE] {
            let name = format!("{} gives the same when a worker is killed", title(line));
            check(&name, || killed_worker(&trial, line))?;
        }
        check("a speculative attempt is not counted twice", || speculation(&trial))?;
        yarn::run(&interop.binaries)?;
    }
    Ok(())
}

/// The program and its command.
pub(super) fn title(line: &str) -> String {
    let is_word = |word: &&str| word.starts_with(char::is_alphabetic);
    Vec::from_iter(line.split(' ').take(2).take_while(is_word)).join(" ")
}

fn hbase(trial: &Trial<'_>) -> Result<()> {
    trial.spark.cluster.ensure_up(&["thrift"])?;
    let tables = Tables::new(trial.spark.cluster)?;
    tables.run(&["random @src 1 400 none", "random @dst 1 400 wild", "snapshot @src"])?;
    let [src, dst] = ["s:@src", "2:@dst"].map(|name| tables.expand(name));
    // The conflicts come by key range on Spark, and so in another order.
    trial.agree(&format!("table-diff -src {src} -dst {dst} -master src -outdir >"))
}

fn failure(trial: &Trial<'_>) -> Result<()> {
    let line = "seqstats compute ^/seqstats/gzip ^/cut.gz -q";
    let local = trial.command(line, "")?.expect_exit(2)?.stderr;
    let spread = trial.on_spark(line, "")?.expect_exit(2)?;
    let expected = local.replace("error: ", "error: cannot finish reading on Spark: ");
    ensure_same("the error", &spread.stderr, expected)?;
    ensure!(spread.stdout.is_empty(), "it printed {}", spread.text());
    trial.fetch_outputs().map(drop)
}

fn interrupt(trial: &Trial<'_>) -> Result<()> {
    let mut command = trial.on_spark(COMPARE, &trial.output("spark"))?;
    command.arg("--spark-conf=spark.default.parallelism=1000");
    let said = run_and_meddle(&mut command, (TASK_ENDED, 2), |id| signal("INT", id), 2)?.stderr;
    let has_stopped = said.contains("Successfully stopped SparkContext");
    ensure!(has_stopped && said.contains("error: cancelled before the end"), "{said}");
    ensure!(!trial.fetch_outputs()?.path().join("out/spark").exists(), "there is output");
    Ok(())
}

/// On local files under a relative path, which the executors here do share.
fn submitted(trial: &Trial<'_>) -> Result<()> {
    let driver = trial.command("seqstats --generate spark-driver", "")?.run()?.stdout;
    fs::write(trial.local.path().join("driver.py"), driver)?;
    let mut local = trial.command("seqstats compute --quiet --format csv -- .", "")?;
    let hour = root("fixtures/seqstats/gzip");
    let mut submit = trial.spark.submit();
    submit
        .arg(trial.local.path().join("driver.py"))
        .arg(local.get_program())
        .args(local.get_args());
    let spread = submit.current_dir(&hour).expect_exit(1)?;
    ensure_same("the output", spread.stdout, local.current_dir(hour).expect_exit(1)?.stdout)
}

fn killed_worker(trial: &Trial<'_>, line: &str) -> Result<()> {
    let kill = |_| trial.spark.kill_worker();
    let settings = "default.parallelism=40 cores.max=2 scheduler.minRegisteredResourcesRatio=1 \
        scheduler.maxRegisteredResourcesWaitingTime=10min";
    let printed = trial.agree_by(line, settings, |it| run_and_meddle(it, (TASK_ENDED, 4), kill, 1));
    trial.spark.ensure_up()?;
    let said = printed?.stderr;
    ensure!(said.contains("Lost executor"), "no executor was lost:\n{said}");
    Ok(())
}

/// One file is far larger than the others, so its task gets a second attempt beside the first.
fn speculation(trial: &Trial<'_>) -> Result<()> {
    let line = "seqstats compute ^/seqstats/gzip ^/slow.gz -o > --source text --hour 2026-03-01T10";
    let settings = "speculation=true speculation.quantile=0.1 speculation.multiplier=0.01 \
        speculation.efficiency.enabled=false default.parallelism=4 cores.max=2 \
        scheduler.minRegisteredResourcesRatio=1 scheduler.maxRegisteredResourcesWaitingTime=10min";
    let second_attempt = ("Starting task 1.1 in stage 0", 1);
    trial.agree_by(line, settings, |it| run_and_meddle(it, second_attempt, |_| Ok(()), 1)).map(drop)
}
