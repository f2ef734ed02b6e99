//! What the client's errors mean.

use std::io::{self, ErrorKind};

use hdfs_native::HdfsError;

/// What a NameNode throws while it cannot serve yet, or no longer.
const PASSING_EXCEPTIONS: [&str; 4] = [
    ".StandbyException",
    ".RetriableException",
    ".ObserverRetryOnActiveException",
    ".NotReplicatedYetException",
];

/// Only the NameNode's own word gives `NotFound`: a missing keytab or block is no missing file.
pub(super) fn into_io(error: HdfsError) -> io::Error {
    if let Some(explained) = super::credentials::explain(&error) {
        return explained;
    }
    // The NameNode's messages go on with a Java stack trace.
    let first_line = |text: &str| text.lines().next().unwrap_or_default().to_owned();
    match error {
        HdfsError::FileNotFound(_) => {
            io::Error::new(ErrorKind::NotFound, "no such file or directory")
        }
        HdfsError::AlreadyExists(_) => ErrorKind::AlreadyExists.into(),
        HdfsError::IsADirectoryError(_) => ErrorKind::IsADirectory.into(),
        HdfsError::PermissionDenied(message) => {
            io::Error::new(ErrorKind::PermissionDenied, first_line(&message))
        }
        HdfsError::RPCError(class, message) if class.ends_with("QuotaExceededException") => {
            io::Error::new(ErrorKind::QuotaExceeded, first_line(&message))
        }
        // It goes on with all that the NameNode knows of each.
        HdfsError::DataTransferError(message) if message.starts_with("All DataNodes failed") => {
            io::Error::other("no DataNode has a sound copy of one of its blocks")
        }
        HdfsError::ErasureCodingError(_) => {
            io::Error::other("too few DataNodes have their part of an erasure-coded block")
        }
        // The client's own words advise a build with other features.
        HdfsError::UnsupportedFeature(message) if message.contains("encryption zone") => {
            io::Error::new(ErrorKind::Unsupported, "HDFS's encryption zones are not supported")
        }
        HdfsError::IOError(error) => io::Error::other(error.to_string()),
        other => io::Error::other(first_line(&other.to_string())),
    }
}

/// Whether the same request may succeed later, or at another server.
pub(super) fn is_passing(error: &HdfsError) -> bool {
    match error {
        HdfsError::IOError(_)
        | HdfsError::DataTransferError(_)
        | HdfsError::ChecksumError
        | HdfsError::ErasureCodingError(_) => true,
        HdfsError::OperationFailed(message) => message.starts_with("Failed to complete file"),
        HdfsError::RPCError(class, message) | HdfsError::FatalRPCError(class, message) => {
            PASSING_EXCEPTIONS.iter().any(|name| class.ends_with(name))
                // A NameNode that is starting, unlike one that an operator put in safe mode.
                || class.ends_with(".SafeModeException")
                    && message.contains("turned off automatically")
        }
        _ => false,
    }
}
