//! The checkout's folders, its binaries and its Python.

use std::cell::RefCell;
use std::collections::BTreeSet;
use std::ffi::OsStr;
use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;

use anyhow::{Result, ensure};
use tempfile::TempDir;

use crate::process::Run;

/// A path in the checkout.
pub(crate) fn root(relative: impl AsRef<Path>) -> PathBuf {
    let xtask = Path::new(env!("CARGO_MANIFEST_DIR"));
    xtask.parent().unwrap_or(xtask).join(relative)
}

pub(crate) fn target_dir() -> PathBuf {
    root(std::env::var_os("CARGO_TARGET_DIR").unwrap_or("target".into()))
}

/// A path under `target/xtask`, where clusters, large inputs and installed rivals are kept.
pub(crate) fn work_dir(relative: impl AsRef<Path>) -> PathBuf {
    target_dir().join("xtask").join(relative)
}

/// A new directory that is removed when dropped.
pub(crate) fn scratch_dir() -> Result<TempDir> {
    fs::create_dir_all(work_dir("scratch"))?;
    Ok(tempfile::tempdir_in(work_dir("scratch"))?)
}

/// Empties or creates a directory.
pub(crate) fn fresh_dir(directory: &Path) -> Result<()> {
    if directory.exists() {
        fs::remove_dir_all(directory)?;
    }
    Ok(fs::create_dir_all(directory)?)
}

/// The directory of a large input, which `make` fills unless an earlier call finished doing so.
pub(crate) fn generated(name: &str, make: impl FnOnce(&Path) -> Result<()>) -> Result<PathBuf> {
    let (directory, done) = (work_dir("data").join(name), work_dir(format!("data/{name}.done")));
    if !(done.exists() && directory.exists()) {
        eprintln!("making {}", directory.display());
        fresh_dir(&directory)?;
        make(&directory)?;
        fs::write(done, "")?;
    }
    Ok(directory)
}

/// A command for a script in `xtask/python`, run by [`interpreter`].
pub(crate) fn python(script: &str, requirements: &str) -> Result<Command> {
    let mut command = interpreter(requirements)?;
    command.arg(root("xtask/python").join(script));
    Ok(command)
}

/// A Python that has the packages of `requirements`, a file in `xtask/python`.
pub(crate) fn interpreter(requirements: &str) -> Result<Command> {
    let release = format!("python{}", fs::read_to_string(root(".python-version"))?.trim());
    let (environment, wanted) = (work_dir(&release), root("xtask/python").join(requirements));
    let interpreter = environment.join("bin/python");
    let installed = environment.join(requirements.replace('/', "-"));
    if !interpreter.exists() {
        Command::new(release).args(["-m", "venv"]).arg(&environment).run()?;
    }
    if fs::read(&installed).ok() != Some(fs::read(&wanted)?) {
        eprintln!("installing {}", wanted.display());
        Command::new(&interpreter).args(["-m", "pip", "install", "-q", "-r"]).arg(&wanted).run()?;
        fs::copy(&wanted, installed)?;
    }
    Ok(Command::new(interpreter))
}

/// The Cargo that runs us, in the checkout.
pub(crate) fn cargo() -> Command {
    let mut command = Command::new(std::env::var_os("CARGO").unwrap_or("cargo".into()));
    command.current_dir(root(""));
    // Cargo set these for us. ring's build script watches them, and would run again each time.
    for (name, _) in std::env::vars_os() {
        let is_ours = |start| name.to_string_lossy().starts_with(start);
        if ["CARGO_PKG_", "CARGO_MANIFEST_"].into_iter().any(is_ours) {
            command.env_remove(name);
        }
    }
    command
}

/// What selects the packages of a binary or a test. The default members are always built together,
/// and so are the two that need DataFusion, so that each dependency has one set of features.
pub(crate) fn packages(target: &str) -> &'static [&'static str] {
    match target {
        "fsimage-sql" | "sql" => &["--package", "hive-sql", "--package", "fsimage-sql-cli"],
        _ => &[],
    }
}

/// Runs the one test called `name` in the test binary `target`, with a variable set for it.
pub(crate) fn run_test(target: &str, name: &str, (variable, value): (&str, &OsStr)) -> Result<()> {
    let mut test = cargo();
    test.arg("test").args(packages(target)).args([
        "--test",
        target,
        "--",
        "--include-ignored",
        name,
    ]);
    let printed = test.env(variable, value).run()?.text();
    ensure!(printed.contains("ok. 1 passed"), "{name} did not run:\n{printed}");
    Ok(())
}

#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Profile {
    Debug,
    Release,
}

/// Our own programs, each built when first asked for.
pub(crate) struct Binaries {
    profile: Profile,
    built: RefCell<BTreeSet<String>>,
}

impl Binaries {
    pub(crate) fn new(profile: Profile) -> Self {
        Self { profile, built: RefCell::default() }
    }

    /// A command for the binary called `name`.
    pub(crate) fn command(&self, name: &str) -> Result<Command> {
        let is_release = self.profile == Profile::Release;
        if self.built.borrow_mut().insert(name.to_owned()) {
            cargo()
                .args(["build", "--quiet", "--bin", name])
                .args(packages(name))
                .args(is_release.then_some("--release"))
                .run_visibly(0)?;
        }
        Ok(Command::new(target_dir().join(if is_release { "release" } else { "debug" }).join(name)))
    }

    /// Shows a command line and runs it from the checkout's root, expecting the exit `code`.
    pub(crate) fn show(
        &self,
        name: &str,
        arguments: &[&dyn AsRef<OsStr>],
        code: i32,
    ) -> Result<()> {
        let mut command = self.command(name)?;
        let checkout = root("");
        for argument in arguments {
            let path = Path::new(argument);
            command.arg(path.strip_prefix(&checkout).unwrap_or(path));
        }
        let quoted = |word: &OsStr| match word.to_string_lossy() {
            word if word.contains(' ') => format!("'{word}'"),
            word => word.into(),
        };
        let words: Vec<_> = command.get_args().map(quoted).collect();
        println!("\n$ {name} {}", words.join(" "));
        command.current_dir(checkout).run_visibly(code)
    }
}

/// Starts one tool's part of the demo.
pub(crate) fn heading(title: &str) {
    println!("\n== {title} ==");
}
