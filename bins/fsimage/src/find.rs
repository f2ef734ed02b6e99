use std::ops::RangeInclusive;

use anyhow::{Result, bail};
use fsimage::{Entry, Filter, Image, InodeType, NamePattern, StoragePolicy, Subtree, TimeZone};
use howdah_cli::{Outcome, Session, parse_moment, parse_size};
use jiff::{Span, Timestamp, ZonedDateTime};

use crate::list::Place;
use crate::rows::{Listing, Page, Style};
use crate::source;

/// Print the paths that pass every test, as `hdfs dfs -find` does
#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  fsimage find images /warehouse -name '*.parquet' -size -1M
  fsimage find images /tmp -type f -mtime +30 -print0
  fsimage find images -user etl -replication 1 --format csv

AGE is +N for more than N days ago, -N for less, or N for between N and N+1 days ago. After + or -
it may also be a span such as 12h or 6mo, or a time such as 2026-03-01: + is before it, - since.")]
pub(crate) struct Find {
    #[command(flatten)]
    place: Place,

    /// The name matches this pattern, with * ? [a-z] and {a,b}
    #[arg(long, value_name = "GLOB", value_parser = NamePattern::new, allow_hyphen_values = true)]
    name: Vec<NamePattern>,

    /// The same in any letter case
    #[arg(long, value_name = "GLOB", value_parser = NamePattern::ignoring_case, allow_hyphen_values = true)]
    iname: Vec<NamePattern>,

    /// It is a file, a directory or a symlink
    #[arg(long = "type", value_name = "TYPE", value_enum, ignore_case = true)]
    kind: Option<TypeName>,

    /// This user owns it
    #[arg(long)]
    user: Option<String>,

    /// It belongs to this group
    #[arg(long)]
    group: Option<String>,

    /// It is a file of this length, or with + a longer and with - a shorter one, such as +1G
    #[arg(long, value_parser = parse_amount, allow_hyphen_values = true)]
    size: Vec<RangeInclusive<u64>>,

    /// It is a file with this many replicas, or with + more and with - fewer
    #[arg(long, value_name = "N", value_parser = parse_amount, allow_hyphen_values = true)]
    replication: Vec<RangeInclusive<u64>>,

    /// It was last modified this long ago
    #[arg(long, value_name = "AGE", value_parser = parse_age, allow_hyphen_values = true)]
    mtime: Vec<RangeInclusive<i64>>,

    /// It was last accessed this long ago
    #[arg(long, value_name = "AGE", value_parser = parse_age, allow_hyphen_values = true)]
    atime: Vec<RangeInclusive<i64>>,

    /// This storage policy is in force, such as COLD, or it has this erasure-coding policy
    #[arg(long, value_name = "NAME")]
    policy: Vec<String>,

    /// Print lines as ls does
    #[arg(long)]
    ls: bool,

    /// End each path with a NUL, and escape nothing
    #[arg(long, conflicts_with = "ls")]
    print0: bool,
}

#[derive(clap::ValueEnum, Clone, Copy)]
enum TypeName {
    #[value(alias = "f")]
    File,
    #[value(alias = "d")]
    Directory,
    #[value(alias = "l")]
    Symlink,
}

impl Find {
    pub(crate) fn run(self, session: &Session) -> Result<Outcome> {
        let image = source::open(&self.place.image, session)?;
        let filter = self.filter(&image)?;
        let subtree = Subtree::load(&image, self.place.path(), session.context())?;
        let style = match (self.ls, self.print0) {
            (true, _) => Style::Long,
            (_, true) => Style::PathAndNul,
            _ => Style::Path,
        };
        let (mut listing, page) = Listing::start(style, session)?;
        let visit = |page: &mut Page, entry: &Entry<'_>| {
            Ok(if filter.matches(entry) { page.add(entry) } else { Ok(()) }?)
        };
        subtree.fold_in_order(
            || page.clone(),
            visit,
            |page| Ok(listing.write(page)?),
            session.context(),
        )?;
        listing.finish()?;
        Ok(source::outcome(&image, subtree.unreachable_inodes()))
    }

    fn filter(&self, image: &Image) -> Result<Filter> {
        let kind = self
            .kind
            .map(|name| [InodeType::File, InodeType::Directory, InodeType::Symlink][name as usize]);
        let mut filter = kind.into_iter().fold(Filter::new(), Filter::with_type);
        filter = self.user.iter().fold(filter, Filter::with_user);
        filter = self.group.iter().fold(filter, Filter::with_group);
        filter = self.size.iter().cloned().fold(filter, Filter::with_size);
        filter = self.replication.iter().cloned().fold(filter, Filter::with_replication);
        filter = self.mtime.iter().cloned().fold(filter, Filter::with_mtime);
        filter = self.atime.iter().cloned().fold(filter, Filter::with_atime);
        filter = self.name.iter().chain(&self.iname).cloned().fold(filter, Filter::with_name);
        for name in &self.policy {
            let is_coding = image
                .erasure_coding_policies()
                .iter()
                .any(|known| known.name().eq_ignore_ascii_case(name));
            filter = match StoragePolicy::from_name(name) {
                Some(policy) => filter.with_storage_policy(policy),
                None if is_coding => filter.with_erasure_coding(name),
                None => bail!(
                    "{name} is no storage policy, such as COLD, nor an erasure-coding one, such as RS-6-3-1024k"
                ),
            };
        }
        Ok(filter)
    }
}

fn parse_amount(text: &str) -> Result<RangeInclusive<u64>, String> {
    let amount = parse_size(text.trim_prefix(['+', '-']))?;
    match text.as_bytes().first() {
        Some(b'+') => Ok(amount.saturating_add(1)..=u64::MAX),
        Some(b'-') => Ok(0..=amount.checked_sub(1).ok_or("nothing is less than 0")?),
        _ => Ok(amount..=amount),
    }
}

fn parse_age(text: &str) -> Result<RangeInclusive<i64>, String> {
    const DAY: i64 = 86_400_000;
    let age = text.trim_prefix(['+', '-']);
    // 20260301 is a date, and no number of days.
    let moment = parse_moment(age, &TimeZone::system()).map(Timestamp::as_millisecond);
    let days = age.parse::<u32>().ok().filter(|_| moment.is_none());
    let days_ago = days.map(|days| Timestamp::now().as_millisecond() - i64::from(days) * DAY);
    let span_ago = || {
        let time = ZonedDateTime::now().checked_sub(age.parse::<Span>().ok()?).ok()?;
        Some(time.timestamp().as_millisecond())
    };
    match (text.as_bytes().first(), moment.or(days_ago).or_else(span_ago), days_ago) {
        (Some(b'+'), Some(time), _) => Ok(i64::MIN..=time - 1),
        (Some(b'-'), Some(time), _) => Ok(time..=i64::MAX),
        (.., Some(time)) => Ok(time - DAY + 1..=time),
        _ => Err("expected an age such as +30, -12h or +2026-03-01".into()),
    }
}
