//! Running the targets in `fuzz/` under libFuzzer.

use std::fs;
use std::path::Path;
use std::process::Command;

use anyhow::{Context, Result, ensure};

use crate::process::Run;
use crate::project::{cargo, root, target_dir};

/// Room for the largest single thing that a format allows, which is 1 GiB.
const MEMORY_MEGABYTES: u32 = 2048;
const SECONDS_FOR_ONE_INPUT: u32 = 30;

#[derive(clap::Args)]
pub(crate) struct Fuzz {
    /// Names from fuzz/fuzz_targets [default: all]
    targets: Vec<String>,

    /// How long each one runs
    #[arg(long, default_value = "10", value_parser = clap::value_parser!(u32).range(1..10_000))]
    minutes: u32,

    /// Only lint and type-check the targets, which needs neither cargo-fuzz nor a C++ compiler
    #[arg(long, conflicts_with_all = ["targets", "minutes"])]
    check: bool,
}

impl Fuzz {
    pub(crate) fn run(self) -> Result<()> {
        // The same releases of all dependencies as in the binaries.
        fs::copy(root("Cargo.lock"), root("fuzz/Cargo.lock"))?;
        if self.check {
            let manifest = "--manifest-path=fuzz/Cargo.toml";
            cargo().args(["fmt", manifest, "--check"]).run_visibly(0)?;
            return cargo()
                .args(["clippy", manifest, "--no-default-features", "--target-dir"])
                .arg(target_dir())
                .args(["--", "--deny", "warnings"])
                .run_visibly(0);
        }
        let all = cargo().args(["fuzz", "list"]).run();
        let all = all.context("this needs `cargo install --locked cargo-fuzz`")?.text();
        let mut targets: Vec<_> = self.targets.iter().map(String::as_str).collect();
        if targets.is_empty() {
            targets.extend(all.lines());
        }
        let mut failed = Vec::new();
        for target in targets {
            cargo_fuzz("build", target).run_visibly(0)?;
            if !self.survives(target)? {
                failed.push(target);
            }
        }
        ensure!(failed.is_empty(), "see fuzz/artifacts for the findings of {}", failed.join(", "));
        Ok(())
    }

    fn survives(&self, target: &str) -> Result<bool> {
        // Some targets write and sync files for each input.
        let scratch = match Path::new("/dev/shm") {
            memory if memory.is_dir() => tempfile::tempdir_in(memory)?,
            _ => tempfile::tempdir()?,
        };
        let mut run = cargo_fuzz("run", target);
        run.env("TMPDIR", scratch.path()).args(["--", "-print_final_stats=1"]).args([
            format!("-max_total_time={}", self.minutes * 60),
            format!("-rss_limit_mb={MEMORY_MEGABYTES}"),
            format!("-timeout={SECONDS_FOR_ONE_INPUT}"),
        ]);
        Ok(run.status()?.success())
    }
}

/// Our code has no `unsafe`, so a sanitizer would find little, and without one stable Rust will do.
fn cargo_fuzz(action: &str, target: &str) -> Command {
    let mut command = cargo();
    command.args(["fuzz", action, target, "--sanitizer", "none", "--target-dir"]);
    command.arg(target_dir().join("fuzz"));
    command
}
