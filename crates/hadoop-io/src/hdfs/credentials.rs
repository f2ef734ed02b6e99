//! Saying what is wrong when HDFS does not take the user's credentials.

use std::io;

use hdfs_native::HdfsError;

use crate::kerberos::{KerberosError, check_ticket};

const NOT_SET_UP: &str = "the NameNode asks for Kerberos; set HADOOP_CONF_DIR to a directory whose \
                          core-site.xml has hadoop.security.authentication=kerberos";

/// The error in an operator's words, if it is about authentication. Another try will not mend it.
pub(super) fn explain(error: &HdfsError) -> Option<io::Error> {
    let unless_ticket = |error: KerberosError| check_ticket().err().unwrap_or(error).into();
    match error {
        HdfsError::GSSAPIError(_, _, reason) => {
            Some(unless_ticket(KerberosError::Failed(reason.clone())))
        }
        HdfsError::OperationFailed(reason) if reason.contains("libgssapi") => {
            Some(KerberosError::NoLibrary.into())
        }
        HdfsError::NoSASLMechanism => {
            Some(unless_ticket(KerberosError::Failed("the NameNode does not offer it".into())))
        }
        HdfsError::SASLError(reason) if reason.contains("No supported security layer") => {
            Some(io::Error::other("the NameNode does not offer this hadoop.rpc.protection"))
        }
        HdfsError::FatalRPCError(_, reason)
        | HdfsError::RPCError(_, reason)
        | HdfsError::PermissionDenied(reason) => {
            if reason.contains("SIMPLE authentication is not enabled") {
                return Some(io::Error::other(NOT_SET_UP));
            }
            // A ticket for the server can outlast the user's own in the cache.
            let refusal = || KerberosError::Failed("the NameNode refused the ticket".into());
            reason.contains("GSS initiate failed").then(|| unless_ticket(refusal()))
        }
        _ => None,
    }
}
