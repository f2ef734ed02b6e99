use std::fmt::Display;
use std::io;

/// A result whose error is [`Error`] unless told otherwise.
pub type Result<T, E = Error> = std::result::Result<T, E>;

/// Why storage or a job's plumbing failed. The message is complete: it holds the cause.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// The storage refused or failed a request.
    #[error("cannot {action} {location}: {cause}")]
    Io {
        /// What was tried, as a verb.
        action: &'static str,
        /// The path or URI.
        location: String,
        /// What the storage answered.
        cause: io::Error,
    },
    /// A file's content is damaged, foreign or of a kind that is not supported.
    #[error("{location}: {reason}")]
    BadInput {
        /// The path or URI.
        location: String,
        /// What is wrong with it.
        reason: String,
    },
    /// The output would have replaced something.
    #[error("{location} already exists")]
    AlreadyExists {
        /// The path or URI.
        location: String,
    },
    /// The caller's [`CancelToken`](crate::CancelToken) stopped the job.
    #[error("cancelled before the end")]
    Cancelled,
}

impl Error {
    /// An [`Error::Io`]. An `Error` that travelled inside `cause` comes out as it was.
    pub fn io(action: &'static str, location: impl Display, cause: io::Error) -> Self {
        cause.downcast().unwrap_or_else(|cause| Self::Io {
            action,
            location: location.to_string(),
            cause,
        })
    }

    /// An [`Error::BadInput`].
    pub fn bad_input(location: impl Display, reason: impl Display) -> Self {
        Self::BadInput { location: location.to_string(), reason: reason.to_string() }
    }

    /// Whether the caller's cancel token ended the job.
    pub fn is_cancelled(&self) -> bool {
        matches!(self, Self::Cancelled)
    }

    /// Whether the storage said that the path is absent, which "could not look" never is.
    pub fn is_not_found(&self) -> bool {
        matches!(self, Self::Io { cause, .. } if cause.kind() == io::ErrorKind::NotFound)
    }

    /// Whether a file could not be opened because it is still being written.
    pub fn is_being_written(&self) -> bool {
        matches!(self, Self::Io { cause, .. } if cause.kind() == io::ErrorKind::ResourceBusy)
    }
}

/// Lets an [`Error`] pass through `Read` and `Write` adapters; [`Error::io`] takes it out again.
impl From<Error> for io::Error {
    fn from(error: Error) -> Self {
        let kind = match &error {
            Error::Io { cause, .. } => cause.kind(),
            _ => io::ErrorKind::Other,
        };
        Self::new(kind, error)
    }
}
