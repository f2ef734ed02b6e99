//! The sections that snapshots add.

use std::io::Write;

use super::Printer;
use super::markup::Kind::{Int, Long, Text as Words};
use super::markup::{Markup, put_blocks, put_body, put_inode};
use crate::error::Decoded;
use crate::image::Messages;
use crate::snapshots::{Diff, History, Snapshots};
use crate::text::Text;
use crate::{Inode, InodeType};

/// What oiv prints for a diff that holds no copy of its file.
const NO_COPY: &str = "<replication>0</replication><mtime>0</mtime><atime>0</atime>\
    <preferredBlockSize>0</preferredBlockSize><permission>null:null:0000</permission>";

impl<W: Write + Send> Printer<'_, W> {
    pub(super) fn references(&mut self, messages: &mut Messages) -> Decoded<()> {
        self.xml.open("INodeReferenceSection");
        let fields = [
            (1, "referredId", Long),
            (2, "name", Words),
            (3, "dstSnapshotId", Int),
            (4, "lastSnapshotId", Int),
        ];
        while let Some(reference) = messages.next()? {
            self.xml.open("ref");
            self.xml.fields(reference, &fields);
            self.end("</ref>\n")?;
        }
        self.end("</INodeReferenceSection>")
    }

    pub(super) fn snapshots(&mut self) -> Decoded<()> {
        let snapshots = Snapshots::read(self.image)?;
        self.xml.open("SnapshotSection");
        self.xml.number("snapshotCounter", snapshots.counter as i32);
        self.xml.number("numSnapshots", snapshots.all.len());
        if !snapshots.directories.is_empty() {
            self.xml.open("snapshottableDir");
            snapshots.directories.iter().for_each(|&id| self.xml.number("dir", id as i64));
            self.xml.put("</snapshottableDir>\n");
        }
        for snapshot in &snapshots.all {
            self.xml.open("snapshot");
            self.xml.number("id", snapshot.id as i32);
            if !snapshot.root.is_empty() {
                let mut root = Inode::blank(&self.image.tables);
                root.decode(&snapshot.root)?;
                self.xml.open("root");
                put_inode(&mut self.xml, &root, self.secrets);
                self.xml.close("root");
            }
            self.end("</snapshot>")?;
        }
        self.end("</SnapshotSection>\n")
    }

    pub(super) fn diffs(&mut self, messages: &mut Messages) -> Decoded<()> {
        self.xml.open("SnapshotDiffSection");
        let mut history = History::default();
        while history.read(messages)? {
            let tag = if history.is_directory { "dirDiffEntry" } else { "fileDiffEntry" };
            self.xml.open(tag);
            self.xml.number("inodeId", history.id as i64);
            self.xml.number("count", history.diffs().count());
            for diff in history.diffs() {
                if history.is_directory {
                    self.directory_diff(diff)
                } else {
                    self.file_diff(diff)
                }?;
            }
            self.xml.close(tag);
        }
        self.end("</SnapshotDiffSection>\n")
    }

    fn file_diff(&mut self, diff: Diff<'_>) -> Decoded<()> {
        self.xml.open("fileDiff");
        self.xml.fields(
            diff.message(),
            &[(1, "snapshotId", Int), (2, "size", Long), (3, "name", Words)],
        );
        self.snapshot_copy(InodeType::File, diff.message().optional_bytes(4))?;
        let blocks = diff.blocks()?;
        if !blocks.is_empty() {
            put_blocks(&mut self.xml, blocks.into_iter());
        }
        self.end("</fileDiff>\n")
    }

    fn directory_diff(&mut self, diff: Diff<'_>) -> Decoded<()> {
        let message = diff.message();
        self.xml.open("dirDiff");
        self.xml.fields(message, &[(1, "snapshotId", Int), (2, "childrenSize", Int)]);
        self.xml.put(if message.integer(3) == 0 { "" } else { "<isSnapshotRoot/>" });
        self.xml.text("name", message.bytes(4));
        if let Some(copy) = message.optional_bytes(5) {
            self.snapshot_copy(InodeType::Directory, Some(copy))?;
        }
        self.xml.number("createdListSize", diff.created().count());
        self.numbers(message, 7, "deletedInode")?;
        self.numbers(message, 8, "deletedInoderef")?;
        for name in diff.created() {
            self.xml.open("created");
            self.xml.text("name", name);
            self.end("</created>\n")?;
        }
        self.end("</dirDiff>\n")
    }

    fn snapshot_copy(&mut self, kind: InodeType, body: Option<&[u8]>) -> Decoded<()> {
        self.xml.open("snapshotCopy");
        match body {
            Some(body) => {
                let mut copy = Inode::blank(&self.image.tables);
                copy.decode_body(kind, body)?;
                put_body(&mut self.xml, &copy, self.secrets);
            }
            None => self.xml.put(NO_COPY),
        }
        self.end("</snapshotCopy>\n")
    }
}
