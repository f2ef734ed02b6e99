//! Thrift1 and Thrift2 with SASL, SPNEGO and TLS.

use std::fs;
use std::io::{Read, Write};
use std::net::{Ipv4Addr, TcpListener};
use std::sync::{Arc, Mutex, PoisonError};
use std::time::Duration;

use anyhow::{Result, ensure};

use super::Edge;
use super::failing::Failing;
use super::servers::Kind::{self, Compact, Http, Https, Plain, Sasl};
use super::servers::{Gateway, Gateways};
use crate::cluster::by_name;
use crate::process::{Run, check, ensure_same};
use crate::relay::{Flow, Relay};

pub(super) const PRIVACY: Kind = Sasl("privacy");
pub(super) const HTTPS: Kind = Https("server.p12");
const AUTH: Kind = Sasl("authentication");
const INTEGRITY: Kind = Sasl("auth-int");
const EXPIRED: Kind = Https("expired.p12");

const REPORT: &str = "mob-ref report none @photos m --thrift GATE";
pub(super) const PAIR: &str =
    "-src hbase+thrift://GATE/@orders -dst hbase+thrift://GATE/@replica -master src";

/// Each gateway mends this many rows of the replica.
const SLICE: usize = 20;

pub(super) fn run(edge: &Edge<'_>) -> Result<()> {
    let kinds = [AUTH, INTEGRITY, PRIVACY, Http, HTTPS];
    let working: Vec<_> = kinds.into_iter().flat_map(|kind| [(1, kind), (2, kind)]).collect();
    let gateways =
        Gateways::start(edge, &[&working[..], &[(2, Plain), (1, Compact), (1, EXPIRED)]].concat())?;
    edge.command("mob-ref report from-files @photos m")?.expect_exit(1)?;
    let lines = fs::read_to_string(edge.local("from-files/part-r-00000"))?;
    ensure!(
        lines.contains("MOB DIR") && lines.contains("\tcm93MDAw,cm93MDAx,cm93MDAy\n"),
        "{lines}"
    );

    for (number, gateway) in gateways.all[..working.len()].iter().enumerate() {
        let name =
            format!("Thrift{} with {:?} scans, writes and refuses", gateway.api, gateway.kind);
        check(&name, || {
            refuses_others(edge, gateway, &mends(edge, gateway, number * SLICE)?)?;
            let output = format!("report{number}");
            let line = REPORT.replace("none", &output);
            gateway.command(edge, &line, &gateway.address)?.expect_exit(1)?;
            ensure_same_report(edge, &output)
        })?;
    }
    check("gateways without Kerberos are set up by the site file too", || {
        [Plain, Compact].into_iter().try_for_each(|kind| {
            let (gateway, output) = (gateways.find(kind)?, format!("{kind:?}"));
            gateway
                .command(edge, &REPORT.replace("none", &output), &gateway.address)?
                .expect_exit(1)?;
            ensure_same_report(edge, &output)
        })
    })?;
    check("flags and a table's query override the site file", || overrides(edge, &gateways))?;
    check("a web server that takes the token but cannot answer it is refused", || impostor(edge))?;
    check("a weaker protection or another transport is refused by name", || {
        mismatches(edge, &gateways)
    })
}

pub(super) fn ensure_same_report(edge: &Edge<'_>, output: &str) -> Result<()> {
    let [ours, expected] =
        [output, "from-files"].map(|it| fs::read(edge.local(it).join("part-r-00000")));
    ensure_same("the report", ours?, expected?)
}

/// Copies a slice of rows to the replica while the wire is tapped, and gives the import's command.
fn mends(edge: &Edge<'_>, gateway: &Gateway, first: usize) -> Result<String> {
    let wire = Arc::new(Mutex::new(Vec::new()));
    let tap = Arc::clone(&wire);
    let relay = Relay::watch((Ipv4Addr::LOCALHOST, 0), gateway.address.clone(), move |passage| {
        tap.lock().unwrap_or_else(PoisonError::into_inner).extend_from_slice(passage.bytes);
        Flow::Pass(passage.bytes.len())
    })?;
    let address = by_name(&relay.address);
    let run = |line: &str, code| {
        gateway.command(edge, line, &address)?.args(["--format", "json"]).expect_exit(code)?.json()
    };
    let compare = format!(
        "table-diff {PAIR} --startrow row{first:03} --stoprow row{:03} -outdir",
        first + SLICE
    );
    let import = format!(
        "table-diff importtable -src repair{first}/opsForDst -dst hbase+thrift://GATE/@replica"
    );
    ensure!(run(&format!("{compare} repair{first}"), 1)?[0]["only_in_src"] == SLICE);
    ensure!(run(&import, 0)?[0]["inserted"] == SLICE);
    ensure!(run(&format!("{compare} after{first}"), 0)?[0]["equal"] == SLICE);

    let wire = wire.lock().unwrap_or_else(PoisonError::into_inner);
    let is_legible = String::from_utf8_lossy(&wire).contains("confidential");
    ensure!(is_legible != [PRIVACY, HTTPS].contains(&gateway.kind), "legible: {is_legible}");
    Ok(import + " --force")
}

