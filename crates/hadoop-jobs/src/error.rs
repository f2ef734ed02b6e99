/// A result whose error is this crate's [`Error`].
pub type Result<T, E = Error> = std::result::Result<T, E>;

/// Why a request or a plan failed. The message is complete: it holds the cause.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// A server or file could not be reached or read, or the caller cancelled.
    #[error(transparent)]
    Core(#[from] howdah_core::Error),
    /// A server turned the request down.
    #[error("{url} answered HTTP {status}: {reason}")]
    Refused {
        /// What was asked for.
        url: String,
        /// The HTTP status.
        status: u16,
        /// The server's own words.
        reason: String,
    },
    /// None of several ResourceManagers gave an answer.
    #[error("no ResourceManager answered: {}", .0.iter().map(Error::to_string).collect::<Vec<_>>().join("; "))]
    NoActiveServer(Vec<Error>),
    /// An id, time, pattern or other argument makes no sense.
    #[error("{0}")]
    BadArgument(String),
    /// The jobs or their logs are absent, or not in a state that allows what was asked.
    #[error("{0}")]
    NotPossible(String),
}

impl Error {
    /// Whether a server said that it does not know what was asked for.
    pub fn is_not_found(&self) -> bool {
        matches!(self, Self::Refused { status: 404, .. })
    }

    /// Whether a connection broke, or a proxy could not reach the server.
    pub(crate) fn may_pass(&self) -> bool {
        match self {
            Self::Core(error) => hadoop_io::http::is_broken_connection(error),
            Self::Refused { status, .. } => matches!(status, 502 | 503),
            Self::NoActiveServer(failures) => failures.iter().all(Self::may_pass),
            _ => false,
        }
    }

    pub(crate) fn bad_input(
        location: impl std::fmt::Display,
        reason: impl std::fmt::Display,
    ) -> Self {
        howdah_core::Error::bad_input(location, reason).into()
    }
}
