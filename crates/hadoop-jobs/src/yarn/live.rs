//! The logs of running containers, from their NodeManagers.

use std::io::{self, BufRead, ErrorKind, Read};

use hadoop_io::http::{Request, Url};
use howdah_core::Context;
use serde_json::Value;

use super::logs::{damaged, failure, with_next};
use super::{LogFile, LogOptions, LogSink, LogSummary, Yarn, items};
use crate::client::text;
use crate::{Error, JobId, Result};

const MAX_HEADER_SIZE: u64 = 64 << 10;

struct Container {
    id: String,
    node: String,
    web: Url,
}

impl Yarn {
    pub(super) fn read_live_logs(
        &self,
        id: &JobId,
        sink: &mut LogSink<'_>,
        options: &LogOptions,
        context: &Context,
    ) -> Result<LogSummary> {
        let containers = self.running_containers(id, context)?;
        if containers.is_empty() {
            return Err(Error::NotPossible(format!("{id} has no running container yet")));
        }
        let gap = "it has not ended, so these are the logs of its running containers alone";
        let mut summary = LogSummary { files: 0, gaps: vec![gap.into()] };
        for container in containers.iter().filter(|it| options.wants_container(&it.id)) {
            match self.read_container(container, sink, options, context) {
                Ok(files) => summary.files += files,
                // A container may end at any moment, and take its logs along.
                Err(error @ Error::Refused { status: 404 | 500, .. }) => {
                    summary.gaps.push(error.to_string());
                }
                Err(error) => return Err(error),
            }
        }
        Ok(summary)
    }

    fn running_containers(&self, id: &JobId, context: &Context) -> Result<Vec<Container>> {
        let reply = self.get(id, |url| url.join("appattempts"), context)?;
        let latest = reply.read("attempts", |json| {
            let attempts = items(&json.get("appAttempts")?["appAttempt"]).iter();
            Some(attempts.filter_map(|attempt| text(attempt, "appAttemptId")).max())
        })?;
        let Some(attempt) = latest else { return Ok(Vec::new()) };
        let below = |url: Url| url.join("appattempts").segment(&attempt).join("containers");
        let reply = self.get(id, below, context)?;
        let container = |json: &Value| {
            let (id, node) = (text(json, "containerId")?, text(json, "assignedNodeId")?);
            let web = reply.url.refer(&text(json, "nodeHttpAddress")?);
            Some(web.map(|web| Container { id, node, web }))
        };
        let containers: Result<Vec<_>, _> = reply.read("containers", |json| {
            items(&json.get("containers").unwrap_or(json)["container"])
                .iter()
                .map(container)
                .collect()
        })?;
        let mut containers = containers?;
        containers.sort_by(|left, right| left.id.cmp(&right.id));
        Ok(containers)
    }

    fn read_container(
        &self,
        container: &Container,
        sink: &mut LogSink<'_>,
        options: &LogOptions,
        context: &Context,
    ) -> Result<usize> {
        let logs = container.web.join("ws/v1/node/containers").segment(&container.id).join("logs");
        let listing = self.options.ask(Request::get(logs.clone()), context)?;
        let mut names: Vec<_> = listing.read("log files", |json| {
            let places = items(json.get("containerLogsInfo").unwrap_or(json)).iter();
            let files = places.flat_map(|place| items(&place["containerLogInfo"]));
            files.map(|file| text(file, "fileName")).collect()
        })?;
        names.retain(|name| options.wants_file(name));
        names.sort();
        names.dedup();
        for name in &names {
            let url = logs.clone().segment(name);
            let url = match options.tail.filter(|&tail| tail > 0) {
                Some(tail) => url.query("size", format!("-{tail}")),
                None => url,
            };
            let mut body = self.options.send(&Request::get(url.clone()), context)?;
            let passed = stated_size(&mut body).and_then(|size| {
                let (container, node) = (container.id.clone(), container.node.clone());
                let file = LogFile { container, node, name: name.clone(), size };
                with_next(&mut body, options.length_of(&file), |content| sink(&file, content))
            });
            passed.map_err(|cause| failure(url, cause))?;
        }
        Ok(names.len())
    }
}

/// Reads the lines that a NodeManager puts before a file's content.
fn stated_size(body: &mut impl BufRead) -> io::Result<u64> {
    let mut size = None;
    for line in body.take(MAX_HEADER_SIZE).lines() {
        match line?.split_once(':') {
            Some(("LogLength", length)) => size = length.trim().parse().ok(),
            Some(("LogContents", _)) => return size.ok_or_else(|| damaged("it states no length")),
            _ => {}
        }
    }
    Err(ErrorKind::UnexpectedEof.into())
}
