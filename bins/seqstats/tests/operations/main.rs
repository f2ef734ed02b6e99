//! `jobs`, `rerun` and `conf`, as far as they need no server.
#![cfg(test)]

use std::process::Command;

/// Runs in `fixtures/jobs`, with only `environment` set. Gives standard output, then error.
#[track_caller]
fn run(words: &str, environment: &[(&str, &str)], code: i32) -> (String, String) {
    let mut command = Command::new(env!("CARGO_BIN_EXE_seqstats"));
    command.current_dir(concat!(env!("CARGO_MANIFEST_DIR"), "/../../fixtures/jobs"));
    let output = command.env_clear().envs(environment.to_vec()).args(words.split(' ')).output();
    let output = output.unwrap();
    let [stdout, stderr] = [output.stdout, output.stderr].map(String::from_utf8_lossy_owned);
    assert_eq!(output.status.code(), Some(code), "{stderr}");
    (stdout, stderr)
}

#[test]
fn rerun_prints_its_plan_without_a_server() {
    let words = "rerun --graph webrequest.toml --source upload --hour 2026-03-01T23..2026-03-02T00";
    let expected = "\
step,job,coordinator,first,last,runs,after
1,load-upload,webrequest-load-coord-upload,2026-03-01T23,2026-03-02T00,2,
2,mediacounts,mediacounts,2026-03-01T23,2026-03-02T00,2,1
3,samples-daily,samples-daily,2026-03-01,2026-03-02,2,1
";
    assert_eq!(run(&format!("{words} --format csv"), &[], 0).0, expected);
    assert!(run(&format!("{words} --graphviz"), &[], 0).0.contains("step1 -> step3;"));
    let later = "rerun --graph webrequest.toml --from pageviews --hour 2026-03-01T10 --format tsv";
    assert_eq!(run(later, &[], 0).0.lines().count(), 4);
}

#[test]
fn no_server_address_is_guessed() {
    let cases = [
        ("jobs list", "set OOZIE_URL"),
        ("jobs kill 0000001-1-oozie-C --yes", "set OOZIE_URL"),
        (
            "rerun --graph webrequest.toml --source text --hour 2026-03-01T10 --execute",
            "set OOZIE_URL",
        ),
        ("jobs late --type application", "give --yarn"),
        ("jobs logs application_1_0001", "give --log-dir"),
    ];
    for (words, expected) in cases {
        for environment in [&[][..], &[("HADOOP_CONF_DIR", "site/hadoop"), ("OOZIE_URL", "")]] {
            let (_, stderr) = run(words, environment, 2);
            assert!(stderr.contains(expected), "{stderr}");
        }
    }
}

#[test]
fn logs_come_from_aggregated_files_alone() {
    let bucket = concat!(
        env!("CARGO_MANIFEST_DIR"),
        "/../../fixtures/jobs/logs/gz/etl/bucket-logs-tfile/0002"
    );
    let id = std::fs::read_dir(bucket).unwrap().next().unwrap().unwrap().file_name();
    let words = format!("jobs logs {} --log-dir logs/gz --file", id.display());
    let (stdout, _) = run(&format!("{words} stderr"), &[], 0);
    assert!(
        stdout.starts_with("==> container_") && stdout.ends_with("stderr (5 bytes) <==\noops\n\n")
    );
    assert!(run(&format!("{words} syslog"), &[], 2).1.contains("no log file"));
}

#[test]
fn conf_names_the_file_or_says_that_none_sets_it() {
    let site = [("HADOOP_CONF_DIR", "site/hadoop"), ("HIVE_CONF_DIR", "site/hive")];
    let expected = "\
name,value,file,note
fs.trash.interval,1440,site/hadoop/core-site.xml,final; overrides site/hadoop/yarn-site.xml
javax.jdo.option.ConnectionPassword,********,site/hive/hive-site.xml,
";
    assert_eq!(run("conf trash|password --format csv", &site, 0).0, expected);
    let (stdout, stderr) = run("conf mapjoin", &site, 0);
    assert!(stdout.is_empty() && stderr.contains("the site files do not set"), "{stderr}");
    assert!(run("conf mapjoin", &[], 2).1.contains("set HADOOP_CONF_DIR"));
}
