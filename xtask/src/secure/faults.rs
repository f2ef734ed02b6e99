//! Connections that break or stall, a gateway that dies, and a ticket that runs out, all mid-run.

use std::net::Ipv4Addr;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::thread;
use std::time::Duration;

use anyhow::{Result, ensure};

use super::Edge;
use super::failing::Failing;
use super::gateways::{HTTPS, PAIR, PRIVACY, ensure_same_report};
use super::servers::{Gateway, Gateways};
use crate::cluster::by_name;
use crate::process::{Run, check, wait_until};
use crate::relay::{Fault, Flow, Relay};

/// More than a handshake and a table's description take, and less than any scan.
const UNDER_WAY: u64 = 8000;

const FOR_EVER: Fault = Fault::Pause(Duration::from_secs(3600));

/// A scan's tries, and the pauses between them.
const TRIES: u32 = 6;
const PAUSES: Duration = Duration::from_millis(12_250);
const TIMEOUT: Duration = Duration::from_secs(3);

const REPORT: &str = "mob-ref report OUT @photos m --thrift GATE";
const IMPORT: &str =
    "table-diff importtable -src rest/opsForDst -dst hbase+thrift://GATE/@replica --force";

/// Holds up what a server sends, once a connection is under way, until it is released.
struct Hold {
    address: String,
    is_holding: Arc<AtomicBool>,
    is_released: Arc<AtomicBool>,
}

pub(super) fn run(edge: &Edge<'_>, full: bool) -> Result<()> {
    let gateways = Gateways::start(edge, &[(1, PRIVACY), (2, HTTPS)])?;
    let sasl = gateways.find(PRIVACY)?;
    let compare = format!("table-diff {PAIR} --startrow row200 -outdir OUT");
    sasl.command(edge, &compare.replace("OUT", "rest"), &sasl.address)?.expect_exit(1)?;

    check("scans resume after cut and stalled connections, with SASL and with HTTPS", || {
        gateways.all.iter().try_for_each(|gateway| resumes(edge, gateway, &compare))
    })?;
    check("fetch is tried again after a cut, and gives up on a stalled NameNode", || fetch(edge))?;
    if !full {
        return sasl.command(edge, IMPORT, &sasl.address)?.run().map(drop);
    }
    check("a ticket that expires during a scan says so", || expires(edge, sasl))?;
    check("a stalled gateway ends each command in time, with no output", || {
        stalls(edge, &gateways, &[REPORT, &compare, IMPORT])
    })?;
    check("so does a gateway that is killed", || {
        dies(edge, gateways, &[REPORT, &compare, IMPORT])
    })?;
    check("the same importtable then finishes the repair", || {
        let gateways = Gateways::start(edge, &[(2, PRIVACY)])?;
        let mut import = gateways.all[0].command(edge, IMPORT, &gateways.all[0].address)?;
        let counts = import.args(["--format", "json"]).run()?.json()?;
        ensure!(counts[0]["already_applied"] != 0 && counts[0]["inserted"] != 0, "{counts}");
        Ok(())
    })
}

fn resumes(edge: &Edge<'_>, gateway: &Gateway, compare: &str) -> Result<()> {
    // A new gateway is slow to give its first answer.
    let warming = REPORT.replace("OUT", &format!("warm{}", gateway.api));
    gateway.command(edge, &warming, &gateway.address)?.expect_exit(1)?;
    for (name, fault, times) in [("cut", Fault::Drop, 2), ("stall", FOR_EVER, 1)] {
        let through_fault = |line: &str, output: &str| {
            let relay = Relay::start(gateway.address.clone(), fault, UNDER_WAY, times)?;
            let line = format!(
                "{} --timeout {} --format json",
                line.replace("OUT", output),
                TIMEOUT.as_secs()
            );
            gateway.command(edge, &line, &by_name(&relay.address))?.expect_exit(1)
        };
        let output = format!("{name}{}", gateway.api);
        through_fault(REPORT, &output)?;
        ensure_same_report(edge, &output)?;
        let counts = through_fault(compare, &format!("{output}-repair"))?.json()?;
        ensure!(counts[0]["only_in_src"] == 300, "{counts}");
    }
    Ok(())
}

