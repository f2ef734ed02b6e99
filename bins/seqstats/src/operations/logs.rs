//! `seqstats jobs logs`.

use std::ffi::OsString;
use std::io::{self, Read, Write};

use anyhow::{Result, ensure};
use hadoop_jobs::{AggregatedLogs, Error, JobId, Kind, LogFile, LogOptions};
use howdah_cli::{Outcome, Session};

use super::servers::{self, Servers};

#[derive(clap::Args)]
pub(super) struct Logs {
    /// An application, or an Oozie job or action. A node that started an application gives its logs
    id: JobId,

    /// Only these containers
    #[arg(long, value_name = "ID", value_delimiter = ',')]
    container: Vec<String>,

    /// Only these files of each container, such as stderr
    #[arg(long, value_name = "NAME", value_delimiter = ',')]
    file: Vec<String>,

    /// Only the end of each file, such as 8K
    #[arg(long, value_name = "SIZE", value_parser = howdah_cli::parse_size)]
    tail: Option<u64>,

    /// Whose application it was [default: ask the ResourceManager, else try every user]
    #[arg(long, value_name = "USER")]
    owner: Option<String>,

    /// Where the aggregated logs are, with a directory for each user [default: from yarn-site.xml]
    #[arg(long, value_name = "DIR")]
    log_dir: Option<OsString>,
}

impl Logs {
    pub(super) fn run(self, servers: &Servers, session: &Session) -> Result<Outcome> {
        let context = session.context();
        let id = match self.id.kind() {
            Kind::WorkflowAction => servers.oozie(session)?.job(&self.id, context)?.launched,
            _ => None,
        };
        let id = id.as_ref().unwrap_or(&self.id);
        if id.kind() == Kind::Application {
            return self.print_containers(id, servers, session);
        }
        let is_whole = self.container.is_empty() && self.file.is_empty() && self.tail.is_none();
        ensure!(is_whole, "--container, --file and --tail are for applications, and {id} is none");
        if io::copy(&mut servers.oozie(session)?.log(id, context)?, &mut session.stdout()?)? == 0 {
            log::warn!("Oozie's log has no line about {id}");
        }
        Ok(Outcome::AllWell)
    }

    fn print_containers(
        &self,
        id: &JobId,
        servers: &Servers,
        session: &Session,
    ) -> Result<Outcome> {
        let options = LogOptions::new().with_containers(&self.container).with_files(&self.file);
        let options = self.tail.into_iter().fold(options, LogOptions::with_tail);
        let options = self.owner.iter().fold(options, LogOptions::with_owner);
        let mut stdout = session.stdout()?;
        let mut print = |file: &LogFile, content: &mut dyn Read| {
            let LogFile { container, node, name, size, .. } = file;
            let title = format!("==> {container} on {node}: {name} ({size} bytes) <==");
            writeln!(stdout, "{}", report::printable(&title))?;
            io::copy(&mut io::BufReader::with_capacity(128 << 10, content), &mut stdout)?;
            writeln!(stdout)
        };
        let (aggregated, context) = (|| self.aggregated(session), session.context());
        let summary = match servers.yarn_if_known(session)? {
            Some(yarn) => yarn.read_logs(id, aggregated, &mut print, &options, context)?,
            None => aggregated()?.read(id, &mut print, &options, context)?,
        };
        summary.gaps.iter().for_each(|gap| log::warn!("{id}: {gap}"));
        ensure!(summary.files > 0, "no log file of {id} matches");
        Ok(Outcome::AllWell)
    }

    fn aggregated(&self, session: &Session) -> hadoop_jobs::Result<AggregatedLogs> {
        if let Some(directory) = &self.log_dir {
            return Ok(AggregatedLogs::new(session.locate(directory)?));
        }
        let unknown = "the place of the aggregated logs is not known: give --log-dir, or set \
                       HADOOP_CONF_DIR to a directory whose core-site.xml has fs.defaultFS";
        let logs = AggregatedLogs::from_site(&servers::site()?, session.locator())?;
        logs.ok_or(Error::NotPossible(unknown.into()))
    }
}
