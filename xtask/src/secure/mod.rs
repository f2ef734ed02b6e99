//! Every tool against a cluster with Kerberos, encryption on the wire and TLS.

mod blocks;
mod edge;
mod failing;
mod faults;
mod fetch;
mod files;
mod gateways;
mod servers;

use anyhow::Result;

use crate::cluster::{Cluster, ClusterOptions};
use crate::process::check;
use crate::project::scratch_dir;
use crate::{Chores, Interop, jobs};
use edge::Edge;

pub(crate) const CHORES: Chores = Chores { interop, ..Chores::NONE };

fn interop(interop: &Interop) -> Result<()> {
    {
        let services = &["kerberos", "hdfs", "hbase"];
        let hdfs_site = &["dfs.encrypt.data.transfer.cipher.suites=AES/CTR/NoPadding"];
        let options =
            ClusterOptions { name: "secure", services, hdfs_site, ..ClusterOptions::default() };
        let cluster = Cluster::start(options)?;
        let edge = Edge::prepare(&cluster, &interop.binaries)?;
        files::run(&edge)?;
        fetch::run(&edge)?;
        gateways::run(&edge)?;
        faults::run(&edge, interop.full)?;
        check("Hadoop and HBase read what was written with Kerberos", || {
            let scratch = scratch_dir()?;
            edge.java("check", &scratch.path().join("out"))?;
            files::compare_outputs(&edge, &scratch.path().join("out"))
        })?;
    }
    if interop.full {
        blocks::run(&interop.binaries)?;
        check("HDFS with dfs.encrypt.data.transfer and its default cipher", || {
            files::with_namenode_keys(&interop.binaries)
        })?;
        jobs::secure_interop(&interop.binaries)?;
    }
    Ok(())
}
