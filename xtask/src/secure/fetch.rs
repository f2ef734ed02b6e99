//! `fsimage fetch` from a NameNode that speaks only HTTPS and asks for Kerberos.

use std::fs;

use anyhow::{Context, Result};

use super::Edge;
use crate::cluster::by_name;
use crate::process::{Run, check, ensure_same, says};

pub(super) fn run(edge: &Edge<'_>) -> Result<()> {
    let (address, [ca, other_ca]) =
        (edge.cluster.address(1), ["tls/ca.pem", "tls/other-ca.pem"].map(|it| edge.of_cluster(it)));
    let without_site = |directory: &str| {
        let mut fetch =
            edge.command(&format!("fsimage fetch https://{} -o {directory}", by_name(&address)))?;
        fetch.env_remove("HADOOP_CONF_DIR");
        anyhow::Ok(fetch)
    };
    check("fetch works with SPNEGO and TLS, and each way to name the CA", || {
        for mut fetch in [
            edge.command("fsimage fetch -o site")?,
            edge.command("fsimage fetch localhost -o host")?,
        ] {
            let fetched = fetch.args(["--format", "json"]).run()?.json()?;
            let ours = edge.local(fetched[0]["image"].as_str().context("no image")?);
            let theirs =
                edge.of_cluster("data/dfs/name/current").join(ours.file_name().context("no name")?);
            ensure_same("the image", fs::read(ours)?, fs::read(theirs)?)?;
        }
        without_site("flag")?.arg("--ca-file").arg(&ca).run()?;
        without_site("variable")?.env("HOWDAH_CA_FILE", edge.of_cluster("tls/ca.jks")).run()?;
        without_site("system")?.env("SSL_CERT_FILE", &ca).run().map(drop)
    })?;
    check("fetch names what is wrong with a ticket, a certificate or a scheme", || {
        edge.kdc.refuses_others(&mut edge.command("fsimage fetch -o none")?)?;
        says(&mut without_site("none")?, 2, "is from an unknown CA")?;
        // A given CA takes the place of the others.
        let mut given = edge.command("fsimage fetch -o none --ca-file")?;
        says(given.arg(&other_ca).env("SSL_CERT_FILE", &ca), 2, "is from an unknown CA")?;
        edge.refuses("fsimage fetch -o none --ca-file absent.pem", "absent.pem cannot be read")?;
        edge.refuses(
            &format!("fsimage fetch {address} -o none"),
            "is not for 127.0.0.1, but for localhost",
        )?;
        edge.refuses(
            &format!("fsimage fetch http://{address} -o none"),
            "does it expect https://?",
        )?;
        edge.ensure_absent("none")
    })
}
