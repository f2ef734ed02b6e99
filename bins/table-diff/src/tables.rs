//! From what the user typed to a table.

use std::ffi::OsStr;
use std::process::Command;

use anyhow::{Context, Result, bail};
use howdah_cli::Session;
use table_diff::{Digest, Link, Location, Source, SshAddress, Table, open_table};

use crate::hbase::HBaseFlags;

/// One side of a comparison.
pub(crate) enum Opened {
    Table(Box<dyn Table>),
    Link(Link),
    Digest(Box<Digest>),
}

#[derive(Clone, clap::Args)]
#[command(next_help_heading = "Tables behind ssh://")]
pub(crate) struct SshFlags {
    /// The ssh program and its options, with spaces between them [default: ssh]
    #[arg(long, value_name = "COMMAND", env = "TABLE_DIFF_SSH")]
    ssh: Option<String>,

    /// Where table-diff is on the other machine [default: table-diff]
    #[arg(long, value_name = "PATH", alias = "remote_command")]
    remote_command: Option<String>,
}

impl Opened {
    pub(crate) fn open(
        typed: &OsStr,
        ssh: &SshFlags,
        hbase: &HBaseFlags,
        session: &Session,
    ) -> Result<Self> {
        Ok(match scheme(typed).as_deref() {
            Some("ssh") => Self::Link(ssh.connect(typed, hbase)?),
            _ if is_digest(typed, session)? => {
                Self::Digest(Digest::open(&session.locate(typed)?)?.into())
            }
            _ => Self::Table(open(typed, hbase, session)?),
        })
    }

    pub(crate) fn source(&mut self) -> Source<'_> {
        match self {
            Self::Table(table) => Source::Table(&**table),
            Self::Link(link) => link.into(),
            Self::Digest(digest) => Source::Digest(digest),
        }
    }
}

impl SshFlags {
    fn connect(&self, typed: &OsStr, hbase: &HBaseFlags) -> Result<Link> {
        let uri = typed.to_str().context("a table behind ssh:// must have a name in UTF-8")?;
        let mut words = self.ssh.as_deref().unwrap_or_default().split_whitespace();
        let mut ssh = Command::new(words.next().unwrap_or("ssh"));
        ssh.args(words);
        let serve = [self.remote_command.as_deref().unwrap_or("table-diff"), "serve"];
        let flags = hbase.words();
        let serve = serve.into_iter().chain(flags.iter().map(String::as_str));
        Ok(Link::spawn(uri, &mut uri.parse::<SshAddress>()?.command(ssh, serve))?)
    }
}

/// A table whose rows can be read from here.
pub(crate) fn open(typed: &OsStr, hbase: &HBaseFlags, session: &Session) -> Result<Box<dyn Table>> {
    if is_hbase(typed) {
        return Ok(Box::new(hbase.open(&typed.to_string_lossy(), session)?));
    }
    Ok(open_table(&locate(typed, session)?, &hbase.view()?, session.context())?)
}

/// Where a table of files is.
pub(crate) fn locate(typed: &OsStr, session: &Session) -> Result<Location> {
    let text = typed.display();
    match scheme(typed).as_deref() {
        Some("ssh") => bail!("{text}: only a comparison takes ssh://; run this beside the table"),
        _ if is_digest(typed, session)? => {
            bail!(
                "{text}: a digest has no rows; it can only be compared, on the machine that has it"
            )
        }
        _ => Ok(session.locate(typed)?),
    }
}

/// Refuses what Spark's tasks cannot read.
pub(crate) fn require_at_hand(typed: &OsStr, session: &Session) -> Result<()> {
    let text = typed.display();
    match scheme(typed).as_deref() {
        Some("ssh") => bail!("{text}: a table behind ssh:// cannot be compared on Spark"),
        _ if is_digest(typed, session)? => bail!("{text}: a digest cannot be compared on Spark"),
        _ => Ok(()),
    }
}

/// Where an open table's files are, unless a gateway serves it.
pub(crate) fn files_of(table: &dyn Table, session: &Session) -> Option<Location> {
    let name = table.name();
    let files = if is_hbase(name.as_ref()) { name.split_once("?root=")?.1 } else { &name };
    session.locate(files).ok()
}

pub(crate) fn is_hbase(typed: &OsStr) -> bool {
    scheme(typed).is_some_and(|scheme| scheme.starts_with("hbase"))
}

fn is_digest(typed: &OsStr, session: &Session) -> Result<bool> {
    Ok(!is_hbase(typed) && Digest::is_at(&session.locate(typed)?)?)
}

fn scheme(typed: &OsStr) -> Option<String> {
    typed.to_string_lossy().split_once("://").map(|(scheme, _)| scheme.to_ascii_lowercase())
}
