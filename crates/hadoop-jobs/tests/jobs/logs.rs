//! Aggregated logs that a NodeManager wrote.

use std::fs;
use std::io::Read;
use std::path::{Path, PathBuf};

use hadoop_jobs::{
    AggregatedLogs, ClientOptions, Configuration, Context, InputFile, JobId, Location, Locator,
    LogFile, LogOptions, Result, Yarn,
};
use proptest::prelude::*;

use crate::server::{Server, reply};
use crate::{assert_fails, fixture};

const LINE: &str = "refined a record\n";

fn first_in(directory: &Path) -> PathBuf {
    fs::read_dir(directory).unwrap().next().unwrap().unwrap().path()
}

/// The first application's id and file.
fn application(compression: &str) -> (JobId, PathBuf) {
    let directory = first_in(&fixture("logs").join(compression).join("etl/bucket-logs-tfile/0001"));
    (directory.file_name().unwrap().to_str().unwrap().parse().unwrap(), first_in(&directory))
}

fn read(root: &Path, id: &JobId, options: &LogOptions) -> Result<Vec<(LogFile, Vec<u8>)>> {
    let mut files = Vec::new();
    let mut keep = |file: &LogFile, content: &mut dyn Read| {
        let mut bytes = Vec::new();
        content.read_to_end(&mut bytes).map(|_| files.push((file.clone(), bytes)))
    };
    AggregatedLogs::new(Location::local(root)).read(id, &mut keep, options, &Context::new())?;
    Ok(files)
}

fn count_files(bytes: Vec<u8>) -> Result<usize> {
    let file = InputFile::from_bytes("node", bytes);
    AggregatedLogs::read_file(&file, &mut |_, _| Ok(()), &LogOptions::new(), &Context::new())
}

/// The first is compressed. The second was aggregated in three rounds, of which the last failed.
fn indexed_application(number: u32) -> JobId {
    format!("application_1798913778956_{number}").parse().unwrap()
}

fn indexed_file() -> Vec<u8> {
    fs::read(first_in(&first_in(&fixture("logs/indexed/etl/bucket-logs-ifile/0001")))).unwrap()
}

#[test]
fn every_file_is_as_yarn_logs_prints_it() {
    for (root, answer, id) in [
        ("none", "none", application("none").0),
        ("indexed", "indexed.1", indexed_application(1)),
        ("indexed", "indexed.2", indexed_application(2)),
    ] {
        let theirs = fs::read(fixture(&format!("logs/{answer}.yarn-logs.txt"))).unwrap();
        let theirs = String::from_utf8_lossy(&theirs);
        let theirs: Vec<_> = theirs.split("Container: ").skip(1).collect();
        let ours = read(&fixture("logs").join(root), &id, &LogOptions::new()).unwrap();
        assert!(ours.len() >= 4 && ours.len() == theirs.len(), "{answer}");
        for ((LogFile { container, node, name, size, .. }, content), theirs) in
            ours.iter().zip(theirs)
        {
            let content = String::from_utf8_lossy(content);
            let end = format!("LogLength:{size}\nLogContents:\n{content}\nEnd of LogType:{name}\n");
            assert!(theirs.starts_with(&format!("{container} on {node}\n")), "{theirs}");
            assert!(theirs.contains(&end), "{end}");
        }
    }
}

#[test]
fn indexed_logs_are_found_by_their_own_settings_narrowed_and_tell_of_a_failed_round() {
    let site = tempfile::NamedTempFile::new().unwrap();
    let settings = format!(
        "<property name='fs.defaultFS' value='file:///'/>\
         <property name='yarn.nodemanager.remote-app-log-dir' value='/never/used'/>\
         <property name='yarn.log-aggregation.file-formats' value='TFile, Indexed'/>\
         <property name='yarn.log-aggregation.Indexed.remote-app-log-dir' value='{}'/>",
        fixture("logs/indexed").display()
    );
    fs::write(&site, settings).unwrap();
    let site = Configuration::load([&site]).unwrap();
    let logs = AggregatedLogs::from_site(&site, &Locator::new()).unwrap().unwrap();
    for (number, gaps) in [(1, 0), (2, 1)] {
        let container = format!("container_1798913778956_000{number}_01_000002");
        let options = LogOptions::new().with_containers([container]).with_files(["stdout"]);
        let (id, mut text) = (indexed_application(number), String::new());
        let mut keep = |_: &_, content: &mut dyn Read| content.read_to_string(&mut text).map(drop);
        let summary = logs.read(&id, &mut keep, &options.with_tail(5), &Context::new()).unwrap();
        assert_eq!((&*text, summary.gaps.len()), ("in 2\n", gaps));
    }
}

