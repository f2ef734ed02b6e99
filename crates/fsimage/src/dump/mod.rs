//! Turns an `oiv` XML dump back into a binary image, so that everything else reads only one format.

mod element;
mod inodes;
mod input;
mod parser;
mod sections;

use std::io::{self, BufRead, BufReader, Read};
use std::sync::Arc;

use hadoop_io::codec::Codec;
use hadoop_io::wire::write_delimited;
use howdah_core::{Context, InputFile, ReadAt, SpillFile, Unit};

use element::Element;
use inodes::{InodeEncoder, StringTable};
use input::{Input, locate};
use parser::Parser;
use sections::Counted;

use crate::error::Decoded;
use crate::image::{MAGIC, Section};
use crate::message::Encode;
use crate::{Error, Result};

const BUFFER_SIZE: usize = 256 << 10;

/// The layout of Hadoop 2.7, whose dumps do not state one.
const OLD_DIALECT_LAYOUT: i64 = -63;

pub(crate) fn convert(
    file: &InputFile,
    codec: Option<Codec>,
    context: &Context,
) -> Result<InputFile> {
    let stored = BufReader::with_capacity(BUFFER_SIZE, file.reader(0..file.size())?);
    let mut input: Box<dyn BufRead + Send> = match codec {
        Some(codec) => {
            let decoder = codec.decoder(stored).map_err(|cause| file.read_error(cause))?;
            Box::new(BufReader::with_capacity(BUFFER_SIZE, decoder))
        }
        None => Box::new(stored),
    };
    let refuse = |reason| Err(Error::unsupported(file.name(), reason));
    match input.fill_buf().map_err(|cause| file.read_error(cause))? {
        [0xff, 0xfe, ..] | [0xfe, 0xff, ..] => {
            return refuse("UTF-16 is not supported; save a dump as UTF-8");
        }
        head if head.starts_with(MAGIC) => {
            return refuse("the image is compressed as a whole; unpack it first");
        }
        _ => {}
    }
    let mut parser = Parser::new(input);
    match parser.enter(true) {
        Ok(Some("fsimage")) => {}
        Ok(Some("NameSection")) => {
            return refuse("the ill-formed XML of Hadoop 2.4's oiv is not supported");
        }
        _ => {
            return refuse(
                "not an fsimage: it starts with neither HDFSIMG1 nor the <fsimage> of an XML dump",
            );
        }
    }
    context.begin("reading XML", codec.is_none().then_some(file.size()), Unit::Bytes);
    let mut converter = Converter {
        input: Input::new(file.name(), parser, context),
        strings: StringTable::default(),
        layout_version: OLD_DIALECT_LAYOUT as u64,
        inode_header: None,
        spill: SpillFile::create(context)?,
        sections: Vec::new(),
    };
    if let Err(fault) = converter.read_sections() {
        return Err(locate(fault, file.name(), converter.input.parser.position()));
    }
    let converted = converter.finish().map_err(|fault| fault.locate(file.name(), "the XML"))?;
    Ok(InputFile::new(file.name(), Arc::new(converted)))
}

/// Spills the inodes as they come, and holds the other sections until the end.
struct Converter<'a, R> {
    input: Input<'a, R>,
    strings: StringTable,
    layout_version: u64,
    inode_header: Option<Vec<u8>>,
    spill: SpillFile,
    sections: Vec<(Section, Vec<u8>)>,
}

/// What a piece of the inodes' section holds.
#[derive(Default)]
struct Inodes {
    records: Vec<u8>,
    count: u64,
    last_id: Option<u64>,
    declared: Option<u64>,
}

