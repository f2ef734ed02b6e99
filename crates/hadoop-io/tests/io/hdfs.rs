//! Names, mount tables and giving up. `cargo xtask interop faults` does the rest on real servers.

use std::assert_matches;
use std::io::{ErrorKind, Read};
use std::net::{Ipv4Addr, TcpListener};
use std::path::Path;
use std::sync::mpsc;
use std::time::{Duration, Instant};
use std::{fs, thread};

use hadoop_io::Locator;
use hadoop_io::conf::Directories;
use howdah_core::{CancelToken, Error, Location};

use crate::storage::contract;

fn locator_for(directory: &Path) -> Locator {
    let directories = Directories { hadoop: Some(directory.into()), ..Directories::default() };
    Locator::new().with_directories(directories)
}

/// Writes `name=value` lines as the `core-site.xml` of `directory`.
fn site(directory: &Path, settings: &str) -> Locator {
    let property = |(name, value): (&str, &str)| {
        format!("<property><name>{}</name><value>{value}</value></property>", name.trim())
    };
    let xml: String =
        settings.lines().filter_map(|line| line.split_once('=')).map(property).collect();
    fs::write(directory.join("core-site.xml"), format!("<configuration>{xml}</configuration>"))
        .unwrap();
    locator_for(directory)
}

fn names(directory: &Location) -> Vec<String> {
    directory.list().unwrap().iter().map(|entry| entry.name.display().to_string()).collect()
}

#[test]
fn each_cluster_has_one_name() {
    let folder = tempfile::tempdir().unwrap();
    let locator = site(
        folder.path(),
        "name=north
         fs.defaultFS=hdfs://${name}/
         dfs.ha.namenodes.north=a , b
         dfs.namenode.rpc-address.north.a=127.0.0.1:1
         dfs.namenode.rpc-address.north.b=localhost
         dfs.ha.namenodes.south=a
         dfs.ha.namenodes.west=a
         dfs.namenode.rpc-address.west.a=${host}:8020",
    );
    let located = |uri| locator.locate(uri).map_or_else(|it| it.to_string(), |it| it.to_string());
    for uri in ["hdfs:/a", "HDFS:///a", "hdfs://north/a", "hdfs://north:8020/a"] {
        assert_eq!(located(uri), "hdfs://north/a");
    }
    assert_eq!(located("hdfs://localhost/a"), "hdfs://localhost:8020/a");
    for (uri, cause) in [
        ("hdfs://south/", "do not set dfs.namenode.rpc-address.south.a"),
        ("hdfs://west/", "${host}:8020, whose variable is not set"),
        ("hdfs://localhost:http/", "no port number"),
        ("viewfs:///", "fs.defaultFS that starts with viewfs://"),
        ("viewfs://north/", "no fs.viewfs.mounttable.north.link.* settings"),
    ] {
        assert!(located(uri).contains(cause), "{}", located(uri));
    }
}

#[test]
fn a_name_that_only_hbase_knows_is_found() {
    let (hadoop, hbase) = (tempfile::tempdir().unwrap(), tempfile::tempdir().unwrap());
    site(hadoop.path(), "fs.defaultFS=hdfs://localhost:1");
    site(hbase.path(), "dfs.ha.namenodes.own=a\ndfs.namenode.rpc-address.own.a=localhost:2");
    let [hadoop, hbase] = [&hadoop, &hbase].map(|folder| Some(folder.path().into()));
    let locator =
        Locator::new().with_directories(Directories { hadoop, hbase, ..Default::default() });
    assert_eq!(locator.locate("hdfs://own/a").unwrap().to_string(), "hdfs://own/a");
    assert_eq!(locator.locate("hdfs:///a").unwrap().to_string(), "hdfs://localhost:1/a");
}

