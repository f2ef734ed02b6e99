//! Building the Java programs that need jars of their own, and finding the Java for old jars.

use std::env::{self, consts::ARCH};
use std::ffi::OsString;
use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;

use anyhow::{Result, ensure};

use crate::process::Run;

/// Compiles a program with the sources and the `pom.xml` beside it, and gives the class path that
/// it needs beyond `jars`.
pub(crate) fn compile(program: &Path, jars: &str, classes: &Path) -> Result<String> {
    compile_with(&[], program, jars, classes)
}

/// As [`compile`], with more arguments for Maven.
pub(crate) fn compile_with(
    properties: &[&str],
    program: &Path,
    jars: &str,
    classes: &Path,
) -> Result<String> {
    let listed = classes.join("classpath");
    let mut maven = Command::new("mvn");
    maven
        .args(["-B", "-q", "dependency:build-classpath", "-f"])
        .arg(program.with_file_name("pom.xml"));
    maven.args(properties).arg(format!("-Dmdep.outputFile={}", listed.display())).run()?;
    let classpath = format!("{}:{}", fs::read_to_string(listed)?, classes.display());
    Command::new("javac")
        .args(["-J-XX:TieredStopAtLevel=1", "-proc:none", "-cp", &format!("{classpath}:{jars}")])
        // Some of them also run with an older Hadoop.
        .args(["--release", "17", "-sourcepath"])
        .args(program.parent())
        .arg("-d")
        .args([classes, program])
        .run()?;
    Ok(classpath)
}

/// A `PATH` that finds Java 17 first. Hadoop before 3.4.3 cannot log a user in on Java 25.
pub(crate) fn path_with_java_17() -> Result<OsString> {
    let machine = ARCH.replace("x86_64", "amd64").replace("aarch64", "arm64");
    let debians = format!("/usr/lib/jvm/java-17-openjdk-{machine}");
    let programs = PathBuf::from(env::var_os("JAVA_17_HOME").unwrap_or(debians.into())).join("bin");
    ensure!(programs.is_dir(), "older releases of Hadoop need Java 17: set JAVA_17_HOME");
    let usual = env::var_os("PATH").unwrap_or_default();
    Ok(env::join_paths([programs].into_iter().chain(env::split_paths(&usual)))?)
}
