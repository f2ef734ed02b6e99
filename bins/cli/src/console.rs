//! Standard error: the progress bar and the log lines, kept out of each other's way.

use std::io::{self, IsTerminal, Write};
use std::sync::{Arc, Mutex};
use std::time::{Duration, Instant};

use howdah_core::{Progress, Unit, lock};
use indicatif::{ProgressBar, ProgressDrawTarget, ProgressStyle};
use log::{Level, LevelFilter, Log, Metadata, Record};

/// How often a job without a terminal logs how far it has come.
const LOG_INTERVAL: Duration = Duration::from_secs(30);

pub(crate) struct Console {
    program: String,
    level: LevelFilter,
    bar: ProgressBar,
    last_logged: Mutex<Instant>,
}

impl Console {
    /// Makes a console and sends the `log` macros to it.
    pub(crate) fn install(program: &str, level: LevelFilter) -> Arc<Self> {
        let is_quiet = level < LevelFilter::Info;
        let bar = if is_quiet { ProgressBar::hidden() } else { ProgressBar::no_length() };
        // Otherwise a line logged before the first stage would draw an empty bar.
        bar.finish_and_clear();
        let last_logged = Mutex::new(Instant::now());
        let console = Arc::new(Self { program: program.to_owned(), level, bar, last_logged });
        if log::set_boxed_logger(Box::new(Arc::clone(&console))).is_ok() {
            log::set_max_level(level);
        }
        console
    }

    /// For errors only, with nothing before them.
    pub(crate) fn install_bare() -> Arc<Self> {
        Self::install("", LevelFilter::Error)
    }

    pub(crate) fn clear(&self) {
        self.bar.finish_and_clear();
    }

    /// A bar would be drawn into the middle of results that stream to the same terminal.
    pub(crate) fn give_way_to_stdout(&self) {
        if io::stdout().is_terminal() {
            self.clear();
            self.bar.set_draw_target(ProgressDrawTarget::hidden());
        }
    }

    fn log_position_if_due(&self) {
        let mut last_logged = lock(&self.last_logged);
        if last_logged.elapsed() >= LOG_INTERVAL {
            *last_logged = Instant::now();
            let (stage, done) = (self.bar.message(), self.bar.position());
            match self.bar.length() {
                Some(total) => {
                    log::info!("{stage}: {:.0}%", done as f64 * 100.0 / total.max(1) as f64)
                }
                None => log::info!("{stage}: {done} so far"),
            }
        }
    }
}

impl Progress for Console {
    fn begin(&self, stage: &str, total: Option<u64>, unit: Unit) {
        log::debug!("{stage}");
        let template = match (total, unit) {
            (Some(_), Unit::Bytes) => "{msg} {wide_bar} {bytes}/{total_bytes}, {eta} left",
            (Some(_), _) => "{msg} {wide_bar} {human_pos}/{human_len}, {eta} left",
            (None, Unit::Bytes) => "{msg} {bytes}",
            (None, _) => "{msg} {human_pos}",
        };
        if let Ok(style) = ProgressStyle::with_template(template) {
            self.bar.set_style(style);
        }
        match total {
            Some(total) => self.bar.set_length(total),
            None => self.bar.unset_length(),
        }
        self.bar.set_message(report::printable(stage));
        self.bar.reset();
    }

    fn advance(&self, amount: u64) {
        self.bar.inc(amount);
        if self.bar.is_hidden() {
            self.log_position_if_due();
        }
    }
}

impl Log for Console {
    fn enabled(&self, metadata: &Metadata<'_>) -> bool {
        // The HDFS client warns of each retry, and what it gives up on comes back as an error.
        let is_client = ["hdfs_native", "hadoop_native", "ureq", "rustls"]
            .iter()
            .any(|client| metadata.target().starts_with(client));
        // The SQL engine logs each token and each rule of its planner.
        let is_engine =
            ["datafusion", "sqlparser"].iter().any(|engine| metadata.target().starts_with(engine));
        metadata.level() <= self.level
            && (!is_client || self.level >= LevelFilter::Debug)
            && !is_engine
    }

    fn log(&self, record: &Record<'_>) {
        if !self.enabled(record.metadata()) {
            return;
        }
        let label = match record.level() {
            Level::Error => "error: ",
            Level::Warn => "warning: ",
            _ => "",
        };
        let message = report::printable(&without_secrets(record));
        let line = match &*self.program {
            "" => format!("{message}\n"),
            program => format!("{program}: {label}{message}\n"),
        };
        // With standard error gone there is nowhere left to complain.
        let _ = self.bar.suspend(|| io::stderr().write_all(line.as_bytes()));
    }

    fn flush(&self) {}
}

/// The HDFS client logs whole messages, with their block tokens and keys.
fn without_secrets(record: &Record<'_>) -> String {
    let mut message = record.args().to_string();
    let secrets = ["TokenProto {", "KeyProto {", "EncryptorMessageProto {", "SaslProto {"];
    if let Some(start) = secrets.iter().filter_map(|it| Some(message.find(it)? + it.len())).min() {
        message.replace_range(start.., " .. }");
    }
    message
}
