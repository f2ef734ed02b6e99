//! The files of one family in one region, found behind their links and split references.

use howdah_core::{InputFile, Location};

use super::compaction::Compactions;
use crate::error::Parsed;
use crate::hfile::row_of_key;
use crate::message::{Message, after_magic};
use crate::name::plain_name;
use crate::root::MAX_METADATA_SIZE;
use crate::{Area, Error, FamilySchema, HFile, KeyRange, Link, Result, Root, Scan, TableName};

/// A store file as a directory, file list or snapshot names it.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) struct StoreEntry {
    pub(crate) name: String,
    /// For a split reference: its rows, if they are known without reading the reference's file.
    pub(crate) half: Option<KeyRange>,
    /// Whether a directory listed it as empty, though it is no link.
    pub(crate) is_hollow: bool,
}

pub(super) struct Store {
    pub(super) family: FamilySchema,
    pub(super) files: Vec<StoreFile>,
}

pub(super) struct StoreFile {
    pub(super) hfile: HFile,
    /// The rows that count, which for a split reference is one side of the split.
    pub(super) half: KeyRange,
    pub(super) sequence: i64,
    pub(super) overrides_cell_sequences: bool,
    /// Whether it is the input of a finished compaction, or the output of an unfinished one.
    is_passed_over: bool,
}

/// Where a store is.
#[derive(Clone, Copy)]
pub(super) struct StorePlace<'a> {
    pub(super) root: &'a Root,
    pub(super) table: &'a TableName,
    pub(super) region: &'a str,
    pub(super) family: &'a FamilySchema,
}

impl StoreEntry {
    /// Reads an entry of a snapshot's manifest, which holds any split reference itself.
    pub(crate) fn from_message(message: &Message<'_>) -> Parsed<Self> {
        let name = plain_name("store file", message.text(1)?)?;
        Ok(Self { name, half: message.bytes(2)?.map(parse_half).transpose()?, is_hollow: false })
    }

    /// The file that it stands for, if it is in this region of this table.
    pub(crate) fn target(&self, table: &TableName, region: &str) -> Link {
        let (name, parent) = self.split_parent();
        Link::parse(name).unwrap_or_else(|| Link {
            table: table.clone(),
            region: parent.unwrap_or(region).to_owned(),
            file: name.to_owned(),
        })
    }

    /// Whether it is a file of its own, and neither link nor split reference.
    pub(super) fn is_own_file(&self) -> bool {
        !self.name.contains(['=', '.'])
    }

    /// Whether it is a link, and not a split reference to one.
    pub(super) fn is_link(&self) -> bool {
        self.split_parent().1.is_none() && Link::parse(&self.name).is_some()
    }

    /// Whether HBase could have given a store file, link or split reference this name.
    pub(super) fn has_hbase_name(&self) -> bool {
        let stem = self.name.split(['_', '.']).next().unwrap_or_default();
        !stem.is_empty() && stem.bytes().all(|byte| byte.is_ascii_hexdigit())
            || Link::parse(&self.name).is_some()
    }

    /// A split reference is called `FILE.PARENT`, and a table's name in a link can have dots too.
    fn split_parent(&self) -> (&str, Option<&str>) {
        match self.name.rsplit_once('.') {
            Some((file, parent)) if !parent.contains('=') => (file, Some(parent)),
            _ => (&self.name, None),
        }
    }
}

fn parse_half(reference: &[u8]) -> Parsed<KeyRange> {
    let message = Message::parse(reference)?;
    let row = row_of_key(message.bytes(1)?.ok_or("it has no split key")?)?;
    match message.integer(2)? {
        Some(0) => Ok(KeyRange::new(row, "")),
        Some(1) => Ok(KeyRange::new("", row)),
        _ => Err("it is for neither half".into()),
    }
}