/// The stranger may describe the tables, but neither read nor write them.
fn refuses_others(edge: &Edge<'_>, gateway: &Gateway, import: &str) -> Result<()> {
    for line in [REPORT, &format!("table-diff {PAIR} -outdir none"), import] {
        edge.kdc.refuses_others(&mut gateway.command(edge, line, &gateway.address)?)?;
    }
    edge.ensure_absent("none")
}

fn overrides(edge: &Edge<'_>, gateways: &Gateways) -> Result<()> {
    let [sasl, https, http] =
        [INTEGRITY, HTTPS, Http].map(|kind| Ok::<_, anyhow::Error>(&gateways.find(kind)?.address));
    let (sasl, https, http) = (sasl?, https?, http?);
    // The edge node's own site file is for SASL with privacy.
    let across = format!(
        "table-diff -src hbase+thrift://{sasl}/@orders?qop=auth -dst hbase+thrift://{https}/@orders \
         --transport https -outdir across"
    );
    edge.command(&across.replace("qop=auth", "qop=auth&transport=buffered"))?.run()?;
    let flags = [
        format!("{sasl} --qop auth-int --principal hadoop/_HOST"),
        format!("{http} --transport http"),
        format!("{https} --transport https --qop auth-conf"),
    ];
    for (number, flags) in flags.iter().enumerate() {
        let mut report = edge.command(&format!(
            "mob-ref report flags{number} @photos m --root hdfs:///hbase --thrift {flags}"
        ))?;
        report.env_remove("HBASE_CONF_DIR").expect_exit(1)?;
        ensure_same_report(edge, &format!("flags{number}"))?;
    }
    Ok(())
}

fn impostor(edge: &Edge<'_>) -> Result<()> {
    let listener = TcpListener::bind((Ipv4Addr::LOCALHOST, 0))?;
    let address = by_name(&listener.local_addr()?.to_string());
    std::thread::spawn(move || {
        for mut client in listener.incoming().flatten() {
            let mut request = vec![0; 1 << 16];
            let answer = b"HTTP/1.1 200 OK\r\nContent-Length: 0\r\n\r\n";
            let answered = client.read(&mut request).and_then(|_| client.write_all(answer));
            std::thread::spawn(move || answered.and_then(|()| client.read_to_end(&mut request)));
        }
    });
    let line = format!("{} --transport http --qop auth", REPORT.replace("GATE", &address));
    edge.refuses(&line, "Kerberos is required, but it answered without proving who it is")
}

fn mismatches(edge: &Edge<'_>, gateways: &Gateways) -> Result<()> {
    let cases = [
        (PRIVACY, AUTH, "", "it offers only auth, and auth-conf is required"),
        (PRIVACY, INTEGRITY, "", "it offers only auth-int, and auth-conf is required"),
        (PRIVACY, Http, "--transport http", "which plain HTTP cannot give"),
        (PRIVACY, PRIVACY, "--principal HTTP/_HOST", "it refused the Kerberos ticket"),
        (
            PRIVACY,
            PRIVACY,
            "--principal unknown/_HOST",
            "no Kerberos ticket can be had for unknown/localhost",
        ),
        (HTTPS, HTTPS, "--principal hadoop/_HOST", "it refused the Kerberos ticket"),
        (HTTPS, EXPIRED, "", "its certificate has expired"),
        (
            PRIVACY,
            Plain,
            "",
            "it expects the buffered transport and the binary protocol, without Kerberos",
        ),
        (PRIVACY, Http, "", "it expects the http transport"),
        (PRIVACY, HTTPS, "", "it expects the https transport"),
        (Plain, PRIVACY, "", "it expects Kerberos by SASL"),
        (Plain, PRIVACY, "--framed --protocol compact", "it expects Kerberos by SASL"),
        (Plain, Http, "", "it expects the http transport"),
        (Plain, HTTPS, "", "it expects the https transport"),
        (Http, PRIVACY, "", "it expects Kerberos by SASL"),
        (Http, HTTPS, "", "it expects the https transport"),
        (HTTPS, Http, "", "it expects the http transport"),
        (HTTPS, PRIVACY, "", "it expects Kerberos by SASL"),
    ];
    // Some gateways say nothing, and so take a while.
    let mut running = Vec::new();
    for (configured, actual, flags, cause) in cases {
        let (site, address) = (gateways.find(configured)?, &gateways.find(actual)?.address);
        let command = site.command(edge, &format!("{REPORT} {flags}"), address)?;
        running.push(Failing::start(command, cause, Duration::from_secs(20)));
    }
    Failing::await_all(running)?;
    edge.ensure_absent("none")
}
