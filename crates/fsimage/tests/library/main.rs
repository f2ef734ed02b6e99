//! The library through its public API.

#![allow(clippy::unwrap_used, clippy::panic, reason = "these are tests")]

mod damage;
mod inodes;
mod surveys;
#[cfg(feature = "parquet")]
mod table;
mod trees;

use std::fmt::Write;
use std::path::Path;

use fsimage::{Context, Image, InputFile, Namespace, Result};

const ROOT: u64 = 16385;

fn fixture(relative: &str) -> Vec<u8> {
    std::fs::read(
        Path::new(env!("CARGO_MANIFEST_DIR")).join("../../fixtures/fsimage").join(relative),
    )
    .unwrap()
}

fn open(bytes: impl Into<Vec<u8>>) -> Result<Image> {
    Image::from_file(InputFile::from_bytes("image", bytes.into()), &Context::new())
}

/// The paths of the live tree with their sizes, in the order of the image.
fn listing(image: &Image, threads: usize) -> Result<Vec<(String, u64)>> {
    let (context, mut all) = (Context::new().with_threads(threads), Vec::new());
    let visit = |found: &mut Vec<_>, entry: &fsimage::Entry<'_>| {
        found.push((entry.path(), entry.size()));
        Ok(())
    };
    let deliver = |found: &mut Vec<_>| {
        all.append(found);
        Ok(())
    };
    Namespace::load(image, &context)?.fold_in_order(Vec::new, visit, deliver, &context)?;
    Ok(all)
}

/// An XML dump of any shape, sound or not.
#[derive(Default)]
struct Dump {
    inodes: String,
    lists: String,
}

impl Dump {
    /// A file if it has a size, and else a directory.
    fn inode(&mut self, id: u64, name: &str, size: Option<u64>) -> &mut Self {
        let kind = if size.is_some() { "FILE" } else { "DIRECTORY" };
        write!(self.inodes, "<inode><id>{id}</id><type>{kind}</type><name>{name}</name>").unwrap();
        if let Some(size) = size {
            write!(self.inodes, "<replication>2</replication><blocks><block><numBytes>{size}</numBytes></block></blocks>").unwrap();
        }
        self.inodes += "<permission>etl:staff:0750</permission></inode>";
        self
    }

    fn list(&mut self, parent: u64, children: impl IntoIterator<Item = u64>) -> &mut Self {
        write!(self.lists, "<directory><parent>{parent}</parent>").unwrap();
        children
            .into_iter()
            .for_each(|child| write!(self.lists, "<child>{child}</child>").unwrap());
        self.lists += "</directory>";
        self
    }

    fn open(&self) -> Image {
        open(self.xml()).unwrap()
    }

    fn xml(&self) -> String {
        let Self { inodes, lists } = self;
        let sections = format!(
            "<INodeSection>{inodes}</INodeSection><INodeDirectorySection>{lists}</INodeDirectorySection>"
        );
        format!("<fsimage>{sections}</fsimage>")
    }
}

/// Files of 0 bytes and up in one directory: many chunks of inodes, and a list longer than one.
fn wide_image(files: u64) -> Image {
    let (mut dump, ids) = (Dump::default(), (0..files).map(|number| (1 << 62) + (number << 20)));
    ids.clone()
        .zip(0..)
        .for_each(|(id, size)| _ = dump.inode(id, &format!("{size:05}"), Some(size)));
    dump.inode(ROOT, "", None).list(ROOT, ids).open()
}