impl Store {
    /// `latecomers` is as for [`Compactions::passed_over`].
    pub(super) fn open(
        place: StorePlace<'_>,
        entries: &[StoreEntry],
        latecomers: impl FnOnce() -> Result<Vec<Vec<String>>>,
    ) -> Result<Self> {
        let opened: Vec<_> = entries.iter().map(|entry| place.open_file(entry)).collect();
        let replaces = opened.iter().map(|file| Some(&file.as_ref().ok()?.hfile.info.replaces[..]));
        let names = entries.iter().map(|entry| entry.name.as_str());
        let passed_over = Compactions(names.zip(replaces).collect()).passed_over(latecomers)?;
        let mut files = Vec::new();
        for (entry, file) in entries.iter().zip(opened) {
            match (file, passed_over.contains(&entry.name)) {
                (Ok(file), is_passed_over) => files.push(StoreFile { is_passed_over, ..file }),
                (Err(error), false) => return Err(error),
                (Err(_), true) => {}
            }
        }
        Ok(Self { family: place.family.clone(), files })
    }

    /// A replaced file could bring back cells whose delete markers the compaction dropped.
    pub(super) fn live_files(&self) -> impl Iterator<Item = &StoreFile> {
        self.files.iter().filter(|file| !file.is_passed_over)
    }

    /// Whether reading it can give `scan` anything.
    pub(super) fn can_match(&self, scan: &Scan) -> bool {
        !scan.only_mob_references() || self.live_files().any(|file| file.hfile.has_tags())
    }
}

impl StorePlace<'_> {
    pub(super) fn region_directory(&self) -> Location {
        self.root.table_dir(Area::Data, self.table).join(self.region)
    }

    pub(super) fn directory(&self) -> Location {
        self.region_directory().join(&self.family.name)
    }

    pub(super) fn open_file(&self, entry: &StoreEntry) -> Result<StoreFile> {
        // HBase never commits an empty file, so skipping one as it does would hide a loss.
        if entry.is_hollow {
            let reason = "it is empty, so HBase skips it and any cells that it had are lost; \
                          restore it, or remove it to read the rest";
            return Err(Error::damaged(self.directory().join(&entry.name), reason));
        }
        let is_reference = entry.split_parent().1.is_some();
        let half = match &entry.half {
            None if is_reference => self.read_half(entry)?,
            half => half.clone().unwrap_or_default(),
        };
        let target = entry.target(self.table, self.region);
        let hfile = HFile::open(self.find(&target)?)?;
        let load = target.file.rsplit_once("_SeqId_");
        let load_sequence = load.and_then(|(_, number)| number.trim_end_matches('_').parse().ok());
        let is_bulk_loaded = load.is_some() || hfile.info.is_bulk_loaded;
        // These steps of one are how a region server breaks ties between equal keys.
        let steps = i64::from(is_reference && half.end.is_empty())
            + i64::from(is_bulk_loaded && hfile.info.keeps_cell_sequences);
        Ok(StoreFile {
            sequence: load_sequence.unwrap_or(hfile.info.sequence).saturating_add(steps),
            overrides_cell_sequences: is_bulk_loaded && !hfile.info.keeps_cell_sequences,
            is_passed_over: false,
            hfile,
            half,
        })
    }

    fn read_half(&self, entry: &StoreEntry) -> Result<KeyRange> {
        let location = self.directory().join(&entry.name);
        let half = after_magic(&location.read(MAX_METADATA_SIZE)?).and_then(parse_half);
        half.map_err(|why| why.in_file(location, "split reference"))
    }

    fn find(&self, target: &Link) -> Result<InputFile> {
        let path = |area| self.root.target_dir(area, target, &self.family.name).join(&target.file);
        for area in Area::ALL {
            match path(area).open() {
                Err(error) if error.is_not_found() => {}
                other => return Ok(other?),
            }
        }
        let cause = "this store file is in use, but it is neither there nor in the archive";
        let cause = std::io::Error::new(std::io::ErrorKind::NotFound, cause);
        Err(Error::from(howdah_core::Error::io("open", path(Area::Data), cause)))
    }
}
