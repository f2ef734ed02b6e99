use std::fmt::Display;
use std::io;

use hadoop_io::wire::WireError;

/// A result whose error is [`Error`] unless told otherwise.
pub type Result<T, E = Error> = std::result::Result<T, E>;

/// Why a job on an image could not finish. The message is complete: it holds the cause.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// Storage failed, the output exists, or the job was cancelled.
    #[error(transparent)]
    Core(#[from] howdah_core::Error),
    /// The file is no image, or one of a kind or size that is not supported.
    #[error("{image}: {reason}")]
    Unsupported {
        /// The image's path or URI.
        image: String,
        /// What it is instead.
        reason: String,
    },
    /// The image is cut short or contradicts itself.
    #[error("{image} is damaged: {reason}")]
    Damaged {
        /// The image's path or URI.
        image: String,
        /// What is wrong, and where.
        reason: String,
    },
    /// The image holds nothing at a path that was asked for.
    #[error("{image} has no {path}")]
    NoSuchPath {
        /// The image's path or URI.
        image: String,
        /// The path in HDFS.
        path: String,
    },
    /// An option has a value that cannot be used.
    #[error("{0}")]
    BadOption(String),
    /// No NameNode gave a whole image.
    #[error("cannot fetch an image: {0}")]
    Fetch(String),
    /// The caller's own error, with which a visitor ends the job.
    #[error(transparent)]
    Other(Box<dyn std::error::Error + Send + Sync>),
}

impl Error {
    /// Whether the caller's cancel token ended the job.
    pub fn is_cancelled(&self) -> bool {
        matches!(self, Self::Core(cause) if cause.is_cancelled())
    }

    pub(crate) fn unsupported(image: impl Display, reason: impl Display) -> Self {
        Self::Unsupported { image: image.to_string(), reason: reason.to_string() }
    }

    pub(crate) fn damaged(image: impl Display, reason: impl Display) -> Self {
        Self::Damaged { image: image.to_string(), reason: reason.to_string() }
    }
}

/// A failed write, so that a visitor can use `?` on its own output.
impl From<io::Error> for Error {
    fn from(cause: io::Error) -> Self {
        howdah_core::Error::io("write", "the output", cause).into()
    }
}

pub(crate) type Decoded<T> = Result<T, Fault>;

/// An error inside a decoder, which does not know the image or section that it is reading.
/// It is boxed to keep the results of hot functions in registers.
#[derive(Debug)]
pub(crate) struct Fault(Box<Result<String>>);

impl Fault {
    #[cold]
    pub(crate) fn damage(reason: impl Display) -> Self {
        Self(Box::new(Ok(reason.to_string())))
    }

    /// Says where the damage is. Any other error passes unchanged.
    pub(crate) fn locate(self, image: &str, place: impl Display) -> Error {
        match *self.0 {
            Ok(reason) => Error::damaged(image, format!("{reason}, in {place}")),
            Err(error) => error,
        }
    }
}

impl From<WireError> for Fault {
    #[cold]
    fn from(error: WireError) -> Self {
        Self::damage(error)
    }
}

impl From<Error> for Fault {
    #[cold]
    fn from(error: Error) -> Self {
        Self(Box::new(Err(error)))
    }
}

impl From<howdah_core::Error> for Fault {
    fn from(error: howdah_core::Error) -> Self {
        Error::from(error).into()
    }
}

impl From<io::Error> for Fault {
    fn from(error: io::Error) -> Self {
        Error::from(error).into()
    }
}
