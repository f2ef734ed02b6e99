//! The XML processor.

mod managers;
mod markup;
mod snapshots;

use std::io::Write;

use howdah_core::Context;

use markup::Kind::{Int, Long, Text as Words};
use markup::{Markup, put_inode};

use crate::error::Decoded;
use crate::image::{Messages, Section};
use crate::message::Message;
use crate::text::Text;
use crate::{Image, Inode, Result};

/// oiv names its own commit. This is that of Hadoop 3.3.6, whose dialect is written here.
const OIV_REVISION: &str = "1be78238728da9266a4f88195058f08fd012bf9c";

/// What [`write_xml`] includes.
#[derive(Clone, Copy, Debug, Default)]
pub struct XmlOptions {
    secrets: bool,
}

impl XmlOptions {
    /// The defaults: no secrets.
    pub fn new() -> Self {
        Self::default()
    }

    /// Prints, as oiv does, the master keys of delegation tokens, with which a reader can act as
    /// any user, and the encrypted keys of files. Otherwise their elements are empty.
    #[must_use]
    pub fn with_secrets(self, secrets: bool) -> Self {
        Self { secrets }
    }
}

/// Writes what `hdfs oiv -p XML` does: every section as it is stored, whether or not the tree
/// is whole. Memory does not grow with the image.
///
/// # Errors
///
/// If `output` fails, or a section cannot be decoded.
pub fn write_xml(
    image: &Image,
    output: impl Write + Send,
    options: &XmlOptions,
    context: &Context,
) -> Result<()> {
    let mut printer = Printer { image, context, secrets: options.secrets, xml: Vec::new(), output };
    printer.xml.put("<?xml version=\"1.0\"?>\n<fsimage><version>");
    printer.xml.number("layoutVersion", image.layout_version());
    printer.xml.number("onDiskVersion", 1);
    printer.xml.text("oivRevision", OIV_REVISION);
    printer.xml.put("</version>\n");
    printer.section(Section::NAME_SYSTEM, Printer::name_system)?;
    printer.section(Section::ERASURE_CODING, Printer::erasure_coding)?;
    printer.inodes()?;
    printer.section(Section::REFERENCES, Printer::references)?;
    printer.section(Section::SNAPSHOTS, |printer, _| printer.snapshots())?;
    printer.section(Section::DIRECTORIES, Printer::directories)?;
    printer.section(Section::OPEN_FILES, Printer::open_files)?;
    printer.section(Section::DIFFS, Printer::diffs)?;
    printer.section(Section::SECRETS, Printer::secrets)?;
    printer.section(Section::CACHE, Printer::cache)?;
    printer.xml.put("</fsimage>\n");
    printer.output.write_all(&printer.xml)?;
    Ok(printer.output.flush()?)
}

struct Printer<'a, W> {
    image: &'a Image,
    context: &'a Context,
    secrets: bool,
    xml: Vec<u8>,
    output: W,
}

impl<W: Write + Send> Printer<'_, W> {
    fn section(
        &mut self,
        section: Section,
        print: fn(&mut Self, &mut Messages) -> Decoded<()>,
    ) -> Result<()> {
        match self.image.contents.range(section) {
            Some(_) => self.image.read(section, |messages| print(self, messages)),
            None => Ok(()),
        }
    }

    /// Appends the end of a record, and passes the text on once there is enough.
    fn end(&mut self, text: &str) -> Decoded<()> {
        self.xml.put(text);
        if self.xml.len() >= 256 << 10 {
            self.output.write_all(&self.xml)?;
            self.xml.clear();
            self.context.check_cancelled()?;
        }
        Ok(())
    }

    fn numbers(&mut self, message: Message<'_>, number: u32, tag: &str) -> Decoded<()> {
        message.for_each_integer(number, |integer| {
            self.xml.number(tag, integer as i64);
            self.end("")
        })
    }

    fn name_system(&mut self, messages: &mut Messages) -> Decoded<()> {
        self.xml.open("NameSection");
        let fields = [
            (1, "namespaceId", Int),
            (2, "genstampV1", Long),
            (3, "genstampV2", Long),
            (4, "genstampV1Limit", Long),
            (5, "lastAllocatedBlockId", Long),
            (6, "txid", Long),
        ];
        self.xml.fields(messages.promised()?, &fields);
        self.end("</NameSection>\n")
    }

    fn erasure_coding(&mut self, messages: &mut Messages) -> Decoded<()> {
        let section = messages.next()?.unwrap_or_default();
        if section.optional_bytes(1).is_none() {
            return Ok(());
        }
        self.xml.put("<ErasureCodingSection>\n");
        for stored in section.repeated(1) {
            let (stored, xml) = (Message::parse(stored)?, &mut self.xml);
            let Some(policy) = self.image.tables.policy(stored.integer(4)) else { continue };
            xml.put("<erasureCodingPolicy>\n");
            xml.number("policyId", policy.id());
            xml.text("policyName", policy.name());
            xml.number("cellSize", policy.cell_size());
            let state = match stored.integer(5) {
                1 => "DISABLED",
                3 => "REMOVED",
                _ => "ENABLED",
            };
            xml.text("policyState", state);
            xml.put("<ecSchema>\n");
            xml.text("codecName", &policy.codec);
            xml.number("dataUnits", policy.data_units());
            xml.number("parityUnits", policy.parity_units());
            let schema = stored.child(2)?;
            if schema.optional_bytes(4).is_some() {
                xml.put("<extraOptions>\n");
                for option in schema.repeated(4) {
                    xml.put("<option>\n");
                    xml.fields(Message::parse(option)?, &[(1, "key", Words), (2, "value", Words)]);
                    xml.put("</option>\n");
                }
                xml.put("</extraOptions>\n");
            }
            self.end("</ecSchema>\n</erasureCodingPolicy>\n\n")?;
        }
        self.end("</ErasureCodingSection>\n\n")
    }

    fn inodes(&mut self) -> Result<()> {
        self.xml.open("INodeSection");
        self.xml.number("lastInodeId", self.image.last_inode_id as i64);
        self.xml.number("numInodes", self.image.inode_count() as i64);
        self.output.write_all(&std::mem::take(&mut self.xml))?;
        let secrets = self.secrets;
        let print = |xml: &mut Vec<u8>, inode: &Inode<'_>| {
            xml.open("inode");
            put_inode(xml, inode, secrets);
            xml.put("</inode>\n");
        };
        self.image.print_inodes(print, &mut self.output, self.context)?;
        self.xml.put("</INodeSection>\n");
        Ok(())
    }

    fn directories(&mut self, messages: &mut Messages) -> Decoded<()> {
        self.xml.open("INodeDirectorySection");
        while let Some(list) = messages.next()? {
            self.xml.open("directory");
            self.xml.number("parent", list.integer(1) as i64);
            self.numbers(list, 2, "child")?;
            self.numbers(list, 3, "refChild")?;
            self.end("</directory>\n")?;
        }
        self.end("</INodeDirectorySection>\n")
    }

    fn open_files(&mut self, messages: &mut Messages) -> Decoded<()> {
        self.xml.open("FileUnderConstructionSection");
        while let Some(file) = messages.next()? {
            self.xml.open("inode");
            self.xml.fields(file, &[(1, "id", Long), (2, "path", Words)]);
            self.end("</inode>\n")?;
        }
        self.end("</FileUnderConstructionSection>\n")
    }
}