#[test]
fn missing_site_files_are_not_missing_data() {
    let folder = tempfile::tempdir().unwrap();
    fs::write(folder.path().join("hdfs-site.xml"), r#"<configuration><xi:include href="gone"/>"#)
        .unwrap();
    for directory in [folder.path(), &folder.path().join("gone")] {
        let error = locator_for(directory).locate("hdfs://localhost:1/").unwrap_err();
        assert!(!error.is_not_found() && error.to_string().contains("gone"), "{error}");
        assert!(locator_for(directory).locate("/local").is_ok());
    }
}

#[test]
fn a_mount_table_joins_file_systems() {
    let folder = tempfile::tempdir().unwrap();
    for directory in ["one/inner/hidden", "two/shown", "rest/a/own", "rest/b"] {
        fs::create_dir_all(folder.path().join(directory)).unwrap();
    }
    let settings = "fs.defaultFS=viewfs://v
        TABLE.v.link./a/one/=file://TOP/one
        TABLE.v.link./a/one/inner=file://TOP/two
        TABLE.v.link./a/gone=file://TOP/gone
        TABLE.v.linkFallback=file://TOP/rest
        TABLE.odd.link./cloud=s3a://bucket/
        TABLE.odd.link./loop=viewfs://odd/loop
        TABLE.fly.linkNfly../a=file://TOP/one,file://TOP/two";
    let settings = settings.replace("TABLE", "fs.viewfs.mounttable");
    let locator = site(folder.path(), &settings.replace("TOP", folder.path().to_str().unwrap()));
    let view = locator.locate("viewfs:///").unwrap();
    assert_eq!(names(&view), ["a", "b"]);
    assert_eq!(names(&view.join("a")), ["one", "own"]);
    assert_eq!(names(&view.join("b/../a/one/inner")), ["shown"]);
    assert!(view.join("a/gone").status_if_exists().unwrap().is_none());
    contract(&view.join("a/one/contract"));

    let rename = |from: &str, to: &str| view.storage().rename(from.as_ref(), to.as_ref());
    assert_eq!(rename("/b", "/a/one/b").unwrap_err().kind(), ErrorKind::CrossesDevices);
    assert_eq!(rename("/a", "/c").unwrap_err().kind(), ErrorKind::ReadOnlyFilesystem);
    assert!(view.storage().remove_all("/a/one/inner".as_ref()).is_err());
    for (uri, cause) in [("odd/cloud/a", "s3a://"), ("odd/loop", "leads to"), ("fly/", "linkNfly")]
    {
        let status = locator.locate(format!("viewfs://{uri}")).and_then(|at| at.status_if_exists());
        assert!(status.as_ref().is_err_and(|it| it.to_string().contains(cause)), "{status:?}");
    }
}

#[test]
#[ignore = "needs live HDFS: `cargo xtask interop faults` runs it"]
fn mounts_of_a_name_service_are_as_hadoop_lists_them() {
    let directory = std::env::var("HOWDAH_SITE_DIR").expect("HOWDAH_SITE_DIR has the site files");
    let locator = locator_for(directory.as_ref());
    let mut ours = String::new();
    for uri in ["viewfs://view/", "viewfs://view/hbase", "viewfs://whole/"] {
        let directory = locator.locate(uri).unwrap();
        ours.extend(names(&directory).iter().map(|name| format!("{}\n", directory.join(name))));
    }
    assert_eq!(ours, fs::read_to_string(Path::new(&directory).join("listed")).unwrap());

    contract(&locator.locate("hdfs://ha/out/direct").unwrap());
    let mounted = locator.locate("viewfs://view/out/mounted").unwrap();
    contract(&mounted);
    let moved = mounted.storage().rename(mounted.path(), "/data/in/mounted".as_ref());
    assert_eq!(moved.unwrap_err().kind(), ErrorKind::CrossesDevices);
}

/// A name service whose NameNode hangs up on each request, and when it did so.
fn failing_name_service(directory: &Path) -> (Locator, mpsc::Receiver<Instant>) {
    let listener = TcpListener::bind((Ipv4Addr::LOCALHOST, 0)).unwrap();
    let address = listener.local_addr().unwrap();
    let (sender, times) = mpsc::channel();
    thread::spawn(move || {
        listener.incoming().flatten().try_for_each(|mut client| {
            client.read_exact(&mut [0; 4]).ok();
            sender.send(Instant::now())
        })
    });
    let settings = format!("dfs.ha.namenodes.ha=a\ndfs.namenode.rpc-address.ha.a={address}");
    (site(directory, &settings), times)
}

#[test]
fn tries_are_few_and_end_at_the_time_out_and_spare_other_requests_theirs() {
    let folder = tempfile::tempdir().unwrap();
    let (locator, times) = failing_name_service(folder.path());
    let timeout = Duration::from_secs(3);
    let (root, start) =
        (locator.with_timeout(timeout).locate("hdfs://ha/").unwrap(), Instant::now());
    let errors = [root.status_if_exists().unwrap_err(), root.list_if_exists().unwrap_err()];
    assert!(start.elapsed() >= timeout);
    for error in errors {
        assert!(error.to_string().contains("gave up on hdfs://ha after 3 seconds"), "{error}");
    }
    // Each try connects twice. A slow machine makes fewer, never more.
    let times: Vec<_> = times.try_iter().collect();
    assert!((2..=2 * 23).contains(&times.len()), "{} connections", times.len());
    let in_first_eighth = times.iter().filter(|time| **time < start + timeout / 8).count();
    assert!(in_first_eighth <= 2 * 8, "{in_first_eighth} connections at first");
}

#[test]
fn a_host_that_never_answered_is_not_waited_for() {
    let listener = TcpListener::bind((Ipv4Addr::LOCALHOST, 0)).unwrap();
    let uri = format!("hdfs://{}/", listener.local_addr().unwrap());
    thread::spawn(move || listener.incoming().for_each(drop));
    let locator = Locator::new().with_directories(Directories::default());
    let error = locator.locate(uri).unwrap().status_if_exists().unwrap_err();
    assert!(!error.to_string().contains("gave up"), "{error}");
}

#[test]
fn cancelling_one_job_leaves_the_others_waiting() {
    let folder = tempfile::tempdir().unwrap();
    let (shared, times) = failing_name_service(folder.path());
    let tokens = [CancelToken::new(), CancelToken::new()];
    let [first, second] = tokens.clone().map(|token| {
        let root = shared.clone().with_cancel_token(token).locate("hdfs://ha/").unwrap();
        thread::spawn(move || root.status())
    });
    times.recv().unwrap();
    tokens[0].cancel();
    assert_matches!(first.join().unwrap(), Err(Error::Cancelled));
    assert!(!second.is_finished());
    tokens[1].cancel();
    assert_matches!(second.join().unwrap(), Err(Error::Cancelled));
}
