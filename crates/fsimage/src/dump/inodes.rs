//! From the XML of an inode to its record.

use std::sync::Mutex;

use foldhash::HashMap;
use hadoop_io::wire::write_delimited;

use super::element::Element;
use crate::error::{Decoded, Fault};
use crate::image::NUMBER_MASK;
use crate::inode::RIGHTS;
use crate::message::Encode;
use crate::{AclKind, TypeQuota, XAttr, lock};

/// Numbers the names of users, groups and xattrs as they appear, in one table.
///
/// The numbers depend on the threads, so they are stored in a fixed width.
#[derive(Default)]
pub(super) struct StringTable(Mutex<HashMap<String, u32>>);

/// One thread's encoder.
pub(super) struct InodeEncoder<'a> {
    table: &'a StringTable,
    /// The part of the table that it has needed.
    numbers: HashMap<String, u32>,
}

impl InodeEncoder<'_> {
    pub(super) fn inode(&mut self, inode: Element<'_>) -> Decoded<Vec<u8>> {
        let kind = inode.required("type")?.choice(&["FILE", "DIRECTORY", "SYMLINK"])?;
        let body = [Self::file, Self::directory, Self::symlink][kind as usize](self, inode)?;
        let mut record = Vec::with_capacity(body.len() + 128);
        record.put_integer(1, kind + 1);
        record.put_integer(2, inode.required("id")?.integer()?);
        record.put_bytes(3, inode.required("name")?.text().as_bytes());
        record.put_bytes(4 + kind as u32, &body);
        Ok(record)
    }

    pub(super) fn file(&mut self, file: Element<'_>) -> Decoded<Vec<u8>> {
        const INTEGERS: [(&str, u32); 7] = [
            ("replication", 1),
            ("mtime", 2),
            ("atime", 3),
            ("preferredBlockSize", 4),
            ("perferredBlockSize", 4),
            ("storagePolicyId", 10),
            ("erasureCodingPolicyId", 12),
        ];
        // oiv prints a replication of 1 for a striped file, which stores none.
        let is_striped = file.child("erasureCodingPolicyId").is_some();
        let mut body = file.encode(&INTEGERS[usize::from(is_striped)..], &[])?;
        body.put_fixed64(5, self.permission(file)?);
        put_blocks(&mut body, 6, file)?;
        if let Some(writer) = file.child("file-under-construction") {
            body.put_bytes(7, &writer.encode(&[], &[("clientName", 1), ("clientMachine", 2)])?);
        }
        self.put_features(&mut body, 8, file)?;
        Ok(body)
    }

    pub(super) fn directory(&mut self, directory: Element<'_>) -> Decoded<Vec<u8>> {
        let mut body = directory.encode(&[("mtime", 1), ("nsquota", 2), ("dsquota", 3)], &[])?;
        body.put_fixed64(4, self.permission(directory)?);
        self.put_features(&mut body, 5, directory)?;
        let mut quotas = Vec::new();
        for quota in directory.children().filter(|child| child.name() == "typeQuota") {
            let mut message = quota.encode(&[("quota", 2)], &[])?;
            message.put_integer(1, quota.required("type")?.choice(&TypeQuota::TYPES).unwrap_or(0));
            quotas.put_bytes(1, &message);
        }
        if !quotas.is_empty() {
            body.put_bytes(7, &quotas);
        }
        Ok(body)
    }

    fn symlink(&mut self, link: Element<'_>) -> Decoded<Vec<u8>> {
        let mut body = link.encode(&[("mtime", 3), ("atime", 4)], &[("target", 2)])?;
        body.put_fixed64(1, self.permission(link)?);
        Ok(body)
    }

    fn permission(&mut self, inode: Element<'_>) -> Decoded<u64> {
        let element = inode.required("permission")?;
        let text = element.text();
        let parts = text
            .rsplit_once(':')
            .and_then(|(owners, mode)| Some((owners.rsplit_once(':')?, parse_mode(mode)?)));
        let ((user, group), mode) = parts.ok_or_else(|| element.malformed())?;
        Ok(u64::from(self.number(user)?) << 40
            | u64::from(self.number(group)?) << 16
            | u64::from(mode))
    }

    /// Puts the ACL as field `number`, and the xattrs as the next.
    fn put_features(&mut self, body: &mut Vec<u8>, number: u32, inode: Element<'_>) -> Decoded<()> {
        if let Some(acl) = inode.child("acls") {
            let entries = acl.children().map(|entry| self.acl_entry(entry).map(u32::to_le_bytes));
            let mut message = Vec::new();
            message.put_bytes(2, entries.collect::<Decoded<Vec<_>>>()?.as_flattened());
            body.put_bytes(number, &message);
        }
        if let Some(xattrs) = inode.child("xattrs") {
            let mut list = Vec::new();
            for xattr in xattrs.children() {
                let namespace = xattr.required("ns")?.choice(&XAttr::NAMESPACES)? as u32;
                let name = self.number(&xattr.required("name")?.text())?;
                let mut message = xattr.encode(&[], &[("val", 2)])?;
                message.put_fixed64(1, (namespace << 30 | (namespace & 4) << 3 | name << 6).into());
                if let Some(value) = xattr.child("valHex") {
                    message.put_bytes(2, &value.hex()?);
                }
                list.put_bytes(1, &message);
            }
            body.put_bytes(number + 1, &list);
        }
        Ok(())
    }

    fn acl_entry(&mut self, element: Element<'_>) -> Decoded<u32> {
        let text = element.text();
        let entry = text.strip_prefix("default:");
        let parts = entry.unwrap_or(&text).split_once(':').and_then(|(kind, rest)| {
            let (name, rights) = rest.rsplit_once(':')?;
            let kind = AclKind::ALL.iter().position(|known| known.name() == kind)?;
            Some((name, (kind << 3 | RIGHTS.iter().position(|known| *known == rights)?) as u32))
        });
        let (name, bits) = parts.ok_or_else(|| element.malformed())?;
        let name = if name.is_empty() { 0 } else { self.number(name)? };
        Ok(name << 6 | u32::from(entry.is_some()) << 5 | bits)
    }

    fn number(&mut self, name: &str) -> Decoded<u32> {
        if let Some(&number) = self.numbers.get(name) {
            return Ok(number);
        }
        let number = self.table.number(name)?;
        self.numbers.insert(name.to_owned(), number);
        Ok(number)
    }
}

