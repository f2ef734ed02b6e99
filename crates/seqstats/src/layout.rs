//! Where each hour of each source is kept.

use std::collections::{BTreeMap, BTreeSet};
use std::fmt;
use std::path::{Path, PathBuf};

use howdah_core::{Error as CoreError, Location};

use crate::hour::field;
use crate::{Error, Hour, Result};

/// What stands before a source in the name of its directory.
const PREFIXES: [&str; 3] = ["webrequest_source=", "webrequest_frontend_", "webrequest_"];

/// The directories that hold those of sources.
const GROUPS: [&str; 2] = ["webrequest", "webrequest_frontend"];

/// What Camus puts between a source and its years.
const HOURLY: &str = "hourly";

/// One hour of one source. It displays as `text 2026-03-01T10`.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Partition {
    source: String,
    hour: Hour,
}

/// A tree of directories by source and hour: raw logs, refined logs or statistics.
///
/// A source's directory is `webrequest_S`, `webrequest_frontend_S`, `webrequest_source=S` or `S`.
/// Below it come `hourly/2026/03/01/10`, `2026/03/01/10` or `year=2026/month=03/day=01/hour=10`,
/// the last with or without the zeros.
#[derive(Clone, Debug)]
pub struct Archive {
    root: Location,
    /// For each source, the directories that hold its years.
    sources: BTreeMap<String, Vec<Location>>,
}

impl Partition {
    /// This hour of this source.
    ///
    /// # Errors
    ///
    /// [`Error::BadSource`] if `source` could not be the name of a directory.
    pub fn new(source: impl Into<String>, hour: Hour) -> Result<Self> {
        let source = source.into();
        let is_plain = |letter: char| letter.is_alphanumeric() || "_-.".contains(letter);
        match !matches!(&*source, "" | "." | "..") && source.chars().all(is_plain) {
            true => Ok(Self { source, hour }),
            false => Err(Error::BadSource { name: source }),
        }
    }

    /// The partition that a directory or file is in, if its path is laid out as in an [`Archive`].
    ///
    /// # Errors
    ///
    /// If a relative path cannot be resolved.
    pub fn of_location(location: &Location) -> Result<Option<Self>> {
        match Self::of_path(location.path()) {
            None => Ok(Self::of_path(&whole_path(location)?)),
            found => Ok(found),
        }
    }

    fn of_path(path: &Path) -> Option<Self> {
        let names: Vec<_> = path.iter().map(|name| name.to_str().unwrap_or_default()).collect();
        let mut windows = names.windows(4).enumerate().rev();
        let (start, hour) = windows.find_map(|(at, names)| Some((at, Hour::from_names(names)?)))?;
        let source = names[..start].iter().rfind(|name| **name != HOURLY)?;
        Self::new(source_named(source), hour).ok()
    }

    /// The source's name.
    pub fn source(&self) -> &str {
        &self.source
    }

    /// The hour.
    pub fn hour(&self) -> Hour {
        self.hour
    }

    /// The same source, so many hours later.
    #[must_use]
    pub fn plus(&self, hours: i64) -> Self {
        Self { source: self.source.clone(), hour: self.hour.plus(hours) }
    }

    /// Its path within a Hive table.
    pub fn hive_path(&self) -> String {
        format!("{}{}/{}", PREFIXES[0], self.source, hive_hour(self.hour))
    }
}

impl Archive {
    /// Finds the sources at `root`, in it, or in its `webrequest` and `webrequest_frontend`.
    ///
    /// # Errors
    ///
    /// If `root` is absent, or a directory cannot be listed.
    pub fn open(root: &Location) -> Result<Self> {
        let mut archive = Self { root: root.clone(), sources: BTreeMap::new() };
        let path = whole_path(root)?;
        let own_name = path.iter().rfind(|name| *name != HOURLY).unwrap_or_default();
        archive.search(root, &own_name.to_string_lossy(), true)?;
        Ok(archive)
    }

    /// Where it is.
    pub fn root(&self) -> &Location {
        &self.root
    }

    /// The names of its sources, in order.
    pub fn sources(&self) -> impl Iterator<Item = &str> {
        self.sources.keys().map(String::as_str)
    }

