//! Running a command here and on Spark, and comparing all that it gives.

use std::ffi::OsString;
use std::fs;
use std::io::{BufRead, BufReader};
use std::path::Path;
use std::process::{Command, Stdio};

use anyhow::{Context, Result, ensure};
use tempfile::TempDir;

use super::Spark;
use crate::process::{Printed, Run, ensure_same};
use crate::project::{Binaries, root, scratch_dir};

/// The inputs' directory, with all that a shell, a URI or Spark's options could take amiss.
const AWKWARD: &str = "it's \"#1\" $(id) %41,é";

/// Commands on the fixtures. `^` is the inputs' directory and `>` an output's, both in HDFS.
pub(super) const COMPUTE: &str = "seqstats compute ^/seqstats/gzip ^/seqstats/codecs \
    ^/seqstats/camus ^/seqstats/parquet ^/torn.jsonl -o > --source text --hour 2026-03-01T10";
pub(super) const REPORT: &str = "mob-ref report > split m --root ^/root";
pub(super) const VERIFY: &str = "mob-ref verify --deep --root ^/root --unreadable-rows >/rows.txt";
pub(super) const COMPARE: &str = "table-diff -src ^/src -dst ^/dst -outdir >";

pub(super) struct Trial<'a> {
    pub(super) spark: Spark<'a>,
    pub(super) variables: Vec<(&'static str, OsString)>,
    binaries: &'a Binaries,
    pub(super) local: TempDir,
    /// Without the NameNode's address, which the tasks must learn from the settings.
    remote: String,
}

