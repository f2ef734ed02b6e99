/// A result whose error is [`Error`] unless told otherwise.
pub type Result<T, E = Error> = std::result::Result<T, E>;

/// Why a job could not finish. The message is complete: it holds the cause.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// The storage failed, or the job was cancelled.
    #[error(transparent)]
    Core(#[from] howdah_core::Error),
    /// A table, snapshot or gateway could not be read.
    #[error(transparent)]
    HBase(hbase_io::Error),
    /// Tasks on other machines could not be run, or their results not be read.
    #[error(transparent)]
    Tasks(howdah_core::Error),
    /// The request cannot be met as it stands, such as a table that is not the snapshot's.
    #[error("{0}")]
    BadRequest(String),
    /// HBase is taking, cloning or restoring a snapshot, so no file is known to be an orphan.
    #[error("cannot tell which files are orphans: {0}")]
    Unsettled(String),
}

impl Error {
    pub(crate) fn of_tasks(error: impl Into<Self>) -> Self {
        match error.into() {
            Self::Core(cause) if !cause.is_cancelled() => Self::Tasks(cause),
            other => other,
        }
    }

    /// Whether the caller's cancel token ended the job.
    pub fn is_cancelled(&self) -> bool {
        matches!(self, Self::Core(cause) if cause.is_cancelled())
    }
}

impl From<hbase_io::Error> for Error {
    fn from(error: hbase_io::Error) -> Self {
        match error {
            hbase_io::Error::Core(error) => Self::Core(error),
            other => Self::HBase(other),
        }
    }
}
