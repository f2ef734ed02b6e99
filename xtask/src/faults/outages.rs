//! Servers that fail over, stop or stall in the middle of a run.

use std::net::Ipv4Addr;
use std::sync::atomic::{AtomicU64, Ordering};
use std::sync::{Arc, RwLock};
use std::time::Duration;

use anyhow::{Result, anyhow, ensure};

use super::Rig;
use super::inputs::{LONG_SIZE, SMALL_LOGS};
use super::jobs::{COMPUTE, Job, Kind, LONG_FILE, OIV, REPORT, Tree};
use super::network::{HOST, Moment, occurrences};
use super::run::{Run, SLACK};
use super::servers::{ALL, DATA_NODES, NAME_NODES, Server};
use crate::process::signal;
use crate::relay::{Flow, Relay};

/// For runs that are to give up. A sixth of it is how long a socket may be silent.
const SHORT: Duration = Duration::from_secs(6);

/// For runs that are to find a way round.
const LONGER: Duration = Duration::from_secs(24);

/// With the tag that follows a request's name, as other requests hold the word too.
const CREATE: &str = "create\x12";

pub(super) fn tests(rig: &Rig<'_>) -> Result<()> {
    limits_requests(rig)?;
    failovers(rig)?;
    lost_answers(rig)?;
    stopped_servers(rig)?;
    long_files(rig)?;
    stalls(rig)
}

/// Starts a run that stands still halfway through its reading.
fn reading<'a>(rig: &'a Rig<'a>, job: &'a Job, timeout: Duration) -> Result<(Run<'a>, Server)> {
    let mut run = with_timeout(rig, job, timeout)?;
    let server = run.start_until(Moment::Read(run.reference().traffic.read / 2))?;
    Ok((run, server))
}

/// Starts a run that stands still at the first data that it writes.
fn writing<'a>(rig: &'a Rig<'a>, job: &'a Job, timeout: Duration) -> Result<(Run<'a>, Server)> {
    let mut run = with_timeout(rig, job, timeout)?;
    let server = run.start_until(Moment::Written(0))?;
    Ok((run, server))
}

fn with_timeout<'a>(rig: &'a Rig<'a>, job: &'a Job, timeout: Duration) -> Result<Run<'a>> {
    let mut run = rig.run(job)?;
    run.flags = format!("--hdfs-timeout {}", timeout.as_secs());
    Ok(run)
}

fn failovers(rig: &Rig<'_>) -> Result<()> {
    for (activity, start) in [("reading", reading as Start), ("writing", writing)] {
        rig.check_jobs(&format!("a failover while {activity}"), 4, |job| {
            let (mut run, _) = start(rig, job, SLACK)?;
            rig.servers.fail_over()?;
            rig.network.resume();
            run.ends_right()
        })?;
        let name = format!("the active NameNode stops while {activity}, and the other takes over");
        rig.check_jobs(&name, 1, |job| {
            let (mut run, _) = start(rig, job, SLACK)?;
            rig.servers.stop(rig.servers.active())?;
            run.resume_until_it_retries(rig.servers.active())?;
            rig.servers.fail_over()?;
            run.ends_right()
        })?;
    }
    Ok(())
}

