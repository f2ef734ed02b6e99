use std::ops::Range;

use hadoop_io::Locator;
use hadoop_io::dataset::{DataFile, FileFormat};
use hadoop_io::lines::split_ranges;
use howdah_core::{Error as CoreError, Location};
use serde::{Deserialize, Serialize};

use crate::{ComputeOptions, Result};

/// A part of one file, which [`work`](crate::work) counts. It serialises with serde.
///
/// It owns the lines, blocks or row groups that start in its range of bytes. Compressed text is one
/// split. A split that was deserialised finds its file by the path or URI.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Split {
    file: String,
    pub(crate) range: Range<u64>,
    #[serde(skip)]
    pub(crate) found: Option<DataFile>,
}

impl Split {
    /// The file's path or URI.
    pub fn file(&self) -> &str {
        &self.file
    }

    /// How many bytes of the file it covers.
    pub fn size(&self) -> u64 {
        self.range.end.saturating_sub(self.range.start)
    }

    /// Says where the file is, for storage that a [`Locator`] does not reach or to share a
    /// connection. This reads the start of the file.
    ///
    /// # Errors
    ///
    /// If it cannot be read, or is of no known format.
    pub fn open_at(self, location: &Location) -> Result<Self> {
        Ok(Self { found: Some(DataFile::inspect(location.clone())?), ..self })
    }

    pub(crate) fn of_file(file: DataFile, options: &ComputeOptions) -> Result<Vec<Self>> {
        if file.size == 0 {
            return Err(CoreError::bad_input(file.location, "the file is empty").into());
        }
        let step = match file.format {
            FileFormat::Text(Some(_)) => file.size,
            _ => options.split_size,
        };
        let name = file.location.to_string();
        let split = |range| Self { file: name.clone(), range, found: Some(file.clone()) };
        Ok(split_ranges(file.size, step).map(split).collect())
    }

    pub(crate) fn find_file(&self) -> Result<DataFile> {
        match &self.found {
            Some(file) => Ok(file.clone()),
            None => Ok(DataFile::inspect(Locator::new().locate(&self.file)?)?),
        }
    }
}
