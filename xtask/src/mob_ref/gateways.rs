//! Real Thrift gateways in their other settings, and behind a bad network.

use std::fs;
use std::net::TcpStream;
use std::path::Path;
use std::process::Stdio;
use std::time::Duration;

use anyhow::{Context, Result, ensure};

use super::answers::{THRIFT1_PORT, THRIFT2_PORT, Tool, agree_on_report};
use super::java::Programs;
use crate::process::{Background, Run, check, wait_until};
use crate::project::scratch_dir;
use crate::relay::{Fault, Relay};

/// A port of the cluster's range that none of its services takes.
const SPARE_PORT: u16 = 19;

/// It has one region and several versions.
const TABLE: &str = "merged";

/// Thrift1 keeps an idle scanner for twice the period that it is set to.
const SCANNER_LIFETIME: Duration = Duration::from_secs(2);

/// Stops when dropped.
struct Gateway {
    address: String,
    _process: Background,
}

/// `catalogue` is what `Catalogue.java` wrote.
pub(super) fn run(
    tool: Tool<'_>,
    programs: &Programs<'_>,
    catalogue: &Path,
    full: bool,
) -> Result<()> {
    let theirs = catalogue.join("answers").join(TABLE).join("m");
    let agree = |address: &str, flags: &[&str]| {
        agree_on_report(
            tool.command(&["report", "--thrift", address])?.args(flags),
            TABLE,
            "m",
            &theirs,
        )
    };
    // Whether `agree` reconnects more often than it does without a fault.
    let resumes = |address: &str, flags: &[&str], fault, times| -> Result<()> {
        let mut connections = Vec::new();
        for times in [0, times] {
            let relay = Relay::start(address.to_owned(), fault, 5000, times)?;
            agree(&relay.address, flags)?;
            connections.push(relay.connections());
        }
        ensure!(connections[1] > connections[0], "the fault broke no connection");
        Ok(())
    };

    check("mob-ref resumes after dropped connections and time-outs", || {
        [THRIFT1_PORT, THRIFT2_PORT].into_iter().try_for_each(|port| {
            let address = tool.cluster.address(port);
            resumes(&address, &[], Fault::Drop, 3)?;
            resumes(&address, &["--timeout", "2"], Fault::Pause(Duration::from_secs(4)), 2)
        })
    })?;
    check("mob-ref refuses a live family that is not MOB, whatever the root says", || {
        not_mob(tool, catalogue)
    })?;

    let settings = [
        (1, true, true),
        (2, false, true),
        (2, true, false),
        (1, false, true),
        (1, true, false),
        (2, true, true),
    ];
    for (api, is_compact, is_framed) in settings.into_iter().take(if full { 6 } else { 2 }) {
        let mut flags = vec!["--protocol", if is_compact { "compact" } else { "binary" }];
        flags.extend(is_framed.then_some("--framed"));
        check(&format!("mob-ref reads through Thrift{api} with {}", flags.join(" ")), || {
            let gateway = Gateway::start(
                programs,
                tool.cluster.address(SPARE_PORT),
                api,
                is_compact,
                is_framed,
            )?;
            agree(&gateway.address, &flags)?;
            let mismatched =
                ["report", "unwritten", TABLE, "m", "--thrift", &gateway.address, "--timeout", "2"];
            let printed = tool.command(&mismatched)?.expect_exit(2)?;
            ensure!(printed.stderr.contains(&gateway.address), "{}", printed.stderr);
            // Only Thrift1 keeps scanners that can expire.
            if api == 1 {
                resumes(&gateway.address, &flags, Fault::Pause(SCANNER_LIFETIME * 3 / 2), 2)
            } else {
                Ok(())
            }
        })?;
    }
    Ok(())
}

/// The root here has a MOB table's descriptor under the name of a table that is not MOB.
fn not_mob(tool: Tool<'_>, catalogue: &Path) -> Result<()> {
    let root = scratch_dir()?;
    let tables = root.path().join("data/default");
    fs::create_dir_all(&tables)?;
    fs::rename(catalogue.join("root/data/default/empty"), tables.join("mob_off"))?;
    for port in [THRIFT1_PORT, THRIFT2_PORT] {
        let mut report =
            tool.command(&["report", "--thrift", &tool.cluster.address(port), "--root"])?;
        let printed = report
            .arg(root.path())
            .arg(root.path().join("out"))
            .args(["mob_off", "m"])
            .expect_exit(2)?;
        ensure!(printed.stderr.contains("is not a MOB column family"), "{}", printed.stderr);
    }
    Ok(())
}

impl Gateway {
    fn start(
        programs: &Programs<'_>,
        address: String,
        api: u8,
        is_compact: bool,
        is_framed: bool,
    ) -> Result<Self> {
        let (_, port) = address.split_once(':').context("no port")?;
        let process = programs
            .command("Gateway")
            .args([api.to_string(), (SCANNER_LIFETIME.as_millis() / 2).to_string()])
            .args(["start", "-p", port])
            .args(is_compact.then_some("--compact"))
            .args(is_framed.then_some("--framed"))
            .stdout(Stdio::null())
            .stderr(Stdio::null())
            .spawn()?;
        let gateway = Self { address, _process: Background(process) };
        wait_until("the gateway listens", || Ok(TcpStream::connect(&gateway.address).is_ok()))?;
        Ok(gateway)
    }
}