type Start = for<'a> fn(&'a Rig<'a>, &'a Job, Duration) -> Result<(Run<'a>, Server)>;

fn lost_answers(rig: &Rig<'_>) -> Result<()> {
    for (request, few) in
        [("mkdirs", 1), (CREATE, 2), ("addBlock", 2), ("complete", 2), ("rename2", 7)]
    {
        let name = request.trim_end_matches('\x12');
        rig.check_jobs(
            &format!("{name} is carried out, but a failover loses its answer"),
            few,
            |job| {
                if name == "mkdirs" && job.kind == Kind::Mends {
                    return Ok(());
                }
                let mut run = with_timeout(rig, job, SLACK)?;
                run.start_until(Moment::Answer(request, 1))?;
                rig.servers.fail_over()?;
                rig.network.cut_and_resume();
                run.ends_right()
            },
        )?;
    }
    rig.check("a rename that was refused is not taken for done when its answer is lost", || {
        let mut run = with_timeout(rig, &REPORT, SLACK)?;
        run.start_until(Moment::Answer("addBlock", 1))?;
        let taken = format!("{}/report", run.in_hdfs.clone().unwrap_or_default());
        rig.servers.ask(&[&"put", &rig.inputs().join("src"), &taken])?;
        run.resume_until(Moment::Answer("rename2", 1))?;
        rig.servers.fail_over()?;
        rig.network.cut_and_resume();
        run.fails(Duration::ZERO, &["already exists"])?;
        let output = run.fetch()?;
        let is_kept = Tree::read(&output.join("report"))?.files
            == Tree::read(&rig.inputs().join("src"))?.files;
        ensure!(is_kept, "the other's output was changed");
        run.left_nothing(&output)
    })
}

fn stopped_servers(rig: &Rig<'_>) -> Result<()> {
    for (activity, start) in [("reading", reading as Start), ("writing", writing)] {
        rig.check_jobs(&format!("a DataNode stops while {activity}"), 2, |job| {
            let (mut run, data_node) = start(rig, job, SLACK)?;
            rig.servers.stop(data_node)?;
            rig.network.cut_and_resume();
            run.ends_right()
        })?;
    }
    rig.check_jobs("all DataNodes are lost while reading", 2, |job| {
        let (mut run, _) = reading(rig, job, LONGER)?;
        rig.network.cut_off(DATA_NODES);
        run.fails(LONGER, &["no DataNode has", "gave up"])?;
        run.left_nothing(&run.fetch()?)?;
        run.recovers().map(drop)
    })?;
    rig.check_jobs("the only NameNode restarts", 1, |job| {
        let mut run = with_timeout(rig, job, SLACK)?;
        let only = format!("{HOST}:{}", rig.servers.port(rig.servers.active()));
        for uri in [&mut run.input, &mut run.output] {
            *uri = uri.replacen("//ha", &format!("//{only}"), 1);
        }
        run.start_until(Moment::Read(run.reference().traffic.read / 2))?;
        rig.servers.stop(rig.servers.active())?;
        run.resume_until_it_retries(rig.servers.active())?;
        rig.servers.mend()?;
        run.ends_right()
    })?;
    rig.check_jobs("the active NameNode stops, and none takes over", 1, |job| {
        let (mut run, _) = reading(rig, job, SHORT)?;
        rig.servers.stop(rig.servers.active())?;
        rig.network.resume();
        run.fails(SHORT, &["gave up on hdfs://ha after 6 seconds"])?;
        rig.servers.mend()?;
        run.recovers().map(drop)
    })
}

/// Files that are too long to be written anew.
fn long_files(rig: &Rig<'_>) -> Result<()> {
    let start = |block_size, replicas, timeout| {
        let mut run = with_timeout(rig, &LONG_FILE, timeout)?;
        run.variables = vec![("BLOCK_SIZE", block_size), ("REPLICATION", replicas)];
        let data_node = run.start_until(Moment::Written(LONG_SIZE - (2 << 20)))?;
        anyhow::Ok((run, data_node))
    };
    for block_size in ["1m", "64m"] {
        let name = format!("the only pipeline of a long file breaks, with blocks of {block_size}");
        rig.check(&name, || {
            let (mut run, _) = start(block_size, "1", SLACK)?;
            rig.network.cut_and_resume();
            run.ends_right()
        })?;
    }
    if rig.interop.full {
        rig.check("a DataNode stops before the last blocks of a long file", || {
            let (mut run, data_node) = start("1m", "3", SLACK)?;
            rig.servers.stop(data_node)?;
            rig.network.cut_and_resume();
            run.ends_right()
        })?;
    }
    rig.check("a DataNode stops near the end of a long file, and a failover follows", || {
        let (mut run, data_node) = start("64m", "3", SLACK)?;
        rig.servers.stop(data_node)?;
        rig.servers.fail_over()?;
        rig.network.cut_and_resume();
        run.ends_right()
    })?;
    rig.check("all DataNodes are lost near the end of a long file", || {
        let (mut run, _) = start("64m", "3", LONGER)?;
        rig.network.cut_off(DATA_NODES);
        run.fails(LONGER, &["gave up"])?;
        run.left_nothing(&run.fetch()?)?;
        run.recovers().map(drop)
    })
}

fn stalls(rig: &Rig<'_>) -> Result<()> {
    rig.check_jobs("a DataNode stalls while reading", 0, |job| {
        let (mut run, data_node) = reading(rig, job, LONGER)?;
        rig.network.resume_without(data_node..data_node + 1);
        run.ends_right()
    })?;
    rig.check_jobs("a DataNode stalls while writing", 0, |job| {
        let (mut run, data_node) = writing(rig, job, LONGER)?;
        rig.network.resume_without(data_node..data_node + 1);
        // The NameNode may pick it again and again.
        if run.wait(LONGER + SLACK * 2)? != Some(2) {
            return run.ends_right();
        }
        println!("{} gave up, as it may", job.name);
        run.fails(LONGER, &["gave up"])?;
        run.recovers().map(drop)
    })?;
    rig.check_jobs("the active NameNode stalls, and the other takes over", 0, |job| {
        let (mut run, _) = reading(rig, job, LONGER)?;
        let stalled = rig.servers.active();
        rig.servers.fail_over()?;
        rig.network.resume_without(stalled..stalled + 1);
        run.ends_right()
    })?;
    for request in ["mkdirs", CREATE, "complete", "rename2"] {
        if request == "rename2" || rig.interop.full {
            let name =
                format!("the active NameNode stalls in {}", request.trim_end_matches('\x12'));
            rig.check(&name, || {
                let mut run = with_timeout(rig, &OIV, LONGER)?;
                let stalled = run.start_until(Moment::Answer(request, 1))?;
                rig.servers.fail_over()?;
                rig.network.resume_without(stalled..stalled + 1);
                run.ends_right()
            })?;
        }
    }
    for (name, few, start, stalled) in [
        ("all DataNodes stall while reading", 0, reading as Start, DATA_NODES),
        ("all DataNodes stall while writing", 0, writing, DATA_NODES),
        ("both NameNodes stall", 0, reading, NAME_NODES),
        ("every socket stalls", 1, reading, ALL),
    ] {
        rig.check_jobs(name, few, |job| {
            let (mut run, _) = start(rig, job, SHORT)?;
            rig.network.resume_without(stalled.clone());
            run.fails(SHORT * 2, &["gave up on hdfs://ha after 6 seconds"])?;
            run.recovers().map(drop)
        })?;
    }
    rig.check_jobs(
        "`kill` ends a run that waits for a stalled DataNode, and it cleans up",
        4,
        |job| {
            let (mut run, _) = writing(rig, job, SLACK * 60)?;
            rig.network.resume_without(DATA_NODES);
            signal("TERM", run.child()?.id())?;
            run.fails(Duration::ZERO, &["cancelled"])?;
            run.left_nothing(&run.fetch()?)?;
            run.recovers().map(drop)
        },
    )
}

/// Holds back the NameNode's answers, and counts the requests that come meanwhile.
fn limits_requests(rig: &Rig<'_>) -> Result<()> {
    rig.check("no more requests are in flight than allowed", || {
        for (flags, limit) in [("", 16), ("--hdfs-requests 3", 3)] {
            let (gate, requests) = (Arc::new(RwLock::new(())), Arc::new(AtomicU64::new(0)));
            let closed = gate.write().map_err(|_| anyhow!("a relay panicked"))?;
            let name_node = format!("127.0.0.1:{}", rig.servers.port(rig.servers.active()));
            let (their_gate, counted) = (Arc::clone(&gate), Arc::clone(&requests));
            let relay = Relay::watch((Ipv4Addr::LOCALHOST, 0), name_node, move |passage| {
                if !passage.is_from_server {
                    counted.fetch_add(
                        occurrences(passage.bytes, "getBlockLocations"),
                        Ordering::SeqCst,
                    );
                } else if counted.load(Ordering::SeqCst) > 0 {
                    drop(their_gate.read());
                }
                Flow::Pass(passage.bytes.len())
            })?;
            let mut run = rig.run(&COMPUTE)?;
            run.input = format!("hdfs://{}/in", relay.address);
            run.flags = format!("--threads {SMALL_LOGS} {flags}");
            run.start(None)?;
            run.watch(SLACK, || requests.load(Ordering::SeqCst) >= limit)?;
            std::thread::sleep(Duration::from_millis(500));
            let in_flight = requests.load(Ordering::SeqCst);
            drop(closed);
            ensure!(in_flight == limit, "{in_flight} requests at once, not {limit}");
            run.ends_right()?;
        }
        Ok(())
    })
}
