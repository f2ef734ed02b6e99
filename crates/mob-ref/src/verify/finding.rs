use std::fmt;
use std::io::{BufWriter, Write};

use hbase_io::TableName;

use crate::row_keys::KeyEncoder;
use crate::{Result, RowKeys};

/// What [`verify`](crate::verify) found.
#[derive(Clone, Debug, Default)]
pub struct Verification {
    /// One for each MOB file that a visible cell names, and one for each part of a table that
    /// could not be read. They are sorted by table, family and file.
    pub findings: Vec<Finding>,
    /// For each table, a list for each of its families.
    pub(super) unreadable: Vec<Vec<RowKeys>>,
}

/// The verdict on one MOB file, as one family uses it.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Finding {
    /// The table whose cells name the file.
    pub table: TableName,
    /// Their family. It is empty if the whole table could not be read.
    pub family: String,
    /// The file's name as the cells have it. It is empty if the cells could not be read.
    pub file: Vec<u8>,
    /// The verdict.
    pub verdict: Verdict,
    /// Why, in words.
    pub reason: String,
    /// How many rows name the file.
    pub rows: u64,
    /// The rows that fail, or that will fail if an unprotected file is deleted.
    pub affected_rows: RowKeys,
    /// Shell commands that would mend it, if any can. Run them in order, as HBase's user.
    pub mend: Vec<String>,
}

/// Whether a MOB file's values can be read, and will stay so. It displays in plain words.
#[derive(
    Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, serde::Serialize, serde::Deserialize,
)]
#[non_exhaustive]
pub enum Verdict {
    /// A region server finds it, and something keeps the cleaner from it.
    Fine,
    /// A region server finds it, but neither the table nor a snapshot keeps the cleaner from it.
    Unprotected,
    /// A region server does not find it.
    Lost,
    /// A region server finds it, but cannot read all of the values from it.
    Damaged,
    /// Something that the verdict depends on could not be read.
    CouldNotCheck,
}

impl Verdict {
    /// Every verdict.
    pub const ALL: &[Self] =
        &[Self::Fine, Self::Unprotected, Self::Lost, Self::Damaged, Self::CouldNotCheck];

    /// Whether reads of the affected rows fail or come back wrong.
    pub fn is_unreadable(self) -> bool {
        matches!(self, Self::Lost | Self::Damaged)
    }
}

impl fmt::Display for Verdict {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.pad(match self {
            Self::Fine => "fine",
            Self::Unprotected => "readable but unprotected",
            Self::Lost => "lost",
            Self::Damaged => "damaged",
            Self::CouldNotCheck => "could not check",
        })
    }
}

impl Verification {
    /// Whether everything was checked, and is fine.
    pub fn is_fine(&self) -> bool {
        self.problems().next().is_none()
    }

    /// The findings that are not [`Verdict::Fine`].
    pub fn problems(&self) -> impl Iterator<Item = &Finding> {
        self.findings.iter().filter(|finding| finding.verdict != Verdict::Fine)
    }

    /// How many findings have this verdict.
    pub fn count(&self, verdict: Verdict) -> usize {
        self.findings.iter().filter(|finding| finding.verdict == verdict).count()
    }

    /// Writes each row that fails or comes back wrong as a line of Base64, table by table.
    ///
    /// # Errors
    ///
    /// If `output` fails, or row keys that were spilled cannot be read back.
    pub fn write_unreadable_rows(&self, output: impl Write) -> Result<()> {
        let failed = |cause| howdah_core::Error::io("write", "the unreadable rows", cause);
        let (mut output, mut encoder) =
            (BufWriter::with_capacity(1 << 18, output), KeyEncoder::default());
        for families in &self.unreadable {
            RowKeys::try_for_each_in_union(families, |key| {
                encoder.write(key, &mut output).map_err(failed)?;
                Ok(output.write_all(b"\n").map_err(failed)?)
            })?;
        }
        Ok(output.flush().map_err(failed)?)
    }
}
