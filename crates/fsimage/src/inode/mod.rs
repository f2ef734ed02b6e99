//! One file, directory or symlink, borrowed from the bytes of its record.

mod decode;
mod parts;
mod policy;

use std::borrow::Cow;
use std::fmt;

pub(crate) use decode::{peek, peek_name};
pub(crate) use parts::RIGHTS;
pub use parts::{AclEntry, AclKind, Block, TypeQuota, XAttr};
pub use policy::{ErasureCodingPolicy, StoragePolicy};

use crate::image::Tables;
use crate::message::Message;

/// The id of `/`.
pub(crate) const ROOT_ID: u64 = 16385;

/// Where a directory keeps its storage policy.
pub(crate) const POLICY_XATTR: &str = "hsm.block.storage.policy.id";

/// What an inode is.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
#[expect(clippy::exhaustive_enums, reason = "HDFS has no others")]
pub enum InodeType {
    /// A file.
    File = 1,
    /// A directory.
    Directory = 2,
    /// A symbolic link.
    Symlink = 3,
}

impl InodeType {
    /// `file`, `directory` or `symlink`.
    pub fn name(self) -> &'static str {
        ["file", "directory", "symlink"][self as usize - 1]
    }

    /// As `oiv -p XML` spells it.
    pub(crate) fn upper_case_name(self) -> &'static str {
        ["FILE", "DIRECTORY", "SYMLINK"][self as usize - 1]
    }
}

impl fmt::Display for InodeType {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.pad(self.name())
    }
}

/// A file, directory or symlink as the image stores it. What does not apply to its type is 0,
/// `None` or empty. Times are milliseconds since 1970 UTC.
///
/// It knows its name but not its path, which an [`Entry`](crate::Entry) adds.
#[derive(Clone)]
pub struct Inode<'a> {
    tables: &'a Tables,
    id: u64,
    kind: InodeType,
    name: &'a [u8],
    /// The message that depends on the type.
    pub(crate) body: &'a [u8],
    /// The numbers of the user and the group, and the mode.
    pub(crate) permission: u64,
    user: &'a str,
    group: &'a str,
    mtime: i64,
    atime: i64,
    pub(crate) stored_replication: u16,
    preferred_block_size: u64,
    size: u64,
    block_count: u32,
    /// The first block, which is usually the only one, and the fields after it.
    blocks: (&'a [u8], &'a [u8]),
    pub(crate) stored_policy: Option<u8>,
    striping: Option<&'a ErasureCodingPolicy>,
    /// Of names and of space, with -1 for none.
    pub(crate) quotas: [Option<i64>; 2],
    acl: &'a [[u8; 4]],
    pub(crate) xattrs: Option<Message<'a>>,
    pub(crate) writer: Option<Message<'a>>,
}

impl<'a> Inode<'a> {
    /// Its id, which it keeps when it is renamed and which is never used again.
    #[inline]
    pub fn id(&self) -> u64 {
        self.id
    }

    /// What it is.
    #[inline]
    pub fn kind(&self) -> InodeType {
        self.kind
    }

