//! Small output files, which are claimed before the work and written after it.

use std::io::Write;

use anyhow::{Result, bail};
use howdah_core::{Error, Existing, Location, OutputFile};

/// The flag `--overwrite`.
#[derive(clap::Args, Clone, Copy, Debug)]
pub struct OverwriteFlag {
    /// Replace output files that exist
    #[arg(long)]
    overwrite: bool,
}

impl OverwriteFlag {
    /// Starts a file, or fails at once if it exists and may not be replaced.
    pub fn create(self, target: &Location) -> Result<OutputFile> {
        let existing = Existing::replace_if(self.overwrite);
        match OutputFile::create(target, existing) {
            Err(error @ Error::AlreadyExists { .. }) if !self.overwrite => {
                bail!("{error}; --overwrite replaces it")
            }
            other => Ok(other?),
        }
    }
}

/// Writes all of a file and gives it its name.
pub fn write_whole(mut file: OutputFile, bytes: impl AsRef<[u8]>) -> Result<()> {
    file.write_all(bytes.as_ref())?;
    Ok(file.commit()?)
}
