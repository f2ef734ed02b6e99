//! `--spark` where Spark does not start. `cargo xtask interop spark` has the real one.

use std::fs;
use std::os::unix::fs::symlink;
use std::path::Path;
use std::process::Command;

use crate::fixture;

/// Gives what it says, once it has ended with 2 and left nothing in its directory.
fn failure(input: &Path, master: &str, spark_home: &Path) -> String {
    let folder = tempfile::tempdir().unwrap();
    let mut command = Command::new(env!("CARGO_BIN_EXE_seqstats"));
    command.args(["compute", "--spark", master, "--spark-dir", "."]).arg(input);
    command.current_dir(&folder).env("SPARK_HOME", spark_home).env("TMPDIR", folder.path());
    let output = command.output().unwrap();
    assert_eq!((output.status.code(), &*output.stdout), (Some(2), &b""[..]));
    assert_eq!(fs::read_dir(&folder).unwrap().count(), 0);
    String::from_utf8(output.stderr).unwrap()
}

#[test]
fn each_way_of_not_starting_is_named() {
    let (home, hour) = (tempfile::tempdir().unwrap(), fixture("gzip"));
    let assert_says = |input: &Path, master, cause| {
        let said = failure(input, master, home.path());
        assert!(said.contains(cause), "{said}");
    };
    assert_says(&hour.join("absent"), "yarn", "cannot look at");
    assert_says(&hour, "yarn", "set SPARK_HOME");
    assert_says(&hour, "-", "it is not Spark's driver");

    fs::create_dir(home.path().join("bin")).unwrap();
    symlink("/bin/echo", home.path().join("bin/spark-submit")).unwrap();
    assert_says(
        &hour,
        "a $(b) c",
        "spark-submit ended (exit status: 0): --master=a $(b) c --deploy",
    );
}