impl<'a> Trial<'a> {
    /// Uploads the inputs. `variables` are for each program that it runs.
    pub(super) fn new(
        spark: Spark<'a>,
        binaries: &'a Binaries,
        variables: Vec<(&'static str, OsString)>,
    ) -> Result<Self> {
        let remote = format!("hdfs:///scratch/{:016x}", fastrand::u64(..));
        let trial = Self { spark, variables, binaries, local: scratch_dir()?, remote };
        write_inputs(&trial.local.path().join(AWKWARD))?;
        let mut upload = trial.spark.cluster.short_java(root("xtask/java/Upload.java"));
        upload.envs(trial.variables.clone()).arg(trial.local.path()).arg(&trial.remote).run()?;
        Ok(trial)
    }

    /// `line` is split at spaces.
    pub(super) fn command(&self, line: &str, output: &str) -> Result<Command> {
        let mut words = line.split(' ');
        let program = self.binaries.command(words.next().unwrap_or_default())?;
        let mut command = self.spark.on_edge_node(program.get_program());
        let inputs = format!("{}/{AWKWARD}", self.remote);
        command.args(words.map(|word| word.replace('>', output).replace('^', &inputs)));
        command.envs(self.variables.clone()).current_dir(&self.local);
        Ok(command)
    }

    pub(super) fn on_spark(&self, line: &str, output: &str) -> Result<Command> {
        let mut command = self.command(line, output)?;
        command.args(["--spark", &self.spark.master]);
        Ok(command)
    }

    pub(super) fn output(&self, name: &str) -> String {
        format!("{}/out/{name}", self.remote)
    }

    /// Fails unless a command that finds something gives the same on Spark as here.
    pub(super) fn agree(&self, line: &str) -> Result<()> {
        self.agree_by(line, "", |command| command.expect_exit(1)).map(drop)
    }

    /// As [`agree`](Self::agree), with these `settings` for Spark and with `run` to run it.
    pub(super) fn agree_by(
        &self,
        line: &str,
        settings: &str,
        run: impl FnOnce(&mut Command) -> Result<Printed>,
    ) -> Result<Printed> {
        let (line, [there, here]) = (format!("{line} --format json"), ["spark", "local"]);
        let mut command = self.on_spark(&line, &self.output(there))?;
        command.args(settings.split_whitespace().map(|it| format!("--spark-conf=spark.{it}")));
        let spread = run(&mut command)?;
        let local = self.command(&line, &self.output(here))?.expect_exit(1)?;
        ensure_same("the standard output", &spread.stdout, &local.stdout)?;
        ensure_same("the notes", notes(&spread, there), notes(&local, here))?;

        let fetched = self.fetch_outputs()?;
        let files = |name| self.describe(&fetched.path().join("out").join(name));
        ensure_same("the files", files(there)?, files(here)?).map(|()| spread)
    }

    /// Moves all outputs here, and fails if a work directory is left beside them or in `/tmp`.
    pub(super) fn fetch_outputs(&self) -> Result<TempDir> {
        let fetched = scratch_dir()?;
        let mut fetch = self.spark.cluster.short_java(root("xtask/java/spark/Fetch.java"));
        fetch.envs(self.variables.clone()).arg(format!("{}/out", self.remote));
        let left = fetch.arg(fetched.path().join("out")).run()?.text();
        ensure!(left.is_empty(), "these are left:\n{left}");
        Ok(fetched)
    }

    /// The names and content of all files below `path`, but a repair's operations in place of its
    /// files, which Spark has more of.
    fn describe(&self, path: &Path) -> Result<Vec<u8>> {
        if path.join("_manifest.json").exists() {
            let mut format = self.binaries.command("table-diff")?;
            let operations = format.args(["formatresult", "-indir"]).arg(path).run()?.text();
            let mut lines: Vec<_> = operations.split_inclusive('\n').collect();
            lines.sort_unstable();
            return Ok(lines.concat().into());
        } else if path.is_file() {
            return Ok(fs::read(path)?);
        }
        let entries = fs::read_dir(path).with_context(|| format!("no {}", path.display()))?;
        let mut names = entries.map(|it| Ok(it?.file_name())).collect::<Result<Vec<_>>>()?;
        names.sort();
        let mut text = Vec::new();
        for name in names {
            text.extend(format!("\n{}:\n", name.display()).bytes());
            text.extend(self.describe(&path.join(name))?);
        }
        Ok(text)
    }
}

/// The warnings about the data, without the output's name. On a busy machine, an encrypted write
/// may take several tries: see `HdfsWriter`.
fn notes(printed: &Printed, output: &str) -> String {
    let is_about_the_run = |line: &str| line.contains("Spark: ") || line.contains("trying again");
    let is_note = |line: &&str| line.contains(": warning: ") && !is_about_the_run(line);
    let lines = printed.stderr.split_inclusive('\n').filter(is_note);
    lines.collect::<String>().replace(&format!("/out/{output}"), "")
}

/// Runs it verbosely, and calls `act` with its process id once it has logged `sign` so many `times`.
pub(super) fn run_and_meddle(
    command: &mut Command,
    (sign, times): (&str, usize),
    act: impl FnOnce(u32) -> Result<()>,
    code: i32,
) -> Result<Printed> {
    let scratch = scratch_dir()?;
    let stdout = scratch.path().join("stdout");
    command.arg("--verbose").stdout(fs::File::create(&stdout)?).stderr(Stdio::piped());
    let mut process = command.stdin(Stdio::null()).spawn()?;
    let (mut stderr, mut seen, mut act, mut acted) = (String::new(), 0, Some(act), None);
    for line in BufReader::new(process.stderr.take().context("no pipe")?).lines() {
        let line = line? + "\n";
        seen += usize::from(line.contains(sign));
        if let Some(act) = act.take_if(|_| seen == times) {
            acted = Some(act(process.id()));
        }
        stderr += &line;
    }
    let status = process.wait()?;
    acted.with_context(|| format!("it did not log {sign:?}:\n{stderr}"))??;
    ensure!(status.code() == Some(code), "{command:?} gave {status}, not {code}:\n{stderr}");
    Ok(Printed { stdout: fs::read(stdout)?, stderr })
}

fn write_inputs(directory: &Path) -> Result<()> {
    fs::create_dir(directory)?;
    let fixtures = ["fixtures/seqstats", "fixtures/hbase/root"].map(root);
    Command::new("cp").arg("-R").args(fixtures).arg(directory).run()?;
    // Of a table with several regions.
    let mut mob_file = directory.join("root/mobdir/data/default/split");
    while mob_file.is_dir() {
        let entries = fs::read_dir(&mob_file)?.map(|entry| Ok(entry?.path()));
        mob_file = entries.collect::<Result<Vec<_>>>()?.into_iter().max().context("no MOB file")?;
    }
    fs::remove_file(mob_file)?;
    let write = |name: &str, bytes: &[u8]| {
        let file = directory.join(name);
        fs::create_dir_all(file.parent().unwrap_or(directory)).and_then(|()| fs::write(file, bytes))
    };
    write("torn.jsonl", b"{\"hostname\":\"cp1\",\"sequence\":1}\n{\"hostn\n")?;
    let gzip = fs::read(root("fixtures/seqstats/gzip/part-0.txt.gz"))?;
    write("cut.gz", &gzip[..gzip.len() / 2])?;
    write("slow.gz", &gzip.repeat(300))?;
    (0..40).try_for_each(|part| write(&format!("many/part-{part}.gz"), &gzip))?;

    // Each side has Parquet from a real writer, and JSON in another order than the other's.
    let mut random = fastrand::Rng::with_seed(1);
    for (side, parquet, files) in [("src", "orders", 20), ("dst", "replica", 13)] {
        let fixture = fs::read(root(format!("fixtures/table-diff/{parquet}.parquet")))?;
        write(&format!("{side}/kind=old/part.parquet"), &fixture)?;
        let mut parts = vec![String::new(); files];
        for id in (0..5000).filter(|id| id % 100 != files) {
            let value = if id % 70 == 0 { side } else { "same" };
            parts[random.usize(..files)] +=
                &format!("{{\"_id\":\"new {id}\",\"v\":\"{value}\"}}\n");
        }
        for (number, part) in parts.iter().enumerate() {
            write(&format!("{side}/kind=new/part-{number}.json"), part.as_bytes())?;
        }
    }
    Ok(())
}
