//! Three hours of logs from several hosts, with the middle hour's true loss known.

use std::fmt::Write;
use std::fs;
use std::path::PathBuf;

use fastrand::Rng;
use seqstats::{
    Archive, CheckOptions, ComputeOptions, Context, Existing, HourCheck, Location, Partition,
    StatsOutput, Time, check, read,
};
use tempfile::TempDir;

use crate::HOUR;

const PARTITIONS: usize = 12;
const SECONDS_APART: usize = 4;

/// What can befall a host in the middle hour.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Fault {
    Restart,
    /// The second and third run have the same numbers.
    TwoRestarts,
    /// The hour before has the same numbers as this one.
    RestartBetweenHours,
    /// A new process starts while the old one still works.
    Reload,
    /// Records with this hour's numbers have a time in the next.
    LateIntoNextHour,
    /// Records with the numbers of the hour before have a time in this one.
    LateFromHourBefore,
    /// A slow request has a time in this hour and a number far into the next.
    SlowRequest,
    /// Records whose time is `-` are filed in the hour after their own.
    Untimed,
    Repeats,
    Loss,
    LostNumbers,
    LossAtStart,
    LossAtEnd,
    Silence,
}

pub(crate) struct Incident {
    folder: TempDir,
    /// For each host, the records that are in no hour.
    pub(crate) lost: Vec<u64>,
}

/// A record, with times in seconds from [`HOUR`].
struct Entry {
    process: u32,
    number: Option<i64>,
    time: Option<i64>,
    filed_at: i64,
}

pub(crate) fn partition(offset: i64) -> Partition {
    Partition::new("text", "2026-03-01T10".parse().unwrap()).unwrap().plus(offset)
}

/// The records of a host, and how many it lost.
fn entries(faults: &[Fault], random: &mut Rng) -> (Vec<Entry>, u64) {
    let has = |fault| faults.contains(&fault);
    let mut next = [if has(Fault::RestartBetweenHours) { 0 } else { 5_000_000_000 }, 0];
    let (mut entries, mut lost) = (Vec::new(), 0);
    for second in (-3600..7200).step_by(SECONDS_APART) {
        if second == 0 && has(Fault::RestartBetweenHours)
            || second == 1400 && (has(Fault::Restart) || has(Fault::TwoRestarts))
            || second == 1800 && has(Fault::TwoRestarts)
        {
            next[0] = 0;
        }
        let is_new = has(Fault::Reload) && second > 2000 && (second > 2200 || random.bool());
        let number = Some(next[usize::from(is_new)]);
        next[usize::from(is_new)] += 1;
        let mut entry =
            Entry { process: is_new.into(), number, time: Some(second), filed_at: second };
        let mut happens = |fault, from, to, chance| {
            has(fault) && (from..to).contains(&second) && random.f64() < chance
        };
        if happens(Fault::Silence, 0, 3600, 1.0) {
            continue;
        } else if happens(Fault::Loss, 400, 1000, 0.3)
            || happens(Fault::Loss, 1500, 1700, 0.1)
            || happens(Fault::LossAtStart, 0, 200, 1.0)
            || happens(Fault::LossAtEnd, 3400, 3600, 1.0)
        {
            lost += 1;
            continue;
        } else if happens(Fault::LostNumbers, 400, 1000, 0.12) {
            (entry.number, lost) = (None, lost + 1);
        } else if happens(Fault::Repeats, 400, 1000, 0.3) {
            entries.push(Entry { ..entry });
        } else if happens(Fault::LateIntoNextHour, 3200, 3600, 0.4)
            || happens(Fault::LateFromHourBefore, -400, 0, 0.4)
        {
            entry.filed_at = if second < 0 { 0 } else { 3600 } + random.i64(0..300);
            entry.time = Some(entry.filed_at);
        } else if happens(Fault::SlowRequest, 4400, 4401, 1.0) {
            (entry.time, entry.filed_at) = (Some(3000), 3000);
        } else if happens(Fault::Untimed, -1000, 0, 0.1)
            || happens(Fault::Untimed, 2600, 3600, 0.15)
        {
            (entry.time, entry.filed_at) = (None, second + 1500);
        }
        entries.push(entry);
    }
    (entries, lost)
}

impl Incident {
    /// Host `cpN` has the Nth list of faults. All hours are flagged as imported.
    pub(crate) fn new(hosts: &[&[Fault]], seed: u64) -> Self {
        let mut random = Rng::with_seed(seed);
        let mut incident = Self { folder: tempfile::tempdir().unwrap(), lost: Vec::new() };
        let mut hours = vec![vec![String::new(); PARTITIONS]; 3];
        for (host, faults) in hosts.iter().enumerate() {
            let (entries, lost) = entries(faults, &mut random);
            incident.lost.push(lost);
            for Entry { process, number, time, filed_at } in entries {
                let time = time.and_then(|second| Time::from_unix_seconds(HOUR + second));
                let time = time.map_or("-".into(), |time| time.to_string());
                let number = number.map_or("null".into(), |number| number.to_string());
                let file =
                    &mut hours[(filed_at + 3600) as usize / 3600][random.usize(..PARTITIONS)];
                let fields = format!(r#""sequence":{number},"dt":"{time}","server_pid":{process}"#);
                writeln!(file, r#"{{"hostname":"cp{host}",{fields}}}"#).unwrap();
            }
        }
        fs::create_dir(incident.path("stats")).unwrap();
        for (offset, files) in (-1..).zip(hours) {
            fs::create_dir_all(incident.hour(offset)).unwrap();
            fs::write(incident.hour(offset).join("_IMPORTED"), "").unwrap();
            for (part, text) in files.iter().enumerate().filter(|(_, text)| !text.is_empty()) {
                fs::write(incident.hour(offset).join(format!("part-{part}")), text).unwrap();
            }
        }
        incident
    }

    pub(crate) fn path(&self, relative: &str) -> PathBuf {
        self.folder.path().join(relative)
    }

    pub(crate) fn hour(&self, offset: i64) -> PathBuf {
        self.path(&format!("raw/webrequest_text/year=2026/month=03/day=01/hour={:02}", 10 + offset))
    }

    pub(crate) fn archive(&self, name: &str) -> Archive {
        Archive::open(&Location::local(self.path(name))).unwrap()
    }

    pub(crate) fn save_statistics(&self, offset: i64) {
        let (table, context) = (Location::local(self.path("stats")), Context::new());
        let tally = read(&[Location::local(self.hour(offset))], &ComputeOptions::new(), &context);
        let output = StatsOutput::create(&table, &partition(offset), Existing::Replace).unwrap();
        output.save(&tally.unwrap(), &context).unwrap();
    }

    /// Hides or brings back one Kafka partition's file.
    pub(crate) fn set_lagging(&self, offset: i64, is_lagging: bool) {
        let [shown, hidden] = ["part-0", ".part-0"].map(|name| self.hour(offset).join(name));
        let (from, to) = if is_lagging { (shown, hidden) } else { (hidden, shown) };
        fs::rename(from, to).unwrap();
    }

    pub(crate) fn check_at(
        &self,
        offset: i64,
        options: &CheckOptions,
    ) -> seqstats::Result<HourCheck> {
        let (raw, stats) = (self.archive("raw"), self.archive("stats"));
        check(&raw, Some(&stats), &partition(offset), options, &Context::new())
    }

    pub(crate) fn check(&self) -> HourCheck {
        self.check_at(0, &CheckOptions::new()).unwrap()
    }
}
