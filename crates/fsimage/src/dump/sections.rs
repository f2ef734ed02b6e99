//! From the XML of every section but the inodes' to its records, in both dialects.

use hadoop_io::wire::{write_delimited, write_varint};
use jiff::civil::DateTime;
use jiff::tz::TimeZone;

use super::element::Element;
use super::inodes::{InodeEncoder, put_blocks};
use crate::error::Decoded;
use crate::message::Encode;

/// A section whose header counts its records.
#[derive(Default)]
pub(super) struct Counted {
    header: Vec<u8>,
    /// Of two kinds, each with its count.
    records: [(u64, Vec<u8>); 2],
}

impl Counted {
    fn add(&mut self, kind: usize, record: &[u8]) {
        self.records[kind].0 += 1;
        write_delimited(&mut self.records[kind].1, record);
    }

    /// `counts` are the header's fields for the numbers of records.
    pub(super) fn finish(mut self, counts: &[u32]) -> Vec<u8> {
        counts
            .iter()
            .zip(&self.records)
            .for_each(|(&field, (count, _))| self.header.put_integer(field, *count));
        let mut section = Vec::new();
        write_delimited(&mut section, &self.header);
        self.records.into_iter().for_each(|(_, records)| section.extend(records));
        section
    }

    pub(super) fn add_to_snapshots(
        &mut self,
        child: Element<'_>,
        inodes: &mut InodeEncoder<'_>,
    ) -> Decoded<()> {
        match child.name() {
            "snapshotCounter" => self.header.put_integer(1, child.integer()?),
            "snapshottableDir" => self.header.extend(child.encode(&[("dir", 2)], &[])?),
            "snapshot" => {
                let mut record = Vec::new();
                record.put_integer(1, child.child("id").unwrap_or(child).integer()?);
                if let Some(root) = child.child("root") {
                    record.put_bytes(2, &inodes.inode(root)?);
                }
                self.add(0, &record);
            }
            _ => {}
        }
        Ok(())
    }

    pub(super) fn add_to_secrets(&mut self, child: Element<'_>) -> Decoded<()> {
        match child.name() {
            "currentId" => self.header.put_integer(1, child.integer()?),
            "tokenSequenceNumber" => self.header.put_integer(2, child.integer()?),
            "delegationKey" => {
                let mut record = child.encode(&[("id", 1)], &[])?;
                record.put_bytes(
                    3,
                    &child.child("key").map(Element::hex).transpose()?.unwrap_or_default(),
                );
                put_dates(&mut record, child, &[("expiry", 2)])?;
                self.add(0, &record);
            }
            "token" => {
                let integers = [("version", 1), ("sequenceNumber", 7), ("masterKeyId", 8)];
                let mut record =
                    child.encode(&integers, &[("owner", 2), ("renewer", 3), ("realUser", 4)])?;
                put_dates(
                    &mut record,
                    child,
                    &[("issueDate", 5), ("maxDate", 6), ("expiryDate", 9)],
                )?;
                self.add(1, &record);
            }
            _ => {}
        }
        Ok(())
    }

    pub(super) fn add_to_cache(&mut self, child: Element<'_>) -> Decoded<()> {
        match child.name() {
            "nextDirectiveId" => self.header.put_integer(1, child.integer()?),
            "pool" => {
                let integers = [("mode", 4), ("limit", 5), ("maxRelativeExpiry", 6)];
                self.add(
                    0,
                    &child.encode(
                        &integers,
                        &[("poolName", 1), ("ownerName", 2), ("groupName", 3)],
                    )?,
                );
            }
            "directive" => {
                let mut record =
                    child.encode(&[("id", 1), ("replication", 3)], &[("path", 2), ("pool", 4)])?;
                if let Some(expiration) = child.child("expiration") {
                    let mut message = expiration.encode(&[("millis", 1)], &[])?;
                    message.put_integer(2, flag(expiration, ["relative", "relatilve"]));
                    record.put_bytes(5, &message);
                }
                self.add(1, &record);
            }
            _ => {}
        }
        Ok(())
    }
}

/// The old dialect prints `true` or `false`, and the new one an empty element or none.
fn flag(parent: Element<'_>, spellings: [&str; 2]) -> u64 {
    parent
        .children()
        .any(|child| spellings.contains(&child.name()) && child.raw_text().trim() != "false")
        .into()
}

fn put_dates(record: &mut Vec<u8>, parent: Element<'_>, fields: &[(&str, u32)]) -> Decoded<()> {
    for (date, number) in
        fields.iter().filter_map(|&(name, number)| Some((parent.child(name)?, number)))
    {
        let time = date
            .raw_text()
            .trim()
            .parse::<DateTime>()
            .and_then(|time| TimeZone::UTC.to_timestamp(time));
        record.put_integer(number, time.map_err(|_| date.malformed())?.as_millisecond() as u64);
    }
    Ok(())
}

