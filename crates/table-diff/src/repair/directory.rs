//! Reading and checking a directory of operations.

use hadoop_io::sequence_file::{Reader, Writable};
use howdah_core::{Context, InputFile, Location};

use super::manifest::{MANIFEST_NAME, Manifest, Part, Subject};
use super::{Operation, directory_name};
use crate::fields::Selection;
use crate::hbase::CellLayout;
use crate::hbase::cells::describe;
use crate::hbase::record::RowRecord;
use crate::{Error, Key, Result, Side};

/// A part is written once it reaches 64 MiB, and a row has at most 256.
const MAX_PART: u64 = 2 << 30;

/// The operations for one table, checked against their manifest.
///
/// ```
/// use table_diff::{Context, Location, MemoryTable, Repair, RepairOptions, write_repair};
///
/// let src = MemoryTable::from_json("src", [r#"{"_id": 1}"#])?;
/// let (folder, context) = (tempfile::tempdir()?, Context::new());
/// let outdir = Location::local(folder.path()).join("out");
/// write_repair(&src, &MemoryTable::new("dst", []), &outdir, &RepairOptions::new(), &context)?;
///
/// let mut lines = Vec::new();
/// let repair = Repair::open(&outdir.join("opsForDst"), &context)?;
/// repair.for_each(|operation| Ok(lines.push(operation.to_string())), &context)?;
/// assert_eq!(lines, [r#"{"op":"put","key":{"_id":1},"row":{"_id":1}}"#]);
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
#[derive(Debug)]
pub struct Repair {
    directory: Location,
    manifest: Manifest,
    subject: Subject,
}

impl Repair {
    /// Opens `opsForSrc` or `opsForDst`, or one file in it, and checks every checksum.
    ///
    /// # Errors
    ///
    /// If it is no repair, has a later version, or a file is absent or damaged.
    pub fn open(location: &Location, context: &Context) -> Result<Self> {
        let only = (!location.status()?.is_dir()).then(|| location.file_name().unwrap_or_default());
        let directory = match only {
            Some(_) => location.with_path(location.path().with_file_name("")),
            None => location.clone(),
        };
        if directory.join(MANIFEST_NAME).status_if_exists()?.is_none() {
            let reason = format!(
                "not opsForSrc or opsForDst, nor a file in one: there is no {MANIFEST_NAME}"
            );
            return Err(Error::bad_input(location, reason));
        }
        let mut manifest = Manifest::read(&directory.join(MANIFEST_NAME))?;
        let names = match only {
            Some(name) => vec![name.to_owned()],
            None => directory.list()?.into_iter().map(|entry| entry.name).collect(),
        };
        let listed: std::collections::HashSet<_> =
            manifest.parts.iter().map(|part| part.name.as_bytes()).collect();
        let is_known = |name: &[u8]| matches!(name, [b'_' | b'.', ..]) || listed.contains(name);
        if let Some(stray) = names.iter().find(|name| !is_known(name.as_encoded_bytes())) {
            return Err(Error::bad_input(
                directory.join(stray),
                format!("{MANIFEST_NAME} does not list it"),
            ));
        }
        manifest.parts.retain(|part| only.is_none_or(|name| name == &*part.name));
        let subjects = context.map(&manifest.parts, |part| {
            Ok::<_, Error>(Subject::from_header(open_part(&directory, part)?.header()))
        })?;
        match subjects.into_iter().next().flatten() {
            Some(subject) => Ok(Self { directory, manifest, subject }),
            None => Err(Error::bad_input(location, "not a repair that table-diff wrote")),
        }
    }

    /// The name of the table that it was made for.
    pub fn table(&self) -> &str {
        &self.subject.table
    }

    /// Which side of the comparison that table was.
    pub fn side(&self) -> Side {
        self.subject.side
    }

    /// The fields by which rows were paired.
    pub fn key(&self) -> &Key {
        &self.subject.key
    }

    /// False if the comparison stopped at its first difference.
    pub fn is_complete(&self) -> bool {
        self.manifest.complete
    }

    /// Whether [`export_table`](crate::export_table) wrote it, so that it suits any table.
    pub fn is_export(&self) -> bool {
        self.subject.is_export
    }

    pub(crate) fn cells(&self) -> Option<&CellLayout> {
        self.subject.cells.as_ref()
    }

    /// Hands each part's records to `visit`, as their classes serialise them.
    #[cfg(feature = "thrift")]
    pub(crate) fn for_each_part(
        &self,
        context: &Context,
        mut visit: impl FnMut(&[(Vec<u8>, Vec<u8>)]) -> Result<()>,
    ) -> Result<()> {
        self.manifest.parts.iter().try_for_each(|part| {
            context.check_cancelled()?;
            let (mut reader, mut records) = (open_part(&self.directory, part)?, Vec::new());
            while let Some(record) = reader.next_record()? {
                records.push((record.key.to_vec(), record.value.to_vec()));
            }
            visit(&records)
        })
    }

    /// Hands each operation to `visit`. There is at most one for each key.
    ///
    /// # Errors
    ///
    /// The first error of `visit`, or if a file can no longer be read.
    pub fn for_each(
        &self,
        mut visit: impl FnMut(Operation<'_>) -> Result<()>,
        context: &Context,
    ) -> Result<()> {
        for part in &self.manifest.parts {
            context.check_cancelled()?;
            let mut reader = open_part(&self.directory, part)?;
            while let Some(record) = reader.next_record()? {
                if self.subject.cells.is_some() {
                    let record = RowRecord::read(record.key, record.value)?;
                    let (key, cells) = (describe(record.row), record.to_json());
                    visit(Operation { cells: Some(&cells), ..Operation::new(&key, None, None) })?;
                    continue;
                }
                let [key, value] =
                    [record.key, record.value].map(|text| Writable::Text.content(text));
                let key = key.and_then(|key| str::from_utf8(key).ok());
                let Some(operation) =
                    key.zip(value).and_then(|(key, value)| Operation::from_record(key, value))
                else {
                    return Err(Error::bad_input(
                        self.directory.join(&part.name),
                        "a record is no operation",
                    ));
                };
                visit(operation)?;
            }
        }
        Ok(())
    }

    /// Where [`write_repair`](crate::write_repair) puts the operations for one side.
    pub fn location(outdir: &Location, side: Side) -> Location {
        outdir.join(directory_name(side))
    }

    pub(crate) fn selection(&self) -> Selection {
        Selection::new(self.subject.columns.clone(), self.key())
    }
}

fn open_part(directory: &Location, part: &Part) -> Result<Reader> {
    if part.name.contains('/') {
        return Err(Error::bad_input(directory.join(MANIFEST_NAME), "it lists a file elsewhere"));
    }
    let location = directory.join(&part.name);
    let bytes = location.read(MAX_PART)?;
    let (size, written) = (bytes.len() as u64, part.bytes);
    if size != written {
        let reason =
            format!("cut short or damaged: it has {size} bytes, not the {written} written");
        return Err(Error::bad_input(location, reason));
    } else if crc32fast::hash(&bytes) != part.crc32 {
        return Err(Error::bad_input(location, "damaged: its CRC32 is not the one written"));
    }
    Ok(Reader::open(&InputFile::from_bytes(location.to_string(), bytes))?)
}
