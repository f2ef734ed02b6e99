//! `--generate`: man pages and shell completions, from the definition that `--help` uses.

use std::ffi::OsString;
use std::io::{self, Write};

use clap::{Arg, Command};
use clap_complete::Shell;

const NAME: &str = "generate";
const SPARK_DRIVER: &str = "spark-driver";

pub(crate) fn flag() -> Arg {
    Arg::new(NAME)
        .long(NAME)
        .value_name("WHAT")
        .value_parser(["man", "bash", "zsh", "fish", SPARK_DRIVER])
        .help("Print the man page, the completions for a shell, or the driver for spark-submit")
        .help_heading("Common options")
}

/// What `words` ask to generate, and for which command. It is looked for apart, as it needs no
/// other required argument. Each subcommand has a man page of its own.
pub(crate) fn requested(top: &Command, mut words: &[OsString]) -> Option<(String, Command)> {
    let mut command = top;
    while let Some(subcommand) = command.find_subcommand(words.get(1)?) {
        (command, words) = (subcommand, &words[1..]);
    }
    let matches =
        Command::new(NAME).disable_help_flag(true).arg(flag()).try_get_matches_from(words);
    let what: String = matches.ok()?.remove_one(NAME)?;
    let command = if what == "man" { command } else { top };
    Some((what, command.clone()))
}

pub(crate) fn write(what: &str, mut command: Command, mut output: impl Write) -> io::Result<()> {
    let mut text = Vec::new();
    match what.parse::<Shell>() {
        Ok(shell) => {
            let name = command.get_name().to_owned();
            clap_complete::generate(shell, &mut command, name, &mut text);
        }
        Err(_) if what == SPARK_DRIVER => text.extend(howdah_tasks::Spark::DRIVER.bytes()),
        Err(_) => clap_mangen::Man::new(command).render(&mut text)?,
    }
    output.write_all(&text)
}
