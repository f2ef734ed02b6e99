//! The connections to one name service, which all jobs share.

use std::collections::HashMap;
use std::io;
use std::sync::Arc;

use hdfs_native::{Client, ClientBuilder};
use tokio::sync::Semaphore;

use super::error::into_io;
use super::inquiry::{FileFacts, Holder, Inquirer};
use super::protection::Protection;
use super::runtime::Runtime;
use super::site::NameNodes;
use super::tries::{Health, Timing};
use crate::conf::Configuration;
use crate::locator::Options;

const FAILOVER_ATTEMPTS: &str = "dfs.client.failover.max.attempts";

/// No site file can be below this, so hdfs-native has only the settings that it is given.
pub(super) const NO_DIRECTORY: &str = "/dev/null";

pub(super) struct NameService {
    pub(super) name_nodes: NameNodes,
    /// Asks each NameNode once, and leaves waiting and asking again to us.
    pub(super) client: Client,
    /// Waits for a failover by itself, as its writers cannot take up a request that failed.
    pub(super) writing_client: Client,
    pub(super) timing: Timing,
    pub(super) health: Health,
    pub(super) protection: Option<Protection>,
    inquirer: Inquirer,
    in_flight: Semaphore,
    pub(super) runtime: Arc<Runtime>,
}

impl NameService {
    pub(super) fn new(
        name_nodes: NameNodes,
        site: &Configuration,
        options: &Options,
        runtime: Arc<Runtime>,
    ) -> io::Result<Self> {
        let timing = Timing::new(options.timeout);
        let settings = name_nodes.client_settings(site, timing.socket());
        let protection = Protection::demanded_by(&settings)?;
        let addresses = name_nodes.resolved(site)?;
        let client = |failover: &[(&str, u128)]| {
            let failover = failover.iter().map(|(name, value)| ((*name).into(), value.to_string()));
            let settings: HashMap<_, _> = settings.clone().into_iter().chain(failover).collect();
            let builder = ClientBuilder::new().with_url(format!("{}/", name_nodes.prefix));
            let builder = builder.with_config_dir(NO_DIRECTORY).with_config(settings);
            builder.with_io_runtime(runtime.handle().clone()).build().map_err(into_io)
        };
        let writing_client = client(&[
            (FAILOVER_ATTEMPTS, u32::MAX.into()),
            ("dfs.client.failover.sleep.base.millis", timing.pause(0).as_millis().max(1)),
            ("dfs.client.failover.sleep.max.millis", timing.longest_pause().as_millis().max(1)),
        ])?;
        let client = client(&[(FAILOVER_ATTEMPTS, addresses.len().saturating_sub(1) as u128)])?;
        let name = name_nodes.name_service.as_deref();
        let inquirer = Inquirer::new(name, addresses, settings, runtime.handle().clone());
        Ok(Self {
            inquirer: inquirer.map_err(into_io)?,
            in_flight: Semaphore::new(options.request_limit.min(Semaphore::MAX_PERMITS)),
            health: Health::default(),
            name_nodes,
            client,
            writing_client,
            timing,
            protection,
            runtime,
        })
    }

    pub(super) fn prefix(&self) -> &str {
        &self.name_nodes.prefix
    }

    /// Lets `request` start once few enough others are in flight.
    pub(super) async fn in_turn<F: Future>(&self, request: F) -> F::Output {
        let _turn = self.in_flight.acquire().await;
        request.await
    }

    /// A client never takes a change to another NameNode for want of an answer, as it might be made
    /// twice. It does take a question there, and then stays.
    pub(super) async fn find_active(&self, client: &Client) -> hdfs_native::Result<()> {
        self.in_turn(client.get_file_info("/")).await.map(drop)
    }

    pub(super) async fn inquire(&self, path: &str) -> hdfs_native::Result<FileFacts> {
        Ok(self.in_turn(self.inquirer.ask(path, 0)).await?.0)
    }

    /// Also gives the DataNodes that have the file, if any protection is demanded of them.
    pub(super) async fn inquire_for_reading(
        &self,
        path: &str,
    ) -> hdfs_native::Result<(FileFacts, Vec<Holder>)> {
        let length = if self.protection.is_some() { i64::MAX as u64 } else { 0 };
        self.in_turn(self.inquirer.ask(path, length)).await
    }

    pub(super) async fn encrypts_blocks(&self) -> hdfs_native::Result<bool> {
        self.in_turn(self.inquirer.encrypts_blocks()).await
    }
}
