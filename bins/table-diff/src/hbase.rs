//! The flags and URIs of HBase tables.

use std::sync::LazyLock;
use std::time::SystemTime;

use anyhow::{Context, Result, bail, ensure};
use howdah_cli::{GatewayFlags, Session, parse_moment};
use jiff::tz::TimeZone;
use table_diff::{CellView, HBaseTable, KeyRange, Root};

/// Both sides judge TTLs at one moment.
static NOW: LazyLock<SystemTime> = LazyLock::new(SystemTime::now);

#[derive(clap::Args)]
#[command(next_help_heading = "HBase tables")]
pub(crate) struct HBaseFlags {
    /// Only rows from this key on; \xNN is a byte
    #[arg(long, value_name = "KEY", allow_hyphen_values = true)]
    startrow: Option<String>,

    /// Only rows before this key
    #[arg(long, value_name = "KEY", allow_hyphen_values = true)]
    stoprow: Option<String>,

    /// Only cells from this time on: milliseconds since 1970, or such as 2026-03-01T10:00, in UTC
    #[arg(long, value_name = "TIME", value_parser = parse_time)]
    starttime: Option<i64>,

    /// Only cells before this time
    #[arg(long, value_name = "TIME", value_parser = parse_time)]
    endtime: Option<i64>,

    /// Compare only the values of each column's versions
    #[arg(long, aliases = ["ignore_timestamps", "ignoreTimestamps"])]
    ignore_timestamps: bool,

    #[command(flatten)]
    gateway: GatewayFlags,
}

impl HBaseFlags {
    pub(crate) fn view(&self) -> Result<CellView> {
        let [start, stop] = [&self.startrow, &self.stoprow].map(|key| unescape(key.as_deref()));
        let rows = KeyRange::new(start?, stop?);
        ensure!(!rows.is_empty(), "no row can be from --startrow on and before --stoprow");
        let has_times = self.starttime.zip(self.endtime).is_none_or(|(start, end)| start < end);
        ensure!(has_times, "--starttime must be before --endtime");
        Ok(CellView::new()
            .with_rows(rows)
            .with_times(self.starttime, self.endtime)
            .with_ignore_timestamps(self.ignore_timestamps))
    }

    pub(crate) fn open(&self, uri: &str, session: &Session) -> Result<HBaseTable> {
        Ok(open(uri, &self.gateway, session)?.with_view(self.view()?))
    }

    /// The flags that were given, for `serve`.
    pub(crate) fn words(&self) -> Vec<String> {
        let words = [
            self.startrow.as_ref().map(|key| format!("--startrow={key}")),
            self.stoprow.as_ref().map(|key| format!("--stoprow={key}")),
            self.starttime.map(|time| format!("--starttime={time}")),
            self.endtime.map(|time| format!("--endtime={time}")),
            self.ignore_timestamps.then(|| "--ignore-timestamps".to_owned()),
        ];
        words.into_iter().flatten().chain(self.gateway.words()).collect()
    }
}

pub(crate) fn open(uri: &str, gateway: &GatewayFlags, session: &Session) -> Result<HBaseTable> {
    let (scheme, rest) = uri.split_once("://").unwrap_or_default();
    let (name, root) = rest.split_once("?root=").map_or((rest, None), |it| (it.0, Some(it.1)));
    let context = session.context();
    let table = match (&*scheme.to_ascii_lowercase(), rest.split_once('/')) {
        ("hbase+thrift", Some((address, table))) if !address.is_empty() => {
            let (table, query) = table.split_once('?').unwrap_or((table, ""));
            HBaseTable::connect(&table.parse()?, gateway.options(address, query, session)?, context)
        }
        ("hbase+snapshot", _) => HBaseTable::snapshot(&open_root(root, session)?, name, context),
        ("hbase+files", _) => {
            HBaseTable::files(&open_root(root, session)?, &name.parse()?, context)
        }
        _ => bail!(
            "{uri}: expected hbase+thrift://HOST[:PORT]/TABLE, \
                 hbase+snapshot://NAME?root=URI or hbase+files://TABLE?root=URI"
        ),
    };
    Ok(table?.with_now(*NOW))
}

fn open_root(typed: Option<&str>, session: &Session) -> Result<Root> {
    Ok(Root::open(&session.locate_hbase_root(typed, "add ?root=URI")?)?)
}

/// A number is always a timestamp, as an application may set those as it likes.
fn parse_time(text: &str) -> Result<i64, &'static str> {
    let moment = || Some(parse_moment(text, &TimeZone::UTC)?.as_millisecond());
    let millis = text.parse().ok().or_else(moment);
    millis.ok_or("expected milliseconds since 1970, or a time such as 2026-03-01T10:00")
}

/// The bytes of a key that is written as in HBase's shell.
fn unescape(key: Option<&str>) -> Result<Vec<u8>> {
    let mut parts = key.unwrap_or_default().split("\\x");
    let mut bytes = parts.next().unwrap_or_default().as_bytes().to_vec();
    for part in parts {
        let byte = part.get(..2).and_then(|digits| u8::from_str_radix(digits, 16).ok());
        bytes.push(byte.context("in a row key, \\x must have two hexadecimal digits after it")?);
        bytes.extend_from_slice(&part.as_bytes()[2..]);
    }
    Ok(bytes)
}

#[cfg(test)]
mod tests {
    #[test]
    fn a_time_is_a_timestamp_or_a_date() {
        for text in ["1772359200000", "2026-03-01T10", "2026/3/1 11:00+01:00"] {
            assert_eq!(super::parse_time(text), Ok(1_772_359_200_000));
        }
    }
}
