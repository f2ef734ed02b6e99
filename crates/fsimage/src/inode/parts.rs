//! The lists in an inode: blocks, ACL entries, xattrs and quotas by storage type.

use std::fmt;

use hadoop_io::wire::WireError;

use crate::image::{NUMBER_MASK, Tables};
use crate::message::{Encode, Message, for_each_field};

/// A block of a file, or a block group of a striped one.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub struct Block {
    /// The number in `blk_NUMBER`; negative for a block group.
    pub id: i64,
    /// Rises when the block is appended to or recovered.
    pub generation_stamp: u64,
    /// Bytes of data, without replicas or parity.
    pub size: u64,
}

impl Block {
    #[inline(always)]
    pub(crate) fn decode(message: &[u8]) -> Result<Self, WireError> {
        let mut block = Self::default();
        for_each_field!(message, [1 varint, 2 varint, 3 varint], |number, value| {
            match number {
                1 => block.id = value.integer()? as i64,
                2 => block.generation_stamp = value.integer()?,
                3 => block.size = value.integer()?,
                _ => {}
            }
        });
        Ok(block)
    }

    /// Whether the NameNode has deleted it, though a snapshot still lists it. It marks that with
    /// the largest size, so such a block must not be added to anything.
    #[inline]
    pub fn is_freed(&self) -> bool {
        self.size == i64::MAX as u64
    }

    pub(crate) fn encode(self) -> Vec<u8> {
        let mut message = Vec::new();
        message.put_integer(1, self.id as u64);
        message.put_integer(2, self.generation_stamp);
        message.put_integer(3, self.size);
        message
    }
}

/// An entry of an ACL. It displays as in `getfacl`: `default:user:etl:rw-`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub struct AclEntry<'a> {
    /// Whether a directory hands it to new children, and does not check it itself.
    pub is_default: bool,
    /// Whom it is for.
    pub kind: AclKind,
    /// The user or group; `None` for the owner, the owning group, the mask and others.
    pub name: Option<&'a str>,
    /// Read 4, write 2 and execute 1.
    pub rights: u8,
}

/// Whom an [`AclEntry`] is for.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[expect(clippy::exhaustive_enums, reason = "POSIX has no others")]
pub enum AclKind {
    /// A user.
    User,
    /// A group.
    Group,
    /// The most that named users and all groups can have.
    Mask,
    /// Everyone else.
    Other,
}

impl AclKind {
    /// In the order of their numbers.
    pub(crate) const ALL: [Self; 4] = [Self::User, Self::Group, Self::Mask, Self::Other];

    /// `user`, `group`, `mask` or `other`.
    pub fn name(self) -> &'static str {
        ["user", "group", "mask", "other"][self as usize]
    }
}

impl fmt::Display for AclKind {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.pad(self.name())
    }
}

/// Three permission bits as letters.
pub(crate) const RIGHTS: [&str; 8] = ["---", "--x", "-w-", "-wx", "r--", "r-x", "rw-", "rwx"];

impl<'a> AclEntry<'a> {
    /// `None` if the string table lacks its name.
    pub(super) fn unpack(bits: u32, tables: &'a Tables) -> Option<Self> {
        let kind = AclKind::ALL[bits as usize >> 3 & 3];
        let names = if kind == AclKind::Group { &tables.groups } else { &tables.users };
        let name = match bits >> 6 & NUMBER_MASK {
            0 => None,
            number => Some(names.get(number)?),
        };
        Some(Self { is_default: bits & 32 != 0, kind, name, rights: bits as u8 & 7 })
    }
}

impl fmt::Display for AclEntry<'_> {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        let (scope, name) =
            (if self.is_default { "default:" } else { "" }, self.name.unwrap_or(""));
        write!(
            formatter,
            "{scope}{}:{name}:{}",
            self.kind.name(),
            RIGHTS[usize::from(self.rights & 7)]
        )
    }
}

/// An extended attribute.
#[derive(Clone, Copy, PartialEq, Eq)]
#[non_exhaustive]
pub struct XAttr<'a> {
    /// `USER`, `TRUSTED`, `SECURITY`, `SYSTEM` or `RAW`.
    pub namespace: &'static str,
    /// Its name within the namespace.
    pub name: &'a str,
    /// Its value. Look at [`is_secret`](Self::is_secret) before showing it.
    pub value: &'a [u8],
}

impl<'a> XAttr<'a> {
    /// In the order of their numbers.
    pub(crate) const NAMESPACES: [&'static str; 5] =
        ["USER", "TRUSTED", "SECURITY", "SYSTEM", "RAW"];

    /// `None` if it is malformed, or the string table lacks its name.
    pub(super) fn decode(message: &'a [u8], tables: &'a Tables) -> Option<Self> {
        let message = Message::parse(message).ok()?;
        let bits = message.integer(1) as u32;
        let namespace = Self::NAMESPACES.get((bits >> 30 | bits >> 3 & 4) as usize)?;
        Some(Self { namespace, name: tables.xattrs.get(bits >> 6)?, value: message.bytes(2) })
    }

    /// Whether the value holds the encrypted key of a file in an encryption zone.
    pub fn is_secret(&self) -> bool {
        self.name == "hdfs.crypto.file.encryption.info"
    }
}

impl fmt::Debug for XAttr<'_> {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(formatter, "{}.{} ({} bytes)", self.namespace, self.name, self.value.len())
    }
}

/// A directory's limit on raw bytes in one type of storage.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct TypeQuota {
    /// `DISK`, `SSD`, `ARCHIVE`, `RAM_DISK`, `PROVIDED`, `NVDIMM`, or else `UNKNOWN`.
    pub storage_type: &'static str,
    /// The limit.
    pub bytes: u64,
}

impl TypeQuota {
    /// In the order of their numbers.
    pub(crate) const TYPES: [&'static str; 7] =
        ["UNKNOWN", "DISK", "SSD", "ARCHIVE", "RAM_DISK", "PROVIDED", "NVDIMM"];

    pub(super) fn decode(message: &[u8]) -> Option<Self> {
        let message = Message::parse(message).ok()?;
        let storage_type = Self::TYPES.get(message.integer(1) as usize).unwrap_or(&Self::TYPES[0]);
        Some(Self { storage_type, bytes: message.integer(2) })
    }
}