impl StringTable {
    pub(super) fn encoder(&self) -> InodeEncoder<'_> {
        InodeEncoder { table: self, numbers: HashMap::default() }
    }

    fn number(&self, name: &str) -> Decoded<u32> {
        let mut numbers = lock(&self.0);
        let next = numbers.len() as u32 + 1;
        match *numbers.entry(name.to_owned()).or_insert(next) {
            number @ ..=NUMBER_MASK => Ok(number),
            _ => Err(Fault::damage("there are more users and groups than an image can have")),
        }
    }

    /// The section that holds the names.
    pub(super) fn section(&self) -> Vec<u8> {
        let (numbers, mut section, mut header) = (lock(&self.0), Vec::new(), Vec::new());
        header.put_integer(1, numbers.len() as u64);
        write_delimited(&mut section, &header);
        for (name, &number) in numbers.iter() {
            let mut entry = Vec::new();
            entry.put_integer(1, number.into());
            entry.put_bytes(2, name.as_bytes());
            write_delimited(&mut section, &entry);
        }
        section
    }
}

pub(super) fn put_blocks(message: &mut Vec<u8>, number: u32, owner: Element<'_>) -> Decoded<()> {
    for block in owner.child("blocks").into_iter().flat_map(Element::children) {
        message
            .put_bytes(number, &block.encode(&[("id", 1), ("genstamp", 2), ("numBytes", 3)], &[])?);
    }
    Ok(())
}

/// Reads `0755`, or in the old dialect `rwxr-xr-x`.
fn parse_mode(text: &str) -> Option<u16> {
    let Ok(letters) = <[u8; 9]>::try_from(text.as_bytes()) else {
        return u16::from_str_radix(text, 8).ok();
    };
    letters.into_iter().zip(b"rwxrwxrwx").zip((0..9).rev()).try_fold(
        0,
        |mode, ((letter, &set), bit)| match (letter, bit) {
            (b'-', _) => Some(mode),
            (b'T', 0) => Some(mode | 0o1000),
            (b't', 0) => Some(mode | 0o1001),
            _ => (letter == set).then_some(mode | 1 << bit),
        },
    )
}