pub(super) fn name_system(section: Element<'_>) -> Decoded<Vec<u8>> {
    let fields = [
        ("namespaceId", 1),
        ("genstampV1", 2),
        ("genstampV2", 3),
        ("genstampV1Limit", 4),
        ("lastAllocatedBlockId", 5),
        ("txid", 6),
    ];
    section.encode(&fields, &[])
}

pub(super) fn erasure_coding(section: Element<'_>) -> Decoded<Vec<u8>> {
    let mut record = Vec::new();
    for policy in section.children() {
        let mut message =
            policy.encode(&[("cellSize", 3), ("policyId", 4)], &[("policyName", 1)])?;
        if let Some(state) = policy.child("policyState") {
            message.put_integer(5, 1 + state.choice(&["DISABLED", "ENABLED", "REMOVED"])?);
        }
        let schema = policy.required("ecSchema")?;
        let mut encoded =
            schema.encode(&[("dataUnits", 2), ("parityUnits", 3)], &[("codecName", 1)])?;
        for option in schema.child("extraOptions").into_iter().flat_map(Element::children) {
            encoded.put_bytes(4, &option.encode(&[], &[("key", 1), ("value", 2)])?);
        }
        message.put_bytes(2, &encoded);
        record.put_bytes(1, &message);
    }
    Ok(record)
}

pub(super) fn reference(element: Element<'_>) -> Decoded<Vec<u8>> {
    let has_name = element.child("name").is_some_and(|name| !name.raw_text().is_empty());
    let integers = [("referredId", 1), ("dstSnapshotId", 3), ("lastSnapshotId", 4)];
    element.encode(&integers, if has_name { &[("name", 2)] } else { &[] })
}

pub(super) fn open_file(element: Element<'_>) -> Decoded<Vec<u8>> {
    element.encode(&[("id", 1)], &[("path", 2)])
}

pub(super) fn directory(element: Element<'_>) -> Decoded<Vec<u8>> {
    let mut record = Vec::new();
    record.put_integer(1, element.required("parent")?.integer()?);
    for (number, spellings) in [(2, ["child", "inode"]), (3, ["refChild", "inodereference-index"])]
    {
        let mut packed = Vec::new();
        for child in element.children().filter(|child| spellings.contains(&child.name())) {
            write_varint(&mut packed, child.integer()?);
        }
        if !packed.is_empty() {
            record.put_bytes(number, &packed);
        }
    }
    Ok(record)
}

/// Appends the records of one inode's diffs.
pub(super) fn history(
    section: &mut Vec<u8>,
    element: Element<'_>,
    inodes: &mut InodeEncoder<'_>,
) -> Decoded<()> {
    let named = |name: &'static str| {
        element.children().filter(move |child| child.name().eq_ignore_ascii_case(name))
    };
    let is_file = element.name() == "fileDiffEntry" || named("fileDiff").next().is_some();
    let diffs = || named(if is_file { "fileDiff" } else { "dirDiff" });
    let mut header = element.encode(&[("inodeId", 2), ("inodeid", 2)], &[])?;
    header.put_integer(1, if is_file { 1 } else { 2 });
    header.put_integer(3, diffs().count() as u64);
    write_delimited(section, &header);
    diffs().try_for_each(|diff| {
        if is_file {
            file_diff(diff, inodes, section)
        } else {
            directory_diff(diff, inodes, section)
        }
    })
}

fn file_diff(
    diff: Element<'_>,
    inodes: &mut InodeEncoder<'_>,
    section: &mut Vec<u8>,
) -> Decoded<()> {
    let mut record = diff.encode(&[("snapshotId", 1), ("size", 2)], &[("name", 3)])?;
    // oiv prints a copy without an owner where there is none.
    let is_real = |copy: &Element<'_>| {
        copy.child("permission").is_some_and(|owner| owner.raw_text() != "null:null:0000")
    };
    if let Some(copy) = diff.child("snapshotCopy").filter(is_real) {
        record.put_bytes(4, &inodes.file(copy)?);
    }
    put_blocks(&mut record, 5, diff)?;
    write_delimited(section, &record);
    Ok(())
}

fn directory_diff(
    diff: Element<'_>,
    inodes: &mut InodeEncoder<'_>,
    section: &mut Vec<u8>,
) -> Decoded<()> {
    let integers =
        [("snapshotId", 1), ("childrenSize", 2), ("deletedInode", 7), ("deletedInoderef", 8)];
    let mut record = diff.encode(&integers, &[("name", 4)])?;
    record.put_integer(3, flag(diff, ["isSnapshotRoot", "isSnapshotroot"]));
    if let Some(copy) = diff.child("snapshotCopy") {
        record.put_bytes(5, &inodes.directory(copy)?);
    }
    for deleted in diff.children().filter(|child| child.name() == "deleted") {
        record.extend(deleted.encode(&[("inode", 7), ("inodereference-index", 8)], &[])?);
    }
    let created = || diff.children().filter(|child| child.name() == "created");
    record.put_integer(6, created().count() as u64);
    write_delimited(section, &record);
    created().try_for_each(|name| {
        name.encode(&[], &[("name", 1)]).map(|record| write_delimited(section, &record))
    })
}
