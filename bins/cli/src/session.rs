use std::ffi::OsStr;
use std::io::{self, Write};
use std::sync::Arc;

use hadoop_io::Locator;
use hadoop_io::conf::Configuration;
use hadoop_io::http::Trust;
use howdah_core::{Context, Location};
use howdah_tasks::Assignment;
use report::{Format, Metrics, Table};

use crate::Stdout;
use crate::console::Console;
use crate::flags::CommonFlags;

/// What a running command gets from the common flags.
///
/// Notes and warnings for the user go through `log::info!` and `log::warn!`.
pub struct Session {
    context: Context,
    format: Format,
    labels: Vec<(String, String)>,
    locator: Locator,
    console: Arc<Console>,
    trust: Trust,
    pub(crate) assignment: Option<Assignment>,
}

impl Session {
    pub(crate) fn new(context: Context, flags: &CommonFlags, console: Arc<Console>) -> Self {
        Self {
            locator: flags.locator().with_cancel_token(context.cancel_token().clone()),
            context,
            format: flags.format(),
            labels: flags.label.clone(),
            console,
            trust: flags
                .ca_file
                .as_ref()
                .filter(|it| !it.is_empty())
                .map_or_else(Trust::system, Trust::file),
            assignment: Assignment::of_this_process(),
        }
    }

    /// Threads, memory, progress and Ctrl-C, to pass to a library.
    pub fn context(&self) -> &Context {
        &self.context
    }

    /// The certificate authorities for `https://`.
    pub fn trust(&self) -> Trust {
        self.trust.clone()
    }

    /// The `--format`.
    pub fn format(&self) -> Format {
        self.format
    }

    /// The connections to HDFS.
    pub fn locator(&self) -> &Locator {
        &self.locator
    }

    /// The location of a path or URI that the user typed.
    pub fn locate(&self, path_or_uri: impl AsRef<OsStr>) -> howdah_core::Result<Location> {
        self.locator.locate(path_or_uri)
    }

    /// The HBase root that the user typed, or else the site's. `advice` says how to type one.
    pub fn locate_hbase_root(
        &self,
        typed: Option<impl AsRef<OsStr>>,
        advice: &str,
    ) -> anyhow::Result<Location> {
        if let Some(root) = typed {
            return Ok(self.locate(root)?);
        }
        let root = self.locator.locate_setting(&Configuration::for_hbase()?, "hbase.rootdir")?;
        root.ok_or_else(|| {
            anyhow::anyhow!("{advice}, or set HBASE_CONF_DIR to the folder of hbase-site.xml")
        })
    }

    /// Prints a result. A closed pipe is no error here, so the exit code still tells the verdict.
    pub fn print(&self, table: &Table) -> io::Result<()> {
        self.print_with(|stdout| table.write(self.format, stdout))
    }

    /// Prints `metrics` if the format is Prometheus's, and else `table`.
    pub fn print_either(&self, table: &Table, metrics: impl FnOnce() -> Metrics) -> io::Result<()> {
        match self.format {
            Format::Prometheus => self.print_metrics(metrics()),
            _ => self.print(table),
        }
    }

    /// As [`print`](Self::print), for metrics.
    pub fn print_metrics(&self, metrics: Metrics) -> io::Result<()> {
        let text = self.metrics_text(metrics)?;
        self.print_with(|mut stdout| stdout.write_all(text.as_bytes()))
    }

    /// Metrics as text, with the labels of `--label`.
    pub fn metrics_text(&self, mut metrics: Metrics) -> io::Result<String> {
        self.labels.iter().try_for_each(|(name, value)| metrics.add_label(name, value))?;
        Ok(metrics.to_string())
    }

    /// As [`print`](Self::print), for whatever `write` writes.
    pub fn print_with(&self, write: impl FnOnce(Stdout) -> io::Result<()>) -> io::Result<()> {
        self.console.clear();
        write(Stdout::open()?.outliving_its_reader())
    }

    /// Standard output, for streaming. If its reader goes away, the command ends with exit code 0.
    pub fn stdout(&self) -> io::Result<Stdout> {
        self.console.give_way_to_stdout();
        Stdout::open()
    }
}
