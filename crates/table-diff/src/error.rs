/// A result whose error is [`Error`] unless told otherwise.
pub type Result<T, E = Error> = std::result::Result<T, E>;

/// Why a job gave no answer. The message is complete: it holds the cause.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// Storage failed, a file is damaged or foreign, or the job was cancelled.
    #[error(transparent)]
    Core(#[from] howdah_core::Error),
    /// HBase's files or gateway cannot be read.
    #[error(transparent)]
    HBase(hbase_io::Error),
    /// A row cannot be parsed or built, or has no key. The reason is a clause about it.
    #[error("{0}")]
    BadRow(String),
    /// Two rows of one table have the same key.
    #[error("{table}: more than one row has the key {key}")]
    DuplicateKey {
        /// The table's name.
        table: String,
        /// The key, as JSON.
        key: String,
    },
    /// A field path cannot be parsed.
    #[error("the field path `{path}` {reason}")]
    BadPath {
        /// What was typed.
        path: String,
        /// What is wrong with it.
        reason: &'static str,
    },
    /// A field that was to be compared is in neither table, as after a typing mistake.
    #[error("no row of either table has the field `{0}`")]
    UnknownField(String),
    /// The table is of a kind that cannot be read.
    #[error("{table}: {what} are not supported")]
    Unsupported {
        /// The table's name.
        table: String,
        /// The kind, in the plural.
        what: &'static str,
    },
    /// The other end of a [`Link`](crate::Link) has gone, is silent, or sent something damaged.
    #[error("{name}: {reason}")]
    Link {
        /// The link's name.
        name: String,
        /// What happened, with what its program said last.
        reason: String,
    },
    /// A repair looks like a mistake, and was not forced. Nothing was written.
    #[error("{0}; nothing was written")]
    NeedsForce(Doubt),
    /// The table cannot hold what an operation asks for. Nothing was written.
    #[error("{table}: cannot repair the row {key}: {reason}; nothing was written")]
    CannotApply {
        /// The table's or file's name.
        table: String,
        /// The key, as JSON.
        key: String,
        /// What stands in the way.
        reason: String,
    },
    /// The caller's own error, with which a visitor or a [`Table`](crate::Table) ends the job.
    #[error(transparent)]
    Other(Box<dyn std::error::Error + Send + Sync>),
}

/// Why a repair is applied only when forced.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum Doubt {
    /// The operations were made for another table.
    #[error("the repair was made for {made_for}, not for {table}")]
    WrongTable {
        /// The table that was compared.
        made_for: String,
        /// The table that was named now.
        table: String,
    },
    /// The comparison stopped at its first difference.
    #[error("the repair is incomplete, as its comparison stopped at the first difference")]
    Incomplete,
    /// The operations delete every row.
    #[error("the repair would delete all rows of {0}")]
    WouldEmpty(String),
}

impl Error {
    /// Whether the caller's cancel token ended the job.
    pub fn is_cancelled(&self) -> bool {
        matches!(self, Self::Core(cause) if cause.is_cancelled())
    }

    pub(crate) fn bad_input(
        location: impl std::fmt::Display,
        reason: impl std::fmt::Display,
    ) -> Self {
        howdah_core::Error::bad_input(location, reason).into()
    }

    pub(crate) fn writing(location: impl std::fmt::Display) -> impl Fn(std::io::Error) -> Self {
        move |cause| howdah_core::Error::io("write", &location, cause).into()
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

/// A failed write, so that a visitor can use `?` on its own output.
impl From<std::io::Error> for Error {
    fn from(cause: std::io::Error) -> Self {
        Self::writing("the output")(cause)
    }
}
