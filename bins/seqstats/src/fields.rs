//! The flags that say how records are read.

use seqstats::ComputeOptions;

#[derive(clap::Args)]
#[command(next_help_heading = "Fields")]
pub(crate) struct Fields {
    /// The field that names the host [default: hostname]
    #[arg(long, value_name = "NAME")]
    host_field: Option<String>,

    /// The field that holds the record's number [default: sequence]
    #[arg(long, value_name = "NAME")]
    sequence_field: Option<String>,

    /// The field that holds the record's time [default: dt, if there is one]
    #[arg(long, value_name = "NAME")]
    time_field: Option<String>,

    /// The field that tells a host's counters apart [default: server_pid, if there is one]
    #[arg(long, value_name = "NAME")]
    pid_field: Option<String>,

    /// Take each host for one counter, whatever process its records name
    #[arg(long, conflicts_with = "pid_field")]
    ignore_pid: bool,

    /// By how much the order of the times ordinarily differs from that of the numbers
    #[arg(long, value_name = "SECONDS", default_value_t = ComputeOptions::DEFAULT_REORDERING)]
    reordering: u32,
}

impl Fields {
    pub(crate) fn options(&self) -> ComputeOptions {
        let mut options = ComputeOptions::new().with_reordering(self.reordering);
        if let Some(name) = &self.host_field {
            options = options.with_host_field(name);
        }
        if let Some(name) = &self.sequence_field {
            options = options.with_sequence_field(name);
        }
        if let Some(name) = &self.time_field {
            options = options.with_time_field(name);
        }
        if let Some(name) = &self.pid_field {
            options = options.with_process_field(name.as_str());
        }
        if self.ignore_pid { options.with_process_field(None) } else { options }
    }
}
