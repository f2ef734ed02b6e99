//! Trying again after a connection breaks.

use std::io::ErrorKind;

use howdah_core::{Context, Error};

/// In milliseconds.
const PAUSES: &[u64] = &[250, 1000];

/// Calls `attempt` up to three times, with growing pauses, while `may_pass` says so of its error.
pub fn retrying<T, E: From<Error>>(
    context: &Context,
    may_pass: impl Fn(&E) -> bool,
    attempt: impl FnMut() -> Result<T, E>,
) -> Result<T, E> {
    context.retry(|error| if may_pass(error) { PAUSES } else { &[] }, attempt)
}

/// Whether a connection was refused or cut. A time-out is neither, so that it bounds a request.
pub fn is_broken_connection(error: &Error) -> bool {
    use ErrorKind::{
        BrokenPipe, ConnectionAborted, ConnectionRefused, ConnectionReset, UnexpectedEof,
    };
    let Error::Io { cause, .. } = error else { return false };
    matches!(
        cause.kind(),
        BrokenPipe | ConnectionAborted | ConnectionRefused | ConnectionReset | UnexpectedEof
    )
}
