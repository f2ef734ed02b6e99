//! The six commands, and what their help says of them.

use std::path::Path;
use std::process::Command;

use anyhow::Result;

use crate::process::Run;

pub(crate) const ALL: [&str; 6] =
    ["fsimage", "histo", "mob-ref", "seqstats", "table-diff", "fsimage-sql"];

#[derive(clap::Args)]
pub(crate) struct Wanted {
    /// Leave out fsimage-sql, which takes longer to build than all the others
    #[arg(long)]
    without_sql: bool,
}

impl Wanted {
    pub(crate) fn names(&self) -> &'static [&'static str] {
        &ALL[..ALL.len() - usize::from(self.without_sql)]
    }
}

/// The help of a program or of one of its subcommands.
pub(crate) struct Help {
    pub(crate) subcommand: Vec<String>,
    pub(crate) text: String,
}

/// The help of `program`, then that of each subcommand at any depth.
pub(crate) fn helps(program: &Path) -> Result<Vec<Help>> {
    let (mut helps, mut unseen) = (Vec::new(), vec![Vec::new()]);
    while let Some(subcommand) = unseen.pop() {
        // So wide that no example is wrapped.
        let mut help = Command::new(program);
        let text = help.args(&subcommand).arg("--help").env("COLUMNS", "1000").run()?.text();
        let listed = text.lines().skip_while(|line| *line != "Commands:").skip(1);
        let names = listed.map_while(|line| line.strip_prefix("  ")?.split(' ').next());
        for name in names.filter(|name| !["", "help"].contains(name)) {
            unseen.push([&subcommand[..], &[name.to_owned()]].concat());
        }
        helps.push(Help { subcommand, text });
    }
    Ok(helps)
}
