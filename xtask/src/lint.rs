//! The linters and type checkers for what is not Rust.

use std::process::Command;

use anyhow::Result;

use crate::process::Run;
use crate::project::{interpreter, root, work_dir};

pub(crate) fn python() -> Result<()> {
    let settings = "--config=pyproject.toml";
    let checks: [&[&str]; 3] =
        [&["ruff", "check", settings], &["ruff", "format", "--check", settings], &["mypy"]];
    checks.into_iter().try_for_each(|check| {
        interpreter("requirements.txt")?
            .current_dir(root("xtask/python"))
            .env("RUFF_CACHE_DIR", work_dir("cache/ruff"))
            .env("MYPY_CACHE_DIR", work_dir("cache/mypy"))
            .arg("-m")
            .args(check)
            .arg(".")
            .arg(root("crates/howdah-tasks/src/spark/driver.py"))
            .run_visibly(0)
    })
}

pub(crate) fn javascript() -> Result<()> {
    let typescript = "typescript@7.1.2 tsc --noEmit --allowJs --checkJs --strict --target es2022";
    ["oxlint@1.101.0 oxlint --deny-warnings", typescript].into_iter().try_for_each(|check| {
        Command::new("npx")
            .args(["--yes", "--package"])
            .args(check.split(' '))
            .arg(root("crates/report/src/page/page.js"))
            .run_visibly(0)
    })
}
