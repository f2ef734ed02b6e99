//! The example Tokio service.

use anyhow::Result;

use super::Rig;
use crate::project::run_test;

pub(super) fn tests(rig: &Rig<'_>) -> Result<()> {
    rig.check("the Tokio service's one thread carries the traffic of its own jobs", || {
        let name_node = format!("127.0.0.1:{}", rig.servers.port(rig.servers.active()));
        run_test("service", "relays_hdfs", ("HOWDAH_NAME_NODE", name_node.as_ref()))
    })
}
