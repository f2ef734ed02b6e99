//! From the command line to the exit code.

use std::panic::{self, AssertUnwindSafe};
use std::process::ExitCode;
use std::sync::atomic::AtomicBool;
use std::sync::{Arc, Mutex};

use anyhow::anyhow;
use clap::error::ErrorKind;
use clap::{Args, FromArgMatches};
use howdah_core::CancelToken;
use howdah_tasks::Assignment;
use report::Format;
use signal_hook::consts::{SIGINT, SIGTERM, SIGXFSZ};
use signal_hook::flag::{register, register_conditional_shutdown};

use crate::console::Console;
use crate::flags::CommonFlags;
use crate::{Session, Stdout, generate, spelling};

/// The exit code for "could not finish" and for bad usage.
const TROUBLE: u8 = 2;

/// Lets `cargo xtask docs` check the commands that need a cluster. It never looks like success.
const ONLY_PARSE: &str = "HOWDAH_ONLY_PARSE";

/// A binary's own flags, and what it does with them.
pub trait Tool: clap::Parser {
    /// Whether an interrupt should let the job remove its unfinished output, and not end it at once.
    const CLEANS_UP: bool = true;

    /// Does the work. An error means exit code 2.
    fn run(self, session: &Session) -> anyhow::Result<Outcome>;

    /// Whether this command has metrics. If not, `--format prometheus` is refused before it runs.
    fn has_metrics(&self) -> bool {
        false
    }

    /// The long flag that `-name` stands for. Every long flag may be typed with one dash; this is
    /// for a Java flag whose name is taken by a common one.
    fn single_dash_flag(name: &str) -> &str {
        name
    }
}

/// What a command found, once it has looked at everything.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Outcome {
    /// Exit code 0.
    AllWell,
    /// Loss, damage or a difference: exit code 1, or 0 with `--exit-zero`.
    Found,
}

impl Outcome {
    /// [`Found`](Self::Found) if `found`, else [`AllWell`](Self::AllWell).
    pub fn found_if(found: bool) -> Self {
        if found { Self::Found } else { Self::AllWell }
    }
}

/// Parses the command line, runs the tool and ends the process with the exit code.
pub fn main<T: Tool>() -> ExitCode {
    let mut command = CommonFlags::augment_args(T::command()).arg(generate::flag());
    command.build();
    let words = spelling::with_double_dashes(&command, std::env::args_os(), T::single_dash_flag);
    if let Some((what, command)) = generate::requested(&command, &words) {
        Console::install(command.get_name(), log::LevelFilter::Error);
        let written = Stdout::open().and_then(|stdout| generate::write(&what, command, stdout));
        return exit_code(written.map(|()| Outcome::AllWell).map_err(Into::into), false).into();
    }
    let matches = command.try_get_matches_from_mut(words).unwrap_or_else(|error| error.exit());
    let (flags, tool) = CommonFlags::from_arg_matches(&matches)
        .and_then(|flags| Ok((flags, T::from_arg_matches(&matches)?)))
        .unwrap_or_else(|error| error.format(&mut command).exit());

    if flags.format() == Format::Prometheus && !tool.has_metrics() {
        let reason = "this command has no metrics for --format prometheus";
        command.error(ErrorKind::InvalidValue, reason).exit();
    }

    if std::env::var_os(ONLY_PARSE).is_some() {
        command.error(ErrorKind::Io, format!("nothing was done, as {ONLY_PARSE} is set\n")).exit();
    }

    // A task prints only its error, which the command that started it repeats under its own name.
    let console = match Assignment::of_this_process() {
        Some(_) => Console::install_bare(),
        None => Console::install(command.get_name(), flags.log_level()),
    };
    // With a handler, a write beyond `ulimit -f` fails as on a full disk, and does not end us.
    if let Err(error) = register(SIGXFSZ, Arc::default()) {
        log::debug!("a limit on file size will not clean up: {error}");
    }
    let context =
        flags.context().with_progress(console.clone()).with_cancel_token(on_interrupt::<T>());
    let session = Session::new(context, &flags, console.clone());
    let result = catching_panics(|| tool.run(&session));
    console.clear();
    let code = exit_code(result, flags.exit_zero);
    // Without the exit handlers: Kerberos's aborts the process if a thread still waits for a KDC.
    signal_hook::low_level::exit(code.into())
}

fn exit_code(result: anyhow::Result<Outcome>, exit_zero: bool) -> u8 {
    match result {
        Ok(Outcome::Found) if !exit_zero => 1,
        Ok(_) => 0,
        Err(error) if Stdout::was_closed() && is_from_stdout(&error) => 0,
        Err(error) => {
            log::error!("{error:#}");
            TROUBLE
        }
    }
}

fn is_from_stdout(error: &anyhow::Error) -> bool {
    format!("{error:#}").contains(Stdout::NAME)
}

/// The first Ctrl-C or `kill` lets the job clean up after itself; the second ends it at once.
fn on_interrupt<T: Tool>() -> CancelToken {
    let flag = Arc::new(AtomicBool::new(false));
    for signal in [SIGINT, SIGTERM] {
        let ends_at_once = if T::CLEANS_UP { Arc::clone(&flag) } else { Arc::new(true.into()) };
        let registered = register_conditional_shutdown(signal, TROUBLE.into(), ends_at_once)
            .and_then(|_| register(signal, Arc::clone(&flag)));
        if let Err(error) = registered {
            log::debug!("an interrupt will not clean up: {error}");
        }
    }
    flag.into()
}

/// Turns a bug into exit code 2, and keeps quiet about panics that a library catches itself.
fn catching_panics(run: impl FnOnce() -> anyhow::Result<Outcome>) -> anyhow::Result<Outcome> {
    static LAST_PANIC: Mutex<String> = Mutex::new(String::new());
    panic::set_hook(Box::new(|panic| {
        if let Ok(mut last) = LAST_PANIC.lock() {
            *last = panic.to_string();
        }
    }));
    panic::catch_unwind(AssertUnwindSafe(run)).unwrap_or_else(|_| {
        let panic = LAST_PANIC.lock().map(|last| last.clone()).unwrap_or_default();
        Err(anyhow!("this is a bug in Howdah, please report it: {panic}"))
    })
}