#[test]
fn compressed_logs_can_be_narrowed_to_a_container_a_file_and_a_tail() {
    let (root, id) = (fixture("logs/gz"), application("gz").0);
    let worker = format!("{}_01_000002", id.to_string().replace("application", "container"));
    let stdout = LogOptions::new().with_containers([&worker]).with_files(["stdout"]);
    let contents = |options| -> Vec<_> {
        read(&root, &id, &options).unwrap().into_iter().map(|it| it.1).collect()
    };
    assert!(contents(stdout.clone()) == [LINE.repeat(100_000).into_bytes()]);
    assert_eq!(contents(stdout.with_tail(7).with_owner("etl")), [b"record\n"]);
    assert_fails(
        read(&root, &id, &LogOptions::new().with_owner("hdfs")),
        "holds no aggregated logs",
    );
}

#[test]
fn logs_outlive_the_resource_manager_and_its_memory() {
    let gaps = |answer: String, id: &JobId| {
        let yarn = Yarn::new([Server::always(answer).url], &ClientOptions::new())?;
        let aggregated = || Ok(AggregatedLogs::new(Location::local(fixture("logs/none"))));
        let options = LogOptions::new().with_files(["stdout"]);
        let summary =
            yarn.read_logs(id, aggregated, &mut |_, _| Ok(()), &options, &Context::new())?;
        assert_eq!(summary.files, 2);
        Ok(summary.gaps.len())
    };
    let id = application("none").0;
    assert_eq!(gaps(reply("404 Gone", ""), &id).unwrap(), 0);
    assert_eq!(gaps(String::new(), &id).unwrap(), 1);
    assert_fails(gaps(String::new(), &"job_1_1".parse().unwrap()), "cannot reach");
}

#[test]
fn older_layouts_are_found_and_other_formats_refused() {
    let (id, file) = application("none");
    let read_from = |parent: &str, name: &str| {
        let root = tempfile::tempdir().unwrap();
        let directory = root.path().join("etl").join(parent).join(id.to_string());
        fs::create_dir_all(&directory).unwrap();
        fs::copy(&file, directory.join(name)).unwrap();
        read(root.path(), &id, &LogOptions::new().with_files(["stdout"])).map(|files| files.len())
    };
    assert_eq!(read_from("logs", "node").unwrap(), 2);
    assert_eq!(read_from("logs", "node.tmp").unwrap(), 0);
    assert_eq!(read_from("bucket-own-suffix/0001", "node").unwrap(), 2);
    assert_fails(read_from("logs", "logs.har"), "Hadoop archive are not supported");
}

#[test]
fn nodes_that_wrote_in_different_layouts_are_all_read() {
    let ((id, file), root) = (application("none"), tempfile::tempdir().unwrap());
    for (parent, node) in [("logs", "older"), ("bucket-logs-tfile/0001", "newer")] {
        let directory = root.path().join("etl").join(parent).join(id.to_string());
        fs::create_dir_all(&directory).unwrap();
        fs::copy(&file, directory.join(node)).unwrap();
    }
    assert_eq!(read(root.path(), &id, &LogOptions::new().with_files(["stdout"])).unwrap().len(), 4);
}

#[test]
fn a_cut_or_foreign_file_is_an_error_that_names_it() {
    let whole = fs::read(application("gz").1).unwrap();
    for length in [16, 100, whole.len() / 2, whole.len() - 1] {
        assert_fails(count_files(whole[..length].to_vec()), "node: the log is cut short");
    }
    for foreign in ["", "a plain log"] {
        assert_fails(count_files(foreign.into()), "node: not an aggregated log");
    }
    let indexed = indexed_file();
    assert_fails(count_files(indexed[..indexed.len() - 1].to_vec()), "cut short");
    let mut flipped = indexed;
    // The checksum of the first log, which is empty and follows a mark of 32 bytes.
    flipped[39] ^= 1;
    assert_fails(count_files(flipped), "node: the zlib data is damaged");
    let mut flipped = whole;
    flipped[500] ^= 1;
    assert_fails(count_files(flipped), "node: ");
}

proptest! {
    #[test]
    fn damage_anywhere_gives_an_answer_or_an_error(offset in -300..700_isize, byte: u8) {
        for (mut bytes, stride) in [(fs::read(application("none").1).unwrap(), 1), (indexed_file(), 3)] {
            let position = (offset * stride).rem_euclid(bytes.len() as isize) as usize;
            bytes[position] = byte;
            if let Err(error) = count_files(bytes) {
                prop_assert!(error.to_string().starts_with("node: "), "{error}");
            }
        }
    }
}