impl<R: BufRead + Send> Converter<'_, R> {
    fn read_sections(&mut self) -> Decoded<()> {
        while let Some(name) = self.input.parser.enter(false)?.map(str::to_owned) {
            let section = match &*name {
                "version" => {
                    let version = self.input.parser.rest_of_element()?;
                    self.layout_version = version.required("layoutVersion")?.integer()?;
                    continue;
                }
                "INodeSection" => {
                    self.inode_header = Some(self.inodes(&name)?);
                    continue;
                }
                "NameSection" => (Section::NAME_SYSTEM, self.one_record(sections::name_system)?),
                "ErasureCodingSection" => {
                    (Section::ERASURE_CODING, self.one_record(sections::erasure_coding)?)
                }
                "INodeReferenceSection" => {
                    (Section::REFERENCES, self.records(&name, sections::reference)?)
                }
                "INodeDirectorySection" => {
                    (Section::DIRECTORIES, self.records(&name, sections::directory)?)
                }
                "FileUnderConstructionSection" => {
                    (Section::OPEN_FILES, self.records(&name, sections::open_file)?)
                }
                "SnapshotDiffSection" => (Section::DIFFS, self.joined(&name, sections::history)?),
                "SnapshotSection" => {
                    (Section::SNAPSHOTS, self.fold(Counted::add_to_snapshots)?.finish(&[3]))
                }
                "SecretManagerSection" => (
                    Section::SECRETS,
                    self.fold(|section, child, _| Counted::add_to_secrets(section, child))?
                        .finish(&[3, 4]),
                ),
                "CacheManagerSection" => (
                    Section::CACHE,
                    self.fold(|section, child, _| Counted::add_to_cache(section, child))?
                        .finish(&[2, 3]),
                ),
                _ => {
                    self.fold(|(), _, _| Ok(()))?;
                    continue;
                }
            };
            self.sections.push(section);
        }
        Ok(())
    }

    /// Folds the children of a short section that was just entered.
    fn fold<S: Default>(
        &mut self,
        mut add: impl FnMut(&mut S, Element<'_>, &mut InodeEncoder<'_>) -> Decoded<()>,
    ) -> Decoded<S> {
        let (mut state, mut encoder) = (S::default(), self.strings.encoder());
        while let Some(child) = self.input.parser.next_child()? {
            add(&mut state, child, &mut encoder)?;
            self.input.report_progress()?;
        }
        Ok(state)
    }

    fn one_record(&mut self, encode: fn(Element<'_>) -> Decoded<Vec<u8>>) -> Decoded<Vec<u8>> {
        let mut section = Vec::new();
        write_delimited(&mut section, &encode(self.input.parser.rest_of_element()?)?);
        Ok(section)
    }

    fn records(
        &mut self,
        name: &str,
        encode: fn(Element<'_>) -> Decoded<Vec<u8>>,
    ) -> Decoded<Vec<u8>> {
        self.joined(name, |bytes, child, _| {
            encode(child).map(|record| write_delimited(bytes, &record))
        })
    }

    /// All that `add` appends for the children of a long section.
    fn joined(
        &mut self,
        name: &str,
        add: impl Fn(&mut Vec<u8>, Element<'_>, &mut InodeEncoder<'_>) -> Decoded<()> + Sync,
    ) -> Decoded<Vec<u8>> {
        let mut section = Vec::new();
        self.input.fold_pieces((name, &self.strings), add, |bytes| {
            section.extend(bytes);
            Ok(())
        })?;
        Ok(section)
    }

    /// Spills the inodes, and gives their header.
    fn inodes(&mut self, name: &str) -> Decoded<Vec<u8>> {
        let add = |piece: &mut Inodes, child: Element<'_>, encoder: &mut InodeEncoder<'_>| {
            match child.name() {
                "lastInodeId" => piece.last_id = Some(child.integer()?),
                "numInodes" => piece.declared = Some(child.integer()?),
                "inode" => {
                    write_delimited(&mut piece.records, &encoder.inode(child)?);
                    piece.count += 1;
                }
                _ => {}
            }
            Ok(())
        };
        let mut all = Inodes::default();
        self.input.fold_pieces((name, &self.strings), add, |piece| {
            self.spill.append(&piece.records)?;
            all.count += piece.count;
            all.last_id = all.last_id.or(piece.last_id);
            all.declared = piece.declared.or(all.declared);
            Ok(())
        })?;
        let mut header = Vec::new();
        header.put_integer(1, all.last_id.unwrap_or(0));
        header.put_integer(2, all.declared.unwrap_or(all.count));
        Ok(header)
    }

    fn finish(mut self) -> Decoded<Converted> {
        self.input.parser.finish()?;
        let mut head = MAGIC.to_vec();
        write_delimited(&mut head, self.inode_header.as_deref().unwrap_or_default());
        let start = head.len() as u64;
        let mut contents = Vec::new();
        contents.put_integer(1, 1);
        contents.put_integer(2, self.layout_version);
        let mut list = |section: Section, offset: u64, end: u64| {
            let mut entry = Vec::new();
            entry.put_bytes(1, section.0.as_bytes());
            entry.put_integer(2, end - offset);
            entry.put_integer(3, offset);
            contents.put_bytes(4, &entry);
        };
        if self.inode_header.is_some() {
            list(Section::INODES, MAGIC.len() as u64, start + self.spill.append(&[])?.end);
        }
        self.sections.push((Section::STRINGS, self.strings.section()));
        for (section, bytes) in self.sections {
            let range = self.spill.append(&bytes)?;
            list(section, start + range.start, start + range.end);
        }
        let mut tail = Vec::new();
        write_delimited(&mut tail, &contents);
        tail.extend((tail.len() as u32).to_be_bytes());
        Ok(Converted { size: start + self.spill.append(&tail)?.end, head, rest: self.spill })
    }
}

/// An image whose start is kept apart, because the old dialect's inodes are counted only at the end.
struct Converted {
    head: Vec<u8>,
    rest: SpillFile,
    size: u64,
}

impl ReadAt for Converted {
    fn size(&self) -> u64 {
        self.size
    }

    fn read_exact_at(&self, offset: u64, buffer: &mut [u8]) -> io::Result<()> {
        let from_head = self.head.get(offset as usize..).unwrap_or_default().read(buffer)?;
        let offset = offset.saturating_sub(self.head.len() as u64);
        Ok(self.rest.read_exact_at(offset, &mut buffer[from_head..])?)
    }
}
