//! What a failed call means.

use hbase_thrift::hbase::{IOError, IllegalArgument};
use howdah_core::Context;
use thrift::{ApplicationErrorKind, TransportErrorKind};

use super::ThriftOptions;
use crate::Error;

const ADVICE: &str = "if it is up, check its protocol and transport";

impl ThriftOptions {
    /// The `thrift` crate's errors display only their kind, and hide their message.
    pub(super) fn explain(&self, error: thrift::Error, context: &Context) -> Error {
        if let Err(cancelled) = context.check_cancelled() {
            return cancelled.into();
        }
        let (reason, may_pass) = match error {
            thrift::Error::Transport(error) if error.kind == TransportErrorKind::EndOfFile => {
                (format!("it closed the connection ({ADVICE})"), true)
            }
            // That is what `channel::lasting` becomes.
            thrift::Error::Transport(error) => {
                (error.message, error.kind != TransportErrorKind::AlreadyOpen)
            }
            thrift::Error::Protocol(error) => {
                (format!("it sent {} ({ADVICE})", error.message), false)
            }
            thrift::Error::Application(error)
                if error.kind == ApplicationErrorKind::UnknownMethod =>
            {
                (format!("{} (does it run the other Thrift service?)", error.message), false)
            }
            thrift::Error::Application(error) => (format!("{error}: {}", error.message), false),
            thrift::Error::User(error) => {
                let refusal =
                    error.downcast_ref::<IOError>().and_then(|error| error.message.clone());
                let refusal =
                    refusal.or_else(|| error.downcast_ref::<IllegalArgument>()?.message.clone());
                let refusal = refusal.unwrap_or_else(|| error.to_string());
                denial(&refusal).map_or((refusal, true), |denial| (denial, false))
            }
        };
        // A Java stack trace can follow.
        self.failure(reason.lines().next().unwrap_or_default(), may_pass)
    }

    pub(super) fn failure(&self, reason: impl Into<String>, may_pass: bool) -> Error {
        Error::Gateway { address: self.address(), reason: reason.into(), may_pass }
    }
}

/// HBase's own words, if it is its access control that refuses.
fn denial(refusal: &str) -> Option<String> {
    let line = refusal.lines().find(|line| line.contains("AccessDeniedException: "))?;
    Some(format!("permission denied: {}", line.rsplit("AccessDeniedException: ").next()?))
}
