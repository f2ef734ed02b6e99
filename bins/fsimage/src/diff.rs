use std::collections::BTreeMap;
use std::ffi::OsString;

use anyhow::Result;
use fsimage::{Change, ChangeKind, ChangeTotals, Namespace};
use howdah_cli::{Outcome, Session};
use report::{RowWriter, Table, Value};

use crate::source;

/// Show what was created, deleted, moved and grown between two images
#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  fsimage diff monday/ tuesday/ --depth 3
  fsimage diff monday/ tuesday/ --by user
  fsimage diff monday/ tuesday/ --by path --format csv > changes.csv

The exit code is 1 if anything changed.")]
pub(crate) struct Diff {
    /// The earlier image
    old: OsString,

    /// A later image of the same file system
    new: OsString,

    /// What a row stands for
    #[arg(long, value_enum, ignore_case = true, default_value = "directory")]
    by: Grouping,

    /// By directory: count deeper changes with their ancestor this far below the root
    #[arg(long, value_name = "N", default_value = "2")]
    depth: usize,
}

#[derive(clap::ValueEnum, Clone, Copy, PartialEq)]
enum Grouping {
    /// The changes in a directory
    Directory,
    /// The changes to what a user owns
    User,
    /// One change
    Path,
}

impl Diff {
    pub(crate) fn run(self, session: &Session) -> Result<Outcome> {
        let load =
            |image| anyhow::Ok(Namespace::load(&source::open(image, session)?, session.context())?);
        let (old, new) = (load(&self.old)?, load(&self.new)?);
        let has_changed = match self.by {
            Grouping::Path => print_changes(&old, &new, session)?,
            _ => self.print_groups(&old, &new, session)?,
        };
        let outcomes =
            [old, new].map(|side| source::outcome(side.image(), side.unreachable_inodes()));
        Ok(Outcome::found_if(has_changed || outcomes.contains(&Outcome::Found)))
    }

    fn print_groups(&self, old: &Namespace, new: &Namespace, session: &Session) -> Result<bool> {
        let by_user = self.by == Grouping::User;
        let mut groups = BTreeMap::<Vec<u8>, ChangeTotals>::new();
        let record = |change: Change| {
            let key = if by_user { change.user.as_bytes() } else { change.directory(self.depth) };
            groups.entry(key.to_vec()).or_default().record(&change);
            Ok(())
        };
        fsimage::diff(old, new, record, session.context())?;
        let columns = [if by_user { "user" } else { "directory" }]
            .into_iter()
            .chain(ChangeKind::ALL.iter().map(|kind| kind.name()));
        let mut table = Table::new(columns.chain(["bytes_added", "bytes_removed"]));
        for (key, totals) in groups {
            let counts = ChangeKind::ALL.iter().map(|&kind| totals.count(kind).into());
            let bytes = [totals.bytes_added, totals.bytes_removed].map(Value::Bytes);
            table.push([text(&key)].into_iter().chain(counts).chain(bytes));
        }
        session.print(&table)?;
        Ok(!table.is_empty())
    }
}

fn print_changes(old: &Namespace, new: &Namespace, session: &Session) -> Result<bool> {
    let columns = ["change", "type", "bytes", "user", "path", "old_path"];
    let (mut writer, mut has_changed) = (
        RowWriter::new(session.format(), columns, session.stdout()?.outliving_its_reader())?,
        false,
    );
    let print = |change: Change| {
        has_changed = true;
        let (kind, inode_type) = (change.kind.name().into(), change.inode_type.name().into());
        let old_path = change.old_path.as_deref().map_or(Value::Null, text);
        Ok(writer.write(&[
            kind,
            inode_type,
            change.bytes.into(),
            change.user.into(),
            text(&change.path),
            old_path,
        ])?)
    };
    fsimage::diff(old, new, print, session.context())?;
    writer.finish()?;
    Ok(has_changed)
}

fn text(bytes: &[u8]) -> Value {
    String::from_utf8_lossy(bytes).into_owned().into()
}