    /// The last component of its path; empty for the root.
    #[inline]
    pub fn name(&self) -> &'a [u8] {
        self.name
    }

    /// Its owner.
    #[inline]
    pub fn user(&self) -> &'a str {
        self.user
    }

    /// Its group.
    #[inline]
    pub fn group(&self) -> &'a str {
        self.group
    }

    /// Its permission bits, with `0o1000` for sticky. With an ACL the group's bits are the mask.
    #[inline]
    pub fn mode(&self) -> u16 {
        self.permission as u16 & 0o1777
    }

    /// The mode as the nine letters of `ls -l`.
    #[inline]
    pub fn mode_letters(&self) -> [u8; 9] {
        let mode = usize::from(self.mode());
        let mut letters = [0; 9];
        for (three, shift) in letters.as_chunks_mut::<3>().0.iter_mut().zip([6, 3, 0]) {
            three.copy_from_slice(&RIGHTS[mode >> shift & 7].as_bytes()[..3]);
        }
        if mode & 0o1000 != 0 {
            letters[8] = if mode & 1 == 0 { b'T' } else { b't' };
        }
        letters
    }

    /// When it was last modified.
    #[inline]
    pub fn mtime(&self) -> i64 {
        self.mtime
    }

    /// When it was last read, to the NameNode's precision. Directories have none.
    #[inline]
    pub fn atime(&self) -> i64 {
        self.atime
    }

    /// A file's length. For an open file it is the last length that the NameNode heard of.
    #[inline]
    pub fn size(&self) -> u64 {
        self.size
    }

    /// A file's bytes on disk, with replicas or parity.
    #[inline]
    pub fn raw_size(&self) -> u64 {
        match self.striping {
            None => self.size.saturating_mul(self.stored_replication.into()),
            Some(policy) => self
                .blocks()
                .filter(|group| !group.is_freed())
                .map(|group| policy.raw_size(group.size))
                .fold(0, u64::saturating_add),
        }
    }

    /// The bytes on disk for a block of this file with `size` bytes of data.
    pub(crate) fn raw(&self, size: u64) -> u64 {
        let replicated = size.saturating_mul(self.stored_replication.into());
        self.striping.map_or(replicated, |policy| policy.raw_size(size))
    }

    /// A file's replication factor. As in the NameNode's listings, it is 1 for a striped file.
    #[inline]
    pub fn replication(&self) -> u16 {
        if self.striping.is_some() { 1 } else { self.stored_replication }
    }

    /// The size at which a file starts a new block. It says nothing of the space that it takes.
    #[inline]
    pub fn preferred_block_size(&self) -> u64 {
        self.preferred_block_size
    }

    /// The number of [`blocks`](Self::blocks).
    #[inline]
    pub fn block_count(&self) -> u32 {
        self.block_count
    }

    /// A file's blocks, in order.
    #[inline]
    pub fn blocks(&self) -> impl Iterator<Item = Block> + use<'a> {
        let (first, rest) = self.blocks;
        let blocks = [first].into_iter().chain(Message::checked(rest).repeated(6));
        blocks.take(self.block_count as usize).map(|block| Block::decode(block).unwrap_or_default())
    }

    /// The stored entries of its ACL. Those of the owner, the mask and others are in the mode.
    #[inline]
    pub fn acl(&self) -> impl Iterator<Item = AclEntry<'a>> + use<'a> {
        let tables = self.tables;
        self.acl.iter().filter_map(|&bits| AclEntry::unpack(u32::from_le_bytes(bits), tables))
    }

    /// Whether it has an ACL.
    #[inline]
    pub fn has_acl(&self) -> bool {
        !self.acl.is_empty()
    }

    /// Its extended attributes, the NameNode's own included.
    #[inline]
    pub fn xattrs(&self) -> impl Iterator<Item = XAttr<'a>> + use<'a> {
        let (xattrs, tables) = (self.xattrs.unwrap_or_default(), self.tables);
        xattrs.repeated(1).filter_map(|xattr| XAttr::decode(xattr, tables))
    }

    /// A directory's limit on the names in its tree. The root has `i64::MAX` unless it was set.
    pub fn name_quota(&self) -> Option<u64> {
        self.quotas[0]?.try_into().ok()
    }

    /// A directory's limit on the raw bytes in its tree.
    pub fn space_quota(&self) -> Option<u64> {
        self.quotas[1]?.try_into().ok()
    }

    /// A directory's limits by type of storage.
    pub fn type_quotas(&self) -> impl Iterator<Item = TypeQuota> + use<'a> {
        let quotas = self.field(InodeType::Directory, 7).unwrap_or_default();
        Message::checked(quotas).repeated(1).filter_map(TypeQuota::decode)
    }

    /// The storage policy set on this very inode. For the one in force see
    /// [`Entry::storage_policy`](crate::Entry::storage_policy).
    #[inline]
    pub fn own_storage_policy(&self) -> Option<StoragePolicy> {
        let of_directory = || self.system_xattr(POLICY_XATTR)?.first().copied();
        self.stored_policy.or_else(of_directory).filter(|&id| id != 0).map(StoragePolicy)
    }

    /// How a file is striped; `None` if it is replicated.
    #[inline]
    pub fn striping(&self) -> Option<&'a ErasureCodingPolicy> {
        self.striping
    }

    /// The name of a file's erasure-coding policy, or of the one set on this very directory.
    pub fn erasure_coding_name(&self) -> Option<&'a str> {
        self.striping.map(ErasureCodingPolicy::name).or_else(|| {
            // The name follows its length.
            str::from_utf8(self.system_xattr("hdfs.erasurecoding.policy")?.get(4..)?).ok()
        })
    }

    /// Whether a file is open for writing.
    #[inline]
    pub fn is_open(&self) -> bool {
        self.writer.is_some()
    }

    /// The name and the machine of the client that has a file open.
    pub fn writer(&self) -> Option<(Cow<'a, str>, Cow<'a, str>)> {
        self.writer.map(|writer| (writer.text(1), writer.text(2)))
    }

    /// What a symlink points to.
    pub fn symlink_target(&self) -> Option<&'a [u8]> {
        self.field(InodeType::Symlink, 2)
    }

    #[inline]
    fn field(&self, kind: InodeType, number: u32) -> Option<&'a [u8]> {
        (self.kind == kind).then(|| Message::checked(self.body).optional_bytes(number))?
    }

    #[inline]
    fn system_xattr(&self, name: &str) -> Option<&'a [u8]> {
        self.xattrs?;
        let mut xattrs = self.xattrs().filter(|xattr| xattr.namespace == "SYSTEM");
        xattrs.find(|xattr| xattr.name == name).map(|xattr| xattr.value)
    }
}

impl fmt::Debug for Inode<'_> {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter
            .debug_struct("Inode")
            .field("id", &self.id)
            .field("kind", &self.kind)
            .field("name", &String::from_utf8_lossy(self.name))
            .field("size", &self.size)
            .finish_non_exhaustive()
    }
}
