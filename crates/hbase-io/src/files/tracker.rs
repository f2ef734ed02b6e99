//! Which files belong to a live store: those in its directory, or those on its list.

use hadoop_io::wire::Cursor;
use howdah_core::Location;

use super::store::{StoreEntry, StorePlace};
use crate::error::Parsed;
use crate::message::Message;
use crate::name::plain_name;
use crate::root::MAX_METADATA_SIZE;
use crate::{Error, Link, Result, TableSchema};

const TRACKER: &str = "hbase.store.file-tracker.impl";
const MIGRATION_SOURCE: &str = "hbase.store.file-tracker.migration.src.impl";

/// The newest form of the file list that this reader knows.
const LIST_VERSION: u64 = 1;

/// How often a directory is listed in the hope of seeing the same twice.
const MOST_LISTINGS: usize = 8;

struct FileList {
    timestamp: u64,
    version: u64,
    entries: Vec<StoreEntry>,
}

pub(super) fn list_store(place: StorePlace<'_>, schema: &TableSchema) -> Result<Vec<StoreEntry>> {
    let setting = |name| {
        let value = place.family.settings.get(name).or_else(|| schema.settings.get(name));
        value.map_or("DEFAULT", |value| value.rsplit('.').next().unwrap_or(value))
    };
    let mut tracker = setting(TRACKER);
    if tracker.eq_ignore_ascii_case("MIGRATION") || tracker == "MigrationStoreFileTracker" {
        tracker = setting(MIGRATION_SOURCE);
    }
    let directory = place.directory();
    match tracker.to_ascii_uppercase().as_str() {
        "DEFAULT" | "DEFAULTSTOREFILETRACKER" => list_settled_directory(&directory),
        "FILE" | "FILEBASEDSTOREFILETRACKER" => read_newest_list(&directory),
        _ => Err(Error::unsupported(directory, format!("the store file tracker {tracker}"))),
    }
}

/// A listing takes time, and can lack both the output of a compaction that came meanwhile and the
/// inputs that went. Two in a row that agree have missed nothing.
fn list_settled_directory(directory: &Location) -> Result<Vec<StoreEntry>> {
    let mut entries = list_directory(directory)?;
    for _ in 1..MOST_LISTINGS {
        if std::mem::replace(&mut entries, list_directory(directory)?) == entries {
            return Ok(entries);
        }
    }
    let cause = std::io::Error::other("its files keep changing");
    Err(howdah_core::Error::io("list", directory, cause).into())
}

/// As in HBase, a name with a hyphen is no store file unless it is a link, and neither is an empty
/// marker such as `_SUCCESS`.
pub(super) fn list_directory(directory: &Location) -> Result<Vec<StoreEntry>> {
    let entries = directory.list_if_exists()?.unwrap_or_default().into_iter();
    let files = entries.filter(|entry| !entry.status.is_dir()).map(|file| {
        let name = file.name.to_string_lossy().into_owned();
        let entry = StoreEntry { name, half: None, is_hollow: false };
        StoreEntry { is_hollow: file.status.size == 0 && !entry.is_link(), ..entry }
    });
    let counts = |entry: &StoreEntry| {
        let name = &entry.name;
        !name.starts_with('.')
            && (!name.contains('-') || Link::parse(name).is_some())
            && (!entry.is_hollow || entry.has_hbase_name())
    };
    Ok(files.filter(counts).collect())
}

/// Lists are called `f1.SEQUENCE` and `f2.SEQUENCE`, and HBase writes the two in turn.
fn read_newest_list(store: &Location) -> Result<Vec<StoreEntry>> {
    let directory = store.join(".filelist");
    let (mut newest, mut cut_short) = (None::<(u64, FileList)>, None);
    for name in directory.list_names_if_exists()?.unwrap_or_default() {
        let Some(sequence) = name.to_str().and_then(sequence_of_list) else { continue };
        let location = directory.join(name);
        let list = match location.read(MAX_METADATA_SIZE) {
            Err(error) if error.is_being_written() => Ok(None),
            bytes => parse_list(&bytes?),
        };
        match list.map_err(|why| why.in_file(&location, "store file list"))? {
            None => cut_short = Some(location),
            Some(list) if list.version > LIST_VERSION => {
                let feature = format!("version {} of the store file list", list.version);
                return Err(Error::unsupported(location, feature));
            }
            Some(list) => {
                let age = newest.as_ref().map(|(sequence, list)| (*sequence, list.timestamp));
                if age < Some((sequence, list.timestamp)) {
                    newest = Some((sequence, list));
                }
            }
        }
    }
    match (newest, cut_short) {
        (Some((_, list)), _) => Ok(list.entries),
        (None, Some(location)) => Err(Error::damaged(location, "the store file list is cut short")),
        (None, None) if list_directory(store)?.is_empty() => Ok(Vec::new()),
        (None, None) => Err(Error::damaged(store, "it has store files, but no list of them")),
    }
}

fn sequence_of_list(name: &str) -> Option<u64> {
    match name.strip_prefix("f1").or_else(|| name.strip_prefix("f2"))? {
        "" => Some(0),
        suffix => suffix.strip_prefix('.')?.parse().ok(),
    }
}

/// `None` for a list that is cut short, as one is while it is being written.
fn parse_list(bytes: &[u8]) -> Parsed<Option<FileList>> {
    let mut input = Cursor::new(bytes);
    let Ok(body) = input.after_u32() else {
        return Ok(None);
    };
    let Ok(checksum) = input.u32() else { return Ok(None) };
    if crc32fast::hash(body) != checksum {
        return Err("its checksum is wrong".into());
    }
    let message = Message::parse(body)?;
    let entries = message.messages(2).map(|entry| {
        Ok(StoreEntry {
            name: plain_name("store file", entry?.text(1)?)?,
            half: None,
            is_hollow: false,
        })
    });
    Ok(Some(FileList {
        timestamp: message.integer(1)?.unwrap_or(0),
        version: message.integer(3)?.unwrap_or(LIST_VERSION),
        entries: entries.collect::<Parsed<_>>()?,
    }))
}