/// The scan reads the cache again when it reconnects. The expired ticket is put there, because the
/// test's KDC lets a ticket for a server outlast the user's own.
fn expires(edge: &Edge<'_>, gateway: &Gateway) -> Result<()> {
    let hold = Hold::start(gateway)?;
    let mut report = gateway.command(edge, &REPORT.replace("OUT", "none"), &hold.address)?;
    edge.kdc.copy("operator", "changing")?;
    edge.kdc.log_in(&mut report, "changing");
    let running = Failing::start(report, "the Kerberos ticket has expired", Duration::ZERO);
    let waited = hold.await_holding().and_then(|()| edge.kdc.copy("expired", "changing"));
    hold.release();
    Failing::await_all([running]).and(waited)?;
    edge.ensure_absent("none")
}

fn fetch(edge: &Edge<'_>) -> Result<()> {
    // The handshake alone is longer.
    let fetch = |fault, times, output: &str| {
        let relay = Relay::start(edge.cluster.address(1), fault, 1000, times)?;
        let line = format!("fsimage fetch {} -o {output}", by_name(&relay.address));
        anyhow::Ok((edge.command(&line)?, relay))
    };
    fetch(Fault::Drop, 2, "third-try")?.0.run()?;
    edge.command("fsimage verify third-try")?.run()?;
    let (mut command, relay) = fetch(Fault::Drop, usize::MAX, "none")?;
    command.expect_exit(2)?;
    ensure!(relay.connections() == 3, "{} tries", relay.connections());
    Failing::await_all([Failing::start(
        fetch(FOR_EVER, usize::MAX, "none --timeout 3")?.0,
        "it sent nothing for 3 s",
        TIMEOUT,
    )])?;
    edge.ensure_absent("none")
}

/// Nothing gets through once one connection is under way.
fn stalls(edge: &Edge<'_>, gateways: &Gateways, lines: &[&str]) -> Result<()> {
    let mut running = Vec::new();
    for (gateway, line) in
        gateways.all.iter().flat_map(|it| lines.iter().map(move |line| (it, line)))
    {
        let line = format!("{} --timeout {}", line.replace("OUT", "none"), TIMEOUT.as_secs());
        let command = gateway.command(edge, &line, &Hold::start(gateway)?.address)?;
        let cause =
            if gateway.kind == HTTPS { "it sent nothing for 3 s" } else { "no answer within 3s" };
        running.push(Failing::start(command, cause, TIMEOUT * TRIES + PAUSES));
    }
    Failing::await_all(running)?;
    edge.ensure_absent("none")
}

fn dies(edge: &Edge<'_>, gateways: Gateways, lines: &[&str]) -> Result<()> {
    let (mut running, mut holds) = (Vec::new(), Vec::new());
    for (gateway, line) in
        gateways.all.iter().flat_map(|it| lines.iter().map(move |line| (it, line)))
    {
        let hold = Hold::start(gateway)?;
        let command = gateway.command(edge, &line.replace("OUT", "none"), &hold.address)?;
        running.push(Failing::start(command, "Thrift gateway localhost:", PAUSES));
        holds.push(hold);
    }
    let waited = holds.iter().try_for_each(Hold::await_holding);
    drop(gateways);
    holds.iter().for_each(Hold::release);
    Failing::await_all(running).and(waited)?;
    edge.ensure_absent("none")
}

impl Hold {
    fn start(gateway: &Gateway) -> Result<Self> {
        let (is_holding, is_released) = <(Arc<AtomicBool>, Arc<AtomicBool>)>::default();
        let (holding, released) = (Arc::clone(&is_holding), Arc::clone(&is_released));
        let relay =
            Relay::watch((Ipv4Addr::LOCALHOST, 0), gateway.address.clone(), move |passage| {
                let is_due = passage.offset + passage.bytes.len() as u64 > UNDER_WAY;
                if !passage.is_from_server
                    || released.load(Ordering::SeqCst)
                    || !(is_due || holding.load(Ordering::SeqCst))
                {
                    return Flow::Pass(passage.bytes.len());
                }
                holding.store(true, Ordering::SeqCst);
                while !released.load(Ordering::SeqCst) {
                    thread::sleep(Duration::from_millis(100));
                }
                Flow::Cut
            })?;
        Ok(Self { address: by_name(&relay.address), is_holding, is_released })
    }

    fn await_holding(&self) -> Result<()> {
        wait_until("a scan is under way", || Ok(self.is_holding.load(Ordering::SeqCst)))
    }

    /// Cuts the connections that are held, and lets new ones through.
    fn release(&self) {
        self.is_released.store(true, Ordering::SeqCst);
    }
}
