//! The flags that `report` and `dashboard` share.

use std::ffi::OsString;
use std::os::unix::ffi::OsStringExt;

use fsimage::{Date, Measure, SurveyOptions, TimeZone};
use howdah_cli::{parse_date, parse_size};

#[derive(clap::Args)]
#[command(next_help_heading = "What is counted")]
pub(crate) struct SurveyFlags {
    /// Only this path and all below it
    #[arg(long, default_value = "/")]
    path: OsString,

    /// Only what this user owns
    #[arg(long)]
    user: Option<String>,

    /// Only what belongs to this group
    #[arg(long)]
    group: Option<String>,

    /// What the largest directories, users, groups and permissions go by
    #[arg(long, value_enum, ignore_case = true, value_name = "MEASURE", default_value = "bytes")]
    by: MeasureName,

    /// Tell directories apart only down to so many levels below the path
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u32).range(1..))]
    depth: Option<u32>,

    /// Files shorter than this are small [default: 2M]
    #[arg(long, value_name = "SIZE", value_parser = parse_size)]
    small: Option<u64>,

    /// The first day of the changes, such as 2026-03-01
    #[arg(long, value_name = "DATE", value_parser = parse_date)]
    from: Option<Date>,

    /// The last day of the changes [default: --as-of]
    #[arg(long, value_name = "DATE", value_parser = parse_date)]
    to: Option<Date>,

    /// The day from which ages count [default: that of the newest time in the image]
    #[arg(long, value_name = "DATE", value_parser = parse_date)]
    as_of: Option<Date>,

    /// The zone of the days, such as UTC, America/Sao_Paulo or +05:30 [default: the machine's]
    #[arg(long, value_name = "ZONE", value_parser = parse_zone, allow_hyphen_values = true)]
    time_zone: Option<TimeZone>,
}

#[derive(clap::ValueEnum, Clone, Copy)]
enum MeasureName {
    Bytes,
    #[value(alias = "raw_bytes")]
    RawBytes,
    Files,
}

impl SurveyFlags {
    pub(crate) fn into_options(self) -> SurveyOptions {
        SurveyOptions::new(&[])
            .with_path(self.path.into_vec())
            .with_user(self.user.as_deref())
            .with_group(self.group.as_deref())
            .with_measure([Measure::Bytes, Measure::RawBytes, Measure::Files][self.by as usize])
            .with_depth(self.depth)
            .with_small_size(self.small.unwrap_or(SurveyOptions::DEFAULT_SMALL_SIZE))
            .with_dates(self.from, self.to)
            .with_as_of(self.as_of)
            .with_time_zone(self.time_zone.unwrap_or_else(TimeZone::system))
    }
}

fn parse_zone(text: &str) -> Result<TimeZone, &'static str> {
    let zone = jiff::fmt::temporal::DateTimeParser::new().parse_time_zone(text);
    zone.map_err(|_| "expected a zone such as UTC, America/Sao_Paulo or +05:30")
}
