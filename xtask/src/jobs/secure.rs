//! The job commands against web ports that ask for Kerberos, and a standby ResourceManager.

use anyhow::{Result, ensure};

use super::harness::{Environment, Seqstats, by_name, fresh_cluster, same, says};
use super::pipeline::Pipeline;
use super::yarn;
use crate::process::{Run, check};
use crate::project::Binaries;

pub(super) fn interop(binaries: &Binaries) -> Result<()> {
    let cluster = fresh_cluster("jobs-secure")?;
    let kdc = cluster.directory().join("kdc");
    let environment = Environment::default()
        .with("KRB5_CONFIG", kdc.join("krb5.conf"))
        .with("KRB5CCNAME", kdc.join("operator.tickets"))
        .with("CURL_CA_BUNDLE", cluster.directory().join("tls/ca.pem"))
        .with_oozie(&cluster, "secure")?;
    let https = |offset| by_name(&cluster, offset).replace("http:", "https:");
    let seqstats = Seqstats::new(binaries, &cluster, environment)?;
    let without_ticket = |words| {
        let mut command = seqstats.command(words);
        says(command.env("KRB5CCNAME", format!("FILE:{}/none", kdc.display())), 2, "run kinit")
    };

    check("Oozie with SPNEGO", || {
        without_ticket("jobs list")?;
        let pipeline = Pipeline::start(&seqstats.environment, &[])?;
        ensure!(seqstats.rows("jobs list --page-size 1", 0, &["id"])?.len() == 4);
        let action = format!("{}@2", pipeline.coordinator("load-text")?);
        pipeline.take_runs()?;
        seqstats.command(&format!("jobs rerun {action} --yes --wait")).run()?;
        let workflow = pipeline.field(&action, "externalId")?;
        seqstats.command(&format!("jobs rerun {workflow} --yes --wait")).run()?;
        same(pipeline.take_runs()?, &["load-text-01"; 2])?;
        same(
            seqstats.rows(&format!("jobs kill {} --yes", pipeline.bundle), 0, &["status"])?,
            &["KILLED"],
        )
    })?;

    check("YARN with SPNEGO, through a standby's redirects", || {
        let (standby, active, nobody) = (https(5), https(6), https(9));
        let redirect =
            seqstats.environment.curl(&format!("{standby}/ws/v1/cluster/apps"), &["-i"])?.text();
        ensure!(redirect.contains("HTTP/1.1 307") && redirect.contains(&active), "{redirect}");
        without_ticket("jobs list --type application")?;
        // With no NodeManager, they stay ACCEPTED.
        let ids = yarn::submit(&cluster, &["first", "true", "second", "true"])?;
        let kill = format!("jobs kill {} --yes --yarn {standby}", ids[0]);
        same(seqstats.rows(&kill, 0, &["name", "status"])?, &["first KILLED"])?;
        for flag in
            [String::new(), format!(" --yarn {standby}"), format!(" --yarn {nobody},{active}")]
        {
            let words = format!("jobs list --type application --status accepted,running{flag}");
            same(seqstats.rows(&words, 0, &["name"])?, &["second"])?;
        }
        Ok(())
    })
}
