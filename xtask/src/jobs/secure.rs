//! The job commands against web ports with TLS and Kerberos, and a standby ResourceManager.

use std::time::Duration;

use anyhow::{Result, ensure};

use super::harness::{Environment, Seqstats, fresh_cluster, same, says, wait_until, web_url};
use super::pipeline::Pipeline;
use super::yarn;
use crate::cluster::by_name;
use crate::kdc::Kdc;
use crate::process::{Run, check};
use crate::project::Binaries;
use crate::relay::{Fault, Relay};

/// Distances from the cluster's first port.
const OOZIE: u16 = 4;
const STANDBY: u16 = 5;
const ACTIVE: u16 = 6;
const NOBODY: u16 = 3;

pub(crate) fn interop(binaries: &Binaries) -> Result<()> {
    let cluster = fresh_cluster("jobs-secure")?;
    let (kdc, https) =
        (Kdc::of(&cluster), |port| web_url(&cluster, port).replace("http:", "https:"));
    let mut environment = Environment::default().with_oozie(&cluster, "secure")?;
    for (name, value) in kdc.variables("operator") {
        environment = environment.with(name, value);
    }
    let environment = environment.with("CURL_CA_BUNDLE", cluster.directory().join("tls/ca.pem"));
    let seqstats = Seqstats::new(binaries, &cluster, environment)?;
    kdc.get_brief_ticket("expired")?;
    let pipeline = Pipeline::start(&seqstats.environment, &[])?;
    // They never register, and so stay ACCEPTED.
    let ids = yarn::submit(&cluster, &["first", "echo waiting; sleep 600", "second", "sleep 600"])?;
    kdc.await_expiry("expired")?;
    let (oozie, applications) =
        (format!("--oozie {}", https(OOZIE)), "jobs list --type application");

    check("Oozie and YARN name what is wrong with a ticket or a certificate", || {
        let kill_bundle = format!("jobs kill {} --yes", pipeline.bundle);
        for words in
            [format!("{kill_bundle} {oozie}"), kill_bundle, format!("jobs kill {} --yes", ids[0])]
        {
            kdc.refuses_others(&mut seqstats.command(&words))?;
        }
        for words in [&format!("jobs list {oozie}"), applications] {
            let other_ca = cluster.directory().join("tls/other-ca.pem");
            says(seqstats.command(words).arg("--ca-file").arg(other_ca), 2, "unknown CA")?;
        }
        seqstats.refuses(
            &format!("jobs list {}", oozie.replace("localhost", "127.0.0.1")),
            "is not for 127.0.0.1",
        )
    })?;

    check("Oozie and YARN are asked again after a cut, and given up when they stall", || {
        for (words, port) in
            [("jobs list --oozie", OOZIE), (&format!("{applications} --yarn"), ACTIVE)]
        {
            let through = |fault, times| {
                let relay = Relay::start(cluster.address(port), fault, 1000, times)?;
                anyhow::Ok(format!("{words} https://{}", by_name(&relay.address)))
            };
            ensure!(!seqstats.rows(&through(Fault::Drop, 2)?, 0, &["id"])?.is_empty());
            seqstats.refuses(&through(Fault::Drop, 3)?, "cannot reach")?;
            let stalled = through(Fault::Pause(Duration::from_secs(3600)), 1)?;
            seqstats.refuses(&format!("{stalled} --timeout 2s"), "it sent nothing for 2 s")?;
        }
        Ok(())
    })?;

    check("Oozie with SPNEGO, with and without TLS", || {
        ensure!(seqstats.rows("jobs list --page-size 1", 0, &["id"])?.len() == 4);
        let action = format!("{}@2", pipeline.coordinator("load-text")?);
        pipeline.take_runs()?;
        seqstats.command(&format!("jobs rerun {action} --yes --wait {oozie}")).run()?;
        let workflow = pipeline.field(&action, "externalId")?;
        seqstats.command(&format!("jobs rerun {workflow} --yes --wait")).run()?;
        same(pipeline.take_runs()?, &["load-text-01"; 2])?;
        let kill = format!("jobs kill {} --yes {oozie}", pipeline.bundle);
        same(seqstats.rows(&kill, 0, &["status"])?, &["KILLED"])
    })?;

    check("a running application's logs, from a NodeManager with SPNEGO and TLS", || {
        let mut logs = seqstats.command(&format!("jobs logs {} --file stdout", ids[0]));
        wait_until("it has printed", || Ok(logs.output()?.stdout.ends_with(b"<==\nwaiting\n\n")))
    })?;

    check("YARN with SPNEGO and TLS, through a standby's redirects", || {
        let [standby, active, nobody] = [STANDBY, ACTIVE, NOBODY].map(https);
        let redirect =
            seqstats.environment.curl(&format!("{standby}/ws/v1/cluster/apps"), &["-i"])?.text();
        ensure!(redirect.contains("HTTP/1.1 307") && redirect.contains(&active), "{redirect}");
        let kill = format!("jobs kill {} --yes --yarn {standby}", ids[0]);
        same(seqstats.rows(&kill, 0, &["name", "status"])?, &["first KILLED"])?;
        let without_scheme = standby.replace("https://", "");
        for flag in [
            String::new(),
            format!(" --yarn {without_scheme}"),
            format!(" --yarn {nobody},{active}"),
        ] {
            let words = format!("{applications} --status accepted,running{flag}");
            same(seqstats.rows(&words, 0, &["name"])?, &["second"])?;
        }
        seqstats.command(&format!("jobs kill {} --yes", ids[1])).run().map(drop)
    })
}
