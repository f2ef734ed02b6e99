/// A result whose error is [`Error`] unless told otherwise.
pub type Result<T, E = Error> = std::result::Result<T, E>;

/// Why records could not be counted. The message is complete: it holds the cause.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// The storage failed, a file is cut short or foreign, or the job was cancelled.
    #[error(transparent)]
    Core(#[from] howdah_core::Error),
    /// An Arrow batch lacks a column, or holds one of a type or with values that do not fit.
    #[error("the column {name:?} {reason}")]
    BadColumn {
        /// The column's name.
        name: String,
        /// What is wrong with it.
        reason: String,
    },
    /// There are so many counters that the field of the host or process must be the wrong one.
    #[error("there are over {limit} counters; are the host and process fields the right ones?")]
    TooManyCounters {
        /// The most counters that are kept.
        limit: usize,
    },
    /// A text does not name an hour.
    #[error("{text:?} is not an hour; write it year first, as in 2026-03-01T10")]
    BadHour {
        /// The text.
        text: String,
    },
    /// A source's name could not be that of a directory.
    #[error("{name:?} is not a source's name, which has only letters, digits, '_', '-' and '.'")]
    BadSource {
        /// The name.
        name: String,
    },
    /// Two tallies that hold the same split were merged.
    #[error("a part of {file} would be counted twice")]
    CountedTwice {
        /// The split's path or URI.
        file: String,
    },
}

impl Error {
    /// Whether the caller's cancel token ended the job.
    pub fn is_cancelled(&self) -> bool {
        matches!(self, Self::Core(cause) if cause.is_cancelled())
    }
}
