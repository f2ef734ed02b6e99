//! The columns of the two schemas. The batches, the Parquet files and the DDL all come from here.

use crate::text::{Text, put_permission};
use crate::{Entry, InodeType, Totals};

/// Which columns a table of inodes has.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum TableSchema {
    /// Numbers and times as such, blocks and ACLs as lists, and each directory's totals.
    #[default]
    Typed,
    /// Fifteen strings, spelled as in `oiv -p XML`, for queries written for a table made from that.
    Text,
}

pub(super) struct Column {
    pub(super) name: &'static str,
    pub(super) comment: &'static str,
    pub(super) cell: Cell,
    /// Whether it has few distinct values, so that a dictionary pays.
    pub(super) repeats: bool,
}

/// How a column gets its value. `None` is null.
#[derive(Clone, Copy)]
pub(super) enum Cell {
    Long(fn(&Entry<'_>) -> Option<i64>),
    Int(fn(&Entry<'_>) -> i32),
    Time(fn(&Entry<'_>) -> Option<i64>),
    Flag(fn(&Entry<'_>) -> bool),
    /// Appends the text.
    Text(fn(&Entry<'_>, &mut Vec<u8>) -> Option<()>),
    /// One of a directory's totals.
    Total(fn(Totals) -> u64),
    Blocks,
    Acl,
}

impl TableSchema {
    pub(super) fn columns(self) -> &'static [Column] {
        match self {
            Self::Typed => TYPED,
            Self::Text => TEXT,
        }
    }
}

const fn varied(name: &'static str, comment: &'static str, cell: Cell) -> Column {
    Column { name, comment, cell, repeats: false }
}

const fn repeating(name: &'static str, comment: &'static str, cell: Cell) -> Column {
    Column { name, comment, cell, repeats: true }
}

pub(super) const PATH: Column = varied(
    "path",
    "Full path",
    Cell::Text(|entry, text| {
        entry.write_path(text);
        Some(())
    }),
);

const NAME: Column =
    varied("name", "Last component of the path", Cell::Text(|entry, text| put(text, entry.name())));

#[rustfmt::skip]
const TYPED: &[Column] = &[
    varied("id", "Inode id, kept across renames", Cell::Long(|entry| Some(entry.id() as i64))),
    varied("parent_id", "Inode id of the directory", Cell::Long(|entry| entry.parent_id().map(signed))),
    PATH,
    NAME,
    repeating("type", "file, directory or symlink", Cell::Text(|entry, text| put(text, entry.kind().name()))),
    varied("size", "Length of a file in bytes", Cell::Long(|entry| Some(signed(entry.size())))),
    varied("raw_size", "Bytes on disk, with replicas or parity", Cell::Long(|entry| Some(signed(entry.raw_size())))),
    repeating("replication", "Replication factor, 1 if striped", Cell::Int(|entry| entry.replication().into())),
    repeating("user", "Owner", Cell::Text(|entry, text| put(text, entry.user()))),
    repeating("group", "Group", Cell::Text(|entry, text| put(text, entry.group()))),
    repeating("permission", "Mode as nine letters", Cell::Text(|entry, text| put(text, entry.mode_letters()))),
    varied("mtime", "Last modification", Cell::Time(|entry| Some(entry.mtime()))),
    varied("atime", "Last access, null for a directory", Cell::Time(atime)),
    repeating("preferred_block_size", "Block size setting of a file", Cell::Long(|entry| of_file(entry, signed(entry.preferred_block_size())))),
    repeating("block_count", "Number of blocks or block groups", Cell::Int(|entry| entry.block_count() as i32)),
    varied("blocks", "Blocks or block groups, in order", Cell::Blocks),
    varied("acls", "Stored ACL entries", Cell::Acl),
    repeating("storage_policy", "Storage policy in force", Cell::Text(storage_policy)),
    repeating("erasure_coding_policy", "Policy of a striped file, or set on a directory", Cell::Text(|entry, text| put(text, entry.erasure_coding_name()?))),
    varied("is_open", "Whether a file is being written", Cell::Flag(|entry| entry.is_open())),
    varied("symlink_target", "Target of a symlink", Cell::Text(|entry, text| put(text, entry.symlink_target()?))),
    varied("name_quota", "Limit on names under a directory", Cell::Long(|entry| entry.name_quota().map(signed))),
    varied("space_quota", "Limit on raw bytes under a directory", Cell::Long(|entry| entry.space_quota().map(signed))),
    varied("total_files", "Files under a directory, at any depth", Cell::Total(|totals| totals.files)),
    varied("total_directories", "Directories under a directory, and itself", Cell::Total(|totals| totals.directories)),
    varied("total_size", "Sum of size under a directory", Cell::Total(|totals| totals.bytes)),
    varied("total_raw_size", "Sum of raw_size under a directory", Cell::Total(|totals| totals.raw_bytes)),
];

#[rustfmt::skip]
const TEXT: &[Column] = &[
    varied("id", "Inode id", Cell::Text(|entry, text| number(text, entry.id()))),
    repeating("type", "FILE, DIRECTORY or SYMLINK", Cell::Text(|entry, text| put(text, entry.kind().upper_case_name()))),
    NAME,
    repeating("replication", "Replication factor of a file", Cell::Text(|entry, text| number(text, of_file(entry, entry.replication())?))),
    varied("mtime", "Last modification, in milliseconds since 1970", Cell::Text(|entry, text| number(text, entry.mtime()))),
    varied("atime", "Last access, in milliseconds since 1970", Cell::Text(|entry, text| number(text, atime(entry)?))),
    repeating("preferredblocksize", "Block size setting of a file, not its size", Cell::Text(|entry, text| number(text, of_file(entry, entry.preferred_block_size())?))),
    repeating("permission", "user:group:mode", Cell::Text(permission)),
    repeating("acls", "Stored ACL entries, with commas between", Cell::Text(acl)),
    varied("blocks", "JSON array of id, genstamp and numBytes", Cell::Text(blocks)),
    repeating("storagepolicyid", "Storage policy set on a file, 0 for none", Cell::Text(|entry, text| number(text, entry.stored_policy?))),
    repeating("nsquota", "Name quota of a directory, -1 for none", Cell::Text(|entry, text| number(text, entry.quotas[0]?))),
    repeating("dsquota", "Space quota of a directory, -1 for none", Cell::Text(|entry, text| number(text, entry.quotas[1]?))),
    varied("fileunderconstruction", "client@machine that has a file open", Cell::Text(writer)),
    PATH,
];

pub(super) fn signed(number: u64) -> i64 {
    number.try_into().unwrap_or(i64::MAX)
}

fn put(text: &mut Vec<u8>, bytes: impl AsRef<[u8]>) -> Option<()> {
    text.extend_from_slice(bytes.as_ref());
    Some(())
}

fn number(text: &mut Vec<u8>, number: impl itoa::Integer) -> Option<()> {
    text.put_number(number);
    Some(())
}

fn of_file<T>(entry: &Entry<'_>, value: T) -> Option<T> {
    (entry.kind() == InodeType::File).then_some(value)
}

fn atime(entry: &Entry<'_>) -> Option<i64> {
    (entry.kind() != InodeType::Directory).then_some(entry.atime())
}

fn storage_policy(entry: &Entry<'_>, text: &mut Vec<u8>) -> Option<()> {
    let policy = entry.storage_policy();
    match policy.name() {
        Some(name) => put(text, name),
        None => number(text, policy.id()),
    }
}

fn permission(entry: &Entry<'_>, text: &mut Vec<u8>) -> Option<()> {
    put_permission(text, entry, Vec::extend_from_slice);
    Some(())
}

fn acl(entry: &Entry<'_>, text: &mut Vec<u8>) -> Option<()> {
    let entries = entry.has_acl().then(|| entry.acl().map(|entry| entry.to_string()))?;
    put(text, entries.collect::<Vec<_>>().join(","))
}

fn blocks(entry: &Entry<'_>, text: &mut Vec<u8>) -> Option<()> {
    for (position, block) in entry.blocks().enumerate() {
        text.put(if position == 0 { "[{\"id\":" } else { "},{\"id\":" });
        text.put_number(block.id);
        text.put(",\"genstamp\":");
        text.put_number(block.generation_stamp);
        text.put(",\"numBytes\":");
        text.put_number(block.size);
    }
    (entry.block_count() > 0).then(|| text.put("}]"))
}

fn writer(entry: &Entry<'_>, text: &mut Vec<u8>) -> Option<()> {
    entry.writer().and_then(|(client, machine)| put(text, format!("{client}@{machine}")))
}