    /// Fails, naming the sources that there are, unless `source` is one.
    #[cfg(feature = "parquet")]
    pub(crate) fn require_source(&self, source: &str) -> Result<()> {
        let known = self.sources().collect::<Vec<_>>().join(", ");
        let reason = match self.sources.len() {
            _ if self.sources.contains_key(source) => return Ok(()),
            0 => "it has no directories by source and hour".to_owned(),
            _ => format!("it has no source {source:?}, only {known}"),
        };
        Err(CoreError::bad_input(&self.root, reason).into())
    }

    /// The directory of a partition, if there is one.
    ///
    /// # Errors
    ///
    /// If it has two, or the storage fails.
    pub fn find(&self, partition: &Partition) -> Result<Option<Location>> {
        let [year, month, day, hour] = partition.hour.fields();
        let paths = BTreeSet::from([
            format!("{year}/{month:02}/{day:02}/{hour:02}"),
            format!("year={year}/month={month:02}/day={day:02}/hour={hour:02}"),
            hive_hour(partition.hour),
        ]);
        let mut found = None;
        for years in self.sources.get(&partition.source).into_iter().flatten() {
            for place in paths.iter().map(|path| years.join(path)) {
                if place.status_if_exists()?.is_some()
                    && let Some(other) = found.replace(place.clone())
                {
                    let reason =
                        format!("{other} also holds {partition}; name a narrower directory");
                    return Err(CoreError::bad_input(place, reason).into());
                }
            }
        }
        Ok(found)
    }

    /// The earliest and the latest hour that have a directory.
    ///
    /// # Errors
    ///
    /// If a directory cannot be listed.
    pub fn extent(&self) -> Result<Option<(Hour, Hour)>> {
        let mut ends = BTreeSet::new();
        for years in self.sources.values().flatten() {
            ends.extend(outermost_hour(years, &[], false)?);
            ends.extend(outermost_hour(years, &[], true)?);
        }
        Ok(ends.first().copied().zip(ends.last().copied()))
    }

    fn search(&mut self, directory: &Location, name: &str, goes_deeper: bool) -> Result<()> {
        let children = subdirectories(directory)?;
        let has_years = children.iter().any(|child| field(0, child).is_some());
        let hourly = children.iter().find(|child| *child == HOURLY);
        let years = hourly.map(|hourly| directory.join(hourly)).into_iter();
        let years: Vec<_> = years.chain(has_years.then(|| directory.clone())).collect();
        if !years.is_empty() {
            self.sources.entry(source_named(name).to_owned()).or_default().extend(years);
        } else if goes_deeper {
            for child in &children {
                let is_group = GROUPS.contains(&&**child) && !GROUPS.contains(&name);
                self.search(&directory.join(child), child, is_group)?;
            }
        }
        Ok(())
    }
}

/// The path with the names that a relative one leaves out.
pub(crate) fn whole_path(location: &Location) -> Result<PathBuf> {
    let path = location.storage().resolve_links(location.path());
    Ok(path.map_err(|cause| CoreError::io("look at", location, cause))?)
}

fn source_named(directory: &str) -> &str {
    PREFIXES.iter().find_map(|prefix| directory.strip_prefix(prefix)).unwrap_or(directory)
}

fn hive_hour(hour: Hour) -> String {
    let [year, month, day, hour] = hour.fields();
    format!("year={year}/month={month}/day={day}/hour={hour}")
}

fn subdirectories(directory: &Location) -> Result<Vec<String>> {
    let entries = directory.list()?.into_iter().filter(|entry| entry.status.is_dir());
    let names = entries.filter_map(|entry| entry.name.into_string().ok());
    Ok(names.filter(|name| !name.starts_with(['_', '.'])).collect())
}

/// The first or last hour below `directory`, whose path gave the leading `fields`.
fn outermost_hour(directory: &Location, fields: &[i16], is_last: bool) -> Result<Option<Hour>> {
    if let Ok(fields) = fields.try_into() {
        return Ok(Hour::from_fields(fields));
    }
    let numbered = |name: String| Some((field(fields.len(), &name)?, name));
    let mut children: Vec<_> =
        subdirectories(directory)?.into_iter().filter_map(numbered).collect();
    children.sort_by_key(|&(number, _)| if is_last { -number } else { number });
    let mut hours = children.into_iter().map(|(number, name)| {
        outermost_hour(&directory.join(name), &[fields, &[number]].concat(), is_last)
    });
    hours.find_map(Result::transpose).transpose()
}

impl fmt::Display for Partition {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(formatter, "{} {}", self.source, self.hour)
    }
}
